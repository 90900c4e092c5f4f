//! What the bodies of a match share about its crowd: the right of way, queues, fear, and where it is congested.

use bevy::ecs::resource::Resource;
use defilade_nav::crowd::Traffic;
use serde::Serialize;

use crate::ai::civilians::panic::Fear;
use crate::world::BodyId;

#[derive(Resource, Debug, Clone, Default, Serialize)]
pub struct CrowdState {
    pub(crate) traffic: Traffic,
    /// Indexed by body.
    fears: Vec<Fear>,
    /// Nobody is afraid after this.
    pub(crate) calm_tick: u64,
    pub(crate) queues: super::queue::Queues,
    pub(crate) crowding: crate::planning::Crowding,
    /// The steps of all the searches that civilians and soldiers have made for their routes.
    pub civilians_steps: u64,
    pub soldiers_steps: u64,
}

impl CrowdState {
    pub(crate) fn fear_of(&self, id: BodyId) -> Fear {
        self.fears.get(id.index()).copied().unwrap_or_default()
    }

    pub(crate) fn set_fear(&mut self, id: BodyId, fear: Fear) {
        self.fears.resize_with(self.fears.len().max(id.index() + 1), Fear::default);
        self.fears[id.index()] = fear;
        self.calm_tick = self.calm_tick.max(fear.until_tick);
    }
}
