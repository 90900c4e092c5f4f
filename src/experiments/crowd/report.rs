//! The crowd study's table and plots.

use defilade_formats::document::point_text;
use maud::{Markup, html};

use super::{CrowdStudy, Row};
use crate::experiments::mean;
use crate::experiments::report::chart::{Axis, Estimate, Series, chart};
use crate::experiments::report::page;
use crate::planning::Planner;

const PAPERS_MOST: u32 = 228;
pub const HEADER: [&str; 9] =
    ["planner", "civilians", "arrived", "arrival s", "squad steps", "crowd steps/s", "crowd m/s", "tick ms", "p99 ms"];

type Value = fn(&Row) -> Option<f64>;

/// Rows come by count, and within one by planner.
fn groups(rows: &[Row]) -> impl Iterator<Item = &[Row]> {
    rows.chunk_by(|a, b| (a.civilians, a.planner) == (b.civilians, b.planner))
}

/// The means over the runs, under [`HEADER`].
pub fn summary_rows(rows: &[Row]) -> impl Iterator<Item = [String; 9]> {
    groups(rows).map(|runs| {
        let shown = |digits: usize, value: Value| {
            mean(runs.iter().filter_map(value)).map_or("-".to_owned(), |mean| format!("{mean:.digits$}"))
        };
        [
            runs[0].planner.to_string(),
            runs[0].civilians.to_string(),
            format!("{} of {}", runs.iter().filter_map(|row| row.arrival_s).count(), runs.len()),
            shown(1, |row| row.arrival_s),
            shown(0, |row| Some(row.squad_steps as f64)),
            shown(0, |row| Some(row.civilian_steps_per_s)),
            shown(2, |row| (row.civilians > 0).then_some(row.civilian_speed_mps)),
            shown(2, |row| Some(row.tick_ms_mean)),
            shown(2, |row| Some(row.tick_ms_p99)),
        ]
    })
}

fn plots(rows: &[Row]) -> Markup {
    let measures: [(&str, &str, Value); 6] = [
        ("The squad's arrival", "seconds", |row| row.arrival_s),
        ("The squad's planning", "thousands of search steps", |row| Some(row.squad_steps as f64 / 1000.0)),
        ("The civilians' planning", "thousands of steps a second", |row| Some(row.civilian_steps_per_s / 1000.0)),
        ("The civilians' speed", "mean, m/s", |row| (row.civilians > 0).then_some(row.civilian_speed_mps)),
        ("Tick time", "mean, ms", |row| Some(row.tick_ms_mean)),
        ("The slowest ticks", "99th percentile, ms", |row| Some(row.tick_ms_p99)),
    ];
    page::figures(measures.map(|(title, label, value)| {
        let series = [(Planner::Quartz, 2), (Planner::Flat, 0)].map(|(planner, colour)| {
            let point = |runs: &[Row]| {
                Estimate::of(runs[0].civilians.into(), &runs.iter().filter_map(value).collect::<Vec<_>>())
            };
            let points = groups(rows).filter(|runs| runs[0].planner == planner).filter_map(point).collect();
            Series { name: planner.to_string(), colour, points }
        });
        let shown: Vec<Series> = series.into_iter().filter(|series| !series.points.is_empty()).collect();
        chart(title, Axis::Scale("civilians"), label, &shown)
    }))
}

pub fn html(study: &CrowdStudy, command: &str, rows: &[Row]) -> Vec<u8> {
    let [start, goal] = study.ends.map(|end| point_text(end.feet));
    let few = &rows[..rows.partition_point(|row| row.civilians <= PAPERS_MOST)];
    let has_few = few.len() < rows.len() && few.first().map(|row| row.civilians) != few.last().map(|row| row.civilians);
    let body = html! {
        p {
            "Ten soldiers run " (study.length_m.round()) " m, from " (start) " to " (goal) ", among civilians who run errands. "
            "All plan with Quartz's regions, or all with flat A* over the visibility graph. "
            "A step is one edge that a search examines. Civilians share a budget of steps in each tick and wait their turn "
            "for a route, so a planner that costs too much shows in their speed."
        }
        @if has_few {
            h2 { "Up to the paper's " (PAPERS_MOST) " civilians" }
            (plots(few))
        }
        h2 { "Every crowd" }
        (plots(rows))
        (page::table(HEADER, 1, summary_rows(rows)))
        p.note {
            "Bars are 95% Student's t intervals over the runs. Tick times are by the clock, and are steadiest with "
            code { "--threads 1" } "; all else is the same on every run of this command."
        }
    };
    let size = format!("Runs of each: {}. Seed {}", study.design.runs, study.design.seed);
    page::page(&format!("A squad among crowds on {}", study.stage.level.name), &size, command, body)
}
