//! Hierarchical pathfinding after Ting and Zhou's Quartz: nested regions, each with a table of its crossing distances.
//!
//! The paper's QuartzPath ascends from both ends to their common ancestor and routes through region centres, which
//! causes detours. This version ascends in the same way, but routes through *key points* on the region borders, like
//! the entrances of HPA*.

mod abstract_search;
mod borders;
mod cells;
mod dynamic_navmesh;
mod hierarchy;
mod legs;
mod repair;
mod route_table;
mod visibility_graph;

use std::sync::Arc;

pub use abstract_search::Penalties;
pub use dynamic_navmesh::{DynamicNavMesh, is_crossed};
pub use legs::{LegEnd, RoughRoute};
use repair::Repairs;
pub use route_table::RouteTable;
pub use visibility_graph::{GraphNode, GraphNodeKind, VisibilityGraph, Walking};

use crate::mesh::{AreaId, Buildings, Gateway, NavMesh, Place};

/// Identifies a region at any level of a [`Quartz`] hierarchy. Base regions have the lowest ids.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
// The empty description keeps this Rust-specific text out of published schemas.
#[cfg_attr(feature = "schemars", schemars(description = ""))]
pub struct RegionId(pub u32);

impl RegionId {
    /// The index into per-region tables.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
struct KeyId(u32);

/// A directed crossing from one base region into another.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
struct KeyPoint {
    /// The places on each side. They refer to original areas, because carved pieces come and go.
    before: Place,
    after: Place,
    /// The cost from `before` to `after`.
    length_m: f32,
    from: RegionId,
    to: RegionId,
}

#[derive(Debug, Clone, Default, serde::Serialize, serde::Deserialize)]
struct Region {
    parent: Option<RegionId>,
    /// Empty for a base region, and otherwise two to four adjacent regions.
    children: Vec<RegionId>,
    /// The key points into the region. This list and `exits` are sorted.
    entries: Vec<KeyId>,
    exits: Vec<KeyId>,
    /// The distance within the region from each entry (row) to the far side of each exit (column).
    lengths_m: Vec<f32>,
}

impl Region {
    /// Each exit, with its distance from `entry`.
    fn ways_from(&self, entry: KeyId) -> impl Iterator<Item = (KeyId, f32)> + '_ {
        let row = self.entries.binary_search(&entry).map_or(&[][..], |row| &self.lengths_m[row * self.exits.len()..]);
        self.exits.iter().copied().zip(row.iter().copied())
    }
}

/// The region hierarchy over a navmesh. Its leaves, the base regions, are groups of areas.
///
/// Clones share everything except the repairs made for obstacles.
#[doc(alias("hierarchy", "hpa"))]
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct Quartz {
    /// Each area's base region.
    base: Arc<[RegionId]>,
    /// Each base region's areas, its seed first.
    cells: Arc<[Vec<AreaId>]>,
    /// Every region comes after its children.
    regions: Arc<Vec<Region>>,
    keys: Arc<Vec<KeyPoint>>,
    #[serde(skip)]
    repairs: Repairs,
}

impl Quartz {
    /// Partitions the navmesh into base regions, and builds the hierarchy and its distance tables.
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

    /// The base region that contains an area or a carved piece of it.
    #[inline]
    pub fn base_region(&self, area: AreaId) -> RegionId {
        self.base[area.index()]
    }

    /// The ids of the base regions, in increasing order.
    #[inline]
    pub fn base_ids(&self) -> impl ExactSizeIterator<Item = RegionId> + use<> {
        (0..self.cells.len() as u32).map(RegionId)
    }

    /// The original areas of a base region, with its seed area first.
    #[inline]
    pub fn areas(&self, base: RegionId) -> &[AreaId] {
        &self.cells[base.index()]
    }

    /// The representative point of a base region, which the paper calls its region node.
    #[inline]
    pub fn node(&self, base: RegionId, nav: &NavMesh) -> Place {
        nav.place(self.areas(base)[0], nav.area(self.areas(base)[0]).outline.centroid())
    }

    /// The base regions that can be entered directly from this one, possibly with repeats.
    #[inline]
    pub fn beside(&self, base: RegionId) -> impl Iterator<Item = RegionId> + '_ {
        self.region(base).exits.iter().map(|&exit| self.key(exit).to)
    }

    /// The ids of the regions at all levels. Every region comes after its children.
    #[inline]
    pub fn ids(&self) -> impl ExactSizeIterator<Item = RegionId> + use<> {
        (0..self.regions.len() as u32).map(RegionId)
    }

    /// The two to four regions that make up this one, or none for a base region.
    #[inline]
    pub fn children(&self, id: RegionId) -> &[RegionId] {
        &self.regions[id.index()].children
    }

    /// Whether obstacles currently make any region differ from how it was built.
    #[inline]
    pub fn has_repairs(&self) -> bool {
        !self.repairs.regions.is_empty() || !self.repairs.opened.is_empty()
    }

    /// A region followed by its ancestors, up to the root.
    #[inline]
    pub fn lineage(&self, id: RegionId) -> impl Iterator<Item = RegionId> + '_ {
        std::iter::successors(Some(id), |&id| self.regions[id.index()].parent)
    }

    #[inline]
    fn region(&self, id: RegionId) -> &Region {
        self.repairs.regions.get(&id).map_or_else(|| &self.regions[id.index()], Arc::as_ref)
    }

    #[inline]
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
