//! A study's folder. Its results stand at the top; `study/` holds what they came from, and each case as it is finished.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::{Design, Entry, Shard, Trial, TrialResults};
use crate::study::origin::{Origin, checksum, fingerprint};
use crate::{Error, MapSource, Result, files};

const FORMAT_VERSION: u32 = 1;
const JOURNAL_MB: u64 = 4096;
const PUBLISHED: [&str; 5] = ["rows.csv", "summary.csv", "comparisons.csv", "results.json", "report.html"];

/// What a study is.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Record {
    version: u32,
    /// Of all that decides the rows: the design, the files that it reads, and the simulation.
    fingerprint: String,
    pub command: String,
    pub design: Design,
    map_name: String,
    map_checksum: String,
    units_per_metre: Option<f64>,
    /// The text of `--weapons`.
    pub weapons: Option<String>,
}

impl Record {
    /// `checksums` stand for the users' own planners.
    pub fn new(design: Design, command: String, map: &MapSource, weapons: Option<String>, checksums: &[u64]) -> Self {
        let made_of =
            (&design, map.units_per_metre, &weapons, checksums, crate::scenario::recording::SIMULATION_VERSION);
        let (fingerprint, map_name, units_per_metre) =
            (fingerprint(map, made_of), map.name.clone(), map.units_per_metre);
        Self {
            version: FORMAT_VERSION,
            fingerprint,
            command,
            design,
            map_name,
            map_checksum: checksum(&map.bytes),
            units_per_metre,
            weapons,
        }
    }

    fn journal_name(&self) -> String {
        format!("cases-{}", self.fingerprint)
    }

    pub fn is_same_study(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint
    }
}

pub struct Folder(pub PathBuf);

/// Takes cases as they are finished.
pub struct Journal {
    path: PathBuf,
    file: Mutex<File>,
}

impl Journal {
    pub fn add(&self, case: &[Entry]) -> Result<()> {
        // The line break comes first, so that it also ends a line that an earlier run left half written.
        let line =
            format!("\n{}", serde_json::to_string(case).map_err(|error| Error::new(self.path.display(), error))?);
        let written = self.file.lock().unwrap_or_else(PoisonError::into_inner).write_all(line.as_bytes());
        written.map_err(|error| files::cannot_write(&self.path, &error))
    }
}

impl Folder {
    fn origin(&self) -> Origin {
        Origin(self.0.join("study"))
    }

    pub fn record(&self) -> Result<Record> {
        let path = self.origin().design_path();
        if !path.exists() {
            return Err(Error::new(self.0.display(), "there is no study here")
                .with_remedy("give a folder that `trial --out` wrote"));
        }
        let record: Record = self.origin().design(FORMAT_VERSION)?;
        if record.design.rows_a_case() == 0 {
            return Err(Error::new(path.display(), "the study has no planner or no condition"));
        }
        Ok(record)
    }

    pub fn map(&self, record: &Record) -> Result<MapSource> {
        self.origin().map(&record.map_name, record.units_per_metre, Some(&record.map_checksum))
    }

    fn journals(&self, record: &Record) -> Vec<PathBuf> {
        let paths = fs::read_dir(self.origin().0).into_iter().flatten().flatten().map(|entry| entry.path());
        let is_journal = |name: &str| name.starts_with(&record.journal_name()) && name.ends_with(".jsonl");
        paths.filter(|path| path.file_name().is_some_and(|name| is_journal(&name.to_string_lossy()))).collect()
    }

    /// The finished cases, by number. A line that is cut short or damaged is a case that is not finished.
    pub fn cases(&self, record: &Record) -> Result<BTreeMap<u64, Vec<Entry>>> {
        let design = &record.design;
        let is_whole = |entries: &Vec<Entry>| {
            let is_in_place = |(arm, Entry { row, .. }): (usize, &Entry)| {
                (row.case, row.condition) == (entries[0].row.case, arm / design.planners.len())
                    && row.case < design.cases
            };
            entries.len() as u64 == design.rows_a_case() && entries.iter().enumerate().all(is_in_place)
        };
        let mut cases = BTreeMap::new();
        for path in self.journals(record) {
            let text = files::read(&path, JOURNAL_MB)?;
            let lines = text.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
            cases.extend(lines.filter(is_whole).map(|entries: Vec<Entry>| (entries[0].row.case, entries)));
        }
        Ok(cases)
    }

    /// The other study that the folder holds, if it does. One that is unfinished gives way only with `restarts`,
    /// or to a finished one that is being brought back.
    pub fn other_study(&self, record: &Record, restarts: bool) -> Result<Option<Record>> {
        if !self.origin().design_path().exists() {
            let foreign = PUBLISHED.iter().find(|name| self.0.join(name).exists());
            return foreign.map_or(Ok(None), |name| {
                Err(Error::new(
                    self.0.join(name).display(),
                    "there is a file here that no trial wrote, or one of another kind did",
                )
                .with_remedy("move it, or choose another folder"))
            });
        }
        let earlier = if restarts { self.record().ok() } else { Some(self.record()?) };
        let Some(other) = earlier.filter(|earlier| !earlier.is_same_study(record)) else { return Ok(None) };
        let (done, cases) = (self.cases(&other)?.len() as u64, other.design.cases);
        if (1..cases).contains(&done) && !restarts && self.cases(record)?.len() as u64 != record.design.cases {
            let command = crate::error::printable(&other.command);
            return Err(Error::new(
                self.0.display(),
                format!("it holds {done} of the {cases} cases of another study, or of another release"),
            )
            .with_remedy(format!("finish that one (`{command}`), choose another folder, or give --restart")));
        }
        Ok(Some(other))
    }

    /// Makes the folder this study's. The cases of any other stay, so that its command can bring it back.
    pub fn begin(&self, record: &Record, map: &MapSource, shard: Shard, restarts: bool) -> Result<Journal> {
        if self.0.is_file() {
            return Err(Error::new(self.0.display(), "it is a file").with_remedy("give --out a folder"));
        }
        let other = self.other_study(record, restarts)?;
        self.origin().keep(record, map)?;
        if other.is_some() {
            PUBLISHED.iter().for_each(|name| _ = fs::remove_file(self.0.join(name)));
        }
        let path = self.origin().0.join(format!("{}-{}-of-{}.jsonl", record.journal_name(), shard.number, shard.count));
        let is_own = |journal: &&PathBuf| restarts && (shard == Shard::WHOLE || **journal == path);
        self.journals(record).iter().filter(is_own).try_for_each(|journal| discard(journal))?;
        let file = File::options()
            .create(true)
            .append(true)
            .open(&path)
            .map_err(|error| files::cannot_write(&path, &error))?;
        claim(&file, &path)?;
        Ok(Journal { path, file: Mutex::new(file) })
    }

    pub fn publish(&self, trial: &Trial, command: &str, entries: &[Entry], results: &TrialResults) -> Result<()> {
        let report = super::report::html(trial, command, entries, results)?.into_bytes();
        let json = serde_json::to_vec_pretty(results).map_err(|error| Error::new(self.0.display(), error))?;
        let contents = [results.rows_csv(), results.summary_csv(), results.comparisons_csv(), json, report];
        PUBLISHED.iter().zip(contents).try_for_each(|(name, content)| files::write(&self.0.join(name), &content))
    }
}

/// Where files cannot be locked, it goes on without.
fn claim(file: &File, path: &Path) -> Result<()> {
    match file.try_lock() {
        Err(fs::TryLockError::WouldBlock) => Err(Error::new(path.display(), "another run is writing this study")
            .with_remedy("wait for it, or choose another folder")),
        _ => Ok(()),
    }
}

fn discard(journal: &Path) -> Result<()> {
    let refuse = |error| files::cannot_write(journal, &error);
    claim(&File::open(journal).map_err(refuse)?, journal)?;
    fs::remove_file(journal).map_err(refuse)
}
