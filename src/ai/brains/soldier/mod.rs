//! The soldier's brain: it takes orders, chooses a tactic, and hands that tactic's intent to navigation and fire control.

mod assignment;
mod brief;
mod corners;
mod footwork;
mod lookout;
mod movement;
mod orders;
mod route_risk;
mod selector;
mod shooting;
mod state;
mod systems;

pub use assignment::{TacticName, assign, relieve};
pub use brief::Brief;
pub use state::Soldier;
pub use systems::{command, report, think, transmit, update_occupancy};
