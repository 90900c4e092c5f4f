//! Single lines of sight and of fire, through doors and smoke as they are.

use defilade_nav::agent::body::EYE_M;
use defilade_nav::agent::doors::{Doors, calls};
use defilade_nav::collision::{Bounds, Mask, Space};
use defilade_nav::level::{Level, MoverKind};
use defilade_nav::math::square;
use glam::DVec3;
use serde::Serialize;
use smallvec::SmallVec;

use super::Visibility;

/// Nothing is seen through more smoke than this.
pub const OPAQUE_M: f64 = 1.5;
/// A point stands for the doors that are this near it.
const BESIDE_DOOR_M: f64 = 0.5;

/// A ball of smoke.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Cloud {
    /// Where it spreads from.
    pub centre: DVec3,
    /// How far it reaches where no wall is in the way.
    pub radius_m: f64,
}

pub fn is_smoked(clouds: impl Iterator<Item = Cloud>, from: DVec3, to: DVec3, space: &Space) -> bool {
    let depth_m = |cloud: Cloud| {
        let (direction, length_m) = (to - from).normalize_and_length();
        let nearest_m = (cloud.centre - from).dot(direction);
        let off_centre_m2 = (from + direction * nearest_m).distance_squared(cloud.centre);
        let half_m = (square(cloud.radius_m) - off_centre_m2).max(0.0).sqrt();
        let (enter_m, exit_m) = ((nearest_m - half_m).max(0.0), (nearest_m + half_m).min(length_m));
        // The part of a cloud's sphere that lies behind a wall holds no smoke.
        let is_filled = || space.is_clear(cloud.centre, from + direction * (enter_m + exit_m) / 2.0, Mask::BULLET);
        if exit_m > enter_m && is_filled() { exit_m - enter_m } else { 0.0 }
    };
    clouds.map(depth_m).sum::<f64>() > OPAQUE_M
}

/// All that may stand between one body and another.
#[derive(Debug, Clone, Copy)]
pub struct Screens<'a> {
    pub level: &'a Level,
    pub visibility: &'a Visibility,
    pub smoke: &'a [Cloud],
    /// The doors at these points are open, whoever is about.
    pub open_doors: &'a [DVec3],
    /// The doors that a runner opens, and the time. Without them, a door is open while either end of a line is at it.
    pub passing: Option<&'a Doors>,
    pub time_s: f64,
}

impl Screens<'_> {
    /// Whether a line that meets a brush at rest misses it after all: a door has opened, or a prop is kicked aside.
    fn is_aside(&self, brush: usize, from: DVec3, to: DVec3) -> bool {
        match self.level.brush_infos.get(brush) {
            Some(piece) => piece.mover.is_some_and(|door| self.is_open(door, brush, from, to)),
            None => {
                let added = self.visibility.at_rest.brush(brush);
                let footprint = added.bounds.padded(DVec3::new(0.0, 0.0, EYE_M));
                !added.mask.meets(Mask::BODY) && [from, to].iter().any(|&end| footprint.touches(&Bounds::around([end])))
            }
        }
    }

    fn is_open(&self, door: u32, brush: usize, from: DVec3, to: DVec3) -> bool {
        let (mover, is_at) = (&self.level.movers[door as usize], |point: DVec3, up_m: f64| {
            calls(self.level, door, point - DVec3::Z * up_m)
        });
        let shut = mover.bounds.swept(mover.travel).padded(DVec3::splat(BESIDE_DOOR_M));
        let has_swung = |doors: &Doors| {
            let offset = mover.travel * doors.shift(self.level, door, self.time_s);
            self.level.space.brush(brush).clip_line(from - offset, to - from).is_none()
        };
        mover.kind == MoverKind::Door
            && !self.visibility.locked_doors.contains(&door)
            && (is_at(from, EYE_M)
                || self.passing.map_or_else(|| is_at(to, 1.0), has_swung)
                || self.open_doors.iter().any(|&point| shut.touches(&Bounds::around([point]))))
    }

    /// Whether this one brush is in the way.
    pub fn is_across(&self, brush: usize, from: DVec3, to: DVec3) -> bool {
        self.visibility.at_rest.brush(brush).clip_line(from, to - from).is_some() && !self.is_aside(brush, from, to)
    }

    pub fn is_smoked(&self, from: DVec3, to: DVec3) -> bool {
        !self.smoke.is_empty() && is_smoked(self.smoke.iter().copied(), from, to, &self.level.space)
    }

    /// Some brush of `mask` on the line that `stops` it; it is told each one's thickness along the line.
    fn stopper(&self, from: DVec3, to: DVec3, mask: Mask, mut stops: impl FnMut(usize, f64) -> bool) -> Option<usize> {
        let (space, mut passed) = (&self.visibility.at_rest, SmallVec::<[usize; 4]>::new());
        while let Some(hit) = space.first_hit_except(from, to, mask, &passed) {
            if !self.is_aside(hit.brush, from, to) && stops(hit.brush, (hit.exit - hit.enter) * from.distance(to)) {
                return Some(hit.brush);
            }
            passed.push(hit.brush);
        }
        None
    }

    /// `suspect` holds the brush that last hid something, which most often hides the next thing too.
    pub fn sees(&self, eye: DVec3, point: DVec3, suspect: &mut Option<usize>) -> bool {
        !self.is_walled(eye, point, suspect) && !self.is_smoked(eye, point)
    }

    /// Whether anything but smoke hides a point. `suspect` is as for [`Self::sees`].
    pub fn is_walled(&self, eye: DVec3, point: DVec3, suspect: &mut Option<usize>) -> bool {
        if suspect.is_some_and(|brush| self.is_across(brush, eye, point)) {
            return true;
        }
        // Any brush is quicker to find than the first, and most stay where they are.
        let found = self.visibility.at_rest.any_hit(eye, point, Mask::SIGHT).and_then(|brush| {
            if self.is_aside(brush, eye, point) {
                self.stopper(eye, point, Mask::SIGHT, |_, _| true)
            } else {
                Some(brush)
            }
        });
        *suspect = found.or(*suspect);
        found.is_some()
    }

    /// Whether a bullet that goes through `penetration_m` of wood gets there. `suspect` is as for [`Self::sees`].
    pub fn lets_through(&self, from: DVec3, to: DVec3, mut penetration_m: f64, suspect: &mut Option<usize>) -> bool {
        if suspect.is_some_and(|brush| self.is_across(brush, from, to)) {
            return false;
        }
        let stops = |brush: usize, thickness_m: f64| match self.level.hardness(brush) {
            Some(hardness) => {
                penetration_m -= hardness * thickness_m;
                penetration_m <= 0.0
            }
            None => {
                *suspect = Some(brush);
                true
            }
        };
        self.stopper(from, to, Mask::BULLET, stops).is_none()
    }
}
