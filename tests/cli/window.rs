//! The real window, on a display of its own, driven by real key and mouse events.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use defilade::{BodyId, Recording};
use serde_json::{Value, json};

use super::Folder;

/// Software rendering is slow, so the test goes by what has happened. This only ends one that has hung.
const PATIENCE: Duration = Duration::from_secs(240);
const START_BUTTON: &str = "222 457";
const AREAS_BOX: &str = "18 327";
const QUIT_BUTTON: &str = "321 483";
/// A served match cannot start again, so its menu is shorter.
const SERVED_QUIT_BUTTON: &str = "321 445";

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

struct Desk {
    folder: Folder,
    display: String,
    _server: Running,
}

fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let began = Instant::now();
    while !is_so() {
        assert!(began.elapsed() < PATIENCE, "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(200));
    }
}

impl Desk {
    fn open() -> Option<Self> {
        let desk = Self::on_new_display();
        if desk.is_none() {
            assert!(std::env::var_os("DEFILADE_NEEDS_WINDOW").is_none(), "Xvfb and xdotool are needed");
            // Past the harness, which would hide it.
            std::io::stderr().write_all(b"skipped a test of the window: it needs Xvfb and xdotool\n").unwrap();
        }
        desk
    }

    fn on_new_display() -> Option<Self> {
        Command::new("xdotool").arg("version").output().ok()?;
        let mut server = Command::new("Xvfb");
        server.args("-displayfd 1 -noreset -nolisten tcp -screen 0 1280x720x24".split(' '));
        let (mut server, mut number) =
            (Running(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?), String::new());
        BufReader::new(server.0.stdout.take()?).read_line(&mut number).ok().filter(|&read| read > 0)?;
        Some(Self { folder: Folder::new(), display: format!(":{}", number.trim()), _server: server })
    }

    /// Returns once its window is on that screen, and has the keys.
    fn start(&self, line: &str, screen: &str) -> Running {
        let (home, mut game) = (self.folder.0.path(), self.folder.command(line));
        game.env("DISPLAY", &self.display).env("XDG_CONFIG_HOME", home).env("XDG_RUNTIME_DIR", home);
        let mut game = Running(game.env_remove("WAYLAND_DISPLAY").stdout(Stdio::piped()).spawn().unwrap());
        wait_until(screen, || {
            assert_eq!(game.0.try_wait().unwrap(), None, "the window did not open");
            self.is_on(screen)
        });
        self.xdotool("search --name ^Defilade: windowfocus");
        game
    }

    fn xdotool(&self, line: &str) -> String {
        let output = Command::new("xdotool").args(line.split(' ')).env("DISPLAY", &self.display).output().unwrap();
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    /// The window's title ends with the screen's name.
    fn is_on(&self, screen: &str) -> bool {
        self.xdotool("search --name ^Defilade: getwindowname").trim().ends_with(&format!("({screen})"))
    }

    fn press_for(&self, key: &str, screen: &str) {
        self.xdotool(&format!("key {key}"));
        wait_until(screen, || self.is_on(screen));
    }

    /// Again and again, since a screen takes a few frames to lay itself out.
    fn click_until(&self, place: &str, mut is_done: impl FnMut() -> bool) {
        let mut tries = (0..).map(|count| count % 20 == 4);
        wait_until(&format!("a click at {place}"), || {
            is_done() || {
                tries
                    .next()
                    .filter(|&is_due| is_due)
                    .inspect(|_| _ = self.xdotool(&format!("mousemove {place} click 1")));
                false
            }
        });
    }

    /// With a frame or so before and after it, since egui goes by where the pointer was in the last.
    fn click(&self, place: &str) {
        self.xdotool(&format!("mousemove {place} sleep 0.7 click 1 sleep 0.7"));
    }

    fn recording(&self) -> Recording {
        Recording::open(self.folder.0.path().join("m.replay")).unwrap()
    }

    /// Until the recording has grown by another second, which takes several frames.
    fn play_on(&self) {
        let ticks = self.recording().ticks();
        wait_until("the match to go on", || self.recording().ticks() > ticks);
    }
}

#[test]
fn a_player_starts_from_the_menu_moves_shoots_orders_opens_an_overlay_and_quits() {
    let Some(desk) = Desk::open() else { return };
    let mut game = desk.start("play --record m.replay --quality low", "menu");
    desk.click_until(START_BUTTON, || desk.is_on("briefing"));
    desk.press_for("Return", "playing");
    for events in ["keydown w", "mousemove_relative 0 60", "keyup w click 1", "key x", "key t", "key F2"] {
        desk.play_on();
        desk.xdotool(events);
    }
    (0..2).for_each(|_| desk.play_on());
    desk.press_for("Tab", "sandbox");
    let settings = desk.folder.0.path().join("defilade/settings.toml");
    desk.click_until(AREAS_BOX, || std::fs::read_to_string(&settings).is_ok_and(|text| text.contains("\"areas\"")));
    desk.press_for("Tab", "playing");
    desk.press_for("Escape", "paused");
    desk.click_until(QUIT_BUTTON, || game.0.try_wait().unwrap().is_some());
    assert!(game.0.wait().unwrap().success());

    assert_eq!(desk.folder.json("replay m.replay --verify")["verified"], true);
    let [first, last] = [0, u64::MAX].map(|tick| desk.recording().simulation_at(tick).unwrap());
    let seen = |simulation: &defilade::Simulation, id| serde_json::to_value(simulation.observe(BodyId(id))).unwrap();
    let [began, ended] = [&first, &last].map(|simulation| super::number(&seen(simulation, 0)["agent"]["position"][1]));
    assert!(ended > began + 3.0, "it went from {began} to {ended}");
    assert_eq!(last.score(BodyId(0)).unwrap().shots, 1);
    let heard = seen(&last, 1).to_string();
    assert!(heard.contains("all move") && heard.contains("alpha hold"), "{heard}");
}

#[test]
fn a_player_starts_an_operation_sends_a_pair_by_the_map_on_a_go_code_and_undoes_an_edit_of_a_unit() {
    let [operation_tab, small, seed, on_red, street] = ["224 149", "107 259", "170 337", "96 241", "765 360"];
    let [save_scenario, save_recording, edit_unit, militia] = ["51 264", "151 264", "1080 65", "1125 87"];
    let Some(desk) = Desk::open() else { return };
    let (_game, folder) = (desk.start("play --quality low", "menu"), desk.folder.0.path());
    [operation_tab, operation_tab, operation_tab, small, seed].into_iter().for_each(|place| desk.click(place));
    desk.xdotool("keydown ctrl sleep 0.7 key a sleep 0.7 keyup ctrl sleep 0.7 key 3");
    desk.click_until(START_BUTTON, || desk.is_on("briefing"));
    desk.press_for("Return", "playing");
    desk.xdotool("sleep 1");
    desk.press_for("m", "map");
    [on_red, on_red, street].into_iter().for_each(|place| desk.click(place));
    desk.press_for("m", "playing");
    desk.xdotool("sleep 2 key o");

    // All that the first of alpha has heard, and how far it has gone.
    let mut found = (String::new(), 0.0);
    wait_until("the pair to set out", || {
        desk.xdotool("sleep 3");
        desk.press_for("Tab", "sandbox");
        _ = std::fs::remove_file(folder.join("sandbox.replay"));
        desk.click_until(save_recording, || {
            Recording::open(folder.join("sandbox.replay")).is_ok_and(|it| it.flaw().is_none())
        });
        desk.press_for("Tab", "playing");
        let recording = Recording::open(folder.join("sandbox.replay")).unwrap();
        let seen = |tick| serde_json::to_value(recording.simulation_at(tick).unwrap().observe(BodyId(1))).unwrap();
        let moved = |axis: usize| [0, u64::MAX].map(|tick| super::number(&seen(tick)["agent"]["position"][axis]));
        let heard = (0..=recording.ticks() / 500).map(|step| seen(500 * (step + 1)).to_string()).collect();
        found = (heard, [0, 1].map(moved).iter().map(|[from, to]| (to - from).abs()).sum());
        found.1 > 8.0
    });
    assert!(found.0.contains("alpha on red move") && found.0.contains("go red"), "{}", found.0);
    assert_eq!(desk.folder.json("replay sandbox.replay --verify")["verified"], true);

    desk.press_for("Tab", "sandbox");
    let own_brain = || {
        _ = std::fs::remove_file(folder.join("sandbox.toml"));
        desk.click_until(save_scenario, || folder.join("sandbox.toml").exists());
        let saved: toml::Table = std::fs::read_to_string(folder.join("sandbox.toml")).unwrap().parse().unwrap();
        saved["teams"]["squad"]["members"][0]["brain"].as_str().unwrap().to_owned()
    };
    wait_until("the edit", || {
        [edit_unit, militia].into_iter().for_each(|place| desk.click(place));
        own_brain() == "militia"
    });
    desk.xdotool("key ctrl+z sleep 1");
    assert_eq!(own_brain(), "soldier");
    assert_eq!(desk.folder.json("run sandbox.toml --set limits.time_s=1")["runs"][0]["ticks"], 60);
}

#[test]
fn an_outside_agent_hears_the_player_shoot_in_a_served_match_that_verifies() {
    let Some(desk) = Desk::open() else { return };
    let flags =
        "--port 0 --quagent-port 0 --record m.replay --json --set teams.blue.brain=idle --set teams.orange.brain=idle";
    let mut game = desk.start(&format!("serve skirmish --window --as blue-1 {flags}"), "paused");
    // With no window manager it opens out of focus, and so paused.
    desk.press_for("Escape", "playing");
    let parsed = |line: std::io::Result<String>| serde_json::from_str::<Value>(&line.unwrap()).unwrap();
    let mut printed = BufReader::new(game.0.stdout.take().unwrap()).lines().map(parsed);
    let mut wire = TcpStream::connect(printed.next().unwrap()["agents"].as_str().unwrap()).unwrap();
    writeln!(wire, "{}", json!({ "type": "join", "version": 1, "team": "blue", "map": false, "nodes": false }))
        .unwrap();
    let mut messages = BufReader::new(wire).lines().map(parsed);
    assert_eq!(messages.next().unwrap()["name"], "blue-2");
    let agent = std::thread::spawn(move || messages.any(|message| message["sounds"].to_string().contains("shot")));
    desk.click_until("640 360", || agent.is_finished());
    assert!(agent.join().unwrap());
    desk.play_on();
    desk.press_for("Escape", "paused");
    desk.click_until(SERVED_QUIT_BUTTON, || game.0.try_wait().unwrap().is_some());
    assert_eq!(desk.folder.json("replay m.replay --verify")["state_hash"], printed.next().unwrap()["state_hash"]);
    assert!(desk.recording().simulation_at(u64::MAX).unwrap().score(BodyId(0)).unwrap().shots > 0);
}

#[test]
fn a_mesh_level_is_drawn_in_its_own_colour() {
    let Some(desk) = Desk::open() else { return };
    let home = desk.folder.0.path();
    let floor = "mtllib red.mtl\nusemtl paint\nv 0 0 0\nv 40 0 0\nv 40 0 -40\nv 0 0 -40\nf 1 2 3 4\n";
    std::fs::write(home.join("red.obj"), floor).unwrap();
    std::fs::write(home.join("red.mtl"), "newmtl paint\nKd 0.8 0.02 0.02\n").unwrap();
    let line = "play red.obj --watch --screen playing --camera top --quality low --screenshot red.png";
    let mut game = desk.folder.command(line);
    game.env("DISPLAY", &desk.display).env("XDG_CONFIG_HOME", home).env("XDG_RUNTIME_DIR", home);
    assert!(game.env_remove("WAYLAND_DISPLAY").output().unwrap().status.success());

    let file = BufReader::new(std::fs::File::open(home.join("red.png")).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut bytes).unwrap();
    let pixels = bytes.as_chunks::<3>().0;
    assert!(pixels.iter().filter(|[red, green, _]| red / 2 > *green).count() > pixels.len() / 10);
}
