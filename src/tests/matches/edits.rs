//! Edits to a running match, and saving what they have made.

use defilade_nav::level::PropKind;
use defilade_nav::mesh::Obstacle;
use defilade_nav::random;
use glam::DVec3;
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::*;
use crate::ai::Runner;
use crate::control::{Edit, Input};
use crate::physics::Props;
use crate::replay::History;
use crate::testing::at;
use crate::world::{Body, BodyId, Obstacles, Team};

const TEXT: &str = "
    crowds = [{ count = 3, near = [30, 34, 0], radius_m = 4 }]
    props = [{ kind = 'crate', at = [[3, 30, 0], [5, 30, 0]] }]
    [teams.'the \"blues\"']
    armour = 30
    members = [{ name = 'scout', brain = 'runner', weapons = [], spawn = [2, 20, 0], route = [[38, 20, 0]] },
               { brain = 'soldier', squad = 'pair', count = 2, spawn = [3, 3, 0], tactics = [], guard_m = 2, sight_range_m = 0 }]
    objectives = [{ kind = 'eliminate', target = 'guard' }]
    [teams.orange]
    members = [{ name = 'guard', brain = 'idle', spawn = [36, 4, 0] }]";

fn yard() -> Sketch {
    Sketch::room(40.0).with([19.0, 8.0, 0.0], [21.0, 14.0, 4.0])
}

pub fn history(record: Option<&std::path::Path>) -> History {
    History::start(
        load(&yard(), TEXT).unwrap().into(),
        1,
        record.map(defilade_formats::files::Destination::irreplaceable).as_ref(),
    )
    .unwrap()
}

/// Some name what does not exist, or give what is no number.
pub fn random_edit(seed: u64, draw: u64) -> Input {
    let mut rng = random::stream(seed, "edit", [draw, 0]);
    let mut number = |most: f64| if rng.random_bool(0.02) { f64::NAN } else { rng.random_range(-0.05 * most..most) };
    let (point, level) = (at(number(41.0), number(41.0), 0.0), number(1.2));
    let (id, team, index) = (BodyId(rng.random_range(0..14)), Team(rng.random_range(0..3)), rng.random_range(0..4));
    let edits = [
        Edit::AddSentry(team, point, level),
        Edit::AddSquad(team, point, 2),
        Edit::AddCivilians(point, 2),
        Edit::Move(id, point, level),
        Edit::Move(id, point, 0.0),
        Edit::Remove(id),
        Edit::Goal(id, Some(point)),
        Edit::Goal(id, None),
        Edit::Prop(index, Some((PropKind::Barrel, point))),
        Edit::Prop(index, None),
        Edit::Obstacle(index, Some(Obstacle::Vehicle(point, level))),
        Edit::Obstacle(index, None),
        Edit::Fatigue(id, level),
        Edit::Fear(id, level),
    ];
    Input::Edit(*edits.choose(&mut rng).unwrap())
}

fn saved(history: &History) -> Result<Scenario> {
    let text = history.scenario.arrangement(history.simulation(), history.inputs(), "yard.map")?.to_toml();
    load(&yard(), &text).inspect_err(|_| println!("{text}"))
}

fn feet(simulation: &Simulation, id: BodyId) -> DVec3 {
    simulation.get::<Body>(id).unwrap().motion.feet
}

#[test]
fn a_runner_goes_round_a_sentry_who_is_placed_on_its_way_and_forgets_one_who_is_removed() {
    let widest_m = |edits: &[Edit]| {
        let sketch = Sketch::room(40.0).with([8.0, 24.0, 0.0], [32.0, 24.4, 4.0]);
        let text = "teams.a = { brain = 'runner', spawn = [2, 20, 0], route = [[38, 20, 0]] }
                    teams.b = { brain = 'idle', weapons = [], spawn = [2, 2, 0] }
                    weapons.rifle.damage = 0.1";
        let (mut simulation, mut widest_m) = (load(&sketch, text).unwrap().start(1), 0.0);
        edits.iter().for_each(|&edit| simulation.apply(Input::Edit(edit)));
        for _ in 0..ticks(8.0) {
            simulation.step();
            widest_m = (feet(&simulation, BodyId(0)).y - 20.0).max(widest_m);
        }
        (widest_m, simulation.get::<Runner>(BodyId(0)).unwrap().briefing.threats.len())
    };
    let sentry = Edit::AddSentry(Team(1), at(20.0, 16.0, 0.0), 1.57);
    let [placed, removed] = [widest_m(&[sentry]), widest_m(&[sentry, Edit::Remove(BodyId(2))])];
    assert!(placed.0 > 4.0 && placed.1 == 1 && removed.0 < 0.5 && removed.1 == 0, "{placed:?} {removed:?}");
}

#[test]
fn a_saved_arrangement_starts_as_the_match_stood() {
    let mut history = history(None);
    let edits = [
        Edit::AddSquad(Team(1), at(30.0, 12.0, 0.0), 2),
        Edit::Goal(BodyId(7), Some(at(10.0, 36.0, 0.0))),
        Edit::Move(BodyId(0), at(6.0, 15.0, 0.0), 1.0),
        Edit::Remove(BodyId(3)),
        Edit::Remove(BodyId(4)),
        Edit::AddCivilians(at(10.0, 10.0, 0.0), 2),
        Edit::Prop(0, None),
        Edit::Obstacle(7, Some(Obstacle::Vehicle(at(25.0, 25.0, 0.0), 0.0))),
    ];
    edits.into_iter().for_each(|edit| history.apply(Input::Edit(edit)).unwrap());
    let scenario = saved(&history).unwrap();
    let (again, id) = (scenario.start(1), |name| scenario.body(name).unwrap());
    for (name, was) in [("scout", 0), ("orange+7", 7), ("orange+8", 8)] {
        assert!(feet(&again, id(name)).distance(feet(history.simulation(), BodyId(was))) < 0.02, "{name}");
    }
    assert_eq!(again.goal_of(id("orange+8")).unwrap().feet().round(), at(10.0, 36.0, 0.0));
    assert_eq!([id("scout"), id("orange+7")].map(|id| again.get::<Body>(id).unwrap().condition.armour), [30.0, 0.0]);
    assert!(scenario.body("guard").is_err() && scenario.rules.teams[0].objectives.is_empty());
    assert_eq!(again.bodies().filter(|(_, body)| body.team == Team::CIVILIAN).count(), 4);
    let things = (again.world.resource::<Props>().0.len(), again.world.resource::<Obstacles>().standing().count());
    assert_eq!(things, (1, 1));
}

#[test]
fn any_edits_leave_a_sound_match_that_can_be_saved() {
    for seed in 0..12 {
        let mut history = history(None);
        for draw in 0..30 {
            history.apply(random_edit(seed, draw)).unwrap();
            history.seek(history.tick() + 12).unwrap();
        }
        assert!(history.simulation().is_finite(), "seed {seed}");
        let mut again = History::start(saved(&history).unwrap().into(), 1, None).unwrap();
        (30..50).for_each(|draw| again.apply(random_edit(seed, draw)).unwrap());
        assert_eq!(saved(&again).err(), None, "seed {seed}");
    }
}

#[test]
fn every_built_in_scenario_can_be_saved() {
    for name in ScenarioSource::built_in() {
        let scenario = Scenario::load(ScenarioSource::open(name).unwrap()).unwrap();
        let text = scenario.arrangement(&scenario.start(1), [].into_iter(), "harbour").unwrap().to_toml();
        let again = Scenario::load_with(ScenarioSource::from_text(name, text), |_| Ok(scenario.stage.clone()));
        assert_eq!(again.map(|again| again.members.len()), Ok(scenario.members.len()), "{name}");
    }
}

#[test]
fn a_door_shuts_where_a_body_has_been_removed() {
    let door = crate::testing::block([8.0, 4.0, 0.0], [8.1, 6.0, 2.2], "wood");
    let sketch = Sketch::room(20.0).with_entity(crate::testing::entity("func_door", &[("angle", "90")], &door));
    let mut simulation = load(&sketch, "[teams.a]\nbrain = 'idle'\nspawn = [8.05, 5, 0]").unwrap().start(1);
    run(&mut simulation, 1.0);
    assert_eq!(simulation.world_query().shift(0), 0.0);
    simulation.apply(crate::control::Input::Edit(crate::control::Edit::Remove(crate::world::BodyId(0))));
    run(&mut simulation, 10.0);
    assert_eq!(simulation.world_query().shift(0), 1.0);
}
