//! What can be started from the menu or by dropping a file, and how each is loaded.

use std::path::Path;
use std::sync::Arc;

use defilade_formats::Result;

use super::Live;
use super::loading::Recipe;
use crate::combat::Armoury;
use crate::planning::{MapSource, Stage};
use crate::replay::recording::Recording;
use crate::scenario::operation::Operation;
use crate::scenario::{Scenario, ScenarioSource, Skirmish, range, skirmish_on};

/// Each name is a built-in one or a path.
#[derive(Debug, Clone, PartialEq)]
pub enum Game {
    /// With a difficulty if it has those.
    Scenario(String, Option<String>),
    Operation(Operation),
    /// On this map.
    Skirmish(String, Skirmish),
    Sandbox(String),
    Recording(String),
}

impl Game {
    /// By its extension. Anything else is taken for a map, whose reader then names what is wrong with it.
    pub fn of_file(path: &Path) -> Self {
        let name = path.display().to_string();
        match path.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "toml" => Self::Scenario(name, None),
            Some(extension) if extension == "replay" => Self::Recording(name),
            _ => Self::Skirmish(name, Skirmish::default()),
        }
    }

    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Scenario(name, _) | Self::Skirmish(name, _) | Self::Sandbox(name) | Self::Recording(name) => {
                Some(name)
            }
            Self::Operation(_) => None,
        }
    }

    /// `known` spares loading a built-in map again.
    fn scenario(&self, known: &Arc<Stage>, seed: u64) -> Result<Scenario> {
        let stage_of = |map: &MapSource| {
            let is_known = MapSource::is_built_in(&map.name) && map.name == known.level.name;
            if is_known { Ok(known.clone()) } else { Stage::load(map).map(Arc::new) }
        };
        let on_map = |name: &str, source_on: &dyn Fn(&Stage) -> Result<ScenarioSource>| {
            let map = MapSource::open(name)?;
            let stage = stage_of(&map)?;
            Scenario::load_with(source_on(&stage)?.with_map(map), |_| Ok(stage.clone()))
        };
        match self {
            Self::Scenario(name, difficulty) => {
                let source = ScenarioSource::open(name)?;
                Scenario::load_with(
                    difficulty.iter().try_fold(source, |source, it| source.with_value("difficulty", it))?,
                    stage_of,
                )
            }
            Self::Operation(operation) => operation.load(),
            Self::Skirmish(map, settings) => on_map(map, &|stage| skirmish_on(stage, Some(settings))),
            Self::Sandbox(map) => on_map(map, &|stage| {
                Ok(range(stage, 3, &Armoury::built_in().get("rifle", "")?, Default::default(), seed))
            }),
            Self::Recording(path) => Recording::open(path)?.script().map(|(scenario, ..)| scenario),
        }
    }

    /// With how to load it again when its files change.
    pub fn load(self, known: Arc<Stage>, seed: u64) -> Result<(Live, Option<Recipe>)> {
        if let Self::Recording(path) = &self {
            return Ok((Live::of_recording(Recording::open(path)?)?, None));
        }
        let recipe: Recipe = Arc::new(move || self.scenario(&known, seed));
        Ok((Live::of_match(recipe()?, seed, None)?, Some(recipe)))
    }
}
