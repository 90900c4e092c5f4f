//! `defilade bench quartz`.

use std::hint::black_box;

use defilade_nav::mesh::{Obstacle, Sampler};
use defilade_nav::random;
use glam::DVec2;
use rand::RngExt;
use serde::Serialize;

use super::text;
use crate::experiments::{Timing, time_ms};
use crate::planning::{PathCorridor, Planner, Risk, RiskSettings, Stage};

const TRIPS: usize = 100;

#[derive(Serialize)]
pub struct Timings {
    build_ms: f64,
    first_leg_ms: Timing,
    /// Over the visibility graph, with its edges made, and over the areas.
    flat_graph_ms: Timing,
    flat_ms: Timing,
    /// For one barricade or vehicle more, with all the earlier ones standing.
    repair_ms: Timing,
    first_leg_after_repairs_ms: Timing,
}

pub fn measure(stage: &Stage, seed: u64) -> Timings {
    let (places, mut rng) =
        (Sampler::new(&stage.nav, stage.nav.largest_component()), random::stream(seed, "trip", [0, 0]));
    let trips: Vec<_> = (0..TRIPS).map(|_| (places.draw(&mut rng), places.draw(&mut rng))).collect();
    stage.buildings();
    let build_ms = time_ms(|| _ = stage.ground());
    let risk = Risk::new(stage, &[], RiskSettings { risk_vs_time: 0.0, ..RiskSettings::default() });
    let timing = |planner, risk: &Risk| {
        let begin = |start, goal| match planner {
            Planner::Quartz => PathCorridor::by_regions(risk, start, goal),
            _ => PathCorridor::begin(planner, risk, start, goal),
        };
        let set_out = |start, goal| black_box(begin(start, goal).map(|mut it| it.extend(risk)));
        Timing::of(trips.iter().map(|&(start, goal)| time_ms(|| _ = set_out(start, goal))).collect())
    };
    // The first round makes the graph's edges.
    let [_, flat_graph_ms, flat_ms, first_leg_ms] =
        [Planner::Flat, Planner::Flat, Planner::Area, Planner::Quartz].map(|planner| timing(planner, &risk));

    let mut ground = stage.ground().clone();
    let repairs_ms = (0..TRIPS as u64).map(|number| {
        let (at, yaw_rad) = (places.draw(&mut rng).feet, rng.random_range(0.0..std::f64::consts::TAU));
        let ends = [-2.0, 2.0].map(|half_m| at + (DVec2::from_angle(yaw_rad) * half_m).extend(0.0));
        let obstacle = if number % 2 == 0 { Obstacle::Barricade(ends) } else { Obstacle::Vehicle(at, yaw_rad) };
        time_ms(|| ground.change([(number, obstacle.hole(&stage.level, stage.nav.agent()))]))
    });
    let repair_ms = Timing::of(repairs_ms.collect());
    let first_leg_after_repairs_ms = timing(Planner::Quartz, &risk.on(Some(&ground)));
    Timings { build_ms, first_leg_ms, flat_graph_ms, flat_ms, repair_ms, first_leg_after_repairs_ms }
}

impl Timings {
    pub fn text(&self) -> String {
        let rows = [
            ("rough route and first leg", &self.first_leg_ms),
            ("flat A* over the visibility graph", &self.flat_graph_ms),
            ("flat A* over the areas", &self.flat_ms),
            ("repair after one obstacle", &self.repair_ms),
            ("rough route and first leg, among 100", &self.first_leg_after_repairs_ms),
        ];
        format!("regions built in {:.0} ms\n\n{}", self.build_ms, text(rows))
    }
}
