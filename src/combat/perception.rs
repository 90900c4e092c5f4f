//! How long it takes to notice a body, and how loud a sound arrives.

use defilade_nav::agent::body::BOX;

/// Bodies look ten times a second, each on its own ticks.
pub const LOOK_EVERY_TICKS: u64 = 6;
pub const SIGHT_RANGE_M: f64 = 250.0;
/// With no enemy seen for this long, a soldier attends to what could wait.
pub const LULL_S: f64 = 3.0;
/// The time to notice a body that runs upright in full view at 25 m, give or take [`REACTION_SPREAD`] of it.
pub const REACTION_S: f64 = 0.8;
pub const REACTION_SPREAD: f64 = 0.3;
/// Full awareness of a body drains away over this time unseen.
pub const FORGET_S: f64 = 3.0;
/// A last known position is kept this long.
pub const MEMORY_S: f64 = 30.0;

/// Anything quieter is lost in the town's own noise.
pub const QUIETEST_DB: f64 = 30.0;
pub const WALL_DB: f64 = 15.0;
const AIR_DB_PER_M: f64 = 0.05;

/// How a body appears to an observer.
#[derive(Debug, Clone, Copy)]
pub struct Glimpse {
    pub range_m: f64,
    pub visible_share: f64,
    pub height_m: f64,
    pub speed_mps: f64,
    pub is_firing: bool,
    /// From 0 in the middle of the field of view to 1 at its rim.
    pub off_centre: f64,
}

impl Glimpse {
    /// The factor on an observer's reaction time.
    pub fn obscurity(&self) -> f64 {
        let by_range = 0.6 + self.range_m / 62.5;
        let by_size = (BOX.height_m / (self.height_m * self.visible_share)).sqrt().min(3.0);
        let by_motion = if self.is_firing { 0.5 } else { 1.5 - 0.5 * (self.speed_mps / 3.0).min(1.0) };
        by_range * by_size * by_motion * (1.0 + 0.5 * self.off_centre)
    }
}

/// What is left at `range_m`, in the open, of a sound that is `loudness_db` at 1 m.
pub fn heard_db(loudness_db: f64, range_m: f64) -> f64 {
    loudness_db - 20.0 * libm::log10(range_m.max(1.0)) - AIR_DB_PER_M * range_m
}

/// A walk carries about 6 m, a run 18 m and a sprint 35 m.
pub fn step_db(speed_mps: f64) -> f64 {
    42.0 + 2.9 * speed_mps
}
