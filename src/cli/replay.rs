//! `defilade replay`.

use std::path::PathBuf;

use clap::Args;
use defilade_formats::Error;
use defilade_formats::files::Destination;

use super::flags::check_recording;
use super::output::{Failure, Output, Terminal, progress, warn};
use super::window::{Show, WindowFlags};
use super::{Answer, map_files};
use crate::experiments::StoredRun;
use crate::experiments::store::Folder;
use crate::replay::recording::Recording;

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
    #[arg(long, conflicts_with_all = ["screenshot", "at_tick", "overlay", "camera", "cut_z", "screen", "quality", "frames", "force"])]
    verify: bool,
    /// Follow this member [default: the first]
    #[arg(long = "as", value_name = "NAME", conflicts_with = "verify")]
    member: Option<String>,
    #[command(flatten)]
    window: WindowFlags,
}

pub fn run(flags: Flags, output: &mut Output) -> Result<Answer, Failure> {
    let record = |row, destination: &Destination| -> defilade_formats::Result<()> {
        let stored = StoredRun { folder: flags.file.clone(), row, run: flags.run, is_baseline: flags.baseline };
        if !stored.record(destination, &Terminal)? {
            warn("this run ends otherwise than it did in the trial, which another release may have run");
        }
        Ok(())
    };
    let recording = match (flags.row, &flags.to) {
        (None, _) if flags.file.is_dir() => {
            return Err(Error::new(flags.file.display(), "it is a folder")
                .with_remedy("choose a row of its trial with --row")
                .into());
        }
        (None, _) => Recording::open(&flags.file)?,
        (Some(row), Some(to)) => {
            let destination =
                flags.window.force.destination(to, "replay").with_inputs(Folder(flags.file.clone()).own_files());
            check_recording(&destination)?;
            record(row, &destination)?;
            return map_files::announce(to, output);
        }
        (Some(row), None) => {
            let scratch = tempfile::tempdir()
                .map_err(|error| defilade_formats::files::cannot_write(&std::env::temp_dir(), &error))?;
            let path = scratch.path().join("run.replay");
            record(row, &Destination::irreplaceable(&path))?;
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
