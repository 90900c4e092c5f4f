use std::sync::Arc;

use defilade_formats::document::point_text;
use defilade_nav::agent::body::SQUEEZE_M;
use defilade_nav::clock::ticks;
use defilade_nav::collision::Mask;
use defilade_nav::mesh::{Obstacle, Sampler};
use defilade_nav::random;
use glam::DVec3;
use rayon::prelude::*;

use super::Civilian;
use crate::ai::{CrowdState, Order};
use crate::control::Input;
use crate::planning::{MapSource, Stage};
use crate::scenario::Scenario;
use crate::testing::{Sketch, at, scenario, town};
use crate::world::{Body, BodyId, Command, Percepts, Simulation, Team, Terrain, Trigger};

const WATCHER: &str = "[teams.watch]\nbrain = 'idle'\n";

fn run(simulation: &mut Simulation, time_s: f64) {
    (0..ticks(time_s)).for_each(|_| simulation.step());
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
        run(&mut simulation, 1.0);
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

/// Runs errands among changing obstacles, and tells of everybody who was in a solid or stuck: within 1 m of one spot
/// for 10 s, though a plain search of the areas finds a way, with no rest and no movement of its queue.
fn soak(stage: &Arc<Stage>, count: usize, seed: u64) -> Vec<String> {
    let mut simulation = scenario(stage, &format!("{WATCHER}[[crowds]]\ncount = {count}")).start(seed);
    let (floor, mut rng) = (
        Sampler::new(&stage.nav, stage.pedestrian_mesh().nav.largest_component()),
        random::stream(seed, "soak", [0, 0]),
    );
    let (mut anchors, mut faults) = (vec![(DVec3::ZERO, 0); count + 1], Vec::new());
    for second in 1..=600 {
        change_something(&mut simulation, &floor, &mut rng);
        run(&mut simulation, 1.0);
        let (terrain, crowd_state) =
            (simulation.world.resource::<Terrain>(), simulation.world.resource::<CrowdState>());
        let (nav, tick) = (&terrain.pedestrian_mesh.as_ref().unwrap().nav, simulation.tick());
        for (id, body) in civilians(&simulation) {
            let (feet, anchor, civilian) =
                (body.motion.feet, &mut anchors[id.index()], simulation.get::<Civilian>(id).unwrap());
            let mut fault = |what| faults.push(format!("{id:?} is {what} at {} after {second} s", point_text(feet)));
            if terrain.space.overlaps(body.stance.hull(), feet, Mask::BODY) {
                fault("in a solid");
            }
            let agent = simulation.get::<crate::ai::NavAgent>(id).unwrap();
            if anchor.0.distance(feet) > 1.0 || civilian.is_resting(tick) {
                *anchor = (feet, second);
            } else if agent.is_in_moving_queue(crowd_state, tick - ticks(1.0)) {
                anchor.1 = second;
            } else if second >= anchor.1 + 10 {
                let ends = stage.snap(feet).zip(agent.goal()).map(<[_; 2]>::from);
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

#[test]
fn in_ten_minutes_of_changing_obstacles_nobody_is_stuck_or_in_a_solid() {
    let stage = town();
    assert!(!stage.level.movers.is_empty());
    let faults: Vec<_> = (1..=2_u64).into_par_iter().flat_map(|seed| soak(&stage, 250, seed)).collect();
    assert_eq!(faults, [""; 0]);
}

#[test]
fn a_large_crowd_has_the_same_state_on_any_number_of_threads() {
    let scenario = scenario(&Sketch::room(120.0).stage(), &format!("{WATCHER}[[crowds]]\ncount = 3200"));
    let hashes = [1, 3].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut simulation = scenario.start(1);
            run(&mut simulation, 10.0);
            simulation.apply(Input::Command(BodyId(0), Command { trigger: Trigger::Normal, ..Command::default() }));
            run(&mut simulation, 2.0);
            simulation.state_hash()
        })
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
#[ignore = "a measurement that takes some minutes"]
fn the_soak_on_metro() {
    let stage = Arc::new(Stage::load(&MapSource::open("metro").unwrap()).unwrap());
    let soaks: Vec<_> = [1000, 5000].into_par_iter().map(|count| (count, soak(&stage, count, 1))).collect();
    soaks.iter().for_each(|(count, faults)| println!("{count} civilians: {} faults {faults:#?}", faults.len()));
    assert!(soaks[0].1.is_empty() && soaks[1].1.iter().all(|fault| !fault.contains("solid")));
}

fn feet(simulation: &Simulation) -> Vec<DVec3> {
    civilians(simulation).map(|(_, body)| body.motion.feet).collect()
}

#[test]
fn gunfire_scatters_those_who_hear_it_and_their_panic_spreads_and_dies_down() {
    let crowd_state = Sketch::room(400.0).stage();
    let line = (0..130).map(|rank| {
        format!("[[crowds]]\ncount = 1\nnear = [{}, 200, 0]\nradius_m = 0.6\nactivity = 'stand'\n", 10 + 3 * rank)
    });
    let mut simulation = scenario(
        &crowd_state,
        &format!("{WATCHER}spawn = [5, 195, 0]\nfacing_deg = -90\n{}", line.collect::<String>()),
    )
    .start(1);
    let before = feet(&simulation);
    simulation.apply(Input::Command(BodyId(0), Command { trigger: Trigger::Normal, ..Command::default() }));
    run(&mut simulation, 0.05);
    simulation.apply(Input::Command(BodyId(0), Command::default()));
    run(&mut simulation, 2.5);
    let ids = || (1..=130).map(BodyId);
    let heard = ids().filter(|&id| !simulation.get::<Percepts>(id).unwrap().sounds.is_empty()).count();
    let afraid =
        |simulation: &Simulation| ids().filter(|&id| simulation.get::<Civilian>(id).unwrap().is_afraid()).count();
    assert!(heard > 0 && heard < afraid(&simulation) && afraid(&simulation) < 130, "{heard}, {}", afraid(&simulation));
    run(&mut simulation, 10.0);
    let gains_m = before
        .iter()
        .zip(feet(&simulation))
        .map(|(was, is)| is.distance(at(5.0, 195.0, 0.0)) - was.distance(at(5.0, 195.0, 0.0)));
    assert!(gains_m.take(heard).all(|gain_m| gain_m > 3.0));
    run(&mut simulation, 20.0);
    assert_eq!(afraid(&simulation), 0);
}

#[test]
fn civilians_are_seen_and_can_be_shot_but_no_bot_fires_at_them_or_through_them() {
    let teams = "[teams.blue]\nbrain = 'sentry'\nspawn = [5, 20, 0]\nfacing_deg = 0\n[teams.red]\nbrain = 'idle'\nspawn = [15, 20, 0]\n";
    let mut simulation = scenario(
        &Sketch::room(40.0).stage(),
        &format!("{teams}[[crowds]]\ncount = 1\nnear = [10, 20, 0]\nradius_m = 0.6\nactivity = 'stand'"),
    )
    .start(1);
    run(&mut simulation, 3.0);
    assert!(
        simulation.get::<Percepts>(BodyId(0)).unwrap().contact(BodyId(2)).is_some_and(|it| it.team == Team::CIVILIAN)
    );
    assert_eq!(simulation.score(BodyId(0)).unwrap().shots, 0);
    [Order::LeadTarget(Some(BodyId(2))), Order::Attack(Trigger::Normal)]
        .into_iter()
        .for_each(|it| simulation.apply(Input::Order(BodyId(0), it)));
    run(&mut simulation, 8.0);
    let score = simulation.score(BodyId(0)).unwrap();
    assert!(score.civilians_killed == 1 && !simulation.get::<Body>(BodyId(2)).unwrap().is_alive(), "{score:?}");
}

#[test]
fn a_flock_lines_up_wanderers_do_not_and_nobody_overlaps() {
    let order = |activity: &str| {
        let crowd =
            format!("{WATCHER}[[crowds]]\ncount = 30\nnear = [100, 100, 0]\nradius_m = 6\nactivity = '{activity}'");
        let (mut simulation, mut sum) = (scenario(&Sketch::room(200.0).stage(), &crowd).start(1), 0.0);
        for _ in 0..60 {
            run(&mut simulation, 1.0);
            let all = feet(&simulation);
            assert!(
                all.iter().enumerate().all(|(index, a)| all[..index].iter().all(|b| a.distance(*b) > SQUEEZE_M - 1e-6))
            );
            assert!(all.iter().all(|feet| feet.distance(at(100.0, 100.0, 0.0)) < 20.0));
            sum += civilians(&simulation)
                .map(|(_, body)| body.motion.velocity_mps.normalize_or_zero())
                .sum::<DVec3>()
                .length();
        }
        sum / 60.0 / 30.0
    };
    let (flock, wander) = (order("flock"), order("wander"));
    assert!(flock > 0.6 && wander < 0.35, "{flock}, {wander}");
}

#[test]
fn followers_keep_up_with_their_leader_through_a_door() {
    let guide = "[teams.guide]\nbrain = 'runner'\ngait = 'walk'\nspawn = [5, 5, 0]\nroute = [[35, 5, 0]]\n";
    let mut simulation = scenario(
        &halls(),
        &format!("{guide}[[crowds]]\ncount = 8\nnear = [5, 5, 0]\nradius_m = 4\nleader = 'guide-1'"),
    )
    .start(1);
    run(&mut simulation, 60.0);
    assert!(
        simulation.bodies().all(|(_, body)| body.motion.feet.distance(at(35.0, 5.0, 0.0)) < 4.5),
        "{:?}",
        feet(&simulation)
    );
}

#[test]
fn a_fork_among_crowds_and_obstacles_goes_on_as_the_original_does() {
    let (stage, mut rng) = (town(), random::stream(1, "test", [0, 0]));
    let mut simulation =
        scenario(&stage, "[teams.a]\ncount = 3\n[teams.b]\ncount = 3\n[[crowds]]\ncount = 150").start(1);
    let floor = Sampler::new(&stage.nav, stage.nav.largest_component());
    for _ in 0..12 {
        (0..3).for_each(|_| change_something(&mut simulation, &floor, &mut rng));
        let mut fork = simulation.fork();
        [&mut simulation, &mut fork].into_iter().for_each(|it| run(it, 2.0));
        assert!(simulation.state_hash() == fork.state_hash() && simulation.is_finite());
    }
}

#[test]
fn soldiers_take_turns_at_a_window_and_a_crawlway() {
    let wall =
        || Sketch::room(40.0).with([19.8, 0.0, 0.0], [20.2, 19.4, 8.0]).with([19.8, 20.6, 0.0], [20.2, 40.0, 8.0]);
    let window = wall().with([19.8, 19.4, 0.0], [20.2, 20.6, 0.9]).with([19.8, 19.4, 2.1], [20.2, 20.6, 8.0]);
    let tube = [[18.4, 19.5, 0.0], [20.5, 21.6, 0.0], [19.5, 20.5, 1.2]];
    let crawlway = tube.into_iter().fold(wall(), |it, [from, to, z]| it.with([18.0, from, z], [22.0, to, 8.0]));
    for (stage, planner) in [window.stage(), crawlway.stage()].iter().flat_map(|it| [(it, "shortest"), (it, "quartz")])
    {
        let member = |from, to, rank| format!("{{ spawn = [{from}, 20, 0], route = [[{to}, {}, 0]] }},", 16 + 2 * rank);
        let members: String = (0..5).map(|rank| member(10, 32, rank) + &member(30, 8, rank)).collect();
        let text = format!("{WATCHER}[teams.blue]\nbrain = 'runner'\nplanner = '{planner}'\nmembers = [{members}]");
        let time_s = crossing_s(&scenario(stage, &text), 1);
        println!("{planner}: {time_s:?} s");
        assert!(time_s.is_some_and(|time_s| time_s < 45), "{planner}: {time_s:?}");
    }
}

#[test]
fn a_bot_holds_its_fire_for_more_civilians_than_it_keeps_track_of() {
    let crowd = |count, [x, y]: [u32; 2], radius_m| {
        format!("[[crowds]]\ncount = {count}\nnear = [{x}, {y}, 0]\nradius_m = {radius_m}\nactivity = 'stand'\n")
    };
    let teams = "[teams.blue]\nbrain = 'sentry'\nspawn = [5, 40, 0]\nfacing_deg = 0\n[teams.red]\nbrain = 'idle'\nspawn = [45, 40, 0]\n";
    let text = [teams, &crowd(50, [15, 32], 5.0), &crowd(50, [15, 48], 5.0), &crowd(1, [40, 40], 0.6)].concat();
    let mut simulation = scenario(&Sketch::room(80.0).stage(), &text).start(1);
    run(&mut simulation, 6.0);
    assert!(simulation.get::<Percepts>(BodyId(0)).unwrap().contact(BodyId(1)).is_some());
    assert_eq!(simulation.score(BodyId(0)).unwrap().shots, 0);
}
