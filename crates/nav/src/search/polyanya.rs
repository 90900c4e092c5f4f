//! Optimal any-angle pathfinding.
//!
//! The search is Polyanya (Cui, Harabor and Grastien, IJCAI 2017): A* whose nodes are intervals of gateways, each
//! visible from a root, which is the last corner turned. This version also handles gateways that are one-way, cost
//! extra or land elsewhere. Where floors overlap, a route may double back at an edge, and its root is then mirrored.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::dominance::Dominance;
use crate::collision::{HalfPlane, nearest_on_segment};
use crate::mesh::navmesh::Shortcut;
use crate::mesh::{AreaId, Gateway, GatewayId, Landing, NavMesh, Place};
use crate::path::{Route, Via};

/// The tolerance for a point to lie on a line or on another point.
const TOUCH_M: f64 = 1e-3;
/// The dominance margins to try. Among slivers, rounding can hide the shortest path after it has pruned all the longer
/// ones, so a failed search is repeated without pruning.
const MARGINS_M: [f64; 2] = [0.05, f64::INFINITY];

pub(crate) type Crossings = Vec<(GatewayId, DVec2)>;

#[derive(Clone, Copy)]
struct Node {
    /// The last point at which the route turned, and the route's length up to it plus gateway costs since.
    root: DVec2,
    length_m: f64,
    area: AreaId,
    /// The gateway by which `area` was entered, and this node's interval on it: right, then left.
    entry: Option<(GatewayId, [DVec2; 2])>,
    view: View,
    parent: u32,
}

#[derive(Clone, Copy)]
enum View {
    /// The root is in an earlier area, and the line of sight has crossed `passed` gateways. Slivers that overlap by
    /// rounding could form a cycle, which meeting `marker` again detects (Brent's method).
    Through { passed: u32, marker: GatewayId },
    /// The root is on this area. A route that leaves the half-plane, if there is one, would not be taut.
    Neighbourhood(Option<HalfPlane>),
}

struct Polyanya<'a> {
    nav: &'a NavMesh,
    goal: DVec2,
    goal_area: AreaId,
    within: &'a dyn Fn(AreaId) -> bool,
    /// Allows turns at any gateway endpoint, because the boundary of the allowed areas has corners that are not marked.
    turns_anywhere: bool,
    by_teleporter: Shortcut<'a>,
    nodes: Vec<Node>,
    /// The open list. Estimates are not negative, so their bit patterns sort in numeric order.
    open: BinaryHeap<(Reverse<u64>, u32)>,
    best_at_corner_m: FxHashMap<u32, f64>,
    best_at_point_m: FxHashMap<(GatewayId, i32), f64>,
    /// For each gateway and root, the intervals already expanded, each with its path length.
    looked_through: FxHashMap<(GatewayId, [u64; 2]), Vec<[f64; 3]>>,
    dominance: Dominance,
}

impl NavMesh {
    /// Joins the shortest routes from `start` through each of `places` in turn. The error is the index of the first
    /// place that is unreachable.
    pub fn route_by(&self, start: Place, places: impl IntoIterator<Item = Via>) -> Result<Route, usize> {
        let mut route = Route::starting_at(start);
        for (index, Via { place, crouches, pause_s }) in places.into_iter().enumerate() {
            route.append(&self.shortest_route(route.end(), place).ok_or(index)?, crouches);
            route.pause(pause_s);
        }
        Ok(route)
    }

    /// Finds the shortest any-angle route, or `None` if the goal is unreachable. If Polyanya fails, it falls back to
    /// [`Self::route_by_centres`].
    #[doc(alias("find_path", "polyanya"))]
    pub fn shortest_route(&self, start: Place, goal: Place) -> Option<Route> {
        if !self.reaches(start.area, goal.area) {
            return None;
        }
        let [first_m, wider_m @ ..] = MARGINS_M;
        self.search(start, goal, first_m).or_else(|| {
            // If obstacles bar every way, a search with less pruning would take seconds to find that out.
            let rough = self.route_by_centres(start, goal)?;
            wider_m.into_iter().find_map(|margin_m| self.search(start, goal, margin_m)).or(Some(rough))
        })
    }

    /// Finds a route through gateway midpoints. It is the fallback for when slivers defeat Polyanya or exhaust its
    /// nodes.
    pub fn route_by_centres(&self, start: Place, goal: Place) -> Option<Route> {
        Some(Route::through(self, start, self.crossings_by_centres(start, goal, &|_| true)?, goal))
    }

    /// Runs Polyanya once, with no fallback. Paths longer than a known one by `margin_m` are pruned, so an infinite
    /// margin disables dominance pruning.
    pub fn search(&self, start: Place, goal: Place, margin_m: f64) -> Option<Route> {
        Some(Route::through(self, start, self.search_within(start, goal, margin_m, None)?, goal))
    }

    /// The gateways and crossing points of the shortest route that stays inside the areas that `within` accepts.
    pub fn crossings_within(&self, start: Place, goal: Place, within: &dyn Fn(AreaId) -> bool) -> Option<Crossings> {
        MARGINS_M.into_iter().find_map(|margin_m| self.search_within(start, goal, margin_m, Some(within)))
    }

    /// The search cost of a path through the given gateway crossings.
    pub(crate) fn length_by_m(&self, start: Place, crossings: &[(GatewayId, DVec2)], goal: Place) -> f64 {
        let (end, length_m) = crossings.iter().fold((start.feet.truncate(), 0.0), |(here, length_m), &(id, point)| {
            (self.gateway(id).arrival(point), length_m + here.distance(point) + self.gateway(id).length_m(point))
        });
        length_m + end.distance(goal.feet.truncate())
    }

    fn search_within(
        &self,
        start: Place,
        goal: Place,
        margin_m: f64,
        within: Option<&dyn Fn(AreaId) -> bool>,
    ) -> Option<Crossings> {
        let mut search = Polyanya {
            nav: self,
            within: within.unwrap_or(&|_| true),
            turns_anywhere: within.is_some() && margin_m.is_infinite(),
            goal: goal.feet.truncate(),
            goal_area: goal.area,
            by_teleporter: self.shortcut_to(goal.feet.truncate()),
            nodes: Vec::new(),
            open: BinaryHeap::new(),
            best_at_corner_m: FxHashMap::default(),
            best_at_point_m: FxHashMap::default(),
            looked_through: FxHashMap::default(),
            dominance: Dominance::new(margin_m),
        };
        search.push(Node {
            root: start.feet.truncate(),
            length_m: 0.0,
            area: start.area,
            entry: None,
            view: View::Neighbourhood(None),
            parent: 0,
        });
        let max_nodes =
            if within.is_some() { 20_000 } else { (100_000 + 100 * self.graph().edge_count()).min(10_000_000) };
        while let Some((_, index)) = search.open.pop().filter(|_| search.nodes.len() < max_nodes) {
            if search.nodes[index as usize].area == goal.area {
                return Some(search.crossings(index));
            }
            search.expand(index);
        }
        None
    }
}

/// The point on a segment that minimises the distance from `from` to `to` by way of it.
pub(crate) fn best_point([a, b]: [DVec2; 2], from: DVec2, to: DVec2) -> DVec2 {
    let along = b - a;
    let (from_off, to_off) = (along.perp_dot(from - a).abs(), along.perp_dot(to - a).abs());
    nearest_on_segment(a, b, if from_off + to_off > 0.0 { from.lerp(to, from_off / (from_off + to_off)) } else { from })
}

fn mirrored(point: DVec2, line: &HalfPlane) -> DVec2 {
    point - 2.0 * line.normal * line.gap_m(point)
}

/// The part of a segment inside `side`.
fn clip([a, b]: [DVec2; 2], side: &HalfPlane) -> Option<[DVec2; 2]> {
    let (gap_a, gap_b) = (side.gap_m(a), side.gap_m(b));
    let keep = |end: DVec2, gap_m: f64| if gap_m <= 0.0 { end } else { a.lerp(b, gap_a / (gap_a - gap_b)) };
    (gap_a.min(gap_b) < -1e-9).then(|| [keep(a, gap_a), keep(b, gap_b)])
}

impl Polyanya<'_> {
    fn push(&mut self, node: Node) {
        if !(self.within)(node.area) {
            return;
        }
        if let Some((id, part)) = node.entry {
            let part = if matches!(node.view, View::Neighbourhood(_)) { [node.root; 2] } else { part };
            if self.dominance.beats(id, self.nav.gateway(id), part, node.root, node.length_m) {
                return;
            }
        }
        let by = match (node.view, node.entry) {
            (View::Through { .. }, Some((_, part))) => best_point(part, node.root, self.goal),
            _ => node.root,
        };
        let shortcut_m =
            if node.area == self.goal_area { f64::INFINITY } else { self.by_teleporter.at_least_m(node.root) };
        let estimate_m = node.length_m + (node.root.distance(by) + by.distance(self.goal)).min(shortcut_m);
        self.open.push((Reverse(estimate_m.to_bits()), self.nodes.len() as u32));
        self.nodes.push(node);
    }

    fn expand(&mut self, index: u32) {
        let node = self.nodes[index as usize];
        super::stats::spend(self.nav.exits(node.area).size_hint().0);
        match (node.view, node.entry) {
            (View::Through { .. }, Some((entry, part))) => {
                let sides = [HalfPlane::left_of(node.root, part[0]), HalfPlane::left_of(part[1], node.root)];
                self.look_through(index, &sides);
                self.turn_back(index, self.nav.gateway(entry), part, &sides);
                let ends = self.nav.gateway(entry).ends;
                for (side, end) in [(0, 0), (1, 1), (0, 1), (1, 0)] {
                    if part[side].distance(ends[end]) < TOUCH_M {
                        self.turn(node.parent, entry, end, sides[side].flipped());
                    }
                }
            }
            (View::Neighbourhood(taut), _) => self.look_around(index, taut),
            (View::Through { .. }, None) => {}
        }
    }

    fn look_through(&mut self, index: u32, sides: &[HalfPlane; 2]) {
        let Node { root, area, .. } = self.nodes[index as usize];
        let is_in_view = |point: DVec2| sides.iter().all(|side| side.gap_m(point) < TOUCH_M);
        for (id, gateway) in self.nav.exits(area) {
            let depth_m = -gateway.near_side().gap_m(root);
            let part = || clip(gateway.ends, &sides[0]).and_then(|part| clip(part, &sides[1]));
            if let Landing::At(_) = gateway.landing {
                if is_in_view(gateway.ends[0]) {
                    self.stop_at(index, id, gateway.ends[0], None);
                }
            } else if depth_m > TOUCH_M {
                if let Some(part) = part() {
                    self.pass(index, root, id, part);
                }
            } else if depth_m > -TOUCH_M {
                // A gateway collinear with the root is entered by turning at its near end.
                let near = usize::from(gateway.ends[1].distance(root) < gateway.ends[0].distance(root));
                let beyond = gateway.near_side().flipped();
                if depth_m > 1e-7 && part().is_some() {
                    self.stop_at(index, id, gateway.ends[near], Some(beyond));
                } else if is_in_view(gateway.ends[near]) {
                    self.turn(index, id, near, beyond);
                }
            }
        }
    }

    /// Expands back across the edge just crossed, onto a floor above or below the previous one.
    fn turn_back(&mut self, index: u32, entry: &Gateway, part: [DVec2; 2], sides: &[HalfPlane; 2]) {
        let Node { root, area, .. } = self.nodes[index as usize];
        let line = entry.near_side();
        for (id, exit) in self.nav.exits(area).filter(|(_, exit)| exit.to != entry.from) {
            // Require a climb or a drop, whose cost stops the root from being mirrored back and forth for ever.
            if entry.action.is_level() && exit.action.is_level() {
                continue;
            }
            let is_same_edge = exit.outward.dot(entry.outward) < -0.99
                && part.iter().all(|&end| exit.near_side().gap_m(end).abs() < 3.0 * TOUCH_M);
            if is_same_edge
                && !matches!(exit.landing, Landing::At(_))
                && line.gap_m(root) < 0.0
                && let Some(shared) = clip(exit.ends, &sides[0]).and_then(|part| clip(part, &sides[1]))
                && shared[0].distance(shared[1]) > TOUCH_M
            {
                self.pass(index, mirrored(root, &line), id, shared);
            }
        }
    }

    fn look_around(&mut self, index: u32, taut: Option<HalfPlane>) {
        let Node { root, area, entry, .. } = self.nodes[index as usize];
        let came_from =
            entry.map(|(id, _)| self.nav.gateway(id)).filter(|entry| entry.is_seam()).map(|entry| entry.from);
        let is_taut = |point: DVec2| taut.is_none_or(|side| side.gap_m(point) < TOUCH_M);
        for (id, gateway) in self.nav.exits(area).filter(|(_, exit)| !(exit.is_seam() && Some(exit.to) == came_from)) {
            if let Landing::At(_) = gateway.landing {
                if is_taut(gateway.ends[0]) {
                    self.stop_at(index, id, gateway.ends[0], None);
                }
            } else if gateway.near_side().gap_m(root) < -TOUCH_M {
                if let Some(part) = taut.map_or(Some(gateway.ends), |side| clip(gateway.ends, &side)) {
                    self.pass(index, root, id, part);
                }
            } else {
                // The root is collinear with the gateway, so enter at the nearest point.
                let point = nearest_on_segment(gateway.ends[0], gateway.ends[1], root);
                let far_end =
                    gateway.ends[usize::from(gateway.ends[1].distance(root) > gateway.ends[0].distance(root))];
                if point.distance(root) > 2.0 * TOUCH_M {
                    if is_taut(point) {
                        self.stop_at(index, id, point, Some(gateway.near_side().flipped()));
                    }
                } else if !gateway.is_seam() || is_taut(far_end) {
                    // Any route further round the corner is taut, even beyond a half turn, as on a staircase.
                    self.stop_at(index, id, point, None);
                }
            }
        }
    }

    /// Whether this interval was already expanded from this root. Where floors overlap a step apart, one line of sight
    /// can reach a gateway through exponentially many sequences of areas. The check runs only once a search is large.
    fn is_repeat(&mut self, id: GatewayId, part: [DVec2; 2], root: DVec2, length_m: f64) -> bool {
        const LARGE_NODES: usize = 3000;
        const SAME_M: f64 = 1e-6;
        if self.nodes.len() < LARGE_NODES {
            return false;
        }
        let [a, b] = part.map(|end| end.distance(self.nav.gateway(id).ends[0]));
        let (mut low, mut high) = (a.min(b), a.max(b));
        let spans = self.looked_through.entry((id, root.to_array().map(f64::to_bits))).or_default();
        if spans
            .iter()
            .any(|&[from, to, at_m]| from <= low + SAME_M && high <= to + SAME_M && at_m <= length_m + TOUCH_M)
        {
            return true;
        }
        spans.retain(|&[from, to, at_m]| {
            let joins = from <= high + SAME_M && low <= to + SAME_M && (at_m - length_m).abs() <= TOUCH_M;
            if joins {
                (low, high) = (low.min(from), high.max(to));
            }
            !joins
        });
        spans.push([low, high, length_m]);
        false
    }

    /// Pushes an observable successor: the interval `part`, seen from the parent's root or its mirror image.
    fn pass(&mut self, parent: u32, root: DVec2, id: GatewayId, part: [DVec2; 2]) {
        let (Node { length_m, view, .. }, gateway) = (self.nodes[parent as usize], self.nav.gateway(id));
        let view = match view {
            View::Through { marker, .. } if marker == id => return,
            View::Through { passed, marker } => {
                View::Through { passed: passed + 1, marker: if passed.is_power_of_two() { id } else { marker } }
            }
            View::Neighbourhood(_) => View::Through { passed: 1, marker: id },
        };
        if self.is_repeat(id, part, root, length_m) {
            return;
        }
        // Skip a dead end unless it contains the goal.
        if gateway.to != self.goal_area && self.nav.exits(gateway.to).all(|(_, exit)| exit.to == gateway.from) {
            return;
        }
        let node =
            Node { root, length_m: length_m + gateway.cost_m, area: gateway.to, entry: Some((id, part)), view, parent };
        self.push(node);
        if gateway.landing == Landing::Inside && !gateway.action.is_level() {
            self.push(Node {
                root: mirrored(root, &gateway.near_side()),
                entry: Some((id, [part[1], part[0]])),
                ..node
            });
        }
    }

    /// Pushes a successor that turns at an endpoint of a gateway, if that is a corner with no shorter known path.
    fn turn(&mut self, parent: u32, id: GatewayId, end: usize, taut: HalfPlane) {
        let (before, gateway) = (&self.nodes[parent as usize], self.nav.gateway(id));
        let Some(corner) = gateway.corners[end] else {
            if self.turns_anywhere {
                self.stop_at(parent, id, gateway.ends[end], Some(taut));
            }
            return;
        };
        let length_m = before.length_m + before.root.distance(gateway.ends[end]);
        let best_m = self.best_at_corner_m.entry(corner).or_insert(length_m);
        *best_m = best_m.min(length_m);
        if length_m <= *best_m + 5.0 * TOUCH_M {
            self.stop_at(parent, id, gateway.ends[end], Some(taut));
        }
    }

    /// Pushes a successor that crosses a gateway at `point`, with the arrival point as its new root.
    fn stop_at(&mut self, parent: u32, id: GatewayId, point: DVec2, taut: Option<HalfPlane>) {
        let (before, gateway) = (&self.nodes[parent as usize], self.nav.gateway(id));
        let root = gateway.arrival(point);
        let length_m = before.length_m + before.root.distance(point) + gateway.length_m(point);
        let key = (id, (point.distance(gateway.ends[0]) / TOUCH_M).round() as i32);
        let best_m = self.best_at_point_m.entry(key).or_insert(f64::INFINITY);
        if length_m < *best_m - 1e-9 {
            *best_m = length_m;
            let view = View::Neighbourhood(taut.filter(|_| gateway.landing == Landing::Edge));
            self.push(Node { root, length_m, area: gateway.to, entry: Some((id, [point; 2])), view, parent });
        }
    }

    /// The point at which the route to a node crosses each gateway, from the start on.
    fn crossings(&self, last: u32) -> Vec<(GatewayId, DVec2)> {
        let (mut crossings, mut target, mut node) = (Vec::new(), self.goal, &self.nodes[last as usize]);
        while let Some((gateway, part)) = node.entry {
            target = best_point(part, node.root, target);
            crossings.push((gateway, target));
            node = &self.nodes[node.parent as usize];
        }
        crossings.reverse();
        crossings
    }
}
