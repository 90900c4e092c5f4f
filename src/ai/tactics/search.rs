//! Going quietly to where an enemy was last known to be, and with no such place, sweeping the likeliest ground.

use defilade_nav::mesh::Place;
use glam::DVec3;
use serde::Serialize;

use super::sweep::Sweep;
use super::{Ending, Tactic};
use crate::ai::squad::Directive;
use crate::ai::{Fire, Foe, Intent, Knowledge, ground_by};
use crate::planning::Cell;

const FURTHEST_M: f64 = 45.0;
const LOOKED_M: f64 = 2.5;

#[derive(Debug, Clone, Serialize)]
pub struct Pursuit {
    foe: Foe,
    goal: Place,
}

fn appeal(knowledge: &Knowledge) -> Option<f64> {
    let is_free =
        knowledge.leash.is_none() && !matches!(knowledge.directive, Directive::Follow(_) | Directive::Move(_));
    (is_free && knowledge.can_fight()).then_some(())?;
    match knowledge.quarry() {
        Some(foe) => (!foe.is_in_view && foe.itinerary.is_none() && knowledge.mind.range_m(foe.feet) < FURTHEST_M)
            .then(|| knowledge.because(0.31, "an enemy is out of sight")),
        None => knowledge
            .occupancy()
            .filter(|_| knowledge.searches())
            .map(|_| knowledge.because(0.31, "some ground is unsearched")),
    }
}

/// Goes quietly to look at a place. It gives `None` once it has, or cannot.
pub fn look_at(place: Place, knowledge: &Knowledge) -> Option<Intent> {
    let has_looked = knowledge.mind.range_m(place.feet) < LOOKED_M
        && knowledge.has_looked_at(knowledge.mind.body.motion.feet, place);
    let intent = Intent { sneaks: true, opens_corners: true, halts_to_fire: true, ..Intent::going(place) };
    (!has_looked && !knowledge.is_cut_off).then_some(intent)
}

/// Two who search for each other can miss each other for ever, so after a long lull it fires to be heard.
fn bait(knowledge: &Knowledge) -> Fire {
    const LULL_S: f64 = 90.0;
    const EVERY_S: f64 = 30.0;
    let body = knowledge.mind.body;
    let is_quiet = knowledge.memory.gunfire_tick.is_none_or(|tick| knowledge.since_s(tick) > EVERY_S);
    let has_spare = body.kit.held().is_some_and(|arm| body.kit.can_reload(arm) || arm.loaded > arm.weapon.magazine / 2);
    let is_due =
        knowledge.hunts && knowledge.lull_s() > LULL_S && is_quiet && has_spare && !knowledge.brief.has_bystanders;
    if is_due { Fire::At(body.eye() + body.aim.direction() * 10.0) } else { Fire::AtWill }
}

impl Pursuit {
    fn act(&self, knowledge: &Knowledge) -> Option<Intent> {
        let has_news =
            |foe: &Foe| foe.tick > self.foe.tick && (foe.is_in_view || foe.feet.distance(self.goal.feet) > 4.0);
        if knowledge.quarry().is_none_or(has_news) {
            return None;
        }
        look_at(self.goal, knowledge).or_else(|| knowledge.end(Ending::Gone(self.foe.key)))
    }
}

#[derive(Debug, Clone, Serialize)]
pub enum Search {
    Pursuit(Box<Pursuit>),
    Sweep(Sweep),
}

impl Default for Search {
    fn default() -> Self {
        Self::Sweep(Sweep::default())
    }
}

impl Tactic for Search {
    fn appeal(&self, knowledge: &Knowledge) -> f64 {
        appeal(knowledge).unwrap_or(0.0)
    }

    fn begin(&mut self, knowledge: &Knowledge) -> bool {
        let Some(foe) = knowledge.quarry() else { return true };
        let Some(goal) = ground_by(knowledge.stage(), foe.feet) else { return false };
        *self = Self::Pursuit(Pursuit { foe: foe.clone(), goal }.into());
        true
    }

    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        match self {
            Self::Pursuit(pursuit) => pursuit.act(knowledge),
            Self::Sweep(_) if knowledge.quarry().is_some() || !knowledge.searches() => None,
            Self::Sweep(sweep) => {
                let is_wanted = |cell: &Cell| {
                    knowledge
                        .unsecured
                        .is_none_or(|(centre, radius_m)| centre.distance(cell.place.feet) < radius_m + 1.0)
                };
                let intent = sweep.act(knowledge.occupancy()?, knowledge, is_wanted);
                intent.map(|it| Intent { fire: bait(knowledge), ..it }).or_else(|| knowledge.end(Ending::Exhausted))
            }
        }
    }

    fn claim(&self) -> Option<DVec3> {
        if let Self::Sweep(sweep) = self { sweep.claim() } else { None }
    }
}
