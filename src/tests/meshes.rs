//! Levels that are triangle meshes.

use std::fmt::Write;
use std::sync::Arc;

use defilade_formats::mesh::Up;
use defilade_nav::collision::Mask;
use defilade_nav::level::{Substance, TriangleMesh};
use defilade_nav::mesh::Sampler;
use defilade_nav::random;
use glam::DVec3;

use crate::planning::{MapSource, Stage};
use crate::testing::{assert_walkable, at, harbour, length_m, seed};

fn load(name: &str, text: impl Into<Vec<u8>>) -> defilade_formats::Result<Arc<Stage>> {
    Stage::load(&MapSource::from_bytes(name, text.into())).map(Arc::new)
}

/// Ground of `count` by `count` squares over 16 m, as OBJ with Y up.
fn terrain(count: usize, height_m: impl Fn(f64, f64) -> f64) -> String {
    let (mut text, side) = (String::new(), count + 1);
    for (x, y) in
        (0..side * side).map(|it| ((it % side * 16) as f64 / count as f64, (it / side * 16) as f64 / count as f64))
    {
        writeln!(text, "v {x} {} {}", height_m(x, y), -y).unwrap();
    }
    for first in (0..count * count).map(|it| it / count * side + it % count + 1) {
        writeln!(text, "f {first} {} {} {}", first + 1, first + side + 1, first + side).unwrap();
    }
    text
}

/// Each seed is a floor of 10 by 10 m, and a glass wall with no thickness from (5, 0) to (5, 7).
#[test]
fn each_format_gives_the_same_yard_with_its_materials_and_points() {
    for name in ["yard.obj", "yard.gltf", "yard.glb"] {
        let stage = Arc::new(Stage::load(&seed(name)).unwrap());
        let (west, east) = (at(1.0, 1.0, 0.0), at(9.0, 1.0, 0.0));
        let expected_m = 2.0 * west.distance(at(4.7, 7.3, 0.0)) + 0.6;
        for found_m in [length_m(&stage, west, east), length_m(&stage, east, west)] {
            assert!((found_m.unwrap() - expected_m).abs() < 0.15, "{name}: {found_m:?}");
        }
        let [from, to] = [west, east].map(|end| end + DVec3::Z);
        assert!(stage.has_line_of_sight(from, to) && !stage.level.space.is_clear(from, to, Mask::BULLET), "{name}");
        assert_eq!(Vec::from_iter(stage.spawns().map(|(_, place)| place.feet.round())), [at(2.0, 3.0, 0.0)], "{name}");
        assert_eq!(stage.place("point_well", "test").unwrap().feet.round(), at(8.0, 8.0, 0.0), "{name}");
        assert_walkable(&stage, 10);
    }
}

#[test]
fn our_own_export_loads_back_with_the_same_routes() {
    let brushes = harbour();
    let mesh = load("harbour.obj", defilade_formats::obj::obj(&brushes.level)).unwrap();
    let (sampler, mut rng) = (Sampler::new(&brushes.nav, brushes.nav.ground()), random::stream(1, "test", [0, 0]));
    let is_alike = |_: &u32| {
        let [from, to] = [0, 1].map(|_| sampler.draw(&mut rng).feet);
        length_m(&mesh, from, to).zip(length_m(&brushes, from, to)).is_some_and(|(a, b)| (a / b - 1.0).abs() < 0.01)
    };
    // The export has no ladders, and no textures that keep routes off roofs.
    assert!((0..60).filter(is_alike).count() >= 50);
    assert!(mesh.level.space.brushes().iter().all(|brush| !brush.is_sheet()));
}

#[test]
fn tessellation_changes_neither_the_ground_nor_much_the_work() {
    let hills = |x: f64, y: f64| 0.8 * libm::sin(x / 2.5) * libm::cos(y / 3.0);
    let flat = load("flat.obj", terrain(40, |_, _| 0.0)).unwrap();
    assert!(flat.level.space.brushes().len() <= 4 && (flat.nav.ground_m2() - 16.604 * 16.604).abs() < 0.01);
    let [coarse, fine] = [40, 160].map(|count| load("hills.obj", terrain(count, hills)).unwrap());
    assert!(fine.level.space.brushes().len() < 4 * coarse.level.space.brushes().len());
    for stage in [coarse, fine] {
        // The rim is 66 m long, and may move by a few centimetres.
        assert!((stage.nav.ground_m2() - 16.604 * 16.604).abs() < 3.0, "{}", stage.nav.ground_m2());
        for (x, y) in (0..225).map(|it| (f64::from(it % 15) + 0.7, f64::from(it / 15) + 0.6)) {
            let hit = stage.level.space.first_hit(at(x, y, 5.0), at(x, y, -5.0), Mask::BODY).unwrap();
            assert!((5.0 - 10.0 * hit.enter - hills(x, y)).abs() < 0.05, "{x} {y}");
        }
        assert_walkable(&stage, 10);
    }
}

#[test]
fn a_concave_face_covers_only_itself_and_the_up_axis_and_scale_are_heeded() {
    let corners = [(8, 2), (2, 2), (2, 8), (0, 8), (0, 0), (8, 0)].map(|(x, y)| format!("v {} {} 0\n", 4 * x, 4 * y));
    let source = MapSource::from_bytes("ell.obj", (corners.concat() + "f 1 2 3 4 5 6\nf 1 1 2\nl 1 2\n").into_bytes());
    let stage = Stage::load(&source.clone().with_axes(Some(4.0), Some(Up::Z)).unwrap()).unwrap();
    assert!(stage.snap(at(7.0, 1.0, 0.0)).is_some() && stage.snap(at(4.5, 4.5, 0.0)).is_none());
    assert!(MapSource::open("harbour").unwrap().with_up(Up::Z).is_err());
}

/// The yard's OBJ file with some of its text replaced.
fn yard_with(old: &str, new: &str) -> Arc<Stage> {
    let text = include_str!("../../fuzz/seeds/yard.obj");
    assert!(text.contains(old));
    load("yard.obj", text.replace(old, new)).unwrap()
}

#[test]
fn ordinary_names_and_the_habits_of_exporters_leave_the_yard_as_it_is() {
    let across_m = |stage: &Stage| (length_m(stage, at(1.0, 1.0, 0.0), at(9.0, 1.0, 0.0)), stage.spawns().count());
    let expected = across_m(&yard_with("o wall", "o wall"));
    for (old, new) in [
        ("o wall", "o Spawn_Room_Wall"),
        ("o wall", "o Item_Shop"),
        ("o Spawn.001", "o team_spawn.001_Cube.004"),
        ("o point_well", "usemtl red\nf -3 -2 -1\no point_well"),
        ("Glass.001", "Foggy_Stone"),
        ("usemtl lawn", "usemtl Sky_Bridge"),
        ("usemtl lawn", "usemtl"),
        ("vt 1 1", "vt 0.5\nvn -1.#IND00 0 0"),
        ("f -4 -3 -2 -1", "f -4 -3 \\\n -2 -1 # the wall"),
    ] {
        assert_eq!(across_m(&yard_with(old, new)), expected, "{new}");
    }
    assert_eq!(across_m(&yard_with("Glass.001", "Trigger.002")), (Some(8.0), 1));
}

#[test]
fn a_sheet_of_water_ends_at_the_floor_beneath_it() {
    let sheet = |y: f64| format!("v 0 {y} 0\nv 9 {y} 0\nv 9 {y} -9\nv 0 {y} -9\nf -4 -3 -2 -1\n");
    let stage = load("pool.obj", format!("{}{}usemtl Water.001\n{}", sheet(0.0), sheet(3.0), sheet(3.5))).unwrap();
    let is_wet = |z: f64| !stage.level.space.is_clear(at(4.0, 4.0, z), at(4.0, 4.0, z), Mask::WATER);
    assert_eq!([2.9, 3.1, 3.6].map(is_wet), [false, true, false]);
}

#[test]
fn an_agent_lower_than_its_step_does_not_step_through_a_ceiling() {
    let sheet = |y: f64, x: f64| format!("v 0 {y} 0\nv {x} {y} 0\nv {x} {y} -9\nv 0 {y} -9\nf -4 -3 -2 -1\n");
    for (upper_m, is_reached) in [(20.0, false), (12.0, true)] {
        let source = MapSource::from_bytes("shelf.obj", (sheet(0.0, 20.0) + &sheet(0.5, upper_m)).into_bytes());
        let stage = Stage::load_for(&source, defilade_nav::agent::AgentProfile::HUMAN.with_height_m(0.4)).unwrap();
        let (under, over) = (at(2.0, 4.0, 0.0), at(3.0, 4.0, 0.5));
        assert!(length_m(&stage, under, over).is_none_or(|it| is_reached && it > 19.0), "{upper_m}");
        assert_eq!(length_m(&stage, over, under).map(|it| it > 19.0), is_reached.then_some(true), "{upper_m}");
    }
}

#[test]
fn triangles_in_memory_may_be_unsound() {
    let mut mesh = TriangleMesh::new(
        vec![DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::NAN],
        [[0, 1, 2], [0, 1, 3], [0, 1, 9], [1, 1, 2]],
    );
    mesh.triangles.push(([0, 2, 1], 7));
    assert!(matches!(&mesh.brushes(5)[..], [(_, info)] if (info.line, info.substance) == (5, Substance::Masonry)));
}

#[test]
fn a_bad_or_unsupported_mesh_is_named_as_such() {
    let gltf = include_str!("../../fuzz/seeds/yard.gltf");
    for (name, text, told) in [
        ("a.obj", "v 0 0 0\n\nv 1 zero 0\n".to_owned(), "a.obj:3: a vertex needs three numbers"),
        ("a.obj", "v 0 0 0\nf 1 2 3\n".to_owned(), "a vertex that the file does not have"),
        ("a.obj", "v 0 0 0\nvt 0 0\nf 1/1 1/1 1/-10\n".to_owned(), "a.obj:3: this face refers by -10 to a vertex"),
        ("a.obj", format!("v 0 0 0\nf 1 1 {}\n", i64::MAX), "a.obj:2: this face refers by"),
        ("a.obj", "# nothing\n".to_owned(), "no triangles"),
        ("a.obj", "v 0 0 0\nv 9000 0 0\nv 0 0 -1\nf 1 2 3\n".to_owned(), "units per metre"),
        ("a.obj", "v 0 0 0\nv 5 0 0\nv 0 0 5\nf 1 2 3\n".to_owned(), "face upwards"),
        (
            "a.gltf",
            gltf.replacen('{', r#"{"extensionsRequired": ["KHR_draco_mesh_compression"],"#, 1),
            "`KHR_draco_mesh_compression` is not supported",
        ),
        ("a.gltf", gltf.replacen("data:application/octet-stream;base64,", "gone.bin#", 1), "is missing"),
        ("a.gltf", gltf[..gltf.len() / 2].to_owned(), "this is not glTF"),
    ] {
        let error = load(name, text).unwrap_err();
        assert!(format!("{error}; {}", error.told()).contains(told), "{error}; {}", error.told());
    }
}

#[test]
fn a_mesh_takes_its_materials_and_images_along_and_no_other_file() {
    let folder = tempfile::tempdir().unwrap();
    let obj = format!("mtllib my yard.mtl\nmtllib secret.txt\nusemtl lawn\n{}", terrain(1, |_, _| 0.0));
    let mtl = "newmtl lawn\r\nKd 0.1 0.8 0.1\r\nmap_Kd -s 2 2 2 lawn.png\r\n";
    for (name, content) in
        [("yard.obj", &*obj), ("my yard.mtl", mtl), ("lawn.png", "pixels"), ("secret.txt", "hidden"), ("a.fbx", "")]
    {
        std::fs::write(folder.path().join(name), content).unwrap();
    }
    let bytes = MapSource::open(folder.path().join("yard.obj")).unwrap().bytes;
    assert!(
        MapSource::open(folder.path().join("a.fbx")).unwrap_err().to_string().contains(".fbx files are not supported")
    );
    assert!(!String::from_utf8_lossy(&bytes).contains("hidden"));
    assert_eq!(
        load("in a recording", bytes.to_vec()).unwrap().model.as_ref().unwrap().looks[1].image.as_deref(),
        Some(&b"pixels"[..])
    );
}
