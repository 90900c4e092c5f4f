//! Furnishes rooms by their use. Pieces stand against one wall or free, and a body's width apart, so none blocks a way.

use glam::DVec2;
use rand::{Rng, RngExt};

use super::Kind;
use super::plan::{Rect, Role, divided};
use crate::town::map_writer::{Frame, Mason, Skin};

/// The gap that is left round furniture, or at least nine tenths of it. A body's box needs 0.85 m where a building stands at 45° to it.
const AISLE_M: f64 = 1.05;
/// A piece that is no higher than this may stand under a glazed window.
const LOW_M: f64 = 0.95;

/// One brush. The texture of its front tells the window which model to draw, and that of the rest gives its material.
#[derive(Debug, Clone, Copy)]
struct Piece {
    model: &'static str,
    material: &'static str,
    /// Its width, depth and height.
    size_m: [f64; 3],
    /// The height of its underside. One can see and shoot beneath a table.
    bottom_m: f64,
}

const fn piece(model: &'static str, material: &'static str, size_m: [f64; 3]) -> Piece {
    Piece { model, material, size_m, bottom_m: 0.0 }
}

const SOFA: Piece = piece("furniture_sofa", "fabric_nonav", [1.9, 0.85, 0.85]);
const ARMCHAIR: Piece = Piece { size_m: [0.9, 0.85, 0.85], ..SOFA };
const BED: Piece = piece("furniture_bed", "fabric_nonav", [1.4, 2.0, 0.62]);
const TABLE: Piece = Piece { bottom_m: 0.68, ..piece("furniture_table", "wood_nonav", [1.4, 0.85, 0.76]) };
const DESK: Piece = piece("furniture_desk", "wood_nonav", [1.5, 0.7, 0.76]);
const SCHOOL_DESK: Piece = Piece { size_m: [1.1, 0.5, 0.76], ..TABLE };
const SHELVES: Piece = piece("furniture_shelves", "wood_nonav", [1.5, 0.38, 1.9]);
const WARDROBE: Piece = piece("furniture_cabinet", "wood_nonav", [1.2, 0.55, 1.95]);
const SIDEBOARD: Piece = Piece { size_m: [1.4, 0.45, 0.9], ..WARDROBE };
const LOCKERS: Piece = piece("furniture_lockers", "metal_nonav", [1.2, 0.5, 1.8]);
const COUNTER: Piece = piece("furniture_counter", "stone_nonav", [2.2, 0.62, 0.92]);
const TILL: Piece = piece("furniture_till", "wood_nonav", [1.7, 0.6, 1.0]);
const BLACKBOARD: Piece = Piece { bottom_m: 0.9, ..piece("furniture_blackboard", "wood_nonav", [2.2, 0.06, 2.1]) };
const DISPLAY: Piece = Piece { size_m: [1.2, 0.45, 1.25], ..SHELVES };
const PEW: Piece = piece("furniture_pew", "wood_nonav", [2.0, 0.5, 0.95]);
const ALTAR: Piece = piece("furniture_altar", "stone_nonav", [2.0, 0.8, 1.0]);
const PALLET: Piece = piece("furniture_pallet", "crate_nonav", [1.2, 1.2, 1.15]);
const TALL_PALLET: Piece = Piece { size_m: [2.4, 1.2, 2.1], ..PALLET };
const RACK: Piece = Piece { size_m: [2.6, 0.6, 2.6], ..SHELVES };

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Circulation,
    Lobby,
    Living,
    Kitchen,
    Bedroom,
    Store,
    Sales,
    Office,
    Meeting,
    Classroom,
    Nave,
    Stockroom,
}

impl Use {
    /// `turn` counts the rooms of this role on the storey, so that neighbours differ.
    pub fn of(kind: Kind, role: Role, storey: u8, turn: usize) -> Self {
        use Use::*;
        let choices: &[Self] = match (kind, role, storey) {
            (_, Role::Hall | Role::Corridor, _) | (_, Role::Passage, 0) => &[Circulation],
            (Kind::Chapel, Role::Great, _) => &[Nave],
            (_, Role::Great, _) => &[Stockroom],
            (Kind::Chapel | Kind::Warehouse, Role::Front, _) => &[Lobby],
            (Kind::Chapel | Kind::Warehouse, ..) => &[Office, Store],
            (Kind::Shop, Role::Front, 0) => &[Sales],
            (Kind::Shop, _, 0) => &[Store, Office],
            (Kind::Offices, Role::Front, _) => &[Office, Office, Meeting],
            (Kind::Offices, ..) => &[Office, Store, Meeting, Kitchen],
            (Kind::School, Role::Front, _) => &[Classroom],
            (Kind::School, ..) => &[Classroom, Office, Classroom, Store],
            (Kind::House, _, 1..) => &[Bedroom, Bedroom, Office],
            (_, Role::Back, _) => &[Kitchen, Bedroom],
            _ => &[Living, Bedroom],
        };
        choices[turn % choices.len()]
    }

    /// What stands against the walls, and what stands free, as far as there is room.
    fn pieces(self) -> (&'static [Piece], &'static [Piece]) {
        match self {
            Self::Circulation => (&[], &[]),
            Self::Lobby => (&[SIDEBOARD, ARMCHAIR], &[]),
            Self::Living => (&[SOFA, SHELVES, ARMCHAIR, SIDEBOARD], &[]),
            Self::Kitchen => (&[COUNTER, TABLE, WARDROBE], &[]),
            Self::Bedroom => (&[BED, WARDROBE, SIDEBOARD], &[]),
            Self::Store => (&[SHELVES, PALLET, LOCKERS], &[]),
            Self::Sales => (&[TILL, SHELVES, SHELVES, SHELVES], &[DISPLAY]),
            Self::Office => (&[DESK, LOCKERS, SHELVES], &[DESK]),
            Self::Meeting => (&[SIDEBOARD], &[TABLE]),
            Self::Classroom => (&[DESK, SHELVES], &[SCHOOL_DESK]),
            Self::Nave => (&[], &[PEW]),
            Self::Stockroom => (&[RACK, RACK, RACK, LOCKERS], &[PALLET, TALL_PALLET]),
        }
    }
}

/// Floor before a door or a window that must stay clear.
#[derive(Debug, Clone, Copy)]
pub struct Clearance {
    pub rect: Rect,
    pub is_glazed: bool,
}

/// One room while it is furnished.
pub struct Furnishing<'a> {
    /// The building's frame, raised to the storey.
    pub frame: Frame,
    pub floor: Rect,
    pub clearances: &'a [Clearance],
    /// Each piece so far, with the wall that it stands against.
    pub placed: Vec<(Rect, Option<u8>)>,
}

impl Furnishing<'_> {
    /// Places a piece with its back to a side: 0 is +Y, and the others follow counter-clockwise.
    fn try_place(&mut self, piece: Piece, centre: DVec2, side: u8, is_at_wall: bool, mason: &mut Mason) -> bool {
        let [width_m, depth_m, height_m] = piece.size_m;
        let half =
            if side.is_multiple_of(2) { DVec2::new(width_m, depth_m) } else { DVec2::new(depth_m, width_m) } / 2.0;
        let (rect, wall) = (Rect { min: centre - half, max: centre + half }, is_at_wall.then_some(side));
        let leaves_way = |it: &Clearance| it.rect.gap_m(&rect) > 0.0 || (it.is_glazed && height_m <= LOW_M);
        let is_apart = |(other, its_wall): &(Rect, Option<u8>)| {
            other.gap_m(&rect) > if is_at_wall && *its_wall == wall { 0.02 } else { AISLE_M - 0.1 }
        };
        let fits = self.clearances.iter().all(leaves_way) && self.placed.iter().all(is_apart);
        if fits {
            let (frame, skin) = (self.frame.moved([centre.x, centre.y, 0.0], side), piece.material.into());
            let (min, max) =
                ([-width_m / 2.0, -depth_m / 2.0, piece.bottom_m], [width_m / 2.0, depth_m / 2.0, height_m]);
            mason.block(frame, min, max, Skin { front: piece.model, ..skin });
            self.placed.push((rect, wall));
        }
        fits
    }

    fn put_at_wall(&mut self, piece: Piece, rng: &mut impl Rng, mason: &mut Mason) {
        const TRIES: usize = 16;
        let [width_m, depth_m, _] = piece.size_m;
        for _ in 0..TRIES {
            let side = rng.random_range(0..4_u8);
            let (along, back) = (usize::from(side % 2), (0..side).fold(DVec2::Y, |way, _| way.perp()));
            let (length_m, across_m) = (self.floor.size()[along], self.floor.size()[1 - along]);
            // Most pieces go into a corner, which cuts the floor into fewer polygons.
            let aside_m = (length_m - width_m) * rng.random_range(-1.0..1.0_f64).clamp(-0.5, 0.5);
            let centre = self.floor.centre() + back * (across_m - depth_m) / 2.0 + back.perp() * aside_m;
            if length_m >= width_m && across_m >= depth_m + AISLE_M && self.try_place(piece, centre, side, true, mason)
            {
                return;
            }
        }
    }

    /// Fills the floor with rows that face +X, inside an aisle along the walls.
    fn put_in_rows(&mut self, pieces: &[Piece], rng: &mut impl Rng, mason: &mut Mason) {
        let Some(&Piece { size_m: [width_m, depth_m, _], .. }) = pieces.last() else { return };
        let within = Rect { min: self.floor.min + AISLE_M / 2.0, max: self.floor.max - AISLE_M / 2.0 };
        let counts = (within.size() / (DVec2::new(depth_m, width_m) + AISLE_M)).as_usizevec2();
        for x in divided(within.span(0), counts.x) {
            for y in divided(within.span(1), counts.y) {
                let piece = pieces[rng.random_range(0..pieces.len())];
                // One sits at the front of a table, but with one's back to the back of a pew.
                let side = if piece.bottom_m > 0.0 { 3 } else { 1 };
                self.try_place(piece, Rect::new(x, y).centre(), side, false, mason);
            }
        }
    }

    pub fn furnish(mut self, purpose: Use, rng: &mut impl Rng, mason: &mut Mason) {
        if purpose == Use::Nave {
            const CHANCEL_M: f64 = 2.2;
            let centre = self.floor.centre().with_x(self.floor.max.x - ALTAR.size_m[1] / 2.0);
            self.try_place(ALTAR, centre, 3, true, mason);
            self.floor.max.x -= CHANCEL_M;
        }
        if purpose == Use::Classroom {
            let x = self.floor.max.x - BLACKBOARD.size_m[1] / 2.0;
            let spare_m = (self.floor.size().y - BLACKBOARD.size_m[0]) / 2.0;
            let centres = [0.0, -spare_m, spare_m].map(|aside_m| DVec2::new(x, self.floor.centre().y + aside_m));
            _ = centres.into_iter().any(|centre| self.try_place(BLACKBOARD, centre, 3, true, mason));
        }
        let (at_walls, free) = purpose.pieces();
        // What tells a room's use gets its place first.
        let (first, others) = at_walls.split_at(usize::from(matches!(purpose, Use::Sales | Use::Office)));
        first.iter().for_each(|&piece| self.put_at_wall(piece, rng, mason));
        if purpose == Use::Stockroom {
            // The racks need a strip along the walls.
            let floor = self.floor;
            self.floor = Rect { min: floor.min + RACK.size_m[1], max: floor.max - RACK.size_m[1] };
            self.put_in_rows(free, rng, mason);
            self.floor = floor;
        } else {
            self.put_in_rows(free, rng, mason);
        }
        others.iter().for_each(|&piece| self.put_at_wall(piece, rng, mason));
    }
}
