//! The waypoints that the player draws for each pair, their forecast, and the orders that they become.

use std::sync::Arc;

use glam::DVec3;

use super::orders::squad;
use crate::ai::squad::{Call, Directive, Element, GoCode};
use crate::ai::{EnemyMemory, Soldier};
use crate::combat::Armoury;
use crate::game::Live;
use crate::game::job::Job;
use crate::planning::{Ground, Planner, Risk, RiskSettings, Stage, Threat};
use crate::world::{Percepts, Terrain};

pub const PAIRS: [Element; 2] = [Element::Alpha, Element::Bravo];
pub const MAX_WAYPOINTS: usize = 12;

/// An order that has a point, with the go-code on which the pair sets out for it.
pub type Waypoint = (Option<GoCode>, Directive);

/// Where the pair is, its orders, and the enemies.
type Question = (DVec3, Vec<Directive>, Vec<Threat>);

/// The way to a waypoint. It is empty for an order against an enemy, whose post the pair chooses for itself.
#[derive(Default)]
pub struct Leg {
    /// Each with whether a known enemy could hit a body there.
    pub points: Vec<(DVec3, bool)>,
    pub hit_probability: f64,
}

#[derive(Default)]
pub struct PairPlan {
    pub waypoints: Vec<Waypoint>,
    /// As the pair has them.
    given: Vec<Waypoint>,
    /// One for each waypoint; `None` where there is no way.
    pub legs: Vec<Option<Leg>>,
    forecasting: Job<Question, Vec<Option<Leg>>>,
}

/// The first of a pair who is in play, and is not the player.
pub fn lead(live: &Live, pair: Element) -> Option<(DVec3, &Soldier)> {
    let squad = squad(live)?;
    let &id = squad.members.iter().find(|&&id| id != live.followed && squad.element(id) == pair)?;
    Some((live.pose(id)?.feet, live.get(id)?))
}

/// The enemies whom the player's own body has been told of or has seen. One whose weapon is unknown has a rifle.
fn known_threats(live: &Live) -> Vec<Threat> {
    let rifle = Armoury::built_in().get("rifle", "").ok();
    let seen_weapon = |id| live.get::<Percepts>(live.followed)?.contact(id)?.weapon.clone();
    let foes = live.get::<EnemyMemory>(live.followed).into_iter().flat_map(|memory| &memory.foes);
    let threats = foes.filter(|foe| !foe.is_lost).filter_map(|foe| {
        Some(Threat { feet: foe.feet, weapon: foe.id.and_then(seen_weapon).or_else(|| rifle.clone())? })
    });
    threats.collect()
}

fn legs(stage: &Stage, ground: Option<Arc<Ground>>, (mut from, orders, threats): Question) -> Vec<Option<Leg>> {
    let risk = Risk::new(stage, &threats, RiskSettings::default()).on(ground.as_deref());
    let leg = |order: Directive| {
        let Some(to) = order.point().filter(|_| order.target().is_none()) else { return Some(Leg::default()) };
        let ends = [std::mem::replace(&mut from, to), to];
        let route = Planner::Quartz.plan(&risk, stage.snap(ends[0])?, stage.snap(ends[1])?)?;
        let points = risk.checkpoints(&route).into_iter().map(|it| (it.at, it.hit_probability > 0.0));
        Some(Leg {
            points: [(ends[0], false)].into_iter().chain(points).chain([(ends[1], false)]).collect(),
            hit_probability: risk.forecast(&route).hit_probability,
        })
    };
    orders.into_iter().map(leg).collect()
}

impl PairPlan {
    /// The orders that a pair now has.
    pub fn of(live: &Live, pair: Element) -> Self {
        let orders =
            lead(live, pair).into_iter().flat_map(|(_, it)| [(None, it.directive())].into_iter().chain(it.queued()));
        let waypoints: Vec<Waypoint> = orders.filter(|(_, directive)| directive.point().is_some()).collect();
        Self { given: waypoints.clone(), waypoints, ..Self::default() }
    }

    pub fn forecast(&mut self, live: &Live, pair: Element) {
        let Some((feet, _)) = lead(live, pair) else { return };
        let question = (feet, self.waypoints.iter().map(|&(_, order)| order).collect(), known_threats(live));
        let (stage, ground) =
            (live.stage.clone(), live.simulation().and_then(|it| it.world.resource::<Terrain>().ground.clone()));
        let work = move |question| legs(&stage, ground, question);
        if let Some(legs) = self.forecasting.poll(question, live.is_still, work) {
            self.legs = legs;
        }
    }

    /// The chance that one who walks all of it is hit.
    pub fn hit_probability(&self) -> f64 {
        1.0 - self.legs.iter().flatten().map(|leg| 1.0 - leg.hit_probability).product::<f64>()
    }

    /// What gives the pair this plan in place of its orders; nothing if they are the same.
    pub fn calls(&self, pair: Element) -> Vec<Call> {
        let (first, rest) = match self.waypoints.split_first() {
            _ if self.waypoints == self.given => return Vec::new(),
            Some((&(None, first), rest)) => (first, rest),
            _ => (Directive::Hold, &self.waypoints[..]),
        };
        [Call::Order(pair, first)]
            .into_iter()
            .chain(rest.iter().map(|&(code, next)| Call::Then(pair, code, next)))
            .collect()
    }
}
