//! Keeping a weapon ready and a body in one piece.

use super::Mind;
use crate::sim::Act;
use crate::soldier::kit::{Arm, Kit};

const HEAL_BELOW_HEALTH: f64 = 55.0;

/// Whether a weapon can still hurt anybody.
fn is_of_use(arm: &Arm, kit: &Kit) -> bool {
    arm.weapon.damage > 0.0 && (arm.loaded > 0 || kit.can_reload(arm))
}

pub fn can_fight(kit: &Kit) -> bool {
    kit.arms.iter().any(|arm| is_of_use(arm, kit))
}

/// What the hands should do next. What can wait is done only in a lull.
pub fn next_act(mind: Mind, is_lull: bool) -> Option<Act> {
    let (kit, condition) = (&mind.body.kit, &mind.body.condition);
    if mind.body.hands.task().is_some() {
        return None;
    }
    // The kit lists weapons in order of preference.
    let best = kit.arms.iter().position(|arm| is_of_use(arm, kit));
    match kit.held() {
        _ if best.is_some_and(|best| best != kit.selected) => best.map(|best| Act::Select(best as u8)),
        Some(arm) if arm.is_jammed => Some(Act::Unjam),
        Some(arm) if kit.can_reload(arm) && (arm.loaded == 0 || (is_lull && 3 * arm.loaded < arm.weapon.magazine)) => {
            Some(Act::Reload)
        }
        _ if is_lull && kit.medkits > 0 && condition.health < HEAL_BELOW_HEALTH => Some(Act::Heal),
        _ if is_lull && kit.bandages > 0 && condition.bleeding_per_s > 0.0 => Some(Act::Bandage),
        _ => None,
    }
}

/// No enemy has been seen, and no wound felt, for a few seconds.
pub fn is_lull(mind: Mind) -> bool {
    let is_past = |tick: u64| mind.clock.tick - tick > crate::soldier::ticks(3.0);
    mind.enemies().all(|enemy| is_past(enemy.seen_tick)) && mind.percepts.hurt.is_none_or(|hurt| is_past(hurt.tick))
}
