//! Next-hop tables within each base region: from every area to every exit, and from every entry to every area.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, Vec2};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::hubs::Way;
use super::rows::Rows;
use crate::mesh::{AreaId, Gateway, GatewayId, NavMesh, Place};
use crate::quartz::{KeyId, Quartz, RegionId};
use crate::search::polyanya::best_point;

/// One step from an area towards an exit, or backwards towards an entry.
#[derive(Debug, Clone, Copy, serde::Serialize, serde::Deserialize)]
struct NextHop {
    gateway: GatewayId,
    /// The area on the gateway's other side, or `None` if the gateway is the key point's own.
    next: Option<AreaId>,
    /// The crossing point on this area. `rest_m` is the distance between it and the key point.
    point: Vec2,
    rest_m: f32,
}

const NO_HOP: NextHop = NextHop { gateway: GatewayId(0), next: None, point: Vec2::ZERO, rest_m: f32::INFINITY };

impl Rows<NextHop> {
    fn chain(&self, area: AreaId, number: usize) -> impl Iterator<Item = &NextHop> {
        let hop = move |area: AreaId| &self.row(area.index())[number];
        std::iter::successors(Some(hop(area)), move |last| last.next.map(hop))
    }

    fn lengths_m(&self, place: Place) -> impl Iterator<Item = f32> {
        let point = place.feet.truncate().as_vec2();
        self.row(place.area.index()).iter().map(move |hop| hop.point.distance(point) + hop.rest_m)
    }
}

#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub struct NextHops {
    /// For each area, the next hop towards each exit of its region.
    out: Rows<NextHop>,
    /// For each area, the previous hop from each entry of its region.
    back: Rows<NextHop>,
    /// The gateways from each key point through each exit of the region that it enters.
    across: Rows<GatewayId>,
}

/// A base region's areas and their adjacency, numbered locally.
struct Cell<'a> {
    nav: &'a NavMesh,
    areas: &'a [AreaId],
    numbers: FxHashMap<AreaId, usize>,
    centres: Vec<DVec2>,
    /// For each area, the gateways into it from within the region, each with the other area's number. `outward` is the
    /// reverse.
    inward: Vec<Vec<(GatewayId, usize)>>,
    outward: Vec<Vec<(GatewayId, usize)>>,
}

impl<'a> Cell<'a> {
    fn new(nav: &'a NavMesh, areas: &'a [AreaId]) -> Self {
        let numbers: FxHashMap<AreaId, usize> = areas.iter().copied().zip(0..).collect();
        let [mut inward, mut outward] = [(); 2].map(|()| vec![Vec::new(); areas.len()]);
        for (from, &area) in areas.iter().enumerate() {
            for (id, &to) in nav.exits(area).filter_map(|(id, gateway)| Some((id, numbers.get(&gateway.to)?))) {
                inward[to].push((id, from));
                outward[from].push((id, to));
            }
        }
        let centres = areas.iter().map(|&area| nav.area(area).outline.centroid()).collect();
        Self { nav, areas, numbers, centres, inward, outward }
    }

    /// Computes each area's next hop towards an exit gateway, or back towards an entry, by Dijkstra's algorithm. Each
    /// gateway is crossed at the best point for a path from the area's centre.
    fn next_hops(&self, key: GatewayId, is_exit: bool) -> Vec<NextHop> {
        let hop = |id: GatewayId, number: usize, onward: Option<(usize, &NextHop)>| {
            let gateway = self.nav.gateway(id);
            let towards = onward.map_or(gateway.centre(), |(_, hop)| hop.point.as_dvec2());
            let point = best_point(gateway.ends, self.centres[number], towards);
            let [here, there] = if is_exit { [point, gateway.arrival(point)] } else { [gateway.arrival(point), point] };
            // An entry gateway's own cost is counted in the previous region.
            let passing_m = if is_exit || onward.is_some() { gateway.length_m(point) } else { 0.0 };
            let beyond_m = onward.map_or(0.0, |(_, hop)| there.distance(towards) as f32 + hop.rest_m);
            let next = onward.map(|(next, _)| self.areas[next]);
            NextHop { gateway: id, next, point: here.as_vec2(), rest_m: passing_m as f32 + beyond_m }
        };
        let length_m = |hop: &NextHop, number: usize| hop.point.distance(self.centres[number].as_vec2()) + hop.rest_m;
        let gateway = self.nav.gateway(key);
        let first = self.numbers[if is_exit { &gateway.from } else { &gateway.to }];
        let (mut next_hops, mut is_settled) = (vec![NO_HOP; self.areas.len()], vec![false; self.areas.len()]);
        next_hops[first] = hop(key, first, None);
        // Hops are compared from the area's centre but settled by `rest_m`, which `BestFirst` cannot do.
        let mut open = BinaryHeap::from([Reverse((0, first))]);
        while let Some(Reverse((_, number))) = open.pop() {
            if std::mem::replace(&mut is_settled[number], true) {
                continue;
            }
            let beside = if is_exit { &self.inward[number] } else { &self.outward[number] };
            for &(id, other) in beside.iter().filter(|(_, other)| !is_settled[*other]) {
                let offered = hop(id, other, Some((number, &next_hops[number])));
                if length_m(&offered, other) < length_m(&next_hops[other], other) {
                    next_hops[other] = offered;
                    open.push(Reverse((offered.rest_m.to_bits(), other)));
                }
            }
        }
        next_hops
    }
}

impl NextHops {
    pub fn new(nav: &NavMesh, quartz: &Quartz) -> Option<Self> {
        let gateway_of = |key: &crate::quartz::KeyPoint| {
            let is_it = |it: &Gateway| it.to == key.after.area && it.centre() == key.before.feet.truncate();
            let alike = nav.exits(key.before.area).filter(|(_, it)| is_it(it));
            alike.min_by(|a, b| a.1.cost_m.total_cmp(&b.1.cost_m)).map(|(id, _)| id)
        };
        let gateways: Vec<GatewayId> = quartz.keys.iter().map(gateway_of).collect::<Option<_>>()?;
        let trees = |id: u32| {
            let (cell, region) = (Cell::new(nav, quartz.areas(RegionId(id))), quartz.region(RegionId(id)));
            let each = |keys: &[KeyId], is_exit| {
                Vec::from_iter(keys.iter().map(|key| cell.next_hops(gateways[key.0 as usize], is_exit)))
            };
            [each(&region.exits, true), each(&region.entries, false)]
        };
        let trees: Vec<[Vec<Vec<NextHop>>; 2]> = (0..quartz.cells.len() as u32).into_par_iter().map(trees).collect();
        let mut numbers = vec![0; quartz.base.len()];
        quartz
            .cells
            .iter()
            .flat_map(|areas| areas.iter().zip(0..))
            .for_each(|(area, number)| numbers[area.index()] = number);
        let [out, back] = [0, 1].map(|sense| {
            let rows = quartz.base.iter().zip(&numbers);
            Rows::of(rows.map(|(region, &number)| trees[region.index()][sense].iter().map(move |tree| tree[number])))
        });
        let exit_counts = quartz.keys.iter().map(|key| quartz.region(key.to).exits.len());

        let ways =
            quartz.keys.iter().zip(exit_counts).flat_map(|(key, count)| (0..count).map(|exit| (key.after.area, exit)));
        let across = Rows::of(ways.map(|(area, exit)| out.chain(area, exit).map(|hop| hop.gateway)));
        Some(Self { out, back, across })
    }

    /// The distance from `start` to the far side of each exit of its base region.
    pub fn lengths_out_m(&self, start: Place) -> impl Iterator<Item = f32> {
        self.out.lengths_m(start)
    }

    /// The distance to `goal` from each entry of its base region.
    pub fn lengths_in_m(&self, goal: Place) -> impl Iterator<Item = f32> {
        self.back.lengths_m(goal)
    }

    pub fn corridor(&self, [start, goal]: [AreaId; 2], way: &Way, corridor: &mut Vec<GatewayId>) {
        corridor.extend(self.out.chain(start, way.first_exit).map(|hop| hop.gateway));
        way.crossings.iter().for_each(|&crossing| corridor.extend_from_slice(self.across.row(crossing as usize)));
        let entered = corridor.len();
        corridor.extend(self.back.chain(goal, way.last_entry).filter(|hop| hop.next.is_some()).map(|hop| hop.gateway));
        corridor[entered..].reverse();
    }
}
