use defilade_nav::agent::body::{BOX, STEP_M};
use defilade_nav::mesh::{Action, Obstacle, Sampler};
use defilade_nav::path::Route;
use defilade_nav::quartz::{LegEnd, Quartz, RegionId};
use defilade_nav::random;
use defilade_nav::search::stats;
use rand::RngExt;

use crate::planning::{Planner, Risk, RiskSettings};
use crate::testing::{Sketch, at, harbour, special_ways, town};

#[test]
fn parents_have_two_to_four_adjacent_children_and_no_base_region_leaves_its_storey() {
    let stage = town();
    let (quartz, mut zones): (&Quartz, _) = (&stage.ground().quartz, std::collections::BTreeMap::new());
    for area in stage.nav.area_ids() {
        let zone = stage.buildings().indoors(area);
        assert_eq!(*zones.entry(quartz.base_region(area)).or_insert(zone), zone);
    }
    let borders = |a: RegionId, b: RegionId| {
        let within = |base: RegionId, region| quartz.lineage(base).any(|it| it == region);
        a != b
            && quartz.base_ids().filter(|&base| within(base, a)).any(|base| quartz.beside(base).any(|it| within(it, b)))
    };
    for children in quartz.ids().skip(zones.len()).map(|parent| quartz.children(parent)) {
        assert!((2..=4).contains(&children.len()));
        assert!(children.iter().all(|&a| children.iter().any(|&b| borders(a, b) || borders(b, a))));
    }
    let root = |area| quartz.lineage(quartz.base_region(area)).last();
    let mut roots: Vec<_> = stage.nav.largest_component().map(root).collect();
    roots.dedup();
    assert_eq!(roots.len(), 1);
}

#[test]
fn a_route_is_found_just_where_there_is_one_and_is_nearly_the_shortest() {
    for stage in [harbour(), town()] {
        let (nav, ground, mut rng) = (&stage.nav, stage.ground(), random::stream(1, "test", [0, 0]));
        let (floors, mut ratios) = (Sampler::new(nav, nav.area_ids()), Vec::new());
        for _ in 0..300 {
            let (start, goal) = (floors.draw(&mut rng), floors.draw(&mut rng));
            let (rough, shortest) = (ground.rough_route(start, goal, None), nav.shortest_route(start, goal));
            assert_eq!(rough.is_some(), shortest.is_some(), "{start:?} to {goal:?}");
            let Some((mut rough, shortest)) = rough.zip(shortest) else { continue };
            let mut route = Route::starting_at(start);
            assert!(
                (0..1000).any(|_| rough.add_leg(ground, &mut route, |_| false) == LegEnd::AtGoal)
                    && route.end() == goal
            );
            ratios.push(route.length_m() / shortest.length_m());
        }
        let mean = ratios.iter().sum::<f64>() / ratios.len() as f64;
        assert!(mean < 1.03 && ratios.iter().all(|&ratio| ratio < 1.25), "mean {mean} of {ratios:.2?}");
    }
}

#[test]
fn routes_from_the_tables_keep_to_the_floor_and_are_nearly_the_shortest() {
    // Only the first is small enough for a table of all its turns. Crouching costs more than its length, so two routes
    // of one cost can still differ.
    for (stage, most_on_average, most) in [(harbour(), 1.003, 1.2), (town(), 1.02, 1.35)] {
        let (nav, route_table, mut rng) = (&stage.nav, stage.route_table().unwrap(), random::stream(4, "test", [0, 0]));
        let (floors, mut ratios) = (Sampler::new(nav, nav.area_ids()), Vec::new());
        for _ in 0..1000 {
            let (start, goal) = (floors.draw(&mut rng), floors.draw(&mut rng));
            let (route, shortest) = (route_table.route(stage.ground(), start, goal), nav.shortest_route(start, goal));
            assert_eq!(route.is_some(), shortest.is_some(), "{start:?} to {goal:?}");
            let Some((route, shortest)) = route.zip(shortest) else { continue };
            assert_eq!(route.end(), goal);
            for leg in route.legs().filter(|leg| leg.action == Action::Walk) {
                for point in (0..=20).map(|step| leg.from.lerp(leg.to, f64::from(step) / 20.0)) {
                    let is_beneath = |id| {
                        nav.area(id).outline.nearest(point.truncate()).distance(point.truncate()) < 2e-3
                            && (nav.area(id).floor.z_at(point.truncate()) - point.z).abs() <= STEP_M + 0.01
                    };
                    let region = defilade_nav::collision::Bounds::around([point]).padded(glam::DVec3::ONE);
                    // A step may cross a face that is too steep to be an area, such as a windscreen.
                    let lowered = point - glam::DVec3::Z * STEP_M;
                    let is_stepping = leg.from.z != leg.to.z
                        && leg.from.distance(leg.to) < 1.0
                        && stage.level.space.overlaps(
                            defilade_nav::agent::body::BOX,
                            lowered,
                            defilade_nav::collision::Mask::BODY,
                        );
                    assert!(
                        is_stepping || nav.areas_near(&region).any(is_beneath),
                        "{point} from {start:?} to {goal:?}"
                    );
                }
            }
            ratios.push(route.length_m() / shortest.length_m());
        }
        let (mean, worst) =
            (ratios.iter().sum::<f64>() / ratios.len() as f64, ratios.iter().copied().fold(0.0, f64::max));
        assert!(mean < most_on_average && worst < most, "mean {mean}, worst {worst}");
    }
}

#[test]
fn the_tables_leave_a_long_balcony_where_the_search_does() {
    // The pillars cut the floors into areas whose gateways have their centres far from the best place to drop.
    let pillar = |sketch: Sketch, [x, y]: [f64; 2]| sketch.with([x, y, 0.0], [x + 0.5, y + 0.5, 8.0]);
    let balcony = Sketch::room(16.0).with([0.0, 0.0, 2.3], [16.0, 6.0, 2.5]);
    let stage = [[0.0, 4.5], [15.5, 4.5], [3.0, 9.0], [12.0, 7.0]].into_iter().fold(balcony, pillar).stage();
    let mut rng = random::stream(4, "test", [0, 0]);
    for _ in 0..200 {
        let [start, goal] =
            [2.5, 0.0].map(|z| stage.snap(at(rng.random_range(1.0..15.0), rng.random_range(1.0..5.5), z)).unwrap());
        let looked_up_m = stage.route_table().unwrap().route(stage.ground(), start, goal).unwrap().length_m();
        let shortest_m = stage.nav.shortest_route(start, goal).unwrap().length_m();
        assert!(looked_up_m < shortest_m + 0.5, "{looked_up_m} m and {shortest_m} m from {start:?} to {goal:?}");
    }
}

#[test]
fn the_tables_take_each_kind_of_link_as_the_search_does() {
    for (name, sketch, goal) in special_ways() {
        let stage = sketch.stage();
        let (floors, mut rng) = (Sampler::new(&stage.nav, stage.nav.ground()), random::stream(4, "test", [0, 0]));
        for start in (0..100).map(|_| floors.draw(&mut rng)) {
            let goal = stage.snap(goal).unwrap();
            let routes = [
                stage.route_table().unwrap().route(stage.ground(), start, goal),
                stage.nav.shortest_route(start, goal),
            ];
            let [looked_up_m, shortest_m] = routes.map(|route| route.map_or(-1.0, |it| it.length_m()));
            assert!(
                (looked_up_m - shortest_m).abs() < 1.0,
                "{name}: {looked_up_m} m and {shortest_m} m from {start:?}"
            );
        }
    }
}

fn random_obstacle(floors: &Sampler, rng: &mut impl RngExt) -> Obstacle {
    let (feet, yaw_rad) = (floors.draw(rng).feet, rng.random_range(0.0..3.2));
    let half = glam::DVec2::from_angle(yaw_rad).extend(0.0) * rng.random_range(0.5..15.0);
    if rng.random_bool(0.3) {
        Obstacle::Vehicle(feet, yaw_rad)
    } else {
        Obstacle::Barricade([feet - half, feet + half])
    }
}

#[test]
fn after_any_repairs_routes_agree_with_a_search_of_all_the_areas_and_meet_no_obstacle() {
    for stage in [harbour(), town()] {
        let (mut ground, mut rng) = (stage.ground().clone(), random::stream(2, "test", [0, 0]));
        let (floors, mut standing, mut ratios) =
            (Sampler::new(&stage.nav, stage.nav.ground()), vec![None; 25], Vec::new());
        for _ in 0..150 {
            let (owner, obstacle) = (rng.random_range(0..25), random_obstacle(&floors, &mut rng));
            standing[owner] = Some(obstacle).filter(|_| rng.random_bool(0.8));
            ground.change([(owner as u64, standing[owner].and_then(|it| it.hole(&stage.level, stage.nav.agent())))]);
            for _ in 0..4 {
                let [Some(start), Some(goal)] = [0; 2].map(|_| ground.nav.free_place(floors.draw(&mut rng))) else {
                    continue;
                };
                let risk = Risk::new(&stage, &[], RiskSettings::default()).on(Some(&ground));
                let (route, shortest) =
                    (Planner::Quartz.plan(&risk, start, goal), ground.nav.shortest_route(start, goal));
                assert_eq!(route.is_some(), shortest.is_some(), "{start:?} to {goal:?}");
                let Some((route, shortest)) = route.zip(shortest) else { continue };
                ratios.push(route.length_m() / shortest.length_m());
                for brush in standing.iter().flatten().filter_map(Obstacle::brush) {
                    let walked = route.legs().filter(|leg| leg.action == Action::Walk);
                    let mut points =
                        walked.flat_map(|leg| (0..=40).map(move |step| leg.from.lerp(leg.to, f64::from(step) / 40.0)));
                    // The line up a step passes below the floor, so the body is taken a step shorter.
                    let body = defilade_nav::collision::Upright {
                        half_width_m: BOX.half_width_m,
                        height_m: BOX.height_m - 2.0 * STEP_M,
                    };
                    assert_eq!(points.find(|&feet| brush.overlaps(body, feet + glam::DVec3::Z * STEP_M)), None);
                }
            }
        }
        let mean = ratios.iter().sum::<f64>() / ratios.len() as f64;
        assert!(mean < 1.03, "{mean}");
        ground.change((0..25).map(|owner| (owner, None)));
        assert!(stage.nav.area_ids().all(|id| ground.nav.parts(id).eq([id])));
        assert!(!ground.quartz.has_repairs());
    }
}

#[test]
fn flat_a_star_finds_nearly_the_shortest_route_with_more_work_than_a_rough_route() {
    let (stage, mut rng) = (town(), random::stream(3, "test", [0, 0]));
    let (floors, risk) =
        (Sampler::new(&stage.nav, stage.nav.largest_component()), Risk::new(&stage, &[], RiskSettings::default()));
    let (mut lengths_m, mut steps) = ([0.0; 2], [0; 2]);
    for _ in 0..100 {
        let (start, goal) = (floors.draw(&mut rng), floors.draw(&mut rng));
        let (flat, flat_steps) = stats::counted(|| Planner::Flat.plan(&risk, start, goal).unwrap());
        lengths_m =
            [lengths_m[0] + flat.length_m(), lengths_m[1] + stage.nav.shortest_route(start, goal).unwrap().length_m()];
        steps = [steps[0] + flat_steps, steps[1] + stats::counted(|| stage.ground().rough_route(start, goal, None)).1];
    }
    assert!((0.999..1.03).contains(&(lengths_m[0] / lengths_m[1])) && steps[0] > steps[1], "{lengths_m:?} {steps:?}");
}
