//! `defilade play`.

use std::path::PathBuf;

use clap::{Parser, value_parser};

use super::Answer;
use super::flags::{RiskFlags, Scale};
use super::output::{Failure, Output};

#[derive(Parser)]
pub struct Flags {
    /// A .map file, or a built-in map
    #[arg(default_value = "harbour")]
    map: PathBuf,
    /// How many enemies stand guard
    #[arg(long, default_value_t = 3, value_parser = value_parser!(u16).range(..=100))]
    enemies: u16,
    /// Everybody's weapon: rifle, sniper or smg
    #[arg(long, default_value = "rifle")]
    weapon: String,
    /// Chooses the enemies' posts and the bot's goal
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Draw one frame into a PNG file and exit
    #[arg(long, value_name = "FILE.png")]
    screenshot: Option<PathBuf>,
    /// Start this many ticks (sixtieths of a second) into the match
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = value_parser!(u64).range(..=10_000_000))]
    at_tick: u64,
    /// Open the overlay with these layers: areas, gateways, routes, or all
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    overlay: Vec<String>,
    /// `player`, `aerial`, `top`, or X,Y,Z:X,Y,Z for an eye and the point that it looks at
    #[arg(long, default_value = "player", allow_hyphen_values = true)]
    camera: String,
    /// In the aerial and top views, draw nothing above this height [default: just above the floors of a roofed level]
    #[arg(long, value_name = "METRES", allow_negative_numbers = true, value_parser = super::flags::between(-1e5, 1e5))]
    cut_z: Option<f64>,
    #[command(flatten)]
    risk: RiskFlags,
    #[command(flatten)]
    scale: Scale,
}

#[cfg(feature = "view")]
pub fn run(flags: Flags, output: &mut Output) -> Result<Answer, Failure> {
    use crate::scenario::Range;
    use crate::soldier::Armoury;
    use crate::view;

    let weapon = Armoury::built_in().get(&flags.weapon, "--weapon")?;
    let options = view::Options {
        layers: view::Layers::named(&flags.overlay)?,
        viewpoint: flags.camera.parse()?,
        screenshot: flags.screenshot.clone(),
        at_tick: flags.at_tick,
        cut_z: flags.cut_z,
    };
    let stage = flags.scale.load(&flags.map)?;
    view::open(Range::new(stage, flags.enemies.into(), &weapon, flags.risk.settings(), flags.seed), options)?;
    if let Some(file) = flags.screenshot {
        output
            .show(&serde_json::json!({ "file": file.display().to_string() }), || format!("saved {}", file.display()))?;
    }
    Ok(Answer::Yes)
}

#[cfg(not(feature = "view"))]
pub fn run(_: Flags, _: &mut Output) -> Result<Answer, Failure> {
    Err(crate::Error::new("play", "this build has no window")
        .with_remedy("build with the default feature `view`, or run `defilade trial`, which needs no display")
        .into())
}
