//! Prunes parts of the navmesh that are too narrow to steer through, or that lead nowhere.

use glam::DVec2;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use crate::mesh::{Area, AreaId, Gateway};

const NARROWEST_M: f64 = 0.02;

/// Whether a portal between two corners is too narrow to steer through.
pub fn is_pinched(gateway: &Gateway) -> bool {
    gateway.is_seam() && gateway.corners.iter().all(Option::is_some) && gateway.width_m() < NARROWEST_M
}

/// Whether an area is a thin strip with no floor along either side, such as the top of a wall trim.
pub fn is_sliver(area: &Area, exits: &[Gateway]) -> bool {
    let perimeter_m: f64 = area.outline.edges().map(|(a, b)| a.distance(b)).sum();
    let open_m: f64 = exits.iter().filter(|gateway| gateway.is_seam()).map(Gateway::width_m).sum();
    area.outline.thickness_m() < NARROWEST_M && open_m < perimeter_m / 4.0
}

/// Removes the areas that [`useful_ids`] leaves out, and their gateways.
pub fn drop_useless_low_places(areas: &mut Vec<Area>, gateways: &mut Vec<Gateway>) {
    let from_low = gateways.iter().filter(|it| areas[it.from.index()].flags.is_low);
    let new_ids = useful_ids(areas, &from_low.map(|it| (it.from, it.to, it.outward)).collect::<Vec<_>>());
    let mut old_ids = new_ids.iter();
    areas.retain(|_| old_ids.next().is_some_and(Option::is_some));
    gateways.retain_mut(|gateway| {
        new_ids[gateway.from.index()]
            .zip(new_ids[gateway.to.index()])
            .map(|ids| (gateway.from, gateway.to) = ids)
            .is_some()
    });
}

/// The new id of each area, leaving out groups of crouch-only areas unless they are roomy or lead through to somewhere.
/// Otherwise every leaning wall and overhang would leave a useless strip beneath it.
///
/// `low_exits` has the source, the destination and the direction of each gateway out of a crouch-only area.
pub fn useful_ids(areas: &[Area], low_exits: &[(AreaId, AreaId, DVec2)]) -> Vec<Option<AreaId>> {
    const ROOMY_M2: f64 = 1.0;
    const ROOMY_THICKNESS_M: f64 = 0.4;
    let is_low = |id: AreaId| areas[id.index()].flags.is_low;
    let mut places = UnionFind::<u32>::new(areas.len());
    for &(from, to, _) in low_exits.iter().filter(|&&(_, to, _)| is_low(to)) {
        places.union(from.0, to.0);
    }
    let place_of = places.into_labeling();
    let (mut is_useful, mut ways_out) = (vec![false; areas.len()], FxHashMap::<usize, Vec<DVec2>>::default());
    for (area, &place) in areas.iter().zip(&place_of) {
        is_useful[place as usize] |=
            !area.flags.is_low || (area.outline.area_m2() > ROOMY_M2 && area.outline.thickness_m() > ROOMY_THICKNESS_M);
    }
    for &(from, _, outward) in low_exits.iter().filter(|&&(_, to, _)| !is_low(to)) {
        let place = place_of[from.index()] as usize;
        if !is_useful[place] {
            let known = ways_out.entry(place).or_default();
            is_useful[place] = known.iter().any(|other| other.dot(outward) < 0.1);
            known.push(outward);
        }
    }
    let mut kept = 0..;
    place_of.iter().map(|&place| is_useful[place as usize].then(|| kept.next().map(AreaId)).flatten()).collect()
}
