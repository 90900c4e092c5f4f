//! What a body does at a gateway that it cannot just walk through.
//!
//! The builder tries each such gateway with these same strides, so those that it keeps can be taken.

use glam::{DVec2, DVec3};

use super::Action;
use crate::soldier::GRAVITY_MPS2;
use crate::soldier::body::STEP_M;
use crate::soldier::locomotion::{Footing, LEAP_MPS, Motion, Stride};

/// The pace at a ledge; any faster and a fall overshoots a narrow landing.
pub const LEDGE_MPS: f64 = 1.0;
/// The time lost in slowing for a ledge and setting off again.
pub const LEDGE_DELAY_S: f64 = 0.2;

#[derive(Debug, Clone, Copy)]
pub struct Crossing {
    pub action: Action,
    pub from: DVec3,
    pub outward: DVec2,
    /// Where it ends, once that is known.
    pub to: Option<DVec3>,
    pub is_upward: bool,
}

/// Where a thrown body will come down to the height of `to`, or be at its highest if it stays below.
fn landing_point(motion: &Motion, to: DVec3) -> DVec2 {
    let up_mps = motion.velocity_mps.z;
    let left_s =
        (up_mps + (up_mps * up_mps + 2.0 * GRAVITY_MPS2 * (motion.feet.z - to.z)).max(0.0).sqrt()) / GRAVITY_MPS2;
    (motion.feet + motion.velocity_mps * left_s.max(0.0)).truncate()
}

impl Crossing {
    pub fn stride(&self, motion: &Motion) -> Stride {
        let Self { action, from, outward, to, is_upward } = *self;
        let is_aloft = matches!(motion.footing, Footing::Air | Footing::Ladder);
        let towards = |point: DVec2, per_s: f64| {
            to.map_or(DVec2::ZERO, |to| ((to.truncate() - point) * per_s).clamp_length_max(LEAP_MPS))
        };
        let is_straight_down = to.is_some_and(|to| to.truncate().distance(from.truncate()) < 0.01);
        let wish_mps = match action {
            Action::Jump => outward * LEDGE_MPS,
            Action::Ladder if is_upward => outward * LEDGE_MPS,
            Action::Leap => towards(motion.feet.truncate(), 8.0),
            Action::Pad if motion.is_launched => to.map_or(DVec2::ZERO, |to| towards(landing_point(motion, to), 6.0)),
            // Its last step would carry it past a narrow landing, so it steers back, once too low to step up again.
            Action::Fall
                if motion.footing == Footing::Air && is_straight_down && from.z - motion.feet.z > STEP_M + 0.01 =>
            {
                towards(motion.feet.truncate(), 12.0)
            }
            _ if is_aloft => DVec2::ZERO,
            _ => outward * LEDGE_MPS,
        };
        let jump = action == Action::Jump || (action == Action::Leap && motion.feet.distance(from) < 0.1);
        Stride { wish_mps, jump, ..Stride::default() }
    }
}
