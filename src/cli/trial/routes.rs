//! The studies of routes, and their replays.

use std::path::Path;

use defilade_formats::files::Destination;
use defilade_formats::{Error, Result};

use super::cases::{Job, merged, stored_row};
use super::{Flags, StoredRun, text};
use crate::cli::flags::build;
use crate::cli::output::{Failure, Output};
use crate::cli::{Answer, OwnPlanners, map_files};
use crate::combat::Armoury;
use crate::experiments::routes::{Design, Entry, Planner, RouteFile, Trial, TrialResults};
use crate::experiments::store::{Folder, Record};
use crate::planning::MapSource;
use crate::scenario::ScenarioSource;

/// A stored study, ready for its rows to be planned again.
fn reopen(record: &Record<Design>, map: &MapSource) -> Result<Trial<'static>> {
    let armoury = record.weapons.iter().try_fold(Armoury::built_in(), |armoury, text| {
        armoury.with_changes(&Armoury::parse_changes("the study's weapons", text)?)
    })?;
    Ok(Trial { design: record.design.clone(), stage: build(map)?, armoury, own: Vec::new() })
}

fn conclude(
    job: Job<Design>,
    trial: &Trial,
    command: &str,
    entries: &[Entry],
    output: &mut Output,
) -> std::result::Result<Answer, Failure> {
    let results = TrialResults::of(&trial.design, entries.iter().map(|entry| entry.row.clone()).collect());
    let text = || text::text(&trial.stage.level.name, &trial.design, &results);
    job.conclude(|| trial.result_files(command, entries, &results), |output| output.show(&results, text), output)
}

pub fn merge(flags: &Flags, output: &mut Output) -> std::result::Result<Answer, Failure> {
    let (record, map, cases) = merged::<Design>(&flags.merge)?;
    let trial = reopen(&record, &map)?;
    let job = Job::begin(flags, &record, &map)?;
    let entries = job.adopt(cases)?;
    conclude(job, &trial, &record.command, &entries, output)
}

fn export(
    trial: &Trial,
    cases: &[u64],
    file: &Destination,
    output: &mut Output,
) -> std::result::Result<Answer, Failure> {
    let extension = map_files::extension(file.path());
    if extension != "csv" && extension != "json" {
        return Err(Error::new("--export-cases", "the name must end in .csv or .json").into());
    }
    file.write(&trial.exported(cases, extension == "csv")?)?;
    map_files::announce(file.path(), output)
}

/// This program's name, and a checksum that changes with the planners that are built into it.
fn program(own: OwnPlanners) -> (String, Option<u64>) {
    let path = std::env::current_exe().ok().filter(|_| own.iter().any(|(_, planner)| !planner.may_change()));
    let name = path.as_deref().and_then(Path::file_name).map(|name| name.to_string_lossy().into_owned());
    let checksum = path.and_then(|path| std::fs::read(path).ok()).map(|bytes| xxhash_rust::xxh3::xxh3_64(&bytes));
    (name.unwrap_or("defilade".into()), checksum)
}

pub fn run(flags: &Flags, own: OwnPlanners, output: &mut Output) -> std::result::Result<Answer, Failure> {
    let route_files: Vec<RouteFile> =
        flags.routes.iter().map(|(_, path)| RouteFile::read(path)).collect::<Result<_>>()?;
    let from_files =
        flags.routes.iter().zip(&route_files).map(|((name, _), file)| (name.as_str(), file as &dyn Planner));
    let planners: Vec<(&str, &dyn Planner)> = own.iter().copied().chain(from_files).collect();
    let design = flags.design(&planners.iter().map(|&(name, _)| name).collect::<Vec<_>>())?;
    let map = flags.scale.open(&flags.map)?;
    let trial = Trial { design, stage: build(&map)?, armoury: flags.weapons.armoury()?, own: planners };
    let cases: Vec<u64> = (0..trial.design.cases).filter(|&case| flags.shard().holds(case)).collect();
    if let Some(file) = &flags.export_cases {
        return export(&trial, &cases, &flags.destination(file), output);
    }
    // A fault in a file is told before the long part, not in the middle of it.
    route_files.iter().try_for_each(|file| trial.visit_cases(&cases, |case| file.plan(case).map(drop)))?;

    let (program, checksum) = program(own);
    let checksums: Vec<u64> = route_files.iter().map(|file| file.checksum).chain(checksum).collect();
    let command = flags.command(&program, &trial.design);
    let record = Record::new(trial.design.clone(), command, &map, flags.weapons.text()?, &checksums);
    let job = Job::begin(flags, &record, &map)?;
    let finished = job.finished()?;
    trial.check_unchanged(&finished)?;
    let entries = job.run(finished, trial.case_runner())?;
    conclude(job, &trial, &record.command, &entries, output)
}

/// Tells whether the run ends as it did in the study.
pub fn record_run(stored: &StoredRun, destination: &Destination) -> Result<bool> {
    let folder = Folder(stored.folder.to_owned());
    let record = folder.record::<Design>()?;
    let (entry, map) = (stored_row(stored.folder, &record, stored.row)?, folder.map(&record)?);
    let row = &entry.row;
    let run = stored.checked_run(row.hit_runs.first().copied().unwrap_or(0), row.runs.max(1))?;
    let complete = |source: ScenarioSource| Ok(source.with_map(map.clone()).with_weapons_text(record.weapons.clone()));
    let is_hit = reopen(&record, &map)?.record(&entry, run, destination, complete)?;
    Ok(run >= row.runs || is_hit == row.hit_runs.contains(&run))
}
