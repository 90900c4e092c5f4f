//! A scenario played to its end with one seed after another.

use defilade_formats::Result;
use defilade_formats::files::Destination;
use rayon::prelude::*;
use serde::Serialize;

use super::cancel;
use crate::replay::recording::Recorder;
use crate::scenario::{Reason, Scenario};
use crate::world::{Score, Simulation, Team};

#[derive(Debug, Clone, Serialize)]
pub struct TeamResult {
    pub name: String,
    pub members: usize,
    /// Neither dead nor surrendered at the end.
    pub survivors: usize,
    #[serde(flatten)]
    pub score: Score,
}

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

fn team_result(simulation: &Simulation, team: Team, name: &str) -> TeamResult {
    let mut result = TeamResult { name: name.to_owned(), members: 0, survivors: 0, score: Score::default() };
    for (id, body) in simulation.bodies().filter(|(_, body)| body.team == team) {
        let (own, all) = (simulation.score(id).unwrap_or_default(), result.score);
        result.score = Score {
            shots: all.shots + own.shots,
            hits: all.hits + own.hits,
            kills: all.kills + own.kills,
            flanking_kills: all.flanking_kills + own.flanking_kills,
            deaths: all.deaths + own.deaths,
            civilians_killed: all.civilians_killed + own.civilians_killed,
        };
        result.members += 1;
        result.survivors += usize::from(body.is_in_play());
    }
    result
}

fn play(scenario: &Scenario, seed: u64, record: Option<Destination>) -> Result<Run> {
    let mut simulation = match &record {
        None => scenario.start(seed),
        Some(destination) => {
            let mut recorder = Recorder::start_at(scenario, seed, destination)?;
            while recorder.simulation().outcome().is_none() {
                cancel::check()?;
                recorder.step()?;
            }
            recorder.finish()?
        }
    };
    let outcome = loop {
        match simulation.outcome() {
            Some(outcome) => break outcome.clone(),
            None => cancel::check().map(|()| simulation.step())?,
        }
    };
    let sides = (0..).map(Team).zip(&scenario.rules.teams);
    let teams: Vec<TeamResult> = sides.map(|(team, side)| team_result(&simulation, team, &side.name)).collect();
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

pub fn series(
    scenario: &Scenario,
    first_seed: u64,
    runs: u64,
    record: Option<&Destination>,
    on_run: impl Fn() + Sync,
) -> Result<Vec<Run>> {
    let seeds = (0..runs).into_par_iter().map(|run| first_seed.wrapping_add(run));
    seeds
        .map(|seed| play(scenario, seed, record.map(|given| recording_of(given, seed, runs))).inspect(|_| on_run()))
        .collect()
}
