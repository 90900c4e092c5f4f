//! Trials over many simulations, and their statistics.

mod inspection;
mod pool;
mod series;
mod statistics;
#[cfg(test)]
mod tests;
pub mod trial;
mod walk;

pub use inspection::{Problem, inspect};
pub use series::{Run, series};
pub use statistics::{mean, wilson_interval};
pub use walk::{WalkResults, walk};
