//! Obstacles that can be placed at run time, and their shapes.

use glam::{DVec2, DVec3};
use serde::{Deserialize, Serialize};

use super::{Filler, Hole};
use crate::agent::AgentProfile;
use crate::collision::{Bounds, Brush, Mask, Plane, Polygon};
use crate::level::{Level, MoverKind, limits};

/// An obstacle that blocks movement, bullets and sight until it is removed.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Obstacle {
    /// A wall 2 m high and 0.4 m thick between two points of the floor, at most 100 m apart.
    Barricade([DVec3; 2]),
    /// A van, 4.6 by 1.9 m and 2 m high, with its middle at a point of the floor and this yaw in radians.
    Vehicle(DVec3, f64),
    /// Keeps the nearest door within 3 m of a point closed.
    LockedDoor(DVec3),
    /// As a barricade, but 1.1 m high: one who kneels is hidden, and one who stands can fire over it.
    Sandbags([DVec3; 2]),
}

impl Obstacle {
    /// The height of a barricade or a vehicle.
    pub const HEIGHT_M: f64 = 2.0;
    /// The height of sandbags.
    pub const SANDBAGS_M: f64 = 1.1;
    /// The thickness of a barricade or of sandbags.
    pub const THICKNESS_M: f64 = 0.4;
    /// The maximum length of a barricade.
    pub const LONGEST_M: f64 = 100.0;
    /// The length and width of a vehicle.
    pub const VEHICLE_M: DVec2 = DVec2::new(4.6, 1.9);

    /// The point of the floor at its middle.
    pub fn centre(&self) -> DVec3 {
        match *self {
            Self::Barricade([a, b]) | Self::Sandbags([a, b]) => a.midpoint(b),
            Self::Vehicle(at, _) | Self::LockedDoor(at) => at,
        }
    }

    /// The mover id of the door that this locks. Returns `None` for other obstacles, or if no door is in range.
    pub fn door(&self, level: &Level) -> Option<u32> {
        let Self::LockedDoor(feet) = *self else { return None };
        let doors = (0..).zip(&level.movers).filter(|(_, mover)| mover.kind == MoverKind::Door);
        let ranges_m = doors.map(|(id, door)| {
            let [min, max] = [door.bounds.min, door.bounds.max].map(|corner| corner + door.travel);
            (id, (feet + DVec3::Z).clamp(min, max).distance(feet + DVec3::Z))
        });
        ranges_m.filter(|(_, range_m)| *range_m < 3.0).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(id, _)| id)
    }

    /// The corners of the obstacle's box. Returns `None` for a door, or if the length or position is out of range.
    pub fn corners(&self) -> Option<[DVec3; 8]> {
        let ([a, b], along, width_m) = match *self {
            Self::Barricade([a, b]) | Self::Sandbags([a, b]) => {
                ([a, b], (b - a).truncate().try_normalize()?, Self::THICKNESS_M)
            }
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
        let height_m = if let Self::Sandbags(_) = self { Self::SANDBAGS_M } else { Self::HEIGHT_M };
        let (aside, heights) = (along.perp() * width_m / 2.0, [a.z.min(b.z), a.z.max(b.z) + height_m]);
        let corner =
            |bits: usize| ([a, b][bits & 1].truncate() + [-aside, aside][bits >> 1 & 1]).extend(heights[bits >> 2]);
        let is_fit =
            (0.01..=Self::LONGEST_M + 1e-6).contains(&a.distance(b)) && a.abs().max_element() < limits::REACH_M;
        is_fit.then(|| std::array::from_fn(corner))
    }

    /// The solid to add to the collision world. Returns `None` for a door or an invalid obstacle.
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

    /// If the obstacle is invalid, the reason, worded to follow the obstacle's name in an error message.
    pub fn fault(&self, level: &Level) -> Option<&'static str> {
        self.hole(level, &AgentProfile::HUMAN).is_none().then_some(match self {
            Self::LockedDoor(_) => "is not within 3 m of a door that shuts (a `func_door`)",
            _ => "must have its ends from 0.01 to 100 m apart",
        })
    }

    /// The hole to carve in the navmesh, or `None` if the obstacle is invalid. See [`Self::fault`].
    pub fn hole(&self, level: &Level, agent: &AgentProfile) -> Option<Hole> {
        let Some(id) = self.door(level) else {
            return Some(Hole::around(&self.corners()?, Filler::Solid(self.brush()?), agent));
        };
        let door = &level.movers[id as usize];
        let corners = level.space.brushes()[door.brushes.clone()].iter().flat_map(Brush::vertices);
        Some(Hole::around(
            &corners.map(|corner| corner + door.travel).collect::<Vec<_>>(),
            Filler::LockedDoor(id),
            agent,
        ))
    }
}
