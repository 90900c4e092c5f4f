//! The flags of the commands that open the window.

use std::path::PathBuf;

use clap::{Args, value_parser};

use super::Answer;
use super::output::{Failure, Output};
use crate::scenario::Scenario;
use crate::scenario::recording::Recording;

#[derive(Args)]
pub struct WindowFlags {
    /// Draw one frame into a PNG file and exit
    #[arg(long, value_name = "FILE.png")]
    screenshot: Option<PathBuf>,
    /// Start this many ticks (sixtieths of a second) into the match
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = value_parser!(u64).range(..=10_000_000))]
    at_tick: u64,
    /// Open the overlay with these layers: areas, gateways, routes, bodies, exposure, or all of those; and regions
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    overlay: Vec<String>,
    /// `player`, `chase`, `aerial`, `top`, or X,Y,Z:X,Y,Z for a free camera's eye and the point that it looks at
    /// [default: player; chase for one who only watches]
    #[arg(long, allow_hyphen_values = true)]
    camera: Option<String>,
    /// In the aerial and top views, draw nothing above this height [default: just above the floors of a roofed level]
    #[arg(long, value_name = "METRES", allow_negative_numbers = true, value_parser = super::flags::between(-1e5, 1e5))]
    cut_z: Option<f64>,
}

pub enum Show {
    Match { scenario: Box<Scenario>, seed: u64, is_played: bool, record: Option<PathBuf> },
    Replay(Box<Recording>),
}

impl WindowFlags {
    /// `member` is the one to play or follow.
    #[cfg(feature = "view")]
    pub fn open(self, show: Show, member: Option<&str>, output: &mut Output) -> Result<Answer, Failure> {
        use crate::view::{self, Layers, Live};

        let (layers, viewpoint) =
            (Layers::named(&self.overlay)?, self.camera.map(|camera| camera.parse()).transpose()?);
        view::check_display()?;
        let live = match show {
            Show::Match { scenario, seed, is_played, record } => {
                Live::of_match(&scenario, seed, is_played, record.as_deref())?
            }
            Show::Replay(recording) => Live::of_recording(*recording)?,
        };
        let live = live.following(member)?.at_tick(self.at_tick)?;
        view::open(live, view::Options { layers, viewpoint, screenshot: self.screenshot.clone(), cut_z: self.cut_z })?;
        self.screenshot.map_or(Ok(Answer::Yes), |file| super::map_files::announce(&file, output))
    }

    #[cfg(not(feature = "view"))]
    pub fn open(self, _: Show, _: Option<&str>, _: &mut Output) -> Result<Answer, Failure> {
        Err(crate::Error::new("defilade", "this build has no window")
            .with_remedy(
                "build with the default feature `view`; `defilade trial`, `run` and `replay --verify` need no display",
            )
            .into())
    }
}
