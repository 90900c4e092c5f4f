//! Sniping: a post far off and high up, where a long-range weapon hits and the enemy's does not.

use glam::DVec3;
use serde::Serialize;

use super::preferences::PREFERENCE_WEIGHT;
use super::stand::{Manner, Stand};
use super::{Scheduling, Tactic, cover};
use crate::ai::{Foe, Intent, Knowledge};
use crate::planning::{Positions, Tag};

/// A weapon is for sniping if it suits this range.
const SNIPERS_M: f64 = 60.0;
/// Any nearer, a rifle hits as often and fires faster.
const NEAREST_M: f64 = 30.0;
const HIGH_M: f64 = 4.0;
/// It watches for longer than others do, since it loses if it has to go and look.
const PATIENCE_S: f64 = 12.0;

fn appeal(knowledge: &Knowledge) -> Option<f64> {
    cover::target(knowledge).filter(|_| knowledge.ranges_m()[1] >= SNIPERS_M)?;
    Some(knowledge.because(0.62, "its weapon is for long range"))
}

/// It searches widely, and away from the enemy too.
fn find_far_post(foe: &Foe, knowledge: &Knowledge) -> Option<Stand> {
    let (watchers, [_, far_m]) = (knowledge.wary_watchers(), knowledge.ranges_m());
    let left_m = |feet: DVec3| (feet.distance(foe.feet) - far_m).max(NEAREST_M - feet.distance(foe.feet)).max(0.0);
    let approach = knowledge.approach(&watchers, 1000, |feet| 2.0 * left_m(feet));
    let is_wanted = |feet: DVec3| left_m(feet) == 0.0 && knowledge.is_within_leash(feet);
    let covered = approach.posts(foe.eye, 600, is_wanted);
    let tagged = knowledge.tagged_posts(Tag::Sniping, foe.eye, &approach);
    let posts = Positions::among(covered.kept().chain(tagged))
        .keep("reached out of sight", |post| post.reach.exposed_m < cover::UNNOTICED_M)
        .for_a_fight(&approach, [NEAREST_M, far_m], 0.5)
        .score("far", 8.0, |post| post.place.feet.distance(foe.feet) / far_m)
        .score("high", 2.0, |post| (post.place.feet.z - foe.feet.z) / HIGH_M)
        .score("tagged for sniping", PREFERENCE_WEIGHT, |post| knowledge.preference(Tag::Sniping, post.place.feet));
    Stand::at_best(posts, &approach, knowledge)
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Snipe(Option<Stand>);

impl Tactic for Snipe {
    fn appeal(&self, knowledge: &Knowledge) -> f64 {
        appeal(knowledge).unwrap_or(0.0)
    }

    fn begin(&mut self, knowledge: &Knowledge) -> bool {
        self.0 = cover::target(knowledge).and_then(|foe| {
            let is_pressed = knowledge.is_under_fire() || foe.is_in_view && foe.cosine_to(knowledge.here.feet) > 0.9;
            if is_pressed { None } else { find_far_post(foe, knowledge) }
        });
        self.0.is_some()
    }

    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        self.0.as_mut()?.act(Manner { patience_s: PATIENCE_S, ..Manner::default() }, knowledge)
    }

    fn scheduling(&self) -> Scheduling {
        Scheduling { retry_s: 8.0, ..Scheduling::SEARCHING }
    }

    fn stand(&self) -> Option<&Stand> {
        self.0.as_ref()
    }
}
