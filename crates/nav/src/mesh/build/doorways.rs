//! Splits the polygons that pass through a doorway, so that each lies in one room.

use glam::{DVec2, DVec3};
use rayon::prelude::*;

use crate::agent::body::BOX;
use crate::collision::{Bounds, Brush, HalfPlane, Mask};
use crate::level::Level;
use crate::mesh::index::AreaIndex;
use crate::mesh::openings::{HIGHEST_M, is_under_lintel};
use crate::mesh::{Area, AreaId};

const THICKEST_WALL_M: f64 = 1.1;
/// No thinner piece is cut off a polygon.
const THINNEST_M: f64 = 0.05;

/// The line along the middle of a brush, if it is thin in plan like a piece of a wall.
fn centre_line(brush: &Brush) -> Option<HalfPlane> {
    let axial = Brush::axial_planes(&brush.bounds);
    let upright = || axial.iter().chain(brush.oblique_faces()).filter(|plane| plane.normal.z.abs() < 1e-3);
    let pairs = upright().filter_map(|a| Some((a, upright().find(|b| a.normal.dot(b.normal) < -0.9999)?)));
    let (a, b) = pairs.min_by(|x, y| (x.0.offset_m + x.1.offset_m).total_cmp(&(y.0.offset_m + y.1.offset_m)))?;
    // Offsets are compared at the brush, since the faces may be a hair off parallel and far from the origin.
    let (centre, normal) = (brush.bounds.centre(), a.normal.truncate().normalize());
    let [to_a_m, to_b_m] = [a, b].map(|plane| -plane.gap_m(centre));
    let offset_m = normal.dot(centre.truncate()) + (to_a_m - to_b_m) / 2.0;
    (to_a_m + to_b_m <= THICKEST_WALL_M).then_some(HalfPlane { normal, offset_m })
}

/// Whether the line crosses an area in a doorway beneath this brush.
fn is_lintel_over(area: &Area, line: &HalfPlane, brush: usize, level: &Level) -> bool {
    const REACH_M: f64 = 16.0;
    let near = area.outline.centroid();
    let (near, along) = (near - line.normal * line.gap_m(near), line.normal.perp() * REACH_M);
    let Some((enter, exit)) = area.outline.clip_segment(near - along, near + along) else { return false };
    let feet = area.floor.lift((near - along).lerp(near + along, enter.midpoint(exit)));
    level.space.brush(brush).clip_line(feet, DVec3::Z * HIGHEST_M).is_some()
        && is_under_lintel(feet, line.normal, &level.space)
}

pub fn split(mut areas: Vec<Area>, level: &Level) -> Vec<Area> {
    let index = AreaIndex::new(&areas);
    let cuts_under = |(number, brush): (usize, &Brush)| {
        let Some(line) = level.brush_infos[number].mover.is_none().then(|| centre_line(brush)).flatten() else {
            return Vec::new();
        };
        let Bounds { min, max } = brush.bounds;
        let beneath = Bounds { min: min - DVec3::Z * HIGHEST_M, max: max.with_z(min.z - BOX.height_m) };
        let is_cut = |id: &AreaId| {
            let area = &areas[id.index()];
            let reaches =
                |sign: f64| area.outline.vertices().iter().any(|&at: &DVec2| sign * line.gap_m(at) > THINNEST_M);
            !area.flags.is_low && reaches(1.0) && reaches(-1.0) && is_lintel_over(area, &line, number, level)
        };
        index.near(&beneath).filter(is_cut).map(|id| (id, line)).collect()
    };
    let mut above = areas.iter().fold(Bounds::EMPTY, |all, area| all.union(area.bounds()));
    above.max.z += HIGHEST_M;
    let lintels = level.space.indices_near(&above, Mask::SIGHT);
    let mut cuts: Vec<(AreaId, HalfPlane)> =
        lintels.into_par_iter().map(|number| (number, level.space.brush(number))).flat_map_iter(cuts_under).collect();
    cuts.sort_by_key(|&(id, _)| id);
    for own in cuts.chunk_by(|a, b| a.0 == b.0) {
        let (id, mut pieces) = (own[0].0.index(), vec![areas[own[0].0.index()].outline.clone()]);
        for (_, line) in own {
            pieces = pieces
                .into_iter()
                .flat_map(|piece| match [*line, line.flipped()].map(|side| piece.clipped(&side)) {
                    [Some(a), Some(b)] if a.thickness_m().min(b.thickness_m()) > THINNEST_M / 10.0 => vec![a, b],
                    _ => vec![piece],
                })
                .collect();
        }
        let Area { floor, flags, .. } = areas[id];
        areas[id].outline = pieces.swap_remove(0);
        areas.extend(pieces.into_iter().map(|outline| Area { outline, floor, flags }));
    }
    areas
}
