//! Trials over many simulations, and their statistics.

pub mod crowd;
pub mod forage;
mod inspection;
mod origin;
mod pool;
pub mod report;
mod series;
pub mod sheets;
mod statistics;
pub mod tactics;
#[cfg(test)]
mod tests;
pub mod timing;
pub mod trial;
mod walk;

pub use inspection::{Problem, inspect};
pub use series::{Run, recording_path, series};
pub use statistics::{mean, wilson_interval};
pub use walk::{WalkResults, walk};
