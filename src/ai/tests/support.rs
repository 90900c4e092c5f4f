//! Sniping, a base of fire, searching and skill, each on ground that is made for it.

use super::*;
use crate::control::Input;
use crate::testing::{Sketch, scenario};
use crate::world::{Command, Medium, Percepts, Speech};

#[test]
fn a_sniper_climbs_and_keeps_its_distance_where_a_rifleman_closes_in() {
    let steps = (0..8).map(f64::from).fold(Sketch::room(110.0), |sketch, step| {
        sketch.with([4.0 + 0.6 * step, 8.0, 0.0], [4.6 + 0.6 * step, 12.0, 0.4 * (step + 1.0)])
    });
    let stage = steps.with([8.8, 6.0, 0.0], [14.0, 14.0, 3.2]).with([13.7, 6.0, 3.2], [14.0, 14.0, 4.4]).stage();
    let first_shot_from = |weapon: &str| {
        let text = format!(
            "teams.a = {{ brain = 'soldier', weapons = ['{weapon}'], briefing = 'everything', spawn = [2, 10, 0] }}
             teams.b = {{ brain = 'idle', spawn = [85, 10, 0], facing_deg = 0 }}"
        );
        let mut found = None;
        play(&mut scenario(&stage, &text).start(1), 60.0, |now| {
            found = found.or(fires(now, 0).then(|| (feet(now, 0), soldier(now, 0).tactic() == Some("snipe"))));
        });
        found.unwrap()
    };
    let [(perch, snipes), (near, rifleman_snipes)] = ["sniper", "rifle"].map(first_shot_from);
    assert!(snipes && perch.z > 2.0 && perch.x < 15.0, "{perch}");
    assert!(!rifleman_snipes && near.x > 20.0, "{near}");
}

#[test]
fn a_base_of_fire_suppresses_an_enemy_that_it_cannot_see() {
    let stage = Sketch::room(50.0)
        .with([30.0, 20.0, 0.0], [30.4, 30.0, 1.3])
        .with([12.0, 20.0, 0.0], [12.4, 30.0, 1.2])
        .stage();
    let scenario = scenario(
        &stage,
        "teams.a = { count = 3, brain = 'soldier', tactics = 'suppress', briefing = 'nothing', spawn = [8, 25, 0] }
         teams.b = { brain = 'idle', posture = 'kneel', spawn = [31, 25, 0] }",
    );
    let worst_suppression = |order: &str| {
        let (mut simulation, mut worst) = (scenario.start(1), 0.0);
        let say = Some(Speech { phrase: order.into(), to: None, medium: Medium::Radio });
        simulation.apply(Input::Command(BodyId(0), Command { say, ..Command::default() }));
        play(&mut simulation, 12.0, |now| worst = body(now, 3).condition.suppression.max(worst));
        assert!(simulation.get::<Percepts>(BodyId(1)).unwrap().contact(BodyId(3)).is_none());
        worst
    };
    let [raked, left_alone] = ["all base of fire 31,25,0", "all hold"].map(worst_suppression);
    assert!(raked > 0.2 && left_alone == 0.0, "{raked}, {left_alone}");
}

#[test]
fn a_searcher_goes_where_an_enemy_was_last_seen_and_finds_it_round_the_corner() {
    let stage = Sketch::room(60.0).with([28.0, 32.0, 0.0], [28.4, 60.0, 4.0]).stage();
    let text = "weapons.rifle.damage = 0.1
        teams.a = { brain = 'soldier', tactics = 'search', briefing = 'nothing', spawn = [5, 31, 0], facing_deg = 0 }
        teams.b = { brain = 'idle', spawn = [31, 30, 0] }";
    let mut simulation = scenario(&stage, text).start(1);
    let is_seen = |now: &Simulation| {
        now.get::<Percepts>(BodyId(0)).unwrap().contact(BodyId(1)).is_some_and(|contact| contact.is_in_view)
    };
    while !is_seen(&simulation) {
        simulation.step();
    }
    simulation.apply(Input::Order(BodyId(1), crate::ai::Order::MoveTo(DVec3::new(29.0, 40.0, 0.0), 5.0)));
    let (mut has_searched, mut is_found) = (false, false);
    play(&mut simulation, 30.0, |now| {
        has_searched |= soldier(now, 0).tactic() == Some("search") && !is_seen(now);
        is_found |= has_searched && is_seen(now);
    });
    assert!(has_searched && is_found, "{has_searched}, at {}", feet(&simulation, 0));
}

#[test]
fn skill_brings_earlier_and_truer_shots_and_no_knowledge() {
    let stage = Sketch::room(60.0).with([40.0, 40.0, 0.0], [40.4, 60.0, 4.0]).stage();
    let trial = |skill: &str| {
        let scenario = scenario(
            &stage,
            &format!(
                "weapons.rifle.damage = 0.1
                 [teams]
                 a = {{ brain = 'soldier', skill = '{skill}', tactics = [], guard_m = 1, briefing = 'nothing', spawn = [5, 10, 0], facing_deg = 0 }}
                 b.members = [{{ brain = 'patrol', weapons = [], spawn = [35, 8, 0], route = [[35, 20, 0], [35, 3, 0]] }},
                              {{ brain = 'idle', spawn = [42, 55, 0] }}]"
            ),
        );
        let (mut waited_ticks, mut shots, mut hits) = (0, 0, 0);
        for seed in 1..=20 {
            let mut simulation = scenario.start(seed);
            play(&mut simulation, 10.0, |now| waited_ticks += u32::from(now.score(BodyId(0)).unwrap().shots == 0));
            assert!(memory(&simulation, 0).foes.iter().all(|foe| foe.id != Some(BodyId(2))));
            let score = simulation.score(BodyId(0)).unwrap();
            (shots, hits) = (shots + score.shots, hits + score.hits);
        }
        (waited_ticks, f64::from(hits) / f64::from(shots))
    };
    let all = ["novice", "regular", "veteran"].map(trial);
    assert!(all.windows(2).all(|pair| pair[0].0 > pair[1].0 && pair[0].1 < pair[1].1), "{all:?}");
}
