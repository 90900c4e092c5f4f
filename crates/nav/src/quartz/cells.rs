//! Partitions the navmesh into base regions. They are Voronoi cells by walking distance, so none crosses a wall or
//! spans two storeys or two rooms.

use std::cmp::Reverse;

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::RegionId;
use crate::mesh::{Action, AreaId, Buildings, NavMesh};
use crate::search::best_first::BestFirst;

/// The maximum walking distance from a region's seed to any of its areas.
const REACH_M: f32 = 16.0;

/// Returns the region of each area, and the seed area of each region.
///
/// The largest areas are taken first, so seeds fall in junctions, squares and the middles of rooms.
pub fn voronoi(nav: &NavMesh, buildings: &Buildings) -> (Vec<RegionId>, Vec<AreaId>) {
    let mut candidates: Vec<AreaId> = nav.area_ids().collect();
    let centres: Vec<DVec3> = candidates.iter().map(|&id| nav.area(id).centre()).collect();
    candidates.sort_by_cached_key(|&id| Reverse((nav.area(id).outline.area_m2() * 4.0) as u64));
    let (mut nearest, mut seeds) = (vec![(f32::INFINITY, AreaId(0)); centres.len()], Vec::new());
    let mut search = BestFirst::new(&mut nearest[..]);
    let zone = |id: AreaId| (buildings.indoors(id), buildings.room(id));
    for seed in candidates {
        if search.visited()[seed.index()].0.is_finite() {
            continue;
        }
        seeds.push(seed);
        search.offer(seed.0, 0.0, seed);
        while let Some((area, so_far_m)) = search.pop() {
            let area = AreaId(area);
            for (_, gateway) in nav.exits(area).filter(|(_, gateway)| zone(gateway.to) == zone(seed)) {
                let step_m = centres[area.index()].distance(centres[gateway.to.index()]) + gateway.cost_m;
                // Sills and the tops of crates join the region of the floor that they are climbed from.
                let is_near = gateway.action.is_level() || matches!(gateway.action, Action::Jump | Action::Fall);
                let walk_m = so_far_m + step_m as f32;
                if is_near && walk_m < REACH_M {
                    search.offer(gateway.to.0, walk_m, seed);
                }
            }
        }
    }
    let ids: FxHashMap<AreaId, RegionId> = seeds.iter().copied().zip((0..).map(RegionId)).collect();
    (nearest.iter().map(|(_, seed)| ids[seed]).collect(), seeds)
}
