//! The agent that the navmesh is built for, and the character controller that moves it.

pub mod body;
pub mod controller;
pub mod doors;
mod profile;
pub mod stance;
pub mod triggers;

pub use body::TURN_RAD_PER_S;
pub use profile::{AgentProfile, BadAgent};
pub use stance::{Gait, Posture};
