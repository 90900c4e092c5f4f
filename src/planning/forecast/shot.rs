//! The chance that one pull of the trigger hits.

use std::f64::consts::SQRT_2;

use defilade_nav::math::square;
use glam::DVec2;
use libm::erf;

use crate::combat::Weapon;
use crate::combat::silhouette::Slab;

/// A body as a shooter has it, in the plane across the line of fire.
#[derive(Debug, Clone, Copy)]
pub struct Target {
    /// From the head down.
    pub slabs: [Slab; 4],
    /// For each slab, whether bullets reach its left, middle and right third.
    pub is_open: [[bool; 3]; 4],
    pub range_m: f64,
    /// The sine of the angle at which the line of fire rises or falls.
    pub steepness: f64,
}

impl Target {
    /// The share of a normal spread about `centre` that falls on the open body, widened by `margin_m`.
    fn share_struck(&self, centre: DVec2, sigma_m: f64, margin_m: f64) -> f64 {
        let level = (1.0 - square(self.steepness)).sqrt().max(0.05);
        let below = |offset_m: f64| erf(offset_m / (sigma_m.max(1e-6) * SQRT_2)) / 2.0;
        // From above or below, a body looks shorter, and its ends come into view.
        let end_m = margin_m + 0.8 * self.steepness.abs() * self.slabs[1].radius_m;
        let mut top = below((self.slabs[0].top_m - centre.y) * level + end_m);
        let share = |(index, (slab, is_open)): (usize, (&Slab, &[bool; 3]))| {
            let bottom = below((slab.bottom_m - centre.y) * level - if index == 3 { end_m } else { 0.0 });
            let edge = |thirds: f64| below((slab.radius_m + margin_m) * (2.0 * thirds / 3.0 - 1.0) - centre.x);
            let across = if *is_open == [true; 3] {
                edge(3.0) - edge(0.0)
            } else {
                (0..3).filter(|&third| is_open[third]).map(|third| edge(third as f64 + 1.0) - edge(third as f64)).sum()
            };
            across * (std::mem::replace(&mut top, bottom) - bottom)
        };
        self.slabs.iter().zip(&self.is_open).enumerate().map(share).sum()
    }
}

/// `aimed_at` is where a true shot would go, beside the body's axis and above its feet. `spread_rad` includes tracking.
pub fn volley_chance(weapon: &Weapon, target: &Target, aimed_at: DVec2, spread_rad: f64) -> f64 {
    let Some(margin_m) = weapon.margin_m(target.range_m) else { return 0.0 };
    let misses = weapon.kicks_rad().enumerate().map(|(shot, kick_rad)| {
        // The rest of a burst goes off by itself, while the shooter tracks on.
        let sigma_m = target.range_m * if shot == 0 { spread_rad } else { weapon.spread_rad() };
        let centre = aimed_at + DVec2::Y * kick_rad * target.range_m;
        let mut chance = target.share_struck(centre, sigma_m, margin_m);
        if weapon.pellets > 1 && weapon.grenade.is_none() {
            let scattered_m = libm::hypot(sigma_m, weapon.pellet_spread_mrad / 1000.0 * target.range_m);
            let each = target.share_struck(centre, scattered_m, 0.0);
            chance = chance.min(1.0 - libm::pow(1.0 - each, weapon.pellets as f64));
        }
        1.0 - chance
    });
    1.0 - misses.product::<f64>()
}
