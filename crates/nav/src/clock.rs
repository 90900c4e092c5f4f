//! The fixed time step that bodies are moved by.

/// The simulation's steps a second.
pub const TICKS_PER_S: u32 = 60;
/// The length of one step.
pub const TICK_S: f64 = 1.0 / TICKS_PER_S as f64;

/// The nearest whole number of ticks.
#[inline]
pub fn ticks(seconds: f64) -> u64 {
    (seconds * f64::from(TICKS_PER_S)).round() as u64
}

/// The length of some ticks.
#[inline]
pub fn seconds(ticks: u64) -> f64 {
    ticks as f64 / f64::from(TICKS_PER_S)
}
