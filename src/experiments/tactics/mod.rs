//! Each tactic against its baseline: the same force, kit, skill, knowledge and seed, attacking by the shortest route.
//! The other tactics are also set against cover alone.

mod drills;
mod report;

use std::sync::Arc;

use defilade_formats::error::option;
use defilade_formats::files::Destination;
use defilade_formats::{Error, Result};
use defilade_nav::clock::seconds;
use defilade_nav::mesh::Sampler;
use defilade_nav::random;
use drills::Setting;
pub use drills::{Arm, Briefing, Drill};
use glam::DVec3;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::experiment::{Experiment, Trial, json_file};
use super::statistics::{interval, mean, paired_p};
use super::store::Record;
use super::{OwnPlanners, Progress, Results, StoredRun, TrialRequest, cancel, store};
use crate::export::shell::quoted;
use crate::export::table::{counted, table};
use crate::planning::{MapSource, Stage};
use crate::replay::Session;
use crate::scenario::{Scenario, ScenarioSource};
use crate::world::{Simulation, Team};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Design {
    pub cases: u64,
    pub runs: u64,
    pub seed: u64,
    /// Never empty.
    pub tactics: Vec<Drill>,
    #[serde(default = "Briefing::of_version_1")]
    pub briefing: Briefing,
    pub weapon: String,
    /// The text of the weapon file.
    pub weapons: Option<String>,
}

/// One tactic and its baseline on one case.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub row: u64,
    pub case: u64,
    pub tactic: Drill,
    #[serde(default = "Briefing::of_version_1")]
    pub briefing: Briefing,
    pub runs: u64,
    pub wins: u64,
    pub baseline_wins: u64,
    pub timeouts: u64,
    pub baseline_timeouts: u64,
    /// Of the wins.
    pub mean_time_s: Option<f64>,
    pub baseline_mean_time_s: Option<f64>,
    pub start: DVec3,
    pub enemy: DVec3,
    /// Where an ambush's enemy walks to.
    pub goal: Option<DVec3>,
    pub won_runs: Vec<u64>,
    pub baseline_won_runs: Vec<u64>,
    /// With `cover` alone. `None` in cover's own drill, and in a study of version 1.
    #[serde(default)]
    pub cover_won_runs: Option<Vec<u64>>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Summary {
    pub tactic: Drill,
    pub win_share: f64,
    pub baseline_win_share: f64,
    pub gain: f64,
    pub gain_interval: Option<[f64; 2]>,
    pub p: f64,
    pub timeout_share: f64,
    pub mean_time_s: Option<f64>,
    pub baseline_mean_time_s: Option<f64>,
    /// With `cover` alone, and the p of the tactic's gain over that.
    pub cover_win_share: Option<f64>,
    pub cover_p: Option<f64>,
}

impl store::Design for Design {
    type Row = Row;
    const KIND: store::Kind = store::Kind::Tactics;

    fn cases(&self) -> u64 {
        self.cases
    }

    fn rows_a_case(&self) -> u64 {
        self.tactics.len() as u64
    }

    fn case_of(&self, rows: &[Row]) -> Option<u64> {
        let case = rows.first()?.case;
        let expected = self.tactics.iter().map(|&tactic| (case, tactic, self.runs));
        rows.iter().map(|row| (row.case, row.tactic, row.runs)).eq(expected).then_some(case)
    }
}

impl Row {
    /// With the tactic, and with its baseline.
    fn shares(&self) -> [f64; 2] {
        [self.wins, self.baseline_wins].map(|wins| wins as f64 / self.runs as f64)
    }

    fn cover_share(&self) -> Option<f64> {
        Some(self.cover_won_runs.as_ref()?.len() as f64 / self.runs as f64)
    }
}

pub fn summaries(design: &Design, rows: &[Row]) -> Vec<Summary> {
    let summary = |&tactic: &Drill| {
        let own = || rows.iter().filter(move |row| row.tactic == tactic);
        let gains: Vec<f64> = own().map(|row| row.shares()[0] - row.shares()[1]).collect();
        let over_cover: Option<Vec<f64>> = own().map(|row| Some(row.shares()[0] - row.cover_share()?)).collect();
        Some(Summary {
            cover_win_share: mean(own().filter_map(Row::cover_share)),
            cover_p: over_cover.as_deref().map(paired_p),
            tactic,
            win_share: mean(own().map(|row| row.shares()[0]))?,
            baseline_win_share: mean(own().map(|row| row.shares()[1]))?,
            gain: mean(gains.iter().copied())?,
            gain_interval: interval(&gains).map(|ends| ends.map(|end| end.clamp(-1.0, 1.0))),
            p: paired_p(&gains),
            timeout_share: mean(own().map(|row| row.timeouts as f64 / row.runs as f64))?,
            mean_time_s: mean(own().filter_map(|row| row.mean_time_s)),
            baseline_mean_time_s: mean(own().filter_map(|row| row.baseline_mean_time_s)),
        })
    };
    design.tactics.iter().filter_map(summary).collect()
}

/// The target is eliminated in time, and an attacker is alive.
pub fn is_won(simulation: &Simulation) -> bool {
    simulation.outcome().is_some_and(|outcome| outcome.winner == Some(Team(0)))
        && simulation.bodies().any(|(_, body)| body.team == Team(0) && body.is_in_play())
}

pub struct TacticsStudy {
    design: Design,
    map: MapSource,
    stage: Arc<Stage>,
    ground: Sampler,
}

impl TacticsStudy {
    #[cfg(test)]
    pub fn new(design: Design, map: MapSource, stage: Arc<Stage>) -> Self {
        Self { ground: Sampler::new(&stage.nav, stage.nav.largest_component()), design, map, stage }
    }

    fn setting(&self, case: u64, tactic: Drill) -> Result<Setting> {
        Setting::draw(tactic, &self.stage, &self.ground, &mut random::stream(self.design.seed, "tactics", [case, 0]))
    }

    pub fn scenario(&self, case: u64, tactic: Drill, arm: Arm) -> Result<Scenario> {
        let spec = tactic.scenario(&self.setting(case, tactic)?, &self.design, arm);
        let source = ScenarioSource::from_spec(format!("the {} study", tactic.name()), &spec);
        let source = source.with_map(self.map.clone()).with_weapons_text(self.design.weapons.clone());
        Scenario::load_with(source, |_| Ok(self.stage.clone()))
    }

    /// The same for every arm.
    pub fn seed_of(&self, case: u64, run: u64) -> u64 {
        rand::Rng::next_u64(&mut random::stream(self.design.seed, "tactics run", [case, run]))
    }

    /// The runs that were won with their mean time, and how many ran out of time.
    fn arm(&self, case: u64, tactic: Drill, arm: Arm) -> Result<(Vec<u64>, Option<f64>, u64)> {
        let scenario = self.scenario(case, tactic, arm)?;
        let play = |run| {
            cancel::check()?;
            let mut simulation = scenario.start(self.seed_of(case, run));
            while simulation.outcome().is_none() {
                simulation.step();
            }
            let is_late = simulation.outcome().is_some_and(|outcome| outcome.reason == crate::scenario::Reason::Time);
            Ok((is_won(&simulation).then(|| (run, seconds(simulation.tick()))), is_late))
        };
        let endings: Vec<_> = (0..self.design.runs).into_par_iter().map(play).collect::<Result<_>>()?;
        let wins = || endings.iter().filter_map(|(win, _)| *win);
        let timeouts = endings.iter().filter(|(_, is_late)| *is_late).count() as u64;
        Ok((wins().map(|(run, _)| run).collect(), mean(wins().map(|(_, time_s)| time_s)), timeouts))
    }
}

impl Trial<'_> for TacticsStudy {
    fn from_request(request: &TrialRequest, _: OwnPlanners, progress: &dyn Progress) -> Result<(Self, Record<Design>)> {
        let weapon = request.armoury()?.get(&request.weapon, &option("weapon"))?;
        if weapon.damage == 0.0 {
            return Err(Error::new(
                option("weapon"),
                format!("`{}` does no harm, so no fight can be won with it", weapon.name),
            ));
        }
        let design = Design {
            cases: request.cases,
            runs: request.runs(),
            seed: request.seed,
            tactics: Drill::ALL
                .into_iter()
                .filter(|it| request.tactics.is_empty() || request.tactics.contains(it))
                .collect(),
            briefing: request.briefing.unwrap_or_default(),
            weapon: weapon.name.to_string(),
            weapons: request.weapons_text()?,
        };
        let names: Vec<&str> = design.tactics.iter().map(|tactic| tactic.name()).collect();
        let flags = format!(
            "--study tactics --tactics {} --briefing {} --weapon={} --cases {}",
            names.join(","),
            design.briefing.name(),
            quoted(&design.weapon),
            design.cases
        );
        let map = request.open_map()?;
        let stage = progress.load(&map)?;
        let record = Record::new(design, request.command("defilade", &flags), &map, None, &[]);
        let study = Self::from_record(&record, map, stage)?;
        study.scenario(0, study.design.tactics[0], Arm::Tactic)?;
        Ok((study, record))
    }
}

impl Experiment for TacticsStudy {
    type Design = Design;

    fn from_record(record: &Record<Design>, map: MapSource, stage: Arc<Stage>) -> Result<Self> {
        Ok(Self {
            ground: Sampler::new(&stage.nav, stage.nav.largest_component()),
            design: record.design.clone(),
            map,
            stage,
        })
    }

    fn map(&self) -> &MapSource {
        &self.map
    }

    /// A row for each tactic.
    fn run_case(&self, case: u64) -> Result<Vec<Row>> {
        let Design { tactics, runs, .. } = &self.design;
        let row = |(index, &tactic): (usize, &Drill)| {
            let setting = self.setting(case, tactic)?;
            let (won_runs, mean_time_s, timeouts) = self.arm(case, tactic, Arm::Tactic)?;
            let (baseline_won_runs, baseline_mean_time_s, baseline_timeouts) = self.arm(case, tactic, Arm::Baseline)?;
            let with_cover = (tactic != Drill::Cover).then(|| self.arm(case, tactic, Arm::Cover)).transpose()?;
            Ok(Row {
                row: case * tactics.len() as u64 + index as u64,
                case,
                tactic,
                briefing: self.design.briefing,
                runs: *runs,
                wins: won_runs.len() as u64,
                baseline_wins: baseline_won_runs.len() as u64,
                timeouts,
                baseline_timeouts,
                mean_time_s,
                baseline_mean_time_s,
                start: setting.start.feet,
                enemy: setting.enemy.feet,
                goal: setting.goal.map(|goal| goal.feet),
                won_runs,
                baseline_won_runs,
                cover_won_runs: with_cover.map(|(won_runs, ..)| won_runs),
            })
        };
        tactics.par_iter().enumerate().map(row).collect()
    }

    fn results(&self, command: &str, rows: &[Row]) -> (Results, String) {
        let design = &self.design;
        let text = format!(
            "{}: {} × {}, seed {}; {}\n\n{}",
            self.stage.level.name,
            counted((rows.len() / design.tactics.len()) as u64, "case", "cases"),
            counted(design.runs, "run", "runs"),
            design.seed,
            design.briefing.text(),
            table(report::HEADER, 1, report::summary_rows(design, rows))
        );
        (
            serde_json::json!({ "version": 1, "command": command, "summary": summaries(design, rows), "rows": rows })
                .into(),
            text,
        )
    }

    fn files(&self, command: &str, rows: &[Row], results: &Results) -> Result<Vec<Vec<u8>>> {
        Ok(vec![report::csv(rows), json_file(results)?, report::html(self, command, rows)?])
    }

    fn record_run(&self, row: &Row, stored: &StoredRun, destination: &Destination) -> Result<bool> {
        let run = stored.checked_run(0, row.runs)?;
        let scenario =
            self.scenario(row.case, row.tactic, if stored.is_baseline { Arm::Baseline } else { Arm::Tactic })?;
        let mut session = Session::start(&scenario, self.seed_of(row.case, run), Some(destination))?;
        while session.simulation().outcome().is_none() {
            session.step()?;
        }
        session.finish_recording()?;
        let won_runs = if stored.is_baseline { &row.baseline_won_runs } else { &row.won_runs };
        Ok(is_won(session.simulation()) == won_runs.contains(&run))
    }
}
