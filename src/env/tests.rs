//! What the Python package's tests cannot see from outside.

use std::sync::Arc;

use super::{Choice, Episode, Settings, Task};
use crate::control::Input;
use crate::scenario::{Scenario, ScenarioSource};
use crate::world::{Body, BodyId, Command, Medium, Speech, Trigger};

pub fn task(name: &str) -> Arc<Task> {
    let changes = toml::Table::from_iter([("maps".to_owned(), "harbour".into())]);
    Task::load(Settings { task: name.into(), changes, is_single: true, ..Settings::default() }).unwrap().into()
}

fn demonstrate(episode: &mut Episode, steps: usize) {
    for _ in 0..steps {
        if !episode.is_over() {
            episode.step([Choice::Demonstration].into()).unwrap();
        }
    }
}

#[test]
fn an_episode_is_the_same_in_a_used_world_as_in_a_new_one() {
    let (used, other) = (task("escort-v2"), task("squad-v2"));
    let mut episode = Episode::start(&used, 1, None).unwrap();
    for (task, seed) in [(&other, 2), (&used, 3), (&used, 4)] {
        demonstrate(&mut episode, 150);
        episode.restart(task, seed).unwrap();
        let mut fresh = Episode::start(task, seed, None).unwrap();
        [&mut episode, &mut fresh].into_iter().for_each(|it| demonstrate(it, 100));
        assert_eq!(episode.simulation().state_hash(), fresh.simulation().state_hash());
    }
}

#[test]
fn a_redrawn_enemy_is_out_of_view_and_its_place_owes_nothing_to_the_true_one() {
    let text = |x: u32| {
        format!(
            "map = 'harbour'\nteams.a = {{ brain = 'soldier', briefing = 'nothing', spawn = 'quay' }}\nteams.b = {{ brain = 'idle', spawn = '{}' }}",
            ["chapel", "square"][x as usize]
        )
    };
    let scenarios = [0, 1].map(|x| crate::testing::scenario(&crate::testing::harbour(), &text(x)));
    let mut places = Vec::new();
    for seed in 0..20 {
        let [first, second] = scenarios.each_ref().map(|scenario| {
            let mut simulation = scenario.start(1);
            simulation.apply(Input::Redraw(crate::world::Team(0), seed));
            let [own, enemy] = [0, 1].map(|id| simulation.get::<Body>(BodyId(id)).unwrap());
            assert!(!simulation.world_query().sees(own, enemy.motion.feet + glam::DVec3::Z, 1000.0));
            enemy.motion.feet
        });
        assert_eq!(first, second);
        places.extend(Some(first).filter(|it| !places.contains(it)));
    }
    assert!(places.len() > 15);
}

#[test]
fn a_players_recording_is_played_again_by_its_actions() {
    let folder = tempfile::tempdir().unwrap();
    let (path, scenario) =
        (folder.path().join("played.replay"), Scenario::load(ScenarioSource::open("mission").unwrap()).unwrap());
    let mut recorder = crate::replay::Recorder::start(&scenario, 1, &path).unwrap();
    for tick in 0..900 {
        let yaw_rad = libm::sin(f64::from(tick) / 70.0);
        let command = Command {
            movement: glam::DVec2::from_angle(yaw_rad + 0.4),
            aim: Some(crate::combat::Aim { yaw_rad, pitch_rad: 0.02 }),
            trigger: if tick % 100 < 3 { Trigger::Normal } else { Trigger::Off },
            say: (tick == 200).then(|| Speech { phrase: "all hold".into(), to: None, medium: Medium::Radio }),
            ..Command::default()
        };
        recorder.apply(Input::Command(BodyId(0), command));
        recorder.step().unwrap();
    }
    let played = recorder.finish().unwrap();

    let task = Arc::new(Task::load(Settings { task: path, ..Settings::default() }).unwrap());
    let (mut shown, mut again) = (Episode::start(&task, 0, None).unwrap(), Episode::start(&task, 0, None).unwrap());
    while !shown.is_over() {
        let action = shown.step([Choice::Demonstration].into()).unwrap().actions.remove(0);
        again.step([Choice::Action(action)].into()).unwrap();
    }
    assert_eq!(again.simulation().tick(), 900);
    for ((id, before), (_, now)) in played.bodies().zip(again.simulation().bodies()) {
        assert!(before.motion.feet.distance(now.motion.feet) < 1e-6, "{}", played.name(id));
        assert_eq!(played.score(id), again.simulation().score(id));
    }
}
