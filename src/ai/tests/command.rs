//! Morale, the commander, escorts, and what a mapper's tags change.

use super::*;
use crate::ai::Journal;
use crate::control::Input;
use crate::testing::{Sketch, at, block, entity, scenario, units};
use crate::world::{Command, Medium, Speech};

fn choices(simulation: &Simulation, start: &str) -> Vec<(String, &'static str)> {
    let decisions = simulation.world.resource::<Journal>().entries.iter().map(|(.., decision)| decision);
    decisions.filter(|it| it.choice.starts_with(start)).map(|it| (it.choice.clone(), it.reason)).collect()
}

#[test]
fn losses_break_a_squads_will_and_the_inspector_is_told_why() {
    let stage = Sketch::room(40.0).stage();
    let morale_after = |deaths: u32| {
        let mut simulation = scenario(&stage, "teams.a = { count = 4, brain = 'soldier', spawn = [8, 8, 0] }").start(1);
        simulation.watch_decisions();
        play(&mut simulation, 1.0, |_| {});
        (0..deaths).for_each(|id| simulation.get_mut::<Body>(BodyId(id)).unwrap().condition.health = 0.0);
        play(&mut simulation, 3.0, |_| {});
        choices(&simulation, "morale")
    };
    assert_eq!(morale_after(0), []);
    assert_eq!(morale_after(3), [("morale: fall back".to_owned(), "its squad has taken losses")]);
}

#[test]
fn a_commander_sends_two_squads_to_two_objectives() {
    let text = "[teams.a]
        brain = 'soldier'
        members = [{ count = 2, squad = 'one', spawn = [28, 5, 0] }, { count = 2, squad = 'two', spawn = [24, 5, 0] }]
        objectives = [{ kind = 'reach', at = [5, 40, 0] }, { kind = 'reach', at = [58, 55, 0] }]";
    let mut simulation = scenario(&Sketch::room(60.0).stage(), text).start(1);
    play(&mut simulation, 8.0, |_| {});
    let [one, two] = [0, 2].map(|id| feet(&simulation, id).x);
    assert!(one.min(two) < 15.0 && one.max(two) > 35.0, "{one}, {two}");
}

#[test]
fn the_escorted_keeps_behind_its_escorts() {
    let text = "[teams.a]
        brain = 'soldier'
        spawn = [5, 30, 0]
        members = [{ name = 'charge', weapons = [] }, { count = 3 }]
        objectives = [{ kind = 'escort', member = 'charge', at = [95, 30, 0], radius_m = 5 }]";
    let (mut simulation, mut lead_m) = (scenario(&Sketch::room(100.0).stage(), text).start(1), 0.0f64);
    play(&mut simulation, 90.0, |now| {
        let foremost_m = (1..4).map(|id| feet(now, id).x).fold(0.0, f64::max);
        lead_m = lead_m.max(if foremost_m < 85.0 { feet(now, 0).x - foremost_m } else { 0.0 });
    });
    assert!(simulation.outcome().is_some() && lead_m < 8.0, "{lead_m}");
}

#[test]
fn a_mappers_cover_tag_moves_a_soldiers_post() {
    let walls = [10.0, 30.0]
        .into_iter()
        .fold(Sketch::room(50.0), |sketch, y| sketch.with([16.0, y, 0.0], [16.4, y + 4.0, 1.2]));
    let fires_from_y_m = |tagged_y_m: f64| {
        let tag = entity("info_tactical", &[("origin", &units(at(15.5, tagged_y_m, 0.75))), ("tag", "cover")], "");
        let stage = walls.clone().with([6.0, 18.0, 0.0], [6.4, 26.0, 4.0]).with_entity(tag).stage();
        let text = "weapons.rifle.damage = 0.1
            teams.a = { brain = 'soldier', tactics = 'cover', briefing = 'everything', spawn = [4, 22, 0] }
            teams.b = { brain = 'idle', spawn = [34, 22, 0], facing_deg = 0 }";
        let mut simulation = scenario(&stage, text).start(1);
        play(&mut simulation, 30.0, |_| {});
        feet(&simulation, 0).y
    };
    let [south, north] = [12.0, 32.0].map(fires_from_y_m);
    assert!((south - 12.0).abs() < 3.5 && (north - 32.0).abs() < 3.5, "{south}, {north}");
}

#[test]
fn an_order_to_move_means_to_cover_near_there() {
    let stage =
        Sketch::room(60.0).with([21.0, 26.0, 0.0], [21.4, 29.0, 3.0]).with([8.0, 2.0, 0.0], [8.4, 16.0, 3.0]).stage();
    let text = "teams.a = { count = 2, brain = 'soldier', tactics = 'cover', weapons = [], briefing = 'everything', spawn = [4, 8, 0] }
        teams.b = { brain = 'idle', spawn = [55, 29, 0] }";
    let mut simulation = scenario(&stage, text).start(1);
    let say = Some(Speech { phrase: "all move 20,29.5,0".into(), to: None, medium: Medium::Radio });
    simulation.apply(Input::Command(BodyId(0), Command { say, ..Command::default() }));
    simulation.step();
    simulation.apply(Input::Command(BodyId(0), Command::default()));
    let mut arrived = None;
    play(&mut simulation, 60.0, |now| {
        let has_arrived = soldier(now, 1).directive() == crate::ai::squad::Directive::Hold;
        arrived = arrived.or(has_arrived.then(|| feet(now, 1)));
    });
    let feet = arrived.unwrap();
    assert!(
        feet.distance(at(20.0, 29.5, 0.0)) < 5.0 && !stage.has_line_of_sight(at(55.0, 29.0, 1.6), feet + DVec3::Z),
        "{feet}"
    );
}

#[test]
fn neither_a_guard_nor_a_divided_force_holds_an_objective_up() {
    let escort = "members = [{ name = 'charge', weapons = [] }, { count = 3 }, { guard_m = 3 }]
        objectives = [{ kind = 'escort', member = 'charge', at = [50, 50, 0] }]";
    let divided = "members = [{ count = 2, squad = 'one' }, { count = 2, squad = 'two' }]
        objectives = [{ kind = 'reach', at = [5, 40, 0], count = 3 }, { kind = 'reach', at = [40, 5, 0], count = 3 }]";
    for team in [escort, divided] {
        let text = format!("[teams.a]\nbrain = 'soldier'\nspawn = [6, 6, 0]\n{team}");
        let mut simulation = scenario(&Sketch::room(60.0).stage(), &text).start(1);
        play(&mut simulation, 60.0, |_| {});
        assert!(simulation.outcome().is_some(), "{team}");
    }
}

#[test]
fn a_route_keeps_out_of_the_view_of_a_mappers_enemy_zone() {
    let walls = Sketch::room(60.0).with([8.0, 14.0, 0.0], [52.0, 14.4, 4.0]);
    let walls = [8.0, 51.6].into_iter().fold(walls, |sketch, x| sketch.with([x, 17.0, 0.0], [x + 0.4, 60.0, 4.0]));
    let zone = entity("info_tactical", &[("origin", &units(at(30.0, 30.0, 0.75))), ("tag", "enemy")], "");
    let passes_in_view = |sketch: Sketch| {
        let text =
            "teams.a = { brain = 'soldier', spawn = [4, 16, 0], objectives = [{ kind = 'reach', at = [56, 16, 0] }] }";
        let mut is_seen = false;
        play(&mut scenario(&sketch.stage(), text).start(1), 40.0, |now| {
            is_seen |= (10.0..50.0).contains(&feet(now, 0).x) && feet(now, 0).y > 14.4;
        });
        is_seen
    };
    assert_eq!([walls.clone(), walls.with_entity(zone)].map(passes_in_view), [true, false]);
}

#[test]
fn a_soldier_who_is_stranded_off_the_navmesh_steps_down_and_goes_on() {
    // On the rail it has company, and so steers as one of a crowd.
    for (half_m, height_m) in [(2.0, 2.6), (0.03, 1.0)] {
        let perch = block([10.0 - half_m, 8.0, 0.0], [10.0 + half_m, 12.0, height_m], "roof_nonav");
        let (stage, top) = (Sketch::room(40.0).with_brush(perch).stage(), at(10.0, 10.0, height_m + 0.002));
        assert!(stage.snap(top).is_none_or(|place| place.feet.z < 0.5), "no route leads up there");
        let text =
            "teams.a.members = [{ brain = 'soldier', spawn = [4, 4, 0] }, { brain = 'idle', spawn = [9, 12.5, 0] }]
            teams.a.objectives = [{ kind = 'reach', at = [30, 10, 0] }]";
        let mut simulation = scenario(&stage, text).start(1);
        simulation.get_mut::<Body>(BodyId(0)).unwrap().motion.feet = top;
        play(&mut simulation, 60.0, |_| {});
        assert!(simulation.outcome().is_some_and(|it| it.label == "a"), "{height_m}");
    }
}

const ESCORTED: &str = "[teams.a]
    members = [{ name = 'charge', brain = 'baseline', weapons = [], gait = 'walk' }, { brain = 'soldier', count = 4 }]";

#[test]
fn escorts_do_not_halt_in_the_passage_to_their_objective() {
    let walls =
        Sketch::room(40.0).with([20.0, 0.0, 0.0], [27.0, 19.55, 4.0]).with([20.0, 20.45, 0.0], [27.0, 40.0, 4.0]);
    let stage = walls.stage();
    for (radius_m, seed) in [0.5, 1.9, 3.0].into_iter().flat_map(|radius_m| (1..=4).map(move |seed| (radius_m, seed))) {
        let text = format!(
            "{ESCORTED}
             spawn = [10, 20, 0]
             objectives = [{{ kind = 'escort', member = 'charge', at = [30, 20, 0], radius_m = {radius_m} }}]"
        );
        let mut simulation = scenario(&stage, &text).start(seed);
        play(&mut simulation, 40.0, |_| {});
        assert!(simulation.outcome().is_some_and(|it| it.label == "a"), "{radius_m} m, seed {seed}");
    }
}

#[test]
fn escorts_who_have_lost_sight_of_their_charge_do_not_halt_under_the_window_that_they_came_by() {
    let text = format!(
        "{ESCORTED}
         spawn = [0.53, 74.13, 2.5]
         objectives = [{{ kind = 'escort', member = 'charge', at = [7.46, 37.59, 1] }}]"
    );
    let scenario = scenario(&crate::testing::harbour(), &text);
    for seed in 1..=3 {
        let mut simulation = scenario.start(seed);
        play(&mut simulation, 100.0, |_| {});
        assert!(simulation.outcome().is_some_and(|it| it.label == "a"), "{seed}");
    }
}

#[test]
fn only_a_short_trip_is_explained_with_the_other_planners_routes() {
    let stage = Sketch::room(140.0).stage();
    let planners_shown = |x_m: u32| {
        let text = format!("teams.a = {{ brain = 'runner', spawn = [4, 4, 0], route = [[{x_m}, 4, 0]] }}");
        let mut simulation = scenario(&stage, &text).start(1);
        simulation.watch_decisions();
        play(&mut simulation, 1.0, |_| {});
        let mut decisions = simulation.world.resource::<Journal>().entries.iter().map(|(.., decision)| decision);
        decisions.find(|it| it.choice.starts_with("take the")).unwrap().options.len()
    };
    let [near, far] = [120, 130].map(planners_shown);
    assert!(near > 1 && far <= 1, "{near}, {far}");
}
