//! Merges coplanar polygons wherever their union is convex.

use glam::{DVec2, DVec3};

use super::TILE_M;
use crate::collision::Polygon;
use crate::mesh::Area;
use crate::mesh::index::AreaIndex;

pub fn convex_unions(mut pending: Vec<Polygon>) -> Vec<Polygon> {
    let mut done: Vec<Polygon> = Vec::with_capacity(pending.len());
    while let Some(piece) = pending.pop() {
        match done.iter().enumerate().find_map(|(index, other)| Some((index, piece.joined(other)?))) {
            Some((index, joined)) => {
                done.swap_remove(index);
                pending.push(joined);
            }
            None => done.push(Polygon::hull(piece.vertices().to_vec())),
        }
    }
    done.retain(|piece| piece.vertices().len() >= 3);
    done
}

/// Merges areas across tile borders, smallest first, as long as the result is not much wider than a tile.
pub fn across_tiles(areas: Vec<Area>) -> Vec<Area> {
    const WIDEST_M: f64 = 1.25 * TILE_M;
    let index = AreaIndex::new(&areas);
    let sizes_m2: Vec<f64> = areas.iter().map(|area| area.outline.area_m2()).collect();
    // Those within one tile have been merged already.
    let is_on_border = |vertex: &DVec2| (*vertex - (*vertex / TILE_M).round() * TILE_M).abs().min_element() < 1e-6;
    let mut order: Vec<usize> =
        (0..areas.len()).filter(|&id| areas[id].outline.vertices().iter().any(is_on_border)).collect();
    order.sort_by(|&a, &b| sizes_m2[a].total_cmp(&sizes_m2[b]));
    // An area that has been merged into another points to that one.
    let mut taken_by: Vec<usize> = (0..areas.len()).collect();
    let mut bounds: Vec<_> = areas.iter().map(Area::bounds).collect();
    let mut areas = areas;
    for own in order {
        while taken_by[own] == own {
            let near = bounds[own].padded(DVec3::splat(1e-3));
            let joined = index.touching(&near).find_map(|id| {
                let mut other = id.index();
                while taken_by[other] != other {
                    other = taken_by[other];
                }
                let fits = other != own
                    && areas[own].flags == areas[other].flags
                    && near.touches(&bounds[other])
                    && bounds[own].union(bounds[other]).size().truncate().max_element() <= WIDEST_M;
                let is_level = || {
                    areas[other]
                        .corners()
                        .all(|corner| (areas[own].floor.z_at(corner.truncate()) - corner.z).abs() < 1e-4)
                };
                (fits && is_level()).then(|| Some((other, areas[own].outline.joined(&areas[other].outline)?))).flatten()
            });
            let Some((other, outline)) = joined else { break };
            (taken_by[other], areas[own].outline, bounds[own]) = (own, outline, bounds[own].union(bounds[other]));
        }
    }
    areas.into_iter().enumerate().filter(|(index, _)| taken_by[*index] == *index).map(|(_, area)| area).collect()
}
