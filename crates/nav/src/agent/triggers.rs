//! The effect of teleporters and jump pads on an agent, and the conditions that activate doors and lifts.

use glam::DVec3;

use super::controller::Motion;
use crate::collision::{Mask, SKIN_M, Upright};
use crate::level::{Level, Substance};

/// How near an agent's box must be, along each axis, to open a door or call a lift.
pub const MOVER_REACH: glam::DVec3 = glam::DVec3::new(1.7, 1.7, super::body::STEP_M);
/// How long a door or lift waits after the last agent leaves before it returns.
pub const MOVER_LINGER_S: f64 = 1.5;

/// The foot heights to try, relative to a destination's origin. The games put the origin 0.75 m above the feet, but not
/// every map follows that.
const FEET_FROM_ORIGIN_M: [f64; 6] = [-0.75, -0.5, -0.25, 0.0, 0.3, 0.6];

/// What a trigger volume did to an agent.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Triggered {
    /// A teleporter moved it.
    Teleported {
        /// The facing at the destination.
        yaw_rad: f64,
    },
    /// A jump pad launched it.
    Thrown,
}

/// Applies the teleporter or jump pad that the agent overlaps, if any. A teleporter with a blocked exit does nothing.
pub fn touch(motion: &mut Motion, hull: Upright, level: &Level) -> Option<Triggered> {
    let mut first = None;
    level.space.visit_overlaps(hull, motion.feet, Mask::TRIGGER, |brush| {
        first = Some(first.map_or(brush, |other: usize| other.min(brush)))
    });
    match level.brush_infos[first?].substance {
        Substance::Teleporter { to, yaw_rad } => {
            let mut places = FEET_FROM_ORIGIN_M.iter().map(|up_m| to + DVec3::Z * (up_m + 2.0 * SKIN_M));
            motion.feet = places.find(|&feet| !level.space.overlaps(hull, feet, Mask::BODY))?;
            motion.launch(DVec3::ZERO);
            Some(Triggered::Teleported { yaw_rad })
        }
        Substance::Pad { velocity_mps } => {
            motion.launch(velocity_mps);
            Some(Triggered::Thrown)
        }
        _ => None,
    }
}
