//! Computes the hub labels from the top of the hierarchy down, with no search.
//!
//! A path from a key point to a hub outside its region leaves through the region's border, whose labels are known by
//! then. So a label is a minimum over whole rows, which the compiler turns into SIMD.

use crate::quartz::{KeyId, Quartz, Region, RegionId};

#[derive(Debug, Clone, Copy)]
pub enum Direction {
    ToHub,
    /// Paths are followed backwards, so a region's entries and exits swap roles.
    FromHub,
}

impl Direction {
    fn exits(self, region: &Region) -> &[KeyId] {
        match self {
            Self::ToHub => &region.exits,
            Self::FromHub => &region.entries,
        }
    }

    /// The base region that a path crosses after a key point.
    fn ahead(self, quartz: &Quartz, key: KeyId) -> RegionId {
        match self {
            Self::ToHub => quartz.key(key).to,
            Self::FromHub => quartz.key(key).from,
        }
    }

    /// Each exit of a region, with its distance from the entry `key`.
    fn links(self, region: &Region, key: KeyId) -> impl Iterator<Item = (KeyId, f32)> {
        let (width, number) = (region.exits.len(), |keys: &[KeyId]| keys.partition_point(|&other| other < key));
        let (first, stride) = match self {
            Self::ToHub => (number(&region.entries) * width, 1),
            Self::FromHub => (number(&region.exits), width),
        };
        self.exits(region).iter().enumerate().map(move |(link, &exit)| (exit, region.lengths_m[first + link * stride]))
    }
}

/// For each key point, its distance to every hub of the regions that contain it, from the highest region down.
pub struct Distances<'a> {
    quartz: &'a Quartz,
    direction: Direction,
    rows_m: Vec<Vec<f32>>,
}

impl<'a> Distances<'a> {
    /// `hubs` holds each region's own hubs, sorted.
    pub fn new(quartz: &'a Quartz, hubs: &[Vec<KeyId>], direction: Direction) -> Self {
        let mut all = Self { quartz, direction, rows_m: vec![Vec::new(); quartz.keys.len()] };
        for (index, own) in hubs.iter().enumerate().rev() {
            let id = RegionId(index as u32);
            let exits = direction.exits(quartz.region(id));
            let higher_count = quartz.lineage(id).skip(1).map(|ancestor| hubs[ancestor.index()].len()).sum();
            for (hub, within_m) in own.iter().zip(all.within_m(id, own)) {
                let (to_own_m, to_exits_m) = within_m.split_at(own.len());
                let mut row_m = vec![f32::INFINITY; higher_count + own.len()];
                row_m[higher_count..].copy_from_slice(to_own_m);
                for (exit, &length_m) in exits.iter().zip(to_exits_m) {
                    relax(&mut row_m, length_m, &all.rows_m[exit.0 as usize]);
                }
                all.rows_m[hub.0 as usize] = row_m;
            }
        }
        all
    }

    pub fn row_m(&self, key: KeyId) -> &[f32] {
        &self.rows_m[key.0 as usize]
    }

    /// For each hub in a key point's row, the link that starts a shortest path, or `at_hub` for the key point itself.
    ///
    /// Links are positive and their sums are exact, so each hop gets closer and a path cannot loop.
    pub fn next_hops(&self, key: KeyId, at_hub: u8) -> Vec<u8> {
        let row_m = self.row_m(key);
        let mut hops = vec![at_hub; row_m.len()];
        let links = self.direction.links(self.quartz.region(self.direction.ahead(self.quartz, key)), key);
        for ((next, link_m), link) in links.zip(0..at_hub).filter(|((_, link_m), _)| link_m.is_finite()) {
            for ((hop, &length_m), rest_m) in hops.iter_mut().zip(row_m).zip(self.row_m(next)) {
                *hop = if link_m + rest_m == length_m { link } else { *hop };
            }
        }
        hops
    }

    /// The distances within a region from each of its own hubs to those hubs and then to its exits, by Floyd and
    /// Warshall's algorithm.
    fn within_m(&self, id: RegionId, hubs: &[KeyId]) -> Vec<Vec<f32>> {
        let Self { quartz, direction, .. } = *self;
        let exits = direction.exits(quartz.region(id));
        let column =
            |key| hubs.binary_search(&key).unwrap_or_else(|_| hubs.len() + exits.partition_point(|&exit| exit < key));
        let across_child = |&hub: &KeyId| {
            let child = quartz.lineage(direction.ahead(quartz, hub)).take_while(|&region| region != id).last();
            let mut row_m = vec![f32::INFINITY; hubs.len() + exits.len()];
            for (next, length_m) in child.into_iter().flat_map(|child| direction.links(quartz.region(child), hub)) {
                row_m[column(next)] = length_m;
            }
            row_m[column(hub)] = 0.0;
            row_m
        };
        let mut rows_m: Vec<Vec<f32>> = hubs.iter().map(across_child).collect();
        for via in 0..hubs.len() {
            let onward_m = rows_m[via].clone();
            for row_m in &mut rows_m {
                let length_m = row_m[via];
                relax(row_m, length_m, &onward_m);
            }
        }
        rows_m
    }
}

/// Shortens the distances in a row with the paths through a key point that is `length_m` away and has the row `onward_m`.
fn relax(row_m: &mut [f32], length_m: f32, onward_m: &[f32]) {
    if length_m.is_finite() {
        for (least_m, rest_m) in row_m.iter_mut().zip(onward_m) {
            // Unlike `f32::min`, this needs no test for NaN.
            *least_m = if length_m + rest_m < *least_m { length_m + rest_m } else { *least_m };
        }
    }
}
