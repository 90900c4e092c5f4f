//! A civilian's way to one place, planned as the tick's budget for searches allows.

use defilade_nav::clock::{seconds, ticks};
use defilade_nav::mesh::Place;
use defilade_nav::search::stats;
use glam::DVec2;
use serde::Serialize;

use super::civilian::THINK_EVERY_TICKS;
use crate::ai::Mind;
use crate::ai::navigation::avoidance::Neighbourhood;
use crate::ai::navigation::crowd_follower::{CrowdFollower, Walk};
use crate::ai::navigation::crowd_state::CrowdState;
use crate::planning::{Crowding, Ground, Invalidation, PathCorridor, Planner, Risk, RiskSettings};

/// All civilians' searches take about this many steps in a tick at most. New routes get only the first half, so
/// that those who are on their way need not stop.
const STEPS_A_TICK: u64 = 32_000;
const RECONSIDER_S: f64 = 12.0;
const ARRIVED_M: f64 = 0.4;
/// One who is held up this near the goal takes it that others fill the place.
const NEAR_ENOUGH_M: f64 = 2.5;

/// The steps that searches have taken in this tick.
#[derive(Default)]
pub struct Budget(pub u64);

impl Budget {
    pub fn allows_a_route(&self) -> bool {
        self.0 < STEPS_A_TICK / 2
    }

    fn spend<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let (result, steps) = stats::counted(work);
        self.0 += steps;
        result
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Headway {
    Going(DVec2),
    /// For its turn to plan.
    Waiting,
    Arrived,
    NoWay,
}

#[derive(Debug, Clone, Serialize)]
pub struct Trip {
    pub goal: Place,
    planner: Planner,
    pub(super) way: Option<Box<(PathCorridor, CrowdFollower)>>,
    /// The revision of the ground on which it last found no way.
    cut_off_at: Option<u32>,
    /// From then on, a crush ahead makes it plan again.
    reconsiders_tick: u64,
    asks: u32,
    /// How often it has been held up for long.
    pub setbacks: u32,
}

impl Trip {
    pub fn new(goal: Place, planner: Planner) -> Self {
        Self { goal, planner, way: None, cut_off_at: None, reconsiders_tick: 0, asks: 0, setbacks: 0 }
    }

    fn walker(corridor: &PathCorridor, neighbourhood: &Neighbourhood) -> CrowdFollower {
        CrowdFollower::new(corridor.route(), 0, neighbourhood.place.feet, false, neighbourhood.tick)
    }

    /// Keeps the rough route, if there is one.
    fn start_again(&mut self, neighbourhood: &Neighbourhood) {
        self.way = self.way.take().and_then(|mut way| {
            way.0.resume_from(neighbourhood.place).then_some(())?;
            way.1 = Self::walker(&way.0, neighbourhood);
            Some(way)
        });
    }

    /// One who has asked for long may have the rest of the budget too.
    fn has_turn_to_plan(&mut self, budget: &Budget) -> bool {
        const PATIENT_ASKS: u32 = 30;
        let has_turn = budget.allows_a_route() || (self.asks > PATIENT_ASKS && budget.0 < STEPS_A_TICK);
        self.asks = if has_turn { 0 } else { self.asks + 1 };
        has_turn
    }

    fn plan(
        &mut self,
        pedestrian_mesh: &Ground,
        mind: Mind,
        neighbourhood: &Neighbourhood,
        crowding: &Crowding,
        budget: &mut Budget,
    ) {
        let mut risk = Risk::new(mind.world_query.stage, &[], RiskSettings::default()).on(Some(pedestrian_mesh));
        risk.crowding = Some(crowding);
        let invalidation = self
            .way
            .as_deref_mut()
            .and_then(|(corridor, walker)| corridor.invalidation_by(pedestrian_mesh, || walker.passed()));
        match invalidation {
            Some(Invalidation::Leg) => self.start_again(neighbourhood),
            Some(Invalidation::RoughRoute) => self.way = None,
            None => {}
        }
        if neighbourhood.tick >= self.reconsiders_tick && budget.allows_a_route() {
            let is_crowded = |place: Place| crowding.penalty(pedestrian_mesh.quartz.base_region(place.area)) > 0.0;
            let ahead =
                self.way.as_deref().and_then(|(_, walker)| pedestrian_mesh.nav.snap(walker.free_to_choose_ahead()?));
            self.way.take_if(|_| ahead.is_some_and(|ahead| is_crowded(ahead) || is_crowded(neighbourhood.place)));
            self.reconsiders_tick = neighbourhood.tick + ticks(1.0);
        }
        if self.way.is_none() && self.cut_off_at != Some(pedestrian_mesh.revision) && self.has_turn_to_plan(budget) {
            let corridor = budget.spend(|| PathCorridor::begin(self.planner, &risk, neighbourhood.place, self.goal));
            self.reconsiders_tick = neighbourhood.tick + ticks(RECONSIDER_S);
            self.cut_off_at = corridor.is_none().then_some(pedestrian_mesh.revision);
            self.way = corridor.map(|corridor| {
                let walker = Self::walker(&corridor, neighbourhood);
                Box::new((corridor, walker))
            });
        }
        while let Some((corridor, walker)) = self.way.as_deref_mut()
            && !corridor.is_planned_to_goal()
            && walker.needs_more_of(corridor.route())
            && budget.0 < STEPS_A_TICK
        {
            if budget.spend(|| corridor.extend(&risk)) {
                walker.catch_up(corridor.route());
            } else {
                self.way = None;
            }
        }
    }

    pub fn go(
        &mut self,
        pace_mps: f64,
        (pedestrian_mesh, mind, neighbourhood): (&Ground, Mind, &Neighbourhood),
        crowd_state: &mut CrowdState,
        budget: &mut Budget,
    ) -> Headway {
        if !self.way.as_deref().is_some_and(|(_, walker)| walker.is_routine(neighbourhood)) {
            self.plan(pedestrian_mesh, mind, neighbourhood, &crowd_state.crowding, budget);
        }
        let Some((corridor, walker)) = self.way.as_deref_mut() else {
            return if self.cut_off_at.is_some() { Headway::NoWay } else { Headway::Waiting };
        };
        let (walk, is_held_up) =
            (walker.walk(pace_mps, neighbourhood, crowd_state), walker.is_held_up(neighbourhood.tick));
        let lost_share = 1.0 - mind.body.motion.velocity_mps.length() / pace_mps;
        if lost_share > 0.4 || is_held_up {
            crowd_state
                .crowding
                .note(pedestrian_mesh.quartz.base_region(neighbourhood.place.area), seconds(THINK_EVERY_TICKS) as f32);
        }
        match walk {
            _ if walker.left_m() < if is_held_up { NEAR_ENOUGH_M } else { ARRIVED_M }
                && corridor.is_planned_to_goal() =>
            {
                Headway::Arrived
            }
            Walk::Going(velocity_mps) => Headway::Going(velocity_mps),
            Walk::Lost => {
                self.setbacks += u32::from(is_held_up);
                self.start_again(neighbourhood);
                Headway::Waiting
            }
        }
    }
}
