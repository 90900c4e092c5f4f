//! The thesis's experiment: the same random cases and seeds for every planner, out of game and in game.

mod case_runner;
mod design;
mod exchange;
mod experiment;
mod findings;
mod own;
mod report;
mod results;
mod tables;

use std::sync::Arc;

use case_runner::CaseRunner;
use defilade_formats::error::option;
use defilade_formats::{Error, Result};
use defilade_nav::clock::seconds;
use defilade_nav::mesh::Sampler;
use defilade_nav::random;
pub use design::{Condition, Design, Method, StudyKind};
pub use exchange::RouteFile;
pub use own::{Case, Planner, Step};
use rayon::prelude::*;
pub use results::{Measure, Row, TrialResults, p_text};

use super::OwnPlanners;
use super::pool::{Ending, Pool};
use super::statistics::mean;
use super::store::{self, Cases, Design as _};
use crate::combat::Armoury;
use crate::planning::{self, MapSource, Risk, Stage, Threat};
use crate::scenario::Placement;

/// A design with all that it takes to run it.
pub struct RouteStudy<'a> {
    design: Design,
    map: MapSource,
    stage: Arc<Stage>,
    armoury: Armoury,
    /// The text of the weapon file, if there is one.
    weapons: Option<String>,
    own: OwnPlanners<'a>,
    route_files: Vec<(String, RouteFile)>,
    /// Where cases are drawn.
    ground: Sampler,
    pool: Pool,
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

impl RouteStudy<'_> {
    /// The users' own planners and files of routes, by name.
    fn own_planners(&self) -> impl Iterator<Item = (&str, &dyn Planner)> {
        let files = self.route_files.iter().map(|(name, file)| (name.as_str(), file as &dyn Planner));
        self.own.iter().map(|&(name, planner)| (name, planner as &dyn Planner)).chain(files)
    }

    fn placement(&self, case: u64) -> Result<Placement> {
        let enemies = self.design.max_enemies();
        Placement::draw(&self.stage, &self.ground, enemies, &mut random::stream(self.design.seed, "case", [case, 0]))
    }

    fn with_case<T>(&self, numbers: (u64, usize), at: &Placement, work: impl FnOnce(&Case) -> Result<T>) -> Result<T> {
        let ((number, condition), stage) = (numbers, &*self.stage);
        let terms = &self.design.conditions[condition];
        let weapon = self.armoury.get(&terms.weapon, &option("weapon"))?;
        let threat = |enemy: &defilade_nav::mesh::Place| Threat { feet: enemy.feet, weapon: weapon.clone() };
        let threats: Vec<Threat> = at.enemies[..terms.enemies].iter().map(threat).collect();
        let risk = Risk::new(stage, &threats, terms.settings());
        work(&Case { number, condition, stage, start: at.start, goal: at.goal, threats: &threats, risk })
    }

    /// Calls `work` with each of some cases under each condition, in order.
    pub fn visit_cases(&self, cases: &[u64], mut work: impl FnMut(&Case) -> Result<()>) -> Result<()> {
        cases.iter().try_for_each(|&case| {
            let placement = self.placement(case)?;
            (0..self.design.conditions.len()).try_for_each(|index| self.with_case((case, index), &placement, &mut work))
        })
    }

    /// Refuses stored cases if a planner that may have changed no longer gives the routes that they hold.
    pub fn check_unchanged(&self, stored: &Cases<Design>) -> Result<()> {
        for (name, _) in self.own_planners().filter(|(_, planner)| planner.may_change()) {
            self.visit_cases(&stored.keys().copied().collect::<Vec<_>>(), |case| {
                super::cancel::check()?;
                let is_its = |entry: &&Entry| entry.row.planner == name && entry.row.condition == case.condition;
                let (_, steps) = self.choose(case, name)?;
                if stored[&case.number].iter().filter(is_its).all(|entry| entry.steps == steps) {
                    return Ok(());
                }
                let cause = format!("it gives another route in case {} than the folder holds", case.number);
                Err(Error::new(format!("the planner `{name}`"), cause).with_remedy(format!(
                    "choose another folder or name, or give {} to discard the stored cases",
                    option("restart")
                )))
            })?;
        }
        Ok(())
    }

    /// The weight at which a planner is to plan, and a user's planner's way.
    fn choose(&self, case: &Case, name: &str) -> Result<(f64, Vec<Step>)> {
        let (risk, Case { start, goal, .. }) = (&case.risk, *case);
        if let Some((_, planner)) = self.own_planners().find(|(own, _)| *own == name) {
            let steps = case.checked(&planner.plan(case)?).map_err(|(index, cause)| {
                Error::new(format!("the planner `{name}`, case {}, step {index}", case.number), cause)
            })?;
            return Ok((risk.settings.risk_vs_time, steps));
        }
        let timed = || {
            let max_s = risk.forecast(&planning::Planner::Grid.plan(risk, start, goal)?).time_s;
            Some(risk.safest(start, goal, |tried| tried.forecast.time_s <= max_s)?.risk_vs_time)
        };
        let weight = match Method::named(name) {
            Some(Method::Baseline) => 0.0,
            Some(Method::Timed) => timed().unwrap_or(0.0),
            _ => risk.settings.risk_vs_time,
        };
        Ok((weight, Vec::new()))
    }

    fn entry(&self, case: &Case, planner: usize) -> Result<Entry> {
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

        let case_runner = CaseRunner::new(self, &row, &steps)?;
        let run = |run| super::cancel::check().map(|()| case_runner.run(&self.pool, run));
        let endings: Vec<Ending> = (0..condition.runs).into_par_iter().map(run).collect::<Result<_>>()?;
        let forecast = case.risk.forecast(&case_runner.route);
        (row.length_m, row.out_game) = (case_runner.route.length_m(), case.risk.along(&case_runner.route));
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
