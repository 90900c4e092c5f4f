//! What eyes and bullets meet: a body as four upright cylinders.
//!
//! Upright cylinders look the same from every side, which keeps a planner's hit probability simple.

use std::f64::consts::SQRT_2;

use defilade_nav::agent::stance::{LEAN_M, Posture, Stance};
use defilade_nav::collision::{Bounds, Space};
use defilade_nav::math::square;
use glam::{DVec2, DVec3};
use libm::erf;
use serde::Serialize;

/// The part of a body that was hit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Zone {
    /// Takes three times the damage.
    Head,
    /// What armour covers.
    Torso,
    /// An arm or a leg, which takes 0.6 times the damage.
    Limb,
}

/// For head, trunk, thighs and shins, when standing, kneeling and prone:
/// how far ahead of the feet, bottom, top and radius.
const SHAPES_M: [[[f64; 4]; 3]; 4] = [
    [[0.0, 1.46, 1.7, 0.11], [0.0, 0.86, 1.1, 0.11], [0.15, 0.26, 0.5, 0.11]],
    [[0.0, 0.85, 1.46, 0.25], [0.0, 0.35, 0.86, 0.25], [-0.25, 0.0, 0.32, 0.28]],
    [[0.0, 0.45, 0.85, 0.21], [0.0, 0.15, 0.35, 0.28], [-0.72, 0.0, 0.24, 0.22]],
    [[0.0, 0.0, 0.45, 0.17], [0.0, 0.0, 0.15, 0.28], [-1.13, 0.0, 0.18, 0.19]],
];
const LEAN_SHARES: [f64; 4] = [1.0, 0.5, 0.0, 0.0];
/// Beyond this share of the trunk's radius lie the arms.
const TORSO_SHARE: f64 = 0.75;
/// No part is further than this from the feet, in plan.
pub const SPAN_M: f64 = 1.35;

#[derive(Debug, Clone, Copy)]
struct Part {
    centre: DVec3,
    half_height_m: f64,
    radius_m: f64,
}

impl Part {
    /// The fraction at which `from + t × delta` enters, and how far off the axis it passes.
    fn struck_at(&self, from: DVec3, delta: DVec3) -> Option<(f64, f64)> {
        let around = Bounds::around([self.centre]).padded(DVec2::splat(self.radius_m).extend(self.half_height_m));
        let (enter, exit) = around.clip(from, delta)?;
        let (offset, along) = ((from - self.centre).truncate(), delta.truncate());
        let run_m2 = along.length_squared().max(1e-18);
        let nearest = -offset.dot(along) / run_m2;
        let off_axis_m = (offset + along * nearest).length();
        let half_chord = ((square(self.radius_m) - square(off_axis_m)).max(0.0) / run_m2).sqrt();
        let enter = enter.max(nearest - half_chord);
        (off_axis_m <= self.radius_m && enter <= exit.min(nearest + half_chord)).then_some((enter, off_axis_m))
    }
}

/// One cylinder, seen from the side.
#[derive(Debug, Clone, Copy)]
pub struct Slab {
    pub bottom_m: f64,
    pub top_m: f64,
    pub radius_m: f64,
}

#[derive(Debug, Clone, Copy)]
pub struct Silhouette([Part; 4]);

impl Silhouette {
    pub fn new(stance: &Stance, feet: DVec3, yaw_rad: f64) -> Self {
        let is_round = stance.lean == 0.0 && stance.height_m >= Posture::Kneel.height_m();
        let ahead = if is_round { DVec2::ZERO } else { DVec2::from_angle(yaw_rad) };
        Self(std::array::from_fn(|part| {
            let shapes = SHAPES_M[part].map(glam::DVec4::from_array);
            let [ahead_m, bottom_m, top_m, radius_m] = stance.blend(shapes, glam::DVec4::lerp).to_array();
            let offset =
                ahead * ahead_m.max(ahead_m * stance.stretch) + ahead.perp() * stance.lean * LEAN_M * LEAN_SHARES[part];
            let centre_m = (bottom_m + top_m) / 2.0 - stance.lean_drop_m() * LEAN_SHARES[part];
            Part { centre: feet + offset.extend(centre_m), half_height_m: (top_m - bottom_m) / 2.0, radius_m }
        }))
    }

    pub fn standing(feet: DVec3) -> Self {
        Self::new(&Stance::of(Posture::Stand), feet, 0.0)
    }

    pub fn chest(&self) -> DVec3 {
        self.0[1].centre
    }

    /// The fraction at which `from + t × delta` first meets the body, and where.
    pub fn struck_at(&self, from: DVec3, delta: DVec3) -> Option<(f64, Zone)> {
        let hits = self.0.iter().enumerate().filter_map(|(index, part)| {
            let (fraction, off_axis_m) = part.struck_at(from, delta)?;
            let zone = match index {
                0 => Zone::Head,
                1 if off_axis_m <= TORSO_SHARE * part.radius_m => Zone::Torso,
                _ => Zone::Limb,
            };
            Some((fraction, zone))
        });
        hits.min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// The middle of each of its [`Self::slabs`].
    pub fn centres(&self) -> [DVec3; 4] {
        self.0.map(|part| part.centre)
    }

    /// From the head down.
    pub fn slabs(&self) -> [Slab; 4] {
        self.0.map(|Part { centre, half_height_m, radius_m }| Slab {
            bottom_m: centre.z - half_height_m,
            top_m: centre.z + half_height_m,
            radius_m,
        })
    }

    /// The points by which `eye` judges how much of the body it sees, best to shoot at first, each with its share.
    pub fn marks(&self, eye: DVec3) -> [(DVec3, f64); 5] {
        let [head, trunk, thighs, _] = self.0;
        let aside = (trunk.centre - eye).truncate().perp().normalize_or_zero().extend(0.0) * 0.8 * trunk.radius_m;
        [
            (trunk.centre, 0.25),
            (head.centre, 0.1),
            (trunk.centre + aside, 0.15),
            (trunk.centre - aside, 0.15),
            (thighs.centre, 0.35),
        ]
    }

    /// The marks that no brush hides.
    pub fn points_in_view<'a>(&self, eye: DVec3, space: &'a Space) -> impl Iterator<Item = (DVec3, f64)> + use<'a> {
        let gaze = space.gaze(eye);
        self.marks(eye).into_iter().filter(move |&(point, _)| gaze.sees(point))
    }

    /// The share of a normal spread about a standing body's chest that falls within `margin_m` of its outline.
    pub fn share_within(sigma_m: f64, margin_m: f64) -> f64 {
        let (body, below) = (Self::standing(DVec3::ZERO), |offset_m: f64| erf(offset_m / (sigma_m.max(1e-9) * SQRT_2)));
        let share = |(index, part): (usize, &Part)| {
            let centre_m = part.centre.z - body.chest().z;
            let top_m = centre_m + part.half_height_m + if index == 0 { margin_m } else { 0.0 };
            let bottom_m = centre_m - part.half_height_m - if index == 3 { margin_m } else { 0.0 };
            below(part.radius_m + margin_m) * (below(top_m) - below(bottom_m)) / 2.0
        };
        body.0.iter().enumerate().map(share).sum()
    }
}
