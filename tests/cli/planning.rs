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

#[test]
fn a_longer_budget_buys_a_safer_route() {
    let folder = Folder::new();
    let plan = |flags: &str| folder.json(&format!("plan harbour --from quay --to chapel --enemy square {flags}"));
    let shortest_m = number(&plan("--planner shortest")["length_m"]);
    let forecasts = [1.0, 1.1, 3.0].map(|ratio| {
        let plan = plan(&format!("--max-length-ratio {ratio}"));
        assert!(number(&plan["length_m"]) <= ratio * shortest_m + 1e-5);
        number(&plan["forecast"])
    });
    assert!(
        forecasts[0] >= forecasts[1] && forecasts[1] >= forecasts[2] && forecasts[2] < forecasts[0] / 2.0,
        "{forecasts:?}"
    );
    assert!(plan("--frontier")["frontier"].as_array().unwrap().len() > 1);
}

#[test]
fn smoke_takes_ground_off_an_exposure_map() {
    let folder = Folder::new();
    let exposed = |flags: &str| {
        folder.json(&format!("map exposure harbour --enemy square --cell-m 1 --to seen.csv {flags}"));
        let csv = String::from_utf8(folder.read("seen.csv")).unwrap();
        (csv.lines().count() as f64, csv.lines().skip(1).filter(|line| !line.ends_with(",0.00000,0.00000")).count())
    };
    let ((cells, clear), (_, smoked)) = (exposed(""), exposed("--smoke square/5"));
    assert!((cells / number(&folder.json("map check harbour")["walkable_m2"]) - 1.0).abs() < 0.03);
    assert!(clear > 500 && smoked < 20, "{clear} and {smoked}");
}

#[test]
fn every_planner_goes_round_obstacles_and_counts_them_as_cover() {
    let folder = Folder::new();
    folder.write(
        "yard.map",
        format!("type octile\nheight 40\nwidth 40\nmap\n{}", format!("{}\n", ".".repeat(40)).repeat(40)),
    );
    let pen = ["17,7,0/23,7,0", "23,7,0/23,13,0", "23,13,0/17,13,0", "17,13,0/17,7,0"]
        .map(|ends| format!("--barricade {ends}"));
    for planner in ["shortest", "area", "grid", "optimal", "quartz", "flat"] {
        let plan = format!("plan yard.map --from 14,30,0 --to 26,30,0 --enemy 20,10,0 --planner {planner}");
        let (open, penned) = (folder.json(&plan), folder.json(&format!("{plan} {}", pen.join(" "))));
        for measure in ["forecast", "hit_probability"] {
            assert!(open[measure].as_f64() > Some(0.3) && penned[measure] == 0.0, "{planner}: {penned}");
        }
        let in_a_van = folder.json(&format!("{plan} --vehicle 20,9.7,0"));
        assert!(in_a_van["forecast"].as_f64() > Some(0.3), "{planner}: an enemy steps out of a van");
        // Round the end of a wall from y = 25 to 35 is at least twice the hypotenuse of 6 and 5.
        let length_m = folder.json(&format!("{plan} --barricade 20,25,0/20,35,0"))["length_m"].as_f64();
        assert!(length_m > Some(15.6), "{planner}: {length_m:?}");
    }
    folder.json(&format!("map exposure yard.map --enemy 20,10,0 --cell-m 2 --to e.csv {}", pen.join(" ")));
    let cells = String::from_utf8(folder.read("e.csv")).unwrap();
    let exposed = cells.lines().skip(1).filter(|cell| !cell.ends_with("0.00000,0.00000"));
    assert_eq!(exposed.count(), 4, "only the cells within the pen");
}
