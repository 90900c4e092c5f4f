//! Flags that several commands share.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use defilade_formats::files::Destination;
use defilade_formats::mesh::Up;
use defilade_formats::{Error, Result};
use defilade_nav::agent::AgentProfile;

use super::output::{build, build_for};
use crate::combat::Armoury;
use crate::export::OutputFile;
use crate::planning::{MapSource, RiskSettings, Stage};
use crate::scenario::{Scenario, ScenarioRequest, ScenarioSource};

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
    /// The map's units to the metre [default: 1 for a mesh; else worldspawn's _units_per_metre, or 32]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub units_per_metre: Option<f64>,
    /// The axis of a mesh that points upwards [default: y]
    #[arg(long, value_name = "AXIS", value_parser = super::choices::up(), ignore_case = true)]
    pub up: Option<Up>,
}

impl Scale {
    pub fn open(&self, map: &Path) -> Result<MapSource> {
        MapSource::open(map)?.with_axes(self.units_per_metre, self.up)
    }
}

/// How to read a map, and the agent to build its navmesh for.
#[derive(Args)]
pub struct Build {
    #[command(flatten)]
    pub scale: Scale,
    /// Half the width of the agent [default: 0.3]
    #[arg(long, value_name = "METRES", allow_negative_numbers = true)]
    radius_m: Option<f64>,
    /// The height of the agent, which crouches to 65% of it [default: 1.7]
    #[arg(long, value_name = "METRES", allow_negative_numbers = true)]
    height_m: Option<f64>,
    /// The highest step that the agent walks up [default: 0.57]
    #[arg(long, value_name = "METRES", allow_negative_numbers = true)]
    step_m: Option<f64>,
    /// The steepest slope that the agent walks [default: 45.6]
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    slope_deg: Option<f64>,
}

impl Build {
    /// `None` if no flag describes it.
    fn agent(&self) -> Option<AgentProfile> {
        let (&Self { radius_m, height_m, step_m, slope_deg, .. }, human) = (self, AgentProfile::HUMAN);
        radius_m.or(height_m).or(step_m).or(slope_deg).map(|_| AgentProfile {
            radius_m: radius_m.unwrap_or(human.radius_m),
            step_m: step_m.unwrap_or(human.step_m),
            // The default is documented to one decimal, and a bake must still know it.
            slope_deg: slope_deg.filter(|it| (it - human.slope_deg).abs() > 0.05).unwrap_or(human.slope_deg),
            ..human.with_height_m(height_m.unwrap_or(human.height_m))
        })
    }

    /// Loads a map and shows its warnings.
    pub fn load(&self, map: &Path) -> Result<Arc<Stage>> {
        self.load_from(&self.scale.open(map)?)
    }

    pub fn load_from(&self, source: &MapSource) -> Result<Arc<Stage>> {
        build_for(source, self.agent())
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

    pub fn file(self, path: &Path, inputs: impl IntoIterator<Item = PathBuf>) -> OutputFile {
        OutputFile { path: path.to_owned(), force: self.force, inputs: inputs.into_iter().collect() }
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
    crate::experiments::check_recording(destination, &super::output::Terminal)
}

#[derive(Args)]
pub struct WeaponFile {
    /// A TOML file that changes or adds weapons
    #[arg(long, value_name = "FILE")]
    pub weapons: Option<PathBuf>,
}

impl WeaponFile {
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

    pub fn request(&self, what: &Path, scale: &Scale) -> ScenarioRequest {
        ScenarioRequest {
            scenario: what.to_owned(),
            set: self.set.clone(),
            settings: toml::Table::new(),
            weapons: self.weapons.weapons.clone(),
            units_per_metre: scale.units_per_metre,
            up: scale.up,
        }
    }

    pub fn load(&self, what: &Path, scale: &Scale, is_played: bool, seed: u64) -> Result<Scenario> {
        self.request(what, scale).load(is_played, build)?.into_scenario(seed)
    }

    pub fn apply(&self, source: ScenarioSource) -> Result<ScenarioSource> {
        let source = self.set.iter().fold(source, ScenarioSource::with_setting);
        self.weapons.weapons.iter().try_fold(source, ScenarioSource::with_weapons)
    }
}

#[derive(Args)]
pub struct RiskFlags {
    /// RiskVsTime: a stretch on which a hit is certain costs 1 + this times its length
    #[arg(long, default_value_t = 10.0, allow_negative_numbers = true)]
    risk: f64,
    /// The distance between the checkpoints at which risk is measured
    #[arg(long, value_name = "METRES", default_value_t = 1.0, allow_negative_numbers = true)]
    checkpoint_m: f64,
    /// The spacing of the grid planner's points
    #[arg(long, value_name = "METRES", default_value_t = 1.0, allow_negative_numbers = true)]
    grid_m: f64,
    /// How many changes the optimal planner tries on a route that is still dangerous; 0 is quickest
    #[arg(long, value_name = "N", default_value_t = RiskSettings::default().refinements)]
    refinements: u32,
}

impl RiskFlags {
    pub fn settings(&self) -> Result<RiskSettings> {
        RiskSettings {
            risk_vs_time: self.risk,
            checkpoint_m: self.checkpoint_m,
            grid_m: self.grid_m,
            refinements: self.refinements,
        }
        .checked()
    }
}
