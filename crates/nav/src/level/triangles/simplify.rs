//! Removes the vertices that hardly shape a mesh, by collapsing each onto a neighbour.

use glam::DVec3;
use smallvec::SmallVec;

use super::Triangle;

/// The surface moves by no more than the last of these. Cheaper collapses are made first.
const TOLERANCES_M: [f64; 3] = [FLAT_M, 0.01, 0.04];
const FLAT_M: f64 = 2e-4;
/// A larger triangle keeps its plane, so that floors stay level and walls upright.
const LARGE_M2: f64 = 0.25;
/// The work for a vertex grows with the square of its triangles.
const MAX_FAN: usize = 24;

type Fan = SmallVec<[u32; 8]>;

#[derive(Clone, Copy)]
struct Facet {
    triangle: Triangle,
    normal: DVec3,
    is_large: bool,
    /// How far it may lie from the surface that it replaces.
    error_m: f64,
}

struct Surface<'a> {
    vertices: &'a [DVec3],
    facets: Vec<Option<Facet>>,
    /// The facets at each vertex.
    fans: Vec<Fan>,
}

fn facet(triangle: Triangle, vertices: &[DVec3], error_m: f64) -> Facet {
    let (normal, doubled_m2) = triangle.across(vertices).normalize_and_length();
    let normal = if doubled_m2 > 1e-9 { normal } else { DVec3::ZERO };
    Facet { triangle, normal, is_large: doubled_m2 > 2.0 * LARGE_M2, error_m }
}

fn moved(triangle: Triangle, from: u32, to: u32) -> Triangle {
    Triangle { corners: triangle.corners.map(|corner| if corner == from { to } else { corner }), ..triangle }
}

impl Surface<'_> {
    fn point(&self, vertex: u32) -> DVec3 {
        self.vertices[vertex as usize]
    }

    /// The neighbours that a vertex may move to. One on a border, a fold or the edge of a material may only move along
    /// that edge, where it runs straight on.
    fn targets(&self, vertex: u32, fan: &[Facet], tolerance_m: f64) -> Fan {
        let mut neighbours: Fan = fan.iter().flat_map(|it| it.triangle.corners).filter(|&it| it != vertex).collect();
        neighbours.sort_unstable();
        neighbours.dedup();
        let (mut features, mut is_open) = (Fan::new(), false);
        for &other in &neighbours {
            let mut sides = fan.iter().filter(|it| it.triangle.corners.contains(&other));
            match (sides.next(), sides.next(), sides.next()) {
                (Some(a), Some(b), None)
                    if a.triangle.material == b.triangle.material && a.normal.dot(b.normal) > -0.5 => {}
                (_, second, _) => {
                    features.push(other);
                    is_open |= second.is_none();
                }
            }
        }
        match features[..] {
            [] => neighbours,
            [a, b] => {
                let [a, b, own] = [a, b, vertex].map(|it| self.point(it));
                // Another part of the mesh may meet a border, and would part from it.
                let is_straight =
                    (own - a).reject_from(b - a).length() < if is_open { FLAT_M } else { tolerance_m / 2.0 };
                if is_straight && (a - own).dot(b - own) < 0.0 { features } else { Fan::new() }
            }
            _ => Fan::new(),
        }
    }

    /// How far the surface would then lie from the original, or `None` if that is too far or a facet would turn over.
    fn error_m(&self, [from, to]: [u32; 2], fan: &[Facet], tolerance_m: f64) -> Option<f64> {
        let (way, mut moved_m) = (self.point(to) - self.point(from), None::<f64>);
        let kept = || fan.iter().filter(|it| !it.triangle.corners.contains(&to));
        let room_m = tolerance_m - fan.iter().map(|it| it.error_m).fold(0.0, f64::max);
        // Most collapses fail this test, which needs no new normals.
        if kept().any(|old| old.normal.dot(way).abs() > if old.is_large { FLAT_M } else { 4.0 * room_m.max(FLAT_M) }) {
            return None;
        }
        for old in kept() {
            let new = facet(moved(old.triangle, from, to), self.vertices, 0.0);
            let off_m = new.normal.dot(way).abs();
            (new.normal.dot(old.normal) > 0.6 && off_m <= room_m.max(1e-9)).then_some(())?;
            moved_m = Some(moved_m.unwrap_or(0.0).max(off_m));
        }
        Some(tolerance_m - room_m + moved_m?)
    }

    /// Collapses a vertex if it can, and returns the neighbour that it went to.
    fn collapse(&mut self, vertex: u32, tolerance_m: f64) -> Option<u32> {
        let numbers = Some(&self.fans[vertex as usize]).filter(|it| (2..=MAX_FAN).contains(&it.len()))?;
        let fan: SmallVec<[Facet; 8]> = numbers.iter().filter_map(|&number| self.facets[number as usize]).collect();
        let mut targets = self.targets(vertex, &fan, tolerance_m);
        targets.retain(|to| self.fans[*to as usize].len() + fan.len() <= MAX_FAN + 4);
        targets.sort_by_key(|&to| self.point(to).distance_squared(self.point(vertex)).to_bits());
        let (to, error_m) =
            targets.into_iter().find_map(|to| Some((to, self.error_m([vertex, to], &fan, tolerance_m)?)))?;
        for (number, old) in std::mem::take(&mut self.fans[vertex as usize]).into_iter().zip(fan) {
            let is_gone = old.triangle.corners.contains(&to);
            self.facets[number as usize] =
                (!is_gone).then(|| facet(moved(old.triangle, vertex, to), self.vertices, error_m));
            if is_gone {
                old.triangle.corners.iter().for_each(|&corner| self.fans[corner as usize].retain(|it| *it != number));
            } else {
                self.fans[to as usize].push(number);
            }
        }
        Some(to)
    }
}

/// The triangles that remain. They use some of the same vertices.
pub fn simplified(vertices: &[DVec3], triangles: Vec<Triangle>) -> Vec<Triangle> {
    let mut fans = vec![Fan::new(); vertices.len()];
    for (number, triangle) in (0..).zip(&triangles) {
        triangle.corners.iter().for_each(|&corner| fans[corner as usize].push(number));
    }
    let facets = triangles.into_iter().map(|triangle| Some(facet(triangle, vertices, 0.0))).collect();
    let mut surface = Surface { vertices, facets, fans };
    for tolerance_m in TOLERANCES_M {
        let mut due: Vec<u32> = (0..vertices.len() as u32).collect();
        // The vertices about a collapse wait for the next round, so that the mesh thins evenly.
        let mut is_waiting = vec![false; vertices.len()];
        while !due.is_empty() {
            due.iter().for_each(|&vertex| is_waiting[vertex as usize] = false);
            for vertex in std::mem::take(&mut due) {
                let collapsed = (!is_waiting[vertex as usize]).then(|| surface.collapse(vertex, tolerance_m)).flatten();
                let fan = collapsed.iter().flat_map(|&to| &surface.fans[to as usize]);
                let about =
                    fan.filter_map(|&number| surface.facets[number as usize]).flat_map(|it| it.triangle.corners);
                due.extend(about.filter(|&corner| !std::mem::replace(&mut is_waiting[corner as usize], true)));
            }
        }
    }
    surface.facets.into_iter().flatten().map(|it| it.triangle).collect()
}
