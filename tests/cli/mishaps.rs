//! A full disk, a closed pipe, a read-only file and Ctrl-C.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Output, Stdio};

use crate::Folder;

fn told(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

fn names(folder: &Folder) -> Vec<std::ffi::OsString> {
    let all = fs::read_dir(folder.0.path()).unwrap().map(|entry| entry.unwrap().file_name());
    all.filter(|name| name != ".defilade-outputs").collect()
}

/// Runs a command that must fail for want of room, with files limited to so many blocks of 512 bytes.
fn without_room(folder: &Folder, blocks: u32, line: &str) -> String {
    let (script, mut shell) = (format!(r#"ulimit -f {blocks}; exec "$0" {line}"#), Command::new("sh"));
    let output =
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_defilade")]).current_dir(folder.0.path()).output().unwrap();
    assert!(output.status.code() == Some(2) && told(&output).contains("cannot be written"), "{line}: {output:?}");
    told(&output)
}

#[test]
fn a_write_that_runs_out_of_room_leaves_the_earlier_file_and_nothing_else() {
    let folder = Folder::new();
    folder.json("map generate --size-m 40 --to city.map");
    let before = folder.read("city.map");
    assert!(without_room(&folder, 8, "map generate --size-m 80 --to city.map").contains("city.map: cannot"));
    assert!(folder.read("city.map") == before && names(&folder) == ["city.map"]);
}

#[test]
fn a_recording_gives_way_only_to_a_whole_one() {
    let folder = Folder::new();
    folder.json("run skirmish --set limits.time_s=1 --record m.replay");
    folder.json("run skirmish --set limits.time_s=2 --record m.replay");
    let (before, open) =
        (folder.read("m.replay"), |name| defilade::Recording::open(folder.0.path().join(name)).unwrap());
    assert!(open("m.replay").ticks() == 120 && names(&folder) == ["m.replay"]);
    let error = without_room(&folder, before.len() as u32 / 512 + 4, "run skirmish --record m.replay");
    assert!(error.contains("m.unfinished-1.replay") && folder.read("m.replay") == before, "{error}");
    assert!(open("m.unfinished-1.replay").flaw().unwrap().contains("cut short"));
}

#[test]
fn a_study_that_cannot_begin_leaves_the_results_of_the_last() {
    for study in ["--planners grid", "--study tactics --tactics cover"] {
        let (folder, line) = (Folder::new(), format!("trial {study} --cases 1 --runs 1 --out s"));
        folder.json(&line);
        let before = folder.read("s/report.html");
        without_room(&folder, 8, &format!("{line} --seed 2"));
        assert!(folder.read("s/report.html") == before);
    }
}

#[test]
fn a_closed_pipe_is_no_error_and_a_full_output_is_one() {
    let (folder, (reader, writer)) = (Folder::new(), std::io::pipe().unwrap());
    drop(reader);
    let output = folder.command("completions bash").stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    for line in ["completions bash", "--help", "--version"] {
        let output = folder.command(line).stdout(fs::File::create("/dev/full").unwrap()).output().unwrap();
        assert!(output.status.code() == Some(2) && told(&output).contains("standard output: No space"), "{output:?}");
    }
    assert!(folder.json("completions fish")["script"].as_str().unwrap().contains("-l planner"));
}

#[test]
fn a_closed_pipe_does_not_turn_no_into_yes() {
    let (folder, (reader, writer)) = (Folder::new(), std::io::pipe().unwrap());
    drop(reader);
    folder.json("run skirmish --set limits.time_s=2 --record m.replay");
    let whole = folder.read("m.replay");
    folder.write("m.replay", &whole[..whole.len() - 4]);
    assert_eq!(folder.command("replay m.replay --verify").stdout(writer).output().unwrap().status.code(), Some(1));
}

#[test]
fn a_replaced_file_keeps_its_permissions_and_a_read_only_one_is_left_alone() {
    let (folder, line) = (Folder::new(), "map generate --size-m 40 --to city.map");
    let path = folder.0.path().join("city.map");
    folder.json(line);
    fs::set_permissions(&path, Permissions::from_mode(0o600)).unwrap();
    folder.json(line);
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);
    fs::set_permissions(&path, Permissions::from_mode(0o444)).unwrap();
    let (before, output) = (folder.read("city.map"), folder.run(&format!("{line} --seed 2")));
    assert!(told(&output).contains("city.map: the file is read-only") && folder.read("city.map") == before);
}

#[test]
fn an_interrupted_run_says_so_and_its_recording_opens() {
    let folder = Folder::new();
    folder.write("idle.toml", "map = 'harbour'\nlimits.time_s = 86400\nteams.a = { brain = 'idle', count = 50 }");
    let child = folder.command("run idle.toml --record m.replay").stderr(Stdio::piped()).spawn().unwrap();
    let path = folder.0.path().join("m.replay");
    while defilade::Recording::open(&path).is_err() {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())]).status().unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.signal() == Some(15) && told(&output).contains("interrupted; the recording"), "{output:?}");
    assert!(defilade::Recording::open(&path).unwrap().flaw().unwrap().contains("cut short"));
}
