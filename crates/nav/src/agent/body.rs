//! The dimensions, movement limits and speeds of the human agent that a navmesh is built for by default.

use glam::DVec3;

use crate::collision::Upright;

/// The collision box of a standing agent.
pub const BOX: Upright = Upright { half_width_m: 0.3, height_m: 1.7 };
/// The eye height of a standing agent.
pub const EYE_M: f64 = 1.6;
/// The minimum distance between the centres of a soldier and any other agent.
pub const ELBOW_ROOM_M: f64 = 0.55;
/// The minimum distance between the centres of two civilians, who can turn sideways in a dense crowd.
pub const SQUEEZE_M: f64 = 0.36;
/// How far from the feet an item can be picked up.
pub const REACH_M: f64 = 1.9;

/// The highest step that an agent can walk up.
#[doc(alias("step_height", "walkable_climb"))]
pub const STEP_M: f64 = 0.57;
/// The highest ledge that an agent can climb onto.
pub const CLIMB_M: f64 = 1.4;
/// The deepest drop that a route takes.
pub const DROP_M: f64 = 4.0;
/// The minimum Z component of a walkable surface's normal, which allows slopes of about 45°.
#[doc(alias = "walkable_slope")]
pub const MIN_FLOOR_NORMAL_Z: f64 = 0.7;
/// The top speed when walking.
pub const WALK_MPS: f64 = 1.5;
/// The top speed when crouching.
pub const CROUCH_MPS: f64 = 1.8;
/// The top speed when swimming, and the speed of rising and sinking in water.
pub const SWIM_MPS: f64 = 1.8;
/// How much higher a swimmer can climb than one who stands, so that it gets onto a bank 1 m above the water.
pub const BUOYED_M: f64 = 0.9;
/// How long an agent takes to force its way through a breakable.
pub const FORCING_S: f64 = 1.5;
/// The top speed when running, which route timings assume.
pub const RUN_MPS: f64 = 5.0;
/// The top speed when sprinting forwards.
pub const SPRINT_MPS: f64 = 7.0;
/// How fast an agent turns to face or aim.
pub const TURN_RAD_PER_S: f64 = 1.5 * std::f64::consts::PI;

/// The eye position of an agent that stands at `feet`.
#[inline]
pub fn eye(feet: DVec3) -> DVec3 {
    feet + DVec3::Z * EYE_M
}
