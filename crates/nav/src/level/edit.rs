//! Adding and removing a level's geometry at run time.

use super::stored::StoredLevel;
use super::{BrushInfo, Level, OutOfBounds, limits, water};
use crate::collision::{Bounds, Brush};

/// Changed brushes are kept beside the index, which slows queries, so past this many the level is indexed afresh.
const MAX_CHANGES: usize = 512;

impl Level {
    /// Adds static brushes, and returns the box around them to pass to [`NavMesh::rebuilt`](crate::mesh::NavMesh::rebuilt).
    ///
    /// Any edit may renumber the level's brushes. To remove these later, tell them apart by [`BrushInfo::line`].
    pub fn add(&mut self, mut brushes: Vec<(Brush, BrushInfo)>) -> Result<Bounds, OutOfBounds> {
        brushes.extend(water::floats(&brushes));
        // The level's bounds still cover what has been removed, until it is indexed afresh.
        let all = brushes.iter().fold(self.space.bounds(), |all, (brush, _)| all.union(brush.bounds));
        if self.space.change_count() > 0 && limits::exceeded_by(&all).is_some() {
            self.index();
        }
        let mut changed = Bounds::EMPTY;
        for (brush, info) in &brushes {
            changed = changed.union(brush.bounds);
            if let Some(cause) = limits::exceeded_by(&changed.union(self.space.bounds())) {
                return Err(OutOfBounds { place: self.place("brush", info.line), cause });
            }
        }
        let (brushes, infos): (Vec<Brush>, Vec<BrushInfo>) = brushes.into_iter().unzip();
        self.space.extend(brushes.into_iter());
        self.brush_infos.extend(infos.into_iter().map(|info| BrushInfo { mover: None, ..info }));
        self.index_if_due();
        Ok(changed)
    }

    /// Removes the static brushes that `is_gone` picks, and returns the box around them.
    pub fn remove(&mut self, is_gone: impl Fn(&BrushInfo) -> bool) -> Bounds {
        let mut changed = Bounds::EMPTY;
        for (index, info) in self.brush_infos.iter().enumerate() {
            if info.mover.is_none() && is_gone(info) && self.space.has(index) {
                changed = changed.union(self.space.brush(index).bounds);
                self.space.remove(index);
            }
        }
        self.index_if_due();
        changed
    }

    fn index_if_due(&mut self) {
        if self.space.change_count() > MAX_CHANGES {
            self.index();
        }
    }

    fn index(&mut self) {
        *self = StoredLevel::from(self.clone()).indexed();
    }
}
