//! A base of fire: volleys at where an enemy is, seen or not, while friends go round.

use glam::DVec3;
use serde::Serialize;

use super::stand::{Manner, Stand};
use super::{Scheduling, Tactic, cover, flank};
use crate::ai::squad::Directive;
use crate::ai::{Fire, Intent, Knowledge};

/// It keeps a surprise until the flankers are in their places, or for this long.
const LONGEST_WAIT_S: f64 = 40.0;
const LOOKING_S: f64 = 3.0;

fn appeal(knowledge: &Knowledge) -> Option<f64> {
    let foe = cover::target(knowledge)?;
    match knowledge.directive {
        Directive::BaseOfFire(_) => Some(knowledge.because(0.72, "it is ordered to")),
        _ => {
            let mut flankers = knowledge.mates().filter(|mate| mate.is_flanking);
            let is_needed = !foe.is_in_view && flankers.any(|mate| mate.feet.distance(foe.feet) < 30.0);
            is_needed.then(|| knowledge.because(0.57, "a friend is going round the enemy"))
        }
    }
}

fn find_post(knowledge: &Knowledge) -> Option<Stand> {
    let (foe, watchers) = (cover::target(knowledge)?, knowledge.wary_watchers());
    let front = flank::front(foe, knowledge);
    let (approach, posts) = cover::find_close_posts(foe, &watchers, knowledge, |_| true);
    let posts = posts.score("in front of it", if foe.facing.is_some() { 3.0 } else { 0.5 }, |post| {
        front.dot((post.place.feet - foe.feet).truncate().normalize_or_zero())
    });
    Stand::at_best(posts, &approach, knowledge)
}

fn fight(stand: &mut Stand, knowledge: &Knowledge) -> Option<Intent> {
    let (foe, kit) = (knowledge.quarry()?, &knowledge.mind.body.kit);
    let awaits_flankers = knowledge.mates().any(|mate| mate.is_flanking);
    let is_surprise = !knowledge.is_under_fire() && !knowledge.has_heard_fire();
    let waits =
        awaits_flankers && is_surprise && !stand.has_fired() && knowledge.since_s(stand.since_tick) < LONGEST_WAIT_S;
    let has_plenty =
        kit.held().is_some_and(|arm| kit.has_endless_ammo || kit.spare_for(&arm.weapon) >= arm.weapon.magazine);
    // A first shot at nobody would throw the surprise away, so it looks for a target first.
    let is_looking = is_surprise && (!stand.has_arrived() || knowledge.since_s(stand.since_tick) < LOOKING_S);
    let fire = match (waits, has_plenty) {
        (true, _) if !foe.is_in_view || foe.cosine_to(knowledge.here.feet) < 0.9 => Fire::Hold,
        (false, true) if !is_looking => Fire::At(foe.eye - DVec3::Z * 0.15),
        _ => Fire::AtWill,
    };
    let manner = Manner {
        may_step_out: !waits,
        fire,
        is_brief: !foe.is_in_view && !is_surprise,
        patience_s: 15.0,
        follows: true,
    };
    stand.act(manner, knowledge)
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Suppress(Option<Stand>);

impl Tactic for Suppress {
    fn appeal(&self, knowledge: &Knowledge) -> f64 {
        appeal(knowledge).unwrap_or(0.0)
    }

    fn begin(&mut self, knowledge: &Knowledge) -> bool {
        self.0 = find_post(knowledge);
        self.0.is_some()
    }

    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        fight(self.0.as_mut()?, knowledge)
    }

    fn scheduling(&self) -> Scheduling {
        Scheduling::SEARCHING
    }

    fn stand(&self) -> Option<&Stand> {
        self.0.as_ref()
    }
}
