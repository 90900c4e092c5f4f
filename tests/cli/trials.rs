//! `trial`.

use crate::{Folder, number};

#[test]
fn the_grid_route_is_hit_less_often_than_the_shortest() {
    let results = Folder::new().json("trial --cases 100 --runs 4 --planners shortest,grid");
    let in_game = &results["comparisons"][0];
    assert!(
        in_game["measure"] == "in_game" && number(&in_game["difference"]) < 0.0 && number(&in_game["p"]) < 0.01,
        "{in_game}"
    );
    for pair in results["rows"].as_array().unwrap().chunks(2) {
        let point = |value: &serde_json::Value| serde_json::from_value::<defilade::DVec3>(value.clone()).unwrap();
        let (start, goal, enemy) = (point(&pair[0]["start"]), point(&pair[0]["goal"]), point(&pair[0]["enemies"][0]));
        assert!(start.distance(goal) >= 15.0 && enemy.distance(start).min(enemy.distance(goal)) >= 5.0);
        assert!(["start", "goal", "enemies", "stuck"].iter().all(|key| pair[0][key] == pair[1][key]));
        assert!(number(&pair[0]["length_m"]) <= number(&pair[1]["length_m"]) + 0.3);
    }
}

#[test]
fn rows_depend_on_the_seed_and_not_on_the_threads() {
    let folder = Folder::new();
    let rows = |flags: &str| folder.json(&format!("trial --cases 6 --runs 3 --enemies 2 {flags}"))["rows"].clone();
    assert_eq!(rows("--threads 1"), rows("--threads 3"));
    assert_ne!(rows("--seed 1"), rows("--seed 2"));
}

#[test]
fn the_saved_files_hold_what_was_printed() {
    let folder = Folder::new();
    let printed = folder.json("trial --cases 3 --runs 2 --out saved/here");
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&folder.read("saved/here/results.json")).unwrap(), printed);
    let csv = String::from_utf8(folder.read("saved/here/rows.csv")).unwrap();
    assert_eq!(csv.lines().map(|line| line.split(',').count()).collect::<Vec<_>>(), [15; 10]);
}
