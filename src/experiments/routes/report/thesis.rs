//! The part of a report that follows chapter 7 of the thesis.

use maud::{Markup, html};

use super::{Value, by_planner};
use crate::experiments::report::chart::{Axis, Estimate, Series, chart};
use crate::experiments::report::page;
use crate::experiments::routes::{Design, Measure, TrialResults};

const OUT_GAME: Value = |row| Some(row.out_game);
const IN_GAME: Value = |row| Measure::InGame.of(row);

pub fn sections(design: &Design, results: &TrialResults) -> Markup {
    let findings = results.findings.iter().map(|it| {
        let thesis = if it.thesis.is_empty() { "a plot only" } else { &it.thesis };
        [it.section, &it.claim, thesis, &it.ours, if it.reproduced { "yes" } else { "NO" }].map(str::to_owned)
    });
    let groups = |title: &str, names: &[&str], conditions: &[Option<usize>], label: &str, value: Value| {
        let at: Vec<_> = conditions.iter().enumerate().map(|(index, &condition)| (index as f64, condition)).collect();
        chart(title, Axis::Groups(names), label, &by_planner(design, results, &at, value))
    };
    let risks = |checkpoint_m| Design::THESIS_RISKS.map(|risk| (risk, results.swept(risk, checkpoint_m)));
    let sweep = |title: &str, label, value| {
        chart(title, Axis::Scale("RiskVsTime"), label, &by_planner(design, results, &risks(1.0), value))
    };
    let traced = |checkpoint_m: f64| {
        let mut series = by_planner(design, results, &risks(checkpoint_m), OUT_GAME);
        let points = risks(checkpoint_m).into_iter().filter_map(|(risk, condition)| {
            Estimate::of(risk, &results.arm((condition?, "area")).filter_map(|row| row.meta_weight).collect::<Vec<_>>())
        });
        series.push(Series { name: "area, by its meta-weights".to_owned(), colour: 7, points: points.collect() });
        chart(
            &format!("7.5 Meta-weights against traced routes, {checkpoint_m} m checkpoints"),
            Axis::Scale("RiskVsTime"),
            "hit out of game",
            &series,
        )
    };
    let armed: Vec<_> = [1, 2]
        .into_iter()
        .flat_map(|count| Design::THESIS_WEAPONS.map(|weapon| results.armed(weapon, count)))
        .collect();
    let arms = ["1 rifle", "1 smg", "1 sniper", "2 rifles", "2 smgs", "2 snipers"];
    let (weights, weight_names) = ([results.swept(5.0, 1.0), Some(0)], ["RiskVsTime 5", "RiskVsTime 10"]);
    let (manners, manner_names) =
        ([Some(0), results.condition(|it| it.returns_fire = true)], ["only runs", "strafes and shoots"]);
    let plots = [
        groups("7.3 Weapons and enemy count, out of game", &arms, &armed, "hit out of game", OUT_GAME),
        groups("The same in game", &arms, &armed, "share of runs hit", IN_GAME),
        traced(1.0),
        traced(0.5),
        sweep("7.6 Distance", "length, m", |row| Some(row.length_m)),
        sweep("The forecast over the same weights", "chance of being hit", |row| Some(row.forecast)),
        groups("7.7 and 7.8 In game", &weight_names, &weights, "share of runs hit", IN_GAME),
        groups("7.9 Time of the runs that arrived", &weight_names, &weights, "time, s", |row| row.mean_time_s),
        groups("7.10 Running against shooting", &manner_names, &manners, "share of runs hit", IN_GAME),
        groups("7.10 Time of the runs that arrived", &manner_names, &manners, "time, s", |row| row.mean_time_s),
    ];
    html! {
        h2 { "Against the thesis" }
        p {
            "Section numbers are those of Singh's 2007 thesis. Its shortest path is " code { "baseline" }
            ": the area planner at RiskVsTime 0. A claim without a p compares means, and is no test."
        }
        (page::table(["section", "finding", "thesis", "here", "reproduced"], 5, findings))
        (page::figures(plots))
    }
}
