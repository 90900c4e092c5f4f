//! Runs any study: takes its folder, runs the cases that are left, and writes the results.

use std::path::PathBuf;

use defilade_formats::error::option;
use defilade_formats::files::Destination;
use defilade_formats::{Error, Result};
use rayon::prelude::*;

use super::experiment::{Experiment, RowOf, Trial};
use super::store::{Cases, Design, Folder, Kind, Record, Request, Shard, Writer};
use super::{OwnPlanners, Progress, Results, StoredRun, Study, TrialRequest, crowd, forage, league, routes, tactics};

/// What a trial found.
#[derive(Debug)]
#[non_exhaustive]
pub struct TrialOutcome {
    /// The rows and their statistics.
    pub results: Results,
    /// The numbers of the cases that the rows are of, in order. Each case has as many rows as any other.
    pub cases: Vec<u64>,
    /// A summary for a terminal.
    pub text: String,
    /// Whether the tables and the report were written. A failure here does not lose the results.
    pub saved: Result<()>,
}

/// Calls a generic function with the experiment of a stored study.
macro_rules! with_experiment {
    ($kind:expr, $function:ident($($argument:expr),*)) => {
        match $kind {
            Kind::Routes => $function::<routes::RouteStudy>($($argument),*),
            Kind::Tactics => $function::<tactics::TacticsStudy>($($argument),*),
            Kind::Crowd => $function::<crowd::CrowdStudy>($($argument),*),
            Kind::Forage => $function::<forage::ForageStudy>($($argument),*),
            Kind::League => $function::<league::League>($($argument),*),
        }
    };
}

impl TrialRequest {
    /// Runs, resumes or merges the study. Only the studies of routes use `own`.
    pub fn run(&self, own: OwnPlanners, progress: &dyn Progress) -> Result<TrialOutcome> {
        self.check()?;
        if let Some(first) = self.merge.first() {
            return with_experiment!(Folder(first.clone()).kind()?, merge(self, progress));
        }
        if let Some(path) = &self.export_cases {
            routes::RouteStudy::from_request(self, own, progress)?.0.export_cases(self, path)?;
            let results = serde_json::json!({ "file": path.display().to_string() }).into();
            return Ok(TrialOutcome {
                results,
                cases: Vec::new(),
                text: format!("saved {}", path.display()),
                saved: Ok(()),
            });
        }
        match self.study {
            Study::Routes | Study::Thesis => run::<routes::RouteStudy>(self, own, progress),
            Study::Tactics => run::<tactics::TacticsStudy>(self, own, progress),
            Study::Crowd => run::<crowd::CrowdStudy>(self, own, progress),
            Study::Forage => run::<forage::ForageStudy>(self, own, progress),
        }
    }
}

impl StoredRun {
    /// Plays it again, into a recording, and tells whether it ends as it did in the study.
    pub fn record(&self, destination: &Destination, progress: &dyn Progress) -> Result<bool> {
        with_experiment!(Folder(self.folder.clone()).kind()?, record_run(self, destination, progress))
    }
}

fn run<'a, E: Trial<'a>>(
    request: &TrialRequest,
    own: OwnPlanners<'a>,
    progress: &dyn Progress,
) -> Result<TrialOutcome> {
    let (experiment, record) = E::from_request(request, own, progress)?;
    conduct(&experiment, &record, request, progress)
}

/// Runs the cases that are left. Of `request`, it heeds only what says where they are kept.
pub(super) fn conduct<E: Experiment>(
    experiment: &E,
    record: &Record<E::Design>,
    request: &TrialRequest,
    progress: &dyn Progress,
) -> Result<TrialOutcome> {
    let writer = take_folder(request, experiment, record, progress)?;
    let mut cases = writer.as_ref().map(Writer::cases).transpose()?.unwrap_or_default();
    cases.retain(|&case, _| request.shard().holds(case));
    experiment.check_finished(&cases)?;

    let is_left = |case: &u64| request.shard().holds(*case) && !cases.contains_key(case);
    let left: Vec<u64> = (0..record.design.cases()).filter(is_left).collect();
    if !cases.is_empty() {
        progress.note(&format!("{} of {} cases are already finished", cases.len(), cases.len() + left.len()));
    }
    let count_one = progress.count(left.len() as u64, "cases");
    let run_and_keep = |case: u64| {
        let rows = experiment.run_case(case).inspect(|_| count_one())?;
        writer.iter().try_for_each(|writer| writer.add(&rows)).map(|()| (case, rows))
    };
    // Taking cases from one queue finishes them roughly in order, so an interruption wastes little.
    cases.extend(left.into_iter().par_bridge().map(run_and_keep).collect::<Result<Vec<_>>>()?);
    Ok(conclude(experiment, record, cases, writer.filter(|_| request.shard() == Shard::WHOLE)))
}

fn merge<E: Experiment>(request: &TrialRequest, progress: &dyn Progress) -> Result<TrialOutcome> {
    let (record, cases) = merged_cases(&request.merge)?;
    let experiment: E = reopen(&Folder(request.merge[0].clone()), &record, progress)?;
    let writer = take_folder(request, &experiment, &record, progress)?;
    if let Some(writer) = &writer {
        let held = writer.cases()?;
        cases.iter().filter(|(case, _)| !held.contains_key(case)).try_for_each(|(_, rows)| writer.add(rows))?;
    }
    Ok(conclude(&experiment, &record, cases, writer))
}

fn record_run<E: Experiment>(stored: &StoredRun, destination: &Destination, progress: &dyn Progress) -> Result<bool> {
    let folder = Folder(stored.folder.clone());
    let record = folder.record::<E::Design>()?;
    let row = stored_row(&folder, &record, stored.row)?;
    reopen::<E>(&folder, &record, progress)?.record_run(&row, stored, destination)
}

fn reopen<E: Experiment>(folder: &Folder, record: &Record<E::Design>, progress: &dyn Progress) -> Result<E> {
    let map = folder.map(record)?;
    let stage = progress.load(&map)?;
    let mut experiment = E::from_record(record, map, stage)?;
    experiment.reopen_extra_maps(&|index| folder.extra_map(E::Design::KIND, index), progress)?;
    Ok(experiment)
}

fn take_folder<'r, E: Experiment>(
    request: &TrialRequest,
    experiment: &E,
    record: &'r Record<E::Design>,
    progress: &dyn Progress,
) -> Result<Option<Writer<'r, E::Design>>> {
    let Some(out) = &request.out else { return Ok(None) };
    let asked = Request { destination: request.destination(out), shard: request.shard(), restarts: request.restart };
    let writer = Writer::begin(record, experiment.map(), asked)?;
    (0..).zip(experiment.extra_maps()).try_for_each(|(index, map)| writer.keep_extra_map(index, map))?;
    for (command, aside) in &writer.set_aside {
        progress.note(&format!("the earlier study, `{command}`, is now in {}", aside.display()));
    }
    Ok(Some(writer))
}

fn conclude<E: Experiment>(
    experiment: &E,
    record: &Record<E::Design>,
    cases: Cases<E::Design>,
    writer: Option<Writer<E::Design>>,
) -> TrialOutcome {
    let numbers = cases.keys().copied().collect();
    let rows: Vec<RowOf<E>> = cases.into_values().flatten().collect();
    let (results, text) = experiment.results(&record.command, &rows);
    let saved = writer.map_or(Ok(()), |writer| writer.publish(experiment.files(&record.command, &rows, &results)?));
    TrialOutcome { results, cases: numbers, text, saved }
}

/// The study that some folders hold between them, with all its cases.
fn merged_cases<D: Design>(parts: &[PathBuf]) -> Result<(Record<D>, Cases<D>)> {
    let first = Folder(parts[0].clone());
    let record = first.record::<D>()?;
    let mut cases = Cases::<D>::new();
    for part in parts.iter().cloned().map(Folder) {
        if part.kind()? != D::KIND || part.record::<D>()?.fingerprint != record.fingerprint {
            return Err(Error::new(part.0.display(), format!("it holds another study than {}", first.0.display()))
                .with_remedy("run every shard with the same release, files and options"));
        }
        cases.extend(part.cases(&record)?);
    }
    let count = record.design.cases();
    if let Some(missing) = (0..count).find(|case| !cases.contains_key(case)) {
        let cause =
            format!("the folders hold {} of {count} cases; the first that is missing is case {missing}", cases.len());
        return Err(Error::new(option("merge"), cause)
            .with_remedy("name every shard's folder, and finish any that was interrupted"));
    }
    Ok((record, cases))
}

/// One row of a stored study, by its `row` column.
fn stored_row<D: Design>(folder: &Folder, record: &Record<D>, number: u64) -> Result<D::Row> {
    let rows_a_case = record.design.rows_a_case();
    let case = folder.cases(record)?.remove(&(number / rows_a_case));
    case.map(|mut rows| rows.swap_remove((number % rows_a_case) as usize)).ok_or_else(|| {
        let remedy = match record.design.cases().saturating_mul(rows_a_case) {
            rows if number < rows => "its case is unfinished, or in another shard".to_owned(),
            rows => format!("the study's rows are 0 to {}", rows.saturating_sub(1)),
        };
        Error::new(option("row"), format!("{} holds no row {number}", folder.0.display())).with_remedy(remedy)
    })
}
