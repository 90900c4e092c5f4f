//! Pinned results. A change that is meant to leave behaviour alone must not move them, and no platform may.
//!
//! After a change that is meant to move them, `DEFILADE_REPIN=1 cargo test --release pins` writes the new values.

use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

use defilade_nav::clock::ticks;
use defilade_nav::random;
use rand::RngExt;
use xxhash_rust::xxh3::Xxh3;

use crate::env::{Array, Choice, Episode, Observations, Settings, Task};
use crate::physics::Props;
use crate::scenario::{Scenario, ScenarioSource};
use crate::world::{Grenades, Simulation};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/pins");

fn check(file: &str, found: &str) {
    let path = Path::new(FOLDER).join(file);
    if std::env::var_os("DEFILADE_REPIN").is_some() {
        std::fs::write(&path, found).unwrap();
    }
    let pinned = std::fs::read_to_string(&path).unwrap();
    assert!(found.lines().eq(pinned.lines()), "{file} has:\n{pinned}but the results are:\n{found}");
}

/// Where every body is, where it aims and how hurt it is. Unlike the state hash, this ignores how state is laid out.
fn hash_bodies(simulation: &Simulation, hasher: &mut Xxh3) {
    for (_, body) in simulation.bodies() {
        let feet = body.motion.feet;
        for number in [feet.x, feet.y, feet.z, body.aim.yaw_rad, body.aim.pitch_rad, body.condition.health] {
            hasher.update(&number.to_le_bytes());
        }
    }
}

#[test]
fn each_built_in_scenario_keeps_its_trajectories() {
    let mut found = String::new();
    for name in ScenarioSource::built_in() {
        let scenario = Scenario::load(ScenarioSource::open(name).unwrap()).unwrap();
        let mut hasher = Xxh3::new();
        for seed in 1..=2 {
            let mut simulation = scenario.start(seed);
            while simulation.outcome().is_none() && simulation.tick() < ticks(60.0) {
                simulation.step();
                hash_bodies(&simulation, &mut hasher);
            }
        }
        writeln!(found, "{name} {:016x}", hasher.digest()).unwrap();
    }
    check("trajectories.txt", &found);
}

#[test]
fn each_task_keeps_its_observations_and_reward_terms() {
    let mut found = String::new();
    for name in ScenarioSource::built_in_tasks().filter(|name| *name != "battle-v2") {
        let changes = toml::Table::from_iter([("maps".to_owned(), "harbour".into())]);
        let settings = Settings { task: name.into(), changes, is_single: true, ..Settings::default() };
        let task = Arc::new(Task::load(settings).unwrap());
        let (mut hasher, is_discrete) = (Xxh3::new(), name == "aim-v2");
        // Random actions in the first episode, and the built-in brain's in the second.
        for seed in 0..2 {
            let mut episode = Episode::start(&task, seed, None).unwrap();
            let mut rng = random::stream(seed, "pins", [0, 0]);
            for _ in 0..100 {
                let draw = |_| if is_discrete { rng.random_range(0..10).into() } else { rng.random_range(-1.0..1.0) };
                let random = Choice::Action((0..task.action_width()).map(draw).collect());
                let verdict = episode.step([if seed == 0 { random } else { Choice::Demonstration }].into()).unwrap();
                let mut observations = Observations::new(&task, 1);
                episode.observe(&task, &mut observations.rows());
                let Array::Floats(vector) = &observations.arrays[0] else { unreachable!() };
                for number in verdict.terms[0].into_iter().chain(vector.iter().copied().map(f64::from)) {
                    hasher.update(&number.to_le_bytes());
                }
                if episode.is_over() {
                    break;
                }
            }
        }
        writeln!(found, "{name} {:016x}", hasher.digest()).unwrap();
    }
    check("observations.txt", &found);
}

/// `tests/platforms/run` compares the same hash with other builds, WebAssembly among them.
#[test]
fn a_chaotic_match_ends_with_the_same_hash_everywhere() {
    let source = ScenarioSource::open(Path::new(FOLDER).join("chaos.toml")).unwrap();
    let mut simulation = Scenario::load(source).unwrap().start(1);
    let (mut grenade_ticks, mut prop_ticks) = (0, 0);
    while simulation.outcome().is_none() {
        simulation.step();
        let props = &simulation.world.resource::<Props>().0;
        grenade_ticks += usize::from(!simulation.world.resource::<Grenades>().0.is_empty());
        prop_ticks += usize::from(props.iter().any(|prop| prop.loose.velocity_mps.length() > 0.5));
    }
    assert!(grenade_ticks > 300 && prop_ticks > 30, "grenades flew in {grenade_ticks} ticks, props in {prop_ticks}");
    check("chaos.txt", &format!("{:016x}\n", simulation.state_hash()));
}
