//! The ECS world: bodies, weapons, loose things and senses. `Percepts` come out and `Command`s go in.

mod body;
mod bullets;
mod command;
mod events;
mod firing;
mod grenades;
mod handling;
pub mod health;
pub mod items;
pub mod movement;
mod movers;
mod obstacles;
mod panes;
mod pedestrians;
mod placing;
mod profiler;
pub mod props;
mod proximity;
mod senses;
mod simulation;
mod smoke;
mod state;
#[cfg(test)]
mod tests;

pub use body::{Body, BodyId, BodySpec, Roster, Score, SpawnRecord, Team};
pub use command::{Act, Command, CommandLog, Medium, Speech, Trigger, bounded};
pub use events::{Event, SoundKind};
pub use grenades::Grenades;
pub use handling::Task;
pub use items::{Goods, Item, ItemId, Items};
pub use movers::Movers;
pub use obstacles::Obstacles;
pub use panes::BrokenPanes;
pub use pedestrians::Pedestrian;
pub use profiler::PHASES;
pub use proximity::{Person, Proximity};
pub use senses::{Contact, Eyesight, Hurt, Message, Percepts, RayHit, Sensors, Sound, WorldQuery};
pub use simulation::{Clock, Consequences, Phase, Simulation, Terrain};
pub use smoke::Smoke;
pub use state::Snapshot;
