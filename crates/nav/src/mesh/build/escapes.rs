//! Drops of last resort. Quake's falls do next to no harm, so its levels have spawns on ledges that are left by a drop
//! deeper than an agent takes by choice.

use super::Ground;
use crate::agent::AgentProfile;
use crate::level::Level;
use crate::mesh::index::AreaIndex;
use crate::mesh::{Action, Area, AreaId, Gateway, NavMesh};

/// Such a drop is at most this many times as deep as the agent's usual limit. A human survives it.
const DEEPER: f64 = 2.25;

impl NavMesh {
    /// Whether [`Self::with_escapes`] added it.
    pub(super) fn is_escape(&self, gateway: &Gateway) -> bool {
        let is_deep = || {
            let [from, to] = [gateway.from, gateway.to].map(|id| self.area(id));
            let drop_m = from.floor.z_at(gateway.centre()) - to.floor.z_at(gateway.arrival(gateway.centre()));
            !from.flags.is_submerged
                && !to.flags.is_afloat
                && drop_m > self.agent().drop_m.max(self.agent().step_m) + 0.01
        };
        gateway.action == Action::Fall && gateway.cost_m > self.agent().drop_m && is_deep()
    }

    /// Adds deep drops to the main ground, from the floor about each spawn that has no other way there.
    pub(in crate::mesh) fn with_escapes(self, level: &Level) -> Self {
        let starts: Vec<AreaId> =
            level.spawns().filter_map(|it| Some(self.drop_to_floor(level, it.origin)?.area)).collect();
        let Some(main) = starts.iter().find_map(|_| self.largest_component().next()) else { return self };
        let stranded: Vec<AreaId> = starts.into_iter().filter(|&start| !self.reaches(start, main)).collect();
        if stranded.is_empty() {
            return self;
        }
        let (is_stranded, areas) =
            (self.reached_from(&stranded), Vec::<Area>::from_iter(self.graph().node_weights().cloned()));
        let ledges: Vec<AreaId> = self.area_ids().filter(|id| is_stranded[id.index()]).collect();
        let agent = AgentProfile { drop_m: DEEPER * self.agent().drop_m, ..*self.agent() };
        let ground = Ground { areas: &areas, index: &AreaIndex::new(&areas), level, agent: &agent };
        let is_escape =
            |it: &Gateway| it.action == Action::Fall && is_stranded[it.from.index()] && self.reaches(it.to, main);
        let escapes = ground.gateways(&ledges, &ledges, self.settings(), &|_| {}).into_iter().filter(is_escape);
        let gateways = self.graph().edge_weights().cloned().chain(escapes).collect();
        Self::of(level, self.settings().clone(), areas, gateways)
    }
}
