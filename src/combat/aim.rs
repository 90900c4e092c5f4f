//! How a soldier turns and aims.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use defilade_nav::math::square;
use glam::{DVec2, DVec3};
use serde::{Deserialize, Serialize};

use super::Weapon;

/// Following a moving target adds this time × its angular speed to the spread.
pub const TRACKING_LAG_S: f64 = 0.1;

/// Where a body looks and points its weapon.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Aim {
    /// From +X towards +Y.
    pub yaw_rad: f64,
    /// Positive is up.
    pub pitch_rad: f64,
}

impl Aim {
    /// The aim that points along `direction`.
    pub fn along(direction: DVec3) -> Self {
        Self {
            yaw_rad: libm::atan2(direction.y, direction.x),
            pitch_rad: libm::atan2(direction.z, direction.truncate().length()),
        }
    }

    /// As a unit vector.
    pub fn direction(self) -> DVec3 {
        let (up, level) = libm::sincos(self.pitch_rad);
        (DVec2::from_angle(self.yaw_rad) * level).extend(up)
    }

    /// The turn from this aim to `other`: left, and up.
    pub(crate) fn turn_to(self, other: Self) -> DVec2 {
        DVec2::new((other.yaw_rad - self.yaw_rad + PI).rem_euclid(TAU) - PI, other.pitch_rad - self.pitch_rad)
    }

    pub(crate) fn turned(self, by_rad: DVec2) -> Self {
        Self {
            yaw_rad: (self.yaw_rad + by_rad.x + PI).rem_euclid(TAU) - PI,
            pitch_rad: (self.pitch_rad + by_rad.y).clamp(-FRAC_PI_2, FRAC_PI_2),
        }
    }

    /// The direction that is off this aim by small angles, to the left and up.
    pub(crate) fn off_by(self, error_rad: DVec2) -> DVec3 {
        let (ahead, left) = (self.direction(), DVec2::from_angle(self.yaw_rad).perp().extend(0.0));
        (ahead + left * error_rad.x + ahead.cross(left) * error_rad.y).normalize()
    }
}

/// In radians a second.
pub fn angular_speed(to_target: DVec3, velocity_mps: DVec3) -> f64 {
    to_target.cross(velocity_mps).length() / to_target.length_squared().max(1.0)
}

/// The spread that a shooter adds to the weapon's by following a target, as an independent error.
pub fn tracking_spread_rad(weapon: &Weapon, to_target: DVec3, velocity_mps: DVec3) -> f64 {
    let angular_speed = angular_speed(to_target, velocity_mps);
    (square(weapon.spread_rad() + TRACKING_LAG_S * angular_speed) - square(weapon.spread_rad())).sqrt()
}
