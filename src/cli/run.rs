//! `defilade run`.

use std::path::PathBuf;

use clap::{Args, value_parser};
use defilade_nav::clock::seconds;
use serde::Serialize;

use super::Answer;
use super::flags::{Changes, Force, Scale, check_recording};
use super::output::{Failure, Output, note, progress, quoted_path};
use super::table::{counted, table};
use crate::experiments::{Run, mean, recording_of, series, wilson_interval};
use crate::scenario::{DEFAULT_TIME_LIMIT_S, Scenario};

/// Past this many runs, only their summary is printed as text.
const MOST_LISTED: usize = 20;

#[derive(Args)]
pub struct Flags {
    /// A .toml file or a built-in scenario, such as `skirmish` or `patrol`; or a map, for a skirmish on it
    scenario: PathBuf,
    /// How many matches, with seeds that count up from --seed
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u64).range(1..=1_000_000))]
    runs: u64,
    /// The seed of the first match
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Record the match; with several runs, each file gets its seed before the extension
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Tell one match as its bots' decisions, hits and deaths
    #[arg(long, conflicts_with_all = ["runs", "record"])]
    explain: bool,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    changes: Changes,
    #[command(flatten)]
    scale: Scale,
}

#[derive(Serialize)]
struct Tally {
    outcome: String,
    runs: u64,
    share: f64,
    interval_95: (f64, f64),
    mean_time_s: f64,
}

#[derive(Serialize)]
struct Results<'a> {
    scenario: &'a str,
    outcomes: Vec<Tally>,
    runs: Vec<Run>,
}

fn tally(scenario: &Scenario, runs: &[Run]) -> Vec<Tally> {
    let mut outcomes: Vec<&str> = scenario.rules.teams.iter().map(|side| side.name.as_str()).collect();
    for run in runs {
        if !outcomes.contains(&run.outcome.as_str()) {
            outcomes.push(&run.outcome);
        }
    }
    let tally = |outcome: &str| {
        let times_s = || runs.iter().filter(|run| run.outcome == outcome).map(|run| seconds(run.ticks));
        let (count, total) = (times_s().count() as u64, runs.len() as u64);
        let (share, interval_95) = (count as f64 / total as f64, wilson_interval(count, total));
        Tally {
            outcome: outcome.to_owned(),
            runs: count,
            share,
            interval_95,
            mean_time_s: mean(times_s()).unwrap_or(f64::NAN),
        }
    };
    outcomes.into_iter().map(tally).collect()
}

pub fn run(flags: Flags, output: &mut Output) -> Result<Answer, Failure> {
    flags.force.check_use(flags.record.is_some())?;
    let mut scenario = flags.changes.load(&flags.scenario, &flags.scale, false)?;
    if scenario.is_endless() {
        let setting = format!("limits.time_s={DEFAULT_TIME_LIMIT_S}");
        note(format_args!("nothing ends this scenario, so it runs with --set {setting}"));
        scenario = Scenario::load_with(scenario.source.with_setting(setting), |_| Ok(scenario.stage))?;
    }
    if flags.explain {
        let story = super::explain::story(&scenario, flags.seed);
        output.show(&story, || story.iter().map(super::explain::Line::text).collect())?;
        return Ok(Answer::Yes);
    }
    let record = flags.record.map(|path| flags.force.destination(&path, "run").with_inputs(scenario.source.inputs()));
    for (record, run) in record.iter().flat_map(|record| (0..flags.runs).map(move |run| (record, run))) {
        check_recording(&recording_of(record, flags.seed.wrapping_add(run), flags.runs))?;
    }
    let runs = {
        let bar = progress(flags.runs, "matches");
        series(&scenario, flags.seed, flags.runs, record.as_ref(), || bar.inc(1))?
    };
    let results = Results { scenario: &scenario.rules.name, outcomes: tally(&scenario, &runs), runs };
    output.show(&results, || text(&scenario.stage.level.name, &results))?;
    Ok(Answer::Yes)
}

fn text(map: &str, Results { scenario, outcomes, runs }: &Results) -> String {
    let mut parts = vec![format!("{scenario} on {map}: {}\n", counted(runs.len() as u64, "run", "runs"))];
    if runs.len() <= MOST_LISTED {
        let rows = runs.iter().map(|run| {
            [
                run.seed.to_string(),
                run.outcome.clone(),
                run.reason.to_string(),
                format!("{:.1}", seconds(run.ticks)),
                run.shots.to_string(),
                run.state_hash.clone(),
            ]
        });
        parts.push(table(["seed", "outcome", "by", "time s", "shots", "state hash"], 3, rows));
    }
    if runs.len() > 1 {
        let rows = outcomes.iter().map(|Tally { outcome, runs, share, interval_95: (low, high), mean_time_s }| {
            let time = if *runs == 0 { "-".to_owned() } else { format!("{mean_time_s:.1}") };
            [outcome.clone(), runs.to_string(), format!("{share:.2}"), format!("{low:.2} to {high:.2}"), time]
        });
        parts.push(table(["outcome", "runs", "share", "95% interval", "mean time s"], 1, rows));
    }
    let rows = runs[0].teams.iter().enumerate().map(|(index, team)| {
        let own = || runs.iter().map(|run| &run.teams[index]);
        let values = own().map(|team| {
            [team.survivors as u32, team.score.kills, team.score.deaths, team.score.shots, team.score.hits]
        });
        let values: Vec<[u32; 5]> = values.collect();
        let average = |column: usize| mean(values.iter().map(|row| row[column].into())).unwrap_or(0.0);
        let [survivors, kills, deaths, shots, hits] =
            [0, 1, 2, 3, 4].map(|column| format!("{:.*}", usize::from(runs.len() > 1), average(column)));
        [team.name.clone(), team.members.to_string(), survivors, kills, deaths, shots, hits]
    });
    parts.push(table(
        [
            if runs.len() > 1 { "team (means)" } else { "team" },
            "members",
            "survivors",
            "kills",
            "deaths",
            "shots",
            "hits",
        ],
        1,
        rows,
    ));
    let killed: u32 = runs.iter().flat_map(|run| &run.teams).map(|team| team.score.civilians_killed).sum();
    if killed > 0 {
        parts.push(format!("civilians killed in all: {killed}\n"));
    }
    if let Some(first) = &runs[0].recording {
        parts.push(format!("recorded: defilade replay {}\n", quoted_path(first)));
    }
    parts.join("\n")
}
