//! Plays the chaotic match of `tests/pins` without touching a file, so that it also runs as WebAssembly.

use defilade::{Scenario, ScenarioSource};

/// The state hash at the end of the match.
#[unsafe(no_mangle)]
pub extern "C" fn chaos_hash() -> u64 {
    let source = ScenarioSource::from_text("chaos.toml", include_str!("../pins/chaos.toml"));
    let mut simulation = Scenario::load(source).expect("the scenario is valid").start(1);
    while simulation.outcome().is_none() {
        simulation.step();
    }
    simulation.state_hash()
}
