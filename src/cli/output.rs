//! Results to stdout; progress, warnings and errors to stderr.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use crate::Error;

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

pub struct Output<'a> {
    is_json: bool,
    stdout: Box<dyn Write + 'a>,
}

impl<'a> Output<'a> {
    pub fn new(is_json: bool) -> Self {
        Self { is_json, stdout: Box::new(BufWriter::new(io::stdout())) }
    }

    /// JSON, for a caller in this process.
    pub fn kept_in(bytes: &'a mut Vec<u8>) -> Self {
        Self { is_json: true, stdout: Box::new(bytes) }
    }

    /// Prints `value` as one line of JSON, or else `text`.
    pub fn show(&mut self, value: &impl Serialize, text: impl FnOnce() -> String) -> io::Result<()> {
        if self.is_json {
            serde_json::to_writer(&mut self.stdout, value)?;
            writeln!(self.stdout)
        } else {
            writeln!(self.stdout, "{}", text().trim_end())
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.stdout.flush()
    }
}

/// With stderr closed there is nobody to tell, which is no reason to stop.
fn tell(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

pub fn note(note: impl Display) {
    tell(format_args!("note: {note}"));
}

pub fn warn(warning: impl Display) {
    tell(format_args!("warning: {warning}"));
}

pub fn report(error: &Error) {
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
