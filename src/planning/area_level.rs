//! The thesis's algorithm 3: the strategic path as a row of areas.

use defilade_nav::agent::body::RUN_MPS;
use defilade_nav::mesh::{Action, AreaId, Gateway, GatewayId};
use defilade_nav::search::best_first::{BestFirst, Visited};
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
        Action::Walk | Action::Jump | Action::Fall if !to.flags.is_low => weight(&points),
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
    let mut entries = FxHashMap::<AreaId, (f64, Option<GatewayId>)>::default();
    let mut search = BestFirst::new(&mut entries);
    search.offer(start, 0.0, None);
    while let Some((area, so_far)) = search.pop() {
        if area == goal {
            let mut gateways: Vec<_> =
                std::iter::successors(entries[&area].1, |&id| entries[&nav.gateway(id).from].1).collect();
            gateways.reverse();
            return Some(gateways);
        }
        for (id, gateway) in nav.exits(area) {
            // Weighing an edge casts rays, so one that cannot help is skipped.
            if search.visited().cost(gateway.to) > so_far {
                let total = so_far + weight(risk, gateway);
                search.offer_with_estimate(gateway.to, total, Some(id), || {
                    total + at_least_m(nav.area(gateway.to).centre())
                });
            }
        }
    }
    None
}
