//! Finds the corners at which a shortest route may turn: the gateway endpoints that open floor does not surround.

use petgraph::unionfind::UnionFind;

use crate::mesh::{Area, Gateway};

const SAME_POINT_M: f64 = 2e-3;

/// Assigns corner ids. `is_open` selects the gateways that join two areas into continuous floor.
/// They are less than twice the number of gateways.
pub fn mark(sorted: &mut [Gateway], is_open: impl Fn(&Gateway) -> bool) {
    let (vertex_of, is_corner) = vertices(sorted, is_open);
    for (gateway, vertices) in sorted.iter_mut().zip(vertex_of.chunks(2)) {
        gateway.corners = [0, 1].map(|end| Some(vertices[end]).filter(|&vertex| is_corner[vertex as usize]));
    }
}

/// Whether no route has reason to turn between the two areas. Crouching costs extra, so a shortest route may turn at the
/// corner of a low area as it does at a wall.
pub fn is_seamless(gateway: &Gateway, areas: &[Area]) -> bool {
    gateway.is_seam() && areas[gateway.from.index()].flags.is_as_cheap_as(areas[gateway.to.index()].flags)
}

/// The vertex of each end of each gateway, and whether each vertex is a corner.
pub fn vertices(sorted: &[Gateway], is_open: impl Fn(&Gateway) -> bool) -> (Vec<u32>, Vec<bool>) {
    let mut vertices = UnionFind::<u32>::new(2 * sorted.len());
    let mut is_bounded = vec![false; 2 * sorted.len()];
    let area_count = sorted.iter().map(|it| it.from.index().max(it.to.index()) + 1).max().unwrap_or(0);
    let mut firsts = vec![0; area_count + 1];
    sorted.iter().for_each(|gateway| firsts[gateway.from.index() + 1] += 1);
    (0..area_count).for_each(|area| firsts[area + 1] += firsts[area]);
    let are_open: Vec<bool> = sorted.iter().map(is_open).collect();
    for (index, gateway) in sorted.iter().enumerate() {
        if !are_open[index] {
            is_bounded[2 * index..][..2].fill(true);
            continue;
        }
        for end in 0..2 {
            // At an interior vertex, both areas have another portal that starts where this one ends.
            for area in [gateway.from, gateway.to] {
                let mut meets_seam = false;
                for other in firsts[area.index()]..firsts[area.index() + 1] {
                    if are_open[other]
                        && other != index
                        && sorted[other].ends[1 - end].distance_squared(gateway.ends[end]) < SAME_POINT_M * SAME_POINT_M
                    {
                        vertices.union((2 * index + end) as u32, (2 * other + 1 - end) as u32);
                        meets_seam = true;
                    }
                }
                is_bounded[2 * index + end] |= !meets_seam;
            }
        }
    }
    let vertex_of = vertices.into_labeling();
    let mut is_corner = vec![false; vertex_of.len()];
    for (vertex, is_bounded) in vertex_of.iter().zip(is_bounded) {
        is_corner[*vertex as usize] |= is_bounded;
    }
    (vertex_of, is_corner)
}
