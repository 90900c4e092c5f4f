//! Ambush, the thesis's algorithm 8: predict an enemy's route, pick its most exposed stretch, arrive unseen, and wait.

use defilade_nav::agent::body::WALK_MPS;
use defilade_nav::agent::stance::Posture;
use defilade_nav::clock::ticks;
use glam::DVec3;
use serde::Serialize;

use super::killing_ground::{ZONE_M, best_stretch, posts_for, share_in_view, surroundings};
use super::stand::{Manner, Stand};
use super::{Ending, Scheduling, Tactic, cover};
use crate::ai::squad::{Directive, Status};
use crate::ai::{Fire, Foe, Intent, Knowledge, Prediction};
use crate::planning::Positions;

/// Nobody is expected back at its start after this long.
const RUMOUR_S: f64 = 110.0;

pub fn is_expected(foe: &Foe, knowledge: &Knowledge) -> bool {
    let has_squad_begun = knowledge.has_heard_fire() && knowledge.mates().next().is_some();
    foe.itinerary.is_some() && !knowledge.is_under_fire() && !has_squad_begun
}

fn appeal(knowledge: &Knowledge) -> Option<f64> {
    let foe = knowledge.quarry().filter(|_| knowledge.leash.is_none() && knowledge.can_fight())?;
    let is_passing = foe.velocity_mps.length() > 1.0
        && knowledge.since_s(foe.tick) < 1.0
        && knowledge.mind.range_m(foe.feet) > 1.5 * knowledge.ranges_m()[1]
        && !knowledge.has_heard_fire();
    let is_early = knowledge.since_s(foe.tick) < RUMOUR_S && knowledge.memory.contact_tick.is_none();
    match knowledge.directive {
        Directive::BaseOfFire(_) | Directive::Flank(_) if is_expected(foe, knowledge) => {
            Some(knowledge.because(0.74, "it is ordered to"))
        }
        Directive::Engage if is_expected(foe, knowledge) => {
            Some(knowledge.because(0.65, "it knows where the enemy is bound"))
        }
        Directive::Engage if is_passing => {
            Some(knowledge.because(0.6, "the enemy is on the move, and has not seen it"))
        }
        Directive::Engage if foe.is_briefed && is_early && cover::target(knowledge).is_some() => {
            Some(knowledge.because(0.56, "the enemy may come back to where it started"))
        }
        _ => None,
    }
}

#[derive(Debug, Clone, Serialize)]
struct Trap {
    stand: Stand,
    zone: DVec3,
    /// The enemy should be near the zone at this tick.
    due_tick: u64,
    /// It gives up at this tick.
    last_tick: u64,
    is_sprung: bool,
    /// When it last had an enemy in view, or was still waiting for one.
    useful_tick: u64,
}

impl Trap {
    /// With no route to go by, it overlooks the place where the enemy is said to start.
    fn at_start(foe: &Foe, knowledge: &Knowledge) -> Option<Self> {
        let watchers = knowledge.watchers();
        let (approach, posts) = cover::find_close_posts(foe, &watchers, knowledge, |_| true);
        let is_wanted = |feet: DVec3| (3.5..knowledge.ranges_m()[1]).contains(&feet.distance(foe.feet));
        let open = approach.open_posts(foe.eye, is_wanted).take(24);
        // The enemy will not stop on the very spot, and takes a second or two to notice.
        let ring: Vec<DVec3> = surroundings(foe.feet, 0.6, knowledge).map(|place| place.feet + DVec3::Z).collect();
        let posts = Positions::among(posts.kept().chain(open))
            .for_a_fight(&approach, [6.0, knowledge.burst_range_m().unwrap_or(knowledge.ranges_m()[1])], 1.0)
            .score("sees all about the place", 10.0, |post| share_in_view(post.pair.firing, &ring, knowledge));
        let (stand, tick) = (Stand::at_best(posts, &approach, knowledge)?, knowledge.tick());
        let last_tick = foe.tick + ticks(RUMOUR_S);
        Some(Self { stand, zone: foe.feet, due_tick: tick, last_tick, is_sprung: false, useful_tick: tick })
    }

    fn begin(knowledge: &Knowledge) -> Option<Self> {
        if let Some(foe) = knowledge.quarry().filter(|foe| foe.is_briefed && foe.itinerary.is_none()) {
            return Self::at_start(foe, knowledge);
        }
        let prediction = Prediction::of(knowledge.quarry()?, knowledge)?;
        let zone = knowledge.directive.target().or_else(|| best_stretch(&prediction, knowledge))?;
        let (stand, in_s) = posts_for(&prediction, zone, knowledge, |posts, approach, in_s| {
            Some((Stand::at_best(posts, approach, knowledge)?, in_s))
        })?;
        let last_tick = knowledge.tick() + ticks(1.3 * in_s + 8.0);
        let due_tick = knowledge.tick() + ticks((in_s - 3.0).max(0.0));
        Some(Self { stand, zone, due_tick, last_tick, is_sprung: false, useful_tick: knowledge.tick() })
    }

    /// In a squad's trap it keeps down until then, since one early shot leaves the other pair with nothing to fire at.
    fn awaits_squad(&self, knowledge: &Knowledge) -> bool {
        knowledge.directive.target().is_some() && knowledge.tick() < self.due_tick
    }

    fn is_sprung_by(&self, foe: &Foe, knowledge: &Knowledge) -> bool {
        const TOO_NEAR_M: f64 = 5.0;
        /// One who comes on towards it will have noticed it after about this long.
        const NOTICED_S: f64 = 2.0;
        let (feet, away) =
            (knowledge.here.feet, |from: DVec3| foe.velocity_mps.dot((foe.feet - from).truncate()) > 0.0);
        let is_within = foe.feet.distance(self.zone) < ZONE_M || foe.feet.distance(feet) < TOO_NEAR_M;
        let has_noticed = foe.cosine_to(feet) > 0.98 && foe.velocity_mps.length() < 0.5;
        let will_notice = foe.watched_s(knowledge) > NOTICED_S
            && foe.cosine_to(feet) > 0.4
            && foe.feet.distance(feet) < knowledge.ranges_m()[1];
        let is_leaving = foe.feet.distance(self.zone) < 3.0 * ZONE_M && away(self.zone) && away(feet);
        let is_wary = !self.awaits_squad(knowledge);
        // With no route to go by, there is no better moment to wait for.
        let is_chance = foe.itinerary.is_none() && foe.feet.distance(feet) < 1.25 * knowledge.ranges_m()[1];
        foe.is_in_view
            && (is_within
                || is_wary && (has_noticed || self.stand.has_arrived() && (is_chance || will_notice || is_leaving)))
    }

    /// It keeps its post for whoever comes next, until it is fired on from where that is no cover, or its friends are
    /// fighting an enemy that it cannot see.
    fn fight(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        const PATIENCE_S: f64 = 12.0;
        const IDLE_S: f64 = 3.0;
        let is_fighting = |mate: &Status| mate.fired_tick.is_some_and(|tick| knowledge.since_s(tick) < IDLE_S);
        if knowledge.since_s(self.useful_tick) > IDLE_S && knowledge.mates().any(is_fighting) {
            return None;
        }
        let manner = Manner { patience_s: PATIENCE_S, ..Manner::default() };
        let is_about = knowledge.quarry().is_some_and(|foe| knowledge.since_s(foe.tick) < PATIENCE_S);
        match self.stand.act(manner, knowledge) {
            None if knowledge.ending() == Ending::Done
                && self.stand.has_arrived()
                && is_about
                && !knowledge.is_under_fire() =>
            {
                Some(Intent { look: None, ..self.stand.act(Manner { follows: false, ..manner }, knowledge)? })
            }
            // It is better to finish one who is in view than to run for another post.
            None if knowledge.quarry().is_some_and(|foe| foe.is_in_view) => Some(Intent::staying(Posture::Kneel)),
            acted => acted,
        }
    }

    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        if !self.is_sprung || knowledge.enemies().any(|foe| foe.is_in_view) {
            self.useful_tick = knowledge.tick();
        }
        self.is_sprung = self.is_sprung
            || knowledge.is_under_fire()
            || knowledge.has_heard_fire()
            || knowledge.enemies().any(|foe| self.is_sprung_by(foe, knowledge));
        if self.is_sprung && !self.stand.has_arrived() && knowledge.is_under_fire() {
            return None;
        } else if self.is_sprung {
            return self.fight(knowledge);
        } else if knowledge.tick() > self.last_tick {
            let rumour = knowledge.quarry().filter(|foe| foe.itinerary.is_none());
            return knowledge.end(rumour.map_or(Ending::NoShow, |foe| Ending::Lost(foe.key)));
        }
        let manner = Manner {
            may_step_out: !self.awaits_squad(knowledge),
            fire: Fire::Hold,
            patience_s: f64::INFINITY,
            follows: false,
            is_brief: false,
        };
        let intent = Intent { sneaks: true, ..self.stand.act(manner, knowledge)? };
        let unexpected =
            knowledge.quarry().filter(|foe| foe.itinerary.is_none() && knowledge.directive.target().is_none());
        Some(match unexpected {
            Some(foe) => self.on_the_way(foe, intent, knowledge),
            None => intent,
        })
    }

    /// An enemy whose route is not known may be met anywhere, and whoever is still and low notices the other first.
    fn on_the_way(&self, foe: &Foe, intent: Intent, knowledge: &Knowledge) -> Intent {
        const FRESH_S: f64 = 8.0;
        const CROUCHED_M: f64 = 35.0;
        let is_elsewhere = foe.feet.distance(self.zone) > 3.0 * ZONE_M;
        if !foe.is_briefed && knowledge.since_s(foe.tick) < FRESH_S && (is_elsewhere || !self.stand.has_arrived()) {
            let is_near = knowledge.mind.range_m(foe.feet) < knowledge.ranges_m()[1];
            return Intent {
                fire: Fire::AtWill,
                ..Intent::staying(if is_near { Posture::Kneel } else { Posture::Prone })
            };
        }
        let is_creeping = !self.stand.has_arrived() && knowledge.mind.range_m(foe.feet) < CROUCHED_M;
        if is_creeping { Intent { posture: Posture::Kneel, max_mps: Some(WALK_MPS), ..intent } } else { intent }
    }
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Ambush(Option<Trap>);

impl Tactic for Ambush {
    fn appeal(&self, knowledge: &Knowledge) -> f64 {
        appeal(knowledge).unwrap_or(0.0)
    }

    fn begin(&mut self, knowledge: &Knowledge) -> bool {
        self.0 = Trap::begin(knowledge);
        self.0.is_some()
    }

    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        self.0.as_mut()?.act(knowledge)
    }

    fn scheduling(&self) -> Scheduling {
        Scheduling::SEARCHING
    }

    fn stand(&self) -> Option<&Stand> {
        Some(&self.0.as_ref()?.stand)
    }
}
