//! The options of a trial, whichever study it is.

use std::path::{Path, PathBuf};

use defilade_formats::error::{check_range, option};
use defilade_formats::files::{self, Destination};
use defilade_formats::mesh::Up;
use defilade_formats::{Error, Result, document};
use serde::Deserialize;

use super::store::Shard;
use super::tactics::{Briefing, Drill};
use crate::combat::Armoury;
use crate::export::shell::{quoted, quoted_path};
use crate::planning::{MapSource, RiskSettings};

/// Which study a trial runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Study {
    /// The planners under one condition.
    #[default]
    Routes,
    /// Every experiment of sections 7.3 to 7.10 of the thesis.
    Thesis,
    /// A squad crosses the map among civilians, with Quartz and with flat A*.
    Crowd,
    /// Cover, flank, shoot-and-scoot and ambush, each against a straight attack.
    Tactics,
    /// A random walker and wall followers pick up items.
    Forage,
}

/// A study to run, resume or merge. The fields are the flags of `defilade trial`; see `docs/trials.md`.
///
/// ```
/// let mut request = defilade::trial::TrialRequest::default();
/// request.cases = 2;
/// request.planners = vec!["shortest".into()];
/// assert_eq!(request.run(&[], &())?.cases, [0, 1]);
/// # Ok::<(), defilade::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TrialRequest {
    /// A map file or a built-in name.
    pub map: PathBuf,
    /// Overrides the map's scale.
    pub units_per_metre: Option<f64>,
    /// The upward axis of a mesh.
    pub up: Option<Up>,
    /// What to run.
    pub study: Study,
    /// How many random placements of start, goal and enemies.
    pub cases: u64,
    /// How many times each case is run: by default 10, and 30 in the forage study.
    pub runs: Option<u64>,
    /// Chooses the cases and every random error.
    pub seed: u64,
    /// How many enemies each case has.
    pub enemies: usize,
    /// The enemies' weapon; in the tactics study, everybody's.
    pub weapon: String,
    /// A file that changes or adds weapons.
    pub weapons: Option<PathBuf>,
    /// The names of the planners to compare. With none, the study chooses.
    pub planners: Vec<String>,
    /// How the planners measure and weigh risk.
    pub settings: RiskSettings,
    /// Files of your own routes, each with the name that it is compared under.
    pub routes: Vec<(String, PathBuf)>,
    /// Writes the cases to this `.csv` or `.json` file, and runs nothing.
    pub export_cases: Option<PathBuf>,
    /// The sizes of the crowd study's crowds.
    pub civilians: Vec<u32>,
    /// Which tactics the tactics study tries; all of them by default.
    pub tactics: Vec<Drill>,
    /// What the tactics study's attackers are told.
    pub briefing: Option<Briefing>,
    /// The folder that keeps the study. The same request resumes it.
    pub out: Option<PathBuf>,
    /// Runs again the cases that the folder holds, and sets aside any other study there.
    pub restart: bool,
    /// Replaces an output file even if it has been edited.
    pub force: bool,
    /// Runs only this share of the cases.
    pub shard: Option<Shard>,
    /// Joins these folders of a study's shards, and runs nothing.
    pub merge: Vec<PathBuf>,
}

impl Default for TrialRequest {
    fn default() -> Self {
        Self {
            map: "harbour".into(),
            units_per_metre: None,
            up: None,
            study: Study::default(),
            cases: 50,
            runs: None,
            seed: 1,
            enemies: 1,
            weapon: "rifle".to_owned(),
            weapons: None,
            planners: Vec::new(),
            settings: RiskSettings::default(),
            routes: Vec::new(),
            export_cases: None,
            civilians: Vec::new(),
            tactics: Vec::new(),
            briefing: None,
            out: None,
            restart: false,
            force: false,
            shard: None,
            merge: Vec::new(),
        }
    }
}

impl TrialRequest {
    /// Refuses a number out of its range, and an option that would have no effect.
    pub(super) fn check(&self) -> Result<()> {
        use Study::{Crowd, Forage, Routes, Tactics, Thesis};
        let refuse = |name, cause: &str| Err(Error::new(option(name), cause).with_remedy("leave it out"));
        let default = Self::default();
        let merging = Self { merge: self.merge.clone(), out: self.out.clone(), force: self.force, ..default.clone() };
        if !self.merge.is_empty() && *self != merging {
            return refuse("merge", "the folders say what the study is, so it takes no other option");
        } else if self.force && self.out.is_none() && self.export_cases.is_none() {
            return refuse("force", "this command has no file to write");
        } else if self.restart && self.out.is_none() {
            return refuse("restart", "there is no folder to restart");
        } else if self.export_cases.is_some() && (self.out.is_some() || !self.routes.is_empty()) {
            return refuse("export_cases", "it runs nothing, and so takes no folder and no routes");
        }
        let [settings, usual] = [self.settings.checked()?, default.settings];
        let users: [(&str, bool, &[Study]); 14] = [
            ("civilians", !self.civilians.is_empty(), &[Crowd]),
            ("tactics", !self.tactics.is_empty(), &[Tactics]),
            ("briefing", self.briefing.is_some(), &[Tactics]),
            ("cases", self.cases != default.cases, &[Routes, Thesis, Tactics]),
            ("weapon", self.weapon != default.weapon, &[Routes, Thesis, Tactics]),
            ("weapons", self.weapons.is_some(), &[Routes, Thesis, Tactics]),
            ("planners", !self.planners.is_empty(), &[Routes, Thesis, Crowd]),
            ("enemies", self.enemies != default.enemies, &[Routes, Thesis]),
            ("risk", settings.risk_vs_time != usual.risk_vs_time, &[Routes, Thesis]),
            ("checkpoint_m", settings.checkpoint_m != usual.checkpoint_m, &[Routes, Thesis]),
            ("grid_m", settings.grid_m != usual.grid_m, &[Routes, Thesis]),
            ("refinements", settings.refinements != usual.refinements, &[Routes, Thesis]),
            ("routes", !self.routes.is_empty(), &[Routes, Thesis]),
            ("export_cases", self.export_cases.is_some(), &[Routes, Thesis]),
        ];
        let name_of = |study: Study| format!("{study:?}").to_lowercase();
        match users.into_iter().find(|(_, is_given, users)| *is_given && !users.contains(&self.study)) {
            Some((name, _, &[user])) => {
                let remedy = format!("add {} {}", option("study"), name_of(user));
                return Err(
                    Error::new(option(name), format!("it is only for the {} study", name_of(user))).with_remedy(remedy)
                );
            }
            Some((name, ..)) => return refuse(name, &format!("the {} study has no use for this", name_of(self.study))),
            None => {}
        }
        let max_runs = match self.study {
            Crowd => 1000,
            Forage => 10_000,
            _ => 1_000_000,
        };
        check_range("runs", self.runs(), 1..=max_runs)?;
        check_range("cases", self.cases, 1..=1_000_000)?;
        check_range("enemies", self.enemies, 0..=100).map(drop)
    }

    pub(super) fn runs(&self) -> u64 {
        self.runs.unwrap_or(if self.study == Study::Forage { 30 } else { 10 })
    }

    pub(super) fn shard(&self) -> Shard {
        self.shard.unwrap_or(Shard::WHOLE)
    }

    pub(super) fn open_map(&self) -> Result<MapSource> {
        let map = MapSource::open(&self.map)?.with_axes(self.units_per_metre, self.up)?;
        map.check_for_matches().map(|()| map)
    }

    pub(super) fn armoury(&self) -> Result<Armoury> {
        self.weapons.iter().try_fold(Armoury::built_in(), Armoury::with_file)
    }

    /// A study keeps the text of its weapon file, so that it replays without that file.
    pub(super) fn weapons_text(&self) -> Result<Option<String>> {
        self.weapons.as_ref().map(|path| Ok(files::decode(&files::read(path, document::LIMIT_MB)?))).transpose()
    }

    pub(super) fn destination(&self, path: &Path) -> Destination {
        let inputs = self.routes.iter().map(|(_, file)| file).chain(&self.weapons).chain([&self.map]);
        let author = if self.export_cases.is_some() { "trial --export-cases" } else { "trial" };
        Destination::new(path, author).forced(self.force).with_inputs(inputs)
    }

    /// The command that repeats the study, for its report. `design` spells out every default, so that the command means the
    /// same to a later release.
    pub(super) fn command(&self, program: &str, design: &str) -> String {
        let routes = self.routes.iter().map(|(name, file)| ("routes", format!("{name}={}", file.display())));
        let weapons = self.weapons.iter().map(|file| ("weapons", file.display().to_string()));
        let scale = self.units_per_metre.map(|units| ("units-per-metre", units.to_string()));
        let up = self.up.map(|up| ("up", if up == Up::Y { "y" } else { "z" }.to_owned()));
        let files: String = routes
            .chain(weapons)
            .chain(scale)
            .chain(up)
            .map(|(flag, value)| format!(" --{flag}={}", quoted(&value)))
            .collect();
        format!(
            "{} trial {} {design} --runs {} --seed {}{files}",
            quoted(program),
            quoted_path(&self.map),
            self.runs(),
            self.seed
        )
    }
}
