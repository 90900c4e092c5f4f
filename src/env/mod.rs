//! Versioned tasks for learning agents: episodes with arrays for observations and actions. `docs/python.md` is the manual.

mod camera;
mod compass;
mod controls;
mod episode;
mod features;
mod maps;
mod safe_route;
mod task;

pub use camera::LABELS;
pub use controls::{ACTION_SIZE, Controls};
pub use episode::{Episode, Saved, TERMS, Verdict};
pub use task::{Settings, Task};
