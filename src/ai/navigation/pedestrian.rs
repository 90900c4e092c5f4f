//! A [`NavAgent`] for a civilian, who thinks less often than a fighter and shares a budget of searches.

use defilade_nav::clock::ticks;
use defilade_nav::crowd::{CrowdFollower, DeferredTraffic, Neighbourhood, Walk};
use defilade_nav::mesh::Place;
use glam::DVec2;

use super::NavAgent;
use super::crowd_state::Reports;
use super::replanning::{NavTrip, PathFollower, PlanContext, TripState};
use crate::ai::mind::CivilianMind;
use crate::planning::{Crowding, Ground, Planner, Risk, RiskSettings};

/// Each civilian thinks ten times a second, on ticks of its own.
pub const THINK_EVERY_TICKS: u64 = 6;
/// A route is kept at least this long before a crowd ahead is a reason to look for another.
const KEPT_S: f64 = 12.0;
const ARRIVED_M: f64 = 0.4;
/// One who is held up this near the goal takes it that others fill the place.
const NEAR_ENOUGH_M: f64 = 2.5;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum WalkStatus {
    Going(DVec2),
    /// For its turn to plan.
    Waiting,
    /// It has just lost its route by being held up for long.
    Jammed,
    Arrived,
    NoRoute,
}

/// What one civilian has to hand as it thinks.
pub struct PedestrianContext<'a> {
    pub mind: CivilianMind<'a>,
    pub pedestrian_mesh: &'a Ground,
    pub neighbourhood: Neighbourhood<'a>,
    pub reports: &'a mut Reports,
}

impl PedestrianContext<'_> {
    pub fn traffic(&mut self) -> (&Neighbourhood<'_>, DeferredTraffic<'_>) {
        let traffic = DeferredTraffic { shared: &self.mind.crowd_state.traffic, notices: &mut self.reports.notices };
        (&self.neighbourhood, traffic)
    }
}

impl NavTrip {
    fn crowd_follower(&self) -> Option<&CrowdFollower> {
        if let PathFollower::Pedestrian(follower) = &self.underway()?.follower { Some(follower) } else { None }
    }

    fn meets_a_crowd(&self, here: Place, mesh: &Ground, crowding: &Crowding) -> bool {
        let is_crowded = |place: Place| crowding.penalty(mesh.quartz.base_region(place.area)) > 0.0;
        let ahead = self.crowd_follower().and_then(|follower| mesh.nav.snap(follower.free_to_choose_ahead()?));
        ahead.is_some_and(|ahead| is_crowded(ahead) || is_crowded(here))
    }
}

fn context<'a>(planner: Planner, pedestrian: &'a mut PedestrianContext) -> PlanContext<'a> {
    let PedestrianContext { mind, pedestrian_mesh, neighbourhood, reports } = pedestrian;
    let mut risk = Risk::new(mind.world_query.stage, &[], RiskSettings::default()).on(Some(pedestrian_mesh));
    risk.crowding = Some(&mind.crowd_state.crowding);
    let Neighbourhood { place, tick, .. } = *neighbourhood;
    PlanContext {
        risk,
        planner,
        via: &[],
        feet: place.feet,
        pedestrian_at: Some(place),
        is_on_floor: true,
        tick,
        budget: &mut reports.budget,
    }
}

impl NavAgent {
    /// Gives a civilian a goal, which it keeps until it is stopped.
    pub fn set_goal(&mut self, goal: Place) {
        self.trip = Some(NavTrip::to(goal));
    }

    /// Whether it waits at a chokepoint through which others have got further since a tick.
    #[cfg(test)]
    pub fn is_in_moving_queue(&self, crowd_state: &crate::ai::CrowdState, since_tick: u64) -> bool {
        let follower = self.trip.as_ref().and_then(NavTrip::crowd_follower);
        follower.is_some_and(|follower| follower.is_in_moving_queue(&crowd_state.traffic, since_tick))
    }

    /// One step of thought towards its goal. With no goal it has arrived.
    pub fn walk(&mut self, planner: Planner, pace_mps: f64, pedestrian: &mut PedestrianContext) -> WalkStatus {
        let Some(trip) = &mut self.trip else { return WalkStatus::Arrived };
        let Neighbourhood { place, tick, .. } = pedestrian.neighbourhood;
        if !trip.crowd_follower().is_some_and(|follower| follower.is_routine(&pedestrian.neighbourhood)) {
            if tick >= trip.review_tick && pedestrian.reports.budget.allows_a_route() {
                trip.review_tick = tick + ticks(1.0);
                if trip.meets_a_crowd(place, pedestrian.pedestrian_mesh, &pedestrian.mind.crowd_state.crowding) {
                    trip.state = TripState::Unplanned("a crowd is in its way");
                }
            }
            if trip.update(&mut context(planner, pedestrian)).is_some() {
                trip.review_tick = tick + ticks(KEPT_S);
            }
        }
        let underway = match &mut trip.state {
            TripState::Following(underway) => underway,
            TripState::NoRoute(..) => return WalkStatus::NoRoute,
            _ => return WalkStatus::Waiting,
        };
        let PathFollower::Pedestrian(follower) = &mut underway.follower else { return WalkStatus::Waiting };
        self.stuck.update(place.feet, true, tick);
        let (neighbourhood, mut traffic) = pedestrian.traffic();
        let walk = follower.walk(pace_mps, self.stuck.delay_ticks(tick), neighbourhood, &mut traffic);
        let is_held_up = follower.is_held_up(tick);
        if is_held_up || pedestrian.mind.body.motion.velocity_mps.length() < 0.6 * pace_mps {
            pedestrian.reports.delays.push(pedestrian.pedestrian_mesh.quartz.base_region(place.area));
        }
        let is_there = follower.left_m() < if is_held_up { NEAR_ENOUGH_M } else { ARRIVED_M };
        match walk {
            _ if is_there && underway.corridor.is_planned_to_goal() => WalkStatus::Arrived,
            Walk::Going(velocity_mps) => WalkStatus::Going(velocity_mps),
            Walk::Lost => {
                if !underway.resume(&context(planner, pedestrian)) {
                    trip.state = TripState::Unplanned("it lost its route");
                }
                if is_held_up { WalkStatus::Jammed } else { WalkStatus::Waiting }
            }
        }
    }
}
