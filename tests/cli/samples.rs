//! What earlier releases stored must still open. A sample is never changed; a new format adds one.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::Folder;

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples").join(name)
}

fn answer(line: &str, name: &str) -> Value {
    let output = Folder::new().command(&format!("--json {line}")).arg(sample(name)).output().unwrap();
    assert!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn studies_of_the_first_format_open() {
    let rows = &answer("trial --merge", "study-1")["rows"];
    assert_eq!((rows.as_array().unwrap().len(), &rows[3]["planner"]), (4, &json!("optimal")));
    assert!(answer("replay --row 3 --verify", "study-1")["state_hash"].is_string());
    assert_eq!(answer("trial --merge", "tactics-1")["rows"][0]["tactic"], "cover");
}

#[test]
fn a_scenario_its_weapons_and_an_area_map_of_the_first_format_open() {
    assert_eq!(answer("run", "scenario-1.toml")["runs"][0]["outcome"], "guards");
    assert!(answer("map check", "area-map-1.xml")["areas"].as_u64() > Some(1));
}

#[test]
fn a_file_of_a_later_format_is_refused_as_such() {
    let folder = Folder::new();
    for (line, name, [now, later]) in [
        ("run", "scenario-1.toml", ["version = 1", "version = 2"]),
        ("run skirmish --weapons", "weapons-1.toml", ["version = 1", "version = 2"]),
        ("map check", "area-map-1.xml", ["version=\"1\"", "version=\"2\""]),
    ] {
        folder.write(name, std::fs::read_to_string(sample(name)).unwrap().replace(now, later));
        let told = String::from_utf8(folder.run(&format!("{line} {name}")).stderr).unwrap();
        assert!(told.contains(name) && told.contains("newer"), "{told}");
    }
}
