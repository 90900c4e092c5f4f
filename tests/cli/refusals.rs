//! Bad input gets its place, its cause and exit status 2.

use crate::Folder;

#[test]
fn bad_input_is_named_with_its_cause() {
    let folder = Folder::new();
    folder.write("cut.map", "{\n\"classname\" \"worldspawn\"\n{\n( 0 0 0 ) ( 1");
    folder.write("bare.map", "{\n\"classname\" \"worldspawn\"\n}\n");
    for (line, expected) in [
        ("trial nowhere.map", "nowhere.map: there is no such file"),
        ("map check cut.map", "cut.map:4: expected a coordinate"),
        ("map check bare.map", "bare.map: the map has no floor"),
        ("map check harbour --units-per-metre 0", "--units-per-metre: `0` is not a number of units"),
        ("plan harbour --from 71,65,2.5 --to quay", "--from: the point 71,65,2.5 is inside a wall"),
        ("plan harbour --from 4.2,20,0 --to quay", "--from: the point 4.2,20,0 is inside a wall"),
        ("town.map", "defilade play town.map"),
        ("trial --out cut.map", "cut.map: it is a file"),
        ("plan harbour --from quay --to -1,2", "--to: `-1,2` is not a point"),
        ("plan harbour --from quay --to chapl", "the nearest is `chapel`"),
        ("plan harbour --from quay --to chapel --enemy square:snipr", "the nearest is `sniper`"),
        ("plan harbour --from quay --to chapel --risk -1", "--risk"),
        ("run nowhere", "nowhere: there is no such file or built-in scenario"),
        ("run skirmish --set map=lost.map", "lost.map: there is no such file"),
        ("run skirmish --record nowhere/m.replay", "nowhere/m.replay: cannot be written"),
        ("run skirmish --record cut.map", "cut.map: this file has been edited, or was not written by this command"),
        ("run skirmish --set teams.blue.risk=3", "`risk` has no effect"),
        ("map generate --to cut.map", "cut.map: this file has been edited, or was not written by this command"),
        ("run harbour --set map=market", "map"),
        ("run harbour --set units_per_metre=24", "units_per_metre"),
        ("serve skirmish --team blue=a-long-token --team orange", "`orange` has no token"),
        ("serve skirmish --team orange --quagent-port 0", "--quagent-team"),
        ("map check harbour --no-cache", "--no-cache"),
        ("replay cut.map --verify", "cut.map: this is not a recording"),
        ("trial --cases 0", "--cases"),
        ("trial --planners grid,grid", "`grid` is named twice"),
        ("trial --out cut.map/rows", "cannot be written"),
    ] {
        let output = folder.run(line);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(2) && message.contains(expected) && output.stdout.is_empty(),
            "{line}: {message}"
        );
    }
}

#[test]
#[cfg(feature = "view")]
fn a_mistaken_window_flag_is_refused_before_a_recording_is_replaced() {
    let folder = Folder::new();
    folder.json("run skirmish --set limits.time_s=1 --record m.replay");
    let before = folder.read("m.replay");
    for (flags, expected) in [("--as nobody", "--as: "), ("--screenshot a.jpg", "the name must end in .png")] {
        let message =
            String::from_utf8(folder.run(&format!("play skirmish --record m.replay {flags}")).stderr).unwrap();
        assert!(message.contains(expected) && folder.read("m.replay") == before, "{flags}: {message}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn playing_without_a_display_points_to_the_trial() {
    let output = Folder::new().run("play");
    assert!(output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains("defilade trial"));
}
