//! The outer walls, with their doors, windows and balconies.

use rand::RngExt;

use super::furniture::Clearance;
use super::plan::{Plan, Rect, Role, divided};
use super::wall::{Column, Wall};
use super::{Balconies, Builder, Kind, PLINTH_M, Roof, SLAB_M, WALL_M};
use crate::town::map_writer::{Frame, Skin};

const OPENING_M: f64 = 1.25;
const SILL_M: f64 = 0.9;
const LINTEL_M: f64 = 2.3;
/// A room gets a window for each so many metres of wall.
const BAY_M: f64 = 3.2;
const PARAPET_M: f64 = 1.0;
const BALCONY_M: f64 = 1.25;

/// What a column of openings has on the ground floor.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Ground {
    Window,
    ShopWindow,
    Door { has_leaf: bool },
    Gate,
}

impl Builder<'_> {
    /// The columns of one side in order, each as its span along the side's own axis.
    fn bays(&self, side: usize) -> Vec<([f64; 2], Ground)> {
        let (building, axis, mut bays) = (self.building, side % 2, Vec::new());
        let edge_m = if side == 0 || side == 3 { 0.0 } else { building.size_m[1 - axis] };
        let mut needs_door = side == 0 || side == building.exit_side;
        for (index, room) in
            self.plan.rooms.iter().enumerate().filter(|(_, it)| it.rect.span(1 - axis).contains(&edge_m))
        {
            let [start, end] = Plan::clear(room, building.size_m).span(axis);
            let is_by_stairs = room.role == Role::Hall && side != 0 && building.has_stairs();
            let is_door =
                needs_door && !is_by_stairs && room.role != Role::Passage && (side != 0 || index == self.plan.entrance);
            let is_blank = !building.has_windows[side] || is_by_stairs || (room.role == Role::Great && side == 1);
            if is_blank && !is_door {
                continue;
            }
            needs_door &= !is_door;
            let count = if is_blank || axis == 1 { 1 } else { ((end - start) / BAY_M).max(1.0) as usize };
            for (turn, [start, end]) in divided([start, end], count).enumerate() {
                let (width_m, ground) = match (building.kind, room.role, side, turn) {
                    (_, Role::Passage, 0 | 2, _) => (2.2, Ground::Gate),
                    (.., 0) if is_door => (OPENING_M, Ground::Door { has_leaf: building.has_leaves[side.min(1)] }),
                    (Kind::Warehouse, Role::Great, 0, 0) => (2.6, Ground::Gate),
                    (Kind::Shop, Role::Front, 0, _) => (2.0, Ground::ShopWindow),
                    _ => (OPENING_M, Ground::Window),
                };
                let middle = start.midpoint(end);
                bays.push(([middle - width_m / 2.0, middle + width_m / 2.0], ground));
            }
        }
        bays
    }

    fn balcony(&mut self, frame: Frame, [start, end]: [f64; 2], floor_z: f64) {
        let (start, end) = (start - 0.5, end + 0.5);
        let slab = Skin::topped("concrete", "plaster");
        self.mason.block(frame, [start, -BALCONY_M, floor_z - SLAB_M], [end, 0.0, floor_z], slab);
        self.mason.railing(frame, [[start, floor_z], [end, floor_z]], 0.04 - BALCONY_M);
        for x in [start + 0.04, end - 0.04] {
            self.mason.railing(frame.moved([x, 0.0, 0.0], 1), [[-BALCONY_M, floor_z], [0.0, floor_z]], 0.0);
        }
    }

    pub(super) fn facade(&mut self, side: usize) {
        let (building, axis) = (self.building, side % 2);
        let (length_m, depth_m) = (building.size_m[axis], building.size_m[1 - axis]);
        let [x, y] = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]][side];
        let top_z = building.eaves_z() + if building.roof == Roof::Terrace { PARAPET_M } else { 0.0 };
        let wall = Wall {
            frame: self.frame.moved([x * building.size_m.x, y * building.size_m.y, 0.0], side as u8),
            span: [0.0, length_m],
            across: [0.0, WALL_M],
            heights: [-PLINTH_M, building.eaves_z()],
            skin: Skin { back: self.paint, ..building.cladding.into() },
        };
        let (bays, mut columns) = (self.bays(side), Vec::new());
        let balcony =
            (side == 0 && building.balconies != Balconies::None).then(|| self.rng.random_range(0..bays.len()));
        for (index, (span, ground)) in bays.into_iter().enumerate() {
            // The walls run counter-clockwise, so the back and the left one run against their axes.
            let own_span = if side < 2 { span } else { [length_m - span[1], length_m - span[0]] };
            let mut column = Column { span: own_span, openings: Vec::new() };
            for storey in 0..building.storeys {
                let floor_z = f64::from(storey) * building.storey_m();
                let is_balcony = storey > 0 && balcony == Some(index);
                let (heights, glazing) = match ground {
                    _ if is_balcony => ([0.0, LINTEL_M], 0.0),
                    _ if storey > 0 => ([SILL_M, LINTEL_M], building.glazing),
                    Ground::Window if building.kind == Kind::Chapel && span[0] > 3.4 && axis == 0 => ([1.5, 4.0], 1.0),
                    Ground::Window => ([SILL_M, LINTEL_M], building.glazing / 2.0),
                    Ground::ShopWindow => ([0.65, LINTEL_M], 1.0),
                    Ground::Door { .. } => ([-PLINTH_M, LINTEL_M], 0.0),
                    Ground::Gate => ([-PLINTH_M, 2.65], 0.0),
                };
                let (heights, is_glazed) = (heights.map(|z| z + floor_z), self.rng.random_bool(glazing));
                column.openings.push(heights);
                match (storey, ground) {
                    _ if is_glazed => wall.glaze(own_span, heights, self.mason),
                    (0, Ground::Door { has_leaf: true }) => wall.hang_door(own_span, heights, self.mason),
                    (0, Ground::Gate) if building.kind != Kind::Warehouse => {
                        wall.arch(own_span, heights[1], self.mason)
                    }
                    (1, _) if building.balconies == Balconies::OverArcade => {}
                    _ if is_balcony => self.balcony(wall.frame, own_span, floor_z),
                    _ => {}
                }
                let reach_m = WALL_M + if is_glazed { 0.4 } else { 1.1 };
                let across = if side == 0 || side == 3 { [0.0, reach_m] } else { [depth_m - reach_m, depth_m] };
                self.clearances[usize::from(storey)]
                    .push(Clearance { rect: Rect::along(axis, span, across), is_glazed });
            }
            columns.push(column);
        }
        columns.sort_by(|a, b| a.span[0].total_cmp(&b.span[0]));
        wall.build(&columns, self.mason);
        if top_z > building.eaves_z() {
            Wall { heights: [building.eaves_z(), top_z], skin: building.cladding.into(), ..wall }
                .build(&[], self.mason);
        }
    }
}
