//! Civilians: their errands, and their panic under fire.

mod civilian;
pub mod panic;
#[cfg(test)]
mod tests;

pub(super) use civilian::think;
pub use civilian::{Activity, Civilian, Habit};
