//! Refines an abstract route into detailed legs as the agent travels it.

use serde::Serialize;

use super::abstract_search::{END, Penalties, RegionCrossing};
use super::{DynamicNavMesh, RegionId};
use crate::mesh::Place;
use crate::path::Route;
use crate::search::node_pool::NodePool;

/// Each leg is planned towards a key point at least this far ahead, so that the route does not zigzag between key
/// points.
const LOOK_AHEAD_M: f64 = 25.0;
/// A leg continues into the next region if it would otherwise be shorter than this. Each leg searches as far as the aim,
/// so shorter ones would search the same ground more often.
const MIN_LEG_M: f64 = 12.0;

/// An abstract route through the region hierarchy, refined one leg at a time by [`Self::add_leg`].
#[doc(alias("abstract_path", "hierarchical_path"))]
#[derive(Debug, Clone, Serialize)]
pub struct RoughRoute {
    goal: Place,
    /// The region crossings beyond the window, in reverse order.
    ahead: Vec<RegionCrossing>,
    /// The base regions between the agent and `aim`.
    window: Vec<RegionId>,
    /// The target of the next leg.
    aim: Place,
    /// The remaining distance to `aim`.
    aim_m: f64,
    /// The last navmesh revision for which the route is known to be valid.
    revision: u32,
}

/// The result of refining one leg of a [`RoughRoute`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LegEnd {
    /// More legs are needed to reach the goal.
    OnTheWay,
    /// The route now reaches the goal.
    AtGoal,
    /// Nothing was added, because the abstract route is no longer valid. Plan a new one.
    Blocked,
}

impl DynamicNavMesh {
    /// Plans an abstract route, or returns `None` if the goal is unreachable. A start or goal under an obstacle is
    /// moved beside it.
    pub fn rough_route(&self, start: Place, goal: Place, penalties: Option<&Penalties>) -> Option<RoughRoute> {
        let (start, goal) = (self.nav.free_place(start)?, self.nav.free_place(goal)?);
        let ahead = NodePool::with(|pool| self.quartz.crossings(&self.nav, [start, goal], penalties, pool))?;
        Some(RoughRoute { goal, ahead, window: Vec::new(), aim: start, aim_m: 0.0, revision: self.revision })
    }
}

impl RoughRoute {
    /// The estimated length of the part that has not been refined yet, without penalties.
    #[inline]
    pub fn length_m(&self) -> f64 {
        self.aim_m + self.ahead.iter().map(|crossing| f64::from(crossing.length_m)).sum::<f64>()
    }

    /// Whether the route is still valid: no region ahead has changed significantly since it was planned.
    pub fn holds_on(&mut self, ground: &DynamicNavMesh) -> bool {
        let mut regions = self.window.iter().chain(self.ahead.iter().map(|crossing| &crossing.region));
        let has_changed = |id| ground.quartz.repairs.changed_at.get(id).is_some_and(|&at| at > self.revision);
        let holds = self.revision == ground.revision || !regions.any(has_changed);
        self.revision = if holds { ground.revision } else { self.revision };
        holds
    }

    /// The target of the next leg and the base regions on the way to it, or `None` if the route is no longer valid.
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

    /// Records that the caller has planned its own leg all the way to the target from [`Self::aim`].
    pub fn pass_aim(&mut self) -> LegEnd {
        self.window.drain(..self.window.len().saturating_sub(1));
        self.aim_m = 0.0;
        if self.ahead.is_empty() { LegEnd::AtGoal } else { LegEnd::OnTheWay }
    }

    /// Extends `route` across the base region in which it ends. The leg may cut through neighbouring regions, except
    /// those for which `shuns` is true.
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
        let (mut last, mut along_m) = (here.feet.truncate(), 0.0);
        let is_far_enough = |&(id, point): &(_, glam::DVec2)| {
            along_m += std::mem::replace(&mut last, point).distance(point);
            let [from, to] = [nav.gateway(id).from, nav.gateway(id).to].map(|area| quartz.base_region(area));
            along_m > MIN_LEG_M && to != region && to != from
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
