//! `defilade plan`.

use std::path::PathBuf;

use clap::Args;
use defilade_formats::Error;
use defilade_formats::document::{parse_point, point_text};
use defilade_nav::agent::stance::Posture;
use defilade_nav::mesh::{Action, Place};
use glam::DVec3;
use rayon::prelude::*;
use serde::Serialize;

use super::conditions::{ConditionFlags, with_flag_names};
use super::flags::{Build, RiskFlags};
use super::output::{Failure, Output, progress};
use super::{Answer, queries};
use crate::export::table::table;
use crate::planning::{LinkUse, Plan, PlanRequest, Planner, RouteQuery, RouteSummary, Stage};

#[derive(Args)]
pub struct Flags {
    /// A map file, FILE.pk3:NAME, or harbour, market, metro or oldtown
    map: PathBuf,
    /// The start: the feet as X,Y,Z, or an entity's targetname
    #[arg(long, value_name = "POINT", allow_hyphen_values = true, required_unless_present = "queries")]
    from: Option<String>,
    /// The goal
    #[arg(long, value_name = "POINT", allow_hyphen_values = true, required_unless_present = "queries")]
    to: Option<String>,
    /// Plan each row of a CSV file with the columns from_x,from_y,from_z,to_x,to_y,to_z, or of a Moving AI .scen
    #[arg(long, value_name = "FILE", conflicts_with_all = ["from", "to"])]
    queries: Option<PathBuf>,
    /// How to choose the route [default: with no enemy shortest, or quartz round obstacles; grid with only --enemy; else optimal]
    #[arg(long, value_parser = super::choices::planner(), ignore_case = true)]
    planner: Option<Planner>,
    /// The optimal planner's safest route that is at most this many times as long as the shortest
    #[arg(long, value_name = "RATIO", allow_negative_numbers = true, conflicts_with = "risk")]
    max_length_ratio: Option<f64>,
    /// Also list the optimal planner's routes from the quickest to the safest
    #[arg(long)]
    frontier: bool,
    /// Tell the route in words, by its regions and landmarks
    #[arg(long)]
    words: bool,
    /// Kinds of gateway that the route may not take
    #[arg(long, value_name = "ACTION,...", value_delimiter = ',', value_parser = super::choices::avoidable(), ignore_case = true)]
    avoid: Vec<Action>,
    /// What a metre costs on the floors of a texture or material, or `inf` to keep off them; repeat for more
    #[arg(long, value_name = "NAME=FACTOR", value_parser = cost)]
    cost: Vec<(String, f64)>,
    /// With no route, give the one to the nearest place that can be reached
    #[arg(long)]
    partial: bool,
    #[command(flatten)]
    conditions: ConditionFlags,
    #[command(flatten)]
    risk: RiskFlags,
    #[command(flatten)]
    build: Build,
}

fn cost(text: &str) -> Result<(String, f64), &'static str> {
    let parts = text
        .rsplit_once('=')
        .and_then(|(name, factor)| Some((name.trim().to_lowercase(), factor.trim().parse().ok()?)));
    parts.ok_or("give a name and a number, as in mud=3")
}

#[derive(Serialize)]
#[serde(untagged)]
enum Reply {
    Found {
        found: bool,
        #[serde(flatten)]
        plan: Box<Plan>,
        /// Why a partial route ends short.
        #[serde(skip_serializing_if = "Option::is_none")]
        reason: Option<String>,
    },
    NotFound {
        found: bool,
        reason: String,
    },
}

impl Reply {
    fn of(plan: Option<Plan>, [start, goal]: [DVec3; 2]) -> Self {
        let reason = format!("no way leads from {} to {}", point_text(start), point_text(goal));
        match plan {
            Some(plan) => {
                Self::Found { found: !plan.is_partial, reason: plan.is_partial.then_some(reason), plan: plan.into() }
            }
            None => Self::NotFound { found: false, reason },
        }
    }

    fn between(query: &RouteQuery, start: Place, goal: Place) -> Self {
        Self::of(query.plan_between(start, goal), [start.feet, goal.feet])
    }

    /// In a file of queries, a point off the navmesh fails only its own row.
    fn of_row(query: &RouteQuery, stage: &Stage, ends: [DVec3; 2]) -> Self {
        let nowhere = |end: &str, point| Self::NotFound {
            found: false,
            reason: format!("the {end} {} {}", point_text(point), stage.why_no_place(point)),
        };
        match ends.map(|end| stage.snap(end)) {
            [Some(start), Some(goal)] => Self::between(query, start, goal),
            [None, _] => nowhere("start", ends[0]),
            [Some(start), None] => match query.plan_towards(start, ends[1]) {
                None => nowhere("goal", ends[1]),
                partial => Self::of(partial, ends),
            },
        }
    }

    fn text(&self, lists_points: bool) -> String {
        let (plan, short) = match self {
            Self::Found { plan, reason, .. } => {
                (plan, reason.as_ref().map(|it| format!("{it}; as near as it gets, by the ")))
            }
            Self::NotFound { reason, .. } => return format!("no route: {reason}"),
        };
        let Plan { planner, route: RouteSummary { length_m, time_s, forecast, .. }, hit_probability, .. } = &**plan;
        let mut text = format!(
            "{}{planner} route: {length_m:.1} m, {time_s:.1} s at a run, hit probability {hit_probability:.3} by the thesis, forecast {forecast:.3}",
            short.unwrap_or_default()
        );
        text.extend(plan.words.iter().map(|sentence| format!("\n  {sentence}")));
        if lists_points && plan.words.is_empty() {
            text.extend(
                plan.crossings.iter().map(|LinkUse { action, at }| format!("\n  {action} at {}", point_text(*at))),
            );
            text += &format!("\n\n{}", points_table(&plan.route));
        }
        if !plan.frontier.is_empty() {
            text += &format!("\nThe frontier, with no refinements:\n{}", frontier_table(&plan.frontier));
        }
        text
    }

    fn answer(&self) -> Answer {
        if matches!(self, Self::Found { found: true, .. }) { Answer::Yes } else { Answer::No }
    }
}

fn points_table(route: &RouteSummary) -> String {
    let rows = route.points.iter().zip(&route.postures).zip(&route.pauses_s).map(|((point, &posture), &pause_s)| {
        let [x, y, z] = point.to_array().map(|part| format!("{part:.2}"));
        let wait = if pause_s > 0.0 { format!("wait {pause_s} s") } else { String::new() };
        [x, y, z, if posture == Posture::Stand { "" } else { "crouched" }.to_owned(), wait]
    });
    table(["x", "y", "z", "", ""], 0, rows)
}

fn frontier_table(frontier: &[RouteSummary]) -> String {
    let rows = frontier.iter().map(|RouteSummary { forecast_time_s, forecast, length_m, risk, .. }| {
        [format!("{forecast_time_s:.1}"), format!("{forecast:.3}"), format!("{length_m:.1}"), risk.to_string()]
    });
    table(["time s", "forecast", "length m", "--risk"], 0, rows)
}

pub fn run(flags: Flags, output: &mut Output) -> Result<Answer, Failure> {
    const QUERIES_AT_ONCE: usize = 256;
    let Flags { planner, max_length_ratio, frontier, words, partial, .. } = flags;
    let costs = std::collections::BTreeMap::from_iter(flags.cost.iter().cloned());
    if costs.len() < flags.cost.len() {
        return Err(Error::new("--cost", "one name is given two costs").with_remedy("give each once").into());
    }
    let settings = flags.risk.settings()?;
    let stage = flags.build.load(&flags.map)?;
    let conditions = flags.conditions.parse(&stage)?;
    let request = PlanRequest {
        planner,
        max_length_ratio,
        frontier,
        words,
        avoid: flags.avoid,
        costs,
        partial,
        settings,
        conditions,
    };
    let query = request.on(&stage).map_err(with_flag_names)?;
    let Some(path) = &flags.queries else {
        let start = stage.place(&flags.from.unwrap_or_default(), "--from")?;
        let to = flags.to.unwrap_or_default();
        let reply = match (stage.place(&to, "--to"), parse_point(&to).filter(|_| partial)) {
            (Err(_), Some(point)) => Reply::of(query.plan_towards(start, point), [start.feet, point]),
            (goal, _) => Reply::between(&query, start, goal?),
        };
        output.show(&reply, || reply.text(true))?;
        return Ok(reply.answer());
    };
    let pairs = queries::read(path)?;
    let bar = progress(pairs.len() as u64, "routes");
    let mut answer = Answer::Yes;
    for batch in pairs.chunks(QUERIES_AT_ONCE) {
        let replies: Vec<Reply> = batch.par_iter().map(|&ends| Reply::of_row(&query, &stage, ends)).collect();
        bar.suspend(|| {
            replies.iter().try_for_each(|reply| output.show(reply, || reply.text(false))).and_then(|()| output.flush())
        })?;
        bar.inc(batch.len() as u64);
        if replies.iter().any(|reply| reply.answer() == Answer::No) {
            answer = Answer::No;
        }
    }
    Ok(answer)
}
