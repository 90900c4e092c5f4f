//! The orders that a bot gives when it leads.

use std::collections::BTreeMap;

use glam::DVec3;
use serde::Serialize;
use smallvec::{SmallVec, smallvec};

use super::{Directive, Element, Resolve, Status};
use crate::ai::tactics::{BOUND, ambush, killing_ground};
use crate::ai::{Knowledge, Prediction};

/// Within this of an enemy that is not in sight, one pair moves only while the other watches.
const WARY_M: f64 = 45.0;
/// Once they are bounding, they go on so until the enemy is this far off.
const RELAXED_M: f64 = 60.0;
const BOUND_M: f64 = 12.0;
/// An enemy who has kept its place this long is worth flanking.
const DUG_IN_S: f64 = 5.0;
const LOOK_ABOUT_S: f64 = 15.0;

type Orders = SmallVec<[(Element, Directive); 2]>;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
enum Manoeuvre {
    #[default]
    Travel,
    Engage,
    /// They split up to look for the enemy.
    Search,
    /// They clear the building at this point.
    Clear(DVec3),
    /// This pair is moving to this point.
    Bound(Element, DVec3),
    /// Alpha pins the enemy at this point, and bravo flanks it.
    Pincer(DVec3),
    /// The same, for an enemy who is yet to come to this point.
    Trap(DVec3),
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Leading {
    drill: Manoeuvre,
    since_tick: u64,
    has_led: bool,
}

fn bound(element: Element, toward: DVec3, knowledge: &Knowledge) -> Option<Manoeuvre> {
    let stage = knowledge.stage();
    let nearness = |status: &&Status| status.feet.distance(toward).to_bits();
    let foremost = stage.snap(knowledge.squad_statuses().min_by_key(nearness)?.feet)?;
    let point = *knowledge.way([foremost, stage.snap(toward)?], BOUND_M + 1.0, 1.0)?.get(BOUND_M as usize)?;
    Some(Manoeuvre::Bound(element, point))
}

/// A point in the nearby building that holds most of the team's belief, if one does and is still largely unsearched.
fn likely_building(knowledge: &Knowledge) -> Option<DVec3> {
    const NEAR_M: f64 = 30.0;
    let (stage, map) = (knowledge.stage(), knowledge.occupancy()?);
    let (graph, mut buildings) = (stage.tactical_graph(), BTreeMap::<u32, (f64, i32, DVec3)>::new());
    for number in graph.around(knowledge.here.feet, NEAR_M) {
        let place = graph.cell(number).place;
        if let Some(building) = stage.building_of(place.area) {
            let (share, lead, _) = buildings.entry(building).or_insert((0.0, 0, place.feet));
            *share += map.share(number);
            *lead += if map.is_unsearched(number) { 1 } else { -1 };
        }
    }
    buildings.into_values().find(|&(share, lead, _)| share > 0.5 && lead > 0).map(|(.., point)| point)
}

/// A point in the building in which those whom it is now to eliminate were posted, if they were in one.
fn targets_building(knowledge: &Knowledge) -> Option<DVec3> {
    let posts = knowledge.brief.targets.get(knowledge.mind.percepts.objectives_met.trailing_ones() as usize)?;
    posts.iter().find(|post| knowledge.stage().building_of(post.area).is_some()).map(|post| post.feet)
}

impl Leading {
    fn wanted(&self, knowledge: &Knowledge) -> Manoeuvre {
        let Some(foe) = knowledge.quarry() else {
            return match self.drill {
                _ if !knowledge.searches() => Manoeuvre::Travel,
                Manoeuvre::Clear(_) if knowledge.directive.clears() => self.drill,
                // A building that has just been cleared is not cleared again until they have looked about it.
                Manoeuvre::Clear(point) if targets_building(knowledge) == Some(point) => Manoeuvre::Search,
                _ => {
                    let has_looked =
                        self.drill != Manoeuvre::Search || knowledge.since_s(self.since_tick) > LOOK_ABOUT_S;
                    let point = targets_building(knowledge)
                        .filter(|_| has_looked)
                        .or_else(|| knowledge.hunts.then(|| likely_building(knowledge)).flatten());
                    point.map_or(Manoeuvre::Search, Manoeuvre::Clear)
                }
            };
        };
        let (age_s, allows) = (knowledge.since_s(self.since_tick), |name| knowledge.brief.allows(name));
        let near = |point: DVec3| knowledge.enemies().any(|foe| foe.feet.distance(point) < 8.0 && !foe.is_lost);
        let is_awaited = allows("ambush") && ambush::is_expected(foe, knowledge);
        let is_dug_in = foe.is_placed(knowledge)
            && (foe.is_briefed || knowledge.since_s(foe.moved_tick) > DUG_IN_S * knowledge.caution());
        let can_stalk = knowledge.brief.tactics.iter().any(|&name| name != BOUND);
        let is_outnumbered =
            knowledge.enemies().filter(|foe| foe.is_placed(knowledge)).count() > knowledge.squad.members.len();
        let is_holed_up = !foe.is_briefed
            && knowledge.mind.range_m(foe.feet) < 15.0
            && knowledge
                .stage()
                .snap(foe.feet)
                .is_some_and(|place| knowledge.stage().building_of(place.area).is_some());
        match self.drill {
            Manoeuvre::Trap(_) if is_awaited => self.drill,
            Manoeuvre::Trap(_) if knowledge.is_in_contact() => Manoeuvre::Engage,
            _ if knowledge.resolve < Resolve::Steady => Manoeuvre::Engage,
            _ if is_holed_up && allows("breach") => Manoeuvre::Engage,
            Manoeuvre::Pincer(point) if near(point) && age_s < 60.0 => self.drill,
            Manoeuvre::Engage if is_awaited && age_s < 10.0 => self.drill,
            _ if is_awaited => Prediction::of(foe, knowledge)
                .and_then(|it| killing_ground::best_stretch(&it, knowledge))
                .map_or(Manoeuvre::Engage, Manoeuvre::Trap),
            Manoeuvre::Engage if age_s < DUG_IN_S && knowledge.is_in_contact() => Manoeuvre::Engage,
            _ if is_dug_in && allows("flank") && !is_outnumbered && !knowledge.is_under_fire() => {
                Manoeuvre::Pincer(foe.feet)
            }
            _ if knowledge.is_in_contact() || foe.is_placed(knowledge) && (!foe.is_briefed || can_stalk) => {
                Manoeuvre::Engage
            }
            Manoeuvre::Search | Manoeuvre::Clear(_) => Manoeuvre::Engage,
            _ if knowledge.mind.range_m(foe.feet)
                > if self.drill == Manoeuvre::Travel { WARY_M } else { RELAXED_M } =>
            {
                Manoeuvre::Travel
            }
            _ if !allows(BOUND) || !knowledge.hunts => Manoeuvre::Engage,
            Manoeuvre::Bound(element, point) => {
                let mut moving = knowledge.squad_statuses().filter(|it| knowledge.squad.element(it.id) == element);
                if age_s > 10.0 || moving.all(|it| it.feet.distance(point) < 5.0 && it.velocity_mps.length() < 1.0) {
                    let other = if element == Element::Alpha { Element::Bravo } else { Element::Alpha };
                    bound(other, foe.feet, knowledge).unwrap_or(Manoeuvre::Engage)
                } else {
                    self.drill
                }
            }
            Manoeuvre::Engage if age_s < 8.0 => Manoeuvre::Engage,
            _ => bound(Element::Alpha, foe.feet, knowledge).unwrap_or(Manoeuvre::Engage),
        }
    }

    /// The orders to give now, if any, and why.
    pub fn review(&mut self, knowledge: &Knowledge) -> Option<(Orders, &'static str)> {
        use Directive::*;
        use Element::*;
        const MIN_S: f64 = 2.0;
        if self.drill != Manoeuvre::Travel && knowledge.since_s(self.since_tick) < MIN_S {
            return None;
        }
        let drill = if knowledge.squad.members.len() == 1 || knowledge.brief.guard_m.is_some() {
            Manoeuvre::Engage
        } else {
            self.wanted(knowledge)
        };
        // One who takes over may find the others still holding for the last leader.
        let takes_over = !std::mem::replace(&mut self.has_led, true) && knowledge.tick() > 0;
        if drill == self.drill && !takes_over {
            return None;
        }
        let was_bounding = matches!(self.drill, Manoeuvre::Bound(..));
        *self = Self { drill, since_tick: knowledge.tick(), has_led: true };
        Some(match drill {
            Manoeuvre::Travel => (smallvec![(All, Follow(None))], "no enemy is near"),
            Manoeuvre::Search => (smallvec![(All, Engage)], "nobody knows where the enemy is"),
            Manoeuvre::Clear(point) => (smallvec![(All, Clear(point))], "the enemy is most likely in that building"),
            Manoeuvre::Engage => (smallvec![(All, Engage)], "the enemy is near"),
            Manoeuvre::Bound(element, point) if was_bounding => {
                (smallvec![(element, Move(point))], "the other pair is in place")
            }
            Manoeuvre::Bound(_, point) => (smallvec![(Bravo, Hold), (Alpha, Move(point))], "an enemy may be near"),
            Manoeuvre::Pincer(point) => {
                (smallvec![(Alpha, BaseOfFire(point)), (Bravo, Flank(point))], "an enemy keeps its place")
            }
            Manoeuvre::Trap(point) => {
                (smallvec![(Alpha, BaseOfFire(point)), (Bravo, Flank(point))], "the enemy will pass there")
            }
        })
    }
}
