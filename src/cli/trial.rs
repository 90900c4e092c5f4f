//! `defilade trial`.

use std::path::PathBuf;

use clap::Args;

use super::flags::{Force, RiskFlags, Scale, WeaponFile};
use super::output::{Failure, Output, Terminal, note};
use super::{Answer, choices};
use crate::experiments::store::Shard;
use crate::experiments::tactics::{Briefing, Drill};
use crate::experiments::{OwnPlanners, Study, TrialOutcome, TrialRequest};

#[derive(Args)]
pub struct Flags {
    /// A map file, FILE.pk3:NAME, or harbour, market, metro or oldtown
    #[arg(default_value = "harbour")]
    map: PathBuf,
    /// What to run
    #[arg(long, value_parser = choices::study(), ignore_case = true, default_value = "routes")]
    study: Study,
    /// For the crowd study: the sizes of the crowds [default: 0,57,114,171,228,1000,2500,5000]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    civilians: Vec<u32>,
    /// For the tactics study: which to try [default: all]
    #[arg(long, value_parser = choices::tactic(), ignore_case = true, value_name = "A,B", value_delimiter = ',')]
    tactics: Vec<Drill>,
    /// For the tactics study: what the attackers are told [default: starts]
    #[arg(long, value_parser = choices::briefing(), ignore_case = true)]
    briefing: Option<Briefing>,
    /// How many random placements of start, goal and enemies
    #[arg(long, default_value_t = TrialRequest::default().cases)]
    cases: u64,
    /// How many times each planner runs each case [default: 10; in the forage study, 30 seeds]
    #[arg(long)]
    runs: Option<u64>,
    /// How many enemies in each case
    #[arg(long, default_value_t = 1)]
    enemies: usize,
    /// The enemies' weapon, such as rifle, sniper or smg; in the tactics study, everybody's
    #[arg(long, default_value = "rifle")]
    weapon: String,
    /// The planners to compare: shortest, baseline (area at risk 0), area, grid, optimal, quartz, flat, or optimal-timed (held to
    /// grid's time) [default: shortest,area,grid; the thesis study always has baseline,area,grid, and adds optimal]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    planners: Vec<String>,
    /// Compare your own routes too, from a CSV or JSON file; repeat for more
    #[arg(long, value_name = "NAME=FILE", value_parser = named_file)]
    routes: Vec<(String, PathBuf)>,
    /// Write the cases to a .csv or .json file for your own planner, and run nothing
    #[arg(long, value_name = "FILE", conflicts_with_all = ["out", "routes"])]
    export_cases: Option<PathBuf>,
    /// Chooses the cases and every random error
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Keep the study in this folder, with its tables and report.html; the same command resumes it
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Run again the cases that the folder holds, and set aside any other study there
    #[arg(long, requires = "out")]
    restart: bool,
    /// Run only every Nth case, from the Ith
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Join the folders of a study's shards, and run nothing
    #[arg(long, value_name = "DIR", num_args = 1.., conflicts_with_all = [
        "map", "study", "civilians", "tactics", "briefing", "cases", "runs", "enemies", "weapon", "planners", "routes", "export_cases", "seed", "shard", "restart",
        "weapons", "risk", "checkpoint_m", "grid_m", "refinements", "units_per_metre", "up",
    ])]
    merge: Vec<PathBuf>,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    weapons: WeaponFile,
    #[command(flatten)]
    risk: RiskFlags,
    #[command(flatten)]
    scale: Scale,
}

fn named_file(text: &str) -> std::result::Result<(String, PathBuf), &'static str> {
    let (name, file) = text
        .split_once('=')
        .filter(|(_, file)| !file.is_empty())
        .ok_or("give a name and a file, as in mine=routes.csv")?;
    Ok((name.trim().to_owned(), file.into()))
}

impl Flags {
    pub fn resumes(&self) -> bool {
        self.out.is_some() && !self.restart
    }

    fn request(self) -> defilade_formats::Result<TrialRequest> {
        Ok(TrialRequest {
            settings: self.risk.settings()?,
            units_per_metre: self.scale.units_per_metre,
            up: self.scale.up,
            weapons: self.weapons.weapons,
            force: self.force.force,
            map: self.map,
            study: self.study,
            cases: self.cases,
            runs: self.runs,
            seed: self.seed,
            enemies: self.enemies,
            weapon: self.weapon,
            planners: self.planners,
            routes: self.routes,
            export_cases: self.export_cases,
            civilians: self.civilians,
            tactics: self.tactics,
            briefing: self.briefing,
            out: self.out,
            restart: self.restart,
            shard: self.shard,
            merge: self.merge,
        })
    }
}

pub fn run(flags: Flags, own: OwnPlanners, output: &mut Output) -> Result<Answer, Failure> {
    let request = flags.request()?;
    show(request.run(own, &Terminal)?, "trial", request.out, request.shard, output)
}

pub fn show(
    outcome: TrialOutcome,
    command: &str,
    out: Option<PathBuf>,
    shard: Option<Shard>,
    output: &mut Output,
) -> Result<Answer, Failure> {
    // The results are shown even if they could not be saved.
    let shown = output.show(&outcome.results, || outcome.text).and_then(|()| output.flush());
    outcome.saved?;
    shown?;
    match out {
        Some(out) if shard.is_none_or(|shard| shard == Shard::WHOLE) => {
            note(format_args!("the report is {}", out.join("report.html").display()));
        }
        Some(_) => note(format_args!(
            "once every shard is finished, `defilade {command} --merge DIR... --out DIR` writes the tables and the report"
        )),
        None => {}
    }
    Ok(Answer::Yes)
}
