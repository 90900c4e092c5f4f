//! `defilade trial --study crowd`.

use defilade_formats::{Error, Result};
use serde_json::json;

use super::Flags;
use super::cases::Job;
use crate::cli::Answer;
use crate::cli::flags::build;
use crate::cli::output::{Failure, Output, quoted_path};
use crate::cli::table::table;
use crate::experiments::crowd::{self, Crossing, Design};
use crate::experiments::store::{Record, plain_csv};
use crate::planning::Planner;

const PLANNERS: [Planner; 2] = [Planner::Quartz, Planner::Flat];
const MOST_RUNS: u64 = 1000;

fn planners(names: &[String]) -> Result<Vec<Planner>> {
    let is_named = |planner: Planner, name: &String| name.trim().eq_ignore_ascii_case(&planner.to_string());
    if let Some(name) = names.iter().find(|name| !PLANNERS.iter().any(|&planner| is_named(planner, name))) {
        return Err(Error::unknown("--planners", "planner of the crowd study", name, ["quartz", "flat"]));
    }
    Ok(PLANNERS.into_iter().filter(|&it| names.is_empty() || names.iter().any(|name| is_named(it, name))).collect())
}

fn command(flags: &Flags, counts: &[u32], planners: &[Planner]) -> String {
    let counts: Vec<String> = counts.iter().map(u32::to_string).collect();
    let planners: Vec<String> = planners.iter().map(Planner::to_string).collect();
    let scale = flags.scale.words();
    let (map, Flags { runs, seed, .. }) = (quoted_path(&flags.map), flags);
    format!(
        "defilade trial {map} --study crowd --civilians {} --planners {} --runs {runs} --seed {seed}{scale}",
        counts.join(","),
        planners.join(",")
    )
}

pub fn run(flags: &Flags, output: &mut Output) -> std::result::Result<Answer, Failure> {
    if let Some(flag) = flags.first_for_cases() {
        return Err(Error::new(flag, "the crowd study has no use for this").with_remedy("leave it out").into());
    } else if flags.runs > MOST_RUNS {
        return Err(Error::new("--runs", format!("the crowd study makes at most {MOST_RUNS}")).into());
    }
    let mut counts = if flags.civilians.is_empty() { crowd::USUAL_COUNTS.to_vec() } else { flags.civilians.clone() };
    counts.sort_unstable();
    counts.dedup();
    let (planners, map) = (planners(&flags.planners)?, flags.scale.open(&flags.map)?);
    let crossing = Crossing::of(map.clone(), build(&map)?)?;
    // A crowd that has no room is refused before the long part.
    crossing
        .scenario(counts[counts.len() - 1], planners[0])
        .map_err(|error| Error::new("--civilians", error.parts().1))?;
    let command = command(flags, &counts, &planners);
    let design = Design { civilians: counts, planners, runs: flags.runs, seed: flags.seed };
    let record = Record::new(design, command.clone(), &map, None, &[]);
    let job = Job::begin(flags, &record, &map)?;
    crossing.prepare(&record.design.planners);
    let rows = job.run(job.finished()?, |case| crossing.run(&record.design, case))?;
    let results = json!({ "version": 1, "command": command, "length_m": crossing.length_m, "rows": rows });
    let files = || {
        let report =
            crowd::html(&crossing, &format!("Runs of each: {}. Seed {}", flags.runs, flags.seed), &command, &rows);
        Ok(vec![plain_csv(&rows)?, results.to_string().into(), report.into()])
    };
    let heading = format!("a squad of ten runs {:.0} m; means over the runs", crossing.length_m);
    let text = || format!("{heading}\n\n{}", table(crowd::HEADER, 1, crowd::summary_rows(&rows)));
    job.conclude(files, |output| output.show(&results, text), output)
}
