//! The size and reach of a human body.

use glam::DVec3;

use crate::collision::Upright;

/// What collides with the level.
pub const BOX: Upright = Upright { half_width_m: 0.3, height_m: 1.7 };
pub const EYE_M: f64 = 1.6;
/// Nobody comes nearer to a soldier than this, centre to centre.
pub const ELBOW_ROOM_M: f64 = 0.55;
/// Two civilians, who carry nothing and can turn sideways, come this near in a press.
pub const SQUEEZE_M: f64 = 0.36;
/// How far from the feet an item can be picked up.
pub const REACH_M: f64 = 1.9;

pub const STEP_M: f64 = 0.57;
pub const CLIMB_M: f64 = 1.4;
/// The deepest drop that a route takes.
pub const DROP_M: f64 = 4.0;
/// The least upward part of the normal of a slope that can be walked.
pub const MIN_FLOOR_NORMAL_Z: f64 = 0.7;
pub const WALK_MPS: f64 = 1.5;
pub const CROUCH_MPS: f64 = 1.8;
pub const RUN_MPS: f64 = 5.0;
pub const SPRINT_MPS: f64 = 7.0;
/// How fast a body turns to face or aim.
pub const TURN_RAD_PER_S: f64 = 1.5 * std::f64::consts::PI;

/// The eyes of a body that stands upright.
pub fn eye(feet: DVec3) -> DVec3 {
    feet + DVec3::Z * EYE_M
}
