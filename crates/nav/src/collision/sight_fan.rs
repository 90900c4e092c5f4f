//! Several sight lines from one eye.

use std::cell::Cell;

use glam::DVec3;

use super::{Mask, Space};

/// What hid the last point most often hides the next, and asking that brush spares a walk through the index.
pub struct Gaze<'a> {
    space: &'a Space,
    eye: DVec3,
    screen: Cell<Option<usize>>,
}

impl Space {
    pub fn gaze(&self, eye: DVec3) -> Gaze<'_> {
        Gaze { space: self, eye, screen: Cell::new(None) }
    }
}

impl Gaze<'_> {
    #[inline]
    pub fn sees(&self, point: DVec3) -> bool {
        let Self { space, eye, screen } = self;
        screen.get().is_none_or(|brush| space.brush(brush).clip_line(*eye, point - *eye).is_none())
            && space.any_hit(*eye, point, Mask::SIGHT).inspect(|&brush| screen.set(Some(brush))).is_none()
    }
}
