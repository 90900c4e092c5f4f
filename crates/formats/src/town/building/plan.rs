//! Floor plans: rectangular rooms and the doors between them. Every storey of a building has the same plan.
//!
//! The street runs along X at Y = 0. Rooms meet on the centre lines of the partitions.

use glam::DVec2;
use rand::{Rng, RngExt};

use super::{Building, Kind, PARTITION_M, WALL_M, stairs};

pub const DOOR_M: f64 = 1.15;
const ARCH_M: f64 = 1.7;
const HALL_M: f64 = 2.7;
/// Wide enough to walk past somebody who waits at a door.
const CORRIDOR_M: f64 = 2.2;
const PASSAGE_M: f64 = 3.0;
const MIN_ROOM_M: f64 = 3.7;
/// A strip of rooms that is wider than this is divided in two.
const MAX_ROOM_M: f64 = 7.2;
/// A door keeps this far from the ends of its wall.
const JAMB_M: f64 = 0.45;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rect {
    pub min: DVec2,
    pub max: DVec2,
}

impl Rect {
    pub fn new([x0, x1]: [f64; 2], [y0, y1]: [f64; 2]) -> Self {
        Self { min: DVec2::new(x0, y0), max: DVec2::new(x1, y1) }
    }

    /// The rectangle that covers `span` along an axis, and `across` along the other.
    pub fn along(axis: usize, span: [f64; 2], across: [f64; 2]) -> Self {
        if axis == 0 { Self::new(span, across) } else { Self::new(across, span) }
    }

    pub fn span(&self, axis: usize) -> [f64; 2] {
        [self.min[axis], self.max[axis]]
    }

    pub fn size(&self) -> DVec2 {
        self.max - self.min
    }

    pub fn centre(&self) -> DVec2 {
        self.min.midpoint(self.max)
    }

    pub fn gap_m(&self, other: &Self) -> f64 {
        (self.min - other.max).max(other.min - self.max).max(DVec2::ZERO).length()
    }

    pub fn clamped(&self, to: &Self) -> Self {
        Self { min: self.min.max(to.min), max: self.max.min(to.max) }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It holds the stairs, if there are any, against the back wall.
    Hall,
    Corridor,
    /// A way through to the courtyard on the ground floor, and a room on the others.
    Passage,
    Front,
    Back,
    /// A nave, or a warehouse's floor.
    Great,
}

impl Role {
    pub fn is_circulation(self) -> bool {
        matches!(self, Self::Hall | Self::Corridor | Self::Great)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Room {
    pub rect: Rect,
    pub role: Role,
}

/// The wall between two rooms. The first lies on the side of the lesser coordinate.
#[derive(Debug, Clone, Copy)]
pub struct Partition {
    pub rooms: [usize; 2],
    /// The axis along which it runs, its span along that, and its place on the other axis.
    pub axis: usize,
    pub span: [f64; 2],
    pub at_m: f64,
    pub doorway: Option<[f64; 2]>,
}

impl Partition {
    pub fn is_arched(&self) -> bool {
        self.doorway.is_some_and(|[start, end]| end - start > DOOR_M + 0.1)
    }
}

#[derive(Debug, Default)]
pub struct Plan {
    pub rooms: Vec<Room>,
    pub partitions: Vec<Partition>,
    /// Groups of rooms that share one floor slab, with the role of the first.
    pub slabs: Vec<Room>,
    /// The room that the street door opens into.
    pub entrance: usize,
}

/// Divides a span evenly.
pub fn divided([start, end]: [f64; 2], count: usize) -> impl Iterator<Item = [f64; 2]> {
    let at = move |index: usize| if index == count { end } else { start + (end - start) * index as f64 / count as f64 };
    (0..count).map(move |index| [at(index), at(index + 1)])
}

fn columns(span: [f64; 2]) -> impl Iterator<Item = [f64; 2]> {
    divided(span, if span[1] - span[0] > MAX_ROOM_M { 2 } else { 1 })
}

impl Plan {
    pub fn of(building: &Building, rng: &mut impl Rng) -> Self {
        let (mut plan, size_m) = (Self::default(), building.size_m);
        let has_corridor = building.kind != Kind::House && size_m.x >= 13.0 && size_m.y >= 9.3;
        match building.kind {
            Kind::Warehouse | Kind::Chapel => plan.lay_out_great_hall(building),
            _ if has_corridor && !building.has_passage => plan.lay_out_corridor(building, rng),
            _ => plan.lay_out_hall(building, rng),
        }
        plan.find_partitions();
        plan.add_doorways(building, rng);
        plan
    }

    fn add_slab(&mut self, rooms: impl IntoIterator<Item = (Rect, Role)>) {
        let first = self.rooms.len();
        self.rooms.extend(rooms.into_iter().map(|(rect, role)| Room { rect, role }));
        let grow = |all: Room, room: Room| Room {
            rect: Rect { min: all.rect.min.min(room.rect.min), max: all.rect.max.max(room.rect.max) },
            ..all
        };
        self.slabs.extend(self.rooms[first..].iter().copied().reduce(grow));
    }

    /// A hall from front to back, with two rows of rooms on one side of it or on both.
    fn lay_out_hall(&mut self, building: &Building, rng: &mut impl Rng) {
        let (mut width_m, depth_m) = building.size_m.into();
        if building.has_passage {
            self.add_slab([(Rect::new([width_m - PASSAGE_M, width_m], [0.0, depth_m]), Role::Passage)]);
            width_m -= PASSAGE_M;
        }
        let spare_m = width_m - HALL_M - 2.0 * MIN_ROOM_M;
        let hall = if spare_m < 0.0 {
            [0.0, HALL_M + WALL_M]
        } else {
            let start_m = MIN_ROOM_M + spare_m * rng.random_range(0.25..0.75);
            [start_m, start_m + HALL_M]
        };
        self.entrance = self.rooms.len();
        self.add_slab([(Rect::new(hall, [0.0, depth_m]), Role::Hall)]);
        let split_m = depth_m * (0.45 + 0.12 * building.proportion);
        for wing in [[0.0, hall[0]], [hall[1], width_m]].into_iter().filter(|[start, end]| end > start) {
            for (row, role) in [([0.0, split_m], Role::Front), ([split_m, depth_m], Role::Back)] {
                self.add_slab(columns(wing).map(|column| (Rect::new(column, row), role)));
            }
        }
    }

    /// A corridor parallel to the street between two rows of rooms, with the stairs in the back row.
    fn lay_out_corridor(&mut self, building: &Building, rng: &mut impl Rng) {
        let (width_m, depth_m) = building.size_m.into();
        let back_m = ((depth_m - CORRIDOR_M) * (0.42 + 0.08 * building.proportion)).max(stairs::DEPTH_M + WALL_M);
        let (corridor, back) = ([depth_m - back_m - CORRIDOR_M, depth_m - back_m], [depth_m - back_m, depth_m]);
        let count = if width_m > 20.0 { 4 } else { 3 };
        self.add_slab(divided([0.0, width_m], count).map(|it| (Rect::new(it, [0.0, corridor[0]]), Role::Front)));
        self.entrance = 1;
        self.add_slab([(Rect::new([0.0, width_m], corridor), Role::Corridor)]);
        let start_m = (width_m - HALL_M) * rng.random_range(0.38..0.62);
        self.add_slab([(Rect::new([start_m, start_m + HALL_M], back), Role::Hall)]);
        for wing in [[0.0, start_m], [start_m + HALL_M, width_m]] {
            self.add_slab(columns(wing).map(|column| (Rect::new(column, back), Role::Back)));
        }
    }

    /// One tall room, with small ones across its end.
    fn lay_out_great_hall(&mut self, building: &Building) {
        const STRIP_M: f64 = 3.4;
        let (width_m, depth_m) = building.size_m.into();
        let rows =
            divided([0.0, depth_m], if depth_m > 8.6 { 3 } else { 2 }).zip([Role::Front, Role::Back, Role::Back]);
        self.add_slab(rows.map(|(row, role)| (Rect::new([0.0, STRIP_M], row), role)));
        self.add_slab([(Rect::new([STRIP_M, width_m], [0.0, depth_m]), Role::Great)]);
    }

    fn find_partitions(&mut self) {
        for (first, a) in self.rooms.iter().enumerate() {
            for ((second, b), axis) in self.rooms.iter().enumerate().flat_map(|room| [(room, 0), (room, 1)]) {
                let (at_m, span) = (a.rect.max[1 - axis], a.rect.clamped(&b.rect).span(axis));
                // The stairs open straight onto the corridor.
                let is_open = a.role == Role::Corridor && b.role == Role::Hall;
                if at_m == b.rect.min[1 - axis] && span[1] > span[0] && !is_open {
                    self.partitions.push(Partition { rooms: [first, second], axis, span, at_m, doorway: None });
                }
            }
        }
    }

    /// Every room opens onto a hall if it can, and otherwise onto a neighbour. Further doorways make loops.
    fn add_doorways(&mut self, building: &Building, rng: &mut impl Rng) {
        let Self { rooms, partitions, .. } = self;
        let mut cut = |partition: &mut Partition, chance: f64| {
            let roles = partition.rooms.map(|room| rooms[room].role);
            let is_by_stairs = building.has_stairs() && partition.axis == 1 && roles.contains(&Role::Hall);
            let stairs_m = if is_by_stairs { building.size_m.y - WALL_M - stairs::DEPTH_M } else { f64::MAX };
            let (start_m, end_m) = (partition.span[0] + JAMB_M, (partition.span[1] - JAMB_M).min(stairs_m - 0.15));
            if end_m - start_m < DOOR_M || partition.doorway.is_some() || !rng.random_bool(chance) {
                return false;
            }
            let may_arch = matches!(building.kind, Kind::House | Kind::Shop | Kind::Chapel) && end_m - start_m > ARCH_M;
            let width_m = if may_arch && rng.random_bool(0.25) { ARCH_M } else { DOOR_M };
            // A doorway near a corner leaves the rest of the wall for furniture.
            let start_m = start_m + (end_m - start_m - width_m) * if rng.random() { 0.05 } else { 0.95 };
            partition.doorway = Some([start_m, start_m + width_m]);
            true
        };
        let mut is_joined: Vec<bool> = rooms.iter().map(|room| room.role.is_circulation()).collect();
        for _ in 0..rooms.len() {
            let was_joined = is_joined.clone();
            for partition in partitions.iter_mut() {
                let [a, b] = partition.rooms;
                if is_joined[a] != is_joined[b] && was_joined[a] != was_joined[b] && cut(partition, 1.0) {
                    (is_joined[a], is_joined[b]) = (true, true);
                }
            }
        }
        let mut needs_loop = rooms.len() > 4;
        for partition in partitions.iter_mut() {
            needs_loop &= !cut(partition, if needs_loop { 1.0 } else { 0.2 });
        }
    }

    /// The floor of a room between its walls.
    pub fn clear(room: &Room, size_m: DVec2) -> Rect {
        let inset = Rect { min: room.rect.min + PARTITION_M / 2.0, max: room.rect.max - PARTITION_M / 2.0 };
        inset.clamped(&Rect { min: DVec2::splat(WALL_M), max: size_m - WALL_M })
    }
}
