//! Getting along among others: avoiding, yielding and queueing, and the civilians who do little else.

mod civilian;
pub mod panic;
#[cfg(test)]
mod tests;
mod trip;

pub(super) use civilian::think;
pub use civilian::{Activity, Civilian, Habit};
