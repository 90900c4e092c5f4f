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
