//! What the bodies of a match share about its crowd: the right of way, queues, fear, and where it is congested.

use bevy::ecs::resource::Resource;
use defilade_nav::clock::seconds;
use defilade_nav::crowd::{Notice, Traffic};
use defilade_nav::quartz::RegionId;
use serde::Serialize;

use super::{Budget, THINK_EVERY_TICKS};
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

    pub(crate) fn apply(&mut self, Reports { notices, fears, delays, budget }: Reports) {
        self.traffic.apply(notices);
        for (id, fear) in fears {
            self.fears.resize_with(self.fears.len().max(id.index() + 1), Fear::default);
            self.fears[id.index()] = fear;
            self.calm_tick = self.calm_tick.max(fear.until_tick);
        }
        delays.into_iter().for_each(|region| self.crowding.note(region, seconds(THINK_EVERY_TICKS) as f32));
        self.civilians_steps += budget.spent;
    }
}

/// What a batch of civilians has to add to the state, once every batch has thought.
pub struct Reports {
    pub notices: Vec<Notice>,
    pub fears: Vec<(BodyId, Fear)>,
    /// The region of each one who is held up.
    pub delays: Vec<RegionId>,
    pub budget: Budget,
}
