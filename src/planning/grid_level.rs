//! The thesis's algorithms 4 and 5: where to pass a gateway, and how to cross an area.

use glam::{DVec2, DVec3};
use petgraph::algo::astar;
use petgraph::graph::{NodeIndex, UnGraph};

use super::Risk;
use super::risk::any_of;
use crate::nav::{Area, Gateway};

/// Algorithm 4: of the points along a gateway but its ends, the one with the least risk-weighted way from `previous` to `goal`.
pub fn gateway_point(risk: &Risk, gateway: &Gateway, previous: DVec3, goal: DVec3) -> DVec2 {
    let floor = risk.stage.nav.area(gateway.from).floor;
    let parts = (gateway.width_m() / risk.settings.grid_m).round().max(2.0);
    let points = (1..parts as usize).map(|part| floor.lift(gateway.ends[0].lerp(gateway.ends[1], part as f64 / parts)));
    let weighed = points
        .map(|point| (risk.meta_weight(risk.at(point)) * (point.distance(goal) + point.distance(previous)), point));
    weighed.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(gateway.centre(), |(_, point)| point.truncate())
}

/// Points with their hit probabilities, joined by weights.
struct Lattice<'a> {
    risk: &'a Risk<'a>,
    graph: UnGraph<(DVec3, f64), f64>,
}

impl<'a> Lattice<'a> {
    /// The grid points within an area, each joined to its eight neighbours.
    fn over(risk: &'a Risk<'a>, area: &Area) -> Self {
        let mut lattice = Self { risk, graph: UnGraph::default() };
        let ((min, max), grid_m) = (area.outline.extent(), risk.settings.grid_m);
        let counts = ((max - min) / grid_m).round().max(DVec2::ONE);
        let first = min.midpoint(max) - (counts - 1.0) * grid_m / 2.0;
        let mut row_before: Vec<Option<NodeIndex>> = Vec::new();
        for y in 0..counts.y as usize {
            let mut row = Vec::new();
            for x in 0..counts.x as usize {
                let point = first + DVec2::new(x as f64, y as f64) * grid_m;
                let node = area.outline.contains(point).then(|| lattice.add(area.floor.lift(point)));
                let earlier = row_before.iter().take(x + 2).skip(x.saturating_sub(1)).chain(row.last());
                for (node, neighbour) in earlier.filter_map(|&neighbour| node.zip(neighbour)) {
                    lattice.join(node, neighbour);
                }
                row.push(node);
            }
            row_before = row;
        }
        lattice
    }

    fn add(&mut self, point: DVec3) -> NodeIndex {
        self.graph.add_node((point, self.risk.at(point)))
    }

    fn join(&mut self, a: NodeIndex, b: NodeIndex) {
        let ((point_a, risk_a), (point_b, risk_b)) = (self.graph[a], self.graph[b]);
        self.graph.add_edge(a, b, point_a.distance(point_b) * self.risk.meta_weight(any_of([risk_a, risk_b])));
    }

    fn nearest(&self, point: DVec3) -> Option<NodeIndex> {
        self.graph
            .node_indices()
            .min_by(|&a, &b| self.graph[a].0.distance(point).total_cmp(&self.graph[b].0.distance(point)))
    }
}

/// Algorithm 5: the grid points to go by between two points of an area; none where the straight way weighs least.
pub fn across_area(risk: &Risk, area: &Area, from: DVec2, to: DVec2) -> Vec<DVec2> {
    let (from, to) = (area.floor.lift(from), area.floor.lift(to));
    let straight = risk.weight(&[from, to], risk.settings.grid_m);
    if straight <= from.distance(to) {
        return Vec::new();
    }
    let mut lattice = Lattice::over(risk, area);
    let (Some(first), Some(last)) = (lattice.nearest(from), lattice.nearest(to)) else { return Vec::new() };
    let (start, goal) = (lattice.add(from), lattice.add(to));
    lattice.join(start, first);
    lattice.join(last, goal);
    let graph = &lattice.graph;
    match astar(graph, start, |node| node == goal, |edge| *edge.weight(), |node| graph[node].0.distance(to)) {
        Some((weight, nodes)) if weight < straight => {
            nodes[1..nodes.len() - 1].iter().map(|&node| graph[node].0.truncate()).collect()
        }
        _ => Vec::new(),
    }
}
