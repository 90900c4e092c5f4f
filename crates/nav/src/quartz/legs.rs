//! A rough route, which is worked out in detail only as it is travelled.

use serde::Serialize;

use super::rough::{END, Penalties, RegionCrossing};
use super::{DynamicNavMesh, RegionId};
use crate::mesh::Place;
use crate::path::Route;
use crate::search::node_pool::NodePool;

/// A leg is aimed at a key point at least this far on, so that it cuts the corners that key points would make.
const LOOK_AHEAD_M: f64 = 25.0;
/// A leg goes on into the next region if it would be shorter than this.
const MIN_LEG_M: f64 = 3.0;

#[derive(Debug, Clone, Serialize)]
pub struct RoughRoute {
    goal: Place,
    /// Those that no leg has been aimed across yet, the last first.
    ahead: Vec<RegionCrossing>,
    /// The base regions that the next leg is aimed across, where it is aimed, and how far that is.
    window: Vec<RegionId>,
    aim: Place,
    aim_m: f64,
    /// Of the ground that it is known to hold on.
    revision: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LegEnd {
    OnTheWay,
    AtGoal,
    /// Nothing was added: the rough route no longer holds.
    Blocked,
}

impl DynamicNavMesh {
    /// `None` where no way leads to the goal. A goal under an obstacle moves to beside it.
    pub fn rough_route(&self, start: Place, goal: Place, penalties: Option<&Penalties>) -> Option<RoughRoute> {
        let (start, goal) = (self.nav.free_place(start)?, self.nav.free_place(goal)?);
        let ahead = NodePool::with(|pool| self.quartz.crossings(&self.nav, [start, goal], penalties, pool))?;
        Some(RoughRoute { goal, ahead, window: Vec::new(), aim: start, aim_m: 0.0, revision: self.revision })
    }
}

impl RoughRoute {
    pub fn length_m(&self) -> f64 {
        self.aim_m + self.ahead.iter().map(|crossing| f64::from(crossing.length_m)).sum::<f64>()
    }

    /// Whether no region that it has still to cross has changed notably since it was planned.
    pub fn holds_on(&mut self, ground: &DynamicNavMesh) -> bool {
        let mut regions = self.window.iter().chain(self.ahead.iter().map(|crossing| &crossing.region));
        let has_changed = |id| ground.quartz.repairs.changed_at.get(id).is_some_and(|&at| at > self.revision);
        let holds = self.revision == ground.revision || !regions.any(has_changed);
        self.revision = if holds { ground.revision } else { self.revision };
        holds
    }

    /// Where the next leg is aimed, and across which base regions; `None` if the rough route no longer holds.
    pub fn aim(&mut self, ground: &DynamicNavMesh) -> Option<(Place, &[RegionId])> {
        if !self.holds_on(ground) {
            return None;
        }
        while self.aim_m < LOOK_AHEAD_M
            && let Some(crossing) = self.ahead.pop()
        {
            if ground.quartz.region(crossing.region).children.is_empty() {
                self.window.push(crossing.region);
                self.aim = if crossing.exit == END { self.goal } else { ground.quartz.key(crossing.exit).before };
                self.aim_m += f64::from(crossing.length_m);
            } else {
                self.ahead.extend(ground.quartz.unfolded(crossing));
            }
        }
        Some((ground.nav.free_place(self.aim)?, &self.window))
    }

    /// Notes that a leg which was planned elsewhere goes all the way to the aim.
    pub fn pass_aim(&mut self) -> LegEnd {
        self.window.drain(..self.window.len().saturating_sub(1));
        self.aim_m = 0.0;
        if self.ahead.is_empty() { LegEnd::AtGoal } else { LegEnd::OnTheWay }
    }

    /// Adds to `route` the way across the base region in which it ends. It cuts no corner of a region that it `shuns`.
    pub fn add_leg(&mut self, ground: &DynamicNavMesh, route: &mut Route, shuns: impl Fn(RegionId) -> bool) -> LegEnd {
        let (DynamicNavMesh { nav, quartz, .. }, aim) = (ground, self.aim(ground).map(|(aim, _)| aim));
        let Some((aim, here)) = aim.zip(route.end_on(nav)) else { return LegEnd::Blocked };
        let region = quartz.base_region(here.area);
        let beside = self.window.iter().flat_map(|&id| quartz.beside(id));
        let mut allowed: Vec<RegionId> = beside.chain(self.window.iter().copied()).chain([region]).collect();
        allowed.sort_unstable();
        allowed.dedup();
        allowed.retain(|id| *id == region || self.window.contains(id) || !shuns(*id));
        let within = |area| allowed.binary_search(&quartz.base_region(area)).is_ok();
        let found = nav.crossings_within(here, aim, &within).or_else(|| nav.crossings_by_centres(here, aim, &within));
        let Some(crossings) = found else { return LegEnd::Blocked };
        let is_far_enough = |&(id, point): &(_, glam::DVec2)| {
            quartz.base_region(nav.gateway(id).to) != region && point.distance(here.feet.truncate()) > MIN_LEG_M
        };
        let taken = crossings.iter().position(is_far_enough).map(|index| index + 1);
        let (now, later) = crossings.split_at(taken.unwrap_or(crossings.len()));
        now.iter().for_each(|&(id, point)| route.cross(nav, id, point));
        if taken.is_none() {
            route.walk_to(nav, aim.feet.truncate());
        }
        self.aim_m = nav.length_by_m(route.end(), later, aim);
        let passed = self.window.iter().position(|&id| id == quartz.base_region(route.end().area));
        self.window.drain(..passed.unwrap_or(0));
        if taken.is_none() && self.ahead.is_empty() { LegEnd::AtGoal } else { LegEnd::OnTheWay }
    }
}
