//! Box sweeps against the few brushes around an agent.

use glam::DVec3;
use smallvec::SmallVec;

use super::{Brush, Hit, Upright};

/// The brushes near an agent, gathered once by [`Space::nearby`](super::Space::nearby) and reused for several sweeps.
pub struct Nearby<'a> {
    body: Upright,
    brushes: SmallVec<[&'a Brush; 24]>,
}

impl<'a> Nearby<'a> {
    pub(super) fn new(body: Upright) -> Self {
        Self { body, brushes: SmallVec::new() }
    }

    /// The box that is swept.
    #[inline]
    pub fn hull(&self) -> Upright {
        self.body
    }

    /// Includes another brush in later sweeps.
    #[inline]
    pub fn add(&mut self, brush: &'a Brush) {
        self.brushes.push(brush);
    }

    /// The first hit of the box moving by `delta`. On a tie, the surface that faces most upwards wins.
    #[inline]
    pub fn sweep(&self, feet: DVec3, delta: DVec3) -> Option<Hit> {
        let hits = self.brushes.iter().filter_map(|brush| brush.sweep(self.body, feet, delta));
        hits.min_by(|a, b| a.fraction.total_cmp(&b.fraction).then(b.normal.z.total_cmp(&a.normal.z)))
    }

    /// The lowest position above `feet`, up to `highest_z`, at which the box fits, and the surface normal under it.
    /// Returns `None` if there is none, or if the box already fits at `feet`.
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
