//! `defilade play`.

use std::path::PathBuf;

use clap::{Parser, value_parser};

use super::Answer;
use super::flags::{Changes, RiskFlags, Scale, show_warnings};
use super::output::{Failure, Output};
use super::window::{Show, WindowFlags};
use crate::scenario::{Scenario, ScenarioSource, range};
use crate::{Error, Result, Stage};

#[derive(Parser)]
pub struct Flags {
    /// A scenario (.toml, or the built-in `skirmish`) or a map (.map, or the built-in `harbour`)
    #[arg(default_value = "harbour", value_name = "SCENARIO_OR_MAP")]
    what: PathBuf,
    /// Play this member [default: the first]
    #[arg(long = "as", value_name = "NAME")]
    member: Option<String>,
    /// Leave every body to its brain, and only watch
    #[arg(long)]
    watch: bool,
    /// On a map: how many enemies stand guard [default: 3]
    #[arg(long, value_parser = value_parser!(u16).range(..=100))]
    enemies: Option<u16>,
    /// On a map: the enemies' weapon, and your first [default: rifle]
    #[arg(long)]
    weapon: Option<String>,
    /// Chooses places and every random error
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Record the match
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    #[command(flatten)]
    changes: Changes,
    #[command(flatten)]
    window: WindowFlags,
    #[command(flatten)]
    risk: RiskFlags,
    #[command(flatten)]
    scale: Scale,
}

impl Flags {
    fn scenario(&self) -> Result<Scenario> {
        if ScenarioSource::is_meant_by(&self.what) {
            if self.enemies.is_some()
                || self.weapon.is_some()
                || self.scale.is_given()
                || self.risk.settings() != Default::default()
            {
                return Err(Error::new(
                    self.what.display(),
                    "--enemies, --weapon, the scale and the risk flags are for playing on a bare map",
                )
                .with_remedy("change a scenario with --set, as in --set teams.orange.count=6"));
            }
            return Scenario::load(self.changes.apply(ScenarioSource::open(&self.what)?)?);
        }
        let weapon = self.changes.weapons.armoury()?.get(self.weapon.as_deref().unwrap_or("rifle"), "--weapon")?;
        let map = self.scale.open(&self.what)?;
        let stage = Stage::load(&map)?;
        let source =
            range(&stage, self.enemies.unwrap_or(3).into(), &weapon, self.risk.settings(), self.seed).with_map(map);
        Scenario::load_with(self.changes.apply(source)?, |_| Ok(stage.into()))
    }
}

pub fn run(flags: Flags, output: &mut Output) -> std::result::Result<Answer, Failure> {
    let scenario = flags.scenario()?;
    show_warnings(&scenario.stage);
    let show = Show::Match { scenario, seed: flags.seed, is_played: !flags.watch, record: flags.record };
    flags.window.open(show, flags.member.as_deref(), output)
}
