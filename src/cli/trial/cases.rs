//! What every study's command does: take the folder, run the cases that are left, and hand over the results.

use std::io;
use std::path::{Path, PathBuf};

use defilade_formats::{Error, Result};
use rayon::prelude::*;

use super::Flags;
use crate::cli::Answer;
use crate::cli::output::{Failure, Output, note, progress};
use crate::experiments::routes::Shard;
use crate::experiments::store::{Cases, Design, Folder, Record, Request, Writer};
use crate::planning::MapSource;

/// One study under way, in the folder of `--out` if there is one.
pub struct Job<'a, D> {
    flags: &'a Flags,
    record: &'a Record<D>,
    writer: Option<Writer<'a, D>>,
}

impl<'a, D: Design> Job<'a, D> {
    pub fn begin(flags: &'a Flags, record: &'a Record<D>, map: &MapSource) -> Result<Self> {
        let request = |out: &PathBuf| Request {
            destination: flags.destination(out),
            shard: flags.shard(),
            restarts: flags.restart,
        };
        let writer = flags.out.as_ref().map(|out| Writer::begin(record, map, request(out))).transpose()?;
        for (command, aside) in writer.iter().flat_map(|writer| &writer.set_aside) {
            note(format_args!("the earlier study, `{command}`, is now in {}", aside.display()));
        }
        Ok(Self { flags, record, writer })
    }

    /// The cases of this shard that the folder already holds.
    pub fn finished(&self) -> Result<Cases<D>> {
        let mut cases = self.writer.as_ref().map(Writer::cases).transpose()?.unwrap_or_default();
        cases.retain(|&case, _| self.flags.shard().holds(case));
        Ok(cases)
    }

    /// Runs the cases that are not `finished`, and gives the rows of all, in order.
    pub fn run(
        &self,
        mut finished: Cases<D>,
        run_case: impl Fn(u64) -> Result<Vec<D::Row>> + Sync,
    ) -> Result<Vec<D::Row>> {
        let is_left = |case: &u64| self.flags.shard().holds(*case) && !finished.contains_key(case);
        let left: Vec<u64> = (0..self.record.design.cases()).filter(is_left).collect();
        if !finished.is_empty() {
            note(format_args!("{} of {} cases are already finished", finished.len(), finished.len() + left.len()));
        }
        let (bar, writer) = (progress(left.len() as u64, "cases"), &self.writer);
        let keep = |case: u64| {
            let rows = run_case(case).inspect(|_| bar.inc(1))?;
            writer.iter().try_for_each(|writer| writer.add(&rows)).map(|()| (case, rows))
        };
        // Taking cases from one queue finishes them roughly in order, so an interruption wastes little.
        finished.extend(left.into_iter().par_bridge().map(keep).collect::<Result<Vec<_>>>()?);
        Ok(finished.into_values().flatten().collect())
    }

    /// Adds merged cases to the folder, and gives their rows.
    pub fn adopt(&self, cases: Cases<D>) -> Result<Vec<D::Row>> {
        let held = self.finished()?;
        for (_, rows) in cases.iter().filter(|(case, _)| !held.contains_key(case)) {
            self.writer.iter().try_for_each(|writer| writer.add(rows))?;
        }
        Ok(cases.into_values().flatten().collect())
    }

    /// Writes the results and shows them. If either fails, the other has still been done.
    pub fn conclude(
        self,
        files: impl FnOnce() -> Result<Vec<Vec<u8>>>,
        show: impl FnOnce(&mut Output) -> io::Result<()>,
        output: &mut Output,
    ) -> std::result::Result<Answer, Failure> {
        let is_whole = self.flags.shard() == Shard::WHOLE;
        let saved = self.writer.as_ref().filter(|_| is_whole).map(|writer| writer.publish(files()?)).transpose();
        let shown = show(output).and_then(|()| output.flush());
        saved?;
        shown?;
        match &self.flags.out {
            Some(out) if is_whole => note(format_args!("the report is {}", out.join("report.html").display())),
            Some(_) => note(
                "once every shard is finished, `defilade trial --merge DIR... --out DIR` writes the tables and the report",
            ),
            None => {}
        }
        Ok(Answer::Yes)
    }
}

/// The study that the folders of `--merge` hold between them, with its map and all its cases.
pub fn merged<D: Design>(parts: &[PathBuf]) -> Result<(Record<D>, MapSource, Cases<D>)> {
    let first = Folder(parts[0].clone());
    let (record, mut cases) = (first.record::<D>()?, Cases::<D>::new());
    for part in parts.iter().cloned().map(Folder) {
        if part.kind()? != D::KIND || part.record::<D>()?.fingerprint != record.fingerprint {
            return Err(Error::new(part.0.display(), format!("it holds another study than {}", first.0.display()))
                .with_remedy("run every shard with the same release, files and flags"));
        }
        cases.extend(part.cases(&record)?);
    }
    let count = record.design.cases();
    if let Some(missing) = (0..count).find(|case| !cases.contains_key(case)) {
        let cause =
            format!("the folders hold {} of {count} cases; the first that is missing is case {missing}", cases.len());
        return Err(
            Error::new("--merge", cause).with_remedy("name every shard's folder, and finish any that was interrupted")
        );
    }
    first.map(&record).map(|map| (record, map, cases))
}

/// One row of a stored study, by its `row` column.
pub fn stored_row<D: Design>(folder: &Path, record: &Record<D>, number: u64) -> Result<D::Row> {
    let rows_a_case = record.design.rows_a_case();
    let case = Folder(folder.to_owned()).cases(record)?.remove(&(number / rows_a_case));
    case.map(|mut rows| rows.swap_remove((number % rows_a_case) as usize)).ok_or_else(|| {
        let remedy = match record.design.cases().saturating_mul(rows_a_case) {
            rows if number < rows => "its case is unfinished, or in another shard".to_owned(),
            rows => format!("the study's rows are 0 to {}", rows.saturating_sub(1)),
        };
        Error::new("--row", format!("{} holds no row {number}", folder.display())).with_remedy(remedy)
    })
}
