//! The report of a study of routes.

mod plans;
pub mod text;
mod thesis;

use defilade_formats::Result;
use defilade_formats::error::printable;
use maud::{Markup, html};

use super::results::{Calibration, forecast_rows};
use super::{Design, Entry, Measure, RouteStudy, Row, StudyKind, TrialResults, p_text};
use crate::experiments::report::chart::{Axis, Estimate, Series, chart};
use crate::experiments::report::page;

/// A cloud of more points than this is thinned evenly.
const MAX_POINTS: usize = 2000;

type Value = fn(&Row) -> Option<f64>;

/// For each planner, the mean of a value under some conditions, each at its place on the axis.
fn by_planner(design: &Design, results: &TrialResults, at: &[(f64, Option<usize>)], value: Value) -> Vec<Series> {
    let series = design.planners.iter().enumerate().map(|(colour, name)| {
        let point = |&(x, condition): &(f64, Option<usize>)| {
            Estimate::of(x, &results.arm((condition?, name)).filter_map(value).collect::<Vec<_>>())
        };
        Series { name: name.clone(), colour, points: at.iter().filter_map(point).collect() }
    });
    series.collect()
}

fn number(value: Option<f64>, digits: usize) -> String {
    value.map_or("–".to_owned(), |value| format!("{value:.digits$}"))
}

fn span(interval: Option<[f64; 2]>) -> String {
    interval.map_or("–".to_owned(), |[low, high]| format!("{low:.3} to {high:.3}"))
}

fn tables(results: &TrialResults, condition: usize) -> Markup {
    let summary = results.summary.iter().filter(|it| it.condition == condition).map(|it| {
        let [in_game, forecast, out_game] =
            [it.in_game, Some(it.forecast), Some(it.out_game)].map(|chance| number(chance, 3));
        let [length_m, time_s] = [Some(it.length_m), it.mean_time_s].map(|value| number(value, 1));
        [
            it.planner.clone(),
            in_game,
            span(it.in_game_interval),
            forecast,
            out_game,
            length_m,
            time_s,
            it.stuck.to_string(),
        ]
    });
    let tests = results.comparisons.iter().filter(|it| it.condition == condition).map(|it| {
        let (measure, change) =
            (if it.measure == Measure::InGame { "in game" } else { "out of game" }, format!("{:+.3}", it.difference));
        [
            measure.to_owned(),
            format!("{} → {}", it.a, it.b),
            change,
            span(it.interval),
            number(it.effect_size, 2),
            p_text(it.p),
        ]
    });
    let header = [
        "planner",
        "hit in game",
        "95% interval",
        "forecast",
        "out of game",
        "length, m",
        "time if unhit, s",
        "stuck (as hit)",
    ];
    html! {
        (page::table(header, 1, summary))
        (page::table(["measure", "pair", "change", "95% interval", "effect size", "p"], 2, tests))
    }
}

fn headline(design: &Design, results: &TrialResults) -> Markup {
    let values: [Value; 3] = [|row| Measure::InGame.of(row), |row| Some(row.forecast), |row| Some(row.out_game)];
    let mut hits = by_planner(design, results, &[], values[0]);
    for (x, value) in [0.0, 1.0, 2.0].into_iter().zip(values) {
        let more = by_planner(design, results, &[(x, Some(0))], value);
        hits.iter_mut().zip(more).for_each(|(series, more)| series.points.extend(more.points));
    }
    let times = by_planner(design, results, &[(0.0, Some(0))], |row| Some(row.forecast_time_s));
    page::figures([
        chart("Chance of being hit", Axis::Groups(&["in game", "forecast", "out of game"]), "mean over cases", &hits),
        chart("Time to the goal", Axis::Groups(&["if never hit"]), "mean over cases, s", &times),
    ])
}

fn calibration(results: &TrialResults) -> Markup {
    let Calibration { routes, forecast_error, out_game_error, noise, all_routes, .. } = results.calibration;
    let [all_forecast_error, all_out_game_error] =
        [results.calibration.all_forecast_error, results.calibration.all_out_game_error].map(|error| number(error, 3));
    let rows: Vec<(&Row, f64)> =
        forecast_rows(&results.conditions, &results.rows).filter(|(row, hit)| row.out_game + hit > 0.0).collect();
    let cloud = |title: &str, label, value: fn(&Row) -> f64| {
        let points = rows.iter().step_by(rows.len().div_ceil(MAX_POINTS).max(1)).map(|&(row, y)| Estimate {
            x: value(row),
            y,
            interval: None,
        });
        chart(
            title,
            Axis::Agreement(label),
            "share of runs hit",
            &[Series { name: String::new(), colour: 6, points: points.collect() }],
        )
    };
    let [forecast_error, out_game_error, noise] = [forecast_error, out_game_error, noise].map(|error| number(error, 3));
    html! {
        h2 { "Predictions against the game" }
        p {
            "On the " (routes) " routes that were hit in more than 5% and fewer than 95% of their runs, the forecast is off by "
            b { (forecast_error) } " on average and the thesis's checkpoint total by " b { (out_game_error) } ". "
            "With this many runs, a perfect prediction would be off by about " (noise) ". "
            "Over all " (all_routes) " routes the two errors are " (all_forecast_error) " and " (all_out_game_error) ". "
            "Each dot is a route."
        }
        (page::figures([
            cloud("Forecast", "forecast", |row| row.forecast),
            cloud("Checkpoint total", "out of game", |row| row.out_game),
        ]))
    }
}

pub fn html(study: &RouteStudy, command: &str, entries: &[Entry], results: &TrialResults) -> Result<Vec<u8>> {
    let design = &study.design;
    let first = &design.conditions[0];
    let body = html! {
        h2 { (printable(&first.text())) }
        (headline(design, results))
        (tables(results, 0))
        p.note {
            "Bars and intervals are 95% Student's t intervals over cases. p is a two-sided paired t-test over cases, not "
            "corrected for the number of pairs. The effect size is Cohen's d" sub { "z" }
            ": the mean change over its standard deviation."
        }
        (calibration(results))
        h2 { "Routes" }
        p {
            "The cases in which the planners' forecasts differ most. To watch a run: "
            code { "defilade replay FOLDER --row ROW --run RUN" } "."
        }
        (plans::plans(study, entries)?)
        @if design.study == StudyKind::Thesis {
            (thesis::sections(design, results))
            h2 { "Every other condition" }
        }
        @for (index, condition) in design.conditions.iter().enumerate().skip(1) {
            details { summary { (printable(&condition.text())) } (tables(results, index)) }
        }
    };
    let size = format!("Cases: {}. Runs of each: {}. Seed {}", design.cases, first.runs, design.seed);
    Ok(page::page(&format!("Routes on {}", study.stage.level.name), &size, command, body))
}
