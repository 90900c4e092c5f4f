//! `defilade replay`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::output::{Failure, Output, progress, warn};
use super::window::{Show, WindowFlags};
use super::{Answer, map_files, trial};
use crate::Error;
use crate::scenario::recording::Recording;
use crate::study::trial::Folder;

#[derive(Args)]
pub struct Flags {
    /// A file that `run --record` or `play --record` wrote, or with --row the folder of a trial
    file: PathBuf,
    /// A row of the trial, as its `row` column has it
    #[arg(long, value_name = "N")]
    row: Option<u64>,
    /// A run of that row, from 0 [default: the first that was hit, or else 0]
    #[arg(long, value_name = "N", requires = "row")]
    run: Option<u64>,
    /// Of a tactics study: the run of the baseline instead
    #[arg(long, requires = "row")]
    baseline: bool,
    /// Save that run as a recording, and show nothing
    #[arg(long, value_name = "FILE", requires = "row", conflicts_with_all = ["verify", "screenshot"])]
    pub to: Option<PathBuf>,
    /// Run the match again with no window, and compare every tick
    #[arg(long, conflicts_with_all = ["screenshot", "at_tick", "overlay", "camera", "cut_z", "screen", "quality", "frames"])]
    verify: bool,
    /// Follow this member [default: the first]
    #[arg(long = "as", value_name = "NAME", conflicts_with = "verify")]
    member: Option<String>,
    #[command(flatten)]
    window: WindowFlags,
}

/// Plays a run of a trial again, into a recording at `path`.
fn record_run(&Flags { ref file, run, baseline, .. }: &Flags, number: u64, path: &Path) -> crate::Result<()> {
    let (folder, tactics) = (&Folder(file.clone()), crate::study::tactics::Folder(file.clone()));
    if tactics.holds_study() {
        return trial::tactics::record_run(&tactics, number, run.unwrap_or(0), baseline, path);
    } else if baseline {
        return Err(Error::new("--baseline", "only a tactics study has two arms in a row").with_remedy("leave it out"));
    }
    let record = folder.record()?;
    let (cases, rows_a_case) = (folder.cases(&record)?, record.design.rows_a_case());
    let entry = cases.get(&(number / rows_a_case)).map(|case| &case[(number % rows_a_case) as usize]);
    let entry = entry.ok_or_else(|| trial::no_row(&folder.0, number, record.design.cases * rows_a_case))?;
    let (row, run) = (&entry.row, run.or(entry.row.hit_runs.first().copied()).unwrap_or(0));
    if run >= row.runs.max(1) {
        return Err(Error::new("--run", format!("the runs of row {number} are 0 to {}", row.runs.max(1) - 1)));
    }
    let complete = |source: crate::ScenarioSource| {
        Ok(source.with_map(folder.map(&record)?).with_weapons_text(record.weapons.clone()))
    };
    let is_hit = trial::reopen(folder, &record)?.record(entry, run, path, complete)?;
    if run < row.runs && is_hit != row.hit_runs.contains(&run) {
        warn(trial::ENDS_OTHERWISE);
    }
    Ok(())
}

pub fn run(flags: Flags, output: &mut Output) -> Result<Answer, Failure> {
    let recording = match (flags.row, &flags.to) {
        (None, _) if flags.file.is_dir() => {
            return Err(Error::new(flags.file.display(), "it is a folder")
                .with_remedy("choose a row of its trial with --row")
                .into());
        }
        (None, _) => Recording::open(&flags.file)?,
        (Some(row), Some(to)) => {
            record_run(&flags, row, to)?;
            return map_files::announce(to, output);
        }
        (Some(row), None) => {
            let scratch =
                tempfile::tempdir().map_err(|error| crate::files::cannot_write(&std::env::temp_dir(), &error))?;
            let path = scratch.path().join("run.replay");
            record_run(&flags, row, &path)?;
            Recording::open(path)?
        }
    };
    if !flags.verify {
        recording.flaw().iter().for_each(|flaw| warn(format_args!("{}: {flaw}", flags.file.display())));
        return flags.window.open(Show::Replay(recording.into()), flags.member.as_deref(), output);
    }
    let verdict = {
        let bar = progress(recording.ticks(), "ticks");
        recording.verify(|| bar.inc(1))?
    };
    output.show(&verdict, || match &verdict.reason {
        Some(reason) => format!("not verified: {reason}"),
        None => format!("verified: all {} ticks agree, ending in state {}", verdict.ticks, verdict.state_hash),
    })?;
    Ok(if verdict.verified { Answer::Yes } else { Answer::No })
}
