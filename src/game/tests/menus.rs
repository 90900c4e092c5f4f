//! The start, pause, options and results screens.

use egui_kittest::kittest::Queryable;

use super::*;
use crate::game::loading::Game;
use crate::game::menus::{Start, show_options, show_pause, show_results};
use crate::game::settings::Action;
use crate::world::{BodyId, Team};

#[test]
fn the_menu_opens_on_the_mission_and_offers_scenarios_maps_and_sides() {
    let started = |clicks: &[&str]| {
        let mut menu = Start::default();
        let mut harness = harness(live_at(0), move |ui, desk| menu.show(ui, &desk.live, &desk.settings, false));
        clicks.iter().chain(&["Start"]).for_each(|label| click(&mut harness, label));
        harness.state().chosen.clone().unwrap()
    };
    let scenario = |name: &str, difficulty: Option<&str>| Game::Scenario(name.into(), difficulty.map(Into::into));
    assert_eq!(started(&[]), Choice::Start(scenario("mission", Some("normal")), Some(Team(0))));
    assert_eq!(started(&["hard"]), Choice::Start(scenario("mission", Some("hard")), Some(Team(0))));
    assert_eq!(started(&["Scenarios", "rescue", "captors"]), Choice::Start(scenario("rescue", None), Some(Team(1))));
    assert_eq!(started(&["Skirmish", "metro", "only watch"]), Choice::Start(Game::Skirmish("metro".into()), None));
}

#[test]
fn a_retry_is_offered_from_the_first_checkpoint_on_and_goes_back_to_it() {
    let paused = |tick| {
        harness(live_at(tick).following(None, true).unwrap(), |ui, desk| show_pause(ui, &desk.live, &desk.settings))
    };
    assert!(paused(0).query_by_label("Retry from the checkpoint").is_none());
    let mut harness = paused(300);
    click(&mut harness, "Retry from the checkpoint");
    let Desk { live, chosen, .. } = harness.state_mut();
    let checkpoint = live.checkpoint().unwrap();
    live.take_back(checkpoint);
    assert_eq!(
        (&*chosen, live.end(), live.retries, live.played),
        (&Some(Choice::Retry), checkpoint, 1, Some(BodyId(0)))
    );
    assert!(checkpoint < 300 && live.checkpoint() == Some(checkpoint));
}

#[test]
fn clicking_a_key_waits_for_a_new_one() {
    let mut harness = harness(live_at(0), |ui, desk| show_options(ui, &mut desk.settings));
    click(&mut harness, "Invert up and down");
    click(&mut harness, "R");
    harness.get_by_label("press a key");
    let settings = &harness.state().settings;
    assert_eq!((settings.rebinding, settings.inverts_mouse), (Some(Action::Reload), true));
}

#[test]
fn a_win_sets_a_best_score_unless_the_match_was_edited() {
    let best = |is_edited: bool| {
        let mut live = live_at(3600).following(None, true).unwrap();
        is_edited.then(|| live.edit(crate::control::Edit::Fear(BodyId(0), 0.5)));
        let harness = harness(live, |ui, desk| show_results(ui, &desk.live, &mut desk.settings));
        harness.get_by_label("Victory");
        harness.state().settings.best_scores.values().next().copied()
    };
    assert!(best(false).is_some_and(|score| score > 2000) && best(true).is_none());
}
