//! Trials over many simulations, and their statistics.

pub mod cancel;
pub mod crowd;
pub mod forage;
pub mod pool;
pub mod report;
pub mod routes;
pub mod series;
mod statistics;
pub mod store;
pub mod tactics;
pub mod timing;

pub use series::{Run, recording_of, series};
pub use statistics::{mean, wilson_interval};
pub use timing::{Timing, time_ms};
