//! Whole routes with no search: tables give the key points to go by and the gateways between them, and that corridor is
//! pulled taut. They hold for the level as it was built, with no enemy and no crowd.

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

/// On a way shorter than this, key points could make a notable detour, and the exact search is quick.
const SHORT_M: f32 = 45.0;

#[derive(Debug)]
pub struct RouteTable {
    hubs: Hubs,
    next_hops: NextHops,
    portals: Portals,
}

impl RouteTable {
    /// For ground with no obstacle. `None` if the tables would be too large.
    pub fn new(ground: &DynamicNavMesh) -> Option<Self> {
        let DynamicNavMesh { nav, quartz, .. } = ground;
        Some(Self { hubs: Hubs::new(quartz)?, next_hops: NextHops::new(nav, quartz)?, portals: Portals::new(nav) })
    }

    /// `ground` is what it was made for. `None` where it knows no way, as on one of several kilometres.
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
