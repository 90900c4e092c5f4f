//! The route that minimises `time / shortest time + risk × expected hits` over the whole map.
//!
//! A search over a coarse lattice finds which way to go. Its path is then pulled straight, and slid onto the edges of
//! the shadows that it uses. Last, the route is refined by the forecast itself.

mod cost;
mod polish;
mod refine;
mod search;
#[cfg(test)]
mod tests;
mod tradeoff;

use cost::Penalty;
use defilade_nav::mesh::{GatewayId, NavMesh, Place};
use defilade_nav::path::Route;
use glam::DVec2;
pub use tradeoff::Tradeoff;

use super::{Exposure, Risk};

/// A point of a path.
#[derive(Debug, Clone, Copy)]
struct Stop {
    place: Place,
    /// The gateway that is taken here, if it is more than walked through. The next stop is where it comes out.
    crossing: Option<GatewayId>,
    pause_s: f64,
}

impl Stop {
    fn at(place: Place) -> Self {
        Self { place, crossing: None, pause_s: 0.0 }
    }
}

/// One journey, to be planned at any number of weights.
struct Quest<'a> {
    risk: Risk<'a>,
    nav: &'a NavMesh,
    exposure: Exposure<'a>,
    ends: [Place; 2],
    shortest: Route,
}

impl<'a> Quest<'a> {
    fn new(risk: &Risk<'a>, start: Place, goal: Place) -> Option<Self> {
        let (nav, [start, goal]) = (risk.nav, risk.free_ends(start, goal)?);
        Some(Self {
            risk: *risk,
            nav,
            shortest: nav.shortest_route(start, goal)?,
            exposure: risk.exposure(),
            ends: [start, goal],
        })
    }

    fn penalty(&self, risk_vs_time: f64) -> Penalty<'_> {
        Penalty {
            nav: self.nav,
            exposure: &self.exposure,
            seconds_a_hit: risk_vs_time * self.shortest.nominal_time_s(),
        }
    }

    /// The cheapest path by the toll; `None` if the shortest route is free of it.
    fn path(&self, penalty: &Penalty) -> Option<Vec<Stop>> {
        let is_free = self.shortest.crossings().next().is_none()
            && penalty.of_route(&self.shortest) <= self.shortest.length_m() + 1e-6;
        if is_free { None } else { Some(polish::polished(penalty, search::cheapest(penalty, self.ends)?)) }
    }

    fn route(&self, risk_vs_time: f64, refinements: u32) -> Route {
        let penalty = self.penalty(risk_vs_time);
        let Some(stops) = self.path(&penalty) else { return self.shortest.clone() };
        let route = self.along(&penalty, &stops);
        if refinements > 0 && risk_vs_time > 0.0 {
            self.refined(risk_vs_time, stops, route, refinements)
        } else if penalty.of_route(&route) < penalty.of_route(&self.shortest) {
            route
        } else {
            self.shortest.clone()
        }
    }

    fn along(&self, penalty: &Penalty, stops: &[Stop]) -> Route {
        /// A turn this near a gateway is made on it, where the route keeps clear of the corner.
        const AT_GATEWAY_M: f64 = 0.06;
        let mut marks: Vec<(DVec2, Option<GatewayId>, f64)> = Vec::new();
        for pair in stops.windows(2) {
            let mark = |_, [_, to]: [DVec2; 2], exit| marks.push((to, exit, 0.0));
            match pair[0].crossing {
                Some(id) => marks.push((pair[0].place.feet.truncate(), Some(id), 0.0)),
                None => _ = polish::walk(self.nav, pair[0].place, pair[1].place, mark),
            }
            marks.last_mut().into_iter().for_each(|(.., pause_s)| *pause_s += pair[1].pause_s);
        }
        let mut route = Route::starting_at(self.ends[0]);
        for (index, &(point, exit, pause_s)) in marks.iter().enumerate() {
            let mut beside = marks[index.saturating_sub(1)..].iter().take(3);
            match exit {
                Some(id) => route.cross(self.nav, id, point),
                None if beside.any(|(other, exit, _)| exit.is_some() && other.distance(point) < AT_GATEWAY_M) => {}
                None => route.walk_to(self.nav, point),
            }
            route.pause(pause_s);
        }
        route.walk_to(self.nav, self.ends[1].feet.truncate());
        route.crouched_where(|feet| penalty.is_for_crouching(feet))
    }
}

pub fn route(risk: &Risk, start: Place, goal: Place) -> Option<Route> {
    Some(Quest::new(risk, start, goal)?.route(risk.settings.risk_vs_time, risk.settings.refinements))
}
