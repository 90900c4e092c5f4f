//! Trials over many simulations, and their statistics.

mod pool;
mod series;
mod statistics;
mod trial;
mod walk;

pub use series::{Run, series};
pub use statistics::{mean, wilson_interval};
pub use trial::{Measure, Trial, TrialResults};
pub use walk::{WalkResults, walk};
