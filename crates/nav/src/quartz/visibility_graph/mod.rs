//! Quartz's detailed map: qualitative points, and the visibility graph between them.

mod find;
mod flat;

use std::sync::OnceLock;

pub use flat::Walking;
use glam::DVec2;
use serde::Serialize;

use super::DynamicNavMesh;
use crate::collision::{Space, nearest_on_segment};
use crate::math::square;
use crate::mesh::{AreaId, GatewayId, NavMesh, Place};

/// No edge is longer. Regions' nodes are near enough together to join up open ground.
const REACH_M: f64 = 40.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum GraphNodeKind {
    /// Just off a corner that sticks out.
    Corner,
    Doorway,
    /// On the floor beneath one.
    Window,
    /// Where three or more ways meet.
    Junction,
    /// A base region's node.
    Centre,
    /// Where a body jumps, drops, stoops or is carried.
    Crossing,
}

#[derive(Debug, Clone, Copy)]
pub struct GraphNode {
    pub place: Place,
    pub kind: GraphNodeKind,
    /// A way that turns here is taut only if its direction's product with this is at most 1 in size.
    bluntness: DVec2,
    gateway: Option<GatewayId>,
}

impl GraphNode {
    fn new(place: Place, kind: GraphNodeKind) -> Self {
        Self { place, kind, bluntness: DVec2::ZERO, gateway: None }
    }

    fn is_grazed_by(&self, way: DVec2) -> bool {
        square(self.bluntness.dot(way)) <= way.length_squared()
    }

    /// Where a body goes on from, and what getting there costs.
    fn onward(&self, nav: &NavMesh) -> (Place, f64) {
        self.gateway.map(|id| nav.gateway(id)).map_or((self.place, 0.0), |gateway| {
            (just_within(nav, gateway.to, gateway.arrival(gateway.centre())), gateway.length_m(gateway.centre()))
        })
    }
}

/// From a point on an area's edge, nothing along that edge could be seen.
fn just_within(nav: &NavMesh, area: AreaId, point: DVec2) -> Place {
    nav.place(area, point.move_towards(nav.area(area).outline.centroid(), 0.002))
}

/// The point at the far end, and the length.
type Edge = (u32, f32);

#[derive(Debug)]
pub struct VisibilityGraph {
    /// Sorted by area.
    pub points: Vec<GraphNode>,
    first_on_area: Vec<u32>,
    /// Each point's, with those to crossings last. They are made when first asked for.
    edges: Vec<OnceLock<Box<[Edge]>>>,
}

impl VisibilityGraph {
    pub fn new(ground: &DynamicNavMesh, space: &Space) -> Self {
        let mut points = find::all(ground, space);
        points.sort_by_key(|point| point.place.area);
        let first = |area: usize| points.partition_point(|point| point.place.area.index() < area) as u32;
        let first_on_area = (0..=ground.nav.area_ids().count()).map(first).collect();
        Self { edges: vec![OnceLock::new(); points.len()], first_on_area, points }
    }

    /// The numbers of the points on an area.
    pub fn on(&self, area: AreaId) -> std::ops::Range<u32> {
        self.first_on_area[area.index()]..self.first_on_area[area.index() + 1]
    }

    pub fn point(&self, number: u32) -> &GraphNode {
        &self.points[number as usize]
    }

    /// The points that can be walked straight to from one, on a way that could be part of a shortest route.
    pub fn edges(&self, nav: &NavMesh, number: u32) -> &[Edge] {
        self.edges[number as usize].get_or_init(|| self.edges_from(nav, self.point(number)).into())
    }

    /// A cone of view is narrowed at each seam that it goes through.
    fn edges_from(&self, nav: &NavMesh, from: &GraphNode) -> Vec<Edge> {
        /// Floors that lie a step apart over each other can double the cones again and again.
        const MAX_CONES: usize = 20_000;
        let ((root, cost_m), mut edges) = (from.onward(nav), Vec::new());
        let (eye, mut cones) = (root.feet.truncate(), vec![(root.area, None::<[DVec2; 2]>)]);
        for _ in 0..MAX_CONES {
            let Some((area, cone)) = cones.pop() else { break };
            for (number, point) in self.on(area).map(|number| (number, self.point(number))) {
                let way = point.place.feet.truncate() - eye;
                let is_in_view =
                    cone.is_none_or(|[right, left]| right.perp_dot(way) >= 0.0 && way.perp_dot(left) >= 0.0);
                if is_in_view && way.length() <= REACH_M && from.is_grazed_by(way) && point.is_grazed_by(way) {
                    edges.push((number, (way.length() + cost_m) as f32));
                }
            }
            for (_, seam) in nav.exits(area).filter(|(_, it)| it.is_open() && it.outward.dot(it.ends[0] - eye) > 1e-9) {
                let [mut right, mut left] = seam.ends.map(|end| end - eye);
                let is_near = nearest_on_segment(right, left, DVec2::ZERO).length_squared() < REACH_M * REACH_M;
                if let Some([outer_right, outer_left]) = cone {
                    right = if outer_right.perp_dot(right) > 0.0 { right } else { outer_right };
                    left = if left.perp_dot(outer_left) > 0.0 { left } else { outer_left };
                }
                if is_near && right.perp_dot(left) > 1e-9 {
                    cones.push((seam.to, Some([right, left])));
                }
            }
        }
        edges.sort_unstable_by_key(|&(number, _)| (self.point(number).gateway.is_some(), number));
        edges.dedup_by_key(|(number, _)| *number);
        edges
    }
}
