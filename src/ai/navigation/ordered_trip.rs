//! An ordered trip by one of the planners, and what it is planned against.

use std::sync::{Arc, LazyLock};

use defilade_nav::clock::ticks;
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::Danger;
use crate::ai::Mind;
use crate::combat::{Armoury, Weapon};
use crate::planning::{Planner, RiskSettings, Threat};
use crate::world::{BodyId, bounded};

/// It plans again no more often than this, and only for an enemy who is new or has moved this far.
const REVIEW_EVERY_S: f64 = 1.0;
const MOVED_M: f64 = 3.0;

/// A trip for [`Order::Travel`](super::Order::Travel).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Passage {
    /// The goal.
    pub to: DVec3,
    /// How fast to go.
    pub speed_mps: f64,
    /// What chooses the route.
    pub planner: Planner,
    /// As [`RiskSettings::risk_vs_time`].
    pub risk_vs_time: f64,
    /// Up to eight places where riflemen are suspected, besides the enemies that the body has seen.
    pub threats: Vec<DVec3>,
}

impl Passage {
    pub(crate) const MAX_THREATS: usize = 8;
}

#[derive(Debug, Clone, Serialize)]
pub struct Wariness {
    passage: Passage,
    /// Those of `seen` first, and then the suspected ones.
    threats: Vec<Threat>,
    seen: Vec<BodyId>,
    reviewed_tick: Option<u64>,
}

impl Wariness {
    pub fn of(passage: Passage) -> Self {
        Self { passage, threats: Vec::new(), seen: Vec::new(), reviewed_tick: None }
    }

    pub fn planner(&self) -> Planner {
        self.passage.planner
    }

    /// With no refinements, since a tick waits for the plan.
    pub fn danger(&self) -> Danger {
        let risk_vs_time = bounded(self.passage.risk_vs_time, 0.0, 1e6);
        let settings = RiskSettings { risk_vs_time, refinements: 0, ..RiskSettings::default() };
        Danger { threats: self.threats.clone(), settings, ..Danger::default() }
    }

    /// Tells whether the threats have changed.
    pub fn review(&mut self, mind: Mind) -> bool {
        static RIFLE: LazyLock<Option<Arc<Weapon>>> = LazyLock::new(|| Armoury::built_in().get("rifle", "").ok());
        if self.reviewed_tick.is_some_and(|tick| mind.clock.tick < tick + ticks(REVIEW_EVERY_S)) {
            return false;
        }
        let armed = mind.enemies().filter_map(|it| Some((it.id, Threat { feet: it.feet, weapon: it.weapon.clone()? })));
        let (seen, mut threats): (Vec<_>, Vec<_>) = armed.take(Passage::MAX_THREATS).unzip();
        let has_moved = threats.iter().zip(&self.threats).any(|(now, then)| now.feet.distance(then.feet) > MOVED_M);
        if self.reviewed_tick.replace(mind.clock.tick).is_some() && seen == self.seen && !has_moved {
            return false;
        }
        let suspect = |point: &DVec3| {
            let place = mind.world_query.stage.snap(point.is_finite().then_some(*point)?)?;
            Some(Threat { feet: place.feet, weapon: RIFLE.clone()? })
        };
        threats.extend(self.passage.threats.iter().take(Passage::MAX_THREATS).filter_map(suspect));
        (self.seen, self.threats) = (seen, threats);
        true
    }
}
