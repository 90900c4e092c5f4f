//! A* between gateway midpoints. Its routes are not the shortest, but it is robust where Polyanya fails.

use rustc_hash::FxHashMap;

use super::best_first::BestFirst;
use super::polyanya::Crossings;
use super::stats;
use crate::mesh::{AreaId, GatewayId, NavMesh, Place};

impl NavMesh {
    /// Returns `None` only if no route stays inside the areas that `within` accepts.
    pub(crate) fn crossings_by_centres(
        &self,
        start: Place,
        goal: Place,
        within: &dyn Fn(AreaId) -> bool,
    ) -> Option<Crossings> {
        let mut entries = FxHashMap::<AreaId, (f64, Option<GatewayId>)>::default();
        let mut search = BestFirst::new(&mut entries);
        search.offer(start.area, 0.0, None);
        while let Some((area, so_far_m)) = search.pop() {
            let entry = search.visited()[&area].1;
            if area == goal.area {
                let back = std::iter::successors(entry, |&id| entries[&self.gateway(id).from].1);
                let mut crossings: Crossings = back.map(|id| (id, self.gateway(id).centre())).collect();
                crossings.reverse();
                return Some(crossings);
            }
            let here = entry.map(|id| self.gateway(id)).map_or(start.feet.truncate(), |it| it.arrival(it.centre()));
            stats::spend(self.exits(area).size_hint().0);
            for (id, gateway) in self.exits(area).filter(|(_, it)| within(it.to)) {
                let point = gateway.centre();
                let length_m = so_far_m + here.distance(point) + gateway.length_m(point);
                let estimate_m = || length_m + gateway.arrival(point).distance(goal.feet.truncate());
                search.offer_with_estimate(gateway.to, length_m, Some(id), estimate_m);
            }
        }
        None
    }
}
