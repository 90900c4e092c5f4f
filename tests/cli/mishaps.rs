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
    fs::read_dir(folder.0.path()).unwrap().map(|entry| entry.unwrap().file_name()).collect()
}

#[test]
fn a_write_that_runs_out_of_room_leaves_the_earlier_file_and_nothing_else() {
    let folder = Folder::new();
    folder.json("map generate --size-m 40 --to city.map");
    let before = folder.read("city.map");
    let script = r#"trap '' XFSZ; ulimit -f 8; exec "$0" map generate --size-m 80 --to city.map"#;
    let mut shell = Command::new("sh");
    let output =
        shell.args(["-c", script, env!("CARGO_BIN_EXE_defilade")]).current_dir(folder.0.path()).output().unwrap();
    assert!(output.status.code() == Some(2) && told(&output).contains("city.map: cannot be written"), "{output:?}");
    assert!(folder.read("city.map") == before && names(&folder) == ["city.map"]);
}

#[test]
fn a_closed_pipe_is_no_error_and_a_full_output_is_one() {
    let (folder, (reader, writer)) = (Folder::new(), std::io::pipe().unwrap());
    drop(reader);
    let output = folder.command("completions bash").stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    let full = fs::File::create("/dev/full").unwrap();
    let output = folder.command("completions bash").stdout(full).output().unwrap();
    assert!(output.status.code() == Some(2) && told(&output).contains("standard output: No space"), "{output:?}");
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
    assert!(output.status.signal() == Some(15) && told(&output).contains("interrupted; any recording"), "{output:?}");
    assert!(defilade::Recording::open(&path).unwrap().flaw().unwrap().contains("cut short"));
}
