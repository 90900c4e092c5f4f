//! The planners, and a route that is planned as it is travelled.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Risk, area_level, grid_level};
use crate::nav::{GatewayId, Place, RoughRoute, Route};

/// A way of choosing a route.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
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
    /// Nearly the shortest route, by a hierarchy of regions and a leg at a time; ignores enemies
    Quartz,
}

impl Planner {
    pub(crate) const ALL: [Self; 5] = [Self::Shortest, Self::Area, Self::Grid, Self::Optimal, Self::Quartz];

    /// The whole route, or `None` where no way leads to the goal.
    pub fn plan(self, risk: &Risk, start: Place, goal: Place) -> Option<Route> {
        Some(Journey::begin(self, risk, start, goal)?.finished(risk))
    }
}

impl fmt::Display for Planner {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&format!("{self:?}").to_lowercase())
    }
}

/// A route as far as it has been planned. Grid and Quartz add each area's or region's part on entering it.
#[derive(Debug, Clone, Serialize)]
pub struct Journey {
    route: Route,
    goal: Place,
    /// `None` once the route reaches the goal.
    ahead: Option<Ahead>,
}

#[derive(Debug, Clone, Serialize)]
enum Ahead {
    /// Those still to plan through, the last first.
    Gateways(Vec<GatewayId>),
    Regions(Box<RoughRoute>),
}

impl Journey {
    pub fn begin(planner: Planner, risk: &Risk, start: Place, goal: Place) -> Option<Self> {
        let nav = &risk.stage.nav;
        let (route, ahead) = match planner {
            Planner::Shortest => (nav.shortest_route(start, goal)?, None),
            Planner::Optimal => (super::optimal::route(risk, start, goal)?, None),
            Planner::Area => {
                let centres = area_level::corridor(risk, start.area, goal.area)?
                    .into_iter()
                    .map(|id| (id, nav.gateway(id).centre()));
                (Route::through(nav, start, centres, goal), None)
            }
            Planner::Quartz => (
                Route::starting_at(start),
                Some(Ahead::Regions(risk.stage.quartz().rough_route(nav, start, goal)?.into())),
            ),
            Planner::Grid => (
                Route::starting_at(start),
                Some(Ahead::Gateways(area_level::corridor(risk, start.area, goal.area)?.into_iter().rev().collect())),
            ),
        };
        Some(Self { route, goal, ahead })
    }

    pub fn along(route: Route) -> Self {
        Self { goal: route.end(), route, ahead: None }
    }

    pub fn route(&self) -> &Route {
        &self.route
    }

    pub fn is_planned_to_goal(&self) -> bool {
        self.ahead.is_none()
    }

    /// Plans across the area or region at which the route ends, and through the next gateway.
    pub fn extend(&mut self, risk: &Risk) {
        let (nav, here) = (&risk.stage.nav, self.route.end());
        let exit = match &mut self.ahead {
            None => return,
            Some(Ahead::Gateways(gateways)) => gateways.pop(),
            Some(Ahead::Regions(rough)) => {
                if rough.add_leg(risk.stage.quartz(), nav, &mut self.route) {
                    self.ahead = None;
                }
                return;
            }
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
                self.ahead = None;
            }
        }
    }

    /// The route as it would be if nothing changed on the way.
    pub fn finished(mut self, risk: &Risk) -> Route {
        while !self.is_planned_to_goal() {
            self.extend(risk);
        }
        self.route
    }
}
