//! The forage study's means, table and page.

use maud::html;
use serde::Serialize;

use super::{ForageStudy, Forager, Row};
use crate::experiments::mean;
use crate::experiments::report::chart::{Axis, Estimate, Series, chart};
use crate::experiments::report::page;
use crate::experiments::statistics::{interval, paired_p};

pub const HEADER: [&str; 6] = ["agent", "items", "95% interval", "p against wall", "walked m", "squares"];
pub const KEY: &str = "random and wall are the paper's agents. nearest follows walls and takes the nearest item; trail then goes back \
                       to where it left the wall;\nrestless leaves a wall that it has been along. squares are those of 2 m that were entered.";

#[derive(Debug, Serialize)]
pub struct Summary {
    agent: Forager,
    mean_items: f64,
    interval_95: Option<[f64; 2]>,
    /// A paired t-test over the seeds.
    p_against_wall: f64,
    mean_walked_m: f64,
    mean_squares: f64,
}

fn values(rows: &[Row], agent: Forager, value: fn(&Row) -> f64) -> Vec<f64> {
    rows.iter().filter(|row| row.agent == agent).map(value).collect()
}

pub fn summaries(rows: &[Row]) -> [Summary; Forager::ALL.len()] {
    let items = |agent| values(rows, agent, |row| row.items as f64);
    Forager::ALL.map(|(_, agent)| {
        let gains: Vec<f64> = items(agent).iter().zip(items(Forager::Wall)).map(|(own, wall)| own - wall).collect();
        Summary {
            agent,
            mean_items: mean(items(agent)).unwrap_or(0.0),
            interval_95: interval(&items(agent)),
            p_against_wall: paired_p(&gains),
            mean_walked_m: mean(values(rows, agent, |row| row.walked_m)).unwrap_or(0.0),
            mean_squares: mean(values(rows, agent, |row| row.squares as f64)).unwrap_or(0.0),
        }
    })
}

pub fn summary_rows(rows: &[Row]) -> [[String; 6]; Forager::ALL.len()] {
    summaries(rows).map(|it| {
        [
            it.agent.name().to_owned(),
            format!("{:.1}", it.mean_items),
            it.interval_95
                .map_or("-".to_owned(), |[low, high]| format!("{:.1} to {:.1}", low.max(0.0), high.min(100.0))),
            if it.agent == Forager::Wall { "-".to_owned() } else { format!("{:.3}", it.p_against_wall) },
            format!("{:.0}", it.mean_walked_m),
            format!("{:.0}", it.mean_squares),
        ]
    })
}

pub fn html(study: &ForageStudy, command: &str, rows: &[Row]) -> Vec<u8> {
    let names = Forager::ALL.map(|(name, _)| name);
    let plot = |title, label, value| {
        let point =
            |(index, (_, agent)): (u8, (&str, Forager))| Estimate::of(index.into(), &values(rows, agent, value));
        let points = (0..).zip(Forager::ALL).filter_map(point).collect();
        chart(title, Axis::Groups(&names), label, &[Series { name: "mean".to_owned(), colour: 0, points }])
    };
    let plots = [
        plot("Items picked up", "of 100", (|row| row.items as f64) as fn(&Row) -> f64),
        plot("Ground covered", "squares of 2 m", |row| row.squares as f64),
    ];
    let maps = names.map(|name| {
        let picture = html! { img src={ (name) ".png" } alt={ "The map that " (name) " drew" } style="width:100%"; };
        page::figure(
            name,
            picture,
            html! { "White is where rays passed, black where they ended, orange items, and blue its trail." },
        )
    });
    let body = html! {
        p {
            "Each agent has 500 s among 100 items. For a seed, all have the same items and the same start. Over 8 trials "
            "on another map, Ganzhorn and de Beaumont's random walker averaged 6.4 items and their wall follower 14.1."
        }
        (page::table(HEADER, 1, summary_rows(rows)))
        p { (KEY) }
        (page::figures(plots))
        h2 { "What their rays found in the first run" }
        (page::figures(maps))
    };
    let size = format!("Runs of each: {}. Seed {}", study.design.runs, study.design.seed);
    page::page(&format!("Foraging on {}", study.stage.level.name), &size, command, body)
}
