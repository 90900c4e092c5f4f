//! The size and reach of a human body.

use glam::DVec3;

use crate::geometry::Upright;

/// What collides with the level.
pub const BOX: Upright = Upright { half_width_m: 0.3, height_m: 1.7 };
pub const EYE_M: f64 = 1.6;
/// What bullets hit is an upright cylinder of this radius, as high as the box.
pub const TARGET_RADIUS_M: f64 = 0.25;
/// The heights at which an observer looks for a body, in the order that a shooter prefers them.
const SIGHTED_AT_M: [f64; 3] = [1.0, 1.55, 0.4];

pub const STEP_M: f64 = 0.57;
pub const CLIMB_M: f64 = 1.4;
/// The deepest drop that a route takes.
pub const DROP_M: f64 = 4.0;
/// The least upward part of the normal of a slope that can be walked.
pub const LEAST_FLOOR_NORMAL_Z: f64 = 0.7;
pub const RUN_MPS: f64 = 5.0;
pub const FULL_HEALTH: f64 = 100.0;

pub fn eye(feet: DVec3) -> DVec3 {
    feet + DVec3::Z * EYE_M
}

/// The best point to shoot at on a body, of those for which `is_visible` holds.
pub fn visible_point(feet: DVec3, mut is_visible: impl FnMut(DVec3) -> bool) -> Option<DVec3> {
    SIGHTED_AT_M.into_iter().map(|height_m| feet + DVec3::Z * height_m).find(|&point| is_visible(point))
}

/// The fraction at which `from + t × delta` enters the target cylinder of a body.
pub fn struck_at(feet: DVec3, from: DVec3, delta: DVec3) -> Option<f64> {
    let (enter, exit) = BOX.at(feet).clip(from, delta)?;
    let (offset, along) = ((from - feet).truncate(), delta.truncate());
    if along.length_squared() < 1e-18 {
        return (offset.length() <= TARGET_RADIUS_M).then_some(enter);
    }
    let nearest = -offset.dot(along) / along.length_squared();
    let inside_m2 = TARGET_RADIUS_M.powi(2) - (offset + along * nearest).length_squared();
    let half_chord = (inside_m2.max(0.0) / along.length_squared()).sqrt();
    let enter = enter.max(nearest - half_chord);
    (inside_m2 >= 0.0 && enter <= exit.min(nearest + half_chord)).then_some(enter)
}
