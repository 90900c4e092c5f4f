//! The soldier's brain: it takes orders, chooses a tactic, and hands that tactic's intent to navigation and fire control.

mod assignment;
mod brief;
mod corners;
mod danger;
mod lookout;
mod movement;
mod selector;
mod shooting;
mod state;
mod systems;

pub use assignment::{TacticName, assign, relieve};
pub use brief::Brief;
pub use state::Soldier;
pub use systems::{report, think, transmit, update_occupancy};
