//! Tasks for learning agents: episodes with arrays for observations and actions. `docs/learning.md` is the manual.

mod actions;
mod commands;
mod compass;
mod controls;
mod demonstrator;
mod episode;
mod interface;
mod learner;
mod macros;
mod observations;
mod parts;
mod policy;
mod safe_route;
mod saved;
mod task;
mod terms;
#[cfg(test)]
mod tests;
mod transcript;
mod true_state;

pub use episode::{Choice, Episode, Verdict};
pub use interface::Description;
pub use observations::{Array, Cells, Observations};
pub use policy::Policy;
pub(crate) use policy::play_match;
pub use saved::Saved;
pub use task::{Settings, Task};
pub use terms::TERMS;

pub use crate::render::LABELS;
