//! Choosing a target, turning onto it, leading it and firing, as well as a person can.

use glam::{DVec2, DVec3};
use serde::Serialize;

use super::journal::Decision;
use super::{Journal, Mind};
use crate::random;
use crate::sim::{BodyId, Command, Contact, Trigger};
use crate::soldier::aim::{self, Aim, TURN_RAD_PER_S};
use crate::soldier::{TICK_S, ballistics, seconds, ticks};

/// Fire is held while a friend is this near the line of it.
const FRIEND_CLEARANCE_M: f64 = 0.6;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Gunner {
    /// Where it means to aim; a shot strays from this by the tracking error.
    intent: Option<Aim>,
    target: Option<BodyId>,
    next_shot_tick: u64,
}

impl Gunner {
    /// Turns no faster than a person does, and tells whether the aim is there.
    pub fn turn_towards(&mut self, wanted: Aim, mind: Mind, command: &mut Command) -> bool {
        let from = self.intent.unwrap_or(mind.body.aim);
        let (turn, most_rad) = (from.turn_to(wanted), TURN_RAD_PER_S * TICK_S);
        self.intent = Some(from.turned(DVec2::ZERO.move_towards(turn, most_rad)));
        command.aim = self.intent;
        turn.length() <= most_rad
    }

    pub fn has_aimed(&self) -> bool {
        self.intent.is_some()
    }

    /// Looks the way that the command moves.
    pub fn face_ahead(&mut self, mind: Mind, command: &mut Command) {
        if command.movement != DVec2::ZERO {
            self.turn_towards(Aim { yaw_rad: command.movement.to_angle(), pitch_rad: 0.0 }, mind, command);
        }
    }

    /// Keeps to its target while that is in view, and otherwise takes the nearest enemy.
    pub fn choose<'a>(&mut self, mind: Mind<'a>, journal: &mut Journal) -> Option<&'a Contact> {
        let enemies = || mind.enemies().filter(|contact| contact.is_in_view);
        let nearest = || enemies().min_by(|a, b| mind.range_m(a.feet).total_cmp(&mind.range_m(b.feet)));
        let target = enemies().find(|contact| Some(contact.id) == self.target).or_else(nearest);
        if target.map(|contact| contact.id) != self.target {
            self.target = target.map(|contact| contact.id);
            journal.record(mind, || Decision {
                choice: target.map_or("cease fire".to_owned(), |contact| format!("fire at body {}", contact.id.0)),
                reason: if target.is_some() { "it is the nearest enemy in view" } else { "no enemy is in view" },
                options: enemies()
                    .map(|contact| (format!("body {}", contact.id.0), mind.range_m(contact.feet)))
                    .collect(),
            });
        }
        target
    }

    /// Where the target should be by now, and the aim that would hit it.
    pub fn solution(target: &Contact, mind: Mind) -> (DVec3, Aim) {
        let (eye, velocity_mps) = (mind.body.eye(), if target.is_in_view { target.velocity_mps } else { DVec3::ZERO });
        let weapon = mind.body.kit.held().map(|arm| &arm.weapon);
        // A grenade that misses the feet still bursts beside them.
        let point =
            if weapon.is_some_and(|weapon| weapon.grenade.is_some()) { target.feet } else { target.visible_point };
        let expected = point + velocity_mps * seconds(mind.clock.tick - target.seen_tick);
        (
            expected,
            weapon.map_or(Aim::along(expected - eye), |weapon| ballistics::lead(weapon, eye, expected, velocity_mps)),
        )
    }

    /// Whether a friend in view is in the line of fire, or anybody of the team within a grenade's blast.
    pub fn endangers_a_friend(target: &Contact, mind: Mind) -> bool {
        let (eye, grenade) = (mind.body.eye(), mind.body.kit.held().and_then(|arm| arm.weapon.grenade));
        let blast_m = grenade.map_or(0.0, |grenade| grenade.blast_radius_m);
        let (direction, range_m) = (target.visible_point - eye).normalize_and_length();
        let is_friend =
            |contact: &&Contact| contact.team == mind.body.team && contact.is_in_view && contact.health > 0.0;
        range_m < blast_m
            || mind.percepts.contacts.iter().filter(is_friend).any(|friend| {
                let offset = friend.silhouette().chest() - eye;
                let is_in_line = (0.0..range_m).contains(&offset.dot(direction))
                    && offset.reject_from_normalized(direction).length() < FRIEND_CLEARANCE_M;
                is_in_line || friend.feet.distance(target.feet) < blast_m
            })
    }

    /// Whether it is time for the next aimed shot; if so, the one after is put off.
    pub fn is_shot_due(&mut self, mind: Mind) -> bool {
        let (hands, tick) = (&mind.body.hands, mind.clock.tick);
        let arm = mind
            .body
            .kit
            .held()
            .filter(|_| tick >= self.next_shot_tick.max(hands.ready_tick) && hands.task().is_none());
        arm.inspect(|arm| self.next_shot_tick = tick + ticks(1.0 / arm.weapon.aimed_shots_per_s)).is_some()
    }

    /// Tracks the target and fires aimed shots at it.
    pub fn engage(&mut self, target: &Contact, mind: Mind, command: &mut Command) {
        let (expected, wanted) = Self::solution(target, mind);
        if self.turn_towards(wanted, mind, command)
            && let Some(arm) = mind.body.kit.held()
            && !Self::endangers_a_friend(target, mind)
            && self.is_shot_due(mind)
        {
            let relative_mps = target.velocity_mps - mind.body.motion.velocity_mps;
            let spread_rad = aim::tracking_spread_rad(&arm.weapon, expected - mind.body.eye(), relative_mps);
            let error_rad = random::scatter(&mut mind.clock.stream("tracking", mind.id), spread_rad);
            (command.aim, command.trigger) = (Some(Aim::along(wanted.off_by(error_rad))), Trigger::Normal);
        }
    }

    /// The aim at a wound just felt or an enemy just heard nearby, if there is one.
    pub fn alarm(mind: Mind) -> Option<Aim> {
        const HEEDED_S: f64 = 1.5;
        const NEAR_M: f64 = 20.0;
        let is_fresh = |tick: u64| mind.clock.tick - tick < ticks(HEEDED_S);
        let wound = mind.percepts.hurt.filter(|hurt| is_fresh(hurt.tick)).map(|hurt| hurt.from);
        let heard = || {
            let mut sounds = mind.percepts.sounds.iter().rev().take_while(|sound| is_fresh(sound.tick));
            let is_enemys =
                |sound: &&crate::sim::Sound| !sound.is_friendly && sound.kind != crate::sim::SoundKind::Crack;
            let sound = sounds.find(|sound| is_enemys(sound) && mind.range_m(sound.position) < NEAR_M)?;
            Some((sound.position - mind.body.eye()).with_z(0.0))
        };
        wound.or_else(heard).map(Aim::along)
    }
}
