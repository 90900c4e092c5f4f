//! What planning and simulation must agree on: the body, how it moves, its weapons, how it notices and aims.

pub mod aim;
mod armoury;
pub mod ballistics;
pub mod body;
pub mod condition;
pub mod kit;
pub mod lob;
pub mod locomotion;
pub mod perception;
pub mod silhouette;
pub mod stance;
pub mod triggers;
mod weapon;

pub use crate::geometry::GRAVITY_MPS2;
pub use armoury::Armoury;
pub use weapon::{BURST_SHOTS, FireMode, RECOIL_KEPT, Weapon};

/// The simulation's steps a second.
pub const TICKS_PER_S: u32 = 60;
/// The length of one step.
pub const TICK_S: f64 = 1.0 / TICKS_PER_S as f64;

pub fn ticks(seconds: f64) -> u64 {
    (seconds * f64::from(TICKS_PER_S)).round() as u64
}

pub fn seconds(ticks: u64) -> f64 {
    ticks as f64 / f64::from(TICKS_PER_S)
}
