//! PlanView views of the cases in which the choice of route matters most.

use defilade_formats::Result;
use maud::{Markup, html};

use crate::experiments::report::page;
use crate::experiments::report::plan_view::{self, PlanView};
use crate::experiments::routes::case_runner::CaseRunner;
use crate::experiments::routes::{Entry, RouteStudy};
use crate::experiments::store::Design as _;

const MAX_SHOWN: usize = 4;

fn plan(trial: &RouteStudy, entries: &[Entry]) -> Result<Markup> {
    let (first, mut caption) = (&entries[0].row, Vec::new());
    let mut plan =
        PlanView { marks: vec![(first.start, "start", "#111"), (first.goal, "goal", "#111")], ..PlanView::default() };
    plan.marks.extend(first.enemies.iter().map(|&feet| (feet, "enemy", "#b00020")));
    for (index, Entry { row, steps }) in entries.iter().enumerate() {
        plan.lines.push((CaseRunner::new(trial, row, steps)?.route.points().collect(), index));
        let name =
            format!("{}: {} of {} hit, {:.0} m (row {})", row.planner, row.hits, row.runs, row.length_m, row.row);
        caption.push(page::key(index, &name));
    }
    Ok(plan.figure(&trial.stage, &format!("Case {}", first.case), html! { @for key in caption { (key) } }))
}

/// Under the study's first condition.
pub fn plans(trial: &RouteStudy, entries: &[Entry]) -> Result<Markup> {
    let design = &trial.design;
    let mut cases: Vec<&[Entry]> =
        entries.chunks(design.rows_a_case() as usize).map(|case| &case[..design.planners.len()]).collect();
    let gap = |case: &[Entry]| {
        let forecasts = || case.iter().map(|entry| entry.row.forecast);
        forecasts().fold(0.0, f64::max) - forecasts().fold(1.0, f64::min)
    };
    cases.sort_by(|a, b| gap(b).total_cmp(&gap(a)));
    let shown = cases.iter().take(MAX_SHOWN).map(|case| plan(trial, case)).collect::<Result<Vec<_>>>()?;
    Ok(html! { (plan_view::ground(&trial.stage)) (page::figures(shown)) })
}
