//! Brushes expanded by the agent's box, and their cross-sections in a floor.

use glam::{DVec2, DVec3};

use super::{TILE_M, growth};
use crate::agent::AgentProfile;
use crate::collision::{Bounds, Brush, Floor, HalfPlane, Mask, Plane, Polygon, Upright};

/// The half-planes that enclose a convex region.
pub type Sides = smallvec::SmallVec<[HalfPlane; 16]>;

/// A brush expanded by the agent's box.
pub struct Hull {
    pub planes: Vec<Plane>,
    pub bounds: Bounds,
    /// How much less far down it reaches for a crouching agent. That is 0 unless it blocks movement.
    pub stoop_m: f64,
    /// How much further a crouching agent keeps from it.
    pub low_margin_m: f64,
}

impl Hull {
    pub fn of(brush: &Brush, agent: &AgentProfile) -> Self {
        let stoop_m = if brush.mask.meets(Mask::BODY) { agent.stoop_m() } else { 0.0 };
        Self { stoop_m, ..Self::grown(brush, growth(brush, agent)) }
    }

    /// The foot positions at which the point `height_m` above the feet is within a brush.
    pub fn of_point(brush: &Brush, height_m: f64) -> Self {
        Self::grown(&brush.shifted(DVec3::NEG_Z * height_m), Upright { half_width_m: 0.0, height_m: 0.0 })
    }

    /// The foot positions that have a brush not far beneath them.
    pub fn above(brush: &Brush, agent: &AgentProfile) -> Self {
        const CRACK_M: f64 = 0.02;
        let height_m = support_depth_m(agent);
        Self::grown(
            &brush.shifted(DVec3::Z * height_m),
            Upright { half_width_m: CRACK_M, height_m: height_m + CRACK_M },
        )
    }

    fn grown(brush: &Brush, by: Upright) -> Self {
        let (planes, bounds) = (brush.grown_planes(by).collect(), by.grow(&brush.bounds));
        Self { planes, bounds, stoop_m: 0.0, low_margin_m: 0.0 }
    }

    /// The same brush expanded by a crouching agent's box.
    pub fn stooped(&self) -> Self {
        let planes = self.planes.iter().map(|plane| Plane {
            offset_m: plane.offset_m
                + self.stoop_m * plane.normal.z.min(0.0)
                + self.low_margin_m * plane.normal.truncate().length(),
            ..*plane
        });
        Self { planes: planes.collect(), ..*self }
    }

    /// Whether a crouching agent might fit under it, on a floor no lower than `lowest_z`.
    pub fn may_overhang(&self, lowest_z: f64) -> bool {
        self.stoop_m > 0.0
            && (self.bounds.min.z + self.stoop_m > lowest_z
                || self.planes.iter().any(|plane| (-0.9999..-0.1).contains(&plane.normal.z)))
    }

    /// Whether any of a piece of floor is far enough beneath it.
    pub fn may_clear_a_croucher(&self, floor: &Floor, piece: &Polygon) -> bool {
        let is_beneath = |plane: &Plane| {
            piece.vertices().iter().any(|&vertex| plane.gap_m(floor.lift(vertex)) > self.stoop_m * plane.normal.z)
        };
        self.planes.iter().filter(|plane| plane.normal.z < 0.0).any(is_beneath)
    }

    /// The hull's cross-section in `floor`. A plane within `slack_m` of the floor counts as enclosing it.
    pub fn section(&self, floor: &Floor, tile_centre: DVec2, slack_m: f64) -> Option<Sides> {
        let mut sides = Sides::new();
        for plane in &self.planes {
            let normal = plane.normal.truncate() + floor.slope * plane.normal.z;
            let gap_m = plane.gap_m(floor.lift(tile_centre));
            let steepness = normal.length();
            if gap_m > steepness * TILE_M + slack_m - 1e-9 {
                return None;
            } else if steepness > 1e-9
                && gap_m > -steepness * TILE_M
                && gap_m.abs() + steepness * TILE_M / 2.0 > slack_m
            {
                sides.push(HalfPlane {
                    normal: normal / steepness,
                    offset_m: (normal.dot(tile_centre) - gap_m) / steepness,
                });
            }
        }
        Some(sides)
    }
}

/// How far above the ground an agent's centre can be while a corner of its box rests on a step or a slope.
pub fn support_depth_m(agent: &AgentProfile) -> f64 {
    agent.step_m + 0.01 + agent.radius_m * std::f64::consts::SQRT_2 * libm::tan(agent.slope_deg.to_radians())
}
