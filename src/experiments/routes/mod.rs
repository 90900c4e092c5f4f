//! The thesis's experiment: the same random cases and seeds for every planner, out of game and in game.

mod case_runner;
mod design;
mod exchange;
mod findings;
mod own;
mod report;
mod results;
mod tables;

use std::sync::Arc;

use defilade_formats::{Error, Result};
use defilade_nav::clock::seconds;
use defilade_nav::mesh::{AreaId, Sampler};
use defilade_nav::random;
use rayon::prelude::*;

use super::pool::{Ending, Pool};
use super::statistics::mean;
use super::store::{self, Cases, Design as _};
use crate::combat::Armoury;
use crate::planning::{self, Risk, Stage, Threat};
use crate::scenario::Placement;
use case_runner::Heat;
pub use design::{Condition, Design, Method, Shard, StudyKind};
pub use exchange::RouteFile;
pub use own::{Case, Planner, Step};
pub use results::{Measure, Row, TrialResults, p_text};

/// A design with all that it takes to run it.
pub struct Trial<'a> {
    pub design: Design,
    pub stage: Arc<Stage>,
    pub armoury: Armoury,
    /// The users' own planners, by name.
    pub own: Vec<(&'a str, &'a dyn Planner)>,
}

/// A row, and the way that a user's planner gave for it.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct Entry {
    pub row: Row,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    steps: Vec<Step>,
}

impl store::Design for Design {
    type Row = Entry;
    const KIND: store::Kind = store::Kind::Routes;

    fn cases(&self) -> u64 {
        self.cases
    }

    fn rows_a_case(&self) -> u64 {
        (self.conditions.len() * self.planners.len()) as u64
    }

    fn case_of(&self, entries: &[Entry]) -> Option<u64> {
        let case = entries.first()?.row.case;
        let is_in_place =
            |(arm, it): (usize, &Entry)| (it.row.case, it.row.condition) == (case, arm / self.planners.len());
        entries.iter().enumerate().all(is_in_place).then_some(case)
    }
}

impl Trial<'_> {
    /// Where cases are drawn. A study that wants to be out of doors makes do with a level that has no outdoors.
    fn ground(&self) -> Sampler {
        let (nav, mut areas) = (&self.stage.nav, self.stage.nav.largest_piece().collect::<Vec<_>>());
        let is_outdoors = |id: &AreaId| self.stage.survey().indoors(*id).is_none();
        if self.design.study == StudyKind::Thesis && areas.iter().any(is_outdoors) {
            areas.retain(is_outdoors);
        }
        Sampler::new(nav, areas.into_iter())
    }

    fn placement(&self, ground: &Sampler, case: u64) -> Result<Placement> {
        let enemies = self.design.most_enemies();
        Placement::draw(&self.stage, ground, enemies, &mut random::stream(self.design.seed, "case", [case, 0]))
    }

    fn with_case<T>(&self, numbers: (u64, usize), at: &Placement, work: impl FnOnce(&Case) -> Result<T>) -> Result<T> {
        let ((number, condition), stage) = (numbers, &*self.stage);
        let terms = &self.design.conditions[condition];
        let weapon = self.armoury.get(&terms.weapon, "--weapon")?;
        let threat = |enemy: &defilade_nav::mesh::Place| Threat { feet: enemy.feet, weapon: weapon.clone() };
        let threats: Vec<Threat> = at.enemies[..terms.enemies].iter().map(threat).collect();
        let risk = Risk::new(stage, &threats, terms.settings());
        work(&Case { number, condition, stage, start: at.start, goal: at.goal, threats: &threats, risk })
    }

    /// Calls `work` with each of some cases under each condition, in order.
    pub fn visit_cases(&self, cases: &[u64], mut work: impl FnMut(&Case) -> Result<()>) -> Result<()> {
        let ground = self.ground();
        cases.iter().try_for_each(|&case| {
            let placement = self.placement(&ground, case)?;
            (0..self.design.conditions.len()).try_for_each(|index| self.with_case((case, index), &placement, &mut work))
        })
    }

    /// What runs one case, from any thread.
    pub fn case_runner(&self) -> impl Fn(u64) -> Result<Vec<Entry>> + Sync {
        let (ground, pool, planners) = (self.ground(), Pool::new(&self.stage), self.design.planners.len());
        move |case| {
            let placement = self.placement(&ground, case)?;
            let entries = (0..self.design.rows_a_case() as usize).into_par_iter().map(|arm| {
                self.with_case((case, arm / planners), &placement, |case| self.entry(case, arm % planners, &pool))
            });
            entries.collect()
        }
    }

    /// Refuses stored cases if a planner that may have changed no longer gives the routes that they hold.
    pub fn check_unchanged(&self, stored: &Cases<Design>) -> Result<()> {
        for (name, _) in self.own.iter().filter(|(_, planner)| planner.may_change()) {
            self.visit_cases(&stored.keys().copied().collect::<Vec<_>>(), |case| {
                super::cancel::check()?;
                let is_its = |entry: &&Entry| entry.row.planner == *name && entry.row.condition == case.condition;
                let (_, steps) = self.choose(case, name)?;
                if stored[&case.number].iter().filter(is_its).all(|entry| entry.steps == steps) {
                    return Ok(());
                }
                let cause = format!("it gives another route in case {} than the folder holds", case.number);
                Err(Error::new(format!("the planner `{name}`"), cause)
                    .with_remedy("choose another folder or name, or give --restart to discard the stored cases"))
            })?;
        }
        Ok(())
    }

    /// The files of [`store::Kind::results`].
    pub fn result_files(&self, command: &str, entries: &[Entry], results: &TrialResults) -> Result<Vec<Vec<u8>>> {
        let json = serde_json::to_vec_pretty(results).map_err(|error| Error::new("results.json", error))?;
        let report = report::html(self, command, entries, results)?.into_bytes();
        Ok(vec![results.rows_csv(), results.summary_csv(), results.comparisons_csv(), json, report])
    }

    /// The weight at which a planner is to plan, and a user's planner's way.
    fn choose(&self, case: &Case, name: &str) -> Result<(f64, Vec<Step>)> {
        let (risk, Case { start, goal, .. }) = (&case.risk, *case);
        if let Some((_, planner)) = self.own.iter().find(|(own, _)| *own == name) {
            let steps = case.checked(&planner.plan(case)?).map_err(|(index, cause)| {
                Error::new(format!("the planner `{name}`, case {}, step {index}", case.number), cause)
            })?;
            return Ok((risk.settings.risk_vs_time, steps));
        }
        let timed = || {
            let most_s = risk.forecast(&planning::Planner::Grid.plan(risk, start, goal)?).time_s;
            Some(risk.safest(start, goal, |tried| tried.forecast.time_s <= most_s)?.risk_vs_time)
        };
        let weight = match Method::named(name) {
            Some(Method::Baseline) => 0.0,
            Some(Method::Timed) => timed().unwrap_or(0.0),
            _ => risk.settings.risk_vs_time,
        };
        Ok((weight, Vec::new()))
    }

    fn entry(&self, case: &Case, planner: usize, pool: &Pool) -> Result<Entry> {
        let (name, condition) = (&self.design.planners[planner], &self.design.conditions[case.condition]);
        super::cancel::check()?;
        let (planned_risk, steps) = self.choose(case, name)?;
        let mut row = Row {
            row: case.number * self.design.rows_a_case()
                + (case.condition * self.design.planners.len() + planner) as u64,
            case: case.number,
            condition: case.condition,
            planner: name.clone(),
            start: case.start.feet,
            goal: case.goal.feet,
            enemies: case.threats.iter().map(|threat| threat.feet).collect(),
            planned_risk,
            runs: condition.runs,
            ..Row::default()
        };

        let heat = Heat::new(self, &row, &steps)?;
        let run = |run| super::cancel::check().map(|()| heat.run(pool, run));
        let endings: Vec<Ending> = (0..condition.runs).into_par_iter().map(run).collect::<Result<_>>()?;
        let forecast = case.risk.forecast(&heat.route);
        (row.length_m, row.out_game) = (heat.route.length_m(), case.risk.along(&heat.route));
        (row.forecast, row.forecast_time_s) = (forecast.hit_probability, forecast.time_s);
        if Method::named(name) == Some(Method::BuiltIn(planning::Planner::Area)) {
            row.meta_weight = case.risk.by_meta_weights(case.start.area, case.goal.area);
        }
        row.hit_runs = (0..).zip(&endings).filter(|(_, ending)| **ending == Ending::Hit).map(|(run, _)| run).collect();
        row.hits = row.hit_runs.len() as u64;
        row.stuck = endings.iter().filter(|&&ending| ending == Ending::Stuck).count() as u64;
        let arrival_s =
            |ending: &Ending| if let Ending::Arrived { tick } = *ending { Some(seconds(tick)) } else { None };
        row.mean_time_s = mean(endings.iter().filter_map(arrival_s));
        Ok(Entry { row, steps })
    }
}
