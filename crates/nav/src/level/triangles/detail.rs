//! Thins out geometry that is far finer than an agent, such as ornaments and scanned ground, by vertex clustering.

use glam::{DVec3, I64Vec3};
use rustc_hash::FxHashMap;

use super::Triangle;

/// The fine vertices in each cube of this side become one.
const CELL_M: f64 = 0.125;
/// A vertex is fine if none of its triangles has a longer edge. So a thin rail or a wire keeps its shape.
const FINE_M: f64 = 0.2;

/// The vertices, with each fine one moved onto another of its cluster, so that it stays on the surface.
pub fn clustered(vertices: &[DVec3], triangles: &[Triangle]) -> Vec<DVec3> {
    let mut is_fine = vec![true; vertices.len()];
    let mut is_used = vec![false; vertices.len()];
    for triangle in triangles {
        let [a, b, c] = triangle.points(vertices);
        let is_small = [a - b, b - c, c - a].iter().all(|edge| edge.length_squared() < FINE_M * FINE_M);
        for corner in triangle.corners.map(|corner| corner as usize) {
            (is_fine[corner], is_used[corner]) = (is_fine[corner] && is_small, true);
        }
    }
    let cell = |point: DVec3| (point / CELL_M).floor().as_i64vec3();
    // A cluster gathers at a vertex that must stay, if it has one.
    let mut centres = FxHashMap::<I64Vec3, DVec3>::default();
    for wants_fine in [false, true] {
        for index in (0..vertices.len()).filter(|&index| is_used[index] && is_fine[index] == wants_fine) {
            centres.entry(cell(vertices[index])).or_insert(vertices[index]);
        }
    }
    let moved =
        |(&point, is_fine): (&DVec3, bool)| centres.get(&cell(point)).copied().filter(|_| is_fine).unwrap_or(point);
    vertices.iter().zip(is_fine).map(moved).collect()
}
