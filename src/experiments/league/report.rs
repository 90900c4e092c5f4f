//! A league's tables, for a terminal and as a page.

use maud::html;

use super::standings::Standings;
use super::{Design, Row};
use crate::experiments::report::chart::{Axis, Estimate, Series, chart};
use crate::experiments::report::page;
use crate::experiments::routes::p_text;
use crate::export::table::{counted, table, text_cell};

const RATING_HEADER: [&str; 3] = ["entrant", "rating", "95% interval"];
const PAIR_HEADER: [&str; 6] = ["entrant", "against", "wins", "losses", "draws", "of them timeouts"];
const WORTH_HEADER: [&str; 5] = ["left out", "map", "score with it", "95% interval", "p"];
pub const MATCH_HEADER: [&str; 8] = ["row", "map", "first", "second", "winner", "seed", "time_s", "is_timeout"];
/// The page lists this many matches at most.
const MAX_LISTED: usize = 1000;

fn span(interval: Option<[f64; 2]>, digits: usize) -> String {
    interval.map_or("-".to_owned(), |[low, high]| format!("{low:.digits$} to {high:.digits$}"))
}

fn rating_rows(standings: &Standings) -> impl Iterator<Item = [String; 3]> {
    standings.ratings.iter().map(|it| [it.name.clone(), format!("{:.0}", it.rating), span(it.interval_95, 0)])
}

fn pair_rows(standings: &Standings) -> impl Iterator<Item = [String; 6]> {
    standings.pairs.iter().map(|it| {
        let [wins, losses, draws, timeouts] =
            [it.wins, it.losses, it.draws, it.timeouts].map(|count| count.to_string());
        [it.a.clone(), it.b.clone(), wins, losses, draws, timeouts]
    })
}

fn worth_rows(standings: &Standings) -> impl Iterator<Item = [String; 5]> {
    standings.ablation.iter().map(|it| {
        let map = it.map.clone().unwrap_or_else(|| "all".to_owned());
        [it.tactic.clone(), map, format!("{:.3}", it.score), span(it.interval_95, 3), p_text(it.p)]
    })
}

fn match_cells(row: &Row, text: fn(&str) -> String) -> [String; 8] {
    let [map, first, second, winner] =
        [&row.map, &row.first, &row.second, row.winner.as_deref().unwrap_or("")].map(text);
    [
        row.row.to_string(),
        map,
        first,
        second,
        winner,
        row.seed.to_string(),
        format!("{:.2}", row.time_s),
        row.is_timeout.to_string(),
    ]
}

pub fn csv_line(row: &Row) -> Vec<String> {
    match_cells(row, text_cell).into()
}

fn size(design: &Design, rows: &[Row]) -> String {
    format!(
        "{} on {}",
        counted(rows.len() as u64, "match", "matches"),
        counted(design.maps.len() as u64, "map", "maps")
    )
}

pub fn text(design: &Design, standings: &Standings, rows: &[Row]) -> String {
    let mut parts = vec![size(design, rows)];
    if !standings.pairs.is_empty() {
        parts.extend([table(RATING_HEADER, 1, rating_rows(standings)), table(PAIR_HEADER, 2, pair_rows(standings))]);
    }
    parts.extend((!standings.ablation.is_empty()).then(|| table(WORTH_HEADER, 2, worth_rows(standings))));
    parts.iter().map(|part| part.trim_end()).collect::<Vec<_>>().join("\n\n")
}

pub fn html(design: &Design, command: &str, rows: &[Row]) -> Vec<u8> {
    let standings = Standings::of(design, rows);
    let names: Vec<&str> = standings.ratings.iter().map(|it| it.name.as_str()).collect();
    let points = (0..).zip(&standings.ratings).map(|(x, it)| Estimate {
        x: f64::from(x),
        y: it.rating,
        interval: it.interval_95,
    });
    let series = [Series { name: "rating".to_owned(), colour: 2, points: points.collect() }];
    let body = html! {
        p { "Each pair plays every seed on every map twice, with the sides swapped. A match that nobody wins in time is a draw." }
        @if !standings.pairs.is_empty() {
            (page::figures([chart("Ratings", Axis::Groups(&names), "Elo points", &series)]))
            (page::table(RATING_HEADER, 1, rating_rows(&standings)))
            p.note { "A lead of 200 points means about 76% of the points. Intervals are from a bootstrap over maps and seeds." }
            h2 { "Pairs" }
            (page::table(PAIR_HEADER, 2, pair_rows(&standings)))
        }
        @if !standings.ablation.is_empty() {
            h2 { "Ablation" }
            p { "The first entrant's share of the points against itself without one tactic. A tactic of no worth gives 0.5." }
            (page::table(WORTH_HEADER, 2, worth_rows(&standings)))
        }
        h2 { "Matches" }
        p { "To watch one: " code { "defilade replay FOLDER --row ROW" } ", unless an outside program plays in it. All are in " code { "matches.csv" } "." }
        (page::table(MATCH_HEADER, 5, rows.iter().take(MAX_LISTED).map(|row| match_cells(row, str::to_owned))))
    };
    page::page("League", &size(design, rows), command, body)
}
