//! A scenario played to its end with one seed after another.

use std::path::PathBuf;

use defilade_formats::error::{check_range, option};
use defilade_formats::files::Destination;
use defilade_formats::{Error, Result};
use defilade_nav::clock::seconds;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::statistics::{mean, wilson_interval};
use super::{Progress, cancel};
use crate::replay::Session;
use crate::replay::recording::Writer;
use crate::scenario::rules::Rules;
use crate::scenario::score::TeamResult;
use crate::scenario::{DEFAULT_TIME_LIMIT_S, Distribution, Reason, Scenario, ScenarioRequest};

#[derive(Debug, Clone, Serialize)]
pub struct Run {
    pub seed: u64,
    pub ticks: u64,
    pub outcome: String,
    pub reason: Reason,
    pub shots: u32,
    pub state_hash: String,
    pub teams: Vec<TeamResult>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recording: Option<String>,
}

/// With several runs, each recording gets its seed before the extension.
pub fn recording_of(given: &Destination, seed: u64, runs: u64) -> Destination {
    if runs == 1 {
        return given.clone();
    }
    let mut name = given.path().file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{seed}"));
    if let Some(extension) = given.path().extension() {
        name.push(".");
        name.push(extension);
    }
    given.at(given.path().with_file_name(name))
}

pub(super) fn play(scenario: &Scenario, seed: u64, record: Option<Destination>) -> Result<Run> {
    let mut session = Session::start(scenario, seed, record.as_ref())?;
    let outcome = loop {
        match session.simulation().outcome() {
            Some(outcome) => break outcome.clone(),
            None => cancel::check().and_then(|()| session.step())?,
        };
    };
    session.finish_recording()?;
    let simulation = session.simulation();
    let teams = simulation.team_results();
    Ok(Run {
        seed,
        ticks: outcome.ticks,
        outcome: outcome.label,
        reason: outcome.reason,
        shots: teams.iter().map(|team| team.score.shots).sum(),
        state_hash: format!("{:016x}", simulation.state_hash()),
        teams,
        recording: record.map(|destination| destination.path().display().to_string()),
    })
}

/// Refuses a path that a recording cannot take, and says if an earlier recording there will be moved.
pub fn check_recording(destination: &Destination, progress: &dyn Progress) -> Result<()> {
    Writer::check(destination)?;
    if !destination.is_free() {
        let path = destination.path();
        progress.note(&format!("the earlier {} will be kept as {}", path.display(), Writer::aside(path).display()));
    }
    Ok(())
}

#[derive(Debug, Serialize)]
pub struct OutcomeShare {
    pub outcome: String,
    pub runs: u64,
    pub share: f64,
    pub interval_95: (f64, f64),
    pub mean_time_s: f64,
}

fn outcome_shares(rules: &Rules, runs: &[Run]) -> Vec<OutcomeShare> {
    let mut outcomes: Vec<&str> = rules.teams.iter().map(|side| side.name.as_str()).collect();
    for run in runs {
        if !outcomes.contains(&run.outcome.as_str()) {
            outcomes.push(&run.outcome);
        }
    }
    let share = |outcome: &str| {
        let times_s = || runs.iter().filter(|run| run.outcome == outcome).map(|run| seconds(run.ticks));
        let (count, total) = (times_s().count() as u64, runs.len() as u64);
        let (share, interval_95) = (count as f64 / total as f64, wilson_interval(count, total));
        OutcomeShare {
            outcome: outcome.to_owned(),
            runs: count,
            share,
            interval_95,
            mean_time_s: mean(times_s()).unwrap_or(f64::NAN),
        }
    };
    outcomes.into_iter().map(share).collect()
}

/// The matches of a [`SeriesRequest`]. It serialises as `run --json` prints it.
#[derive(Debug, Serialize)]
pub struct Series {
    pub(crate) scenario: String,
    #[serde(skip)]
    pub(crate) map: String,
    pub(crate) outcomes: Vec<OutcomeShare>,
    pub(crate) runs: Vec<Run>,
}

/// Matches of one scenario, each played to its end. The fields are the flags of `defilade run`.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SeriesRequest {
    /// What to play.
    pub scenario: ScenarioRequest,
    /// How many matches.
    pub runs: u64,
    /// The seed of the first match. The others count up from it.
    pub seed: u64,
    /// Where to record the match. With several runs, each file gets its seed before the extension.
    pub record: Option<PathBuf>,
    /// Replaces a file there even if it is not an unedited recording of an earlier run.
    pub force: bool,
}

impl Default for SeriesRequest {
    fn default() -> Self {
        Self { scenario: ScenarioRequest::default(), runs: 1, seed: 1, record: None, force: false }
    }
}

impl SeriesRequest {
    /// The scenario, with a time limit if nothing else would end it.
    pub(crate) fn load(&self, progress: &dyn Progress) -> Result<Distribution> {
        if self.force && self.record.is_none() {
            return Err(Error::new(option("force"), "this command has no file to write").with_remedy("leave it out"));
        }
        match self.scenario.load(false, |map| progress.load(map))? {
            Distribution::Fixed(scenario) if scenario.is_endless() => {
                progress
                    .note(&format!("nothing ends this scenario, so it runs with limits.time_s={DEFAULT_TIME_LIMIT_S}"));
                Ok(Distribution::Fixed(scenario.with_value("limits.time_s", DEFAULT_TIME_LIMIT_S)?.into()))
            }
            distribution => Ok(distribution),
        }
    }

    /// Plays the matches on all the threads of the current pool.
    pub fn run(&self, progress: &dyn Progress) -> Result<Series> {
        check_range("runs", self.runs, 1..=1_000_000)?;
        let distribution = self.load(progress)?;
        let (rules, inputs) = distribution.with(self.seed, |first| Ok((first.rules.clone(), first.source.inputs())))?;
        let record =
            self.record.as_ref().map(|path| Destination::new(path, "run").forced(self.force).with_inputs(inputs));
        let recording = |seed| record.as_ref().map(|given| recording_of(given, seed, self.runs));
        let seeds: Vec<u64> = (0..self.runs).map(|run| self.seed.wrapping_add(run)).collect();
        seeds.iter().filter_map(|&seed| recording(seed)).try_for_each(|file| check_recording(&file, progress))?;
        let count_one = progress.count(self.runs, "matches");
        let play_one = |seed| distribution.with(seed, |scenario| play(scenario, seed, recording(seed)));
        let runs = seeds.into_par_iter().map(|seed| play_one(seed).inspect(|_| count_one()));
        let runs: Vec<Run> = runs.collect::<Result<_>>()?;
        let map = match distribution.stages()[..] {
            [stage] => stage.level.name.clone(),
            ref stages => format!("{} maps", stages.len()),
        };
        Ok(Series { scenario: rules.name.clone(), map, outcomes: outcome_shares(&rules, &runs), runs })
    }
}
