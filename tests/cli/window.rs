//! The real window, on a display of its own, driven by real key and mouse events.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use defilade::{BodyId, Recording};

use super::Folder;

/// Software rendering is slow, so the test goes by what has happened. This only ends one that has hung.
const PATIENCE: Duration = Duration::from_secs(240);
const START_BUTTON: &str = "222 489";
const AREAS_BOX: &str = "17 280";
const QUIT_BUTTON: &str = "328 497";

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
        Command::new("xdotool").arg("version").output().ok()?;
        let mut server = Command::new("Xvfb");
        server.args("-displayfd 1 -nolisten tcp -screen 0 1280x720x24".split(' '));
        let (mut server, mut number) =
            (Running(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?), String::new());
        BufReader::new(server.0.stdout.take()?).read_line(&mut number).ok().filter(|&read| read > 0)?;
        Some(Self { folder: Folder::new(), display: format!(":{}", number.trim()), _server: server })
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
    let Some(desk) = Desk::open() else {
        assert!(std::env::var_os("DEFILADE_NEEDS_WINDOW").is_none(), "Xvfb and xdotool are needed");
        // Past the harness, which would hide it.
        return writeln!(
            std::io::stderr(),
            "skipped the window's test: no display could be made without Xvfb and xdotool"
        )
        .unwrap();
    };
    let (home, mut game) = (desk.folder.0.path(), desk.folder.command("play --record m.replay --quality low"));
    game.env("DISPLAY", &desk.display)
        .env("XDG_CONFIG_HOME", home)
        .env("XDG_RUNTIME_DIR", home)
        .env_remove("WAYLAND_DISPLAY");
    let mut game = Running(game.spawn().unwrap());
    wait_until("the menu", || {
        assert_eq!(game.0.try_wait().unwrap(), None, "the window did not open");
        desk.is_on("menu")
    });
    desk.xdotool("search --name ^Defilade: windowfocus");
    desk.click_until(START_BUTTON, || desk.is_on("briefing"));
    desk.press_for("Return", "playing");
    for events in ["keydown w", "mousemove_relative 0 60", "keyup w click 1", "key x", "key t", "key F2"] {
        desk.play_on();
        desk.xdotool(events);
    }
    (0..2).for_each(|_| desk.play_on());
    desk.press_for("Tab", "sandbox");
    let settings = home.join("defilade/settings.toml");
    desk.click_until(AREAS_BOX, || std::fs::read_to_string(&settings).is_ok_and(|text| text.contains("\"areas\"")));
    desk.press_for("Tab", "playing");
    desk.press_for("Escape", "paused");
    desk.click_until(QUIT_BUTTON, || game.0.try_wait().unwrap().is_some());
    assert!(game.0.wait().unwrap().success());

    assert_eq!(desk.folder.json("replay m.replay --verify")["verified"], true);
    let [first, last] = [0, u64::MAX].map(|tick| desk.recording().simulation_at(tick).unwrap());
    let seen = |simulation: &defilade::Simulation, id| serde_json::to_value(simulation.observe(BodyId(id))).unwrap();
    let [began, ended] = [&first, &last].map(|simulation| super::number(&seen(simulation, 0)["agent"]["position"][0]));
    assert!(ended > began + 3.0, "it went from {began} to {ended}");
    assert_eq!(last.score(BodyId(0)).unwrap().shots, 1);
    let heard = seen(&last, 1).to_string();
    assert!(heard.contains("all move") && heard.contains("alpha hold"), "{heard}");
}
