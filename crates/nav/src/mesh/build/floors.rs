//! Builds the navmesh polygons tile by tile: takes the walkable faces of the expanded brushes, and subtracts the other
//! expanded brushes from them.

use glam::{DVec2, IVec2};

use super::{OBSTACLES, STOOP_M, TILE_M, growth, in_parallel, merge};
use crate::agent::body::MIN_FLOOR_NORMAL_Z;
use crate::collision::{Bounds, Brush, Floor, HalfPlane, Mask, Plane, Polygon};
use crate::level::{Level, MoverKind, Substance};
use crate::mesh::{Area, AreaFlags};

/// Faces whose heights differ by less than this across a tile count as coplanar.
const SAME_FLOOR_M: f64 = 5e-4;
/// Thinner slivers are dropped. The areas on either side are still connected.
const THINNEST_M: f64 = 5e-5;

/// The ledge on either side of a pane leads nowhere, and is left out up to this width.
const SILL_M: f64 = 0.2;

/// A brush expanded by the agent's box.
struct Hull {
    planes: Vec<Plane>,
    bounds: Bounds,
    bears_floor: bool,
    /// Whether it blocks movement. Only then can crouching get an agent under it.
    is_solid: bool,
    /// How much further a crouching agent keeps from it.
    low_margin_m: f64,
}

impl Hull {
    fn of(brush: &Brush, bears_floor: bool) -> Self {
        let (planes, bounds) = (brush.grown_planes(growth(brush)).collect(), growth(brush).grow(&brush.bounds));
        Self { planes, bounds, bears_floor, is_solid: brush.mask.meets(Mask::BODY), low_margin_m: 0.0 }
    }

    /// The same brush expanded by a crouching agent's box.
    fn stooped(&self) -> Self {
        let stoop_m = if self.is_solid { STOOP_M } else { 0.0 };
        let planes = self.planes.iter().map(|plane| Plane {
            offset_m: plane.offset_m
                + stoop_m * plane.normal.z.min(0.0)
                + self.low_margin_m * plane.normal.truncate().length(),
            ..*plane
        });
        Self { planes: planes.collect(), ..*self }
    }

    /// Whether a crouching agent might fit under it, on a floor no lower than `lowest_z`.
    fn may_overhang(&self, lowest_z: f64) -> bool {
        self.is_solid
            && (self.bounds.min.z + STOOP_M > lowest_z
                || self.planes.iter().any(|plane| (-0.9999..-0.1).contains(&plane.normal.z)))
    }

    /// The hull's cross-section in `floor`. A plane within `slack_m` of the floor counts as enclosing it.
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

/// Builds the convex areas of every tile. No area crosses a tile border.
pub fn cut(level: &Level, on_progress: &(dyn Fn(f64) + Sync)) -> Vec<Area> {
    if level.space.brushes().is_empty() {
        return Vec::new();
    }
    let bounds = level.space.bounds();
    let tile_of = |point: DVec2| (point / TILE_M).floor().as_ivec2();
    let (first, last) = (tile_of(bounds.min.truncate() - 1.0), tile_of(bounds.max.truncate() + 1.0));
    let tiles: Vec<IVec2> =
        (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| IVec2::new(x, y))).collect();
    in_parallel(tiles.len(), (0.0, 0.45), on_progress, |tile| cut_tile(level, tiles[tile].as_dvec2() * TILE_M))
}

fn cut_tile(level: &Level, corner: DVec2) -> Vec<Area> {
    let (tile, centre) = (Polygon::rectangle(corner, corner + TILE_M), corner + TILE_M / 2.0);
    let all = level.space.bounds();
    let column = Bounds { min: (corner - 0.5).extend(all.min.z), max: (corner + TILE_M + 0.5).extend(all.max.z) };
    let door_of = |index: usize| {
        level.brush_infos[index]
            .mover
            .map(|id| (id, &level.movers[id as usize]))
            .filter(|(_, mover)| mover.kind == MoverKind::Door)
    };
    // An open door is walkable only if it has sunk into its own threshold.
    let hull_of = |index: usize| {
        let info = &level.brush_infos[index];
        let bears_floor = info.bears_floor() && door_of(index).is_none_or(|(_, door)| door.travel.z > 0.0);
        let low_margin_m = if info.substance == Substance::Pane { SILL_M } else { 0.0 };
        Hull { low_margin_m, ..Hull::of(level.space.brush(index), bears_floor) }
    };
    let mut door_brushes = std::collections::BTreeSet::new();
    level.space.visit_moving(&column, |index| _ = door_brushes.insert(index));
    let closed = door_brushes.into_iter().filter_map(|index| {
        door_of(index).map(|(id, door)| (id, Hull::of(&level.space.brush(index).shifted(door.travel), false)))
    });
    let closed: Vec<(u32, Hull)> = closed.collect();
    let mut hulls: Vec<Hull> = level.space.indices_near(&column, OBSTACLES).into_iter().map(hull_of).collect();
    // Large brushes are subtracted first, so that long walls decide the polygon shapes instead of small trims.
    let footprint_m2 =
        |hull: &Hull| (hull.bounds.max.min(column.max) - hull.bounds.min.max(column.min)).truncate().element_product();
    hulls.sort_by(|a, b| footprint_m2(b).total_cmp(&footprint_m2(a)));

    // Each floor plane, with the hulls that have a face in it.
    let mut floors: Vec<(Floor, Vec<usize>)> = Vec::new();
    for (index, hull) in hulls.iter().enumerate().filter(|(_, hull)| hull.bears_floor) {
        for floor in hull.planes.iter().filter(|plane| plane.normal.z >= MIN_FLOOR_NORMAL_Z).map(Floor::of) {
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
        let obstacles = || {
            hulls
                .iter()
                .enumerate()
                .filter(|(index, hull)| {
                    hull.bounds.padded(DVec2::splat(hull.low_margin_m).extend(0.0)).touches(&span)
                        && !bearers.contains(index)
                })
                .map(|(_, hull)| hull)
        };
        let mut low = Vec::new();
        for (hull, hole) in obstacles().filter_map(|hull| Some((hull, hull.section(&floor, centre, 0.0)?))) {
            if hull.may_overhang(span.min.z) {
                low.extend(pieces.iter().filter_map(|piece| piece.within(&hole)));
            }
            pieces = subtract(pieces, &hole);
        }
        for hull in obstacles() {
            if !low.is_empty()
                && let Some(hole) = hull.stooped().section(&floor, centre, 0.0)
            {
                low = subtract(low, &hole);
            }
        }
        let mut add = |pieces, flags| {
            let pieces = merge::convex_unions(pieces).into_iter().filter(|piece| piece.thickness_m() > THINNEST_M);
            areas.extend(pieces.map(|outline| Area { outline, floor, flags }));
        };
        for (mut pieces, is_low) in [(pieces, false), (low, true)] {
            for (door, hole) in
                closed.iter().filter_map(|(door, hull)| Some((*door, hull.section(&floor, centre, 0.0)?)))
            {
                add(
                    pieces.iter().filter_map(|piece| piece.within(&hole)).collect(),
                    AreaFlags { is_low, door: Some(door) },
                );
                pieces = subtract(pieces, &hole);
            }
            add(pieces, AreaFlags { is_low, door: None });
        }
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
