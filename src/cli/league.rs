//! `defilade league`.

use std::path::PathBuf;

use clap::Args;

use super::flags::Force;
use super::output::{Failure, Output, Terminal};
use super::{Answer, trial};
use crate::ai::Repertoire;
use crate::experiments::TrialRequest;
use crate::experiments::league::{Entrant, LeagueRequest};
use crate::experiments::store::Shard;

#[derive(Args)]
pub struct Flags {
    /// A brain, or a name with a brain and settings, as in 'veterans=soldier skill=veteran' [default: soldier militia baseline]
    #[arg(value_name = "ENTRANT")]
    entrants: Vec<Entrant>,
    /// Enter an outside program, which is started for each body with the server's address as its last argument; repeat for more
    #[arg(long, value_name = "NAME=COMMAND")]
    program: Vec<String>,
    /// Map files, FILE.pk3:NAME, harbour, market, metro, oldtown, or the towns train or test [default: harbour; for a task, test]
    #[arg(long, visible_alias = "maps", num_args = 1..)]
    map: Vec<PathBuf>,
    /// Play this task or scenario of two teams, such as duel-v2, in place of the league's own match
    #[arg(long)]
    task: Option<PathBuf>,
    /// How many seeds on each map; a pair plays each twice, with the sides swapped
    #[arg(long, default_value_t = LeagueRequest::default().seeds)]
    seeds: u64,
    /// The first seed; the others count up
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// A match that lasts this long is a draw [default: 300, or a task's own]
    #[arg(long)]
    time_s: Option<f64>,
    /// Change a key of every team, as in count=6 or weapons=sniper; repeat for more
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// The first entrant also plays itself without each of these tactics, or without each of `all`
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    ablate: Vec<String>,
    /// Keep the league in this folder, with its tables and report.html; the same command resumes it
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Play again the matches that the folder holds, and set aside any other study there
    #[arg(long, requires = "out")]
    restart: bool,
    /// Play only every Nth of the maps and seeds, from the Ith
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Join the folders of a league's shards, and play nothing
    #[arg(long, value_name = "DIR", num_args = 1.., conflicts_with_all = [
        "entrants", "program", "map", "task", "seeds", "seed", "time_s", "set", "ablate", "restart", "shard", "record",
    ])]
    merge: Vec<PathBuf>,
    /// Play only the match of --row, and record it in this file
    #[arg(long, value_name = "FILE", requires = "row")]
    record: Option<PathBuf>,
    /// The match to record, by its number in the tables
    #[arg(long, value_name = "N", requires = "record")]
    row: Option<u64>,
    #[command(flatten)]
    force: Force,
}

impl Flags {
    pub fn resumes(&self) -> bool {
        self.out.is_some() && !self.restart
    }
}

pub fn run(flags: Flags, output: &mut Output) -> Result<Answer, Failure> {
    let Flags {
        entrants,
        program,
        map: maps,
        task,
        seeds,
        seed,
        time_s,
        set,
        ablate,
        out,
        restart,
        shard,
        merge,
        record,
        row,
        force,
    } = flags;
    let (folder, force, record) = (out.clone(), force.force, row.zip(record));
    let outcome = if merge.is_empty() {
        let request = LeagueRequest {
            entrants,
            maps,
            task,
            seeds,
            seed,
            time_s,
            set,
            ablate,
            out,
            restart,
            force,
            shard,
            record,
        };
        request.with_programs(&program)?.run(&Repertoire::default(), &Terminal)?
    } else {
        TrialRequest { merge, out, force, ..TrialRequest::default() }.run(&[], &Terminal)?
    };
    trial::show(outcome, "league", folder, shard, output)
}
