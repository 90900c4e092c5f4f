//! Finds the areas at or near a point.

use glam::{DVec2, DVec3};

use super::{Area, AreaId, Place};
use crate::collision::{Bounds, Grid};

const SNAP_ASIDE_M: f64 = 1.0;
pub const SNAP_UP_M: f64 = 0.6;
pub const SNAP_DOWN_M: f64 = 2.0;

/// A grid index over the areas.
#[derive(Debug, Clone)]
pub(crate) struct AreaIndex {
    grid: Grid,
    boxes: Vec<Bounds>,
}

impl AreaIndex {
    pub fn new(areas: &[Area]) -> Self {
        const CELL_M: f64 = 4.0;
        let boxes: Vec<Bounds> = areas.iter().map(Area::bounds).collect();
        Self { grid: Grid::new(&boxes, CELL_M, |_, _| true), boxes }
    }

    /// The index of `areas`, which are those of this one that have a new id, in order, and then any others.
    pub fn edited(&self, new_ids: &[Option<AreaId>], areas: &[Area]) -> Self {
        let mut boxes = Vec::with_capacity(areas.len());
        boxes.extend(self.boxes.iter().zip(new_ids).filter(|(_, id)| id.is_some()).map(|(bounds, _)| *bounds));
        let kept_count = boxes.len();
        boxes.extend(areas[kept_count..].iter().map(Area::bounds));
        let added = (kept_count as u32..).zip(boxes[kept_count..].iter().copied());
        let grid = self.grid.edited(|id| Some(new_ids[id as usize]?.0), added);
        grid.map_or_else(|| Self::new(areas), |grid| Self { grid, boxes })
    }

    pub fn near(&self, region: &Bounds) -> impl Iterator<Item = AreaId> + use<> {
        self.grid.near(region).into_iter().map(|index| AreaId(index as u32))
    }

    /// Like [`Self::near`], but only those whose boxes touch `region`.
    pub fn touching(&self, region: &Bounds) -> impl Iterator<Item = AreaId> + use<> {
        let mut found = Vec::new();
        self.visit_touching(region, |id| found.push(id));
        found.sort_unstable();
        found.dedup();
        found.into_iter()
    }

    /// Calls `visit` with each area whose box touches `region`, in any order and possibly more than once.
    fn visit_touching(&self, region: &Bounds, mut visit: impl FnMut(AreaId)) {
        let padded = region.padded(DVec3::splat(1e-6));
        self.grid.visit_near(region, |index| {
            if self.boxes[index].touches(&padded) {
                visit(AreaId(index as u32));
            }
        });
    }

    /// Snaps to the nearest place that passes `is_allowed`. A point that is already on an area skips the filter.
    pub fn snap<'a>(
        &self,
        point: DVec3,
        area: impl Fn(AreaId) -> &'a Area,
        is_allowed: impl Fn(Place) -> bool,
    ) -> Option<Place> {
        if let Some(id) = self.under(point, &area) {
            return Some(Place { area: id, feet: area(id).floor.lift(point.truncate()) });
        }
        let aside = DVec2::splat(SNAP_ASIDE_M);
        let region = Bounds { min: point - aside.extend(SNAP_DOWN_M), max: point + aside.extend(SNAP_UP_M) };
        let mut nearest: Option<(f64, Place)> = None;
        self.visit_touching(&region, |id| {
            let place = Place { area: id, feet: area(id).floor.lift(area(id).outline.nearest(point.truncate())) };
            let off_m2 = place.feet.distance_squared(point);
            if (place.feet - point).truncate().length() <= SNAP_ASIDE_M
                && (region.min.z..=region.max.z).contains(&place.feet.z)
                && nearest.is_none_or(|(min_m2, known)| (off_m2, id.0) < (min_m2, known.area.0))
                && is_allowed(place)
            {
                nearest = Some((off_m2, place));
            }
        });
        nearest.map(|(_, place)| place)
    }

    /// Point location: the lowest-numbered area whose floor is at `feet`. This is the thesis's volume search (algorithm
    /// 2).
    pub fn under<'a>(&self, feet: DVec3, area: impl Fn(AreaId) -> &'a Area) -> Option<AreaId> {
        const LEEWAY_M: f64 = 0.05;
        let mut first: Option<AreaId> = None;
        self.visit_touching(&Bounds::around([feet]).padded(DVec3::Z * LEEWAY_M), |id| {
            if first.is_none_or(|first| id.0 < first.0)
                && (area(id).floor.z_at(feet.truncate()) - feet.z).abs() <= LEEWAY_M
                && area(id).outline.contains(feet.truncate())
            {
                first = Some(id);
            }
        });
        first
    }
}
