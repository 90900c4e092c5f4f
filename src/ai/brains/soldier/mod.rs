//! The soldier's brain: what it believes, the tactic that it chooses, and how it moves and fires.

mod assignment;
mod brief;
mod movement;
mod own;
mod state;
mod systems;
mod utility;

pub use assignment::{TacticName, assign, relieve};
pub use brief::{Brief, Skill};
pub use own::{Brain, Own, Repertoire, Tactic};
pub use state::Soldier;
pub use systems::{report, think, transmit};
