//! Compiled levels of Quake and Quake 2, and Doom 3's brushes.

use std::sync::Arc;

use defilade_nav::collision::Mask;
use defilade_nav::level::Substance;

use crate::planning::{MapSource, Stage};
use crate::testing::{assert_walkable, at, seed};

/// Each seed is a room from (0, 0, 0) to (8, 6, 3) m with a wooden floor, and water 0.5 m deep west of x = 2 m.
#[test]
fn each_compiled_format_gives_the_same_room() {
    let mut goldsrc = seed("quake.bsp").bytes.to_vec();
    goldsrc[0] = 30;
    let sources = ["quake.bsp", "bsp2.bsp", "quake-2.bsp"]
        .map(seed)
        .into_iter()
        .chain([MapSource::from_bytes("goldsrc", goldsrc)]);
    for source in sources {
        let (stage, name) = (Arc::new(Stage::load(&source).unwrap()), &source.name);
        let space = &stage.level.space;
        assert!((stage.nav.ground_m2() - 7.396 * 5.396).abs() < 0.01, "{name}: {}", stage.nav.ground_m2());
        let floor = space.first_hit(at(4.0, 3.0, 1.0), at(4.0, 3.0, -1.0), Mask::BODY).unwrap();
        assert_eq!((floor.enter, stage.level.brush_infos[floor.brush].substance), (0.5, Substance::Wood), "{name}");
        let is_wet = |x, z| !space.is_clear(at(x, 3.0, z), at(x, 3.0, z), Mask::WATER);
        assert_eq!([is_wet(1.0, 0.3), is_wet(1.0, 0.7), is_wet(3.0, 0.3)], [true, false, false], "{name}");
        assert_walkable(&stage, 4);
    }
}

#[test]
fn a_compiled_level_that_is_cut_short_or_of_another_game_is_named_as_such() {
    for name in ["quake.bsp", "bsp2.bsp", "quake-2.bsp"] {
        let bytes = seed(name).bytes;
        for length in (4..bytes.len()).step_by(13) {
            assert!(Stage::load(&MapSource::from_bytes(name, bytes[..length].to_vec())).is_err(), "{name} {length}");
        }
    }
    let error = Stage::load(&MapSource::from_bytes("a.bsp", &b"VBSP\x14\0\0\0"[..])).unwrap_err();
    assert!(error.to_string().contains("Source engine"), "{error}");
}

#[test]
fn a_brush_given_by_its_planes_lies_about_its_entitys_origin() {
    let planes = ["0 0 1 0", "0 0 -1 -32", "1 0 0 -64", "-1 0 0 -64", "0 2 0 -64", "0 -1 0 -32"];
    let faces: String =
        planes.map(|it| format!("( {it} ) ( ( 0.03 0 0 ) ( 0 0.03 0 ) ) \"textures/base/wood\" 0 0 0\n")).concat();
    let text = format!(
        "Version 2\n{{\n\"classname\" \"func_static\"\n\"origin\" \"320 0 32\"\n{{\nbrushDef3\n{{\n{faces}}}\n}}\n}}\n"
    );
    let level = Stage::load(&MapSource::from_bytes("doom.map", text.into_bytes())).unwrap().level;
    assert_eq!((level.space.bounds().min, level.space.bounds().max), (at(8.0, -1.0, 0.0), at(12.0, 1.0, 1.0)));
    assert_eq!(level.brush_infos[0].substance, Substance::Wood);
}
