mod regions;

use defilade_nav::math::square;
use defilade_nav::path::Route;
use glam::DVec3;

use super::{PathCorridor, Planner, Risk, RiskSettings, Stage, Threat};
use crate::combat::Armoury;
use crate::testing::{Sketch, at, block};

pub(super) fn enemy(feet: DVec3, weapon: &str) -> Threat {
    Threat { feet, weapon: Armoury::built_in().get(weapon, "test").unwrap() }
}

pub(super) fn plan(planner: Planner, risk: &Risk, from: DVec3, to: DVec3) -> Route {
    planner.plan(risk, risk.stage.snap(from).unwrap(), risk.stage.snap(to).unwrap()).unwrap()
}

fn risk_at(stage: &Stage, threats: &[Threat], feet: DVec3) -> f64 {
    Risk::new(stage, threats, RiskSettings::default()).at(feet)
}

pub(super) fn weighted(risk_vs_time: f64) -> RiskSettings {
    RiskSettings { risk_vs_time, ..RiskSettings::default() }
}

#[test]
fn a_checkpoints_risk_is_a_quarter_of_the_static_chance() {
    let stage = Sketch::room(40.0).stage();
    // At 25 m a rifle's σ is 0.25 m. By the normal tables, for head, trunk, thighs and shins: sideways × up.
    let expected = 0.25 * (0.3401 * 0.0966 + 0.6827 * 0.7775 + 0.5991 * 0.1088 + 0.5035 * 0.0024);
    let (rifle, feet) = (enemy(at(5.0, 5.0, 0.0), "rifle"), at(30.0, 5.0, 0.0));
    assert!((risk_at(&stage, std::slice::from_ref(&rifle), feet) - expected).abs() < 1e-4);
    assert!((risk_at(&stage, &[rifle.clone(), rifle], feet) - (1.0 - square(1.0 - expected))).abs() < 1e-4);
}

#[test]
fn walls_hide_a_body_and_clip_brushes_do_not() {
    for (texture, is_hidden) in [("brick", true), ("clip", false)] {
        let stage = Sketch::room(20.0).with_brush(block([9.0, 0.0, 0.0], [10.0, 20.0, 3.0], texture)).stage();
        assert_eq!(risk_at(&stage, &[enemy(at(5.0, 5.0, 0.0), "rifle")], at(15.0, 5.0, 0.0)) == 0.0, is_hidden);
    }
}

#[test]
fn checkpoints_are_evenly_spaced_and_include_both_ends() {
    let (stage, threats) = (Sketch::room(20.0).stage(), [enemy(at(5.0, 19.0, 0.0), "smg")]);
    let risk = Risk::new(&stage, &threats, RiskSettings { checkpoint_m: 4.0, ..RiskSettings::default() });
    for (goal_x, expected) in [(11.0, vec![1.0, 5.0, 9.0, 11.0]), (9.0, vec![1.0, 5.0, 9.0]), (1.0, vec![1.0])] {
        let route = plan(Planner::Shortest, &risk, at(1.0, 2.0, 0.0), at(goal_x, 2.0, 0.0));
        let checkpoints = risk.checkpoints(&route);
        assert_eq!(checkpoints.iter().map(|checkpoint| checkpoint.at.x.round()).collect::<Vec<_>>(), expected);
        // The thesis's sum: hit here, having been missed at every checkpoint before.
        let (total, _) = checkpoints.iter().fold((0.0, 1.0), |(total, unhit), next| {
            (total + unhit * next.hit_probability, unhit * (1.0 - next.hit_probability))
        });
        assert!((risk.along(&route) - total).abs() < 1e-12);
    }
}

#[test]
fn risk_vs_time_decides_between_a_short_exposed_lane_and_a_long_hidden_one() {
    let (stage, threats) =
        (Sketch::room(30.0).with([4.0, 4.0, 0.0], [26.0, 26.0, 8.0]).stage(), [enemy(at(15.0, 1.0, 0.0), "rifle")]);
    for planner in [Planner::Area, Planner::Grid] {
        for (risk_vs_time, goes_round) in [(0.0, false), (0.1, false), (10.0, true)] {
            let risk = Risk::new(&stage, &threats, weighted(risk_vs_time));
            let route = plan(planner, &risk, at(2.0, 10.0, 0.0), at(28.0, 10.0, 0.0));
            assert_eq!(
                (route.points().any(|point| point.y > 26.0), risk.along(&route) == 0.0),
                (goes_round, goes_round),
                "{planner} at {risk_vs_time}"
            );
        }
    }
}

#[test]
fn the_grid_planner_keeps_to_the_hidden_part_of_an_area() {
    // A screen that bodies walk under hides a wedge of the room from an enemy high above.
    let stage = Sketch::room(8.0).with([0.0, 0.0, 2.0], [8.0, 3.0, 2.2]).stage();
    let threats = [enemy(at(4.0, 3.0, 6.0), "rifle")];
    let risk = Risk::new(&stage, &threats, RiskSettings::default());
    let [area, grid] = [Planner::Area, Planner::Grid]
        .map(|planner| risk.along(&plan(planner, &risk, at(0.5, 3.5, 0.0), at(7.5, 3.5, 0.0))));
    assert!(area > 0.85 && grid < 0.7, "{area} against {grid}");
}

#[test]
fn the_grid_planner_plans_an_area_only_on_entering_it() {
    let stage = Sketch::room(30.0).stage();
    let (calm, late) = (Risk::new(&stage, &[], RiskSettings::default()), [enemy(at(20.0, 15.0, 0.0), "smg")]);
    let mut corridor = PathCorridor::begin(
        Planner::Grid,
        &calm,
        stage.snap(at(1.0, 4.0, 0.0)).unwrap(),
        stage.snap(at(29.0, 4.0, 0.0)).unwrap(),
    )
    .unwrap();
    corridor.extend(&calm);
    assert!(!corridor.is_planned_to_goal() && corridor.route().end().feet.x == 8.0);
    let alarmed = Risk::new(&stage, &late, weighted(30.0));
    assert!(corridor.clone().finished(&alarmed).unwrap().points().any(|point| point.y < 3.0));
    assert!(corridor.finished(&calm).unwrap().points().all(|point| (point.y - 4.0).abs() < 0.6));
}
