//! The ECS world: bodies, movement, senses, bullets and props. `Percepts` come out and `Command`s go in.

mod body;
mod bullets;
mod command;
mod events;
mod health;
mod movement;
mod physics;
mod props;
mod senses;
mod simulation;
mod state;
#[cfg(test)]
mod tests;

pub use body::{Body, BodyId, Recruit, Roster, Team};
pub use command::Command;
pub use events::Event;
pub use props::PropKind;
pub use senses::{Contact, Percepts};
pub use simulation::{Clock, Phase, Simulation, Terrain};
pub use state::Snapshot;
