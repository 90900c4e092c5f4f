//! Trials over many simulations, and their statistics.

pub mod cancel;
pub mod crowd;
pub mod forage;
mod groups;
mod inspection;
mod pool;
pub mod report;
mod series;
mod statistics;
pub mod store;
pub mod tactics;
#[cfg(test)]
mod tests;
pub mod timing;
pub mod trial;
mod walk;

pub use inspection::{Problem, inspect};
pub use series::{Run, recording_of, series};
pub use statistics::{mean, wilson_interval};
pub use walk::{WalkResults, walk};
