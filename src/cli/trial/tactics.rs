//! `defilade trial --study tactics`, and its replays.

use defilade_formats::files::Destination;
use defilade_formats::{Error, Result};

use super::cases::{Job, merged, stored_row};
use super::{Flags, StoredRun};
use crate::cli::Answer;
use crate::cli::flags::build;
use crate::cli::output::{Failure, Output, quoted, quoted_path};
use crate::cli::table::{counted, table};
use crate::experiments::store::{Folder, Record};
use crate::experiments::tactics::{self, Design, Drill, Row, Study};
use crate::planning::MapSource;
use crate::replay::Recorder;

fn command(flags: &Flags, design: &Design) -> String {
    let Design { cases, runs, seed, .. } = design;
    let names: Vec<&str> = design.tactics.iter().map(|it| it.name()).collect();
    let (map, names, weapon) = (quoted_path(&flags.map), names.join(","), quoted(&design.weapon));
    let files = flags.weapons.weapons.iter().map(|file| format!(" --weapons={}", quoted_path(file)));
    let more: String = files.chain([flags.scale.words()]).collect();
    format!(
        "defilade trial {map} --study tactics --tactics {names} --briefing {} --weapon={weapon} --cases {cases} --runs {runs} --seed {seed}{more}",
        design.briefing.name()
    )
}

fn open(design: &Design, map: &MapSource) -> Result<Study> {
    Ok(Study::new(design.clone(), map.clone(), build(map)?))
}

fn conclude(
    job: Job<Design>,
    study: &Study,
    command: &str,
    rows: &[Row],
    output: &mut Output,
) -> std::result::Result<Answer, Failure> {
    let design = &study.design;
    let cases = counted((rows.len() / design.tactics.len()) as u64, "case", "cases");
    let (map, runs) = (&study.stage.level.name, counted(design.runs, "run", "runs"));
    let heading = format!("{map}: {cases} × {runs}, seed {}; {}", design.seed, design.briefing.text());
    let text = || format!("{heading}\n\n{}", table(tactics::HEADER, 1, tactics::summary_rows(design, rows)));
    job.conclude(
        || study.result_files(command, rows),
        |output| output.show(&study.results(command, rows), text),
        output,
    )
}

pub fn merge(flags: &Flags, output: &mut Output) -> std::result::Result<Answer, Failure> {
    let (record, map, cases) = merged::<Design>(&flags.merge)?;
    let study = open(&record.design, &map)?;
    let job = Job::begin(flags, &record, &map)?;
    let rows = job.adopt(cases)?;
    conclude(job, &study, &record.command, &rows, output)
}

pub fn run(flags: &Flags, output: &mut Output) -> std::result::Result<Answer, Failure> {
    if let Some(flag) = flags.first_for_planners() {
        return Err(Error::new(flag, "the tactics study has no use for this").with_remedy("leave it out").into());
    }
    let weapon = flags.weapons.armoury()?.get(&flags.weapon, "--weapon")?;
    if weapon.damage == 0.0 {
        return Err(
            Error::new("--weapon", format!("`{}` does no harm, so no fight can be won with it", weapon.name)).into()
        );
    }
    let design = Design {
        cases: flags.cases,
        runs: flags.runs,
        seed: flags.seed,
        tactics: Drill::ALL.into_iter().filter(|it| flags.tactics.is_empty() || flags.tactics.contains(it)).collect(),
        briefing: flags.briefing.unwrap_or_default(),
        weapon: weapon.name.to_string(),
        weapons: flags.weapons.text()?,
    };
    let map = flags.scale.open(&flags.map)?;
    let study = open(&design, &map)?;
    study.scenario(0, design.tactics[0], false)?;
    let record = Record::new(design, command(flags, &study.design), &map, None, &[]);
    let job = Job::begin(flags, &record, &map)?;
    let rows = job.run(job.finished()?, |case| study.run(case))?;
    conclude(job, &study, &record.command, &rows, output)
}

/// Tells whether the run ends as it did in the study.
pub fn record_run(stored: &StoredRun, destination: &Destination) -> Result<bool> {
    let folder = Folder(stored.folder.to_owned());
    let record = folder.record::<Design>()?;
    let row = stored_row(stored.folder, &record, stored.row)?;
    let run = stored.checked_run(0, row.runs)?;
    let study = open(&record.design, &folder.map(&record)?)?;
    let scenario = study.scenario(row.case, row.tactic, stored.is_baseline)?;
    let mut recorder = Recorder::start_at(&scenario, study.seed_of(row.case, run), destination)?;
    while recorder.simulation().outcome().is_none() {
        recorder.step()?;
    }
    let won_runs = if stored.is_baseline { &row.baseline_won_runs } else { &row.won_runs };
    Ok(tactics::is_won(&recorder.finish()?) == won_runs.contains(&run))
}
