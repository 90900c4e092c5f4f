//! Clouds of smoke, which block sight.

use bevy::ecs::prelude::*;
use defilade_nav::clock::TICK_S;
use defilade_nav::collision::Space;
use glam::DVec3;
use serde::Serialize;

use super::{Phase, Simulation};
use crate::planning::visibility;

/// A cloud takes this long to billow out, and as long to clear.
const BILLOW_S: f64 = 2.0;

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

    pub fn as_it_is(&self) -> impl Iterator<Item = visibility::Cloud> {
        self.0.iter().map(|cloud| visibility::Cloud { centre: cloud.centre, radius_m: cloud.radius_m() })
    }

    pub fn blocks(&self, from: DVec3, to: DVec3, space: &Space) -> bool {
        visibility::is_smoked(self.as_it_is(), from, to, space)
    }
}
