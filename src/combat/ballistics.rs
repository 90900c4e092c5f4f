//! The flight of a bullet under gravity and drag, and the aim that allows for it.

use defilade_nav::clock::TICK_S;
use defilade_nav::collision::GRAVITY_MPS2;
use glam::DVec3;

use super::Weapon;
use super::aim::Aim;

/// Drag grows with the square of speed: a bullet loses the share `drag_per_m` of its speed in each metre.
fn acceleration_mps2(velocity_mps: DVec3, drag_per_m: f64) -> DVec3 {
    DVec3::NEG_Z * GRAVITY_MPS2 - velocity_mps * (drag_per_m * velocity_mps.length())
}

/// The way flown in one tick and the velocity after it, by Heun's third-order method.
pub fn fly_one_tick(velocity_mps: DVec3, drag_per_m: f64) -> (DVec3, DVec3) {
    let first = acceleration_mps2(velocity_mps, drag_per_m);
    let second = acceleration_mps2(velocity_mps + first * (TICK_S / 3.0), drag_per_m);
    let late_mps = velocity_mps + second * (2.0 * TICK_S / 3.0);
    let third = acceleration_mps2(late_mps, drag_per_m);
    ((velocity_mps + 3.0 * late_mps) * (TICK_S / 4.0), velocity_mps + (first + 3.0 * third) * (TICK_S / 4.0))
}

/// How far the true, curved path lies above the straight way of a tick, at `fraction` of it.
pub fn arch_m(fraction: f64) -> f64 {
    GRAVITY_MPS2 * TICK_S * TICK_S * fraction * (1.0 - fraction) / 2.0
}

/// The time of flight over `range_m`, and the drop.
fn flight(weapon: &Weapon, range_m: f64) -> (f64, f64) {
    let plain_s = range_m / weapon.muzzle_speed_mps;
    if weapon.grenade.is_some() {
        // The lower of the two lobs that reach so far, or 45° if none does.
        let elevation_rad = libm::asin((range_m / weapon.longest_lob_m()).min(1.0)) / 2.0;
        return (plain_s / libm::cos(elevation_rad), range_m * libm::tan(elevation_rad));
    }
    // The closed forms for flat fire.
    let lost = (weapon.drag_per_m * range_m).clamp(1e-5, 5.0);
    let drop_share = (libm::expm1(2.0 * lost) / 2.0 - lost) / (lost * lost);
    (plain_s * libm::expm1(lost) / lost, GRAVITY_MPS2 * plain_s * plain_s / 2.0 * drop_share)
}

pub fn flight_s(weapon: &Weapon, range_m: f64) -> f64 {
    flight(weapon, range_m).0
}

/// The aim at which a shot from `muzzle` meets a target that keeps its velocity.
pub fn lead(weapon: &Weapon, muzzle: DVec3, target: DVec3, velocity_mps: DVec3) -> Aim {
    let (flight_s, _) = flight(weapon, muzzle.distance(target));
    let (flight_s, drop_m) = flight(weapon, muzzle.distance(target + velocity_mps * flight_s));
    Aim::along(target + velocity_mps * flight_s + DVec3::Z * drop_m - muzzle)
}
