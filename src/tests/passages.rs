//! Swimming, breakables, teleporters that a button works, and spawns on high ledges.

use std::sync::Arc;

use defilade_nav::agent::body::FORCING_S;
use defilade_nav::clock::{seconds, ticks};
use defilade_nav::collision::Mask;
use defilade_nav::level::DRAUGHT_M;
use defilade_nav::mesh::Action;
use glam::DVec3;

use crate::planning::{MapSource, Stage};
use crate::testing::{Sketch, assert_walkable, at, block, entity, length_m, scenario, units};
use crate::world::Terrain;

const ENDS: [DVec3; 2] = [DVec3::new(2.0, 5.0, 0.0), DVec3::new(18.0, 5.0, 0.0)];

fn actions(stage: &Stage, [from, to]: [DVec3; 2]) -> Option<Vec<Action>> {
    let route = stage.nav.shortest_route(stage.snap(from)?, stage.snap(to)?)?;
    Some(route.crossings().map(|(action, _)| action).collect())
}

/// Banks at height 0, and between them a canal 7 m deep whose surface is `bank_m` lower.
fn canal(bank_m: f64) -> Sketch {
    Sketch::default()
        .with([0.0, 0.0, -8.0], [5.0, 10.0, 0.0])
        .with([15.0, 0.0, -8.0], [20.0, 10.0, 0.0])
        .with([5.0, 0.0, -8.0], [15.0, 10.0, -7.0])
        .with([0.0, -1.0, -8.0], [20.0, 0.0, 5.0])
        .with([0.0, 10.0, -8.0], [20.0, 11.0, 5.0])
        .with_brush(block([5.0, 0.0, -7.0], [15.0, 10.0, -bank_m], "*water"))
        .placing("info_player_start", ENDS[0] + DVec3::Z)
}

/// The seconds that a runner takes between the ends.
fn run_s(stage: &Arc<Stage>) -> f64 {
    let text = "[limits]\ntime_s = 60\n[teams.a]\nbrain = 'runner'\ncount = 1\nspawn = [2, 5, 0]\nroute = [[18, 5, 0]]\nobjectives = [{ kind = 'reach', at = [18, 5, 0], radius_m = 1 }]";
    let mut simulation = scenario(stage, text).start(1);
    while simulation.outcome().is_none() {
        simulation.step();
    }
    assert_eq!(simulation.outcome().unwrap().label, "a");
    seconds(simulation.tick())
}

#[test]
fn a_body_swims_a_canal_at_its_surface_unless_the_far_bank_is_too_high() {
    let stage = canal(0.8).stage();
    assert_eq!(actions(&stage, ENDS).unwrap(), [Action::Fall, Action::Swim, Action::Jump]);
    assert!((length_m(&stage, ENDS[0], ENDS[1]).unwrap() - 16.0 - 2.0 * (0.8 + DRAUGHT_M)).abs() < 0.1);
    assert!((7.0..10.0).contains(&run_s(&stage)));
    assert_walkable(&stage, 30);
    assert_eq!(actions(&canal(1.2).stage(), ENDS), None);
}

#[test]
fn a_body_dives_under_a_wall_and_comes_up_beyond_it() {
    let stage = canal(0.5).with([9.0, 0.0, -4.0], [11.0, 10.0, 5.0]).stage();
    assert_eq!(actions(&stage, ENDS).unwrap().iter().filter(|&&action| action == Action::Swim).count(), 3);
    assert!(run_s(&stage) < 25.0);
    assert_walkable(&stage, 30);
    let again = Stage::load(&MapSource::from_bytes("canal.xml", stage.to_area_map().unwrap())).unwrap();
    assert!(again.warnings().is_empty() && actions(&again, ENDS) == actions(&stage, ENDS), "{:?}", again.warnings());
}

/// A wall across a room, with a boarded doorway at y = 5 and an open one at `open_y`.
fn boarded(open_y: f64) -> Sketch {
    let boards = [[0.0, 1.1], [1.1, 2.2]].map(|[low, high]| block([9.9, 4.0, low], [10.1, 6.0, high], "wood")).concat();
    Sketch::room(30.0)
        .with([9.5, 0.0, 0.0], [10.5, 4.0, 8.0])
        .with([9.5, 4.0, 2.2], [10.5, 6.0, 8.0])
        .with([9.5, 6.0, 0.0], [10.5, open_y, 8.0])
        .with_entity(entity("func_breakable", &[("health", "100")], &boards))
}

#[test]
fn a_route_breaks_through_only_to_save_a_long_detour_and_a_body_then_does() {
    assert_eq!(actions(&boarded(12.0).stage(), ENDS).unwrap(), []);
    let stage = boarded(28.0).stage();
    assert_eq!(actions(&stage, ENDS).unwrap(), [Action::Break]);
    assert!((3.0 + FORCING_S..4.2 + FORCING_S).contains(&run_s(&stage)));
    assert_walkable(&stage, 20);
}

#[test]
fn a_breakable_stops_bullets_until_they_have_taken_its_health_and_then_all_of_it_goes() {
    let text = "[teams.a]\nbrain = 'idle'\ncount = 1\nspawn = [5, 5, 0]\nfacing_deg = 0";
    let mut simulation = scenario(&boarded(28.0).stage(), text).start(1);
    let is_open = |simulation: &crate::Simulation, z: f64| {
        simulation.world.resource::<Terrain>().space.is_clear(at(5.0, 5.0, z), at(15.0, 5.0, z), Mask::SOLID)
    };
    let id = crate::BodyId(0);
    while !is_open(&simulation, 1.5) && simulation.tick() < ticks(5.0) {
        let trigger = if simulation.tick().is_multiple_of(30) { crate::Trigger::Normal } else { crate::Trigger::Off };
        simulation.apply(crate::Input::Command(id, crate::Command { trigger, ..crate::Command::default() }));
        simulation.step();
    }
    // A rifle's bullet does 34.
    assert_eq!((simulation.score(id).unwrap().shots, is_open(&simulation, 0.5)), (3, true));
}

#[test]
fn a_teleporter_that_waits_for_a_switch_works_if_there_is_one() {
    let divided = Sketch::room(20.0)
        .with([9.0, 0.0, 0.0], [11.0, 20.0, 8.0])
        .with_entity(entity(
            "info_teleport_destination",
            &[("targetname", "east"), ("origin", &units(at(15.0, 5.0, 0.75)))],
            "",
        ))
        .with_entity(entity(
            "trigger_teleport",
            &[("target", "east"), ("targetname", "gate")],
            &block([6.0, 4.0, 0.0], [7.0, 6.0, 2.0], "trigger"),
        ));
    assert_eq!(actions(&divided.stage(), ENDS), None);
    let button = entity("func_button", &[("target", "gate")], &block([0.0, 9.0, 1.0], [0.1, 9.5, 1.5], "button"));
    assert_eq!(actions(&divided.with_entity(button).stage(), ENDS).unwrap(), [Action::Teleport]);
}

#[test]
fn a_spawn_on_a_high_ledge_is_left_by_a_drop_that_no_other_route_takes() {
    let (tower, top) = (Sketch::hall(20.0, 20.0).with([8.0, 8.0, 0.0], [12.0, 12.0, 8.0]), at(10.0, 10.0, 8.0));
    assert_eq!(actions(&tower.stage(), [top, ENDS[0]]), None);
    let stage = tower.placing("info_player_deathmatch", top + DVec3::Z).stage();
    assert_eq!(actions(&stage, [top, ENDS[0]]).unwrap(), [Action::Fall]);
    assert_walkable(&stage, 60);
}
