use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::Stdio;

use serde_json::Value;

use super::Folder;

#[test]
fn serve_says_where_it_listens_reads_the_config_and_records_a_match_that_verifies() {
    let folder = Folder::new();
    folder.write("quagent.config", "\u{feff}# one thing\r\nGOLD 1152 1152 64\r\n");
    let mut command = folder.command("serve forage --port 0 --quagent-port 0 --record m.replay --json");
    let mut server = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut printed = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let addresses = printed.next().unwrap();
    assert!(addresses["agents"].as_str().unwrap().starts_with("127.0.0.1:"));
    let mut bot = TcpStream::connect(addresses["quagent"].as_str().unwrap()).unwrap();
    bot.write_all(b"do walkby 30\r\nask radius 99999\r\n").unwrap();
    let replies: Vec<String> = BufReader::new(bot).lines().take(3).map(Result::unwrap).collect();
    assert!(replies[1].contains(" gold ") && !replies[1].contains("tofu") && replies[2].starts_with("TELL STOPPED"));
    let report = printed.next().unwrap();
    assert!(server.wait().unwrap().success() && report["outcome"] == "stopped");
    assert_eq!(folder.json("replay m.replay --verify")["state_hash"], report["state_hash"]);
}

#[test]
fn serve_refuses_another_address_without_a_token() {
    let output = Folder::new().command("serve forage --host 0.0.0.0").env_remove("DEFILADE_TOKEN").output().unwrap();
    assert!(output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains("no token"));
}

#[test]
fn the_forage_study_gives_the_same_rows_on_any_threads_reuses_its_folder_and_spares_a_users_picture() {
    let folder = Folder::new();
    let study = folder.json("trial --study forage --runs 2 --threads 1 --out study");
    assert_eq!(study["rows"], folder.json("trial --study forage --runs 2 --threads 2 --out study")["rows"]);
    assert!(study["rows"].as_array().unwrap().len() == 10 && folder.read("study/wall.png").starts_with(b"\x89PNG"));
    folder.write("wall.png", "mine");
    assert_eq!(folder.run("trial --study forage --runs 1 --out .").status.code(), Some(2));
    assert_eq!(folder.read("wall.png"), b"mine");
}

#[test]
fn a_server_that_only_waits_replaces_no_recording() {
    let folder = Folder::new();
    folder.write("m.replay", include_bytes!("../samples/format-1.replay"));
    let mut command = folder.command("serve forage --port 0 --quagent-port 0 --record m.replay --json");
    let mut server = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let line = BufReader::new(server.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    let mut agent =
        TcpStream::connect(serde_json::from_str::<Value>(&line).unwrap()["agents"].as_str().unwrap()).unwrap();
    // Its answer shows that the match has been laid out.
    agent.write_all(b"?\n").unwrap();
    assert!(BufReader::new(agent).lines().next().unwrap().unwrap().contains("error"));
    server.kill().and_then(|()| server.wait()).unwrap();
    assert_eq!(folder.read("m.replay"), include_bytes!("../samples/format-1.replay"));
}

#[test]
fn a_team_is_open_only_to_its_own_token_and_the_result_tells_who_left() {
    let folder = Folder::new();
    let teams = "--team blue=for-the-blues --team orange=for-the-others";
    let line = format!("serve skirmish --port 0 --lockstep --runs 1 --agents 2 --set limits.time_s=2 {teams} --json");
    let mut server = folder.command(&line).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut printed = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let addresses = printed.next().unwrap();
    assert!(addresses["quagent"].is_null(), "{addresses}");
    let join = |team: &str, token: &str| {
        let mut agent = TcpStream::connect(addresses["agents"].as_str().unwrap()).unwrap();
        let join = serde_json::json!({ "type": "join", "version": 1, "team": team, "token": token, "map": false });
        writeln!(agent, "{join}").unwrap();
        let mut lines = BufReader::new(agent.try_clone().unwrap()).lines();
        let messages = std::iter::from_fn(move || serde_json::from_str::<Value>(&lines.next()?.ok()?).ok());
        (agent, messages)
    };
    assert_eq!(join("orange", "for-the-blues").1.next().unwrap()["type"], "error");
    let ((mut stayer, to_stayer), mut leaver) = (join("blue", "for-the-blues"), join("orange", "for-the-others"));
    leaver.1.find(|message| message["type"] == "percepts").unwrap();
    drop(leaver);
    for percepts in to_stayer.take_while(|message| message["type"] != "end").filter(|it| it["type"] == "percepts") {
        writeln!(stayer, "{}", serde_json::json!({ "type": "act", "tick": percepts["tick"], "actions": [] })).unwrap();
    }
    let left = printed.next().unwrap()["left"].take();
    assert!(server.wait().unwrap().success() && left[0]["team"] == "orange" && left[1].is_null(), "{left}");
}
