//! The start, pause, options and results screens.

use egui_kittest::kittest::Queryable;

use super::*;
use crate::game::chart::Chart;
use crate::game::games::Game;
use crate::game::menus::{Start, show_options, show_pause, show_results};
use crate::game::settings::Action;
use crate::scenario::operation::{Difficulty, OperationSize};
use crate::scenario::{Skirmish, SkirmishMode};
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
    let skirmish = Skirmish { respawns: false, weapon: "smg", mode: SkirmishMode::Hold, ..Skirmish::default() };
    assert_eq!(
        started(&["Skirmish", "metro", "Respawn", "smg", "hold the middle", "only watch"]),
        Choice::Start(Game::Skirmish("metro".into(), skirmish), None)
    );
    let Choice::Start(Game::Operation(operation), Some(Team(0))) = started(&["Operation", "large", "easy"]) else {
        panic!()
    };
    assert_eq!((operation.size, operation.difficulty), (OperationSize::Large, Difficulty::Easy));
}

#[test]
fn a_recent_file_opens_as_what_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let [map, recording] = ["my town.MAP", "last.replay"].map(|name| folder.path().join(name).display().to_string());
    let chosen = |clicks: &[&str]| {
        let mut menu = Start::default();
        let mut harness = harness(live_at(0), move |ui, desk| menu.show(ui, &desk.live, &desk.settings, false));
        for file in [&map, &recording, &map] {
            std::fs::write(file, "").unwrap();
            harness.state_mut().settings.remember(file);
        }
        harness.state_mut().settings.remember("harbour");
        assert_eq!(harness.state().settings.recent, [map.clone(), recording.clone()]);
        clicks.iter().for_each(|label| click(&mut harness, label));
        harness.state().chosen.clone().unwrap()
    };
    assert_eq!(chosen(&["Open a file", "last.replay"]), Choice::Start(Game::Recording(recording.clone()), None));
    let on_the_map = Game::Skirmish(map.clone(), Skirmish::default());
    assert_eq!(chosen(&["Open a file", "my town.MAP", "Start"]), Choice::Start(on_the_map, Some(Team(0))));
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
        let harness = harness(live, |ui, desk| show_results(ui, &desk.live, &mut desk.settings, &Chart::default()));
        harness.get_by_label("Victory");
        harness.state().settings.best_scores.values().next().copied()
    };
    assert!(best(false).is_some_and(|score| score > 2000) && best(true).is_none());
}

#[test]
fn every_kind_of_game_that_the_menu_offers_loads_and_runs() {
    let known = crate::planning::Stage::load(&crate::planning::MapSource::open("harbour").unwrap()).unwrap().into();
    let modes = [SkirmishMode::OfTheMap, SkirmishMode::Eliminate, SkirmishMode::Hold]
        .into_iter()
        .flat_map(|mode| [(mode, true), (mode, false)]);
    let skirmishes = modes.map(|(mode, respawns)| {
        Game::Skirmish("harbour".into(), Skirmish { mode, respawns, counts: [1, 16], ..Skirmish::default() })
    });
    for game in skirmishes.chain([Game::Sandbox("harbour".into()), Game::Scenario("patrol".into(), None)]) {
        let (live, _) = game.clone().load(std::sync::Arc::clone(&known), 1).unwrap();
        assert!(live.at_tick(30).unwrap().outcome().is_none(), "{game:?}");
    }
}
