//! The fixed time step of the character controller.

/// Simulation ticks per second.
pub const TICKS_PER_S: u32 = 60;
/// The duration of one tick, in seconds.
pub const TICK_S: f64 = 1.0 / TICKS_PER_S as f64;

/// Converts seconds to the nearest whole number of ticks.
#[inline]
pub fn ticks(seconds: f64) -> u64 {
    (seconds * f64::from(TICKS_PER_S)).round() as u64
}

/// Converts ticks to seconds.
#[inline]
pub fn seconds(ticks: u64) -> f64 {
    ticks as f64 / f64::from(TICKS_PER_S)
}
