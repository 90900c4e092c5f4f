//! Scenarios from their text to their outcome.

mod agents;
mod audit;
mod chaos;
mod edits;
mod files;
mod history;
mod missions;
mod objectives;
mod obstacles;
mod orders;
mod own;
mod recordings;
mod runners;
mod soak;
mod waiting;

use defilade_formats::Result;
use defilade_nav::clock::ticks;

use crate::planning::MapSource;
use crate::scenario::{Scenario, ScenarioSource};
use crate::testing::Sketch;
use crate::world::Simulation;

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

/// The first few, unless `DEFILADE_SOAK_SEEDS` gives a count or a range such as `200..300`.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    let Ok(text) = std::env::var("DEFILADE_SOAK_SEEDS") else { return 0..usual };
    let (first, end) = text.split_once("..").unwrap_or(("0", &text));
    first.parse().unwrap()..end.parse().unwrap()
}
