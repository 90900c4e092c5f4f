//! The navigation component, and its system.

use std::sync::Arc;

use bevy::ecs::prelude::*;
use defilade_nav::agent::controller::{Footing, Stride};
use defilade_nav::agent::stance::{Gait, Posture};
use defilade_nav::mesh::Place;
use glam::{DVec2, DVec3};
use serde::Serialize;

use super::character::{CharacterFollower, avoiding_others, stride};
use super::crowd_steering::giving_way;
use super::replanning::{Budget, NavTrip, PathFollower, PlanContext, TripState, Underway};
use super::stuck::StuckTimer;
use crate::ai::{Decision, FireControl, Journal, Mind, Minds};
use crate::planning::{PathCorridor, Planner, Risk, RiskSettings, Situation, Threat};
use crate::world::{Command, Medium, Speech};

const NO_WAY_LEFT: &str = "No way is left to my goal.";

/// How the last [`MoveOrder::GoTo`] stands.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub enum MoveStatus {
    /// In the last tick it was not asked to go anywhere.
    #[default]
    Idle,
    Going,
    Arrived,
    NoRoute,
}

/// Where to go, and how.
#[derive(Debug, Clone)]
pub struct MoveRequest {
    pub goal: Place,
    /// Places to go by on the way.
    pub via: Option<Arc<[Place]>>,
    pub planner: Planner,
    pub pace_mps: f64,
    /// Whether the journal compares its route with the other planners'.
    pub is_explained: bool,
}

impl MoveRequest {
    pub fn shortest(goal: Place, pace_mps: f64) -> Self {
        Self { goal, via: None, planner: Planner::Shortest, pace_mps, is_explained: false }
    }
}

/// For whom a body with no route steps aside.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Yielding {
    Never,
    /// Only for a friend who has its turn at a door, a lift or a ladder.
    AtChokepoints,
    /// For any friend who must get past.
    Always,
}

/// What a brain asks of its agent. It holds for one tick.
#[derive(Debug, Clone, Default)]
pub enum MoveOrder {
    /// The brain has set the command's movement itself.
    #[default]
    Manual,
    GoTo(MoveRequest),
    /// Moves with no route.
    Steer {
        velocity_mps: DVec2,
        avoids_others: bool,
        yielding: Yielding,
        /// Whether getting nowhere counts as being stuck.
        expects_progress: bool,
    },
}

impl MoveOrder {
    pub const STAY: Self = Self::Steer {
        velocity_mps: DVec2::ZERO,
        avoids_others: false,
        yielding: Yielding::Always,
        expects_progress: false,
    };
}

/// The enemies that an agent's routes are planned against.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Danger {
    pub threats: Vec<Threat>,
    pub situation: Situation,
    pub settings: RiskSettings,
}

/// A body's path corridor, and all that is needed to keep to it.
#[derive(Component, Debug, Clone, Default, Serialize)]
pub struct NavAgent {
    /// Set by the brain and taken by [`navigate`] within one tick, and so no part of the state.
    #[serde(skip)]
    pub motion: MoveOrder,
    pub danger: Option<Box<Danger>>,
    pub(super) trip: Option<NavTrip>,
    pub(super) stuck: StuckTimer,
    status: MoveStatus,
    /// It has said that no way is left, and has found none since.
    has_told: bool,
}

impl NavAgent {
    /// Starts on a corridor that is already planned.
    pub fn on(corridor: PathCorridor, goal: Place) -> Self {
        let mut trip = NavTrip::to(goal);
        trip.state = TripState::Following(Box::new(Underway {
            corridor,
            follower: PathFollower::Character(Default::default()),
        }));
        Self { trip: Some(trip), ..Self::default() }
    }

    pub fn status(&self) -> MoveStatus {
        self.status
    }

    /// That of the route that it has, which it may not be following at this moment.
    pub fn goal(&self) -> Option<Place> {
        self.trip.as_ref().map(|trip| trip.goal)
    }

    /// Forgets its route.
    pub fn stop(&mut self) {
        self.trip = None;
        self.status = MoveStatus::Idle;
    }

    pub fn replan(&mut self, reason: &'static str) {
        if let Some(trip) = &mut self.trip {
            trip.state = TripState::Unplanned(reason);
        }
    }

    /// The rest of what it has planned, a point to each `step_m`.
    pub fn path_ahead(&self, step_m: f64) -> impl Iterator<Item = DVec3> + '_ {
        let underway = self.trip.iter().filter_map(NavTrip::underway);
        underway.flat_map(move |it| it.corridor.route().samples_after(it.follower.passed(), step_m))
    }

    fn character(&self) -> Option<&CharacterFollower> {
        match &self.trip.as_ref()?.underway()?.follower {
            PathFollower::Character(follower) => Some(follower),
            PathFollower::Pedestrian(_) => None,
        }
    }

    /// In the middle of a jump, a ladder or a ride, or on a lift, where stopping would end badly.
    pub fn is_committed(&self) -> bool {
        self.character().is_some_and(CharacterFollower::is_committed)
    }

    /// It has wanted to move for a moment, and could not.
    pub fn is_held_up(&self, tick: u64) -> bool {
        self.stuck.is_held_up(tick)
    }

    /// It has wanted to move for so long that it should give its goal up.
    pub fn is_stuck(&self, tick: u64) -> bool {
        self.stuck.is_stuck(tick)
    }

    /// Call it on taking a new goal.
    pub fn restart_stuck_timer(&mut self, tick: u64) {
        self.stuck.restart(tick);
    }

    /// `None` once it has arrived, or has no route.
    fn go_to(
        &mut self,
        request: &MoveRequest,
        mind: Mind,
        journal: &mut Journal,
        command: &mut Command,
    ) -> Option<Stride> {
        let is_committed = self.is_committed();
        self.trip.take_if(|trip| trip.goal != request.goal && !is_committed);
        let trip = self.trip.get_or_insert_with(|| NavTrip::to(request.goal));
        let stage = mind.world_query.stage;
        let risk = match &self.danger {
            Some(danger) => Risk::new(stage, &danger.threats, danger.settings).in_situation(&danger.situation),
            None => Risk::new(stage, &[], RiskSettings::default()),
        };
        let mut budget = Budget::UNLIMITED;
        let mut context = PlanContext {
            risk: risk.on(mind.world_query.ground()),
            planner: request.planner,
            via: request.via.as_deref().unwrap_or_default(),
            feet: mind.body.motion.feet,
            pedestrian_at: None,
            is_on_floor: mind.body.motion.footing == Footing::Floor,
            tick: mind.clock.tick,
            budget: &mut budget,
        };
        if let Some(reason) = trip.update(&mut context) {
            let has_route = !matches!(trip.state, TripState::NoRoute(..));
            if !has_route || request.is_explained {
                journal.record(mind, || explain(&context, trip.goal, has_route, reason));
            }
            // Only obstacles are news. A level that never had a way is not.
            let is_barred = || {
                context.risk.ground.and(context.here()).is_some_and(|here| stage.nav.reaches(here.area, trip.goal.area))
            };
            if !has_route && !self.has_told && is_barred() {
                command.say = Some(Speech { phrase: NO_WAY_LEFT.into(), to: None, medium: Medium::Radio });
                self.has_told = true;
            }
            self.has_told &= !has_route;
        }
        let stride = stride(trip, request.pace_mps, self.stuck.delay_ticks(mind.clock.tick), &mut context, mind);
        if budget.spent > 0 {
            mind.crowd_state.borrow_mut().soldiers_steps += budget.spent;
        }
        self.status = match trip.state {
            TripState::Arrived(_) => MoveStatus::Arrived,
            TripState::NoRoute(..) => MoveStatus::NoRoute,
            _ => MoveStatus::Going,
        };
        (self.status == MoveStatus::Going).then_some(stride)
    }

    /// Sets the command's movement, in the gait that the command has.
    fn carry_out(&mut self, mind: Mind, journal: &mut Journal, command: &mut Command) {
        let steering = |wish_mps| Stride { wish_mps, minds_edges: true, ..Stride::default() };
        self.status = MoveStatus::Idle;
        let (stride, means_to_move) = match std::mem::take(&mut self.motion) {
            MoveOrder::Manual => (None, false),
            MoveOrder::GoTo(request) => {
                let stride = self.go_to(&request, mind, journal, command);
                let has_arrived = self.status == MoveStatus::Arrived;
                let is_waiting = self.character().is_some_and(|it| it.is_committed() || it.is_queueing());
                let aside = || has_arrived.then(|| giving_way(mind, Yielding::Always)).flatten().map(steering);
                (stride.or_else(aside), !has_arrived && !is_waiting)
            }
            MoveOrder::Steer { velocity_mps, avoids_others, yielding, expects_progress } => {
                let own_mps = || if avoids_others { avoiding_others(velocity_mps, mind) } else { velocity_mps };
                let wish_mps = giving_way(mind, yielding).unwrap_or_else(own_mps);
                (Some(steering(wish_mps.clamp_length_max(command.gait.speed_mps()))), expects_progress)
            }
        };
        self.stuck.update(mind.body.motion.feet, means_to_move, mind.clock.tick);
        let Some(stride) = stride else { return };
        if stride.wish_mps.length() > command.gait.speed_mps() + 0.01 {
            command.gait = Gait::Run;
        }
        if stride.jump && command.posture == Posture::Prone {
            command.posture = Posture::Stand;
        }
        if stride.crouches && command.posture == Posture::Stand {
            command.posture = Posture::Kneel;
        }
        command.movement = stride.wish_mps / command.gait.speed_mps();
        command.jump |= stride.jump;
        command.mind_edges = stride.minds_edges;
    }
}

fn explain(context: &PlanContext, goal: Place, has_route: bool, reason: &'static str) -> Decision {
    let mut risk = context.risk;
    risk.settings.refinements = 0;
    // This runs in a tick, and so in a frame. Across a city the other planners would take many frames.
    let is_far = context.here().is_some_and(|here| Planner::is_long_trip(here, goal));
    let is_compared = |&other: &Planner| other == context.planner || !is_far;
    let risk_of = |planner: Planner| {
        Some((format!("{planner} route's hit probability"), risk.along(&planner.plan(&risk, context.here()?, goal)?)))
    };
    let planner = context.planner;
    let choice = if has_route {
        format!("take the {planner} route")
    } else {
        "wait, since no route leads to the goal".to_owned()
    };
    Decision { choice, reason, options: planner.rivals().filter(is_compared).filter_map(risk_of).collect() }
}

/// Turns each fighter's [`MoveOrder`] into the movement of its command. Civilians are moved by their own system, which
/// gives their agents a shared budget.
pub fn navigate(mut minds: Minds, mut agents: Query<(&mut NavAgent, &mut Command), With<FireControl>>) {
    minds.visit(&mut agents, |mind, (mut agent, mut command), journal| agent.carry_out(mind, journal, &mut command));
}
