//! Choosing a target, turning onto it, leading it and firing, as well as a person can.

use defilade_nav::agent::TURN_RAD_PER_S;
use defilade_nav::clock::{TICK_S, seconds, ticks};
use defilade_nav::random;
use glam::{DVec2, DVec3};
use serde::Serialize;

use crate::ai::journal::Decision;
use crate::ai::{Journal, Mind};
use crate::combat::aim::{self, Aim};
use crate::combat::kit::Arm;
use crate::combat::{FireMode, ballistics};
use crate::world::{BodyId, Command, Contact, Team, Trigger};

/// Fire is held while a friend is this near the line of it.
const FRIEND_CLEARANCE_M: f64 = 0.6;
/// A bot closes in until a shot has at least this chance.
const WORTH_A_SHOT: f64 = 0.05;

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

    /// Seeing is not enough: thick glass stops a bullet.
    fn has_line_of_fire(target: &Contact, mind: Mind) -> bool {
        let arm = mind.body.kit.held();
        arm.is_none_or(|arm| mind.world_query.has_line_of_fire(&arm.weapon, mind.body.eye(), target.visible_point))
    }

    /// Keeps to its target while that is in view, and otherwise takes the nearest enemy. One behind glass comes last.
    pub fn choose<'a>(&mut self, mind: Mind<'a>, journal: &mut Journal) -> Option<&'a Contact> {
        let enemies = || mind.enemies().filter(|contact| contact.is_in_view);
        let rank = |it: &&Contact| (Some(it.id) != self.target, mind.range_m(it.feet).to_bits());
        let first = enemies().min_by_key(rank);
        let is_settled = enemies().nth(1).is_none() || first.is_some_and(|first| Self::has_line_of_fire(first, mind));
        let target = if is_settled {
            first
        } else {
            enemies().filter(|it| Self::has_line_of_fire(it, mind)).min_by_key(rank).or(first)
        };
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

    /// The aim that would hit the target, where it should be by now.
    pub fn solution(target: &Contact, mind: Mind) -> Aim {
        let (eye, velocity_mps) = (mind.body.eye(), if target.is_in_view { target.velocity_mps } else { DVec3::ZERO });
        let weapon = mind.body.kit.held().map(|arm| &arm.weapon);
        // A grenade that misses the feet still bursts beside them.
        let point =
            if weapon.is_some_and(|weapon| weapon.grenade.is_some()) { target.feet } else { target.visible_point };
        let expected = point + velocity_mps * seconds(mind.clock.tick - target.seen_tick);
        weapon.map_or(Aim::along(expected - eye), |weapon| ballistics::lead(weapon, eye, expected, velocity_mps))
    }

    /// Whether a friend or a civilian in view is in the line of fire, or within a grenade's blast.
    pub fn endangers_a_friend(arm: &Arm, target: &Contact, mind: Mind) -> bool {
        let (eye, grenade) = (mind.body.eye(), arm.weapon.grenade);
        let blast_m = grenade.map_or(0.0, |grenade| grenade.blast_radius_m);
        let (direction, range_m) = (target.visible_point - eye).normalize_and_length();
        let is_friend = |contact: &&Contact| {
            [mind.body.team, Team::CIVILIAN].contains(&contact.team) && contact.is_in_view && contact.health > 0.0
        };
        // There may be more civilians in view than it keeps track of.
        let mut is_crowded = false;
        if mind.world_query.pedestrian_mesh().is_some() {
            mind.world_query.proximity.visit_near(eye.midpoint(target.visible_point), range_m / 2.0, |person| {
                let off_line_m =
                    |up_m: f64| (person.feet + glam::DVec3::Z * up_m - eye).reject_from_normalized(direction).length();
                is_crowded |=
                    person.team == Team::CIVILIAN && off_line_m(0.7).min(off_line_m(1.3)) < FRIEND_CLEARANCE_M;
            });
        }
        is_crowded
            || range_m < blast_m
            || mind.percepts.contacts.iter().filter(is_friend).any(|friend| {
                let offset = friend.silhouette().chest() - eye;
                let is_in_line = (0.0..range_m).contains(&offset.dot(direction))
                    && offset.reject_from_normalized(direction).length() < FRIEND_CLEARANCE_M;
                is_in_line || friend.feet.distance(target.feet) < blast_m
            })
    }

    /// Whether a shot has some hope, and spares its friends.
    pub fn has_a_shot(target: &Contact, mind: Mind) -> bool {
        mind.body.kit.held().is_some_and(|arm| {
            arm.weapon.static_hit_probability(mind.range_m(target.feet)) >= WORTH_A_SHOT
                && !Self::endangers_a_friend(arm, target, mind)
                && Self::has_line_of_fire(target, mind)
        })
    }

    /// Automatic fire pays where the recoil that builds up still leaves the muzzle on the body.
    pub fn holds_trigger(target: &Contact, mind: Mind) -> bool {
        const CLIMB_M: f64 = 0.45;
        let climb_m =
            |arm: &Arm| mind.body.hands.recoil_rad.y.max(arm.weapon.recoil_mrad / 1000.0) * mind.range_m(target.feet);
        mind.body.kit.held().is_some_and(|arm| arm.mode == FireMode::Auto && climb_m(arm) < CLIMB_M)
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

    /// How far a shot strays from following a moving target.
    pub fn tracking_spread_rad(arm: &Arm, target: &Contact, mind: Mind) -> f64 {
        let relative_mps = target.velocity_mps - mind.body.motion.velocity_mps;
        aim::tracking_spread_rad(&arm.weapon, target.visible_point - mind.body.eye(), relative_mps)
    }

    pub fn stray(spread_rad: f64, mind: Mind, command: &mut Command) {
        let error_rad = random::scatter(&mut mind.clock.stream("tracking", mind.id), spread_rad);
        command.aim = command.aim.map(|aim| Aim::along(aim.off_by(error_rad)));
    }

    pub fn add_tracking_error(target: &Contact, mind: Mind, command: &mut Command) {
        if let Some(arm) = mind.body.kit.held() {
            Self::stray(Self::tracking_spread_rad(arm, target, mind), mind, command);
        }
    }

    /// Tracks the target and fires aimed shots at it, or with `holds_trigger` as fast as the weapon will.
    pub fn engage(&mut self, target: &Contact, holds_trigger: bool, mind: Mind, command: &mut Command) {
        if self.turn_towards(Self::solution(target, mind), mind, command)
            && mind.body.kit.held().is_some_and(|arm| !Self::endangers_a_friend(arm, target, mind))
            && Self::has_line_of_fire(target, mind)
            && (holds_trigger || self.is_shot_due(mind))
        {
            command.trigger = Trigger::Normal;
            Self::add_tracking_error(target, mind, command);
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
                |sound: &&crate::world::Sound| !sound.is_friendly && sound.kind != crate::world::SoundKind::Crack;
            let sound = sounds.find(|sound| is_enemys(sound) && mind.range_m(sound.position) < NEAR_M)?;
            Some((sound.position - mind.body.eye()).with_z(0.0))
        };
        wound.or_else(heard).map(Aim::along)
    }
}
