//! A study's folder. Its results stand at the top, and a subfolder holds its design, its map and each finished case.

mod record;
mod shard;
mod writer;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use defilade_formats::error::option;
use defilade_formats::{Error, Result, files};
use record::FORMAT_VERSION;
pub use record::{Design, Kind, Record, checksum};
use serde::de::{DeserializeOwned, IgnoredAny};
pub use shard::Shard;
pub use writer::{Request, Writer};

use crate::planning::MapSource;

const DESIGN: &str = "design.json";
const MAP: &str = "map";
const JOURNAL_MB: u64 = 4096;

/// The rows of each finished case, by its number.
pub type Cases<D> = BTreeMap<u64, Vec<<D as Design>::Row>>;

#[derive(Debug, Clone)]
pub struct Folder(pub PathBuf);

impl Folder {
    fn subfolder(&self, kind: Kind) -> PathBuf {
        self.0.join(kind.subfolder())
    }

    /// The kind of study that it holds.
    pub fn kind(&self) -> Result<Kind> {
        let held = Kind::ALL.into_iter().find(|&kind| self.subfolder(kind).join(DESIGN).exists());
        held.ok_or_else(|| {
            Error::new(self.0.display(), "there is no study here")
                .with_remedy("give the folder that a trial was kept in")
        })
    }

    /// Its study's design, map and cases.
    pub fn own_files(&self) -> impl Iterator<Item = PathBuf> {
        let subfolders = Kind::ALL.into_iter().filter_map(|kind| fs::read_dir(self.subfolder(kind)).ok());
        subfolders.flatten().flatten().map(|entry| entry.path())
    }

    fn read_design<T: DeserializeOwned>(&self, kind: Kind) -> Result<T> {
        let path = self.subfolder(kind).join(DESIGN);
        serde_json::from_str(&files::decode(&files::read(&path, 64)?))
            .map_err(|error| Error::at_line(&path.display().to_string(), error.line(), error))
    }

    /// What can be told of a study of any kind and release.
    fn header(&self, kind: Kind) -> Option<Record<IgnoredAny>> {
        self.read_design(kind).ok()
    }

    pub fn record<D: Design>(&self) -> Result<Record<D>> {
        if self.kind()? != D::KIND {
            return Err(Error::new(self.0.display(), "it holds another kind of study"));
        }
        let path = self.subfolder(D::KIND).join(DESIGN);
        if self.read_design::<serde_json::Value>(D::KIND)?["version"].as_u64() > Some(FORMAT_VERSION.into()) {
            return Err(Error::new(path.display(), "a newer release wrote this study").with_remedy("update Defilade"));
        }
        let record: Record<D> = self.read_design(D::KIND)?;
        if record.design.rows_a_case() == 0 || record.fingerprint.is_empty() {
            return Err(Error::new(path.display(), "the study has nothing to compare, or no fingerprint"));
        }
        Ok(record)
    }

    pub fn map<D: Design>(&self, record: &Record<D>) -> Result<MapSource> {
        let path = self.subfolder(D::KIND).join(MAP);
        let bytes = files::read(&path, defilade_nav::level::limits::FILE_MB)?;
        if record.map_checksum.as_ref().is_some_and(|expected| checksum(&bytes) != *expected) {
            return Err(Error::new(path.display(), "this is not the map that the study ran on")
                .with_remedy(format!("run the study again with {}, which restores it", option("force"))));
        }
        Ok(MapSource { units_per_metre: record.units_per_metre, ..MapSource::from_bytes(&record.map_name, bytes) })
    }

    fn extra_map_path(&self, kind: Kind, index: usize) -> PathBuf {
        self.subfolder(kind).join(format!("{MAP}-{}", index + 2))
    }

    /// One of the maps after the first.
    pub fn extra_map(&self, kind: Kind, index: usize) -> Result<Vec<u8>> {
        files::read(&self.extra_map_path(kind, index), defilade_nav::level::limits::FILE_MB)
    }

    /// The files of cases, a case a line. Tactics studies of version 1 have a `.json` file for each case.
    fn journals<D: Design>(&self, record: &Record<D>) -> Vec<PathBuf> {
        let paths = fs::read_dir(self.subfolder(D::KIND)).into_iter().flatten().flatten().map(|entry| entry.path());
        let is_journal = |name: &str| {
            name.trim_start_matches("cases-").starts_with(&record.fingerprint)
                && (name.ends_with(".jsonl") || name.ends_with(".json"))
        };
        paths.filter(|path| path.file_name().is_some_and(|name| is_journal(&name.to_string_lossy()))).collect()
    }

    /// A line that is cut short or damaged is a case that is not finished.
    pub fn cases<D: Design>(&self, record: &Record<D>) -> Result<Cases<D>> {
        let design = &record.design;
        let numbered = |rows: Vec<D::Row>| {
            let is_whole = rows.len() as u64 == design.rows_a_case();
            let case = is_whole.then(|| design.case_of(&rows))?.filter(|&case| case < design.cases())?;
            Some((case, rows))
        };
        let mut cases = BTreeMap::new();
        for path in self.journals(record) {
            let text = files::read(&path, JOURNAL_MB)?;
            let lines = text.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
            cases.extend(lines.filter_map(numbered));
        }
        Ok(cases)
    }
}
