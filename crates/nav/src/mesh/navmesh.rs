//! The navmesh graph, with its connectivity and nearest-point queries.

use std::sync::Arc;

use glam::{DVec2, DVec3};
use petgraph::graph::DiGraph;

use super::connectivity::Connectivity;
use super::index::{AreaIndex, SNAP_DOWN_M, SNAP_UP_M};
use super::patch::Patch;
use super::{Area, AreaId, BuildSettings, Gateway, GatewayId, Place, build};
use crate::agent::AgentProfile;
use crate::collision::{Bounds, Mask, Space};
use crate::level::{Level, MoverKind, limits};

/// A navigation mesh: a directed graph of areas joined by gateways.
///
/// Clones are cheap, because they share everything except what obstacles have carved. The spatial and connectivity
/// queries describe the original mesh; use [`Self::free_place`] to resolve a result against obstacles.
#[doc(alias = "navigation_mesh")]
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
#[serde(into = "StoredNavMesh", try_from = "StoredNavMesh")]
pub struct NavMesh {
    settings: Arc<BuildSettings>,
    graph: Arc<DiGraph<Area, Gateway>>,
    pub(super) index: Arc<AreaIndex>,
    /// The gateways out of area `i` have the ids from `first_exit[i]` up to `first_exit[i + 1]`.
    first_exit: Arc<[u32]>,
    connectivity: Arc<Connectivity>,
    is_ground: Arc<[bool]>,
    /// The entrances and the exits of teleporters.
    teleporter_ends: [Arc<[DVec2]>; 2],
    /// The changes made by carving, which `area`, `gateway` and `exits` apply on top of `graph`.
    pub(crate) patch: Patch,
}

/// A navmesh without its obstacles, or what is quick to derive.
#[derive(serde::Serialize, serde::Deserialize)]
struct StoredNavMesh {
    settings: Arc<BuildSettings>,
    areas: Vec<Area>,
    gateways: Vec<Gateway>,
    is_ground: Arc<[bool]>,
}

impl From<NavMesh> for StoredNavMesh {
    fn from(NavMesh { settings, graph, is_ground, .. }: NavMesh) -> Self {
        let (areas, gateways) = (graph.node_weights().cloned().collect(), graph.edge_weights().cloned().collect());
        Self { settings, areas, gateways, is_ground }
    }
}

impl TryFrom<StoredNavMesh> for NavMesh {
    type Error = &'static str;

    fn try_from(StoredNavMesh { settings, areas, gateways, is_ground }: StoredNavMesh) -> Result<Self, Self::Error> {
        let corners = || areas.iter().flat_map(Area::corners);
        // Areas overhang their ledges, so they can reach a little beyond the level's limit.
        let is_sound = corners().all(DVec3::is_finite)
            && Bounds::around(corners()).size().max_element() < 2.0 * limits::EXTENT_M
            && areas.iter().all(|area| area.corners().next().is_some())
            && is_ground.len() == areas.len()
            && gateways.iter().all(|gateway| gateway.from.0.max(gateway.to.0) < areas.len() as u32)
            && gateways.is_sorted_by_key(|gateway| gateway.from);
        if !is_sound {
            return Err("the navmesh is damaged");
        }
        let index = AreaIndex::new(&areas);
        Ok(Self { is_ground, ..Self::indexed(settings, areas, index, gateways.len(), gateways) })
    }
}

/// A lower bound on routes through teleporters, which keeps a search's distance heuristic admissible.
pub struct Shortcut<'a> {
    entrances: &'a [DVec2],
    after_m: f64,
}

impl Shortcut<'_> {
    /// A lower bound on the length of any route from `point` to the goal that uses a teleporter.
    #[inline]
    pub fn at_least_m(&self, point: DVec2) -> f64 {
        self.entrances.iter().map(|entrance| entrance.distance_squared(point)).fold(f64::INFINITY, f64::min).sqrt()
            + self.after_m
    }
}

impl NavMesh {
    /// Builds a level's navmesh for a human. `on_progress` receives the fraction completed, possibly from several
    /// threads.
    pub fn build(level: &Level, on_progress: &(dyn Fn(f64) + Sync)) -> Self {
        Self::build_with(level, BuildSettings::default(), on_progress)
    }

    /// Like [`Self::build`], for any agent, and with surfaces and links of the user's own.
    pub fn build_with(level: &Level, settings: BuildSettings, on_progress: &(dyn Fn(f64) + Sync)) -> Self {
        let (areas, gateways) = build::areas_and_gateways(level, &settings, on_progress);
        Self::of(level, settings, areas, gateways).with_escapes(level)
    }

    /// What it was built with.
    #[inline]
    pub fn settings(&self) -> &BuildSettings {
        &self.settings
    }

    /// The agent that it was built for.
    #[inline]
    pub fn agent(&self) -> &AgentProfile {
        &self.settings.agent
    }

    /// Prepares the teleporter bound for searches towards `goal`.
    pub fn shortcut_to(&self, goal: DVec2) -> Shortcut<'_> {
        Shortcut {
            entrances: &self.teleporter_ends[0],
            after_m: self.teleporter_ends[1].iter().map(|exit| exit.distance(goal)).fold(f64::INFINITY, f64::min),
        }
    }

    /// Whether the area is part of [`Self::ground`].
    #[inline]
    pub fn is_ground(&self, area: AreaId) -> bool {
        self.is_ground[area.index()]
    }

    /// Assembles a navmesh from existing areas and gateways, and computes its corners, index and connectivity.
    pub fn of(level: &Level, settings: BuildSettings, areas: Vec<Area>, mut gateways: Vec<Gateway>) -> Self {
        gateways.sort_by_key(|gateway| gateway.from);
        build::mark_corners(&mut gateways, |it| build::is_seamless(it, &areas));
        let index = AreaIndex::new(&areas);
        Self::indexed(settings.into(), areas, index, gateways.len(), gateways).with_ground(level)
    }

    pub(super) fn with_ground(self, level: &Level) -> Self {
        let spawns = level.spawns().filter_map(|spawn| self.drop_to_floor(level, spawn.origin));
        let spawns: Vec<AreaId> = spawns.map(|place| place.area).collect();
        let is_ground =
            if spawns.is_empty() { vec![true; self.graph.node_count()] } else { self.reached_from(&spawns) };
        Self { is_ground: is_ground.into(), ..self }
    }

    /// The gateways must be sorted by source area, and have their corners. There is room for `gateway_count` of them.
    pub(super) fn indexed(
        settings: Arc<BuildSettings>,
        areas: Vec<Area>,
        index: AreaIndex,
        gateway_count: usize,
        gateways: impl IntoIterator<Item = Gateway>,
    ) -> Self {
        let (mut first_exit, mut heads) = (vec![0; areas.len() + 1], Vec::with_capacity(gateway_count));
        let (mut graph, mut teleporter_ends) =
            (DiGraph::with_capacity(areas.len(), gateway_count), [Vec::new(), Vec::new()]);
        for area in areas {
            graph.add_node(area);
        }
        gateways.into_iter().for_each(|gateway| {
            if gateway.action == super::Action::Teleport {
                teleporter_ends[0].push(gateway.centre());
                teleporter_ends[1].push(gateway.arrival(gateway.centre()));
            }
            first_exit[gateway.from.index() + 1] += 1;
            heads.push(gateway.to.0);
            graph.add_edge(gateway.from.node(), gateway.to.node(), gateway);
        });
        (0..graph.node_count()).for_each(|area| first_exit[area + 1] += first_exit[area]);
        let first_exit: Arc<[u32]> = first_exit.into();
        let connectivity = Arc::new(Connectivity::new(first_exit.clone(), heads));
        let (graph, index, teleporter_ends) = (Arc::new(graph), Arc::new(index), teleporter_ends.map(Arc::from));
        let (is_ground, patch) = Default::default();
        Self { settings, graph, index, first_exit, connectivity, is_ground, teleporter_ends, patch }
    }

    /// The original graph, without carving. Node and edge indices equal area and gateway ids.
    #[inline]
    pub fn graph(&self) -> &DiGraph<Area, Gateway> {
        &self.graph
    }

    /// Looks up an area, or a carved piece of one.
    #[inline]
    pub fn area(&self, id: AreaId) -> &Area {
        id.piece().and_then(|piece| self.patch.pieces(id)?.get(piece)).unwrap_or_else(|| &self.graph[id.node()])
    }

    /// Looks up a gateway, including one created by carving.
    #[inline]
    pub fn gateway(&self, id: GatewayId) -> &Gateway {
        self.patch.gateway(id).unwrap_or_else(|| &self.graph[id.edge()])
    }

    /// The gateways out of an area or piece, after carving. For a carved area, query its [`Self::parts`].
    #[inline]
    pub fn exits(&self, area: AreaId) -> impl Iterator<Item = (GatewayId, &Gateway)> {
        let ids =
            self.patch.exits(area).unwrap_or_else(|| self.first_exit[area.index()]..self.first_exit[area.index() + 1]);
        ids.map(|id| (GatewayId(id), self.gateway(GatewayId(id))))
    }

    /// The original gateways out of an area, ignoring carving.
    pub(crate) fn built_exits(&self, area: AreaId) -> impl Iterator<Item = &Gateway> {
        (self.first_exit[area.index()]..self.first_exit[area.index() + 1]).map(|id| &self.graph[GatewayId(id).edge()])
    }

    /// The original areas that may touch `region`, in order of id.
    #[doc(alias = "query_polygons")]
    #[inline]
    pub fn areas_near(&self, region: &Bounds) -> impl Iterator<Item = AreaId> + use<> {
        self.index.near(region)
    }

    /// A copy with the same areas but only the portals that can be walked upright, on dry land and clear of lift shafts.
    pub fn for_pedestrians(&self, level: &Level) -> Self {
        let is_awkward = |it: super::AreaFlags| it.is_low || it.is_breakable || it.is_afloat || it.is_submerged;
        let mut is_barred: Vec<bool> = self.graph.node_weights().map(|area| is_awkward(area.flags)).collect();
        for lift in level.movers.iter().filter(|mover| mover.kind == MoverKind::Lift) {
            let shaft =
                self.agent().hull().grow(&lift.bounds.swept(lift.travel)).padded(DVec3::new(-0.01, -0.01, 0.01));
            self.index.near(&shaft).for_each(|id| is_barred[id.index()] |= self.area(id).bounds().touches(&shaft));
        }
        self.with_only(level, |it| it.is_seam() && !is_barred[it.from.index()] && !is_barred[it.to.index()])
    }

    /// A copy with the same areas, and only the gateways that `is_kept` accepts.
    pub fn with_only(&self, level: &Level, is_kept: impl Fn(&Gateway) -> bool) -> Self {
        let gateways = self.graph.edge_weights().filter(|it| is_kept(it)).cloned().collect();
        Self::of(level, self.settings().clone(), self.graph.node_weights().cloned().collect(), gateways)
    }

    /// The same navmesh, with the [`Self::ground`] of one that has the same areas.
    pub fn with_ground_of(self, other: &Self) -> Self {
        Self { is_ground: other.is_ground.clone(), ..self }
    }

    /// The total area of [`Self::ground`], measured in XY.
    pub fn ground_m2(&self) -> f64 {
        self.ground().map(|id| self.area(id).outline.area_m2()).sum()
    }

    /// The ids of all original areas, including unreachable ones.
    #[inline]
    pub fn area_ids(&self) -> impl Iterator<Item = AreaId> + use<> {
        (0..self.graph.node_count() as u32).map(AreaId)
    }

    /// The areas of [`Self::ground`] that may lie within `range_m` of a point along each axis.
    #[inline]
    pub fn ground_near(&self, point: DVec3, range_m: f64) -> impl Iterator<Item = AreaId> + '_ {
        self.index.near(&Bounds::around([point]).padded(DVec3::splat(range_m))).filter(|id| self.is_ground[id.index()])
    }

    /// The areas that are reachable from a spawn, or all areas if no spawn is on the navmesh.
    #[inline]
    pub fn ground(&self) -> impl Iterator<Item = AreaId> + '_ {
        self.area_ids().filter(|id| self.is_ground[id.index()])
    }

    /// The strongly connected component of [`Self::ground`] with the largest floor area.
    pub fn largest_component(&self) -> impl Iterator<Item = AreaId> + '_ {
        let component = &self.connectivity.component;
        let mut sizes_m2 = vec![0.0; component.len()];
        self.ground().for_each(|id| sizes_m2[component[id.index()] as usize] += self.area(id).outline.area_m2());
        let largest = (0..sizes_m2.len()).max_by(|&a, &b| f64::total_cmp(&sizes_m2[a], &sizes_m2[b]));
        self.ground().filter(move |id| Some(component[id.index()] as usize) == largest)
    }

    /// For each area, whether it is reachable from any of `starts`.
    pub fn reached_from(&self, starts: &[AreaId]) -> Vec<bool> {
        self.connectivity.reached_from(starts, None)
    }

    /// Whether two areas are in the same strongly connected component.
    #[inline]
    pub fn are_joined(&self, a: AreaId, b: AreaId) -> bool {
        self.connectivity.component[a.index()] == self.connectivity.component[b.index()]
    }

    /// Whether a route exists from one area to another, ignoring obstacles. Between components this searches the graph.
    #[inline]
    pub fn reaches(&self, from: AreaId, to: AreaId) -> bool {
        self.are_joined(from, to) || self.connectivity.reached_from(&[from], Some(to))[to.index()]
    }

    /// Projects an XY position onto an area's floor, without checking that the area contains it.
    #[inline]
    pub fn place(&self, area: AreaId, point: DVec2) -> Place {
        Place { area, feet: self.area(area).floor.lift(point) }
    }

    /// The place on an area that is closest to `point` in XY.
    #[doc(alias = "closest_point_on_poly")]
    #[inline]
    pub fn nearest_on(&self, area: AreaId, point: DVec3) -> Place {
        self.place(area, self.area(area).outline.nearest(point.truncate()))
    }

    /// The nearest place within 1 m sideways, 0.6 m up or 2 m down.
    #[doc(alias("find_nearest_poly", "project_point"))]
    #[inline]
    pub fn snap(&self, point: DVec3) -> Option<Place> {
        self.index.snap(point, |id| self.area(id), |_| true)
    }

    /// The nearest place in any direction, if there is one within `range_m`.
    #[doc(alias("find_nearest_poly", "sample_position"))]
    pub fn nearest(&self, point: DVec3, range_m: f64) -> Option<Place> {
        let near = self.index.touching(&Bounds::around([point]).padded(DVec3::splat(range_m)));
        let places = near.flat_map(|id| self.parts(id)).map(|id| self.nearest_on(id, point));
        places
            .filter(|it| it.feet.distance(point) <= range_m)
            .min_by_key(|it| it.feet.distance_squared(point).to_bits())
    }

    /// Like [`Self::snap`], but never snaps through a solid or out of one.
    pub fn snap_within(&self, space: &Space, point: DVec3) -> Option<Place> {
        // Cast rays above step height, because the point may be slightly under the floor or beside a kerb.
        let lift = DVec3::Z * (SNAP_UP_M + 0.02);
        let is_clear = |from, to| space.is_clear(from, to, Mask::BODY);
        self.index.snap(
            point,
            |id| self.area(id),
            |place| {
                let (low, high) = (point + DVec3::Z * 0.01, point + lift);
                // A floor with no thickness has no inside for such a point to be in.
                let is_under_a_ceiling =
                    space.first_hit(low, high, Mask::BODY).is_some_and(|hit| !space.brush(hit.brush).is_sheet())
                        && is_clear(low, low);
                is_clear(if is_under_a_ceiling { low } else { high }, place.feet + lift)
            },
        )
    }

    /// The place on the floor beneath an entity's origin.
    pub fn drop_to_floor(&self, level: &Level, origin: DVec3) -> Option<Place> {
        let bottom = origin.with_z(level.space.bounds().min.z.min(origin.z) - 1.0);
        let floor = origin.lerp(bottom, level.space.first_hit(origin, bottom, Mask::BODY).map_or(0.0, |hit| hit.enter));
        // An origin may overhang the edge that its agent stands on.
        let snap = |point| self.snap_within(&level.space, point);
        snap(floor).filter(|_| origin.z - floor.z < SNAP_DOWN_M).or_else(|| snap(origin)).or_else(|| snap(floor))
    }
}
