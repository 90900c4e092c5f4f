//! Raycasts and box sweeps against a single brush.

use glam::{DVec2, DVec3};

use super::{Bounds, Brush, Plane};

/// A swept box stops this far short of a brush, so that rounding never leaves it inside.
pub const SKIN_M: f64 = 0.001;

/// An agent's collision box: axis-aligned, with a square footprint, and positioned by the centre of its base.
#[doc(alias = "hull")]
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Upright {
    /// Half the side of the footprint, which serves as the agent's radius.
    pub half_width_m: f64,
    /// The height from the base to the top.
    pub height_m: f64,
}

impl Upright {
    /// The world-space bounds of the box when its base is centred on `feet`.
    #[inline]
    pub fn at(&self, feet: DVec3) -> Bounds {
        let half = DVec2::splat(self.half_width_m);
        Bounds { min: feet - half.extend(0.0), max: feet + half.extend(self.height_m) }
    }

    /// The foot positions at which the box would touch `bounds` (their Minkowski sum).
    #[inline]
    pub fn grow(&self, bounds: &Bounds) -> Bounds {
        let half = DVec2::splat(self.half_width_m);
        Bounds { min: bounds.min - half.extend(self.height_m), max: bounds.max + half.extend(0.0) }
    }

    #[inline]
    fn grow_plane(&self, plane: &Plane) -> Plane {
        let DVec3 { x, y, z } = plane.normal;
        let reach_m = self.half_width_m * (x.abs() + y.abs()) + self.height_m * (-z).max(0.0);
        Plane { normal: plane.normal, offset_m: plane.offset_m + reach_m }
    }
}

/// The contact that stops a box sweep.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hit {
    /// The fraction of the move that is free.
    pub fraction: f64,
    /// The outward normal of the surface that was hit.
    pub normal: DVec3,
}

impl Brush {
    /// The range of `t` for which `from + t × delta` is inside the brush (the thesis's algorithm 1, step 3). Touching
    /// counts, so that no ray leaks through the seam between two brushes.
    #[inline]
    pub fn clip_line(&self, from: DVec3, delta: DVec3) -> Option<(f64, f64)> {
        let (mut enter, mut exit) = self.bounds.clip(from, delta)?;
        for plane in self.oblique_faces() {
            let (gap_m, approach) = (plane.gap_m(from), -plane.normal.dot(delta));
            if approach > 0.0 {
                enter = enter.max(gap_m / approach);
            } else if approach < 0.0 {
                exit = exit.min(gap_m / approach);
            } else if gap_m > 0.0 {
                return None;
            }
        }
        (enter <= exit).then_some((enter, exit))
    }

    /// The outward normal of the face at which a ray along `direction` meets the surface at `point`.
    #[inline]
    pub fn normal_at(&self, point: DVec3, direction: DVec3) -> DVec3 {
        let axial = Self::axial_planes(&self.bounds);
        // Both sides of a sheet are as near, but only one faces the ray.
        let facing = axial.iter().chain(self.oblique_faces()).filter(|plane| plane.normal.dot(direction) < 0.0);
        let nearest = facing.max_by(|a, b| a.gap_m(point).total_cmp(&b.gap_m(point)));
        nearest.map_or(DVec3::Z, |plane| plane.normal)
    }

    /// The planes of the brush expanded by `body`. They enclose the foot positions at which the two overlap.
    #[inline]
    pub fn grown_planes(&self, body: Upright) -> impl Iterator<Item = Plane> + '_ {
        Self::axial_planes(&body.grow(&self.bounds))
            .into_iter()
            .chain(self.oblique_planes().iter().map(move |plane| body.grow_plane(plane)))
    }

    /// Whether `body`, placed at `feet`, penetrates the brush. Touching does not count.
    #[inline]
    pub fn overlaps(&self, body: Upright, feet: DVec3) -> bool {
        let Bounds { min, max } = body.grow(&self.bounds);
        (feet.cmpgt(min) & feet.cmplt(max)).all()
            && self.oblique_planes().iter().all(|plane| body.grow_plane(plane).gap_m(feet) < 0.0)
    }

    /// Sweeps `body` from `feet` by `delta`. A box that starts inside the brush is not stopped, so it can escape.
    pub fn sweep(&self, body: Upright, feet: DVec3, delta: DVec3) -> Option<Hit> {
        // A move along a face approaches it only by rounding error.
        const PARALLEL_M: f64 = 1e-10;
        let (grown, end) = (body.grow(&self.bounds), feet + delta);
        if (feet.min(end).cmpgt(grown.max + 2.0 * SKIN_M) | feet.max(end).cmplt(grown.min - 2.0 * SKIN_M)).any() {
            return None;
        }
        let mut entry: Option<Hit> = None;
        let mut exit = 1.0_f64;
        for plane in self.grown_planes(body) {
            let (gap_m, approach_m) = (plane.gap_m(feet), -plane.normal.dot(delta));
            if gap_m >= 0.0 {
                if approach_m <= PARALLEL_M.min(gap_m) || gap_m - approach_m >= SKIN_M {
                    return None;
                }
                let fraction = (gap_m - SKIN_M) / approach_m;
                if entry.is_none_or(|latest| fraction > latest.fraction) {
                    entry = Some(Hit { fraction, normal: plane.normal });
                }
            } else if gap_m - approach_m > 0.0 {
                exit = exit.min(gap_m / approach_m);
            }
        }
        entry.filter(|hit| hit.fraction < exit).map(|hit| Hit { fraction: hit.fraction.max(0.0), ..hit })
    }

    /// For a box that overlaps the brush, the foot height that would clear it, and the surface normal there.
    #[inline]
    pub fn top_above(&self, body: Upright, feet: DVec3) -> (f64, DVec3) {
        let tops = self.grown_planes(body).filter(|plane| plane.normal.z > 0.0);
        let clear_at = tops.map(|plane| (feet.z + (SKIN_M - plane.gap_m(feet)) / plane.normal.z, plane.normal));
        clear_at.fold((f64::INFINITY, DVec3::Z), |lowest, top| if top.0 < lowest.0 { top } else { lowest })
    }

    /// False only where the brush certainly misses `cell`.
    pub(super) fn may_touch(&self, cell: &Bounds) -> bool {
        let (centre, half) = (cell.centre(), cell.size() / 2.0);
        self.oblique_planes().iter().all(|plane| plane.gap_m(centre) <= plane.normal.abs().dot(half))
    }
}
