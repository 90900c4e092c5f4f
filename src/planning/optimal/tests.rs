use std::cmp::Reverse;
use std::collections::BinaryHeap;

use defilade_nav::agent::stance::Posture;
use defilade_nav::mesh::{AreaId, GatewayId, NavMesh, Place, Sampler};
use defilade_nav::random;
use glam::{DVec2, I64Vec2};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Quest;
use super::cost::Penalty;
use crate::planning::tests::{enemy, plan, weighted};
use crate::planning::{Cloud, Planner, Risk, RiskSettings, Roamer, Situation, Threat};
use crate::scenario::Placement;
use crate::testing::{Sketch, at, harbour};

const CELL_M: f64 = 0.25;

/// Every point of a 0.25 m grid and of every gateway, each joined to all within two and a half cells on its area.
struct Oracle {
    graph: DiGraph<(AreaId, DVec2), Option<GatewayId>>,
    by_area: Vec<Vec<NodeIndex>>,
}

impl Oracle {
    fn new(nav: &NavMesh) -> Self {
        let (mut graph, mut by_area) = (DiGraph::new(), vec![Vec::new(); nav.area_ids().count()]);
        let mut known = FxHashMap::default();
        let mut add = |graph: &mut DiGraph<_, _>, id: AreaId, point: DVec2| {
            *known.entry((id, (point * 1e4).round().as_i64vec2())).or_insert_with(|| {
                by_area[id.index()].push(graph.add_node((id, point)));
                NodeIndex::new(graph.node_count() - 1)
            })
        };
        let along = |from: DVec2, to: DVec2| {
            let parts = (from.distance(to) / CELL_M).ceil().max(1.0);
            (0..=parts as u32).map(move |part| from.lerp(to, f64::from(part) / parts))
        };
        for id in nav.ground() {
            let outline = &nav.area(id).outline;
            let (min, max) = outline.extent();
            let [min, max] = [min, max].map(|corner| (corner / CELL_M).round().as_i64vec2());
            let cells =
                (min.y..=max.y).flat_map(|y| (min.x..=max.x).map(move |x| I64Vec2::new(x, y).as_dvec2() * CELL_M));
            for point in
                cells.filter(|&point| outline.contains(point)).chain(outline.edges().flat_map(|(a, b)| along(a, b)))
            {
                add(&mut graph, id, point);
            }
            for (exit, gateway) in nav.exits(id) {
                for point in along(gateway.ends[0], gateway.ends[1]) {
                    let (from, to) = (add(&mut graph, id, point), add(&mut graph, gateway.to, gateway.arrival(point)));
                    graph.add_edge(from, to, Some(exit));
                }
            }
        }
        for nodes in &by_area {
            for (&a, &b) in nodes.iter().flat_map(|a| nodes.iter().map(move |b| (a, b))) {
                if a != b && graph[a].1.distance(graph[b].1) < 2.5 * CELL_M {
                    graph.add_edge(a, b, None);
                }
            }
        }
        Self { graph, by_area }
    }

    fn nearest(&self, place: Place) -> NodeIndex {
        let apart_m = |node: &&NodeIndex| self.graph[**node].1.distance(place.feet.truncate()).to_bits();
        *self.by_area[place.area.index()].iter().min_by_key(apart_m).unwrap()
    }

    /// A*, with each step priced by a sample every 8 cm or so.
    fn min_cost_m(&self, penalty: &Penalty, [from, to]: [NodeIndex; 2]) -> f64 {
        let (graph, mut open) = (&self.graph, BinaryHeap::from([Reverse((0, 0, from))]));
        let (mut best_m, mut penalties) = (vec![f64::INFINITY; graph.node_count()], vec![None; graph.node_count()]);
        let mut penalty_at =
            |node: NodeIndex| *penalties[node.index()].get_or_insert_with(|| penalty.at(graph[node].0, graph[node].1));
        loop {
            let Reverse((_, cost_bits, node)) = open.pop().unwrap();
            let (cost_m, (area, here)) = (f64::from_bits(cost_bits), graph[node]);
            if node == to {
                return cost_m;
            }
            if cost_m > best_m[node.index()] {
                continue;
            }
            for edge in graph.edges(node) {
                let (next, there) = (edge.target(), graph[edge.target()].1);
                let (apart_m, ends) = (here.distance(there), [penalty_at(node), penalty_at(next)]);
                let step_m = match *edge.weight() {
                    Some(id) => penalty.through(penalty.nav.gateway(id), here),
                    // Sampling is slow, and seldom finds a step cheaper than its cheaper end.
                    None if cost_m + apart_m * ends[0].min(ends[1]) >= best_m[next.index()] - 1e-6 => continue,
                    None => {
                        let parts = (apart_m / 0.09).ceil();
                        let within =
                            (1..parts as u32).map(|part| penalty.at(area, here.lerp(there, f64::from(part) / parts)));
                        apart_m * (ends[0].midpoint(ends[1]) + within.sum::<f64>()) / parts
                    }
                };
                if cost_m + step_m < best_m[next.index()] {
                    best_m[next.index()] = cost_m + step_m;
                    let estimate_m = cost_m + step_m + there.distance(graph[to].1);
                    open.push(Reverse((estimate_m.to_bits(), (cost_m + step_m).to_bits(), next)));
                }
            }
        }
    }
}

#[test]
fn optimal_costs_within_a_few_percent_of_an_exhaustive_search() {
    let stage = harbour();
    let (oracle, ground) = (Oracle::new(&stage.nav), Sampler::new(&stage.nav, stage.nav.largest_component()));
    let ratio = |case: u64| {
        let placed = Placement::draw(&stage, &ground, 3, &mut random::stream(1, "oracle", [case, 0])).unwrap();
        let threats: Vec<Threat> = placed.enemies.iter().map(|place| enemy(place.feet, "rifle")).collect();
        let ends = [placed.start, placed.goal].map(|place| oracle.nearest(place));
        let [start, goal] = ends.map(|node| stage.nav.place(oracle.graph[node].0, oracle.graph[node].1));
        let quest = Quest::new(&Risk::new(&stage, &threats, weighted(10.0)), start, goal).unwrap();
        let penalty = quest.penalty(10.0);
        let route = quest.path(&penalty).map_or(quest.shortest.clone(), |stops| quest.along(&penalty, &stops));
        penalty.of_route_sampled(&route, 0.05) / oracle.min_cost_m(&penalty, ends)
    };
    let mut ratios: Vec<f64> = (0..100).into_par_iter().map(ratio).collect();
    ratios.sort_by(f64::total_cmp);
    let mean = ratios.iter().sum::<f64>() / 100.0;
    println!(
        "cost over the oracle's: mean {mean:.4}, median {:.4}, least {:.4}, worst {:.4}",
        ratios[50], ratios[0], ratios[99]
    );
    // A few cases cost far more, so the mean of a hundred is a loose measure.
    assert!((0.97..1.05).contains(&mean) && ratios[50] < 1.02 && ratios[90] < 1.08, "{ratios:.3?}");
}

/// A 40 m yard with a block in it. The short way from (2, 10) to (38, 10) is by the south lane, the long by the north.
fn two_lanes() -> Sketch {
    Sketch::room(40.0).with([4.0, 4.0, 0.0], [36.0, 36.0, 8.0])
}

fn goes_north(risk: &Risk) -> bool {
    plan(Planner::Optimal, risk, at(2.0, 10.0, 0.0), at(38.0, 10.0, 0.0)).points().any(|point| point.y > 36.0)
}

#[test]
fn the_weight_decides_between_a_short_exposed_lane_and_a_long_hidden_one() {
    let (stage, threats) = (two_lanes().stage(), [enemy(at(20.0, 1.0, 0.0), "rifle")]);
    let choices = [0.0, 0.05, 10.0].map(|weight| goes_north(&Risk::new(&stage, &threats, weighted(weight))));
    assert_eq!(choices, [false, false, true]);
}

#[test]
fn smoke_opens_a_lane_and_a_patrol_or_an_uncertain_enemy_closes_one() {
    let (stage, threats) = (two_lanes().stage(), [enemy(at(20.0, 1.0, 0.0), "rifle")]);
    let smoke = Situation { smoke: vec![Cloud { centre: at(20.0, 1.0, 0.5), radius_m: 6.0 }], ..Situation::default() };
    assert!(!goes_north(&Risk::new(&stage, &threats, weighted(10.0)).in_situation(&smoke)));

    let ([west, east], rifle) = ([10.0, 30.0].map(|x| stage.snap(at(x, 1.0, 0.0)).unwrap()), &threats[0].weapon);
    for roamer in [
        Roamer::patrolling(&stage, &[west, east], rifle.clone()).unwrap(),
        Roamer::around(&stage, west, 4.0, rifle.clone()),
    ] {
        assert!(roamer.places.iter().all(|(feet, _)| feet.y < 4.0 && (6.0..=30.0).contains(&feet.x)));
        let situation = Situation { roamers: vec![roamer], ..Situation::default() };
        assert!(goes_north(&Risk::new(&stage, &[], weighted(10.0)).in_situation(&situation)));
    }
}

#[test]
fn it_crouches_behind_low_cover_and_only_there() {
    // A wall 1.3 m high hides the middle of a lane from a rifleman; high walls hide both its ends.
    let walls = [
        ([0.0, 3.0, 0.0], [12.0, 3.3, 4.0]),
        ([12.0, 3.0, 0.0], [28.0, 3.3, 1.3]),
        ([28.0, 3.0, 0.0], [40.0, 3.3, 4.0]),
    ];
    let stage = walls.into_iter().fold(Sketch::room(40.0), |sketch, (min, max)| sketch.with(min, max)).stage();
    let threats = [enemy(at(20.0, 14.0, 0.0), "rifle")];
    let risk = Risk::new(&stage, &threats, weighted(10.0));
    let [upright, wary] = [Planner::Shortest, Planner::Optimal]
        .map(|planner| plan(planner, &risk, at(2.0, 2.0, 0.0), at(38.0, 2.0, 0.0)));
    let crouched: Vec<_> = wary.legs().filter(|leg| leg.crouches).collect();
    assert!(crouched.iter().all(|leg| leg.from.x > 10.0 && leg.to.x < 30.0), "{wary:?}");
    assert!(crouched.iter().map(|leg| leg.from.distance(leg.to)).sum::<f64>() > 15.0, "{wary:?}");
    assert_eq!(wary.postures().last(), Some(Posture::Stand));
    let [upright, wary] = [upright, wary].map(|route| risk.forecast(&route).hit_probability);
    assert!(upright > 0.03 && wary < 0.005, "{upright} against {wary}");
}

#[test]
fn the_frontier_trades_time_for_risk_and_a_budget_is_kept() {
    let stage = harbour();
    let [start, goal, post] = ["quay", "chapel", "square"].map(|name| stage.place(name, "test").unwrap());
    let threats = [enemy(post.feet, "rifle")];
    let risk = Risk::new(&stage, &threats, weighted(10.0));
    let frontier = risk.frontier(start, goal);
    assert!(frontier.len() >= 2);
    for (quicker, safer) in frontier.iter().zip(&frontier[1..]).map(|(a, b)| (a.forecast, b.forecast)) {
        assert!(quicker.time_s <= safer.time_s && quicker.hit_probability > safer.hit_probability);
    }
    for known in &frontier {
        let replanned = Planner::Optimal.plan(
            &Risk::new(&stage, &threats, RiskSettings { refinements: 0, ..weighted(known.risk_vs_time) }),
            start,
            goal,
        );
        assert_eq!(replanned.as_ref(), Some(&known.route));
        let safest = risk.safest(start, goal, |tried| tried.forecast.time_s <= known.forecast.time_s).unwrap().forecast;
        assert!(
            safest.time_s <= known.forecast.time_s && safest.hit_probability < known.forecast.hit_probability + 0.03
        );
    }
}

#[test]
fn it_waits_in_cover_until_an_enemy_has_lost_track() {
    // A lane passes three gaps, each too short to be shot in unless the enemy is still alert from the one before.
    let walls = [(0.0, 14.0), (16.5, 18.5), (21.0, 23.0), (25.5, 40.0)]
        .map(|(west, east)| ([west, 1.0, 0.0], [east, 1.2, 8.0]));
    let sketch = walls.into_iter().fold(Sketch::room(40.0), |sketch, (min, max)| sketch.with(min, max));
    let (stage, threats) = (sketch.stage(), [enemy(at(20.0, 12.0, 0.0), "smg")]);
    let [hasty, patient] = [0, 400].map(|refinements| {
        let risk = Risk::new(&stage, &threats, RiskSettings { refinements, ..weighted(30.0) });
        let route = plan(Planner::Optimal, &risk, at(2.0, 0.5, 0.0), at(38.0, 0.5, 0.0));
        (route.pauses_s().sum::<f64>(), risk.forecast(&route).hit_probability)
    });
    assert!(hasty.0 == 0.0 && patient.0 > 0.0 && patient.1 < hasty.1 / 2.0, "{hasty:?} against {patient:?}");
}

#[test]
fn it_does_not_go_far_round_a_glimpse_that_is_too_short_to_be_noticed() {
    // The south lane passes a slit, behind which an enemy is walled in.
    let blocks = [([4.0, 4.0], [19.5, 36.0]), ([20.5, 4.0], [36.0, 36.0]), ([19.5, 12.0], [20.5, 36.0])];
    let stage =
        blocks.into_iter().fold(Sketch::room(40.0), |it, ([a, b], [c, d])| it.with([a, b, 0.0], [c, d, 8.0])).stage();
    let threats = [enemy(at(20.0, 10.0, 0.0), "rifle")];
    let choices = [0, 400]
        .map(|refinements| goes_north(&Risk::new(&stage, &threats, RiskSettings { refinements, ..weighted(30.0) })));
    assert_eq!(choices, [true, false]);
}
