use defilade_nav::agent::stance::{Gait, Posture};
use glam::DVec2;

use super::*;
use crate::combat::condition::Condition;
use crate::combat::silhouette::Zone;
use crate::testing::{at, block};
use crate::world::SoundKind;

fn going(movement: DVec2) -> Command {
    Command { movement, ..Command::default() }
}

fn speed_mps(command: Command, condition: impl FnOnce(&mut Condition)) -> f64 {
    let mut simulation = start(&Sketch::room(40.0));
    let id = simulation.add(0, at(20.0, 20.0, 0.0));
    condition(&mut simulation.get_mut::<Body>(id).unwrap().condition);
    simulation.obey(id, command, 1.5);
    simulation.body(id).motion.velocity_mps.length()
}

#[test]
fn gait_posture_and_direction_set_the_speed() {
    let ahead = going(DVec2::X);
    for (command, expected_mps) in [
        (Command { gait: Gait::Walk, ..ahead.clone() }, 1.5),
        (ahead.clone(), 5.0),
        (Command { gait: Gait::Sprint, ..ahead.clone() }, 7.0),
        (Command { gait: Gait::Sprint, trigger: Trigger::Normal, ..ahead.clone() }, 5.0),
        (Command { gait: Gait::Sprint, ..going(DVec2::Y) }, 3.5),
        (going(DVec2::NEG_X), 2.5),
        (Command { posture: Posture::Kneel, ..ahead.clone() }, 1.8),
        (Command { posture: Posture::Prone, ..ahead.clone() }, 0.6),
        (Command { lean: 1.0, ..ahead }, 1.05),
    ] {
        let speed_mps = speed_mps(command.clone(), |_| {});
        assert!((speed_mps - expected_mps).abs() < 0.02, "{speed_mps} m/s for {command:?}");
    }
}

#[test]
fn fatigue_and_pain_slow_a_body_and_fear_hurries_it() {
    assert!(speed_mps(going(DVec2::X), |condition| condition.fatigue = 0.9) < 4.1);
    assert!(speed_mps(going(DVec2::X), |condition| condition.pain = 1.0) < 3.5);
    assert!(speed_mps(going(DVec2::X), |condition| condition.fear = 1.0) > 5.2);
}

#[test]
fn a_body_keeps_its_speed_along_a_wall() {
    let mut simulation = start(&Sketch::room(30.0));
    let id = simulation.add(0, at(1.0, 1.0, 0.0));
    simulation.obey(id, going(DVec2::new(0.8, -0.6)), 2.0);
    let motion = simulation.body(id).motion;
    assert!((motion.feet.y - 0.3).abs() < 0.002 && (motion.velocity_mps.x - 4.0).abs() < 0.01, "{motion:?}");
}

#[test]
fn a_jump_rises_half_a_metre_and_comes_down() {
    let mut simulation = start(&Sketch::room(10.0));
    let id = simulation.add(0, at(5.0, 5.0, 0.0));
    let height_after = |tick| {
        simulation.obey(id, Command { jump: tick == 0, ..Command::default() }, 1.0 / 60.0);
        simulation.body(id).motion.feet.z
    };
    let heights: Vec<f64> = (0..60).map(height_after).collect();
    assert!(
        (heights.iter().copied().fold(0.0, f64::max) - 3.2 * 3.2 / (2.0 * 9.81)).abs() < 0.01 && heights[59] < 0.003
    );
}

#[test]
fn commands_that_are_not_numbers_do_nothing() {
    let mut simulation = start(&Sketch::room(10.0));
    let id = simulation.add(0, at(5.0, 5.0, 0.0));
    let before = simulation.body(id).clone();
    simulation.obey(
        id,
        Command { movement: DVec2::NAN, lean: f64::NAN, ..aiming(Aim { yaw_rad: f64::INFINITY, pitch_rad: 0.0 }) },
        0.2,
    );
    assert_eq!(simulation.body(id), &before);
}

#[test]
fn a_low_body_passes_under_what_a_higher_cannot_and_stays_low_there() {
    for (gap_m, higher, lower, eye_m) in
        [(1.2, Posture::Stand, Posture::Kneel, 1.0), (0.6, Posture::Kneel, Posture::Prone, 0.4)]
    {
        let mut simulation = start(&Sketch::room(20.0).with([3.0, 0.0, gap_m], [19.0, 20.0, 8.0]));
        let id = simulation.add(0, at(2.0, 5.0, 0.0));
        simulation.obey(id, Command { posture: higher, ..going(DVec2::X) }, 3.0);
        assert!(simulation.body(id).motion.feet.x < 2.7);
        simulation.obey(id, Command { posture: lower, ..going(DVec2::X) }, 3.0);
        simulation.obey(id, Command::default(), 2.0);
        let body = simulation.body(id);
        assert!(
            body.motion.feet.x > 3.5 && body.stance.posture == lower && (body.eye().z - eye_m).abs() < 0.01,
            "{body:?}"
        );
    }
}

#[test]
fn leaning_shows_the_head_past_a_corner_but_never_through_a_wall() {
    let mut simulation = start(&Sketch::room(20.0).with([6.0, 0.0, 0.0], [6.3, 5.3, 3.0]));
    let (leaner, shooter, walled) = (
        simulation.add(0, at(5.5, 5.0, 0.0)),
        simulation.add(1, at(15.0, 5.4, 0.0)),
        simulation.add(0, at(2.0, 19.69, 0.0)),
    );
    let head = at(5.5, 5.4, 1.5);
    assert_eq!(hits(&simulation.shoot_at(shooter, head)), 0);
    simulation.set_command(walled, Command { lean: 1.0, ..Command::default() });
    simulation.obey(leaner, Command { lean: 1.0, ..Command::default() }, 2.0);
    assert!(
        simulation.percepts(leaner).contact(shooter).is_some()
            && (19.75..=19.81).contains(&simulation.body(walled).eye().y)
    );
    assert!(
        simulation.shoot_at(shooter, head).iter().any(|event| matches!(event, Event::Hit { zone: Zone::Head, .. }))
    );
}

#[test]
fn a_shot_that_would_hit_a_higher_posture_passes_over_a_lower() {
    for (height_m, expected) in [(1.3, [1, 0, 0]), (0.8, [1, 1, 0]), (0.35, [1, 1, 1])] {
        let struck = [Posture::Stand, Posture::Kneel, Posture::Prone].map(|posture| {
            let mut simulation = start(&Sketch::room(60.0));
            let shooter = simulation.add(0, at(2.0, 5.0, 0.0));
            simulation.spawn(BodySpec { posture, ..BodySpec::new(Team(1), at(50.0, 5.0, 0.0)) }, ());
            hits(&simulation.shoot_at(shooter, at(50.0, 5.0, height_m)))
        });
        assert_eq!(struck, expected, "at {height_m} m");
    }
}

#[test]
fn a_prone_bodys_legs_do_not_stick_through_a_wall() {
    let mut simulation = start(&Sketch::room(20.0).with([5.0, 0.0, 0.0], [5.1, 20.0, 3.0]));
    let shooter = simulation.add(0, at(4.5, 2.0, 0.0));
    simulation.spawn(BodySpec { posture: Posture::Prone, ..BodySpec::new(Team(1), at(5.45, 5.0, 0.0)) }, ());
    assert_eq!(hits(&simulation.shoot_at(shooter, at(4.5, 5.0, 0.1))), 0);
}

#[test]
fn damage_depends_on_the_zone_and_armour_shields_the_torso() {
    for (point, armour, zone, expected) in [
        (at(6.0, 5.0, 1.6), 100.0, Zone::Head, 105.0),
        (at(6.0, 5.0, 1.2), 0.0, Zone::Torso, 35.0),
        (at(6.0, 5.0, 1.2), 100.0, Zone::Torso, 14.0),
        (at(6.0, 5.0, 1.2), 5.0, Zone::Torso, 30.0),
        (at(6.0, 5.22, 1.2), 100.0, Zone::Limb, 21.0),
        (at(6.0, 5.0, 0.5), 100.0, Zone::Limb, 21.0),
    ] {
        let mut simulation = start(&Sketch::room(20.0));
        let shooter = simulation.add(0, at(2.0, 5.0, 0.0));
        simulation.spawn(
            BodySpec { condition: Condition::fresh(100.0, armour), ..BodySpec::new(Team(1), at(6.0, 5.0, 0.0)) },
            (),
        );
        let events = simulation.shoot_at(shooter, point);
        let is_expected = |event: &Event| matches!(*event, Event::Hit { zone: struck, damage, .. } if struck == zone && (damage / expected - 1.0).abs() < 0.05);
        assert!(events.iter().any(is_expected), "{events:?}");
    }
}

#[test]
fn a_wound_hurts_and_bleeds_until_it_is_bandaged_and_a_medkit_restores() {
    let mut simulation = start(&Sketch::room(20.0));
    let shooter = simulation.add(0, at(2.0, 5.0, 0.0));
    let id = simulation.spawn(
        BodySpec {
            kit: Kit { bandages: 1, medkits: 1, ..Kit::default() },
            ..BodySpec::new(Team(1), at(6.0, 5.0, 0.0))
        },
        (),
    );
    simulation.shoot_at(shooter, at(6.0, 5.0, 1.2));
    let wounded = simulation.body(id).condition;
    assert!(wounded.pain > 0.4 && wounded.fear > 0.2 && simulation.percepts(id).hurt.unwrap().from.x < -0.9);
    simulation.act(id, Act::Bandage, 3.1);
    let bandaged = simulation.body(id).condition;
    simulation.run(20.0);
    let rested = simulation.body(id).condition;
    assert!(
        bandaged.health < wounded.health - 1.0 && rested.health == bandaged.health && rested.pain + rested.fear == 0.0
    );
    simulation.act(id, Act::Heal, 5.1);
    let body = simulation.body(id);
    assert_eq!((body.condition.health, body.kit.bandages, body.kit.medkits), (100.0, 0, 0));
}

#[test]
fn a_fall_harms_only_beyond_what_routes_drop() {
    for (height_m, expected) in [(4.0, 100.0), (6.7, 72.0), (13.0, 0.0)] {
        let mut simulation = start(&Sketch::room(20.0).with([0.0, 0.0, 0.0], [3.0, 20.0, height_m]));
        let id = simulation.add(0, at(2.0, 5.0, height_m));
        simulation.obey(id, going(DVec2::X), 3.0);
        assert!((simulation.body(id).condition.health - expected).abs() < 3.0, "{:?}", simulation.body(id));
    }
}

#[test]
fn lava_kills_in_a_second() {
    let mut simulation = start(&Sketch::room(10.0).with_brush(block([4.0, 4.0, 0.0], [6.0, 6.0, 0.2], "*lava1")));
    let [wader, bystander] = [5.0, 3.5].map(|x| simulation.add(0, at(x, 5.0, 0.0)));
    assert_eq!(simulation.run(0.9), []);
    assert_eq!(simulation.run(0.2), [Event::Died { body: wader, by: None }]);
    assert!(simulation.body(bystander).condition.health == 100.0 && simulation.body(bystander).condition.fear > 0.2);
}

#[test]
fn a_body_blocks_a_passage_and_is_passed_in_the_open() {
    for (sketch, gets_past) in
        [(Sketch::room(20.0).with([0.0, 0.9, 0.0], [20.0, 2.0, 3.0]), false), (Sketch::room(20.0), true)]
    {
        let mut simulation = start(&sketch);
        let [mover, stander] = [15.0, 10.0].map(|x| simulation.add(0, at(x, 0.45, 0.0)));
        for _ in 0..240 {
            simulation.obey(mover, going(DVec2::NEG_X), 1.0 / 60.0);
            assert!(simulation.body(mover).motion.feet.distance(simulation.body(stander).motion.feet) >= 0.549);
        }
        assert_eq!(simulation.body(mover).motion.feet.x < 10.0, gets_past);
    }
}

#[test]
fn a_sprinter_gasps_then_collapses_then_recovers_and_a_runner_never_does() {
    let mut simulation = start(&Sketch::room(1000.0));
    let [sprinter, runner] = [5.0, 15.0].map(|y| simulation.add(0, at(1.0, y, 0.0)));
    simulation.set_command(runner, going(DVec2::X));
    simulation.set_command(sprinter, Command { gait: Gait::Sprint, ..going(DVec2::X) });
    let mut story = Vec::new();
    for _ in 0..35 {
        let has_gasped =
            simulation.run(1.0).iter().any(|event| matches!(event, Event::Noise { kind: SoundKind::Gasp, .. }));
        let body = simulation.body(sprinter);
        let is_down = body.stance.posture == Posture::Prone && body.motion.velocity_mps == DVec3::ZERO;
        story.push(if is_down {
            "down"
        } else if has_gasped {
            "gasping"
        } else {
            "up"
        });
    }
    story.dedup();
    assert_eq!(story, ["up", "gasping", "down", "up"]);
    simulation.run(150.0);
    assert!((0.3..0.6).contains(&simulation.body(runner).condition.fatigue));
}
