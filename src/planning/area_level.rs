//! The thesis's algorithm 3: the strategic path as a row of areas.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use defilade_nav::agent::body::RUN_MPS;
use defilade_nav::mesh::{Action, AreaId, Gateway, GatewayId};
use glam::DVec3;
use rustc_hash::FxHashMap;

use super::Risk;

/// From one area's centre through the gateway's centre to the other's.
fn centres(risk: &Risk, gateway: &Gateway) -> [DVec3; 4] {
    let (from, to) = (risk.nav.area(gateway.from), risk.nav.area(gateway.to));
    [from.centre(), from.floor.lift(gateway.centre()), to.floor.lift(gateway.arrival(gateway.centre())), to.centre()]
}

impl Risk<'_> {
    /// The total of the hit probabilities that went into the meta-weights of the area route (section 7.5).
    pub(crate) fn by_meta_weights(&self, start: AreaId, goal: AreaId) -> Option<f64> {
        let gateways = corridor(self, start, goal)?.into_iter().map(|id| self.nav.gateway(id));
        let chances = gateways.flat_map(|gateway| {
            let (points, along) =
                (centres(self, gateway), |points: &[DVec3]| self.along_line(points, self.settings.checkpoint_m));
            if gateway.action == Action::Teleport {
                [along(&points[..2]), along(&points[2..])]
            } else {
                [along(&points), 0.0]
            }
        });
        Some(super::risk::any_of(chances))
    }
}

/// The way from centre to centre, lengthened by the risk on it.
fn weight(risk: &Risk, gateway: &Gateway) -> f64 {
    let (points, to) = (centres(risk, gateway), risk.nav.area(gateway.to));
    let weight = |points: &[DVec3]| risk.weight(points, risk.settings.checkpoint_m);
    match gateway.action {
        // The thesis knows only these, and weighs them by distance alone.
        Action::Walk | Action::Jump | Action::Fall if !to.passage.is_low => weight(&points),
        Action::Teleport => weight(&points[..2]) + weight(&points[2..]) + gateway.time_s * RUN_MPS,
        _ => weight(&points) + gateway.time_s * RUN_MPS * risk.meta_weight(risk.at(points[1])),
    }
}

/// The gateways to pass, in order. A* finds the path that the thesis's Dijkstra does, and weighs fewer edges.
pub fn corridor(risk: &Risk, start: AreaId, goal: AreaId) -> Option<Vec<GatewayId>> {
    let (nav, goal_centre) = (risk.nav, risk.nav.area(goal).centre());
    if !nav.reaches(start, goal) {
        return None;
    }
    let shortcut = nav.shortcut_to(goal_centre.truncate());
    let at_least_m = |centre: DVec3| centre.distance(goal_centre).min(shortcut.at_least_m(centre.truncate()));
    // For each area, the least weight so far and the gateway that gives it. Weights are not negative, so their bits sort.
    let mut best = FxHashMap::<AreaId, (f64, Option<GatewayId>)>::from_iter([(start, (0.0, None))]);
    let mut open = BinaryHeap::from([Reverse((0, 0, start))]);
    while let Some(Reverse((_, bits, area))) = open.pop() {
        let (so_far, entry) = best[&area];
        if area == goal {
            let mut gateways: Vec<_> = std::iter::successors(entry, |&id| best[&nav.gateway(id).from].1).collect();
            gateways.reverse();
            return Some(gateways);
        }
        for (id, gateway) in nav.exits(area).filter(|_| bits == so_far.to_bits()) {
            let known = best.get(&gateway.to).map_or(f64::INFINITY, |&(known, _)| known);
            let total = if known > so_far { so_far + weight(risk, gateway) } else { known };
            if total < known {
                best.insert(gateway.to, (total, Some(id)));
                let estimate = total + at_least_m(nav.area(gateway.to).centre());
                open.push(Reverse((estimate.to_bits(), total.to_bits(), gateway.to)));
            }
        }
    }
    None
}
