//! The thesis's experiment: the same random cases and seeds for every planner, out of game and in game.

use std::f64::consts::PI;
use std::sync::Arc;

use glam::DVec3;
use rand::RngExt;
use rayon::prelude::*;
use serde::Serialize;

use super::pool::{Ending, Pool, run_to_end};
use super::statistics::{mean, paired_p};
use crate::ai::{Briefing, Errand, Runner, Sentry};
use crate::nav::Sampler;
use crate::planning::{Journey, Planner, Risk, RiskSettings, Threat};
use crate::scenario::Placement;
use crate::sim::{BodyId, Eyesight, Recruit, Team};
use crate::soldier::kit::Kit;
use crate::soldier::{TICK_S, Weapon};
use crate::{Error, Result, Stage, random};

#[derive(Debug, Clone)]
pub struct Trial {
    pub cases: u64,
    pub runs: u64,
    pub enemies: usize,
    pub weapon: Arc<Weapon>,
    pub planners: Vec<Planner>,
    pub settings: RiskSettings,
    pub seed: u64,
}

/// One planner on one case.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Row {
    pub case: u64,
    pub planner: Planner,
    pub start: DVec3,
    pub goal: DVec3,
    pub enemies: Vec<DVec3>,
    pub length_m: f64,
    pub out_game: f64,
    pub runs: u64,
    pub hits: u64,
    pub stuck: u64,
    /// Over the runs that arrived, if any did.
    pub mean_time_s: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    InGame,
    OutGame,
}

impl Measure {
    fn of(self, row: &Row) -> f64 {
        match self {
            Self::InGame => row.hits as f64 / row.runs as f64,
            Self::OutGame => row.out_game,
        }
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Comparison {
    pub measure: Measure,
    pub a: Planner,
    pub b: Planner,
    /// The mean over cases of `b` less `a`.
    pub difference: f64,
    pub p: f64,
}

/// One planner over all cases.
#[derive(Debug, Clone, Serialize)]
pub struct Summary {
    pub planner: Planner,
    pub in_game: f64,
    pub out_game: f64,
    pub length_m: f64,
    pub mean_time_s: Option<f64>,
    pub stuck: u64,
}

#[derive(Debug, Clone, Serialize)]
pub struct TrialResults {
    pub summary: Vec<Summary>,
    pub comparisons: Vec<Comparison>,
    pub rows: Vec<Row>,
}

impl Trial {
    /// `on_row` is called as each planner finishes each case.
    pub fn run(&self, stage: &Arc<Stage>, on_row: impl Fn() + Sync) -> Result<TrialResults> {
        let ground = Sampler::new(&stage.nav, stage.nav.largest_piece());
        let cases = (0..self.cases).map(|case| {
            Placement::draw(stage, &ground, self.enemies, &mut random::stream(self.seed, "case", [case, 0]))
        });
        let cases: Vec<Placement> = cases.collect::<Result<_>>()?;
        let pool = Pool::new(stage);
        let work: Vec<(u64, Planner)> =
            (0..self.cases).flat_map(|case| self.planners.iter().map(move |&planner| (case, planner))).collect();
        let rows = work
            .into_par_iter()
            .with_max_len(1)
            .map(|(case, planner)| self.row(stage, &pool, case, &cases[case as usize], planner).inspect(|_| on_row()));
        let rows: Vec<Row> = rows.collect::<Result<_>>()?;
        Ok(TrialResults {
            summary: self.planners.iter().map(|&planner| summarise(&rows, planner)).collect(),
            comparisons: self.compare(&rows),
            rows,
        })
    }

    fn row(&self, stage: &Stage, pool: &Pool, case: u64, placement: &Placement, planner: Planner) -> Result<Row> {
        let Placement { start, goal, .. } = *placement;
        let threats: Vec<Threat> =
            placement.enemies.iter().map(|enemy| Threat { feet: enemy.feet, weapon: self.weapon.clone() }).collect();
        let risk = Risk::new(stage, &threats, self.settings);
        let journey = Journey::begin(planner, &risk, start, goal);
        let journey = journey.ok_or_else(|| {
            Error::new(&stage.level.name, format!("the {planner} planner found no route in case {case}"))
        })?;
        let route = journey.clone().finished(&risk);
        let briefing = Briefing {
            planner,
            settings: self.settings,
            enemies: (0..threats.len() as u32).map(BodyId).collect(),
            threats: threats.clone(),
        };
        let runner = Runner::new(briefing, Errand::to(goal)).on(journey);

        let run = |run: u64| {
            let mut rng = random::stream(self.seed, "run", [case, run]);
            pool.with(rng.random(), |simulation| {
                for Threat { feet, weapon } in threats.iter().cloned() {
                    let kit = Kit { has_endless_ammo: true, ..Kit::of([weapon]) };
                    let (yaw_rad, eyesight) = (rng.random_range(-PI..PI), Eyesight::default().all_round());
                    simulation
                        .enlist(Recruit { yaw_rad, kit, eyesight, ..Recruit::new(Team(1), feet) }, Sentry::default());
                }
                let id = simulation.enlist(
                    Recruit { yaw_rad: route.first_yaw_rad(), ..Recruit::new(Team(0), start.feet) },
                    runner.clone(),
                );
                run_to_end(simulation, id, &route, goal)
            })
        };
        let endings: Vec<Ending> = (0..self.runs).into_par_iter().map(run).collect();
        let count = |wanted: Ending| endings.iter().filter(|&&ending| ending == wanted).count() as u64;
        Ok(Row {
            case,
            planner,
            start: start.feet,
            goal: goal.feet,
            enemies: threats.iter().map(|threat| threat.feet).collect(),
            length_m: route.length_m(),
            out_game: risk.along(&route),
            runs: self.runs,
            hits: count(Ending::Hit),
            stuck: count(Ending::Stuck),
            mean_time_s: mean(endings.iter().filter_map(|ending| {
                if let Ending::Arrived { tick } = ending { Some(*tick as f64 * TICK_S) } else { None }
            })),
        })
    }

    fn compare(&self, rows: &[Row]) -> Vec<Comparison> {
        let mut comparisons = Vec::new();
        for measure in [Measure::InGame, Measure::OutGame] {
            for (index, &a) in self.planners.iter().enumerate() {
                for &b in &self.planners[index + 1..] {
                    let differences: Vec<f64> =
                        rows_of(rows, a).zip(rows_of(rows, b)).map(|(a, b)| measure.of(b) - measure.of(a)).collect();
                    comparisons.push(Comparison {
                        measure,
                        a,
                        b,
                        difference: mean(differences.iter().copied()).unwrap_or(0.0),
                        p: paired_p(&differences),
                    });
                }
            }
        }
        comparisons
    }
}

fn rows_of(rows: &[Row], planner: Planner) -> impl Iterator<Item = &Row> {
    rows.iter().filter(move |row| row.planner == planner)
}

fn summarise(rows: &[Row], planner: Planner) -> Summary {
    let average = |value: &dyn Fn(&Row) -> f64| mean(rows_of(rows, planner).map(value)).unwrap_or(0.0);
    let arrivals = |row: &Row| (row.runs - row.hits - row.stuck) as f64;
    let total_time_s = average(&|row| arrivals(row) * row.mean_time_s.unwrap_or(0.0));
    Summary {
        planner,
        in_game: average(&|row| Measure::InGame.of(row)),
        out_game: average(&|row| row.out_game),
        length_m: average(&|row| row.length_m),
        mean_time_s: Some(total_time_s / average(&arrivals)).filter(|time_s| time_s.is_finite()),
        stuck: rows_of(rows, planner).map(|row| row.stuck).sum(),
    }
}
