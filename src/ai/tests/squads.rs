//! Formations, orders and shared contacts, with the leader driven as a player is.

use glam::DVec2;

use super::*;
use crate::ai::squad::{Directive, Formation};
use crate::control::Input;
use crate::testing::{Sketch, at, harbour, scenario};
use crate::world::{Command, Medium, Speech};

fn lead(simulation: &mut Simulation, phrase: Option<&str>, movement: DVec2, for_s: f64) {
    let say = phrase.map(|phrase| Speech { phrase: phrase.into(), to: None, medium: Medium::Radio });
    simulation.apply(Input::Command(BodyId(0), Command { say, movement, ..Command::default() }));
    play(simulation, for_s, |_| {});
}

/// Two yards, with a doorway 1 m wide between them at x = 30.
fn yards() -> Simulation {
    let wall = Sketch::room(60.0).with([30.0, 0.0, 0.0], [30.3, 29.5, 4.0]).with([30.0, 30.5, 0.0], [30.3, 60.0, 4.0]);
    let text = "teams.a = { count = 5, brain = 'soldier', spawn = [8, 30, 0], facing_deg = 0 }";
    scenario(&wall.stage(), text).start(1)
}

#[test]
fn formations_fold_through_a_door_and_form_again() {
    let shapes = [
        ("box", [[2.2, 2.2], [2.2, -2.2], [-2.2, 2.2], [-2.2, -2.2]]),
        ("line", [[0.0, 2.2], [0.0, -2.2], [0.0, 4.4], [0.0, -4.4]]),
        ("column", [[-1.8, 0.0], [-3.6, 0.0], [-5.4, 0.0], [-7.2, 0.0]]),
        ("wedge", [[-2.2, 1.8], [-2.2, -1.8], [-4.4, 3.5], [-4.4, -3.5]]),
    ];
    for (name, offsets_m) in shapes {
        let mut simulation = yards();
        lead(&mut simulation, Some(&format!("all follow {name}")), DVec2::ZERO, 3.0);
        for until_x_m in [22.0, 52.0] {
            while feet(&simulation, 0).x < until_x_m {
                let movement = DVec2::new(0.5, (30.0 - feet(&simulation, 0).y).clamp(-0.2, 0.2));
                lead(&mut simulation, None, movement, 0.1);
                assert!(simulation.tick() < ticks(40.0), "{name}: the leader is held up");
            }
            for (id, offset_m) in (1..).zip(offsets_m) {
                let off_m = (feet(&simulation, id) - feet(&simulation, 0)).truncate().distance(offset_m.into());
                assert!(off_m < 1.0, "{name}, at {until_x_m} m: {id} is {off_m} m off");
            }
        }
    }
}

#[test]
fn one_pair_holds_while_the_other_is_sent_on_and_then_both_come_back() {
    let mut simulation = yards();
    lead(&mut simulation, Some("Alpha, hold."), DVec2::ZERO, 1.0);
    let held = [1, 2].map(|id| feet(&simulation, id));
    lead(&mut simulation, Some("bravo move to 45,40,0"), DVec2::Y * 0.2, 18.0);
    assert!((1..).zip(held).all(|(id, before)| feet(&simulation, id).distance(before) < 2.5));
    assert!([3, 4].iter().all(|&id| feet(&simulation, id).distance(at(45.0, 40.0, 0.0)) < 3.0));
    assert_eq!(soldier(&simulation, 3).directive(), Directive::Hold);
    lead(&mut simulation, Some("all follow in line"), DVec2::ZERO, 20.0);
    assert!((1..5).all(|id| feet(&simulation, id).distance(feet(&simulation, 0)) < 6.0));
    assert_eq!(soldier(&simulation, 4).formation(), Formation::Line);
}

#[test]
fn what_is_no_order_is_queried_and_changes_nothing() {
    for phrase in ["all dance", "alpha move 1,2", "all move NaN,0,0", "all flank 1e300,0,0", "all move 30,30,500"] {
        let (mut simulation, mut answers) = (yards(), Vec::new());
        lead(&mut simulation, Some(phrase), DVec2::ZERO, 0.02);
        play(&mut simulation, 1.0, |now| {
            answers.extend(now.events().iter().filter_map(|event| match event {
                Event::Said { speech, .. } => Some(speech.phrase.to_string()),
                _ => None,
            }));
        });
        assert_eq!(answers, ["say again"], "{phrase}");
        assert_eq!(soldier(&simulation, 1).directive(), Directive::Follow(None), "{phrase}");
    }
}

#[test]
fn clearing_a_building_finds_one_who_hides_upstairs() {
    let text = "teams.a = { count = 5, brain = 'soldier', briefing = 'nothing', spawn = 'square' }
                teams.b = { brain = 'idle', posture = 'kneel', spawn = [67, 37, 4] }";
    let mut simulation = scenario(&harbour(), text).start(1);
    assert!(feet(&simulation, 5).z > 3.0);
    lead(&mut simulation, Some("all clear 53.5,40,1"), DVec2::ZERO, 90.0);
    assert!(!body(&simulation, 5).is_alive());
}

#[test]
fn a_soldier_knows_of_a_hidden_enemy_only_once_a_friend_has_seen_it() {
    let stage = Sketch::room(40.0).with([0.0, 20.0, 0.0], [40.0, 20.3, 8.0]).stage();
    let known = |scout_y_m: u32| {
        let text = format!(
            "teams.a = {{ brain = 'soldier', skill = 'veteran', briefing = 'nothing', guard_m = 1, facing_deg = 0, weapons = [], \
             tactics = 'defend', members = [{{ spawn = [5, 5, 0] }}, {{ spawn = [5, {scout_y_m}, 0] }}] }}
             teams.b = {{ brain = 'idle', spawn = [30, 30, 0] }}"
        );
        let mut simulation = scenario(&stage, &text).start(1);
        play(&mut simulation, 5.0, |_| {});
        memory(&simulation, 0).foes.iter().map(|foe| foe.feet.round()).collect::<Vec<_>>()
    };
    assert_eq!((known(10), known(30)), (vec![], vec![at(30.0, 30.0, 0.0)]));
}

#[test]
fn near_an_enemy_one_pair_moves_while_the_other_keeps_still() {
    let stage = Sketch::room(70.0).with([60.0, 28.0, 0.0], [60.3, 42.0, 4.0]).stage();
    let text = "teams.a = { count = 4, brain = 'soldier', tactics = 'bound', spawn = [22, 35, 0] }
                teams.b = { brain = 'idle', spawn = [63, 35, 0] }";
    let mut ticks_moving = [0; 4];
    play(&mut scenario(&stage, text).start(1), 14.0, |now| {
        let moves =
            |pair: [u32; 2]| usize::from(pair.iter().any(|&id| body(now, id).motion.velocity_mps.length() > 2.0));
        ticks_moving[moves([1, 2]) + 2 * moves([0, 3])] += 1;
    });
    let [_, alpha, bravo, both] = ticks_moving;
    assert!(alpha > 120 && bravo > 120 && both < 60, "{ticks_moving:?}");
}

#[test]
fn militia_keep_with_their_leader_on_its_round() {
    let text = "teams.a = { count = 6, brain = 'militia', spawn = 'square', route = ['chapel', 'quay'] }";
    let (mut simulation, mut furthest_m, mut has_been_there) = (scenario(&harbour(), text).start(1), 0.0, false);
    let quay = harbour().place("quay", "").unwrap().feet;
    play(&mut simulation, 120.0, |now| {
        furthest_m = (1..6).map(|id| feet(now, id).distance(feet(now, 0))).fold(furthest_m, f64::max);
        has_been_there |= feet(now, 0).distance(quay) < 2.0;
    });
    assert!(has_been_there && furthest_m < 15.0, "{furthest_m}");
}

fn winner_of(text: &str) -> Option<String> {
    let mut simulation = scenario(&Sketch::room(60.0).stage(), text).start(1);
    play(&mut simulation, 90.0, |_| {});
    simulation.outcome().map(|outcome| outcome.label.clone())
}

#[test]
fn followers_come_into_the_objective_too() {
    for (formation, _) in Formation::ALL {
        for objective in ["kind = 'reach', count = 6", "kind = 'escort', member = 'a-6'"] {
            let team = format!("count = 6, brain = 'soldier', formation = '{formation}', spawn = [8, 8, 0]");
            let text = format!("teams.a = {{ {team}, objectives = [{{ {objective}, at = [45, 45, 0] }}] }}");
            assert_eq!(winner_of(&text).as_deref(), Some("a"), "{formation}, {objective}");
        }
    }
}

#[test]
fn a_squad_goes_all_the_way_up_to_an_objective_that_is_near_from_the_floor_below() {
    let stairs = crate::testing::prism(
        &[[20.0, 20.0], [28.0, 20.0], [28.0, 22.0], [20.0, 22.0]],
        -1.0,
        |x, _| (x - 20.0) * 0.375,
        "concrete",
    );
    let stage = Sketch::room(40.0).with_brush(stairs).with([28.0, 14.0, 2.8], [38.0, 28.0, 3.0]).stage();
    for (brain, objective) in
        [("soldier", "'reach', count = 4"), ("soldier", "'hold', time_s = 5"), ("baseline", "'reach'")]
    {
        let objectives = format!("[{{ kind = {objective}, at = [30, 21, 3], radius_m = 14 }}]");
        let team = format!("count = 4, brain = '{brain}', spawn = [5, 21, 0], objectives = {objectives}");
        let mut simulation = scenario(&stage, &format!("teams.a = {{ {team} }}")).start(1);
        play(&mut simulation, 30.0, |_| {});
        assert!(simulation.outcome().is_some_and(|it| it.label == "a"), "{brain}, {objective}");
    }
}

#[test]
fn a_squad_leaps_between_two_parapets_one_at_a_time() {
    let roofs = [[0.0, 19.0, 18.7], [21.0, 40.0, 21.0]].into_iter().fold(
        Sketch::hall(40.0, 20.0),
        |sketch, [from, to, wall]| {
            sketch.with([from, 0.0, 0.0], [to, 40.0, 15.0]).with([wall, 0.0, 15.0], [wall + 0.3, 40.0, 16.0])
        },
    );
    let stage = roofs.placing("info_player_start", at(10.0, 20.0, 15.75)).stage();
    for seed in 1..=3 {
        let objectives = "[{ kind = 'reach', at = [34, 20, 15], count = 8, radius_m = 8 }]";
        let team =
            format!("count = 8, brain = 'soldier', spawn = [{}, 20, 15], objectives = {objectives}", 8 + 2 * seed);
        let mut simulation = scenario(&stage, &format!("teams.a = {{ {team} }}")).start(seed);
        play(&mut simulation, 60.0, |_| {});
        assert!(simulation.outcome().is_some_and(|it| it.label == "a"), "{seed}");
    }
}

#[test]
fn a_guard_is_left_to_its_post_and_a_grenadier_keeps_out_of_its_own_blast() {
    for weapons in ["'rifle'", "'grenade_launcher'", "'frag_grenade', 'pistol'"] {
        let members = format!("{{ guard_m = 2, weapons = [] }}, {{ weapons = [{weapons}], endless_ammo = true }}");
        let text = format!(
            "teams.a = {{ brain = 'soldier', spawn = [8, 8, 0], members = [{members}] }}
             teams.b = {{ brain = 'idle', spawn = [45, 45, 0] }}"
        );
        assert_eq!(winner_of(&text).as_deref(), Some("a"), "{weapons}");
    }
}

#[test]
fn a_leader_does_not_wait_for_a_charge_who_follows_it() {
    let text = "[teams.a]
        brain = 'soldier'
        formation = 'column'
        spawn = [5, 30, 0]
        members = [{ count = 4 }, { name = 'charge', weapons = [] }]
        objectives = [{ kind = 'escort', member = 'charge', at = [55, 30, 0], radius_m = 5 }]";
    let mut simulation = scenario(&Sketch::room(60.0).stage(), text).start(1);
    play(&mut simulation, 40.0, |_| {});
    assert_eq!(simulation.outcome().map(|outcome| &*outcome.label), Some("a"));
}

#[test]
fn nobody_lies_in_ambush_out_of_sight_of_a_fight_that_its_squad_is_in() {
    let scenario = built_in("patrol");
    for seed in 1..=3 {
        let (mut fired_tick, mut idle_ticks) = (None, [0; 5]);
        play(&mut scenario.start(seed), 90.0, |now| {
            fired_tick = (0..5).any(|id| fires(now, id)).then_some(now.tick()).or(fired_tick);
            for (id, idle_ticks) in (0..).zip(&mut idle_ticks) {
                let is_blind = memory(now, id).foes.iter().all(|foe| !foe.is_in_view);
                let is_fight = fired_tick.is_some_and(|tick| now.tick() < tick + ticks(2.0));
                let is_idle = is_fight && is_blind && soldier(now, id).tactic() == Some("ambush");
                *idle_ticks = if is_idle { *idle_ticks + 1 } else { 0 };
                assert!(*idle_ticks < ticks(5.0), "seed {seed}, body {id}");
            }
        });
    }
}

#[test]
fn an_ambush_opens_before_the_enemy_fires_and_mostly_with_one_volley() {
    let scenario = built_in("ambush");
    let is_one_volley = |&seed: &u64| {
        let (mut simulation, mut first_ticks) = (scenario.start(seed), [u64::MAX; 5]);
        play(&mut simulation, 90.0, |now| {
            (0..5).filter(|&id| fires(now, id as u32)).for_each(|id| first_ticks[id] = first_ticks[id].min(now.tick()));
        });
        assert!(first_ticks[..2].iter().min() < first_ticks[2..].iter().min(), "seed {seed}");
        first_ticks[0].abs_diff(first_ticks[1]) <= ticks(1.0)
    };
    let count = (1..=12).filter(is_one_volley).count();
    println!("ambushes with one volley: {count} of 12");
    assert!(count >= 8);
}
