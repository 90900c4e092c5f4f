use defilade_nav::mesh::Sampler;
use defilade_nav::quartz::GraphNodeKind;
use defilade_nav::random;
use glam::DVec3;

use crate::combat::Armoury;
use crate::planning::{Planner, Positions, Risk, RiskSettings, Stage, Tag, Threat, words};
use crate::testing::{Sketch, at, entity, harbour};

/// Four blocks with a crossroads between them, at (40, 40).
fn crossroads() -> Sketch {
    let blocks = [[0.0, 0.0], [0.0, 44.0], [44.0, 0.0], [44.0, 44.0]];
    let sketch =
        blocks.into_iter().fold(Sketch::default(), |it, [x, y]| it.with([x, y, 0.0], [x + 36.0, y + 36.0, 9.0]));
    sketch.with([0.0, 0.0, -1.0], [80.0, 80.0, 0.0]).placing("info_player_start", at(40.0, 5.0, 0.75))
}

fn tagged(stage: &Stage, tag: Tag) -> Vec<DVec3> {
    stage.tags().spots.iter().filter(|spot| spot.tag == tag).map(|spot| spot.place.feet).collect()
}

#[test]
fn a_crossroads_has_a_junction_and_four_corners_which_see_each_other_and_give_cover() {
    let stage = crossroads().stage();
    let (visibility_graph, middle) = (stage.visibility_graph(), at(40.0, 40.0, 0.0));
    let near = |kind| {
        (0..)
            .zip(&visibility_graph.points)
            .filter(move |(_, it)| it.kind == kind && it.place.feet.distance(middle) < 6.0)
    };
    assert_eq!((near(GraphNodeKind::Corner).count(), near(GraphNodeKind::Junction).count()), (4, 1));
    for (number, point) in near(GraphNodeKind::Corner) {
        let seen: Vec<_> = visibility_graph
            .edges(&stage.nav, number)
            .iter()
            .map(|&(other, _)| visibility_graph.point(other))
            .collect();
        assert!(
            seen.iter().all(|other| stage.has_line_of_sight(point.place.feet + DVec3::Z, other.place.feet + DVec3::Z))
        );
        assert!(seen.iter().filter(|other| other.kind == GraphNodeKind::Corner).count() >= 2);
        assert!(tagged(&stage, Tag::Cover).iter().any(|feet| feet.distance(point.place.feet) < 1.3));
    }
}

#[test]
fn entities_add_and_remove_tags_and_a_faulty_one_is_a_warning() {
    let ruling = |keys: &[(&str, &str)]| entity("info_tactical", &[&[("origin", "1280 1280 8")], keys].concat(), "");
    let rulings = [
        ruling(&[("tag", "cover"), ("remove", "1"), ("radius_m", "8")]),
        ruling(&[("tag", "Sniping")]),
        ruling(&[("tag", "enemy"), ("team", "blue"), ("radius_m", "0")]),
        ruling(&[("tag", "sniper")]),
    ];
    let stage = crossroads().with_entity(rulings.concat()).stage();
    let middle = at(40.0, 40.0, 0.0);
    assert!(tagged(&stage, Tag::Cover).iter().all(|feet| feet.distance(middle) > 8.0));
    assert!(tagged(&stage, Tag::Sniping).iter().any(|feet| feet.distance(middle) < 0.01));
    assert!(matches!(stage.warnings(), [only] if only.contains("`tag`")), "{:?}", stage.warnings());
    let region = stage.ground().quartz.base_region(stage.snap(middle).unwrap().area).index();
    let zone = |team, enemies: &[DVec3]| crate::planning::Tags::zones(&stage, team, &[middle], enemies)[region];
    assert_eq!(
        [zone("blue", &[]), zone("red", &[]), zone("red", &[middle])],
        [Tag::Enemy, Tag::Friendly, Tag::Enemy].map(Some)
    );
}

#[test]
fn a_query_gives_the_best_of_what_its_filters_keep() {
    let stage = Sketch::room(40.0).stage();
    let centre = stage.snap(at(20.0, 20.0, 0.0)).unwrap();
    let query = Positions::around(&stage.nav, centre, [5.0, 10.0], 200, &mut random::stream(1, "test", [0, 0]))
        .keep("in the west", |place| place.feet.x < 20.0)
        .score("north", 3.0, |place| place.feet.y / 40.0)
        .score("east", 1.0, |place| place.feet.x / 40.0);
    assert!(query.best().unwrap().0.feet.distance(at(20.0, 30.0, 0.0)) < 2.0);
    assert!(query.candidates.iter().all(|it| it.rejected_by.is_some() == (it.place.feet.x >= 20.0)));
}

#[test]
fn a_route_is_told_by_its_turns() {
    let stage = crossroads().stage();
    let [start, goal] = [at(43.0, 10.0, 0.0), at(74.0, 37.0, 0.0)].map(|feet| stage.snap(feet).unwrap());
    let told = words(&stage, &stage.nav.shortest_route(start, goal).unwrap());
    assert!(told.len() == 3 && told[0].starts_with("Start outdoors"), "{told:?}");
    assert!(told[1].contains(" m north from region") && told[1].contains("to the corner at 43.7,36.3"), "{told:?}");
    assert!(told[2].contains(" m east from region") && told[2].ends_with("74,37,0."), "{told:?}");
}

#[test]
fn rough_routes_that_heed_the_enemy_are_hit_much_less() {
    let (stage, mut rng) = (harbour(), random::stream(1, "test", [0, 0]));
    let (floor, weapon) =
        (Sampler::new(&stage.nav, stage.nav.largest_component()), Armoury::built_in().get("rifle", "").unwrap());
    let mut hits = [0.0; 2];
    for _ in 0..40 {
        let [start, goal, enemy] = [0; 3].map(|_| floor.draw(&mut rng));
        let threats = [Threat { feet: enemy.feet, weapon: weapon.clone() }];
        let risk = Risk::new(&stage, &threats, RiskSettings::default());
        for (hits, planner) in hits.iter_mut().zip([Planner::Shortest, Planner::Quartz]) {
            *hits += risk.forecast(&planner.plan(&risk, start, goal).unwrap()).hit_probability;
        }
    }
    assert!(hits[1] < 0.6 * hits[0], "{hits:?}");
}
