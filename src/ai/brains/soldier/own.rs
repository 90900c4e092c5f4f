//! Tactics and brains from outside the crate.

use std::fmt::Debug;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use crate::ai::{Intent, Knowledge};

/// A tactic that a soldier weighs beside its own. Each soldier has its own clone.
///
/// Snapshots clone it and hashes read its `Debug` form, so all its state belongs in its fields.
pub trait Tactic: Clone + Debug + Send + Sync + 'static {
    /// How much it suits the moment, from 0 to 1. `docs/tactics.md` gives the built-in tactics' figures.
    fn appeal(&self, knowledge: &Knowledge) -> f64;

    /// Called when it has been chosen. With `false` the next best is taken.
    fn begin(&mut self, _knowledge: &Knowledge) -> bool {
        true
    }

    /// Called in every tick until it gives `None`, or another tactic appeals more than it did.
    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent>;
}

/// A brain that makes every choice itself. Its state is kept as a [`Tactic`]'s is.
pub trait Brain: Clone + Debug + Send + Sync + 'static {
    /// Called in every tick.
    fn think(&mut self, knowledge: &Knowledge) -> Intent;
}

#[derive(Debug, Clone)]
struct InSoleCharge<B>(B);

impl<B: Brain> Tactic for InSoleCharge<B> {
    fn appeal(&self, _: &Knowledge) -> f64 {
        1.0
    }

    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        Some(self.0.think(knowledge))
    }
}

pub trait AnyTactic: Debug + Send + Sync {
    fn copy(&self) -> Box<dyn AnyTactic>;
    fn appeal(&self, knowledge: &Knowledge) -> f64;
    fn begin(&mut self, knowledge: &Knowledge) -> bool;
    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent>;
}

impl<T: Tactic> AnyTactic for T {
    fn copy(&self) -> Box<dyn AnyTactic> {
        Box::new(self.clone())
    }

    fn appeal(&self, knowledge: &Knowledge) -> f64 {
        crate::world::bounded(Tactic::appeal(self, knowledge), 0.0, 1.0)
    }

    fn begin(&mut self, knowledge: &Knowledge) -> bool {
        Tactic::begin(self, knowledge)
    }

    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        Tactic::act(self, knowledge)
    }
}

#[derive(Debug)]
pub struct Own {
    pub name: Arc<str>,
    pub tactic: Box<dyn AnyTactic>,
}

impl Clone for Own {
    fn clone(&self) -> Self {
        Self { name: self.name.clone(), tactic: self.tactic.copy() }
    }
}

impl Serialize for Own {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&format!("{:?}", self.tactic))
    }
}

/// Your tactics and brains, by the names that a scenario's `tactics` and `brain` keys give them.
#[derive(Debug, Clone, Default)]
pub struct Repertoire {
    pub(crate) tactics: Vec<Own>,
    pub(crate) brains: Vec<Own>,
}

impl Repertoire {
    /// A soldier has it if its `tactics` name it.
    pub fn with_tactic(mut self, name: &str, tactic: impl Tactic) -> Self {
        self.tactics.push(Own { name: name.into(), tactic: Box::new(tactic) });
        self
    }

    /// A member has it if its `brain` names it.
    pub fn with_brain(mut self, name: &str, brain: impl Brain) -> Self {
        self.brains.push(Own { name: name.into(), tactic: Box::new(InSoleCharge(brain)) });
        self
    }
}
