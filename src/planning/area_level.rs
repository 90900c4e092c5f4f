//! The thesis's algorithm 3: the strategic path as a row of areas.

use petgraph::algo::astar;
use petgraph::graph::NodeIndex;

use super::Risk;
use crate::nav::{AreaId, Gateway, GatewayId};

/// From one area's centre through the gateway's centre to the other's, lengthened by the risk on the way.
fn weight(risk: &Risk, gateway: &Gateway) -> f64 {
    let (from, to) = (risk.stage.nav.area(gateway.from), risk.stage.nav.area(gateway.to));
    let points = [
        from.centre(),
        from.floor.lift(gateway.centre()),
        to.floor.lift(gateway.arrival(gateway.centre())),
        to.centre(),
    ];
    risk.weight(&points, risk.settings.checkpoint_m)
}

/// The gateways to pass, in order. A* finds the path that the thesis's Dijkstra does, and weighs fewer edges.
pub fn corridor(risk: &Risk, start: AreaId, goal: AreaId) -> Option<Vec<GatewayId>> {
    let nav = &risk.stage.nav;
    if !nav.reaches(start, goal) {
        return None;
    }
    let (graph, goal_centre) = (nav.graph(), nav.area(goal).centre());
    let (_, nodes) = astar(
        graph,
        NodeIndex::new(start.index()),
        |node| node.index() == goal.index(),
        |edge| weight(risk, edge.weight()),
        |node| graph[node].centre().distance(goal_centre),
    )?;
    let lightest = |pair: &[NodeIndex]| {
        let between =
            nav.exits(AreaId(pair[0].index() as u32)).filter(|(_, gateway)| gateway.to.index() == pair[1].index());
        between.min_by(|(_, a), (_, b)| weight(risk, a).total_cmp(&weight(risk, b))).map(|(id, _)| id)
    };
    nodes.windows(2).map(lightest).collect()
}
