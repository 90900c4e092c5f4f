//! A task: a distribution of scenarios, the bodies that learn in them, and their interface.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use defilade_formats::document::{Located, Origin};
use defilade_formats::error::option;
use defilade_formats::{Error, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::interface::{Description, Interface};
use super::transcript::Transcript;
use crate::planning::Stage;
use crate::render::Scenery;
use crate::scenario::{Distribution, Scenario, ScenarioSource, is_about_task};
use crate::world::BodyId;

/// What a user may choose about a task.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// A built-in task or scenario, a TOML file or a recording. With a `table`, it is only a name.
    pub task: PathBuf,
    /// What such a file would hold.
    pub table: Option<toml::Table>,
    /// A scenario in place of the task's own. The task then gives only its `[task]` table.
    pub scenario: Option<PathBuf>,
    /// New values for its keys, by their dotted paths.
    pub changes: toml::Table,
    /// The brain of the first team, and that of the others.
    pub teammates: Option<String>,
    /// See `teammates`.
    pub opponents: Option<String>,
    /// The members that learn, or their teams, in place of the task's.
    pub agents: Vec<String>,
    /// Only the first of the task's own agents learns.
    pub is_single: bool,
    /// The learners' enemies take actions too, after them.
    pub has_rivals: bool,
    /// An episode keeps the events of its last step, and works out every term.
    pub keeps_events: bool,
}

pub(super) enum Matches {
    Drawn(Distribution),
    Recorded(Box<Transcript>),
}

/// A task with its maps loaded.
pub struct Task {
    pub(super) settings: Settings,
    pub(super) matches: Matches,
    pub(super) interface: Interface,
    /// The learners, and then any rivals.
    pub(super) agents: Vec<BodyId>,
    /// Each agent's name and team.
    pub members: Vec<(String, u8)>,
    /// How many of the agents are learners.
    pub learners: usize,
    /// The scenario's name.
    pub name: String,
}

impl Settings {
    fn is_recording(&self) -> bool {
        self.table.is_none() && self.task.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("replay"))
    }

    fn source(&self) -> Result<ScenarioSource> {
        let mut source = match &self.table {
            Some(table) => ScenarioSource::from_table(self.task.to_string_lossy(), table.clone()),
            None => ScenarioSource::open(&self.task)?,
        };
        if let Some(scenario) = &self.scenario {
            let mut table = source.spec()?.task.or_default();
            table.remove("agents");
            source = ScenarioSource::open(scenario)?.with_value("task", table)?;
        }
        let teams = source.spec()?.teams;
        if self.opponents.is_some() && teams.entries().len() < 2 {
            return Err(Error::new("opponents", "the task has none"));
        }
        for (index, team) in teams.entries().iter().enumerate() {
            let brain = if index == 0 { &self.teammates } else { &self.opponents };
            source = brain.iter().try_fold(source, |source, brain| source.with_brain(&team.origin.key, brain))?;
        }
        self.changed(source)
    }

    fn changed(&self, source: ScenarioSource) -> Result<ScenarioSource> {
        self.changes.iter().try_fold(source, |source, (key, value)| source.with_value(key, value))
    }

    fn interface(&self, source: &ScenarioSource) -> Result<Interface> {
        // Whatever a recording's own settings have left idle is no fault of this user's.
        let is_changed = |key: &str| {
            self.changes.contains_key(&format!("task.{key}"))
                || self.is_recording() && ["observe", "actions"].contains(&key)
        };
        Interface::read(&source.task_table()?, &is_changed, self.keeps_events)
    }

    /// The bodies that it names, or else those that the task does, or else the first.
    fn learners(&self, interface: &Interface, scenario: &Scenario) -> Result<Vec<BodyId>> {
        let origin = Origin { place: "agents".to_owned(), key: "agents".to_owned() };
        let given: Vec<_> =
            self.agents.iter().map(|name| Located { value: name.clone(), origin: origin.clone() }).collect();
        let mut agents = Vec::new();
        for Located { value: name, origin } in if given.is_empty() { &interface.agents } else { &given } {
            let team = scenario.team(name, &origin.place).ok();
            let members = (0..).map(BodyId).zip(&scenario.members).filter(|(_, it)| Some(it.body_spec.team) == team);
            let named = match team {
                Some(_) => members.map(|(id, _)| id).collect(),
                None => vec![crate::scenario::member::find(&scenario.members, name, &origin.place)?],
            };
            if named.iter().any(|id| agents.contains(id)) {
                return Err(Error::new(&origin.place, format!("`{name}` is named twice")));
            }
            agents.extend(named);
        }
        agents.extend(agents.is_empty().then_some(BodyId(0)));
        agents.truncate(if self.is_single && given.is_empty() { 1 } else { usize::MAX });
        Ok(agents)
    }

    fn open_recording(&self) -> Result<(Matches, Interface, Vec<BodyId>)> {
        let changes_match = self.changes.keys().any(|key| !is_about_task(key));
        if changes_match
            || self.scenario.is_some()
            || self.teammates.is_some()
            || self.opponents.is_some()
            || self.has_rivals
        {
            return Err(Error::new(
                self.task.display(),
                "a recording has its own match; only what is observed and paid can change",
            ));
        }
        let mut transcript = Transcript::open(Path::new(&self.task))?;
        let source = &transcript.scenario.source;
        let mut interface = self.interface(&self.changed(source.clone())?)?;
        if interface.actions
            != Interface::read(&source.task_table()?, &|it| ["observe", "actions"].contains(&it), false)?.actions
        {
            return Err(Error::new(option("actions"), "a recording has its own"));
        }
        let mut agents = transcript.driven();
        agents.truncate(if self.is_single { 1 } else { usize::MAX });
        if agents.is_empty() || !self.agents.is_empty() {
            agents = self.learners(&interface, &transcript.scenario)?;
        }
        if !transcript.has_actions(&agents, &interface.actions) {
            interface.actions = transcript.transcribe(&agents)?;
            interface.rows[super::parts::Part::Messages as usize] = 0;
        }
        Ok((Matches::Recorded(transcript.into()), interface, agents))
    }
}

impl Matches {
    /// Does some work with the scenario and the seed of an episode.
    pub fn with<T>(&self, seed: u64, work: impl FnOnce(&Scenario, u64) -> Result<T>) -> Result<T> {
        match self {
            Self::Drawn(distribution) => distribution.with(seed, |scenario| work(scenario, seed)),
            Self::Recorded(transcript) => work(&transcript.scenario, transcript.seed),
        }
    }
}

impl Task {
    /// Loads the maps, and makes all that a step could otherwise wait for.
    pub fn load(settings: Settings) -> Result<Self> {
        let (matches, interface, mut agents) = if settings.is_recording() {
            settings.open_recording()?
        } else {
            let source = settings.source()?;
            let interface = settings.interface(&source)?;
            let distribution = Distribution::load(source, |map| Stage::load(map).map(Arc::new))?;
            let agents = distribution.with(1, |scenario| settings.learners(&interface, scenario))?;
            distribution.stages().into_par_iter().for_each(|stage| {
                stage.pedestrian_mesh();
                stage.tactical_graph();
                _ = interface.outputs.iter().any(|output| output.is_image()).then(|| Scenery::of(stage));
            });
            (Matches::Drawn(distribution), interface, agents)
        };
        let learners = agents.len();
        let (name, members) = matches.with(1, |scenario, _| {
            let team = |id: &BodyId| scenario.members[id.index()].body_spec.team;
            let everybody = (0..scenario.members.len() as u32).map(BodyId);
            let others: Vec<BodyId> = everybody.filter(|id| !agents.contains(id)).collect();
            let is_rival = |id: &&BodyId| agents.iter().all(|own| team(own) != team(id));
            let rivals: Vec<BodyId> = others.iter().filter(is_rival).copied().collect();
            if settings.has_rivals && rivals.is_empty() || settings.opponents.is_some() && others.is_empty() {
                return Err(Error::new("opponents", "the task has no team without a learner")
                    .with_remedy("name one team as `agents`"));
            }
            agents.extend(rivals.into_iter().filter(|_| settings.has_rivals));
            let member = |id: &BodyId| (scenario.members[id.index()].body_spec.name.to_string(), team(id).0);
            Ok((scenario.rules.name.clone(), agents.iter().map(member).collect()))
        })?;
        Ok(Self { settings, matches, interface, agents, members, learners, name })
    }

    /// Its spaces and its reward.
    pub fn describe(&self) -> Description {
        self.interface.describe()
    }

    /// One agent's reward for the terms of a step, by the task's weights.
    pub fn reward(&self, terms: &[f64]) -> f64 {
        terms.iter().zip(self.interface.weights).map(|(term, weight)| term * weight).sum()
    }

    /// How many numbers an action has.
    pub fn action_width(&self) -> usize {
        self.interface.actions.width()
    }

    /// Why an episode of another cannot go on as one of this. They may differ in what is drawn, seen and paid.
    pub(super) fn difference_from(&self, other: &Self) -> Option<&'static str> {
        let differences = [
            (self.name != other.name, "it is of another task"),
            (self.members[..self.learners] != other.members[..other.learners], "it has other learners"),
            (
                self.members != other.members,
                "one of the two has a policy or a list for `opponents`, and the other has not",
            ),
            (
                self.interface.actions != other.interface.actions,
                "it has other actions, controls, limits, phrases or frame skip",
            ),
        ];
        differences.into_iter().find_map(|(differs, why)| differs.then_some(why))
    }

    /// How many numbers [`super::Episode::state`] gives.
    pub fn state_size(&self) -> Result<usize> {
        self.matches
            .with(1, |scenario, _| Ok(super::true_state::size(scenario.members.len(), scenario.rules.teams.len())))
    }
}
