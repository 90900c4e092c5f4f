//! Builds the navmesh polygons tile by tile: takes the walkable faces of the expanded brushes, and subtracts the other
//! expanded brushes from them.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, IVec2};

use super::hull::{Hull, Sides, support_depth_m};
use super::{MAX_MARGIN_M, OBSTACLES, TILE_M, in_parallel, merge, surfaces};
use crate::agent::AgentProfile;
use crate::collision::{Bounds, Floor, HalfPlane, Mask, Polygon};
use crate::level::{DRAUGHT_M, Level, MoverKind, Substance};
use crate::mesh::{Area, AreaFlags, BuildSettings};

/// Faces whose heights differ by less than this across a tile count as coplanar.
const SAME_FLOOR_M: f64 = 5e-4;
/// Thinner slivers are dropped. The areas on either side are still connected.
const THINNEST_M: f64 = 5e-5;

/// The ledge on either side of a pane leads nowhere, and is left out up to this width.
const SILL_M: f64 = 0.2;

/// The first and last tile that geometry within `region` bears on.
pub fn tiles_under(region: &Bounds, agent: &AgentProfile) -> [IVec2; 2] {
    let reach = region.padded(DVec3::splat(agent.radius_m + MAX_MARGIN_M));
    [reach.min, reach.max].map(|corner| (corner.truncate() / TILE_M).floor().as_ivec2())
}

/// Whether geometry within `region` may bear on a floor in those tiles. It cannot on a level one of another storey.
pub fn may_bear_on(region: &Bounds, floor: &Floor, agent: &AgentProfile) -> bool {
    let above_m = MAX_MARGIN_M + if agent.may_overhang() { 0.0 } else { support_depth_m(agent) };
    let heights = region.min.z - agent.height_m.max(DRAUGHT_M) - MAX_MARGIN_M..region.max.z + above_m;
    floor.slope != DVec2::ZERO || heights.contains(&floor.z_at(DVec2::ZERO))
}

/// Builds the convex areas of those tiles and floors. No area crosses a tile border.
pub fn cut(region: &Bounds, level: &Level, settings: &BuildSettings, on_progress: &(dyn Fn(f64) + Sync)) -> Vec<Area> {
    let [first, last] = tiles_under(region, &settings.agent);
    let tiles: Vec<IVec2> =
        (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| IVec2::new(x, y))).collect();
    in_parallel(tiles.len(), (0.0, 0.45), on_progress, |tile| {
        Tile::new(level, settings, tiles[tile].as_dvec2() * TILE_M).areas(region)
    })
}

/// A change to the flags of the floor within some region.
pub type Mark = (Sides, Box<dyn Fn(&mut AreaFlags)>);

/// All that bears on one tile.
pub struct Tile<'a> {
    pub level: &'a Level,
    pub settings: &'a BuildSettings,
    outline: Polygon,
    pub centre: DVec2,
    /// The expanded obstacles and floats, each with the index of its brush.
    pub hulls: Vec<(Hull, usize)>,
    closed_doors: Vec<(u32, Hull)>,
    breakables: Vec<Hull>,
    /// For an agent that may not overhang a ledge, where its feet can be with each brush beneath them.
    supports: Vec<Hull>,
    /// The brushes of water.
    pub waters: Vec<usize>,
}

impl<'a> Tile<'a> {
    fn new(level: &'a Level, settings: &'a BuildSettings, corner: DVec2) -> Self {
        let (space, agent, all) = (&level.space, &settings.agent, level.space.bounds());
        let reach_m = agent.radius_m + MAX_MARGIN_M;
        let column =
            Bounds { min: (corner - reach_m).extend(all.min.z), max: (corner + TILE_M + reach_m).extend(all.max.z) };
        let mut moving = std::collections::BTreeSet::new();
        space.visit_moving(&column, |index| _ = moving.insert(index));
        let closed_doors = moving.into_iter().filter_map(|index| {
            door_of(level, index).map(|(id, travel)| (id, Hull::of(&space.brush(index).shifted(travel), agent)))
        });
        let near = space.indices_near(&column, if agent.swims { OBSTACLES.or(Mask::FLOAT) } else { OBSTACLES });
        let (breakables, lasting): (Vec<usize>, Vec<usize>) =
            near.into_iter().partition(|&index| space.brush(index).mask.meets(Mask::BREAKABLE));
        let hull_of = |index: usize| {
            let low_margin_m = if level.brush_infos[index].substance == Substance::Pane { SILL_M } else { 0.0 };
            (Hull { low_margin_m, ..Hull::of(space.brush(index), agent) }, index)
        };
        let solids = lasting.iter().map(|&index| space.brush(index)).filter(|brush| brush.mask.meets(Mask::BODY));
        let supports = solids.filter(|_| !agent.may_overhang()).map(|brush| Hull::above(brush, agent)).collect();
        let mut hulls: Vec<(Hull, usize)> = lasting.into_iter().map(hull_of).collect();
        // Large brushes are subtracted first, so that long walls decide the polygon shapes instead of small trims.
        let footprint_m2 = |(hull, _): &(Hull, usize)| {
            (hull.bounds.max.min(column.max) - hull.bounds.min.max(column.min)).truncate().element_product()
        };
        hulls.sort_by(|a, b| footprint_m2(b).total_cmp(&footprint_m2(a)));
        Self {
            level,
            settings,
            outline: Polygon::rectangle(corner, corner + TILE_M),
            centre: corner + TILE_M / 2.0,
            hulls,
            supports,
            closed_doors: closed_doors.collect(),
            breakables: breakables.into_iter().map(|index| Hull::of(space.brush(index), agent)).collect(),
            waters: space.indices_near(&column, Mask::WATER),
        }
    }

    fn is_float(&self, hull: usize) -> bool {
        self.level.space.brush(self.hulls[hull].1).mask == Mask::FLOAT
    }

    /// Each floor plane, with the hulls that have a face in it.
    ///
    /// Those faces are moved into the plane exactly. Otherwise two floors at a slight angle would each cut the other
    /// along a different line, and leave a gap.
    fn floors(&mut self) -> Vec<(Floor, Vec<usize>)> {
        let (mut floors, mut planes) = (Vec::<(Floor, Vec<usize>)>::new(), Vec::new());
        let (min_normal_z, mut by_height) =
            (self.settings.agent.min_floor_normal_z(), BTreeMap::<i64, Vec<usize>>::new());
        for index in 0..self.hulls.len() {
            // An open door is walkable only if it has sunk into its own threshold.
            let brush = self.hulls[index].1;
            let bears_floor = self.level.brush_infos[brush].bears_floor()
                && door_of(self.level, brush).is_none_or(|(_, travel)| travel.z > 0.0);
            if !bears_floor && !self.is_float(index) {
                continue;
            }
            let mut faces = std::mem::take(&mut self.hulls[index].0.planes);
            for plane in faces.iter_mut().filter(|plane| plane.normal.z >= min_normal_z) {
                let floor = Floor::of(plane);
                let is_same = |&known: &usize| {
                    let (other, bearers) = &floors[known];
                    self.outline.vertices().iter().all(|&at| (other.z_at(at) - floor.z_at(at)).abs() < SAME_FLOOR_M)
                        && self.is_float(bearers[0]) == self.is_float(index)
                };
                let height = (floor.z_at(self.centre) / SAME_FLOOR_M).floor() as i64;
                let near = by_height.range(height - 1..=height + 1).flat_map(|(_, known)| known).copied();
                if let Some(known) = near.filter(is_same).min() {
                    floors[known].1.push(index);
                    *plane = planes[known];
                } else {
                    by_height.entry(height).or_default().push(floors.len());
                    floors.push((floor, vec![index]));
                    planes.push(*plane);
                }
            }
            self.hulls[index].0.planes = faces;
        }
        floors
    }

    /// What is left of a floor for an agent that stands, and for one that must crouch.
    fn free_pieces(&self, floor: &Floor, bearers: &[usize]) -> [Vec<Polygon>; 2] {
        let faces = bearers.iter().filter_map(|&index| self.hulls[index].0.section(floor, self.centre, SAME_FLOOR_M));
        let mut pieces = union(&self.outline, faces);
        let span = Bounds::around(pieces.iter().flat_map(|piece| piece.vertices()).map(|&vertex| floor.lift(vertex)));
        let is_in_the_way = |&(index, (hull, _)): &(usize, &(Hull, usize))| {
            hull.bounds.padded(DVec2::splat(hull.low_margin_m).extend(2.0 * SAME_FLOOR_M)).touches(&span)
                && bearers.binary_search(&index).is_err()
                && !self.is_float(index)
        };
        let obstacles = || self.hulls.iter().enumerate().filter(is_in_the_way).map(|(_, (hull, _))| hull);
        let (mut low, extent) = (Vec::new(), Polygon::rectangle(span.min.truncate(), span.max.truncate()));
        for hull in obstacles() {
            if pieces.is_empty() {
                break;
            }
            let Some(hole) = hull.section(floor, self.centre, 0.0) else { continue };
            if hull.may_overhang(span.min.z) && hull.may_clear_a_croucher(floor, &extent) && !self.is_float(bearers[0])
            {
                let covered = pieces.iter().filter_map(|piece| piece.within(&hole));
                low.extend(covered.filter(|piece| hull.may_clear_a_croucher(floor, piece)));
            }
            if !pieces.iter().all(|piece| piece.is_outside(&hole)) {
                pieces = subtract(pieces, &hole);
            }
        }
        for hull in obstacles() {
            if low.is_empty() {
                break;
            } else if let Some(hole) = hull.stooped().section(floor, self.centre, 0.0) {
                low = subtract(low, &hole);
            }
        }
        [pieces, low]
    }

    /// The parts of a floor's pieces where there is something beneath the agent's very centre.
    fn supported(&self, floor: &Floor, pieces: Vec<Polygon>) -> Vec<Polygon> {
        let mut kept = Vec::new();
        for piece in pieces {
            let span = Bounds::around(piece.vertices().iter().map(|&vertex| floor.lift(vertex)));
            let mut supports = self.supports.iter().filter(|hull| hull.bounds.touches(&span));
            let mut bare = vec![piece.clone()];
            while let Some(hull) = supports.next().filter(|_| !bare.is_empty()) {
                bare =
                    hull.section(floor, self.centre, 0.0).into_iter().fold(bare, |bare, sides| subtract(bare, &sides));
            }
            let holes = merge::convex_unions(bare).into_iter().filter(|hole| hole.thickness_m() > THINNEST_M);
            kept.extend(holes.fold(vec![piece], |rest, hole| subtract(rest, &hole.sides().collect::<Sides>())));
        }
        kept
    }

    /// The marks on a floor, in groups. Of each group, only the first that covers a point applies there.
    fn marks(&self, floor: &Floor, bearers: &[usize]) -> [Vec<Mark>; 4] {
        let mark =
            |hull: &Hull, change: Box<dyn Fn(&mut AreaFlags)>| Some((hull.section(floor, self.centre, 0.0)?, change));
        let doors =
            self.closed_doors.iter().filter_map(|&(id, ref hull)| mark(hull, Box::new(move |it| it.door = Some(id))));
        let breakables = self.breakables.iter().filter_map(|hull| mark(hull, Box::new(|it| it.is_breakable = true)));
        let may_sink = self.settings.agent.swims && self.level.space.has_any(Mask::FLOAT) && !self.is_float(bearers[0]);
        let depths = self.waters.iter().filter(|_| may_sink).filter_map(|&brush| {
            mark(&Hull::of_point(self.level.space.brush(brush), DRAUGHT_M), Box::new(|it| it.is_submerged = true))
        });
        [doors.collect(), breakables.collect(), depths.collect(), surfaces::marks(self, floor, bearers)]
    }

    fn areas(mut self, region: &Bounds) -> Vec<Area> {
        let (mut areas, agent) = (Vec::new(), &self.settings.agent);
        for (floor, bearers) in self.floors().into_iter().filter(|(floor, _)| may_bear_on(region, floor, agent)) {
            let may_overhang = agent.may_overhang() || self.is_float(bearers[0]);
            let [upright, low] =
                self.free_pieces(&floor, &bearers).map(|it| if may_overhang { it } else { self.supported(&floor, it) });
            if upright.is_empty() && low.is_empty() {
                continue;
            }
            let flags = AreaFlags { is_afloat: self.is_float(bearers[0]), ..AreaFlags::default() };
            let parts = vec![(upright, flags), (low, AreaFlags { is_low: true, ..flags })];
            for (pieces, flags) in self.marks(&floor, &bearers).iter().fold(parts, |parts, marks| marked(parts, marks))
            {
                let pieces = merge::convex_unions(pieces).into_iter().filter(|piece| piece.thickness_m() > THINNEST_M);
                areas.extend(pieces.map(|outline| Area { outline, floor, flags }));
            }
        }
        areas
    }
}

/// The id and travel of the door that a brush belongs to.
fn door_of(level: &Level, brush: usize) -> Option<(u32, DVec3)> {
    let id = level.brush_infos[brush].mover?;
    let mover = &level.movers[id as usize];
    (mover.kind == MoverKind::Door).then_some((id, mover.travel))
}

/// Splits parts of a floor along some marks, and gathers the pieces by their flags.
fn marked(parts: Vec<(Vec<Polygon>, AreaFlags)>, marks: &[Mark]) -> Vec<(Vec<Polygon>, AreaFlags)> {
    if marks.is_empty() {
        return parts;
    }
    let mut done: Vec<(Vec<Polygon>, AreaFlags)> = Vec::new();
    let mut add = |pieces: Vec<Polygon>, flags: AreaFlags| match done.iter_mut().find(|(_, known)| *known == flags) {
        Some((known, _)) => known.extend(pieces),
        None => done.push((pieces, flags)),
    };
    for (mut pieces, flags) in parts {
        for (region, change) in marks {
            let mut changed = flags;
            change(&mut changed);
            add(pieces.iter().filter_map(|piece| piece.within(region)).collect(), changed);
            pieces = subtract(pieces, region);
        }
        add(pieces, flags);
    }
    done
}

fn subtract(pieces: Vec<Polygon>, hole: &[HalfPlane]) -> Vec<Polygon> {
    let mut rest = Vec::with_capacity(pieces.len() + 3);
    pieces.into_iter().for_each(|piece| piece.subtract(hole, &mut rest));
    rest
}

/// The part of the tile that any of `faces` covers, in pieces that do not overlap.
fn union(tile: &Polygon, faces: impl Iterator<Item = Sides>) -> Vec<Polygon> {
    let (mut covered, mut bare) = (Vec::new(), vec![tile.clone()]);
    // Most floors of a mesh have one face, and what that leaves bare does not matter.
    if faces.size_hint().1 == Some(1) {
        return merge::convex_unions(faces.filter_map(|face| tile.within(&face)).collect());
    }
    for face in faces {
        covered.extend(bare.iter().filter_map(|piece| piece.within(&face)));
        bare = subtract(bare, &face);
        if bare.is_empty() {
            return vec![tile.clone()];
        }
    }
    merge::convex_unions(covered)
}
