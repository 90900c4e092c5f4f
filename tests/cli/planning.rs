//! `map check` and `plan`.

use serde_json::Value;

use crate::{Folder, number};

#[test]
fn harbour_is_clean_and_can_be_walked() {
    let report = Folder::new().json("map check harbour --walk 300");
    assert_eq!((&report["warnings"], &report["spawns"]), (&Value::Array(vec![]), &report["spawns_on_area"]));
    assert!((100.0..1000.0).contains(&number(&report["areas"])));
    assert_eq!(report["walk"]["arrived"], 300);
}

#[test]
fn a_wary_route_is_longer_and_safer() {
    let folder = Folder::new();
    let [shortest, grid] = ["shortest", "grid"].map(|planner| {
        folder.json(&format!("plan harbour --from quay --to chapel --enemy square --planner {planner}"))
    });
    assert!(number(&grid["length_m"]) > number(&shortest["length_m"]));
    assert!(number(&grid["hit_probability"]) < number(&shortest["hit_probability"]) - 0.3);
}

#[test]
fn each_query_gets_a_line_and_one_without_a_route_makes_the_exit_status_1() {
    let folder = Folder::new();
    folder.write("pairs.csv", "from_x,from_y,from_z,to_x,to_y,to_z\n3,12,0,3,20,0\n3,12,0,-50,0,0\n");
    let output = folder.run("plan harbour --queries pairs.csv --json");
    let lines: Vec<Value> =
        String::from_utf8(output.stdout).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((output.status.code(), lines.len(), &lines[1]["found"]), (Some(1), 2, &Value::Bool(false)));
    assert!((number(&lines[0]["length_m"]) - 8.0).abs() < 1e-6);
}
