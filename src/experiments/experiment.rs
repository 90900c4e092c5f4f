//! What a kind of study must provide. The runner adds storing, resuming, sharding and merging.

use std::path::PathBuf;
use std::sync::Arc;

use defilade_formats::error::option;
use defilade_formats::files::Destination;
use defilade_formats::{Error, Result};
use serde::Serialize;

use super::routes::{Planner, TrialResults};
use super::store::{Cases, Design, Record};
use super::{Progress, TrialRequest};
use crate::planning::{MapSource, Stage};

/// Planners of your own, by name.
pub type OwnPlanners<'a> = &'a [(&'a str, &'a dyn Planner)];

pub type RowOf<E> = <<E as Experiment>::Design as Design>::Row;

/// A study's rows and their statistics. It serialises as `trial --json` prints it.
#[derive(Debug, Serialize)]
#[serde(transparent)]
pub struct Results(pub(super) Findings);

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub(super) enum Findings {
    /// It can have millions of rows, and so stays typed.
    Routes(Box<TrialResults>),
    Other(serde_json::Value),
}

impl From<serde_json::Value> for Results {
    fn from(value: serde_json::Value) -> Self {
        Self(Findings::Other(value))
    }
}

/// A study with its map loaded. Its work is divided into cases that do not depend on each other.
pub trait Experiment: Sized + Sync {
    type Design: Design;

    /// A stored study, to report on or to replay.
    fn from_record(record: &Record<Self::Design>, map: MapSource, stage: Arc<Stage>) -> Result<Self>;

    fn map(&self) -> &MapSource;

    /// The maps after the first, which its folder keeps too.
    fn extra_maps(&self) -> &[MapSource] {
        &[]
    }

    /// Takes them back from the folder of a stored study. `read` gives each by its index among them.
    fn reopen_extra_maps(&mut self, _read: &dyn Fn(usize) -> Result<Vec<u8>>, _progress: &dyn Progress) -> Result<()> {
        Ok(())
    }

    /// Refuses finished cases that it would no longer give.
    fn check_finished(&self, _cases: &Cases<Self::Design>) -> Result<()> {
        Ok(())
    }

    fn run_case(&self, case: u64) -> Result<Vec<RowOf<Self>>>;

    /// The results, and a summary for a terminal. `rows` are whole cases in order, which in a shard may be none.
    fn results(&self, command: &str, rows: &[RowOf<Self>]) -> (Results, String);

    /// The contents of the files in [`super::store::Kind::results`], for all of the study's rows.
    fn files(&self, command: &str, rows: &[RowOf<Self>], results: &Results) -> Result<Vec<Vec<u8>>>;

    /// Records one run of a row, and tells whether it ends as it did in the study.
    fn record_run(&self, _row: &RowOf<Self>, stored: &StoredRun, _destination: &Destination) -> Result<bool> {
        Err(Error::new(
            stored.folder.display(),
            "only the runs of a route study, a tactics study or a league can be replayed",
        ))
    }
}

/// A study that `defilade trial` runs.
pub trait Trial<'a>: Experiment {
    /// Refuses an option that it has no use for, and any other fault that would otherwise show only in the long part.
    fn from_request(
        request: &TrialRequest,
        own: OwnPlanners<'a>,
        progress: &dyn Progress,
    ) -> Result<(Self, Record<Self::Design>)>;
}

/// One run of a stored study.
pub struct StoredRun {
    pub folder: PathBuf,
    pub row: u64,
    pub run: Option<u64>,
    pub is_baseline: bool,
}

impl StoredRun {
    pub(super) fn checked_run(&self, default: u64, runs: u64) -> Result<u64> {
        let run = self.run.unwrap_or(default);
        let no_run =
            || Error::new(option("run"), format!("the runs of row {} are 0 to {}", self.row, runs.saturating_sub(1)));
        (run < runs).then_some(run).ok_or_else(no_run)
    }
}

pub fn json_file(results: &impl Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec_pretty(results).map_err(|error| Error::new("the results", error))
}
