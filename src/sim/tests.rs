use std::sync::Arc;

use glam::DVec2;

use super::{Body, BodyId, Command, Event, Percepts, Recruit, Simulation, Team};
use crate::ai::{self, Journal, Sentry};
use crate::scenario::{Input, Range};
use crate::soldier::aim::{self, Aim};
use crate::soldier::{TICK_S, body, ticks};
use crate::testing::{Sketch, at, block};
use crate::{Armoury, DVec3, MapSource, RiskSettings, Stage, Weapon};

fn rifle() -> Arc<Weapon> {
    Armoury::built_in().get("rifle", "test").unwrap()
}

fn true_rifle() -> Arc<Weapon> {
    Arc::new(Weapon { spread_mrad: 0.0, ..(*rifle()).clone() })
}

fn recruit(team: u8, feet: DVec3, weapon: Arc<Weapon>) -> Recruit {
    Recruit { team: Team(team), feet, yaw_rad: 0.0, weapon: Some(weapon), respawn_s: None }
}

fn start(sketch: &Sketch, seed: u64) -> Simulation {
    Simulation::new(sketch.stage(), seed, &[ai::plugin])
}

fn run(simulation: &mut Simulation, seconds: f64) -> Vec<Event> {
    let mut events = Vec::new();
    for _ in 0..ticks(seconds) {
        simulation.step();
        events.extend(simulation.events());
    }
    events
}

fn body_of(simulation: &Simulation, id: BodyId) -> &Body {
    simulation.get(id).unwrap()
}

fn firing(aim: Aim) -> Command {
    Command { aim: Some(aim), fire: true, ..Command::default() }
}

#[test]
fn a_body_slides_along_a_wall_whatever_it_aims_at() {
    let mut simulation = start(&Sketch::room(30.0), 1);
    let id = simulation.enlist(recruit(0, at(1.0, 1.0, 0.0), rifle()), ());
    simulation.command(
        id,
        Command {
            movement: DVec2::new(0.8, -0.6),
            aim: Some(Aim { yaw_rad: 2.0, pitch_rad: 0.0 }),
            ..Command::default()
        },
    );
    run(&mut simulation, 3.0);
    let Body { motion, aim, .. } = body_of(&simulation, id);
    assert!(
        (motion.feet.y - 0.3).abs() < 0.002
            && (motion.velocity_mps.x - 4.0).abs() < 0.01
            && (aim.yaw_rad - 2.0).abs() < 1e-9,
        "{motion:?}"
    );
}

#[test]
fn a_jump_rises_half_a_metre_and_comes_down() {
    let mut simulation = start(&Sketch::room(10.0), 1);
    let id = simulation.enlist(recruit(0, at(5.0, 5.0, 0.0), rifle()), ());
    let mut heights = Vec::new();
    for tick in 0..60 {
        simulation.command(id, Command { jump: tick == 0, ..Command::default() });
        simulation.step();
        heights.push(body_of(&simulation, id).motion.feet.z);
    }
    assert!(
        (heights.iter().copied().fold(0.0, f64::max) - 3.2 * 3.2 / (2.0 * 9.81)).abs() < 0.01 && heights[59] < 0.003
    );
}

#[test]
fn commands_that_are_not_numbers_do_nothing() {
    let mut simulation = start(&Sketch::room(10.0), 1);
    let id = simulation.enlist(recruit(0, at(5.0, 5.0, 0.0), rifle()), ());
    let before = body_of(&simulation, id).clone();
    simulation.command(
        id,
        Command {
            movement: DVec2::NAN,
            aim: Some(Aim { yaw_rad: f64::INFINITY, pitch_rad: 0.0 }),
            ..Command::default()
        },
    );
    run(&mut simulation, 0.2);
    assert_eq!(body_of(&simulation, id), &before);
}

#[test]
fn lava_kills_in_a_second() {
    let mut simulation = start(&Sketch::room(10.0).with_brush(block([4.0, 4.0, 0.0], [6.0, 6.0, 0.2], "*lava1")), 1);
    let [wader, bystander] = [5.0, 3.5].map(|x| simulation.enlist(recruit(0, at(x, 5.0, 0.0), rifle()), ()));
    assert_eq!(run(&mut simulation, 0.9), []);
    assert_eq!(run(&mut simulation, 0.2), [Event::Died { body: wader }]);
    assert_eq!(body_of(&simulation, bystander).health, 100.0);
}

#[test]
fn a_level_shot_drops_as_gravity_says_and_passes_clip() {
    let mut simulation = start(&Sketch::room(201.0).with_brush(block([50.0, 0.0, 0.0], [51.0, 9.0, 8.0], "clip")), 1);
    let id = simulation.enlist(recruit(0, at(1.0, 5.0, 0.0), true_rifle()), ());
    simulation.command(id, firing(Aim::default()));
    let impact = run(&mut simulation, 0.4)
        .into_iter()
        .find_map(|event| if let Event::Impact { at, .. } = event { Some(at) } else { None })
        .unwrap();
    let drop_m = 9.81 / 2.0 * (200.0_f64 / 715.0).powi(2);
    assert!(impact.distance(at(201.0, 5.0, 1.602 - drop_m)) < 0.002, "{impact}");
}

#[test]
fn shots_at_a_standing_body_hit_as_often_as_the_planners_curve_says() {
    const SHOTS: f64 = 3000.0;
    let quick = Arc::new(Weapon { aimed_shots_per_s: 60.0, damage: 0.0, ..(*rifle()).clone() });
    for range_m in [20.0, 60.0] {
        let mut simulation = start(&Sketch::room(70.0), 1);
        let (post, target) = (at(2.0, 30.0, 0.0), at(2.0 + range_m, 30.0, 0.0));
        let id = simulation.enlist(recruit(0, post, quick.clone()), ());
        simulation.enlist(recruit(1, target, rifle()), ());
        simulation.command(id, firing(aim::lead(&quick, body::eye(post), target + DVec3::Z * 0.85, DVec3::ZERO)));
        let hits =
            run(&mut simulation, SHOTS * TICK_S).iter().filter(|event| matches!(event, Event::Hit { .. })).count();
        let expected = quick.static_hit_probability(range_m);
        assert!(
            (hits as f64 / SHOTS - expected).abs() < 3.0 * (expected * (1.0 - expected) / SHOTS).sqrt(),
            "{hits} hits at {range_m} m"
        );
    }
}

#[test]
fn a_led_shot_hits_a_runner_and_an_unled_one_misses() {
    for (lead_share, is_hit) in [(1.0, true), (0.0, false)] {
        let mut simulation = start(&Sketch::room(120.0), 1);
        let [shooter, runner] = [2.0, 110.0].map(|x| simulation.enlist(recruit(0, at(x, 10.0, 0.0), true_rifle()), ()));
        simulation.command(runner, Command { movement: DVec2::Y, ..Command::default() });
        run(&mut simulation, 1.0);
        let motion = body_of(&simulation, runner).motion;
        simulation.command(
            shooter,
            firing(aim::lead(
                &true_rifle(),
                body::eye(at(2.0, 10.0, 0.0)),
                motion.feet + DVec3::Z,
                motion.velocity_mps * lead_share,
            )),
        );
        assert_eq!(run(&mut simulation, 0.3).iter().any(|event| matches!(event, Event::Hit { .. })), is_hit);
    }
}

#[test]
fn a_sentry_needs_time_to_notice_and_more_to_turn_round() {
    let first_shot_s = |seed, enemy_x| {
        let mut simulation = start(&Sketch::room(30.0), seed);
        simulation.enlist(recruit(0, at(15.0, 15.0, 0.0), rifle()), Sentry::default());
        simulation.enlist(recruit(1, at(enemy_x, 15.0, 0.0), rifle()), ());
        (0..200).position(|_| !run(&mut simulation, TICK_S).is_empty()).unwrap() as f64 * TICK_S
    };
    for seed in 0..10 {
        let (ahead_s, behind_s) = (first_shot_s(seed, 25.0), first_shot_s(seed, 5.0));
        assert!(
            (0.49..1.1).contains(&ahead_s) && (0.6..0.7).contains(&(behind_s - ahead_s)),
            "{ahead_s} s and {behind_s} s"
        );
    }
}

#[test]
fn an_enemy_behind_a_wall_is_in_nobodys_percepts() {
    let mut simulation = start(&Sketch::room(20.0).with([9.0, 0.0, 0.0], [10.0, 15.0, 8.0]), 1);
    let [watcher, seen, _] = [3.0, 7.0, 13.0].map(|x| simulation.enlist(recruit(0, at(x, 5.0, 0.0), rifle()), ()));
    run(&mut simulation, 2.0);
    assert_eq!(
        simulation.get::<Percepts>(watcher).unwrap().contacts.iter().map(|contact| contact.id).collect::<Vec<_>>(),
        [seen]
    );
}

#[test]
fn bullets_knock_a_barrel_over() {
    let mut simulation = start(&Sketch::room(20.0).placing("prop_barrel", at(8.0, 5.0, 0.0)), 1);
    let id = simulation.enlist(recruit(0, at(3.0, 5.0, 0.0), true_rifle()), ());
    let uprightness = |simulation: &Simulation| (simulation.props()[0].rotation * glam::Vec3::Y).z;
    assert!(uprightness(&simulation) > 0.999);
    simulation.command(id, firing(Aim::along(at(5.0, 0.0, -0.8))));
    run(&mut simulation, 4.0);
    assert!(uprightness(&simulation).abs() < 0.1 && simulation.props()[0].centre.x > 8.3);
}

fn harbour_match(seed: u64) -> Range {
    let mut range = Range::new(
        Arc::new(Stage::load(&MapSource::open("harbour").unwrap()).unwrap()),
        6,
        &rifle(),
        RiskSettings::default(),
        seed,
    );
    // Into the crates ahead, shooting.
    range.apply(Input::Command(Command { movement: DVec2::X, ..firing(Aim { yaw_rad: -0.03, pitch_rad: -0.08 }) }));
    range
}

#[test]
fn forks_and_restored_snapshots_go_on_as_the_original_does() {
    let mut original = harbour_match(1).simulation;
    let centres = |simulation: &Simulation| simulation.props().iter().map(|prop| prop.centre).collect::<Vec<_>>();
    let at_rest = centres(&original);
    run(&mut original, 1.8);
    assert_ne!(centres(&original), at_rest);
    let (mut fork, snapshot) = (original.fork(), original.snapshot());
    let events = run(&mut original, 8.0);
    let hash = original.state_hash();
    assert_eq!((run(&mut fork, 8.0), fork.state_hash()), (events.clone(), hash));
    original.enlist(recruit(1, at(3.0, 10.0, 0.0), rifle()), Sentry::default());
    original.restore(&snapshot);
    assert_eq!((run(&mut original, 8.0), original.state_hash()), (events, hash));
}

#[test]
fn the_seed_changes_a_match_and_watching_it_does_not() {
    let play = |seed, is_watched| {
        let mut simulation = harbour_match(seed).simulation;
        simulation.world.resource_mut::<Journal>().is_watched = is_watched;
        run(&mut simulation, 5.0);
        (simulation.state_hash(), simulation.world.resource::<Journal>().entries.len())
    };
    let (unwatched, watched) = (play(1, false), play(1, true));
    assert!(unwatched == (watched.0, 0) && watched.1 > 0 && play(2, false).0 != unwatched.0);
}
