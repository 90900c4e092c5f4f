//! The route that minimises `time / shortest time + risk × expected hits` over the whole map.
//!
//! A search over a coarse lattice finds which way to go. Its path is then pulled straight, and slid onto the edges of
//! the shadows that it uses.

mod polish;
mod search;
#[cfg(test)]
mod tests;
mod toll;
mod tradeoff;

use glam::DVec2;
pub use tradeoff::Tradeoff;

use self::toll::Toll;
use super::{Exposure, Risk};
use crate::nav::{GatewayId, NavMesh, Place, Route};

/// A point of a path.
#[derive(Debug, Clone, Copy)]
struct Stop {
    place: Place,
    /// The gateway that is taken here, if it is more than walked through. The next stop is where it comes out.
    crossing: Option<GatewayId>,
}

/// One journey, to be planned at any number of weights.
struct Quest<'a> {
    nav: &'a NavMesh,
    exposure: Exposure<'a>,
    ends: [Place; 2],
    shortest: Route,
}

impl<'a> Quest<'a> {
    fn new(risk: &Risk<'a>, start: Place, goal: Place) -> Option<Self> {
        let nav = &risk.stage.nav;
        Some(Self { nav, shortest: nav.shortest_route(start, goal)?, exposure: risk.exposure(), ends: [start, goal] })
    }

    fn toll(&self, risk_vs_time: f64) -> Toll<'_> {
        Toll { nav: self.nav, exposure: &self.exposure, seconds_a_hit: risk_vs_time * self.shortest.nominal_time_s() }
    }

    fn route(&self, risk_vs_time: f64) -> Route {
        let toll = self.toll(risk_vs_time);
        let direct_m = toll.of_route(&self.shortest);
        let is_free = self.shortest.crossings().next().is_none() && direct_m <= self.shortest.length_m() + 1e-6;
        let found = (!is_free).then(|| search::cheapest(&toll, self.ends)).flatten();
        let route = found.map(|stops| self.along(&polish::polished(&toll, stops)));
        let route = route.map(|route| route.crouched_where(|feet| toll.is_for_crouching(feet)));
        route.filter(|route| toll.of_route(route) < direct_m).unwrap_or_else(|| self.shortest.clone())
    }

    fn along(&self, stops: &[Stop]) -> Route {
        /// A turn this near a gateway is made on it, where the route keeps clear of the corner.
        const AT_GATEWAY_M: f64 = 0.06;
        let mut marks: Vec<(DVec2, Option<GatewayId>)> = Vec::new();
        for pair in stops.windows(2) {
            match pair[0].crossing {
                Some(id) => marks.push((pair[0].place.feet.truncate(), Some(id))),
                None => {
                    _ = polish::walk(self.nav, pair[0].place, pair[1].place, |_, [_, to], exit| marks.push((to, exit)))
                }
            }
        }
        let mut route = Route::starting_at(self.ends[0]);
        for (index, &(point, exit)) in marks.iter().enumerate() {
            let mut beside = marks[index.saturating_sub(1)..].iter().take(3);
            match exit {
                Some(id) => route.cross(self.nav, id, point),
                None if beside.any(|(other, exit)| exit.is_some() && other.distance(point) < AT_GATEWAY_M) => {}
                None => route.walk_to(self.nav, point),
            }
        }
        route.walk_to(self.nav, self.ends[1].feet.truncate());
        route
    }
}

pub fn route(risk: &Risk, start: Place, goal: Place) -> Option<Route> {
    Some(Quest::new(risk, start, goal)?.route(risk.settings.risk_vs_time))
}
