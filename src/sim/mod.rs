//! The ECS world: bodies, weapons, loose things and senses. `Percepts` come out and `Command`s go in.

mod body;
mod bullets;
mod command;
mod events;
mod firing;
mod grenades;
mod hands;
mod health;
mod items;
mod movement;
mod movers;
mod obstacles;
mod pedestrians;
mod physics;
mod placing;
mod props;
mod senses;
mod simulation;
mod smoke;
mod state;
mod stopwatch;
#[cfg(test)]
mod tests;
mod throng;

pub use body::{Body, BodyId, Enlistment, Recruit, Roster, Score, Team};
pub use command::{Act, Command, Medium, Speech, Trigger, bounded};
pub use events::{Event, SoundKind};
pub use grenades::Grenades;
pub use hands::Task;
pub use items::{Goods, Item, ItemId, Items};
pub use movers::Movers;
pub use obstacles::Obstacles;
pub use pedestrians::Pedestrian;
pub use physics::{Physics, compound_shape, fixed_brushes, to_rapier};
pub use props::Props;
pub use senses::{Contact, Eyesight, Felt, Hurt, Message, Outlook, Percepts, Sensors, Sound};
pub use simulation::{Clock, Consequences, Phase, Simulation, Terrain};
pub use smoke::Smoke;
pub use state::Snapshot;
pub use stopwatch::PHASES;
pub use throng::{Person, Throng};

pub use crate::map::PropKind;
