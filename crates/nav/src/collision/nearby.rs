//! Box traces against the few brushes around a body.

use glam::DVec3;
use smallvec::SmallVec;

use super::{Brush, Hit, Upright};

pub struct Nearby<'a> {
    body: Upright,
    brushes: SmallVec<[&'a Brush; 24]>,
}

impl<'a> Nearby<'a> {
    pub(super) fn new(body: Upright) -> Self {
        Self { body, brushes: SmallVec::new() }
    }

    pub fn hull(&self) -> Upright {
        self.body
    }

    pub fn add(&mut self, brush: &'a Brush) {
        if !self.brushes.iter().any(|known| std::ptr::eq(*known, brush)) {
            self.brushes.push(brush);
        }
    }

    /// The first thing that the body meets. Of two met at once, the more level one counts.
    pub fn sweep(&self, feet: DVec3, delta: DVec3) -> Option<Hit> {
        let hits = self.brushes.iter().filter_map(|brush| brush.sweep(self.body, feet, delta));
        hits.min_by(|a, b| a.fraction.total_cmp(&b.fraction).then(b.normal.z.total_cmp(&a.normal.z)))
    }

    /// The lowest place over `feet`, up to `highest_z`, at which the body is free, and the normal under it.
    /// `None` if there is none, or if it is free at `feet` already.
    pub fn ledge_above(&self, mut feet: DVec3, highest_z: f64) -> Option<(DVec3, DVec3)> {
        let mut ledge = None;
        while let Some(brush) = self.brushes.iter().find(|brush| brush.overlaps(self.body, feet)) {
            let (top_z, normal) = brush.top_above(self.body, feet);
            if top_z > highest_z {
                return None;
            }
            feet.z = top_z;
            ledge = Some((feet, normal));
        }
        ledge
    }
}
