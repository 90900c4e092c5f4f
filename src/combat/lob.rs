//! Where a thrown grenade will come to rest, as a thrower can judge it.

use defilade_nav::collision::{GRAVITY_MPS2, Mask, Space};
use defilade_nav::math::square;
use glam::DVec3;

const STEP_S: f64 = 0.1;
/// What a bounce leaves of the speed into a surface.
pub const RESTITUTION: f64 = 0.3;
/// The coefficient of friction between a grenade and the level.
pub const FRICTION: f64 = 0.85;
/// The most that a bounce takes of the speed along a surface, which is when a solid ball begins to roll.
const GRIP: f64 = 2.0 / 7.0;
/// The share of its speed that a rolling grenade loses in a second.
const ROLLING_PER_S: f64 = 3.4;

/// Where it is after `time_s`.
pub fn landing(mut at: DVec3, mut velocity_mps: DVec3, time_s: f64, space: &Space) -> DVec3 {
    for _ in 0..(time_s / STEP_S) as u32 {
        let fall_mps = DVec3::NEG_Z * GRAVITY_MPS2 * STEP_S;
        let way = (velocity_mps + fall_mps / 2.0) * STEP_S;
        let Some(hit) = space.first_hit(at, at + way, Mask::BULLET) else {
            (at, velocity_mps) = (at + way, velocity_mps + fall_mps);
            continue;
        };
        let normal = space.brush(hit.brush).normal_at(at + way * hit.enter, way);
        (at, velocity_mps) = (at + way * hit.enter + normal * 0.01, velocity_mps + fall_mps * hit.enter);
        let (into_mps, along_mps) = (-velocity_mps.dot(normal), velocity_mps.reject_from_normalized(normal));
        if normal.z > 0.7 && into_mps < 1.0 {
            let roll = along_mps.normalize_or_zero() * stopping_distance_m(along_mps.length());
            return at + roll * space.first_hit(at, at + roll, Mask::BULLET).map_or(1.0, |hit| 0.95 * hit.enter);
        }
        // A glancing bounce presses too lightly to grip, so a flat throw carries far.
        let lost_mps = (along_mps * GRIP).clamp_length_max(FRICTION * (1.0 + RESTITUTION) * into_mps.max(0.0));
        velocity_mps = along_mps - lost_mps + normal * into_mps * RESTITUTION;
    }
    at
}

/// How far it slides, and then rolls, on level ground.
fn stopping_distance_m(speed_mps: f64) -> f64 {
    let sliding_mps2 = FRICTION * GRAVITY_MPS2;
    let rolling_mps = speed_mps.min(sliding_mps2 / ROLLING_PER_S);
    (square(speed_mps) - square(rolling_mps)) / (2.0 * sliding_mps2) + rolling_mps / ROLLING_PER_S
}
