//! Tests that entities, flags and shaders mean what they do in their own games.

use defilade_nav::collision::Mask;

use crate::planning::{MapSource, Stage};
use crate::testing::{Sketch, at, block, entity, units};

fn slab(texture: &str) -> String {
    block([10.0, 0.0, 0.0], [10.3, 20.0, 8.0], texture)
}

/// Whether a route, a body and sight get across the middle of a room.
fn passes(stage: &Stage) -> [bool; 3] {
    let [west, east] = [at(5.0, 10.0, 0.0), at(15.0, 10.0, 0.0)];
    let route = stage.nav.shortest_route(stage.snap(west).unwrap(), stage.snap(east).unwrap());
    let is_clear = |mask| stage.level.space.is_clear(west.with_z(1.0), east.with_z(1.0), mask);
    [route.is_some(), is_clear(Mask::BODY), is_clear(Mask::SIGHT)]
}

#[test]
fn only_what_is_there_in_deathmatch_is_built() {
    for (class, keys, is_there) in [
        ("func_wall", ("spawnflags", "2048"), false),
        ("func_wall", ("spawnflags", "1792"), true),
        ("func_static", ("notfree", "1"), false),
        ("func_static", ("notteam", "1"), true),
        ("func_static", ("gametype", "ctf oneflag"), false),
        ("func_wall", ("spawnflags", "1"), false),
        ("func_wall", ("spawnflags", "7"), true),
        ("func_illusionary_visblocker", ("spawnflags", "0"), false),
    ] {
        let stage = Sketch::room(20.0).with_entity(entity(class, &[keys], &slab("brick"))).stage();
        assert!(passes(&stage) == [!is_there; 3] && stage.warnings().is_empty(), "{class} {keys:?}");
    }
    let stage = Sketch::room(20.0).with_entity(entity("func_fancy", &[], &slab("brick"))).stage();
    assert!(passes(&stage) == [false; 3] && stage.warnings()[0].contains("`func_fancy` is unknown"));
}

#[test]
fn tool_textures_and_window_flags_stop_what_they_should() {
    let flagged = |texture, flags: &str| slab(texture).replace(" 1 1\n", &format!(" 1 1 {flags}\n"));
    for (brush, expected) in [
        (slab("common/botclip"), [false, true, true]),
        (slab("common/donotenter"), [false, true, true]),
        (block([8.0, 0.0, 0.0], [12.0, 20.0, 0.3], "common/botclip"), [true; 3]),
        (slab("common/hintlocal"), [true; 3]),
        (slab("common/alpha_50"), [true; 3]),
        (flagged("e1u1/pane", "2 0 0"), [false, false, true]),
        (flagged("e1u1/pane", "0 32 0"), [false, false, true]),
        (flagged("common/caulk", "0 160 0"), [false; 3]),
    ] {
        assert_eq!(passes(&Sketch::room(20.0).with_brush(brush.clone()).stage()), expected, "{brush}");
    }
}

#[test]
fn shader_scripts_are_read_and_go_with_the_maps_text() {
    let folder = tempfile::tempdir().unwrap();
    ["maps", "scripts"].iter().for_each(|name| std::fs::create_dir(folder.path().join(name)).unwrap());
    let script = "// ours\r\ntextures/Own/Veil\r\n{\r\n surfaceparm nonsolid // walk through\r\n { map a.tga }\r\n}\r\n\
                  /* textures/own/other {\n surfaceparm nonsolid } */ \"textures/own/fence\"{surfaceparm playerclip}\ntextures/own/skyline { surfaceparm trans }";
    std::fs::write(folder.path().join("scripts/own.shader"), script).unwrap();
    for (texture, expected) in [
        ("own/veil", [true; 3]),
        ("own/fence", [false, false, true]),
        ("own/skyline", [false, false, true]),
        ("own/other", [false; 3]),
    ] {
        let path = folder.path().join("maps/a.map");
        std::fs::write(&path, Sketch::room(20.0).with_brush(slab(texture)).text()).unwrap();
        let kept = MapSource::from_bytes("a.map", MapSource::open(path).unwrap().bytes.to_vec());
        assert_eq!(passes(&Stage::load(&kept).unwrap()), expected, "{texture}");
    }
}

#[test]
fn quake_3s_triggers_teleport_push_and_kill() {
    let volume = block([2.0, 2.0, 0.0], [3.0, 3.0, 1.0], "common/trigger");
    let point = |class: &str, name: &str, target: &str, origin| {
        entity(class, &[("targetname", name), ("target", target), ("origin", &units(origin))], "")
    };
    let apex = point("target_position", "apex", "", at(8.0, 8.0, 4.0));
    for (class, target, mask) in [
        ("trigger_teleport", point("misc_teleporter_dest", "t", "", at(15.0, 15.0, 1.0)), Mask::TRIGGER),
        ("trigger_multiple", point("target_push", "t", "apex", at(2.5, 2.5, 0.5)) + &apex, Mask::TRIGGER),
        (
            "trigger_multiple",
            point("target_speaker", "t", "", at(1.0, 1.0, 1.0)) + &point("target_kill", "t", "", at(1.0, 1.0, 1.0)),
            Mask::HARM,
        ),
    ] {
        let trigger = entity(class, &[("target", "t"), ("targetname", "named")], &volume);
        let stage = Sketch::room(20.0).with_entity(trigger + &target).stage();
        assert!(!stage.level.space.is_clear(at(2.5, 2.5, 2.0), at(2.5, 2.5, 0.5), mask), "{target}");
    }
}

#[test]
fn a_pad_onto_a_pad_and_a_ladders_middle_floor_can_be_walked() {
    let pad = |name: &str, min, max, apex| {
        entity("trigger_push", &[("target", name)], &block(min, max, "trigger"))
            + &entity("target_position", &[("targetname", name), ("origin", &units(apex))], "")
    };
    let pads =
        Sketch::hall(20.0, 30.0).with([16.0, 0.0, 0.0], [20.0, 20.0, 14.0]).with([10.0, 9.0, 0.0], [12.0, 11.0, 7.0]);
    let pads = pads.with_entity(pad("a", [4.0, 9.0, 0.0], [6.0, 11.0, 0.5], at(9.0, 10.0, 9.5)));
    let pads = pads.with_entity(pad("b", [10.0, 9.0, 7.0], [12.0, 11.0, 7.5], at(16.0, 10.0, 17.0)));
    let ladder =
        Sketch::hall(20.0, 16.0).with([10.0, 0.0, 0.0], [20.0, 20.0, 10.0]).with([6.0, 10.5, 4.75], [10.0, 14.0, 5.0]);
    let ladder = ladder.with_brush(block([9.9, 9.5, 0.0], [10.0, 10.5, 10.0], "ladder")).stage();
    let [bottom, middle, top] = [at(4.0, 6.0, 0.0), at(8.0, 12.5, 5.0), at(14.0, 10.0, 10.0)];
    for (stage, from, to) in [
        (&pads.stage(), at(2.0, 10.0, 0.0), at(18.0, 10.0, 14.0)),
        (&ladder, bottom, middle),
        (&ladder, middle, top),
        (&ladder, top, middle),
    ] {
        let route = stage.nav.shortest_route(stage.snap(from).unwrap(), stage.snap(to).unwrap()).unwrap();
        let heights = from.z.min(to.z) - 0.1..from.z.max(to.z) + 0.1;
        assert!(route.points().all(|point| heights.contains(&point.z)), "{from} to {to}: {route:?}");
        let text =
            format!("teams.a = {{ brain = 'runner', spawn = {:?}, route = [{:?}] }}", from.to_array(), to.to_array());
        let mut simulation = crate::testing::scenario(stage, &text).start(1);
        (0..defilade_nav::clock::ticks(route.nominal_time_s() + 2.0)).for_each(|_| simulation.step());
        let feet = simulation.bodies().next().unwrap().1.motion.feet;
        assert!(feet.distance(to) < 0.5, "{from} to {to}: {feet}");
    }
}

#[test]
fn a_team_spawn_with_no_team_is_blues_as_the_editor_shows() {
    let stage = Sketch::room(40.0).placing("team_spawn", at(7.0, 9.0, 1.0)).stage();
    let source =
        crate::scenario::skirmish_on(&stage, None).unwrap().with_map(MapSource::from_bytes("unread", Vec::new()));
    let simulation = crate::scenario::Scenario::load_with(source, |_| Ok(stage.clone())).unwrap().start(1);
    assert!(simulation.bodies().take(4).all(|(_, body)| body.motion.feet.distance(at(7.0, 9.0, 0.0)) < 3.0));
}
