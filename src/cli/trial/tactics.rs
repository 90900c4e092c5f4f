//! `defilade trial --study tactics`, and its replays.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::flags::{Flags, quoted};
use crate::cli::Answer;
use crate::cli::flags::build;
use crate::cli::output::{Failure, Output, note, progress, warn};
use crate::cli::table::{counted, table};
use crate::study::tactics::{self, Design, Drill, Folder, Record, Row, Study};
use crate::study::trial::Shard;
use crate::{Error, Recorder, Result};

fn command(flags: &Flags, design: &Design) -> String {
    let Design { cases, runs, seed, .. } = design;
    let names: Vec<&str> = design.tactics.iter().map(|it| it.name()).collect();
    let (map, names, weapon) = (quoted(&flags.map_word()), names.join(","), quoted(&design.weapon));
    let files = flags.weapons.weapons.iter().map(|file| format!(" --weapons={}", quoted(&file.display().to_string())));
    let more: String = files.chain([flags.scale.words()]).collect();
    format!(
        "defilade trial {map} --study tactics --tactics {names} --weapon={weapon} --cases {cases} --runs {runs} --seed {seed}{more}"
    )
}

fn reopen(folder: &Folder, record: &Record) -> Result<Study> {
    let map = folder.map(record)?;
    Ok(Study::new(record.design.clone(), map.clone(), build(&map)?))
}

fn conclude(
    (study, record): (&Study, &Record),
    folder: Option<&Folder>,
    cases: BTreeMap<u64, Vec<Row>>,
    output: &mut Output,
) -> std::result::Result<Answer, Failure> {
    let (design, count) = (&study.design, counted(cases.len() as u64, "case", "cases"));
    let rows: Vec<Row> = cases.into_values().flatten().collect();
    let saved = folder.map(|folder| folder.publish(study, record, &rows)).transpose();
    let heading =
        format!("{}: {count} × {}, seed {}", study.stage.level.name, counted(design.runs, "run", "runs"), design.seed);
    let text = || format!("{heading}\n\n{}", table(tactics::HEADER, 1, tactics::summary_rows(design, &rows)));
    let shown = output.show(&record.results(&rows), text);
    super::finish(saved.map(drop), shown, folder.map(|folder| folder.0.as_path()), output)
}

pub fn merge(parts: &[PathBuf], out: Option<Folder>, output: &mut Output) -> std::result::Result<Answer, Failure> {
    let first = Folder(parts[0].clone());
    let (record, mut cases) = (first.record()?, BTreeMap::new());
    for part in parts.iter().cloned().map(Folder) {
        if !part.holds_study() || part.record()?.fingerprint != record.fingerprint {
            return Err(super::not_a_shard(&part.0, &first.0).into());
        }
        cases.extend(part.cases(&record));
    }
    super::check_whole(&cases, record.design.cases)?;
    let study = reopen(&first, &record)?;
    if let Some(out) = &out {
        out.begin(&record, &study.map)?;
        cases.iter().try_for_each(|(&case, rows)| out.add(&record, case, rows))?;
    }
    conclude((&study, &record), out.as_ref(), cases, output)
}

pub fn run(flags: &Flags, output: &mut Output) -> std::result::Result<Answer, Failure> {
    if let Some(flag) = flags.first_for_planners() {
        return Err(Error::new(flag, "the tactics study has no use for this").with_remedy("leave it out").into());
    }
    let tactics = Drill::ALL.into_iter().filter(|it| flags.tactics.is_empty() || flags.tactics.contains(it)).collect();
    let weapon = flags.weapons.armoury()?.get(&flags.weapon, "--weapon")?;
    if weapon.damage == 0.0 {
        return Err(
            Error::new("--weapon", format!("`{}` does no harm, so no fight can be won with it", weapon.name)).into()
        );
    }
    let weapon = weapon.name.to_string();
    let design = Design {
        cases: flags.cases,
        runs: flags.runs,
        seed: flags.seed,
        tactics,
        weapon,
        weapons: flags.weapons.text()?,
    };
    let (map, shard, folder) =
        (flags.scale.open(&flags.map)?, flags.shard.unwrap_or(Shard::WHOLE), flags.out.clone().map(Folder));
    let study = Study::new(design, map.clone(), build(&map)?);
    let record = study.record(command(flags, &study.design));
    study.scenario(0, study.design.tactics[0], false)?;
    folder.iter().try_for_each(|folder| folder.begin(&record, &map))?;
    let mut done = folder.as_ref().filter(|_| !flags.restart).map(|folder| folder.cases(&record)).unwrap_or_default();
    done.retain(|&case, _| shard.holds(case));
    let left: Vec<u64> = (0..flags.cases).filter(|case| shard.holds(*case) && !done.contains_key(case)).collect();
    if !done.is_empty() {
        note(format_args!("{} of {} cases are already finished", done.len(), done.len() + left.len()));
    }
    let bar = progress(left.len() as u64, "cases");
    let run_case = |&case: &u64| {
        let rows = study.run(case).inspect(|_| bar.inc(1))?;
        folder.iter().try_for_each(|folder| folder.add(&record, case, &rows)).map(|()| (case, rows))
    };
    done.extend(left.iter().par_bridge().map(run_case).collect::<Result<Vec<_>>>()?);
    drop(bar);
    if shard != Shard::WHOLE && folder.is_some() {
        note(super::MERGE_HINT);
    }
    conclude((&study, &record), folder.as_ref().filter(|_| shard == Shard::WHOLE), done, output)
}

/// Plays a run again, into a recording at `path`.
pub fn record_run(folder: &Folder, number: u64, run: u64, is_baseline: bool, path: &Path) -> Result<()> {
    let record = folder.record()?;
    let (design, count) = (&record.design, record.design.tactics.len() as u64);
    let rows =
        folder.case(&record, number / count).ok_or_else(|| super::no_row(&folder.0, number, design.cases * count))?;
    let row = &rows[(number % count) as usize];
    if run >= row.runs {
        return Err(Error::new("--run", format!("the runs of row {number} are 0 to {}", row.runs.saturating_sub(1))));
    }
    let study = reopen(folder, &record)?;
    let mut recorder =
        Recorder::start(&study.scenario(row.case, row.tactic, is_baseline)?, study.seed_of(row.case, run), path)?;
    while recorder.simulation().outcome().is_none() {
        recorder.step()?;
    }
    if tactics::is_won(&recorder.finish()?)
        != if is_baseline { &row.baseline_won_runs } else { &row.won_runs }.contains(&run)
    {
        warn(super::ENDS_OTHERWISE);
    }
    Ok(())
}
