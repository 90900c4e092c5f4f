//! Seeing and noticing other bodies.

use std::f64::consts::PI;

use bevy::ecs::prelude::*;
use defilade_nav::agent::body::ELBOW_ROOM_M;
use defilade_nav::clock::{TICK_S, ticks};
use glam::DVec3;
use rand::RngExt;
use serde::Serialize;

use super::{Contact, Percepts, Sensors, WorldQuery};
use crate::combat::perception::{FORGET_S, Glimpse, LOOK_EVERY_TICKS, REACTION_S, REACTION_SPREAD, SIGHT_RANGE_M};
use crate::world::{Body, BodyId, Clock, Roster, Team};

/// A body that has fired stands out for this long.
const FLASH_S: f64 = 0.5;
/// One who is this near is felt, whichever way the observer faces.
const TOUCH_M: f64 = ELBOW_ROOM_M + 0.15;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Eyesight {
    /// The cosine of half the field of view, which is a cone about the aim.
    rim_cosine: f64,
    pub range_m: f64,
}

impl Default for Eyesight {
    fn default() -> Self {
        Self::new(Self::FIELD_OF_VIEW_DEG, SIGHT_RANGE_M)
    }
}

impl Eyesight {
    pub const FIELD_OF_VIEW_DEG: f64 = 160.0;

    pub fn new(field_of_view_deg: f64, range_m: f64) -> Self {
        Self { rim_cosine: libm::cos((field_of_view_deg.to_radians() / 2.0).min(PI)), range_m }
    }

    pub fn half_angle_rad(&self) -> f64 {
        libm::acos(self.rim_cosine)
    }

    pub fn all_round(self) -> Self {
        Self::new(360.0, self.range_m)
    }

    /// From 0 straight ahead to 1 at the rim of the field; `None` out of it. Who watches all round has no rim.
    pub fn off_centre(&self, facing: DVec3, offset: DVec3) -> Option<f64> {
        let (direction, range_m) = offset.normalize_and_length();
        let off_centre =
            if self.rim_cosine == -1.0 { 0.0 } else { (1.0 - facing.dot(direction)) / (1.0 - self.rim_cosine) };
        (range_m <= self.range_m && off_centre <= 1.0).then_some(off_centre)
    }
}

#[derive(Component, Debug, Clone, Serialize)]
pub struct Senses {
    reaction_s: f64,
    /// For each body by id: rises while it is in view, and at 1 it is noticed.
    awareness: Vec<f64>,
    /// For each body by id, the brush that last hid it, which most often still does. It only saves time.
    #[serde(skip)]
    occluders: Vec<Option<usize>>,
}

impl Senses {
    /// `skill` is the factor on its time to notice.
    pub fn new(clock: &Clock, id: BodyId, skill: f64) -> Self {
        let share = 1.0 + clock.stream("reaction", id).random_range(-REACTION_SPREAD..REACTION_SPREAD);
        Self { reaction_s: REACTION_S * share * skill, awareness: Vec::new(), occluders: Vec::new() }
    }
}

/// How `other` appears, and the best point of it to shoot at.
fn glimpse(
    own: &Body,
    (eye, facing): (DVec3, DVec3),
    (other, occluder): (&Body, &mut Option<usize>),
    world_query: &WorldQuery,
    clock: &Clock,
) -> Option<(Glimpse, DVec3)> {
    let offset = other.motion.feet + DVec3::Z * 0.7 * other.stance.height_m - eye;
    let is_touching = own.motion.feet.distance_squared(other.motion.feet) < TOUCH_M * TOUCH_M;
    let off_centre = own.eyesight.off_centre(facing, offset).or(is_touching.then_some(1.0))?;
    let gaze = world_query.space().gaze(eye).suspecting(*occluder);
    let marks = other.silhouette().marks(eye).into_iter();
    let mut points = marks.filter(|&(point, _)| gaze.sees(point) && world_query.is_unscreened(eye, point));
    let best = points.next();
    *occluder = gaze.last_occluder();
    let (best_point, best_share) = best?;
    let glimpse = Glimpse {
        range_m: offset.length(),
        visible_share: (best_share + points.map(|(_, share)| share).sum::<f64>()).min(1.0),
        height_m: other.stance.height_m,
        speed_mps: other.motion.velocity_mps.length(),
        is_firing: other.hands.fired_tick.is_some_and(|tick| clock.tick - tick < ticks(FLASH_S)),
        off_centre,
    };
    Some((glimpse, best_point))
}

pub fn look(
    (clock, roster, sensors): (Res<Clock>, Res<Roster>, Sensors),
    mut observers: Query<(&BodyId, &Body, &mut Senses, &mut Percepts)>,
    bodies: Query<(&BodyId, &Body)>,
) {
    const SINCE_LOOK_S: f64 = LOOK_EVERY_TICKS as f64 * TICK_S;
    let world_query = sensors.world_query();
    for (&own_id, own, mut senses, mut percepts) in &mut observers {
        if !clock.is_due(own_id, LOOK_EVERY_TICKS) {
            continue;
        }
        percepts.age(&clock);
        percepts.contacts.retain(|contact| contact.team != Team::CIVILIAN);
        percepts.contacts.iter_mut().for_each(|contact| contact.is_in_view = false);
        if !own.is_alive() || own.condition.is_stunned() {
            senses.awareness.clear();
            continue;
        }

        let (view, reaction_s) = ((own.eye(), own.aim.direction()), senses.reaction_s * own.condition.slowness());
        for (&id, other) in bodies.iter_many(&roster.soldiers).filter(|(id, other)| **id != own_id && !other.is_absent)
        {
            let known = senses.awareness.len().max(id.index() + 1);
            senses.awareness.resize(known, 0.0);
            senses.occluders.resize(known, None);
            let seen = glimpse(own, view, (other, &mut senses.occluders[id.index()]), &world_query, &clock);
            let gain = match seen {
                // A soldier knows its own team at a glance.
                Some(_) if other.team == own.team => 1.0,
                Some((glimpse, _)) => SINCE_LOOK_S / (reaction_s * glimpse.obscurity()),
                None => -SINCE_LOOK_S / FORGET_S,
            };
            let awareness = &mut senses.awareness[id.index()];
            *awareness = (*awareness + gain).clamp(0.0, 1.0);
            if let Some(seen) = seen.filter(|_| *awareness >= 1.0) {
                percepts.see(Contact::of(id, other, seen, &clock));
            }
        }
        for id in nearest_civilians(own, &world_query) {
            let Ok((_, other)) = bodies.get(roster.all[id.index()]) else { continue };
            if let Some(seen) = glimpse(own, view, (other, &mut None), &world_query, &clock) {
                percepts.see(Contact::of(id, other, seen, &clock));
            }
        }
    }
}

/// Of a crowd, a soldier attends to the nearest few in its field of view.
fn nearest_civilians(own: &Body, world_query: &WorldQuery) -> Vec<BodyId> {
    const MAX_COUNT: usize = 64;
    const RANGE_M: f64 = 60.0;
    let (eye, facing, mut near) = (own.eye(), own.aim.direction(), Vec::new());
    if world_query.pedestrian_mesh().is_some() {
        world_query.proximity.visit_near(eye, RANGE_M, |person| {
            let offset = person.feet + DVec3::Z - eye;
            if person.team == Team::CIVILIAN && own.eyesight.off_centre(facing, offset).is_some() {
                // Those on other storeys are most often hidden.
                near.push(((offset * DVec3::new(1.0, 1.0, 8.0)).length_squared().to_bits(), person.id));
            }
        });
    }
    if near.len() > MAX_COUNT {
        near.select_nth_unstable(MAX_COUNT);
    }
    near.into_iter().take(MAX_COUNT).map(|(_, id)| id).collect()
}

impl Contact {
    fn of(id: BodyId, other: &Body, (glimpse, visible_point): (Glimpse, DVec3), clock: &Clock) -> Self {
        Self {
            id,
            team: other.team,
            feet: other.motion.feet,
            velocity_mps: other.motion.velocity_mps,
            aim: other.aim,
            stance: other.stance,
            health: other.condition.health,
            has_surrendered: other.has_surrendered,
            weapon: other.kit.held().map(|arm| arm.weapon.clone()),
            visible_point,
            visible_share: glimpse.visible_share,
            seen_tick: clock.tick,
            is_in_view: true,
        }
    }
}
