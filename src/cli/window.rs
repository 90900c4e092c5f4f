//! The flags of the commands that open the window.

use std::path::PathBuf;
use std::sync::Arc;

use clap::{Args, value_parser};

use super::Answer;
use super::output::{Failure, Output};
use crate::replay::RelayEnd;
use crate::replay::recording::Recording;
use crate::scenario::Scenario;
use crate::world::BodyId;

#[derive(Args, Clone)]
pub struct WindowFlags {
    /// Draw one frame into a PNG file and exit
    #[arg(long, value_name = "FILE.png")]
    screenshot: Option<PathBuf>,
    /// Start this many ticks (sixtieths of a second) into the match
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = value_parser!(u64).range(..=10_000_000))]
    at_tick: u64,
    /// Open the sandbox with these overlays: brushes, cells, areas, gateways, visibility, rooms, regions, tags,
    /// exposure, paths, routes, frontier, positions, bodies, beliefs, occupancy, sight, sounds, bullets, slots, physics; `all` for
    /// the usual ones
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    overlay: Vec<String>,
    /// `player`, `chase`, `aerial`, `top`; `aerial:X,Y,SPAN` or `top:X,Y,SPAN` for a part of the map; or X,Y,Z:X,Y,Z for
    /// a free camera's eye and the point that it looks at [default: player; chase for one who only watches]
    #[arg(long, allow_hyphen_values = true)]
    camera: Option<String>,
    /// Open on this screen
    #[arg(long, value_parser = ["menu", "briefing", "playing", "map", "paused", "options", "results", "sandbox"])]
    screen: Option<String>,
    /// For this run alone [default: as in the options; high for a screenshot]
    #[arg(long, value_parser = ["low", "medium", "high"])]
    quality: Option<String>,
    /// Draw this many frames, a tick each, then tell what they cost and exit. A screenshot is of the last
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1_000_000))]
    frames: Option<u32>,
    /// Make the screenshot an animated PNG of the ticks of --frames, at 15 pictures a second
    #[arg(long, requires_all = ["screenshot", "frames"])]
    animate: bool,
    /// The window's size in pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<(u32, u32)>,
    /// In the aerial and top views, draw nothing above this height [default: just above the floors of a roofed level]
    #[arg(long, value_name = "METRES", allow_negative_numbers = true, value_parser = super::flags::between(-1e5, 1e5))]
    cut_z: Option<f64>,
    #[command(flatten)]
    pub force: super::flags::Force,
}

fn parse_size(text: &str) -> Result<(u32, u32), &'static str> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (200..=8192).contains(side));
    let size = text.split_once(['x', 'X', '×']).and_then(|(width, height)| side(width).zip(side(height)));
    size.ok_or("give a width and a height from 200 to 8192, as in 1920x1080")
}

pub type Recipe = Arc<dyn Fn() -> defilade_formats::Result<Scenario> + Send + Sync>;

pub enum Show {
    Match { recipe: Recipe, seed: u64, is_played: bool, record: Option<PathBuf>, opens_menu: bool },
    Replay(Box<Recording>),
}

impl WindowFlags {
    /// Whether they ask for something of the match itself.
    pub fn are_about_a_match(&self) -> bool {
        let is_asked = self.screenshot.is_some() || self.frames.is_some() || self.camera.is_some() || self.at_tick > 0;
        (is_asked || !self.overlay.is_empty()) && !matches!(self.screen.as_deref(), Some("menu" | "options"))
    }

    /// `member` is the one to play or follow.
    #[cfg(feature = "view")]
    pub fn open(self, show: Show, member: Option<&str>, output: &mut Output) -> Result<Answer, Failure> {
        use defilade_formats::files::Destination;

        use crate::game::{self, Layers, Live, Quality, Screen};

        fn named<T: Copy>(all: &[(&str, T)], name: Option<&str>) -> Option<T> {
            all.iter().find(|(known, _)| Some(*known) == name).map(|&(_, value)| value)
        }
        let layers = (!self.overlay.is_empty()).then(|| Layers::named(&self.overlay, "--overlay")).transpose()?;
        if self
            .screenshot
            .as_deref()
            .is_some_and(|path| !path.extension().is_some_and(|it| it.eq_ignore_ascii_case("png")))
        {
            return Err(defilade_formats::Error::new("--screenshot", "the name must end in .png").into());
        }
        const LONGEST_ANIMATION: u32 = 1800;
        if self.animate && self.frames > Some(LONGEST_ANIMATION) {
            return Err(defilade_formats::Error::new(
                "--frames",
                format!("an animation holds at most {LONGEST_ANIMATION} ticks"),
            )
            .into());
        }
        self.force.check_use(self.screenshot.is_some() || matches!(show, Show::Match { record: Some(_), .. }))?;
        let screenshot = self.screenshot.as_ref().map(|path| self.force.destination(path, "screenshot"));
        screenshot.iter().try_for_each(Destination::check)?;
        let shot = self.camera.as_deref().map(str::parse).transpose()?;
        let (live, recipe, screen) = match show {
            Show::Match { recipe, seed, is_played, record, opens_menu } => {
                let scenario = recipe()?;
                // Before a recording is begun.
                member.map(|name| crate::replay::recording::Cast::of(&scenario).body(name, "--as")).transpose()?;
                game::check_display()?;
                let screen = match is_played && layers.is_none() {
                    _ if opens_menu => Screen::Menu,
                    true if self.screenshot.is_some() || self.frames.is_some() => Screen::Playing,
                    true if shot.is_none() => Screen::Briefing,
                    _ => Screen::Sandbox,
                };
                let record = record.map(Destination::irreplaceable);
                let record = record.map(|it| it.forced(self.force.force).with_inputs(scenario.source.inputs()));
                record.iter().try_for_each(super::flags::check_recording)?;
                (Live::of_match(scenario, seed, record.as_ref())?.following(member, is_played)?, Some(recipe), screen)
            }
            Show::Replay(recording) => {
                game::check_display()?;
                (Live::of_recording(*recording)?.following(member, false)?, None, Screen::Sandbox)
            }
        };
        let options = game::Options {
            screen: named(&Screen::ALL, self.screen.as_deref()).unwrap_or(screen),
            quality: named(&Quality::ALL, self.quality.as_deref()),
            layers,
            shot,
            recipe,
            cut_z: self.cut_z,
            screenshot,
            frames: self.frames,
            is_animated: self.animate,
            size: self.size,
        };
        match (game::open(live.at_tick(self.at_tick)?, options)?, self.screenshot) {
            (_, Some(file)) => super::map_files::announce(&file, output),
            (Some(report), None) => {
                output.show(&report, || report.to_string())?;
                Ok(Answer::Yes)
            }
            (None, None) => Ok(Answer::Yes),
        }
    }

    #[cfg(not(feature = "view"))]
    pub fn open(self, show: Show, _: Option<&str>, _: &mut Output) -> Result<Answer, Failure> {
        if let Show::Match { recipe, .. } = show {
            recipe()?;
        }
        check().map(|()| Answer::No).map_err(Failure::from)
    }
}

/// Whether a window can be opened.
pub fn check() -> defilade_formats::Result<()> {
    #[cfg(feature = "view")]
    return crate::game::check_display();
    #[cfg(not(feature = "view"))]
    Err(defilade_formats::Error::new("defilade", "this build has no window").with_remedy(
        "build with the default feature `view`; `defilade trial`, `run` and `replay --verify` need no display",
    ))
}

/// Shows a match that runs elsewhere.
#[cfg(feature = "view")]
pub fn follow(
    scenario: Arc<Scenario>,
    seed: u64,
    played: Option<BodyId>,
    relay: RelayEnd,
) -> defilade_formats::Result<()> {
    use crate::game::{self, Live, Options, Screen};

    let options = Options {
        screen: if played.is_some() { Screen::Playing } else { Screen::Sandbox },
        quality: None,
        layers: None,
        shot: None,
        recipe: None,
        cut_z: None,
        screenshot: None,
        frames: None,
        is_animated: false,
        size: None,
    };
    game::open(Live::relayed(scenario, seed, played, relay)?, options).map(drop)
}

#[cfg(not(feature = "view"))]
pub fn follow(_: Arc<Scenario>, _: u64, _: Option<BodyId>, _: RelayEnd) -> defilade_formats::Result<()> {
    check()
}
