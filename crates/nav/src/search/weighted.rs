//! The cheapest route over ground of differing costs, by a search that can be run a slice at a time.
//!
//! A* runs over points spaced along the gateways. Its route is then pulled taut within ground of one cost, and bent at
//! each border as light is refracted.

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;

use super::QueryFilter;
use super::best_first::{BestFirst, Visited};
use super::cost_field::CostField;
use super::polyanya::Crossings;
use super::straighten::straighten;
use crate::mesh::navmesh::Shortcut;
use crate::mesh::{Gateway, GatewayId, NavMesh, Place};
use crate::path::Route;

const SPACING_M: f64 = 0.8;
const MAX_GAPS: f64 = 10.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Node {
    Start,
    /// One of the points of a gateway.
    On(GatewayId, u8),
    Goal,
}

/// How a [`RouteSearch`] stands.
#[derive(Debug, Clone, PartialEq)]
pub enum SearchStatus {
    /// It needs to run for longer.
    Searching,
    /// The cheapest route.
    Found(Route),
    /// No route leads to the goal. See [`NavMesh::nearest_reachable`].
    NoRoute,
}

/// A search for the cheapest route, which can be spread over several frames. It keeps to the navmesh as that was when it
/// began.
#[doc(alias("sliced_find_path", "time_slicing"))]
pub struct RouteSearch {
    nav: NavMesh,
    filter: QueryFilter,
    field: Option<CostField>,
    ends: [Place; 2],
    search: BestFirst<Node, FxHashMap<Node, (f64, Node)>>,
    status: SearchStatus,
}

fn gap_count(gateway: &Gateway) -> u8 {
    (gateway.width_m() / SPACING_M).ceil().min(MAX_GAPS) as u8
}

fn point_on(gateway: &Gateway, number: u8) -> DVec2 {
    gateway.ends[0].lerp(gateway.ends[1], f64::from(number) / f64::from(gap_count(gateway).max(1)))
}

impl RouteSearch {
    /// Begins a search, and does none of its work yet.
    pub fn new(nav: &NavMesh, start: Place, goal: Place, filter: &QueryFilter) -> Self {
        let mut search = BestFirst::new(FxHashMap::default());
        search.offer(Node::Start, 0.0, Node::Start);
        let ends = [start, goal].map(|end| nav.free_place(end).unwrap_or(end));
        Self { nav: nav.clone(), filter: filter.clone(), field: None, ends, search, status: SearchStatus::Searching }
    }

    /// Adds a cost for each metre walked, given the position of the feet. It is sampled about every 0.4 m. Use it to keep
    /// a route out of somebody's view, or away from danger.
    #[doc(alias("influence_map", "stealth"))]
    pub fn with_cost_field(self, per_m: impl Fn(DVec3) -> f64 + Send + Sync + 'static) -> Self {
        Self { field: Some(CostField::new(per_m)), ..self }
    }

    /// Expands at most `max_nodes` more nodes.
    pub fn run(&mut self, max_nodes: usize) -> SearchStatus {
        let nav = self.nav.clone();
        let by_teleporter = nav.shortcut_to(self.ends[1].feet.truncate());
        for _ in 0..max_nodes {
            if self.status != SearchStatus::Searching {
                break;
            }
            match self.search.pop() {
                None => self.status = SearchStatus::NoRoute,
                Some((Node::Goal, _)) => self.status = SearchStatus::Found(self.route()),
                Some((node, cost)) => self.expand(node, cost, &by_teleporter),
            }
        }
        self.status.clone()
    }

    fn expand(&mut self, node: Node, cost: f64, by_teleporter: &Shortcut) {
        let Self { nav, filter, field, ends: [start, goal], search, .. } = self;
        let (area, here) = match node {
            Node::On(id, number) => (nav.gateway(id).to, nav.gateway(id).arrival(point_on(nav.gateway(id), number))),
            _ => (start.area, start.feet.truncate()),
        };
        let (per_m, target) = (filter.cost_on(nav.area(area)).min(1e9), goal.feet.truncate());
        let least_per_m = filter.costs.iter().fold(1.0_f64, |least, &cost| least.min(cost)).max(0.0);
        let mut extra_to = |point| field.as_mut().map_or(0.0, |field| field.along(nav.area(area), here, point));
        if area == goal.area {
            search.offer(Node::Goal, cost + per_m * here.distance(target) + extra_to(target), node);
        }
        super::stats::spend(nav.exits(area).size_hint().0);
        for (id, gateway) in nav.exits(area).filter(|(_, gateway)| filter.admits(gateway, nav)) {
            for number in 0..=gap_count(gateway) {
                let point = point_on(gateway, number);
                // The hair keeps a route from going to and fro at a point for nothing.
                let cost = cost
                    + per_m * here.distance(point)
                    + gateway.length_m(point) * least_per_m.max(per_m.min(1.0))
                    + 1e-6;
                if cost >= search.visited().cost(Node::On(id, number)) {
                    continue;
                }
                let cost = cost + extra_to(point);
                let left_m =
                    || gateway.arrival(point).distance(target).min(by_teleporter.at_least_m(gateway.arrival(point)));
                search.offer_with_estimate(Node::On(id, number), cost, node, || cost + least_per_m * left_m());
            }
        }
    }

    fn route(&mut self) -> Route {
        let (visited, [start, goal]) = (self.search.visited(), self.ends);
        let back = std::iter::successors(Some(visited[&Node::Goal].1), |node| Some(visited[node].1));
        let crossing = |node| {
            if let Node::On(id, number) = node { Some((id, point_on(self.nav.gateway(id), number))) } else { None }
        };
        let mut crossings: Crossings = back.map_while(crossing).collect();
        crossings.reverse();
        match &mut self.field {
            Some(field) => field.smooth(&self.nav, &self.filter, self.ends, &mut crossings),
            None => crossings = straighten(&self.nav, &self.filter, self.ends, crossings),
        }
        Route::through(&self.nav, start, crossings, goal)
    }
}
