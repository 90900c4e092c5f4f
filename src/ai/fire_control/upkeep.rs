//! Keeping a weapon ready and a body in one piece.

use super::targeting::endangers_a_friend;
use crate::ai::Mind;
use crate::combat::kit::{Arm, Kit};
use crate::world::{Act, Goods, Item};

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
    let enemy = mind.enemies().filter(|_| !is_lull).max_by_key(|enemy| enemy.seen_tick);
    let suits = |arm: &Arm| match (arm.weapon.grenade, enemy) {
        (Some(_), Some(enemy)) => {
            mind.range_m(enemy.feet) < arm.weapon.longest_lob_m() && !endangers_a_friend(arm, enemy, mind)
        }
        _ => true,
    };
    let usable = || kit.arms.iter().enumerate().filter(|(_, arm)| is_of_use(arm, kit));
    // In a fight it changes weapon only when it must.
    let kept = usable().find(|(index, arm)| *index == kit.selected && !is_lull && suits(arm));
    let best =
        kept.or_else(|| usable().find(|(_, arm)| suits(arm))).or_else(|| usable().next()).map(|(index, _)| index);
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
    let is_past = |tick: u64| mind.clock.tick - tick > defilade_nav::clock::ticks(crate::combat::perception::LULL_S);
    mind.enemies().all(|enemy| is_past(enemy.seen_tick)) && mind.percepts.hurt.is_none_or(|hurt| is_past(hurt.tick))
}

/// The nearest item in view that the body is short of.
pub fn wanted_item<'a>(mind: Mind<'a>) -> Option<&'a Item> {
    const DETOUR_M: f64 = 15.0;
    let (kit, condition) = (&mind.body.kit, &mind.body.condition);
    let is_low = |arm: &Arm| {
        !kit.has_endless_ammo && arm.weapon.grenade.is_none() && kit.spare_for(&arm.weapon) < arm.weapon.magazine
    };
    let lacks = |ammo: &str| kit.arms.iter().any(|arm| *arm.weapon.ammo == *ammo && is_low(arm));
    let is_wanted = |item: &Item| match &item.goods {
        Goods::Weapon { arm, spare_rounds } => {
            arm.loaded + spare_rounds > 0 && arm.weapon.damage > 0.0 && (!can_fight(kit) || lacks(&arm.weapon.ammo))
        }
        Goods::Ammo { kind, .. } => lacks(kind),
        Goods::Bandages(_) => kit.bandages == 0 && condition.bleeding_per_s > 0.0,
        Goods::Medkits(_) => kit.medkits == 0 && condition.health < HEAL_BELOW_HEALTH,
        Goods::Armour(_) => condition.armour < 50.0,
        Goods::Trophy(_) => false,
    };
    let items = mind.world_query.items(mind.body, move |item| {
        mind.range_m(item.at) < DETOUR_M && is_wanted(item) && item.goods.is_of_use_to(mind.body)
    });
    items.min_by(|a, b| mind.range_m(a.at).total_cmp(&mind.range_m(b.at)))
}
