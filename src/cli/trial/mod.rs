//! `defilade trial`.

mod crowd;
mod flags;
mod forage;
pub mod tactics;
mod text;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use flags::Flags;

use super::flags::build;
use super::output::{Failure, Output, note, progress};
use super::{Answer, OwnPlanners, map_files};
use crate::study::tactics::Folder as TacticsFolder;
use crate::study::trial::{Entry, Folder, Journal, Planner, Record, RouteFile, Shard, Trial, TrialResults};
use crate::{Armoury, Error, MapSource, Result, files};

const MERGE_HINT: &str =
    "once every shard is finished, `defilade trial --merge DIR... --out DIR` writes the tables and the report";
pub const ENDS_OTHERWISE: &str = "this run ends otherwise than it did in the trial, which another release may have run";

/// A study that is kept in a folder, ready for its rows to be planned again.
pub fn reopen(folder: &Folder, record: &Record) -> Result<Trial<'static>> {
    let armoury = record.weapons.iter().try_fold(Armoury::built_in(), |armoury, text| {
        armoury.with_changes(&crate::Armoury::parse_changes(&folder.0.display().to_string(), text)?)
    })?;
    Ok(Trial { design: record.design.clone(), stage: build(&folder.map(record)?)?, armoury, own: Vec::new() })
}

fn begin(folder: &Folder, record: &Record, map: &MapSource, shard: Shard, restarts: bool) -> Result<Journal> {
    if let Some(other) = folder.other_study(record, restarts)? {
        note(format_args!(
            "this replaces the results of `{}`; its cases are kept for that command",
            crate::error::printable(&other.command)
        ));
    }
    folder.begin(record, map, shard, restarts)
}

/// Shows the results, and writes them into the folder if there is one.
fn conclude(
    trial: &Trial,
    kept: Option<(&Folder, &Record)>,
    mut entries: Vec<Entry>,
    output: &mut Output,
) -> std::result::Result<Answer, Failure> {
    entries.sort_by_key(|entry| entry.row.row);
    let results = TrialResults::of(&trial.design, entries.iter().map(|entry| entry.row.clone()).collect());
    let saved = kept.map(|(folder, record)| folder.publish(trial, &record.command, &entries, &results)).transpose();
    let shown = output.show(&results, || text::text(&trial.stage.level.name, &trial.design, &results));
    finish(saved.map(drop), shown, kept.map(|(folder, _)| folder.0.as_path()), output)
}

/// The folder or the output may have failed; the results have still been given to the other.
fn finish(
    saved: Result<()>,
    shown: std::io::Result<()>,
    folder: Option<&Path>,
    output: &mut Output,
) -> std::result::Result<Answer, Failure> {
    let shown = shown.and_then(|()| output.flush());
    saved?;
    shown?;
    folder.inspect(|folder| note(format_args!("the report is {}", folder.join("report.html").display())));
    Ok(Answer::Yes)
}

fn not_a_shard(part: &Path, first: &Path) -> Error {
    Error::new(part.display(), format!("it holds another study than {}", first.display()))
        .with_remedy("run every shard with the same release, files and flags")
}

fn check_whole<T>(cases: &BTreeMap<u64, T>, count: u64) -> Result<()> {
    let Some(missing) = (0..count).find(|case| !cases.contains_key(case)) else { return Ok(()) };
    let cause =
        format!("the folders hold {} of {count} cases; the first that is missing is case {missing}", cases.len());
    Err(Error::new("--merge", cause).with_remedy("name every shard's folder, and finish any that was interrupted"))
}

pub fn no_row(folder: &Path, number: u64, rows: u64) -> Error {
    Error::new("--row", format!("{} holds no row {number}", folder.display())).with_remedy(match rows {
        _ if number < rows => "its case is unfinished, or in another shard".to_owned(),
        _ => format!("the study's rows are 0 to {}", rows.saturating_sub(1)),
    })
}

fn merge(parts: &[PathBuf], out: Option<Folder>, output: &mut Output) -> std::result::Result<Answer, Failure> {
    let first = Folder(parts[0].clone());
    let (record, mut cases) = (first.record()?, BTreeMap::new());
    for part in parts.iter().cloned().map(Folder) {
        if !part.record()?.is_same_study(&record) {
            return Err(not_a_shard(&part.0, &first.0).into());
        }
        cases.extend(part.cases(&record)?);
    }
    check_whole(&cases, record.design.cases)?;
    let trial = reopen(&first, &record)?;
    if let Some(out) = &out {
        let journal = begin(out, &record, &first.map(&record)?, Shard::WHOLE, false)?;
        let held = out.cases(&record)?;
        cases.iter().filter(|(case, _)| !held.contains_key(case)).try_for_each(|(_, entries)| journal.add(entries))?;
    }
    conclude(&trial, out.as_ref().map(|out| (out, &record)), cases.into_values().flatten().collect(), output)
}

fn export(trial: &Trial, cases: &[u64], file: &Path, output: &mut Output) -> std::result::Result<Answer, Failure> {
    let extension = map_files::extension(file);
    if extension != "csv" && extension != "json" {
        return Err(Error::new("--export-cases", "the name must end in .csv or .json").into());
    }
    files::write(file, &trial.exported(cases, extension == "csv")?)?;
    map_files::announce(file, output)
}

/// This program's name, and a checksum that changes with the planners that are built into it.
fn program(own: OwnPlanners) -> (String, Option<u64>) {
    let path = std::env::current_exe().ok().filter(|_| !own.is_empty());
    let name = path.as_deref().and_then(Path::file_name).map(|name| name.to_string_lossy().into_owned());
    // The interpreter takes no such command.
    let name = name.filter(|name| !name.starts_with("python")).unwrap_or("defilade".into());
    (name, path.and_then(|path| std::fs::read(path).ok()).map(|bytes| xxhash_rust::xxh3::xxh3_64(&bytes)))
}

pub fn run(flags: Flags, own: OwnPlanners, output: &mut Output) -> std::result::Result<Answer, Failure> {
    let folder = flags.out.clone().map(Folder);
    if flags.merge.first().is_some_and(|first| TacticsFolder(first.clone()).holds_study()) {
        return tactics::merge(&flags.merge, flags.out.map(TacticsFolder), output);
    } else if !flags.merge.is_empty() {
        return merge(&flags.merge, folder, output);
    } else if !flags.civilians.is_empty() && flags.study != flags::Study::Crowd {
        return Err(Error::new("--civilians", "only the crowd study has any").with_remedy("add --study crowd").into());
    } else if !flags.tactics.is_empty() && flags.study != flags::Study::Tactics {
        return Err(Error::new("--tactics", "only the tactics study has any")
            .with_remedy("add --study tactics")
            .into());
    } else if flags.study == flags::Study::Crowd {
        return crowd::run(&flags, output);
    } else if flags.study == flags::Study::Forage {
        return forage::run(&flags, output);
    } else if flags.study == flags::Study::Tactics {
        return tactics::run(&flags, output);
    } else if let Some(out) = flags.out.clone().map(TacticsFolder).filter(TacticsFolder::holds_study) {
        return Err(Error::new(out.0.display(), "it holds a tactics study")
            .with_remedy("choose another folder")
            .into());
    }
    let route_files: Vec<RouteFile> =
        flags.routes.iter().map(|(_, path)| RouteFile::read(path)).collect::<Result<_>>()?;
    let from_files =
        flags.routes.iter().zip(&route_files).map(|((name, _), file)| (name.as_str(), file as &dyn Planner));
    let planners: Vec<(&str, &dyn Planner)> = own.iter().copied().chain(from_files).collect();
    let design = flags.design(&planners.iter().map(|&(name, _)| name).collect::<Vec<_>>())?;
    let (map, shard) = (flags.scale.open(&flags.map)?, flags.shard.unwrap_or(Shard::WHOLE));
    let trial = Trial { design, stage: build(&map)?, armoury: flags.weapons.armoury()?, own: planners };
    let cases: Vec<u64> = (0..trial.design.cases).filter(|&case| shard.holds(case)).collect();
    if let Some(file) = &flags.export_cases {
        return export(&trial, &cases, file, output);
    }
    // A fault in a file is told before the long part, not in the middle of it.
    route_files.iter().try_for_each(|file| trial.visit_cases(&cases, |case| file.plan(case).map(drop)))?;

    let (program, checksum) = program(own);
    let checksums: Vec<u64> = route_files.iter().map(|file| file.checksum).chain(checksum).collect();
    let command = flags.command(&program, &trial.design);
    let record = Record::new(trial.design.clone(), command, &map, flags.weapons.text()?, &checksums);
    let journal = folder.as_ref().map(|folder| begin(folder, &record, &map, shard, flags.restart)).transpose()?;
    let mut done = folder.as_ref().map(|folder| folder.cases(&record)).transpose()?.unwrap_or_default();
    done.retain(|&case, _| shard.holds(case));
    if !done.is_empty() {
        note(format_args!("{} of {} cases are already finished", done.len(), cases.len()));
    }
    let left: Vec<u64> = cases.into_iter().filter(|case| !done.contains_key(case)).collect();
    let mut entries = {
        let bar = progress(left.len() as u64, "cases");
        trial.run(&left, |case| journal.iter().try_for_each(|journal| journal.add(case)).map(|()| bar.inc(1)))?
    };
    entries.extend(done.into_values().flatten());
    if shard != Shard::WHOLE && folder.is_some() {
        note(MERGE_HINT);
    }
    conclude(&trial, folder.as_ref().filter(|_| shard == Shard::WHOLE).map(|folder| (folder, &record)), entries, output)
}
