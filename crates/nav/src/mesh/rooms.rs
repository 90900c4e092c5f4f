//! Divides the indoor areas into rooms: the spaces that walls enclose and doorways separate.

use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use super::openings::is_under_lintel;
use super::{Action, AreaId, Gateway, Indoors, NavMesh};
use crate::collision::Space;

/// Less floor than this is a threshold, a sill or the top of a crate, and joins the room beside it.
const MIN_ROOM_M2: f64 = 2.0;

/// Returns each area's room. Those that a spawn can reach are numbered first.
pub(super) fn find(nav: &NavMesh, space: &Space, indoors: &[Option<Indoors>]) -> Vec<Option<u32>> {
    let is_inside = |gateway: &&Gateway| {
        let is_near = gateway.action.is_level() || matches!(gateway.action, Action::Jump | Action::Fall);
        is_near
            && indoors[gateway.from.index()].is_some()
            && indoors[gateway.from.index()] == indoors[gateway.to.index()]
    };
    let divides = |gateway: &Gateway| {
        let [from, to] = [gateway.from, gateway.to].map(|id| nav.area(id));
        from.flags.is_low != to.flags.is_low
            || gateway.action == Action::Door
            || is_under_lintel(from.floor.lift(gateway.centre()), gateway.outward, space)
    };
    let gateways: Vec<&Gateway> = nav.graph().edge_weights().filter(is_inside).collect();
    let mut pairs: Vec<([AreaId; 2], bool)> =
        gateways.par_iter().map(|it| ([it.from.min(it.to), it.from.max(it.to)], divides(it))).collect();
    // A portal is two gateways, and divides if either does.
    pairs.sort_unstable_by_key(|&(ids, divides)| (ids, !divides));
    pairs.dedup_by_key(|&mut (ids, _)| ids);

    let mut joined = UnionFind::<u32>::new(indoors.len());
    let mut sizes_m2: Vec<f64> = nav.area_ids().map(|id| nav.area(id).outline.area_m2()).collect();
    for only_dividers in [false, true] {
        for &(ids, _) in pairs.iter().filter(|&&(_, divides)| divides == only_dividers) {
            let [a, b] = ids.map(|id| joined.find_mut(id.0) as usize);
            if a != b && (!only_dividers || sizes_m2[a].min(sizes_m2[b]) < MIN_ROOM_M2) {
                joined.union(a as u32, b as u32);
                sizes_m2[joined.find_mut(a as u32) as usize] = sizes_m2[a] + sizes_m2[b];
            }
        }
    }
    let (roots, mut numbers, mut count) = (joined.into_labeling(), vec![None; indoors.len()], 0..);
    for id in nav.ground().chain(nav.area_ids()).filter(|id| indoors[id.index()].is_some()) {
        let root = roots[id.index()] as usize;
        if numbers[root].is_none() && sizes_m2[root] >= MIN_ROOM_M2 {
            numbers[root] = count.next();
        }
    }
    roots.into_iter().map(|root| numbers[root as usize]).collect()
}
