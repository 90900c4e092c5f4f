//! A compact copy of the gateways, with only the data that raycasts and the funnel algorithm need.

use glam::DVec2;

use crate::mesh::{AreaId, Gateway, GatewayId, NavMesh};

#[derive(Debug, Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct Portal {
    /// The right and left endpoints, moved clear of corners.
    pub ends: [DVec2; 2],
    pub to: AreaId,
    /// The id of the first gateway out of `to`.
    first_onward: u32,
    onward_count: u16,
    pub is_corner: [bool; 2],
    pub is_seam: bool,
    is_open: bool,
    /// For each endpoint, whether it is its corner's offset point, and so slightly off the gateway.
    pub is_corner_offset: [bool; 2],
    pub is_plain: bool,
}

#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub struct Portals {
    portals: Vec<Portal>,
    first_exits: Vec<u32>,
}

impl std::ops::Index<GatewayId> for Portals {
    type Output = Portal;

    fn index(&self, id: GatewayId) -> &Portal {
        &self.portals[id.0 as usize]
    }
}

impl Portals {
    pub fn new(nav: &NavMesh) -> Self {
        let mut first_exits = vec![0];
        nav.area_ids().for_each(|area| first_exits.push(first_exits[area.index()] + nav.exits(area).count() as u32));
        let corner_offsets = nav.corner_offsets();
        let portal = |gateway: &Gateway| {
            let (first_onward, clear_ends) = (first_exits[gateway.to.index()], gateway.clear_ends());
            let corner_offsets = gateway.corners.map(|corner| corner_offsets.get(&corner?).copied());
            Portal {
                ends: [0, 1].map(|end| corner_offsets[end].unwrap_or(clear_ends[end])),
                is_corner_offset: corner_offsets.map(|corner_offset| corner_offset.is_some()),
                to: gateway.to,
                first_onward,
                onward_count: (first_exits[gateway.to.index() + 1] - first_onward) as u16,
                is_corner: gateway.corners.map(|corner| corner.is_some()),
                is_seam: gateway.is_seam(),
                is_open: gateway.is_open(),
                is_plain: nav.is_plain(gateway),
            }
        };
        let portals = nav.area_ids().flat_map(|area| nav.exits(area)).map(|(_, gateway)| portal(gateway)).collect();
        Self { portals, first_exits }
    }

    /// With the gateways' true endpoints, for rays that may pass close to a corner, and can be walked both ways.
    pub fn exact(nav: &NavMesh) -> Self {
        let mut all = Self::new(nav);
        for (portal, gateway) in all.portals.iter_mut().zip(nav.graph().edge_weights()) {
            (portal.ends, portal.is_open) = (gateway.ends, nav.is_free(gateway));
        }
        all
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
        let (way, before) = (to - from, passed.len());
        let mut exits = self.first_exits[area.index()]..self.first_exits[area.index() + 1];
        while area != last {
            let is_crossed = |&id: &u32| {
                let Portal { ends: [right, left], is_open, .. } = self.portals[id as usize];
                let [right_m2, left_m2] = [right, left].map(|end| way.perp_dot(end - from));
                // Most exits fail the first two tests, which are the cheapest.
                (right_m2 < LEEWAY_M2) & (left_m2 > -LEEWAY_M2)
                    && is_open & (left_m2 - right_m2 > LEEWAY_M2) & ((to - right).perp_dot(left - right) > -LEEWAY_M2)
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
