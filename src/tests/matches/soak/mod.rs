//! One seed makes a whole test: a level, teams, kit, brains, obstacles, commands and a fork.

mod levels;
mod other_uses;

use std::sync::Arc;

use defilade_nav::agent::Posture;
use defilade_nav::mesh::{Obstacle, Sampler};
use defilade_nav::random;
use glam::{DVec2, DVec3};
use levels::Kind;
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use super::audit::Audit;
use super::chaos::{DRIVEN, pick, random_input_within};
use super::*;
use crate::ai::Order;
use crate::control::Input;
use crate::planning::Stage;
use crate::world::{Body, BodyId};

const CHAOS_S: f64 = 20.0;
const OBSTACLES: u32 = 4;
const WEAPONS: [&str; 10] = [
    "pistol",
    "smg",
    "rifle",
    "sniper",
    "shotgun",
    "machine_gun",
    "grenade_launcher",
    "frag_grenade",
    "smoke_grenade",
    "stun_grenade",
];

type Checked = std::result::Result<(), String>;

struct Soak {
    seed: u64,
    size_m: f64,
    stage: Arc<Stage>,
    ground: Sampler,
}

fn team(name: &str, count: u32, brain: &str, rng: &mut ChaCha8Rng) -> String {
    let arm_count = rng.random_range(1..=4);
    let weapons: Vec<&&str> = WEAPONS.sample(rng, arm_count).collect();
    let squad = if matches!(brain, "soldier" | "militia") { "squad = 'all', " } else { "" };
    format!(
        "[teams.{name}]\nbrain = '{brain}'\nspawn = 'random'\nweapons = {weapons:?}\narmour = {}\nrespawn_s = {}\n\
         members = [{{ {squad}count = {count} }}]\n",
        rng.random_range(0..=100),
        rng.random_range(1..=8),
    )
}

impl Soak {
    fn new(seed: u64, kind: Kind) -> Self {
        let (map, size_m) = kind.draw(seed);
        let stage = levels::load(&map);
        Self { seed, size_m, ground: Sampler::new(&stage.nav, stage.nav.largest_component()), stage }
    }

    fn scenario(&self) -> Scenario {
        let mut rng = random::stream(self.seed, "soak teams", [0, 0]);
        let mut text = format!(
            "limits.time_s = 86400\ncrowds = [{{ count = {}, activity = '{}' }}]\n",
            rng.random_range(1..=20),
            pick(&mut rng, &["errands", "wander", "flock", "stand"]),
        );
        text += &team("driven", DRIVEN, "idle", &mut rng);
        for name in ["blue", "orange", "green"].into_iter().take(rng.random_range(2..=3)) {
            let brain = pick(&mut rng, &["soldier", "soldier", "militia", "baseline", "sentry"]);
            text += &team(name, rng.random_range(1..=4), brain, &mut rng);
        }
        crate::testing::scenario(&self.stage, &text)
    }

    fn obstacle(&self, rng: &mut ChaCha8Rng) -> Input {
        let (number, feet, yaw_rad) =
            (rng.random_range(0..OBSTACLES), self.ground.draw(rng).feet, rng.random_range(0.0..6.3));
        let half = DVec2::from_angle(yaw_rad).extend(0.0) * rng.random_range(0.5..8.0);
        match rng.random_range(0..4) {
            0 => Input::Clear(number),
            1 => Input::Block(number, Obstacle::Vehicle(feet, yaw_rad)),
            _ => Input::Block(number, Obstacle::Barricade([feet - half, feet + half])),
        }
    }

    /// The inputs depend only on the seed and the tick, so a fork gets the same ones.
    fn step(&self, simulation: &mut Simulation) {
        let mut rng = random::stream(self.seed, "soak", [simulation.tick(), 0]);
        if rng.random_bool(0.1) {
            simulation.apply(random_input_within(&mut rng, self.size_m));
        }
        if rng.random_bool(0.005) {
            simulation.apply(self.obstacle(&mut rng));
        }
        simulation.step();
    }

    /// With the others and the obstacles gone, a body that has been through all that can still get anywhere.
    fn check_progress(&self, simulation: &mut Simulation) -> Checked {
        let is_fit =
            |(id, body): &(BodyId, &Body)| id.0 < DRIVEN && body.is_in_play() && body.condition.health == 100.0;
        let Some((walker, _)) = simulation.bodies().find(is_fit) else { return Ok(()) };
        let others: Vec<BodyId> = simulation.bodies().map(|(id, _)| id).filter(|&id| id != walker).collect();
        others.into_iter().for_each(|id| simulation.apply(Input::Edit(crate::control::Edit::Remove(id))));
        (0..OBSTACLES).for_each(|number| simulation.apply(Input::Clear(number)));
        simulation.apply(Input::Command(walker, crate::world::Command::default()));
        simulation.apply(Input::Order(walker, Order::Posture(Posture::Stand)));
        run(simulation, 6.0);
        let feet = |simulation: &Simulation| -> Option<DVec3> {
            simulation.get::<Body>(walker).filter(|body| body.condition.health == 100.0).map(|body| body.motion.feet)
        };
        let Some(start) = feet(simulation) else { return Ok(()) };
        let goal = self.ground.draw(&mut random::stream(self.seed, "soak goal", [0, 0]));
        let route = self.stage.snap(start).map(|start| self.stage.nav.shortest_route(start, goal));
        // One who is off the navmesh must first blunder back onto it.
        let time_s = route.map_or(Some(60.0), |route| Some(route?.nominal_time_s()));
        let time_s = time_s.ok_or(format!("no route leads from {start} to {}", goal.feet))?;
        simulation.apply(Input::Order(walker, Order::MoveTo(goal.feet, 4.0)));
        for _ in 0..ticks(3.0 * time_s + 10.0) {
            simulation.step();
            if feet(simulation).is_none_or(|feet| feet.distance(goal.feet) < 1.0) {
                return Ok(());
            }
        }
        Err(format!("{walker:?} went from {start} to {:?}, and not to {}", feet(simulation), goal.feet))
    }

    fn check(&self) -> Checked {
        let mut simulation = self.scenario().start(self.seed);
        let (mut audit, mut fork) = (Audit::of(&simulation), None);
        let fork_tick = random::stream(self.seed, "soak fork", [0, 0]).random_range(0..ticks(CHAOS_S));
        for tick in 0..ticks(CHAOS_S) {
            fork = fork.or_else(|| (tick == fork_tick).then(|| simulation.fork()));
            self.step(&mut simulation);
            audit.check(&simulation)?;
            // It takes as long as a hundred ticks, and what is no number stays so.
            if tick % 120 == 119 && !simulation.is_finite() {
                return Err(format!("tick {tick}: a number is not finite"));
            }
        }
        let mut fork = fork.unwrap();
        (fork_tick..simulation.tick()).for_each(|_| self.step(&mut fork));
        if fork.state_hash() != simulation.state_hash() {
            return Err(format!("the fork of tick {fork_tick} ends otherwise"));
        }
        self.check_progress(&mut simulation)
    }
}

/// Fails with the fault of every seed that has one.
fn for_seeds(seeds: impl IntoParallelIterator<Item = u64>, check: impl Fn(u64) -> Checked + Sync) {
    let fault = |seed| {
        let checked = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| check(seed)));
        checked.unwrap_or(Err("a panic".to_owned())).err().map(|fault| format!("seed {seed}: {fault}"))
    };
    let faults: Vec<String> = seeds.into_par_iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn any_match_on_any_level_stays_sound_forks_exactly_and_leaves_nobody_stuck() {
    for_seeds(seeds(8), |seed| Soak::new(seed, Kind::of(seed)).check());
}

/// A body comes back by a door, makes way for an obstacle, spawns by a breakable, or ends up on a handrail, a roof or a bed.
#[test]
fn matches_in_which_a_body_is_put_where_there_is_little_room_stay_sound() {
    for_seeds([310, 349, 467], |seed| Soak::new(seed, Kind::Town).check());
    for_seeds([331, 426, 830, 932], |seed| Soak::new(seed, Kind::of(seed)).check());
}
