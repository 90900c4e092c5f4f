//! Prunes parts of the navmesh that are too narrow to steer through, or that lead nowhere.

use glam::DVec2;
use petgraph::unionfind::UnionFind;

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

/// Removes groups of crouch-only areas unless they are roomy or lead through to somewhere. Otherwise every leaning wall
/// and overhang would leave a useless strip beneath it. Returns the new id of each area that is kept.
pub fn drop_useless_low_places(areas: &mut Vec<Area>, gateways: &mut Vec<Gateway>) -> Vec<Option<AreaId>> {
    const ROOMY_M2: f64 = 1.0;
    const ROOMY_THICKNESS_M: f64 = 0.4;
    let is_low = |id: AreaId| areas[id.index()].flags.is_low;
    let mut places = UnionFind::<u32>::new(areas.len());
    for gateway in gateways.iter().filter(|gateway| is_low(gateway.from) && is_low(gateway.to)) {
        places.union(gateway.from.0, gateway.to.0);
    }
    let place_of = places.into_labeling();
    let (mut is_useful, mut ways_out) = (vec![false; areas.len()], vec![Vec::<DVec2>::new(); areas.len()]);
    for (area, &place) in areas.iter().zip(&place_of) {
        is_useful[place as usize] |=
            !area.flags.is_low || (area.outline.area_m2() > ROOMY_M2 && area.outline.thickness_m() > ROOMY_THICKNESS_M);
    }
    for gateway in gateways.iter().filter(|gateway| is_low(gateway.from) && !is_low(gateway.to)) {
        let place = place_of[gateway.from.index()] as usize;
        is_useful[place] = is_useful[place] || ways_out[place].iter().any(|other| other.dot(gateway.outward) < 0.1);
        ways_out[place].push(gateway.outward);
    }
    let mut kept = 0..;
    let new_ids: Vec<Option<AreaId>> =
        place_of.iter().map(|&place| is_useful[place as usize].then(|| kept.next().map(AreaId)).flatten()).collect();
    let mut old_ids = new_ids.iter();
    areas.retain(|_| old_ids.next().is_some_and(Option::is_some));
    gateways.retain_mut(|gateway| {
        new_ids[gateway.from.index()]
            .zip(new_ids[gateway.to.index()])
            .map(|ids| (gateway.from, gateway.to) = ids)
            .is_some()
    });
    new_ids
}
