//! Ting and Zhou's Quartz: regions within regions, each of which knows how to cross it.
//!
//! The paper's QuartzPath climbs from both ends to their common parent and goes by the regions' centres, which
//! detours. Here it climbs in the same way, but goes by *key points* on the regions' borders.

mod borders;
mod cells;
mod hierarchy;
mod rough;
#[cfg(test)]
mod tests;

use glam::DVec2;
pub use rough::RoughRoute;

use super::{AreaId, GatewayId, NavMesh, Place, Survey};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
pub struct RegionId(pub u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
struct KeyId(u32);

/// A point at which one base region is left for another.
#[derive(Debug, Clone, Copy)]
struct KeyPoint {
    gateway: GatewayId,
    point: DVec2,
    from: RegionId,
    to: RegionId,
}

impl KeyPoint {
    fn before(&self, nav: &NavMesh) -> Place {
        nav.place(nav.gateway(self.gateway).from, self.point)
    }

    fn after(&self, nav: &NavMesh) -> Place {
        let gateway = nav.gateway(self.gateway);
        nav.place(gateway.to, gateway.arrival(self.point))
    }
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

#[derive(Debug)]
pub struct Quartz {
    /// Each area's base region.
    base: Vec<RegionId>,
    /// Every region comes after its children.
    regions: Vec<Region>,
    keys: Vec<KeyPoint>,
}

impl Quartz {
    pub fn new(nav: &NavMesh, survey: &Survey) -> Self {
        let (base, seeds) = cells::voronoi(nav, survey);
        let keys = borders::key_points(nav, &base);
        let mut quartz = Self { base, regions: vec![Region::default(); seeds.len()], keys };
        quartz.measure_base_regions(nav);
        quartz.add_parents(seeds.iter().map(|&seed| survey.indoors(seed)).collect());
        quartz
    }

    pub fn base_region(&self, area: AreaId) -> RegionId {
        self.base[area.index()]
    }

    fn region(&self, id: RegionId) -> &Region {
        &self.regions[id.0 as usize]
    }

    fn key(&self, id: KeyId) -> &KeyPoint {
        &self.keys[id.0 as usize]
    }

    /// A region and all that it lies in, from the smallest.
    fn lineage(&self, id: RegionId) -> impl Iterator<Item = RegionId> + '_ {
        std::iter::successors(Some(id), |&id| self.region(id).parent)
    }
}
