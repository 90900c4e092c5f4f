//! Places the visibility graph's nodes, the paper's qualitative points, from the shape of the navmesh.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{GraphNode, GraphNodeKind, just_within};
use crate::collision::{Polygon, Space};
use crate::mesh::{AreaId, NavMesh, Opening};
use crate::quartz::DynamicNavMesh;

pub fn all(DynamicNavMesh { nav, quartz, .. }: &DynamicNavMesh, space: &Space) -> Vec<GraphNode> {
    let centres = quartz.base_ids().map(|id| GraphNode::new(quartz.node(id, nav), GraphNodeKind::Centre));
    let crossings =
        nav.ground().flat_map(|id| nav.exits(id)).filter(|(_, it)| !it.is_open()).map(|(id, it)| GraphNode {
            gateway: Some(id),
            ..GraphNode::new(just_within(nav, it.from, it.centre()), GraphNodeKind::Crossing)
        });
    let mut points = [corners(nav), openings(nav, space), junctions(nav), centres.chain(crossings).collect()].concat();
    points.retain(|point| nav.is_ground(point.place.area));
    points
}

/// The starting direction and the angle of the sector that a polygon fills at a point on its boundary.
fn sector(outline: &Polygon, point: DVec2) -> (DVec2, f64) {
    const SAME_M: f64 = 2e-3;
    let (vertices, far) = (outline.vertices(), |vertex: &&DVec2| vertex.distance(point) > SAME_M);
    let Some(index) = vertices.iter().position(|vertex| !far(&vertex)) else {
        let nearest = outline.sides().max_by(|a, b| a.gap_m(point).total_cmp(&b.gap_m(point)));
        return (nearest.map_or(DVec2::X, |side| side.normal.perp()), PI);
    };
    let mut others = vertices[index..].iter().chain(&vertices[..index]).filter(far).map(|&vertex| vertex - point);
    let (first, last) = (others.next().unwrap_or(DVec2::X), others.next_back());
    (first.normalize(), last.map_or(0.0, |last| first.angle_to(last).abs()))
}

/// Places a node at each convex obstacle corner, where the floor spans more than 180°.
fn corners(nav: &NavMesh) -> Vec<GraphNode> {
    const OFF_M: [f64; 2] = [0.06, 0.008];
    /// Nodes stand slightly off their corners, so a taut path may appear to cut into the obstacle.
    const LEEWAY_RAD: f64 = 0.1;
    let seams = nav.ground().flat_map(|id| nav.exits(id)).map(|(_, it)| it).filter(|it| it.is_open());
    let mut touches: Vec<(u32, AreaId, DVec2)> =
        seams.flat_map(|it| (0..2).filter_map(move |end| Some((it.corners[end]?, it.from, it.ends[end])))).collect();
    touches.sort_by_key(|&(corner, area, _)| (corner, area));
    touches.dedup_by_key(|&mut (corner, area, _)| (corner, area));
    let corner_node = |around: &[(u32, AreaId, DVec2)]| {
        let (mut open_rad, mut outward) = (0.0, DVec2::ZERO);
        for &(_, area, point) in around {
            let (first, span_rad) = sector(&nav.area(area).outline, point);
            open_rad += span_rad;
            outward += DVec2::from_angle(span_rad / 2.0).rotate(first) * libm::sin(span_rad / 2.0);
        }
        let outward = outward.try_normalize().filter(|_| open_rad > PI + 0.01)?;
        let place = OFF_M.into_iter().find_map(|off_m| {
            let within = |&(_, area, point): &(u32, AreaId, DVec2)| {
                nav.area(area)
                    .outline
                    .contains(point + outward * off_m)
                    .then(|| nav.place(area, point + outward * off_m))
            };
            around.iter().find_map(within)
        })?;
        let bluntness = outward / libm::sin(((open_rad - PI) / 2.0 + LEEWAY_RAD).min(PI / 2.0));
        Some(GraphNode { bluntness, ..GraphNode::new(place, GraphNodeKind::Corner) })
    };
    touches.chunk_by(|a, b| a.0 == b.0).filter_map(corner_node).collect()
}

/// Keeps the highest-scoring candidates such that no two on one storey are within `apart_m`.
fn thinned(mut candidates: Vec<(f64, GraphNode)>, apart_m: f64) -> Vec<GraphNode> {
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut kept = FxHashMap::<[i32; 2], Vec<DVec3>>::default();
    let is_kept = |point: &GraphNode| {
        let (feet, [x, y]) = (point.place.feet, (point.place.feet.truncate() / apart_m).floor().as_ivec2().to_array());
        let mut near = (0..9).filter_map(|cell| kept.get(&[x + cell % 3 - 1, y + cell / 3 - 1])).flatten();
        let is_alone = near.all(|other| other.distance(feet) > apart_m || (other.z - feet.z).abs() > 2.0);
        kept.entry([x, y]).or_default().extend(is_alone.then_some(feet));
        is_alone
    };
    candidates.into_iter().map(|(_, point)| point).filter(is_kept).collect()
}

fn openings(nav: &NavMesh, space: &Space) -> Vec<GraphNode> {
    let areas: Vec<AreaId> = nav.ground().collect();
    let found = areas.par_iter().flat_map_iter(|&id| nav.exits(id)).filter_map(|(_, gateway)| {
        let (kind, area) = match nav.opening(gateway, space)? {
            Opening::Doorway => (GraphNodeKind::Doorway, gateway.to),
            Opening::Window => (GraphNodeKind::Window, gateway.from),
        };
        let is_upright = !nav.area(area).flags.is_low && gateway.width_m() > 0.1;
        is_upright.then(|| (gateway.width_m(), GraphNode::new(just_within(nav, area, gateway.centre()), kind)))
    });
    let (doorways, windows) =
        found.collect::<Vec<_>>().into_iter().partition(|(_, it)| it.kind == GraphNodeKind::Doorway);
    [thinned(doorways, 1.6), thinned(windows, 1.6)].concat()
}

/// Finds junctions by raycasting: the floor extends far in three or more directions, with much nearer walls in between.
fn junctions(nav: &NavMesh) -> Vec<GraphNode> {
    const RAYS: usize = 48;
    const FAR_M: f64 = 30.0;
    const MIN_ARM_M: f64 = 6.0;
    const MIN_M2: f64 = 2.0;
    let areas: Vec<AreaId> = nav.ground().filter(|&id| nav.area(id).outline.area_m2() > MIN_M2).collect();
    let candidates = areas.par_iter().filter_map(|&id| {
        let place = nav.place(id, nav.area(id).outline.centroid());
        let rooms_m: [f64; RAYS] =
            std::array::from_fn(|ray| nav.room_m(place, DVec2::from_angle(TAU * ray as f64 / RAYS as f64) * FAR_M));
        let mut sorted_m = rooms_m;
        sorted_m.sort_by(f64::total_cmp);
        let arm_m = (2.0 * sorted_m[RAYS / 2]).max(MIN_ARM_M);
        // A few short rays indicate a car or a post within one street, and not a wall between two.
        let starts_arm =
            |ray: &usize| rooms_m[*ray] > arm_m && (1..=5).all(|back| rooms_m[(ray + RAYS - back) % RAYS] <= arm_m);
        ((0..RAYS).filter(starts_arm).count() >= 3)
            .then(|| (sorted_m[0], GraphNode::new(place, GraphNodeKind::Junction)))
    });
    thinned(candidates.collect(), 14.0)
}
