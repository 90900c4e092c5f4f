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
    assert_eq!(csv.lines().map(|line| line.split(',').count()).collect::<Vec<_>>(), [25; 10]);
}

#[test]
fn the_forecast_holds_on_a_new_map_and_a_new_weapon_and_optimal_is_the_safest() {
    let folder = Folder::new();
    folder.json("map generate --size-m 50 --seed 4 --to town.map");
    folder.write(
        "arms.toml",
        "[smg]\nmodes = ['burst']\nmagazine = 9\naimed_shots_per_s = 1.5\nmuzzle_speed_mps = 200\n",
    );
    let results = folder.json("trial town.map --cases 30 --runs 50 --enemies 2 --weapon smg --weapons arms.toml --planners grid,optimal-timed");
    let errors = &results["calibration"];
    assert!(
        number(&errors["routes"]) >= 10.0 && number(&errors["forecast_error"]) < number(&errors["noise"]) + 0.03,
        "{errors}"
    );
    let rows = results["rows"].as_array().unwrap();
    let timed = rows
        .iter()
        .filter(|row| row["hits"] == 0)
        .map(|row| (number(&row["forecast_time_s"]) / number(&row["mean_time_s"]) - 1.0).abs());
    assert!(timed.clone().sum::<f64>() < 0.03 * timed.count() as f64);
    assert!(
        rows.chunks(2).all(|pair| number(&pair[1]["forecast_time_s"]) <= number(&pair[0]["forecast_time_s"]) + 0.1)
    );
    assert!(number(&results["comparisons"][0]["difference"]) < 0.0);
}

#[test]
fn no_planner_sticks_on_the_side_of_a_stair() {
    // This case passes a stair whose side, under the floor above, tapers to a ledge a few millimetres deep.
    let results = Folder::new().json("trial market --cases 100 --shard 75/100 --runs 1 --planners area,grid");
    assert!(results["rows"].as_array().unwrap().iter().all(|row| row["stuck"] == 0));
}
