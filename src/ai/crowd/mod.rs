//! Getting along among others: avoiding, yielding and queueing, and the civilians who do little else.

mod around;
mod civilian;
mod company;
mod narrows;
mod panic;
mod path;
mod queue;
pub(super) mod steering;
mod street;
#[cfg(test)]
mod tests;
mod trip;
mod walker;

pub(super) use around::Neighbour;
pub(super) use civilian::think;
pub use civilian::{Activity, Civilian, Habit};
pub use company::{Company, giving_way};
pub use street::Street;
