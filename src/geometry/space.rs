//! All the brushes of a level behind the grid index.

use std::ops::ControlFlow;

use glam::DVec3;

use super::{Bounds, Brush, Grid, Mask, Nearby, Upright};

const CELL_M: f64 = 2.0;

/// Where a line first meets a brush.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LineHit {
    pub brush: usize,
    /// The fractions of the line at which it enters and leaves that brush.
    pub enter: f64,
    pub exit: f64,
}

#[derive(Debug, Clone)]
pub struct Space {
    brushes: Vec<Brush>,
    grid: Grid,
    bounds: Bounds,
}

impl Space {
    pub fn new(brushes: Vec<Brush>) -> Self {
        let boxes: Vec<Bounds> = brushes.iter().map(|brush| brush.bounds).collect();
        let grid = Grid::new(&boxes, CELL_M, |brush, cell| brushes[brush].may_touch(cell));
        Self { bounds: boxes.into_iter().fold(Bounds::EMPTY, Bounds::union), brushes, grid }
    }

    pub fn brushes(&self) -> &[Brush] {
        &self.brushes
    }

    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// The thesis's line-of-sight search (algorithm 1).
    pub fn is_clear(&self, from: DVec3, to: DVec3, mask: Mask) -> bool {
        let delta = to - from;
        let blocks = |&index: &u32| {
            let brush = &self.brushes[index as usize];
            brush.mask.meets(mask) && brush.clip_line(from, delta).is_some()
        };
        self.grid
            .walk(
                from,
                delta,
                |list, _| if list.iter().any(blocks) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) },
            )
            .is_continue()
    }

    pub fn first_hit(&self, from: DVec3, to: DVec3, mask: Mask) -> Option<LineHit> {
        let delta = to - from;
        let mut first: Option<LineHit> = None;
        let _ = self.grid.walk(from, delta, |list, cell_exit| {
            for brush in list.iter().map(|&index| index as usize).filter(|&index| self.brushes[index].mask.meets(mask))
            {
                if let Some((enter, exit)) = self.brushes[brush].clip_line(from, delta)
                    && first.is_none_or(|nearest| enter < nearest.enter)
                {
                    first = Some(LineHit { brush, enter, exit });
                }
            }
            // A hit beyond this cell may still be beaten by a brush of the next.
            if first.is_some_and(|hit| hit.enter <= cell_exit) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        first
    }

    /// The indices of the brushes whose boxes touch `region`, in order.
    pub fn indices_near(&self, region: &Bounds, mask: Mask) -> Vec<usize> {
        let mut found = self.grid.near(region);
        found.retain(|&index| self.brushes[index].mask.meets(mask) && self.brushes[index].bounds.touches(region));
        found
    }

    /// Gathers once what `body` could touch with its feet anywhere in `region`, for several traces.
    pub fn nearby(&self, body: Upright, region: &Bounds, mask: Mask) -> Nearby<'_> {
        let reach = body.at(region.min).union(body.at(region.max)).padded(DVec3::splat(2.0 * super::SKIN_M));
        let mut nearby = Nearby::new(body);
        self.grid.visit_near(&reach, |index| {
            let brush = &self.brushes[index];
            if brush.mask.meets(mask) && brush.bounds.touches(&reach) {
                nearby.add(brush);
            }
        });
        nearby
    }

    /// Calls `visit` with each brush that `body` overlaps, perhaps more than once.
    pub fn visit_overlaps(&self, body: Upright, feet: DVec3, mask: Mask, mut visit: impl FnMut(usize)) {
        self.grid.visit_near(&body.at(feet), |index| {
            if self.brushes[index].mask.meets(mask) && self.brushes[index].overlaps(body, feet) {
                visit(index);
            }
        });
    }

    pub fn overlaps(&self, body: Upright, feet: DVec3, mask: Mask) -> bool {
        let mut any = false;
        self.visit_overlaps(body, feet, mask, |_| any = true);
        any
    }
}
