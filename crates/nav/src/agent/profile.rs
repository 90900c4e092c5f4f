//! The size and abilities of the agent that a navmesh is built for.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::Posture;
use super::body::{BOX, CLIMB_M, DROP_M, STEP_M};
use crate::collision::Upright;

/// An agent's size, and what it can step over, climb, jump and crouch through. A level may have a navmesh for each.
#[doc(alias("agent_settings", "nav_agent_properties"))]
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AgentProfile {
    /// Half the side of its collision box, which is square in plan and does not turn.
    pub radius_m: f64,
    /// Its height when it stands.
    pub height_m: f64,
    /// Its height when it crouches. With `height_m` or more, it cannot crouch.
    pub crouch_height_m: f64,
    /// The highest step that it walks up.
    pub step_m: f64,
    /// The steepest slope that it walks.
    pub slope_deg: f64,
    /// The highest ledge that it climbs onto.
    pub climb_m: f64,
    /// The deepest drop that it takes onto solid ground.
    pub drop_m: f64,
    /// The widest gap between navmesh edges that it jumps across.
    pub leap_m: f64,
    /// Whether it uses ladders.
    pub climbs_ladders: bool,
    /// Whether it floats in deep water. Otherwise it walks along the bottom.
    pub swims: bool,
}

/// A field of an [`AgentProfile`] that is outside the range that the builder supports.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("the agent's {field} is {value}, which is not from {} to {}", range.start(), range.end())]
pub struct BadAgent {
    /// The field's name.
    pub field: &'static str,
    /// Its value.
    pub value: f64,
    /// The values that it may have.
    pub range: RangeInclusive<f64>,
}

impl Default for AgentProfile {
    fn default() -> Self {
        Self::HUMAN
    }
}

impl AgentProfile {
    /// The body of [`super::body`].
    pub const HUMAN: Self = Self {
        radius_m: BOX.half_width_m,
        height_m: BOX.height_m,
        crouch_height_m: Posture::Kneel.height_m(),
        step_m: STEP_M,
        slope_deg: 45.572_995_999_194_3,
        climb_m: CLIMB_M,
        drop_m: DROP_M,
        leap_m: 2.4,
        climbs_ladders: true,
        swims: true,
    };

    /// An agent of this size that only walks or rolls, and takes no link but a lift, a teleporter or a jump pad.
    pub fn walker(radius_m: f64, height_m: f64) -> Self {
        Self {
            radius_m,
            height_m,
            crouch_height_m: height_m,
            step_m: STEP_M.min(height_m / 3.0),
            climb_m: 0.0,
            drop_m: 0.0,
            leap_m: 0.0,
            climbs_ladders: false,
            swims: false,
            ..Self::HUMAN
        }
    }

    /// The same agent at another height. It crouches in proportion.
    pub fn with_height_m(self, height_m: f64) -> Self {
        Self { height_m, crouch_height_m: self.crouch_height_m * (height_m / self.height_m), ..self }
    }

    /// Refuses a field that is out of range.
    pub fn checked(self) -> Result<Self, BadAgent> {
        let fields = [
            ("radius_m", self.radius_m, 0.05..=3.0),
            ("height_m", self.height_m, 0.2..=10.0),
            ("crouch_height_m", self.crouch_height_m, 0.1..=10.0),
            ("step_m", self.step_m, 0.01..=3.0),
            ("slope_deg", self.slope_deg, 1.0..=80.0),
            ("climb_m", self.climb_m, 0.0..=10.0),
            ("drop_m", self.drop_m, 0.0..=30.0),
            ("leap_m", self.leap_m, 0.0..=Self::HUMAN.leap_m),
        ];
        let bad = fields.into_iter().find(|(_, value, range)| !range.contains(value));
        bad.map_or(Ok(self), |(field, value, range)| Err(BadAgent { field, value, range }))
    }

    /// Its collision box when it stands.
    #[inline]
    pub fn hull(&self) -> Upright {
        Upright { half_width_m: self.radius_m, height_m: self.height_m }
    }

    /// Whether its navmesh reaches as far over a ledge as its box can stand, which is where climbs and drops start. An
    /// agent that does neither keeps its centre over the floor, as a capsule must.
    #[inline]
    pub fn may_overhang(&self) -> bool {
        self.climb_m > 0.0 || self.drop_m > 0.0 || self.leap_m > 0.0
    }

    /// How much lower it is when it crouches.
    #[inline]
    pub fn stoop_m(&self) -> f64 {
        (self.height_m - self.crouch_height_m).max(0.0)
    }

    /// The least Z component of the normal of a surface that it walks.
    #[inline]
    pub fn min_floor_normal_z(&self) -> f64 {
        libm::cos(self.slope_deg.to_radians())
    }

    /// Its collision box in the stance in which a human's is `human`.
    #[inline]
    pub fn hull_like(&self, human: Upright) -> Upright {
        if *self == Self::HUMAN {
            return human;
        }
        let crouched = ((BOX.height_m - human.height_m) / Self::HUMAN.stoop_m()).min(1.0);
        Upright { half_width_m: self.radius_m, height_m: self.height_m - crouched * self.stoop_m() }
    }
}
