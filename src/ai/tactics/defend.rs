//! Keeping a place, and watching from cover the point at which an enemy would appear.

use defilade_nav::agent::stance::Posture;
use glam::{DVec2, DVec3};
use serde::Serialize;

use super::stand::Stand;
use super::{Scheduling, Tactic, guard_post};
use crate::ai::squad::Resolve;
use crate::ai::{Foe, Intent, Knowledge, Prediction, Upkeep, ground_by};
use crate::planning::Perch;

/// How far it goes for cover, and how far an enemy may move before it thinks again.
const REACH_M: f64 = 6.0;
/// It waits this long after the last sign of an enemy who seemed to be coming.
const PATIENCE_S: f64 = 5.0;
/// Where a heard enemy seems to be jumps about, so a post is kept at least this long.
const MIN_S: f64 = 2.0;

#[derive(Debug, Clone, Serialize)]
struct Watch {
    perch: Perch,
    /// Where the enemy was taken to be, and the point that it watches.
    against: Option<DVec3>,
    mark: Option<DVec3>,
    since_tick: u64,
}

/// One who finds no post for its squad's ambush waits where it is, and does not run into the enemy.
fn is_awaited(foe: &Foe, knowledge: &Knowledge) -> bool {
    let is_to_come = || Prediction::of(foe, knowledge).is_some_and(|prediction| !prediction.0.is_empty());
    knowledge.directive.target().is_some() && foe.itinerary.is_some() && is_to_come()
}

fn appeal(knowledge: &Knowledge) -> Option<f64> {
    let is_coming = |foe: &Foe| {
        let is_on_the_move = !foe.is_briefed && !foe.is_placed(knowledge) || foe.is_on_the_move(knowledge);
        is_on_the_move && knowledge.since_s(foe.tick) < PATIENCE_S && knowledge.mind.range_m(foe.feet) < 45.0
    };
    match knowledge.quarry() {
        Some(foe)
            if foe.is_in_view
                && knowledge.current_tactic == Some("defend")
                && !knowledge.is_under_fire()
                && knowledge.mind.range_m(foe.feet) < knowledge.ranges_m()[1]
                && foe.is_on_the_move(knowledge) =>
        {
            Some(knowledge.because(0.52, "an enemy comes where it watches"))
        }
        Some(foe) if foe.is_in_view => {
            knowledge.is_holding().then(|| knowledge.because(0.27, "it is to keep its place"))
        }
        Some(foe) if is_coming(foe) && !knowledge.is_under_fire() && !knowledge.is_posted() => {
            Some(knowledge.because(0.52, "an enemy is on the move nearby"))
        }
        _ if knowledge.resolve <= Resolve::Holding => Some(knowledge.because(0.4, "its squad is shaken, and holds")),
        Some(foe) if is_awaited(foe, knowledge) => Some(knowledge.because(0.32, "the enemy is on its way here")),
        _ => knowledge.is_holding().then(|| knowledge.because(0.3, "it is to keep its place")),
    }
}

impl Watch {
    /// With no cover at hand it kneels where it is, if it can see from there.
    fn begin(knowledge: &Knowledge) -> Self {
        let (here, space) = (knowledge.here, knowledge.space());
        let (against, mark) = (knowledge.quarry().map(|foe| foe.feet), knowledge.quarry().and(knowledge.threshold));
        let post = knowledge.leash.filter(|&(centre, _)| {
            !knowledge.is_within_leash(here.feet)
                || against.is_none() && centre.distance(here.feet) > 2.0 && knowledge.room_m(centre) > 1.5
        });
        let place = post.and_then(|(centre, _)| ground_by(knowledge.stage(), centre)).unwrap_or(here);
        let covered = mark.and_then(|mark| {
            let watchers = knowledge.watchers();
            let approach = knowledge.approach(&watchers, 80, |_| 0.0);
            let is_wanted = |feet: DVec3| {
                feet.distance(here.feet) < REACH_M && feet.distance(mark) > 3.0 && knowledge.is_within_leash(feet)
            };
            let posts = approach.posts(mark, 60, is_wanted).keep("near", |post| post.reach.length_m < 1.5 * REACH_M);
            Stand::at_best(posts.for_a_fight(&approach, knowledge.ranges_m(), 6.0), &approach, knowledge)
        });
        let lookout = knowledge.brief.guard_m.filter(|_| against.is_none()).and_then(|_| guard_post::choose(knowledge));
        if let Some((place, mark)) = lookout {
            let perch = Perch::at(place, Posture::Stand);
            return Self { perch, against, mark: Some(mark), since_tick: knowledge.tick() };
        }
        let kneeling = Perch::at(place, Posture::Kneel);
        let kneels = knowledge.threshold.map_or(knowledge.brief.guard_m.is_none(), |point| kneeling.sees(point, space));
        let plain = if kneels { kneeling } else { Perch::at(place, Posture::Stand) };
        Self {
            perch: covered.as_ref().map_or(plain, |stand| stand.pair.firing),
            against,
            mark: covered.and(mark),
            since_tick: knowledge.tick(),
        }
    }

    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        let is_as_before = match (self.against, knowledge.quarry()) {
            (Some(against), Some(foe)) => foe.is_in_view || against.distance(foe.feet) < REACH_M,
            (against, foe) => against.is_some() == foe.is_some(),
        };
        if !is_as_before && knowledge.since_s(self.since_tick) > MIN_S || knowledge.is_cut_off {
            return None;
        }
        let (Perch { place, posture, lean }, (home, yaw_rad)) = (self.perch, knowledge.brief.home);
        let is_there = knowledge.mind.range_m(place.feet) < 0.6;
        let ahead =
            if home.feet.distance(place.feet) < REACH_M { DVec2::from_angle(yaw_rad) } else { knowledge.squad.heading };
        let is_near = |mark: &DVec3| knowledge.threshold.is_none_or(|point| point.distance(*mark) < REACH_M);
        Some(Intent {
            posture: if is_there { posture } else { Posture::Stand },
            lean: if is_there { lean } else { 0.0 },
            look: self.mark.filter(is_near),
            sector: ahead.try_normalize(),
            halts_to_fire: !is_there,
            opens_corners: !is_there && knowledge.occupancy().is_some(),
            upkeep: if knowledge.is_in_contact() { Upkeep::Usual } else { Upkeep::Now },
            ..Intent::going(place)
        })
    }
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Defend(Option<Watch>);

impl Tactic for Defend {
    fn appeal(&self, knowledge: &Knowledge) -> f64 {
        appeal(knowledge).unwrap_or(0.0)
    }

    fn begin(&mut self, knowledge: &Knowledge) -> bool {
        self.0 = Some(Watch::begin(knowledge));
        true
    }

    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        self.0.as_mut()?.act(knowledge)
    }

    fn scheduling(&self) -> Scheduling {
        Scheduling { is_open_ended: true, ..Scheduling::SEARCHING }
    }

    fn claim(&self) -> Option<DVec3> {
        Some(self.0.as_ref()?.perch.place.feet)
    }
}
