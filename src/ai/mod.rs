//! Systems that turn percepts into commands. A brain knows only its percepts, its briefing and the map.

mod gunner;
mod journal;
mod runner;
mod sentry;

use bevy::ecs::prelude::*;

pub use journal::Journal;
pub use runner::{Briefing, Errand, Runner};
pub use sentry::Sentry;

use crate::sim::{Phase, Simulation};

pub fn plugin(simulation: &mut Simulation) {
    simulation.world.init_resource::<Journal>();
    simulation.add_state_component::<Runner>();
    simulation.add_state_component::<Sentry>();
    simulation.add_systems(Phase::Think, (runner::run, sentry::watch).chain());
}
