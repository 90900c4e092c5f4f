use crate::Folder;

#[test]
fn the_tactics_study_is_the_same_in_shards_and_its_runs_replay() {
    let (folder, study) = (Folder::new(), "trial harbour --study tactics --cases 2 --runs 2");
    let whole = folder.json(&format!("{study} --out whole"));
    assert_eq!(whole["rows"].as_array().unwrap().len(), 8);
    for shard in 1..=2 {
        folder.json(&format!("{study} --threads 1 --shard {shard}/2 --out part{shard}"));
    }
    assert_eq!(folder.json("trial --merge part1 part2 --out merged")["rows"], whole["rows"]);
    assert_eq!(folder.read("merged/tactics.csv"), folder.read("whole/tactics.csv"));
    assert!(String::from_utf8(folder.read("whole/report.html")).unwrap().contains("<svg"));
    let hash = |arm| folder.json(&format!("replay whole --row 0 --run 1 --verify {arm}"))["state_hash"].clone();
    assert_ne!(hash(""), hash("--baseline"));
    folder.write("whole/tactics/map", [&folder.read("whole/tactics/map")[..], b"\n"].concat());
    let told = String::from_utf8(folder.run("replay whole --row 0 --verify").stderr).unwrap();
    assert!(told.contains("this is not the map that the study ran on"), "{told}");
}

#[test]
fn a_squads_match_is_explained_recorded_and_verified() {
    let folder = Folder::new();
    let story = String::from_utf8(folder.run("run flank --explain").stdout).unwrap();
    assert!(story.contains("order \"bravo flank") && story.contains("suppress, as it is ordered to"), "{story}");
    folder.json("run ambush --record ambush.replay");
    folder.json("replay ambush.replay --verify");
}

#[test]
fn an_operation_is_written_beside_its_town_and_plays() {
    let folder = Folder::new();
    let file = folder.json("operation --seed 3 --size small --to ops")["file"].as_str().unwrap().to_owned();
    let played = folder.json(&format!("run {file} --set limits.time_s=5"));
    assert_eq!((&played["runs"][0]["teams"][0]["name"], &played["runs"][0]["ticks"]), (&"squad".into(), &300.into()));
}
