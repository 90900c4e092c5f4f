//! Why brains changed their minds. It is kept only while someone watches, and is no part of the state.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use bevy::ecs::prelude::*;

use super::Mind;
use super::squad::{Directive, GoCode, Resolve};
use crate::planning::Positions;
use crate::world::BodyId;

const MAX_KEPT: usize = 2000;

#[derive(Debug, Clone, PartialEq)]
pub struct Decision {
    pub choice: String,
    pub reason: &'static str,
    /// What was weighed, with each cost; the least wins.
    pub options: Vec<(String, f64)>,
}

/// What a soldier would say of a decision. It is for the player's ears, and no brain hears it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Remark {
    Obeys(Directive),
    Understood,
    /// With the go-code that it now waits for.
    InPosition(Option<GoCode>),
    NoWay,
    NoCover,
    Morale(Resolve),
}

/// How a tactic stood when a soldier last weighed them all.
#[derive(Debug, Clone, PartialEq)]
pub struct Weighing {
    pub tactic: Arc<str>,
    pub appeal: f64,
    /// Why it appeals, or else what it needs in order to.
    pub reason: &'static str,
    /// It is not to be tried again for this long.
    pub cooldown_s: f64,
}

pub type Scored = BTreeMap<BodyId, (u64, Arc<Positions>)>;

#[derive(Resource, Default)]
pub struct Journal {
    is_watched: bool,
    /// The tick, the body and what it decided, oldest first.
    pub entries: VecDeque<(u64, BodyId, Decision)>,
    /// What each soldier last scored, and when.
    pub positions: Scored,
    pub remarks: Vec<(BodyId, Remark)>,
    pub weighings: BTreeMap<BodyId, Vec<Weighing>>,
}

impl crate::world::Simulation {
    pub(crate) fn watch_decisions(&mut self) {
        self.world.resource_mut::<Journal>().is_watched = true;
    }
}

impl Journal {
    pub fn keep_positions(&mut self, mind: Mind, positions: Option<Positions>) {
        self.positions.extend(positions.filter(|_| self.is_watched).map(|it| (mind.id, (mind.clock.tick, it.into()))));
    }

    pub fn remark(&mut self, mind: Mind, remark: Remark) {
        self.remarks.extend((self.is_watched && self.remarks.len() < MAX_KEPT).then_some((mind.id, remark)));
    }

    pub fn keep_weighings(&mut self, mind: Mind, weighings: impl Iterator<Item = Weighing>) {
        if self.is_watched {
            self.weighings.insert(mind.id, weighings.collect());
        }
    }

    pub fn record(&mut self, mind: Mind, decision: impl FnOnce() -> Decision) {
        if self.is_watched {
            if self.entries.len() == MAX_KEPT {
                self.entries.pop_front();
            }
            self.entries.push_back((mind.clock.tick, mind.id, decision()));
        }
    }
}
