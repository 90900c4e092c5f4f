//! Cover, the thesis's algorithm 6: fighting from the best post nearby.

use glam::DVec3;
use serde::Serialize;

use super::stand::{Manner, Stand};
use super::{Scheduling, Tactic};
use crate::ai::squad::Resolve;
use crate::ai::{Foe, Intent, Knowledge};
use crate::planning::{Approach, Positions, Post, Tag, Watcher};

/// Beyond this much more than its weapon's range, it closes in before it looks for a post.
const FURTHEST_M: f64 = 55.0;
/// One who is in view for no more of its way than this is likely to go unnoticed.
pub const UNNOTICED_M: f64 = 4.0;
/// A search grows with the way to close in, up to this: an enemy may be said to be anywhere.
const MAX_CLOSING_M: f64 = 300.0;

/// The quarry, if its place is known and it is not too far off to plan for.
pub fn target<'a>(knowledge: &Knowledge<'a>) -> Option<&'a Foe> {
    let is_near =
        |foe: &&Foe| foe.is_in_view || knowledge.mind.range_m(foe.feet) < knowledge.ranges_m()[1] + FURTHEST_M;
    let is_known = |foe: &&Foe| foe.is_placed(knowledge) || knowledge.is_under_fire() && !foe.is_lost;
    knowledge.quarry().filter(is_near).filter(is_known).filter(|_| knowledge.can_fight())
}

fn appeal(knowledge: &Knowledge) -> Option<f64> {
    let is_worth_it = |foe: &&Foe| {
        foe.is_in_view
            || knowledge.is_under_fire()
            || !foe.is_on_the_move(knowledge)
            || !knowledge.brief.allows("defend")
    };
    target(knowledge).filter(is_worth_it).map(|_| knowledge.because(0.5, "it knows where an enemy is"))
}

/// The ground about it, and towards an enemy who is out of range. One who is being shot at takes cover at any range.
pub fn find_posts<'a>(
    foe: &Foe,
    watchers: &'a [Watcher],
    knowledge: &Knowledge<'a>,
    is_wanted: impl Fn(DVec3) -> bool,
) -> (Approach<'a>, Positions<Post>) {
    let (ranges_m, range_m) = (knowledge.ranges_m(), knowledge.mind.range_m(foe.feet));
    let is_pressed = knowledge.is_under_fire() || foe.is_in_view && foe.cosine_to(knowledge.here.feet) > 0.5;
    let closes_in = knowledge.leash.is_none()
        && knowledge.resolve >= Resolve::Steady
        && !(is_pressed && range_m < 2.5 * ranges_m[1]);
    let far_m = if closes_in { 1.4 * ranges_m[1] } else { f64::MAX };
    let left_m = |feet: DVec3| (feet.distance(foe.feet) - far_m).max(0.0);
    let is_calm = !is_pressed && !knowledge.is_in_contact() && knowledge.leash.is_none();
    let (min_entries, entries_per_m) = if is_calm { (300.0, 7.0) } else { (100.0, 4.0) };
    let max_entries = min_entries + entries_per_m * left_m(knowledge.here.feet).min(MAX_CLOSING_M);
    let approach = knowledge.approach(watchers, max_entries as usize, |feet| 2.0 * left_m(feet));
    let is_wanted = |feet: DVec3| {
        (3.0..far_m).contains(&feet.distance(foe.feet)) && knowledge.is_within_leash(feet) && is_wanted(feet)
    };
    let posts = approach.posts(foe.eye, if is_calm { 250 } else { 100 }, is_wanted);
    let tagged = [Tag::Cover, Tag::Sniping].map(|tag| knowledge.tagged_posts(tag, foe.eye, &approach)).concat();
    let posts = Positions::among(posts.kept().chain(tagged));
    let posts = posts.for_a_fight(&approach, ranges_m, if is_pressed { 8.0 } else { 2.0 });
    (approach, posts)
}

pub fn against(foe: &Foe, knowledge: &Knowledge) -> Option<Stand> {
    let watchers = knowledge.watchers();
    let (approach, posts) = find_posts(foe, &watchers, knowledge, |_| true);
    Stand::at_best(posts, &approach, knowledge)
}

/// Posts from which one volley can kill an enemy who does not expect it, or else any.
pub fn find_close_posts<'a>(
    foe: &Foe,
    watchers: &'a [Watcher],
    knowledge: &Knowledge<'a>,
    is_wanted: impl Fn(DVec3) -> bool,
) -> (Approach<'a>, Positions<Post>) {
    const NEAREST_M: f64 = 7.0;
    let Some(burst_m) = knowledge.burst_range_m().filter(|_| !knowledge.is_in_contact() && knowledge.leash.is_none())
    else {
        return find_posts(foe, watchers, knowledge, is_wanted);
    };
    let left_m = |feet: DVec3| (feet.distance(foe.feet) - burst_m).max(0.0);
    let max_entries = 300.0 + 8.0 * left_m(knowledge.here.feet).min(MAX_CLOSING_M);
    let approach = knowledge.approach(watchers, max_entries as usize, |feet| 2.0 * left_m(feet));
    let is_close = |feet: DVec3| (NEAREST_M..burst_m).contains(&feet.distance(foe.feet)) && is_wanted(feet);
    let posts =
        approach.posts(foe.eye, 250, is_close).keep("reached out of sight", |post| post.reach.exposed_m < UNNOTICED_M);
    if posts.kept().next().is_none() {
        return find_posts(foe, watchers, knowledge, is_wanted);
    }
    let posts = posts.for_a_fight(&approach, [0.6 * burst_m, burst_m], 2.0);
    (approach, posts)
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Cover(Option<Stand>);

impl Tactic for Cover {
    fn appeal(&self, knowledge: &Knowledge) -> f64 {
        appeal(knowledge).unwrap_or(0.0)
    }

    fn begin(&mut self, knowledge: &Knowledge) -> bool {
        self.0 = target(knowledge).and_then(|foe| against(foe, knowledge));
        self.0.is_some()
    }

    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        self.0.as_mut()?.act(Manner::default(), knowledge)
    }

    fn scheduling(&self) -> Scheduling {
        Scheduling::SEARCHING
    }

    fn stand(&self) -> Option<&Stand> {
        self.0.as_ref()
    }
}
