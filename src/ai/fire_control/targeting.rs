//! What a shot at a target needs: where to aim, a clear line, and nobody to spare in the way.

use defilade_nav::clock::{seconds, ticks};
use defilade_nav::collision::Mask;
use glam::DVec3;

use crate::ai::Mind;
use crate::combat::aim::Aim;
use crate::combat::ballistics;
use crate::combat::kit::Arm;
use crate::world::{Contact, Team};

/// A bot closes in until a shot has at least this chance.
const WORTH_A_SHOT: f64 = 0.05;

/// Seeing is not enough: thick glass stops a bullet.
pub fn has_line_of_fire(target: &Contact, mind: Mind) -> bool {
    let arm = mind.body.kit.held();
    arm.is_none_or(|arm| mind.world_query.has_line_of_fire(&arm.weapon, mind.body.eye(), target.visible_point))
}

/// The aim that would hit the target, where it should be by now.
pub fn solution(target: &Contact, mind: Mind) -> Aim {
    let (eye, velocity_mps) = (mind.body.eye(), if target.is_in_view { target.velocity_mps } else { DVec3::ZERO });
    let weapon = mind.body.kit.held().map(|arm| &arm.weapon);
    // A grenade that misses the feet still bursts beside them.
    let point = if weapon.is_some_and(|weapon| weapon.grenade.is_some()) { target.feet } else { target.visible_point };
    let expected = point + velocity_mps * seconds(mind.clock.tick - target.seen_tick);
    weapon.map_or(Aim::along(expected - eye), |weapon| ballistics::lead(weapon, eye, expected, velocity_mps))
}

/// The enemy in view who is nearest to an aim, if one is within a few degrees of it.
pub fn aimed_at<'a>(aim: Aim, mind: Mind<'a>) -> Option<&'a Contact> {
    const MIN_COSINE: f64 = 0.98;
    let (eye, direction) = (mind.body.eye(), aim.direction());
    let cosine = |it: &Contact| (it.visible_point - eye).normalize_or_zero().dot(direction);
    mind.enemies().filter(|it| it.is_in_view && cosine(it) > MIN_COSINE).max_by(|a, b| cosine(a).total_cmp(&cosine(b)))
}

/// Whether a shot at a point could strike a friend or a civilian, before the point or beyond it.
pub fn has_friend_in_line(arm: &Arm, point: DVec3, mind: Mind) -> bool {
    const BEYOND_M: f64 = 40.0;
    const BODY_M: f64 = 0.55;
    /// How far ahead others' steps are allowed for.
    const STEP_S: f64 = 0.15;
    let eye = mind.body.eye();
    let (direction, range_m) = (point - eye).normalize_and_length();
    let spread_rad = arm.weapon.spread_rad() * mind.body.unsteadiness() + arm.weapon.pellet_spread_mrad / 1000.0;
    let length_m = range_m + BEYOND_M;
    let is_in_line = |feet: DVec3, velocity_mps: DVec3| {
        let points = [feet + DVec3::Z * 0.6, feet + DVec3::Z * 1.3];
        points.into_iter().flat_map(|point| [point, point + velocity_mps * STEP_S]).any(|point| {
            let along_m = (point - eye).dot(direction);
            (0.0..length_m).contains(&along_m)
                && (point - eye).reject_from_normalized(direction).length() < BODY_M + 2.0 * spread_rad * along_m
                && mind.world_query.space().is_clear(eye, point, Mask::SIGHT)
        })
    };
    let mut is_found = false;
    mind.world_query.proximity.visit_near(eye + direction * length_m / 2.0, length_m / 2.0 + BODY_M, |person| {
        let is_spared = person.id != mind.id && [Team::CIVILIAN, mind.body.team].contains(&person.team);
        is_found = is_found || is_spared && is_in_line(person.feet, person.velocity_mps.extend(0.0));
    });
    is_found
}

/// Whether the line of fire, or a grenade's blast, could reach the shooter, a friend or a civilian.
pub fn endangers_a_friend(arm: &Arm, target: &Contact, mind: Mind) -> bool {
    let is_friend =
        |it: &&Contact| [mind.body.team, Team::CIVILIAN].contains(&it.team) && it.is_in_view && it.health > 0.0;
    let is_in_blast = arm.weapon.grenade.is_some_and(|grenade| {
        let friends = mind.percepts.contacts.iter().filter(is_friend).map(|friend| friend.feet);
        friends.chain([mind.body.motion.feet]).any(|feet| feet.distance(target.feet) < grenade.blast_radius_m)
    });
    is_in_blast || has_friend_in_line(arm, target.visible_point, mind)
}

/// Whether a shot would reach the target and spare its friends.
pub fn is_safe_shot(target: &Contact, mind: Mind) -> bool {
    mind.body.kit.held().is_some_and(|arm| !endangers_a_friend(arm, target, mind) && has_line_of_fire(target, mind))
}

/// Whether a shot is safe and has some hope.
pub fn has_a_shot(target: &Contact, mind: Mind) -> bool {
    let has_hope = |arm: &Arm| arm.weapon.static_hit_probability(mind.range_m(target.feet)) >= WORTH_A_SHOT;
    mind.body.kit.held().is_some_and(has_hope) && is_safe_shot(target, mind)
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
