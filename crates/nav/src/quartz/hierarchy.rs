//! Builds the region hierarchy. Two to four adjacent regions are merged at each level: first within storeys, then
//! within buildings, then across the whole map.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{KeyId, Quartz, Region, RegionId};
use crate::mesh::Indoors;
use crate::search::best_first::BestFirst;

/// Regions that will share one parent.
struct Group {
    members: Vec<RegionId>,
    /// The number of base regions in the group.
    size: u32,
    zone: Option<Indoors>,
}

type MayJoin = fn(Option<Indoors>, Option<Indoors>) -> bool;

/// Merges adjacent groups in pairs, starting with those that share the most border for their size. `links` holds the
/// two groups of each key point that lies between groups, and is updated to match.
fn pair_off(groups: &mut Vec<Group>, links: &mut Vec<[u32; 2]>, may_join: MayJoin) {
    let mut shared = BTreeMap::<[u32; 2], u32>::new();
    for &[a, b] in links.iter().filter(|&&[a, b]| may_join(groups[a as usize].zone, groups[b as usize].zone)) {
        *shared.entry([a.min(b), a.max(b)]).or_default() += 1;
    }
    let mut pairs: Vec<([u32; 2], u32)> = shared.into_iter().collect();
    pairs.sort_by_cached_key(|&(pair, count)| {
        let [a, b] = pair.map(|group| f64::from(groups[group as usize].size));
        Reverse((f64::from(count) * (1.0 / a + 1.0 / b)).to_bits())
    });
    let mut partner: Vec<Option<u32>> = vec![None; groups.len()];
    for ([a, b], _) in pairs {
        if partner[a as usize].is_none() && partner[b as usize].is_none() {
            (partner[a as usize], partner[b as usize]) = (Some(b), Some(a));
        }
    }
    let mut moved_to: Vec<u32> = Vec::new();
    for (index, group) in std::mem::take(groups).into_iter().enumerate() {
        match partner[index].filter(|&other| (other as usize) < index).map(|other| moved_to[other as usize]) {
            Some(joined) => {
                groups[joined as usize].members.extend(group.members);
                groups[joined as usize].size += group.size;
                moved_to.push(joined);
            }
            None => {
                moved_to.push(groups.len() as u32);
                groups.push(group);
            }
        }
    }
    links.iter_mut().for_each(|link| *link = link.map(|group| moved_to[group as usize]));
    links.retain(|[a, b]| a != b);
}

/// The key points of a parent's children, numbered densely so that a search over them needs no hashing.
pub(super) struct Interior {
    pub keys: Vec<KeyId>,
    /// For each child, the local numbers of its exits.
    exits: Vec<Vec<u32>>,
    /// For each key point that enters a child, that child's index and the row in its distance table.
    rows: Vec<Option<(u32, u32)>>,
}

impl Quartz {
    /// Builds all the levels above the base regions. `zones` holds each base region's building and storey.
    pub(super) fn add_parents(&mut self, zones: Vec<Option<Indoors>>) {
        let alone = |(id, zone)| Group { members: vec![RegionId(id)], size: 1, zone };
        let mut groups: Vec<Group> = (0..).zip(zones).map(alone).collect();
        let mut links: Vec<[u32; 2]> = self.keys.iter().map(|key| [key.from.0, key.to.0]).collect();
        let rules: [MayJoin; 3] =
            [|a, b| a.is_some() && a == b, |a, b| a.zip(b).is_some_and(|(a, b)| a.building == b.building), |_, _| true];
        for may_join in rules {
            loop {
                let count = groups.len();
                (0..2).for_each(|_| pair_off(&mut groups, &mut links, may_join));
                if groups.len() == count {
                    break;
                }
                let joined = || groups.iter().filter(|group| group.members.len() > 1);
                let mut parents = joined()
                    .collect::<Vec<_>>()
                    .par_iter()
                    .map(|group| self.parent_of(&group.members))
                    .collect::<Vec<_>>()
                    .into_iter();
                for (group, parent) in groups.iter_mut().filter(|group| group.members.len() > 1).zip(&mut parents) {
                    let id = RegionId(self.regions.len() as u32);
                    let regions = std::sync::Arc::make_mut(&mut self.regions);
                    parent.children.iter().for_each(|child| regions[child.index()].parent = Some(id));
                    regions.push(parent);
                    group.members = vec![id];
                }
            }
        }
    }

    pub(super) fn interior(&self, children: &[RegionId]) -> Interior {
        let regions = || children.iter().map(|&child| self.region(child));
        let mut keys: Vec<KeyId> =
            regions().flat_map(|child| child.entries.iter().chain(&child.exits)).copied().collect();
        keys.sort_unstable();
        keys.dedup();
        let (number, mut rows) = (|key: &KeyId| keys.partition_point(|other| other < key), vec![None; keys.len()]);
        for (index, child) in (0..).zip(regions()) {
            (0..).zip(&child.entries).for_each(|(row, entry)| rows[number(entry)] = Some((index, row)));
        }
        let exits = regions().map(|child| child.exits.iter().map(|exit| number(exit) as u32).collect()).collect();
        Interior { keys, exits, rows }
    }

    /// Runs Dijkstra's algorithm across `children` from one of their entries, stopping early at `goal`. Returns the
    /// distance to each key point and its predecessor.
    pub(super) fn across(
        &self,
        children: &[RegionId],
        inside: &Interior,
        from: KeyId,
        goal: Option<KeyId>,
    ) -> Vec<(f32, u32)> {
        let first = inside.keys.partition_point(|&key| key < from) as u32;
        let mut best = vec![(f32::INFINITY, first); inside.keys.len()];
        let mut search = BestFirst::new(&mut best[..]);
        search.offer(first, 0.0, first);
        while let Some((here, so_far_m)) = search.pop() {
            if Some(inside.keys[here as usize]) == goal {
                break;
            }
            let Some((child, row)) = inside.rows[here as usize] else {
                continue;
            };
            let exits = &inside.exits[child as usize];
            crate::search::stats::spend(exits.len());
            for (&next, step_m) in
                exits.iter().zip(&self.region(children[child as usize]).lengths_m[row as usize * exits.len()..])
            {
                search.offer(next, so_far_m + step_m, here);
            }
        }
        best
    }

    fn parent_of(&self, children: &[RegionId]) -> Region {
        let inside = self.interior(children);
        let mut is_exit = vec![false; inside.keys.len()];
        inside.exits.iter().flatten().for_each(|&exit| is_exit[exit as usize] = true);
        // A key point that both leaves a child and enters one is interior to the parent.
        let on_border = |leaves: bool| -> Vec<usize> {
            (0..inside.keys.len())
                .filter(|&key| is_exit[key] == leaves && inside.rows[key].is_some() != leaves)
                .collect()
        };
        let [entries, exits] = [false, true].map(on_border);
        let row = |&entry: &usize| {
            let best = self.across(children, &inside, inside.keys[entry], None);
            exits.iter().map(move |&exit| best[exit].0).collect::<Vec<f32>>()
        };
        let lengths_m = entries.par_iter().flat_map_iter(row).collect();
        let [entries, exits] = [&entries, &exits].map(|numbers| numbers.iter().map(|&key| inside.keys[key]).collect());
        Region { parent: None, children: children.to_vec(), entries, exits, lengths_m }
    }
}
