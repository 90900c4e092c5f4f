//! Results to stdout; progress, warnings and errors to stderr.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::sync::Arc;

use defilade_formats::error::escaped;
use defilade_formats::{Error, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use crate::experiments::Progress;
use crate::planning::{MapSource, Stage};

pub enum Failure {
    Input(Error),
    PipeClosed,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Input(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        if error.kind() == ErrorKind::BrokenPipe {
            Self::PipeClosed
        } else {
            Error::new("standard output", error).into()
        }
    }
}

pub struct Output {
    is_json: bool,
    stdout: BufWriter<io::Stdout>,
}

impl Output {
    pub fn new(is_json: bool) -> Self {
        Self { is_json, stdout: BufWriter::new(io::stdout()) }
    }

    /// Prints `value` as one line of JSON, or else `text`.
    pub fn show(&mut self, value: &impl Serialize, text: impl FnOnce() -> String) -> io::Result<()> {
        if self.is_json {
            serde_json::to_writer(&mut self.stdout, value)?;
            writeln!(self.stdout)
        } else {
            writeln!(self.stdout, "{}", escaped_lines(text().trim_end()))
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.stdout.flush()
    }
}

/// Names from users' files reach the terminal in many messages, so all text is escaped on its way out.
fn escaped_lines(text: &str) -> String {
    text.split('\n').map(escaped).collect::<Vec<_>>().join("\n")
}

/// With stderr closed there is nobody to tell, which is no reason to stop.
pub fn tell(line: impl Display) {
    let _ = writeln!(io::stderr(), "{}", escaped_lines(&line.to_string()));
}

pub fn note(note: impl Display) {
    tell(format_args!("note: {note}"));
}

pub fn warn(warning: impl Display) {
    tell(format_args!("warning: {warning}"));
}

/// The library names its options, and here they are flags.
pub fn report(error: Error) {
    let flag = |option: &str| match option {
        "settings" => "--set".to_owned(),
        "costs" => "--cost".to_owned(),
        _ => format!("--{}", option.replace('_', "-")),
    };
    let error = error.with_options_spelled(|option| Some(flag(option)));
    tell(format_args!("error: {error}"));
    if let Some(remedy) = error.remedy() {
        tell(format_args!(" help: {remedy}"));
    }
}

/// Drawn only where stderr is a terminal.
pub fn progress(total: u64, unit: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} {msg}, {eta} left")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(total).with_style(style).with_message(unit).with_finish(ProgressFinish::AndClear)
}

/// Loads a map, with a progress bar once that has taken a second, and shows its warnings.
pub fn build(map: &MapSource) -> Result<Arc<Stage>> {
    build_for(map, None)
}

pub fn build_for(map: &MapSource, agent: Option<defilade_nav::agent::AgentProfile>) -> Result<Arc<Stage>> {
    let (started, bar) = (std::time::Instant::now(), std::sync::OnceLock::new());
    let stage = Stage::load_watched(map, agent, &|share| {
        if started.elapsed().as_secs() >= 1 {
            bar.get_or_init(|| progress(100, "% of the areas")).set_position((share * 100.0) as u64);
        }
    });
    drop(bar);
    stage.inspect(show_warnings).map(Arc::new)
}

fn show_warnings(stage: &Stage) {
    const MAX_SHOWN: usize = 20;
    stage.warnings().iter().take(MAX_SHOWN).for_each(warn);
    if stage.warnings().len() > MAX_SHOWN {
        warn(format_args!("{} more; `defilade map check --json` lists them all", stage.warnings().len() - MAX_SHOWN));
    }
}

/// Shows progress bars, notes and warnings on stderr.
#[derive(Debug, Clone, Copy, Default)]
pub struct Terminal;

impl Progress for Terminal {
    fn note(&self, text: &str) {
        note(text);
    }

    fn load(&self, map: &MapSource) -> Result<Arc<Stage>> {
        build(map)
    }

    fn count(&self, total: u64, unit: &'static str) -> Box<dyn Fn() + Sync> {
        let bar = progress(total, unit);
        Box::new(move || bar.inc(1))
    }
}
