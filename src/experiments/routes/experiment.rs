//! The study of routes as an [`Experiment`]: from a request to a design, and from rows to results.

use std::path::Path;
use std::sync::Arc;

use defilade_formats::error::option;
use defilade_formats::files::Destination;
use defilade_formats::{Error, Result};
use defilade_nav::mesh::{AreaId, Sampler};
use rayon::prelude::*;

use super::{Condition, Design, Entry, Method, Planner, RouteFile, RouteStudy, StudyKind, TrialResults, report};
use crate::combat::Armoury;
use crate::experiments::experiment::{Experiment, Findings, Trial, json_file};
use crate::experiments::pool::Pool;
use crate::experiments::store::{Cases, Design as _, Record};
use crate::experiments::{OwnPlanners, Progress, Results, StoredRun, Study, TrialRequest};
use crate::export::shell::quoted;
use crate::planning::{MapSource, RiskSettings, Stage};

const MAX_ROWS: u64 = 4_000_000;
const MAX_PLANNERS: usize = 32;

/// `own` names the users' own planners.
fn planners(request: &TrialRequest, kind: StudyKind, own: &[&str]) -> Result<Vec<String>> {
    for (index, name) in own.iter().enumerate() {
        let is_taken = Method::named(&name.to_lowercase()).is_some() || own[..index].contains(name);
        if is_taken || !(1..=60).contains(&name.chars().count()) || name.contains(char::is_control) {
            let cause = if is_taken { "is the name of another planner" } else { "is not 1 to 60 printable characters" };
            return Err(Error::new(option("routes"), format!("`{}` {cause}", defilade_formats::error::excerpt(name)))
                .with_remedy("choose another name"));
        }
    }
    let known = || Method::ALL.iter().map(|&(name, _)| name).chain(own.iter().copied());
    let mut named = Vec::new();
    for given in request.planners.iter().map(|given| given.trim()) {
        let name =
            known().find(|name| *name == given).or_else(|| known().find(|name| name.eq_ignore_ascii_case(given)));
        let name = name.ok_or_else(|| Error::unknown(option("planners"), "planner", given, known()))?;
        if named.contains(&name) {
            return Err(Error::new(option("planners"), format!("`{name}` is named twice"))
                .with_remedy("name each planner once"));
        }
        named.push(name);
    }
    let (always, usual): (&[&str], &[&str]) = match kind {
        StudyKind::Routes => (&[], &["shortest", "area", "grid"]),
        StudyKind::Thesis => (&Design::THESIS_PLANNERS, &["optimal"]),
    };
    let mut planners: Vec<String> = Vec::new();
    for name in [always, if named.is_empty() { usual } else { &named }, own].concat() {
        planners.extend(Some(name.to_owned()).filter(|name| !planners.contains(name)));
    }
    if planners.len() > MAX_PLANNERS {
        return Err(Error::new(option("routes"), format!("a study compares at most {MAX_PLANNERS} planners")));
    }
    Ok(planners)
}

fn design(request: &TrialRequest, own: &[&str]) -> Result<Design> {
    let kind = if request.study == Study::Thesis { StudyKind::Thesis } else { StudyKind::Routes };
    let RiskSettings { risk_vs_time: risk, checkpoint_m, grid_m, refinements } = request.settings;
    let weapon = request.armoury()?.get(&request.weapon, &option("weapon"))?.name.to_string();
    let TrialRequest { enemies, cases, seed, .. } = *request;
    let usual = Condition {
        weapon,
        enemies,
        risk,
        checkpoint_m,
        grid_m,
        refinements,
        returns_fire: false,
        runs: request.runs(),
    };
    let varied = [
        ("weapon", usual.weapon != "rifle"),
        ("enemies", enemies != 1),
        ("risk", risk != 10.0),
        ("checkpoint_m", checkpoint_m != 1.0),
    ];
    let conditions = match (kind, varied.into_iter().find(|(_, is_given)| *is_given)) {
        (StudyKind::Routes, _) => vec![usual],
        (StudyKind::Thesis, None) => Design::thesis_conditions(&usual),
        (StudyKind::Thesis, Some((name, _))) => {
            let remedy = format!("leave it out, or leave out {}", option("study"));
            return Err(Error::new(option(name), "the thesis study varies this itself").with_remedy(remedy));
        }
    };
    let design = Design { study: kind, cases, seed, conditions, planners: planners(request, kind, own)? };
    if design.cases * design.rows_a_case() > MAX_ROWS {
        return Err(Error::new(
            option("cases"),
            format!("the study would have more than the limit of {MAX_ROWS} rows"),
        ));
    }
    Ok(design)
}

fn command(request: &TrialRequest, program: &str, design: &Design) -> String {
    let Condition { weapon, enemies, risk, checkpoint_m, grid_m, refinements, .. } = &design.conditions[0];
    let built_in: Vec<&str> =
        design.planners.iter().map(String::as_str).filter(|name| Method::named(name).is_some()).collect();
    let order = quoted(&if request.planners.is_empty() { built_in.join(",") } else { request.planners.join(",") });
    let condition = match design.study {
        StudyKind::Thesis => "--study thesis".to_owned(),
        StudyKind::Routes => {
            format!("--enemies {enemies} --weapon={} --risk {risk} --checkpoint-m {checkpoint_m}", quoted(weapon))
        }
    };
    let cases = design.cases;
    request.command(
        program,
        &format!("{condition} --grid-m {grid_m} --refinements {refinements} --planners={order} --cases {cases}"),
    )
}

/// This program's name, and a checksum that changes with the planners that are built into it.
fn program(own: OwnPlanners) -> (String, Option<u64>) {
    let path = std::env::current_exe().ok().filter(|_| own.iter().any(|(_, planner)| !planner.may_change()));
    let name = path.as_deref().and_then(Path::file_name).map(|name| name.to_string_lossy().into_owned());
    let checksum = path.and_then(|path| std::fs::read(path).ok()).map(|bytes| xxhash_rust::xxh3::xxh3_64(&bytes));
    (name.unwrap_or("defilade".into()), checksum)
}

/// The thesis's cases are out of doors, on a level that has an outdoors.
fn ground(design: &Design, stage: &Stage) -> Sampler {
    let mut areas: Vec<AreaId> = stage.nav.largest_component().collect();
    let is_outdoors = |id: &AreaId| stage.buildings().indoors(*id).is_none();
    if design.study == StudyKind::Thesis && areas.iter().any(is_outdoors) {
        areas.retain(is_outdoors);
    }
    Sampler::new(&stage.nav, areas.into_iter())
}

impl<'a> Trial<'a> for RouteStudy<'a> {
    fn from_request(
        request: &TrialRequest,
        own: OwnPlanners<'a>,
        progress: &dyn Progress,
    ) -> Result<(Self, Record<Design>)> {
        let route_files = request.routes.iter().map(|(name, path)| Ok((name.clone(), RouteFile::read(path)?)));
        let route_files: Vec<(String, RouteFile)> = route_files.collect::<Result<_>>()?;
        let names: Vec<&str> =
            own.iter().map(|&(name, _)| name).chain(route_files.iter().map(|(name, _)| &**name)).collect();
        let design = design(request, &names)?;
        let map = request.open_map()?;
        let stage = progress.load(&map)?;

        let (program, checksum) = program(own);
        let checksums: Vec<u64> = route_files.iter().map(|(_, file)| file.checksum).chain(checksum).collect();
        let command = command(request, &program, &design);
        let record = Record::new(design, command, &map, request.weapons_text()?, &checksums);
        let study = Self { own, route_files, ..Self::from_record(&record, map, stage)? };
        let cases: Vec<u64> = (0..request.cases).filter(|&case| request.shard().holds(case)).collect();
        for (_, file) in &study.route_files {
            study.visit_cases(&cases, |case| file.plan(case).map(drop))?;
        }
        Ok((study, record))
    }
}

impl Experiment for RouteStudy<'_> {
    type Design = Design;

    fn from_record(record: &Record<Design>, map: MapSource, stage: Arc<Stage>) -> Result<Self> {
        let armoury = record.weapons.iter().try_fold(Armoury::built_in(), |armoury, text| {
            armoury.with_changes(&Armoury::parse_changes("the study's weapons", text)?)
        })?;
        Ok(Self {
            design: record.design.clone(),
            weapons: record.weapons.clone(),
            ground: ground(&record.design, &stage),
            pool: Pool::new(&stage),
            own: &[],
            route_files: Vec::new(),
            map,
            stage,
            armoury,
        })
    }

    fn map(&self) -> &MapSource {
        &self.map
    }

    fn check_finished(&self, cases: &Cases<Design>) -> Result<()> {
        self.check_unchanged(cases)
    }

    fn run_case(&self, case: u64) -> Result<Vec<Entry>> {
        let placement = self.placement(case)?;
        let planners = self.design.planners.len();
        let arms = (0..self.design.rows_a_case() as usize).into_par_iter();
        arms.map(|arm| self.with_case((case, arm / planners), &placement, |case| self.entry(case, arm % planners)))
            .collect()
    }

    fn results(&self, _: &str, entries: &[Entry]) -> (Results, String) {
        let results = self.statistics(entries);
        let text = report::text::text(&self.stage.level.name, &self.design, &results);
        (Results(Findings::Routes(results.into())), text)
    }

    fn files(&self, command: &str, entries: &[Entry], _: &Results) -> Result<Vec<Vec<u8>>> {
        let results = self.statistics(entries);
        let report = report::html(self, command, entries, &results)?;
        Ok(vec![results.rows_csv(), results.summary_csv(), results.comparisons_csv(), json_file(&results)?, report])
    }

    fn record_run(&self, entry: &Entry, stored: &StoredRun, destination: &Destination) -> Result<bool> {
        if stored.is_baseline {
            return Err(Error::new(option("baseline"), "only a tactics study has two arms in a row")
                .with_remedy("leave it out"));
        }
        let row = &entry.row;
        let run = stored.checked_run(row.hit_runs.first().copied().unwrap_or(0), row.runs.max(1))?;
        let is_hit = self.record(entry, run, destination)?;
        Ok(run >= row.runs || is_hit == row.hit_runs.contains(&run))
    }
}

impl RouteStudy<'_> {
    fn statistics(&self, entries: &[Entry]) -> TrialResults {
        TrialResults::of(&self.design, entries.iter().map(|entry| entry.row.clone()).collect())
    }
}
