//! The planners, and a route that is planned as it is travelled.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::regional::Regional;
use super::{Risk, area_level, grid_level};
use crate::nav::{GatewayId, Ground, Place, Route, Walking, is_crossed};

/// A way of choosing a route.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, schemars::JsonSchema)]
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
        Journey::begin(self, risk, start, goal)?.finished(risk)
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
pub enum Upset {
    /// An obstacle lies across the part that is planned in detail.
    Leg,
    /// A region further on can no longer be crossed as it was.
    RoughRoute,
}

impl Journey {
    /// The planners that know only the level as it was built hand over to `quartz` where an obstacle bars their route.
    pub fn begin(planner: Planner, risk: &Risk, start: Place, goal: Place) -> Option<Self> {
        let (nav, revision) = (&risk.stage.nav, risk.ground.map_or(0, |ground| ground.revision));
        let (route, ahead) = match planner {
            Planner::Shortest => (nav.shortest_route(start, goal)?, Ahead::Nothing),
            Planner::Optimal => (super::optimal::route(risk, start, goal)?, Ahead::Nothing),
            Planner::Area => {
                let centres = area_level::corridor(risk, start.area, goal.area)?
                    .into_iter()
                    .map(|id| (id, nav.gateway(id).centre()));
                (Route::through(nav, start, centres, goal), Ahead::Nothing)
            }
            Planner::Quartz => {
                return Self::by_tables(risk, start, goal).or_else(|| Self::by_regions(risk, start, goal));
            }
            Planner::Flat => {
                let Ground { nav: now, quartz, .. } = risk.ground();
                let toll = |area| risk.crowding.map_or(0.0, |crowding| crowding.toll(quartz.base_region(area)));
                match risk.stage.landmarks().route(
                    [nav, now],
                    [start, goal],
                    Walking { only_walks: risk.crowding.is_some(), toll: &toll },
                ) {
                    Some(route) => (route, Ahead::Nothing),
                    None => return Self::by_regions(risk, start, goal),
                }
            }
            // It would find out only on entering the area where its way is barred.
            Planner::Grid if Self::has_firm_holes(risk) && Self::by_regions(risk, start, goal).is_none() => {
                return None;
            }
            Planner::Grid => (
                Route::starting_at(start),
                Ahead::Gateways(area_level::corridor(risk, start.area, goal.area)?.into_iter().rev().collect()),
            ),
        };
        let journey = Self { route, goal, ahead, revision };
        if planner != Planner::Flat && journey.is_barred(risk, 0) {
            Self::by_regions(risk, start, goal)
        } else {
            Some(journey)
        }
    }

    /// `None` if there are enemies or a crowd to weigh, or anything lies across what the tables give.
    fn by_tables(risk: &Risk, start: Place, goal: Place) -> Option<Self> {
        let is_wary = risk.enemies().next().is_some() && risk.settings.risk_vs_time > 0.0;
        let express = (!is_wary && risk.crowding.is_none()).then(|| risk.stage.express())??;
        let [start, goal] = [start, goal].map(Place::whole);
        let route = express.route(risk.stage.ground(), start, goal)?;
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

    fn has_firm_holes(risk: &Risk) -> bool {
        risk.ground.is_some_and(|ground| ground.holes_since(0).any(|hole| hole.is_firm))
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
        let is_passed = start.feet.distance(next) < places[nearest].feet.distance(next) && nav.is_straight(start, next);
        let first = match [0, nearest].map(|index| nav.is_straight(start, places[index].feet)) {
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
    pub fn upset_by(&mut self, ground: &Ground, passed: impl FnOnce() -> usize) -> Option<Upset> {
        let since = std::mem::replace(&mut self.revision, ground.revision);
        let minds_props = matches!(self.ahead, Ahead::Regions(_) | Ahead::NothingButProps);
        let regional = if let Ahead::Regions(regional) = &mut self.ahead { Some(regional) } else { None };
        if since == ground.revision {
            None
        } else if regional.is_some_and(|regional| !regional.rough.holds_on(ground)) {
            Some(Upset::RoughRoute)
        } else {
            is_crossed(ground.holes_since(since).filter(|hole| hole.is_firm || minds_props), self.route.lines(passed()))
                .then_some(Upset::Leg)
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
        let (nav, here, passed) = (&risk.stage.nav, self.route.end(), self.route.points().len().saturating_sub(2));
        let exit = match &mut self.ahead {
            Ahead::Nothing | Ahead::NothingButProps => return true,
            Ahead::Gateways(gateways) => gateways.pop(),
            Ahead::Regions(regional) => return regional.add_leg(risk, &mut self.route, self.goal),
        };
        let before = risk.ground.map(|_| self.route.clone());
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
        let Some(before) = before.filter(|_| self.is_barred(risk, passed)) else { return true };
        self.route = before;
        let Some(rest) = Self::by_regions(risk, here, self.goal) else { return false };
        if matches!(rest.ahead, Ahead::Nothing) {
            self.route.append(&rest.route, false);
        }
        self.ahead = rest.ahead;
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
