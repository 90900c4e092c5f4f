//! `defilade bench`.

use std::hint::black_box;
use std::path::PathBuf;
use std::time::Instant;

use clap::Subcommand;
use serde::Serialize;

use super::Answer;
use super::flags::{Changes, Scale};
use super::output::{Failure, Output};
use super::table::table;
use crate::scenario::Scenario;

#[derive(Subcommand)]
pub enum Benchmark {
    /// Time snapshots, restores and forks all through some matches
    Snapshot {
        /// A .toml file, a built-in scenario, or a map for a skirmish
        #[arg(default_value = "skirmish")]
        scenario: PathBuf,
        /// The seed of the first match
        #[arg(long, default_value_t = 1)]
        seed: u64,
        #[command(flatten)]
        changes: Changes,
        #[command(flatten)]
        scale: Scale,
    },
}

#[derive(Serialize)]
struct Timing {
    p50: f64,
    p99: f64,
}

impl Timing {
    fn of(mut samples_ms: Vec<f64>) -> Self {
        samples_ms.sort_by(f64::total_cmp);
        let at = |percent: usize| samples_ms[samples_ms.len() * percent / 100];
        Self { p50: at(50), p99: at(99) }
    }
}

#[derive(Serialize)]
struct SnapshotTimings {
    snapshot_restore_ms: Timing,
    /// Rapier's world is copied only when it is next changed, so the step belongs to the cost.
    snapshot_step_restore_ms: Timing,
    fork_step_ms: Timing,
}

fn time_ms(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64() * 1000.0
}

fn snapshots(scenario: &Scenario, mut seed: u64) -> SnapshotTimings {
    const SAMPLES: usize = 2000;
    const TICKS_BETWEEN: usize = 7;
    let (mut simulation, mut samples_ms) = (scenario.start(seed), [const { Vec::new() }; 3]);
    for _ in 0..SAMPLES {
        if simulation.outcome().is_some() {
            seed = seed.wrapping_add(1);
            simulation = scenario.start(seed);
        }
        (0..TICKS_BETWEEN).for_each(|_| simulation.step());
        for (steps, samples_ms) in samples_ms[..2].iter_mut().enumerate() {
            samples_ms.push(time_ms(|| {
                let snapshot = black_box(simulation.snapshot());
                (0..steps).for_each(|_| simulation.step());
                simulation.restore(&snapshot);
            }));
        }
        samples_ms[2].push(time_ms(|| black_box(simulation.fork()).step()));
    }
    let [snapshot_restore_ms, snapshot_step_restore_ms, fork_step_ms] = samples_ms.map(Timing::of);
    SnapshotTimings { snapshot_restore_ms, snapshot_step_restore_ms, fork_step_ms }
}

pub fn run(benchmark: Benchmark, output: &mut Output) -> Result<Answer, Failure> {
    let Benchmark::Snapshot { scenario, seed, changes, scale } = benchmark;
    let timings = snapshots(&changes.load(&scenario, &scale, false)?, seed);
    let rows = [
        ("snapshot, restore", &timings.snapshot_restore_ms),
        ("snapshot, step, restore", &timings.snapshot_step_restore_ms),
        ("fork, step", &timings.fork_step_ms),
    ];
    let rows = rows.map(|(work, Timing { p50, p99 })| [work.to_owned(), format!("{p50:.4}"), format!("{p99:.4}")]);
    output.show(&timings, || table(["work", "median ms", "99th percentile ms"], 1, rows))?;
    Ok(Answer::Yes)
}
