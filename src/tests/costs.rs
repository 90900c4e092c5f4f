//! Area costs, filters, partial routes, sampling and sliced searches.

use defilade_nav::collision::{Bounds, Brush, Mask};
use defilade_nav::mesh::{Action, BuildSettings, NavMesh, Sampler, Surface};
use defilade_nav::random;
use defilade_nav::search::{QueryFilter, RouteSearch, SearchStatus};
use glam::DVec3;

use crate::planning::{PlanRequest, Planner, Stage};
use crate::testing::{Sketch, at, block, harbour};

fn planned(stage: &Stage, request: &PlanRequest, [from, to]: [DVec3; 2]) -> Option<crate::Plan> {
    request.on(stage).unwrap().plan(&from.into(), &to.into()).unwrap()
}

#[test]
fn the_cheapest_route_bends_at_a_change_of_ground_by_snells_law() {
    let floors = Sketch::default().with([0.0, 0.0, -1.0], [10.0, 20.0, 0.0]);
    let stage = floors.with_brush(block([10.0, 0.0, -1.0], [20.0, 20.0, 0.0], "terrain/Mud")).stage();
    let ends = [at(2.0, 2.0, 0.0), at(18.0, 18.0, 0.0)];
    for factor in [0.25, 1.0, 3.0, 20.0] {
        let request = PlanRequest { costs: [("mud".to_owned(), factor)].into(), ..PlanRequest::default() };
        let points = planned(&stage, &request, ends).unwrap().route.points;
        let step_cost = |it: &[DVec3]| it[0].distance(it[1]) * if it[0].x + it[1].x > 20.0 { factor } else { 1.0 };
        let by = |y: f64| ends[0].distance(at(10.0, y, 0.0)) + factor * ends[1].distance(at(10.0, y, 0.0));
        let least = (0..2000).map(|step| by(f64::from(step) / 100.0)).fold(f64::MAX, f64::min);
        let cost: f64 = points.windows(2).map(step_cost).sum();
        assert!((0.999..1.003).contains(&(cost / least)), "{factor}: {cost} against {least}");
    }
}

#[test]
fn a_volume_is_crossed_or_gone_round_by_its_cost_and_never_entered_if_that_is_infinite() {
    let level = &Sketch::room(20.0).stage().level;
    let bog = Brush::cuboid(Bounds { min: at(9.0, -1.0, 0.0), max: at(11.0, 16.0, 1.0) }, Mask::NONE);
    let nav = NavMesh::build_with(
        level,
        BuildSettings { surfaces: vec![Surface::Volume(bog)], ..Default::default() },
        &|_| {},
    );
    let [start, goal] = [3.0, 17.0].map(|x| nav.snap(at(x, 10.0, 0.0)).unwrap());
    let round_m = 2.0 + 2.0 * libm::hypot(6.0, 6.0);
    for (cost, expected_m) in [(2.0, 14.0), (5.0, round_m), (f64::INFINITY, round_m)] {
        let route = nav.cheapest_route(start, goal, &QueryFilter { costs: vec![cost], avoided: Vec::new() }).unwrap();
        assert!((route.length_m() - expected_m).abs() < 0.15, "{cost}: {}", route.length_m());
    }
}

#[test]
fn a_search_in_slices_finds_what_polyanya_does() {
    let (stage, mut rng) = (harbour(), random::stream(1, "test", [0, 0]));
    let (nav, sampler) = (&stage.nav, Sampler::new(&stage.nav, stage.nav.largest_component()));
    let (mut slices, mut ratios) = (0, Vec::new());
    for _ in 0..40 {
        let [start, goal] = [0, 1].map(|_| sampler.draw(&mut rng));
        let mut search = RouteSearch::new(nav, start, goal, &QueryFilter::default());
        let status = std::iter::repeat_with(|| search.run(50))
            .inspect(|_| slices += 1)
            .find(|it| *it != SearchStatus::Searching);
        let Some(SearchStatus::Found(route)) = status else { panic!("no route") };
        ratios.push(route.length_m() / nav.shortest_route(start, goal).unwrap().length_m());
    }
    ratios.sort_by(f64::total_cmp);
    assert!(slices > 200 && ratios[20] < 1.001 && ratios[39] < 1.03, "{slices} {ratios:?}");
}

#[test]
fn every_planner_keeps_off_an_avoided_gateway() {
    let stage = Sketch::room(20.0).with([9.0, 0.0, 0.0], [11.0, 18.0, 1.2]).stage();
    for planner in Planner::ALL {
        let [free, barred] = [vec![], vec![Action::Jump]].map(|avoid| {
            let request = PlanRequest { planner: Some(planner), avoid, ..PlanRequest::default() };
            planned(&stage, &request, [at(3.0, 3.0, 0.0), at(17.0, 3.0, 0.0)]).unwrap().crossings.len()
        });
        assert_eq!(barred, 0, "{planner}");
        assert!(free > 0 || planner != Planner::Shortest);
    }
}

#[test]
fn a_partial_route_and_a_random_reachable_point_stay_on_this_side_of_a_wall() {
    let stage = Sketch::room(20.0).with([10.0, 0.0, 0.0], [10.5, 20.0, 8.0]).stage();
    let request = PlanRequest { partial: true, ..PlanRequest::default() };
    for goal in [at(17.0, 10.0, 0.0), at(10.2, 10.0, 0.0)] {
        let plan = planned(&stage, &request, [at(2.0, 2.0, 0.0), goal]).unwrap();
        assert!(plan.is_partial && plan.route.points.last().unwrap().distance(at(9.7, 10.0, 0.0)) < 0.1);
    }
    assert!(!planned(&stage, &request, [at(2.0, 2.0, 0.0), at(5.0, 5.0, 0.0)]).unwrap().is_partial);
    let sampler = Sampler::reachable(&stage.nav, stage.snap(at(2.0, 2.0, 0.0)).unwrap(), &QueryFilter::default());
    assert!((sampler.total_m2 - 9.4 * 19.4).abs() < 0.2);
    assert!(stage.nav.nearest(at(5.0, 5.0, 3.0), 4.0).is_some_and(|place| place.feet == at(5.0, 5.0, 0.0)));
    assert_eq!(stage.nav.nearest(at(5.0, 5.0, 3.0), 2.0), None);
}

#[test]
fn a_cost_that_could_not_take_effect_is_refused() {
    let stage = Sketch::room(8.0).stage();
    for (name, factor, planner, told) in [
        ("concret", 2.0, None, "the nearest is `concrete`"),
        ("concrete", 0.0, None, "out of range"),
        ("concrete", 2.0, Some(Planner::Grid), "only the `shortest` planner"),
    ] {
        let request = PlanRequest { costs: [(name.to_owned(), factor)].into(), planner, ..PlanRequest::default() };
        let error = request.on(&stage).err().unwrap().told();
        assert!(error.contains(told), "{error}");
    }
}
