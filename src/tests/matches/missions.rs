//! Objectives in order, arrivals, vital members, difficulties and the score.

use super::*;
use crate::control::{Edit, Input};
use crate::scenario::score::{debrief, total};
use crate::testing::at;
use crate::world::{Body, BodyId, Percepts, Team};

const TEXT: &str = "
    difficulty = 'normal'
    difficulties = { normal = {}, hard.teams.b.armour = 70 }
    [teams.a]
    brain = 'idle'
    in_order = true
    members = [{ name = 'you', vital = true, spawn = [5, 5, 0], facing_deg = 0 }, { spawn = [5, 9, 0] }]
    objectives = [{ kind = 'reach', at = [20, 5, 0], brings = 'late' }, { kind = 'reach', at = [5, 9, 0] }, { kind = 'eliminate' }]
    [teams.b]
    brain = 'idle'
    members = [{ name = 'early', spawn = [30, 30, 0] }, { name = 'late', spawn = [28, 5, 0] }]";

#[test]
fn objectives_count_in_turn_and_bring_those_who_wait_for_them() {
    let mut simulation = load(&Sketch::room(40.0), TEXT).unwrap().start(1);
    let state = |now: &Simulation| {
        let percepts = now.get::<Percepts>(BodyId(0)).unwrap();
        (
            percepts.objectives_met,
            now.get::<Body>(BodyId(3)).unwrap().is_in_play(),
            percepts.contact(BodyId(3)).is_some(),
        )
    };
    run(&mut simulation, 2.0);
    assert_eq!(state(&simulation), (0, false, false));
    simulation.apply(Input::Edit(Edit::Remove(BodyId(2))));
    simulation.apply(Input::Edit(Edit::Move(BodyId(0), at(20.0, 5.0, 0.0), 0.0)));
    run(&mut simulation, 2.0);
    assert_eq!((state(&simulation), simulation.outcome()), ((0b11, true, true), None));
}

#[test]
fn a_delay_counts_from_the_start_or_from_the_objective_that_brings_the_member() {
    let text = TEXT
        .replace("name = 'early',", "name = 'early', delay_s = 1,")
        .replace("name = 'late',", "name = 'late', delay_s = 2,");
    let mut simulation = load(&Sketch::room(40.0), &text).unwrap().start(1);
    let after = |simulation: &mut Simulation, time_s| {
        run(simulation, time_s);
        [2, 3].map(|id| simulation.get::<Body>(BodyId(id)).unwrap().is_in_play())
    };
    assert_eq!([after(&mut simulation, 0.9), after(&mut simulation, 3.0)], [[false, false], [true, false]]);
    simulation.apply(Input::Edit(Edit::Move(BodyId(0), at(20.0, 5.0, 0.0), 0.0)));
    assert_eq!([after(&mut simulation, 1.9), after(&mut simulation, 0.3)], [[true, false], [true, true]]);
}

#[test]
fn a_member_respawns_away_from_an_enemy_who_camps_its_spawn() {
    let sketch = [10.0, 70.0]
        .into_iter()
        .fold(Sketch::room(80.0), |sketch, x| sketch.placing("info_player_deathmatch", at(x, 5.0, 1.0)));
    let comes_back_at = |respawns_away: bool, enemy_x: f64| {
        let text = format!(
            "teams.a = {{ brain = 'idle', spawn = [5, 5, 0], respawn_s = 1, respawns_away = {respawns_away} }}
             teams.b = {{ brain = 'idle', spawn = [{enemy_x}, 9, 0] }}"
        );
        let mut simulation = load(&sketch, &text).unwrap().start(1);
        simulation.get_mut::<Body>(BodyId(0)).unwrap().condition.health = 0.0;
        run(&mut simulation, 2.0);
        simulation.get::<Body>(BodyId(0)).unwrap().motion.feet.x.round()
    };
    assert_eq!([comes_back_at(true, 12.0), comes_back_at(true, 45.0), comes_back_at(false, 12.0)], [70.0, 5.0, 5.0]);
}

#[test]
fn on_time_the_team_that_is_furthest_on_wins_if_the_limits_say_so() {
    let outcome = |leader_wins: bool, held_x: f64| {
        let text = format!(
            "limits = {{ time_s = 1, leader_wins_on_time = {leader_wins} }}
             teams.a = {{ brain = 'idle', spawn = [5, 5, 0] }}
             teams.b = {{ brain = 'idle', spawn = [25, 5, 0], objectives = [{{ kind = 'hold', at = [{held_x}, 5, 0], time_s = 9 }}] }}"
        );
        let mut simulation = load(&Sketch::room(40.0), &text).unwrap().start(1);
        run(&mut simulation, 1.1);
        simulation.outcome().unwrap().label.clone()
    };
    assert_eq!([outcome(true, 25.0), outcome(true, 35.0), outcome(false, 25.0)], ["b", "timeout", "timeout"]);
}

#[test]
fn an_enemy_behind_a_wall_keeps_nobody_captive() {
    let text = "teams.a = { brain = 'idle', members = [{ captive = true, spawn = [8, 5, 0] }, { spawn = [6, 5, 0] }] }
        teams.b = { brain = 'idle', spawn = [13, 5, 0] }";
    let is_freed = |sketch: Sketch| {
        let mut simulation = load(&sketch, text).unwrap().start(1);
        run(&mut simulation, 0.5);
        simulation.get::<Body>(BodyId(0)).unwrap().is_in_play()
    };
    assert_eq!(
        [Sketch::room(20.0), Sketch::room(20.0).with([10.0, 0.0, 0.0], [10.3, 15.0, 3.0])].map(is_freed),
        [false, true]
    );
}

#[test]
fn a_wave_comes_by_the_time_that_has_been_held() {
    let text = "teams.a = { brain = 'idle', spawn = [5, 5, 0], objectives = [{ kind = 'hold', at = [20, 5, 0], time_s = 9, waves = 'b' }] }
        teams.b = { brain = 'idle', spawn = [35, 35, 0], delay_s = 2 }";
    let mut simulation = load(&Sketch::room(40.0), text).unwrap().start(1);
    let mut has_come_after = |x: f64, time_s| {
        simulation.apply(Input::Edit(Edit::Move(BodyId(0), at(x, 5.0, 0.0), 0.0)));
        run(&mut simulation, time_s);
        simulation.get::<Body>(BodyId(1)).unwrap().is_in_play()
    };
    assert_eq!(
        [(5.0, 3.0), (20.0, 1.5), (5.0, 3.0), (20.0, 0.7)].map(|(x, time_s)| has_come_after(x, time_s)),
        [false, false, false, true]
    );
}

#[test]
fn a_freed_captive_is_escorted_to_each_of_its_places_in_turn() {
    let text = "[teams.a]
        brain = 'soldier'
        in_order = true
        members = [{ count = 2, spawn = [5, 5, 0] }, { name = 'her', captive = true, weapons = [], spawn = [10, 5, 0] }]
        objectives = [{ kind = 'escort', member = 'her', at = [20, 5, 0] }, { kind = 'escort', member = 'her', at = [50, 50, 0], radius_m = 1 }]";
    let mut simulation = load(&Sketch::room(60.0), text).unwrap().start(1);
    run(&mut simulation, 60.0);
    assert_eq!(simulation.outcome().map(|outcome| outcome.label.as_str()), Some("a"));
}

#[test]
fn sandbags_hide_one_who_kneels_but_not_one_who_stands() {
    let text = "obstacles = [{ kind = 'sandbags', at = [[10, 2, 0], [10, 8, 0]] }]\nteams.a = { brain = 'idle', spawn = [5, 5, 0] }";
    let simulation = load(&Sketch::room(20.0), text).unwrap().start(1);
    let is_seen = |z| {
        simulation.world_query().space().is_clear(
            at(5.0, 5.0, z),
            at(11.0, 5.0, z),
            defilade_nav::collision::Mask::SIGHT,
        )
    };
    assert_eq!([is_seen(1.05), is_seen(1.15)], [false, true]);
}

#[test]
fn a_team_loses_with_its_vital_member() {
    let loses_with = |id| {
        let mut simulation = load(&Sketch::room(40.0), TEXT).unwrap().start(1);
        simulation.get_mut::<Body>(BodyId(id)).unwrap().condition.health = 0.0;
        run(&mut simulation, 0.1);
        simulation.outcome().is_some_and(|outcome| outcome.label == "b")
    };
    assert_eq!([loses_with(0), loses_with(1)], [true, false]);
}

#[test]
fn a_difficulty_lies_over_the_file_and_under_the_settings() {
    let armour = |settings: &[&str]| {
        let source = settings.iter().copied().fold(source(&Sketch::room(40.0), TEXT), ScenarioSource::with_setting);
        Scenario::load(source).map(|scenario| scenario.members[2].body_spec.condition.armour)
    };
    assert_eq!(armour(&[]), Ok(0.0));
    assert_eq!(armour(&["difficulty=Hard"]), Ok(70.0));
    assert_eq!(armour(&["teams.b.armour=5", "difficulty=hard"]), Ok(5.0));
    assert!(armour(&["difficulty=harsh"]).unwrap_err().remedy().unwrap().contains("`hard`"));
}

#[test]
fn a_kill_from_behind_scores_more_than_one_from_the_front() {
    let score = |facing_deg: u32| {
        let text = format!(
            "limits.time_s = 59
             teams.a = {{ brain = 'sentry', spawn = [5, 5, 0], facing_deg = 0, objectives = [{{ kind = 'eliminate' }}] }}
             teams.b = {{ brain = 'idle', spawn = [15, 5, 0], facing_deg = {facing_deg} }}"
        );
        let mut simulation = load(&Sketch::room(20.0), &text).unwrap().start(1);
        run(&mut simulation, 10.0);
        total(&debrief(&simulation, Team(0), 1))
    };
    assert_eq!([score(180), score(130), score(110), score(0)], [1100, 1100, 1200, 1200]);
}

#[test]
fn what_happens_after_the_end_does_not_change_the_score() {
    let text = "limits = { time_s = 59, kills = 1 }
                teams.a = { brain = 'sentry', spawn = [5, 5, 0], facing_deg = 0 }
                teams.b = { brain = 'idle', spawn = [15, 5, 0], respawn_s = 1 }";
    let mut simulation = load(&Sketch::room(20.0), text).unwrap().start(1);
    while simulation.outcome().is_none() {
        simulation.step();
    }
    let at_the_end = debrief(&simulation, Team(0), 0);
    (0..3000).for_each(|_| simulation.step());
    assert!(simulation.score(BodyId(0)).unwrap().kills > 1);
    assert_eq!((at_the_end[1].what, at_the_end[1].count), ("Enemies down", 1));
    assert_eq!(debrief(&simulation, Team(0), 0), at_the_end);
}
