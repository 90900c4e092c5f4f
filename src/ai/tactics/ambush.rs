//! Ambush, the thesis's algorithm 8: foresee an enemy's route, pick its most exposed stretch, arrive unseen, and wait.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};
use rand::RngExt;
use serde::Serialize;

use super::stand::{Manner, Stand};
use super::{Appeal, Ending, Weighed};
use crate::ai::combat::{Fire, Foe, Intent, Knowledge, ground_by};
use crate::ai::squad::Directive;
use crate::nav::Place;
use crate::planning::{Positions, Post, Watcher};
use crate::soldier::{body, ticks};

const STEP_M: f64 = 2.5;
const MOST_STEPS: usize = 120;
/// Fire is opened on an enemy within this of the middle of the stretch.
const ZONE_M: f64 = 6.0;
/// What is allowed for getting to a post: the pace, and the time to settle there.
const PACE_MPS: f64 = 3.5;
const SETTLING_S: f64 = 2.0;

/// Where an enemy is expected to pass, each place with the time from now.
pub struct Prospect(Vec<(DVec3, f64)>);

impl Prospect {
    /// By the stops that it is said to make, or else straight on.
    pub fn of(foe: &Foe, knowledge: &Knowledge) -> Option<Self> {
        const STRAIGHT_ON_M: f64 = 40.0;
        let (nav, start) = (&knowledge.stage().nav, ground_by(knowledge.stage(), foe.feet)?);
        let (stops, pace_mps): (Vec<Place>, f64) = match &foe.errand {
            Some((stops, pace_mps)) if stops.len() > 1 => {
                let detour_m = |&next: &usize| {
                    let [from, to] = [(next + stops.len() - 1) % stops.len(), next].map(|index| stops[index].feet);
                    let behind_m = if foe.velocity_mps.dot((to - foe.feet).truncate()) < 0.0 { 2.0 } else { 0.0 };
                    (from.distance(foe.feet) + foe.feet.distance(to) - from.distance(to) + behind_m).abs().to_bits()
                };
                let next = if foe.is_briefed { 0 } else { (0..stops.len()).min_by_key(detour_m)? };
                (stops.iter().cycle().skip(next).take(2 * stops.len()).copied().collect(), *pace_mps)
            }
            Some((stops, pace_mps)) => (stops.to_vec(), *pace_mps),
            None => {
                let (heading, pace_mps) = foe.velocity_mps.normalize_and_length();
                (vec![nav.slide(start, heading * STRAIGHT_ON_M, |_| true)], pace_mps.max(0.5))
            }
        };
        let (route, gone_s) =
            (nav.route_by(start, stops.into_iter().map(Into::into)).ok()?, knowledge.since_s(foe.tick));
        let timed =
            route.samples(STEP_M).zip(0..).map(|(feet, step)| (feet, f64::from(step) * STEP_M / pace_mps - gone_s));
        Some(Self(timed.filter(|(_, in_s)| *in_s >= 0.0).take(MOST_STEPS).collect()))
    }

    /// Where it should be in so long.
    pub fn in_s(&self, time_s: f64) -> Option<DVec3> {
        self.0.iter().find(|(_, in_s)| *in_s >= time_s).map(|(feet, _)| *feet)
    }

    /// The first passing of a point for which there is time.
    fn passing(&self, point: DVec3, knowledge: &Knowledge) -> Option<usize> {
        let near = || (0..self.0.len()).filter(|&step| self.0[step].0.distance(point) < STEP_M);
        near().find(|&step| spare_s(self.0[step], knowledge) > 0.0).or_else(|| near().next())
    }
}

fn spare_s((feet, in_s): (DVec3, f64), knowledge: &Knowledge) -> f64 {
    in_s - SETTLING_S - (knowledge.mind.range_m(feet) - 10.0).max(5.0) / PACE_MPS
}

pub fn is_expected(foe: &Foe, knowledge: &Knowledge) -> bool {
    foe.errand.is_some() && !knowledge.is_under_fire()
}

pub fn appeal(knowledge: &Knowledge) -> Appeal {
    let foe = knowledge.quarry().filter(|_| knowledge.leash.is_none())?;
    let is_passing = foe.velocity_mps.length() > 1.0
        && knowledge.since_s(foe.tick) < 1.0
        && knowledge.mind.range_m(foe.feet) > 1.5 * knowledge.ranges_m()[1]
        && !knowledge.has_heard_fire();
    match knowledge.directive {
        Directive::BaseOfFire(_) | Directive::Flank(_) if is_expected(foe, knowledge) => {
            Some((0.74, "it is ordered to"))
        }
        Directive::Engage if is_expected(foe, knowledge) => Some((0.65, "it knows where the enemy is bound")),
        Directive::Engage if is_passing => Some((0.6, "the enemy is on the move, and has not seen it")),
        _ => None,
    }
}

fn best_stretch(prospect: &Prospect, knowledge: &Knowledge, weighed: &mut Weighed) -> Option<Place> {
    const ROOM_M: f64 = 5.0;
    let (nav, mut rng) = (&knowledge.stage().nav, knowledge.mind.clock.stream("ambush", knowledge.id()));
    let in_time = prospect.0.iter().filter(|&&step| spare_s(step, knowledge) > 0.0);
    let (first_s, lot) = (in_time.clone().next()?.1, DVec2::new(rng.random(), rng.random()));
    let time_s =
        |place: Place| in_time.clone().find(|(feet, _)| feet.distance(place.feet) < 0.5).map_or(first_s, |it| it.1);
    let stretches = Positions::among(in_time.clone().filter_map(|(feet, _)| nav.snap(*feet)))
        .score("far from cover", 2.0, |place| {
            let rooms_m = (0..8).map(|turn| nav.room_m(place, DVec2::from_angle(TAU * f64::from(turn) / 8.0) * ROOM_M));
            rooms_m.sum::<f64>() / (8.0 * ROOM_M)
        })
        .score("near", 1.5, |place| 20.0 / knowledge.mind.range_m(place.feet))
        .score("soon", 1.0, |place| 1.0 - (time_s(place) - first_s) / 60.0)
        // So that a second try goes elsewhere.
        .score("by lot", 0.7, |place| (place.feet.truncate().dot(lot) * 0.1).rem_euclid(1.0));
    *weighed = Some(stretches.clone());
    stretches.best().map(|(place, _)| place)
}

/// The middle of the stretch on which to catch an enemy.
pub fn stretch(foe: &Foe, knowledge: &Knowledge, weighed: &mut Weighed) -> Option<Place> {
    best_stretch(&Prospect::of(foe, knowledge)?, knowledge, weighed)
}

#[derive(Debug, Clone, Serialize)]
pub struct Ambush {
    pub stand: Stand,
    zone: DVec3,
    /// It gives up at this tick.
    last_tick: u64,
    is_sprung: bool,
}

impl Ambush {
    pub fn begin(knowledge: &Knowledge, weighed: &mut Weighed) -> Option<Self> {
        const MOST_ENTRIES: usize = 1200;
        const LEAD_UP_STEPS: usize = 20;
        let (foe, space, [_, far_m]) = (knowledge.quarry()?, knowledge.space(), knowledge.ranges_m());
        let prospect = Prospect::of(foe, knowledge)?;
        let zone = knowledge.directive.target().or_else(|| Some(best_stretch(&prospect, knowledge, weighed)?.feet))?;
        let step = prospect.passing(zone, knowledge)?;
        let (in_s, mark) = (prospect.0[step].1, knowledge.stage().eye_at(zone));
        let heading =
            |step: usize| (prospect.0[step].0 - prospect.0[step.saturating_sub(1)].0).truncate().normalize_or_zero();
        let lead_up = || (step.saturating_sub(LEAD_UP_STEPS)..step).map(|step| (prospect.0[step].0, heading(step)));
        let unseen = || lead_up().filter(|(feet, _)| feet.distance(zone) > ZONE_M + 1.0);
        let on_the_way_s = knowledge.mind.range_m(zone) / PACE_MPS;
        let eyes =
            [0.0, 0.5, 1.0].into_iter().filter_map(|share| prospect.in_s(share * on_the_way_s.min(in_s - SETTLING_S)));
        let watchers: Vec<Watcher> = eyes.map(|feet| Watcher { eye: body::eye(feet), facing: None }).collect();
        let approach =
            knowledge.approach(&watchers, MOST_ENTRIES, |feet| 2.0 * (feet.distance(zone) - 0.8 * far_m).max(0.0));
        let cosine = |feet: DVec3| heading(step).dot((feet - zone).truncate().normalize_or_zero());
        let is_wanted = |feet: DVec3| {
            (7.0..far_m).contains(&feet.distance(zone)) && lead_up().all(|(on, _)| on.distance(feet) > 4.0)
        };
        let is_noticed = |post: Post, (feet, heading): (DVec3, DVec2)| {
            heading.dot((post.place.feet - feet).truncate().normalize_or_zero()) > -0.2
                && post.pair.firing.share_seen(mark, body::eye(feet), space) > 0.0
        };
        let posts = approach
            .posts(mark, 500, is_wanted)
            .keep("reached in time", |post| post.reach.length_m / PACE_MPS + SETTLING_S < in_s)
            .keep("hidden from the way there", |post| !unseen().any(|on| is_noticed(post, on)))
            .score("shows little", 2.0, |Post { pair, .. }| 1.0 - pair.firing.share_seen(mark, mark, space))
            .score("sees the chest", 2.0, |post| f64::from(post.pair.firing.sees(mark - DVec3::Z * 0.4, space)))
            .score("sees the stretch", 2.0, |post| {
                let stretch = prospect.0[step.saturating_sub(2)..].iter().take(5);
                stretch.filter(|(feet, _)| post.pair.firing.sees(*feet + DVec3::Z * 1.2, space)).count() as f64 / 4.0
            })
            .score("in range", 2.0, |post| 0.6 * far_m / post.place.feet.distance(zone))
            .score("safe to reach", 4.0, |post| 1.0 / (1.0 + post.reach.exposed_m / 2.0));
        let posts = match knowledge.directive {
            Directive::BaseOfFire(_) => posts.score("ahead of it", 4.0, |post| cosine(post.place.feet)),
            _ => posts.score("at its side", 4.0, |post| 1.0 - (cosine(post.place.feet) + 0.2).abs()),
        };
        let stand = Stand::at_best(posts, &approach, knowledge, weighed)?;
        Some(Self { stand, zone, last_tick: knowledge.tick() + ticks(1.3 * in_s + 8.0), is_sprung: false })
    }

    pub fn act(&mut self, knowledge: &Knowledge) -> Result<Intent, Ending> {
        const TOO_NEAR_M: f64 = 8.0;
        let feet = knowledge.here.feet;
        let springs = |foe: &Foe| {
            let has_noticed = foe.cosine_to(feet) > 0.98 && foe.velocity_mps.length() < 0.5;
            let is_leaving = self.stand.has_arrived()
                && foe.feet.distance(self.zone) < 3.0 * ZONE_M
                && foe.velocity_mps.dot((foe.feet - self.zone).truncate()) > 0.0;
            foe.is_in_view
                && (foe.feet.distance(self.zone) < ZONE_M
                    || foe.feet.distance(feet) < TOO_NEAR_M
                    || has_noticed
                    || is_leaving)
        };
        self.is_sprung = self.is_sprung
            || knowledge.is_under_fire()
            || knowledge.has_heard_fire()
            || knowledge.enemies().any(springs);
        if self.is_sprung {
            return self.stand.act(Manner::default(), knowledge);
        } else if knowledge.tick() > self.last_tick {
            return Err(Ending::NoShow);
        }
        let manner = Manner { fire: Fire::Hold, patience_s: f64::INFINITY, follows: false, ..Manner::default() };
        Ok(Intent { sneaks: true, ..self.stand.act(manner, knowledge)? })
    }
}
