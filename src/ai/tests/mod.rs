//! Soldiers' behaviour, judged from the true state and the events of whole matches.

mod breaching;
mod command;
mod conduct;
mod orders;
mod searching;
mod squads;
mod support;
mod tactics;

use defilade_nav::clock::ticks;
use glam::DVec3;

use super::Soldier;
use crate::scenario::{Scenario, ScenarioSource};
use crate::world::{Body, BodyId, Event, Simulation};

/// Steps until the match ends or the time is up, and shows each tick to `watch`.
fn play(simulation: &mut Simulation, max_s: f64, mut watch: impl FnMut(&Simulation)) {
    for _ in 0..ticks(max_s) {
        if simulation.outcome().is_none() {
            simulation.step();
            watch(simulation);
        }
    }
}

fn body(simulation: &Simulation, id: u32) -> &Body {
    simulation.get(BodyId(id)).unwrap()
}

fn feet(simulation: &Simulation, id: u32) -> DVec3 {
    body(simulation, id).motion.feet
}

fn memory(simulation: &Simulation, id: u32) -> &super::EnemyMemory {
    simulation.get(BodyId(id)).unwrap()
}

fn soldier(simulation: &Simulation, id: u32) -> &Soldier {
    simulation.get(BodyId(id)).unwrap()
}

fn fires(simulation: &Simulation, id: u32) -> bool {
    simulation.events().contains(&Event::Shot { by: BodyId(id) })
}

/// Whether any point of one body is in a clear line from the eyes of another.
fn is_exposed(simulation: &Simulation, id: u32, to: u32) -> bool {
    let (eye, space) = (body(simulation, to).eye(), simulation.world_query().space());
    body(simulation, id).silhouette().points_in_view(eye, space).next().is_some()
}

fn built_in(name: &str) -> Scenario {
    Scenario::load(ScenarioSource::open(name).unwrap()).unwrap()
}
