//! The match as a scenario, and a new match from that scenario with a change.

use defilade_formats::{Error, Result};

use super::Live;
use crate::scenario::spec::{GroupSpec, ScenarioSpec};
use crate::scenario::{Scenario, ScenarioSource};
use crate::world::BodyId;

impl Live {
    /// A scenario that starts as this match now stands.
    pub fn arrangement(&self) -> Result<ScenarioSpec> {
        let history = self.history().ok_or_else(|| Error::new("the recording", "it can only be watched"))?;
        history.scenario.arrangement(history.simulation(), history.inputs(), "")
    }

    /// Loads an arrangement on this match's level.
    pub fn scenario_of(&self, spec: &ScenarioSpec) -> Result<Scenario> {
        let map = self.history().and_then(|history| history.scenario.source.map.clone());
        let source = map.into_iter().fold(ScenarioSource::from_spec("the sandbox", spec), ScenarioSource::with_map);
        Scenario::load_with(source, |_| Ok(self.stage.clone()))
    }

    /// Whether this is a fighter's name in the arrangement, where that of one who was added may have been made unique.
    pub fn is_arranged_as(&self, id: BodyId, name: &str) -> bool {
        let is_added = self.history().is_some_and(|history| id.index() >= history.scenario.members.len());
        let is_taken = || self.ids().any(|other| other != id && self.cast.name(other) == name);
        if is_added {
            name.trim_end_matches('+') == self.cast.name(id) && !is_taken()
        } else {
            name == self.cast.name(id)
        }
    }

    /// A fighter's keys in an arrangement.
    pub fn keys_of(&self, id: BodyId, spec: &ScenarioSpec) -> Option<GroupSpec> {
        let members = spec.teams.entries().iter().flat_map(|team| team.value.members.items()).map(|it| &it.value);
        members.into_iter().find(|member| member.name.get().is_some_and(|name| self.is_arranged_as(id, name))).cloned()
    }

    pub fn revised(&self, change: impl FnOnce(&mut ScenarioSpec)) -> Result<Self> {
        let mut spec = self.arrangement()?;
        change(&mut spec);
        let mut new = Self::of_match(self.scenario_of(&spec)?, self.history().map_or(1, |history| history.seed), None)?;
        let same = |id| new.ids().find(|&other| self.is_arranged_as(id, new.cast.name(other)));
        (new.followed, new.played) = (same(self.followed).unwrap_or(BodyId(0)), self.played.and_then(same));
        new.is_arranged = true;
        Ok(new)
    }
}
