//! What a player can ask of others: orders in turn, holding fire, entering a room, a surrender, and a bandage.

use super::searching::house;
use super::*;
use crate::ai::squad::DEMAND;
use crate::control::Input;
use crate::testing::{Sketch, at, scenario};
use crate::world::{Act, Command, Medium, Speech};

/// Body 0 does it once, and then stands still.
fn order(simulation: &mut Simulation, command: Command) {
    simulation.apply(Input::Command(BodyId(0), command));
    simulation.step();
    simulation.apply(Input::Command(BodyId(0), Command::default()));
}

fn say(simulation: &mut Simulation, phrase: &str, medium: Medium) {
    order(simulation, Command { say: Some(Speech { phrase: phrase.into(), to: None, medium }), ..Command::default() });
}

#[test]
fn orders_are_carried_out_in_turn_and_each_waits_for_its_own_code() {
    let mut simulation =
        scenario(&Sketch::room(40.0).stage(), "teams.a = { count = 2, brain = 'soldier', spawn = [5, 5, 0] }").start(1);
    let mut is_at = |phrases: &[&str], [x, y]: [f64; 2]| {
        phrases.iter().for_each(|phrase| say(&mut simulation, phrase, Medium::Radio));
        play(&mut simulation, 20.0, |_| {});
        feet(&simulation, 1).distance(at(x, y, 0.0)) < 3.0
    };
    assert!(is_at(
        &["alpha move 20,5,0", "alpha then move 20,20,0", "alpha on red move 30,30,0", "alpha on red move 5,30,0"],
        [20.0, 20.0]
    ));
    assert!(is_at(&["go green"], [20.0, 20.0]));
    assert!(is_at(&["go red"], [30.0, 30.0]));
    assert!(is_at(&["alpha move 30,10,0", "go red"], [30.0, 10.0]), "a new order drops those that were waiting");
}

#[test]
fn a_go_code_breaks_off_an_attack_and_a_loss_moves_nobody_to_the_other_pair() {
    let stage = Sketch::room(40.0).with([28.0, 20.0, 0.0], [28.4, 40.0, 3.0]).stage();
    let text = "teams.a = { count = 5, brain = 'soldier', weapons = [], spawn = [5, 5, 0] }
        teams.b = { brain = 'idle', spawn = [35, 35, 0] }";
    let mut simulation = scenario(&stage, text).start(1);
    for phrase in ["alpha base of fire 35,35,0", "alpha on red move 5,30,0", "bravo hold"] {
        say(&mut simulation, phrase, Medium::Radio);
    }
    play(&mut simulation, 1.0, |_| {});
    simulation.get_mut::<Body>(BodyId(1)).unwrap().condition.health = 0.0;
    play(&mut simulation, 1.0, |_| {});
    let mut orders_after = |phrase| {
        say(&mut simulation, phrase, Medium::Radio);
        play(&mut simulation, 0.5, |_| {});
        [2, 3, 4].map(|id| soldier(&simulation, id).directive().name())
    };
    assert_eq!(orders_after("go green"), ["base of fire", "hold", "hold"]);
    assert_eq!(orders_after("go red"), ["move", "hold", "hold"]);
    assert_eq!(orders_after("alpha engage"), ["engage", "hold", "hold"]);
}

#[test]
fn a_soldier_holds_its_fire_until_it_is_told_to_open_it() {
    let text = "teams.a = { count = 2, brain = 'soldier', spawn = [5, 5, 0], facing_deg = 0 }
        teams.b = { brain = 'idle', spawn = [25, 5, 0] }";
    let mut simulation = scenario(&Sketch::room(40.0).stage(), text).start(1);
    let shots = ["all hold fire", "all open fire"].map(|phrase| {
        say(&mut simulation, phrase, Medium::Radio);
        play(&mut simulation, 8.0, |_| {});
        simulation.score(BodyId(1)).unwrap().shots
    });
    assert!(shots[0] == 0 && shots[1] > 0, "{shots:?}");
}

#[test]
fn a_room_is_entered_with_a_grenade_only_when_that_is_ordered() {
    let text = "teams.a = { count = 3, brain = 'soldier', weapons = ['rifle', 'stun_grenade'], spawn = [9, 9, 0] }";
    let (stage, [x, y]) = (house(), super::searching::corners()[0]);
    let room = |feet: DVec3| stage.buildings().room(stage.snap(feet)?.area);
    for (words, has_blast) in [("enter", false), ("enter with grenade", true)] {
        let (mut simulation, mut found) = (scenario(&stage, text).start(1), (false, false));
        say(&mut simulation, &format!("all {words} {x},{y},0"), Medium::Radio);
        play(&mut simulation, 60.0, |now| {
            found.0 |= now.events().iter().any(|event| matches!(event, Event::Blast { .. }));
            found.1 |= (1..3).any(|id| room(feet(now, id)) == room(at(x, y, 0.0)));
        });
        assert_eq!((found, soldier(&simulation, 1).directive().name()), ((has_blast, true), "hold"), "{words}");
    }
}

#[test]
fn a_lone_enemy_gives_up_to_a_demand_from_behind_but_not_to_other_words_or_from_afar() {
    let gives_up = |phrase: &str, x: f64| {
        let text = format!(
            "teams.a = {{ brain = 'idle', spawn = [{x}, 5, 0], facing_deg = 0 }}
             teams.b = {{ brain = 'militia', guard_m = 1, briefing = 'nothing', spawn = [35, 5, 0], facing_deg = 0 }}"
        );
        let mut simulation = scenario(&Sketch::room(60.0).stage(), &text).start(1);
        say(&mut simulation, phrase, Medium::Voice(1.0));
        play(&mut simulation, 2.0, |_| {});
        body(&simulation, 1).has_surrendered
    };
    assert_eq!([gives_up(DEMAND, 31.0), gives_up("Over here!", 31.0), gives_up(DEMAND, 10.0)], [true, false, false]);
}

#[test]
fn a_bandage_stops_the_bleeding_of_a_mate_within_reach() {
    let tended = |x: f64| {
        let text = format!(
            "teams.a = {{ brain = 'idle', bandages = 1, members = [{{ spawn = [5, 5, 0] }}, {{ spawn = [{x}, 5, 0] }}] }}"
        );
        let mut simulation = scenario(&Sketch::room(20.0).stage(), &text).start(1);
        simulation.get_mut::<Body>(BodyId(1)).unwrap().condition.bleeding_per_s = 1.0;
        order(&mut simulation, Command { act: Some(Act::Bandage), ..Command::default() });
        play(&mut simulation, 4.0, |_| {});
        (body(&simulation, 1).condition.bleeding_per_s == 0.0, body(&simulation, 0).kit.bandages)
    };
    assert_eq!([tended(6.5), tended(9.0)], [(true, 0), (false, 1)]);
}
