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
        self.any_hit(from, to, mask).is_none()
    }

    /// Some brush on the line, not always the first.
    pub fn any_hit(&self, from: DVec3, to: DVec3, mask: Mask) -> Option<usize> {
        let (delta, mut found) = (to - from, None);
        let blocks = |&index: &usize| {
            let brush = &self.brushes[index];
            brush.mask.meets(mask) && brush.clip_line(from, delta).is_some()
        };
        let _ = self.grid.walk(from, delta, |list, _| {
            found = list.iter().map(|&index| index as usize).find(blocks);
            if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        found
    }

    /// How many walls the line goes through, counting no further than `most`. Brushes that touch are one wall.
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

    pub fn first_hit(&self, from: DVec3, to: DVec3, mask: Mask) -> Option<LineHit> {
        self.first_hit_except(from, to, mask, &[])
    }

    pub fn first_hit_except(&self, from: DVec3, to: DVec3, mask: Mask, ignored: &[usize]) -> Option<LineHit> {
        let delta = to - from;
        let mut first: Option<LineHit> = None;
        let _ = self.grid.walk(from, delta, |list, cell_exit| {
            for brush in list.iter().map(|&index| index as usize).filter(|&index| self.brushes[index].mask.meets(mask))
            {
                if let Some((enter, exit)) = self.brushes[brush].clip_line(from, delta)
                    && first.is_none_or(|nearest| enter < nearest.enter)
                    && !ignored.contains(&brush)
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
