//! The thesis's experiment: the same random cases and seeds for every planner, out of game and in game.

mod design;
mod exchange;
mod findings;
mod folder;
mod heat;
mod own;
mod report;
mod results;
mod tables;

use std::sync::Arc;

pub use design::{Condition, Design, Method, Shard, StudyKind};
pub use exchange::RouteFile;
pub use folder::{Folder, Journal, Record};
pub use own::{Case, Planner, Step};
use rayon::prelude::*;
pub use results::{Measure, Row, TrialResults, p_text};

use self::heat::Heat;
use super::pool::{Ending, Pool};
use super::statistics::mean;
use crate::nav::{AreaId, Sampler};
use crate::planning::{self, Risk, Threat};
use crate::scenario::Placement;
use crate::soldier::seconds;
use crate::{Armoury, Error, Result, Stage, random};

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
        let threat = |enemy: &crate::Place| Threat { feet: enemy.feet, weapon: weapon.clone() };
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

    /// Runs some cases. `on_case` is given each one's rows as it is finished, in any order.
    pub fn run(&self, cases: &[u64], on_case: impl Fn(&[Entry]) -> Result<()> + Sync) -> Result<Vec<Entry>> {
        let (ground, pool, planners) = (self.ground(), Pool::new(&self.stage), self.design.planners.len());
        let run_case = |&case: &u64| {
            let placement = self.placement(&ground, case)?;
            let entries = (0..self.design.rows_a_case() as usize).into_par_iter().map(|arm| {
                self.with_case((case, arm / planners), &placement, |case| self.entry(case, arm % planners, &pool))
            });
            let entries: Vec<Entry> = entries.collect::<Result<_>>()?;
            on_case(&entries).map(|()| entries)
        };
        // Taking cases from one queue finishes them roughly in order, so an interruption wastes little.
        let done: Vec<Vec<Entry>> = cases.iter().par_bridge().map(run_case).collect::<Result<_>>()?;
        Ok(done.concat())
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
        let endings: Vec<Ending> = (0..condition.runs).into_par_iter().map(|run| heat.run(pool, run)).collect();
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
