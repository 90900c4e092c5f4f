//! Clouds of smoke, which block sight.

use bevy::ecs::prelude::*;
use glam::DVec3;
use serde::Serialize;

use super::{Phase, Simulation};
use crate::geometry::{Mask, Space};
use crate::soldier::TICK_S;

/// A cloud takes this long to billow out, and as long to clear.
const BILLOW_S: f64 = 2.0;
/// Nothing is seen through more smoke than this.
const OPAQUE_M: f64 = 1.5;

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Cloud {
    pub centre: DVec3,
    full_radius_m: f64,
    age_s: f64,
    lasts_s: f64,
}

impl Cloud {
    pub fn radius_m(&self) -> f64 {
        self.full_radius_m * (self.age_s.min(self.lasts_s - self.age_s) / BILLOW_S).clamp(0.0, 1.0).sqrt()
    }
}

#[derive(Resource, Debug, Clone, Default, Serialize)]
pub struct Smoke(pub Vec<Cloud>);

pub fn plugin(simulation: &mut Simulation) {
    simulation.add_state_resource(Smoke::default());
    simulation.add_systems(Phase::Move, |mut smoke: ResMut<Smoke>| {
        smoke.0.retain_mut(|cloud| {
            cloud.age_s += TICK_S;
            cloud.age_s < cloud.lasts_s
        })
    });
}

impl Smoke {
    pub fn add(&mut self, centre: DVec3, full_radius_m: f64, lasts_s: f64) {
        self.0.push(Cloud { centre, full_radius_m, age_s: 0.0, lasts_s });
    }

    pub fn blocks(&self, from: DVec3, to: DVec3, space: &Space) -> bool {
        let depth_m = |cloud: &Cloud| {
            let (direction, length_m) = (to - from).normalize_and_length();
            let nearest_m = (cloud.centre - from).dot(direction);
            let half_m = (cloud.radius_m().powi(2) - (from + direction * nearest_m).distance_squared(cloud.centre))
                .max(0.0)
                .sqrt();
            let (enter_m, exit_m) = ((nearest_m - half_m).max(0.0), (nearest_m + half_m).min(length_m));
            // The part of a cloud's sphere that lies behind a wall holds no smoke.
            let is_filled = || space.is_clear(cloud.centre, from + direction * (enter_m + exit_m) / 2.0, Mask::BULLET);
            if exit_m > enter_m && is_filled() { exit_m - enter_m } else { 0.0 }
        };
        self.0.iter().map(depth_m).sum::<f64>() > OPAQUE_M
    }
}
