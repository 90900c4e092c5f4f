//! A* over the whole visibility graph, which is the baseline that the paper compares Quartz with.

use super::{GraphNode, GraphNodeKind, REACH_M, VisibilityGraph};
use crate::mesh::{AreaId, NavMesh, Place};
use crate::path::Route;
use crate::search::best_first::BestFirst;
use crate::search::node_pool::{NodePool, Step};
use crate::search::stats;

/// The query filter for a search of the visibility graph.
#[doc(alias = "query_filter")]
pub struct Walking<'a> {
    /// Whether to avoid every off-mesh link and every gateway with an extra cost.
    pub only_walks: bool,
    /// The extra cost per metre of an edge that starts on the given area.
    pub penalty: &'a dyn Fn(AreaId) -> f32,
}

impl VisibilityGraph {
    /// The nodes of the cheapest path, in reverse order.
    fn search(
        &self,
        nav: &NavMesh,
        [start, goal]: [Place; 2],
        walking: &Walking,
        best: &mut NodePool,
    ) -> Option<Vec<u32>> {
        let (first, last, target) = (self.points.len() as u32, self.points.len() as u32 + 1, goal.feet.truncate());
        let (origin, shortcut) = (GraphNode::new(start, GraphNodeKind::Centre), nav.shortcut_to(target));
        let from_start = self.edges_from(nav, &origin);
        let mut search = BestFirst::new(best);
        search.offer(first, 0.0, Step::default());
        while let Some((here, so_far_m)) = search.pop() {
            if here == last {
                let before = |&point: &u32| (point != first).then(|| search.visited().step(point).from);
                return Some(std::iter::successors(Some(last), before).filter(|&point| point < first).collect());
            }
            let (point, mut edges) =
                if here == first { (&origin, &from_start[..]) } else { (self.point(here), self.edges(nav, here)) };
            if walking.only_walks {
                edges = &edges[..edges.partition_point(|&(next, _)| self.point(next).gateway.is_none())];
            }
            stats::spend(edges.len());
            let (place, cost_m) = point.onward(nav);
            let weight = 1.0 + (walking.penalty)(place.area);
            let left_m = place.feet.truncate().distance(target);
            let is_last =
                left_m < REACH_M && nav.raycast(place, goal.feet, |id, _| nav.gateway(id).is_open()).is_some();
            for (next, length_m) in edges.iter().copied().chain(is_last.then_some((last, (cost_m + left_m) as f32))) {
                let total_m = so_far_m + length_m * weight;
                search.offer_with_estimate(next, total_m, Step { from: here, ..Step::default() }, || {
                    let at = if next == last { target } else { self.point(next).place.feet.truncate() };
                    total_m + at.distance(target).min(shortcut.at_least_m(at)) as f32
                });
            }
        }
        None
    }

    /// Searches the graph on the navmesh it was `built` for, then fits the route to the carved navmesh `now`, detouring
    /// around small obstacles. Returns `None` if the graph has no path or obstacles have cut it.
    pub fn route(&self, [built, now]: [&NavMesh; 2], [start, goal]: [Place; 2], walking: Walking) -> Option<Route> {
        let ends = [start, goal].map(Place::whole);
        let points = NodePool::with(|pool| self.search(built, ends, &walking, pool))?;
        let mut route = Route::starting_at(now.free_place(start)?);
        for point in points.into_iter().rev().map(|number| self.point(number)) {
            go_to(now, &mut route, point.place)?;
            if let Some(gateway) = point.gateway.map(|id| built.gateway(id)) {
                let mut exits = now.exits(route.end().area);
                let (id, _) = exits.find(|(_, it)| it.to.whole() == gateway.to && it.holds(gateway.centre()))?;
                route.cross(now, id, gateway.centre());
            }
        }
        go_to(now, &mut route, goal).map(|()| route)
    }
}

fn go_to(nav: &NavMesh, route: &mut Route, place: Place) -> Option<()> {
    let (here, place, mut crossings) = (route.end(), nav.free_place(place)?, Vec::new());
    let reached = nav.raycast(here, place.feet, |id, point| {
        crossings.push((id, point));
        true
    });
    if reached.is_none_or(|reached| reached.area != place.area) {
        crossings = nav.crossings_within(here, place, &|_| true)?;
    }
    crossings.into_iter().for_each(|(id, point)| route.cross(nav, id, point));
    route.walk_to(nav, place.feet.truncate());
    Some(())
}
