//! Tile by tile, keeps the walkable faces of grown brushes and takes the other grown brushes out of them.

use glam::{DVec2, IVec2};
use rayon::prelude::*;

use super::{OBSTACLES, TILE_M, growth, merge};
use crate::geometry::{Bounds, Floor, HalfPlane, Mask, Plane, Polygon};
use crate::map::{Level, Substance};
use crate::nav::Area;
use crate::soldier::body::LEAST_FLOOR_NORMAL_Z;

/// Faces that differ by less than this over a tile are one floor.
const SAME_FLOOR_M: f64 = 5e-4;
/// Thinner pieces are dropped; the areas on either side are still joined.
const THINNEST_M: f64 = 5e-5;

/// A grown brush.
struct Hull {
    planes: Vec<Plane>,
    bounds: Bounds,
    bears_floor: bool,
}

impl Hull {
    /// The hull's cross-section in `floor`. A plane within `slack_m` of the floor counts as around it.
    fn section(&self, floor: &Floor, tile_centre: DVec2, slack_m: f64) -> Option<Vec<HalfPlane>> {
        let mut sides = Vec::with_capacity(self.planes.len());
        for plane in &self.planes {
            let normal = plane.normal.truncate() + floor.slope * plane.normal.z;
            let gap_m = plane.gap_m(floor.lift(tile_centre));
            let steepness = normal.length();
            if gap_m > steepness * TILE_M + slack_m - 1e-9 {
                return None;
            } else if steepness > 1e-9
                && gap_m > -steepness * TILE_M
                && gap_m.abs() + steepness * TILE_M / 2.0 > slack_m
            {
                sides.push(HalfPlane {
                    normal: normal / steepness,
                    offset_m: (normal.dot(tile_centre) - gap_m) / steepness,
                });
            }
        }
        Some(sides)
    }
}

/// Convex areas, none across a tile's border.
pub fn cut(level: &Level) -> Vec<Area> {
    if level.space.brushes().is_empty() {
        return Vec::new();
    }
    let bounds = level.space.bounds();
    let tile_of = |point: DVec2| (point / TILE_M).floor().as_ivec2();
    let (first, last) = (tile_of(bounds.min.truncate() - 1.0), tile_of(bounds.max.truncate() + 1.0));
    let tiles: Vec<IVec2> =
        (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| IVec2::new(x, y))).collect();
    tiles.into_par_iter().flat_map_iter(|tile| cut_tile(level, tile.as_dvec2() * TILE_M)).collect()
}

fn cut_tile(level: &Level, corner: DVec2) -> Vec<Area> {
    let (tile, centre) = (Polygon::rectangle(corner, corner + TILE_M), corner + TILE_M / 2.0);
    let all = level.space.bounds();
    let column = Bounds { min: (corner - 0.5).extend(all.min.z), max: (corner + TILE_M + 0.5).extend(all.max.z) };
    let hull_of = |index: usize| {
        let brush = &level.space.brushes()[index];
        Hull {
            planes: brush.grown_planes(growth(brush)).collect(),
            bounds: growth(brush).grow(&brush.bounds),
            bears_floor: brush.mask.meets(Mask::BODY) && level.pieces[index].substance != Substance::Sky,
        }
    };
    let mut hulls: Vec<Hull> = level.space.indices_near(&column, OBSTACLES).into_iter().map(hull_of).collect();
    // Large brushes cut first, so that long walls and not small trims decide the shapes.
    let footprint_m2 =
        |hull: &Hull| (hull.bounds.max.min(column.max) - hull.bounds.min.max(column.min)).truncate().element_product();
    hulls.sort_by(|a, b| footprint_m2(b).total_cmp(&footprint_m2(a)));

    // Each floor, with the hulls that have a face in it.
    let mut floors: Vec<(Floor, Vec<usize>)> = Vec::new();
    for (index, hull) in hulls.iter().enumerate().filter(|(_, hull)| hull.bears_floor) {
        for floor in hull.planes.iter().filter(|plane| plane.normal.z >= LEAST_FLOOR_NORMAL_Z).map(Floor::of) {
            let is_same = |known: &Floor| {
                tile.vertices().iter().all(|&vertex| (known.z_at(vertex) - floor.z_at(vertex)).abs() < SAME_FLOOR_M)
            };
            match floors.iter_mut().find(|(known, _)| is_same(known)) {
                Some((_, bearers)) => bearers.push(index),
                None => floors.push((floor, vec![index])),
            }
        }
    }

    let mut areas = Vec::new();
    for (floor, bearers) in floors {
        let faces = bearers.iter().filter_map(|&index| hulls[index].section(&floor, centre, SAME_FLOOR_M));
        let mut pieces = union(&tile, faces);
        let span = Bounds::around(pieces.iter().flat_map(|piece| piece.vertices()).map(|&vertex| floor.lift(vertex)));
        for (index, hull) in hulls.iter().enumerate() {
            if hull.bounds.touches(&span)
                && !bearers.contains(&index)
                && let Some(hole) = hull.section(&floor, centre, 0.0)
            {
                pieces = subtract(pieces, &hole);
            }
        }
        let pieces = merge::convex_unions(pieces).into_iter().filter(|piece| piece.thickness_m() > THINNEST_M);
        areas.extend(pieces.map(|outline| Area { outline, floor }));
    }
    areas
}

fn subtract(pieces: Vec<Polygon>, hole: &[HalfPlane]) -> Vec<Polygon> {
    let mut rest = Vec::with_capacity(pieces.len() + 3);
    pieces.into_iter().for_each(|piece| piece.subtract(hole, &mut rest));
    rest
}

/// The part of the tile that any of `faces` covers, in pieces that do not overlap.
fn union(tile: &Polygon, faces: impl Iterator<Item = Vec<HalfPlane>>) -> Vec<Polygon> {
    let (mut covered, mut bare) = (Vec::new(), vec![tile.clone()]);
    for face in faces {
        covered.extend(bare.iter().filter_map(|piece| piece.within(&face)));
        bare = subtract(bare, &face);
        if bare.is_empty() {
            return vec![tile.clone()];
        }
    }
    merge::convex_unions(covered)
}
