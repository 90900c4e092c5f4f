//! Slicing the pie: where an enemy is likely to come into view, a soldier slows down, faces it and leans out.
//!
//! It then sees a whole body while it shows only a head and a shoulder, and so notices first.

use defilade_nav::agent::body::{self, WALK_MPS};
use defilade_nav::agent::stance::{LEAN_M, Posture};
use defilade_nav::clock::ticks;
use glam::{DVec2, DVec3};
use serde::Serialize;

use crate::ai::squad::Status;
use crate::ai::{Intent, Knowledge, NavAgent};
use crate::planning::chest;

/// Cells count within this, and enemies whose places are known within the next.
const NEAR_M: f64 = 14.0;
const KNOWN_M: f64 = 35.0;
const CLOSING_M: f64 = 12.0;
const JUST_AHEAD_M: f64 = 2.0;
/// It takes care once this share of its team's belief is in the rooms nearby.
const LIKELY: f64 = 0.06;
/// Belief that is further above or below than this counts for this share, or a town of tall houses is crept through.
const LEVEL_M: f64 = 2.0;
const OTHER_STOREYS: f64 = 0.2;
const RUNNING_FIGHT_S: f64 = 90.0;
const STEP_M: f64 = 0.25;
/// It looks out from the points of its route that are so many steps ahead: where it is about to be, and further on.
const STEPS_AHEAD: [usize; 2] = [3, 10];
const CREEPING_MPS: f64 = 0.42;
/// What has just come into view takes about this long to notice.
const KEPT_S: f64 = 0.7;
/// It stops this long to turn and look at a place that comes into view over 60° off its aim.
const HALT_S: f64 = 0.9;
const FRONT_COSINE: f64 = 0.5;

#[derive(Debug, Clone, Copy, Serialize)]
struct Corner {
    watched: DVec3,
    lean: f64,
    until_tick: u64,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Corners {
    corner: Option<Corner>,
    creeps_until_tick: u64,
    halts_until_tick: u64,
    /// The hiding places that it has faced.
    faced: Vec<DVec3>,
    /// An enemy is likely to be within earshot of a run.
    pub is_quiet: bool,
    /// A friend is opening the way just ahead of it.
    is_second: bool,
}

/// The points indoors at which a chest may be, if one is likely to be at any.
fn hiding_places(knowledge: &Knowledge) -> Vec<DVec3> {
    // Against enemies who run about, creeping only leaves friends to fight alone.
    let is_running_fight = knowledge.memory.running_tick.is_some_and(|tick| knowledge.since_s(tick) < RUNNING_FIGHT_S);
    let Some(map) = knowledge.occupancy().filter(|_| !is_running_fight) else { return Vec::new() };
    let (stage, feet) = (knowledge.stage(), knowledge.here.feet);
    let graph = stage.tactical_graph();
    let is_near = |&number: &u32| {
        let place = graph.cell(number).place;
        map.is_unsearched(number) && place.feet.distance(feet) < NEAR_M && stage.building_of(place.area).is_some()
    };
    let near: Vec<u32> = graph.around(feet, NEAR_M).filter(is_near).collect();
    let is_level = |number: u32| (graph.cell(number).place.feet.z - feet.z).abs() < LEVEL_M;
    let weight = |number: u32| if is_level(number) { 1.0 } else { OTHER_STOREYS };
    let is_likely = near.iter().map(|&number| weight(number) * map.share(number)).sum::<f64>() > LIKELY;
    let corners = near.into_iter().filter(|_| is_likely).flat_map(|number| graph.cell(number).corners);
    corners.map(|corner| chest(corner.as_dvec3(), Posture::Stand)).collect()
}

/// The points of its route from which it will soon look out.
fn points_ahead(goal: DVec3, nav: &NavAgent, feet: DVec3) -> [DVec3; 2] {
    let route: Vec<DVec3> = nav.path_ahead(STEP_M).skip_while(|it| it.distance(feet) > 0.6).take(16).collect();
    let nearest = (0..route.len()).min_by_key(|&step| route[step].distance(feet).to_bits()).unwrap_or(0);
    STEPS_AHEAD.map(|steps| route.get(nearest + steps).or(route.last()).copied().unwrap_or(goal))
}

/// The way to look from `feet`: at those of the suspects in view from there that lie nearest to its aim.
fn way_to_watch(suspects: &[DVec3], feet: DVec3, knowledge: &Knowledge) -> Option<DVec2> {
    let (gaze, facing) = (knowledge.space().gaze(body::eye(feet)), knowledge.mind.body.aim.direction().truncate());
    let seen = suspects.iter().filter(|&&chest| gaze.sees(chest));
    let ways: Vec<DVec2> = seen.map(|&chest| (chest - feet).truncate().normalize_or_zero()).collect();
    let first = *ways.iter().max_by(|a, b| a.dot(facing).total_cmp(&b.dot(facing)))?;
    ways.into_iter().filter(|way| way.dot(first) > 0.7).sum::<DVec2>().try_normalize()
}

impl Corners {
    /// Takes out the suspects that are already in a clear line, and gives the nearest that it has yet to face.
    fn take_open(&mut self, suspects: &mut Vec<DVec3>, knowledge: &Knowledge) -> Option<DVec3> {
        let (body, feet) = (knowledge.mind.body, knowledge.here.feet);
        let (gaze, facing) = (knowledge.space().gaze(body.eye()), body.aim.direction().truncate());
        self.faced.retain(|chest| suspects.contains(chest));
        let open = suspects.extract_if(.., |chest| gaze.sees(*chest));
        let new = open.filter(|chest| !self.faced.contains(chest) && chest.distance(feet) > 1.0);
        let (in_front, behind): (Vec<DVec3>, Vec<DVec3>) =
            new.partition(|&chest| (chest - feet).truncate().normalize_or_zero().dot(facing) > FRONT_COSINE);
        self.faced.extend(in_front);
        behind.into_iter().min_by_key(|chest| chest.distance(feet).to_bits())
    }

    fn review(&mut self, intent: &Intent, goal: DVec3, nav: &NavAgent, knowledge: &Knowledge) {
        let (feet, tick, mut suspects) = (knowledge.here.feet, knowledge.tick(), hiding_places(knowledge));
        self.is_quiet = !suspects.is_empty();
        // A course already keeps out of the sight of those who are known, except as it closes with one.
        let foes = knowledge.enemies().filter(|foe| {
            (intent.course.is_none() || knowledge.mind.range_m(foe.feet) < CLOSING_M) && !foe.is_on_the_move(knowledge)
        });
        suspects.extend(foes.map(|foe| foe.feet + DVec3::Z).filter(|chest| chest.distance(feet) < KNOWN_M));
        if suspects.is_empty() {
            return;
        }
        let behind = self.take_open(&mut suspects, knowledge);
        if tick < self.halts_until_tick {
            return;
        }
        let (ahead, way_to) = (points_ahead(goal, nav, feet), |to: DVec3| (to - feet).truncate().normalize_or_zero());
        let is_ahead = |mate: &Status| {
            let is_busy = mate.velocity_mps.length() > 0.1 || mate.entry.is_some();
            is_busy && mate.feet.distance(ahead[1]) < feet.distance(ahead[1]).min(JUST_AHEAD_M) - 0.3
        };
        let has_a_part = knowledge.net.status(knowledge.id()).is_some_and(|own| own.entry.is_some());
        self.is_second = !has_a_part && knowledge.mates().any(is_ahead);
        // In a doorway two corners come into view at once, and one of them is behind it.
        if let Some(chest) = behind {
            let until_tick = tick + ticks(HALT_S * knowledge.patience());
            self.halts_until_tick = until_tick;
            self.creeps_until_tick = until_tick;
            self.faced.push(chest);
            let lean = way_to(chest).perp_dot(way_to(ahead[0])).signum();
            self.corner = Some(Corner { watched: chest, lean, until_tick });
            return;
        }
        let until_tick = tick + ticks(KEPT_S);
        let soon = way_to_watch(&suspects, ahead[0], knowledge).map(|way| (way, ahead[0]));
        if soon.is_some() {
            self.creeps_until_tick = until_tick;
        }
        let later = || Some((way_to_watch(&suspects, ahead[1], knowledge)?, ahead[1]));
        if let Some((way, from)) = soon.or_else(|| (tick >= self.creeps_until_tick).then(later)?) {
            let aside = way.perp_dot(way_to(from));
            let lean = if aside.abs() > 0.1 { aside.signum() } else { self.corner.map_or(0.0, |it| it.lean) };
            // Leaning towards one door may put its head in view of another.
            let head =
                knowledge.space().gaze(body::eye(feet) + (way.perp() * lean * LEAN_M + way_to(from) * 0.2).extend(0.0));
            let is_risky = suspects.iter().any(|&chest| way_to(chest).dot(way) < FRONT_COSINE && head.sees(chest));
            let lean = if is_risky { 0.0 } else { lean };
            self.corner = Some(Corner { watched: body::eye(feet) + (way * NEAR_M).extend(-1.0), lean, until_tick });
        }
    }

    /// One who leans out and finds an enemy fires as it is, since any step would show more of it or spoil its aim.
    fn fire_from_lean(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        let (body, corner) = (knowledge.mind.body, self.corner.as_mut()?);
        let foe = knowledge.quarry().filter(|foe| foe.is_in_view && knowledge.mind.range_m(foe.feet) < KNOWN_M)?;
        body.kit.held().filter(|arm| arm.loaded > 0 && !arm.is_jammed && arm.weapon.grenade.is_none())?;
        let has_fired = knowledge.fired_tick().is_some_and(|tick| knowledge.since_s(tick) < 1.0);
        (has_fired || foe.watched_s(knowledge) < 1.0).then_some(())?;
        corner.until_tick = knowledge.tick() + 1;
        Some(Intent { lean: body.stance.lean, ..Intent::staying(body.stance.posture) })
    }

    /// The intent, with the care that the way ahead calls for.
    pub fn open(&mut self, intent: Intent, nav: &NavAgent, knowledge: &Knowledge) -> Intent {
        if let Some(intent) = self.fire_from_lean(knowledge) {
            return intent;
        }
        // A blast shakes it too, but is no reason to hurry.
        let is_shot_at = knowledge.is_shot_at() && knowledge.is_outdoors();
        let is_free = intent.opens_corners && !is_shot_at && !nav.is_committed();
        let Some(goal) = intent.goal.filter(|_| is_free) else {
            *self = Self::default();
            return intent;
        };
        self.corner.take_if(|corner| knowledge.tick() >= corner.until_tick);
        if knowledge.is_looking() {
            self.review(&intent, goal.feet, nav, knowledge);
        }
        match self.corner {
            Some(Corner { watched, lean, .. }) if knowledge.tick() < self.creeps_until_tick => {
                let stays_back = intent.stays_back || self.is_second;
                let goal = intent.goal.filter(|_| knowledge.tick() >= self.halts_until_tick && !stays_back);
                let lean = if stays_back { 0.0 } else { lean };
                Intent { look: Some(watched), lean, max_mps: Some(CREEPING_MPS / knowledge.patience()), goal, ..intent }
            }
            Some(Corner { watched, .. }) => Intent { look: Some(watched), max_mps: Some(WALK_MPS), ..intent },
            None if self.is_quiet => Intent { max_mps: Some(WALK_MPS), ..intent },
            None => intent,
        }
    }
}
