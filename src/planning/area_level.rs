//! The thesis's algorithm 3: the strategic path as a row of areas.

use glam::DVec3;
use petgraph::algo::astar;
use petgraph::graph::NodeIndex;

use super::Risk;
use crate::nav::{Action, AreaId, Gateway, GatewayId};
use crate::soldier::body::RUN_MPS;

/// From one area's centre through the gateway's centre to the other's.
fn centres(risk: &Risk, gateway: &Gateway) -> [DVec3; 4] {
    let (from, to) = (risk.stage.nav.area(gateway.from), risk.stage.nav.area(gateway.to));
    [from.centre(), from.floor.lift(gateway.centre()), to.floor.lift(gateway.arrival(gateway.centre())), to.centre()]
}

impl Risk<'_> {
    /// The total of the hit probabilities that went into the meta-weights of the area route (section 7.5).
    pub(crate) fn by_meta_weights(&self, start: AreaId, goal: AreaId) -> Option<f64> {
        let gateways = corridor(self, start, goal)?.into_iter().map(|id| self.stage.nav.gateway(id));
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
    let (points, to) = (centres(risk, gateway), risk.stage.nav.area(gateway.to));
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
    let nav = &risk.stage.nav;
    if !nav.reaches(start, goal) {
        return None;
    }
    let (graph, goal_centre) = (nav.graph(), nav.area(goal).centre());
    let shortcut = nav.shortcut_to(goal_centre.truncate());
    let (_, nodes) = astar(
        graph,
        NodeIndex::new(start.index()),
        |node| node.index() == goal.index(),
        |edge| weight(risk, edge.weight()),
        |node| {
            let centre = graph[node].centre();
            centre.distance(goal_centre).min(shortcut.at_least_m(centre.truncate()))
        },
    )?;
    let lightest = |pair: &[NodeIndex]| {
        let between =
            nav.exits(AreaId(pair[0].index() as u32)).filter(|(_, gateway)| gateway.to.index() == pair[1].index());
        between.min_by(|(_, a), (_, b)| weight(risk, a).total_cmp(&weight(risk, b))).map(|(id, _)| id)
    };
    nodes.windows(2).map(lightest).collect()
}
