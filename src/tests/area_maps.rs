use std::sync::Arc;

use defilade_nav::level::Substance;
use defilade_nav::mesh::Sampler;
use defilade_nav::random;

use crate::planning::{MapSource, Planner, Risk, RiskSettings, Stage};
use crate::testing::{Sketch, block, special_ways};

const COURTYARD: &str = include_str!("../../maps/courtyard.xml");

fn load(bytes: impl Into<Vec<u8>>) -> defilade_formats::Result<Stage> {
    Stage::load(&MapSource::from_bytes("test.xml", bytes.into()))
}

#[test]
fn routes_are_the_same_after_a_round_trip() {
    let harbour = Arc::new(Stage::load(&MapSource::open("harbour").unwrap()).unwrap());
    for original in special_ways().into_iter().map(|(_, sketch, _)| sketch.stage()).chain([harbour]) {
        let copy = Arc::new(load(original.to_area_map().unwrap()).unwrap());
        assert_eq!((copy.warnings(), copy.level.movers.len()), (&[][..], original.level.movers.len()));
        let (ground, mut rng) = (Sampler::new(&original.nav, original.nav.ground()), random::stream(1, "test", [0, 0]));
        for planner in Planner::ALL.repeat(10) {
            let (from, to) = (ground.draw(&mut rng), ground.draw(&mut rng));
            let [first, second] =
                [&original, &copy].map(|stage| planner.plan(&Risk::new(stage, &[], RiskSettings::default()), from, to));
            assert_eq!(first.is_some(), second.is_some());
            assert!(
                first.zip(second).is_none_or(|(first, second)| (first.length_m() - second.length_m()).abs() < 1e-6)
            );
        }
        assert_eq!(crate::map_validation::walk(&copy, 20, 1, || {}).arrived, 20);
    }
}

#[test]
fn the_hand_written_map_is_walked_as_it_is_drawn() {
    let stage = Arc::new(load(COURTYARD).unwrap());
    assert_eq!(
        (stage.warnings(), stage.nav.area_ids().count(), crate::map_validation::walk(&stage, 100, 1, || {}).arrived),
        (&[][..], 5, 100)
    );
    let one_way = load(COURTYARD.replace(r#"<gateway from="lane" to="gate" action="walk"/>"#, "")).unwrap();
    let [stage_place, lane] = ["stage", "lane-end"].map(|name| one_way.place(name, "test").unwrap());
    assert!(
        one_way.nav.shortest_route(stage_place, lane).is_some()
            && one_way.nav.shortest_route(lane, stage_place).is_none()
    );
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (right, wrong, expected) in [
        (r#"to="platform""#, r#"to="platfrom""#, "test.xml:27: unknown area `platfrom`"),
        (r#"action="jump""#, r#"action="walk""#, "test.xml:27: the way between these areas is a `jump`"),
        (r#"max="20 16 0""#, r#"max="20 16""#, "test.xml:5: `max` is \"20 16\", but must be 3 numbers"),
        (r#"id="gate""#, r#"id="platform""#, "test.xml:22: `id` is that of an earlier element too"),
        ("</area-map>", "", "the file ends inside the <area-map> of line 4"),
    ] {
        let message = load(COURTYARD.replace(right, wrong)).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    assert!(load(COURTYARD.replace("3.31 9.69", "3 9.69")).unwrap().warnings()[0].starts_with("test.xml:22: at 3,"));
}

#[test]
fn every_substance_survives_a_round_trip() {
    let textures =
        ["brick", "wood", "glass", "glass_pane", "common/clip", "common/weapclip", "common/botclip", "*water", "*lava"];
    let mut sketch = Sketch::room(30.0);
    for (index, texture) in textures.into_iter().enumerate() {
        let x_m = 2.0 + 3.0 * index as f64;
        sketch = sketch.with_brush(block([x_m, 4.0, 0.0], [x_m + 1.0, 5.0, 2.5], texture));
    }
    let substances = |stage: &Stage| stage.level.brush_infos.iter().map(|info| info.substance).collect::<Vec<_>>();
    let original = sketch.stage();
    assert!(substances(&original).contains(&Substance::BotClip));
    assert_eq!(substances(&load(original.to_area_map().unwrap()).unwrap()), substances(&original));
}
