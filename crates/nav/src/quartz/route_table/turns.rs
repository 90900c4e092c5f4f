//! The places at which a shortest route may turn: just off each corner, and along each gateway that is not free floor.

use std::f64::consts::PI;

use glam::DVec2;

use crate::collision::Polygon;
use crate::mesh::{AreaId, Gateway, GatewayId, NavMesh};

/// A turn lies this far inside its area, so that no ray from it runs along an edge.
const INSET_M: f64 = 0.005;
/// The most that two turns on one gateway lie apart.
pub const SPACING_M: f64 = 1.5;
const PROBES: usize = 32;

pub type Site = (AreaId, DVec2);

#[derive(Debug, Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct Turn {
    /// Where a route comes to it, and where that route goes on from.
    pub sites: [Site; 2],
    /// The gateway between the two, and its cost.
    pub gateway: Option<GatewayId>,
    pub length_m: f64,
    /// At a corner, the direction away from the obstacle, scaled so that its product with a unit vector is over 1 in the
    /// directions that head straight at the obstacle.
    away: DVec2,
}

impl Turn {
    /// Whether a taut route can pass it in line with this unit vector.
    pub fn is_tangent(&self, direction: DVec2) -> bool {
        self.away.dot(direction) < 1.0
    }
}

impl NavMesh {
    /// Whether a gateway can be walked through both ways at no cost.
    pub(super) fn is_free(&self, gateway: &Gateway) -> bool {
        gateway.is_open() && self.exits(gateway.to).any(|(_, back)| back.to == gateway.from && back.is_open())
    }

    pub(super) fn turns(&self) -> Vec<Turn> {
        let (mut turns, mut corners) = (Vec::new(), Vec::new());
        for (id, gateway) in self.ground().flat_map(|area| self.exits(area)) {
            if self.is_free(gateway) {
                let ends = gateway.corners.into_iter().zip(gateway.ends);
                corners.extend(ends.filter_map(|(corner, end)| Some((corner?, gateway.from, end))));
            } else {
                turns.extend(self.turns_on(id));
            }
        }
        corners.sort_by_key(|&(corner, ..)| corner);
        let fans = corners.chunk_by(|a, b| a.0 == b.0);
        turns.extend(fans.flat_map(|fan| self.turns_at(fan[0].2, fan.iter().map(|&(_, area, _)| area))));
        // Turns that are near each other are then read from the same cache lines.
        turns.sort_by_key(|turn| turn.sites[0].0);
        turns
    }

    fn inside(&self, area: AreaId, point: DVec2) -> Site {
        let outline = &self.area(area).outline;
        (area, outline.nearest(point).move_towards(outline.centroid(), INSET_M))
    }

    fn turns_on(&self, id: GatewayId) -> impl Iterator<Item = Turn> {
        let gateway = self.gateway(id);
        let ([right, left], gaps) = (gateway.clear_ends(), (gateway.width_m() / SPACING_M).round());
        (0..=gaps as u32).map(move |number| {
            let point = right.lerp(left, if gaps == 0.0 { 0.5 } else { f64::from(number) / gaps });
            let sites = [self.inside(gateway.from, point), self.inside(gateway.to, gateway.arrival(point))];
            Turn { sites, gateway: Some(id), length_m: gateway.length_m(point), away: DVec2::ZERO }
        })
    }

    /// There are none unless the areas of `fan` take up more than half a turn about the corner.
    fn turns_at(&self, corner: DVec2, fan: impl Iterator<Item = AreaId>) -> Vec<Turn> {
        const STEP_RAD: f64 = 2.0 * PI / PROBES as f64;
        let mut fan: Vec<AreaId> = fan.collect();
        fan.dedup();
        let sites = |way: DVec2| {
            let point = corner + way * INSET_M;
            fan.iter().filter(move |&&area| self.area(area).outline.contains(point)).map(move |&area| (area, point))
        };
        let ways = (0..PROBES).map(|probe| DVec2::from_angle(STEP_RAD * (probe as f64 + 0.5)));
        let free: Vec<DVec2> = ways.filter(|&way| sites(way).next().is_some()).collect();
        let turn = |away: DVec2| move |site: Site| Turn { sites: [site; 2], gateway: None, length_m: 0.0, away };
        let away = free.iter().sum::<DVec2>().normalize_or_zero();
        let angle_rad: f64 = fan.iter().map(|&area| angle_at_rad(&self.area(area).outline, corner)).sum();
        if angle_rad < PI + 1e-3 || free.is_empty() {
            Vec::new()
        } else if free.len() < PROBES
            && free.iter().all(|&way| sites(way).count() == 1)
            && let Some(site) = sites(away).next()
        {
            let half_blocked_rad = STEP_RAD * ((PROBES - free.len()) as f64 / 2.0 - 1.5).max(0.0);
            vec![turn(away / libm::cos(half_blocked_rad))(site)]
        } else {
            // The floor winds right round, as where a ledge begins beside a staircase. A ring leads past on any side.
            (0..3).flat_map(|third| sites(free[third * free.len() / 3])).map(turn(DVec2::ZERO)).collect()
        }
    }
}

/// The angle inside a polygon at a point of its outline.
fn angle_at_rad(outline: &Polygon, point: DVec2) -> f64 {
    let following = outline.edges().chain(outline.edges().take(1)).skip(1);
    let at_point = outline.edges().zip(following).filter(|((_, corner), _)| corner.distance(point) < INSET_M / 2.0);
    PI - at_point.map(|((a, b), (_, c))| (b - a).angle_to(c - b)).sum::<f64>()
}
