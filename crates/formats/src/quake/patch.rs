//! Tessellates Bézier patches into thin, flat brushes.

use defilade_nav::collision::{Brush, Mask, Plane};
use glam::DVec3;

/// How far a facet may lie from the true curve.
const FLATNESS_M: f64 = 0.06;
const MAX_FACETS_PER_SPAN: f64 = 8.0;
const HALF_THICKNESS_M: f64 = 0.01;

/// Samples the quadratic Bézier curves of each row. All rows use the same subdivision.
fn sampled(rows: &[Vec<DVec3>]) -> Vec<Vec<DVec3>> {
    let mut curves: Vec<Vec<DVec3>> = rows.iter().map(|row| vec![row[0]]).collect();
    for first in (0..rows[0].len() - 2).step_by(2) {
        let bulge_m = rows.iter().map(|row| {
            let chord = (row[first + 2] - row[first]).normalize_or_zero();
            (row[first + 1] - row[first].midpoint(row[first + 2])).reject_from_normalized(chord).length() / 2.0
        });
        let facets = (bulge_m.fold(0.0, f64::max) / FLATNESS_M).sqrt().ceil().clamp(1.0, MAX_FACETS_PER_SPAN);
        for (curve, row) in curves.iter_mut().zip(rows) {
            let at = |t: f64| row[first].lerp(row[first + 1], t).lerp(row[first + 1].lerp(row[first + 2], t), t);
            curve.extend((1..=facets as u32).map(|step| at(f64::from(step) / facets)));
        }
    }
    curves
}

fn transposed(rows: &[Vec<DVec3>]) -> Vec<Vec<DVec3>> {
    (0..rows[0].len()).map(|column| rows.iter().map(|row| row[column]).collect()).collect()
}

/// A thin brush around an outline, or `None` unless the outline is planar, convex and not degenerate.
fn slab(outline: &[DVec3], mask: Mask) -> Option<Brush> {
    let face = Plane::through([outline[0], outline[1], outline[2]])?;
    let mut planes = vec![
        Plane { offset_m: face.offset_m + HALF_THICKNESS_M, ..face },
        Plane { normal: -face.normal, offset_m: HALF_THICKNESS_M - face.offset_m },
    ];
    for (index, &corner) in outline.iter().enumerate() {
        planes.push(Plane::facing(
            (outline[(index + 1) % outline.len()] - corner).cross(face.normal).try_normalize()?,
            corner,
        ));
    }
    let is_sound =
        |&corner: &DVec3| face.gap_m(corner).abs() < 1e-3 && planes.iter().all(|plane| plane.gap_m(corner) < 1e-3);
    outline.iter().all(is_sound).then(|| Brush::from_planes(&planes, mask).ok()).flatten()
}

/// Tessellates a patch whose control points are in metres.
pub fn facets(rows: &[Vec<DVec3>], mask: Mask) -> Result<Vec<Brush>, &'static str> {
    let (height, width) = (rows.len(), rows.first().map_or(0, Vec::len));
    if height < 3 || width < 3 || height % 2 == 0 || width % 2 == 0 || rows.iter().any(|row| row.len() != width) {
        return Err("it needs an odd number of rows and of columns, at least three of each");
    }
    let mut brushes = Vec::new();
    for pair in sampled(&transposed(&sampled(rows))).windows(2) {
        for (near, far) in pair[0].windows(2).zip(pair[1].windows(2)) {
            let [a, b, c, d] = [near[0], near[1], far[1], far[0]];
            match slab(&[a, b, c, d], mask) {
                Some(quad) => brushes.push(quad),
                None => brushes.extend([[a, b, c], [a, c, d]].iter().filter_map(|triangle| slab(triangle, mask))),
            }
        }
    }
    Ok(brushes)
}
