//! A* over points that are laid on each area when the search first comes to it.
//!
//! An area that no enemy sees has points only on its gateways, and is crossed in one line. Any other also has them
//! along its walls and on a lattice within, each joined to those near it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use glam::DVec2;

use super::Stop;
use super::toll::{SMOOTH, Toll};
use crate::nav::{AreaId, GatewayId, Place, Shortcut};

const SPACING_M: f64 = 1.0;
/// On gateways between areas that no enemy sees.
const HIDDEN_SPACING_M: f64 = 3.0;
/// An area with room for more lattice points than this gets a wider spacing.
const MOST_POINTS: f64 = 400.0;
/// Points are joined within this many spacings.
const REACH: f64 = 1.6;

#[derive(Debug, Clone, Copy)]
struct Node {
    point: DVec2,
    /// For a metre here; NaN until it is needed.
    toll: f64,
    cost_m: f64,
    area: AreaId,
    exit: Option<GatewayId>,
    parent: u32,
    /// Whether it is reached through its parent's exit.
    is_beyond_exit: bool,
    is_settled: bool,
}

impl Node {
    fn new(area: AreaId, point: DVec2, exit: Option<GatewayId>) -> Self {
        Self {
            point,
            toll: f64::NAN,
            cost_m: f64::INFINITY,
            area,
            exit,
            parent: 0,
            is_beyond_exit: false,
            is_settled: false,
        }
    }
}

#[derive(Debug, Clone, Default)]
struct Patch {
    nodes: Range<u32>,
    reach_m: f64,
}

struct Search<'a> {
    toll: &'a Toll<'a>,
    goal: Place,
    shortcut: Shortcut<'a>,
    nodes: Vec<Node>,
    goal_node: Option<u32>,
    patches: rustc_hash::FxHashMap<AreaId, Patch>,
    /// The bits of the estimate, and then the node.
    open: BinaryHeap<Reverse<u64>>,
}

/// Both ends, and points between them no further apart than `spacing_m`.
fn spread(from: DVec2, to: DVec2, spacing_m: f64) -> impl Iterator<Item = DVec2> {
    let parts = (from.distance(to) / spacing_m).ceil();
    (0..=parts as u32).map(move |part| from.lerp(to, f64::from(part) / parts.max(1.0)))
}

impl Search<'_> {
    fn lay_patch(&mut self, id: AreaId) -> Patch {
        let (Toll { nav, exposure, .. }, first) = (self.toll, self.nodes.len());
        let (outline, is_hidden) = (&nav.area(id).outline, exposure.is_hidden(id));
        let spacing_m = SPACING_M.max((outline.area_m2() / MOST_POINTS).sqrt());
        for (exit, gateway) in nav.exits(id) {
            let is_plain = is_hidden && exposure.is_hidden(gateway.to);
            let points = spread(gateway.ends[0], gateway.ends[1], if is_plain { HIDDEN_SPACING_M } else { spacing_m });
            self.nodes.extend(points.map(|point| Node::new(id, point, Some(exit))));
        }
        if !is_hidden {
            // Shadows cling to walls, so the outline has points of its own.
            for point in outline.edges().flat_map(|(from, to)| spread(from, to, spacing_m).skip(1)) {
                if self.nodes[first..].iter().all(|node| node.point.distance_squared(point) > 0.1 * spacing_m) {
                    self.nodes.push(Node::new(id, point, None));
                }
            }
            let ((min, max), sides) = (outline.extent(), outline.sides().collect::<smallvec::SmallVec<[_; 8]>>());
            let rows = spread(min, min.with_y(max.y), spacing_m);
            let lattice = rows.flat_map(|row| spread(row, row.with_x(max.x), spacing_m));
            let within = lattice.filter(|&point| sides.iter().all(|side| side.gap_m(point) < -0.3 * spacing_m));
            self.nodes.extend(within.map(|point| Node::new(id, point, None)));
        }
        if id == self.goal.area {
            self.goal_node = Some(self.nodes.len() as u32);
            self.nodes.push(Node::new(id, self.goal.feet.truncate(), None));
        }
        let reach_m = if is_hidden { f64::INFINITY } else { REACH * spacing_m };
        let patch = Patch { nodes: first as u32..self.nodes.len() as u32, reach_m };
        self.patches.insert(id, patch.clone());
        patch
    }

    /// Offers the points near `from` the way to them from there.
    fn spread_from(&mut self, from: Node, parent: u32, is_beyond_exit: bool) {
        let Patch { nodes, reach_m } =
            self.patches.get(&from.area).cloned().unwrap_or_else(|| self.lay_patch(from.area));
        let goal = self.goal.feet.truncate();
        for index in nodes {
            let node = &mut self.nodes[index as usize];
            let apart_m2 = node.point.distance_squared(from.point);
            if apart_m2 > reach_m * reach_m || node.is_settled {
                continue;
            }
            if node.toll.is_nan() {
                let is_even = reach_m.is_infinite() || apart_m2 < 1e-9;
                node.toll = if is_even { from.toll } else { self.toll.at(from.area, node.point) };
            }
            let (apart_m, least) = (apart_m2.sqrt(), from.toll.min(node.toll));
            let mut toll = from.toll.midpoint(node.toll);
            if toll > SMOOTH * least && from.cost_m + apart_m * toll.midpoint(least) < node.cost_m {
                toll = toll.midpoint(self.toll.at(from.area, from.point.midpoint(node.point)));
            }
            let cost_m = from.cost_m + apart_m * toll;
            if cost_m < node.cost_m {
                *node = Node { cost_m, parent, is_beyond_exit, ..*node };
                let estimate_m = cost_m + node.point.distance(goal).min(self.shortcut.at_least_m(node.point));
                self.open.push(Reverse(u64::from((estimate_m as f32).to_bits()) << 32 | u64::from(index)));
            }
        }
    }

    fn settle(&mut self, index: u32) {
        self.nodes[index as usize].is_settled = true;
        let node = self.nodes[index as usize];
        // Where the toll is even, no way by this point is cheaper than the straight one that is already offered.
        if !self.toll.exposure.is_hidden(node.area) {
            self.spread_from(node, index, false);
        }
        if let Some(gateway) = node.exit.map(|id| self.toll.nav.gateway(id)) {
            let (area, point) = (gateway.to, gateway.arrival(node.point));
            let (toll, cost_m) = (self.toll.at(area, point), node.cost_m + self.toll.through(gateway, node.point));
            self.spread_from(Node { toll, cost_m, ..Node::new(area, point, None) }, index, true);
        }
    }

    fn path_to(&self, mut index: u32) -> Vec<Stop> {
        let (nav, mut stops, mut crossing) = (self.toll.nav, Vec::new(), None);
        loop {
            let node = self.nodes[index as usize];
            stops.push(Stop { place: nav.place(node.area, node.point), crossing });
            if index == 0 {
                stops.reverse();
                return stops;
            }
            let parent = self.nodes[node.parent as usize];
            (index, crossing) = (node.parent, parent.exit.filter(|_| node.is_beyond_exit));
            let arrival = crossing.map(|id| nav.place(node.area, nav.gateway(id).arrival(parent.point)));
            stops.extend(arrival.map(|place| Stop { place, crossing: None }));
        }
    }
}

/// Every gateway on the way is a crossing, and each other stop is on the area of the one before.
pub fn cheapest(toll: &Toll, [start, goal]: [Place; 2]) -> Option<Vec<Stop>> {
    let point = start.feet.truncate();
    let first = Node { toll: toll.at(start.area, point), cost_m: 0.0, ..Node::new(start.area, point, None) };
    let mut search = Search {
        toll,
        goal,
        shortcut: toll.nav.shortcut_to(goal.feet.truncate()),
        nodes: vec![first],
        goal_node: None,
        patches: Default::default(),
        open: BinaryHeap::new(),
    };
    search.spread_from(first, 0, false);
    loop {
        let index = search.open.pop()?.0 as u32;
        if Some(index) == search.goal_node {
            return Some(search.path_to(index));
        } else if !search.nodes[index as usize].is_settled {
            search.settle(index);
        }
    }
}
