//! The tactical map, the subtitles, and seeing why somebody died.

use bevy_egui::egui::pos2;
use defilade_nav::clock::ticks;

use super::*;
use crate::ai::squad::{Call, Directive, Element, GoCode};
use crate::game::chart::Chart;
use crate::game::play::{Chatter, TacticalMap};
use crate::testing::at;
use crate::world::{BodyId, Command};

/// The player stands still, and says one call in each tick. Gives every subtitle.
fn play(live: &mut Live, calls: Vec<Call>, time_s: f64) -> Vec<String> {
    let (mut calls, mut chatter, mut lines) = (calls.into_iter(), Chatter::default(), Vec::new());
    for _ in 0..ticks(time_s) {
        live.advance(|_| Command { say: calls.next().map(Call::speech), ..Command::default() });
        chatter.listen(live);
        live.end_frame();
        let shown =
            chatter.lines.iter().map(|line| format!("{}: {}", line.speaker.as_deref().unwrap_or(""), line.words));
        lines.extend(shown.filter(|line| !lines.contains(line)).collect::<Vec<_>>());
    }
    lines
}

#[test]
fn a_pair_that_is_sent_by_the_map_waits_for_its_go_code_and_says_so() {
    let mut live = Live::of_match(
        scenario(&village().stage(), &SQUAD.replace("everything", "nothing").replace("[55, 40, 0]", "[25, 29, 0]")),
        1,
        None,
    )
    .unwrap()
    .following(None, true)
    .unwrap();
    play(&mut live, Vec::new(), 0.5);
    let state = (TacticalMap::of(&live), live, None);
    let show = |ui: &mut Ui, (map, live, chart): &mut (TacticalMap, Live, Option<Chart>)| {
        let chart = chart.get_or_insert_with(|| Chart::of(&live.stage, ui.ctx()));
        map.show(ui, live, &Settings::default(), chart);
    };
    let mut harness = Harness::builder().with_size([900.0, 650.0]).build_ui_state(show, state);
    for (label, place) in [("At once", pos2(420.0, 530.0)), ("On red", pos2(620.0, 530.0))] {
        egui_kittest::kittest::Queryable::get_by_label(&harness, label).click();
        harness.run_steps(2);
        harness.hover_at(place);
        harness.drag_at(place);
        harness.drop_at(place);
        harness.run_steps(3);
    }
    let (map, mut live, _) = harness.into_state();
    let [
        Call::Order(Element::Alpha, Directive::Move(first)),
        Call::Then(Element::Alpha, Some(GoCode::Red), Directive::Move(second)),
    ] = map.calls()[..]
    else {
        panic!("{:?}", map.calls())
    };
    assert!(
        first.distance(at(15.0, 10.0, 0.0)) < 3.0 && second.distance(at(35.0, 10.0, 0.0)) < 3.0,
        "{first} {second}"
    );
    let off_m = |live: &Live, point| live.pose(BodyId(1)).unwrap().feet.distance(point);

    let lines = play(&mut live, map.calls(), 15.0);
    assert!(off_m(&live, first) < 6.0 && TacticalMap::of(&live).plans[0].waypoints.len() == 1);
    assert!(lines.contains(&"You: Alpha, move there".to_owned()), "{lines:?}");
    assert!(lines.iter().any(|line| line.ends_with(": In position, waiting for red")), "{lines:?}");
    play(&mut live, vec![Call::Go(GoCode::Red)], 15.0);
    assert!(off_m(&live, second) < 6.0);
}

const DUEL: &str = "
    [teams.blue]
    members = [{ name = 'you', brain = 'idle', spawn = [5, 5, 0], facing_deg = 0 }, { brain = 'soldier', count = 2, weapons = [], spawn = [5, 45, 0], facing_deg = -90, guard_m = 1 }]
    [teams.orange]
    brain = 'sentry'
    weapons = ['machine_gun']
    spawn = [5, 17, 0]
    facing_deg = -90";

#[test]
fn a_contact_is_called_by_its_bearing_and_a_death_is_shown_from_behind_the_killer() {
    let mut live = Live::of_match(scenario(&village().stage(), DUEL), 1, None).unwrap().following(None, true).unwrap();
    let lines = play(&mut live, Vec::new(), 8.0);
    assert!(lines.iter().any(|line| line.ends_with(": Contact left, 10 metres, machine gun")), "{lines:?}");
    assert!(live.show_last_loss());
    let death = live.shown_death().unwrap();
    let [from, to] = death.path.unwrap();
    assert_eq!((live.followed, death.victim, live.tick), (BodyId(3), BodyId(0), death.tick.saturating_sub(300)));
    assert!(from.distance(at(5.0, 17.0, 1.5)) < 0.6 && to.distance(at(5.0, 5.0, 1.0)) < 1.0);
    while !live.is_paused {
        live.advance(|_| Command::default());
    }
    assert_eq!((live.tick, live.pose(BodyId(0)).unwrap().health), (death.tick, 0));
}
