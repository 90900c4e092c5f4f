//! Flags that several commands share.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use defilade_formats::files::{self, Destination};
use defilade_formats::{Error, Result};

use super::output::{note, warn};
use crate::combat::Armoury;
use crate::planning::{MapSource, RiskSettings, Stage};
use crate::replay::recording::Writer;
use crate::scenario::{Scenario, ScenarioSource};

/// A parser for a number within a range.
pub fn between(least: f64, most: f64) -> impl Fn(&str) -> std::result::Result<f64, String> + Clone {
    move |text| {
        text.trim()
            .parse()
            .ok()
            .filter(|number| (least..=most).contains(number))
            .ok_or(format!("give a number from {least} to {most}"))
    }
}

#[derive(Args)]
pub struct Scale {
    /// The map's units to the metre [default: worldspawn's _units_per_metre, or 32]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub units_per_metre: Option<f64>,
}

impl Scale {
    /// As a command would end with it.
    pub fn words(&self) -> String {
        self.units_per_metre.map(|units| format!(" --units-per-metre {units}")).unwrap_or_default()
    }

    pub fn is_given(&self) -> bool {
        self.units_per_metre.is_some()
    }

    pub fn open(&self, map: &Path) -> Result<MapSource> {
        Ok(MapSource { units_per_metre: self.units_per_metre, ..MapSource::open(map)? })
    }

    /// Loads a map and shows its warnings.
    pub fn load(&self, map: &Path) -> Result<Arc<Stage>> {
        build(&self.open(map)?)
    }
}

/// Loads a map, with a progress bar once that has taken a second, and shows its warnings.
pub fn build(map: &MapSource) -> Result<Arc<Stage>> {
    let (started, bar) = (std::time::Instant::now(), std::sync::OnceLock::new());
    let stage = Stage::load_watched(map, &|share| {
        if started.elapsed().as_secs() >= 1 {
            bar.get_or_init(|| super::output::progress(100, "% of the areas")).set_position((share * 100.0) as u64);
        }
    });
    drop(bar);
    stage.inspect(show_warnings).map(Arc::new)
}

fn show_warnings(stage: &Stage) {
    const MOST_SHOWN: usize = 20;
    stage.warnings().iter().take(MOST_SHOWN).for_each(warn);
    if stage.warnings().len() > MOST_SHOWN {
        warn(format_args!("{} more; `defilade map check --json` lists them all", stage.warnings().len() - MOST_SHOWN));
    }
}

#[derive(Args, Clone, Copy)]
pub struct Force {
    /// Replace an output file even if it has been edited, or this command did not write it
    #[arg(long)]
    pub force: bool,
}

impl Force {
    pub fn destination(self, path: &Path, command: &'static str) -> Destination {
        Destination::new(path, command).forced(self.force)
    }

    /// Refuses the flag for a command that has been given nothing to write.
    pub fn check_use(self, writes: bool) -> Result<()> {
        if self.force && !writes {
            return Err(Error::new("--force", "this command has no file to write").with_remedy("leave it out"));
        }
        Ok(())
    }
}

/// Refuses a path that a recording cannot take, and says if an earlier recording there will be moved.
pub fn check_recording(destination: &Destination) -> Result<()> {
    Writer::check(destination)?;
    if !destination.is_free() {
        let (path, aside) = (destination.path(), Writer::aside(destination.path()));
        note(format_args!("the earlier {} will be kept as {}", path.display(), aside.display()));
    }
    Ok(())
}

#[derive(Args)]
pub struct WeaponFile {
    /// A TOML file that changes or adds weapons
    #[arg(long, value_name = "FILE")]
    pub weapons: Option<PathBuf>,
}

impl WeaponFile {
    pub fn text(&self) -> Result<Option<String>> {
        self.weapons
            .as_ref()
            .map(|path| Ok(files::decode(&files::read(path, defilade_formats::document::LIMIT_MB)?)))
            .transpose()
    }

    pub fn armoury(&self) -> Result<Armoury> {
        self.weapons.iter().try_fold(Armoury::built_in(), Armoury::with_file)
    }
}

#[derive(Args)]
pub struct Changes {
    /// Change one key of the scenario, as in teams.blue.count=6; repeat for more
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    #[command(flatten)]
    pub weapons: WeaponFile,
}

impl Changes {
    pub fn is_given(&self) -> bool {
        !self.set.is_empty() || self.weapons.weapons.is_some()
    }

    /// A scenario, or the skirmish that a map's entities describe.
    pub fn load(&self, what: &Path, scale: &Scale, with_scout: bool) -> Result<Scenario> {
        if ScenarioSource::is_meant_by(what) {
            if scale.is_given() {
                return Err(Error::new("--units-per-metre", "it is for maps")
                    .with_remedy("give a scenario --set units_per_metre=N"));
            }
            return Scenario::load_with(self.apply(ScenarioSource::open(what)?)?, build);
        }
        let map = scale.open(what)?;
        let stage = build(&map)?;
        Scenario::load_on(self.apply(crate::scenario::skirmish_on(&stage, with_scout))?, map, stage)
    }

    pub fn apply(&self, source: ScenarioSource) -> Result<ScenarioSource> {
        let source = self.set.iter().fold(source, ScenarioSource::with_setting);
        self.weapons.weapons.iter().try_fold(source, ScenarioSource::with_weapons)
    }
}

#[derive(Args)]
pub struct RiskFlags {
    /// RiskVsTime: a stretch on which a hit is certain costs 1 + this times its length
    #[arg(long, default_value_t = 10.0, allow_negative_numbers = true, value_parser = between(0.0, 1e6))]
    risk: f64,
    /// The distance between the checkpoints at which risk is measured
    #[arg(long, value_name = "METRES", default_value_t = 1.0, allow_negative_numbers = true, value_parser = between(RiskSettings::LEAST_CHECKPOINT_M, 1000.0))]
    checkpoint_m: f64,
    /// The spacing of the grid planner's points
    #[arg(long, value_name = "METRES", default_value_t = 1.0, allow_negative_numbers = true, value_parser = between(RiskSettings::LEAST_GRID_M, 1000.0))]
    grid_m: f64,
    /// How many changes the optimal planner tries on a route that is still dangerous; 0 is quickest
    #[arg(long, value_name = "N", default_value_t = RiskSettings::default().refinements, value_parser = clap::value_parser!(u32).range(..=i64::from(RiskSettings::MOST_REFINEMENTS)))]
    refinements: u32,
}

impl RiskFlags {
    pub fn settings(&self) -> RiskSettings {
        RiskSettings {
            risk_vs_time: self.risk,
            checkpoint_m: self.checkpoint_m,
            grid_m: self.grid_m,
            refinements: self.refinements,
        }
    }
}
