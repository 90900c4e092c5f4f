//! All that a brain learns of the world.

mod hearing;
mod percepts;
mod query;
mod sight;

pub use hearing::{listen, overhear};
pub use percepts::{Contact, Hurt, Message, Percepts, Sound};
pub use query::{RayHit, Sensors, WorldQuery};
pub use sight::{Eyesight, Senses, look};

use super::{Phase, Simulation};

pub fn plugin(simulation: &mut Simulation) {
    simulation.add_state_component::<Senses>();
    simulation.add_state_component::<Percepts>();
    simulation.add_state_resource(hearing::Uproar::default());
    simulation.add_systems(Phase::Sense, sight::look);
}
