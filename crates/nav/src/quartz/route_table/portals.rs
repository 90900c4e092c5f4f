//! A compact copy of the gateways, with only the data that raycasts and the funnel algorithm need.

use glam::{DVec2, IVec2};

use crate::collision::Bounds;
use crate::mesh::{AreaId, Gateway, GatewayId, NavMesh};

/// A lookup's time goes mostly on cache misses, so a portal is packed into half a cache line.
#[derive(Debug, Clone, Copy, serde::Serialize, serde::Deserialize)]
#[repr(align(32))]
pub struct Portal {
    /// The right and left endpoints in fixed point.
    ends: [IVec2; 2],
    pub to: AreaId,
    /// The id of the first gateway out of `to`.
    first_onward: u32,
    onward_count: u16,
    pub end_kinds: [EndKind; 2],
    pub is_seam: bool,
    is_open: bool,
    pub is_plain: bool,
}

impl Portal {
    /// The right and left endpoints, in the fixed point's units.
    pub fn ends_in_units(&self) -> [DVec2; 2] {
        self.ends.map(|end| end.as_dvec2())
    }
}

/// What an endpoint of a portal is.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum EndKind {
    /// There is no wall to turn around.
    Open,
    Corner,
    /// The point at which routes pass a corner, which is slightly off the gateway.
    CornerOffset,
}

#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub struct Portals {
    portals: Vec<Portal>,
    first_exits: Vec<u32>,
    /// The zero and the unit of the fixed-point coordinates. The unit is under a micrometre on a level of 1 km.
    origin: DVec2,
    unit_m: f64,
}

impl std::ops::Index<GatewayId> for Portals {
    type Output = Portal;

    fn index(&self, id: GatewayId) -> &Portal {
        &self.portals[id.0 as usize]
    }
}

impl Portals {
    /// With endpoints that are moved clear of corners.
    pub fn new(nav: &NavMesh) -> Self {
        let corner_offsets = nav.corner_offsets();
        Self::of(nav, Gateway::is_open, |gateway, end| match gateway.corners[end].map(|it| corner_offsets.get(&it)) {
            Some(Some(&offset)) => (offset, EndKind::CornerOffset),
            Some(None) => (gateway.clear_ends()[end], EndKind::Corner),
            None => (gateway.clear_ends()[end], EndKind::Open),
        })
    }

    /// With the gateways' true endpoints, for rays that may pass close to a corner, and can be walked both ways.
    pub fn exact(nav: &NavMesh) -> Self {
        Self::of(nav, |gateway| nav.is_free(gateway), |gateway, end| (gateway.ends[end], EndKind::Open))
    }

    fn of(
        nav: &NavMesh,
        is_open: impl Fn(&Gateway) -> bool,
        end: impl Fn(&Gateway, usize) -> (DVec2, EndKind),
    ) -> Self {
        let gateways = || nav.area_ids().flat_map(|area| nav.exits(area)).map(|(_, gateway)| gateway);
        let mut first_exits = vec![0];
        nav.area_ids().for_each(|area| first_exits.push(first_exits[area.index()] + nav.exits(area).count() as u32));
        let bounds = Bounds::around(gateways().flat_map(|gateway| gateway.ends).map(|end| end.extend(0.0)));
        // A power of two keeps round coordinates exact. The margin leaves room for the corners' offsets.
        let span_m = ((bounds.size().max_element() + 16.0) as u64).next_power_of_two();
        let (origin, unit_m) = (bounds.centre().truncate().round(), span_m as f64 / (1_u64 << 32) as f64);
        let portal = |gateway: &Gateway| {
            let (first_onward, ends) = (first_exits[gateway.to.index()], [0, 1].map(|side| end(gateway, side)));
            Portal {
                ends: ends.map(|(point, _)| ((point - origin) / unit_m).round().as_ivec2()),
                to: gateway.to,
                first_onward,
                onward_count: (first_exits[gateway.to.index() + 1] - first_onward) as u16,
                end_kinds: ends.map(|(_, kind)| kind),
                is_seam: gateway.is_seam(),
                is_open: is_open(gateway),
                is_plain: nav.is_plain(gateway),
            }
        };
        Self { portals: gateways().map(portal).collect(), first_exits, origin, unit_m }
    }

    /// The right and left endpoints, in metres.
    pub fn ends_m(&self, portal: &Portal) -> [DVec2; 2] {
        portal.ends_in_units().map(|end| self.origin + end * self.unit_m)
    }

    pub fn in_units(&self, point: DVec2) -> DVec2 {
        (point - self.origin) / self.unit_m
    }

    pub fn in_square_units(&self, area_m2: f64) -> f64 {
        area_m2 / (self.unit_m * self.unit_m)
    }

    pub fn open_exits(&self, area: AreaId) -> impl Iterator<Item = &Portal> {
        let exits = self.first_exits[area.index()] as usize..self.first_exits[area.index() + 1] as usize;
        self.portals[exits].iter().filter(|portal| portal.is_open)
    }

    /// Takes out each detour that leaves an area through an open gateway and comes straight back.
    pub fn drop_returns(&self, start: AreaId, corridor: &mut Vec<GatewayId>) {
        let mut kept = 0_usize;
        for index in 0..corridor.len() {
            let (id, before) = (corridor[index], kept.checked_sub(2).map_or(start, |at| self[corridor[at]].to));
            if kept > 0 && self[id].to == before && self[id].is_open && self[corridor[kept - 1]].is_open {
                kept -= 1;
            } else {
                (corridor[kept], kept) = (id, kept + 1);
            }
        }
        corridor.truncate(kept);
    }

    /// Raycasts from a point of one area to a point of another. If the ray is clear, appends the gateways that it
    /// crosses to `passed` and returns true.
    pub fn walk(
        &self,
        mut area: AreaId,
        from: DVec2,
        (last, to): (AreaId, DVec2),
        passed: &mut Vec<GatewayId>,
    ) -> bool {
        const LEEWAY_M2: f64 = 1e-7;
        const MAX_AREAS: usize = 256;
        let [from, to] = [from, to].map(|point| self.in_units(point));
        let (way, before, leeway) = (to - from, passed.len(), self.in_square_units(LEEWAY_M2));
        let mut exits = self.first_exits[area.index()]..self.first_exits[area.index() + 1];
        while area != last {
            let is_crossed = |&id: &u32| {
                let portal = &self.portals[id as usize];
                let [right, left] = portal.ends_in_units();
                let [right_side, left_side] = [right, left].map(|end| way.perp_dot(end - from));
                // Most exits fail the first two tests, which are the cheapest.
                (right_side < leeway) & (left_side > -leeway)
                    && portal.is_open
                        & (left_side - right_side > leeway)
                        & ((to - right).perp_dot(left - right) > -leeway)
            };
            let Some(id) = exits.find(is_crossed).filter(|_| passed.len() < before + MAX_AREAS) else {
                passed.truncate(before);
                return false;
            };
            let portal = &self.portals[id as usize];
            passed.push(GatewayId(id));
            (area, exits) = (portal.to, portal.first_onward..portal.first_onward + u32::from(portal.onward_count));
        }
        true
    }
}
