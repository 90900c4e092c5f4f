//! The key points between base regions, and the lengths of the ways from one to another.

use glam::DVec2;
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use super::{KeyId, KeyPoint, Quartz, RegionId};
use crate::nav::{AreaId, NavMesh, Place};

/// Of the ways from one piece of floor to another, those within this of a key point need none of their own.
const SPACING_M: f64 = 7.0;

pub fn key_points(nav: &NavMesh, base: &[RegionId]) -> Vec<KeyPoint> {
    // One key point can stand for several gateways only if a body can walk between them on both sides.
    let mut floors = UnionFind::<u32>::new(base.len());
    let gateways = || nav.area_ids().flat_map(|id| nav.exits(id));
    for (_, gateway) in gateways().filter(|(_, it)| it.is_seam() && base[it.from.index()] == base[it.to.index()]) {
        if nav.exits(gateway.to).any(|(_, back)| back.to == gateway.from && back.is_seam()) {
            floors.union(gateway.from.0, gateway.to.0);
        }
    }
    let crossing = gateways().filter(|(_, it)| base[it.from.index()] != base[it.to.index()]);
    let mut crossing: Vec<_> =
        crossing.map(|(id, it)| ([it.from, it.to].map(|area| floors.find(area.0)), id, it)).collect();
    crossing.sort_by_key(|&(floors, id, _)| (floors, id));
    let mut keys = Vec::new();
    for border in crossing.chunk_by_mut(|a, b| a.0 == b.0) {
        let middle = border.iter().map(|(.., it)| it.centre()).sum::<DVec2>() / border.len() as f64;
        border.sort_by_key(|(.., it)| (it.cost_m + it.centre().distance(middle) / 10.0).to_bits());
        let first = keys.len();
        for &(_, id, gateway) in &*border {
            let (point, [from, to]) = (gateway.centre(), [gateway.from, gateway.to].map(|area| base[area.index()]));
            if keys[first..].iter().all(|key: &KeyPoint| key.point.distance(point) > SPACING_M) {
                keys.push(KeyPoint { gateway: id, point, from, to });
            }
        }
    }
    keys
}

/// The length of some way between two places, through the middles of the fewest gateways.
fn length_by_centres_m(nav: &NavMesh, [from, to]: [Place; 2], within: impl Fn(AreaId) -> bool) -> Option<f64> {
    let mut reached = vec![(from.area, from.feet.truncate(), 0.0)];
    for index in 0.. {
        let (area, here, length_m) = *reached.get(index)?;
        if area == to.area {
            return Some(length_m + here.distance(to.feet.truncate()));
        }
        for (_, gateway) in nav.exits(area) {
            if within(gateway.to) && reached.iter().all(|(known, ..)| *known != gateway.to) {
                let point = gateway.centre();
                reached.push((
                    gateway.to,
                    gateway.arrival(point),
                    length_m + here.distance(point) + gateway.length_m(point),
                ));
            }
        }
    }
    None
}

impl Quartz {
    /// The shortest way between two places of a base region that stays in it; infinite if there is none.
    pub(super) fn length_within_m(&self, nav: &NavMesh, from: Place, to: Place) -> f32 {
        let (region, goal) = (self.base_region(from.area), to.feet.truncate());
        let mut is_plain = true;
        let reached = nav.walk_straight(from, goal, |area, _, exit| {
            is_plain &= self.base_region(area) == region && exit.is_none_or(|id| nav.gateway(id).cost_m == 0.0);
        });
        if from.area == to.area || (reached == Some(to.area) && is_plain) {
            return from.feet.truncate().distance(goal) as f32;
        }
        // The exact search is slow to find that there is no way, and among slivers may miss one.
        let within = |area: AreaId| self.base_region(area) == region;
        let Some(by_centres_m) = length_by_centres_m(nav, [from, to], within) else { return f32::INFINITY };
        nav.crossings_within(from, to, &within).map_or(by_centres_m, |crossings| nav.length_by_m(from, &crossings, to))
            as f32
    }

    /// From a place of a base region to beyond one of its exits.
    pub(super) fn length_out_m(&self, nav: &NavMesh, from: Place, exit: KeyId) -> f32 {
        let exit = self.key(exit);
        self.length_within_m(nav, from, exit.before(nav)) + nav.gateway(exit.gateway).length_m(exit.point) as f32
    }

    pub(super) fn measure_base_regions(&mut self, nav: &NavMesh) {
        for (id, key) in (0..).map(KeyId).zip(&self.keys) {
            self.regions[key.from.0 as usize].exits.push(id);
            self.regions[key.to.0 as usize].entries.push(id);
        }
        let lengths: Vec<Vec<f32>> = (self.regions.par_iter())
            .map(|region| {
                let from_entry = |&entry: &KeyId| {
                    let from = self.key(entry).after(nav);
                    region.exits.iter().map(move |&exit| (from, exit))
                };
                region
                    .entries
                    .iter()
                    .flat_map(from_entry)
                    .map(|(from, exit)| self.length_out_m(nav, from, exit))
                    .collect()
            })
            .collect();
        self.regions.iter_mut().zip(lengths).for_each(|(region, lengths_m)| region.lengths_m = lengths_m);
    }
}
