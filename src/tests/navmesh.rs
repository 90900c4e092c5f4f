use std::sync::Arc;

use defilade_nav::agent::body::{BOX, RUN_MPS};
use defilade_nav::agent::controller::Motion;
use defilade_nav::clock::TICK_S;
use defilade_nav::collision::{Mask, Polygon};
use defilade_nav::mesh::Action;
use defilade_nav::path::{Follower, Progress, Route};
use glam::{DVec2, DVec3};
use petgraph::algo::dijkstra;
use petgraph::graph::UnGraph;
use proptest::prelude::*;

use crate::planning::Stage;
use crate::testing::{Sketch, at, block, entity, prism, seeded};

fn route(stage: &Stage, from: DVec3, to: DVec3) -> Option<Route> {
    stage.nav.shortest_route(stage.snap(from)?, stage.snap(to)?)
}

fn actions(route: &Route) -> Vec<Action> {
    route.waypoints.iter().map(|waypoint| waypoint.action).filter(|&action| action != Action::Walk).collect()
}

/// The time that a body takes to follow a route without once losing it.
fn time_to_follow_s(stage: &Stage, route: &Route) -> f64 {
    let (mut follower, mut motion) = (Follower::default(), Motion::standing_at(route.waypoints[0].feet));
    for tick in 0.. {
        match follower.steer(route, &motion, RUN_MPS, false, &|_| 0.0) {
            Progress::Going(stride) => motion.advance(stride, stage.nav.agent(), BOX, &stage.level.space, &[]),
            Progress::Arrived if motion.feet.distance(route.end().feet) < 0.1 => return f64::from(tick) * TICK_S,
            _ => break,
        }
    }
    panic!("lost at {}", motion.feet)
}

fn walked(sketch: &Sketch, from: DVec3, to: DVec3) -> Option<Route> {
    let stage = sketch.stage();
    route(&stage, from, to)
        .inspect(|route| assert!(time_to_follow_s(&stage, route) < 1.2 * route.nominal_time_s() + 0.3))
}

fn outline() -> impl Strategy<Value = Vec<DVec2>> {
    (1.0..19.0, 1.0..19.0, 0.1..2.5, 0.1..2.5, prop::option::of(0.0..3.0)).prop_map(
        |(x, y, width, depth, turn): (f64, f64, f64, f64, _)| {
            let corners =
                [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(u, v)| DVec2::new(u * width, v * depth));
            // Square ones sit on a coarse grid, where corners line up exactly.
            corners
                .map(|corner| {
                    turn.map_or_else(
                        || DVec2::new(x, y).round() + corner.signum() * corner.abs().ceil(),
                        |turn| DVec2::new(x, y) + DVec2::from_angle(turn).rotate(corner),
                    )
                })
                .to_vec()
        },
    )
}

fn furnished(things: impl IntoIterator<Item = (Vec<DVec2>, f64, f64, f64)>) -> Arc<Stage> {
    let add = |sketch: Sketch, (outline, bottom_z, height_m, slope): (Vec<DVec2>, f64, f64, f64)| {
        let west = outline.iter().map(|corner| corner.x).fold(f64::INFINITY, f64::min);
        let outline: Vec<[f64; 2]> = outline.iter().map(DVec2::to_array).collect();
        sketch.with_brush(prism(&outline, bottom_z, |x, _| bottom_z + height_m + slope * (x - west), "stone"))
    };
    things.into_iter().fold(Sketch::room(20.0), add).stage()
}

/// Dijkstra over the visibility graph of the grown outlines; it shares nothing with the areas.
fn shortest_by_visibility_m(outlines: &[Vec<DVec2>], from: DVec2, to: DVec2) -> Option<f64> {
    let grow = |outline: &Vec<DVec2>, by_m: f64| {
        let offsets = Polygon::rectangle(DVec2::splat(-by_m), DVec2::splat(by_m));
        Polygon::hull(
            outline.iter().flat_map(|&corner| offsets.vertices().iter().map(move |&offset| corner + offset)).collect(),
        )
    };
    let obstacles: Vec<Polygon> = outlines.iter().map(|outline| grow(outline, 0.301)).collect();
    let corners = outlines.iter().flat_map(|outline| grow(outline, 0.302).vertices().to_vec());
    let mut graph = UnGraph::<DVec2, f64>::default();
    let in_room = |point: &DVec2| point.min_element() > 0.3 && point.max_element() < 19.7;
    let nodes: Vec<_> =
        [from, to].into_iter().chain(corners.filter(in_room)).map(|point| graph.add_node(point)).collect();
    for (index, &a) in nodes.iter().enumerate() {
        for &b in &nodes[..index] {
            if obstacles.iter().all(|obstacle| obstacle.clip_segment(graph[a], graph[b]).is_none()) {
                graph.add_edge(a, b, graph[a].distance(graph[b]));
            }
        }
    }
    dijkstra(&graph, nodes[0], None, |edge| *edge.weight()).get(&nodes[1]).copied()
}

fn spot() -> impl Strategy<Value = DVec2> {
    (0.31..19.69, 0.31..19.69).prop_map(DVec2::from)
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn routes_are_as_short_as_the_visibility_graph_says(outlines in prop::collection::vec(outline(), 1..14), trips in prop::collection::vec((spot(), spot()), 12)) {
        let stage = furnished(outlines.iter().map(|outline| (outline.clone(), 0.0, 8.0, 0.0)));
        for (from, to) in trips.into_iter().map(|(from, to)| (from.extend(0.0), to.extend(0.0))) {
            if [from, to].iter().all(|&end| stage.snap(end).is_some_and(|place| place.feet == end)) {
                let (ours_m, true_m) = (route(&stage, from, to).map(|route| route.length_m()), shortest_by_visibility_m(&outlines, from.truncate(), to.truncate()));
                prop_assert_eq!(ours_m.is_some(), true_m.is_some());
                // Keeping clear of corners adds a little.
                prop_assert!(ours_m.zip(true_m).is_none_or(|(ours_m, true_m)| (true_m - 0.01..true_m * 1.01 + 0.08).contains(&ours_m)), "{ours_m:?} against {true_m:?}");
            }
        }
    }

    #[test]
    fn an_area_is_found_exactly_where_the_body_can_stand(
        things in prop::collection::vec((outline(), 0.0..3.0, 0.1..2.0, 0.0..0.5), 1..10),
        spots in prop::collection::vec((spot(), 0.1..7.0), 100),
    ) {
        let stage = furnished(things);
        let (nav, space) = (&stage.nav, &stage.level.space);
        for from in spots.into_iter().map(|(spot, z)| spot.extend(z)).filter(|&from| !space.overlaps(BOX, from, Mask::BODY)) {
            let down = DVec3::NEG_Z * 9.0;
            let hit = space.nearby(BOX, &defilade_nav::collision::Bounds::around([from, from + down]), Mask::BODY).sweep(from, down).unwrap();
            let feet = from + down * hit.fraction;
            let roomy = defilade_nav::collision::Upright { half_width_m: 0.305, height_m: 1.7 };
            if hit.normal.z >= 0.7 && !space.overlaps(roomy, feet + DVec3::Z * 0.008, Mask::BODY) {
                let is_under = |id: &defilade_nav::mesh::AreaId| nav.area(*id).outline.contains(feet.truncate()) && (nav.area(*id).floor.z_at(feet.truncate()) - feet.z).abs() < 0.02;
                let by_brute_force: Vec<_> = nav.area_ids().filter(is_under).collect();
                prop_assert_eq!(by_brute_force, vec![nav.snap(feet).unwrap().area], "at {}", feet);
            }
        }
        for id in nav.area_ids() {
            let fits = |height_m| !space.overlaps(defilade_nav::collision::Upright { height_m, ..BOX }, nav.area(id).centre() + DVec3::Z * 0.002, Mask::BODY);
            let height_m = if nav.area(id).flags.is_low { 1.1 } else { 1.7 };
            prop_assert!(fits(height_m));
        }
    }

    #[test]
    fn planned_trips_over_steps_ramps_and_ledges_arrive(things in prop::collection::vec((outline(), Just(0.0), 0.1..2.2, prop_oneof![Just(0.0), 0.0..1.5]), 1..12)) {
        let results = crate::map_validation::walk(&furnished(things), 15, 1, || {});
        prop_assert!(results.failed.is_empty(), "{:?}", results.failed);
    }
}

#[test]
fn ledges_are_climbed_and_dropped_from_within_the_bodys_limits() {
    for (height_m, up, down) in [
        (0.55, Some(vec![]), Some(vec![])),
        (1.35, Some(vec![Action::Jump]), Some(vec![Action::Fall])),
        (1.45, None, Some(vec![Action::Fall])),
        (3.9, None, Some(vec![Action::Fall])),
        (4.1, None, None),
    ] {
        let sketch = Sketch::room(12.0).with([6.0, 0.0, 0.0], [12.0, 12.0, height_m]);
        let (low, high) = (at(2.0, 3.0, 0.0), at(10.0, 9.0, height_m));
        assert_eq!(walked(&sketch, low, high).as_ref().map(actions), up, "up {height_m} m");
        assert_eq!(walked(&sketch, high, low).as_ref().map(actions), down, "down {height_m} m");
    }
}

#[test]
fn the_way_to_the_storey_below_turns_back_under_the_balcony() {
    let sketch = Sketch::room(12.0).with([0.0, 0.0, 2.8], [4.0, 12.0, 3.0]);
    let route = walked(&sketch, at(1.3, 2.0, 3.0), at(1.3, 10.0, 0.0)).unwrap();
    // Out 3 m to the edge and back, 8 m along it, and 3 m down.
    assert!((route.length_m() - (libm::hypot(6.0, 8.0) + 3.0)).abs() < 0.05, "{}", route.length_m());
}

#[test]
fn a_narrow_landing_is_not_overshot() {
    let sketch = Sketch::room(12.0).with([0.0, 0.0, 0.0], [4.0, 12.0, 6.0]).with([4.0, 0.0, 0.0], [4.03, 12.0, 3.0]);
    assert_eq!(
        walked(&sketch, at(2.0, 5.0, 6.0), at(9.0, 5.0, 0.0)).as_ref().map(actions),
        Some(vec![Action::Fall; 2])
    );
}

#[test]
fn stairs_lead_to_the_storey_above() {
    let flight = |sketch: Sketch, step: u8| {
        sketch.with([1.0 + 0.3 * f64::from(step), 0.0, 0.0], [6.0, 1.2, 0.25 * f64::from(step + 1)])
    };
    let sketch = (0..12).fold(Sketch::room(12.0).with([6.0, 0.0, 2.8], [12.0, 12.0, 3.0]), flight);
    let route = walked(&sketch, at(9.0, 6.0, 0.0), at(9.0, 6.0, 3.0)).unwrap();
    assert!(route.points().any(|point| point.x < 3.0 && point.z > 0.0));
}

#[test]
fn a_threshold_under_a_low_lintel_and_a_bevelled_kerb_are_walked_over() {
    let doorway = Sketch::room(12.0).with([6.0, 0.0, 0.0], [6.3, 12.0, 0.3]).with([6.0, 0.0, 2.05], [6.3, 12.0, 8.0]);
    let bevel = prism(&[[6.0, 0.0], [6.2, 0.0], [6.2, 12.0], [6.0, 12.0]], -0.5, |x, _| 2.0 * (x - 6.0), "stone");
    let kerb = Sketch::room(12.0).with_brush(bevel).with([6.2, 0.0, 0.0], [12.0, 12.0, 0.4]);
    for (sketch, far_z) in [(doorway, 0.0), (kerb, 0.4)] {
        for [from, to] in [[at(2.0, 5.0, 0.0), at(10.0, 5.0, far_z)], [at(10.0, 5.0, far_z), at(2.0, 5.0, 0.0)]] {
            let route = walked(&sketch, from, to).unwrap();
            assert!(actions(&route).is_empty() && route.length_m() < 8.1);
        }
    }
}

#[test]
fn routes_and_places_keep_out_of_what_harms() {
    let (min, max) = ([5.0, 0.0, 0.0], [7.0, 9.0, 0.2]);
    for sketch in [
        Sketch::room(12.0).with_brush(block(min, max, "*lava1")),
        Sketch::room(12.0).with_entity(entity("trigger_hurt", &[], &block(min, max, "trigger"))),
    ] {
        assert!(walked(&sketch, at(2.0, 2.0, 0.0), at(10.0, 2.0, 0.0)).unwrap().points().any(|point| point.y > 9.3));
        assert_eq!(sketch.stage().snap(at(6.0, 4.0, 0.0)), None);
    }
}

#[test]
fn sky_is_no_floor() {
    let stage = Sketch::room(12.0).with_brush(block([4.0, 4.0, 0.0], [9.0, 9.0, 0.3], "sky1")).stage();
    assert_eq!(stage.snap(at(6.5, 6.5, 0.3)), None);
}

#[test]
fn ground_is_what_a_spawn_reaches() {
    let stage = Sketch::room(12.0).with([6.0, 0.0, 0.0], [7.0, 12.0, 8.0]).stage();
    let ground_m2: f64 = stage.nav.ground().map(|id| stage.nav.area(id).outline.area_m2()).sum();
    assert!((ground_m2 - 5.4 * 11.4).abs() < 0.1, "{ground_m2}");
}

#[test]
fn a_body_keeps_its_speed_round_corners() {
    let wall = |sketch: Sketch, index: u8| {
        let (x, y) = (3.0 + 3.0 * f64::from(index), 3.0 * f64::from(index % 2));
        sketch.with([x, y, 0.0], [x + 1.0, y + 17.0, 8.0])
    };
    let stage = (0..5).fold(Sketch::room(20.0), wall).stage();
    let route = route(&stage, at(1.0, 1.0, 0.0), at(19.0, 1.0, 0.0)).unwrap();
    assert!(route.length_m() > 90.0 && time_to_follow_s(&stage, &route) < 1.03 * route.length_m() / RUN_MPS);
}

#[test]
fn pruning_views_does_not_lengthen_routes_among_storeys() {
    let city = defilade_formats::town::generate(defilade_formats::town::Style::Market, 50.0, 1);
    let stage = Stage::load(&crate::planning::MapSource::from_bytes("city.map", city.into_bytes())).unwrap();
    let (nav, mut rng) = (&stage.nav, defilade_nav::random::stream(1, "test", [0, 0]));
    let ground = defilade_nav::mesh::Sampler::new(nav, nav.largest_component());
    for _ in 0..150 {
        let (start, goal) = (ground.draw(&mut rng), ground.draw(&mut rng));
        let [pruned, whole] = [nav.shortest_route(start, goal), nav.search(start, goal, f64::INFINITY)]
            .map(|route| route.unwrap().length_m());
        assert!(
            nav.route_by_centres(start, goal)
                .is_some_and(|route| route.end() == goal && route.length_m() > whole - 3.0)
        );
        assert!(pruned < 1.01 * whole, "{pruned} against {whole} from {start:?} to {goal:?}");
    }
}

#[test]
fn a_point_snaps_neither_through_a_wall_nor_out_of_one() {
    let slot =
        Sketch::room(20.0).with([10.0, 0.0, 0.0], [10.1, 20.0, 8.0]).with([10.6, 0.0, 0.0], [20.0, 20.0, 8.0]).stage();
    assert!([10.05, 10.35].iter().all(|&x| slot.snap(at(x, 10.0, 0.0)).is_none()));
    assert!(slot.snap(at(9.9, 10.0, 0.0)).is_some_and(|place| (place.feet.x - 9.7).abs() < 0.01));
}

#[test]
fn a_raycast_runs_along_a_slanting_wall_and_passes_beside_a_vertex() {
    let wall = prism(&[[4.0, 3.0], [37.0, 6.1], [37.0, 7.1], [4.0, 4.0]], 0.0, |_, _| 8.0, "concrete");
    let stage = Sketch::room(40.0).with_brush(wall).stage();
    let nav = &stage.nav;
    for area in nav.ground() {
        let corners: Vec<DVec3> = nav.area(area).corners().collect();
        for (&a, &b) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            let start = nav.place(area, a.lerp(b, 0.3).truncate());
            assert!(nav.is_walkable_line(start, a.lerp(b, 0.9)), "along {a} to {b}");
        }
    }
    // Four tiles meet at (16, 16), and these rays miss that by less than portals are matched to.
    for (across, way) in [(DVec3::Y, DVec3::X), (DVec3::X, DVec3::Y)] {
        for (side, sense) in [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)] {
            let point =
                |along_m: f64| at(16.0, 16.0, 0.0) + sense * along_m * way + side * 1e-4 * (1.0 - along_m) * across;
            assert!(nav.is_walkable_line(stage.snap(point(-2.0)).unwrap(), point(2.0)), "{}", point(-2.0));
        }
    }
}

/// It steers by raycasts, which cross no walked link and may be stopped by an edge that the route only grazes.
#[test]
fn a_crowd_follower_gets_to_the_end_of_all_that_a_route_calls_plain() {
    use defilade_nav::crowd::{CrowdFollower, Neighbourhood, ProximityGrid, Traffic, Walk};

    let stage = crate::testing::town();
    let (nav, mut rng) = (&stage.nav, defilade_nav::random::stream(1, "test", [0, 0]));
    let ground = defilade_nav::mesh::Sampler::new(nav, nav.largest_component());
    let nobody = ProximityGrid::<crate::world::Person>::default();
    for _ in 0..2000 {
        let (mut place, goal) = (ground.draw(&mut rng), ground.draw(&mut rng));
        let route = stage.route_table().unwrap().route(stage.ground(), place, goal).unwrap();
        let mut first = 0;
        while let Some(waypoint) = route.waypoints.get(first) {
            place = if first == 0 { place } else { stage.snap(waypoint.feet).unwrap() };
            let (mut follower, mut traffic) =
                (CrowdFollower::new(&route, first, place.feet, true, 0), Traffic::default());
            let mut tick = 0;
            while follower.left_m() > 0.6 && !nav.area(place.area).flags.is_low {
                let walk =
                    follower.walk(RUN_MPS, 0, &Neighbourhood::new(nav, &nobody, 0_u32, place, tick), &mut traffic);
                let Walk::Going(velocity_mps) = walk else { panic!("lost at {place:?} on the way to {goal:?}") };
                (place, tick) = (nav.slide(place, velocity_mps * 3.0 * TICK_S, |_| true), tick + 3);
            }
            first += route.plain_points(first).count();
        }
    }
}
