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
    /// Tests this brush first: one that [`Self::last_occluder`] gave for a similar line. It changes no answer.
    #[inline]
    pub fn suspecting(self, brush: Option<usize>) -> Self {
        let blocks = |&it: &usize| {
            it < self.space.brush_count() && self.space.has(it) && self.space.brush(it).mask.meets(Mask::SIGHT)
        };
        Self { last_occluder: Cell::new(brush.filter(blocks)), ..self }
    }

    /// The brush that last hid a point.
    #[inline]
    pub fn last_occluder(&self) -> Option<usize> {
        self.last_occluder.get()
    }

    /// Whether no sight-blocking brush lies between the viewpoint and `point`.
    #[inline]
    pub fn sees(&self, point: DVec3) -> bool {
        let Self { space, eye, last_occluder } = self;
        last_occluder.get().is_none_or(|brush| space.brush(brush).clip_line(*eye, point - *eye).is_none())
            && space.any_hit(*eye, point, Mask::SIGHT).inspect(|&brush| last_occluder.set(Some(brush))).is_none()
    }
}
