//! Scenarios from their text to their outcome.

mod agents;
mod chaos;
mod edits;
mod files;
mod history;
mod missions;
mod objectives;
mod obstacles;
mod orders;
mod recordings;
mod runners;

use super::{Scenario, ScenarioSource};
use crate::sim::Simulation;
use crate::soldier::ticks;
use crate::testing::Sketch;
use crate::{MapSource, Result};

fn source(sketch: &Sketch, text: &str) -> ScenarioSource {
    ScenarioSource::from_text("test.toml", text)
        .with_map(MapSource::from_bytes("sketch.map", sketch.text().into_bytes()))
}

fn load(sketch: &Sketch, text: &str) -> Result<Scenario> {
    Scenario::load(source(sketch, text))
}

fn run(simulation: &mut Simulation, seconds: f64) {
    (0..ticks(seconds)).for_each(|_| simulation.step());
}
