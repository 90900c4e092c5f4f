//! Indoor light, baked from the level's geometry into a grid of cells about the camera.
//!
//! Daylight and lamplight diffuse through the cells that no solid fills. They therefore fall off from windows and doors,
//! go round corners as bounced light does, and never cross a wall. Whatever moves through a room reads the same grid.

use defilade_nav::collision::{Bounds, Brush, Mask};
use defilade_nav::level::Substance;
use glam::{DVec3, USizeVec3, Vec2};

use super::lamps::Lamp;
use crate::planning::Stage;

pub const CELLS: USizeVec3 = USizeVec3::new(192, 192, 48);
const STRIDES: [usize; 3] = [1, CELLS.x, CELLS.x * CELLS.y];
const COUNT: usize = CELLS.x * CELLS.y * CELLS.z;
/// Each round spreads light by about four cells.
const ROUNDS: usize = 7;
/// The share of a cell's light that comes from its neighbour in one sweep.
const CARRY: f32 = 0.68;
/// The share that a wall gives back.
const REFLECTANCE: f32 = 0.93;
/// What a lamp of strength 1 adds to its cell in the last round.
const LAMP_GAIN: f32 = 330.0;
/// How much a solid cell counts when the shader interpolates. A little, so that a corner is never without light.
const SOLID_WEIGHT: f32 = 0.12;

#[derive(Clone, Copy, PartialEq)]
enum Cell {
    Solid,
    Roofed,
    Open,
}

pub struct LightVolume {
    pub origin: DVec3,
    pub cell_m: f64,
    /// For each cell: the square roots of daylight and lamplight, both times the weight; the weight; and a spare byte.
    pub texels: Vec<u8>,
}

/// Fine cells for a level of thin walls, and coarse ones, which reach further, for a level of thick ones.
pub fn cell_m(stage: &Stage) -> f64 {
    let solids = stage.level.space.brushes().iter().filter(|brush| brush.mask.meets(Mask::SIGHT));
    let walls: Vec<&Brush> = solids.filter(|brush| brush.bounds.size().z > 2.0).take(2000).collect();
    let is_thin =
        |brush: &&&Brush| brush.faces().iter().any(|face| face.plane.gap_m(brush.bounds.centre()).abs() < 0.2);
    if 2 * walls.iter().filter(is_thin).count() > walls.len() { 0.3 } else { 0.5 }
}

struct Grid {
    origin: DVec3,
    cell_m: f64,
    cells: Vec<Cell>,
}

impl Grid {
    fn bounds(&self) -> Bounds {
        Bounds { min: self.origin, max: self.origin + CELLS.as_dvec3() * self.cell_m }
    }

    fn centre(&self, [x, y, z]: [usize; 3]) -> DVec3 {
        self.origin + (USizeVec3::new(x, y, z).as_dvec3() + 0.5) * self.cell_m
    }

    /// Marks the cells of a brush. It is grown by half a cell, so that even a thin wall has no holes.
    fn fill(&mut self, brush: &Brush, kind: Cell) {
        let cell_of = |point: DVec3| ((point - self.origin) / self.cell_m).as_usizevec3().min(CELLS);
        let (low, high) = (cell_of(brush.bounds.min + 1e-4), cell_of(brush.bounds.max + self.cell_m - 1e-4));
        for (y, z) in (low.z..high.z).flat_map(|z| (low.y..high.y).map(move |y| (y, z))) {
            let (start, mut span) = (self.centre([0, y, z]), [low.x as f64, high.x as f64]);
            for plane in brush.oblique_faces() {
                let room = plane.normal.abs().max_element() / 2.0 - plane.gap_m(start) / self.cell_m;
                match plane.normal.x {
                    1e-9.. => span[1] = span[1].min((room / plane.normal.x).floor() + 1.0),
                    ..-1e-9 => span[0] = span[0].max((room / plane.normal.x).ceil()),
                    _ if room < 0.0 => span[1] = 0.0,
                    _ => {}
                }
            }
            let row = y * STRIDES[1] + z * STRIDES[2];
            if span[0] < span[1] {
                self.cells[row + span[0] as usize..row + span[1] as usize].fill(kind);
            }
        }
    }

    fn of(stage: &Stage, origin: DVec3, cell_m: f64) -> Self {
        let (level, mut grid) = (&stage.level, Self { origin, cell_m, cells: vec![Cell::Roofed; COUNT] });
        let is_sky = |brush: usize| level.brush_infos[brush].substance == Substance::Sky;
        let mut brushes = level.space.indices_near(&grid.bounds(), Mask::SIGHT);
        brushes.retain(|&brush| level.brush_infos[brush].mover.is_none());
        brushes.sort_by_key(|&brush| !is_sky(brush));
        for brush in brushes {
            grid.fill(level.space.brush(brush), if is_sky(brush) { Cell::Open } else { Cell::Solid });
        }
        let sky_z = level.space.bounds().max.z.max(grid.bounds().max.z) + 1.0;
        for (x, y) in (0..CELLS.y).flat_map(|y| (0..CELLS.x).map(move |x| (x, y))) {
            let top = grid.centre([x, y, CELLS.z - 1]);
            let mut is_open =
                level.space.first_hit(top, top.with_z(sky_z), Mask::SIGHT).is_none_or(|hit| is_sky(hit.brush));
            for cell in grid.cells[x + y * STRIDES[1]..].iter_mut().step_by(STRIDES[2]).rev() {
                is_open = *cell == Cell::Open || (is_open && *cell == Cell::Roofed);
                *cell = if is_open { Cell::Open } else { *cell };
            }
        }
        grid
    }

    fn index_of(&self, point: DVec3) -> Option<usize> {
        let at = (point - self.origin) / self.cell_m;
        (at.cmpge(DVec3::ZERO).all() && at.cmplt(CELLS.as_dvec3()).all()).then(|| at.as_usizevec3().dot(STRIDES.into()))
    }
}

/// Calls `step` with each cell and the one before it, in sweeps both ways along each axis.
#[inline(always)]
fn sweep(mut step: impl FnMut(usize, usize)) {
    for (stride, length) in STRIDES.into_iter().zip(CELLS.to_array()) {
        for first in (0..COUNT).step_by(stride * length) {
            let last = first + stride * length;
            (first + stride..last).for_each(|index| step(index, index - stride));
            (first..last - stride).rev().for_each(|index| step(index, index + stride));
        }
    }
}

impl LightVolume {
    pub fn about(stage: &Stage, lamps: &[Lamp], centre: DVec3, cell_m: f64) -> Self {
        // Cells keep their places in the world, so that the light does not change when the grid moves.
        let origin = ((centre / cell_m).round() - CELLS.as_dvec3() / 2.0 + 0.137) * cell_m;
        let grid = Grid::of(stage, origin, cell_m);
        let cells = &grid.cells[..];
        let free_cell = |lamp: &Lamp| {
            let nudges = [DVec3::ZERO, DVec3::NEG_Z, DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::Z];
            nudges
                .into_iter()
                .filter_map(|nudge| grid.index_of(lamp.at + nudge * cell_m))
                .find(|&it| cells[it] != Cell::Solid)
        };
        let sources: Vec<(usize, f32)> =
            lamps.iter().filter_map(|lamp| Some((free_cell(lamp)?, lamp.strength))).collect();

        let mut light: Vec<Vec2> = cells.iter().map(|&cell| Vec2::X * f32::from(cell == Cell::Open)).collect();
        for round in 0..ROUNDS {
            // Most of a lamp's light goes in last and spreads least, which makes a pool of it.
            let gain = LAMP_GAIN * if round + 1 == ROUNDS { 1.0 } else { 0.12 };
            sources.iter().for_each(|&(index, strength)| light[index].y += gain * strength);
            sweep(|index, before| {
                if cells[index] == Cell::Roofed {
                    let from = if cells[before] == Cell::Solid { light[index] * REFLECTANCE } else { light[before] };
                    light[index] = light[index].lerp(from, CARRY);
                }
            });
        }
        // Ambient occlusion: the share of the space about a cell that is free.
        let mut openness: Vec<f32> = cells.iter().map(|&cell| f32::from(cell != Cell::Solid)).collect();
        sweep(|index, before| openness[index] += 0.55 * (openness[before] - openness[index]));
        let shade = |index: usize| (0.25 + 0.95 * openness[index]).min(1.0);
        let tone = |light: Vec2| Vec2::new(light.x.sqrt(), (light.y / (1.0 + light.y)).sqrt());
        let toned =
            |index: usize| if cells[index] == Cell::Solid { Vec2::MAX } else { tone(light[index]) * shade(index) };
        // A solid takes the darkest light within two cells of it, so that none leaks through a wall or at a corner.
        let darkest = STRIDES.repeat(2).into_iter().fold((0..COUNT).map(toned).collect::<Vec<_>>(), |all, stride| {
            let about = |index: usize| {
                all[index].min(all[index.saturating_sub(stride)]).min(all[(index + stride).min(COUNT - 1)])
            };
            (0..COUNT).map(about).collect()
        });
        let texel = |index: usize| {
            let (light, weight) = match cells[index] {
                Cell::Solid if darkest[index] == Vec2::MAX => (Vec2::ZERO, SOLID_WEIGHT),
                Cell::Solid => (darkest[index], SOLID_WEIGHT),
                _ => (toned(index), 1.0),
            };
            [light.x, light.y, 1.0, 1.0].map(|value| (value * weight * 255.0).round() as u8)
        };
        Self { origin, cell_m, texels: (0..COUNT).flat_map(texel).collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Sketch, at};

    #[test]
    fn light_falls_off_from_a_door_and_a_lamp_and_does_not_cross_a_wall() {
        // A roofed shed with its west end open, and a sealed room behind it.
        let sketch = Sketch::room(40.0).with([10.0, 10.0, 3.0], [26.0, 16.0, 3.2]);
        let walls = [
            ([10.0, 10.0], [26.0, 10.2]),
            ([10.0, 15.8], [26.0, 16.0]),
            ([20.0, 10.0], [20.16, 16.0]),
            ([25.8, 10.0], [26.0, 16.0]),
        ];
        let stage =
            walls.into_iter().fold(sketch, |all, ([x0, y0], [x1, y1])| all.with([x0, y0, 0.0], [x1, y1, 3.0])).stage();
        let lamps = [Lamp { at: at(24.5, 13.0, 2.2), strength: 1.0, has_fitting: false }];
        let volume = LightVolume::about(&stage, &lamps, at(18.0, 13.0, 1.0), 0.3);
        let light = |x: f64| {
            let index = ((at(x, 13.0, 1.5) - volume.origin) / volume.cell_m).as_usizevec3().dot(STRIDES.into());
            [volume.texels[4 * index], volume.texels[4 * index + 1]]
        };
        let days = [8.0, 11.0, 14.0, 17.0, 22.0].map(|x| light(x)[0]);
        assert!(days.is_sorted_by(|a, b| a > b) && days[0] > 240 && days[4] == 0, "{days:?}");
        let lamplights = [24.0, 21.0, 19.0].map(|x| light(x)[1]);
        assert!(lamplights.is_sorted_by(|a, b| a > b) && lamplights[2] == 0, "{lamplights:?}");
    }
}
