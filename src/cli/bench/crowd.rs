//! `defilade bench crowd`.

use std::path::PathBuf;
use std::sync::Arc;

use clap::{Args, value_parser};
use defilade_formats::{Error, Result};
use defilade_nav::mesh::Sampler;
use defilade_nav::random;
use glam::{DVec2, DVec3};
use rand::RngExt;
use serde::Serialize;

use crate::ai::{self, Activity, Civilian, Habit};
use crate::cli::flags::Scale;
use crate::cli::output::build;
use crate::cli::queries;
use crate::experiments::crowd::mean_speed_mps;
use crate::experiments::{Timing, time_ms};
use crate::planning::{Planner, Stage};
use crate::scenario::crowds::{self, MAX_CIVILIANS, Taken};
use crate::scenario::spec::{CrowdSpec, GroupSpec, ScenarioSpec};
use crate::scenario::{Scenario, ScenarioSource};
use crate::world::Simulation;

#[derive(Args)]
pub struct Flags {
    /// A map file, FILE.pk3:NAME, or harbour, market, metro or oldtown
    #[arg(default_value = "metro")]
    map: PathBuf,
    /// How many civilians
    #[arg(long, default_value_t = 5000, value_parser = value_parser!(u32).range(1..=i64::from(MAX_CIVILIANS)))]
    agents: u32,
    /// Instead of running errands, each walks a random row of this CSV file, from within 10 m of its start
    #[arg(long, value_name = "FILE")]
    queries: Option<PathBuf>,
    /// How many ticks to time [default: 3600, or 600 with --queries]
    #[arg(long, value_parser = value_parser!(u32).range(1..=1_000_000))]
    ticks: Option<u32>,
    /// Chooses the places
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    scale: Scale,
}

#[derive(Serialize)]
pub struct Timings {
    agents: u32,
    ticks: u32,
    tick_ms_mean: f64,
    tick_ms_p50: f64,
    tick_ms_p99: f64,
    mean_speed_mps: f64,
}

fn walkers(stage: Arc<Stage>, pairs: &[[DVec3; 2]], agents: u32, seed: u64) -> Option<Simulation> {
    const SCATTER_M: f64 = 10.0;
    let mut simulation = Simulation::new(stage.clone(), seed, &[ai::plugin]);
    simulation.heed_ground(true);
    let (nav, mut rng, mut taken) =
        (&stage.pedestrian_mesh().nav, random::stream(seed, "walkers", [0, 0]), Taken::default());
    let haunt = Sampler::new(nav, nav.largest_component());
    let habit = Arc::new(Habit {
        activity: Activity::Travel,
        planner: Planner::Quartz,
        haunt,
        circle: None,
        members: 0..agents,
    });
    let mut trips = (0..100 * agents).filter(|_| !pairs.is_empty()).filter_map(|_| {
        let [from, to] = pairs[rng.random_range(0..pairs.len())];
        let offset: (f64, f64) = rng.random();
        let start = nav.snap(from + (DVec2::from(offset) * 2.0 - 1.0).extend(0.0) * SCATTER_M)?;
        Some((start, nav.snap(to)?)).filter(|_| taken.take(start.feet))
    });
    for number in 0..agents as usize {
        let (start, goal) = trips.next()?;
        let brain = Civilian::new(habit.clone(), crowds::DEFAULT_MPS, DVec2::X, Some(goal), 0);
        simulation.add_civilian(&crowds::civilian_name(number), start, 0.0, brain);
    }
    Some(simulation)
}

pub fn measure(Flags { map, agents, queries, ticks, seed, scale }: Flags) -> Result<Timings> {
    let source = scale.open(&map)?;
    let mut simulation = match &queries {
        Some(path) => walkers(build(&source)?, &queries::read(path)?, agents, seed).ok_or_else(|| {
            Error::new(path.display(), format!("there is no room for {agents} agents near the starts of its rows"))
        })?,
        None => {
            let mut spec =
                ScenarioSpec::of_teams([("watch", GroupSpec { brain: "idle".into(), ..GroupSpec::default() })]);
            spec.crowds.push(CrowdSpec { count: agents.into(), ..CrowdSpec::default() });
            let stage = build(&source)?;
            let scenario = ScenarioSource::from_spec("the benchmark", &spec).with_map(source);
            Scenario::load_with(scenario, |_| Ok(stage.clone()))
                .map_err(|error| Error::new("--agents", error.parts().1))?
                .start(seed)
        }
    };
    let (ticks, mut speeds_mps) = (ticks.unwrap_or(if queries.is_some() { 600 } else { 3600 }), Vec::new());
    let samples_ms = (0..ticks).map(|_| {
        let tick_ms = time_ms(|| simulation.step());
        // Seldom, since looking at every body empties the cache for the next tick.
        speeds_mps.extend((simulation.tick() % 30 == 1).then(|| mean_speed_mps(&simulation)));
        tick_ms
    });
    let Timing { mean, p50, p99 } = Timing::of(samples_ms.collect());
    Ok(Timings {
        agents,
        ticks,
        tick_ms_mean: mean,
        tick_ms_p50: p50,
        tick_ms_p99: p99,
        mean_speed_mps: crate::experiments::mean(speeds_mps).unwrap_or(0.0),
    })
}

impl Timings {
    pub fn text(&self) -> String {
        let Self { agents, ticks, mean_speed_mps, .. } = self;
        let tick = Timing { mean: self.tick_ms_mean, p50: self.tick_ms_p50, p99: self.tick_ms_p99 };
        format!(
            "civilians: {agents}; ticks: {ticks}; mean speed {mean_speed_mps:.2} m/s\n\n{}",
            super::text([("tick", &tick)])
        )
    }
}
