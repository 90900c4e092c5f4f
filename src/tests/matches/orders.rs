//! Planners, formations and tactics as actions.

use glam::DVec3;
use serde_json::json;

use super::*;
use crate::ai::{TacticName, Trip};
use crate::control::{Action, Input, Observation};
use crate::testing::at;
use crate::world::{Body, BodyId};

fn act(simulation: &mut Simulation, body: u32, actions: serde_json::Value) {
    let inputs = Action::inputs(serde_json::from_value(actions).unwrap(), BodyId(body)).unwrap();
    inputs.into_iter().for_each(|input| simulation.apply(input));
}

fn feet(simulation: &Simulation, body: u32) -> DVec3 {
    simulation.get::<Body>(BodyId(body)).unwrap().motion.feet
}

fn seen(simulation: &Simulation) -> Observation {
    simulation.observe(BodyId(0)).unwrap()
}

#[test]
fn a_planned_trip_goes_behind_a_wall_from_a_suspected_enemy_and_a_plain_one_does_not() {
    let sketch = Sketch::room(40.0).with([6.0, 12.0, 0.0], [34.0, 13.0, 4.0]);
    let scenario = load(&sketch, "[teams.a]\nbrain = 'idle'\nspawn = [3, 15, 0]").unwrap();
    for (extra, hides) in [(json!([]), false), (json!([[20, 30, 0]]), true)] {
        let (mut simulation, mut min_y) = (scenario.start(1), f64::MAX);
        act(&mut simulation, 0, json!([{ "do": "move_to", "to": [37, 15, 0], "threats": extra }]));
        for _ in 0..60 {
            run(&mut simulation, 0.25);
            min_y = min_y.min(feet(&simulation, 0).y);
        }
        assert_eq!((seen(&simulation).feedback.trip, min_y < 12.0), (Trip::Arrived, hides));
    }
}

#[test]
fn a_follower_keeps_its_place_about_a_moving_leader_and_follows_it_round_a_wall() {
    let sketch = Sketch::room(60.0).with([40.0, 0.0, 0.0], [41.0, 40.0, 4.0]);
    let text = "[teams.a]\nbrain = 'idle'\ncount = 2\nfacing_deg = 0\nspawn = [[3, 20, 0], [6, 20, 0]]";
    let places = [("wedge", [-2.2, 1.76]), ("line", [0.0, 2.2]), ("column", [-1.8, 0.0]), ("box", [2.2, 2.2])];
    for (formation, [ahead, left]) in places {
        let mut simulation = load(&sketch, text).unwrap().start(1);
        act(&mut simulation, 0, json!([{ "do": "formation", "leader": 1, "formation": formation, "rank": 1 }]));
        act(&mut simulation, 1, json!([{ "do": "move_to", "to": [36, 20, 0], "speed_mps": 2 }]));
        run(&mut simulation, 10.0);
        let off_m = (feet(&simulation, 0) - feet(&simulation, 1)).distance(at(ahead, left, 0.0));
        assert!(off_m < 0.5 && seen(&simulation).feedback.off_station_m.unwrap() < 0.5, "{formation}: {off_m}");
        act(&mut simulation, 1, json!([{ "do": "move_to", "to": [50, 20, 0], "speed_mps": 2 }]));
        run(&mut simulation, 30.0);
        assert!(feet(&simulation, 0).distance(at(50.0, 20.0, 0.0)) < 4.0, "{formation}: {}", feet(&simulation, 0));
    }
}

#[test]
fn an_ordered_tactic_runs_for_any_brain_until_another_action_and_then_leaves_no_trace() {
    let sketch = Sketch::room(40.0).with([10.0, 14.0, 0.0], [11.0, 18.0, 4.0]);
    for brain in ["idle", "baseline", "soldier"] {
        let text = format!(
            "[teams.a]\nbrain = '{brain}'\nspawn = [9, 19.5, 0]\nfacing_deg = 0\n\
             [teams.b]\nbrain = 'idle'\nspawn = [30, 20, 0]\nfacing_deg = 180\nrespawn_s = 1"
        );
        let mut simulation = load(&sketch, &text).unwrap().start(1);
        act(&mut simulation, 0, json!([{ "do": "tactic", "tactic": "cover" }]));
        let (mut has_run, mut nearest_m) = (false, f64::MAX);
        for _ in 0..40 {
            run(&mut simulation, 0.25);
            has_run |= seen(&simulation).feedback.is_tactic_running;
            nearest_m = nearest_m.min(feet(&simulation, 0).distance(at(10.0, 18.0, 0.0)));
        }
        assert_eq!(seen(&simulation).feedback.tactic, Some(TacticName::Cover));
        assert!(has_run && nearest_m < 1.0 && simulation.score(BodyId(0)).unwrap().hits > 0, "{brain}: {nearest_m}");
        act(&mut simulation, 0, json!([{ "do": "brake" }]));
        run(&mut simulation, 0.5);
        let (place, shots) = (feet(&simulation, 0), simulation.score(BodyId(0)).unwrap().shots);
        run(&mut simulation, 5.0);
        assert_eq!((feet(&simulation, 0), simulation.score(BodyId(0)).unwrap().shots), (place, shots));
        simulation.apply(Input::Release(BodyId(0)));
        let own = simulation.get::<crate::ai::Soldier>(BodyId(0)).map(|soldier| soldier.brief().tactics.len());
        assert_eq!(own, (brain == "soldier").then_some(15));
    }
}

#[test]
fn an_ordered_tactic_with_no_enemy_known_waits_where_it_is() {
    let sketch = Sketch::room(40.0).with([19.0, 0.0, 0.0], [20.0, 36.0, 4.0]);
    let text = "[teams.a]\nbrain = 'soldier'\nbriefing = 'nothing'\nspawn = [8, 8, 0]\n[teams.b]\nbrain = 'idle'\nspawn = [30, 8, 0]";
    let mut simulation = load(&sketch, text).unwrap().start(1);
    let start = feet(&simulation, 0);
    act(&mut simulation, 0, json!([{ "do": "tactic", "tactic": "cover" }]));
    run(&mut simulation, 10.0);
    assert!(feet(&simulation, 0).distance(start) < 0.1);
}

#[test]
fn an_ordered_flank_goes_round_an_enemy_that_it_is_only_told_of() {
    let scenario =
        Scenario::load(ScenarioSource::open("flank").unwrap().with_setting("teams.pair.members.base.brain=idle"));
    let (mut simulation, mut furthest_m, mut has_run) = (scenario.unwrap().start(1), 0.0_f64, false);
    let (start, enemy) = (feet(&simulation, 0), feet(&simulation, 2));
    act(&mut simulation, 0, json!([{ "do": "tactic", "tactic": "flank", "at": enemy }]));
    for _ in 0..40 {
        run(&mut simulation, 0.25);
        has_run |= seen(&simulation).feedback.is_tactic_running;
        furthest_m = furthest_m.max(feet(&simulation, 0).distance(start));
    }
    assert!(has_run && furthest_m > 10.0, "{furthest_m}");
}

#[test]
fn raw_controls_take_one_act_and_one_speech_and_no_lasting_action() {
    let read = |actions| Action::inputs(serde_json::from_value(actions).unwrap(), BodyId(0));
    let inputs = read(json!([{ "do": "reload" }, { "do": "control", "jump": true }, { "do": "say", "phrase": "go" }]));
    let [Input::Command(_, command)] = &inputs.unwrap()[..] else { panic!("not one command") };
    assert!(command.jump && command.act == Some(crate::world::Act::Reload) && command.say.is_some());
    assert!(read(json!([{ "do": "control" }, { "do": "brake" }])).is_err());
    assert!(read(json!([{ "do": "move_to", "to": [0, 0, 0], "speed_mps": 0 }])).unwrap_err().contains("speed_mps"));
}

#[test]
fn a_tactic_outlasts_an_order_that_is_no_number_and_word_of_an_enemy_far_beyond_the_map() {
    let mut simulation = load(&Sketch::room(40.0), "[teams.a]\nbrain = 'soldier'\ncount = 2").unwrap().start(1);
    act(&mut simulation, 0, json!([{ "do": "tactic", "tactic": "scoot" }]));
    let phrase = "contact 9 at 900000000,0,0 eyes 900000000,0,1.6 facing 0";
    act(&mut simulation, 1, json!([{ "do": "say", "phrase": phrase }]));
    simulation.apply(Input::Order(BodyId(0), crate::ai::Order::Thrust(f64::NAN)));
    run(&mut simulation, 1.0);
    assert_eq!(seen(&simulation).feedback.tactic, Some(TacticName::Scoot));
}
