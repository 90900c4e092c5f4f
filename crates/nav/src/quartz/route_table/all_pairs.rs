//! The distance between every two turns of a small level.
//!
//! A shortest route goes straight to a turn, from turn to turn, and straight from its last turn to the goal. So it is
//! found by trying each turn in view of the start with each turn in view of the goal.

use glam::DVec2;
use rayon::prelude::*;

use super::funnel::Crossing;
use super::portals::Portals;
use super::rows::Rows;
use super::turns::{SPACING_M, Site, Turn};
use super::views::{FourViews, View, cones, covering};
use crate::mesh::{GatewayId, NavMesh};
use crate::search::polyanya::best_point;

/// The distances take two bytes for each pair, and so at most 18 MB.
const MAX_TURNS: usize = 3000;
/// A navmesh with more has too many turns, which spares counting them.
const MAX_AREAS: usize = 4000;
/// Each step between two turns relaxes a row several times, so with more the build would take over a second.
const MAX_STEPS: usize = 120_000;
/// The unit of distance. Distances take 16 bits so that SIMD compares eight at once, which limits them to 1 km.
const UNIT_M: f64 = 1.0 / 32.0;
const NO_WAY: i16 = i16::MAX;

#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub struct AllPairs {
    turns: Vec<Turn>,
    /// The cost of crossing each.
    crossings: Vec<i16>,
    /// Single precision is enough near this point.
    origin: DVec2,
    /// For each area, the turns that can be walked to from it, and those from which it can be.
    views: [Rows<FourViews>; 2],
    /// For each turn, those that follow it, each with the distance to it.
    steps: Rows<(u16, i16)>,
    /// A row for each turn, with the distance to it from each turn. A distance includes crossing the first, but not the last.
    lengths: Vec<i16>,
    /// A row for each area that has views, with a lower bound on the distance to it from each turn.
    bounds: Rows<i16>,
    /// With their true endpoints, and open only if they are free.
    portals: Portals,
}

/// Never 0, so that every step brings a route nearer.
fn units(length_m: f64) -> i16 {
    ((length_m / UNIT_M) as i16).saturating_add(1)
}

impl AllPairs {
    /// `None` if the level is too large.
    pub fn new(nav: &NavMesh) -> Option<Self> {
        let area_count = nav.area_ids().count();
        (nav.ground().count() <= MAX_AREAS).then_some(())?;
        let turns = Some(nav.turns()).filter(|turns| turns.len() <= MAX_TURNS)?;
        let (portals, origin) = (Portals::exact(nav), turns.first().map_or(DVec2::ZERO, |turn| turn.sites[0].1));
        let views_at = |side: usize| {
            let seen: Option<Vec<_>> = turns.par_iter().map(|turn| cones(nav, &portals, turn.sites[side])).collect();
            let mut rows = vec![Vec::<View>::new(); area_count];
            for ((number, turn), cones) in (0..).zip(&turns).zip(seen?) {
                for (area, cone) in cones.into_iter().filter(|(_, cone)| cone.iter().any(|&way| turn.is_tangent(way))) {
                    rows[area.index()].push((number, turn.sites[side].1 - origin, cone));
                }
            }
            Some(rows)
        };
        let loose_views = [views_at(0)?, views_at(1)?];
        let views =
            loose_views.each_ref().map(|rows| Rows::of(rows.iter().map(|row| row.chunks(4).map(FourViews::of))));
        let steps = Rows::of(turns.iter().zip(0..).map(|(turn, number)| {
            let ((area, from), turns) = (turn.sites[1], &turns);
            let seen = covering(views[0].row(area.index()), from - origin, UNIT_M).into_iter();
            seen.filter(move |&(next, _)| next != number).filter_map(move |(number, _)| {
                let next = &turns[number as usize];
                let way = (next.sites[0].1 - from).normalize_or_zero();
                let length = units(turn.length_m + next.sites[0].1.distance(from));
                (turn.is_tangent(way) && next.is_tangent(-way)).then_some((number as u16, length))
            })
        }));
        (steps.item_count() <= MAX_STEPS).then_some(())?;
        let lengths = distances(turns.len(), &steps);
        let bounds = Rows::of(nav.area_ids().zip(&loose_views[1]).map(|(area, views)| {
            let mut bounds = vec![NO_WAY; if views.is_empty() { 0 } else { turns.len() }];
            for &(last, ..) in views {
                let Turn { sites: [_, (_, point)], length_m, .. } = turns[last as usize];
                let after = units(length_m + nav.area(area).outline.nearest(point).distance(point)) - 1;
                relax(&mut bounds, &lengths[last as usize * turns.len()..], after);
            }
            bounds.into_iter()
        }));
        let crossings = turns.iter().map(|turn| units(turn.length_m)).collect();
        Some(Self { turns, crossings, origin, views, steps, lengths, bounds, portals })
    }

    fn lengths_to(&self, turn: usize) -> &[i16] {
        &self.lengths[turn * self.turns.len()..][..self.turns.len()]
    }

    /// The first and last turns of the shortest route that has any, if it is shorter than `most`.
    fn outer_turns(&self, start: Site, goal: Site, most: i16) -> Option<[usize; 2]> {
        let in_view = |side: usize, (area, point): Site| {
            covering(self.views[side].row(area.index()), point - self.origin, UNIT_M)
        };
        let (mut firsts, mut lasts, bounds) = (in_view(0, start), in_view(1, goal), self.bounds.row(goal.0.index()));
        (!lasts.is_empty()).then_some(())?;
        lasts.iter_mut().for_each(|(last, after)| *after += i32::from(self.crossings[*last as usize]));
        let at_least = |&(first, before): &(u32, i32)| before + i32::from(bounds[first as usize]);
        // Each of these packs a length above a turn's number, so that one comparison finds both.
        let best_from = |(first, before): (u32, i32)| {
            let by = |&(last, after): &(u32, i32)| {
                let between = self.lengths[last as usize * self.turns.len() + first as usize];
                ((before + i32::from(between) + after) as u64) << 32 | u64::from(first << 16 | last)
            };
            lasts.iter().map(by).fold(u64::MAX, u64::min)
        };
        let likeliest = (0..firsts.len()).min_by_key(|&index| at_least(&firsts[index]))?;
        let mut best = best_from(firsts.swap_remove(likeliest));
        for first in firsts {
            if at_least(&first) < (best >> 32) as i32 {
                best = best.min(best_from(first));
            }
        }
        (best >> 32 < most as u64).then_some([16, 0].map(|shift| usize::from((best >> shift) as u16)))
    }

    /// The gateways of the shortest route, and where it crosses its links. `None` if the tables know of no route, or
    /// rounding defeats a raycast.
    pub fn corridor(&self, nav: &NavMesh, start: Site, goal: Site) -> Option<(Vec<GatewayId>, Vec<Crossing>)> {
        let (mut corridor, mut here, apart_m) = (Vec::with_capacity(64), start, start.1.distance(goal.1));
        let is_straight = self.portals.walk(start.0, start.1, goal, &mut corridor);
        let may_turn = !is_straight || nav.shortcut_to(goal.1).at_least_m(start.1) < apart_m;
        let turns = may_turn.then(|| self.outer_turns(start, goal, if is_straight { units(apart_m) } else { NO_WAY }));
        let Some([mut number, last]) = turns.flatten() else { return is_straight.then_some((corridor, Vec::new())) };
        corridor.clear();
        let (lengths, mut crossings) = (self.lengths_to(last), Vec::new());
        loop {
            let turn = &self.turns[number];
            self.portals.walk(here.0, here.1, turn.sites[0], &mut corridor).then_some(())?;
            let is_last = number == last;
            if !is_last {
                let is_on_the_way = |&&(next, length): &&(u16, i16)| {
                    lengths[usize::from(next)].saturating_add(length) == lengths[number]
                };
                number = usize::from(self.steps.row(number).iter().find(is_on_the_way)?.0);
            }
            if let Some(gateway) = turn.gateway {
                // The best point lies between this turn and one of those beside it on the link.
                let onward = if is_last { goal.1 } else { self.turns[number].sites[0].1 };
                let best = best_point(nav.gateway(gateway).clear_ends(), here.1, onward);
                crossings.push((gateway, turn.sites[0].1.move_towards(best, SPACING_M)));
                corridor.push(gateway);
            }
            here = turn.sites[1];
            if is_last {
                self.portals.walk(here.0, here.1, goal, &mut corridor).then_some(())?;
                self.portals.drop_returns(start.0, &mut corridor);
                return Some((corridor, crossings));
            }
        }
    }
}

/// Lowers each of `lengths` to that of `known` plus `step`. Returns whether any changed.
fn relax(lengths: &mut [i16], known: &[i16], step: i16) -> bool {
    let mut differences = 0;
    for (length, known) in lengths.iter_mut().zip(known) {
        let least = known.saturating_add(step).min(*length);
        (differences, *length) = (differences | (least ^ *length), least);
    }
    differences != 0
}

/// The Bellman-Ford algorithm, from all turns at once: a step relaxes a whole row, which SIMD does quickly.
fn distances(count: usize, steps: &Rows<(u16, i16)>) -> Vec<i16> {
    let mut lengths = vec![NO_WAY; count * count];
    (0..count).for_each(|turn| lengths[turn * count + turn] = 0);
    let (mut has_changed, mut order) = (vec![true; count], Vec::from_iter(0..count));
    while has_changed.contains(&true) {
        for &turn in &order {
            if !std::mem::take(&mut has_changed[turn]) {
                continue;
            }
            for &(next, length) in steps.row(turn) {
                let rows = [turn, usize::from(next)].map(|row| row * count..(row + 1) * count);
                let Ok([known, onward]) = lengths.get_disjoint_mut(rows) else { continue };
                has_changed[usize::from(next)] |= relax(onward, known, length);
            }
        }
        order.reverse();
    }
    lengths
}
