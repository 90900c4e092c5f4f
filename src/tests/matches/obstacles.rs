use std::sync::Arc;

use defilade_nav::clock::ticks;
use defilade_nav::mesh::Obstacle;

use crate::ai::{CrowdState, Journal};
use crate::control::Input;
use crate::planning::Stage;
use crate::testing::{Sketch, at, block, entity, scenario, try_scenario};
use crate::world::{Body, BodyId, Event, Obstacles, Simulation};

/// A wall along x = 60, with a door at y = 20 and a gap at y = 100.
fn two_ways() -> Arc<Stage> {
    let walls = [[0.0, 19.0], [21.0, 99.0], [101.0, 120.0]];
    let sketch =
        walls.into_iter().fold(Sketch::room(120.0), |it, [from, to]| it.with([60.0, from, 0.0], [60.3, to, 8.0]));
    let door = entity("func_door", &[("angle", "90")], &block([60.0, 19.0, 0.0], [60.3, 21.0, 2.3], "wood"));
    sketch.with([60.0, 19.0, 2.3], [60.3, 21.0, 8.0]).with_entity(door).stage()
}

fn runner(planner: &str) -> String {
    format!("[teams.blue]\nbrain = 'runner'\nplanner = '{planner}'\nspawn = [5, 20, 0]\nroute = [[115, 20, 0]]\n")
}

/// How far north it went, whether it is there, and what it said.
fn watch(simulation: &mut Simulation, time_s: f64) -> (f64, bool, Vec<String>) {
    let (mut north_m, mut said) = (0.0_f64, Vec::new());
    let feet = |simulation: &Simulation| simulation.get::<Body>(BodyId(0)).unwrap().motion.feet;
    for _ in 0..ticks(time_s) {
        simulation.step();
        north_m = north_m.max(feet(simulation).y);
        said.extend(simulation.events().iter().filter_map(|event| match event {
            Event::Said { speech, .. } => Some(speech.phrase.to_string()),
            _ => None,
        }));
    }
    (north_m, feet(simulation).distance(at(115.0, 20.0, 0.0)) < 0.5, said)
}

const LOCK: &str = "[[obstacles]]\nkind = 'locked_door'\nat = [59, 20, 0]\nfrom_s = 3\n";

#[test]
fn every_planner_goes_round_a_door_that_is_locked_on_the_way() {
    for planner in crate::planning::Planner::ALL {
        let mut simulation = scenario(&two_ways(), &(runner(&planner.to_string()) + LOCK)).start(1);
        let (north_m, is_there, said) = watch(&mut simulation, 60.0);
        assert!(north_m > 99.0 && is_there && said.is_empty(), "{planner}: {north_m} {said:?}");
    }
}

#[test]
fn with_no_way_left_a_bot_says_so_once_and_goes_on_when_one_opens() {
    let barricade = "[[obstacles]]\nkind = 'barricade'\nat = [[59.6, 97, 0], [59.6, 103, 0]]\nuntil_s = 20\n";
    for planner in crate::planning::Planner::ALL {
        let mut simulation = scenario(&two_ways(), &(runner(&planner.to_string()) + LOCK + barricade)).start(1);
        let (north_m, is_there, said) = watch(&mut simulation, 19.0);
        assert!(north_m < 30.0 && !is_there && said == ["No way is left to my goal."], "{planner}: {north_m} {said:?}");
        assert!(watch(&mut simulation, 65.0).1, "{planner}");
    }
}

#[test]
fn a_runner_waits_beside_a_van_that_covers_its_goal() {
    let van = "[[obstacles]]\nkind = 'vehicle'\nat = [115, 20, 0]\nuntil_s = 30\n";
    let mut simulation = scenario(&two_ways(), &(runner("quartz") + van)).start(1);
    assert!(!watch(&mut simulation, 29.0).1 && watch(&mut simulation, 3.0).1);
}

#[test]
fn a_crate_that_fills_the_only_way_is_kicked_through() {
    let wall =
        Sketch::room(120.0).with([60.0, 0.0, 0.0], [60.3, 19.4, 8.0]).with([60.0, 20.6, 0.0], [60.3, 120.0, 8.0]);
    let stage = wall.placing("prop_crate", at(60.15, 20.0, 0.0)).stage();
    assert!(watch(&mut scenario(&stage, &runner("quartz")).start(1), 40.0).1);
}

#[test]
fn a_van_on_the_leg_leaves_the_rough_route_alone_and_one_elsewhere_costs_no_search() {
    let run = |van: Option<[f64; 2]>| {
        // One that stands across the tables' route from the start has it planned by legs.
        let first = "[[obstacles]]\nkind = 'vehicle'\nat = [100, 20, 0]\n";
        let mut simulation = scenario(&two_ways(), &(runner("quartz") + first)).start(1);
        simulation.watch_decisions();
        watch(&mut simulation, 0.2);
        van.inspect(|&[x, y]| simulation.apply(Input::Block(2, Obstacle::Vehicle(at(x, y, 0.0), 0.0))));
        assert!(watch(&mut simulation, 30.0).1);
        (simulation.world.resource::<Journal>().entries.len(), simulation.world.resource::<CrowdState>().soldiers_steps)
    };
    let (free, near, far) = (run(None), run(Some([12.0, 20.0])), run(Some([20.0, 110.0])));
    assert!(far == free && near.0 == free.0 && near.1 > free.1, "{free:?} {near:?} {far:?}");
}

#[test]
fn an_obstacle_comes_and_goes_by_its_timetable_and_stops_sight_while_it_stands() {
    let van = "[[obstacles]]\nkind = 'vehicle'\nat = [20, 60, 0]\nfrom_s = 1\nuntil_s = 2\nevery_s = 3\n";
    let mut simulation = scenario(&two_ways(), &(runner("shortest") + van)).start(1);
    let mut stands = String::new();
    for _ in 0..8 {
        watch(&mut simulation, 0.5);
        let is_clear = simulation.world_query().space().is_clear(
            at(10.0, 60.0, 1.6),
            at(30.0, 60.0, 1.6),
            defilade_nav::collision::Mask::SIGHT,
        );
        assert_eq!(is_clear, simulation.world.resource::<Obstacles>().standing().next().is_none());
        stands.push(if is_clear { '.' } else { '#' });
        watch(&mut simulation, 0.5);
    }
    assert_eq!(stands, ".#..#..#");
}

#[test]
fn a_crate_blocks_the_ground_where_it_lies_until_it_is_kicked_elsewhere() {
    let stage = Sketch::room(20.0).placing("prop_crate", at(10.0, 10.0, 0.0)).stage();
    let mut simulation =
        scenario(&stage, "[teams.a]\nbrain = 'idle'\nspawn = [8, 10, 0]\n[[crowds]]\ncount = 0").start(1);
    let is_blocked = |simulation: &Simulation, feet| {
        simulation.world_query().ground().unwrap().holes_since(0).any(|it| it.holds(feet))
    };
    assert!(is_blocked(&simulation, at(10.0, 10.0, 0.0)));
    simulation
        .apply(Input::Command(BodyId(0), crate::world::Command { movement: glam::DVec2::X, ..Default::default() }));
    watch(&mut simulation, 1.5);
    simulation.apply(Input::Command(BodyId(0), Default::default()));
    watch(&mut simulation, 8.0);
    let centre = simulation.world.resource::<crate::physics::Props>().0[0].loose.centre;
    assert!(!is_blocked(&simulation, at(10.0, 10.0, 0.0)) && is_blocked(&simulation, centre.with_z(0.0)), "{centre}");
}

#[test]
fn faulty_crowds_and_obstacles_are_refused_with_their_line() {
    for (table, fault) in [
        ("[[crowds]]\ncount = 500\nnear = [5, 5, 0]\nradius_m = 3", "m² of floor"),
        ("[[crowds]]\ncount = 20001", "20000"),
        ("[[crowds]]\ncount = 5\nradius_m = 3", "without `near`"),
        ("[[crowds]]\ncount = 5\nactivity = 'travel'", "`to`"),
        ("[[crowds]]\ncount = 5\nactivity = 'wander'\nto = [5, 5, 0]", "no effect"),
        ("[[crowds]]\ncount = 5\nleader = 'nobody'", "nobody"),
        ("[[obstacles]]\nkind = 'barricade'\nat = [5, 5, 0]", "two ends"),
        ("[[obstacles]]\nkind = 'barricade'\nat = [[5, 5, 0], [115, 5, 0]]", "100 m"),
        ("[[obstacles]]\nkind = 'locked_door'\nat = [5, 5, 0]", "of a door"),
        ("[[obstacles]]\nkind = 'vehicle'\nat = [5, 5, 0]\nevery_s = 5", "until_s"),
    ] {
        let error = try_scenario(&two_ways(), &(runner("quartz") + table)).err().expect(table).to_string();
        assert!(error.starts_with("test:") && error.contains(fault), "{error}");
    }
}

/// The checkpoint's chance and the hazard at a point, from a rifleman at 5, 10.
fn danger(simulation: &Simulation, feet: glam::DVec3) -> [f64; 2] {
    let weapon = crate::combat::Armoury::built_in().get("rifle", "").unwrap();
    let threats = [crate::planning::Threat { feet: at(5.0, 10.0, 0.0), weapon }];
    let risk = crate::planning::Risk::new(simulation.stage(), &threats, Default::default())
        .on(simulation.world_query().ground());
    [risk.at(feet), risk.exposure().at(feet).running_per_s]
}

#[test]
fn vans_resting_props_and_shut_doors_are_cover_as_they_are_to_sight() {
    let stack = (0..4).fold(Sketch::room(30.0), |it, up| it.placing("prop_crate", at(8.0, 10.0, 0.61 * f64::from(up))));
    let door = entity("func_door", &[("angle", "90")], &block([12.0, 8.0, 0.0], [12.3, 12.0, 3.0], "metal"));
    let van = "[[obstacles]]\nkind = 'vehicle'\nat = [12, 10, 0]\n";
    let (hidden, seen) = (at(20.0, 10.0, 0.0), at(20.0, 25.0, 0.0));
    for (name, sketch, more) in
        [("props", stack, ""), ("door", Sketch::room(30.0).with_entity(door), ""), ("van", Sketch::room(30.0), van)]
    {
        let text = format!("teams.a = {{ brain = 'idle', spawn = [2, 2, 0] }}\n{more}");
        let mut simulation = scenario(&sketch.stage(), &text).start(1);
        simulation.step();
        assert!(
            danger(&simulation, hidden) == [0.0; 2] && danger(&simulation, seen).iter().all(|&it| it > 0.0),
            "{name}"
        );
        let eye = |feet| defilade_nav::agent::body::eye(feet);
        let is_hidden = |feet| {
            !simulation.world_query().cover().is_clear(
                eye(at(5.0, 10.0, 0.0)),
                eye(feet),
                defilade_nav::collision::Mask::SIGHT,
            )
        };
        assert!(is_hidden(hidden) && !is_hidden(seen), "{name}");
    }
}

#[test]
fn a_soldier_in_the_open_takes_cover_behind_a_van() {
    let text = "[teams.a]\nbrain = 'soldier'\ntactics = ['cover']\nbriefing = 'everything'\nspawn = [40, 24, 0]\n\
                [teams.b]\nbrain = 'idle'\nspawn = [10, 20, 0]\n\
                [weapons.rifle]\ndamage = 0.01\n[[obstacles]]\nkind = 'vehicle'\nat = [36, 20, 0]\nfacing_deg = 90\n";
    let mut simulation = scenario(&Sketch::room(80.0).stage(), text).start(1);
    watch(&mut simulation, 8.0);
    let feet = simulation.get::<Body>(BodyId(0)).unwrap().motion.feet;
    assert!((36.0..38.5).contains(&feet.x) && (feet.y - 20.0).abs() < 3.5, "{feet}");
}

#[test]
fn a_wary_runner_plans_again_when_a_barricade_walls_its_enemy_in() {
    let text = "[teams.a]\nbrain = 'runner'\nplanner = 'optimal'\nspawn = [5, 20, 0]\nroute = [[115, 20, 0]]\n\
                [teams.b]\nbrain = 'sentry'\nspawn = [70, 6, 0]\n";
    let pen = "[[obstacles]]\nkind = 'barricade'\nat = [[62, 0.4, 0], [62, 8, 0]]\nfrom_s = 0.2\n\
               [[obstacles]]\nkind = 'barricade'\nat = [[62, 8, 0], [119.6, 8, 0]]\nfrom_s = 0.2\n";
    let stage = Sketch::room(120.0).with([8.0, 26.0, 0.0], [112.0, 27.0, 8.0]).stage();
    let north_m = |text: &str| watch(&mut scenario(&stage, text).start(1), 12.0).0;
    assert!(north_m(text) > 27.0 && north_m(&format!("{text}{pen}")) < 26.0);
}
