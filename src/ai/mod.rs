//! Systems that turn percepts into commands. A brain knows only its body, its percepts, its briefing and the map.

mod brains;
mod civilians;
mod fire_control;
mod journal;
mod memory;
mod navigation;
pub mod squad;
mod tactics;
#[cfg(test)]
mod tests;

use std::cell::RefCell;

use bevy::ecs::prelude::*;
use bevy::ecs::system::SystemParam;
pub use brains::baseline::Rifleman;
pub use brains::duty::Duty;
use brains::duty::Goal;
pub use brains::pilot::{Feedback, Order, Pilot, Trip};
pub use brains::runner::{Briefing, Errand, Runner};
pub use brains::sentry::Sentry;
pub use brains::soldier::{Brain, Brief, Own, Repertoire, Skill, Soldier, Tactic, TacticName, assign};
pub use civilians::{Activity, Civilian, Habit};
pub use journal::{Decision, Journal, Scored};
pub use memory::enemies::{EnemyMemory, Foe, ground_by};
pub use memory::prediction::{Itinerary, Prediction, STEP_M, Step};
pub use navigation::avoidance::Neighbour;
pub use navigation::crowd_state::CrowdState;
pub use navigation::crowd_steering::{CrowdSteering, giving_way};
pub use navigation::ordered_trip::Passage;
pub use tactics::Kind;
pub use tactics::intent::{Fire, Intent, Upkeep};
pub use tactics::knowledge::Knowledge;

use crate::world::{Body, BodyId, Clock, Command, Contact, Percepts, Phase, Roster, Sensors, Simulation, WorldQuery};

/// All that a brain may know in this tick.
#[derive(Clone, Copy)]
pub struct Mind<'a> {
    pub id: BodyId,
    pub body: &'a Body,
    pub percepts: &'a Percepts,
    pub world_query: WorldQuery<'a>,
    pub clock: &'a Clock,
    crowd_state: &'a RefCell<CrowdState>,
}

impl<'a> Mind<'a> {
    /// Those that are remembered as still in the fight, in view or not.
    fn enemies(self) -> impl Iterator<Item = &'a Contact> {
        self.percepts.contacts.iter().filter(move |contact| contact.is_enemy_of(self.body.team))
    }

    fn range_m(self, point: glam::DVec3) -> f64 {
        self.body.motion.feet.distance(point)
    }
}

/// Marks a body that is driven from outside.
#[derive(Component, Debug, Clone, serde::Serialize)]
pub struct Driven;

/// The state of one kind of brain.
trait BuiltInBrain: Component<Mutability = bevy::ecs::component::Mutable> {
    /// Whether it acts for somebody outside, and so thinks while the body's own brain does not.
    const IS_PROXY: bool = false;

    fn think(&mut self, mind: Mind, journal: &mut Journal) -> Command;

    /// Called instead of `think` while the body is dead, has surrendered or is driven by another.
    fn rest(&mut self);
}

#[derive(SystemParam)]
struct ThinkContext<'w> {
    clock: Res<'w, Clock>,
    roster: Res<'w, Roster>,
    sensors: Sensors<'w>,
}

fn think<B: BuiltInBrain>(
    context: ThinkContext,
    (mut journal, mut crowd_state): (ResMut<Journal>, ResMut<CrowdState>),
    mut brains: Query<(&BodyId, &Body, &Percepts, &mut B, &mut Command)>,
    driven: Query<(), With<Driven>>,
) {
    let thinkers = if B::IS_PROXY { &context.roster.all } else { &context.roster.soldiers };
    if brains.is_empty() {
        return;
    }
    let (world_query, mut in_order) = (context.sensors.world_query(), brains.iter_many_mut(thinkers));
    let shared = RefCell::new(std::mem::take(&mut *crowd_state));
    while let Some((&id, body, percepts, mut brain, mut command)) = in_order.fetch_next() {
        if body.is_in_play() && driven.contains(context.roster.all[id.index()]) == B::IS_PROXY {
            *command = brain.think(
                Mind { id, body, percepts, world_query, clock: &context.clock, crowd_state: &shared },
                &mut journal,
            );
        } else {
            brain.rest();
        }
    }
    *crowd_state = shared.into_inner();
}

pub fn plugin(simulation: &mut Simulation) {
    simulation.world.init_resource::<Journal>();
    simulation.add_state_component::<Runner>();
    simulation.add_state_component::<Sentry>();
    simulation.add_state_component::<Rifleman>();
    simulation.add_state_component::<Soldier>();
    simulation.add_state_resource(squad::RadioNet::default());
    simulation.add_state_component::<Pilot>();
    simulation.add_state_component::<Driven>();
    simulation.add_state_component::<Civilian>();
    simulation.add_state_resource(CrowdState::default());
    simulation.add_systems(
        Phase::Think,
        (
            (think::<Runner>, think::<Sentry>, think::<Rifleman>, think::<Pilot>).chain(),
            (brains::soldier::report, brains::soldier::think, brains::soldier::transmit).chain(),
            civilians::think,
        )
            .chain(),
    );
}

/// Sets a body's own brain aside, or gives the body back to it, and puts `pilot` in place of any other.
pub fn hand_over(simulation: &mut Simulation, id: BodyId, is_driven: bool, pilot: Option<Pilot>) {
    let Some(entity) = simulation.entity(id) else { return };
    if pilot.as_ref().is_none_or(|pilot| pilot.feedback.tactic.is_none()) {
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
