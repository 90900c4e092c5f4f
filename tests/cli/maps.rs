//! The `map` commands that write files, and a skirmish from a map's own entities.

use defilade::DVec3;

use crate::Folder;

const COURTYARD: &str = include_str!("../../maps/courtyard.xml");

#[test]
fn the_mesh_faces_outward_and_encloses_the_solids_volume() {
    let folder = Folder::new();
    folder.write("yard.xml", COURTYARD);
    folder.json("map export yard.xml --to yard.obj");
    let text = String::from_utf8(folder.read("yard.obj")).unwrap();
    let rows = |tag: &str| {
        text.lines()
            .filter_map(|line| line.strip_prefix(tag))
            .map(|row| row.split(' ').map(|word| word.parse().unwrap()).collect())
            .collect::<Vec<Vec<f64>>>()
    };
    let vertices = rows("v ");
    let corner = |number: f64| DVec3::from_slice(&vertices[number as usize - 1]);
    let volume_m3: f64 =
        rows("f ").iter().map(|face| corner(face[0]).dot(corner(face[1]).cross(corner(face[2]))) / 6.0).sum();
    assert!((volume_m3 - (320.0 + 144.0 + 160.0 + 54.0 + 40.0)).abs() < 1e-6, "{volume_m3}");
}

#[test]
fn names_stay_text_in_a_plan_view() {
    let folder = Folder::new();
    folder.write("yard.xml", COURTYARD.replace("\"stage\"", "\"&lt;b&gt;\""));
    folder.json("map export yard.xml --to yard.svg");
    assert!(String::from_utf8(folder.read("yard.svg")).unwrap().contains(">&lt;b&gt;</text>"));
}

#[test]
fn a_maps_entities_give_a_skirmish_its_objectives_and_patrols() {
    let folder = Folder::new();
    let entities = r#"<entity class="objective_hold" at="18 5 1"><key name="time_s" value="1"/></entity>
        <entity class="path_patrol" at="12 13 0"><key name="team" value="orange"/></entity><area id="west"#;
    folder.write("yard.xml", COURTYARD.replace("<area id=\"west", entities));
    let run = folder.json("run yard.xml")["runs"][0].clone();
    assert!(run["outcome"] == "blue" && run["reason"] == "objectives" && run["teams"][1]["members"] == 5, "{run}");
}

#[test]
fn the_editor_gets_a_configuration_and_every_texture_of_a_city() {
    let folder = Folder::new();
    folder.json("map editor --to game");
    folder.json("map generate --size-m 130 --to city.map");
    assert_eq!(
        serde_json::from_slice::<serde_json::Value>(&folder.read("game/GameConfig.cfg")).unwrap()["name"],
        "Defilade"
    );
    let city = String::from_utf8(folder.read("city.map")).unwrap();
    let textures: std::collections::BTreeSet<&str> =
        city.lines().filter_map(|line| line.rsplit_once(") ")?.1.split(' ').next()).collect();
    assert!(
        textures.len() > 10
            && textures.iter().all(|name| folder.read(&format!("game/textures/{name}.png")).starts_with(b"\x89PNG"))
    );
}

#[test]
fn a_bad_key_is_blamed_on_its_entitys_line() {
    let folder = Folder::new();
    let entity =
        r#"<entity class="objective_hold" at="18 5 1"><key name="time_s" value="soon"/></entity><area id="west"#;
    let text = COURTYARD.replace("<area id=\"west", entity);
    let line = 1 + text.lines().position(|line| line.contains("soon")).unwrap();
    folder.write("yard.xml", text);
    assert!(
        String::from_utf8(folder.run("run yard.xml").stderr).unwrap().contains(&format!("yard.xml:{line}: `time_s`"))
    );
    let problem = folder.json("map check yard.xml")["problems"][0].clone();
    assert!(problem["kind"] == "bad_key" && problem["line"] == line, "{problem}");
}

#[test]
fn a_mesh_is_planned_on_baked_and_played_with_its_axis_and_its_agent() {
    let folder = Folder::new();
    folder.write("flat.obj", "v 0 0 0\nv 30 0 0\nv 30 30 0\nv 0 30 0\nusemtl mud\nf 1 2 3 4\n");
    let trip = "--from 1,1,0 --to 21,1,0";
    assert_eq!(folder.run(&format!("plan flat.obj {trip}")).status.code(), Some(2));
    assert_eq!(folder.json(&format!("plan flat.obj --up z {trip} --cost mud=2 --avoid jump,swim"))["length_m"], 20.0);
    let partial = folder.run("plan flat.obj --up z --from 1,1,0 --to 99,1,0 --partial --radius-m 1 --json");
    let reply: serde_json::Value = serde_json::from_slice(&partial.stdout).unwrap();
    assert_eq!((partial.status.code(), &reply["found"]), (Some(1), &false.into()));
    assert!((crate::number(&reply["length_m"]) - 30.0).abs() < 0.1, "{reply}");

    folder.json("map bake flat.obj --up z --to flat.nav");
    folder.json("map bake flat.obj --up z --radius-m 1 --to wide.nav");
    assert_eq!(folder.json(&format!("plan wide.nav {trip}"))["length_m"], 20.0);
    assert_eq!(
        ["run wide.nav", "trial wide.nav", "plan flat.nav --up y --from 1,1,0 --to 2,1,0"]
            .map(|it| folder.run(it).status.code()),
        [Some(2); 3]
    );
    let hashes = ["flat.nav", "flat.obj --up z"]
        .map(|map| folder.json(&format!("run {map} --record m.replay"))["runs"][0]["state_hash"].clone());
    assert!(hashes[0].is_string() && hashes[0] == hashes[1]);
    folder.json("replay m.replay --verify");
}
