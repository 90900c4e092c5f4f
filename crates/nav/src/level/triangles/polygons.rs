//! Merges triangles that lie in one plane into convex polygons, by removing the longest shared edges first.

use glam::DVec3;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::Triangle;
use crate::collision::Plane;

const FLAT_M: f64 = 3e-4;
const MAX_CORNERS: usize = 32;

/// The polygons as rings of half-edges. Half-edge `3 × t + i` starts at corner `i` of triangle `t`.
struct Rings<'a> {
    vertices: &'a [DVec3],
    triangles: &'a [Triangle],
    next: Vec<usize>,
    previous: Vec<usize>,
}

impl Rings<'_> {
    fn start(&self, edge: usize) -> DVec3 {
        self.vertices[self.triangles[edge / 3].corners[edge % 3] as usize]
    }

    fn ring(&self, first: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(first), move |&edge| Some(self.next[edge]).filter(|&next| next != first))
    }

    /// Whether the corner at the start of `edge` would be convex once it and its twin are removed.
    fn stays_convex(&self, edge: usize, twin: usize, normal: DVec3) -> bool {
        let [before, corner, after] = [self.previous[edge], edge, self.next[self.next[twin]]].map(|it| self.start(it));
        let bulge_m2 = (corner - before).cross(after - corner).dot(normal);
        bulge_m2 > if (corner - before).dot(after - corner) > 0.0 { -1e-9 } else { 1e-9 }
    }

    fn remove(&mut self, edge: usize, twin: usize) {
        for (own, other) in [(edge, twin), (twin, edge)] {
            let (before, after) = (self.previous[own], self.next[other]);
            (self.next[before], self.previous[after]) = (after, before);
        }
    }
}

/// Leaves out the corners at which an outline runs straight on.
fn turning(outline: &[DVec3]) -> Vec<DVec3> {
    let count = outline.len();
    let turns = |&index: &usize| {
        let [before, corner, after] = [count - 1, 0, 1].map(|step| outline[(index + step) % count]);
        (corner - before).cross(after - corner).length() > 1e-9
    };
    (0..count).filter(turns).map(|index| outline[index]).collect()
}

/// Each polygon's outline, plane and material.
pub fn merged(vertices: &[DVec3], triangles: &[Triangle]) -> Vec<(Vec<DVec3>, Plane, u32)> {
    let count = 3 * triangles.len();
    let [next, previous] = [1, 2].map(|step| (0..count).map(|edge| edge / 3 * 3 + (edge + step) % 3).collect());
    let mut rings = Rings { vertices, triangles, next, previous };
    // For the polygon that each triangle stands for: the plane of its largest triangle, that size, and its corner count.
    let shape_of = |triangle: &Triangle| {
        let (normal, size) = triangle.across(vertices).normalize_and_length();
        (Plane::facing(normal, triangle.points(vertices)[0]), size, 3)
    };
    let mut shapes: Vec<(Plane, f64, usize)> = triangles.iter().map(shape_of).collect();

    let (mut unpaired, mut pairs) = (FxHashMap::default(), Vec::new());
    for (edge, [from, to]) in triangles.iter().flat_map(Triangle::edges).enumerate() {
        let material = triangles[edge / 3].material;
        match unpaired.remove(&(to, from, material)) {
            Some(twin) => pairs.push((edge, twin)),
            None => _ = unpaired.insert((from, to, material), edge),
        }
    }
    pairs.retain(|&(edge, twin): &(usize, usize)| shapes[edge / 3].0.normal.dot(shapes[twin / 3].0.normal) > 0.999);
    pairs.sort_by_key(|&(edge, twin)| std::cmp::Reverse(rings.start(edge).distance(rings.start(twin)).to_bits()));

    let (mut joined, mut is_done) = (UnionFind::<usize>::new(triangles.len()), vec![false; count]);
    for (edge, twin) in pairs {
        let [own, other] = [edge, twin].map(|it| joined.find_mut(it / 3));
        let (larger, smaller_edge) = if shapes[own].1 >= shapes[other].1 { (own, twin) } else { (other, edge) };
        let ((plane, size, _), corners) = (shapes[larger], shapes[own].2 + shapes[other].2 - 2);
        if own != other
            && corners <= MAX_CORNERS
            && rings.stays_convex(edge, twin, plane.normal)
            && rings.stays_convex(twin, edge, plane.normal)
            && rings.ring(smaller_edge).all(|it| plane.gap_m(rings.start(it)).abs() < FLAT_M)
        {
            rings.remove(edge, twin);
            (is_done[edge], is_done[twin]) = (true, true);
            joined.union(own, other);
            shapes[joined.find_mut(own)] = (plane, size, corners);
        }
    }

    let mut polygons = Vec::new();
    for first in 0..count {
        if !is_done[first] {
            rings.ring(first).for_each(|edge| is_done[edge] = true);
            let outline = turning(&rings.ring(first).map(|edge| rings.start(edge)).collect::<Vec<_>>());
            let (plane, material) = (shapes[joined.find_mut(first / 3)].0, triangles[first / 3].material);
            polygons.extend((outline.len() >= 3).then_some((outline, plane, material)));
        }
    }
    polygons
}
