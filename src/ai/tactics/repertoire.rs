//! Tactics by name, with their types erased so that a soldier can hold a list of them.

use std::fmt::Debug;
use std::sync::Arc;

use glam::DVec3;
use serde::{Serialize, Serializer};

use super::{Brain, RoomEntry, Scheduling, Stand, Tactic};
use crate::ai::{Intent, Knowledge};

/// [`Tactic`] as a trait object.
pub trait AnyTactic: Debug + Send + Sync {
    fn copy(&self) -> Box<dyn AnyTactic>;
    /// Its state, for a hash.
    fn bytes(&self) -> Vec<u8>;
    fn appeal(&self, knowledge: &Knowledge) -> f64;
    fn begin(&mut self, knowledge: &Knowledge) -> bool;
    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent>;
    fn scheduling(&self) -> Scheduling;
    fn stand(&self) -> Option<&Stand>;
    fn claim(&self) -> Option<DVec3>;
    fn is_flanking(&self) -> bool;
    fn entry(&self) -> Option<RoomEntry>;
}

#[derive(Debug, Clone)]
struct Erased<T> {
    tactic: T,
    bytes: fn(&T) -> Vec<u8>,
}

impl<T: Tactic> AnyTactic for Erased<T> {
    fn copy(&self) -> Box<dyn AnyTactic> {
        Box::new(self.clone())
    }

    fn bytes(&self) -> Vec<u8> {
        (self.bytes)(&self.tactic)
    }

    fn appeal(&self, knowledge: &Knowledge) -> f64 {
        crate::world::bounded(self.tactic.appeal(knowledge), 0.0, 1.0)
    }

    fn begin(&mut self, knowledge: &Knowledge) -> bool {
        self.tactic.begin(knowledge)
    }

    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        self.tactic.act(knowledge)
    }

    fn scheduling(&self) -> Scheduling {
        let mut scheduling = self.tactic.scheduling();
        for wait_s in [&mut scheduling.cooldown_s, &mut scheduling.retry_s] {
            *wait_s = crate::world::bounded(*wait_s, 0.0, 1e6);
        }
        scheduling
    }

    fn stand(&self) -> Option<&Stand> {
        self.tactic.stand()
    }

    fn claim(&self) -> Option<DVec3> {
        self.tactic.claim().filter(|claim| claim.is_finite())
    }

    fn is_flanking(&self) -> bool {
        self.tactic.is_flanking()
    }

    fn entry(&self) -> Option<RoomEntry> {
        self.tactic.entry()
    }
}

impl Clone for Box<dyn AnyTactic> {
    fn clone(&self) -> Self {
        self.copy()
    }
}

impl Serialize for dyn AnyTactic {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.bytes())
    }
}

/// A tactic as it is before any soldier has begun it.
#[derive(Debug, Clone)]
pub struct NamedTactic {
    pub name: Arc<str>,
    pub prototype: Arc<dyn AnyTactic>,
    /// What it takes for it to appeal, for the inspector.
    pub needs: &'static str,
    /// A built-in tactic keeps nothing from one use to the next. A user's may.
    pub is_built_in: bool,
}

impl NamedTactic {
    /// Serde is much quicker than `Debug`, and a recording hashes every tick.
    pub(super) fn built_in<T: Tactic + Serialize>(name: &str, tactic: T, needs: &'static str) -> Self {
        let bytes = |tactic: &T| postcard::to_stdvec(tactic).expect("a tactic's state is plain data");
        Self { name: name.into(), prototype: Arc::new(Erased { tactic, bytes }), needs, is_built_in: true }
    }

    fn own<T: Tactic>(name: &str, tactic: T) -> Self {
        let bytes = |tactic: &T| format!("{tactic:?}").into_bytes();
        Self {
            name: name.into(),
            prototype: Arc::new(Erased { tactic, bytes }),
            needs: "it does not appeal now",
            is_built_in: false,
        }
    }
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

/// Your tactics and brains, by the names that a scenario's `tactics` and `brain` keys give them.
#[derive(Debug, Clone, Default)]
pub struct Repertoire {
    pub(crate) tactics: Vec<NamedTactic>,
    pub(crate) brains: Vec<NamedTactic>,
}

impl Repertoire {
    /// A soldier has it if its `tactics` name it.
    pub fn with_tactic(mut self, name: &str, tactic: impl Tactic) -> Self {
        self.tactics.push(NamedTactic::own(name, tactic));
        self
    }

    /// A member has it if its `brain` names it.
    pub fn with_brain(mut self, name: &str, brain: impl Brain) -> Self {
        self.brains.push(NamedTactic::own(name, InSoleCharge(brain)));
        self
    }
}
