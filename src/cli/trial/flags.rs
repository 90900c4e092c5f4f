//! The flags of `defilade trial`, the design that they ask for, and the command that asks for it again.

use std::path::{Path, PathBuf};

use clap::{Args, value_parser};
use defilade_formats::files::Destination;
use defilade_formats::{Error, Result};

use crate::cli::choices;
use crate::cli::flags::{Force, RiskFlags, Scale, WeaponFile};
use crate::cli::output::{quoted, quoted_path};
use crate::experiments::routes::{Condition, Design, Method, Shard, StudyKind};
use crate::experiments::store::Design as _;
use crate::planning::RiskSettings;
use crate::scenario::crowds::MOST_CIVILIANS;

const USUAL_CASES: u64 = 50;
const MOST_ROWS: u64 = 4_000_000;
const MOST_PLANNERS: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Study {
    /// The planners under one condition
    Routes,
    /// Every experiment of sections 7.3 to 7.10 of the thesis
    Thesis,
    /// A squad crosses the map among civilians, with Quartz and with flat A*
    Crowd,
    /// Cover, flank, shoot-and-scoot and ambush, each against a straight attack
    Tactics,
    /// A random walker and wall followers pick up items, with one seed for each run
    Forage,
}

#[derive(Args)]
pub struct Flags {
    /// A map file, FILE.pk3:NAME, or harbour, market or metro
    #[arg(default_value = "harbour")]
    pub map: PathBuf,
    /// What to run
    #[arg(long, value_enum, ignore_case = true, default_value = "routes")]
    pub study: Study,
    /// For the crowd study: the sizes of the crowds [default: 0,57,114,171,228,1000,2500,5000]
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = value_parser!(u32).range(..=i64::from(MOST_CIVILIANS)))]
    pub civilians: Vec<u32>,
    /// For the tactics study: which to try [default: all]
    #[arg(long, value_parser = choices::tactic(), ignore_case = true, value_name = "A,B", value_delimiter = ',')]
    pub tactics: Vec<crate::experiments::tactics::Drill>,
    /// For the tactics study: what the attackers are told [default: everything]
    #[arg(long, value_parser = choices::briefing(), ignore_case = true)]
    pub briefing: Option<crate::experiments::tactics::Briefing>,
    /// How many random placements of start, goal and enemies
    #[arg(long, default_value_t = USUAL_CASES, value_parser = value_parser!(u64).range(1..=1_000_000))]
    pub cases: u64,
    /// How many times each planner runs each case; the forage study's seeds, of which there are 30 by default
    #[arg(long, default_value_t = 10, default_value_if("study", "forage", "30"), value_parser = value_parser!(u64).range(1..=1_000_000))]
    pub runs: u64,
    /// How many enemies in each case
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u16).range(..=100))]
    enemies: u16,
    /// The enemies' weapon, such as rifle, sniper or smg; in the tactics study, everybody's
    #[arg(long, default_value = "rifle")]
    pub weapon: String,
    /// The planners to compare: shortest, baseline (area at risk 0), area, grid, optimal, quartz, flat, or optimal-timed (held to
    /// grid's time) [default: shortest,area,grid; the thesis study always has baseline,area,grid, and adds optimal]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub planners: Vec<String>,
    /// Compare your own routes too, from a CSV or JSON file; repeat for more
    #[arg(long, value_name = "NAME=FILE", value_parser = named_file)]
    pub routes: Vec<(String, PathBuf)>,
    /// Write the cases to a .csv or .json file for your own planner, and run nothing
    #[arg(long, value_name = "FILE", conflicts_with_all = ["out", "routes"])]
    pub export_cases: Option<PathBuf>,
    /// Chooses the cases and every random error
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// Keep the study in this folder, with its tables and report.html; the same command resumes it
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Run again the cases that the folder holds, and set aside any other study there
    #[arg(long, requires = "out")]
    pub restart: bool,
    /// Run only every Nth case, from the Ith
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
    /// Join the folders of a study's shards, and run nothing
    #[arg(long, value_name = "DIR", num_args = 1.., conflicts_with_all = [
        "map", "study", "civilians", "tactics", "briefing", "cases", "runs", "enemies", "weapon", "planners", "routes", "export_cases", "seed", "shard", "restart",
        "weapons", "risk", "checkpoint_m", "grid_m", "refinements", "units_per_metre",
    ])]
    pub merge: Vec<PathBuf>,
    #[command(flatten)]
    pub force: Force,
    #[command(flatten)]
    pub weapons: WeaponFile,
    #[command(flatten)]
    risk: RiskFlags,
    #[command(flatten)]
    pub scale: Scale,
}

fn named_file(text: &str) -> std::result::Result<(String, PathBuf), &'static str> {
    let (name, file) = text
        .split_once('=')
        .filter(|(_, file)| !file.is_empty())
        .ok_or("give a name and a file, as in mine=routes.csv")?;
    Ok((name.trim().to_owned(), file.into()))
}

impl Flags {
    pub fn resumes(&self) -> bool {
        self.out.is_some() && !self.restart
    }

    pub fn shard(&self) -> Shard {
        self.shard.unwrap_or(Shard::WHOLE)
    }

    pub fn destination(&self, path: &Path) -> Destination {
        let inputs = self.routes.iter().map(|(_, file)| file).chain(&self.weapons.weapons).chain([&self.map]);
        self.force
            .destination(path, if self.export_cases.is_some() { "trial --export-cases" } else { "trial" })
            .with_inputs(inputs)
    }

    fn kind(&self) -> StudyKind {
        if self.study == Study::Thesis { StudyKind::Thesis } else { StudyKind::Routes }
    }

    fn of_planning(&self) -> [(&'static str, bool); 4] {
        [
            ("--enemies", self.enemies != 1),
            ("--risk, --checkpoint-m, --grid-m or --refinements", self.risk.settings() != RiskSettings::default()),
            ("--routes", !self.routes.is_empty()),
            ("--export-cases", self.export_cases.is_some()),
        ]
    }

    /// The first flag given that only the studies of planners use.
    pub fn first_for_planners(&self) -> Option<&'static str> {
        let mut given = self.of_planning().into_iter().chain([("--planners", !self.planners.is_empty())]);
        given.find(|(_, is_given)| *is_given).map(|(flag, _)| flag)
    }

    /// The first flag given that only the studies with cases use.
    pub fn first_for_cases(&self) -> Option<&'static str> {
        let given = [
            ("--cases", self.cases != USUAL_CASES),
            ("--weapon", self.weapon != "rifle"),
            ("--weapons", self.weapons.weapons.is_some()),
            ("--shard", self.shard.is_some()),
        ];
        given.into_iter().chain(self.of_planning()).find(|(_, is_given)| *is_given).map(|(flag, _)| flag)
    }

    fn planners(&self, own: &[&str]) -> Result<Vec<String>> {
        for (index, name) in own.iter().enumerate() {
            let is_taken = Method::named(&name.to_lowercase()).is_some() || own[..index].contains(name);
            if is_taken || !(1..=60).contains(&name.chars().count()) || name.contains(char::is_control) {
                let cause =
                    if is_taken { "is the name of another planner" } else { "is not 1 to 60 printable characters" };
                return Err(Error::new("--routes", format!("`{}` {cause}", defilade_formats::error::excerpt(name)))
                    .with_remedy("choose another name"));
            }
        }
        let known = || Method::ALL.iter().map(|&(name, _)| name).chain(own.iter().copied());
        let mut named = Vec::new();
        for given in self.planners.iter().map(|given| given.trim()) {
            let name =
                known().find(|name| *name == given).or_else(|| known().find(|name| name.eq_ignore_ascii_case(given)));
            let name = name.ok_or_else(|| Error::unknown("--planners", "planner", given, known()))?;
            if named.contains(&name) {
                return Err(
                    Error::new("--planners", format!("`{name}` is named twice")).with_remedy("name each planner once")
                );
            }
            named.push(name);
        }
        let (always, usual): (&[&str], &[&str]) = match self.kind() {
            StudyKind::Routes => (&[], &["shortest", "area", "grid"]),
            StudyKind::Thesis => (&Design::THESIS_PLANNERS, &["optimal"]),
        };
        let mut planners: Vec<String> = Vec::new();
        for name in [always, if named.is_empty() { usual } else { &named }, own].concat() {
            planners.extend(Some(name.to_owned()).filter(|name| !planners.contains(name)));
        }
        if planners.len() > MOST_PLANNERS {
            return Err(Error::new("--routes", format!("a study compares at most {MOST_PLANNERS} planners")));
        }
        Ok(planners)
    }

    /// `own` names the users' own planners.
    pub fn design(&self, own: &[&str]) -> Result<Design> {
        let RiskSettings { risk_vs_time: risk, checkpoint_m, grid_m, refinements } = self.risk.settings();
        let (weapon, enemies) =
            (self.weapons.armoury()?.get(&self.weapon, "--weapon")?.name.to_string(), self.enemies.into());
        let usual = Condition {
            weapon,
            enemies,
            risk,
            checkpoint_m,
            grid_m,
            refinements,
            returns_fire: false,
            runs: self.runs,
        };
        let varied = [
            ("--weapon", usual.weapon != "rifle"),
            ("--enemies", enemies != 1),
            ("--risk", risk != 10.0),
            ("--checkpoint-m", checkpoint_m != 1.0),
        ];
        let conditions = match (self.kind(), varied.into_iter().find(|(_, is_given)| *is_given)) {
            (StudyKind::Routes, _) => vec![usual],
            (StudyKind::Thesis, None) => Design::thesis_conditions(&usual),
            (StudyKind::Thesis, Some((flag, _))) => {
                return Err(Error::new(flag, "the thesis study varies this itself")
                    .with_remedy("leave it out, or leave out --study"));
            }
        };
        let design = Design {
            study: self.kind(),
            cases: self.cases,
            seed: self.seed,
            conditions,
            planners: self.planners(own)?,
        };
        if design.cases * design.rows_a_case() > MOST_ROWS {
            return Err(Error::new("--cases", format!("the study would have more than the limit of {MOST_ROWS} rows")));
        }
        Ok(design)
    }

    /// With every default spelled out, so that it means the same to a later release.
    pub fn command(&self, program: &str, design: &Design) -> String {
        let Condition { weapon, enemies, risk, checkpoint_m, grid_m, refinements, runs, .. } = &design.conditions[0];
        let built_in: Vec<&str> =
            design.planners.iter().map(String::as_str).filter(|name| Method::named(name).is_some()).collect();
        let order = if self.planners.is_empty() { built_in.join(",") } else { self.planners.join(",") };
        let terms = match design.study {
            StudyKind::Thesis => "--study thesis".to_owned(),
            StudyKind::Routes => {
                format!("--enemies {enemies} --weapon={} --risk {risk} --checkpoint-m {checkpoint_m}", quoted(weapon))
            }
        };
        let mut command = format!(
            "{} trial {} {terms} --grid-m {grid_m} --refinements {refinements} --cases {} --runs {runs} --seed {} --planners={}",
            quoted(program),
            quoted_path(&self.map),
            design.cases,
            design.seed,
            quoted(&order)
        );
        let files = self.routes.iter().map(|(name, file)| ("routes", format!("{name}={}", file.display())));
        let weapons = self.weapons.weapons.iter().map(|file| ("weapons", file.display().to_string()));
        let scale = self.scale.units_per_metre.map(|units| ("units-per-metre", units.to_string()));
        for (flag, value) in files.chain(weapons).chain(scale) {
            command += &format!(" --{flag}={}", quoted(&value));
        }
        command
    }
}
