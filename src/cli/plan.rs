//! `defilade plan`.

use std::path::PathBuf;

use clap::Args;
use defilade_formats::Error;
use defilade_formats::document::point_text;
use defilade_nav::agent::stance::Posture;
use defilade_nav::mesh::Place;
use defilade_nav::path::Route;
use glam::DVec3;
use rayon::prelude::*;
use serde::Serialize;

use super::enemies::Enemies;
use super::flags::{RiskFlags, Scale, between};
use super::output::{Failure, Output, progress};
use super::table::table;
use super::{Answer, queries};
use crate::planning::{Checkpoint, Planner, Risk, Tradeoff};

#[derive(Args)]
pub struct Flags {
    /// A map file, FILE.pk3:NAME, or harbour, market or metro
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
    #[arg(long, value_name = "RATIO", allow_negative_numbers = true, value_parser = between(1.0, 1000.0), conflicts_with = "risk")]
    max_length_ratio: Option<f64>,
    /// Also list the optimal planner's routes from the quickest to the safest
    #[arg(long)]
    frontier: bool,
    /// Tell the route in words, by its regions and landmarks
    #[arg(long)]
    words: bool,
    #[command(flatten)]
    obstacles: super::obstacles::Obstacles,
    #[command(flatten)]
    enemies: Enemies,
    #[command(flatten)]
    risk: RiskFlags,
    #[command(flatten)]
    scale: Scale,
}

/// Something on a route that is not just walked.
#[derive(Serialize)]
struct Crossing {
    action: &'static str,
    at: DVec3,
}

#[derive(Serialize)]
struct Way {
    risk: f64,
    points: Vec<DVec3>,
    postures: Vec<Posture>,
    pauses_s: Vec<f64>,
    length_m: f64,
    time_s: f64,
    forecast: f64,
    forecast_time_s: f64,
}

impl Way {
    fn of(route: &Route, planned_risk: f64, risk: &Risk) -> Self {
        let forecast = risk.forecast(route);
        Self {
            risk: planned_risk,
            points: route.points().collect(),
            postures: route.postures().collect(),
            pauses_s: route.pauses_s().collect(),
            length_m: route.length_m(),
            time_s: route.nominal_time_s(),
            forecast: forecast.hit_probability,
            forecast_time_s: forecast.time_s,
        }
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum Plan {
    Found {
        found: bool,
        planner: Planner,
        #[serde(flatten)]
        way: Way,
        hit_probability: f64,
        checkpoints: Vec<Checkpoint>,
        crossings: Vec<Crossing>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        frontier: Vec<Way>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        words: Vec<String>,
    },
    NotFound {
        found: bool,
        reason: String,
    },
}

#[derive(Clone, Copy)]
struct Request {
    planner: Planner,
    max_length_ratio: Option<f64>,
    frontier: bool,
    words: bool,
}

impl Request {
    /// The route, and the weight at which it was planned.
    fn route(self, risk: &Risk, start: Place, goal: Place) -> Option<(Route, f64)> {
        let Some(ratio) = self.max_length_ratio else {
            return Some((self.planner.plan(risk, start, goal)?, risk.settings.risk_vs_time));
        };
        let shortest = Planner::Shortest.plan(risk, start, goal)?;
        let is_within = |tried: &Tradeoff| tried.route.length_m() <= ratio * shortest.length_m() + 1e-6;
        // The quickest route need not be the shortest, and so may be over the budget too.
        Some(
            risk.safest(start, goal, is_within)
                .filter(is_within)
                .map_or((shortest, 0.0), |safest| (safest.route, safest.risk_vs_time)),
        )
    }
}

impl Plan {
    fn between(risk: &Risk, request: Request, start: Place, goal: Place) -> Self {
        let Some((route, planned_risk)) = request.route(risk, start, goal) else {
            return Self::NotFound {
                found: false,
                reason: format!("no way leads from {} to {}", point_text(start.feet), point_text(goal.feet)),
            };
        };
        let frontier = if request.frontier { risk.frontier(start, goal) } else { Vec::new() };
        Self::Found {
            found: true,
            planner: request.planner,
            way: Way::of(&route, planned_risk, risk),
            hit_probability: risk.along(&route),
            checkpoints: risk.checkpoints(&route),
            crossings: route.crossings().map(|(action, at)| Crossing { action: action.name(), at }).collect(),
            words: if request.words { crate::planning::words(risk.stage, &route) } else { Vec::new() },
            frontier: frontier.iter().map(|it| Way::of(&it.route, it.risk_vs_time, risk)).collect(),
        }
    }

    fn of_query(risk: &Risk, request: Request, ends: [DVec3; 2]) -> Self {
        let nowhere = |end: &str, point| Self::NotFound {
            found: false,
            reason: format!("the {end} {} {}", point_text(point), risk.stage.why_no_place(point)),
        };
        match ends.map(|end| risk.stage.snap(end)) {
            [Some(start), Some(goal)] => Self::between(risk, request, start, goal),
            [None, _] => nowhere("start", ends[0]),
            [_, None] => nowhere("goal", ends[1]),
        }
    }

    fn headline(&self) -> String {
        match self {
            Self::Found { planner, way: Way { length_m, time_s, forecast, .. }, hit_probability, .. } => {
                format!(
                    "{planner} route: {length_m:.1} m, {time_s:.1} s at a run, hit probability {hit_probability:.3} by the thesis, forecast {forecast:.3}"
                )
            }
            Self::NotFound { reason, .. } => format!("no route: {reason}"),
        }
    }

    fn text(&self) -> String {
        let Self::Found { way, crossings, words, .. } = self else { return self.headline() };
        if !words.is_empty() {
            return self.summary();
        }
        let mut text = self.headline();
        text.extend(crossings.iter().map(|Crossing { action, at }| format!("\n  {action} at {}", point_text(*at))));
        let points = way.points.iter().zip(&way.postures).zip(&way.pauses_s).map(|((point, &posture), &pause_s)| {
            let [x, y, z] = point.to_array().map(|part| format!("{part:.2}"));
            let wait = if pause_s > 0.0 { format!("wait {pause_s} s") } else { String::new() };
            [x, y, z, if posture == Posture::Stand { "" } else { "crouched" }.to_owned(), wait]
        });
        text += &format!("\n\n{}", table(["x", "y", "z", "", ""], 0, points));
        text + &self.frontier_text()
    }

    /// All but the points.
    fn summary(&self) -> String {
        let words = if let Self::Found { words, .. } = self { &words[..] } else { &[] };
        let lines: String = words.iter().map(|sentence| format!("\n  {sentence}")).collect();
        self.headline() + &lines + &self.frontier_text()
    }

    fn frontier_text(&self) -> String {
        let frontier = if let Self::Found { frontier, .. } = self { &frontier[..] } else { &[] };
        let tradeoffs = frontier.iter().map(|it| {
            [
                format!("{:.1}", it.forecast_time_s),
                format!("{:.3}", it.forecast),
                format!("{:.1}", it.length_m),
                it.risk.to_string(),
            ]
        });
        let table = table(["time s", "forecast", "length m", "--risk"], 0, tradeoffs);
        if frontier.is_empty() { String::new() } else { format!("\nThe frontier, with no refinements:\n{table}") }
    }

    fn answer(&self) -> Answer {
        if matches!(self, Self::Found { .. }) { Answer::Yes } else { Answer::No }
    }
}

pub fn run(flags: Flags, output: &mut Output) -> Result<Answer, Failure> {
    const QUERIES_AT_ONCE: usize = 256;
    let Flags { max_length_ratio, frontier, words, .. } = flags;
    let planner = match (flags.planner, max_length_ratio.is_some() || frontier) {
        (None | Some(Planner::Optimal), true) => Planner::Optimal,
        (Some(other), true) => {
            return Err(Error::new("--planner", format!("`{other}` has no frontier and keeps to no budget"))
                .with_remedy("choose `optimal`")
                .into());
        }
        (Some(planner), false) => planner,
        (None, false) if flags.enemies.is_nobody() && !flags.obstacles.is_empty() => Planner::Quartz,
        (None, false) if flags.enemies.is_nobody() => Planner::Shortest,
        (None, false) if flags.enemies.is_plain() => Planner::Grid,
        (None, false) => Planner::Optimal,
    };
    let (stage, request) = (flags.scale.load(&flags.map)?, Request { planner, max_length_ratio, frontier, words });
    let (threats, situation) = flags.enemies.read(&stage)?;
    let ground = flags.obstacles.ground(&stage)?;
    let risk = Risk::new(&stage, &threats, flags.risk.settings()).in_situation(&situation).on(ground.as_ref());
    let Some(path) = &flags.queries else {
        let (start, goal) = (
            stage.place(&flags.from.unwrap_or_default(), "--from")?,
            stage.place(&flags.to.unwrap_or_default(), "--to")?,
        );
        let plan = Plan::between(&risk, request, start, goal);
        output.show(&plan, || plan.text())?;
        return Ok(plan.answer());
    };
    let pairs = queries::read(path)?;
    let (bar, mut answer) = (progress(pairs.len() as u64, "routes"), Answer::Yes);
    for batch in pairs.chunks(QUERIES_AT_ONCE) {
        let plans: Vec<Plan> = batch.par_iter().map(|&ends| Plan::of_query(&risk, request, ends)).collect();
        bar.suspend(|| {
            plans.iter().try_for_each(|plan| output.show(plan, || plan.summary())).and_then(|()| output.flush())
        })?;
        bar.inc(batch.len() as u64);
        if plans.iter().any(|plan| plan.answer() == Answer::No) {
            answer = Answer::No;
        }
    }
    Ok(answer)
}
