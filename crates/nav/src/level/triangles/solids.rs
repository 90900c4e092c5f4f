//! Finds the parts of a mesh that are closed and convex, such as crates and pillars.

use glam::DVec3;
use petgraph::unionfind::UnionFind;

use super::Triangle;
use crate::collision::{Brush, Mask, Plane};

/// A rounder solid has more planes than its simplified surface would have sheets.
const MAX_FACES: usize = 40;
const MAX_TRIANGLES: usize = 4 * MAX_FACES;
const FLAT_M: f64 = 5e-4;

fn is_closed(part: &[Triangle]) -> bool {
    let mut edges: Vec<[u32; 2]> = part.iter().flat_map(Triangle::edges).collect();
    edges.sort_unstable();
    edges.iter().all(|&[from, to]| edges.binary_search(&[to, from]).is_ok())
}

/// `None` unless the triangles face outwards, and all the corners are behind each of them.
fn solid(vertices: &[DVec3], part: &[Triangle]) -> Option<Brush> {
    let is_plain = (4..=MAX_TRIANGLES).contains(&part.len()) && part.iter().all(|it| it.material == part[0].material);
    let mut part = (is_plain && is_closed(part)).then(|| part.to_vec())?;
    // A large triangle gives the most exact plane for its face.
    part.sort_by(|a, b| b.across(vertices).length_squared().total_cmp(&a.across(vertices).length_squared()));
    let mut planes: Vec<Plane> = Vec::new();
    for triangle in &part {
        let points = triangle.points(vertices);
        if planes.iter().any(|plane| points.iter().all(|&point| plane.gap_m(point).abs() < FLAT_M)) {
            continue;
        }
        let normal = triangle.across(vertices).try_normalize()?.map(|it| if it.abs() < 2e-6 { 0.0 } else { it });
        let plane = Plane::facing(normal, points[0]);
        let bounds_all = part.iter().flat_map(|it| it.points(vertices)).all(|point| plane.gap_m(point) < FLAT_M);
        (bounds_all && planes.len() < MAX_FACES).then(|| planes.push(plane))?;
    }
    Brush::from_planes(&planes, Mask::NONE).ok()
}

/// Moves each such part into `solids`, with its material, and returns the other triangles.
pub fn take(vertices: &[DVec3], mut triangles: Vec<Triangle>, solids: &mut Vec<(Brush, u32)>) -> Vec<Triangle> {
    let mut joined = UnionFind::<u32>::new(vertices.len());
    for &Triangle { corners: [a, b, c], .. } in &triangles {
        joined.union(a, b);
        joined.union(a, c);
    }
    let labels = joined.into_labeling();
    let part_of = |triangle: &Triangle| labels[triangle.corners[0] as usize];
    triangles.sort_by_key(part_of);
    let mut rest = Vec::with_capacity(triangles.len());
    for part in triangles.chunk_by(|a, b| part_of(a) == part_of(b)) {
        match solid(vertices, part) {
            Some(brush) => solids.push((brush, part[0].material)),
            None => rest.extend(part),
        }
    }
    rest
}
