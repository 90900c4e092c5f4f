use defilade_nav::agent::stance::{Gait, Posture};
use glam::DVec2;

use super::*;
use crate::ai::{Duty, Errand, Rifleman, Sentry};
use crate::testing::at;
use crate::world::{Eyesight, Medium, SoundKind, Speech};

const WATCHER: DVec3 = DVec3::new(100.0, 100.0, 0.0);

/// How long a watcher who faces +X takes to notice a body, if it does within 10 s.
fn noticed_s(sketch: Sketch, offset: DVec3, command: Command, prepare: impl FnOnce(&mut Body)) -> Option<f64> {
    let mut simulation = start(&sketch);
    let watcher = simulation.add(0, WATCHER);
    let other = simulation.spawn(BodySpec { posture: command.posture, ..BodySpec::new(Team(1), WATCHER + offset) }, ());
    prepare(&mut simulation.get_mut::<Body>(watcher).unwrap());
    simulation.set_command(other, command);
    (1..100).map(|tenths| f64::from(tenths) / 10.0).find(|_| {
        simulation.run(0.1);
        simulation.percepts(watcher).contact(other).is_some()
    })
}

#[test]
fn range_posture_movement_cover_and_stress_change_the_time_to_notice() {
    let (open, ahead, still) = (|| Sketch::room(200.0), at(30.0, 0.0, 0.0), Command::default);
    let time_s = |offset, command| noticed_s(open(), offset, command, |_| {}).unwrap();
    let default_s = time_s(ahead, still());
    assert!(
        time_s(ahead / 3.0, still()) < default_s
            && time_s(ahead, Command { movement: DVec2::Y, ..still() }) < default_s
    );
    for slower_s in [
        time_s(ahead * 3.0, still()),
        time_s(at(8.0, 29.0, 0.0), still()),
        time_s(ahead, Command { posture: Posture::Kneel, ..still() }),
        time_s(ahead, Command { posture: Posture::Prone, ..still() }) / 1.5,
        noticed_s(open().with([129.0, 90.0, 0.0], [129.3, 110.0, 1.4]), ahead, still(), |_| {}).unwrap() / 2.0,
        noticed_s(open(), ahead, still(), |body| body.condition.fatigue = 0.7).unwrap(),
        noticed_s(open(), ahead, still(), |body| body.condition.pain = 0.7).unwrap(),
        noticed_s(open(), ahead, still(), |body| body.condition.fear = 0.7).unwrap(),
    ] {
        assert!(slower_s > default_s, "{slower_s} against {default_s}");
    }
}

#[test]
fn nothing_is_seen_behind_out_of_range_or_wholly_in_cover() {
    let (open, ahead, still) = (|| Sketch::room(200.0), at(30.0, 0.0, 0.0), Command::default);
    assert_eq!(noticed_s(open(), at(2.0, 30.0, 0.0), still(), |_| {}), None);
    assert_eq!(noticed_s(open(), ahead, still(), |body| body.eyesight = Eyesight::new(160.0, 25.0)), None);
    assert_eq!(
        noticed_s(
            open().with([129.0, 90.0, 0.0], [129.3, 110.0, 1.4]),
            ahead,
            Command { posture: Posture::Kneel, ..still() },
            |_| {}
        ),
        None
    );
    assert!(noticed_s(open(), -ahead, still(), |body| body.eyesight = body.eyesight.all_round()).is_some());
}

#[test]
fn a_last_known_position_stays_where_it_was_seen_and_is_forgotten() {
    let mut simulation = start(&Sketch::room(40.0).with([15.0, 8.0, 0.0], [16.0, 40.0, 8.0]));
    let (watcher, other) = (simulation.add(0, at(2.0, 5.0, 0.0)), simulation.add(1, at(20.0, 5.0, 0.0)));
    simulation.run(2.0);
    simulation.obey(other, Command { movement: DVec2::Y, ..Command::default() }, 20.0);
    let contact = simulation.percepts(watcher).contact(other).unwrap();
    assert!(!contact.is_in_view && (8.5..9.5).contains(&contact.feet.y) && contact.visible_share <= 1.0, "{contact:?}");
    simulation.run(12.0);
    assert_eq!(simulation.percepts(watcher).contact(other), None);
}

#[test]
fn sounds_fade_with_distance_and_with_each_wall() {
    let heard = |range_m: f64, walls: u8, command: Command, kind| {
        let wall = |sketch: Sketch, index| {
            sketch.with([3.0 + f64::from(index), 0.0, 0.0], [3.3 + f64::from(index), 200.0, 8.0])
        };
        let mut simulation = start(&(0..walls).fold(Sketch::room(200.0), wall));
        let (listener, other) =
            (simulation.add(0, at(2.0, 50.0, 0.0)), simulation.add(1, at(2.0 + range_m, 50.0, 0.0)));
        simulation.obey(other, Command { aim: Some(Aim::along(DVec3::Y)), ..command }, 1.0);
        simulation.percepts(listener).sounds.iter().rfind(|sound| sound.kind == kind).copied()
    };
    let (run, fire) = (Command { movement: DVec2::Y, ..Command::default() }, firing(Aim::default()));
    let walk = Command { gait: Gait::Walk, ..run.clone() };
    let is_step_heard =
        |range_m, walls, command: &Command| heard(range_m, walls, command.clone(), SoundKind::Step).is_some();
    assert!(is_step_heard(4.0, 0, &walk) && !is_step_heard(12.0, 0, &walk));
    assert!(is_step_heard(12.0, 0, &run) && !is_step_heard(12.0, 1, &run) && !is_step_heard(30.0, 0, &run));
    let [near, far, muffled] = [(10.0, 0), (100.0, 0), (10.0, 2)]
        .map(|(range_m, walls)| heard(range_m, walls, fire.clone(), SoundKind::Shot).unwrap());
    assert!(
        (near.volume_db - far.volume_db - 24.5).abs() < 3.0 && (near.volume_db - muffled.volume_db - 30.0).abs() < 3.0
    );
    assert!((0.01..30.0).contains(&far.position.distance(at(102.0, 50.0, 1.6))) && !far.is_friendly);
}

#[test]
fn a_voice_reaches_whoever_is_near_and_the_radio_only_the_team() {
    for (medium, to, expected) in [
        (Medium::Voice(0.0), None, [false; 4]),
        (Medium::Voice(0.4), Some(BodyId(1)), [true, false, true, false]),
        (Medium::Voice(1.0), None, [true; 4]),
        (Medium::Radio, None, [true, true, false, false]),
        (Medium::Radio, Some(BodyId(2)), [false, true, false, false]),
        (Medium::Radio, Some(BodyId(3)), [false; 4]),
    ] {
        let mut simulation = start(&Sketch::room(100.0));
        let speaker = simulation.add(0, at(2.0, 2.0, 0.0));
        let listeners = [(0, 8.0, 2.0), (0, 70.0, 2.0), (1, 2.0, 8.0), (1, 2.0, 70.0)]
            .map(|(team, x, y)| simulation.add(team, at(x, y, 0.0)));
        simulation.obey(
            speaker,
            Command { say: Some(Speech { phrase: "move up".into(), to, medium }), ..Command::default() },
            1.0,
        );
        let received = listeners.map(|id| matches!(&simulation.percepts(id).messages[..], [only] if &*only.phrase == "move up" && only.sender == speaker));
        assert_eq!(received, expected, "{medium:?} to {to:?}");
    }
}

#[test]
fn a_sentry_needs_time_to_notice_and_more_to_turn_round() {
    let first_shot_s = |seed, enemy_x| {
        let mut simulation = start(&Sketch::room(30.0));
        simulation.reseed(seed);
        let eyesight = Eyesight::default().all_round();
        simulation.spawn(BodySpec { eyesight, ..armed(0, at(15.0, 15.0, 0.0), weapon("rifle")) }, Sentry::default());
        simulation.add(1, at(enemy_x, 15.0, 0.0));
        (0..200).position(|_| shots(&simulation.run(1.0 / 60.0)) > 0).unwrap() as f64 / 60.0
    };
    for seed in 0..10 {
        let (ahead_s, behind_s) = (first_shot_s(seed, 25.0), first_shot_s(seed, 5.0));
        assert!(
            (0.55..1.25).contains(&ahead_s) && (0.6..0.7).contains(&(behind_s - ahead_s)),
            "{ahead_s} s and {behind_s} s"
        );
    }
}

#[test]
fn bots_who_meet_in_a_doorway_both_get_through() {
    let sketch = Sketch::room(20.0).with([9.5, 0.0, 0.0], [10.5, 9.55, 8.0]).with([9.5, 10.45, 0.0], [10.5, 20.0, 8.0]);
    for seed in 0..10 {
        let mut simulation = start(&sketch);
        simulation.reseed(seed);
        let ends = [4.0, 16.0].map(|x| simulation.stage().snap(at(x, 10.0, 0.0)).unwrap());
        let ids = [0, 1].map(|own| {
            let brain = Rifleman::new(vec![Duty::Patrol(Errand::to(ends[1 - own]))], Vec::new(), Gait::Run);
            simulation.spawn(BodySpec::new(Team(0), ends[own].feet), brain)
        });
        simulation.run(40.0);
        assert!(
            simulation.body(ids[0]).motion.feet.x > 14.0 && simulation.body(ids[1]).motion.feet.x < 6.0,
            "seed {seed}"
        );
    }
}
