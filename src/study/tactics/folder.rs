//! A tactics study's folder: its results, and in `tactics/` what they came from and each case as it is finished.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Design, Row, Study, report, summaries};
use crate::scenario::recording::SIMULATION_VERSION;
use crate::study::origin::{Origin, checksum, fingerprint};
use crate::study::report::page;
use crate::{Error, MapSource, Result, files};

const FORMAT_VERSION: u32 = 1;
/// The results, each with how it begins.
const PUBLISHED: [(&str, &str); 3] =
    [("tactics.csv", "row,case,tactic,"), ("tactics.json", "{\"command\":"), ("report.html", page::OPENING)];

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Record {
    version: u32,
    /// Of all that decides the rows.
    pub fingerprint: String,
    pub command: String,
    pub design: Design,
    map_name: String,
    /// Some folders of version 1 have none.
    map_checksum: Option<String>,
    units_per_metre: Option<f64>,
}

impl Study {
    pub fn record(&self, command: String) -> Record {
        let Self { design, map, .. } = self;
        Record {
            version: FORMAT_VERSION,
            fingerprint: fingerprint(map, (design, map.units_per_metre, SIMULATION_VERSION)),
            command,
            design: design.clone(),
            map_name: map.name.clone(),
            map_checksum: Some(checksum(&map.bytes)),
            units_per_metre: map.units_per_metre,
        }
    }
}

impl Record {
    pub fn results(&self, rows: &[Row]) -> serde_json::Value {
        json!({ "version": FORMAT_VERSION, "command": self.command, "summary": summaries(&self.design, rows), "rows": rows })
    }
}

pub struct Folder(pub PathBuf);

impl Folder {
    fn origin(&self) -> Origin {
        Origin(self.0.join("tactics"))
    }

    fn case_path(&self, record: &Record, case: u64) -> PathBuf {
        self.origin().0.join(format!("{}-{case}.json", record.fingerprint))
    }

    pub fn holds_study(&self) -> bool {
        self.origin().design_path().exists()
    }

    pub fn record(&self) -> Result<Record> {
        let (path, record) = (self.origin().design_path(), self.origin().design::<Record>(FORMAT_VERSION)?);
        let is_sound = !record.design.tactics.is_empty() && record.fingerprint.chars().all(|it| it.is_ascii_hexdigit());
        is_sound
            .then_some(record)
            .ok_or_else(|| Error::new(path.display(), "the study has no tactic, or no fingerprint"))
    }

    pub fn map(&self, record: &Record) -> Result<MapSource> {
        self.origin().map(&record.map_name, record.units_per_metre, record.map_checksum.as_deref())
    }

    /// `None` for one that is unfinished or damaged.
    pub fn case(&self, record: &Record, case: u64) -> Option<Vec<Row>> {
        let rows: Vec<Row> = serde_json::from_slice(&files::read(&self.case_path(record, case), 256).ok()?).ok()?;
        let is_whole = rows.iter().map(|row| (row.case, &row.tactic, row.runs)).eq(record
            .design
            .tactics
            .iter()
            .map(|it| (case, it, record.design.runs)));
        is_whole.then_some(rows)
    }

    pub fn cases(&self, record: &Record) -> BTreeMap<u64, Vec<Row>> {
        (0..record.design.cases.min(1_000_000)).filter_map(|case| Some((case, self.case(record, case)?))).collect()
    }

    /// Makes the folder this study's. The cases of any other stay, so that its command can bring it back.
    pub fn begin(&self, record: &Record, map: &MapSource) -> Result<()> {
        let is_foreign = |&&(name, start): &&(&str, &str)| {
            !files::may_replace(&self.0.join(name), start.as_bytes())
                || !self.holds_study() && self.0.join(name).exists()
        };
        let in_the_way = PUBLISHED.iter().find(is_foreign).map(|(name, _)| *name);
        if let Some(name) = in_the_way.or(self.0.join("study").exists().then_some("study")) {
            return Err(Error::new(self.0.join(name).display(), "this is not from a tactics study")
                .with_remedy("choose another folder"));
        }
        let holds_other = self.record().is_ok_and(|other| other.fingerprint != record.fingerprint);
        self.origin().keep(record, map)?;
        if holds_other {
            PUBLISHED.iter().for_each(|(name, _)| _ = fs::remove_file(self.0.join(name)));
        }
        Ok(())
    }

    pub fn add(&self, record: &Record, case: u64, rows: &[Row]) -> Result<()> {
        files::write(&self.case_path(record, case), json!(rows).to_string().as_bytes())
    }

    pub fn publish(&self, study: &Study, record: &Record, rows: &[Row]) -> Result<()> {
        let contents =
            [report::csv(rows), record.results(rows).to_string(), report::html(study, &record.command, rows)?];
        PUBLISHED
            .iter()
            .zip(contents)
            .try_for_each(|((name, _), content)| files::write(&self.0.join(name), content.as_bytes()))
    }
}
