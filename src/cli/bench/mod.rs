//! `defilade bench`.

mod crowd;
mod fight;
mod pairs;
mod quartz;
mod rebuild;

use std::hint::black_box;
use std::path::PathBuf;

use clap::Subcommand;
use defilade_nav::mesh::Sampler;
use defilade_nav::path::Route;
use defilade_nav::random;
use serde::Serialize;

use super::Answer;
use super::flags::{Build, Changes, Scale};
use super::output::{Failure, Output};
use crate::combat::Armoury;
use crate::experiments::timing::{Timing, time_ms};
use crate::export::table::table;
use crate::planning::{Planner, Risk, RiskSettings, Stage, Threat};
use crate::scenario::{Placement, Scenario};

#[derive(Subcommand)]
pub enum Benchmark {
    /// Time whole ticks of a crowd of civilians
    Crowd(crowd::Flags),
    /// Time whole ticks of respawning soldiers with the full brain
    Match(fight::Flags),
    /// Time whole routes, with the snapping of their ends
    Routes {
        #[command(flatten)]
        flags: pairs::Flags,
        #[arg(long, value_parser = super::choices::planner(), default_value = "quartz")]
        planner: Planner,
    },
    /// Time sight lines from eye to eye, one at a time, beside Rapier's ray cast
    Sight(pairs::Flags),
    /// Time Quartz's regions, its rough route and first leg against flat A*, and its repairs
    Quartz {
        /// A map file, FILE.pk3:NAME, or harbour, market, metro or oldtown
        #[arg(default_value = "metro")]
        map: PathBuf,
        /// Chooses the trips
        #[arg(long, default_value_t = 1)]
        seed: u64,
        #[command(flatten)]
        build: Build,
    },
    /// Time the rebuilding of the navmesh's tiles after each of 100 added blocks, against a whole build
    Rebuild {
        /// A map file, FILE.pk3:NAME, or harbour, market, metro or oldtown
        #[arg(default_value = "metro")]
        map: PathBuf,
        /// Chooses where the blocks go
        #[arg(long, default_value_t = 1)]
        seed: u64,
        #[command(flatten)]
        build: Build,
    },
    /// Time the optimal planner and the forecast on random cases, with nothing kept from one to the next
    Planning {
        /// A map file, FILE.pk3:NAME, or harbour, market, metro or oldtown
        #[arg(default_value = "harbour")]
        map: PathBuf,
        /// How many riflemen in each case
        #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..=32))]
        enemies: u16,
        /// Chooses the cases
        #[arg(long, default_value_t = 1)]
        seed: u64,
        #[command(flatten)]
        build: Build,
    },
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
struct SnapshotTimings {
    snapshot_restore_ms: Timing,
    /// Rapier's world is copied only when it is next changed, so the step belongs to the cost.
    snapshot_step_restore_ms: Timing,
    fork_step_ms: Timing,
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

#[derive(Serialize)]
struct PlanningTimings {
    /// With no refinements: with the enemies' viewsheds to make, and then with those made.
    optimal_ms: Timing,
    replan_ms: Timing,
    /// With the viewsheds made, and the usual refinements.
    refined_ms: Timing,
    /// On the shortest route, which is the most exposed and so the most work.
    forecast_ms_per_100_m: Timing,
}

fn planning(stage: &Stage, enemies: usize, seed: u64) -> defilade_formats::Result<PlanningTimings> {
    const CASES: u64 = 300;
    let (ground, rifle) =
        (Sampler::new(&stage.nav, stage.nav.largest_component()), Armoury::built_in().get("rifle", "")?);
    let mut samples_ms = [const { Vec::new() }; 4];
    for case in 0..CASES {
        let Placement { start, goal, enemies } =
            Placement::draw(stage, &ground, enemies, &mut random::stream(seed, "case", [case, 0]))?;
        let threats: Vec<Threat> =
            enemies.iter().map(|enemy| Threat { feet: enemy.feet, weapon: rifle.clone() }).collect();
        let risk = Risk::new(stage, &threats, RiskSettings::default());
        for (samples_ms, refinements) in samples_ms.iter_mut().zip([0, 0, risk.settings.refinements]) {
            let risk = Risk::new(stage, &threats, RiskSettings { refinements, ..risk.settings });
            samples_ms.push(time_ms(|| _ = black_box(Planner::Optimal.plan(&risk, start, goal))));
        }
        let per_100_m =
            |route: Route| time_ms(|| _ = black_box(risk.forecast(&route))) * 100.0 / route.length_m().max(1.0);
        samples_ms[3].push(Planner::Shortest.plan(&risk, start, goal).map_or(0.0, per_100_m));
    }
    let [optimal_ms, replan_ms, refined_ms, forecast_ms_per_100_m] = samples_ms.map(Timing::of);
    Ok(PlanningTimings { optimal_ms, replan_ms, refined_ms, forecast_ms_per_100_m })
}

fn text<const ROWS: usize>(rows: [(&str, &Timing); ROWS]) -> String {
    let rows = rows.map(|(work, Timing { mean, p50, p99 })| {
        [work.to_owned(), format!("{mean:.4}"), format!("{p50:.4}"), format!("{p99:.4}")]
    });
    table(["work", "mean ms", "median ms", "99th percentile ms"], 1, rows)
}

pub fn run(benchmark: Benchmark, output: &mut Output) -> Result<Answer, Failure> {
    match benchmark {
        Benchmark::Crowd(flags) => {
            let timings = crowd::measure(flags)?;
            output.show(&timings, || timings.text())?;
        }
        Benchmark::Match(flags) => {
            let timings = fight::measure(flags)?;
            output.show(&timings, || timings.text())?;
        }
        Benchmark::Routes { flags, planner } => {
            let timings = pairs::routes(flags, planner)?;
            output.show(&timings, || timings.text())?;
        }
        Benchmark::Sight(flags) => {
            let timings = pairs::sight(flags)?;
            output.show(&timings, || timings.text())?;
        }
        Benchmark::Quartz { map, seed, build } => {
            let timings = quartz::measure(&*build.load(&map)?, seed);
            output.show(&timings, || timings.text())?;
        }
        Benchmark::Rebuild { map, seed, build } => {
            let timings = rebuild::measure(&*build.load(&map)?, seed)?;
            output.show(&timings, || timings.text())?;
        }
        Benchmark::Snapshot { scenario, seed, changes, scale } => {
            let timings = snapshots(&changes.load(&scenario, &scale, false, seed)?, seed);
            let rows = [
                ("snapshot, restore", &timings.snapshot_restore_ms),
                ("snapshot, step, restore", &timings.snapshot_step_restore_ms),
                ("fork, step", &timings.fork_step_ms),
            ];
            output.show(&timings, || text(rows))?;
        }
        Benchmark::Planning { map, enemies, seed, build } => {
            let timings = planning(&*build.load(&map)?, enemies.into(), seed)?;
            let rows = [
                ("optimal route, unrefined", &timings.optimal_ms),
                ("again, for the same enemies", &timings.replan_ms),
                ("again, refined", &timings.refined_ms),
                ("forecast, per 100 m", &timings.forecast_ms_per_100_m),
            ];
            output.show(&timings, || text(rows))?;
        }
    }
    Ok(Answer::Yes)
}
