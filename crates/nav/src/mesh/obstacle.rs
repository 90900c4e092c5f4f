//! What can be put in the way while a match runs, and its shape.

use glam::{DVec2, DVec3};
use serde::{Deserialize, Serialize};

use super::{Filler, Hole};
use crate::collision::{Bounds, Brush, Mask, Plane, Polygon};
use crate::level::{Level, MoverKind, limits};

/// Something that stops bodies, bullets and sight until it is cleared away.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Obstacle {
    /// A wall 2 m high and 0.4 m thick between two points of the floor, at most 100 m apart.
    Barricade([DVec3; 2]),
    /// A van, 4.6 by 1.9 m and 2 m high, with its middle at a point of the floor and this yaw in radians.
    Vehicle(DVec3, f64),
    /// The nearest door within 3 m of a point stays shut.
    LockedDoor(DVec3),
}

impl Obstacle {
    pub const HEIGHT_M: f64 = 2.0;
    pub const THICKNESS_M: f64 = 0.4;
    pub const LONGEST_M: f64 = 100.0;
    pub const VEHICLE_M: DVec2 = DVec2::new(4.6, 1.9);

    pub fn door(&self, level: &Level) -> Option<u32> {
        let Self::LockedDoor(feet) = *self else { return None };
        let doors = (0..).zip(&level.movers).filter(|(_, mover)| mover.kind == MoverKind::Door);
        let ranges_m = doors.map(|(id, door)| {
            let [min, max] = [door.bounds.min, door.bounds.max].map(|corner| corner + door.travel);
            (id, (feet + DVec3::Z).clamp(min, max).distance(feet + DVec3::Z))
        });
        ranges_m.filter(|(_, range_m)| *range_m < 3.0).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(id, _)| id)
    }

    /// Of the solid that it adds; `None` for a door, and for one that is too long or is nowhere.
    pub fn corners(&self) -> Option<[DVec3; 8]> {
        let ([a, b], along, width_m) = match *self {
            Self::Barricade([a, b]) => ([a, b], (b - a).truncate().try_normalize()?, Self::THICKNESS_M),
            Self::Vehicle(middle, yaw_rad) => {
                let along = DVec2::from_angle(yaw_rad);
                (
                    [-0.5, 0.5].map(|share| middle + along.extend(0.0) * share * Self::VEHICLE_M.x),
                    along,
                    Self::VEHICLE_M.y,
                )
            }
            Self::LockedDoor(_) => return None,
        };
        let (aside, heights) = (along.perp() * width_m / 2.0, [a.z.min(b.z), a.z.max(b.z) + Self::HEIGHT_M]);
        let corner =
            |bits: usize| ([a, b][bits & 1].truncate() + [-aside, aside][bits >> 1 & 1]).extend(heights[bits >> 2]);
        let is_fit =
            (0.01..=Self::LONGEST_M + 1e-6).contains(&a.distance(b)) && a.abs().max_element() < limits::REACH_M;
        is_fit.then(|| std::array::from_fn(corner))
    }

    pub fn brush(&self) -> Option<Brush> {
        let corners = self.corners()?;
        let (outline, bounds) = (Polygon::hull(corners.map(DVec3::truncate).to_vec()), Bounds::around(corners));
        let walls = outline
            .sides()
            .zip(outline.vertices())
            .map(|(side, at)| Plane::facing(side.normal.extend(0.0), at.extend(0.0)));
        let planes: Vec<Plane> = walls.chain(Brush::axial_planes(&bounds).into_iter().take(2)).collect();
        Brush::from_planes(&planes, Mask::SOLID).ok()
    }

    /// Why it would block nothing, if it would not.
    pub fn fault(&self, level: &Level) -> Option<&'static str> {
        self.hole(level).is_none().then_some(match self {
            Self::LockedDoor(_) => "is not within 3 m of a door that shuts (a `func_door`)",
            _ => "must have its ends from 0.01 to 100 m apart",
        })
    }

    /// `None` if it blocks nothing, being nowhere or at no door.
    pub fn hole(&self, level: &Level) -> Option<Hole> {
        let Some(id) = self.door(level) else {
            return Some(Hole::around(&self.corners()?, Filler::Solid(self.brush()?)));
        };
        let door = &level.movers[id as usize];
        let corners = level.space.brushes()[door.brushes.clone()].iter().flat_map(Brush::vertices);
        Some(Hole::around(&corners.map(|corner| corner + door.travel).collect::<Vec<_>>(), Filler::LockedDoor(id)))
    }
}
