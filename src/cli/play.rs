//! `defilade play`.

use std::path::PathBuf;

use clap::{Parser, value_parser};
use defilade_formats::{Error, Result};

use super::Answer;
use super::flags::{Changes, RiskFlags, Scale};
use super::output::{Failure, Output, build};
use super::window::{Show, WindowFlags};
use crate::scenario::{Scenario, ScenarioSource, range};

#[derive(Parser)]
pub struct Flags {
    /// A scenario (.toml, or a built-in one such as `skirmish` or `patrol`), or a map to skirmish on [default: the menu]
    #[arg(value_name = "SCENARIO_OR_MAP")]
    what: Option<PathBuf>,
    /// On a map: a range with sentries and every weapon, instead of a skirmish
    #[arg(long)]
    range: bool,
    /// Play this member [default: the first]
    #[arg(long = "as", value_name = "NAME")]
    member: Option<String>,
    /// Leave every body to its brain, and only watch
    #[arg(long)]
    watch: bool,
    /// On the range: how many enemies stand guard [default: 3]
    #[arg(long, value_parser = value_parser!(u16).range(..=100))]
    enemies: Option<u16>,
    /// On the range: the enemies' weapon, and your first [default: rifle]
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
    fn is_range(&self) -> bool {
        self.range || self.enemies.is_some() || self.weapon.is_some() || self.risk.settings() != Ok(Default::default())
    }

    /// With nothing named, flags about the match are about the range on harbour.
    fn opens_menu(&self) -> bool {
        let is_about_a_match =
            self.watch || self.member.is_some() || self.changes.is_given() || self.window.are_about_a_match();
        self.what.is_none() && !self.is_range() && !is_about_a_match
    }

    fn scenario(&self) -> Result<Scenario> {
        let what = match &self.what {
            None if self.opens_menu() => return self.changes.load("mission".as_ref(), &self.scale, true, self.seed),
            Some(what) if !self.is_range() => return self.changes.load(what, &self.scale, true, self.seed),
            Some(what) if ScenarioSource::is_meant_by(what) => {
                return Err(Error::new(
                    what.display(),
                    "--range, --enemies, --weapon and the risk flags are for playing on a bare map",
                )
                .with_remedy("change a scenario with --set, as in --set teams.orange.count=6"));
            }
            what => what.clone().unwrap_or_else(|| "harbour".into()),
        };
        let weapon = self.changes.weapons.armoury()?.get(self.weapon.as_deref().unwrap_or("rifle"), "--weapon")?;
        let map = self.scale.open(&what)?;
        let stage = build(&map)?;
        let source = range(&stage, self.enemies.unwrap_or(3).into(), &weapon, self.risk.settings()?, self.seed);
        Scenario::load_on(self.changes.apply(source)?, map, stage)
    }
}

pub fn run(flags: Flags, output: &mut Output) -> std::result::Result<Answer, Failure> {
    let (window, member, record) = (flags.window.clone(), flags.member.clone(), flags.record.clone());
    let (seed, is_played, opens_menu) = (flags.seed, !flags.watch, flags.opens_menu());
    let recipe = std::sync::Arc::new(move || flags.scenario());
    window.open(Show::Match { recipe, seed, is_played, record, opens_menu }, member.as_deref(), output)
}
