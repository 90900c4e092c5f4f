//! `defilade bench match`.

use std::path::PathBuf;

use clap::{Args, value_parser};
use defilade_formats::{Error, Result};
use defilade_nav::clock::seconds;
use serde::Serialize;

use crate::cli::flags::Scale;
use crate::cli::output::build;
use crate::experiments::{Timing, time_ms};
use crate::scenario::spec::{GroupSpec, ScenarioSpec};
use crate::scenario::{Scenario, ScenarioSource};

#[derive(Args)]
pub struct Flags {
    /// A map file, FILE.pk3:NAME, or harbour, market, metro or oldtown
    #[arg(default_value = "harbour")]
    map: PathBuf,
    /// How many soldiers, in two teams and squads of four
    #[arg(long, default_value_t = 8, value_parser = value_parser!(u32).range(2..=256))]
    fighters: u32,
    /// How many ticks to time
    #[arg(long, default_value_t = 36_000, value_parser = value_parser!(u32).range(1..=10_000_000))]
    ticks: u32,
    /// Chooses the places and every random error
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    scale: Scale,
}

#[derive(Serialize)]
pub struct Timings {
    fighters: u32,
    ticks: u32,
    shots: u32,
    deaths: u32,
    times_real_time: f64,
    tick_ms_mean: f64,
    tick_ms_p50: f64,
    tick_ms_p99: f64,
}

fn team(count: u32) -> GroupSpec {
    let squad = |number: u32| GroupSpec {
        squad: format!("s{number}").into(),
        count: (count - 4 * number).min(4).into(),
        ..GroupSpec::default()
    };
    GroupSpec {
        brain: "soldier".into(),
        weapons: ["rifle", "pistol", "frag_grenade", "smoke_grenade"].into_iter().collect(),
        armour: 40.0.into(),
        respawn_s: 3.0.into(),
        members: (0..count.div_ceil(4)).map(squad).collect(),
        ..GroupSpec::default()
    }
}

pub fn measure(Flags { map, fighters, ticks, seed, scale }: Flags) -> Result<Timings> {
    let map = scale.open(&map)?;
    let stage = build(&map)?;
    let spec = ScenarioSpec::of_teams([("blue", team(fighters.div_ceil(2))), ("orange", team(fighters / 2))]);
    let source = ScenarioSource::from_spec("the benchmark", &spec).with_map(map);
    let scenario = Scenario::load_with(source, |_| Ok(stage.clone()))
        .map_err(|error| Error::new("--fighters", error.parts().1))?;
    let mut simulation = scenario.start(seed);
    let Timing { mean, p50, p99 } = Timing::of((0..ticks).map(|_| time_ms(|| simulation.step())).collect());
    let scores = || simulation.bodies().filter_map(|(id, _)| simulation.score(id));
    Ok(Timings {
        fighters,
        ticks,
        shots: scores().map(|score| score.shots).sum(),
        deaths: scores().map(|score| score.deaths).sum(),
        times_real_time: 1000.0 * seconds(1) / mean,
        tick_ms_mean: mean,
        tick_ms_p50: p50,
        tick_ms_p99: p99,
    })
}

impl Timings {
    pub fn text(&self) -> String {
        let Self { fighters, ticks, shots, deaths, times_real_time, .. } = self;
        let tick = Timing { mean: self.tick_ms_mean, p50: self.tick_ms_p50, p99: self.tick_ms_p99 };
        let heading = format!(
            "fighters: {fighters}; ticks: {ticks}; shots: {shots}; deaths: {deaths}; {times_real_time:.0} times real time"
        );
        format!("{heading}\n\n{}", super::text([("tick", &tick)]))
    }
}
