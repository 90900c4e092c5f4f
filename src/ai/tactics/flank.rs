//! A concealed route to an enemy's side or rear, while a friend pins it.

use glam::{DVec2, DVec3};
use serde::Serialize;

use super::stand::{Manner, Stand};
use super::{Scheduling, Tactic, cover};
use crate::ai::squad::Directive;
use crate::ai::{Fire, Foe, Intent, Knowledge};
use crate::planning::Positions;

/// The cosines of the angles off its facing: from which a post is sought, 80°, and from which fire is opened, 65°.
const SOUGHT_COSINE: f64 = 0.17;
const OPENING_COSINE: f64 = 0.42;
/// How long it waits in place for the base of fire, so that all open fire together.
const WAIT_S: f64 = 12.0;

fn appeal(knowledge: &Knowledge) -> Option<f64> {
    const FURTHEST_M: f64 = 60.0;
    let foe = cover::target(knowledge).filter(|foe| knowledge.mind.range_m(foe.feet) < FURTHEST_M)?;
    let is_pinned = knowledge.mates().any(|mate| mate.fired_tick.is_some_and(|tick| knowledge.since_s(tick) < 3.0))
        && knowledge.since_s(foe.moved_tick) > 6.0
        && foe.cosine_to(knowledge.here.feet) < 0.9;
    match knowledge.directive {
        Directive::Flank(_) => Some(knowledge.because(0.72, "it is ordered to")),
        Directive::Engage
            if is_pinned && knowledge.leash.is_none() && !knowledge.mates().any(|mate| mate.is_flanking) =>
        {
            (!knowledge.is_under_fire() && !foe.is_in_view).then(|| knowledge.because(0.56, "a friend pins the enemy"))
        }
        _ => None,
    }
}

/// The way that the enemy faces, or else the way from which it has been approached.
pub fn front(foe: &Foe, knowledge: &Knowledge) -> DVec2 {
    foe.facing.unwrap_or((knowledge.here.feet - foe.feet).truncate().normalize_or(DVec2::X))
}

/// With no cover there, any place from which the enemy can be seen will do.
fn find_post(knowledge: &Knowledge) -> Option<Stand> {
    // Once the fight has begun, a long way round would come too late.
    let max_entries = if knowledge.is_in_contact() { 500 } else { 1100 };
    let (foe, mut watchers) = (cover::target(knowledge)?, knowledge.wary_watchers());
    let (front, [_, far_m]) = (front(foe, knowledge), knowledge.ranges_m());
    let bearing = |feet: DVec3| (feet - foe.feet).truncate().normalize_or_zero();
    let is_base = |mate: &&crate::ai::squad::Status| !mate.is_flanking && mate.claim.is_some();
    let base = knowledge
        .mates()
        .filter(is_base)
        .filter_map(|mate| mate.claim)
        .min_by_key(|claim| claim.distance(foe.feet).to_bits());
    let cosine = |feet: DVec3| front.dot(bearing(feet)).max(base.map_or(-1.0, |base| bearing(base).dot(bearing(feet))));
    watchers[0].facing = foe.facing.filter(|_| !foe.is_briefed || foe.id.is_some());
    let burst_m = knowledge.burst_range_m().filter(|_| !knowledge.is_in_contact());
    let far_m = burst_m.unwrap_or(far_m);
    let left_m = |feet: DVec3| {
        let range_m = feet.distance(foe.feet);
        2.0 * ((range_m - far_m).max(0.0) + (cosine(feet) - SOUGHT_COSINE).max(0.0) * range_m.min(far_m))
    };
    let approach = knowledge.approach(&watchers, max_entries, left_m);
    let is_wanted = |feet: DVec3| (6.0..1.3 * far_m).contains(&feet.distance(foe.feet)) && cosine(feet) < SOUGHT_COSINE;
    let in_the_open = approach.open_posts(foe.eye, is_wanted);
    let covered = approach.posts(foe.eye, 200, is_wanted);
    let posts = Positions::among(covered.kept().chain(in_the_open.take(12)))
        .keep("reached out of sight", |post| burst_m.is_none() || post.reach.exposed_m < cover::UNNOTICED_M)
        .for_a_fight(&approach, [8.0, burst_m.unwrap_or(0.7 * far_m)], 1.0)
        .score("behind it", 2.0, |post| 0.5 - cosine(post.place.feet))
        .keep("out of the base's line of fire", |post| {
            base.is_none_or(|base| bearing(base).dot(bearing(post.place.feet)) > -0.95)
        });
    Stand::at_best(posts, &approach, knowledge).or_else(|| {
        // With no way round, it still gets close unseen and as far aside as it can, and opens fire with the others.
        burst_m.filter(|_| matches!(knowledge.directive, Directive::Flank(_)))?;
        let (approach, posts) = cover::find_close_posts(foe, &watchers, knowledge, |_| true);
        Stand::at_best(
            posts.score("off its facing", 2.0, |post| 0.5 - 0.5 * cosine(post.place.feet)),
            &approach,
            knowledge,
        )
    })
}

fn fight(stand: &mut Stand, knowledge: &Knowledge) -> Option<Intent> {
    let foe = knowledge.quarry()?;
    let is_recent = |tick: Option<u64>| tick.is_some_and(|tick| knowledge.since_s(tick) < 3.0);
    let is_pinned = knowledge.mates().any(|mate| is_recent(mate.fired_tick));
    let is_base_set = knowledge.squad_statuses().all(|it| it.claim.is_none_or(|claim| claim.distance(it.feet) < 1.5));
    let is_found = knowledge.is_under_fire() || stand.has_fired() || is_recent(knowledge.fired_tick());
    let has_waited = stand.has_arrived() && (is_base_set || knowledge.since_s(stand.since_tick) > WAIT_S);
    let is_round = foe.cosine_to(knowledge.here.feet) < OPENING_COSINE;
    let fires = is_found
        || has_waited
        || is_round && (stand.has_arrived() || is_pinned)
        || foe.is_in_view && foe.cosine_to(knowledge.here.feet) > 0.9
        || knowledge.mind.range_m(foe.feet) < 4.0;
    let fire = if fires { Fire::AtWill } else { Fire::Hold };
    let intent = stand
        .act(Manner { may_step_out: is_found || is_pinned || has_waited, fire, ..Manner::default() }, knowledge)?;
    Some(Intent { sneaks: !is_found, ..intent })
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Flank(Option<Stand>);

impl Tactic for Flank {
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
        Scheduling { cooldown_s: 10.0, retry_s: 12.0, ..Scheduling::SEARCHING }
    }

    fn stand(&self) -> Option<&Stand> {
        self.0.as_ref()
    }

    fn is_flanking(&self) -> bool {
        self.0.as_ref().is_some_and(|stand| !stand.has_arrived())
    }
}
