//! Keeping a path corridor valid: planning it, extending it, and planning again. Soldiers and civilians share this.

use defilade_nav::clock::ticks;
use defilade_nav::crowd::CrowdFollower;
use defilade_nav::mesh::Place;
use defilade_nav::path::ARRIVED_M;
use defilade_nav::search::stats;
use glam::{DVec2, DVec3};
use serde::Serialize;

use super::character::CharacterFollower;
use crate::planning::{Invalidation, PathCorridor, Planner, Risk};

/// With no route, it tries again this soon, if it has moved this far or the navmesh has changed.
const RETRY_S: f64 = 0.5;
const RETRY_M: f64 = 0.3;
/// One who has been refused a search this often may use the half of the budget that is kept for extending.
const PATIENT_ASKS: u32 = 30;

/// The search steps that some agents may take between them in one tick.
pub struct Budget {
    pub spent: u64,
    limit: u64,
}

impl Budget {
    pub const UNLIMITED: Self = Self::of(u64::MAX);

    pub const fn of(limit: u64) -> Self {
        Self { spent: 0, limit }
    }

    /// New routes get only the first half, so that those who are on their way need not stop.
    pub fn allows_a_route(&self) -> bool {
        self.spent < self.limit / 2
    }

    fn is_left(&self) -> bool {
        self.spent < self.limit
    }

    fn spend<T>(&mut self, search: impl FnOnce() -> T) -> T {
        let (result, steps) = stats::counted(search);
        self.spent += steps;
        result
    }
}

/// What planning needs in one tick.
pub struct PlanContext<'a> {
    /// It holds the navmesh as it now is.
    pub risk: Risk<'a>,
    pub planner: Planner,
    /// Places to go by on the way.
    pub via: &'a [Place],
    pub feet: DVec3,
    /// Given for a pedestrian, who always knows its place on the navmesh.
    pub pedestrian_at: Option<Place>,
    pub is_on_floor: bool,
    pub tick: u64,
    pub budget: &'a mut Budget,
}

impl PlanContext<'_> {
    pub fn here(&self) -> Option<Place> {
        self.pedestrian_at.or_else(|| self.risk.stage.snap(self.feet))
    }

    /// A body can be jostled into a gap so narrow that the navmesh has no way out of it. It then starts beside the gap.
    fn start_for(&self, goal: Place) -> Option<Place> {
        const BESIDE_M: f64 = 0.5;
        let (nav, here) = (&self.risk.stage.nav, self.here());
        let leads_there = |place: &Place| nav.reaches(place.area.whole(), goal.area.whole());
        if self.pedestrian_at.is_some() || here.as_ref().is_some_and(leads_there) {
            return here;
        }
        let near = nav.ground_near(self.feet, BESIDE_M).map(|area| nav.nearest_on(area, self.feet));
        let beside = near.filter(|place| place.feet.distance(self.feet) < BESIDE_M).filter(leads_there);
        beside.min_by_key(|place| place.feet.distance(self.feet).to_bits()).or(here)
    }

    pub fn revision(&self) -> u32 {
        self.risk.ground.map_or(0, |ground| ground.revision)
    }

    fn follower(&self, corridor: &PathCorridor) -> PathFollower {
        match self.pedestrian_at {
            Some(_) => PathFollower::Pedestrian(CrowdFollower::new(corridor.route(), 0, self.feet, false, self.tick)),
            None => PathFollower::Character(CharacterFollower::default()),
        }
    }
}

#[derive(Debug, Clone, Serialize)]
pub enum PathFollower {
    /// For a body with the character controller, which jumps, climbs and rides lifts.
    Character(CharacterFollower),
    /// For a civilian, who only slides over the navmesh.
    Pedestrian(CrowdFollower),
}

#[derive(Debug, Clone, Serialize)]
pub struct Underway {
    pub corridor: PathCorridor,
    pub follower: PathFollower,
}

impl PathFollower {
    /// The last waypoint that the body has passed.
    pub fn passed(&self) -> usize {
        match self {
            Self::Character(follower) => follower.passed(),
            Self::Pedestrian(follower) => follower.passed(),
        }
    }
}

impl Underway {
    /// Drops the detailed path and keeps the rough route, to go on from here. Tells whether there is a rough route.
    pub fn resume(&mut self, context: &PlanContext) -> bool {
        let here = context.here().filter(|_| context.is_on_floor);
        let has_resumed = here.is_some_and(|here| self.corridor.resume_from(here));
        self.follower = context.follower(&self.corridor);
        has_resumed
    }

    /// The error is why it must plan again.
    fn revalidate(&mut self, context: &PlanContext) -> Result<(), &'static str> {
        let is_on_link = matches!(&self.follower, PathFollower::Character(follower) if follower.is_on_link());
        let Some(ground) = context.risk.ground.filter(|_| !is_on_link) else { return Ok(()) };
        let seeks_cover = !matches!(context.planner, Planner::Shortest | Planner::Flat) && context.risk.is_wary();
        if seeks_cover && self.corridor.predates_obstacles_of(ground) {
            return Err("an obstacle has changed what its enemies see");
        }
        match self.corridor.invalidation_by(ground, || self.follower.passed()) {
            Some(Invalidation::Leg) if !self.resume(context) => Err("an obstacle lies across its route"),
            Some(Invalidation::RoughRoute) => Err("a region on its way has changed"),
            _ => Ok(()),
        }
    }

    /// Plans the next part of the corridor in detail. The error is why it must plan again.
    pub fn extend(&mut self, context: &mut PlanContext) -> Result<(), &'static str> {
        let last = self.corridor.route().points().len() - 1;
        let end = self.corridor.route().end().feet;
        if !context.budget.spend(|| self.corridor.extend(&context.risk)) {
            return Err("its way is barred");
        }
        match &mut self.follower {
            PathFollower::Character(follower) => follower.catch_up(self.corridor.route(), last, end),
            PathFollower::Pedestrian(follower) => follower.catch_up(self.corridor.route()),
        }
        Ok(())
    }

    fn plan_ahead(&mut self, context: &mut PlanContext) -> Result<(), &'static str> {
        loop {
            let needs_more = match &self.follower {
                PathFollower::Character(follower) => follower.needs_more_of(self.corridor.route()),
                PathFollower::Pedestrian(follower) => follower.needs_more_of(self.corridor.route()),
            };
            if !needs_more || self.corridor.is_planned_to_goal() || !context.budget.is_left() {
                return Ok(());
            }
            self.extend(context)?;
        }
    }
}

#[derive(Debug, Clone, Serialize)]
pub enum TripState {
    /// It plans as soon as it can, for this reason.
    Unplanned(&'static str),
    Following(Box<Underway>),
    /// It steps this way, out of a deadlock, until this tick.
    BackingOff(DVec2, u64),
    /// It found no route from these feet, on this revision of the navmesh, at this tick.
    NoRoute(DVec3, u32, u64),
    /// On this revision of the navmesh; perhaps only beside an obstacle that covers the goal.
    Arrived(u32),
}

#[derive(Debug, Clone, Serialize)]
pub struct NavTrip {
    pub goal: Place,
    pub state: TripState,
    /// From then on, a crowd ahead makes a pedestrian plan again.
    pub review_tick: u64,
    /// How many times in a row the budget has refused it a search.
    refusals: u32,
}

impl NavTrip {
    pub fn to(goal: Place) -> Self {
        Self { goal, state: TripState::Unplanned("it has a new goal"), review_tick: 0, refusals: 0 }
    }

    pub fn underway(&self) -> Option<&Underway> {
        if let TripState::Following(underway) = &self.state { Some(underway) } else { None }
    }

    fn reason_to_plan(&self, context: &PlanContext) -> Option<&'static str> {
        match self.state {
            TripState::Unplanned(reason) => Some(reason),
            TripState::BackingOff(_, until_tick) if context.tick >= until_tick => Some("it gave way"),
            TripState::NoRoute(feet, revision, tick) if context.tick >= tick + ticks(RETRY_S) => {
                let has_changed = revision != context.revision() || feet.distance(context.feet) > RETRY_M;
                has_changed.then_some("it found no route before")
            }
            TripState::Arrived(revision) if revision != context.revision() => {
                (context.feet.distance(self.goal.feet) > ARRIVED_M).then_some("its goal may be free now")
            }
            _ => None,
        }
    }

    fn may_search(&mut self, budget: &Budget) -> bool {
        let may_search = budget.allows_a_route() || self.refusals > PATIENT_ASKS && budget.is_left();
        self.refusals = if may_search { 0 } else { self.refusals + 1 };
        may_search
    }

    fn plan(&self, context: &mut PlanContext) -> TripState {
        let PlanContext { risk, planner, via, .. } = *context;
        let corridor = context.start_for(self.goal).and_then(|start| {
            context.budget.spend(|| {
                PathCorridor::by(&risk, start, via, self.goal)
                    .or_else(|| PathCorridor::begin(planner, &risk, start, self.goal))
            })
        });
        match corridor {
            Some(corridor) => {
                TripState::Following(Box::new(Underway { follower: context.follower(&corridor), corridor }))
            }
            None => TripState::NoRoute(context.feet, context.revision(), context.tick),
        }
    }

    /// Brings the corridor up to date with the navmesh and the body's progress. If it planned afresh, it gives the reason.
    pub fn update(&mut self, context: &mut PlanContext) -> Option<&'static str> {
        if let TripState::Following(underway) = &mut self.state
            && let Err(reason) = underway.revalidate(context)
        {
            self.state = TripState::Unplanned(reason);
        }
        let planned_for =
            self.reason_to_plan(context).filter(|_| context.is_on_floor && self.may_search(context.budget));
        if planned_for.is_some() {
            self.state = self.plan(context);
        }
        if let TripState::Following(underway) = &mut self.state
            && let Err(reason) = underway.plan_ahead(context)
        {
            self.state = TripState::Unplanned(reason);
        }
        planned_for
    }
}
