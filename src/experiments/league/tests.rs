use serde_json::Value;

use super::*;
use crate::ai::tactics::Brain;
use crate::ai::{Intent, Knowledge};
use crate::experiments::TrialRequest;
use crate::testing::{Sketch, at};

fn request(entrants: &[&str]) -> LeagueRequest {
    let entrants = entrants.iter().map(|text| text.parse().unwrap()).collect();
    LeagueRequest { entrants, seeds: 3, time_s: Some(40.0), set: vec!["count=2".into()], ..LeagueRequest::default() }
}

fn results(request: &LeagueRequest, repertoire: &Repertoire) -> Value {
    let outcome = request.run(repertoire, &()).unwrap();
    outcome.saved.unwrap();
    serde_json::to_value(outcome.results).unwrap()
}

#[derive(Debug, Clone)]
struct Pacifist;

impl Brain for Pacifist {
    fn think(&mut self, _: &Knowledge) -> Intent {
        Intent { fire: crate::ai::Fire::Hold, ..Intent::default() }
    }
}

#[test]
fn a_users_brain_that_never_fires_is_rated_last_and_each_pair_plays_both_sides() {
    let found = results(
        &request(&["meek=pacifist", "baseline", "soldier"]),
        &Repertoire::default().with_brain("pacifist", Pacifist),
    );
    assert_eq!(found["ratings"][2]["name"], "meek");
    assert!(found["pairs"].as_array().unwrap().iter().filter(|pair| pair["a"] == "meek").all(|pair| pair["wins"] == 0));
    let rows = found["rows"].as_array().unwrap();
    assert_eq!(rows.len(), 3 * 3 * 2);
    assert!(rows.chunks(2).all(|two| two[0]["first"] == two[1]["second"] && two[0]["seed"] == two[1]["seed"]));
}

#[test]
fn shards_over_two_maps_merge_into_the_whole_league_and_a_match_replays_without_its_map_file() {
    let folder = tempfile::tempdir().unwrap();
    let (path, yard) =
        (|name: &str| folder.path().join(name), Sketch::room(30.0).placing("info_player_start", at(28.0, 28.0, 0.75)));
    std::fs::write(path("yard.map"), yard.text()).unwrap();
    let whole = LeagueRequest { maps: vec!["harbour".into(), path("yard.map")], ..request(&["soldier", "baseline"]) };
    let expected = results(&whole, &Repertoire::default());
    for name in ["1", "2"] {
        let shard = Some(format!("{name}/2").parse().unwrap());
        results(&LeagueRequest { shard, out: Some(path(name)), ..whole.clone() }, &Repertoire::default());
    }
    std::fs::remove_file(path("yard.map")).unwrap();
    let merging = TrialRequest { merge: vec![path("1"), path("2")], out: Some(path("all")), ..TrialRequest::default() };
    assert_eq!(serde_json::to_value(merging.run(&[], &()).unwrap().results).unwrap(), expected);
    let stored = StoredRun { folder: path("all"), row: 3, run: None, is_baseline: false };
    assert!(stored.record(&Destination::new(path("three.replay"), "test"), &()).unwrap());
}

#[test]
fn leaving_out_a_tactic_that_never_comes_into_play_changes_nothing() {
    let found =
        results(&LeagueRequest { ablate: vec!["snipe".into()], ..request(&["soldier"]) }, &Repertoire::default());
    assert_eq!((&found["ablation"][0]["tactic"], &found["ablation"][0]["score"]), (&"snipe".into(), &0.5.into()));
}

#[test]
fn a_league_that_cannot_be_played_is_refused_with_the_cause() {
    let refusal = |request: LeagueRequest| request.run(&Repertoire::default(), &()).unwrap_err().to_string();
    assert!(refusal(request(&["soldier", "soldier"])).contains("two are called"));
    let same_brain = LeagueRequest { set: vec!["brain=baseline".into()], ..request(&["soldier", "militia"]) };
    assert!(refusal(same_brain).contains("its own brain"));
    assert!(refusal(request(&["soldier", "x=soldier skil=veteran"])).starts_with("the entrant `x`, skil=veteran"));
    assert!(refusal(LeagueRequest { ablate: vec!["all".into()], ..request(&["baseline"]) }).contains("no tactics"));
}
