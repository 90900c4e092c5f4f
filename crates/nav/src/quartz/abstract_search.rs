//! QuartzPath, the abstract search: A* over key points, which crosses larger regions the further it is from either end.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec3;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::{KeyId, Quartz, RegionId};
use crate::mesh::{NavMesh, Place, Shortcut};
use crate::search::best_first::Visited;
use crate::search::node_pool::{NodePool, Step};
use crate::search::stats;

/// A sentinel that means the start when used as an entry, and the goal when used as an exit.
pub(super) const END: KeyId = KeyId(u32::MAX);

/// One crossing of a region at any level, from an entry to an exit.
#[derive(Debug, Clone, Copy, Serialize)]
pub(super) struct RegionCrossing {
    pub region: RegionId,
    pub entry: KeyId,
    pub exit: KeyId,
    pub length_m: f32,
}

/// Extra costs for crossing certain base regions, such as exposed or crowded ones.
pub struct Penalties<'a> {
    /// The base regions that have a penalty. The search opens their ancestors, so a large set slows it down.
    pub regions: &'a FxHashSet<RegionId>,
    /// Returns the penalty in metres, given the region, the endpoints of the crossing and its length.
    pub penalty_m: &'a dyn Fn(RegionId, [DVec3; 2], f32) -> f32,
}

struct RoughSearch<'a> {
    quartz: &'a Quartz,
    ends: [Place; 2],
    shortcut: Shortcut<'a>,
    penalties: Option<&'a Penalties<'a>>,
    best: &'a mut NodePool,
    /// The open list: estimate, cost so far and key point. The costs of the start region's exits are computed lazily.
    open: BinaryHeap<Reverse<(u32, Option<u32>, KeyId)>>,
}

/// A key point's index in the node pool. `END` wraps to 0.
fn slot(key: KeyId) -> u32 {
    key.0.wrapping_add(1)
}

impl RoughSearch<'_> {
    fn last_crossing(&self, exit: KeyId) -> RegionCrossing {
        let Step { from, across, length_m } = self.best.step(slot(exit));
        RegionCrossing { region: RegionId(across), entry: KeyId(from), exit, length_m }
    }

    fn left_m(&self, key: KeyId) -> f32 {
        if key == END {
            return 0.0;
        }
        let point = self.quartz.key(key).after.feet.truncate();
        point.distance(self.ends[1].feet.truncate()).min(self.shortcut.at_least_m(point)) as f32
    }

    #[inline]
    fn offer(&mut self, crossing: RegionCrossing, so_far_m: f32) {
        let RegionCrossing { region, entry, exit, length_m } = crossing;
        let (known_m, mut cost_m) = (self.best.cost(slot(exit)), so_far_m + length_m);
        if let Some(penalties) =
            self.penalties.filter(|penalties| cost_m < known_m && penalties.regions.contains(&region))
        {
            let from = if entry == END { self.ends[0] } else { self.quartz.key(entry).after };
            let to = if exit == END { self.ends[1] } else { self.quartz.key(exit).after };
            cost_m += (penalties.penalty_m)(region, [from.feet, to.feet], length_m);
        }
        if cost_m < known_m {
            self.best.reach(slot(exit), cost_m, Step { from: entry.0, across: region.0, length_m });
            self.open.push(Reverse(((cost_m + self.left_m(exit)).to_bits(), Some(cost_m.to_bits()), exit)));
        }
    }
}

impl Quartz {
    /// The crossings from the start to the goal in reverse order, or `None` if the goal is unreachable.
    pub(super) fn crossings(
        &self,
        nav: &NavMesh,
        ends: [Place; 2],
        penalties: Option<&Penalties>,
        best: &mut NodePool,
    ) -> Option<Vec<RegionCrossing>> {
        let ([start, goal], [first, last]) = (ends, ends.map(|end| self.base_region(end.area)));
        let penalised = penalties.into_iter().flat_map(|penalties| penalties.regions).copied();
        let opened: FxHashSet<RegionId> = penalised.chain([first, last]).flat_map(|id| self.lineage(id)).collect();
        let is_closed = |region: &RegionId| !opened.contains(region) && !self.repairs.opened.contains(region);
        let (open, shortcut) = (BinaryHeap::new(), nav.shortcut_to(goal.feet.truncate()));
        let mut search = RoughSearch { quartz: self, ends, shortcut, penalties, best, open };
        for &exit in &self.region(first).exits {
            let min_m = start.feet.truncate().distance(self.key(exit).before.feet.truncate()) as f32;
            search.open.push(Reverse(((min_m + search.left_m(exit)).to_bits(), None, exit)));
        }
        if first == last {
            let length_m = self.length_within_m(nav, start, goal);
            search.offer(RegionCrossing { region: first, entry: END, exit: END, length_m }, 0.0);
        }
        loop {
            let Reverse((_, cost, entry)) = search.open.pop()?;
            let Some(so_far_m) = cost.map(f32::from_bits) else {
                let length_m = self.length_out_m(nav, start, entry);
                search.offer(RegionCrossing { region: first, entry: END, exit: entry, length_m }, 0.0);
                continue;
            };
            if entry == END {
                let before = |later: &RegionCrossing| (later.entry != END).then(|| search.last_crossing(later.entry));
                return Some(std::iter::successors(Some(search.last_crossing(END)), before).collect());
            } else if search.best.cost(slot(entry)) < so_far_m {
                continue;
            }
            let base = self.key(entry).to;
            let region = self.lineage(base).take_while(is_closed).last().unwrap_or(base);
            stats::spend(self.region(region).exits.len());
            for (exit, length_m) in self.region(region).ways_from(entry) {
                search.offer(RegionCrossing { region, entry, exit, length_m }, so_far_m);
            }
            if region == last {
                let length_m = self.length_within_m(nav, self.key(entry).after, goal);
                search.offer(RegionCrossing { region, entry, exit: END, length_m }, so_far_m);
            }
        }
    }

    /// Refines a crossing of a parent into crossings of its children, in reverse order.
    pub(super) fn unfolded(
        &self,
        RegionCrossing { region: parent, entry, exit, .. }: RegionCrossing,
    ) -> Vec<RegionCrossing> {
        let children = &self.region(parent).children;
        let inside = self.interior(children);
        let best = self.across(children, &inside, entry, Some(exit));
        let (mut crossings, mut here) = (Vec::new(), inside.keys.partition_point(|&key| key < exit));
        while inside.keys[here] != entry {
            let (before, exit) = (best[here].1 as usize, inside.keys[here]);
            let region =
                self.lineage(self.key(exit).from).take_while(|&region| region != parent).last().unwrap_or(parent);
            crossings.push(RegionCrossing {
                region,
                entry: inside.keys[before],
                exit,
                length_m: best[here].0 - best[before].0,
            });
            here = before;
        }
        crossings
    }
}
