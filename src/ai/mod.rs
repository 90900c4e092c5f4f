//! Systems that turn percepts into commands. A brain knows only its body, its percepts, its briefing and the map.
//!
//! In each tick, memory takes in the percepts, the brains decide, navigation sets the movement, and fire control sets the
//! aim and the trigger. [`plugin`] lists the systems in that order.

mod brain_state;
mod brains;
mod civilians;
mod fire_control;
mod journal;
mod memory;
mod mind;
mod navigation;
pub mod squad;
pub mod tactics;
#[cfg(test)]
mod tests;

use bevy::ecs::prelude::*;
pub use brain_state::BrainState;
pub use brains::baseline::Rifleman;
use brains::duty::Goal;
pub use brains::duty::{Circle, Duty};
pub use brains::pilot::{Feedback, Order, Pilot, Trip};
pub use brains::runner::{Errand, Runner, RunnerBrief};
pub use brains::sentry::Sentry;
pub use brains::soldier::{Brief, Soldier, TacticName, assign};
pub use civilians::{Activity, Civilian, Habit};
pub use fire_control::{FireControl, Skill};
pub use journal::{Decision, Journal, Remark, Scored, Weighing};
pub use memory::enemies::{EnemyMemory, Foe, ground_by};
pub use memory::occupancy::OccupancyMap;
pub use memory::prediction::{Itinerary, Prediction, STEP_M, Step};
pub use mind::Mind;
use mind::{Minds, ThinkContext};
pub use navigation::NavAgent;
pub use navigation::crowd_state::CrowdState;
pub use navigation::ordered_trip::Passage;
pub use tactics::intent::{Fire, Intent, Upkeep};
pub use tactics::knowledge::Knowledge;
pub use tactics::repertoire::{NamedTactic, Repertoire};

use crate::world::{BodyId, Phase, Simulation};

/// Marks a body that is driven from outside.
#[derive(Component, Debug, Clone, serde::Serialize)]
pub struct Driven;

pub fn plugin(simulation: &mut Simulation) {
    simulation.world.init_resource::<Journal>();
    simulation.add_state_component::<Runner>();
    simulation.add_state_component::<Sentry>();
    simulation.add_state_component::<Rifleman>();
    simulation.add_state_component::<Soldier>();
    simulation.add_state_component::<Pilot>();
    simulation.add_state_component::<Civilian>();
    simulation.add_state_component::<Driven>();
    // These come after the brains that require them, so that restoring a snapshot has the last word on them.
    simulation.add_state_component::<EnemyMemory>();
    simulation.add_state_component::<NavAgent>();
    simulation.add_state_component::<FireControl>();
    simulation.add_state_resource(squad::RadioNet::default());
    simulation.add_state_resource(CrowdState::default());
    let think = (
        (brains::soldier::report, memory::remember, brains::soldier::update_occupancy).chain(),
        (brains::think, brains::soldier::command, brains::soldier::think).chain(),
        (navigation::navigate, fire_control::aim_and_fire).chain(),
        (brains::pilot::report, brains::soldier::transmit, civilians::think).chain(),
    );
    simulation.add_systems(Phase::Think, think.chain());
}

/// Makes a body forget its route and its aim, as it must when it is moved or gets another brain.
pub fn reset_controls(simulation: &mut Simulation, id: BodyId) {
    simulation.get_mut::<NavAgent>(id).into_iter().for_each(|mut agent| *agent = NavAgent::default());
    simulation.get_mut::<FireControl>(id).into_iter().for_each(|mut control| *control = FireControl::default());
}

/// Sets a body's own brain aside, or gives the body back to it, and puts `pilot` in place of any other.
pub fn hand_over(simulation: &mut Simulation, id: BodyId, is_driven: bool, pilot: Option<Pilot>) {
    let Some(entity) = simulation.entity(id) else { return };
    let tactic = |pilot: Option<&Pilot>| pilot.map(|pilot| pilot.feedback.tactic);
    let before = (simulation.get::<Driven>(id).is_some(), tactic(simulation.get::<Pilot>(id)));
    if before != (is_driven, tactic(pilot.as_ref())) {
        reset_controls(simulation, id);
    }
    if tactic(pilot.as_ref()).flatten().is_none() {
        brains::soldier::relieve(simulation, id);
    }
    let mut entity = simulation.world.entity_mut(entity);
    if is_driven {
        entity.insert(Driven)
    } else {
        entity.remove::<Driven>()
    };
    match pilot {
        Some(pilot) => entity.insert(pilot),
        None => entity.remove::<Pilot>(),
    };
}
