//! The `optimal` planner's way round the enemies that a learner is told of. The built-in bots have the map to plan on,
//! and a row of numbers cannot hold one.

use std::sync::Arc;

use defilade_nav::mesh::NavMesh;
use glam::DVec3;

use crate::planning::{Planner, Risk, RiskSettings, Threat};
use crate::world::{Body, BodyId, Simulation};

const STEP_M: f64 = 0.5;
/// A body is looked for within this many points of where it was, and is sent this many further on.
const NEAR: usize = 6;
const AHEAD: usize = 2;
const THERE_M: f64 = 0.3;

#[derive(Debug, Clone)]
pub struct SafeRoute {
    /// Each with the length of the way from there on.
    points: Arc<[(DVec3, f64)]>,
    nearest: usize,
    pub ahead: DVec3,
    /// To the way, and along it.
    pub left_m: f64,
}

impl SafeRoute {
    /// `None` with no armed enemy, or no way.
    pub fn plan(simulation: &Simulation, [start, goal]: [DVec3; 2], enemies: &[(BodyId, DVec3)]) -> Option<Self> {
        let weapon = |id| Some(simulation.get::<Body>(id)?.kit.held()?.weapon.clone());
        let threats =
            Vec::from_iter(enemies.iter().filter_map(|&(id, feet)| Some(Threat { feet, weapon: weapon(id)? })));
        let (stage, settings) = (simulation.stage(), RiskSettings { refinements: 0, ..RiskSettings::default() });
        let risk = (!threats.is_empty())
            .then(|| Risk::new(stage, &threats, settings).on(simulation.world_query().ground()))?;
        let route = Planner::Optimal.plan(&risk, stage.snap(start)?, stage.snap(goal)?)?;
        let (mut points, mut gone_m) = (vec![(start, 0.0)], 0.0);
        for leg in route.legs() {
            let (length_m, parts) = (leg.from.distance(leg.to), (leg.from.distance(leg.to) / STEP_M).ceil());
            let shares = (1..=parts as u32).map(|part| f64::from(part) / parts);
            points.extend(shares.map(|share| (leg.from.lerp(leg.to, share), gone_m + share * length_m)));
            gone_m += length_m;
        }
        let points = points.into_iter().map(|(point, before_m)| (point, gone_m - before_m)).collect();
        let mut way = Self { points, nearest: 0, ahead: start, left_m: gone_m };
        way.follow(simulation.world_query().nav(), start);
        Some(way)
    }

    /// Gives the share of the whole way that has been gained.
    pub fn follow(&mut self, nav: &NavMesh, feet: DVec3) -> f64 {
        let (points, here, last) = (&self.points, nav.snap(feet), self.points.len() - 1);
        let range_m = |index: usize| points[index].0.distance(feet);
        // A way that turns round the end of a wall is nearest on the wall's other side.
        let is_open = |&index: &usize| here.is_some_and(|here| nav.is_walkable_line(here, points[index].0));
        let near = (self.nearest.saturating_sub(NEAR)..=last.min(self.nearest + NEAR)).filter(is_open);
        let nearest = near.chain([self.nearest]).min_by_key(|&index| range_m(index).to_bits()).unwrap_or(self.nearest);
        let next = (nearest + 1..last).find(|&index| range_m(index) > THERE_M).unwrap_or(last);
        let ahead = (next..=last.min(next + AHEAD - 1)).rev().find(is_open);
        let ahead = ahead.unwrap_or(if range_m(nearest) > STEP_M { nearest } else { next });
        let left_m = range_m(ahead) + points[ahead].1;
        (self.nearest, self.ahead) = (nearest, points[ahead].0);
        (std::mem::replace(&mut self.left_m, left_m) - left_m) / points[0].1.max(1.0)
    }
}
