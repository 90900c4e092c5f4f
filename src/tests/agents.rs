//! Navmeshes for agents of other sizes and abilities, links of the user's own, and obstacles of any shape.

use std::sync::Arc;

use defilade_nav::agent::AgentProfile;
use defilade_nav::collision::{Brush, Mask};
use defilade_nav::mesh::{Action, BuildSettings, Hole, NavMesh, OffMeshLink};
use glam::DVec3;

use crate::planning::{MapSource, Stage};
use crate::testing::{Sketch, assert_walkable, at, length_m, prism};

const ENDS: [DVec3; 2] = [DVec3::new(3.0, 10.0, 0.0), DVec3::new(17.0, 10.0, 0.0)];

fn stage_for(sketch: &Sketch, agent: AgentProfile) -> Arc<Stage> {
    Stage::load_for(&MapSource::from_bytes("sketch.map", sketch.text().into_bytes()), agent).unwrap().into()
}

/// Whether a route crosses the room. Bodies of that agent's size must be able to walk wherever routes lead.
fn crosses(sketch: &Sketch, agent: AgentProfile) -> bool {
    let stage = stage_for(&sketch.clone().placing("info_player_start", ENDS[0] + DVec3::Z * 0.1), agent);
    assert_walkable(&stage, 12);
    length_m(&stage, ENDS[0], ENDS[1]).is_some()
}

#[test]
fn each_measure_of_an_agent_decides_on_either_side_of_its_limit() {
    let (room, cart) = (|| Sketch::room(20.0), AgentProfile::walker(0.3, 1.7));
    let doorway = room().with([9.0, 0.0, 0.0], [11.0, 9.5, 8.0]).with([9.0, 10.5, 0.0], [11.0, 20.0, 8.0]);
    let lintel = room().with([9.0, 0.0, 1.0], [11.0, 20.0, 8.0]);
    let ridge = |height_m| room().with([9.0, 0.0, 0.0], [11.0, 20.0, height_m]);
    let ramp = |[x0, x1]: [f64; 2]| {
        prism(&[[x0, 0.0], [x1, 0.0], [x1, 20.0], [x0, 20.0]], -0.5, |x, _| (4.0 - (x - 10.0).abs()) * 0.5, "stone")
    };
    let hill = room().with_brush(ramp([6.0, 10.0])).with_brush(ramp([10.0, 14.0]));
    type Vary = fn(AgentProfile, f64) -> AgentProfile;
    let cases: [(&Sketch, Vary, [f64; 2]); 7] = [
        (&doorway, |it, radius_m| AgentProfile { radius_m, ..it }, [0.45, 0.55]),
        (&lintel, AgentProfile::with_height_m, [0.95, 1.05]),
        (&lintel, |it, crouch_height_m| AgentProfile { crouch_height_m, ..it }, [0.95, 1.05]),
        (&ridge(0.3), |it, step_m| AgentProfile { step_m, ..it }, [0.35, 0.25]),
        (&ridge(2.0), |it, climb_m| AgentProfile { climb_m, drop_m: 3.0, ..it }, [2.1, 1.9]),
        (&ridge(2.0), |it, drop_m| AgentProfile { climb_m: 3.0, drop_m, ..it }, [2.1, 1.9]),
        (&hill, |it, slope_deg| AgentProfile { slope_deg, ..it }, [28.0, 25.0]),
    ];
    for (number, (sketch, vary, [enough, short])) in cases.into_iter().enumerate() {
        assert_eq!([enough, short].map(|value| crosses(sketch, vary(cart, value))), [true, false], "case {number}");
    }
}

#[test]
fn a_route_keeps_the_agents_radius_from_a_corner() {
    let sketch = Sketch::room(20.0).with([9.0, 0.0, 0.0], [11.0, 14.0, 8.0]);
    for radius_m in [0.1, 1.5] {
        let corner = at(9.0 - radius_m, 14.0 + radius_m, 0.0);
        let expected_m = 2.0 * (ENDS[0].distance(corner) + 1.0 + radius_m);
        let found_m = length_m(&stage_for(&sketch, AgentProfile::walker(radius_m, 1.0)), ENDS[0], ENDS[1]).unwrap();
        assert!((found_m - expected_m).abs() < 0.15, "{found_m} against {expected_m}");
    }
}

#[test]
fn an_agent_out_of_range_is_refused_by_its_field() {
    let source = MapSource::from_bytes("sketch.map", Sketch::room(5.0).text().into_bytes());
    let error = Stage::load_for(&source, AgentProfile { radius_m: f64::NAN, ..AgentProfile::HUMAN }).unwrap_err();
    assert!(error.to_string().contains("`radius_m`"), "{error}");
}

#[test]
fn a_link_of_ones_own_crosses_a_wall_one_way_or_both() {
    let level = &Sketch::room(20.0).with([9.0, 0.0, 0.0], [11.0, 20.0, 8.0]).stage().level;
    for is_two_way in [false, true] {
        let link =
            OffMeshLink { ends: [at(8.0, 10.0, 0.0), at(12.0, 10.0, 0.0)], is_two_way, extra_cost_m: 0.0, time_s: 2.0 };
        let nav = NavMesh::build_with(level, BuildSettings { links: vec![link], ..BuildSettings::default() }, &|_| {});
        let [west, east] = ENDS.map(|end| nav.snap(end).unwrap());
        let route = nav.shortest_route(west, east).unwrap();
        assert_eq!((Vec::from_iter(route.crossings()), route.length_m()), (vec![(Action::Link, link.ends[0])], 14.0));
        assert_eq!(nav.shortest_route(east, west).is_some(), is_two_way);
    }
}

#[test]
fn a_route_goes_round_an_obstacle_of_any_convex_shape() {
    let stage = Sketch::room(20.0).stage();
    let wedge = [at(8.0, 2.0, 0.0), at(12.0, 2.0, 0.0), at(10.0, 15.0, 0.0), at(10.0, 6.0, 3.0)];
    let mut ground = stage.ground().clone();
    ground.change([(0, Some(Hole::of(Brush::convex_hull(&wedge, Mask::SOLID).unwrap(), stage.nav.agent())))]);
    let [start, goal] = ENDS.map(|end| ground.nav.free_place(stage.snap(end).unwrap()).unwrap());
    let expected_m = 2.0 * ENDS[0].distance(at(9.69, 15.31, 0.0)) + 0.62;
    assert!((ground.nav.shortest_route(start, goal).unwrap().length_m() - expected_m).abs() < 0.15);
}
