use defilade_nav::collision::Mask;
use defilade_nav::level::{Level, Substance};
use glam::DVec3;
use proptest::prelude::*;

use crate::planning::MapSource;
use crate::testing::{Sketch, block, entity, seeded};

fn parse(text: &str) -> defilade_formats::Result<Level> {
    defilade_formats::quake::load("test.map", &defilade_formats::files::decode(text.as_bytes()), None)
}

fn one_block(texture: &str) -> String {
    entity("worldspawn", &[], &block([0.0, 1.0, 2.0], [3.0, 5.0, 7.0], texture))
}

#[test]
fn every_dialect_gives_the_same_brush() {
    let clean = one_block("brick");
    let tail = " brick 0 0 0 1 1";
    let saved = [
        clean.clone(),
        clean.replace(tail, " brick [ 1 0 0 0 ] [ 0 -1 4e-19 0 ] 0 1 1"),
        clean.replace(tail, " e1u1/brick 0 7,5 1.#QNAN 1 1 1 0 0 // a { comment"),
        clean.replace(tail, " \"old brick\" 0 0 0 1 1").replace(' ', "\t").replace('\n', "\r\n"),
        clean
            .replace(tail, " ( ( 1 0 0 ) ( 0 1 0 ) ) base/brick 0 0 0")
            .replace("{\n(", "{\nbrushDef\n{\n(")
            .replace("0\n}", "0\n}\n}"),
        format!("; a comment\n{}", clean.replace("( ", "(").replace(" )", ")").replace('\n', " ")),
        clean.replacen("{\n", "{\n\"wad\" \"D:\\levels\\\"\n\"note\" \"say \\\"hi\\\" // there\"\n", 1),
    ];
    for text in saved {
        let level = parse(&text).unwrap();
        let [brush] = level.space.brushes() else { panic!("not one brush in {text}") };
        assert_eq!(
            (brush.bounds.min, brush.bounds.max, brush.mask),
            (DVec3::new(0.0, 1.0, 2.0), DVec3::new(3.0, 5.0, 7.0), Mask::SOLID)
        );
    }
}

#[test]
fn textures_and_classes_decide_what_a_brush_stops() {
    let mask = |text: String| parse(&text).unwrap().space.brushes().first().map_or(Mask::NONE, |brush| brush.mask);
    for (texture, expected) in [
        ("CLIP", Mask::BODY),
        ("sky4", Mask::SOLID),
        ("*water0", Mask::WATER),
        ("*LAVA1", Mask::HARM),
        ("*slime", Mask::HARM),
        ("trigger", Mask::NONE),
        ("lavarock", Mask::SOLID),
        ("industrial/steelbeam_01", Mask::SOLID),
        ("liquid_tank/steel", Mask::SOLID),
        ("sfx/flame1", Mask::NONE),
    ] {
        assert_eq!(mask(one_block(texture)), expected, "{texture}");
    }
    for (class, expected) in [
        ("func_wall", Mask::SOLID),
        ("func_illusionary", Mask::NONE),
        ("trigger_once", Mask::NONE),
        ("trigger_hurt", Mask::HARM),
    ] {
        assert_eq!(mask(one_block("brick").replace("worldspawn", class)), expected, "{class}");
    }
    assert_eq!(mask(one_block("e1u1/brlava").replace("0 0 0 1 1", "0 0 0 1 1 8 0 0")), Mask::HARM);
    assert_eq!(mask(one_block("brick").replacen("brick", "common/botclip", 1)), Mask::SOLID);
    assert_eq!(parse(&one_block("sky1")).unwrap().brush_infos[0].substance, Substance::Sky);
}

#[test]
fn the_scale_comes_from_the_flag_then_the_map() {
    let text = one_block("brick").replacen("{\n", "{\n\"_units_per_metre\" \"16\"\n", 1);
    assert_eq!(parse(&text).unwrap().space.bounds().max.x, 6.0);
    assert_eq!(defilade_formats::quake::load("test.map", &text, Some(64.0)).unwrap().space.bounds().max.x, 1.5);
}

#[test]
fn groups_in_a_layer_omitted_from_export_are_counted_but_absent() {
    let solid = block([9.0; 3], [10.0; 3], "brick");
    let text = one_block("brick")
        + &entity("func_group", &[("_tb_id", "1"), ("_tb_layer_omit_from_export", "1")], &solid)
        + &entity("func_group", &[("_tb_id", "2"), ("_tb_layer", "1")], &solid)
        + &entity("func_wall", &[("_tb_group", "2")], &solid);
    let level = parse(&text).unwrap();
    assert_eq!((level.counts.brushes, level.space.brushes().len()), (4, 1));
}

#[test]
fn a_bad_brush_costs_a_warning_with_its_line() {
    let open: String = block([0.0; 3], [1.0; 3], "brick")
        .lines()
        .enumerate()
        .filter(|(at, _)| *at != 1)
        .map(|(_, line)| format!("{line}\n"))
        .collect();
    let level = parse(&entity("worldspawn", &[], &(block([0.0; 3], [1.0; 3], "brick") + &open))).unwrap();
    assert_eq!(level.space.brushes().len(), 1);
    assert_eq!(level.warnings, ["test.map:11: the brush is skipped: its faces leave it open on one side"]);
}

#[test]
fn broken_text_is_refused_with_its_line() {
    let clean = one_block("brick");
    for (text, expected) in [
        (String::new(), "test.map: the file is empty"),
        (clean.replacen("( 0 ", "( oops ", 1), "test.map:4: expected a coordinate, but found `oops`"),
        (clean[..clean.find("brick").unwrap()].to_owned(), "test.map:4: expected a texture name, but the file ends"),
        ("{\n".repeat(1000), "test.map:3: expected `(` to open a face's point, but found `{`"),
        (
            entity("worldspawn", &[], &block([0.0; 3], [5000.0, 1.0, 1.0], "brick")),
            "test.map:3: with this brush the level is 5000 m across; the limit is 4200 m",
        ),
    ] {
        assert_eq!(parse(&text).unwrap_err().to_string(), expected);
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_damaged_file_gives_a_stage_or_an_error_that_names_it(
        changes in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(b"{}()[]\"\\/;\n 0159.-e\xff".to_vec())), 1..4),
        cut in prop::option::of(any::<prop::sample::Index>()),
    ) {
        let mut bytes = Sketch::room(6.0).with([2.0, 2.0, 0.0], [3.0, 3.0, 1.0]).text().into_bytes();
        for (at, byte) in changes {
            *at.get_mut(&mut bytes) = byte;
        }
        bytes.truncate(cut.map_or(usize::MAX, |at| at.index(bytes.len())));
        if let Err(error) = crate::planning::Stage::load(&MapSource::from_bytes("test.map", bytes)) {
            prop_assert!(error.to_string().starts_with("test.map"));
        }
    }
}
