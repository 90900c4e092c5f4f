//! Where a route may go, and what the ground costs.

use glam::DVec3;
use rustc_hash::FxHashSet;

use super::{RouteSearch, SearchStatus};
use crate::mesh::{Action, Area, AreaId, Gateway, NavMesh, Place, Sampler};
use crate::path::Route;

/// The gateways and the ground that a query may use. The default allows all, at a cost of 1 a metre.
#[doc(alias("dtQueryFilter", "area_cost", "area_mask"))]
#[derive(Debug, Clone, Default, PartialEq)]
pub struct QueryFilter {
    /// What a metre costs on each of the navmesh's [`surfaces`](crate::mesh::BuildSettings::surfaces), in their order.
    /// A cost is above 0, and an infinite one keeps routes off that surface. Any other ground costs 1.
    pub costs: Vec<f64>,
    /// The actions that a route may not take.
    pub avoided: Vec<Action>,
}

impl QueryFilter {
    /// What a metre costs on an area.
    #[inline]
    pub fn cost_on(&self, area: &Area) -> f64 {
        area.flags.surface.and_then(|surface| self.costs.get(usize::from(surface))).map_or(1.0, |cost| cost.max(0.0))
    }

    /// Whether a route may take a gateway.
    pub fn admits(&self, gateway: &Gateway, nav: &NavMesh) -> bool {
        let [from, to] = [gateway.from, gateway.to].map(|id| nav.area(id));
        let (before, after) = (from.flags, to.flags);
        let is_taken = |&action: &Action| {
            action == gateway.action
                || match action {
                    Action::Crouch => after.is_low && !before.is_low,
                    Action::Door => after.door.is_some() && after.door != before.door,
                    Action::Break => after.is_breakable && !before.is_breakable,
                    Action::Swim => after.is_afloat && !before.is_afloat,
                    _ => false,
                }
        };
        // One who starts on forbidden ground may cross it to get off.
        !self.avoided.iter().any(is_taken) && (self.cost_on(to).is_finite() || before.surface == after.surface)
    }
}

impl Sampler {
    /// Samples all that a route from `start` can lead to, round any obstacles.
    #[doc(alias = "random_reachable_point")]
    pub fn reachable(nav: &NavMesh, start: Place, filter: &QueryFilter) -> Self {
        Self::new(nav, nav.reachable_areas(start, filter).into_iter())
    }
}

impl NavMesh {
    /// The cheapest route that the filter allows. With the default filter it is exact. Otherwise the search tries points up
    /// to a metre apart on each gateway, and so may settle on the dearer of two ways that cost nearly the same.
    #[doc(alias = "find_path")]
    pub fn cheapest_route(&self, start: Place, goal: Place, filter: &QueryFilter) -> Option<Route> {
        if *filter == QueryFilter::default() {
            return self.shortest_route(start, goal);
        }
        let mut search = self.reaches(start.area, goal.area).then(|| RouteSearch::new(self, start, goal, filter))?;
        match search.run(usize::MAX) {
            SearchStatus::Found(route) => Some(route),
            _ => None,
        }
    }

    /// The areas, or carved pieces of them, that a route from `start` can lead to.
    pub fn reachable_areas(&self, start: Place, filter: &QueryFilter) -> Vec<AreaId> {
        let first = self.free_place(start).unwrap_or(start).area;
        let (mut areas, mut known) = (vec![first], FxHashSet::from_iter([first]));
        for index in 0.. {
            let Some(&area) = areas.get(index) else { break };
            let onward = self.exits(area).filter(|(_, gateway)| filter.admits(gateway, self));
            areas.extend(onward.map(|(_, gateway)| gateway.to).filter(|&to| known.insert(to)));
        }
        areas
    }

    /// The place nearest to `point` that a route from `start` can lead to. The route to it is a partial path.
    #[doc(alias = "partial_path")]
    pub fn nearest_reachable(&self, start: Place, point: DVec3, filter: &QueryFilter) -> Place {
        let places = self.reachable_areas(start, filter).into_iter().map(|id| self.nearest_on(id, point));
        let nearest = places.min_by_key(|place| place.feet.distance_squared(point).to_bits()).unwrap_or(start);
        // Just inside the area, as routes keep off its very edge.
        let inward = self.area(nearest.area).outline.centroid();
        self.place(nearest.area, nearest.feet.truncate().move_towards(inward, crate::path::CLEARANCE_M))
    }
}
