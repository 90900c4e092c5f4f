//! Sends a simulated body on random trips, to show that the areas can be walked.

use std::sync::Arc;

use defilade_nav::mesh::Sampler;
use defilade_nav::random;
use glam::DVec3;
use rayon::prelude::*;
use serde::Serialize;

use super::groups::{GroupResults, send_groups};
use crate::ai::{Errand, Runner, RunnerBrief};
use crate::experiments::pool::{Ending, Pool, Race};
use crate::planning::{PathCorridor, Planner, Risk, Stage};
use crate::world::{Body, BodySpec, Team};

#[derive(Debug, Clone, Serialize)]
pub struct FailedTrip {
    pub from: DVec3,
    pub to: DVec3,
    pub stopped_at: DVec3,
}

#[derive(Debug, Clone, Serialize)]
pub struct WalkResults {
    pub trips: u64,
    pub arrived: u64,
    pub failed: Vec<FailedTrip>,
    pub groups: GroupResults,
}

/// Each trip starts anywhere on the ground and ends anywhere that can be reached from there.
pub fn walk(stage: &Arc<Stage>, trips: u64, seed: u64, on_trip: impl Fn() + Sync) -> WalkResults {
    if trips == 0 {
        return WalkResults { trips, arrived: 0, failed: Vec::new(), groups: GroupResults::default() };
    }
    let (nav, pool) = (&stage.nav, Pool::new(stage));
    let ground = Sampler::new(nav, nav.ground());
    let fails = |trip: u64| {
        let mut rng = random::stream(seed, "trip", [trip, 0]);
        let start = ground.draw(&mut rng);
        let mut goal = ground.draw(&mut rng);
        if !nav.reaches(start.area, goal.area) {
            let reached = nav.reached_from(&[start.area]);
            goal = Sampler::new(nav, nav.ground().filter(|id| reached[id.index()])).draw(&mut rng);
        }
        on_trip();
        let briefing = RunnerBrief::of_no_enemy(Planner::Shortest);
        let failed = |stopped_at| FailedTrip { from: start.feet, to: goal.feet, stopped_at };
        let Some(corridor) =
            PathCorridor::begin(briefing.planner, &Risk::new(stage, &[], briefing.settings), start, goal)
        else {
            return Some(failed(start.feet));
        };
        pool.with(seed, |simulation| {
            let body_spec = BodySpec::new(Team(0), start.feet);
            let runner = simulation.spawn(body_spec, Runner::new(briefing, Errand::to(goal)).on(corridor.clone()));
            let has_arrived = matches!(Race::new(runner, corridor.route()).run(simulation), Ending::Arrived { .. });
            simulation.get::<Body>(runner).filter(|_| !has_arrived).map(|body| failed(body.motion.feet))
        })
    };
    let failed: Vec<FailedTrip> = (0..trips).into_par_iter().filter_map(fails).collect();
    WalkResults { trips, arrived: trips - failed.len() as u64, failed, groups: send_groups(stage, &pool, seed) }
}
