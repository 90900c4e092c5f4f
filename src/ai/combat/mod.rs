//! The soldier's brain: what it believes, the tactic that it chooses, and how it moves and fires.

mod assignment;
mod brief;
mod choice;
mod hands;
mod intel;
mod intent;
mod knowledge;
mod legs;
mod own;
mod prospect;
mod sights;
mod soldier;
mod systems;

pub use assignment::{TacticName, assign, relieve};
pub use brief::{Brief, Skill};
pub use intel::{Foe, Intel, ground_by};
pub use intent::{Fire, Intent, Upkeep};
pub use knowledge::Knowledge;
pub use own::{Brain, Own, Repertoire, Tactic};
pub use prospect::{Itinerary, Prospect, STEP_M, Step};
pub use soldier::Soldier;
pub(super) use systems::{report, think, transmit};
