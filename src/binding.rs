//! What the Python package needs beyond the public API. It changes with that package, and is for nothing else.

use defilade_formats::{Error, Result};

use crate::control::{Action, Input};
use crate::world::{BodyId, Simulation};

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
pub fn weapon_name(weapon: &crate::combat::Weapon) -> &str {
    &weapon.name
}
