//! Precomputes a point just off each corner on uniform floor, at which any route can turn with clearance.

use glam::DVec2;
use rustc_hash::FxHashMap;

use crate::mesh::{Gateway, NavMesh};
use crate::path::route::CLEARANCE_M;

const PROBES: usize = 16;

impl NavMesh {
    /// Whether the floor plane and flags are the same on both sides of a free portal, so a route needs no waypoint
    /// there.
    pub(super) fn is_plain(&self, gateway: &Gateway) -> bool {
        let [from, to] = [gateway.from, gateway.to].map(|id| self.area(id));
        gateway.is_open() && gateway.time_s == 0.0 && from.floor == to.floor && from.flags == to.flags
    }

    /// The offset point of each corner that has one, by corner id.
    pub(super) fn corner_offsets(&self) -> FxHashMap<u32, DVec2> {
        let mut fans = FxHashMap::<u32, Vec<(&Gateway, DVec2)>>::default();
        for gateway in self.graph().edge_weights() {
            for (corner, end) in gateway.corners.into_iter().zip(gateway.ends) {
                corner.inspect(|&corner| fans.entry(corner).or_default().push((gateway, end)));
            }
        }
        fans.into_iter().filter_map(|(corner, fan)| Some((corner, self.corner_offset(&fan)?))).collect()
    }

    /// The offset point on the bisector of the floor around a corner, if that floor is a single arc of more than 180°.
    fn corner_offset(&self, fan: &[(&Gateway, DVec2)]) -> Option<DVec2> {
        let (corner, room_m) = (fan[0].1, 4.0 * CLEARANCE_M);
        fan.iter().all(|(gateway, _)| self.is_plain(gateway) && gateway.width_m() > room_m).then_some(())?;
        let way = |probe: usize| DVec2::from_angle(std::f64::consts::TAU * (probe as f64 + 0.5) / PROBES as f64);
        let is_floor = |point: DVec2| fan.iter().any(|(gateway, _)| self.area(gateway.from).outline.contains(point));
        let is_free: [bool; PROBES] = std::array::from_fn(|probe| is_floor(corner + way(probe) * room_m));
        let free = || (0..PROBES).filter(|&probe| is_free[probe]);
        let arcs = free().filter(|probe| !is_free[(probe + 1) % PROBES]).count();
        (arcs == 1 && free().count() > PROBES / 2)
            .then(|| corner + free().map(way).sum::<DVec2>().normalize() * 1.4 * CLEARANCE_M)
    }
}
