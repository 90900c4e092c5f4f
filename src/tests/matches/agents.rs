use std::f64::consts::FRAC_PI_2;

use defilade_nav::agent::Posture;
use defilade_nav::mesh::Opening;
use glam::DVec2;

use super::*;
use crate::ai::{Order, Trip};
use crate::combat::Aim;
use crate::control::{Input, Observation};
use crate::testing::at;
use crate::world::{Act, Body, BodyId, Command, Event, Medium, Speech, Trigger};

const ME: BodyId = BodyId(0);
const OTHER: BodyId = BodyId(1);

fn duel(sketch: &Sketch, other: &str) -> Simulation {
    let text = format!(
        "[teams.blue]\nspawn = [5, 10, 0]\nfacing_deg = 0\nbrain = 'idle'\nweapons = ['rifle', 'frag_grenade']\n\
         [teams.red]\nbrain = 'idle'\n{other}"
    );
    load(sketch, &text).unwrap().start(1)
}

fn after(simulation: &mut Simulation, orders: impl IntoIterator<Item = Order>, seconds: f64) -> Observation {
    orders.into_iter().for_each(|order| simulation.apply(Input::Order(ME, order)));
    run(simulation, seconds);
    simulation.observe(ME).unwrap()
}

#[test]
fn moving_an_unseen_unheard_enemy_changes_nothing_for_a_bot() {
    // The bot patrols, and fights a target in its own half; the hidden enemy is behind a wall, out of earshot.
    let sketch =
        Sketch::room(60.0).with([25.0, 0.0, 0.0], [26.0, 60.0, 8.0]).placing("prop_crate", at(45.0, 30.0, 0.0));
    let text = "[teams.blue]\nspawn = [3, 3, 0]\nroute = [[18, 50, 0], [3, 3, 0]]\n\
                [teams.red]\nbrain = 'idle'\nspawn = [[10, 45, 0], [45, 20, 0]]\ncount = 2\nrespawn_s = 8";
    let scenario = load(&sketch, text).unwrap();
    let [mut still, mut moved, mut noisy] = [1, 1, 1].map(|seed| scenario.start(seed));
    let mut noise_was_noticed = false;
    for tick in 0..ticks(40.0) {
        let movement = DVec2::from_angle(FRAC_PI_2 + tick as f64 / 120.0);
        let wander = Command {
            movement,
            aim: Some(Aim::along(movement.extend(0.0))),
            jump: tick % 200 == 0,
            ..Command::default()
        };
        moved.apply(Input::Command(BodyId(2), wander.clone()));
        noisy.apply(Input::Command(BodyId(2), Command { trigger: Trigger::Normal, ..wander }));
        for simulation in [&mut still, &mut moved, &mut noisy] {
            simulation.step();
        }
        assert_eq!(
            (still.observe(ME), still.get::<Command>(ME)),
            (moved.observe(ME), moved.get::<Command>(ME)),
            "at tick {tick}"
        );
        noise_was_noticed |= still.observe(ME) != noisy.observe(ME);
    }
    let hidden = |simulation: &Simulation| simulation.get::<Body>(BodyId(2)).unwrap().motion.feet;
    assert!(noise_was_noticed && still.score(ME).unwrap().kills > 0 && hidden(&still).distance(hidden(&moved)) > 1.0);
}

#[test]
fn feelers_and_rays_measure_the_room_and_name_what_they_meet() {
    let sketch = Sketch::room(20.0).with([0.0, 0.0, 3.0], [20.0, 20.0, 3.2]).placing("prop_barrel", at(5.0, 14.0, 0.0));
    let mut simulation = duel(&sketch, "count = 2\nspawn = [[15, 10, 0], [2, 10, 0]]");
    let feelers = after(&mut simulation, [], 2.0).feelers;
    for (ray, object, range_m) in [
        (feelers.front, "red-1", 9.79),
        (feelers.back, "level", 5.0),
        (feelers.left, "barrel", 3.72),
        (feelers.right, "level", 10.0),
        (feelers.left_front, "level", 200.0_f64.sqrt()),
        (feelers.right_front, "level", 200.0_f64.sqrt()),
        (feelers.up, "level", 2.15),
        (feelers.down, "level", 0.85),
    ] {
        assert!(ray.object.as_deref() == Some(object) && (ray.range_m - range_m).abs() < 0.01, "{ray:?}");
    }
    let fan = [Aim { yaw_rad: -FRAC_PI_2, pitch_rad: 0.0 }, Aim { yaw_rad: 0.0, pitch_rad: 0.5 }];
    let rays = simulation.cast_rays(ME, fan, 8.0).unwrap();
    assert!(
        rays[0].object.is_none()
            && rays[0].position.distance(at(5.0, 2.0, 1.6)) < 0.01
            && (rays[1].range_m - 1.4 / libm::sin(0.5)).abs() < 0.01
    );
}

#[test]
fn an_entity_is_reported_as_it_lies_and_faces() {
    for (facing_deg, could_see_me) in [(225.0_f64, true), (45.0, false)] {
        let mut simulation = duel(
            &Sketch::room(20.0),
            &format!("spawn = [10, 15, 0]\nfacing_deg = {facing_deg}\nweapons = 'smg'\nhealth = 60"),
        );
        let seen = after(&mut simulation, [], 3.0).entities.remove(0);
        assert_eq!(
            (&*seen.name, &*seen.team, seen.health, seen.weapon.as_deref(), seen.could_see_me),
            ("red-1", "red", 60.0, Some("smg"), could_see_me)
        );
        assert!(
            (seen.bearing.angle_off_rad.x.to_degrees() - 45.0).abs() < 0.01
                && (seen.bearing.range_m - 50.0_f64.sqrt()).abs() < 0.05
        );
        assert!((seen.aspect_rad.x.to_degrees().abs() - (225.0 - facing_deg)).abs() < 0.01);
    }
}

#[test]
fn nodes_tell_a_doorway_from_a_window_and_from_open_floor() {
    let (x0, x1) = (10.0, 10.3);
    let piers = [(0.0, 5.0), (6.2, 13.0), (14.4, 20.0)]
        .into_iter()
        .fold(Sketch::room(20.0), |sketch, (y0, y1)| sketch.with([x0, y0, 0.0], [x1, y1, 4.0]));
    let sketch = piers
        .with([x0, 5.0, 2.2], [x1, 6.2, 4.0])
        .with([x0, 13.0, 0.0], [x1, 14.4, 0.9])
        .with([x0, 13.0, 2.8], [x1, 14.4, 4.0]);
    let mut simulation = duel(&sketch, "spawn = [18, 18, 0]");
    let nodes = after(&mut simulation, [], 0.1).nodes;
    let marked = |opening| {
        nodes
            .iter()
            .filter(|node| node.opening == Some(opening))
            .map(|node| node.bearing.position.y)
            .collect::<Vec<_>>()
    };
    for (opening, y) in [(Opening::Doorway, 5.6), (Opening::Window, 13.7)] {
        assert!(
            !marked(opening).is_empty() && marked(opening).iter().all(|found| (found - y).abs() < 0.4),
            "{nodes:?}"
        );
    }
    let all = simulation.nodes(ME).unwrap();
    assert!(
        all.len() > nodes.len()
            && all.iter().all(|node| node.opening.is_none() || (node.bearing.position.x - 10.15).abs() < 0.5)
    );
}

#[test]
fn orders_to_move_report_how_they_stand() {
    let mut simulation = duel(&Sketch::room(20.0).with([8.0, 0.0, 0.0], [9.0, 15.0, 8.0]), "spawn = [18, 18, 0]");
    let going = after(&mut simulation, [Order::MoveTo(at(12.0, 10.0, 0.0), 2.0)], 2.0);
    assert!(going.feedback.trip == Trip::Going && (going.agent.velocity_mps.length() - 2.0).abs() < 0.05);
    let there = after(&mut simulation, [Order::Face(at(18.0, 18.0, 1.6))], 8.0);
    assert!(there.feedback.trip == Trip::Arrived && there.agent.position.distance(at(12.0, 10.0, 0.0)) < 0.1);
    let alongside = after(&mut simulation, [Order::MoveTarget(Some(OTHER))], 4.0);
    assert!(alongside.feedback.move_target == Some(OTHER) && alongside.entities[0].bearing.range_m < 1.7);
    assert_eq!(after(&mut simulation, [Order::MoveTo(at(50.0, 0.0, 0.0), 2.0)], 0.1).feedback.trip, Trip::NoRoute);
}

#[test]
fn a_prone_body_gets_up_to_climb_a_wall_on_its_route_and_lies_down_again() {
    let mut simulation = duel(&Sketch::room(20.0).with([8.0, 0.0, 0.0], [9.0, 20.0, 0.9]), "spawn = [18, 18, 0]");
    let there = after(&mut simulation, [Order::Posture(Posture::Prone), Order::MoveTo(at(12.0, 10.0, 0.0), 2.0)], 40.0);
    assert!(there.feedback.trip == Trip::Arrived && there.agent.posture == Posture::Prone);
}

#[test]
fn orders_to_turn_step_and_change_posture_take_time() {
    let mut simulation = duel(&Sketch::room(20.0), "spawn = [18, 18, 0]");
    let turning = after(&mut simulation, [Order::TurnBy(FRAC_PI_2, 0.3), Order::Posture(Posture::Kneel)], 0.1);
    assert!(turning.feedback.turn_rad.x > 1.0 && turning.agent.is_changing_posture);
    let turned = after(&mut simulation, [Order::Lean(1.0)], 1.0).agent;
    assert!(
        (turned.aim.yaw_rad - FRAC_PI_2).abs() + (turned.aim.pitch_rad - 0.3).abs() < 1e-9
            && turned.roll_rad > 0.0
            && !turned.is_changing_posture
    );
    let moving = after(&mut simulation, [Order::CentreView, Order::Thrust(0.2), Order::SideStep(-0.2)], 1.0).agent;
    assert!(
        moving.velocity_mps.distance(at(1.0, 1.0, 0.0)) < 0.01
            && moving.aim.pitch_rad.abs() + moving.roll_rad.abs() < 1e-6,
        "{moving:?}"
    );
    let braked = after(&mut simulation, [Order::Brake, Order::FaceYaw(-1.0)], 1.0).agent;
    assert!(braked.velocity_mps.length() == 0.0 && (braked.aim.yaw_rad + 1.0).abs() < 1e-9);
    assert!(after(&mut simulation, [Order::Jump], 0.3).agent.position.z > 0.4);
}

#[test]
fn leading_a_runner_hits_it_more_often_than_facing_it() {
    let mut hits = Vec::new();
    for order in [Order::LeadTarget(Some(OTHER)), Order::FaceTarget(Some(OTHER))] {
        let mut simulation = duel(
            &Sketch::room(200.0),
            "spawn = [160, 10, 0]\n[weapons.rifle]\nspread_mrad = 0\ndamage = 0\njam_chance = 0",
        );
        simulation.apply(Input::Command(OTHER, Command { movement: DVec2::Y, ..Command::default() }));
        after(&mut simulation, [order], 4.0);
        after(&mut simulation, [Order::Attack(Trigger::Normal)], 15.0);
        let score = simulation.score(ME).unwrap();
        assert!(score.shots == 30 && score.hits < 25, "even a leading shooter errs in tracking");
        hits.push(score.hits);
    }
    assert!(hits[0] > hits[1] + 3, "{hits:?}");
}

#[test]
fn a_charge_fires_on_the_run_and_queued_acts_happen_in_turn() {
    let mut simulation = duel(&Sketch::room(60.0), "spawn = [55, 50, 0]");
    let charging = after(&mut simulation, [Order::Charge(Trigger::Alt)], 1.0);
    assert!(charging.agent.position.x > 9.0 && charging.agent.weapons[0].loaded == 20 && charging.feedback.is_charging);
    let speech = Speech { phrase: "grenade".into(), to: None, medium: Medium::Voice(1.0) };
    after(&mut simulation, [Order::Charge(Trigger::Off), Order::Say(speech)], 1.0 / 60.0);
    assert!(simulation.events().iter().any(|event| matches!(event, Event::Said { .. })));
    let thrown = after(&mut simulation, [Act::Reload, Act::Select(1), Act::Throw(1.0)].map(Order::Act), 4.0);
    assert_eq!((thrown.agent.weapons[0].loaded, &*thrown.projectiles[0].name), (30, "frag_grenade"));
}

#[test]
fn a_released_body_goes_back_to_its_brain_and_a_reseeded_fork_has_other_luck() {
    let mut simulation =
        load(&Sketch::room(60.0), "[teams.a]\nspawn = [5, 5, 0]\n[teams.b]\nspawn = [50, 50, 0]\nbrain = 'idle'")
            .unwrap()
            .start(1);
    assert_eq!(after(&mut simulation, [Order::Brake], 3.0).agent.weapons[0].loaded, 30);
    simulation.apply(Input::Release(ME));
    let ticks_to_win = |seed| {
        let mut fork = simulation.fork();
        fork.reseed(seed);
        run(&mut fork, 30.0);
        fork.outcome().unwrap().ticks
    };
    assert!((2..6).any(|seed| ticks_to_win(seed) != ticks_to_win(1)));
}
