//! What the agents of a crowd share: who has the right of way, and whose turn it is at each chokepoint.

use glam::DVec2;
use serde::Serialize;

use super::chokepoints::{Chokepoint, Signals};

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
pub struct Claim {
    pub(super) heading: DVec2,
    pub(super) reach_m: f64,
    pub(super) rank: Rank,
    pub(super) until_tick: u64,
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

    /// Takes in what some agents have said. Of two who took opposite turns at a chokepoint, the first keeps its turn,
    /// and the other learns so at its next step.
    pub fn apply(&mut self, notices: impl IntoIterator<Item = Notice>) {
        notices.into_iter().for_each(|notice| self.notify(notice));
    }
}

/// What an agent tells the rest of its crowd.
#[derive(Debug, Clone, Copy)]
pub enum Notice {
    /// The agent with this id wants a strip cleared.
    Claim(u32, Claim),
    /// At this tick, it waits for its turn.
    Waiting(Chokepoint, u64),
    /// At this tick, it has the turn, and has or has not got further.
    Passing(Chokepoint, u64, bool),
}

/// How an agent reads and changes the traffic: at once with [`Traffic`], or afterwards with [`DeferredTraffic`].
pub trait TrafficAccess {
    /// The traffic as the agent sees it.
    fn read(&self) -> &Traffic;
    /// Tells the others.
    fn notify(&mut self, notice: Notice);

    /// Whether an agent may set out through all of some chokepoints. If not, the other side learns that it waits.
    fn ask(&mut self, chokepoints: &[Chokepoint], tick: u64) -> bool {
        let mut may_go = true;
        for &chokepoint in chokepoints {
            if !self.read().signals.admits(&chokepoint, tick) {
                may_go = false;
                self.notify(Notice::Waiting(chokepoint, tick));
            }
        }
        may_go
    }

    /// Takes or keeps the turn, as far as the other side has not. Gives how many of the chokepoints that is.
    fn hold(&mut self, chokepoints: &[Chokepoint], has_moved: bool, tick: u64) -> usize {
        let held = chokepoints.iter().take_while(|it| self.read().signals.can_be_held(it, tick)).count();
        chokepoints[..held].iter().for_each(|&it| self.notify(Notice::Passing(it, tick, has_moved)));
        held
    }
}

impl TrafficAccess for Traffic {
    fn read(&self) -> &Traffic {
        self
    }

    fn notify(&mut self, notice: Notice) {
        match notice {
            Notice::Claim(id, claim) => {
                self.claims.resize_with(self.claims.len().max(id as usize + 1), Claim::default);
                self.claims[id as usize] = claim;
            }
            Notice::Waiting(chokepoint, tick) => self.signals.note_waiting(&chokepoint, tick),
            Notice::Passing(chokepoint, tick, has_moved) => self.signals.note_passing(&chokepoint, tick, has_moved),
        }
    }
}

/// Lets several threads steer agents at once. Pass each one's notices to [`Traffic::apply`] afterwards, in a fixed
/// order, and the result does not depend on the threads.
pub struct DeferredTraffic<'a> {
    /// The traffic as it was before.
    pub shared: &'a Traffic,
    /// What the agents have said since.
    pub notices: &'a mut Vec<Notice>,
}

impl TrafficAccess for DeferredTraffic<'_> {
    fn read(&self) -> &Traffic {
        self.shared
    }

    fn notify(&mut self, notice: Notice) {
        self.notices.push(notice);
    }
}
