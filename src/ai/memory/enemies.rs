//! Where a soldier takes its enemies to be, from what it has seen, heard, felt and been told.

use defilade_nav::agent::body::{self, EYE_M};
use defilade_nav::clock::{seconds, ticks};
use defilade_nav::collision::Mask;
use defilade_nav::math::square;
use defilade_nav::mesh::Place;
use glam::{DVec2, DVec3};
use serde::Serialize;

use super::grenades::LiveGrenades;
use super::occupancy::Lead;
use crate::ai::squad::Call;
use crate::ai::{Itinerary, Knowledge, Mind};
use crate::planning::Stage;
use crate::world::{BodyId, Contact, Hurt, Sound, SoundKind, Team};

const MAX_FOES: usize = 48;
/// How long an enemy is remembered: one who was seen, and one who was only heard.
const SEEN_KEPT_S: f64 = 60.0;
const HEARD_KEPT_S: f64 = 20.0;
/// After this long with no sign of an enemy, it can be taken by surprise.
const WARY_S: f64 = 20.0;
const REPORT_EVERY_S: f64 = 1.0;

/// An enemy, as a soldier believes it to be.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Foe {
    /// `None` for one who has only been heard, or guessed at.
    pub id: Option<BodyId>,
    /// Where it stands.
    pub feet: DVec3,
    /// Where its eyes are.
    pub eye: DVec3,
    /// The way that it faced, if that is known.
    pub facing: Option<DVec2>,
    /// How it was moving.
    pub velocity_mps: DVec2,
    /// How far off `feet` may have been.
    pub doubt_m: f64,
    /// When this was learnt.
    pub tick: u64,
    /// Whether the soldier sees it now.
    pub is_in_view: bool,
    /// Tells it from the others for as long as it is remembered.
    pub(crate) key: u32,
    /// When it was last known to leave a place.
    pub moved_tick: u64,
    /// The place to which it came.
    anchor: DVec3,
    /// When it last came into view, and when it was last in view.
    viewed_ticks: [u64; 2],
    /// Nothing has been learnt of it since the briefing.
    pub(crate) is_briefed: bool,
    /// It was looked for and did not show.
    pub(crate) is_lost: bool,
    pub(crate) itinerary: Option<Itinerary>,
    shared_tick: Option<u64>,
}

impl Foe {
    fn at(feet: DVec3, doubt_m: f64, tick: u64) -> Self {
        Self {
            id: None,
            feet,
            eye: body::eye(feet),
            facing: None,
            velocity_mps: DVec2::ZERO,
            doubt_m,
            tick,
            is_in_view: false,
            key: 0,
            moved_tick: tick,
            anchor: feet,
            viewed_ticks: [0; 2],
            is_briefed: false,
            is_lost: false,
            itinerary: None,
            shared_tick: None,
        }
    }

    /// Somebody is said to start about here.
    pub(crate) fn rumoured(feet: DVec3) -> Self {
        Self { is_briefed: true, ..Self::at(feet, 5.0, 0) }
    }

    pub(crate) fn briefed(id: BodyId, feet: DVec3, eye: DVec3, yaw_rad: f64) -> Self {
        Self { id: Some(id), eye, facing: Some(DVec2::from_angle(yaw_rad)), doubt_m: 0.0, ..Self::rumoured(feet) }
    }

    /// Whether its place is known well enough to take cover from it and aim at it. A rumour of one who stays is.
    pub fn is_placed(&self, knowledge: &Knowledge) -> bool {
        let keeps_s = if self.velocity_mps.length() > 1.0 { 2.0 } else { 30.0 };
        let is_kept = if self.is_briefed { self.itinerary.is_none() } else { knowledge.since_s(self.tick) < keeps_s };
        is_kept && !self.is_lost && (self.doubt_m < 2.5 || self.is_briefed)
    }

    /// How long it has been in view.
    pub(crate) fn watched_s(&self, knowledge: &Knowledge) -> f64 {
        if self.is_in_view { knowledge.since_s(self.viewed_ticks[0]) } else { 0.0 }
    }

    /// It has not been seen to stop anywhere.
    pub(crate) fn is_on_the_move(&self, knowledge: &Knowledge) -> bool {
        !self.is_briefed && (self.velocity_mps.length() > 1.0 || knowledge.since_s(self.moved_tick) < 1.5)
    }

    /// The cosine of the angle by which a point lies off its facing; 1 if that is not known.
    pub fn cosine_to(&self, point: DVec3) -> f64 {
        self.facing.map_or(1.0, |facing| facing.dot((point - self.feet).truncate().normalize_or_zero()))
    }

    fn move_to(&mut self, feet: DVec3, eye: DVec3, doubt_m: f64, tick: u64) {
        if feet.distance(self.anchor) > 2.0 + doubt_m {
            (self.anchor, self.moved_tick) = (feet, tick);
        }
        (self.feet, self.eye, self.doubt_m, self.tick) = (feet, eye, doubt_m, tick);
        (self.is_briefed, self.is_lost) = (false, false);
    }

    fn spread_m(&self, tick: u64) -> f64 {
        libm::hypot(self.doubt_m, (0.7 + self.velocity_mps.length()) * seconds(tick - self.tick).min(10.0))
    }
}

/// The nearest ground to a point that may be well off it.
pub fn ground_by(stage: &Stage, point: DVec3) -> Option<Place> {
    const FURTHEST_M: f64 = 6.0;
    let nav = &stage.nav;
    nav.snap(point).filter(|place| nav.is_ground(place.area)).or_else(|| {
        let near = nav.ground_near(point, FURTHEST_M).map(|id| nav.nearest_on(id, point));
        near.min_by_key(|place| place.feet.distance(point).to_bits())
    })
}

#[derive(bevy::ecs::component::Component, Debug, Clone, Default, Serialize)]
pub struct EnemyMemory {
    /// What it has just learnt that its friends should be told.
    pub news: Vec<Call>,
    /// What it has yet to add to its team's occupancy map.
    pub leads: Vec<Lead>,
    pub foes: Vec<Foe>,
    /// The key of the one that matters most.
    pub quarry: Option<u32>,
    pub grenades: LiveGrenades,
    /// Percepts from before this have been taken in.
    pub heeded_tick: u64,
    /// When an enemy was last seen, heard firing nearby or told of.
    pub contact_tick: Option<u64>,
    pub gunfire_tick: Option<u64>,
    /// When it last knew of an enemy who was running, and so not lying in wait.
    pub running_tick: Option<u64>,
    /// When it was last fired on with no warning.
    pub startled_tick: Option<u64>,
    /// When it learnt of the last few enemies who were put out of the fight.
    pub downed_ticks: Vec<u64>,
    last_key: u32,
}

impl EnemyMemory {
    pub fn of(briefed: &[Foe]) -> Self {
        let mut memory = Self::default();
        briefed.iter().for_each(|foe| _ = memory.add(foe.clone()));
        memory
    }

    fn add(&mut self, foe: Foe) -> usize {
        if self.foes.len() == MAX_FOES {
            let oldest = (0..MAX_FOES).min_by_key(|&index| self.foes[index].tick);
            self.foes.remove(oldest.unwrap_or(0));
        }
        self.last_key += 1;
        self.foes.push(Foe { key: self.last_key, ..foe });
        self.foes.len() - 1
    }

    pub fn foe_mut(&mut self, key: u32) -> Option<&mut Foe> {
        self.foes.iter_mut().find(|foe| foe.key == key)
    }

    /// Forgets some enemies, and leaves the ground about them to be searched.
    pub fn give_up(&mut self, is_gone: impl Fn(&Foe) -> bool) {
        let gone = self.foes.extract_if(.., |foe| is_gone(foe));
        self.leads.extend(gone.map(|foe| Lead::Lost(foe.feet, foe.tick)));
    }

    /// Those who were said to be on their way can no longer be counted on to keep to it.
    pub fn stop_expecting(&mut self) {
        for foe in self.foes.iter_mut().filter(|foe| foe.itinerary.is_some()) {
            (foe.itinerary, foe.is_lost) = (None, foe.is_briefed);
        }
    }

    /// One who is now known by sight takes the place of the guesses that it explains.
    fn identify(&mut self, id: BodyId, feet: DVec3, tick: u64) -> &mut Foe {
        let is_explained = |foe: &Foe| {
            foe.id.is_none()
                && (foe.feet.distance(feet) < 3.0 + 2.0 * foe.spread_m(tick)
                    || foe.is_briefed && foe.itinerary.is_some())
        };
        let known = self.foes.iter().position(|foe| foe.id == Some(id));
        let index =
            known.or(self.foes.iter().position(is_explained)).unwrap_or_else(|| self.add(Foe::at(feet, 0.0, tick)));
        let key = self.foes[index].key;
        self.foes[index].id = Some(id);
        self.foes.retain(|foe| !is_explained(foe));
        self.contact_tick = Some(tick);
        let index = self.foes.iter().position(|foe| foe.key == key).unwrap_or(0);
        &mut self.foes[index]
    }

    /// Tells whether it knew of that enemy.
    fn strike_off(&mut self, id: BodyId, tick: u64) -> bool {
        const MAX_DOWNED: usize = 4;
        let known = self.foes.extract_if(.., |foe| foe.id == Some(id) && !foe.is_in_view).last();
        if let Some(foe) = &known {
            self.leads.push(Lead::Downed(foe.feet));
            self.downed_ticks.truncate(MAX_DOWNED - 1);
            self.downed_ticks.insert(0, tick);
        }
        known.is_some()
    }

    /// Gives what is worth telling of it.
    fn see(&mut self, contact: &Contact, tick: u64) -> Option<Call> {
        let Contact { id, feet, aim, .. } = *contact;
        if !contact.is_in_play() {
            return self.strike_off(id, tick).then_some(Call::Down(id));
        }
        let (foe, eye) = (self.identify(id, feet, tick), feet + contact.stance.eye_offset(aim.yaw_rad));
        foe.move_to(feet, eye, 0.0, tick);
        (foe.facing, foe.velocity_mps) = (Some(DVec2::from_angle(aim.yaw_rad)), contact.velocity_mps.truncate());
        let [first, last] = foe.viewed_ticks;
        (foe.is_in_view, foe.viewed_ticks) =
            (true, [if last > 0 && tick < last + ticks(0.3) { first } else { tick }, tick]);
        let is_due = foe.shared_tick.is_none_or(|shared| tick >= shared + ticks(REPORT_EVERY_S));
        is_due.then(|| foe.shared_tick = Some(tick)).map(|()| Call::Contact { id, feet, eye, yaw_rad: aim.yaw_rad })
    }

    /// A guess at where somebody is moves the nearest belief that it fits, by as much as it is the surer.
    fn guess(&mut self, point: DVec3, error_m: f64, mind: Mind) {
        let (tick, stage) = (mind.clock.tick, mind.world_query.stage);
        let is_seen = self.foes.iter().any(|foe| foe.is_in_view && foe.feet.distance(point) < 1.0 + 2.0 * error_m);
        self.leads.extend((!is_seen).then_some(Lead::Sensed(point, error_m)));
        let misfit = |foe: &Foe| foe.feet.distance(point) / (1.0 + libm::hypot(foe.spread_m(tick), error_m));
        let fitting = self.foes.iter_mut().filter(|foe| misfit(foe) < 2.5).min_by_key(|foe| misfit(foe).to_bits());
        match fitting {
            Some(foe) if foe.is_in_view => {}
            // It is where it was thought to be, which is known more exactly than any ear could tell.
            Some(foe)
                if foe.doubt_m < 1.0
                    && foe.velocity_mps.length() < 1.0
                    && foe.feet.distance(point) < 1.0 + 2.0 * error_m =>
            {
                foe.move_to(foe.feet, foe.eye, foe.doubt_m, tick);
            }
            Some(foe) => {
                let gain = square(foe.spread_m(tick)) / (square(foe.spread_m(tick)) + square(error_m));
                if let Some(place) = ground_by(stage, foe.feet.lerp(point, gain)) {
                    foe.move_to(place.feet, stage.eye_at(place.feet), error_m * gain.sqrt(), tick);
                    foe.facing = None;
                }
            }
            None => _ = ground_by(stage, point).map(|place| self.add(Foe::at(place.feet, error_m, tick))),
        }
    }

    fn hear(&mut self, sound: &Sound, mind: Mind) {
        const NEAR_M: f64 = 40.0;
        let (range_m, is_step) = (mind.range_m(sound.position), sound.kind == SoundKind::Step);
        if range_m < NEAR_M {
            self.contact_tick = Some(sound.tick);
        }
        self.guess(sound.position - DVec3::Z * if is_step { 0.3 } else { 1.2 }, 0.2 + 0.09 * range_m, mind);
    }

    fn feel(&mut self, hurt: Hurt, mind: Mind) {
        const DEFAULT_M: f64 = 25.0;
        let eye = mind.body.eye();
        self.contact_tick = Some(hurt.tick);
        if !self.foes.iter().any(|foe| (foe.eye - eye).normalize_or_zero().dot(hurt.from) > 0.9) {
            let way = hurt.from * DEFAULT_M;
            let share = mind.world_query.space().free_share(eye, eye + way, Mask::SIGHT);
            self.guess(eye + way * share * 0.9 - DVec3::Z * EYE_M, 5.0, mind);
        }
    }

    pub fn be_told(&mut self, call: Call, mind: Mind) {
        let tick = mind.clock.tick;
        match call {
            Call::Contact { id, feet, eye, yaw_rad } if mind.percepts.contact(id).is_none_or(|it| it.is_in_play()) => {
                let foe = self.identify(id, feet, tick);
                foe.shared_tick = Some(tick);
                if !foe.is_in_view {
                    let (gone, since_s) = ((feet - foe.feet).truncate(), seconds(tick - foe.tick));
                    foe.velocity_mps =
                        if foe.doubt_m == 0.0 && since_s < 3.0 { gone / since_s.max(0.5) } else { DVec2::ZERO };
                    foe.move_to(feet, eye, 0.0, tick);
                    foe.facing = Some(DVec2::from_angle(yaw_rad));
                }
            }
            Call::Down(id) => _ = self.strike_off(id, tick),
            Call::Grenade(point) => self.grenades.hear_of(point, tick),
            _ => {}
        }
    }

    /// An order against a point says that somebody is there, or will be.
    pub fn suspect(&mut self, point: DVec3, mind: Mind) {
        if !self.foes.iter().any(|foe| foe.itinerary.is_some() || foe.feet.distance(point) < 6.0 && !foe.is_lost) {
            _ = ground_by(mind.world_query.stage, point)
                .map(|place| self.add(Foe::at(place.feet, 1.0, mind.clock.tick)));
        }
    }

    /// Takes in what the senses have brought since it last did, and gives what is worth telling.
    pub fn update(&mut self, mind: Mind) -> Vec<Call> {
        let (tick, percepts, since) = (mind.clock.tick, mind.percepts, self.heeded_tick);
        let was_calm = self.contact_tick.is_none_or(|contact| tick > contact + ticks(WARY_S));
        self.foes.iter_mut().for_each(|foe| foe.is_in_view = false);
        let seen =
            percepts.contacts.iter().filter(|it| it.is_in_view && ![mind.body.team, Team::CIVILIAN].contains(&it.team));
        let mut calls: Vec<Call> = seen.filter_map(|contact| self.see(contact, tick)).collect();
        let gives_away =
            |kind| matches!(kind, SoundKind::Step | SoundKind::Shot | SoundKind::Handling | SoundKind::Gasp);
        for sound in percepts.sounds.iter().filter(|it| it.tick >= since && !it.is_friendly && gives_away(it.kind)) {
            self.hear(sound, mind);
        }
        percepts.hurt.filter(|hurt| hurt.tick >= since).into_iter().for_each(|hurt| self.feel(hurt, mind));
        let is_fired_on = percepts.hurt.is_some_and(|hurt| hurt.tick >= since) || mind.body.condition.suppression > 0.0;
        if was_calm && is_fired_on && !self.foes.iter().any(|foe| foe.is_in_view) {
            (self.startled_tick, self.contact_tick) = (Some(tick), Some(tick));
        }
        let runners = self.foes.iter().filter(|foe| !foe.is_briefed && foe.velocity_mps.length() > 0.6 * body::RUN_MPS);
        self.running_tick = runners.map(|foe| foe.tick).chain(self.running_tick).max();
        calls.extend(self.grenades.watch(mind));
        let shots = percepts.sounds.iter().filter(|sound| sound.kind == SoundKind::Shot).map(|sound| sound.tick);
        self.gunfire_tick = shots.chain(mind.body.hands.fired_tick).chain(self.gunfire_tick).max();
        if self.gunfire_tick.is_some_and(|fired| fired >= since) {
            self.stop_expecting();
        }
        self.give_up(|foe| {
            let (age_s, kept_s) = (seconds(tick - foe.tick), if foe.id.is_some() { SEEN_KEPT_S } else { HEARD_KEPT_S });
            !foe.is_briefed && age_s >= kept_s || age_s >= 1.0 && mind.range_m(foe.feet) <= 1.5
        });
        self.heeded_tick = tick;
        calls
    }

    /// The near, the fresh and those in view come first, and the last one keeps a lead.
    /// With `targets` to go for, it leaves rumours of others for later unless it comes near them.
    pub fn choose_quarry(&mut self, mind: Mind, ordered: Option<DVec3>, targets: &[Place]) {
        const NEAR_M: f64 = 15.0;
        let is_due = |foe: &&Foe| {
            let is_near = |point: DVec3| point.distance(foe.feet) < NEAR_M;
            let places = targets.iter().map(|target| target.feet).chain(ordered).chain([mind.body.motion.feet]);
            targets.is_empty() || !foe.is_briefed || places.into_iter().any(is_near)
        };
        let remoteness_m = |foe: &Foe| {
            let stale_m = 2.0 * seconds(mind.clock.tick - foe.tick).min(15.0) + 15.0 * f64::from(foe.is_lost);
            let leads_m = 40.0 * f64::from(foe.is_in_view)
                + 8.0 * f64::from(Some(foe.key) == self.quarry)
                + 25.0 * f64::from(ordered.is_some_and(|point| point.distance(foe.feet) < 6.0));
            mind.range_m(foe.feet) + stale_m - leads_m
        };
        self.quarry = self
            .foes
            .iter()
            .filter(is_due)
            .min_by(|a, b| remoteness_m(a).total_cmp(&remoteness_m(b)))
            .map(|foe| foe.key);
    }
}
