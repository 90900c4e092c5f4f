//! One building: storeys with rooms, doorways, windows and stairs, under a flat or a pitched roof.
//!
//! Its frame has the street along x at y = 0, and the stairs against the back wall.

use glam::DVec2;
use rand::RngExt;

use super::map_writer::Frame;
use super::{Site, Style};

pub const MIN_SIZE_M: DVec2 = DVec2::new(10.0, 8.0);
const STOREY_M: f64 = 3.0;
const WALL_M: f64 = 0.3;
const SLAB_M: f64 = 0.2;
const OPENING_M: f64 = 1.3;
const SILL_M: f64 = 0.9;
const LINTEL_M: f64 = 2.3;
const STEPS: u8 = 8;
const TREAD_M: f64 = 0.45;
/// The distance from the side wall to the first step.
const LANDING_M: f64 = 1.7;
/// The width of a flight of stairs.
const FLIGHT_M: f64 = 1.3;
const FLIGHT_END_M: f64 = LANDING_M + STEPS as f64 * TREAD_M;

struct Facade<'a> {
    length_m: f64,
    storeys: u8,
    /// The height, including any parapet.
    height_m: f64,
    /// Where each column of windows starts. On the ground floor one of them may be a doorway.
    columns: Vec<f64>,
    doorway: Option<usize>,
    texture: &'a str,
}

impl Site {
    /// Builds a wall from full-height piers, with a band between each row of windows and the next.
    fn facade(&mut self, frame: Frame, Facade { length_m, storeys, height_m, columns, doorway, texture }: Facade) {
        let mut wall =
            |x0: f64, x1: f64, z0: f64, z1: f64| self.mason.block(frame, [x0, 0.0, z0], [x1, WALL_M, z1], texture);
        let starts = std::iter::once(0.0).chain(columns.iter().map(|x| x + OPENING_M));
        starts.zip(columns.iter().copied().chain([length_m])).for_each(|(x0, x1)| wall(x0, x1, 0.0, height_m));
        let (Some(&first), Some(last)) = (columns.first(), columns.last().map(|x| x + OPENING_M)) else { return };
        for storey in 1..=storeys {
            let floor_z = f64::from(storey) * STOREY_M;
            wall(
                first,
                last,
                floor_z - STOREY_M + LINTEL_M,
                if storey == storeys { height_m } else { floor_z + SILL_M },
            );
        }
        let gap = doorway.map_or([last; 2], |index| [columns[index], columns[index] + OPENING_M]);
        [(first, gap[0]), (gap[1], last)]
            .into_iter()
            .filter(|(x0, x1)| x1 - x0 > 0.01)
            .for_each(|(x0, x1)| wall(x0, x1, 0.0, SILL_M));
        if self.style == Style::Metro {
            self.mason.block(frame, [first, 0.13, STOREY_M], [last, 0.17, f64::from(storeys) * STOREY_M], "glass");
        }
        if doorway.is_some() && self.rng.random_bool(0.4) {
            self.mason.entity("func_door", &[("angle", &format!("{:.4}", frame.degrees())), ("lip", "2")], |mason| {
                mason.block(frame, [gap[0], 0.11, 0.0], [gap[1], 0.19, LINTEL_M], "wood");
            });
        }
    }

    fn outer_walls(&mut self, frame: Frame, size_m: DVec2, storeys: u8, parapet_m: f64, texture: &str) {
        let corners = [[0.0, 0.0], [size_m.x, 0.0], [size_m.x, size_m.y], [0.0, size_m.y]];
        for (side, [x, y]) in (0..).zip(corners) {
            let length_m = if side % 2 == 0 { size_m.x } else { size_m.y };
            // The back wall has no windows where the stairs run along it.
            let usable_m = if side == 2 { length_m - FLIGHT_END_M } else { length_m };
            let count = if side % 2 == 1 { self.rng.random_range(0..=1) } else { (usable_m / 4.8).max(1.0) as usize };
            let columns: Vec<f64> =
                (0..count).map(|index| (index as f64 + 0.5) * usable_m / count as f64 - OPENING_M / 2.0).collect();
            let doorway = (side == 0 || (side == 2 && self.rng.random_bool(0.6))).then_some(0);
            let height_m = f64::from(storeys) * STOREY_M + parapet_m;
            self.facade(
                frame.moved([x, y, 0.0], side),
                Facade { length_m, storeys, height_m, columns, doorway, texture },
            );
        }
    }

    /// A flight up from `floor_z`, and the floor above with its stairwell.
    fn stairs_and_floor(&mut self, frame: Frame, size_m: DVec2, floor_z: f64, texture: &str) {
        let (inner, top_z) = (size_m - WALL_M / 2.0, floor_z + STOREY_M);
        let (near, well_y, rise_m) = (WALL_M / 2.0, size_m.y - WALL_M - FLIGHT_M, STOREY_M / f64::from(STEPS + 1));
        for step in (0..STEPS).map(f64::from) {
            let (x, z) = (LANDING_M + step * TREAD_M, floor_z + (step + 1.0) * rise_m);
            self.mason.block(frame, [x, well_y, z - rise_m], [x + TREAD_M, inner.y, z], "wood");
        }
        for (min, max) in [
            ([near, near], [inner.x, well_y]),
            ([near, well_y], [LANDING_M, inner.y]),
            ([FLIGHT_END_M, well_y], [inner.x, inner.y]),
        ] {
            self.mason.block(frame, [min[0], min[1], top_z - SLAB_M], [max[0], max[1], top_z], texture);
        }
    }

    /// A wall across the building, through all storeys, with a doorway on each.
    fn partition(&mut self, frame: Frame, size_m: DVec2, storeys: u8) {
        // Place the wall between two columns of windows.
        let columns = (size_m.x / 4.8).floor();
        let x = (1..columns as u8)
            .map(|index| f64::from(index) * size_m.x / columns)
            .find(|&x| x > FLIGHT_END_M + 1.4)
            .unwrap_or(size_m.x / 2.0);
        let (y, top_z) = (self.rng.random_range(1.2..size_m.y - 4.8), f64::from(storeys) * STOREY_M - SLAB_M);
        // It stops short of the back wall, which leaves a hall along the stairs.
        let back_y = size_m.y - WALL_M - FLIGHT_M - 1.3;
        let mut wall = |y0: f64, y1: f64, z0: f64, z1: f64| {
            self.mason.block(frame, [x - 0.08, y0, z0], [x + 0.08, y1, z1], "plaster")
        };
        wall(WALL_M, y, 0.0, top_z);
        wall(y + 1.1, back_y, 0.0, top_z);
        (0..storeys)
            .map(|storey| f64::from(storey) * STOREY_M)
            .for_each(|z| wall(y, y + 1.1, z + 2.1, z + STOREY_M - SLAB_M));
    }

    pub(super) fn building(&mut self, frame: Frame, size_m: DVec2) {
        let (storeys, texture) = match self.style {
            Style::Market => (
                self.pick(&[1, 1, 2, 2, 3]),
                self.pick(&["plaster", "plaster", "plaster_ochre", "plaster_ochre", "plaster_red", "plaster_blue"]),
            ),
            Style::Metro => {
                (self.pick(&[3, 3, 4, 5, 6]), self.pick(&["brick", "brick", "concrete_block", "stone", "plaster"]))
            }
        };
        let (has_terrace, eaves_z) = (self.rng.random_bool(0.85), f64::from(storeys) * STOREY_M);
        self.outer_walls(frame, size_m, storeys, if has_terrace { 1.0 } else { 0.0 }, texture);
        self.partition(frame, size_m, storeys);
        for storey in 1..storeys + u8::from(has_terrace) {
            self.stairs_and_floor(
                frame,
                size_m,
                f64::from(storey - 1) * STOREY_M,
                if storey == storeys { "concrete" } else { "wood" },
            );
        }
        // A pitched roof is too steep to stand on, so that no agent leaps onto it and is stranded.
        if !has_terrace {
            let (across, roof) = (frame.moved([size_m.x, 0.0, eaves_z], 1), self.pick(&["roof", "roof", "roof_slate"]));
            self.mason.profile(
                across,
                &[[-0.3, -SLAB_M], [size_m.y + 0.3, -SLAB_M], [size_m.y / 2.0, 0.56 * size_m.y]],
                [-0.3, size_m.x + 0.3],
                roof,
            );
        }
    }
}
