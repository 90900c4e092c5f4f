//! Recordings: enough to run a match again and check it, and a track that any later release can show.
//!
//! `docs/recordings.md` gives the format.

mod chunks;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod playback;
mod scene;
#[cfg(test)]
pub mod tests;
mod track;
mod writer;

pub use playback::{Recording, Verdict};
pub use scene::{Cast, Chore, Mark, Pose, Scene, Thing};
use serde::{Deserialize, Serialize};
pub use writer::Writer;

/// Names the rules of the simulation. It changes with any source that a match depends on.
pub const SIMULATION_VERSION: &str = env!("SIMULATION_VERSION");

/// The `HEAD` chunk.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Head {
    simulation_version: String,
    seed: u64,
    /// A [`super::ScenarioSource`], kept as JSON so that showing a recording never depends on reading it.
    scenario: serde_json::Value,
    map_name: String,
    units_per_metre: Option<f64>,
    cast: Cast,
}

/// One tick of a `TICK` chunk, which is a list of these.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Entry {
    frame: track::Frame,
    /// The low half of the state's hash.
    hash: u32,
    /// The inputs before the step that led here, in the simulation version's own encoding.
    inputs: Vec<u8>,
}

/// The `DONE` chunk.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Ending {
    state_hash: u64,
    outcome: Option<String>,
}
