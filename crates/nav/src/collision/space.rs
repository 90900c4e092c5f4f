//! The collision world: all the brushes of a level, indexed by a grid and, for long rays, by a line space or a BVH.

use std::ops::ControlFlow;
use std::sync::Arc;

use glam::DVec3;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::bounds::Probe;
use super::bvh::Bvh;
use super::line_space::LineSpace;
use super::occluders::Occluders;
use super::{Bounds, Brush, Grid, Mask, Nearby, Upright};

const CELL_M: f64 = 2.0;
/// Up to this many brushes, a list finds a repeat sooner than a hash set does.
const LISTED: usize = 32;

/// The first brush that a ray hits.
#[doc(alias = "ray_hit")]
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LineHit {
    /// The index of the brush, for [`Space::brush`].
    pub brush: usize,
    /// The fraction of the ray at which it enters the brush.
    pub enter: f64,
    /// The fraction of the ray at which it leaves the brush, at most 1.
    pub exit: f64,
}

/// The brushes of a level, indexed for raycasts, box sweeps and overlap tests.
///
/// Clones are cheap. They share the static geometry, and each has its own positions for the moving brushes.
#[doc(alias = "collision_world")]
#[derive(Debug, Clone)]
pub struct Space {
    brushes: Arc<[Brush]>,
    grid: Arc<Grid>,
    bvh: Arc<Bvh>,
    line_space: Option<Arc<LineSpace>>,
    occluders: Option<Arc<Occluders>>,
    bounds: Bounds,
    masks: Mask,
    /// The moving brushes, which come last in `brushes`, at their current positions.
    moving: Arc<Vec<Brush>>,
    first_moving: usize,
    /// Solids added at run time. Their indices follow those of `brushes`.
    added: Option<Arc<Space>>,
    /// The sorted indices of the brushes that have been destroyed.
    removed: Option<Arc<Vec<usize>>>,
}

impl Space {
    /// Indexes the brushes. The last `travels.len()` of them can move, each by up to its entry in `travels`.
    pub fn new(brushes: Vec<Brush>, travels: &[DVec3]) -> Self {
        let space = Self::in_cells(brushes, travels, CELL_M);
        // The line space answers sooner than the occluders can.
        let occluders = space.line_space.is_none().then(|| Occluders::new(&space.brushes[..space.first_moving]));
        Self { occluders: occluders.flatten().map(Arc::new), ..space }
    }

    /// Replaces the set of solids added at run time.
    pub fn set_added(&mut self, brushes: Vec<Brush>) {
        // Added solids are sparse, so a coarse grid is enough.
        self.added = (!brushes.is_empty()).then(|| Arc::new(Self::in_cells(brushes, &[], 8.0 * CELL_M)));
    }

    /// Adds to the solids added at run time, as parts of the level: they count in its bounds.
    pub(crate) fn extend(&mut self, brushes: impl Iterator<Item = Brush>) {
        let mut all = self.added.as_ref().map(|added| added.brushes.to_vec()).unwrap_or_default();
        for brush in brushes {
            (self.bounds, self.masks) = (self.bounds.union(brush.bounds), self.masks.or(brush.mask));
            all.push(brush);
        }
        self.set_added(all);
        let removed = self.removed.iter().flat_map(|removed| removed.iter());
        for index in removed.filter_map(|index| index.checked_sub(self.brushes.len())) {
            self.added.iter_mut().for_each(|added| Arc::make_mut(added).remove(index));
        }
    }

    /// How many brushes have been added or removed since it was indexed.
    pub(crate) fn change_count(&self) -> usize {
        self.brush_count() - self.brushes.len() + self.removed.as_ref().map_or(0, |removed| removed.len())
    }

    /// Whether any brush of the level is in one of these layers.
    #[inline]
    pub fn has_any(&self, mask: Mask) -> bool {
        self.masks.meets(mask)
    }

    /// Takes a brush out of every query.
    pub fn remove(&mut self, index: usize) {
        if self.brush(index).mask == Mask::SOLID {
            self.occluders = None;
        }
        if let (Some(added), Some(index)) = (&mut self.added, index.checked_sub(self.brushes.len())) {
            Arc::make_mut(added).remove(index);
        }
        let removed = Arc::make_mut(self.removed.get_or_insert_default());
        if let Err(at) = removed.binary_search(&index) {
            removed.insert(at, index);
        }
    }

    /// Queries ask this last, once a brush is hit, so that it costs them next to nothing.
    #[inline]
    pub(crate) fn has(&self, index: usize) -> bool {
        self.removed.as_ref().is_none_or(|removed| removed.binary_search(&index).is_err())
    }

    fn in_cells(brushes: Vec<Brush>, travels: &[DVec3], cell_m: f64) -> Self {
        let first_moving = brushes.len() - travels.len();
        let mut boxes: Vec<Bounds> = brushes.iter().map(|brush| brush.bounds).collect();
        for (swept, &travel) in boxes[first_moving..].iter_mut().zip(travels) {
            *swept = swept.swept(travel);
        }
        let grid = Grid::new(&boxes, cell_m, |brush, cell| brush >= first_moving || brushes[brush].may_touch(cell));
        Self {
            bvh: Arc::new(Bvh::new(&boxes)),
            line_space: LineSpace::new(&brushes, &boxes).map(Arc::new),
            occluders: None,
            bounds: boxes.into_iter().fold(Bounds::EMPTY, Bounds::union),
            masks: brushes.iter().fold(Mask::NONE, |all, brush| all.or(brush.mask)),
            moving: Arc::new(brushes[first_moving..].to_vec()),
            brushes: brushes.into(),
            grid: Arc::new(grid),
            first_moving,
            added: None,
            removed: None,
        }
    }

    /// The grid over the level's brushes, without those added at run time.
    #[inline]
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// The level's brushes at their original positions, without those added at run time.
    #[inline]
    pub fn brushes(&self) -> &[Brush] {
        &self.brushes
    }

    /// The number of brushes, including those added at run time.
    #[inline]
    pub fn brush_count(&self) -> usize {
        self.brushes.len() + self.added.as_ref().map_or(0, |added| added.brushes.len())
    }

    /// A static, moving or added brush, at its current position.
    #[inline]
    pub fn brush(&self, index: usize) -> &Brush {
        match &self.added {
            _ if index < self.first_moving => &self.brushes[index],
            Some(added) if index >= self.brushes.len() => &added.brushes[index - self.brushes.len()],
            _ => &self.moving[index - self.first_moving],
        }
    }

    /// Places a moving brush at an offset from its original position.
    pub fn shift(&mut self, index: usize, by: DVec3) {
        Arc::make_mut(&mut self.moving)[index - self.first_moving] = self.brushes[index].shifted(by);
    }

    /// Calls `visit` with each moving brush whose swept volume may touch `region`, possibly more than once.
    pub fn visit_moving(&self, region: &Bounds, mut visit: impl FnMut(usize)) {
        if !self.moving.is_empty() {
            self.grid.visit_near(region, |index| {
                if index >= self.first_moving {
                    visit(index)
                }
            });
        }
    }

    /// The box around the level's brushes, including the full travel of the moving ones.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// Whether the segment hits no brush in `mask`. This is the thesis's line-of-sight search (algorithm 1).
    #[doc(alias = "line_of_sight")]
    #[inline]
    pub fn is_clear(&self, from: DVec3, to: DVec3, mask: Mask) -> bool {
        let occluders = self.occluders.as_ref().filter(|_| mask.meets(Mask::SOLID));
        !occluders.is_some_and(|occluders| occluders.is_pierced(from, to)) && self.any_hit(from, to, mask).is_none()
    }

    /// Calls `visit` with each brush that the ray may hit. `visit` returns the largest fraction that is still of
    /// interest. It may be told that the ray passes through the box in which the brush is indexed.
    #[inline(always)]
    fn walk(&self, from: DVec3, to: DVec3, mask: Mask, mut visit: impl FnMut(usize, bool) -> ControlFlow<(), f64>) {
        let delta = to - from;
        let is_long = delta.length_squared() > CELL_M * CELL_M;
        if !(is_long && self.line_space.as_ref().is_some_and(|it| it.walk(from, to, mask, &mut visit))) {
            self.walk_large(from, to, is_long, |index| visit(index, false));
        }
    }

    #[inline(never)]
    fn walk_large(&self, from: DVec3, to: DVec3, is_long: bool, mut visit: impl FnMut(usize) -> ControlFlow<(), f64>) {
        let delta = to - from;
        if is_long && self.bvh.serves(from, to) {
            return self.bvh.walk(from, delta, visit);
        }
        let (probe, mut end) = (Probe::new(from, delta), 1.0);
        _ = self.grid.walk(from, delta, |list, cell_exit| {
            for index in list.iter().map(|&index| index as usize).filter(|&it| probe.may_meet(&self.brush(it).bounds)) {
                end = visit(index)?;
            }
            // A brush in a later cell may still be closer than a hit beyond this cell.
            if end < cell_exit { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
    }

    /// The index of any brush that the segment hits, not necessarily the closest.
    pub fn any_hit(&self, from: DVec3, to: DVec3, mask: Mask) -> Option<usize> {
        let mut found = None;
        self.walk(
            from,
            to,
            mask,
            #[inline(always)]
            |index, is_through_box| {
                let brush = self.brush(index);
                let is_hit = || {
                    (is_through_box && brush.is_cuboid() && index < self.first_moving)
                        || brush.clip_line(from, to - from).is_some()
                };
                found = (brush.mask.meets(mask) && is_hit() && self.has(index)).then_some(index);
                if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(1.0) }
            },
        );
        found.or_else(|| Some(self.brushes.len() + self.added.as_ref()?.any_hit(from, to, mask)?))
    }

    /// Counts the walls that the segment passes through, up to `most`. Brushes that touch count as one wall.
    pub fn walls_between(&self, from: DVec3, to: DVec3, mask: Mask, most: u32) -> u32 {
        let (direction, mut left_m) = (to - from).normalize_and_length();
        let mut walls = 0;
        while left_m > 0.0 && walls < most {
            let Some(hit) = self.first_hit(to - direction * left_m, to, mask) else { break };
            walls += u32::from(hit.enter > 0.0 || walls == 0);
            left_m = left_m * (1.0 - hit.exit) - 0.01;
        }
        walls
    }

    /// The fraction of the segment before its first hit, or 1 if it is clear.
    #[inline]
    pub fn free_share(&self, from: DVec3, to: DVec3, mask: Mask) -> f64 {
        self.first_hit(from, to, mask).map_or(1.0, |hit| hit.enter)
    }

    /// Casts a ray from `from` to `to`, and returns the closest hit on a brush in `mask`.
    #[doc(alias("raycast", "line_trace"))]
    #[inline]
    pub fn first_hit(&self, from: DVec3, to: DVec3, mask: Mask) -> Option<LineHit> {
        self.first_hit_except(from, to, mask, &[])
    }

    /// Like [`Self::first_hit`], but skips the brushes whose indices are in `ignored`.
    pub fn first_hit_except(&self, from: DVec3, to: DVec3, mask: Mask, ignored: &[usize]) -> Option<LineHit> {
        let delta = to - from;
        let added = self.added.as_ref().and_then(|added| {
            let ignored: SmallVec<[usize; 4]> =
                ignored.iter().filter_map(|it| it.checked_sub(self.brushes.len())).collect();
            added.first_hit_except(from, to, mask, &ignored)
        });
        let mut first = added.map(|hit| LineHit { brush: self.brushes.len() + hit.brush, ..hit });
        self.walk(from, to, mask, |brush, _| {
            if self.brush(brush).mask.meets(mask)
                && let Some((enter, exit)) = self.brush(brush).clip_line(from, delta)
                && first.is_none_or(|nearest| (enter, brush) < (nearest.enter, nearest.brush))
                && !ignored.contains(&brush)
                && self.has(brush)
            {
                first = Some(LineHit { brush, enter, exit });
            }
            ControlFlow::Continue(first.map_or(1.0, |hit| hit.enter))
        });
        first
    }

    /// The sorted indices of the brushes whose boxes touch `region`.
    pub fn indices_near(&self, region: &Bounds, mask: Mask) -> Vec<usize> {
        if !self.masks.meets(mask) {
            return Vec::new();
        }
        let mut found = self.grid.near(region);
        found.extend(self.added.iter().flat_map(|added| added.grid.near(region)).map(|it| self.brushes.len() + it));
        found.retain(|&index| {
            self.brush(index).mask.meets(mask) && self.brush(index).bounds.touches(region) && self.has(index)
        });
        found
    }

    fn visit_near(&self, region: &Bounds, mut visit: impl FnMut(usize)) {
        self.grid.visit_near(region, &mut visit);
        self.added.iter().for_each(|added| added.grid.visit_near(region, |index| visit(self.brushes.len() + index)));
    }

    /// Gathers the brushes that `body` could touch with its feet anywhere in `region`, for reuse across several sweeps.
    pub fn nearby(&self, body: Upright, region: &Bounds, mask: Mask) -> Nearby<'_> {
        let reach = body.at(region.min).union(body.at(region.max)).padded(DVec3::splat(2.0 * super::SKIN_M));
        let (mut nearby, mut known) = (Nearby::new(body), None::<FxHashSet<usize>>);
        let mut listed = SmallVec::<[usize; LISTED]>::new();
        self.visit_near(&reach, |index| {
            let brush = self.brush(index);
            if brush.mask.meets(mask) && brush.bounds.touches(&reach) && self.has(index) {
                let is_new = match listed.len() {
                    ..LISTED => !listed.contains(&index),
                    _ => known.get_or_insert_with(|| listed.iter().copied().collect()).insert(index),
                };
                if is_new {
                    listed.extend(known.is_none().then_some(index));
                    nearby.add(brush);
                }
            }
        });
        nearby
    }

    /// Calls `visit` with each brush that `body` overlaps, possibly more than once.
    pub fn visit_overlaps(&self, body: Upright, feet: DVec3, mask: Mask, mut visit: impl FnMut(usize)) {
        if !self.masks.meets(mask) {
            return;
        }
        self.visit_near(&body.at(feet), |index| {
            if self.brush(index).mask.meets(mask) && self.brush(index).overlaps(body, feet) && self.has(index) {
                visit(index);
            }
        });
    }

    /// Whether `body` overlaps a door, a lift or a solid added at run time.
    #[inline]
    pub fn overlaps_unfixed(&self, body: Upright, feet: DVec3) -> bool {
        let mut any = false;
        self.visit_overlaps(body, feet, Mask::BODY, |index| any |= index >= self.first_moving);
        any
    }

    /// Whether `body`, placed at `feet`, penetrates any brush in `mask`.
    #[inline]
    pub fn overlaps(&self, body: Upright, feet: DVec3, mask: Mask) -> bool {
        let mut any = false;
        self.visit_overlaps(body, feet, mask, |_| any = true);
        any
    }
}
