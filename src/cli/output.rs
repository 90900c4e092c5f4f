//! Results to stdout; progress, warnings and errors to stderr.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use defilade_formats::Error;
use defilade_formats::error::escaped;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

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

/// As one word of a POSIX shell, for a command that the user may paste.
pub fn quoted(word: &str) -> String {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || "_-+.,/:=@".contains(character);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// As [`quoted`], in a form that is not taken for a flag.
pub fn quoted_path(path: impl AsRef<Path>) -> String {
    let path = path.as_ref().display().to_string();
    quoted(&if path.starts_with('-') { format!("./{path}") } else { path })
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
