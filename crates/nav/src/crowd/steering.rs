//! Reynolds's steering behaviours. Each gives a wish, of length 1 for all of a body's pace, and wishes add up.
//! `Neighbourhood::avoid` then turns their sum into a velocity that meets nobody and nothing.

use glam::DVec2;
use rand::{Rng, RngExt};

use super::avoidance::Neighbour;

/// Makes for a point that is this way, and slows within `slow_m` of it.
pub fn seek(offset: DVec2, slow_m: f64) -> DVec2 {
    (offset / slow_m).clamp_length_max(1.0)
}

/// Heads away from a point at this offset.
pub fn flee(offset: DVec2) -> DVec2 {
    -offset.normalize_or(DVec2::X)
}

/// Turns a heading a little, at random.
pub fn wander(heading: DVec2, rng: &mut impl Rng) -> DVec2 {
    DVec2::from_angle(rng.random_range(-0.25..0.25)).rotate(heading.normalize_or(DVec2::X))
}

/// Keeps up with a leader, and stops short of it.
pub fn follow(leader: &Neighbour, pace_mps: f64) -> DVec2 {
    const BEHIND_M: f64 = 2.0;
    let (toward, range_m) = leader.offset.normalize_and_length();
    let keeping_up = leader.velocity_mps / pace_mps * (range_m / BEHIND_M).min(1.0);
    (seek(toward * (range_m - BEHIND_M).max(0.0), BEHIND_M) + keeping_up).clamp_length_max(1.0)
}

/// Heads the same way as the others.
pub fn align(mates: &[Neighbour]) -> DVec2 {
    mates.iter().map(|mate| mate.velocity_mps).sum::<DVec2>().normalize_or_zero()
}

/// Makes for the middle of the others.
pub fn join(mates: &[Neighbour]) -> DVec2 {
    seek(mates.iter().map(|mate| mate.offset).sum::<DVec2>() / mates.len().max(1) as f64, 4.0)
}

/// Heads away from those who are too near.
pub fn separate(others: &[Neighbour]) -> DVec2 {
    const ROOM_M: f64 = 1.2;
    let pushes = others.iter().map(|other| flee(other.offset) * (1.0 - other.offset.length() / ROOM_M).max(0.0));
    pushes.sum::<DVec2>().clamp_length_max(1.0)
}

/// Alignment, cohesion and separation together.
pub fn flock(mates: &[Neighbour]) -> DVec2 {
    align(mates) + 0.8 * join(mates) + 1.5 * separate(mates)
}
