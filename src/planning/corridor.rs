//! The planners, and a route that is planned as it is travelled.

use std::fmt;

use defilade_nav::mesh::{GatewayId, Place};
use defilade_nav::path::Route;
use defilade_nav::quartz::{DynamicNavMesh, Walking, is_crossed};
use serde::{Deserialize, Serialize};

use super::regional::Regional;
use super::{Ground, Risk, area_level, grid_level};

/// A way of choosing a route.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Planner {
    /// The true any-angle shortest route; ignores enemies
    Shortest,
    /// The least risk-weighted row of areas, through the centres of their gateways
    Area,
    /// The same areas, crossed by the least risk-weighted grid points
    Grid,
    /// The least time and expected hits together, anywhere on the map and in either posture
    Optimal,
    /// A rough route over a hierarchy of regions, round the dangerous ones, and then a leg at a time
    Quartz,
    /// A* over the visibility graph of corners, doorways and junctions; ignores enemies
    Flat,
}

impl Planner {
    pub(crate) const ALL: [Self; 6] = [Self::Shortest, Self::Area, Self::Grid, Self::Optimal, Self::Quartz, Self::Flat];

    /// Those to set beside this one. Quartz's maps take long to make for a city, so they are not made just for that.
    pub(crate) fn rivals(self) -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(move |&other| other == self || !matches!(other, Self::Quartz | Self::Flat))
    }

    /// The whole route, or `None` where no way leads to the goal.
    pub fn plan(self, risk: &Risk, start: Place, goal: Place) -> Option<Route> {
        PathCorridor::begin(self, risk, start, goal)?.finished(risk)
    }

    /// Whether the ends are so far apart that in a city an exact search would take seconds.
    pub(crate) fn is_long_trip(start: Place, goal: Place) -> bool {
        const EXACT_M: f64 = 120.0;
        start.feet.distance(goal.feet) >= EXACT_M
    }

    /// The exact planner, unless the trip is long.
    pub(crate) fn for_distance(start: Place, goal: Place) -> Self {
        if Self::is_long_trip(start, goal) { Self::Quartz } else { Self::Shortest }
    }
}

impl fmt::Display for Planner {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&format!("{self:?}").to_lowercase())
    }
}

/// A route as far as it has been planned. Grid and Quartz add each area's or region's part on entering it.
#[derive(Debug, Clone, Serialize)]
pub struct PathCorridor {
    route: Route,
    goal: Place,
    ahead: Ahead,
    /// Of the ground that the route is known to be clear on.
    revision: u32,
}

#[derive(Debug, Clone, Serialize)]
enum Ahead {
    Nothing,
    /// It is planned to the goal, but is to go round any prop that comes to rest on it.
    NothingButProps,
    /// Those still to plan through, the last first.
    Gateways(Vec<GatewayId>),
    Regions(Box<Regional>),
}

/// What a change of the ground has done to a journey.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Invalidation {
    /// An obstacle lies across the part that is planned in detail.
    Leg,
    /// A region further on can no longer be crossed as it was.
    RoughRoute,
}

impl PathCorridor {
    /// Every planner goes round obstacles. Where props close the gaps between them, a soldier goes through the props.
    pub fn begin(planner: Planner, risk: &Risk, start: Place, goal: Place) -> Option<Self> {
        let by_regions = || Self::by_regions(risk, start, goal);
        match planner {
            Planner::Quartz => Self::by_tables(risk, start, goal).or_else(by_regions),
            Planner::Flat => Self::by_visibility_graph(risk, start, goal).or_else(by_regions),
            _ => Self::by_areas(planner, risk, start, goal).or_else(|| risk.is_obstructed().then(by_regions)?),
        }
    }

    fn planned(route: Route, goal: Place, ahead: Ahead, risk: &Risk) -> Self {
        Self { route, goal, ahead, revision: risk.ground.map_or(0, |ground| ground.revision) }
    }

    fn by_areas(planner: Planner, risk: &Risk, start: Place, goal: Place) -> Option<Self> {
        let (nav, [start, goal]) = (risk.nav, risk.free_ends(start, goal)?);
        let corridor = || area_level::corridor(risk, start.area, goal.area);
        let route = match planner {
            Planner::Optimal => super::optimal::route(risk, start, goal)?,
            Planner::Area => {
                Route::through(nav, start, corridor()?.into_iter().map(|id| (id, nav.gateway(id).centre())), goal)
            }
            Planner::Grid => {
                let ahead = Ahead::Gateways(corridor()?.into_iter().rev().collect());
                let corridor = Self::planned(Route::starting_at(start), goal, ahead, risk);
                // The gateways that obstacles have cut last only until the next change, so none is kept for later.
                if !risk.is_obstructed() {
                    return Some(corridor);
                }
                corridor.finished(risk)?
            }
            _ => nav.shortest_route(start, goal)?,
        };
        Some(Self::planned(route, goal, Ahead::Nothing, risk))
    }

    fn by_visibility_graph(risk: &Risk, start: Place, goal: Place) -> Option<Self> {
        let DynamicNavMesh { nav: now, quartz, .. } = &**risk.ground();
        let penalty = |area| risk.crowding.map_or(0.0, |crowding| crowding.penalty(quartz.base_region(area)));
        let walking = Walking { only_walks: risk.crowding.is_some(), penalty: &penalty };
        let route = risk.stage.visibility_graph().route([&risk.stage.nav, now], [start, goal], walking)?;
        Some(Self::planned(route, goal, Ahead::Nothing, risk))
    }

    /// `None` if there are enemies or a crowd to weigh, or anything lies across what the tables give.
    fn by_tables(risk: &Risk, start: Place, goal: Place) -> Option<Self> {
        let route_table = (!risk.is_wary() && risk.crowding.is_none()).then(|| risk.stage.route_table())??;
        let [start, goal] = [start, goal].map(Place::whole);
        let route = route_table.route(risk.stage.ground(), start, goal)?;
        let (is_barred, revision) =
            risk.ground.map_or((false, 0), |it| (is_crossed(it.holes_since(0), route.lines(0)), it.revision));
        (!is_barred).then_some(Self { route, goal, ahead: Ahead::NothingButProps, revision })
    }

    /// Where only props are in the way, a soldier goes through them.
    pub fn by_regions(risk: &Risk, start: Place, goal: Place) -> Option<Self> {
        let revision = risk.ground.map_or(0, |ground| ground.revision);
        if let Some(regional) = Regional::begin(risk, start, goal) {
            return Some(Self {
                route: Route::starting_at(start),
                goal,
                ahead: Ahead::Regions(regional.into()),
                revision,
            });
        }
        risk.ground.filter(|ground| risk.crowding.is_none() && ground.holes_since(0).any(|hole| !hole.is_firm))?;
        let [start, goal] = [start, goal].map(Place::whole);
        Some(Self { revision, ..Self::along(risk.stage.nav.shortest_route(start, goal)?) })
            .filter(|it| !it.is_barred(risk, 0))
    }

    fn is_barred(&self, risk: &Risk, passed: usize) -> bool {
        risk.ground.is_some_and(|ground| {
            is_crossed(ground.holes_since(0).filter(|hole| hole.is_firm), self.route.lines(passed))
        })
    }

    /// By those of some places that are still ahead. `None` if there are none, or an obstacle is in the way.
    pub fn by(risk: &Risk, start: Place, places: &[Place], goal: Place) -> Option<Self> {
        let nearest = (0..places.len()).min_by_key(|&index| places[index].feet.distance(start.feet).to_bits())?;
        let (nav, next) = (&risk.stage.nav, places.get(nearest + 1).unwrap_or(&goal).feet);
        let is_passed =
            start.feet.distance(next) < places[nearest].feet.distance(next) && nav.is_walkable_line(start, next);
        let first = match [0, nearest].map(|index| nav.is_walkable_line(start, places[index].feet)) {
            [true, _] if !is_passed => 0,
            [_, true] => nearest + usize::from(is_passed),
            _ => nearest.saturating_sub(1),
        };
        let vias = places[first..].iter().chain([&goal]).map(|&place| place.whole().into());
        let revision = risk.ground.map_or(0, |ground| ground.revision);
        Some(Self { revision, ..Self::along(nav.route_by(start, vias).ok()?) }).filter(|it| !it.is_barred(risk, 0))
    }

    pub fn along(route: Route) -> Self {
        Self { goal: route.end(), route, ahead: Ahead::Nothing, revision: 0 }
    }

    /// Whether an obstacle has come or gone since it last looked.
    pub fn predates_obstacles_of(&self, ground: &Ground) -> bool {
        self.revision < ground.firm_revision
    }

    pub fn route(&self) -> &Route {
        &self.route
    }

    pub fn is_planned_to_goal(&self) -> bool {
        match &self.ahead {
            Ahead::Nothing | Ahead::NothingButProps => true,
            Ahead::Gateways(_) => false,
            Ahead::Regions(regional) => regional.is_at_goal,
        }
    }

    /// Looks at what has changed since it last did. `passed` gives the last waypoint that the body has passed.
    pub fn invalidation_by(&mut self, ground: &Ground, passed: impl FnOnce() -> usize) -> Option<Invalidation> {
        if matches!(self.ahead, Ahead::Gateways(_)) && self.predates_obstacles_of(ground) {
            return Some(Invalidation::RoughRoute);
        }
        let since = std::mem::replace(&mut self.revision, ground.revision);
        let minds_props = matches!(self.ahead, Ahead::Regions(_) | Ahead::NothingButProps);
        let regional = if let Ahead::Regions(regional) = &mut self.ahead { Some(regional) } else { None };
        if since == ground.revision {
            None
        } else if regional.is_some_and(|regional| !regional.rough.holds_on(ground)) {
            Some(Invalidation::RoughRoute)
        } else {
            is_crossed(ground.holes_since(since).filter(|hole| hole.is_firm || minds_props), self.route.lines(passed()))
                .then_some(Invalidation::Leg)
        }
    }

    /// Drops the detailed route and keeps the rough one, to go on from here. Tells whether there is a rough one.
    pub fn resume_from(&mut self, here: Place) -> bool {
        let Ahead::Regions(regional) = &mut self.ahead else { return false };
        (self.route, regional.is_at_goal) = (Route::starting_at(here), false);
        true
    }

    /// Plans across the area or region at which the route ends, and through the next gateway.
    /// Tells whether it could; if not, no way is left.
    pub fn extend(&mut self, risk: &Risk) -> bool {
        let (nav, here) = (risk.nav, self.route.end());
        let is_outdated = risk.is_obstructed() && self.predates_obstacles_of(risk.ground());
        let exit = match &mut self.ahead {
            Ahead::Nothing | Ahead::NothingButProps => return true,
            Ahead::Gateways(_) if is_outdated => return false,
            Ahead::Gateways(gateways) => gateways.pop(),
            Ahead::Regions(regional) => return regional.add_leg(risk, &mut self.route, self.goal),
        };
        let target = exit.map_or(self.goal.feet.truncate(), |id| {
            grid_level::gateway_point(risk, nav.gateway(id), here.feet, self.goal.feet)
        });
        for point in grid_level::across_area(risk, nav.area(here.area), here.feet.truncate(), target) {
            self.route.walk_to(nav, point);
        }
        match exit {
            Some(id) => self.route.cross(nav, id, target),
            None => {
                self.route.walk_to(nav, target);
                self.ahead = Ahead::Nothing;
            }
        }
        true
    }

    /// The route as it would be if nothing changed on the way.
    pub fn finished(mut self, risk: &Risk) -> Option<Route> {
        while !self.is_planned_to_goal() {
            self.extend(risk).then_some(())?;
        }
        Some(self.route)
    }
}
