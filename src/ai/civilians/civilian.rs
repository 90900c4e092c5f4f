//! A civilian's brain: what it does with its day, and what it does when shots are fired.

use std::ops::Range;
use std::sync::Arc;

use bevy::ecs::prelude::*;
use defilade_nav::agent::stance::{Gait, Posture};
use defilade_nav::clock::{seconds, ticks};
use defilade_nav::crowd::{MoveIntent, Neighbour, Precedence, Rank, steering};
use defilade_nav::mesh::{Place, Sampler};
use glam::{DVec2, DVec3};
use rand::RngExt;
use serde::Serialize;
use smallvec::SmallVec;

use super::panic;
use crate::ai::navigation::{NavAgent, PedestrianContext, THINK_EVERY_TICKS, WalkStatus};
use crate::planning::Planner;
use crate::world::{BodyId, Command, Person};

const FLEEING_MPS: f64 = 3.5;
/// One who has lost this much time in queues and crushes lately gives its errand up for another. Otherwise the
/// queue for a building would grow until nobody could get out of it.
const PATIENCE_S: f64 = 8.0;
const REST_S: Range<f64> = 1.0..8.0;
/// Flock mates and a leader are heeded within this distance.
const MATES_M: f64 = 8.0;
/// One who roams starts to turn back this far inside its circle.
const TURN_BACK_M: f64 = 3.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Activity {
    /// From one random place of its haunt to the next.
    Errands,
    Wander,
    Flock,
    Follow(BodyId),
    /// To the place that it was given, and stay.
    Travel,
    Stand,
}

/// What the people of one crowd share.
#[derive(Debug)]
pub struct Habit {
    pub activity: Activity,
    pub planner: Planner,
    /// The ground that they keep to, and its middle and radius unless it is the whole map.
    pub haunt: Sampler,
    pub circle: Option<(DVec3, f64)>,
    pub members: Range<u32>,
}

#[derive(Component, Debug, Clone, Serialize)]
#[require(NavAgent)]
pub struct Civilian {
    #[serde(skip)]
    habit: Arc<Habit>,
    pace_mps: f64,
    /// Where one who travels is bound.
    destination: Option<Place>,
    rests_until_tick: u64,
    /// The time that it has stood still on this errand, less half of the time that it has walked since.
    lost_s: f64,
    heading: DVec2,
    /// What it has run from, while it is afraid.
    danger: Option<DVec3>,
}

impl PedestrianContext<'_> {
    fn stand(&mut self, pace_mps: f64) -> DVec2 {
        self.settle(MoveIntent::default(), pace_mps)
    }

    fn settle(&mut self, intent: MoveIntent, pace_mps: f64) -> DVec2 {
        let (neighbourhood, mut traffic) = self.traffic();
        neighbourhood.settle(intent, pace_mps, &mut traffic)
    }

    /// Goes as a steering behaviour wishes, with no route and so with no right of way.
    fn steer(&mut self, wish: DVec2, pace_mps: f64) -> DVec2 {
        let (heading, share) = wish.clamp_length_max(1.0).normalize_and_length();
        if share < 0.15 {
            return self.stand(pace_mps);
        }
        let velocity_mps = self.neighbourhood.avoid(heading, pace_mps * share, 2.0, true, defilade_nav::crowd::APART_M);
        let intent = MoveIntent { heading, velocity_mps, rank: Rank::new(Precedence::Idle, 1), reach_m: 0.0 };
        self.settle(intent, pace_mps)
    }

    fn as_neighbour(&self, other: &Person) -> Neighbour {
        let offset = (other.feet - self.neighbourhood.place.feet).truncate();
        Neighbour { id: other.id.0, offset, velocity_mps: other.velocity_mps, min_distance_m: 0.0, extra_m: 0.0 }
    }
}

impl Civilian {
    /// It sets out after `rest_ticks`.
    pub fn new(habit: Arc<Habit>, pace_mps: f64, heading: DVec2, destination: Option<Place>, rest_ticks: u64) -> Self {
        Self { habit, pace_mps, destination, rests_until_tick: rest_ticks, lost_s: 0.0, heading, danger: None }
    }

    #[cfg(test)]
    pub(super) fn is_afraid(&self) -> bool {
        self.danger.is_some()
    }

    pub(super) fn is_resting(&self, tick: u64) -> bool {
        tick < self.rests_until_tick
    }

    fn go(&self, pace_mps: f64, agent: &mut NavAgent, turn: &mut PedestrianContext) -> WalkStatus {
        agent.walk(self.habit.planner, pace_mps, turn)
    }

    /// Until it has a route, it goes the goal's way if that is open.
    fn set_off(&self, agent: &NavAgent, turn: &mut PedestrianContext) -> DVec2 {
        const OPEN_M: f64 = 2.0;
        let here = turn.neighbourhood.place;
        let way = agent.goal().map_or(DVec2::ZERO, |goal| steering::seek((goal.feet - here.feet).truncate(), OPEN_M));
        let is_open = turn.pedestrian_mesh.nav.room_m(here, way * OPEN_M) > 0.99 * OPEN_M;
        turn.steer(if is_open { way } else { DVec2::ZERO }, self.pace_mps)
    }

    fn go_to(&mut self, goal: Option<Place>, agent: &mut NavAgent, turn: &mut PedestrianContext) -> DVec2 {
        if let Some(goal) = goal.filter(|_| agent.goal().is_none()) {
            agent.set_goal(goal);
        }
        match self.go(self.pace_mps, agent, turn) {
            WalkStatus::Going(velocity_mps) => return velocity_mps,
            WalkStatus::Arrived => agent.stop(),
            WalkStatus::Waiting | WalkStatus::Jammed => return self.set_off(agent, turn),
            WalkStatus::NoRoute => {}
        }
        turn.stand(self.pace_mps)
    }

    fn run_errands(&mut self, agent: &mut NavAgent, turn: &mut PedestrianContext) -> DVec2 {
        let (mind, tick) = (turn.mind, turn.mind.clock.tick);
        let rng = || mind.clock.stream("errand", mind.id);
        if agent.goal().is_none() || self.lost_s > PATIENCE_S {
            agent.set_goal(self.habit.haunt.draw(&mut rng()));
            self.lost_s = 0.0;
        }
        match self.go(self.pace_mps, agent, turn) {
            WalkStatus::Going(velocity_mps) => {
                let is_still = mind.body.motion.velocity_mps.length() < 0.4 * self.pace_mps;
                self.lost_s = (self.lost_s + seconds(THINK_EVERY_TICKS) * if is_still { 1.0 } else { -0.5 }).max(0.0);
                return velocity_mps;
            }
            WalkStatus::Waiting => return self.set_off(agent, turn),
            WalkStatus::Jammed => agent.stop(),
            WalkStatus::Arrived | WalkStatus::NoRoute => {
                agent.stop();
                self.rests_until_tick = tick + ticks(rng().random_range(REST_S));
            }
        }
        turn.stand(self.pace_mps)
    }

    fn travel(&mut self, agent: &mut NavAgent, turn: &mut PedestrianContext) -> DVec2 {
        let velocity_mps = self.go_to(self.destination, agent, turn);
        self.destination = self.destination.filter(|_| agent.goal().is_some());
        velocity_mps
    }

    fn roam(&mut self, agent: &mut NavAgent, turn: &mut PedestrianContext) -> DVec2 {
        let (mind, here) = (turn.mind, turn.neighbourhood.place);
        let mut rng = mind.clock.stream("wander", mind.id);
        let circle = self.habit.circle.map(|(centre, radius_m)| ((centre - here.feet).truncate(), radius_m));
        let has_strayed = circle.is_some_and(|(to_centre, radius_m)| to_centre.length() > radius_m);
        if has_strayed || agent.goal().is_some() {
            return self.go_to(Some(self.habit.haunt.draw(&mut rng)), agent, turn);
        }
        let mut wish = steering::wander(self.heading, &mut rng);
        if self.habit.activity == Activity::Flock {
            let mut mates = SmallVec::<[Neighbour; 32]>::new();
            mind.world_query.proximity.visit_beside(mind.id, here.feet, MATES_M, |other| {
                mates.extend(self.habit.members.contains(&other.id.0).then(|| turn.as_neighbour(other)));
            });
            wish += 0.5 * steering::flock(&mates);
        }
        if let Some((to_centre, radius_m)) = circle {
            let margin_m = TURN_BACK_M.min(radius_m / 2.0);
            let nearness = (1.0 - (radius_m - to_centre.length()) / margin_m).max(0.0);
            wish = wish.normalize_or_zero() + 2.0 * nearness * to_centre.normalize_or_zero();
        }
        let velocity_mps = turn.steer(wish.normalize_or_zero(), self.pace_mps);
        let is_cornered = velocity_mps.length() < 0.3 * self.pace_mps;
        self.heading = if is_cornered { self.heading.perp() } else { velocity_mps.normalize() };
        velocity_mps
    }

    fn follow(&mut self, leader: BodyId, agent: &mut NavAgent, turn: &mut PedestrianContext) -> DVec2 {
        let (nav, here) = (&turn.pedestrian_mesh.nav, turn.neighbourhood.place);
        let Some(leader) = turn.mind.world_query.proximity.agent(leader.0) else { return turn.stand(self.pace_mps) };
        if leader.feet.distance(here.feet) < MATES_M && nav.is_walkable_line(here, leader.feet) {
            agent.stop();
            let pace_mps = (1.2 * leader.velocity_mps.length()).clamp(self.pace_mps, FLEEING_MPS);
            let wish = steering::follow(&turn.as_neighbour(leader), pace_mps)
                + steering::separate(&turn.neighbourhood.neighbours);
            return turn.steer(wish, pace_mps);
        }
        if agent.goal().is_some_and(|goal| goal.feet.distance(leader.feet) > MATES_M) {
            agent.stop();
        }
        self.go_to(nav.snap(leader.feet), agent, turn)
    }

    /// Runs to a refuge and cowers there. Until it has a route, it just runs from the danger.
    fn flee(
        &mut self,
        danger: DVec3,
        agent: &mut NavAgent,
        turn: &mut PedestrianContext,
        command: &mut Command,
    ) -> DVec2 {
        const SAME_DANGER_M: f64 = 10.0;
        let here = turn.neighbourhood.place;
        let away = steering::flee((danger - here.feet).truncate());
        if self.danger.is_none_or(|known| known.distance(danger) > SAME_DANGER_M && here.feet.distance(danger) < 40.0) {
            if !turn.reports.budget.allows_a_route() {
                return turn.steer(away, FLEEING_MPS);
            }
            let refuge = panic::refuge(&turn.pedestrian_mesh.nav, here, danger, turn.mind);
            turn.reports.budget.spent += 500;
            agent.stop();
            refuge.into_iter().for_each(|goal| agent.set_goal(goal));
            self.danger = Some(danger);
        }
        match self.go(FLEEING_MPS, agent, turn) {
            WalkStatus::Going(velocity_mps) => velocity_mps,
            WalkStatus::Waiting | WalkStatus::Jammed => turn.steer(away, FLEEING_MPS),
            WalkStatus::Arrived | WalkStatus::NoRoute => {
                agent.stop();
                command.posture = Posture::Kneel;
                turn.stand(self.pace_mps)
            }
        }
    }

    pub(super) fn think(&mut self, agent: &mut NavAgent, turn: &mut PedestrianContext) -> Command {
        let (tick, mut command) = (turn.mind.clock.tick, Command { gait: Gait::Run, ..Command::default() });
        let danger = panic::heed(turn.mind, tick.saturating_sub(THINK_EVERY_TICKS), &mut turn.reports.fears);
        if danger.is_none() && self.danger.take().is_some() {
            agent.stop();
        }
        let velocity_mps = match (danger, self.habit.activity) {
            (Some(danger), _) => self.flee(danger, agent, turn, &mut command),
            _ if self.is_resting(tick) => turn.stand(self.pace_mps),
            (_, Activity::Stand) => turn.stand(self.pace_mps),
            (_, Activity::Errands) => self.run_errands(agent, turn),
            (_, Activity::Wander | Activity::Flock) => self.roam(agent, turn),
            (_, Activity::Follow(leader)) => self.follow(leader, agent, turn),
            (_, Activity::Travel) => self.travel(agent, turn),
        };
        Command { movement: velocity_mps / command.gait.speed_mps(), ..command }
    }
}
