//! Controlling a match from outside: inputs, edits and actions go in, and observations come out.

mod actions;
mod arrangement;
pub mod edits;
mod input;
pub mod observation;
mod observer;
pub mod quagent;
mod redraw;

pub use actions::Action;
pub use edits::Edit;
pub use input::Input;
pub use observation::{Observation, Ray};
