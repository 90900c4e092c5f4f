//! `run` and `replay`.

use std::process::Stdio;

use crate::{Folder, number};

#[test]
fn runs_depend_on_the_seed_and_not_on_the_threads_or_the_recording() {
    let folder = Folder::new();
    let hashes = |flags: &str| {
        let results = folder.json(&format!("run skirmish {flags}"));
        results["runs"].as_array().unwrap().iter().map(|run| run["state_hash"].clone()).collect::<Vec<_>>()
    };
    let three = hashes("--runs 3 --threads 1");
    assert!(three[0] != three[1] && hashes("--runs 2 --seed 2 --threads 2 --record m.replay") == three[1..]);
    assert_eq!(folder.json("replay m-3.replay --verify")["state_hash"], three[2]);
}

#[test]
fn the_larger_team_wins_more() {
    let results = Folder::new().json("run skirmish --runs 20 --set teams.orange.count=1");
    assert!(
        results["outcomes"][0]["outcome"] == "blue" && number(&results["outcomes"][0]["share"]) >= 0.9,
        "{}",
        results["outcomes"]
    );
}

#[test]
fn a_recording_needs_none_of_the_files_that_it_was_made_from() {
    let (folder, elsewhere) = (Folder::new(), Folder::new());
    std::fs::create_dir(folder.0.path().join("mod")).unwrap();
    folder.write("mod/town.map", include_str!("../../maps/harbour.map"));
    folder.write("mod/arms.toml", "[carbine]\nlike = 'rifle'\ndamage = 50");
    folder.write(
        "mod/duel.toml",
        "map = 'town.map'\nweapons_file = 'arms.toml'\n[teams.a]\nweapons = 'carbine'\n[teams.b]",
    );
    folder.write("more.toml", "rifle.damage = 1");
    let run =
        folder.json("run mod/duel.toml --weapons more.toml --set teams.a.count=2 --record m.replay")["runs"][0].clone();
    elsewhere.write("m.replay", folder.read("m.replay"));
    assert!(run["outcome"] == "a" && elsewhere.json("replay m.replay --verify")["state_hash"] == run["state_hash"]);
}

#[test]
fn a_killed_process_leaves_a_recording_that_is_cut_short() {
    let folder = Folder::new();
    let endless = "run skirmish --set teams.blue.brain=idle --set teams.orange.brain=idle --set limits.time_s=1000000 --record m.replay";
    let mut process = folder.command(endless).stdout(Stdio::null()).spawn().unwrap();
    while !defilade::Recording::open(folder.0.path().join("m.replay")).is_ok_and(|recording| recording.ticks() > 100) {
        assert!(process.try_wait().unwrap().is_none());
    }
    process.kill().and_then(|()| process.wait()).unwrap();
    let output = folder.run("replay m.replay --verify");
    assert!(output.status.code() == Some(1) && String::from_utf8_lossy(&output.stdout).contains("cut short"));
}

#[test]
fn a_weapon_file_changes_the_risk() {
    let folder = Folder::new();
    folder.write("arms.toml", "[rifle]\nspread_mrad = 200");
    let risk = |flags: &str| {
        number(
            &folder.json(&format!("plan harbour --from quay --to chapel --enemy square --planner shortest {flags}"))["hit_probability"],
        )
    };
    assert!(risk("--weapons arms.toml") < risk("") - 0.3);
}

#[test]
fn the_example_scenarios_run_to_an_outcome() {
    let examples = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/scenarios")).unwrap();
    for example in examples.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()) {
        let folder = Folder::new();
        folder.write("example.toml", std::fs::read(example).unwrap());
        assert!(number(&folder.json("run example.toml")["runs"][0]["shots"]) > 0.0);
    }
}
