//! A* over points that are laid on each area when the search first comes to it.
//!
//! An area that no enemy sees has points only on its gateways, and is crossed in one line. Any other also has them
//! along its walls and on a lattice within, each joined to those near it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use defilade_nav::mesh::{AreaId, GatewayId, Place, Shortcut};
use glam::{DVec2, Vec2};
use rustc_hash::FxHashMap;

use super::Stop;
use super::cost::{Penalty, SMOOTH};

const SPACING_M: f64 = 1.0;
/// On gateways between areas that no enemy sees.
const HIDDEN_SPACING_M: f64 = 3.0;
/// An area with room for more lattice points than this gets a wider spacing.
const MAX_POINTS: f64 = 400.0;
/// Points are joined within this many spacings.
const REACH: f64 = 1.5;
/// A step this long across the edge of a shadow is sampled in its middle too.
const MIN_HALVED_M: f64 = 0.8;

#[derive(Debug, Clone, Copy)]
struct Node {
    point: DVec2,
    /// For a metre here; NaN until it is needed.
    penalty: f64,
    cost_m: f64,
    area: AreaId,
    exit: Option<GatewayId>,
    parent: u32,
    /// Whether it is reached through its parent's exit.
    is_beyond_exit: bool,
}

impl Node {
    fn new(area: AreaId, point: DVec2, exit: Option<GatewayId>) -> Self {
        Self { point, penalty: f64::NAN, cost_m: f64::INFINITY, area, exit, parent: 0, is_beyond_exit: false }
    }
}

#[derive(Debug, Clone, Default)]
struct Patch {
    nodes: Range<u32>,
    reach_m: f64,
}

struct OptimalSearch<'a> {
    penalty: &'a Penalty<'a>,
    goal: Place,
    shortcut: Shortcut<'a>,
    nodes: Vec<Node>,
    /// Each node's point from the goal, packed to be scanned quickly; infinite once it is settled.
    points: Vec<Vec2>,
    near: Vec<u32>,

    goal_node: Option<u32>,
    patches: FxHashMap<AreaId, Patch>,
    /// The bits of the estimate, and then the node.
    open: BinaryHeap<Reverse<u64>>,
}

/// Both ends, and points between them no further apart than `spacing_m`.
fn spread(from: DVec2, to: DVec2, spacing_m: f64) -> impl Iterator<Item = DVec2> {
    let parts = (from.distance(to) / spacing_m).ceil();
    (0..=parts as u32).map(move |part| from.lerp(to, f64::from(part) / parts.max(1.0)))
}

impl OptimalSearch<'_> {
    fn lay_patch(&mut self, id: AreaId) -> Patch {
        let (Penalty { nav, exposure, .. }, first) = (self.penalty, self.nodes.len());
        let (outline, is_hidden) = (&nav.area(id).outline, exposure.is_hidden(id));
        let spacing_m = SPACING_M.max((outline.area_m2() / MAX_POINTS).sqrt());
        for (exit, gateway) in nav.exits(id) {
            let is_plain = is_hidden && exposure.is_hidden(gateway.to);
            let [right, left] = gateway.clear_ends();
            let [right, left] = if gateway.width_m() < 0.3 { [gateway.centre(); 2] } else { [right, left] };
            let points = spread(right, left, if is_plain { HIDDEN_SPACING_M } else { spacing_m });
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
        self.points.extend(self.nodes[first..].iter().map(|node| (node.point - self.goal.feet.truncate()).as_vec2()));
        let reach_m = if is_hidden { f64::INFINITY } else { REACH * spacing_m };
        let patch = Patch { nodes: first as u32..self.nodes.len() as u32, reach_m };
        self.patches.insert(id, patch.clone());
        patch
    }

    /// Offers the points near `from` the way to them from there.
    fn spread_from(&mut self, from: Node, parent: u32, is_beyond_exit: bool) {
        let Patch { nodes, reach_m } =
            self.patches.get(&from.area).cloned().unwrap_or_else(|| self.lay_patch(from.area));
        let (goal, came_from) = (self.goal.feet.truncate(), self.nodes[parent as usize].area);
        let is_seam_to = |id, area| {
            let gateway = self.penalty.nav.gateway(id);
            gateway.to == area && gateway.is_seam()
        };
        let (centre, reach_m2, mut count) = ((from.point - goal).as_vec2(), (reach_m * reach_m) as f32, 0);
        self.near.resize(self.near.len().max(nodes.len()), 0);
        let near = &mut self.near[..];
        // Without a branch, since whether a point is near cannot be predicted.
        for (index, point) in nodes.clone().zip(&self.points[nodes.start as usize..]) {
            near[count] = index;
            count += usize::from(point.distance_squared(centre) < reach_m2);
        }
        for &index in &near[..count] {
            let node = &mut self.nodes[index as usize];
            let apart_m2 = node.point.distance_squared(from.point);
            // The same point of the same seam, seen from the other side, has nothing more to offer.
            if is_beyond_exit && apart_m2 < 1e-9 && node.exit.is_some_and(|id| is_seam_to(id, came_from)) {
                self.points[index as usize] = Vec2::INFINITY;
                continue;
            }
            if node.penalty.is_nan() {
                node.penalty = if reach_m.is_infinite() || apart_m2 < 1e-9 {
                    from.penalty
                } else {
                    self.penalty.at(from.area, node.point)
                };
            }
            let (apart_m, least) = (apart_m2.sqrt(), from.penalty.min(node.penalty));
            let mut penalty = from.penalty.midpoint(node.penalty);
            if apart_m > MIN_HALVED_M
                && penalty > SMOOTH * least
                && from.cost_m + apart_m * penalty.midpoint(least) < node.cost_m
            {
                penalty = penalty.midpoint(self.penalty.at(from.area, from.point.midpoint(node.point)));
            }
            let cost_m = from.cost_m + apart_m * penalty;
            if cost_m < node.cost_m {
                *node = Node { cost_m, parent, is_beyond_exit, ..*node };
                let estimate_m = cost_m + node.point.distance(goal).min(self.shortcut.at_least_m(node.point));
                self.open.push(Reverse(u64::from((estimate_m as f32).to_bits()) << 32 | u64::from(index)));
            }
        }
    }

    fn settle(&mut self, index: u32) {
        self.points[index as usize] = Vec2::INFINITY;
        let node = self.nodes[index as usize];
        // Where the toll is even, no way by this point is cheaper than the straight one that is already offered.
        if !self.penalty.exposure.is_hidden(node.area) {
            self.spread_from(node, index, false);
        }
        if let Some(gateway) = node.exit.map(|id| self.penalty.nav.gateway(id)) {
            let (area, point) = (gateway.to, gateway.arrival(node.point));
            let [before, after] = [node.area, area].map(|id| self.penalty.nav.area(id));
            let is_one_floor = gateway.is_seam() && before.floor == after.floor && before.flags == after.flags;
            let penalty = if is_one_floor && !self.penalty.exposure.is_hidden(area) {
                node.penalty
            } else {
                self.penalty.at(area, point)
            };
            let cost_m = node.cost_m + self.penalty.through(gateway, node.point);
            self.spread_from(Node { penalty, cost_m, ..Node::new(area, point, None) }, index, true);
        }
    }

    fn path_to(&self, mut index: u32) -> Vec<Stop> {
        let (nav, mut stops, mut crossing) = (self.penalty.nav, Vec::new(), None);
        loop {
            let node = self.nodes[index as usize];
            stops.push(Stop { crossing, ..Stop::at(nav.place(node.area, node.point)) });
            if index == 0 {
                stops.reverse();
                return stops;
            }
            let parent = self.nodes[node.parent as usize];
            (index, crossing) = (node.parent, parent.exit.filter(|_| node.is_beyond_exit));
            let arrival = crossing.map(|id| nav.place(node.area, nav.gateway(id).arrival(parent.point)));
            stops.extend(arrival.map(Stop::at));
        }
    }
}

/// Every gateway on the way is a crossing, and each other stop is on the area of the one before.
pub fn cheapest(penalty: &Penalty, [start, goal]: [Place; 2]) -> Option<Vec<Stop>> {
    let point = start.feet.truncate();
    let first = Node { penalty: penalty.at(start.area, point), cost_m: 0.0, ..Node::new(start.area, point, None) };
    let mut search = OptimalSearch {
        penalty,
        goal,
        shortcut: penalty.nav.shortcut_to(goal.feet.truncate()),
        nodes: vec![first],
        points: vec![Vec2::INFINITY],
        near: Vec::new(),
        goal_node: None,
        patches: FxHashMap::default(),
        open: BinaryHeap::new(),
    };
    search.spread_from(first, 0, false);
    loop {
        let index = search.open.pop()?.0 as u32;
        if Some(index) == search.goal_node {
            return Some(search.path_to(index));
        } else if search.points[index as usize].is_finite() {
            search.settle(index);
        }
    }
}
