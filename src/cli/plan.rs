//! `defilade plan`.

use std::path::PathBuf;

use clap::Args;
use glam::DVec3;
use rayon::prelude::*;
use serde::Serialize;

use super::flags::{RiskFlags, Scale, WeaponFile};
use super::output::{Failure, Output, progress};
use super::table::table;
use super::{Answer, queries};
use crate::nav::Place;
use crate::planning::{Checkpoint, Planner, Risk, Threat};
use crate::soldier::Armoury;
use crate::stage::point_text;
use crate::{Result, Stage};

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
    /// Plan each row of a CSV file with the columns from_x,from_y,from_z,to_x,to_y,to_z
    #[arg(long, value_name = "FILE", conflicts_with_all = ["from", "to"])]
    queries: Option<PathBuf>,
    /// How to choose the route [default: grid if there is an enemy, else shortest]
    #[arg(long, value_enum, ignore_case = true)]
    planner: Option<Planner>,
    /// An enemy, with a rifle unless another weapon is named; repeat for more
    #[arg(long, value_name = "POINT[:WEAPON]", allow_hyphen_values = true)]
    enemy: Vec<String>,
    #[command(flatten)]
    weapons: WeaponFile,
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
#[serde(untagged)]
enum Plan {
    Found {
        found: bool,
        planner: Planner,
        points: Vec<DVec3>,
        length_m: f64,
        time_s: f64,
        hit_probability: f64,
        checkpoints: Vec<Checkpoint>,
        crossings: Vec<Crossing>,
    },
    NotFound {
        found: bool,
        reason: String,
    },
}

impl Plan {
    fn between(risk: &Risk, planner: Planner, start: Place, goal: Place) -> Self {
        match planner.plan(risk, start, goal) {
            Some(route) => Self::Found {
                found: true,
                planner,
                points: route.points().collect(),
                length_m: route.length_m(),
                time_s: route.nominal_time_s(),
                hit_probability: risk.along(&route),
                checkpoints: risk.checkpoints(&route),
                crossings: route.crossings().map(|(action, at)| Crossing { action: action.name(), at }).collect(),
            },
            None => Self::NotFound {
                found: false,
                reason: format!("no way leads from {} to {}", point_text(start.feet), point_text(goal.feet)),
            },
        }
    }

    fn of_query(risk: &Risk, planner: Planner, ends: [DVec3; 2]) -> Self {
        let nowhere = |end: &str, point| Self::NotFound {
            found: false,
            reason: format!("the {end} {} {}", point_text(point), risk.stage.why_no_place(point)),
        };
        match ends.map(|end| risk.stage.snap(end)) {
            [Some(start), Some(goal)] => Self::between(risk, planner, start, goal),
            [None, _] => nowhere("start", ends[0]),
            [_, None] => nowhere("goal", ends[1]),
        }
    }

    fn headline(&self) -> String {
        match self {
            Self::Found { planner, length_m, time_s, hit_probability, .. } => {
                format!(
                    "{planner} route: {length_m:.1} m, {time_s:.1} s at a run, hit probability {hit_probability:.3}"
                )
            }
            Self::NotFound { reason, .. } => format!("no route: {reason}"),
        }
    }

    fn text(&self) -> String {
        let Self::Found { points, crossings, .. } = self else { return self.headline() };
        let crossings: String =
            crossings.iter().map(|Crossing { action, at }| format!("\n  {action} at {}", point_text(*at))).collect();
        format!(
            "{}{crossings}\n\n{}",
            self.headline(),
            table(["x", "y", "z"], 0, points.iter().map(|point| point.to_array().map(|part| format!("{part:.2}"))))
        )
    }

    fn answer(&self) -> Answer {
        if matches!(self, Self::Found { .. }) { Answer::Yes } else { Answer::No }
    }
}

fn threat(stage: &Stage, armoury: &Armoury, text: &str) -> Result<Threat> {
    // A targetname may itself hold a colon.
    let (point, weapon) = text.rsplit_once(':').filter(|_| stage.place(text, "").is_err()).unwrap_or((text, "rifle"));
    Ok(Threat { feet: stage.place(point, "--enemy")?.feet, weapon: armoury.get(weapon, "--enemy")? })
}

pub fn run(flags: Flags, output: &mut Output) -> std::result::Result<Answer, Failure> {
    const QUERIES_AT_ONCE: usize = 256;
    let (stage, armoury) = (flags.scale.load(&flags.map)?, flags.weapons.armoury()?);
    let threats: Vec<Threat> = flags.enemy.iter().map(|text| threat(&stage, &armoury, text)).collect::<Result<_>>()?;
    let risk = Risk::new(&stage, &threats, flags.risk.settings());
    let planner = flags.planner.unwrap_or(if threats.is_empty() { Planner::Shortest } else { Planner::Grid });
    let Some(path) = &flags.queries else {
        let (start, goal) = (
            stage.place(&flags.from.unwrap_or_default(), "--from")?,
            stage.place(&flags.to.unwrap_or_default(), "--to")?,
        );
        let plan = Plan::between(&risk, planner, start, goal);
        output.show(&plan, || plan.text())?;
        return Ok(plan.answer());
    };
    let pairs = queries::read(path)?;
    let (bar, mut answer) = (progress(pairs.len() as u64, "routes"), Answer::Yes);
    for batch in pairs.chunks(QUERIES_AT_ONCE) {
        let plans: Vec<Plan> = batch.par_iter().map(|&ends| Plan::of_query(&risk, planner, ends)).collect();
        bar.suspend(|| {
            plans.iter().try_for_each(|plan| output.show(plan, || plan.headline())).and_then(|()| output.flush())
        })?;
        bar.inc(batch.len() as u64);
        if plans.iter().any(|plan| plan.answer() == Answer::No) {
            answer = Answer::No;
        }
    }
    Ok(answer)
}
