//! The movement inputs that take an agent across an off-mesh link.
//!
//! The navmesh builder simulates links with these same inputs, so the path follower can traverse the ones that it
//! keeps.

use glam::{DVec2, DVec3};

use super::Action;
use crate::agent::body::STEP_M;
use crate::agent::controller::{Footing, LEAP_MPS, Motion, Stride};
use crate::collision::GRAVITY_MPS2;

/// The speed at a ledge. Any faster, and a drop would overshoot a narrow landing.
pub const LEDGE_MPS: f64 = 1.0;
/// A swim or a ride on a lift ends this close to its last point, both when the navmesh is built and on a path.
pub(crate) const ARRIVAL_M: f64 = 0.15;
/// The time lost in slowing for a ledge and setting off again.
pub const LEDGE_DELAY_S: f64 = 0.2;

/// An off-mesh link that an agent is traversing.
#[derive(Debug, Clone, Copy)]
pub struct Crossing {
    /// The kind of link.
    pub action: Action,
    /// The foot position at the start.
    pub from: DVec3,
    /// The unit direction in which to set off.
    pub outward: DVec2,
    /// The landing position, or `None` while the builder is still probing for it.
    pub to: Option<DVec3>,
    /// Whether a ladder is to be climbed instead of descended.
    pub is_upward: bool,
    /// The expected time remaining, or at most 0 if it is unknown.
    pub left_s: f64,
}

/// An agent starts to step sideways off a ladder this far above the floor, because it slides down meanwhile.
const ABOVE_LANDING_M: f64 = 1.0;
/// A swimmer rises this far above where it is to land.
const SURFACED_M: f64 = 0.05;
/// A flight that ends this long before the link does is assumed to land on another jump pad.
const RELAY_S: f64 = 0.7;

/// The time until a launched agent descends to the height of `to`, or until its apex if it never gets that high.
fn flight_s(motion: &Motion, to: DVec3) -> f64 {
    let up_mps = motion.velocity_mps.z;
    ((up_mps + (up_mps * up_mps + 2.0 * GRAVITY_MPS2 * (motion.feet.z - to.z)).max(0.0).sqrt()) / GRAVITY_MPS2).max(0.0)
}

impl Crossing {
    /// The movement input for this tick, given the agent's current state.
    pub fn stride(&self, motion: &Motion) -> Stride {
        let Self { action, from, outward, to, is_upward, left_s } = *self;
        let is_aloft = matches!(motion.footing, Footing::Air | Footing::Ladder);
        let towards = |point: DVec2, per_s: f64| {
            to.map_or(DVec2::ZERO, |to| ((to.truncate() - point) * per_s).clamp_length_max(LEAP_MPS))
        };
        let is_straight_down = to.is_some_and(|to| to.truncate().distance(from.truncate()) < 0.01);
        // A ladder may pass a floor that lies to one side of it, or behind the climber.
        let steps_off = to.is_some_and(|to| {
            let (way, above_m) = ((to - from).truncate(), motion.feet.z - to.z);
            let is_aside = outward.perp_dot(way).abs() > 0.1 || (is_upward && outward.dot(way) < -0.1);
            let is_sliding = motion.velocity_mps.z < 0.0 && (-STEP_M..2.0 * ABOVE_LANDING_M).contains(&above_m);
            is_aside && is_aloft && (is_sliding || is_upward && above_m > ABOVE_LANDING_M)
        });
        let wish_mps = match action {
            Action::Ladder if steps_off => towards(motion.feet.truncate(), 8.0),
            Action::Swim | Action::Link => towards(motion.feet.truncate(), 8.0),
            Action::Jump => outward * LEDGE_MPS,
            Action::Ladder if is_upward => outward * LEDGE_MPS,
            Action::Leap => towards(motion.feet.truncate(), 8.0),
            Action::Pad if motion.is_launched => {
                let last_flight_s = to.map(|to| flight_s(motion, to)).filter(|flight_s| left_s < flight_s + RELAY_S);
                last_flight_s.map_or(DVec2::ZERO, |flight_s| {
                    towards((motion.feet + motion.velocity_mps * flight_s).truncate(), 6.0)
                })
            }
            // Momentum would overshoot a narrow landing, so steer back once the agent is too low to step up again.
            Action::Fall
                if motion.footing == Footing::Air && is_straight_down && from.z - motion.feet.z > STEP_M + 0.01 =>
            {
                towards(motion.feet.truncate(), 12.0)
            }
            _ if is_aloft => DVec2::ZERO,
            _ => outward * LEDGE_MPS,
        };
        let rises = action == Action::Swim
            && is_upward
            // One who has begun to sink onto the landing lets itself.
            && to.is_some_and(|to| motion.feet.z < to.z + if motion.velocity_mps.z < 0.0 { 0.0 } else { SURFACED_M })
            && (is_aloft || motion.feet.z < from.z + SURFACED_M);
        let jump = action == Action::Jump || (action == Action::Leap && motion.feet.distance(from) < 0.1) || rises;
        Stride { wish_mps, jump, crouches: action == Action::Swim && !is_upward, minds_edges: false }
    }
}
