//! What the Python package needs beyond the public API. It changes with that package, and is for nothing else.

pub use crate::cli::{answer, exit_status};
use crate::scenario::Action;
pub use crate::scenario::recording::SIMULATION_VERSION;
pub use crate::tasks::{ACTION_SIZE, Controls, Episode, LABELS, Saved, Settings, TERMS, Task, Verdict};
use crate::{BodyId, Error, Input, Result, Simulation};

/// The inputs for a JSON list of the agent protocol's actions.
pub fn inputs(actions: &str, body: BodyId) -> Result<Vec<Input>> {
    let actions = serde_json::from_str(actions).map_err(|error| Error::new("actions", error))?;
    Action::read(actions).and_then(|actions| Action::inputs(actions, body)).map_err(|why| Error::new("actions", why))
}

/// Every body's name, by id.
pub fn names(simulation: &Simulation) -> Vec<String> {
    simulation.bodies().map(|(id, _)| simulation.name(id).to_owned()).collect()
}

/// As scenarios and flags call it.
pub fn weapon_name(weapon: &crate::Weapon) -> &str {
    &weapon.name
}
