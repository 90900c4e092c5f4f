//! `defilade trial`.

use std::path::{Path, PathBuf};

use clap::{Args, value_parser};

use super::Answer;
use super::flags::{RiskFlags, Scale, WeaponFile};
use super::output::{Failure, Output, progress};
use super::table::{counted, table};
use crate::planning::Planner;

use crate::study::{Measure, Trial, TrialResults};
use crate::{Error, Result, files};

#[derive(Args)]
pub struct Flags {
    /// A map file, FILE.pk3:NAME, or harbour, market or metro
    #[arg(default_value = "harbour")]
    map: PathBuf,
    /// How many random placements of start, goal and enemies
    #[arg(long, default_value_t = 50, value_parser = value_parser!(u64).range(1..=1_000_000))]
    cases: u64,
    /// How many times each planner runs each case
    #[arg(long, default_value_t = 10, value_parser = value_parser!(u64).range(1..=1_000_000))]
    runs: u64,
    /// How many enemies in each case
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u16).range(..=100))]
    enemies: u16,
    /// The enemies' weapon, such as rifle, sniper or smg
    #[arg(long, default_value = "rifle")]
    weapon: String,
    /// The planners to compare
    #[arg(long, value_enum, ignore_case = true, value_delimiter = ',', default_value = "shortest,area,grid")]
    planners: Vec<Planner>,
    /// Chooses the cases and every random error
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Also write rows.csv and results.json into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    weapons: WeaponFile,
    #[command(flatten)]
    risk: RiskFlags,
    #[command(flatten)]
    scale: Scale,
}

pub fn run(flags: Flags, output: &mut Output) -> std::result::Result<Answer, Failure> {
    if let Some((_, twice)) =
        flags.planners.iter().enumerate().find(|(index, planner)| flags.planners[..*index].contains(planner))
    {
        return Err(Error::new("--planners", format!("`{twice}` is named twice"))
            .with_remedy("name each planner once")
            .into());
    }
    let trial = Trial {
        cases: flags.cases,
        runs: flags.runs,
        enemies: flags.enemies.into(),
        weapon: flags.weapons.armoury()?.get(&flags.weapon, "--weapon")?,
        planners: flags.planners,
        settings: flags.risk.settings(),
        seed: flags.seed,
    };
    let stage = flags.scale.load(&flags.map)?;
    if let Some(folder) = &flags.out {
        if folder.is_file() {
            return Err(Error::new(folder.display(), "it is a file").with_remedy("give --out a folder").into());
        }
        std::fs::create_dir_all(folder).map_err(|error| files::cannot_write(folder, &error))?;
    }
    let results = {
        let bar = progress(trial.cases * trial.runs * trial.planners.len() as u64, "runs");
        trial.run(&stage, || bar.inc(trial.runs))?
    };
    // Either place may fail; the results still reach the other.
    let saved = flags.out.map_or(Ok(()), |folder| save(&folder, &results));
    let shown = output.show(&results, || text(&stage.level.name, &trial, &results));
    saved?;
    shown?;
    Ok(Answer::Yes)
}

fn save(folder: &Path, results: &TrialResults) -> Result<()> {
    let mut csv = "case,planner,start_x,start_y,start_z,goal_x,goal_y,goal_z,enemies,length_m,out_game,runs,hits,stuck,mean_time_s\n".to_owned();
    for row in &results.rows {
        let [start, goal] = [row.start, row.goal].map(|point| format!("{},{},{}", point.x, point.y, point.z));
        let time_s = row.mean_time_s.map(|time_s| time_s.to_string()).unwrap_or_default();
        let (enemies, counts) = (row.enemies.len(), format!("{},{},{}", row.runs, row.hits, row.stuck));
        csv += &format!(
            "{},{},{start},{goal},{enemies},{},{},{counts},{time_s}\n",
            row.case, row.planner, row.length_m, row.out_game
        );
    }
    files::write(&folder.join("rows.csv"), csv.as_bytes())?;
    let path = folder.join("results.json");
    files::write(&path, &serde_json::to_vec_pretty(results).map_err(|error| Error::new(path.display(), error))?)
}

fn text(map: &str, trial: &Trial, results: &TrialResults) -> String {
    let Trial { seed, .. } = trial;
    let (cases, runs) = (counted(trial.cases, "case", "cases"), counted(trial.runs, "run", "runs"));
    let (weapon, risk, enemies) =
        (&trial.weapon.name, trial.settings.risk_vs_time, counted(trial.enemies as u64, "enemy", "enemies"));
    let planners = results.summary.iter().map(|summary| {
        [
            summary.planner.to_string(),
            format!("{:.3}", summary.in_game),
            format!("{:.3}", summary.out_game),
            format!("{:.1}", summary.length_m),
            summary.mean_time_s.map_or("-".to_owned(), |time_s| format!("{time_s:.1}")),
            summary.stuck.to_string(),
        ]
    });
    let mut text = format!("{map}: {cases} × {runs}, {enemies} ({weapon}), RiskVsTime {risk}, seed {seed}\n\n");
    text += &table(["planner", "hit in game", "hit out of game", "length m", "time s if unhit", "stuck"], 1, planners);
    let of = |measure| results.comparisons.iter().filter(move |comparison| comparison.measure == measure);
    let p_text = |p: f64| if p < 0.001 && p > 0.0 { format!("{p:.1e}") } else { format!("{p:.3}") };
    let tests = of(Measure::InGame).zip(of(Measure::OutGame)).map(|(game, out)| {
        [
            format!("{} → {}", game.a, game.b),
            format!("{:+.3}", game.difference),
            p_text(game.p),
            format!("{:+.3}", out.difference),
            p_text(out.p),
        ]
    });
    if !results.comparisons.is_empty() {
        text += &format!("\n{}", table(["paired t-test", "change in game", "p", "change out of game", "p"], 1, tests));
    }
    text
}
