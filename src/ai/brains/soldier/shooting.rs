//! Turns a tactic's intent into what fire control and the hands are to do.

use defilade_nav::agent::stance::Gait;

use crate::ai::fire_control::{Aiming, TriggerDiscipline, targeting, upkeep};
use crate::ai::{Fire, Intent, Knowledge, Upkeep};
use crate::combat::aim::Aim;
use crate::world::{Act, Contact};

/// `fires` says that it may fire at its target and has a shot. `idle_aim` is where it looks with nothing to aim at.
pub fn aiming(intent: &Intent, target: Option<&Contact>, fires: bool, idle_aim: Aim, knowledge: &Knowledge) -> Aiming {
    let Knowledge { mind, brief, .. } = *knowledge;
    // One who sprints for its life looks where it is going.
    let target = target.filter(|_| intent.gait != Gait::Sprint || intent.fire != Fire::Hold);
    let holds_a_gun = mind.body.kit.held().is_some_and(|arm| arm.weapon.grenade.is_none());
    match (target, intent.fire) {
        (Some(_), _) if fires => Aiming::Engage(TriggerDiscipline::SwitchesMode, brief.skill),
        (Some(target), _) => Aiming::Turn(targeting::solution(target, mind)),
        (None, Fire::At(point)) if holds_a_gun => Aiming::Suppress(point, brief.skill),
        (None, _) => Aiming::Turn(intent.throwing.unwrap_or(idle_aim)),
    }
}

/// Whether a blast of the weapon in its hand would spare those who are said to be held, whom it may not see.
pub fn spares_captives(target: &Contact, knowledge: &Knowledge) -> bool {
    let grenade = knowledge.mind.body.kit.held().and_then(|arm| arm.weapon.grenade);
    grenade.is_none_or(|it| {
        knowledge.brief.captives.iter().all(|held| held.feet.distance(target.feet) > it.blast_radius_m)
    })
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
