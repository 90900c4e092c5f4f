//! Several line-of-sight tests from one viewpoint.

use std::cell::Cell;

use glam::DVec3;

use super::{Mask, Space};

/// Line-of-sight tests from one viewpoint. It tests the last occluding brush first, because that brush usually hides
/// the next point too, which saves a traversal of the index.
pub struct Gaze<'a> {
    space: &'a Space,
    eye: DVec3,
    last_occluder: Cell<Option<usize>>,
}

impl Space {
    /// Starts a series of line-of-sight tests from `eye`.
    #[inline]
    pub fn gaze(&self, eye: DVec3) -> Gaze<'_> {
        Gaze { space: self, eye, last_occluder: Cell::new(None) }
    }
}

impl Gaze<'_> {
    /// Whether no sight-blocking brush lies between the viewpoint and `point`.
    #[inline]
    pub fn sees(&self, point: DVec3) -> bool {
        let Self { space, eye, last_occluder } = self;
        last_occluder.get().is_none_or(|brush| space.brush(brush).clip_line(*eye, point - *eye).is_none())
            && space.any_hit(*eye, point, Mask::SIGHT).inspect(|&brush| last_occluder.set(Some(brush))).is_none()
    }
}
