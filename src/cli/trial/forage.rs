//! `defilade trial --study forage`.

use defilade_formats::{Error, Result};
use rayon::prelude::*;
use serde_json::json;

use super::Flags;
use super::cases::Job;
use crate::cli::Answer;
use crate::cli::flags::build;
use crate::cli::output::{Failure, Output, quoted_path};
use crate::cli::table::table;
use crate::experiments::cancel;
use crate::experiments::forage::{self, Design, Forager, RayMap};
use crate::experiments::store::{Record, plain_csv};
use crate::scenario::Scenario;

const MOST_RUNS: u64 = 10_000;

/// A PNG file for each forager.
fn draw_maps(scenario: &Scenario, seed: u64) -> Result<Vec<Vec<u8>>> {
    let draw = |&(name, agent): &(&str, Forager)| {
        let mut map = RayMap::blank(&scenario.stage);
        forage::forage(scenario, agent, seed, Some(&mut map));
        map.png().map_err(|error| Error::new(format!("{name}.png"), error))
    };
    Forager::ALL.par_iter().map(draw).collect()
}

pub fn run(flags: &Flags, output: &mut Output) -> std::result::Result<Answer, Failure> {
    let Flags { runs, seed, .. } = *flags;
    if let Some(flag) = flags.first_for_cases().or(flags.first_for_planners()) {
        return Err(Error::new(flag, "the forage study has no use for this").with_remedy("leave it out").into());
    } else if runs > MOST_RUNS {
        return Err(Error::new("--runs", format!("the forage study makes at most {MOST_RUNS}")).into());
    }
    let map = flags.scale.open(&flags.map)?;
    let stage = build(&map)?;
    let first = forage::scenario(&map, &stage, seed)?;
    let scale = flags.scale.words();
    let command =
        format!("defilade trial {} --study forage --runs {runs} --seed {seed}{scale}", quoted_path(&flags.map));
    let record = Record::new(Design { runs, seed }, command.clone(), &map, None, &[]);
    let job = Job::begin(flags, &record, &map)?;
    let rows = job.run(job.finished()?, |case| {
        let seed = seed.wrapping_add(case);
        let scenario = forage::scenario(&map, &stage, seed)?;
        Forager::ALL
            .iter()
            .map(|&(_, agent)| cancel::check().map(|()| forage::forage(&scenario, agent, seed, None)))
            .collect()
    })?;
    let results = json!({ "version": 1, "command": command, "agents": forage::summaries(&rows), "rows": rows });
    let files = || {
        let report = forage::html(&stage.level.name, &format!("Runs of each: {runs}. Seed {seed}"), &command, &rows);
        Ok([vec![plain_csv(&rows)?, results.to_string().into(), report.into()], draw_maps(&first, seed)?].concat())
    };
    let heading = format!("100 items and 500 s on {}; means over {runs} seeds", stage.level.name);
    let text = || format!("{heading}\n\n{}\n\n{}", table(forage::HEADER, 1, forage::summary_rows(&rows)), forage::KEY);
    job.conclude(files, |output| output.show(&results, text), output)
}
