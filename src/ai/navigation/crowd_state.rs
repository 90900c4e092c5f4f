//! What people can tell of those right beside them: who is pressing on, who is afraid, and whose turn it is at a door.
//! Civilians also know where there is a crush, as people do in their own town.

use bevy::ecs::resource::Resource;
use glam::DVec2;
use serde::Serialize;

use super::chokepoints::Signals;
use crate::ai::civilians::panic::Fear;
use crate::world::BodyId;

/// Who makes way for whom: the lesser for the greater.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Standing {
    #[default]
    Idle,
    Walking,
    Soldier,
    /// It has its turn at a narrow place.
    Passing,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Rank {
    pub standing: Standing,
    pub seniority: u32,
    /// One who makes way takes on the other's rank with one less of these, and so can have others make way in turn.
    pub shoves: u8,
}

impl Rank {
    pub fn new(standing: Standing, seniority: u32) -> Self {
        Self { standing, seniority, shoves: 6 }
    }
}

/// The strip ahead of somebody that it wants cleared.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Claim {
    pub heading: DVec2,
    pub reach_m: f64,
    pub rank: Rank,
    pub until_tick: u64,
}

#[derive(Resource, Debug, Clone, Default, Serialize)]
pub struct CrowdState {
    // Each list is by body.
    claims: Vec<Claim>,
    fears: Vec<Fear>,
    /// Nobody is afraid after this.
    pub(crate) calm_tick: u64,
    pub(crate) signals: Signals,
    pub(crate) queues: super::queue::Queues,
    pub(crate) crowding: crate::planning::Crowding,
    /// The steps of all the searches that civilians and soldiers have made for their routes.
    pub civilians_steps: u64,
    pub soldiers_steps: u64,
}

fn slot<T: Default>(all: &mut Vec<T>, id: BodyId) -> &mut T {
    all.resize_with(all.len().max(id.index() + 1), T::default);
    &mut all[id.index()]
}

impl CrowdState {
    pub(crate) fn claim_of(&self, id: BodyId, tick: u64) -> Option<&Claim> {
        self.claims.get(id.index()).filter(|claim| tick < claim.until_tick)
    }

    pub(crate) fn set_claim(&mut self, id: BodyId, claim: Claim) {
        *slot(&mut self.claims, id) = claim;
    }

    pub(crate) fn fear_of(&self, id: BodyId) -> Fear {
        self.fears.get(id.index()).copied().unwrap_or_default()
    }

    pub(crate) fn set_fear(&mut self, id: BodyId, fear: Fear) {
        *slot(&mut self.fears, id) = fear;
        self.calm_tick = self.calm_tick.max(fear.until_tick);
    }
}
