//! What `trial --out` keeps: resuming, shards, replays, users' own routes and the report.

use std::fs;

use serde_json::{Value, json};

use crate::{Folder, number};

const SMALL: &str = "trial --cases 6 --runs 4 --planners shortest,optimal";

impl Folder {
    fn journal(&self, study: &str) -> std::path::PathBuf {
        let paths = fs::read_dir(self.0.path().join(study).join("study")).unwrap().map(|entry| entry.unwrap().path());
        paths.into_iter().find(|path| path.extension().is_some_and(|extension| extension == "jsonl")).unwrap()
    }

    fn refusal(&self, line: &str) -> String {
        let output = self.run(line);
        assert_eq!(output.status.code(), Some(2), "{line}");
        String::from_utf8(output.stderr).unwrap()
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }
}

#[test]
fn an_interrupted_study_keeps_its_finished_cases_and_is_not_overwritten() {
    let folder = Folder::new();
    let whole = folder.json(&format!("{SMALL} --out a"));
    // Three cases and half a fourth are left, and the first is marked to show that it is not run again.
    let journal = fs::read_to_string(folder.journal("a")).unwrap();
    let mut lines: Vec<&str> = journal.lines().skip(1).collect();
    lines[3] = &lines[3][..100];
    let marked = lines[..4].join("\n").replacen("\"stuck\":0", "\"stuck\":77", 1);
    fs::write(folder.journal("a"), marked).unwrap();

    assert!(folder.refusal(&format!("{SMALL} --out a --seed 2")).contains("3 of the 6 cases of another study"));
    let resumed = folder.json(&format!("{SMALL} --out a"))["rows"].to_string();
    assert_eq!(resumed.matches("\"stuck\":77").count(), 1);
    assert_eq!(resumed.replace("\"stuck\":77", "\"stuck\":0"), whole["rows"].to_string());
    assert_eq!(folder.json(&format!("{SMALL} --out a --restart")), whole);
    assert_ne!(folder.json(&format!("{SMALL} --out a --seed 2")), whole);

    // A shard of the first study takes the second's results away, and finds its own cases still there.
    let shard = folder.run(&format!("{SMALL} --out a --shard 1/2"));
    assert!(String::from_utf8_lossy(&shard.stderr).contains("3 of 3 cases are already finished"));
    assert!(!folder.0.path().join("a/rows.csv").exists());
    // An unfinished study does not keep a finished one from coming back.
    folder.json(&format!("{SMALL} --out a --shard 1/2 --seed 3"));
    assert_eq!(folder.json(&format!("{SMALL} --out a")), whole);
    folder.write("summary.csv", "my,own\n");
    assert!(folder.refusal(&format!("{SMALL} --out .")).contains("was not written by this command"));
}

#[test]
fn another_study_sets_the_last_aside_whole_with_its_map_and_its_edits() {
    let (folder, study) = (Folder::new(), "trial city.map --cases 2 --runs 1 --planners shortest --out s");
    folder.json("map generate --size-m 40 --to city.map");
    let (first, first_map) = (folder.json(study), folder.read("city.map"));
    folder.write("s/summary.csv", "my notes");
    assert!(folder.refusal(study).contains("--force") && folder.text("s/summary.csv") == "my notes");

    folder.json("map generate --size-m 40 --seed 2 --to city.map");
    assert_ne!(folder.json(study), first);
    assert!(folder.text("s/earlier/1/summary.csv") == "my notes" && folder.read("s/earlier/1/study/map") == first_map);
    assert_eq!(folder.json("replay s/earlier/1 --row 0 --verify")["verified"], true);

    folder.json("trial --study forage --runs 1 --out s");
    assert!(folder.0.path().join("s/earlier/2/rows.csv").exists() && !folder.0.path().join("s/rows.csv").exists());
}

#[test]
fn a_folder_takes_one_study_at_a_time() {
    let folder = Folder::new();
    let first = folder.json(&format!("{SMALL} --out a"));
    let lock = fs::File::options().read(true).write(true).open(folder.0.path().join("a/.defilade-lock")).unwrap();
    lock.lock().unwrap();
    assert!(folder.refusal(&format!("{SMALL} --out a --seed 2")).contains("another study is running"));
    drop(lock);
    assert_eq!(folder.json(&format!("{SMALL} --out a")), first);
}

#[test]
fn every_writer_replaces_its_own_output_and_nothing_else() {
    for (line, file) in [
        ("map generate --size-m 40 --to city.map", "city.map"),
        ("map export harbour --to a.xml", "a.xml"),
        ("map regions harbour --to a.svg", "a.svg"),
        ("map exposure harbour --enemy square --cell-m 4 --to a.csv", "a.csv"),
        ("map editor --to game", "game/Defilade.fgd"),
        ("trial --cases 2 --export-cases cases.json", "cases.json"),
    ] {
        let folder = Folder::new();
        [line; 2].iter().for_each(|line| _ = folder.json(line));
        let own = folder.read(file);
        folder.write(file, "mine");
        assert!(folder.refusal(line).contains("--force") && folder.text(file) == "mine", "{line}");
        folder.json(&format!("{line} --force"));
        assert!(folder.read(file) == own, "{line}");
    }
    let folder = Folder::new();
    folder.json("map export harbour --to a.xml");
    assert!(folder.refusal("map export a.xml --to a.xml --force").contains("the command reads this"));
}

#[test]
fn merged_shards_are_the_unsharded_study() {
    let folder = Folder::new();
    let whole = folder.json(&format!("{SMALL} --out whole"));
    for (shard, out) in [("1/4", "a"), ("2/4", "b"), ("3/4", "b"), ("4/4", "c")] {
        folder.json(&format!("{SMALL} --shard {shard} --out {out}"));
    }
    assert!(folder.refusal("trial --merge a b").contains("case 3"));
    assert_eq!(folder.json("trial --merge a b c --out a"), whole);
    for file in ["rows.csv", "summary.csv", "comparisons.csv", "report.html"] {
        assert_eq!(folder.text(&format!("a/{file}")), folder.text(&format!("whole/{file}")));
    }
    folder.json(&format!("{SMALL} --seed 2 --shard 1/4 --out other"));
    assert!(folder.refusal("trial --merge other b c").contains("another study"));
}

#[test]
fn every_run_replays_as_it_ended_in_the_trial() {
    let folder = Folder::new();
    folder.write("arms.toml", "[rifle]\naimed_shots_per_s = 3\n");
    let results = folder.json("trial --study thesis --cases 3 --runs 2 --seed 3 --weapons arms.toml --out s");
    fs::remove_file(folder.0.path().join("arms.toml")).unwrap();
    // Two snipers, and the runner who shoots back.
    let rows = results["rows"].as_array().unwrap().iter().filter(|row| row["condition"] == 5 || row["condition"] == 23);
    let mut hits = 0;
    for row in rows {
        folder.json(&format!("replay s --row {} --run 1 --to run.replay", row["row"]));
        let recording = defilade::Recording::open(folder.0.path().join("run.replay")).unwrap();
        let (mut simulation, mut is_hit) = (recording.simulation_at(0).unwrap(), false);
        // A recording goes on for a second after the run's end.
        while simulation.tick() + 60 < recording.ticks() {
            simulation.step();
            is_hit |= simulation
                .events()
                .iter()
                .any(|event| matches!(event, defilade::Event::Hit { target, .. } if target.0 == 0));
        }
        assert_eq!(is_hit, row["hit_runs"].as_array().unwrap().contains(&json!(1)), "{row}");
        hits += u32::from(is_hit);
    }
    assert!(hits > 0);
    assert_eq!(folder.json("replay s --row 0 --verify")["verified"], true);
    assert!(folder.refusal("replay s --row 9999 --verify").contains("--row"));
    assert_eq!(results["findings"].as_array().unwrap().len(), 27);
}

#[test]
fn routes_from_a_file_get_the_same_cases_and_seeds_and_their_name_stays_text() {
    let folder = Folder::new();
    folder.json("trial --cases 6 --export-cases cases.json");
    let cases: Value = serde_json::from_slice(&folder.read("cases.json")).unwrap();
    let (mut routes, mut csv) = (Vec::new(), "\u{feff}Case;X;Y;Z;Crouch;Pause s\r\n".to_owned());
    for case in cases["cases"].as_array().unwrap() {
        routes.push(json!({ "case": case["case"], "points": [case["start"], case["goal"]] }));
        for (end, crouch) in [(&case["start"], 0), (&case["goal"], 1)] {
            csv += &format!("{};{};{};{};{crouch};1.5\r\n", case["case"], end[0], end[1], end[2]).replace('.', ",");
        }
    }
    folder.write("direct.json", Value::from(routes).to_string());
    folder.write("low.csv", &csv);
    let results =
        folder.json("trial --cases 6 --planners shortest --routes @<b>\"x,y=direct.json --routes low=low.csv --out s");
    for case in results["rows"].as_array().unwrap().chunks(3) {
        assert!(["hit_runs", "mean_time_s"].iter().all(|key| case[0][key] == case[1][key]), "{case:?}");
        assert!(number(&case[2]["forecast_time_s"]) > 2.0 * number(&case[0]["forecast_time_s"]));
    }
    assert!(folder.text("s/rows.csv").contains("\n0,\"'@<b>\"\"x,y\","));
    let report = folder.text("s/report.html");
    assert!(report.contains("@&lt;b&gt;&quot;x,y") && !report.contains("@<b>"));
    let replayed = folder.run("replay s --row 2 --verify");
    assert!(replayed.status.success() && replayed.stderr.is_empty());

    assert!(folder.refusal("trial --cases 7 --routes low=low.csv").contains("low.csv: case 6 has no route"));
    assert!(
        folder.refusal("trial --cases 6 --seed 2 --routes low=low.csv").contains("low.csv:2: the start of case 0 is")
    );
}
