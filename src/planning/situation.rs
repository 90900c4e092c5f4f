//! What a planner may know besides where some enemies stand.

use std::sync::Arc;

use defilade_nav::mesh::Place;
use glam::{DVec2, DVec3};
use serde::Serialize;

use super::Stage;
use super::visibility::Cloud;
use crate::combat::Weapon;

/// An uncertain enemy is spread over at most this many places.
const PLACES: usize = 12;

/// An enemy who is at one of several places.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Roamer {
    /// The feet, and the chance of being there.
    pub(super) places: Vec<(DVec3, f64)>,
    pub(super) weapon: Arc<Weapon>,
}

/// What a planner heeds beyond the threats. The thesis's checkpoints know no smoke.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Situation {
    /// Enemies who patrol, or whose place is not known.
    pub roamers: Vec<Roamer>,
    /// Smoke, which is taken to stay.
    pub smoke: Vec<Cloud>,
    /// The doors at these points are open. Others are shut unless the runner or the enemy is at them.
    pub open_doors: Vec<DVec3>,
}

impl Roamer {
    fn evenly(places: Vec<DVec3>, weapon: Arc<Weapon>) -> Self {
        let chance = 1.0 / places.len() as f64;
        Self { places: places.into_iter().map(|feet| (feet, chance)).collect(), weapon }
    }

    /// One who is anywhere on the round through `stops` and back to the first; `None` if there is no such round.
    pub fn patrolling(stage: &Stage, stops: &[Place], weapon: Arc<Weapon>) -> Option<Self> {
        let mut round = vec![stops.first()?.feet];
        for (&from, &to) in stops.iter().zip(stops.iter().cycle().skip(1)) {
            round.extend(
                stage
                    .nav
                    .shortest_route(from, to)?
                    .paced(&stage.level, Default::default())
                    .moments
                    .iter()
                    .map(|moment| moment.feet),
            );
        }
        let places = (0..PLACES).map(|index| round[(2 * index + 1) * round.len() / (2 * PLACES)]);
        Some(Self::evenly(places.collect(), weapon))
    }

    /// One who is anywhere within a walk of `radius_m` from `centre`.
    pub fn around(stage: &Stage, centre: Place, radius_m: f64, weapon: Arc<Weapon>) -> Self {
        const TRIES: usize = 8 * PLACES;
        // A sunflower spiral covers the ground evenly.
        let spiral = (0..TRIES)
            .map(|turn| DVec2::from_angle(2.4 * turn as f64) * radius_m * (turn as f64 / TRIES as f64).sqrt());
        let is_near =
            |place: &Place| stage.nav.shortest_route(centre, *place).is_some_and(|route| route.length_m() <= radius_m);
        let snapped = spiral.filter_map(|offset| stage.snap(centre.feet + offset.extend(0.0)));
        let near: Vec<DVec3> = [centre].into_iter().chain(snapped.filter(is_near)).map(|place| place.feet).collect();
        let count = near.len().min(PLACES);
        Self::evenly((0..count).map(|index| near[(2 * index + 1) * near.len() / (2 * count)]).collect(), weapon)
    }
}
