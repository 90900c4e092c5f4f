//! Precomputed routing. Tables give the key points and the corridor of gateways between them, and the funnel algorithm
//! turns that corridor into a route. The tables describe the static level, without obstacles or penalties.

mod all_pairs;
mod corner_offsets;
mod funnel;
mod hubs;
mod labelling;
mod next_hop;
mod portals;
mod rows;
mod turns;
mod views;

use all_pairs::AllPairs;
use hubs::Hubs;
use next_hop::NextHops;
use portals::Portals;

use super::DynamicNavMesh;
use crate::mesh::Place;
use crate::path::Route;

/// On a large level, below this length Polyanya is used instead, because it is quick and key points could add a significant detour.
const SHORT_M: f32 = 45.0;

/// Precomputed tables that answer route queries without a search. On a small level the routes are all but the shortest.
/// On a large one they pass key points, and are a little longer.
#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub struct RouteTable {
    corridors: Corridors,
    portals: Portals,
}

#[derive(Debug, serde::Serialize, serde::Deserialize)]
enum Corridors {
    ByTurns(Box<AllPairs>),
    ByKeyPoints(Box<Hubs>, NextHops),
}

impl RouteTable {
    /// Builds the tables for a navmesh with no obstacles. Returns `None` if they would be too large.
    pub fn new(ground: &DynamicNavMesh) -> Option<Self> {
        let DynamicNavMesh { nav, quartz, .. } = ground;
        let corridors = match AllPairs::new(nav) {
            Some(all_pairs) => Corridors::ByTurns(all_pairs.into()),
            None => Corridors::ByKeyPoints(Hubs::new(quartz)?.into(), NextHops::new(nav, quartz)?),
        };
        Some(Self { corridors, portals: Portals::new(nav) })
    }

    /// Looks up a route. `ground` must be the navmesh that the tables were built for. Returns `None` if the goal is
    /// unreachable, or beyond the tables' range of about 4 km.
    pub fn route(&self, ground: &DynamicNavMesh, start: Place, goal: Place) -> Option<Route> {
        let DynamicNavMesh { nav, quartz, .. } = ground;
        let [from, to] = [start, goal].map(|place| (place.area, place.feet.truncate()));
        let (hubs, next_hops) = match &self.corridors {
            Corridors::ByKeyPoints(hubs, next_hops) => (hubs, next_hops),
            Corridors::ByTurns(all_pairs) => {
                let Some((corridor, crossings)) = all_pairs.corridor(nav, from, to) else {
                    return nav.shortest_route(start, goal);
                };
                return Some(self.portals.funnel_route(nav, start, (&corridor, &crossings), goal, false));
            }
        };
        let (regions, mut corridor) = ([start, goal].map(|end| quartz.base_region(end.area)), Vec::with_capacity(256));
        let is_near = start.feet.distance(goal.feet) < f64::from(SHORT_M);
        if !(is_near && self.portals.walk(from.0, from.1, to, &mut corridor)) {
            let (outs_m, ins_m) = (next_hops.lengths_out_m(start), next_hops.lengths_in_m(goal));
            let way = (regions[0] != regions[1]).then(|| hubs.way(quartz, regions, outs_m, ins_m));
            match way {
                Some(None) => return None,
                Some(Some(way)) if way.length_m > SHORT_M => {
                    next_hops.corridor([start.area, goal.area], &way, &mut corridor)
                }
                _ => return nav.shortest_route(start, goal),
            }
        }
        Some(self.portals.funnel_route(nav, start, (&corridor, &[]), goal, true))
    }
}
