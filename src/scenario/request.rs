//! A scenario as a user names it: a file, a built-in name or a map, with changes.

use std::path::PathBuf;
use std::sync::Arc;

use defilade_formats::document::is_same_name;
use defilade_formats::error::option;
use defilade_formats::mesh::Up;
use defilade_formats::{Error, Result};
use serde::Deserialize;

use super::{Distribution, Scenario, ScenarioSource, Skirmish, skirmish_on};
use crate::planning::{MapSource, Stage};

/// Which scenario to load, and what to change in it.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ScenarioRequest {
    /// A `.toml` file or a built-in scenario; or a map, for the skirmish that its entities describe.
    pub scenario: PathBuf,
    /// New values, by the dotted paths of their keys.
    pub settings: toml::Table,
    /// More of them, each as `KEY=VALUE`.
    pub set: Vec<String>,
    /// A file that changes or adds weapons.
    pub weapons: Option<PathBuf>,
    /// The scale of a map that stands in for the scenario.
    pub units_per_metre: Option<f64>,
    /// The upward axis of a mesh that stands in for the scenario.
    pub up: Option<Up>,
}

/// Whether a setting, or its dotted path, is of the `[task]` table.
pub fn is_about_task(setting: &str) -> bool {
    setting.split(['.', '=']).next().is_some_and(|table| is_same_name(table, "task"))
}

impl ScenarioRequest {
    /// On a map, a skirmish that `is_played` has soldiers and a goal; see [`skirmish_on`].
    pub(crate) fn load(
        &self,
        is_played: bool,
        build: impl Fn(&MapSource) -> Result<Arc<Stage>>,
    ) -> Result<Distribution> {
        if self.settings.keys().chain(&self.set).any(|setting| is_about_task(setting)) {
            return Err(Error::new(option("settings"), "`task` has no effect, since only an environment reads it"));
        }
        if ScenarioSource::is_meant_by(&self.scenario) {
            if let Some(name) = self.units_per_metre.map(|_| "units_per_metre").or(self.up.map(|_| "up")) {
                let remedy = format!("give it to a scenario with {} {name}=VALUE", option("settings"));
                return Err(Error::new(option(name), "it is for maps").with_remedy(remedy));
            }
            return Distribution::load(self.changed(ScenarioSource::open(&self.scenario)?)?, build);
        }
        let map = MapSource::open(&self.scenario)?.with_axes(self.units_per_metre, self.up)?;
        let stage = build(&map)?;
        let source = self.changed(skirmish_on(&stage, is_played.then(Skirmish::default).as_ref())?)?;
        Ok(Distribution::Fixed(Scenario::load_on(source, map, stage)?.into()))
    }

    fn changed(&self, source: ScenarioSource) -> Result<ScenarioSource> {
        let source = self.settings.iter().try_fold(source, |source, (key, value)| source.with_value(key, value))?;
        let source = self.set.iter().fold(source, ScenarioSource::with_setting);
        self.weapons.iter().try_fold(source, ScenarioSource::with_weapons)
    }
}
