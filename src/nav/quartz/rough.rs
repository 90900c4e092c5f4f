//! QuartzPath: a rough route of a few key points, which is worked out in detail only as it is travelled.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{KeyId, Quartz, RegionId};
use crate::nav::{NavMesh, Place, Route};

/// A leg is aimed at a key point at least this far on, so that it cuts the corners that key points would make.
const LOOK_AHEAD_M: f64 = 25.0;
/// A leg goes on into the next region if it would be shorter than this.
const LEAST_LEG_M: f64 = 3.0;

/// The way across one region of any level.
#[derive(Debug, Clone, Copy, Serialize)]
struct Crossing {
    region: RegionId,
    /// `None` at the start and at the goal.
    entry: Option<KeyId>,
    exit: Option<KeyId>,
    length_m: f32,
}

#[derive(Debug, Clone, Serialize)]
pub struct RoughRoute {
    goal: Place,
    /// Those that no leg has been aimed across yet, the last first.
    ahead: Vec<Crossing>,
    /// The base regions that the next leg is aimed across, where it is aimed, and how far that is.
    window: Vec<RegionId>,
    aim: Place,
    aim_m: f64,
}

impl Quartz {
    /// The largest region that a key point enters and that holds neither end.
    fn entered(&self, key: KeyId, ends: &[RegionId]) -> RegionId {
        let base = self.key(key).to;
        self.lineage(base).take_while(|region| !ends.contains(region)).last().unwrap_or(base)
    }

    /// `None` where no way leads to the goal.
    pub fn rough_route(&self, nav: &NavMesh, start: Place, goal: Place) -> Option<RoughRoute> {
        let [first, last] = [start, goal].map(|end| self.base_region(end.area));
        let ends: Vec<RegionId> = self.lineage(first).chain(self.lineage(last)).collect();
        let (target, shortcut) = (goal.feet.truncate(), nav.shortcut_to(goal.feet.truncate()));
        // The goal is the key point `None`.
        let mut best = FxHashMap::<Option<KeyId>, (f32, Crossing)>::default();
        let mut open = BinaryHeap::new();
        let (mut entry, mut region, mut so_far_m) = (None, first, 0.0);
        loop {
            let mut offer = |exit: Option<KeyId>, length_m: f32| {
                let total_m = so_far_m + length_m;
                if total_m < best.get(&exit).map_or(f32::INFINITY, |known| known.0) {
                    best.insert(exit, (total_m, Crossing { region, entry, exit, length_m }));
                    let point = exit.map_or(target, |exit| self.key(exit).after(nav).feet.truncate());
                    let estimate_m = total_m + point.distance(target).min(shortcut.at_least_m(point)) as f32;
                    open.push(Reverse((estimate_m.to_bits(), total_m.to_bits(), exit)));
                }
            };
            match entry {
                Some(entry) => {
                    self.region(region).ways_from(entry).for_each(|(exit, length_m)| offer(Some(exit), length_m))
                }
                None => self
                    .region(first)
                    .exits
                    .iter()
                    .for_each(|&exit| offer(Some(exit), self.length_out_m(nav, start, exit))),
            }
            if region == last {
                offer(None, self.length_within_m(nav, entry.map_or(start, |entry| self.key(entry).after(nav)), goal));
            }
            let mut offered = std::iter::from_fn(|| open.pop());
            let Reverse((_, bits, next)) = offered.find(|Reverse((_, bits, key))| best[key].0.to_bits() == *bits)?;
            let Some(key) = next else { break };
            (entry, region, so_far_m) = (next, self.entered(key, &ends), f32::from_bits(bits));
        }
        let ahead = std::iter::successors(Some(best[&None].1), |later| Some(best[&Some(later.entry?)].1)).collect();
        Some(RoughRoute { goal, ahead, window: Vec::new(), aim: start, aim_m: 0.0 })
    }

    /// The crossings of a parent's children that make up one of its own, the last first.
    fn unfolded(&self, parent: RegionId, [entry, exit]: [KeyId; 2]) -> Vec<Crossing> {
        let children = &self.region(parent).children;
        let inside = self.interior(children);
        let best = self.across(children, &inside, entry, Some(exit));
        let (mut crossings, mut here) = (Vec::new(), inside.keys.partition_point(|&key| key < exit));
        while inside.keys[here] != entry {
            let (before, exit) = (best[here].1 as usize, inside.keys[here]);
            let region =
                self.lineage(self.key(exit).from).take_while(|&region| region != parent).last().unwrap_or(parent);
            let length_m = best[here].0 - best[before].0;
            crossings.push(Crossing { region, entry: Some(inside.keys[before]), exit: Some(exit), length_m });
            here = before;
        }
        crossings
    }
}

impl RoughRoute {
    fn aim_further(&mut self, quartz: &Quartz, nav: &NavMesh) {
        while self.aim_m < LOOK_AHEAD_M
            && let Some(Crossing { region, entry, exit, length_m }) = self.ahead.pop()
        {
            if let Some((entry, exit)) = entry.zip(exit).filter(|_| !quartz.region(region).children.is_empty()) {
                self.ahead.extend(quartz.unfolded(region, [entry, exit]));
            } else {
                self.window.push(region);
                self.aim = exit.map_or(self.goal, |exit| quartz.key(exit).before(nav));
                self.aim_m += f64::from(length_m);
            }
        }
    }

    /// Adds to `route` the way across the base region in which it ends. Tells whether that reaches the goal.
    pub fn add_leg(&mut self, quartz: &Quartz, nav: &NavMesh, route: &mut Route) -> bool {
        self.aim_further(quartz, nav);
        let (here, region) = (route.end(), quartz.base_region(route.end().area));
        let beside = self.window.iter().flat_map(|&id| &quartz.region(id).exits).map(|&exit| quartz.key(exit).to);
        let mut allowed: Vec<RegionId> = beside.chain(self.window.iter().copied()).chain([region]).collect();
        allowed.sort_unstable();
        let found =
            nav.crossings_within(here, self.aim, &|area| allowed.binary_search(&quartz.base_region(area)).is_ok());
        let Some(crossings) = found else {
            // Slivers can defeat the search within these regions; the one over the whole map has a last resort.
            nav.shortest_route(here, self.goal).inspect(|rest| route.append(rest, false));
            return true;
        };
        let is_far_enough = |&(id, point): &(_, glam::DVec2)| {
            quartz.base_region(nav.gateway(id).to) != region && point.distance(here.feet.truncate()) > LEAST_LEG_M
        };
        let taken = crossings.iter().position(is_far_enough).map(|index| index + 1);
        let (now, later) = crossings.split_at(taken.unwrap_or(crossings.len()));
        now.iter().for_each(|&(id, point)| route.cross(nav, id, point));
        if taken.is_none() {
            route.walk_to(nav, self.aim.feet.truncate());
        }
        self.aim_m = nav.length_by_m(route.end(), later, self.aim);
        let passed = self.window.iter().position(|&id| id == quartz.base_region(route.end().area));
        self.window.drain(..passed.unwrap_or(0));
        taken.is_none() && self.ahead.is_empty()
    }
}
