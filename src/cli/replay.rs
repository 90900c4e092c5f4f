//! `defilade replay`.

use std::path::PathBuf;

use clap::Args;

use super::Answer;
use super::output::{Failure, Output, progress, warn};
use super::window::{Show, WindowFlags};
use crate::scenario::recording::Recording;

#[derive(Args)]
pub struct Flags {
    /// A file that `run --record` or `play --record` wrote
    file: PathBuf,
    /// Run the match again with no window, and compare every tick
    #[arg(long, conflicts_with_all = ["screenshot", "at_tick", "overlay", "camera", "cut_z"])]
    verify: bool,
    /// Follow this member [default: the first]
    #[arg(long = "as", value_name = "NAME", conflicts_with = "verify")]
    member: Option<String>,
    #[command(flatten)]
    window: WindowFlags,
}

pub fn run(flags: Flags, output: &mut Output) -> Result<Answer, Failure> {
    let recording = Recording::open(&flags.file)?;
    if !flags.verify {
        recording.flaw().iter().for_each(|flaw| warn(format_args!("{}: {flaw}", flags.file.display())));
        return flags.window.open(Show::Replay(recording), flags.member.as_deref(), output);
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
