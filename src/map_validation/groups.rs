//! Sends two groups against each other through every lift, ladder and door, to show that nobody waits for ever.

use std::sync::Arc;

use defilade_nav::clock::ticks;
use defilade_nav::mesh::{Action, Gateway, Place};
use glam::DVec3;
use rayon::prelude::*;
use serde::Serialize;

use crate::ai::{Errand, Runner, RunnerBrief};
use crate::experiments::pool::Pool;
use crate::planning::{Planner, Stage};
use crate::world::{Body, BodySpec, Team};

/// Each side sends this many, if it has room for them.
const GROUP: usize = 3;
/// They start this far from the passage, and from each other.
const CLEAR_M: f64 = 2.0;
const APART_M: f64 = 1.0;
/// One who is this near its goal is through, and is taken away so that it blocks no corridor.
const THROUGH_M: f64 = 0.8;
/// The time allowed for each body, beyond twice its route's.
const SPARE_S: f64 = 10.0;

#[derive(Debug, Clone, Serialize)]
pub struct Jam {
    pub action: Action,
    pub at: DVec3,
    pub bodies: usize,
    /// Where those stood who did not get through.
    pub stopped_at: Vec<DVec3>,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct GroupResults {
    /// The lifts, ladders and doors that can be passed both ways, with room for somebody on each side.
    pub passages: usize,
    pub cleared: usize,
    pub jams: Vec<Jam>,
}

fn ends(stage: &Stage, gateway: &Gateway) -> [DVec3; 2] {
    let point = gateway.centre();
    [stage.nav.place(gateway.from, point).feet, stage.nav.place(gateway.to, gateway.arrival(point)).feet]
}

/// One gateway for each: the widest into a door, and the one that leads highest up a lift or a ladder.
fn passages(stage: &Stage) -> Vec<&Gateway> {
    let (nav, mut found) = (&stage.nav, Vec::<&Gateway>::new());
    let door = |gateway: &Gateway| nav.area(gateway.to).flags.door.filter(|_| gateway.action == Action::Door);
    let rise_m = |gateway: &Gateway| ends(stage, gateway)[1].z - ends(stage, gateway)[0].z;
    let is_climb = |gateway: &Gateway| matches!(gateway.action, Action::Lift | Action::Ladder) && rise_m(gateway) > 0.0;
    let gateways = nav.ground().flat_map(|id| nav.exits(id)).map(|(_, gateway)| gateway);
    let mut all: Vec<&Gateway> = gateways.filter(|it| door(it).is_some() || is_climb(it)).collect();
    all.sort_by(|a, b| (b.width_m() + rise_m(b)).total_cmp(&(a.width_m() + rise_m(a))));
    for gateway in all {
        let is_same = |other: &&Gateway| {
            let is_near = ends(stage, other)[0].distance(ends(stage, gateway)[0]) < CLEAR_M;
            other.action == gateway.action && (is_near || door(other).is_some() && door(other) == door(gateway))
        };
        if !found.iter().any(is_same) {
            found.push(gateway);
        }
    }
    found
}

/// Up to [`GROUP`] places on one side.
fn places(stage: &Stage, gateway: &Gateway, side: usize) -> Vec<Place> {
    let (end, mut places) = (ends(stage, gateway)[side], Vec::<Place>::new());
    let lifts = stage.level.movers.iter().filter(|mover| mover.kind == defilade_nav::level::MoverKind::Lift);
    let shafts: Vec<_> = lifts.map(|lift| lift.bounds.swept(lift.travel).padded(DVec3::ONE)).collect();
    let is_on_side = |feet: DVec3| {
        let ahead_m = (feet - end).truncate().dot(gateway.outward) * if side == 0 { -1.0 } else { 1.0 };
        (CLEAR_M..4.0 * CLEAR_M).contains(&feet.distance(end))
            && (gateway.action != Action::Door || ahead_m > CLEAR_M)
            && !shafts.iter().any(|shaft| shaft.touches(&defilade_nav::collision::Bounds::around([feet])))
    };
    for _ in 0..GROUP {
        let is_free = |feet: DVec3| is_on_side(feet) && places.iter().all(|other| other.feet.distance(feet) > APART_M);
        places.extend(stage.room_near(end, is_free));
    }
    places
}

/// `None` if it cannot be tried. Each body changes places with one on the other side.
fn try_passage(stage: &Stage, pool: &Pool, gateway: &Gateway, seed: u64) -> Option<Jam> {
    let [near, far] = [0, 1].map(|side| places(stage, gateway, side));
    let trips: Vec<[Place; 2]> = near.into_iter().zip(far).flat_map(|(a, b)| [[a, b], [b, a]]).collect();
    let times_s = trips.iter().map(|&[from, to]| Some(stage.nav.shortest_route(from, to)?.nominal_time_s()));
    let limit_s =
        times_s.map(|time_s| Some(2.0 * time_s? + SPARE_S)).sum::<Option<f64>>().filter(|&sum_s| sum_s > 0.0)?;
    let stopped_at = pool.with(seed, |simulation| {
        let spawn = |&[from, to]: &[Place; 2]| {
            let runner = Runner::new(RunnerBrief::of_no_enemy(Planner::Shortest), Errand::to(to));
            (simulation.spawn(BodySpec::new(Team(0), from.feet), runner), to.feet)
        };
        let mut left: Vec<_> = trips.iter().map(spawn).collect();
        while !left.is_empty() && simulation.tick() < ticks(limit_s) {
            simulation.step();
            left.retain(|&(id, goal)| {
                let is_through =
                    simulation.get::<Body>(id).is_some_and(|body| body.motion.feet.distance(goal) < THROUGH_M);
                if is_through {
                    simulation.make_absent(id);
                }
                !is_through
            });
        }
        left.iter().filter_map(|&(id, _)| Some(simulation.get::<Body>(id)?.motion.feet)).collect()
    });
    Some(Jam { action: gateway.action, at: ends(stage, gateway)[0], bodies: trips.len(), stopped_at })
}

pub fn send_groups(stage: &Arc<Stage>, pool: &Pool, seed: u64) -> GroupResults {
    let mut jams: Vec<Jam> =
        passages(stage).into_par_iter().filter_map(|it| try_passage(stage, pool, it, seed)).collect();
    let passages = jams.len();
    jams.retain(|jam| !jam.stopped_at.is_empty());
    GroupResults { passages, cleared: passages - jams.len(), jams }
}
