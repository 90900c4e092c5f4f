//! Places key points on the borders between base regions, and measures the distances between them.

use glam::DVec2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{KeyId, KeyPoint, Quartz, Region, RegionId};
use crate::mesh::{AreaId, Gateway, NavMesh, Place};

/// A gateway this close to a key point between the same two components needs no key point of its own.
pub(super) const SPACING_M: f64 = 7.0;

/// The distances across a region are positive multiples of this, so that `f32` adds them exactly, up to 65 km.
const LENGTH_STEP_M: f32 = 1.0 / 256.0;

/// Maps each area to a representative of its connected component within its region, joined by two-way portals. One key
/// point can stand for several gateways only if they join the same two components.
pub(super) type Floors = FxHashMap<AreaId, AreaId>;

impl Quartz {
    pub(super) fn floors(&self, nav: &NavMesh, regions: impl Iterator<Item = RegionId>) -> Floors {
        let (mut floors, mut open) = (Floors::default(), Vec::new());
        for first in regions.flat_map(|region| self.areas(region)).flat_map(|&area| nav.parts(area)) {
            open.push(first);
            while let Some(area) = open.pop() {
                if let std::collections::hash_map::Entry::Vacant(unknown) = floors.entry(area) {
                    unknown.insert(first);
                    let is_joined = |it: &&Gateway| {
                        it.is_seam()
                            && self.base_region(it.to) == self.base_region(area)
                            && nav.exits(it.to).any(|(_, back)| back.to == area && back.is_seam())
                    };
                    open.extend(nav.exits(area).map(|(_, it)| it).filter(is_joined).map(|it| it.to));
                }
            }
        }
        floors
    }

    pub(super) fn gateways_out<'a>(&self, nav: &'a NavMesh, region: RegionId) -> impl Iterator<Item = &'a Gateway> {
        let exits = self.areas(region).iter().flat_map(|&area| nav.parts(area)).flat_map(|area| nav.exits(area));
        exits.map(|(_, gateway)| gateway).filter(move |gateway| self.base_region(gateway.to) != region)
    }

    /// Selects the gateways that need a key point, given that those in `served` already have one.
    pub(super) fn in_need<'a>(
        mut gateways: Vec<&'a Gateway>,
        served: &[&Gateway],
        floors: &Floors,
        spacing_m: f64,
    ) -> Vec<&'a Gateway> {
        let joins = |gateway: &Gateway| [gateway.from, gateway.to].map(|area| floors[&area]);
        gateways.sort_by_cached_key(|gateway| joins(gateway));
        let mut chosen: Vec<&Gateway> = Vec::new();
        for border in gateways.chunk_by_mut(|a, b| joins(a) == joins(b)) {
            let middle = border.iter().map(|it| it.centre()).sum::<DVec2>() / border.len() as f64;
            border.sort_by_key(|it| (it.cost_m + it.centre().distance(middle) / 10.0).to_bits());
            let alike = served.iter().filter(|it| joins(it) == joins(border[0]));
            let mut points: Vec<DVec2> = alike.map(|it| it.centre()).collect();
            for &gateway in &*border {
                if points.iter().all(|point| point.distance(gateway.centre()) > spacing_m) {
                    points.push(gateway.centre());
                    chosen.push(gateway);
                }
            }
        }
        chosen
    }

    pub(super) fn key_points(&self, nav: &NavMesh) -> Vec<KeyPoint> {
        let floors = self.floors(nav, self.base_ids());
        let chosen = |region| Self::in_need(self.gateways_out(nav, region).collect(), &[], &floors, SPACING_M);
        self.base_ids().flat_map(chosen).map(|gateway| self.key_point(nav, gateway, gateway.centre())).collect()
    }

    /// The length of the shortest route between two places that stays in their base region, or infinity if there is
    /// none.
    pub(super) fn length_within_m(&self, nav: &NavMesh, from: Place, to: Place) -> f32 {
        let Some((from, to)) = nav.free_place(from).zip(nav.free_place(to)) else { return f32::INFINITY };
        let (region, goal) = (self.base_region(from.area), to.feet.truncate());
        let mut is_plain = true;
        let reached = nav.walk_straight(from, goal, |area, _, exit| {
            is_plain &= self.base_region(area) == region && exit.is_none_or(|id| nav.gateway(id).cost_m == 0.0);
        });
        if from.area == to.area || (reached == Some(to.area) && is_plain) {
            return from.feet.truncate().distance(goal) as f32;
        }
        // Try midpoint A* first, because Polyanya is slow to prove that there is no route and may miss one among
        // slivers.
        let within = |area: AreaId| self.base_region(area) == region;
        let Some(by_centres) = nav.crossings_by_centres(from, to, &within) else { return f32::INFINITY };
        nav.length_by_m(from, &nav.crossings_within(from, to, &within).unwrap_or(by_centres), to) as f32
    }

    /// The distance from a place in a base region to the far side of one of its exits.
    pub(super) fn length_out_m(&self, nav: &NavMesh, from: Place, exit: KeyId) -> f32 {
        self.length_within_m(nav, from, self.key(exit).before) + self.key(exit).length_m
    }

    /// Computes a base region's entry-to-exit distance table, reusing the distances that `known` supplies.
    pub(super) fn measured(
        &self,
        nav: &NavMesh,
        region: &Region,
        known: impl Fn(KeyId, KeyId) -> Option<f32>,
    ) -> Vec<f32> {
        let pairs = region.entries.iter().flat_map(|&entry| region.exits.iter().map(move |&exit| (entry, exit)));
        let measure = |entry, exit| {
            (self.length_out_m(nav, self.key(entry).after, exit) / LENGTH_STEP_M).round().max(1.0) * LENGTH_STEP_M
        };
        pairs.map(|(entry, exit)| known(entry, exit).unwrap_or_else(|| measure(entry, exit))).collect()
    }

    pub(super) fn base_regions(&self, nav: &NavMesh) -> Vec<Region> {
        let mut regions = vec![Region::default(); self.cells.len()];
        for (id, key) in (0..).map(KeyId).zip(&*self.keys) {
            regions[key.from.index()].exits.push(id);
            regions[key.to.index()].entries.push(id);
        }
        // The large outdoor regions come first, and would otherwise all fall to one thread.
        regions
            .par_iter_mut()
            .with_max_len(8)
            .for_each(|region| region.lengths_m = self.measured(nav, region, |_, _| None));
        regions
    }
}
