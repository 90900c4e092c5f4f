//! The thesis's algorithms 4 and 5: where to pass a gateway, and how to cross an area.

use defilade_nav::mesh::{Area, Gateway};
use glam::{DMat2, DVec2, DVec3, IVec2};
use petgraph::algo::astar;
use petgraph::graph::{NodeIndex, UnGraph};
use rustc_hash::FxHashMap;

use super::Risk;
use super::risk::any_of;

/// Algorithm 4: of the points along a gateway, the one with the least risk-weighted way from `previous` to `goal`.
///
/// The thesis leaves out the two ends, which touch the walls. These gateways already stop half a body short of them.
pub fn gateway_point(risk: &Risk, gateway: &Gateway, previous: DVec3, goal: DVec3) -> DVec2 {
    let floor = risk.nav.area(gateway.from).floor;
    let parts = (gateway.width_m() / risk.settings.grid_m).round().max(2.0);
    let points =
        (0..=parts as usize).map(|part| floor.lift(gateway.ends[0].lerp(gateway.ends[1], part as f64 / parts)));
    let weighed = points
        .map(|point| (risk.meta_weight(risk.at(point)) * (point.distance(goal) + point.distance(previous)), point));
    weighed.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(gateway.centre(), |(_, point)| point.truncate())
}

/// Grid points with their hit probabilities, joined by weights.
type Lattice = UnGraph<(DVec3, f64), f64>;

/// The grid points within an area, each joined to its eight neighbours, with `from` and `to` among them.
///
/// The grid is laid along the line between the two. Laid along the map's axes, it would make an exposed
/// straight way into a longer zigzag.
fn lattice(risk: &Risk, area: &Area, from: DVec2, to: DVec2) -> (Lattice, Option<[NodeIndex; 2]>) {
    let steps = (from.distance(to) / risk.settings.grid_m).round();
    let axes = DMat2::from_cols((to - from) / steps, (to - from).normalize().perp() * risk.settings.grid_m);
    let in_cells = area.outline.vertices().iter().map(|&vertex| axes.inverse() * (vertex - from));
    let (min, max) = in_cells.fold((DVec2::ZERO, DVec2::ZERO), |(min, max), cell| (min.min(cell), max.max(cell)));
    let (min, max) = (min.floor().as_ivec2(), max.ceil().as_ivec2());
    let (mut graph, mut nodes) = (Lattice::default(), FxHashMap::default());
    for cell in (min.y..=max.y).flat_map(|y| (min.x..=max.x).map(move |x| IVec2::new(x, y))) {
        let point = from + axes * cell.as_dvec2();
        if area.outline.nearest(point).distance(point) > 1e-3 {
            continue;
        }
        let (point, hit_probability) = (area.floor.lift(point), risk.at(area.floor.lift(point)));
        let node = graph.add_node((point, hit_probability));
        nodes.insert(cell, node);
        for &neighbour in
            [(-1, 0), (-1, -1), (0, -1), (1, -1)].iter().filter_map(|&step| nodes.get(&(cell + IVec2::from(step))))
        {
            let (other, other_probability) = graph[neighbour];
            graph.add_edge(
                node,
                neighbour,
                point.distance(other) * risk.meta_weight(any_of([hit_probability, other_probability])),
            );
        }
    }
    let ends =
        nodes.get(&IVec2::ZERO).zip(nodes.get(&IVec2::new(steps as i32, 0))).map(|(&start, &goal)| [start, goal]);
    (graph, ends)
}

/// Algorithm 5: the grid points to go by between two points of an area; none where the straight way weighs least.
pub fn across_area(risk: &Risk, area: &Area, from: DVec2, to: DVec2) -> Vec<DVec2> {
    let ends = [from, to].map(|end| area.floor.lift(end));
    let straight = risk.weight(&ends, risk.settings.grid_m);
    if straight <= ends[0].distance(ends[1]) || from.distance(to) < risk.settings.grid_m {
        return Vec::new();
    }
    let (graph, Some([start, goal])) = lattice(risk, area, from, to) else { return Vec::new() };
    // petgraph requires exactly zero at the goal, which lies a rounding error from `to`.
    let at_least_m = |node: NodeIndex| if node == goal { 0.0 } else { graph[node].0.distance(ends[1]) };
    match astar(&graph, start, |node| node == goal, |edge| *edge.weight(), at_least_m) {
        Some((weight, nodes)) if weight < straight => {
            nodes[1..nodes.len() - 1].iter().map(|&node| graph[node].0.truncate()).collect()
        }
        _ => Vec::new(),
    }
}
