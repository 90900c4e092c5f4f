//! The formats beside Quake's text, damage to all of them, and generated cities.

use std::io::Write;
use std::sync::Arc;

use defilade_nav::math::square;
use proptest::prelude::*;

use crate::planning::{MapSource, Stage};
use crate::testing::{Sketch, at, seeded, special_ways};

#[test]
fn props_past_the_limit_are_warned_of() {
    let warnings = |count| {
        let place = |index: u32| at(f64::from(index % 32 + 1), f64::from(index / 32 + 1), 0.0);
        let sketch = (0..count).fold(Sketch::room(34.0), |sketch, index| sketch.placing("prop_crate", place(index)));
        sketch.stage().level.warnings.join("\n")
    };
    assert_eq!(warnings(1000), "");
    assert!(warnings(1001).contains("this prop and any after it are left out; the limit is 1000"));
}

const GRID: &str = "type octile\nheight 3\nwidth 5\nmap\n..@..\n..T..\n.....\n";

fn load(bytes: impl Into<Vec<u8>>) -> defilade_formats::Result<Stage> {
    Stage::load(&MapSource::from_bytes("test", bytes.into()))
}

/// A room with a hump across it: a parabola 1 m high from x = 4 to 12.
fn with_patch() -> String {
    let row = |y: u32| format!("( ( 128 {y} 0 0 0 ) ( 256 {y} 64 0 0 ) ( 384 {y} 0 0 0 ) )\n");
    Sketch::room(16.0)
        .with_brush(format!(
            "{{\npatchDef2\n{{\nbase/hump\n( 3 3 0 0 0 )\n(\n{})\n}}\n}}\n",
            [0, 256, 512].map(row).concat()
        ))
        .text()
}

/// A floor of 10 × 10 m, a clip brush on it, and a brush that the flags make nothing of.
fn compiled() -> Vec<u8> {
    let words = |values: &[i32]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>();
    let shader = |name: &str, contents: i32| [format!("{name:\0<64}").into_bytes(), words(&[0, contents])].concat();
    let boxes: [[f32; 6]; 3] = [
        [0.0, 0.0, -32.0, 320.0, 320.0, 0.0],
        [128.0, 0.0, 0.0, 160.0, 256.0, 256.0],
        [0.0, 256.0, 0.0, 320.0, 320.0, 256.0],
    ];
    let plane = |sides: [f32; 6], side: usize| {
        let sign = if side < 3 { -1.0 } else { 1.0 };
        [0, 1, 2]
            .map(|axis| if axis == side % 3 { sign } else { 0.0 })
            .into_iter()
            .chain([sign * sides[side]])
            .flat_map(f32::to_le_bytes)
    };
    let mut lumps = vec![Vec::new(); 17];
    lumps[0] = b"{\n\"classname\" \"worldspawn\"\n}\n\0".to_vec();
    lumps[1] =
        [shader("textures/base/floor", 1), shader("textures/base/unseen", 0x1_0000), shader("textures/base/mist", 0)]
            .concat();
    lumps[2] = boxes.iter().flat_map(|&sides| (0..6).flat_map(move |side| plane(sides, side))).collect();
    lumps[7] = words(&[0, 0, 0, 0, 0, 0, 0, 0, 0, 3]);
    lumps[8] = (0..3).flat_map(|brush| words(&[6 * brush, 6, brush])).collect();
    lumps[9] = (0..18).flat_map(|side| words(&[side, side / 6])).collect();
    let (mut header, mut offset) = ([&b"IBSP"[..], &words(&[46])].concat(), 8 + 17 * 8);
    for lump in &lumps {
        header.extend(words(&[offset, lump.len() as i32]));
        offset += lump.len() as i32;
    }
    [header, lumps.concat()].concat()
}

fn archive() -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for name in ["maps/One.bsp", "maps/two.bsp"] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(&compiled()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn length_m(stage: &Stage, from: [f64; 3], to: [f64; 3]) -> f64 {
    stage.nav.shortest_route(stage.snap(from.into()).unwrap(), stage.snap(to.into()).unwrap()).unwrap().length_m()
}

#[test]
fn a_grids_cells_are_metres_and_its_blocks_are_no_floor() {
    let stage = load(GRID).unwrap();
    assert!((length_m(&stage, [0.5, 0.5, 0.0], [4.5, 0.5, 0.0]) - (2.0 * libm::hypot(1.2, 1.8) + 1.6)).abs() < 0.1);
    assert!(stage.snap(at(2.5, 1.0, 9.0)).is_none() && !stage.has_line_of_sight(at(0.5, 0.5, 8.9), at(4.5, 0.5, 8.9)));
    assert_eq!(
        load(GRID.replace("..T..", "..T.")).unwrap_err().to_string(),
        "test:6: the row has 4 cells, but the width is 5"
    );
}

#[test]
fn a_patch_is_solid_and_follows_its_curve() {
    let stage = Arc::new(load(with_patch()).unwrap());
    for x in [5.0, 6.5, 8.0, 11.0] {
        let height_m = 1.0 - square((x - 8.0) / 4.0_f64);
        let [above, through] =
            [0.08, -0.08].map(|off_m| stage.has_line_of_sight(at(x, 5.0, 3.0), at(x, 5.0, height_m + off_m)));
        assert!(above && !through, "at {x}");
    }
    assert_eq!(crate::map_validation::walk(&stage, 50, 1, || {}).arrived, 50);
}

#[test]
fn a_compiled_level_is_solid_as_its_flags_say_alone_or_in_an_archive() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("pack.pk3").display().to_string();
    std::fs::write(&path, archive()).unwrap();
    for stage in [load(compiled()).unwrap(), Stage::load(&MapSource::open(format!("{path}:one")).unwrap()).unwrap()] {
        assert!((length_m(&stage, [1.0, 1.0, 0.0], [8.0, 1.0, 0.0]) - (2.0 * libm::hypot(2.7, 7.3) + 1.6)).abs() < 0.1);
        assert!(stage.has_line_of_sight(at(1.0, 1.0, 1.0), at(8.0, 9.0, 1.0)));
    }
    assert!(MapSource::open(&path).unwrap_err().to_string().ends_with("holds 2 levels: One, two"));
}

#[test]
fn a_cut_or_changed_file_of_any_format_gives_a_stage_or_an_error() {
    let (folder, ways) = (tempfile::tempdir().unwrap(), special_ways());
    let exported = [2, 7, 9].map(|index| ways[index].1.stage().to_area_map().unwrap());
    let others = [
        GRID.into(),
        with_patch().into_bytes(),
        compiled(),
        archive(),
        include_bytes!("../../maps/courtyard.xml").to_vec(),
    ];
    let files: Vec<Vec<u8>> =
        ways.iter().map(|(_, sketch, _)| sketch.text().into_bytes()).chain(exported).chain(others).collect();
    let byte = prop_oneof![any::<u8>(), prop::sample::select(b"0123456789-. ".to_vec())];
    proptest!(seeded(1500), |(mut bytes in prop::sample::select(files), changes in prop::collection::vec((any::<prop::sample::Index>(), byte), 1..3), cut in prop::option::weighted(0.2, any::<prop::sample::Index>()))| {
        changes.into_iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = byte);
        bytes.truncate(cut.map_or(usize::MAX, |at| at.index(bytes.len())));
        let path = folder.path().join("damaged").display().to_string();
        std::fs::write(&path, &bytes).unwrap();
        match MapSource::open(if bytes.starts_with(b"PK") { format!("{path}:two") } else { path.clone() }).and_then(|source| Stage::load(&source)) {
            Ok(stage) => prop_assert_eq!(crate::map_validation::walk(&Arc::new(stage), 1, 1, || {}).trips, 1),
            Err(error) => prop_assert!(error.to_string().starts_with(&path), "{}", error),
        }
    });
}
