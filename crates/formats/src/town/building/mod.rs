//! One building: its plan, walls, floors, stairs, furniture and roof.
//!
//! Its frame has the street along X at Y = 0.

mod facade;
mod furniture;
mod plan;
mod stairs;
mod wall;

use furniture::{Clearance, Furnishing, Use};
use glam::DVec2;
use plan::{Partition, Plan, Role};
pub use plan::{Rect, divided};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use stairs::Staircase;
pub use wall::{Column, Wall};

use super::map_writer::{Frame, Mason, Skin};
use super::pick;

pub const STOREY_M: f64 = 3.0;
/// The ground floor lies this far above the pavement.
pub const PLINTH_M: f64 = 0.03;
const WALL_M: f64 = 0.3;
const PARTITION_M: f64 = 0.16;
const SLAB_M: f64 = 0.2;
const HOME_PAINTS: [&str; 6] = ["paint_cream", "paint_sage", "paint_sky", "paint_rose", "paper_gold", "paper_green"];
const WORK_PAINTS: [&str; 4] = ["paint_white", "paint_cream", "paint_sky", "paint_sage"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    House,
    Flats,
    /// With flats above it.
    Shop,
    Offices,
    Warehouse,
    School,
    Chapel,
}

impl Kind {
    fn name(self) -> &'static str {
        ["house", "flats", "shop", "offices", "warehouse", "school", "chapel"][self as usize]
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Roof {
    /// Flat, with a parapet and stairs up to it.
    Terrace,
    Pitched(&'static str),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Balconies {
    None,
    Hung,
    /// The first floor opens onto the roof of an arcade instead.
    OverArcade,
}

/// What is decided about a building from outside. Its sides are numbered counter-clockwise from the front.
#[derive(Debug, Clone, Copy)]
pub struct Building {
    pub kind: Kind,
    pub size_m: DVec2,
    pub storeys: u8,
    pub cladding: &'static str,
    pub roof: Roof,
    pub balconies: Balconies,
    pub has_windows: [bool; 4],
    /// The chance that an upper window has glass. It is half that on the ground floor.
    pub glazing: f64,
    /// The side of the second way in.
    pub exit_side: usize,
    /// Whether the street door, and the other, has a leaf or is an open doorway.
    pub has_leaves: [bool; 2],
    pub has_passage: bool,
    /// From 0 to 1: how deep its front rooms are.
    pub proportion: f64,
}

impl Building {
    /// Makes it this kind. A chapel or a warehouse is one tall storey.
    pub fn of_kind(self, kind: Kind) -> Self {
        let single = Self { kind, storeys: 1, balconies: Balconies::None, has_passage: false, ..self };
        match kind {
            Kind::Chapel => Self { cladding: "stone", roof: Roof::Pitched("roof_slate_nonav"), ..single },
            Kind::Warehouse => Self { cladding: "brick", roof: Roof::Pitched("metal_blue_nonav"), ..single },
            Kind::School => Self { kind, storeys: self.storeys.clamp(2, 3), balconies: Balconies::None, ..self },
            Kind::Offices => Self { kind, balconies: Balconies::None, ..self },
            _ => Self { kind, ..self },
        }
    }

    fn storey_m(&self) -> f64 {
        if matches!(self.kind, Kind::Chapel | Kind::Warehouse) { 5.0 } else { STOREY_M }
    }

    fn eaves_z(&self) -> f64 {
        f64::from(self.storeys) * self.storey_m()
    }

    /// How many flights of stairs it has, counting any to the roof.
    fn climbs(&self) -> u8 {
        self.storeys - u8::from(self.roof != Roof::Terrace)
    }

    fn has_stairs(&self) -> bool {
        self.climbs() > 0
    }

    /// `frame` is at the pavement's height.
    pub fn build(&self, frame: Frame, seed: u64, mason: &mut Mason) {
        // A stream of its own keeps a change to one kind of building from rearranging all the others.
        let rng = &mut defilade_nav::random::stream(seed, "building", [0, 0]);
        let is_home = matches!(self.kind, Kind::House | Kind::Flats | Kind::Shop);
        let paints: &[&str] = match self.kind {
            Kind::Warehouse => &["concrete_block"],
            Kind::Chapel => &["paint_white"],
            _ if is_home => &HOME_PAINTS,
            _ => &WORK_PAINTS,
        };
        let mut builder = Builder {
            building: self,
            frame: frame.moved([0.0, 0.0, PLINTH_M], 0),
            plan: Plan::of(self, rng),
            paint: pick(rng, paints),
            is_home,
            clearances: vec![Vec::new(); self.storeys.into()],
            rng,
            mason,
        };
        (0..4).for_each(|side| builder.facade(side));
        builder.partitions(paints);
        builder.floors();
        builder.stairs();
        builder.roof();
        (0..self.storeys).for_each(|storey| builder.furnish(storey));
    }
}

struct Builder<'a> {
    building: &'a Building,
    frame: Frame,
    plan: Plan,
    /// That of the halls, and of the inside of the outer walls.
    paint: &'static str,
    is_home: bool,
    /// For each storey.
    clearances: Vec<Vec<Clearance>>,
    rng: &'a mut ChaCha8Rng,
    mason: &'a mut Mason,
}

impl Builder<'_> {
    fn partitions(&mut self, paints: &[&'static str]) {
        let building = self.building;
        let paint_of =
            |role: Role| if role.is_circulation() || self.rng.random() { self.paint } else { pick(self.rng, paints) };
        let paints: Vec<&str> = self.plan.rooms.iter().map(|room| room.role).map(paint_of).collect();
        for partition in &self.plan.partitions {
            let Partition { rooms: [low, high], axis, span, at_m, doorway } = *partition;
            let (frame, [front, back]) = match axis {
                0 => (self.frame.moved([0.0, at_m, 0.0], 0), [low, high]),
                _ => (self.frame.moved([at_m, 0.0, 0.0], 1), [high, low]),
            };
            // It ends inside the wall that it meets, so that no two faces share a plane.
            let wall = Wall {
                frame,
                span: [span[0].max(WALL_M / 2.0), span[1].min(building.size_m[axis] - WALL_M / 2.0)],
                across: [-PARTITION_M / 2.0, PARTITION_M / 2.0],
                heights: [-PLINTH_M, building.eaves_z() - SLAB_M / 2.0],
                skin: Skin { front: paints[front], back: paints[back], ..self.paint.into() },
            };
            let mut column = doorway.map(|span| Column { span, openings: Vec::new() });
            for (storey, clearances) in self.clearances.iter_mut().enumerate() {
                let Some(Column { span: gap, openings }) = &mut column else { break };
                let floor_z = storey as f64 * building.storey_m();
                let top_z = floor_z + if partition.is_arched() { 2.45 } else { 2.15 };
                openings.push([floor_z - PLINTH_M, top_z]);
                let has_pocket = (gap[0] - wall.span[0]).max(wall.span[1] - gap[1]) > gap[1] - gap[0] + 0.1;
                if partition.is_arched() {
                    wall.arch(*gap, top_z, self.mason);
                } else if has_pocket && self.rng.random_bool(0.1) {
                    wall.hang_door(*gap, [floor_z, top_z], self.mason);
                }
                clearances
                    .push(Clearance { rect: Rect::along(axis, *gap, [at_m - 1.15, at_m + 1.15]), is_glazed: false });
            }
            wall.build(column.as_slice(), self.mason);
        }
    }

    fn floors(&mut self) {
        let building = self.building;
        let inside = Rect { min: DVec2::splat(WALL_M), max: building.size_m - WALL_M };
        for level in 0..=building.climbs() {
            let top_z = f64::from(level) * building.storey_m();
            for slab in self.plan.slabs.iter().filter(|slab| (slab.role, level) != (Role::Passage, 0)) {
                let mut rect = slab.rect.clamped(&inside);
                if slab.role == Role::Hall && level > 0 {
                    rect.max.y -= stairs::DEPTH_M;
                }
                let finishes: &[&str] = match (building.kind, slab.role) {
                    _ if level == building.storeys => &["concrete"],
                    (Kind::Warehouse, _) => &["concrete"],
                    (Kind::Chapel, _) => &["floor_stone"],
                    (Kind::House, Role::Hall) if level > 0 => &["floor_boards"],
                    (_, Role::Hall | Role::Corridor) => &["floor_checker"],
                    (Kind::Offices, _) => &["floor_carpet_blue", "floor_carpet_blue", "floor_boards_pale"],
                    (Kind::School, _) => &["floor_boards_pale"],
                    (Kind::Shop, Role::Front) if level == 0 => &["floor_stone", "floor_boards"],
                    (_, Role::Back) if level == 0 => &["floor_terracotta"],
                    _ => &["floor_boards", "floor_boards", "floor_boards_pale", "floor_carpet_red"],
                };
                let skin = Skin::topped(pick(self.rng, finishes), "ceiling");
                if rect.size().y > 0.01 {
                    self.mason.block(
                        self.frame,
                        [rect.min.x, rect.min.y, top_z - SLAB_M],
                        [rect.max.x, rect.max.y, top_z],
                        skin,
                    );
                }
            }
        }
    }

    fn stairs(&mut self) {
        let building = self.building;
        let Some(hall) = self.plan.rooms.iter().find(|room| room.role == Role::Hall && building.has_stairs()) else {
            return;
        };
        let staircase =
            Staircase::at_back_of(&Plan::clear(hall, building.size_m), self.frame, self.is_home, self.paint);
        (0..building.climbs()).for_each(|storey| staircase.build(storey, self.mason));
        match building.roof {
            Roof::Terrace => {
                staircase.head(building.eaves_z(), Skin { back: self.paint, ..building.cladding.into() }, self.mason)
            }
            Roof::Pitched(_) => staircase.close(building.eaves_z() - STOREY_M, self.mason),
        }
    }

    fn roof(&mut self) {
        let (building, (width_m, depth_m)) = (self.building, self.building.size_m.into());
        let Roof::Pitched(tiles) = building.roof else { return };
        let ridge_m = depth_m * if building.kind == Kind::Warehouse { 0.16 } else { 0.36 };
        // The gables are flush, since another house may adjoin them.
        let across = self.frame.moved([width_m, 0.0, building.eaves_z()], 1);
        let (near, far) = (-0.35, depth_m + 0.35);
        let outline = [[near, -SLAB_M], [far, -SLAB_M], [far, 0.0], [depth_m / 2.0, ridge_m], [near, 0.0]];
        let skin = Skin { top: tiles, bottom: "ceiling", ends: "paint_white", ..building.cladding.into() };
        self.mason.profile(across, &outline, [-0.01, width_m + 0.01], skin);
        if building.kind == Kind::Chapel {
            let belfry = self.frame.moved([1.7, depth_m / 2.0, building.eaves_z() + ridge_m], 0);
            self.mason.block(belfry, [-1.3, -1.3, -1.2], [1.3, 1.3, 1.6], "stone_nonav");
            for (x, y) in [(-1.3, -1.3), (0.8, -1.3), (0.8, 0.8), (-1.3, 0.8)] {
                self.mason.block(belfry, [x, y, 1.6], [x + 0.5, y + 0.5, 3.2], "stone_nonav");
            }
            self.mason.block(belfry, [-0.35, -0.35, 2.2], [0.35, 0.35, 3.2], "metal_dark_nonav");
            let spire = Skin::topped(tiles, "stone");
            self.mason.profile(belfry, &[[-1.6, 3.2], [1.6, 3.2], [0.0, 6.0]], [-1.4, 1.4], spire);
        } else if self.is_home {
            let x = width_m * self.rng.random_range(0.15..0.85);
            let chimney = self.frame.moved([x, 0.62 * depth_m, building.eaves_z()], 0);
            self.mason.block(chimney, [-0.4, -0.3, 0.0], [0.4, 0.3, ridge_m + 0.7], "brick_nonav");
        }
    }

    fn furnish(&mut self, storey: u8) {
        let building = self.building;
        let frame = self.frame.moved([0.0, 0.0, f64::from(storey) * building.storey_m()], 0);
        for (index, room) in self.plan.rooms.iter().enumerate() {
            let turn = self.plan.rooms[..index].iter().filter(|other| other.role == room.role).count();
            let is_lobby =
                (index, storey) == (self.plan.entrance, 0) && room.role == Role::Front && building.kind != Kind::Shop;
            let purpose = if is_lobby { Use::Lobby } else { Use::of(building.kind, room.role, storey, turn) };
            let floor = Plan::clear(room, building.size_m);
            let clearances = &self.clearances[usize::from(storey)];
            Furnishing { frame, floor, clearances, placed: Vec::new() }.furnish(purpose, self.rng, self.mason);
            // Some rooms stay dark. A hall's lamp hangs clear of the stairwell.
            let lit = Rect {
                max: floor.max - DVec2::Y * if room.role == Role::Hall { stairs::DEPTH_M } else { 0.0 },
                ..floor
            };
            if lit.size().y > 1.0 && (room.role.is_circulation() || self.rng.random_bool(0.72)) {
                for span in divided(lit.span(0), (lit.size().x / 5.0).round().max(1.0) as usize) {
                    let at = [span[0].midpoint(span[1]), lit.centre().y, building.storey_m() - SLAB_M - 0.45];
                    self.mason.point("light_lamp", frame.at(at), &[]);
                }
            }
        }
        if storey == 0 {
            let at = self.plan.rooms[self.plan.entrance].rect.centre().with_y(1.0);
            self.mason.point("info_building", frame.at([at.x, at.y, 0.0]), &[("kind", building.kind.name())]);
        }
    }
}
