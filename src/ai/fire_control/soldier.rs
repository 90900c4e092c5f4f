//! A soldier's aim, trigger and upkeep.

use defilade_nav::collision::Mask;
use glam::DVec3;

use super::gunner::Gunner;
use super::upkeep;
use crate::ai::tactics::intent::Upkeep;
use crate::ai::{Fire, Intent, Knowledge, Mind};
use crate::combat::kit::Arm;
use crate::combat::{FireMode, ballistics};
use crate::world::{Act, Command, Contact, Team, Trigger};

/// Whether a shot at a point could strike a friend or a civilian, before the point or beyond it.
pub fn endangers_others(point: DVec3, knowledge: &Knowledge) -> bool {
    const BEYOND_M: f64 = 40.0;
    const BODY_M: f64 = 0.55;
    /// How far ahead others' steps are allowed for.
    const STEP_S: f64 = 0.15;
    let (mind, eye) = (knowledge.mind, knowledge.mind.body.eye());
    let Some(arm) = mind.body.kit.held() else { return false };
    let (direction, range_m) = (point - eye).normalize_and_length();
    let spread_rad = arm.weapon.spread_rad() * mind.body.unsteadiness() + arm.weapon.pellet_spread_mrad / 1000.0;
    let length_m =
        range_m + BEYOND_M * mind.world_query.space().free_share(point, point + direction * BEYOND_M, Mask::SIGHT);
    let is_in_line = |feet: DVec3, velocity_mps: DVec3| {
        let points = [feet + DVec3::Z * 0.6, feet + DVec3::Z * 1.3];
        points.into_iter().flat_map(|point| [point, point + velocity_mps * STEP_S]).any(|point| {
            let (offset, along_m) = (point - eye, (point - eye).dot(direction));
            (0.0..length_m).contains(&along_m)
                && offset.reject_from_normalized(direction).length() < BODY_M + 2.0 * spread_rad * along_m
                && mind.world_query.space().is_clear(eye, point, Mask::SIGHT)
        })
    };
    let mut is_crowded = false;
    mind.world_query.proximity.visit_near(eye + direction * length_m / 2.0, length_m / 2.0 + BODY_M, |person| {
        let is_spared = person.id != mind.id && [Team::CIVILIAN, mind.body.team].contains(&person.team);
        is_crowded = is_crowded || is_spared && is_in_line(person.feet, person.velocity_mps.extend(0.0));
    });
    is_crowded
}

/// Whether it can fire at a target now, with some hope and no risk to others.
pub fn has_a_shot(target: &Contact, knowledge: &Knowledge) -> bool {
    Gunner::has_a_shot(target, knowledge.mind) && !endangers_others(target.visible_point, knowledge)
}

/// `automatic` is the trigger to hold down, in place of aimed shots.
fn pull(
    gunner: &mut Gunner,
    tracking_rad: f64,
    automatic: Option<Trigger>,
    knowledge: &Knowledge,
    command: &mut Command,
) {
    let (mind, skill) = (knowledge.mind, knowledge.brief.skill);
    if mind.body.kit.held().is_some_and(|arm| arm.loaded > 0 && arm.weapon.damage > 0.0)
        && (automatic.is_some() || gunner.is_shot_due(mind))
    {
        command.trigger = automatic.unwrap_or(Trigger::Normal);
        Gunner::stray(libm::hypot(skill.tremor_rad, skill.tracking * tracking_rad), mind, command);
    }
}

/// A weapon that is set to single shots is fired on automatic where one shot's recoil stays within the chest.
fn automatic(arm: &Arm, target: &Contact, mind: Mind) -> Option<Trigger> {
    const CLIMB_M: f64 = 0.25;
    let is_near = arm.weapon.recoil_mrad / 1000.0 * mind.range_m(target.feet) < CLIMB_M;
    match arm.mode {
        FireMode::Auto => Gunner::holds_trigger(target, mind).then_some(Trigger::Normal),
        _ => (is_near && arm.next_mode() == FireMode::Auto).then_some(Trigger::Alt),
    }
}

pub fn engage(gunner: &mut Gunner, target: &Contact, fires: bool, knowledge: &Knowledge, command: &mut Command) {
    let mind = knowledge.mind;
    let is_on = gunner.turn_towards(Gunner::solution(target, mind), mind, command);
    if let Some(arm) = mind.body.kit.held().filter(|_| is_on && fires) {
        pull(gunner, Gunner::tracking_spread_rad(arm, target, mind), automatic(arm, target, mind), knowledge, command);
    }
}

/// Fires at a point, if nothing near the muzzle is in the way. Tells whether it has a weapon for that.
pub fn rake(gunner: &mut Gunner, intent: &Intent, knowledge: &Knowledge, command: &mut Command) -> bool {
    let (mind, eye) = (knowledge.mind, knowledge.mind.body.eye());
    let (Fire::At(point), Some(arm)) = (intent.fire, mind.body.kit.held().filter(|arm| arm.weapon.grenade.is_none()))
    else {
        return false;
    };
    if point.is_finite()
        && gunner.turn_towards(ballistics::lead(&arm.weapon, eye, point, DVec3::ZERO), mind, command)
        && mind.world_query.space().is_clear(eye, eye.lerp(point, 0.7), Mask::SIGHT)
        && mind.world_query.has_line_of_fire(&arm.weapon, eye, point)
        && !endangers_others(point, knowledge)
    {
        pull(gunner, 0.0, None, knowledge, command);
    }
    true
}

pub fn next_act(intent: &Intent, knowledge: &Knowledge) -> Option<Act> {
    let (mind, held) = (knowledge.mind, knowledge.mind.body.kit.held());
    if intent.act.is_some() || intent.throwing.is_some() {
        return intent.act;
    }
    let is_lull = upkeep::is_lull(mind) && !knowledge.is_in_contact();
    // It goes back to its first weapon after a throw.
    let has_thrown = held.is_some_and(|arm| arm.weapon.is_thrown) && !mind.body.kit.arms[0].weapon.is_thrown;
    let act = upkeep::next_act(mind, is_lull || has_thrown);
    let is_pressed =
        || knowledge.enemies().any(|foe| knowledge.since_s(foe.tick) < 3.0 && mind.range_m(foe.feet) < 12.0);
    match (act, intent.upkeep) {
        (Some(Act::Reload | Act::Unjam | Act::Bandage | Act::Heal), Upkeep::Later) => None,
        (None, Upkeep::Now) => upkeep::next_act(mind, true).filter(|_| !is_pressed() && knowledge.is_hidden()),
        _ => act,
    }
}
