use std::sync::Arc;

use glam::DVec3;
use rayon::prelude::*;

use super::{Civilian, Street};
use crate::geometry::Mask;
use crate::map::city::{self, Style};
use crate::nav::Sampler;
use crate::sim::{Body, BodyId, Terrain};
use crate::soldier::body::ELBOW_ROOM_M;
use crate::soldier::ticks;
use crate::stage::point_text;
use crate::testing::{Sketch, at};
use crate::{Input, MapSource, Obstacle, Scenario, ScenarioSource, Simulation, Stage, Team, random};

const WATCHER: &str = "[teams.watch]\nbrain = 'idle'\n";

fn scenario(stage: &Arc<Stage>, text: &str) -> Scenario {
    let source = ScenarioSource::from_text("test", text).with_map(MapSource::from_bytes("unread", Vec::new()));
    Scenario::load_with(source, |_| Ok(stage.clone())).unwrap()
}

fn civilians(simulation: &Simulation) -> impl Iterator<Item = (BodyId, &Body)> {
    simulation.bodies().filter(|(_, body)| body.team == Team::CIVILIAN)
}

/// Two halls with a doorway of 1 m between them, at (20, 20).
fn halls() -> Arc<Stage> {
    let wall = |sketch: Sketch, [from_y, to_y]: [f64; 2], z| sketch.with([19.85, from_y, z], [20.15, to_y, 8.0]);
    wall(wall(wall(Sketch::room(40.0), [0.0, 19.5], 0.0), [20.5, 40.0], 0.0), [19.5, 20.5], 2.2).stage()
}

/// The time at which everybody but the watcher is well into the other hall.
fn crossing_s(scenario: &Scenario, seed: u64) -> Option<u64> {
    let mut simulation = scenario.start(seed);
    let sides: Vec<f64> = simulation.bodies().map(|(_, body)| (body.motion.feet.x - 20.0).signum()).collect();
    (1..=300).find(|_| {
        (0..ticks(1.0)).for_each(|_| simulation.step());
        simulation.bodies().zip(&sides).skip(1).all(|((_, body), side)| (20.0 - body.motion.feet.x) * side > 2.0)
    })
}

#[test]
fn two_crowds_of_fifty_pass_each_other_through_a_metre_of_doorway() {
    let crowd =
        |from, to| format!("[[crowds]]\ncount = 50\nnear = [{from}, 20, 0]\nradius_m = 7\nto = [{to}, 20, 0]\n");
    let scenario = scenario(&halls(), &[WATCHER, &crowd(11, 33), &crowd(29, 7)].concat());
    let mut times_s: Vec<_> = (1..=100_u64).into_par_iter().map(|seed| (crossing_s(&scenario, seed), seed)).collect();
    times_s.sort();
    println!("quickest {:?}, median {:?}, slowest {:?}", times_s[0], times_s[50], times_s[99]);
    assert!(times_s[0].0.is_some(), "{times_s:?}");
}

#[test]
fn so_do_two_companies_of_soldiers() {
    let goal = |x: i32, rank: i32| format!("{{ route = [[{}, {}, 0]] }},", x + rank % 5 * 2, 11 + rank / 5 * 2);
    let members =
        |from, to| (0..50).map(move |rank| goal(to, rank).replace('{', &format!("{{ spawn = [{from}, 20, 0],")));
    let members: String = members(11, 28).chain(members(29, 4)).collect();
    let text =
        format!("{WATCHER}[teams.blue]\nbrain = 'runner'\nplanner = 'shortest'\nweapons = []\nmembers = [{members}]");
    let scenario = scenario(&halls(), &text);
    let times_s: Vec<_> = (1..=2_u64).into_par_iter().map(|seed| crossing_s(&scenario, seed)).collect();
    println!("{times_s:?}");
    assert!(times_s.iter().all(Option::is_some), "{times_s:?}");
}

/// Puts up or clears a barricade, a vehicle or a locked door somewhere.
fn change_something(simulation: &mut Simulation, floor: &Sampler, rng: &mut impl rand::RngExt) {
    let (number, feet, yaw_rad) = (rng.random_range(0..40), floor.draw(rng).feet, rng.random_range(0.0..3.2));
    let (half, movers) =
        (glam::DVec2::from_angle(yaw_rad).extend(0.0) * rng.random_range(1.0..6.0), &simulation.stage().level.movers);
    let door =
        movers.get(rng.random_range(0..movers.len().max(1))).map(|door| door.bounds.centre() + door.travel - DVec3::Z);
    simulation.apply(match (rng.random_range(0..5), door) {
        (0, _) => Input::Clear(number),
        (1, _) => Input::Block(number, Obstacle::Vehicle(feet, yaw_rad)),
        (2 | 3, Some(door)) => Input::Block(number, Obstacle::LockedDoor(door)),
        _ => Input::Block(number, Obstacle::Barricade([feet - half, feet + half])),
    });
}

/// Runs errands among changing obstacles, and tells of everybody who was stuck or in a solid.
fn soak(stage: &Arc<Stage>, count: usize, minutes: u64, seed: u64) -> Vec<String> {
    let mut simulation = scenario(stage, &format!("{WATCHER}[[crowds]]\ncount = {count}")).start(seed);
    let (floor, mut rng) =
        (Sampler::new(&stage.nav, stage.pavement().nav.largest_piece()), random::stream(seed, "soak", [0, 0]));
    let (mut anchors, mut faults) = (vec![(DVec3::ZERO, 0); count + 1], Vec::new());
    for second in 1..=60 * minutes {
        change_something(&mut simulation, &floor, &mut rng);
        (0..ticks(1.0)).for_each(|_| simulation.step());
        let (terrain, street) = (simulation.world.resource::<Terrain>(), simulation.world.resource::<Street>());
        let nav = &terrain.pavement.as_ref().unwrap().nav;
        for (id, body) in civilians(&simulation) {
            let (feet, anchor) = (body.motion.feet, &mut anchors[id.index()]);
            let mut fault = |what| faults.push(format!("{id:?} is {what} at {} after {second} s", point_text(feet)));
            if terrain.space.overlaps(body.stance.hull(), feet, Mask::BODY) {
                fault("in a solid");
            }
            // Only a rest between errands, which is shorter than 10 s, starts the count again.
            let (civilian, since_tick) =
                (simulation.get::<Civilian>(id).unwrap(), simulation.tick().saturating_sub(ticks(10.0)));
            let way = civilian.trip.as_ref().and_then(|trip| trip.way.as_deref());
            if anchor.0.distance(feet) > 1.0 || civilian.is_resting(simulation.tick()) {
                *anchor = (feet, second);
            } else if second >= anchor.1 + 10
                && !way.is_some_and(|(_, walker)| walker.is_in_moving_queue(street, since_tick))
            {
                let ends = stage.snap(feet).zip(civilian.trip.as_ref()).map(|(here, trip)| [here, trip.goal]);
                if let Some([Some(here), Some(goal)]) = ends.map(|ends| ends.map(|end| nav.free_place(end)))
                    && nav.crossings_within(here, goal, &|_| true).is_some()
                {
                    fault("stuck");
                }
                *anchor = (feet, second);
            }
        }
    }
    faults
}

fn town() -> Arc<Stage> {
    Arc::new(Stage::load(&MapSource::from_bytes("town", city::generate(Style::Metro, 90.0, 2).into_bytes())).unwrap())
}

#[test]
fn in_ten_minutes_of_changing_obstacles_nobody_is_stuck_or_in_a_solid() {
    assert_eq!(soak(&town(), 250, 10, 1), [""; 0]);
}

#[test]
#[ignore = "takes some minutes"]
fn the_same_holds_for_five_thousand_on_metro() {
    let stage = Arc::new(Stage::load(&MapSource::open("metro").unwrap()).unwrap());
    assert_eq!(soak(&stage, 5000, 10, 1), [""; 0]);
}
