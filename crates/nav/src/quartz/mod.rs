//! Ting and Zhou's Quartz: regions within regions, each of which knows how to cross it.
//!
//! The paper's QuartzPath climbs from both ends to their common parent and goes by the regions' centres, which
//! detours. Here it climbs in the same way, but goes by *key points* on the regions' borders.

mod borders;
mod cells;
mod dynamic_navmesh;
mod hierarchy;
mod legs;
mod repair;
mod rough;
mod route_table;
mod visibility_graph;

use std::sync::Arc;

pub use dynamic_navmesh::{DynamicNavMesh, is_crossed};
pub use legs::{LegEnd, RoughRoute};
use repair::Repairs;
pub use rough::Penalties;
pub use route_table::RouteTable;
pub use visibility_graph::{GraphNode, GraphNodeKind, VisibilityGraph, Walking};

use crate::mesh::{AreaId, Buildings, Gateway, NavMesh, Place};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct RegionId(pub u32);

impl RegionId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
struct KeyId(u32);

/// A point at which one base region is left for another.
#[derive(Debug, Clone, Copy, PartialEq)]
struct KeyPoint {
    /// On whole areas, since pieces come and go.
    before: Place,
    after: Place,
    /// From the one to the other.
    length_m: f32,
    from: RegionId,
    to: RegionId,
}

#[derive(Debug, Clone, Default)]
struct Region {
    parent: Option<RegionId>,
    /// None for a base region, and otherwise two to four that are adjacent.
    children: Vec<RegionId>,
    /// Both in order.
    entries: Vec<KeyId>,
    exits: Vec<KeyId>,
    /// For each entry, the length from it to beyond each exit, without leaving the region.
    lengths_m: Vec<f32>,
}

impl Region {
    /// The exits that an entry leads to, each with the length.
    fn ways_from(&self, entry: KeyId) -> impl Iterator<Item = (KeyId, f32)> + '_ {
        let row = self.entries.binary_search(&entry).map_or(&[][..], |row| &self.lengths_m[row * self.exits.len()..]);
        self.exits.iter().copied().zip(row.iter().copied())
    }
}

/// Clones share all but their repairs.
#[derive(Debug, Clone)]
pub struct Quartz {
    /// Each area's base region.
    base: Arc<[RegionId]>,
    /// Each base region's areas, its seed first.
    cells: Arc<[Vec<AreaId>]>,
    /// Every region comes after its children.
    regions: Arc<Vec<Region>>,
    keys: Arc<Vec<KeyPoint>>,
    repairs: Repairs,
}

impl Quartz {
    pub fn new(nav: &NavMesh, buildings: &Buildings) -> Self {
        let (base, seeds) = cells::voronoi(nav, buildings);
        let mut cells: Vec<Vec<AreaId>> = seeds.iter().map(|&seed| vec![seed]).collect();
        for (area, region) in nav.area_ids().zip(&base).filter(|(area, region)| seeds[region.index()] != *area) {
            cells[region.index()].push(area);
        }
        let (regions, keys, repairs) = Default::default();
        let mut quartz = Self { base: base.into(), cells: cells.into(), regions, keys, repairs };
        quartz.keys = Arc::new(quartz.key_points(nav));
        quartz.regions = Arc::new(quartz.base_regions(nav));
        quartz.add_parents(seeds.iter().map(|&seed| buildings.indoors(seed)).collect());
        quartz
    }

    pub fn base_region(&self, area: AreaId) -> RegionId {
        self.base[area.index()]
    }

    pub fn base_ids(&self) -> impl ExactSizeIterator<Item = RegionId> + use<> {
        (0..self.cells.len() as u32).map(RegionId)
    }

    pub fn areas(&self, base: RegionId) -> &[AreaId] {
        &self.cells[base.index()]
    }

    /// The point that stands for a base region: the paper's region node.
    pub fn node(&self, base: RegionId, nav: &NavMesh) -> Place {
        nav.place(self.areas(base)[0], nav.area(self.areas(base)[0]).outline.centroid())
    }

    /// The base regions into which one is left, some more than once.
    pub fn beside(&self, base: RegionId) -> impl Iterator<Item = RegionId> + '_ {
        self.region(base).exits.iter().map(|&exit| self.key(exit).to)
    }

    /// Every region comes after its children.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = RegionId> + use<> {
        (0..self.regions.len() as u32).map(RegionId)
    }

    pub fn children(&self, id: RegionId) -> &[RegionId] {
        &self.regions[id.index()].children
    }

    /// Whether any obstacle has changed a region since it was built.
    pub fn has_repairs(&self) -> bool {
        !self.repairs.regions.is_empty() || !self.repairs.opened.is_empty()
    }

    /// A region and all that it lies in, from the smallest.
    pub fn lineage(&self, id: RegionId) -> impl Iterator<Item = RegionId> + '_ {
        std::iter::successors(Some(id), |&id| self.regions[id.index()].parent)
    }

    fn region(&self, id: RegionId) -> &Region {
        self.repairs.regions.get(&id).map_or_else(|| &self.regions[id.index()], Arc::as_ref)
    }

    fn key(&self, id: KeyId) -> &KeyPoint {
        self.repairs.keys.get(&id).unwrap_or_else(|| &self.keys[id.0 as usize])
    }

    fn key_point(&self, nav: &NavMesh, gateway: &Gateway, point: glam::DVec2) -> KeyPoint {
        KeyPoint {
            before: nav.place(gateway.from.whole(), point),
            after: nav.place(gateway.to.whole(), gateway.arrival(point)),
            length_m: gateway.length_m(point) as f32,
            from: self.base_region(gateway.from),
            to: self.base_region(gateway.to),
        }
    }
}
