//! What the agents of a crowd share: who has the right of way, and whose turn it is at each chokepoint.

use glam::DVec2;
use serde::Serialize;

use super::chokepoints::Signals;

/// An agent makes way for those of a later variant.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Precedence {
    /// It is standing or waiting.
    #[default]
    Idle,
    /// It is on an ordinary trip.
    Walking,
    /// It goes before ordinary walkers, as a soldier does.
    Urgent,
    /// It has its turn at a chokepoint.
    Passing,
}

/// An agent's priority in local avoidance. The lower makes way for the higher.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Rank {
    precedence: Precedence,
    seniority: u32,
    /// An agent that makes way inherits the other's rank with one less of these, so that others make way for it too.
    pub(super) shoves: u8,
}

impl Rank {
    /// `seniority` decides between agents of equal precedence.
    pub fn new(precedence: Precedence, seniority: u32) -> Self {
        Self { precedence, seniority, shoves: 6 }
    }

    pub(super) fn inherited(self) -> Self {
        Self { shoves: self.shoves - 1, ..self }
    }
}

/// The strip ahead of an agent that it wants cleared.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub(super) struct Claim {
    pub heading: DVec2,
    pub reach_m: f64,
    pub rank: Rank,
    pub until_tick: u64,
}

/// The shared state of one crowd.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Traffic {
    /// Indexed by agent id.
    claims: Vec<Claim>,
    /// Whose turn it is at each chokepoint.
    pub signals: Signals,
}

impl Traffic {
    /// Whether an agent wants the way ahead of it cleared.
    pub fn is_pressing(&self, id: u32, tick: u64) -> bool {
        self.claim_of(id, tick).is_some()
    }

    pub(super) fn claim_of(&self, id: u32, tick: u64) -> Option<&Claim> {
        self.claims.get(id as usize).filter(|claim| tick < claim.until_tick)
    }

    pub(super) fn set_claim(&mut self, id: u32, claim: Claim) {
        self.claims.resize_with(self.claims.len().max(id as usize + 1), Claim::default);
        self.claims[id as usize] = claim;
    }
}
