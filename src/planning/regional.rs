//! The `quartz` planner: a rough route that shuns the regions which enemies overlook, and its legs.

use defilade_nav::agent::body::{CROUCH_MPS, RUN_MPS};
use defilade_nav::mesh::Place;
use defilade_nav::path::Route;
use defilade_nav::quartz::{LegEnd, Penalties, RegionId, RoughRoute};
use glam::DVec3;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::{Crowding, Exposure, Ground, Risk, RiskSettings, optimal};

/// A way across a region is judged at points this far apart on the line between its ends.
const SAMPLE_M: f64 = 2.0;

#[derive(Debug, Clone, Serialize)]
pub struct Regional {
    pub rough: RoughRoute,
    pub is_at_goal: bool,
    /// The detour that is worth avoiding one hit: as in `optimal`, RiskVsTime times the whole way.
    metres_a_hit: f64,
}

fn is_exposed(ground: &Ground, exposure: &Exposure, region: RegionId) -> bool {
    ground.quartz.areas(region).iter().any(|&area| !exposure.is_hidden(area))
}

/// The hits that one who runs or crouches along can expect on a way between two points.
fn hits(exposure: &Exposure, [from, to]: [DVec3; 2], length_m: f32) -> f64 {
    let count = (from.distance(to) / SAMPLE_M).ceil().clamp(1.0, 32.0);
    let at = |step: u32| exposure.at(from.lerp(to, (f64::from(step) + 0.5) / count));
    let hits_per_m =
        (0..count as u32).map(at).map(|it| (it.running_per_s / RUN_MPS).min(it.crouching_per_s / CROUCH_MPS));
    hits_per_m.sum::<f64>() / count * f64::from(length_m)
}

fn crush(risk: &Risk, region: RegionId) -> f32 {
    risk.crowding.map_or(0.0, |crowding| crowding.penalty(region))
}

impl Regional {
    pub fn begin(risk: &Risk, start: Place, goal: Place) -> Option<Self> {
        let ground = risk.ground();
        let crowded: FxHashSet<RegionId> = risk.crowding.into_iter().flat_map(Crowding::regions).collect();
        let penalty_m = |region, _, length_m| length_m * crush(risk, region);
        let mut rough =
            ground.rough_route(start, goal, Some(&Penalties { regions: &crowded, penalty_m: &penalty_m }))?;
        let metres_a_hit = risk.enemies().next().map_or(0.0, |_| risk.settings.risk_vs_time * rough.length_m());
        if metres_a_hit > 0.0 {
            let exposure = risk.exposure();
            let regions: FxHashSet<RegionId> =
                ground.quartz.base_ids().filter(|&id| is_exposed(ground, &exposure, id)).collect();
            let penalty_m = |_, ends, length_m| (metres_a_hit * hits(&exposure, ends, length_m)) as f32;
            rough = ground.rough_route(start, goal, Some(&Penalties { regions: &regions, penalty_m: &penalty_m }))?;
        }
        Some(Self { rough, is_at_goal: false, metres_a_hit })
    }

    /// A plain leg would cut corners in view of the enemy, so near one `optimal` plans all the way to the aim.
    fn wary_leg(&mut self, risk: &Risk, here: Place) -> Option<Route> {
        let (ground, exposure) = (risk.ground(), risk.exposure());
        let (aim, window) = self.rough.aim(ground)?;
        let mut near = window.iter().flat_map(|&id| ground.quartz.beside(id).chain([id]));
        near.find(|&id| is_exposed(ground, &exposure, id))?;
        let [here, aim] = risk.free_ends(here, aim)?;
        let risk_vs_time = self.metres_a_hit / risk.nav.shortest_route(here, aim)?.length_m().max(1.0);
        let mut risk = *risk;
        risk.settings = RiskSettings { risk_vs_time, refinements: 0, ..risk.settings };
        optimal::route(&risk, here, aim)
    }

    fn try_leg(&mut self, risk: &Risk, route: &mut Route) -> LegEnd {
        match (self.metres_a_hit > 0.0).then(|| self.wary_leg(risk, route.end())).flatten() {
            Some(leg) => {
                route.append(&leg, false);
                self.rough.pass_aim()
            }
            None => self.rough.add_leg(risk.ground(), route, |region| crush(risk, region) > 0.0),
        }
    }

    /// Tells whether a way is left.
    pub fn add_leg(&mut self, risk: &Risk, route: &mut Route, goal: Place) -> bool {
        let mut end = self.try_leg(risk, route);
        if end == LegEnd::Blocked
            && let Some(anew) = Self::begin(risk, route.end(), goal)
        {
            *self = anew;
            end = self.try_leg(risk, route);
        }
        self.is_at_goal = end == LegEnd::AtGoal;
        end != LegEnd::Blocked
    }
}
