//! The tactics study's tables, plots and plan views.

use defilade_formats::Result;
use defilade_formats::document::to_centimetre;
use glam::DVec3;
use maud::{Markup, html};

use super::drills::LIMIT_S;
use super::{Arm, Design, Drill, Row, Summary, TacticsStudy, summaries};
use crate::experiments::report::chart::{Axis, Estimate, Series, chart};
use crate::experiments::report::page;
use crate::experiments::report::plan_view::{self, PlanView};
use crate::experiments::routes::p_text;
use crate::export::table::csv_with_header;
use crate::world::{Event, Team};

pub const HEADER: [&str; 11] = [
    "tactic",
    "wins",
    "baseline",
    "gain",
    "95% interval",
    "p",
    "timeouts",
    "win s",
    "baseline win s",
    "cover alone",
    "p over cover",
];
const ARMS: [(&str, usize); 2] = [("tactic", 2), ("baseline", 1)];

/// Under [`HEADER`].
pub fn summary_rows(design: &Design, rows: &[Row]) -> impl Iterator<Item = [String; 11]> + use<> {
    summaries(design, rows).into_iter().map(|it: Summary| {
        let time = |time_s: Option<f64>| time_s.map_or("-".to_owned(), |time_s| format!("{time_s:.1}"));
        [
            it.tactic.name().to_owned(),
            format!("{:.3}", it.win_share),
            format!("{:.3}", it.baseline_win_share),
            format!("{:+.3}", it.gain),
            it.gain_interval.map_or("-".to_owned(), |[low, high]| format!("{low:+.3} to {high:+.3}")),
            p_text(it.p),
            format!("{:.3}", it.timeout_share),
            time(it.mean_time_s),
            time(it.baseline_mean_time_s),
            it.cover_win_share.map_or("-".to_owned(), |share| format!("{share:.3}")),
            it.cover_p.map_or("-".to_owned(), p_text),
        ]
    })
}

pub fn csv(rows: &[Row]) -> Vec<u8> {
    const COLUMNS: &str = "row,case,tactic,runs,wins,baseline_wins,timeouts,baseline_timeouts,mean_time_s,baseline_mean_time_s,\
                           start_x,start_y,start_z,enemy_x,enemy_y,enemy_z,goal_x,goal_y,goal_z,briefing,cover_wins";
    let line = |row: &Row| {
        let mut line = vec![row.row.to_string(), row.case.to_string(), row.tactic.name().to_owned()];
        line.extend(
            [row.runs, row.wins, row.baseline_wins, row.timeouts, row.baseline_timeouts].map(|count| count.to_string()),
        );
        line.extend(
            [row.mean_time_s, row.baseline_mean_time_s]
                .map(|time| time.map(|it| format!("{it:.3}")).unwrap_or_default()),
        );
        for point in [Some(row.start), Some(row.enemy), row.goal] {
            line.extend(
                point.map(|point| to_centimetre(point).to_array().map(|part| part.to_string())).unwrap_or_default(),
            );
        }
        line.push(row.briefing.name().to_owned());
        line.push(row.cover_won_runs.as_ref().map(|won| won.len().to_string()).unwrap_or_default());
        line
    };
    csv_with_header(COLUMNS, rows.iter().map(line))
}

/// The first run of a row, in both arms.
fn plan_view(study: &TacticsStudy, row: &Row) -> Result<Markup> {
    let mut plan =
        PlanView { marks: vec![(row.start, "start", "#111"), (row.enemy, "target", "#b00020")], ..PlanView::default() };
    plan.marks.extend(row.goal.map(|goal| (goal, "its goal", "#b00020")));
    for (is_baseline, (_, colour)) in [false, true].into_iter().zip(ARMS).rev() {
        let mut simulation = study
            .scenario(row.case, row.tactic, if is_baseline { Arm::Baseline } else { Arm::Tactic })?
            .start(study.seed_of(row.case, 0));
        let mut tracks: Vec<(Vec<DVec3>, Team)> =
            simulation.bodies().map(|(_, body)| (vec![body.motion.feet], body.team)).collect();
        let mut has_fired = vec![is_baseline; tracks.len()];
        while simulation.outcome().is_none() {
            simulation.step();
            for ((id, body), (track, _)) in simulation.bodies().zip(&mut tracks) {
                track.extend(Some(body.motion.feet).filter(|feet| feet.distance(track[track.len() - 1]) > 0.5));
                let fires = body.team == Team(0) && simulation.events().contains(&Event::Shot { by: id });
                if fires && !std::mem::replace(&mut has_fired[id.index()], true) {
                    plan.marks.push((body.motion.feet, "fires", "#0072b2"));
                }
            }
        }
        let shown = tracks.into_iter().filter(|(_, team)| *team == Team(0) || !is_baseline);
        plan.lines.extend(shown.map(|(track, team)| (track, if team == Team(0) { colour } else { 0 })));
    }
    let keys = ARMS
        .into_iter()
        .zip([row.wins, row.baseline_wins])
        .map(|((arm, colour), wins)| page::key(colour, &format!("{arm}: won {wins} of {}", row.runs)));
    Ok(plan.figure(
        &study.stage,
        &format!("{}, row {}", row.tactic.name(), row.row),
        html! { @for key in keys { (key) } },
    ))
}

pub fn html(study: &TacticsStudy, command: &str, rows: &[Row]) -> Result<Vec<u8>> {
    let (design, names) = (&study.design, study.design.tactics.iter().map(|it| it.name()).collect::<Vec<_>>());
    let own = |tactic: Drill| rows.iter().filter(move |row| row.tactic == tactic);
    let plot = |title: &str, label: &str, value: &dyn Fn(&Row, usize) -> Option<f64>| {
        let series = [0, 1].map(|arm| {
            let point = |(x, &tactic): (u32, &Drill)| {
                Estimate::of(x.into(), &own(tactic).filter_map(|row| value(row, arm)).collect::<Vec<_>>())
            };
            Series {
                name: ARMS[arm].0.to_owned(),
                colour: ARMS[arm].1,
                points: (0..).zip(&design.tactics).filter_map(point).collect(),
            }
        });
        chart(title, Axis::Groups(&names), label, &series)
    };
    let gain = |row: &&Row| row.wins as i64 - row.baseline_wins as i64;
    let mut shown: Vec<&Row> =
        design.tactics.iter().flat_map(|&it| [own(it).max_by_key(gain), own(it).min_by_key(gain)]).flatten().collect();
    shown.dedup_by_key(|row| row.row);
    let views = shown.into_iter().map(|row| plan_view(study, row)).collect::<Result<Vec<_>>>()?;
    let body = html! {
        p {
            "Each tactic is set against its baseline: the same force, kit, skill, knowledge and seed, attacking by the "
            "shortest route and firing on sight. The target has the full soldier brain in both arms. A win is the target "
            "eliminated within " (LIMIT_S) " s with an attacker alive. In both arms, " (design.briefing.text()) ". "
            "Flank, scoot and ambush come on top of cover, and so are also set against cover alone."
        }
        (page::figures([
            plot("Wins", "share of runs", &|row, arm| Some(row.shares()[arm])),
            plot("Time to a win", "mean over cases, s", &|row, arm| [row.mean_time_s, row.baseline_mean_time_s][arm]),
        ]))
        (page::table(HEADER, 1, summary_rows(design, rows)))
        (page::table(["tactic", "forces"], 2, design.tactics.iter().map(|it| [it.name(), it.forces()].map(str::to_owned))))
        p.note { "Bars and intervals are 95% Student's t intervals over cases. p is a two-sided paired t-test over cases." }
        h2 { "Runs" }
        p {
            "For each tactic, the first run of the cases in which it gains most and least. To watch one: "
            code { "defilade replay FOLDER --row ROW --run RUN" } ", with " code { "--baseline" } " for the other arm."
        }
        (plan_view::ground(&study.stage))
        (page::figures(views))
    };
    let size = format!("Cases: {}. Runs of each: {}. Seed {}", design.cases, design.runs, design.seed);
    Ok(page::page(&format!("Tactics on {}", study.stage.level.name), &size, command, body))
}
