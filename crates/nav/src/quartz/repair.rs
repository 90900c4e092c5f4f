//! Repairs the base regions that obstacles have changed.
//!
//! Recomputing a large parent's table would cost much of a full rebuild. A parent therefore keeps its table while the
//! distances across its base regions stay about the same. Otherwise it is *opened*, and searches use its children.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::borders::{Floors, SPACING_M};
use super::{KeyId, KeyPoint, Quartz, Region, RegionId};
use crate::collision::nearest_on_segment;
use crate::mesh::{AreaId, Gateway, NavMesh};

/// A crossing distance that changes by less than this does not trigger replanning.
const NOTABLE_M: f32 = 6.0;

#[derive(Debug, Clone, Default)]
pub struct Repairs {
    pub(super) regions: FxHashMap<RegionId, Arc<Region>>,
    /// Key points that have moved, and new ones.
    pub(super) keys: FxHashMap<KeyId, KeyPoint>,
    new_keys: u32,
    /// The base regions that differ significantly from how they were built.
    altered: BTreeSet<RegionId>,
    /// The altered regions and all their ancestors.
    pub(super) opened: FxHashSet<RegionId>,
    /// The revision at which a region, or one of its descendants, last changed significantly.
    pub(super) changed_at: FxHashMap<RegionId, u32>,
}

impl Region {
    fn length_m(&self, entry: KeyId, exit: KeyId) -> Option<f32> {
        let (row, column) = (self.entries.binary_search(&entry).ok()?, self.exits.binary_search(&exit).ok()?);
        Some(self.lengths_m[row * self.exits.len() + column])
    }

    fn is_like(&self, other: &Self, leeway_m: f32) -> bool {
        (&self.entries, &self.exits) == (&other.entries, &other.exits)
            && self.lengths_m.iter().zip(&other.lengths_m).all(|(a, b)| a == b || (a - b).abs() <= leeway_m)
    }
}

impl Quartz {
    /// The key points that a border needs after carving. Original ones stay in place if they can, or else move along
    /// it.
    fn border(&mut self, nav: &NavMesh, [from, to]: [RegionId; 2], floors: &Floors) -> Vec<(KeyId, KeyPoint)> {
        let exits = self.regions[from.index()].exits.iter().map(|&id| (id, self.keys[id.0 as usize]));
        let built_keys = exits.filter(|(_, key)| key.to == to);
        let gateways: Vec<&Gateway> = self.gateways_out(nav, from).filter(|it| self.base_region(it.to) == to).collect();
        let built =
            self.areas(from).iter().flat_map(|&area| nav.built_exits(area)).filter(|it| self.base_region(it.to) == to);
        let is_whole = [from, to].iter().flat_map(|&id| self.areas(id)).all(|&area| nav.patch.pieces(area).is_none());
        if is_whole && built.count() == gateways.len() {
            return built_keys.collect();
        }
        let (mut keys, mut served) = (Vec::new(), Vec::new());
        for (id, built) in built_keys {
            let point = built.before.feet.truncate();
            let is_own = |it: &&&Gateway| {
                let [right, left] = it.clear_ends();
                (it.from.whole(), it.to.whole()) == (built.before.area, built.after.area)
                    && nearest_on_segment(right, left, point).distance(point) < 1e-6
            };
            let moved_to = |it: &Gateway| {
                let [right, left] = it.clear_ends();
                nearest_on_segment(right, left, point).move_towards(it.centre(), 0.1)
            };
            let away_m = |it: &Gateway| nav.place(it.from, moved_to(it)).feet.distance(built.before.feet) + it.cost_m;
            let nearest = || gateways.iter().filter(|it| away_m(it) < SPACING_M).min_by_key(|it| away_m(it).to_bits());
            let kept = gateways.iter().find(is_own).map(|&own| (own, built));
            if let Some((gateway, key)) =
                kept.or_else(|| nearest().map(|&it| (it, self.key_point(nav, it, moved_to(it)))))
            {
                served.push(gateway);
                keys.push((id, key));
            }
        }
        for gateway in Self::in_need(gateways, &served, floors, 2.0 * SPACING_M) {
            let (key, built) = (self.key_point(nav, gateway, gateway.centre()), self.keys.len() as u32);
            let known = self.region(from).exits.iter().copied().find(|&id| id.0 >= built && *self.key(id) == key);
            self.repairs.new_keys += u32::from(known.is_none());
            keys.push((known.unwrap_or(KeyId(built + self.repairs.new_keys)), key));
        }
        keys
    }

    /// The borders, in both directions, between each of these base regions and its neighbours.
    fn borders_of(&self, regions: &BTreeSet<RegionId>) -> BTreeSet<[RegionId; 2]> {
        let built = regions.iter().map(|id| &self.regions[id.index()]);
        let keys = built.flat_map(|region| region.entries.iter().chain(&region.exits));
        keys.map(|id| &self.keys[id.0 as usize]).map(|key| [key.from, key.to]).collect()
    }

    /// Updates key points and distance tables after the `touched` areas of `nav` have been recarved.
    pub(crate) fn repair(&mut self, nav: &NavMesh, touched: &[AreaId], revision: u32) {
        let touched: BTreeSet<RegionId> = touched.iter().map(|&area| self.base_region(area)).collect();
        let borders = self.borders_of(&touched);
        let mut regions: BTreeMap<RegionId, Region> =
            borders.iter().flatten().map(|&id| (id, self.region(id).clone())).collect();
        let (floors, mut moved) = (self.floors(nav, regions.keys().copied()), FxHashSet::default());
        let mut gone = Vec::new();
        for [from, to] in borders {
            let keys = self.border(nav, [from, to], &floors);
            let old: Vec<KeyId> = regions[&from].exits.iter().copied().filter(|&id| self.key(id).to == to).collect();
            moved.extend(keys.iter().filter(|(id, key)| !old.contains(id) || self.key(*id) != key).map(|(id, _)| *id));
            for id in &old {
                // Defer removing an added key point, because the old regions refer to it until they are replaced.
                if (id.0 as usize) < self.keys.len() {
                    self.repairs.keys.remove(id);
                } else if keys.iter().all(|(kept, _)| kept != id) {
                    gone.push(*id);
                }
            }
            self.repairs
                .keys
                .extend(keys.iter().filter(|(id, key)| self.keys.get(id.0 as usize) != Some(key)).copied());
            let replace = |ids: &mut Vec<KeyId>| {
                ids.retain(|id| !old.contains(id));
                ids.extend(keys.iter().map(|(id, _)| *id));
                ids.sort_unstable();
            };
            regions.entry(from).and_modify(|region| replace(&mut region.exits));
            regions.entry(to).and_modify(|region| replace(&mut region.entries));
        }
        for (id, mut region) in regions {
            let is_kept = |keys: [KeyId; 2]| !touched.contains(&id) && !keys.iter().any(|key| moved.contains(key));
            let known = |entry, exit| self.region(id).length_m(entry, exit).filter(|_| is_kept([entry, exit]));
            region.lengths_m = self.measured(nav, &region, known);
            self.replace(id, region, revision);
        }
        gone.iter().for_each(|id| _ = self.repairs.keys.remove(id));
        self.repairs.opened = self.repairs.altered.iter().flat_map(|&id| self.lineage(id)).collect();
    }

    fn replace(&mut self, id: RegionId, region: Region, revision: u32) {
        let (built, is_altered) = (&self.regions[id.index()], !region.is_like(&self.regions[id.index()], NOTABLE_M));
        if !region.is_like(self.region(id), NOTABLE_M) || (is_altered && !self.repairs.altered.contains(&id)) {
            let lineage: Vec<_> = self.lineage(id).map(|id| (id, revision)).collect();
            self.repairs.changed_at.extend(lineage);
        }
        if is_altered {
            self.repairs.altered.insert(id)
        } else {
            self.repairs.altered.remove(&id)
        };
        if region.is_like(built, 0.0) {
            self.repairs.regions.remove(&id)
        } else {
            self.repairs.regions.insert(id, Arc::new(region))
        };
    }
}
