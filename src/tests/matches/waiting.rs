//! Nobody waits for ever: at a lift, at a ladder, or behind glass.

use glam::DVec3;

use super::*;
use crate::physics::Props;
use crate::testing::{at, block, entity};
use crate::world::{Body, BodyId, Event};

/// A deck 6 m up, and a lift to it in the open or in a shaft.
fn deck(has_shaft: bool) -> Sketch {
    let lift = entity("func_plat", &[("height", "184")], &block([10.0, 9.0, 5.75], [12.0, 11.0, 6.0], "metal"));
    let open = Sketch::hall(20.0, 12.0).with([12.0, 0.0, 0.0], [20.0, 20.0, 6.0]).with_entity(lift);
    let walls = [
        ([10.0, 0.0, 0.0], [12.0, 9.0, 6.0]),
        ([10.0, 11.0, 0.0], [12.0, 20.0, 6.0]),
        ([9.75, 0.0, 2.5], [10.0, 20.0, 12.0]),
    ];
    walls.into_iter().filter(|_| has_shaft).fold(open, |sketch, (min, max)| sketch.with(min, max))
}

fn feet(simulation: &Simulation) -> Vec<DVec3> {
    simulation.bodies().map(|(_, body)| body.motion.feet).collect()
}

#[test]
fn a_squad_rides_a_lift_up_and_down() {
    for (has_shaft, brain) in [(true, "soldier"), (true, "baseline"), (false, "soldier")] {
        for [from, to] in [["4, 10, 0", "17, 10, 6"], ["17, 10, 6", "4, 10, 0"], ["17, 10, 6", "9, 10, 0"]] {
            let team = format!("[teams.a]\nbrain = '{brain}'\ncount = 4\nspawn = [{from}]\n");
            let text = format!("{team}objectives = [{{ kind = 'reach', at = [{to}], count = 4, radius_m = 4 }}]");
            let scenario = load(&deck(has_shaft), &text).unwrap();
            for seed in seeds(3) {
                let mut simulation = scenario.start(seed);
                while simulation.outcome().is_none() && simulation.tick() < ticks(90.0) {
                    simulation.step();
                }
                assert!(simulation.outcome().is_some(), "{text}, seed {seed}: {:?}", feet(&simulation));
            }
        }
    }
}

#[test]
fn groups_get_past_each_other_at_a_lift_a_ladder_and_a_door() {
    let ladder = Sketch::hall(20.0, 12.0).with([12.0, 0.0, 0.0], [20.0, 20.0, 6.0]);
    let ladder = ladder.with_brush(block([11.9, 9.5, 0.0], [12.0, 10.5, 6.0], "ladder"));
    let door = Sketch::room(20.0).with([10.0, 0.0, 0.0], [10.3, 9.0, 8.0]).with([10.0, 10.2, 0.0], [10.3, 20.0, 8.0]);
    let door =
        door.with_entity(entity("func_door", &[("angle", "90")], &block([10.0, 9.0, 0.0], [10.3, 10.2, 8.0], "wood")));
    for (name, sketch) in [("open lift", deck(false)), ("shaft", deck(true)), ("ladder", ladder), ("door", door)] {
        let groups =
            crate::map_validation::walk(&sketch.placing("info_player_start", at(4.0, 10.0, 1.0)).stage(), 1, 1, || {})
                .groups;
        assert!(groups.passages == 1 && groups.cleared == 1, "{name}: {groups:?}");
    }
}

#[test]
fn a_lift_comes_down_past_one_who_stands_beneath_it_and_away_from_one_who_stands_at_its_top() {
    let text = "[teams.a]\nmembers = [{ brain = 'idle', spawn = [12.6, 10.9, 6] }, { brain = 'idle', spawn = [2, 2, 0] },\
                { brain = 'runner', spawn = [1, 19, 0], route = [[17, 10, 6]] }]";
    let mut simulation = load(&deck(false), text).unwrap().start(1);
    run(&mut simulation, 1.2);
    simulation.get_mut::<Body>(BodyId(1)).unwrap().motion.feet = at(11.0, 10.0, 0.01);
    run(&mut simulation, 40.0);
    assert!(feet(&simulation)[2].distance(at(17.0, 10.0, 6.0)) < 0.5, "{:?}", feet(&simulation));
}

#[test]
fn a_bot_walks_round_glass_that_it_cannot_pierce_and_fires_through_a_pane() {
    for (thickness_m, goes_round) in [(2.0, true), (0.02, false)] {
        for brain in ["soldier", "baseline"] {
            let sketch = Sketch::room(20.0).with_brush(block([9.0, 0.0, 0.0], [9.0 + thickness_m, 16.0, 8.0], "glass"));
            let text = format!(
                "teams.a = {{ brain = '{brain}', spawn = [1, 8, 0] }}\nteams.b = {{ brain = 'idle', spawn = [15, 13, 0] }}"
            );
            let (mut simulation, mut first_shot) = (load(&sketch, &text).unwrap().start(1), None);
            while simulation.outcome().is_none() && simulation.tick() < ticks(60.0) {
                simulation.step();
                let has_fired = simulation.events().iter().any(|event| matches!(event, Event::Flight { .. }));
                first_shot = first_shot.or(has_fired.then(|| feet(&simulation)[0]));
            }
            let is_round = first_shot.is_some_and(|feet| feet.x > 9.0 || feet.y > 16.0);
            assert!(simulation.outcome().is_some() && is_round == goes_round, "{brain}, {thickness_m}: {first_shot:?}");
        }
    }
}

#[test]
fn a_soldier_with_other_work_walks_past_an_enemy_behind_thick_glass() {
    let sketch = Sketch::room(40.0).with_brush(block([9.0, 0.0, 0.0], [11.0, 40.0, 8.0], "glass"));
    let text = "teams.a = { brain = 'soldier', spawn = [5, 5, 0], objectives = [{ kind = 'reach', at = [5, 35, 0] }] }
                teams.b = { brain = 'idle', spawn = [15, 20, 0] }";
    let mut simulation = load(&sketch, text).unwrap().start(1);
    run(&mut simulation, 30.0);
    assert!(simulation.outcome().is_some(), "{:?}", feet(&simulation));
}

#[test]
fn wanderers_and_flocks_keep_to_their_circle() {
    for activity in ["wander", "flock"] {
        let crowd = format!("[[crowds]]\ncount = 30\nnear = [30, 30, 0]\nradius_m = 10\nactivity = '{activity}'");
        let text = format!("teams.a = {{ brain = 'idle', spawn = [30, 30, 0] }}\n{crowd}");
        let mut simulation = load(&Sketch::room(60.0), &text).unwrap().start(1);
        for _ in 0..120 {
            run(&mut simulation, 0.5);
            let furthest_m =
                feet(&simulation).iter().map(|feet| feet.distance(at(30.0, 30.0, 0.0))).fold(0.0, f64::max);
            assert!(furthest_m < 10.5, "{activity}: {furthest_m}");
        }
    }
}

#[test]
fn props_at_one_point_are_laid_side_by_side_or_refused() {
    let text = |count| {
        let points = vec!["[10, 10, 0]"; count].join(", ");
        format!("teams.a = {{ brain = 'idle' }}\n[[props]]\nkind = 'crate'\nat = [{points}]")
    };
    let simulation = load(&Sketch::room(20.0), &text(50)).unwrap().start(1);
    let props = &simulation.world.resource::<Props>().0;
    let is_alone = |foot: DVec3| props.iter().filter(|other| other.foot().distance(foot) < 0.3).count() == 1;
    assert!(props.len() == 50 && props.iter().all(|prop| is_alone(prop.foot())));
    assert!(load(&Sketch::room(11.0), &text(950)).err().unwrap().to_string().contains("has no room"));

    let heap = (0..3).fold(Sketch::room(20.0), |sketch, _| sketch.placing("prop_crate", at(5.0, 5.0, 0.0))).stage();
    assert!(heap.resting_props().len() == 1 && heap.warnings().len() == 2, "{:?}", heap.warnings());
}

#[test]
fn ten_runners_climb_one_corner_of_a_wall_in_turn() {
    let text = "[teams.squad]
        count = 10
        brain = 'runner'
        planner = 'flat'
        spawn = [4.15, 10, 0]
        route = [[82.85, 73.85, 2.5]]
        objectives = [{ kind = 'reach', at = [82.85, 73.85, 2.5], radius_m = 6, count = 10 }]";
    let scenario = crate::testing::scenario(&crate::testing::harbour(), text);
    for seed in 1..=4 {
        let mut simulation = scenario.start(seed);
        // One alone takes about 22 s, and each climb holds up the next runner for about a second.
        (0..defilade_nav::clock::ticks(33.0)).for_each(|_| simulation.step());
        assert!(simulation.outcome().is_some(), "seed {seed}");
    }
}
