//! Trials over many simulations, and their statistics.

mod pool;
mod statistics;
mod trial;
mod walk;

pub use trial::{Measure, Trial, TrialResults};
pub use walk::{WalkResults, walk};
