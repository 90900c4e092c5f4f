//! The fire-control component, and its system: turning onto a target, leading it and firing, as well as a person can.

use bevy::ecs::prelude::*;
use defilade_nav::agent::TURN_RAD_PER_S;
use defilade_nav::clock::{TICK_S, ticks};
use defilade_nav::collision::Mask;
use defilade_nav::random;
use glam::{DVec2, DVec3};
use serde::Serialize;

use super::targeting::{has_friend_in_line, has_line_of_fire, is_safe_shot, solution};
use crate::ai::{Decision, Journal, Mind, Minds};
use crate::combat::aim::{self, Aim};
use crate::combat::kit::Arm;
use crate::combat::{FireMode, Weapon, ballistics};
use crate::world::{Body, BodyId, Command, Contact, Trigger};

/// Skill changes how soon a soldier notices and how well it aims, and nothing else.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Skill {
    /// The factor on the time to notice.
    pub reaction: f64,
    /// Added to every shot's spread.
    pub tremor_rad: f64,
    /// The factor on the error in following a moving target.
    pub tracking: f64,
}

impl Skill {
    pub const NOVICE: Self = Self { reaction: 1.5, tremor_rad: 0.012, tracking: 1.5 };
    /// As the other brains are.
    pub const REGULAR: Self = Self { reaction: 1.0, tremor_rad: 0.0, tracking: 1.0 };
    pub const VETERAN: Self = Self { reaction: 0.7, tremor_rad: 0.0, tracking: 0.5 };
    pub const ALL: [(&str, Self); 3] =
        [("novice", Self::NOVICE), ("regular", Self::REGULAR), ("veteran", Self::VETERAN)];
}

/// When a body fires faster than its aimed shots.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TriggerDiscipline {
    /// Never.
    Aimed,
    /// At close range, if the weapon is set to automatic.
    AsIssued,
    /// At close range, with any weapon that has an automatic mode.
    SwitchesMode,
}

/// What a brain asks of its fire control. It holds for one tick.
#[derive(Debug, Clone, Copy, Default)]
pub enum Aiming {
    /// Leaves the aim as it is.
    #[default]
    Keep,
    /// Looks the way that the body moves.
    Ahead,
    Turn(Aim),
    /// Tracks the chosen target and fires at it whenever that is safe.
    Engage(TriggerDiscipline, Skill),
    /// Fires aimed shots at a point, if nothing near the muzzle is in the way.
    Suppress(DVec3, Skill),
}

/// An order from outside to keep firing, safe or not. The shots stray as they would in following `tracks`.
#[derive(Debug, Clone, Copy, Default)]
pub struct OrderedFire {
    pub trigger: Trigger,
    pub tracks: Option<BodyId>,
    /// It holds fire until the turn is made.
    pub awaits_turn: bool,
    /// It fires on automatic only where a bot would, and otherwise aims each shot.
    pub is_disciplined: bool,
}

#[derive(Component, Debug, Clone, Default, Serialize)]
pub struct FireControl {
    /// These two are set by the brain and taken by [`aim_and_fire`] within one tick, and so are no part of the state.
    #[serde(skip)]
    pub aiming: Aiming,
    #[serde(skip)]
    pub ordered_fire: OrderedFire,
    /// Where it means to aim; a shot strays from this by the tracking error.
    intent: Option<Aim>,
    /// What was left of the last turn after the last tick: left and up.
    turn_left_rad: DVec2,
    target: Option<BodyId>,
    next_shot_tick: u64,
}

/// A soldier switches to automatic within the range at which one shot's recoil lifts its aim by this much.
const ONE_CLIMB_M: f64 = 0.25;

/// The range within which a soldier fires a weapon on automatic, if it has that mode.
pub fn automatic_range_m(weapon: &Weapon) -> Option<f64> {
    weapon.modes.contains(&FireMode::Auto).then(|| ONE_CLIMB_M / (weapon.recoil_mrad / 1000.0).max(1e-3))
}

/// The trigger to hold down in place of aimed shots. Automatic fire pays where the recoil still leaves the muzzle on the body.
fn automatic(discipline: TriggerDiscipline, arm: &Arm, target: &Contact, mind: Mind) -> Option<Trigger> {
    const BUILT_UP_CLIMB_M: f64 = 0.45;
    let range_m = mind.range_m(target.feet);
    let recoil_rad = arm.weapon.recoil_mrad / 1000.0;
    match discipline {
        TriggerDiscipline::Aimed => None,
        _ if arm.mode == FireMode::Auto => {
            (mind.body.hands.recoil_rad.y.max(recoil_rad) * range_m < BUILT_UP_CLIMB_M).then_some(Trigger::Normal)
        }
        TriggerDiscipline::AsIssued => None,
        TriggerDiscipline::SwitchesMode => {
            (arm.next_mode() == FireMode::Auto && recoil_rad * range_m < ONE_CLIMB_M).then_some(Trigger::Alt)
        }
    }
}

/// Pulls the trigger, and lets the aim stray by the tremor and by the error in following a moving target.
fn fire(trigger: Trigger, skill: Skill, arm: &Arm, target: Option<&Contact>, mind: Mind, command: &mut Command) {
    let tracking_rad = target.map_or(0.0, |target| {
        let relative_mps = target.velocity_mps - mind.body.motion.velocity_mps;
        aim::tracking_spread_rad(&arm.weapon, target.visible_point - mind.body.eye(), relative_mps)
    });
    let spread_rad = libm::hypot(skill.tremor_rad, skill.tracking * tracking_rad);
    let error_rad = random::scatter(&mut mind.clock.stream("tracking", mind.id), spread_rad);
    command.aim = command.aim.map(|aim| Aim::along(aim.off_by(error_rad)));
    command.trigger = trigger;
}

impl FireControl {
    pub fn turn_left_rad(&self) -> DVec2 {
        self.turn_left_rad
    }

    /// Where it means to aim, before any error.
    pub fn intent(&self) -> Option<Aim> {
        self.intent
    }

    /// The same target, for a body that somebody else has turned and fired since.
    pub fn resumed_in(&self, body: &Body) -> Self {
        let pause = body.kit.held().map_or(0, |arm| ticks(1.0 / arm.weapon.aimed_shots_per_s));
        Self {
            target: self.target,
            next_shot_tick: body.hands.fired_tick.map_or(0, |it| it + pause),
            ..Self::default()
        }
    }

    /// How long it must wait before its next aimed shot, whatever its hands are doing.
    pub fn wait_ticks(&self, tick: u64) -> u64 {
        self.next_shot_tick.saturating_sub(tick)
    }

    /// Keeps to its target while that is in view, and otherwise takes the nearest enemy. One behind glass comes last.
    pub fn choose<'a>(&mut self, mind: Mind<'a>, journal: &mut Journal) -> Option<&'a Contact> {
        let last = self.target;
        let cost = |it: &Contact| if Some(it.id) == last { 0.0 } else { mind.range_m(it.feet) };
        self.choose_by(cost, "it is the nearest enemy in view", mind, journal)
    }

    /// Takes the enemy that it can put out of the fight soonest, and one who is aiming at it before the others.
    pub fn choose_deadliest<'a>(&mut self, mind: Mind<'a>, journal: &mut Journal) -> Option<&'a Contact> {
        const BODY_M: f64 = 0.3;
        const DAMAGE_PER_S: f64 = 60.0;
        /// For armour, which cannot be seen.
        const EXTRA_HEALTH: f64 = 15.0;
        const QUARTER_TURN_S: f64 = 0.4;
        /// The factor on the time for one who is aiming at it, and again for the one that it is firing at.
        const PREFERRED: f64 = 0.8;
        let (last, eye, facing) = (self.target, mind.body.eye(), mind.body.aim.direction());
        let spread_rad = mind.body.kit.held().map_or(0.0, |arm| arm.weapon.spread_rad()) * mind.body.unsteadiness();
        let cost = |it: &Contact| {
            let offset = it.visible_point - eye;
            let sigma_m =
                offset.length() * (spread_rad + aim::TRACKING_LAG_S * aim::angular_speed(offset, it.velocity_mps));
            let chance = it.visible_share.sqrt() * BODY_M / (BODY_M + sigma_m);
            let turning_s = QUARTER_TURN_S * (1.0 - facing.dot(offset.normalize_or_zero())).max(0.0).sqrt();
            let is_aiming = it.aim.direction().dot(-offset.normalize_or_zero()) > 0.95;
            let time_s = (it.health + EXTRA_HEALTH) / DAMAGE_PER_S / chance + turning_s;
            time_s * if is_aiming { PREFERRED } else { 1.0 } * if Some(it.id) == last { PREFERRED } else { 1.0 }
        };
        self.choose_by(cost, "it can be stopped soonest", mind, journal)
    }

    /// How long it must wait before its next aimed shot.
    pub fn idle_s(&self, mind: Mind) -> f64 {
        if mind.body.hands.task().is_some() {
            f64::INFINITY
        } else {
            defilade_nav::clock::seconds(self.wait_ticks(mind.clock.tick))
        }
    }

    fn choose_by<'a>(
        &mut self,
        cost: impl Fn(&Contact) -> f64,
        reason: &'static str,
        mind: Mind<'a>,
        journal: &mut Journal,
    ) -> Option<&'a Contact> {
        let enemies = || mind.enemies().filter(|contact| contact.is_in_view);
        let rank = |it: &&Contact| cost(it).to_bits();
        let first = enemies().min_by_key(rank);
        let is_settled = enemies().nth(1).is_none() || first.is_some_and(|first| has_line_of_fire(first, mind));
        let target = if is_settled {
            first
        } else {
            enemies().filter(|it| has_line_of_fire(it, mind)).min_by_key(rank).or(first)
        };
        if target.map(|contact| contact.id) != self.target {
            self.target = target.map(|contact| contact.id);
            journal.record(mind, || Decision {
                choice: target.map_or("cease fire".to_owned(), |contact| format!("fire at body {}", contact.id.0)),
                reason: if target.is_some() { reason } else { "no enemy is in view" },
                options: enemies().map(|contact| (format!("body {}", contact.id.0), cost(contact))).collect(),
            });
        }
        target
    }

    /// Turns no faster than a person does, and tells whether the aim is there.
    fn turn_towards(&mut self, wanted: Aim, mind: Mind, command: &mut Command) -> bool {
        let from = self.intent.unwrap_or(mind.body.aim);
        let turn = from.turn_to(wanted);
        let made = DVec2::ZERO.move_towards(turn, TURN_RAD_PER_S * TICK_S);
        self.intent = Some(from.turned(made));
        self.turn_left_rad = turn - made;
        command.aim = self.intent;
        made == turn
    }

    fn is_shot_due(&self, mind: Mind) -> bool {
        let hands = &mind.body.hands;
        mind.clock.tick >= self.next_shot_tick.max(hands.ready_tick) && hands.task().is_none()
    }

    fn put_off_next_shot(&mut self, arm: &Arm, mind: Mind) {
        self.next_shot_tick = mind.clock.tick + ticks(1.0 / arm.weapon.aimed_shots_per_s);
    }

    fn engage(&mut self, discipline: TriggerDiscipline, skill: Skill, mind: Mind, command: &mut Command) {
        let Some(target) = self.target.and_then(|id| mind.percepts.contact(id)) else { return };
        let is_on_target = self.turn_towards(solution(target, mind), mind, command);
        let Some(arm) = mind.body.kit.held().filter(|arm| is_on_target && arm.loaded > 0 && arm.weapon.damage > 0.0)
        else {
            return;
        };
        let automatic = automatic(discipline, arm, target, mind);
        if (automatic.is_some() || self.is_shot_due(mind)) && is_safe_shot(target, mind) {
            if automatic.is_none() {
                self.put_off_next_shot(arm, mind);
            }
            fire(automatic.unwrap_or(Trigger::Normal), skill, arm, Some(target), mind, command);
        }
    }

    fn suppress(&mut self, point: DVec3, skill: Skill, mind: Mind, command: &mut Command) {
        let eye = mind.body.eye();
        if let Some(arm) = mind.body.kit.held().filter(|_| point.is_finite())
            && self.turn_towards(ballistics::lead(&arm.weapon, eye, point, DVec3::ZERO), mind, command)
            && arm.loaded > 0
            && arm.weapon.damage > 0.0
            && self.is_shot_due(mind)
            && mind.world_query.space().is_clear(eye, eye.lerp(point, 0.7), Mask::SIGHT)
            && mind.world_query.has_line_of_fire(&arm.weapon, eye, point)
            && !has_friend_in_line(arm, point, mind)
        {
            self.put_off_next_shot(arm, mind);
            fire(Trigger::Normal, skill, arm, None, mind, command);
        }
    }

    fn obey(&mut self, ordered: OrderedFire, mind: Mind, command: &mut Command) {
        let OrderedFire { mut trigger, tracks, awaits_turn, is_disciplined } = ordered;
        let is_ready = trigger != Trigger::Off && !(awaits_turn && self.turn_left_rad != DVec2::ZERO);
        let Some(arm) = mind.body.kit.held().filter(|_| is_ready) else { return };
        let target = tracks.and_then(|id| mind.percepts.contact(id));
        let mut is_automatic = FireMode::Auto == if trigger == Trigger::Alt { arm.next_mode() } else { arm.mode };
        if is_automatic && is_disciplined {
            let held = target.and_then(|target| automatic(TriggerDiscipline::SwitchesMode, arm, target, mind));
            (trigger, is_automatic) = (held.unwrap_or(Trigger::Normal), held.is_some());
        }
        if is_automatic || self.is_shot_due(mind) {
            if !is_automatic {
                self.put_off_next_shot(arm, mind);
            }
            fire(trigger, Skill::REGULAR, arm, target, mind, command);
        }
    }

    fn carry_out(&mut self, mind: Mind, command: &mut Command) {
        self.turn_left_rad = DVec2::ZERO;
        match std::mem::take(&mut self.aiming) {
            Aiming::Ahead if command.movement != DVec2::ZERO => {
                self.turn_towards(Aim { yaw_rad: command.movement.to_angle(), pitch_rad: 0.0 }, mind, command);
            }
            Aiming::Keep | Aiming::Ahead => {}
            Aiming::Turn(aim) => _ = self.turn_towards(aim, mind, command),
            Aiming::Engage(discipline, skill) => self.engage(discipline, skill, mind, command),
            Aiming::Suppress(point, skill) => self.suppress(point, skill, mind, command),
        }
        let ordered = std::mem::take(&mut self.ordered_fire);
        self.obey(ordered, mind, command);
    }
}

/// Turns each fighter's [`Aiming`] into the aim and trigger of its command. It runs once the movement is known.
pub fn aim_and_fire(mut minds: Minds, mut shooters: Query<(&mut FireControl, &mut Command)>) {
    minds.visit(&mut shooters, |mind, (mut control, mut command), _| control.carry_out(mind, &mut command));
}
