//! Random commands in a cluttered yard, among bots: invariants each tick, and forks at any moment.

use defilade_nav::agent::{Gait, Posture};
use defilade_nav::random;
use glam::DVec2;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use rayon::prelude::*;

use super::audit::Audit;
use super::*;
use crate::ai::Order;
use crate::combat::Aim;
use crate::control::Input;
use crate::physics::Props;
use crate::testing::{at, block, entity, prism};
use crate::world::{Act, BodyId, Command, Grenades, Medium, Speech, Trigger};

/// The first four are driven from outside.
pub const DRIVEN: u32 = 4;

pub fn scenario() -> Scenario {
    let sketch = Sketch::room(16.0)
        .with([3.0, 3.0, 1.2], [6.0, 6.0, 1.4])
        .with([9.0, 2.0, 0.6], [12.0, 4.0, 1.0])
        .with([12.0, 11.0, 0.0], [16.0, 16.0, 2.5])
        .with_brush(prism(
            &[[7.0, 12.0], [12.0, 12.0], [12.0, 15.0], [7.0, 15.0]],
            -1.0,
            |x, _| (x - 7.0) / 2.0,
            "stone",
        ))
        .with_brush(prism(&[[2.0, 9.0], [4.0, 8.0], [5.0, 10.0], [3.0, 11.0]], 0.0, |x, _| 1.5 * x - 2.9, "stone"))
        .with_brush(block([8.0, 5.0, 0.0], [8.05, 9.0, 2.0], "wood"))
        .with_brush(block([10.0, 7.0, 0.0], [14.0, 7.05, 2.0], "glass"))
        .with_entity(entity("func_door", &[("angle", "90")], &block([8.0, 0.5, 0.0], [8.1, 2.0, 2.2], "wood")))
        .with_entity(entity("func_plat", &[], &block([14.0, 9.0, 0.0], [16.0, 11.0, 2.5], "metal")))
        .with_brush(block([11.9, 15.1, 0.0], [12.0, 15.9, 2.5], "ladder"))
        .with_entity(entity(
            "trigger_teleport",
            &[("target", "t")],
            &block([0.5, 14.0, 0.0], [1.5, 15.0, 1.0], "trigger"),
        ))
        .with_entity(entity("trigger_push", &[("target", "t")], &block([4.0, 13.0, 0.0], [5.0, 14.0, 0.3], "trigger")))
        .with_entity(entity("info_target", &[("targetname", "t"), ("origin", "416 416 112")], ""));
    let props = (0..8).map(|index| {
        (["prop_crate", "prop_barrel"][index % 2], at(1.5 + 1.8 * index as f64, 7.0 + 3.5 * (index % 2) as f64, 0.9))
    });
    let text = "
        weapons = { rifle.jam_chance = 0.1, frag_grenade.spare_rounds = 9, frag_grenade.damage = 90, grenade_launcher.damage = 90 }
        items = [{ kind = 'ammo', name = 'rifle', at = [[2, 2, 0], [14, 2, 0]] }, { kind = 'weapon', name = 'smg', at = [7, 7, 0] }]
        [teams.driven]
        spawn = 'random'
        respawn_s = 1
        medkits = 1
        members = [
            { count = 2, weapons = ['frag_grenade', 'rifle', 'smoke_grenade', 'pistol'] },
            { count = 2, weapons = ['grenade_launcher', 'shotgun', 'machine_gun', 'sniper'] },
        ]
        [teams.bots]
        count = 2
        spawn = 'random'
        respawn_s = 1
        weapons = ['smg', 'pistol']";
    load(&props.fold(sketch, |sketch, (class, origin)| sketch.placing(class, origin)), text).unwrap()
}

pub fn pick<T: Clone>(rng: &mut impl Rng, choices: &[T]) -> T {
    choices.choose(rng).unwrap().clone()
}

/// Mostly within ±`most`, and now and then absurd.
fn number(rng: &mut impl Rng, most: f64) -> f64 {
    if rng.random_bool(0.01) {
        pick(rng, &[f64::NAN, f64::INFINITY, -1e300, 0.0])
    } else {
        rng.random_range(-most..most)
    }
}

pub fn random_input(rng: &mut ChaCha8Rng) -> Input {
    random_input_within(rng, 16.0)
}

/// For a map of this size.
pub fn random_input_within(rng: &mut ChaCha8Rng, size_m: f64) -> Input {
    let half_m = size_m / 2.0;
    let id = BodyId(rng.random_range(0..DRIVEN));
    let acts = [
        Act::Reload,
        Act::Unjam,
        Act::Select(rng.random_range(0..6)),
        Act::NextMode,
        Act::Throw(number(rng, 1.5)),
        Act::Drop,
        Act::PickUp(None),
        Act::PickUp(None),
        Act::Bandage,
        Act::Heal,
    ];
    let act = if rng.random_bool(0.01) { Act::Surrender } else { pick(rng, &acts) };
    let (trigger, posture) = (
        pick(rng, &[Trigger::Off, Trigger::Normal, Trigger::Alt]),
        pick(rng, &[Posture::Stand, Posture::Stand, Posture::Kneel, Posture::Prone]),
    );
    if rng.random_bool(0.2) {
        let (point, other) = (
            at(half_m + number(rng, half_m + 1.0), half_m + number(rng, half_m + 1.0), 0.0),
            Some(BodyId(rng.random_range(0..8))),
        );
        let orders = [
            Order::MoveTo(point, number(rng, 9.0)),
            Order::MoveTarget(other),
            Order::Thrust(number(rng, 2.0)),
            Order::TurnBy(number(rng, 4.0), number(rng, 1.0)),
            Order::Face(point),
            Order::FaceYaw(number(rng, 9.0)),
            Order::LeadTarget(other),
            Order::Charge(trigger),
            Order::Posture(posture),
            Order::Lean(number(rng, 2.0)),
            Order::Act(act),
        ];
        return Input::Order(id, pick(rng, &orders));
    }
    let command = Command {
        movement: DVec2::new(number(rng, 1.5), number(rng, 1.5)),
        gait: pick(rng, &[Gait::Walk, Gait::Run, Gait::Sprint]),
        aim: Some(Aim { yaw_rad: number(rng, 4.0), pitch_rad: number(rng, 0.8) }),
        posture,
        lean: if rng.random_bool(0.2) { number(rng, 1.5) } else { 0.0 },
        jump: rng.random_bool(0.25),
        mind_edges: rng.random(),
        trigger,
        act: rng.random_bool(0.3).then_some(act),
        say: rng.random_bool(0.1).then(|| Speech {
            phrase: "here".into(),
            to: None,
            medium: Medium::Voice(number(rng, 1.5)),
        }),
    };
    Input::Command(id, command)
}

/// The inputs depend only on the seed and the tick, so a fork gets the same ones.
fn step(simulation: &mut Simulation, seed: u64) {
    let mut rng = random::stream(seed, "chaos", [simulation.tick(), 0]);
    if rng.random_bool(0.15) {
        simulation.apply(random_input(&mut rng));
    }
    simulation.step();
}

#[test]
fn no_body_is_in_a_solid_no_number_is_nan_and_no_round_is_made_or_lost() {
    let scenario = scenario();
    seeds(6).into_par_iter().for_each(|seed| {
        let mut simulation = scenario.start(seed);
        let mut audit = Audit::of(&simulation);
        for tick in 0..ticks(60.0) {
            step(&mut simulation, seed);
            assert_eq!(audit.check(&simulation), Ok(()), "seed {seed}");
            assert!(simulation.is_finite(), "seed {seed}, tick {tick}");
        }
        assert!(audit.shots > 20, "seed {seed}");
    });
}

fn has_grenades_and_props_in_motion(simulation: &Simulation) -> bool {
    let world = &simulation.world;
    world.resource::<Grenades>().0.iter().any(|grenade| grenade.loose.velocity_mps.length() > 1.0)
        && world.resource::<Props>().0.iter().any(|prop| prop.loose.velocity_mps.length() > 0.5)
}

#[test]
fn forks_and_restored_snapshots_end_as_the_original_does() {
    let scenario = scenario();
    (0..200).into_par_iter().for_each(|seed| {
        let (mut original, earliest) =
            (scenario.start(seed), random::stream(seed, "fork", [0, 0]).random_range(0..300));
        while original.tick() < earliest || !has_grenades_and_props_in_motion(&original) {
            step(&mut original, seed);
            assert!(original.tick() < 20_000, "seed {seed}");
        }
        let finish = |simulation: &mut Simulation| {
            (0..240).for_each(|_| step(simulation, seed));
            simulation.state_hash()
        };
        let (mut fork, snapshot, mut other) = (original.fork(), original.snapshot(), scenario.start(seed + 1));
        let hash = finish(&mut original);
        assert_ne!(finish(&mut other), hash);
        other.restore(&snapshot);
        original.restore(&snapshot);
        assert_eq!([finish(&mut fork), finish(&mut original), finish(&mut other)], [hash; 3], "seed {seed}");
    });
}

#[test]
fn watching_and_observing_change_nothing() {
    let scenario = scenario();
    let [mut plain, mut watched] = [1, 1].map(|seed| scenario.start(seed));
    watched.watch_decisions();
    for _ in 0..600 {
        step(&mut plain, 1);
        step(&mut watched, 1);
        watched.observe(BodyId(0));
    }
    assert!(
        plain.state_hash() == watched.state_hash()
            && !watched.world.resource::<crate::ai::Journal>().entries.is_empty()
    );
}
