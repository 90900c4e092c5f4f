//! `defilade run`.

use std::path::PathBuf;

use clap::Args;
use defilade_nav::clock::seconds;

use super::Answer;
use super::flags::{Changes, Force, Scale};
use super::output::{Failure, Output, Terminal};
use crate::experiments::{OutcomeShare, Series, SeriesRequest, mean};
use crate::export::shell::quoted_path;
use crate::export::table::{counted, table};

/// Past this many runs, only their summary is printed as text.
const MAX_LISTED: usize = 20;

#[derive(Args)]
pub struct Flags {
    /// A .toml file, or a built-in scenario or task, such as `skirmish` or `duel-v2`; or a map, for a skirmish on it
    scenario: PathBuf,
    /// How many matches, with seeds that count up from --seed
    #[arg(long, default_value_t = 1)]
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

pub fn run(flags: Flags, output: &mut Output) -> Result<Answer, Failure> {
    let Flags { runs, seed, record, .. } = flags;
    let scenario = flags.changes.request(&flags.scenario, &flags.scale);
    let request = SeriesRequest { scenario, runs, seed, record, force: flags.force.force };
    if flags.explain {
        let story = super::explain::story(&request.load(&Terminal)?.into_scenario(seed)?, seed);
        output.show(&story, || story.iter().map(super::explain::Line::text).collect())?;
    } else {
        let series = request.run(&Terminal)?;
        output.show(&series, || text(&series))?;
    }
    Ok(Answer::Yes)
}

fn text(Series { scenario, map, outcomes, runs }: &Series) -> String {
    let mut parts = vec![format!("{scenario} on {map}: {}\n", counted(runs.len() as u64, "run", "runs"))];
    if runs.len() <= MAX_LISTED {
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
        let rows =
            outcomes.iter().map(|OutcomeShare { outcome, runs, share, interval_95: (low, high), mean_time_s }| {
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
