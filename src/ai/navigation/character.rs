//! Following a corridor with the character controller: exactly when alone, and loosely in a crowd.

use defilade_nav::agent::body::{ELBOW_ROOM_M, STEP_M};
use defilade_nav::agent::controller::{Footing, Stride};
use defilade_nav::clock::ticks;
use defilade_nav::crowd::{HEADWAY_S, Neighbourhood};
use defilade_nav::mesh::Place;
use defilade_nav::path::{Follower, Progress, Route};
use glam::{DVec2, DVec3};
use rand::RngExt;
use serde::Serialize;

use super::crowd_steering::CrowdSteering;
use super::replanning::{NavTrip, PathFollower, PlanContext, TripState, Underway};
use crate::ai::Mind;

/// Outside a crowd, it hangs back from somebody in its way within the first distance, and goes round within the second.
const FOLLOWING_M: f64 = 1.8;
const PASSING_M: f64 = 1.0;
const BACKING_OFF_MPS: f64 = 2.0;
const LOST: &str = "it lost its route";

#[derive(Debug, Clone, Default, Serialize)]
pub struct CharacterFollower {
    exact: Follower,
    crowd: CrowdSteering,
}

impl CharacterFollower {
    pub fn passed(&self) -> usize {
        self.crowd.passed().unwrap_or(self.exact.passed())
    }

    /// It is part of the way through a jump, a ladder or a ride.
    pub fn is_on_link(&self) -> bool {
        self.exact.is_under_way()
    }

    pub fn is_committed(&self) -> bool {
        self.is_on_link() || self.crowd.is_in_shaft
    }

    pub fn is_queueing(&self) -> bool {
        self.crowd.is_queueing()
    }

    pub fn needs_more_of(&self, route: &Route) -> bool {
        self.crowd.needs_more_of(route)
    }

    /// Call it when the route has grown from one whose waypoint `last`, at `end`, was its last.
    pub fn catch_up(&mut self, route: &Route, last: usize, end: DVec3) {
        // A part that goes straight on moves the last waypoint, which the body has then not passed after all.
        if self.exact.passed() == last && route.points().nth(last).is_some_and(|now| now.distance(end) > 1e-3) {
            self.exact = Follower::having_passed(last.saturating_sub(1));
        }
        self.crowd.catch_up(route);
    }
}

/// The nearest velocity to this one that walks into nobody. It keeps its line behind somebody who is going the same way,
/// since those who reach a jump abreast block each other.
pub fn avoiding_others(velocity_mps: DVec2, mind: Mind) -> DVec2 {
    let feet = mind.body.motion.feet;
    let (heading, speed_mps) = velocity_mps.normalize_and_length();
    let (mut range_m, mut its_mps) = (FOLLOWING_M, speed_mps);
    mind.world_query.proximity.visit_beside(mind.id, feet, FOLLOWING_M, |other| {
        let offset = (other.feet - feet).truncate();
        let is_in_way = offset.dot(heading) > 0.0 && heading.perp_dot(offset).abs() < ELBOW_ROOM_M + 0.05;
        if is_in_way && offset.length() < range_m {
            (range_m, its_mps) = (offset.length(), other.velocity_mps.dot(heading));
        }
    });
    if its_mps > 0.6 * speed_mps {
        return velocity_mps * (1.0 - 0.3 * (1.0 - range_m / FOLLOWING_M));
    }
    let nav = mind.world_query.nav();
    let Some(place) = (range_m < PASSING_M).then(|| nav.free_place(nav.snap(feet)?)).flatten() else {
        return velocity_mps;
    };
    let neighbourhood = Neighbourhood::new(nav, mind.world_query.proximity, mind.id, place, mind.clock.tick);
    let avoiding_mps = neighbourhood.avoid(heading, speed_mps, speed_mps * HEADWAY_S, false, 0.0);
    // It takes the direction but keeps its speed, and so shoulders past; a group that slowed for each other would jam.
    avoiding_mps.normalize_or(heading) * speed_mps
}

/// Whether the body stands where its routes do not begin: above the navmesh, as on a handrail, or away from it, as on a
/// bed or a pitched roof. A lift between storeys does not count.
fn is_perched(mind: Mind) -> bool {
    let (motion, world) = (&mind.body.motion, mind.world_query);
    let is_riding = || world.space().overlaps_unfixed(mind.body.stance.hull(), motion.feet - DVec3::Z * 0.1);
    let is_away = |place: Place| (motion.feet - place.feet).truncate().length() > ELBOW_ROOM_M && !is_riding();
    let is_off = |place: Place| motion.feet.z - place.feet.z > STEP_M || is_away(place);
    motion.footing == Footing::Floor && world.stage.snap(motion.feet).map_or_else(|| !is_riding(), is_off)
}

/// Two who hold each other up step back for random times, so that one of them goes first. One who is perched steps off,
/// in any direction.
fn after_losing_route(mind: Mind) -> TripState {
    let mut contacts = mind.percepts.contacts.iter();
    let in_the_way = contacts.find(|it| it.is_in_view && it.health > 0.0 && mind.range_m(it.feet) < ELBOW_ROOM_M + 0.2);
    let (away, spread_rad) = match in_the_way {
        Some(other) => ((mind.body.motion.feet - other.feet).truncate().normalize_or(DVec2::X), 1.2),
        None if is_perched(mind) => (DVec2::X, std::f64::consts::PI),
        None => return TripState::Unplanned(LOST),
    };
    let mut rng = mind.clock.stream("give way", mind.id);
    let aside = DVec2::from_angle(rng.random_range(-spread_rad..spread_rad)).rotate(away);
    TripState::BackingOff(aside, mind.clock.tick + ticks(rng.random_range(0.2..1.2)))
}

/// The error is the trip's next state.
fn follow(
    underway: &mut Underway,
    pace_mps: f64,
    delay_ticks: u64,
    context: &mut PlanContext,
    mind: Mind,
) -> Result<Stride, TripState> {
    loop {
        let Underway { corridor, follower: PathFollower::Character(CharacterFollower { exact, crowd }) } = underway
        else {
            return Err(TripState::Unplanned(LOST));
        };
        let route = corridor.route();
        match crowd.steer(route, exact, pace_mps, delay_ticks, mind) {
            Some(Progress::Going(stride)) => return Ok(stride),
            Some(_) if is_perched(mind) => return Err(after_losing_route(mind)),
            Some(_) => return underway.resume(context).then(Stride::default).ok_or(TripState::Unplanned(LOST)),
            None => {}
        }
        let shifts = |mover| mind.world_query.shift(mover);
        match exact.steer(route, &mind.body.motion, pace_mps, !corridor.is_planned_to_goal(), &shifts) {
            Progress::Going(stride) if exact.heading(route).is_some() => {
                let wish_mps = avoiding_others(stride.wish_mps, mind);
                return Ok(Stride { wish_mps, jump: stride.jump && wish_mps == stride.wish_mps, ..stride });
            }
            Progress::Going(stride) => return Ok(stride),
            Progress::Lost => return Err(after_losing_route(mind)),
            Progress::Arrived if corridor.is_planned_to_goal() => return Err(TripState::Arrived(context.revision())),
            Progress::Arrived => underway.extend(context).map_err(TripState::Unplanned)?,
        }
    }
}

/// This tick's step along a trip.
pub fn stride(trip: &mut NavTrip, pace_mps: f64, delay_ticks: u64, context: &mut PlanContext, mind: Mind) -> Stride {
    if let TripState::Following(underway) = &mut trip.state {
        match follow(underway, pace_mps, delay_ticks, context, mind) {
            Ok(stride) => return stride,
            Err(next) => trip.state = next,
        }
    }
    if matches!(trip.state, TripState::NoRoute(.., tick) if tick == mind.clock.tick) && is_perched(mind) {
        trip.state = after_losing_route(mind);
    }
    match trip.state {
        TripState::BackingOff(aside, _) => {
            Stride { wish_mps: aside * BACKING_OFF_MPS, minds_edges: !is_perched(mind), ..Stride::default() }
        }
        _ => Stride::default(),
    }
}
