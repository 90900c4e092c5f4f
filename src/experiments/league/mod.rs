//! A round robin between brains, over maps and seeds and with the sides swapped.

mod entrant;
mod ratings;
mod report;
mod request;
mod standings;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use defilade_formats::files::Destination;
use defilade_formats::{Error, Result};
use defilade_nav::clock::seconds;
pub use entrant::Entrant;
use rayon::prelude::*;
pub use request::LeagueRequest;
use serde::{Deserialize, Serialize};
use standings::Standings;

use super::experiment::{Experiment, json_file};
use super::store::{Record, checksum};
use super::{Progress, Results, StoredRun, series, store};
use crate::ai::Repertoire;
use crate::env::{Policy, play_match};
use crate::export::table::csv_with_header;
use crate::planning::{MapSource, Stage};
use crate::scenario::spec::{GroupSpec, ObjectiveKind, ScenarioSpec};
use crate::scenario::{Distribution, Scenario, ScenarioSource};
use crate::world::Team;

const TEAMS: [&str; 2] = ["first", "second"];
const DEFAULT_TIME_S: f64 = 300.0;

/// Trained policies, by their entrants' names.
pub type Policies<'a> = &'a [(&'a str, &'a dyn Policy)];

/// How a match ended: the outcome's label, and the tick.
pub type Ending = (String, u64);

/// Plays a scenario with a seed, perhaps recorded, in which each team that has a command is driven by that program.
pub type Programs = fn(Scenario, u64, [Option<&str>; 2], Option<&Destination>) -> Result<Ending>;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct NamedMap {
    name: String,
    checksum: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Design {
    entrants: Vec<Entrant>,
    /// Each tactic that is left out, with the first entrant as it is without it.
    ablations: Vec<(String, Entrant)>,
    maps: Vec<NamedMap>,
    seeds: u64,
    seed: u64,
    /// `None` is the scenario's own.
    time_s: Option<f64>,
    /// Those of every team.
    settings: Vec<String>,
    /// The source, as JSON, of a scenario that is played in place of the league's own; and the names of its two teams.
    #[serde(default)]
    task: Option<(String, [String; 2])>,
}

impl Design {
    fn teams(&self) -> [&str; 2] {
        self.task.as_ref().map_or(TEAMS, |(_, teams)| teams.each_ref().map(String::as_str))
    }

    /// The ablations are numbered after the entrants.
    fn entrant(&self, number: usize) -> &Entrant {
        self.entrants.get(number).unwrap_or_else(|| &self.ablations[number - self.entrants.len()].1)
    }

    fn pairs(&self) -> Vec<[usize; 2]> {
        let count = self.entrants.len();
        let round_robin = (0..count).flat_map(|a| (a + 1..count).map(move |b| [a, b]));
        round_robin.chain((0..self.ablations.len()).map(|index| [0, count + index])).collect()
    }
}

/// One match. A case is one seed on one map, and has two rows for each pair: as it is listed, and then swapped.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Row {
    row: u64,
    map: String,
    seed: u64,
    first: String,
    second: String,
    /// `None` for a draw.
    winner: Option<String>,
    is_timeout: bool,
    time_s: f64,
}

impl Row {
    fn ending(&self) -> String {
        format!(
            "{} after {:.1} s",
            self.winner.as_ref().map_or("a draw".to_owned(), |name| format!("{name} won")),
            self.time_s
        )
    }

    /// A win is 1, and a draw a half.
    fn score_of(&self, entrant: &Entrant) -> f64 {
        self.winner.as_ref().map_or(0.5, |winner| f64::from(*winner == entrant.name))
    }
}

impl store::Design for Design {
    type Row = Row;
    const KIND: store::Kind = store::Kind::League;

    fn cases(&self) -> u64 {
        (self.maps.len() as u64).saturating_mul(self.seeds)
    }

    fn rows_a_case(&self) -> u64 {
        if self.entrants.is_empty() || self.maps.is_empty() { 0 } else { 2 * self.pairs().len() as u64 }
    }

    fn case_of(&self, rows: &[Row]) -> Option<u64> {
        let (first, count) = (rows.first()?.row, self.rows_a_case());
        (first % count == 0 && rows.iter().zip(first..).all(|(row, number)| row.row == number)).then_some(first / count)
    }
}

pub struct League<'a> {
    design: Design,
    maps: Vec<MapSource>,
    stages: Vec<Arc<Stage>>,
    repertoire: Repertoire,
    /// `None` in a stored league: a command that a folder names is never run.
    programs: Option<Programs>,
    policies: Policies<'a>,
}

impl League<'_> {
    fn source(&self) -> Result<ScenarioSource> {
        if let Some((task, _)) = &self.design.task {
            return serde_json::from_str(task).map_err(|error| Error::new("the league's task", error));
        }
        let team = GroupSpec {
            count: 4.into(),
            weapons: ["rifle", "pistol", "frag_grenade", "smoke_grenade"].into_iter().collect(),
            armour: 40.0.into(),
            objectives: [ObjectiveKind::Eliminate].into_iter().collect(),
            ..GroupSpec::default()
        };
        let spec = ScenarioSpec::of_teams(TEAMS.map(|name| (name, team.clone()))).with_time_limit(DEFAULT_TIME_S);
        Ok(ScenarioSource::from_spec("the league", &ScenarioSpec { name: "league".into(), ..spec }))
    }

    fn scenario(&self, map: usize, sides: [usize; 2], seed: u64) -> Result<Scenario> {
        let design = &self.design;
        let mut source =
            design.time_s.into_iter().try_fold(self.source()?, |it, time_s| it.with_value("limits.time_s", time_s))?;
        for (team, side) in design.teams().into_iter().zip(sides) {
            source = design.entrant(side).play_as(team, &design.settings, source)?;
        }
        let source = source.with_map(self.maps[map].clone()).with_repertoire(self.repertoire.clone());
        Distribution::load(source, |_| Ok(self.stages[map].clone()))?.into_scenario(seed)
    }

    /// The policies that play in a match, each with its team.
    fn policies_of(&self, row: u64, entrants: [&Entrant; 2]) -> Result<Vec<(Team, &dyn Policy)>> {
        let policy = |(team, entrant): (u8, &Entrant)| {
            let known = self.policies.iter().find(|(name, _)| *name == entrant.name).map(|&(_, it)| (Team(team), it));
            known.ok_or_else(|| {
                Error::new(format!("row {row}"), "a policy plays in this match")
                    .with_remedy(format!("repeat the league's call with the option to record row {row}, and no folder"))
            })
        };
        (0..).zip(entrants).filter(|(_, entrant)| entrant.is_policy).map(policy).collect()
    }

    fn play(&self, row: u64, record: Option<&Destination>) -> Result<Row> {
        let (design, pairs) = (&self.design, self.design.pairs());
        let (case, index) = (row / (2 * pairs.len() as u64), row as usize % (2 * pairs.len()));
        let (map, seed) =
            ((case % design.maps.len() as u64) as usize, design.seed.wrapping_add(case / design.maps.len() as u64));
        let mut sides = pairs[index / 2];
        sides.rotate_left(index % 2);
        let (scenario, entrants) = (self.scenario(map, sides, seed)?, sides.map(|side| design.entrant(side)));
        let limit_ticks = scenario.rules.time_limit_ticks;
        let policies = self.policies_of(row, entrants)?;
        let (label, ticks) = match (entrants.map(|it| it.program.as_deref()), self.programs) {
            _ if !policies.is_empty() => play_match((&scenario, seed), &policies, record, super::cancel::check)?,
            ([None, None], _) => series::play(&scenario, seed, record.cloned()).map(|run| (run.outcome, run.ticks))?,
            (commands, Some(programs)) => programs(scenario, seed, commands, record)?,
            (_, None) => {
                let remedy = format!("repeat the league's command with the option to record row {row}, and no folder");
                return Err(
                    Error::new(format!("row {row}"), "an outside program plays in this match").with_remedy(remedy)
                );
            }
        };
        let winner = design.teams().iter().position(|team| *team == label).map(|side| entrants[side].name.clone());
        Ok(Row {
            row,
            map: design.maps[map].name.clone(),
            seed,
            first: entrants[0].name.clone(),
            second: entrants[1].name.clone(),
            is_timeout: winner.is_none() && ticks >= limit_ticks,
            winner,
            time_s: seconds(ticks),
        })
    }
}

impl Experiment for League<'_> {
    type Design = Design;

    fn from_record(record: &Record<Design>, map: MapSource, stage: Arc<Stage>) -> Result<Self> {
        let (design, repertoire) = (record.design.clone(), Repertoire::default());
        Ok(Self { design, maps: vec![map], stages: vec![stage], repertoire, programs: None, policies: &[] })
    }

    fn map(&self) -> &MapSource {
        &self.maps[0]
    }

    fn extra_maps(&self) -> &[MapSource] {
        &self.maps[1..]
    }

    fn reopen_extra_maps(&mut self, read: &dyn Fn(usize) -> Result<Vec<u8>>, progress: &dyn Progress) -> Result<()> {
        for (index, named) in self.design.maps.iter().skip(1).enumerate() {
            let map = MapSource::from_bytes(&named.name, read(index)?);
            if checksum(&map.bytes) != named.checksum {
                return Err(Error::new(&named.name, "the folder's copy is not the map that the league ran on"));
            }
            self.stages.push(progress.load(&map)?);
            self.maps.push(map);
        }
        Ok(())
    }

    fn run_case(&self, case: u64) -> Result<Vec<Row>> {
        let count = store::Design::rows_a_case(&self.design);
        (case * count..(case + 1) * count).into_par_iter().map(|row| self.play(row, None)).collect()
    }

    fn results(&self, command: &str, rows: &[Row]) -> (Results, String) {
        let standings = Standings::of(&self.design, rows);
        let Standings { ratings, pairs, ablation } = &standings;
        let results = serde_json::json!({
            "version": 1, "command": command, "ratings": ratings, "pairs": pairs, "ablation": ablation, "rows": rows,
        });
        (results.into(), report::text(&self.design, &standings, rows))
    }

    fn files(&self, command: &str, rows: &[Row], results: &Results) -> Result<Vec<Vec<u8>>> {
        let csv = csv_with_header(&report::MATCH_HEADER.join(","), rows.iter().map(report::csv_line));
        Ok(vec![csv, json_file(results)?, report::html(&self.design, command, rows)])
    }

    fn record_run(&self, row: &Row, stored: &StoredRun, destination: &Destination) -> Result<bool> {
        stored.checked_run(0, 1)?;
        if stored.is_baseline {
            return Err(Error::new(defilade_formats::error::option("baseline"), "a league's match has no other arm"));
        }
        Ok(self.play(row.row, Some(destination))?.winner == row.winner)
    }
}
