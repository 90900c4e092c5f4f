use crate::Folder;

#[test]
fn the_crowd_study_repeats_on_any_threads_and_writes_its_report() {
    let (folder, study) = (Folder::new(), "trial harbour --study crowd --civilians 40,0 --runs 2");
    let hashes = |results: serde_json::Value| {
        let rows = results["rows"].as_array().unwrap();
        assert!(rows.len() == 8 && rows.iter().all(|row| row["arrival_s"].as_f64().unwrap() > 10.0));
        rows.iter().map(|row| row["state_hash"].to_string()).collect::<Vec<_>>()
    };
    assert_eq!(
        hashes(folder.json(&format!("{study} --out crowd"))),
        hashes(folder.json(&format!("{study} --threads 1")))
    );
    assert_eq!(String::from_utf8(folder.read("crowd/report.html")).unwrap().matches("<svg").count(), 6);
    assert_eq!(String::from_utf8(folder.read("crowd/crowd.csv")).unwrap().lines().count(), 9);
    folder.write("crowd/report.html", "my notes");
    for refused in ["--out crowd", "--cases 3", "--planners grid"] {
        assert_eq!(folder.run(&format!("{study} {refused}")).status.code(), Some(2), "{refused}");
    }
    assert_eq!(folder.read("crowd/report.html"), b"my notes");
}

#[test]
fn the_city_is_recorded_with_its_civilians_and_verifies() {
    let folder = Folder::new();
    folder.json("run city --set limits.time_s=17 --record city.replay");
    folder.json("replay city.replay --verify");
}

#[test]
fn a_plan_goes_round_a_van_and_is_told_in_words() {
    let (folder, plan) = (Folder::new(), "plan harbour --from quay --to chapel --planner quartz --words");
    let free = folder.json(plan);
    let words = free["words"].as_array().unwrap();
    assert!(
        words[0].to_string().contains("near `quay`") && words.last().unwrap().to_string().contains("near `chapel`")
    );
    let on_the_way = free["points"][1].to_string().replace(['[', ']'], "");
    let barred = folder.json(&format!("{plan} --vehicle {on_the_way}/45"));
    assert!(barred["length_m"].as_f64() > free["length_m"].as_f64());
}

#[test]
fn each_region_lies_in_its_parent_and_each_ground_floor_is_a_region() {
    let atlas = Folder::new().json("map regions harbour --enemy square");
    let regions = atlas["regions"].as_array().unwrap();
    let parent = |region: &serde_json::Value| regions.iter().find(|other| other["id"] == region["parent"]);
    for region in regions.iter().filter(|region| !region["parent"].is_null()) {
        assert!(parent(region).unwrap()["children"].as_array().unwrap().contains(&region["id"]));
    }
    let zone = |region: &serde_json::Value| (region["building"].as_u64(), region["storey"].as_u64());
    let tops =
        regions.iter().filter(|it| zone(it).1.is_some() && parent(it).is_none_or(|parent| zone(parent) != zone(it)));
    let mut storeys: Vec<_> = tops.map(zone).collect();
    // A gantry may be in parts that do not touch.
    storeys.retain(|&(_, storey)| storey == Some(0));
    storeys.sort();
    assert!(storeys.len() > 3 && storeys.windows(2).all(|pair| pair[0] != pair[1]), "{storeys:?}");
    for tag in ["sniping", "ambush", "cover", "enemy"] {
        assert!(regions.iter().any(|region| region["tags"].as_array().unwrap().contains(&tag.into())), "{tag}");
    }
}
