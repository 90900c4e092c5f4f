//! Small levels and fixed seeds for tests.

use std::sync::Arc;

use glam::DVec3;
use proptest::test_runner::{Config, RngSeed};

use crate::planning::{MapSource, Stage};

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn harbour() -> Arc<Stage> {
    static LOADED: std::sync::LazyLock<Arc<Stage>> =
        std::sync::LazyLock::new(|| Arc::new(Stage::load(&MapSource::open("harbour").unwrap()).unwrap()));
    LOADED.clone()
}

/// A small city with doors, stairs and storeys.
pub fn town() -> Arc<Stage> {
    static LOADED: std::sync::LazyLock<Arc<Stage>> = std::sync::LazyLock::new(|| {
        let text = defilade_formats::town::generate(defilade_formats::town::Style::Metro, 90.0, 2);
        Arc::new(Stage::load(&MapSource::from_bytes("town", text.into_bytes())).unwrap())
    });
    LOADED.clone()
}

pub fn try_scenario(stage: &Arc<Stage>, text: &str) -> defilade_formats::Result<crate::scenario::Scenario> {
    let source =
        crate::scenario::ScenarioSource::from_text("test", text).with_map(MapSource::from_bytes("unread", Vec::new()));
    crate::scenario::Scenario::load_with(source, |_| Ok(stage.clone()))
}

pub fn scenario(stage: &Arc<Stage>, text: &str) -> crate::scenario::Scenario {
    try_scenario(stage, text).unwrap()
}

pub fn at(x: f64, y: f64, z: f64) -> DVec3 {
    DVec3::new(x, y, z)
}

pub fn units(point: DVec3) -> String {
    format!("{} {} {}", point.x * 32.0, point.y * 32.0, point.z * 32.0)
}

/// A brush over a counter-clockwise outline, with a top that may slope.
pub fn prism(outline: &[[f64; 2]], bottom_z: f64, top_z: impl Fn(f64, f64) -> f64, texture: &str) -> String {
    let low = |index: usize| DVec3::from((outline[index % outline.len()].into(), bottom_z));
    let high = |index: usize| low(index).with_z(top_z(outline[index][0], outline[index][1]));
    let sides = (0..outline.len()).map(|index| [low(index), low(index) + DVec3::Z, low(index + 1)]);
    let faces = [[high(0), high(2), high(1)], [low(0), low(1), low(2)]].into_iter().chain(sides);
    let lines: String = faces
        .map(|[a, b, c]| format!("( {} ) ( {} ) ( {} ) {texture} 0 0 0 1 1\n", units(a), units(b), units(c)))
        .collect();
    format!("{{\n{lines}}}\n")
}

pub fn block([x0, y0, z0]: [f64; 3], [x1, y1, z1]: [f64; 3], texture: &str) -> String {
    prism(&[[x0, y0], [x1, y0], [x1, y1], [x0, y1]], z0, |_, _| z1, texture)
}

pub fn entity(classname: &str, keys: &[(&str, &str)], brushes: &str) -> String {
    let keys: String = keys.iter().map(|(key, value)| format!("\"{key}\" \"{value}\"\n")).collect();
    format!("{{\n\"classname\" \"{classname}\"\n{keys}{brushes}}}\n")
}

/// A level in the making, in metres.
#[derive(Default, Clone, Debug)]
pub struct Sketch {
    brushes: String,
    entities: String,
}

impl Sketch {
    /// A square floor at height 0, walled 8 m high, with a spawn near its corner.
    pub fn room(size_m: f64) -> Self {
        Self::hall(size_m, 8.0)
    }

    /// The same with walls of any height.
    pub fn hall(size_m: f64, height_m: f64) -> Self {
        let far = size_m + 1.0;
        Self::default()
            .with([0.0, 0.0, -1.0], [size_m, size_m, 0.0])
            .with([-1.0, -1.0, -1.0], [0.0, far, height_m])
            .with([size_m, -1.0, -1.0], [far, far, height_m])
            .with([0.0, -1.0, -1.0], [size_m, 0.0, height_m])
            .with([0.0, size_m, -1.0], [size_m, far, height_m])
            .placing("info_player_start", at(0.5, 0.5, 0.75))
    }

    pub fn with(self, min: [f64; 3], max: [f64; 3]) -> Self {
        self.with_brush(block(min, max, "concrete"))
    }

    pub fn with_brush(self, brush: String) -> Self {
        Self { brushes: self.brushes + &brush, ..self }
    }

    pub fn with_entity(self, entity: String) -> Self {
        Self { entities: self.entities + &entity, ..self }
    }

    pub fn placing(self, classname: &str, origin: DVec3) -> Self {
        self.with_entity(entity(classname, &[("origin", &units(origin))], ""))
    }

    pub fn text(&self) -> String {
        entity("worldspawn", &[], &self.brushes) + &self.entities
    }

    pub fn stage(&self) -> Arc<Stage> {
        Arc::new(Stage::load(&MapSource::from_bytes("sketch.map", self.text().into_bytes())).unwrap())
    }
}

/// Whether no number in a value is NaN or infinite.
pub fn is_finite(value: &impl serde::Serialize) -> bool {
    use serde_value::Value;
    fn check(value: &Value) -> bool {
        match value {
            Value::F32(number) => number.is_finite(),
            Value::F64(number) => number.is_finite(),
            Value::Option(Some(inner)) | Value::Newtype(inner) => check(inner),
            Value::Seq(items) => items.iter().all(check),
            Value::Map(entries) => entries.values().all(check),
            _ => true,
        }
    }
    check(&serde_value::to_value(value).unwrap())
}

/// Two floors with one way between them of each kind, and the action that it takes. The way is from (2, 5, 0).
pub fn special_ways() -> Vec<(&'static str, Sketch, DVec3)> {
    let room = || Sketch::room(16.0);
    let (high, top) = (|| room().with([10.0, 0.0, 0.0], [16.0, 16.0, 5.0]), at(14.0, 5.0, 5.0));
    let wall = || room().with([8.0, 0.0, 0.0], [8.3, 4.3, 8.0]).with([8.0, 5.7, 0.0], [8.3, 16.0, 8.0]);
    let in_wall = |bottom_z, top_z| block([8.0, 4.3, bottom_z], [8.3, 5.7, top_z], "brick");
    let trigger = |class, at: &str| {
        entity(class, &[("target", "t")], &block([6.0, 4.0, 0.0], [7.0, 6.0, 0.3], "trigger"))
            + &entity("info_target", &[("targetname", "t"), ("origin", at)], "")
    };
    let (beyond, ladder) = (at(14.0, 5.0, 0.0), block([9.9, 4.6, 0.0], [10.0, 5.4, 5.0], "ladder"));
    vec![
        ("crouch", wall().with_brush(in_wall(1.2, 8.0)), beyond),
        ("jump", wall().with_brush(in_wall(0.0, 0.9)).with_brush(in_wall(2.1, 8.0)), beyond),
        (
            "door",
            wall().with_brush(in_wall(2.3, 8.0)).with_entity(entity(
                "func_door",
                &[("angle", "90"), ("speed", "30")],
                &in_wall(0.0, 2.3),
            )),
            beyond,
        ),
        ("leap", room().with_brush(block([8.0, 0.0, 0.0], [9.1, 16.0, 0.01], "*lava")), beyond),
        (
            "leap",
            room()
                .with([3.0, 0.0, 0.0], [4.0, 16.0, 1.0])
                .with([4.0, 0.0, 0.0], [7.0, 16.0, 2.0])
                .with([9.2, 0.0, 0.0], [16.0, 16.0, 2.0]),
            at(14.0, 5.0, 2.0),
        ),
        ("ladder", high().with_brush(ladder.clone()), top),
        ("ladder", high().with_entity(entity("func_ladder", &[], &ladder)), top),
        ("lift", high().with_entity(entity("func_plat", &[], &block([8.0, 4.0, 0.0], [10.0, 6.0, 5.0], "metal"))), top),
        ("teleport", high().with_entity(trigger("trigger_teleport", "384 160 184")), top),
        ("pad", high().with_entity(trigger("trigger_push", "304 160 224")), top),
        (
            "pad",
            room().with([8.0, 0.0, 0.0], [16.0, 16.0, 5.0]).with_entity(trigger("trigger_push", "208 160 240")),
            top,
        ),
    ]
}

/// The length of the shortest route between two points, if both are on the navmesh and a route joins them.
pub fn length_m(stage: &Stage, from: DVec3, to: DVec3) -> Option<f64> {
    stage.nav.shortest_route(stage.snap(from)?, stage.snap(to)?).map(|route| route.length_m())
}

/// Sends simulated bodies on some random trips, which must all arrive.
pub fn assert_walkable(stage: &Arc<Stage>, trips: u64) {
    let failed = crate::map_validation::walk(stage, trips, 1, || {}).failed;
    assert!(failed.is_empty(), "{failed:?}");
}

/// A file among the fuzzers' seeds.
pub fn seed(name: &str) -> MapSource {
    MapSource::open(format!("{}/fuzz/seeds/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}
