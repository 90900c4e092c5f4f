//! Plan views of the cases in which the choice of route matters most.

use defilade_formats::Result;

use crate::experiments::report::page;
use crate::experiments::report::plan::{self, Plan};
use crate::experiments::routes::case_runner::Heat;
use crate::experiments::routes::{Entry, Trial};
use crate::experiments::store::Design as _;

const MOST_SHOWN: usize = 4;

fn plan(trial: &Trial, entries: &[Entry]) -> Result<String> {
    let (first, mut caption) = (&entries[0].row, String::new());
    let mut plan =
        Plan { marks: vec![(first.start, "start", "#111"), (first.goal, "goal", "#111")], ..Plan::default() };
    plan.marks.extend(first.enemies.iter().map(|&feet| (feet, "enemy", "#b00020")));
    for (index, Entry { row, steps }) in entries.iter().enumerate() {
        plan.lines.push((Heat::new(trial, row, steps)?.route.points().collect(), index));
        let name =
            format!("{}: {} of {} hit, {:.0} m (row {})", row.planner, row.hits, row.runs, row.length_m, row.row);
        caption += &page::key(index, &name);
    }
    Ok(plan.figure(&trial.stage, &format!("Case {}", first.case), &caption))
}

/// Under the study's first condition.
pub fn plans(trial: &Trial, entries: &[Entry]) -> Result<String> {
    let design = &trial.design;
    let mut cases: Vec<&[Entry]> =
        entries.chunks(design.rows_a_case() as usize).map(|case| &case[..design.planners.len()]).collect();
    let gap = |case: &[Entry]| {
        let forecasts = || case.iter().map(|entry| entry.row.forecast);
        forecasts().fold(0.0, f64::max) - forecasts().fold(1.0, f64::min)
    };
    cases.sort_by(|a, b| gap(b).total_cmp(&gap(a)));
    let shown = cases.iter().take(MOST_SHOWN).map(|case| plan(trial, case)).collect::<Result<Vec<_>>>()?;
    Ok(plan::ground(&trial.stage) + &page::figures(shown))
}
