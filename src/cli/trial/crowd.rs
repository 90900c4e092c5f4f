//! `defilade trial --study crowd`.

use rayon::prelude::*;
use serde_json::json;

use super::flags::{Flags, quoted};
use crate::cli::Answer;
use crate::cli::flags::build;
use crate::cli::output::{Failure, Output, progress};
use crate::cli::table::table;
use crate::study::crowd::{self, Crossing, Row};
use crate::study::sheets::Sheets;
use crate::{Error, Planner, Result};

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
    let (map, Flags { runs, seed, .. }) = (quoted(&flags.map_word()), flags);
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
    let sheets =
        flags.out.as_deref().map(|folder| Sheets { folder, study: "crowd", columns: "civilians,planner,seed," });
    sheets.iter().try_for_each(Sheets::claim)?;
    crossing.prepare(&planners);
    let (command, mut rows, mut saved) = (command(flags, &counts, &planners), Vec::new(), Ok(()));
    // Earlier results give way only to whole ones.
    let saves_parts = !sheets.iter().any(Sheets::holds_results);
    let crossings = (counts.len() * planners.len()) as u64 * flags.runs;
    let results =
        |rows: &[Row]| json!({ "version": 1, "command": command, "length_m": crossing.length_m, "rows": rows });
    let bar = progress(crossings, "crossings");
    for (&civilians, &planner) in counts.iter().flat_map(|count| planners.iter().map(move |planner| (count, planner))) {
        let scenario = crossing.scenario(civilians, planner)?;
        let runs = (0..flags.runs)
            .into_par_iter()
            .map(|run| crowd::cross(&scenario, civilians, planner, flags.seed.wrapping_add(run)));
        rows.extend(runs.inspect(|_| bar.inc(1)).collect::<Vec<_>>());
        if let Some(sheets) = sheets.as_ref().filter(|_| saves_parts || rows.len() as u64 == crossings) {
            let terms = format!("Runs of each: {}. Seed {}", flags.runs, flags.seed);
            saved = sheets.save(&rows, &results(&rows), crowd::html(&crossing, &terms, &command, &rows));
        }
    }
    drop(bar);
    let heading = format!("a squad of ten runs {:.0} m; means over the runs", crossing.length_m);
    let text = || format!("{heading}\n\n{}", table(crowd::HEADER, 1, crowd::summary_rows(&rows)));
    let shown = output.show(&results(&rows), text);
    super::finish(saved, shown, flags.out.as_deref(), output)
}
