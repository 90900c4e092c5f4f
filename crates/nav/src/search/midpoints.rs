//! A* between gateway midpoints. Its routes are not the shortest, but it is robust where Polyanya fails.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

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
        let (mut entered, target) = (FxHashMap::<AreaId, Option<GatewayId>>::default(), goal.feet.truncate());
        let mut open = BinaryHeap::from([Reverse((0, 0, start.area, None))]);
        while let Some(Reverse((_, bits, area, entry))) = open.pop() {
            if entered.contains_key(&area) {
                continue;
            }
            entered.insert(area, entry);
            if area == goal.area {
                let back = std::iter::successors(entry, |&id| entered[&self.gateway(id).from]);
                let mut crossings: Crossings = back.map(|id| (id, self.gateway(id).centre())).collect();
                crossings.reverse();
                return Some(crossings);
            }
            let here = entry.map(|id| self.gateway(id)).map_or(start.feet.truncate(), |it| it.arrival(it.centre()));
            stats::spend(self.exits(area).size_hint().0);
            for (id, gateway) in self.exits(area).filter(|(_, it)| within(it.to) && !entered.contains_key(&it.to)) {
                let point = gateway.centre();
                let length_m = f64::from_bits(bits) + here.distance(point) + gateway.length_m(point);
                let estimate_m = length_m + gateway.arrival(point).distance(target);
                open.push(Reverse((estimate_m.to_bits(), length_m.to_bits(), gateway.to, Some(id))));
            }
        }
        None
    }
}
