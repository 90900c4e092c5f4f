//! Quartz's detailed map: a visibility graph between corners, openings and junctions.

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

/// The maximum edge length. Region centres are close enough together to keep open ground connected.
const REACH_M: f64 = 40.0;

/// The feature of the level that a [`GraphNode`] marks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum GraphNodeKind {
    /// Just off a convex corner of an obstacle.
    Corner,
    /// In a doorway.
    Doorway,
    /// On the floor below a window.
    Window,
    /// Where three or more streets or corridors meet.
    Junction,
    /// The representative point of a base region.
    Centre,
    /// The start of an off-mesh link, or of a portal with an extra cost.
    Crossing,
}

/// A node of the [`VisibilityGraph`].
#[derive(Debug, Clone, Copy)]
pub struct GraphNode {
    /// Its position on the navmesh.
    pub place: Place,
    /// The feature that it marks.
    pub kind: GraphNodeKind,
    /// A path that turns here is taut only if the dot product of this and its unit direction is within ±1.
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

    /// The place from which a path continues after this node, and the cost of any gateway that leads there.
    fn onward(&self, nav: &NavMesh) -> (Place, f64) {
        self.gateway.map(|id| nav.gateway(id)).map_or((self.place, 0.0), |gateway| {
            (just_within(nav, gateway.to, gateway.arrival(gateway.centre())), gateway.length_m(gateway.centre()))
        })
    }
}

/// Nudges a point into an area, because from exactly on an edge nothing along that edge is visible.
fn just_within(nav: &NavMesh, area: AreaId, point: DVec2) -> Place {
    nav.place(area, point.move_towards(nav.area(area).outline.centroid(), 0.002))
}

/// The destination node and the length.
type Edge = (u32, f32);

/// A graph of points on the navmesh, joined where an agent can walk straight between them.
#[doc(alias = "waypoint_graph")]
#[derive(Debug)]
pub struct VisibilityGraph {
    /// The nodes, sorted by area. A node's number is its index here.
    pub points: Vec<GraphNode>,
    first_on_area: Vec<u32>,
    /// The edges of each node, computed on first use. Edges to `Crossing` nodes come last.
    edges: Vec<OnceLock<Box<[Edge]>>>,
}

impl VisibilityGraph {
    /// Places the nodes on the reachable part of the navmesh. Edges are computed on first use.
    pub fn new(ground: &DynamicNavMesh, space: &Space) -> Self {
        let mut points = find::all(ground, space);
        points.sort_by_key(|point| point.place.area);
        let first = |area: usize| points.partition_point(|point| point.place.area.index() < area) as u32;
        let first_on_area = (0..=ground.nav.area_ids().count()).map(first).collect();
        Self { edges: vec![OnceLock::new(); points.len()], first_on_area, points }
    }

    /// The numbers of the nodes on an area.
    #[inline]
    pub fn on(&self, area: AreaId) -> std::ops::Range<u32> {
        self.first_on_area[area.index()]..self.first_on_area[area.index() + 1]
    }

    /// The node with this number.
    #[inline]
    pub fn point(&self, number: u32) -> &GraphNode {
        &self.points[number as usize]
    }

    /// The nodes that can be walked to in a straight line from this one, each with the distance. Edges that could not
    /// be part of a shortest route are left out.
    #[inline]
    pub fn edges(&self, nav: &NavMesh, number: u32) -> &[Edge] {
        self.edges[number as usize].get_or_init(|| self.edges_from(nav, self.point(number)).into())
    }

    /// Finds the visible nodes by expanding a view cone, which narrows at each portal that it passes through.
    fn edges_from(&self, nav: &NavMesh, from: &GraphNode) -> Vec<Edge> {
        /// Overlapping floors a step apart can multiply the cones exponentially.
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
