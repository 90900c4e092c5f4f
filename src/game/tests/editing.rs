//! Making a mission in the sandbox: units, objectives, undo and trials.

use super::*;
use crate::ai::{Sentry, Skill, Soldier};
use crate::game::sandbox::{Tool, Tools, Trials, Undo, save_scenario, show_unit};
use crate::planning::MapSource;
use crate::scenario::{Scenario, ScenarioSource};
use crate::testing::at;
use crate::world::BodyId;

fn place(tool: Tool, [x, y]: [f64; 2], live: &mut Live, undo: &mut Undo) {
    let mut tools = Tools::default();
    tools.tool = tool;
    tools.place(at(x, y, 0.0), live).into_iter().for_each(|revision| undo.revise(live, revision).unwrap());
    undo.end_step(live);
}

#[test]
fn a_units_skill_tactics_kit_and_brain_are_edited() {
    let mut undo = Undo::default();
    let mut harness = harness(live_at(30), move |ui, desk| {
        show_unit(ui, &desk.live).into_iter().for_each(|revision| undo.revise(&mut desk.live, revision).unwrap());
        None
    });
    harness.state_mut().live.followed = BodyId(2);
    ["Edit this unit", "veteran", "flank", "sniper", "heavy"].into_iter().for_each(|label| click(&mut harness, label));
    let live = &harness.state().live;
    let [edited, other] = [2, 1].map(|id| live.get::<Soldier>(BodyId(id)).unwrap().brief());
    assert!(edited.skill == Skill::VETERAN && !edited.tactics.contains(&"flank") && edited.tactics.contains(&"scoot"));
    assert!(other.skill == Skill::REGULAR && other.tactics.contains(&"flank") && other.squad == edited.squad);
    let body = live.body().unwrap();
    assert_eq!((&*body.kit.held().unwrap().weapon.name, body.condition.armour), ("sniper", 100.0));
    click(&mut harness, "sentry");
    assert!(harness.state().live.get::<Sentry>(BodyId(2)).is_some());
}

#[test]
fn every_tool_is_undone_and_redone_in_turn_and_the_result_saves_as_a_mission() {
    let source = ScenarioSource::from_text("squad", SQUAD)
        .with_map(MapSource::from_bytes("drawn.map", village().text().into_bytes()));
    let (mut live, mut undo) =
        (Live::of_match(Scenario::load(source).unwrap(), 1, None).unwrap().at_tick(30).unwrap(), Undo::default());
    let text = |live: &Live| live.arrangement().unwrap().to_toml();
    let mut states = vec![text(&live)];
    let tools =
        Tool::ALL.map(|(_, tool, _)| tool).into_iter().filter(|tool| ![Tool::Select, Tool::Remove].contains(tool));
    for (tool, y) in tools.rev().zip((4..).step_by(4)).chain([(Tool::Remove, 4)]) {
        place(tool, [45.0, y.into()], &mut live, &mut undo);
        assert!(!states.contains(&text(&live)), "{tool:?} changed nothing");
        states.push(text(&live));
    }
    for state in states.iter().rev().skip(1) {
        undo.undo(&mut live);
        assert_eq!(text(&live), *state);
    }
    for state in &states[1..] {
        undo.redo(&mut live);
        assert_eq!(text(&live), *state);
    }
    // The town is in no file, as an operation's is.
    let saved = tempfile::tempdir().unwrap();
    save_scenario(live.history().unwrap(), &saved.path().join("mission.toml")).unwrap();
    let mission = Scenario::load(ScenarioSource::open(saved.path().join("mission.toml")).unwrap()).unwrap();
    let kinds: Vec<_> = mission.rules.teams[0].objectives.iter().map(|objective| objective.kind()).collect();
    assert_eq!(kinds, ["reach", "eliminate", "reach", "escort"]);
}

#[test]
fn trials_give_what_the_scenario_gives_seed_by_seed() {
    let duel = "teams = { a = { brain = 'sentry', spawn = [5, 5, 0], facing_deg = 0 }, b = { brain = 'sentry', spawn = [25, 5, 0], facing_deg = 180 } }";
    let (live, mut trials) = (Live::of_match(scenario(&village().stage(), duel), 1, None).unwrap(), Trials::default());
    trials.begin(&live).unwrap().into_iter().for_each(|worker| worker.join().unwrap());
    let is_won = |&seed: &u64| {
        let mut simulation = live.history().unwrap().scenario.start(seed);
        while simulation.outcome().is_none() {
            simulation.step();
        }
        simulation.outcome().unwrap().label == "a"
    };
    let (tally, wins) = (trials.tally().unwrap(), (1..=100).filter(is_won).count() as u64);
    assert!((20..80).contains(&wins) && tally.deaths.len() >= 100);
    assert_eq!((tally.outcomes["a"], tally.outcomes.values().sum::<u64>()), (wins, 100));
}
