//! One request for a route, and its answer. The command line, Rust and Python all plan through this.

use std::collections::BTreeMap;

use defilade_formats::document::Point;
use defilade_formats::error::{check_range, option};
use defilade_formats::{Error, Result};
use defilade_nav::agent::stance::Posture;
use defilade_nav::mesh::{Action, Place};
use defilade_nav::path::Route;
use defilade_nav::search::QueryFilter;
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Battlefield, Checkpoint, Conditions, Planner, Risk, RiskSettings, Stage, Tradeoff, words};

const MAX_COSTS: usize = 256;

/// How to plan, and against what.
///
/// ```
/// use defilade::{Enemy, MapSource, PlanRequest, Stage};
///
/// let stage = Stage::load(&MapSource::open("harbour")?)?;
/// let mut request = PlanRequest::default();
/// request.conditions.enemies.push(Enemy::at("square"));
/// request.max_length_ratio = Some(1.5);
///
/// let plan = request.on(&stage)?.plan(&"quay".into(), &"chapel".into())?.expect("a way leads there");
/// assert!(plan.route.forecast < 1.0);
/// # Ok::<(), defilade::Error>(())
/// ```
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PlanRequest {
    /// With none: `shortest` with no enemies, or `quartz` round obstacles; `grid` if all enemies stand still and there
    /// is no smoke or open door; otherwise `optimal`.
    pub planner: Option<Planner>,
    /// Asks for the `optimal` planner's safest route that is at most this many times as long as the shortest.
    pub max_length_ratio: Option<f64>,
    /// Also lists the `optimal` planner's routes from the quickest to the safest.
    pub frontier: bool,
    /// Also describes the route in words.
    pub words: bool,
    /// The kinds of gateway that the route may not take.
    pub avoid: Vec<Action>,
    /// What a metre costs on the floors of each texture or material, where any other costs 1. Only `shortest` takes these.
    pub costs: BTreeMap<String, f64>,
    /// Where no way leads to the goal, plans to the nearest place that can be reached.
    pub partial: bool,
    /// How risk is measured, and how much it matters.
    pub settings: RiskSettings,
    /// The enemies, smoke, doors and obstacles.
    pub conditions: Conditions,
}

/// A [`PlanRequest`] that is ready to answer for any start and goal, from any thread.
pub struct RouteQuery<'a> {
    request: &'a PlanRequest,
    planner: Planner,
    battlefield: Battlefield<'a>,
    filter: QueryFilter,
}

/// A route with its measures.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct RouteSummary {
    /// The risk weight at which it was planned.
    pub risk: f64,
    /// The feet, from the start to the goal.
    pub points: Vec<DVec3>,
    /// The posture on the way to each point.
    pub postures: Vec<Posture>,
    /// The wait at each point.
    pub pauses_s: Vec<f64>,
    /// Its length.
    pub length_m: f64,
    /// The time that it takes at a run.
    pub time_s: f64,
    /// The predicted chance of being hit.
    pub forecast: f64,
    /// The predicted time of a runner who is not hit.
    pub forecast_time_s: f64,
}

/// An off-mesh link that a route takes.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct LinkUse {
    /// Such as `jump` or `ladder`.
    pub action: &'static str,
    /// Where it begins.
    pub at: DVec3,
}

/// The answer to a [`PlanRequest`].
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Plan {
    /// The planner that made it.
    pub planner: Planner,
    /// Whether it ends short of the goal, which it does only if that was asked for.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_partial: bool,
    /// The route.
    #[serde(flatten)]
    pub route: RouteSummary,
    /// The thesis's total over the checkpoints.
    pub hit_probability: f64,
    /// The points at which that was measured.
    pub checkpoints: Vec<Checkpoint>,
    /// All on the way that is not just walked.
    pub crossings: Vec<LinkUse>,
    /// Empty unless it was asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub frontier: Vec<RouteSummary>,
    /// Empty unless they were asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub words: Vec<String>,
}

impl RouteSummary {
    fn of(route: &Route, planned_risk: f64, risk: &Risk) -> Self {
        let forecast = risk.forecast(route);
        Self {
            risk: planned_risk,
            points: route.points().collect(),
            postures: route.postures().collect(),
            pauses_s: route.pauses_s().collect(),
            length_m: route.length_m(),
            time_s: route.nominal_time_s(),
            forecast: forecast.hit_probability,
            forecast_time_s: forecast.time_s,
        }
    }
}

impl PlanRequest {
    fn chosen_planner(&self) -> Result<Planner> {
        let conditions = &self.conditions;
        let by_risk = self.planner.map_or(conditions.has_enemies(), |planner| planner != Planner::Shortest);
        if !self.costs.is_empty() && (by_risk || self.max_length_ratio.is_some() || self.frontier) {
            let remedy = format!("give {} shortest", option("planner"));
            return Err(Error::new(option("costs"), "only the `shortest` planner weighs them").with_remedy(remedy));
        }
        Ok(match (self.planner, self.max_length_ratio.is_some() || self.frontier) {
            (None | Some(Planner::Optimal), true) => Planner::Optimal,
            (Some(other), true) => {
                let cause = format!("`{other}` has no frontier and keeps to no budget");
                return Err(Error::new(option("planner"), cause).with_remedy("choose `optimal`"));
            }
            (Some(planner), false) => planner,
            (None, false) if !conditions.has_enemies() && conditions.has_obstacles() && self.costs.is_empty() => {
                Planner::Quartz
            }
            (None, false) if !conditions.has_enemies() => Planner::Shortest,
            (None, false) if conditions.is_static() => Planner::Grid,
            (None, false) => Planner::Optimal,
        })
    }

    /// Checks the request against a stage.
    pub fn on<'a>(&'a self, stage: &'a Stage) -> Result<RouteQuery<'a>> {
        self.settings.checked()?;
        if let Some(ratio) = self.max_length_ratio {
            check_range("max_length_ratio", ratio, 1.0..=1000.0)?;
            if self.settings.risk_vs_time != RiskSettings::default().risk_vs_time {
                let remedy = format!("leave out this or {}", option("max_length_ratio"));
                return Err(Error::new(option("risk"), "a length budget chooses the weight itself").with_remedy(remedy));
            }
        }
        let planner = self.chosen_planner()?;
        check_range("costs", self.costs.len(), 0..=MAX_COSTS)?;
        let cost = |&cost: &f64| if cost == f64::INFINITY { Ok(cost) } else { check_range("costs", cost, 0.01..=1e6) };
        let filter = QueryFilter { costs: self.costs.values().map(cost).collect::<Result<_>>()?, avoided: Vec::new() };
        if self.avoid.contains(&Action::Walk) {
            return Err(Error::new(option("avoid"), "every route walks").with_remedy("leave out `walk`"));
        }
        let surfaces: Vec<String> = self.costs.keys().map(|name| name.to_lowercase()).collect();
        let battlefield = self.conditions.on(stage.variant(&self.avoid, &surfaces)?)?;
        Ok(RouteQuery { request: self, planner, battlefield, filter })
    }
}

impl RouteQuery<'_> {
    /// `None` where no way leads to the goal. A point that is not on the navmesh is an error, except as the goal of a
    /// partial route.
    pub fn plan(&self, start: &Point, goal: &Point) -> Result<Option<Plan>> {
        let stage = self.battlefield.risk(self.request.settings).stage;
        let start = stage.place_of(start, &option("start"))?;
        match *goal {
            Point::At(point) if self.request.partial && point.is_finite() => Ok(self.plan_towards(start, point)),
            _ => Ok(self.plan_between(start, stage.place_of(goal, &option("goal"))?)),
        }
    }

    /// The same place on the navmesh that it plans on, whose areas are others if it weighs costs.
    fn own(&self, place: Place) -> Option<Place> {
        if self.filter.costs.is_empty() {
            Some(place)
        } else {
            self.battlefield.risk(self.request.settings).stage.snap(place.feet)
        }
    }

    /// As [`Self::plan`], for points that are already on the navmesh.
    pub fn plan_between(&self, start: Place, goal: Place) -> Option<Plan> {
        let whole = self.whole_plan(self.own(start)?, self.own(goal)?);
        whole.or_else(|| self.request.partial.then(|| self.partial_plan(self.own(start)?, goal.feet)).flatten())
    }

    /// The same for a goal that may be on no area, which only a partial route can lead towards.
    pub(crate) fn plan_towards(&self, start: Place, goal: DVec3) -> Option<Plan> {
        match self.battlefield.risk(self.request.settings).stage.snap(goal) {
            Some(goal) => self.plan_between(start, goal),
            None => self.request.partial.then(|| self.partial_plan(self.own(start)?, goal)).flatten(),
        }
    }

    fn partial_plan(&self, start: Place, goal: DVec3) -> Option<Plan> {
        let nearest = self.battlefield.risk(self.request.settings).nav.nearest_reachable(start, goal, &self.filter);
        Some(Plan { is_partial: true, ..self.whole_plan(start, nearest.whole())? })
    }

    fn whole_plan(&self, start: Place, goal: Place) -> Option<Plan> {
        let risk = self.battlefield.risk(self.request.settings);
        let (route, planned_risk) = self.route(&risk, start, goal)?;
        let frontier = if self.request.frontier { risk.frontier(start, goal) } else { Vec::new() };
        Some(Plan {
            planner: self.planner,
            is_partial: false,
            route: RouteSummary::of(&route, planned_risk, &risk),
            hit_probability: risk.along(&route),
            checkpoints: risk.checkpoints(&route),
            crossings: route.crossings().map(|(action, at)| LinkUse { action: action.name(), at }).collect(),
            words: if self.request.words { words(risk.stage, &route) } else { Vec::new() },
            frontier: frontier.iter().map(|other| RouteSummary::of(&other.route, other.risk_vs_time, &risk)).collect(),
        })
    }

    /// The route, and the weight at which it was planned.
    fn route(&self, risk: &Risk, start: Place, goal: Place) -> Option<(Route, f64)> {
        if !self.filter.costs.is_empty() {
            let [start, goal] = risk.free_ends(start, goal)?;
            return Some((risk.nav.cheapest_route(start, goal, &self.filter)?, risk.settings.risk_vs_time));
        }
        let Some(ratio) = self.request.max_length_ratio else {
            return Some((self.planner.plan(risk, start, goal)?, risk.settings.risk_vs_time));
        };
        let shortest = Planner::Shortest.plan(risk, start, goal)?;
        let is_within = |tried: &Tradeoff| tried.route.length_m() <= ratio * shortest.length_m() + 1e-6;
        // The quickest route need not be the shortest, and so may be over the budget too.
        let safest = risk.safest(start, goal, is_within).filter(is_within);
        Some(safest.map_or((shortest, 0.0), |safest| (safest.route, safest.risk_vs_time)))
    }
}
