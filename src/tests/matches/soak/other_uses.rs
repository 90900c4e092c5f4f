//! The soak of groups, other agents, operations and stored snapshots. Each is slow, and so takes a share of the seeds.

use defilade_nav::agent::AgentProfile;
use defilade_nav::collision::{Mask, Upright};
use defilade_nav::mesh::Action;

use super::*;
use crate::env::{Choice, Episode, Saved, Settings, Task};
use crate::planning::{Planner, Risk, RiskSettings};
use crate::scenario::operation::{Operation, OperationSize};

/// The first of each run of `count` seeds.
fn one_in(count: u64) -> Vec<u64> {
    seeds(8).filter(|seed| seed % count == 0).map(|seed| seed / count).collect()
}

#[test]
fn trips_arrive_and_groups_get_through_every_passage_of_a_dock() {
    // In the last, the water is only just deep enough to float in.
    for_seeds([one_in(4), vec![112]].concat(), |seed| {
        let walks = crate::map_validation::walk(&levels::load(&Kind::Dock.draw(seed).0), 10, seed, || {});
        let is_sound = walks.failed.is_empty() && walks.groups.jams.is_empty() && walks.groups.passages > 0;
        is_sound.then_some(()).ok_or_else(|| format!("{:?} {:?}", walks.failed, walks.groups.jams))
    });
}

#[test]
fn any_agent_fits_along_its_routes_and_the_tables_agree_with_the_search() {
    for_seeds(one_in(2), |seed| {
        let mut rng = random::stream(seed, "soak agent", [0, 0]);
        let agent = AgentProfile::walker(rng.random_range(0.1..0.9), rng.random_range(0.5..2.4));
        let kind = pick(&mut rng, &[Kind::Town, Kind::Mesh, Kind::Dock]);
        let stage = Stage::load_for(&kind.draw(seed).0, agent).unwrap();
        let (ground, risk) =
            (Sampler::new(&stage.nav, stage.nav.ground()), Risk::new(&stage, &[], RiskSettings::default()));
        // The part of the body above the steps that it takes, and a little narrower.
        let (lift_m, space) = (agent.step_m + 0.02, &stage.level.space);
        let trunk = Upright { half_width_m: agent.radius_m - 0.01, height_m: 0.01 };
        let (mut shortest_m, mut looked_up_m) = (0.0, 0.0);
        for _ in 0..50 {
            let (start, goal) = (ground.draw(&mut rng), ground.draw(&mut rng));
            let routes = [Planner::Shortest, Planner::Quartz].map(|planner| planner.plan(&risk, start, goal));
            let [Some(shortest), Some(looked_up)] = &routes else {
                routes
                    .iter()
                    .all(Option::is_none)
                    .then_some(())
                    .ok_or(format!("one route from {start:?} to {goal:?}"))?;
                continue;
            };
            // The planner would hide a table that has no answer, by going through the regions.
            let from_table = stage.route_table().and_then(|table| table.route(stage.ground(), start, goal));
            looked_up_m += from_table.ok_or(format!("the table has no route from {start:?} to {goal:?}"))?.length_m();
            shortest_m += shortest.length_m();
            let legs = shortest.legs().chain(looked_up.legs()).filter(|leg| leg.action == Action::Walk);
            for feet in legs.flat_map(|leg| (0..=8).map(move |step| leg.from.lerp(leg.to, f64::from(step) / 8.0))) {
                let mut is_in_solid = false;
                space.visit_overlaps(
                    trunk,
                    feet + DVec3::Z * lift_m.min(agent.crouch_height_m - 0.05),
                    Mask::BODY,
                    |brush| {
                        is_in_solid |= stage.level.brush_infos[brush].mover.is_none()
                            && !space.brush(brush).mask.meets(Mask::BREAKABLE);
                    },
                );
                if is_in_solid {
                    return Err(format!("{agent:?} is in a solid at {feet}, from {start:?} to {goal:?}"));
                }
            }
        }
        (looked_up_m <= 1.05 * shortest_m).then_some(()).ok_or(format!("{looked_up_m} m against {shortest_m} m"))
    });
}

#[test]
fn any_operation_stays_sound_and_forks_exactly() {
    for_seeds(one_in(8), |seed| {
        let scenario = Operation { seed, size: OperationSize::Small, ..Operation::default() }.load().unwrap();
        let mut simulation = scenario.start(seed);
        let mut audit = Audit::of(&simulation);
        let mut play = |simulation: &mut Simulation, time_s| {
            (0..ticks(time_s)).try_for_each(|_| {
                simulation.step();
                audit.check(simulation)
            })
        };
        play(&mut simulation, 80.0)?;
        let mut fork = simulation.fork();
        play(&mut simulation, 10.0)?;
        run(&mut fork, 10.0);
        let is_sound = simulation.is_finite() && fork.state_hash() == simulation.state_hash();
        is_sound.then_some(()).ok_or("a number is not finite, or the fork ends otherwise".into())
    });
}

#[test]
fn a_snapshot_of_any_task_goes_on_from_its_bytes_as_its_episode_does() {
    let tasks = ["seek-v2", "cross-v2", "duel-v2", "clear-v2", "hold-v2", "escort-v2", "squad-v2"].map(|name| {
        let changes = toml::Table::from_iter([("maps".to_owned(), "harbour".into())]);
        Arc::new(Task::load(Settings { task: name.into(), changes, is_single: true, ..Settings::default() }).unwrap())
    });
    for_seeds(one_in(4), |seed| {
        let mut rng = random::stream(seed, "soak snapshot", [0, 0]);
        let play = |episode: &mut Episode, steps: u32| {
            (0..steps)
                .for_each(|_| _ = (!episode.is_over()).then(|| episode.step([Choice::Demonstration].into()).unwrap()));
            episode.simulation().state_hash()
        };
        let task = pick(&mut rng, &tasks);
        let mut episode = Episode::start(&task, seed, None).unwrap();
        play(&mut episode, rng.random_range(0..60));
        if rng.random() {
            episode.reseed(seed + 1)
        } else {
            episode.redraw_hidden(seed)
        }
        play(&mut episode, rng.random_range(0..20));
        let saved = Saved::from_bytes(&episode.save().to_bytes().unwrap()).unwrap();
        let mut resumed = Episode::resume(&task, &saved, None).map_err(|error| error.to_string())?;
        (play(&mut resumed, 30) == play(&mut episode, 30)).then_some(()).ok_or("it ends otherwise".into())
    });
}
