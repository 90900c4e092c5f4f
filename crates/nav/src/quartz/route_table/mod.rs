//! Precomputed routing. Tables give the key points and the corridor of gateways between them, and the funnel algorithm
//! turns that corridor into a route. The tables describe the static level, without obstacles or penalties.

mod corner_offsets;
mod funnel;
mod hubs;
mod next_hop;
mod portals;
mod rows;

use hubs::Hubs;
use next_hop::NextHops;
use portals::Portals;

use super::DynamicNavMesh;
use crate::mesh::Place;
use crate::path::Route;

/// Below this length Polyanya is used instead, because it is quick and key points could add a significant detour.
const SHORT_M: f32 = 45.0;

/// Precomputed hub labels and next-hop tables, which answer long route queries without a search. The routes are close
/// to the shortest, but not exact.
#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub struct RouteTable {
    hubs: Hubs,
    next_hops: NextHops,
    portals: Portals,
}

impl RouteTable {
    /// Builds the tables for a navmesh with no obstacles. Returns `None` if they would be too large.
    pub fn new(ground: &DynamicNavMesh) -> Option<Self> {
        let DynamicNavMesh { nav, quartz, .. } = ground;
        Some(Self { hubs: Hubs::new(quartz)?, next_hops: NextHops::new(nav, quartz)?, portals: Portals::new(nav) })
    }

    /// Looks up a route. `ground` must be the navmesh that the tables were built for. Returns `None` if the goal is
    /// unreachable, or beyond the tables' range of about 4 km.
    pub fn route(&self, ground: &DynamicNavMesh, start: Place, goal: Place) -> Option<Route> {
        let (DynamicNavMesh { nav, quartz, .. }, mut corridor) = (ground, Vec::with_capacity(256));
        let regions = [start, goal].map(|end| quartz.base_region(end.area));
        let is_near = start.feet.distance(goal.feet) < f64::from(SHORT_M);
        if !(is_near
            && self.portals.walk(start.area, start.feet.truncate(), (goal.area, goal.feet.truncate()), &mut corridor))
        {
            let (outs_m, ins_m) = (self.next_hops.lengths_out_m(start), self.next_hops.lengths_in_m(goal));
            let way = (regions[0] != regions[1]).then(|| self.hubs.way(quartz, regions, outs_m, ins_m));
            match way {
                Some(None) => return None,
                Some(Some(way)) if way.length_m > SHORT_M => {
                    self.next_hops.corridor([start.area, goal.area], &way, &mut corridor)
                }
                _ => return nav.shortest_route(start, goal),
            }
        }
        Some(self.portals.funnel_route(nav, start, corridor, goal))
    }
}
