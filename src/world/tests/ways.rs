use glam::DVec2;

use super::*;
use crate::ai::{Errand, Runner, RunnerBrief};
use crate::planning::{Planner, Risk, RiskSettings};
use crate::testing::{at, block, entity, special_ways};
use crate::world::Movers;

#[test]
fn bots_take_each_kind_of_gateway_unharmed_and_in_about_the_time_that_it_costs() {
    for (action, sketch, far) in special_ways() {
        let stage = sketch.stage();
        let ends = [at(2.0, 5.0, 0.0), far].map(|end| stage.snap(end).unwrap());
        let ways = if matches!(action, "teleport" | "pad") { 1 } else { 2 };
        for ([from, to], planner) in [ends, [ends[1], ends[0]]]
            .into_iter()
            .take(ways)
            .flat_map(|ends| Planner::ALL.map(|planner| (ends, planner)))
        {
            let route = planner
                .plan(&Risk::new(&stage, &[], RiskSettings::default()), from, to)
                .unwrap_or_else(|| panic!("no {action} from {}", from.feet));
            assert!(
                from != ends[0] || route.crossings().any(|(taken, _)| taken.name() == action),
                "{action}: {route:?}"
            );
            let mut simulation = Simulation::new(stage.clone(), 1, &[ai::plugin]);
            let id = simulation.spawn(
                BodySpec::new(Team(0), from.feet),
                Runner::new(RunnerBrief::of_no_enemy(planner), Errand::to(to)),
            );
            let forecast_s = Risk::new(&stage, &[], RiskSettings::default()).forecast(&route).time_s;
            let mut early = simulation.fork();
            // A lift is costed as if it had to be fetched.
            early.run(if action == "lift" { 0.5 } else { 0.9 } * forecast_s - 0.4);
            assert!(
                early.body(id).motion.feet.distance(to.feet) > 0.5,
                "{action} by {planner} is done before {forecast_s} s"
            );
            simulation.run(1.1 * forecast_s + 1.0);
            let body = simulation.body(id);
            assert!(
                body.motion.feet.distance(to.feet) < 0.3 && body.condition.health == 100.0,
                "{action} by {planner} from {}: {:?}",
                from.feet,
                body.motion
            );
        }
    }
}

#[test]
fn a_closed_door_stops_sight_and_bullets_and_opens_only_while_somebody_is_near() {
    let door = entity("func_door", &[("angle", "-1")], &block([10.0, 0.0, 0.0], [10.2, 20.0, 3.0], "metal"));
    let mut simulation = start(&Sketch::room(20.0).with_entity(door));
    let [shooter, target, opener] =
        [at(2.0, 5.0, 0.0), at(18.0, 5.0, 0.0), at(6.0, 15.0, 0.0)].map(|feet| simulation.add(0, feet));
    for (movement, is_open) in [(DVec2::ZERO, false), (DVec2::X, true), (DVec2::NEG_X, false)] {
        simulation.obey(
            opener,
            Command { movement, aim: Some(Aim::along(movement.extend(0.0))), ..Command::default() },
            0.7,
        );
        simulation.obey(opener, Command::default(), 3.0);
        let is_seen = simulation.percepts(shooter).contact(target).is_some_and(|contact| contact.is_in_view);
        assert_eq!((is_seen, hits(&simulation.shoot_at(shooter, at(18.0, 5.0, 1.2))) == 1), (is_open, is_open));
    }
}

#[test]
fn a_fork_taken_on_a_moving_lift_goes_on_alike() {
    let (_, sketch, _) = special_ways().into_iter().find(|(action, ..)| *action == "lift").unwrap();
    let mut simulation = start(&sketch);
    let id = simulation.add(0, at(9.0, 5.0, 0.25));
    simulation.run(0.8);
    assert!((0.1..0.9).contains(&simulation.world.resource::<Movers>().states[0].shift));
    let mut fork = simulation.fork();
    assert_eq!((fork.run(1.0), fork.state_hash()), (simulation.run(1.0), simulation.state_hash()));
    assert!((simulation.body(id).motion.feet.z - 5.0).abs() < 0.01);
}

#[test]
fn a_ledge_is_climbed_from_hard_against_a_face_that_rounding_has_tilted_outwards() {
    let upright = block([10.0, 0.0, 0.0], [20.0, 20.0, 1.2], "concrete");
    let west = upright.lines().find(|line| line.matches("( 320 ").count() == 3).unwrap();
    let tilted = upright.replace(west, "( 320 32 0 ) ( 319.99998 32 38.4 ) ( 320 0 0 ) concrete 0 0 0 1 1");
    let mut simulation = start(&Sketch::room(20.0).with_brush(tilted));
    let id = simulation.add(0, at(9.0, 5.0, 0.0));
    let pushing = Command { movement: DVec2::X, ..Command::default() };
    simulation.obey(id, pushing.clone(), 1.0);
    simulation.obey(id, Command { jump: true, ..pushing.clone() }, 0.1);
    simulation.obey(id, pushing, 1.0);
    assert!(simulation.body(id).motion.feet.z > 1.19);
}
