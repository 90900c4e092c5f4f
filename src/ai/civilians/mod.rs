//! Civilians: their errands, and their panic under fire.

mod batches;
mod civilian;
pub mod panic;
#[cfg(test)]
mod tests;

pub(super) use batches::think;
pub use civilian::{Activity, Civilian, Habit};
