//! Ting and Zhou's experiment: a squad of ten crosses a city among more and more civilians.

mod report;

use std::sync::Arc;

use defilade_formats::document::to_centimetre;
use defilade_formats::error::{check_range, option};
use defilade_formats::{Error, Result};
use defilade_nav::clock::seconds;
use defilade_nav::mesh::Place;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::experiment::{Experiment, Trial, json_file};
use super::store::Record;
use super::timing::{Timing, time_ms};
use super::{OwnPlanners, Progress, Results, TrialRequest, cancel, store};
use crate::ai::CrowdState;
use crate::export::table::{csv, table};
use crate::planning::{MapSource, Planner, Stage};
use crate::scenario::crowds::MAX_CIVILIANS;
use crate::scenario::spec::{CrowdSpec, GroupSpec, ObjectiveKind, ObjectiveSpec, ScenarioSpec};
use crate::scenario::{Reason, Scenario, ScenarioSource};
use crate::world::{Body, Pedestrian, Simulation};

/// The paper stops at 228.
const DEFAULT_COUNTS: [u32; 8] = [0, 57, 114, 171, 228, 1000, 2500, 5000];
const PLANNERS: [Planner; 2] = [Planner::Quartz, Planner::Flat];
const SQUAD: u32 = 10;
/// The squad is there once all of it is this near the goal.
const THERE_M: f64 = 6.0;

/// One crossing. Only the tick times depend on the machine.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Row {
    pub civilians: u32,
    pub planner: Planner,
    pub seed: u64,
    /// When the last of the squad was there, if it was in time.
    pub arrival_s: Option<f64>,
    /// The ways on that searches weighed: the squad's in all, and the civilians' in each second.
    pub squad_steps: u64,
    pub civilian_steps_per_s: f64,
    pub civilian_speed_mps: f64,
    pub tick_ms_mean: f64,
    pub tick_ms_p99: f64,
    pub state_hash: String,
}

/// A case is one crowd with one planner, and has a row for each run.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Design {
    pub civilians: Vec<u32>,
    pub planners: Vec<Planner>,
    pub runs: u64,
    pub seed: u64,
}

impl Design {
    fn arms(&self) -> impl Iterator<Item = (u32, Planner)> + '_ {
        self.civilians.iter().flat_map(|&count| self.planners.iter().map(move |&planner| (count, planner)))
    }
}

impl store::Design for Design {
    type Row = Row;
    const KIND: store::Kind = store::Kind::Crowd;

    fn cases(&self) -> u64 {
        self.arms().count() as u64
    }

    fn rows_a_case(&self) -> u64 {
        self.runs
    }

    fn case_of(&self, rows: &[Row]) -> Option<u64> {
        let case = self.arms().position(|arm| rows.iter().all(|row| (row.civilians, row.planner) == arm))?;
        Some(case as u64)
    }
}

pub struct CrowdStudy {
    design: Design,
    map: MapSource,
    stage: Arc<Stage>,
    ends: [Place; 2],
    length_m: f64,
    limit_s: f64,
}

pub fn mean_speed_mps(simulation: &Simulation) -> f64 {
    let world = &simulation.world;
    let Some(mut civilians) = world.try_query::<(&Body, &Pedestrian)>() else { return 0.0 };
    super::mean(civilians.iter(world).map(|(body, _)| body.motion.velocity_mps.length())).unwrap_or(0.0)
}

impl CrowdStudy {
    fn scenario(&self, civilians: u32, planner: Planner) -> Result<Scenario> {
        let [start, goal] = self.ends.map(|end| to_centimetre(end.feet));
        let reach = ObjectiveSpec {
            at: goal.into(),
            radius_m: THERE_M.into(),
            count: SQUAD.into(),
            ..ObjectiveKind::Reach.into()
        };
        let squad = GroupSpec {
            count: SQUAD.into(),
            brain: "runner".into(),
            planner: planner.into(),
            spawn: start.into(),
            route: goal.into(),
            objectives: [reach].into_iter().collect(),
            ..GroupSpec::default()
        };
        let mut spec = ScenarioSpec::of_teams([("squad", squad)]).with_time_limit(self.limit_s);
        spec.crowds.push(CrowdSpec { count: civilians.into(), planner: planner.into(), ..CrowdSpec::default() });
        let source = ScenarioSource::from_spec("the crowd study", &spec).with_map(self.map.clone());
        Scenario::load_with(source, |_| Ok(self.stage.clone()))
    }

    /// The graph's edges are made first, so that no tick of `flat` is charged for them.
    fn prepare(&self) {
        if self.design.planners.contains(&Planner::Flat) {
            let visibility_graph = self.stage.visibility_graph();
            (0..visibility_graph.points.len() as u32)
                .into_par_iter()
                .for_each(|point| _ = visibility_graph.edges(&self.stage.nav, point));
        }
    }
}

fn planners(names: &[String]) -> Result<Vec<Planner>> {
    let is_named = |planner: Planner, name: &String| name.trim().eq_ignore_ascii_case(&planner.to_string());
    if let Some(name) = names.iter().find(|name| !PLANNERS.iter().any(|&planner| is_named(planner, name))) {
        return Err(Error::unknown(option("planners"), "planner of the crowd study", name, ["quartz", "flat"]));
    }
    Ok(PLANNERS.into_iter().filter(|&it| names.is_empty() || names.iter().any(|name| is_named(it, name))).collect())
}

impl Trial<'_> for CrowdStudy {
    fn from_request(request: &TrialRequest, _: OwnPlanners, progress: &dyn Progress) -> Result<(Self, Record<Design>)> {
        let mut civilians =
            if request.civilians.is_empty() { DEFAULT_COUNTS.to_vec() } else { request.civilians.clone() };
        civilians.sort_unstable();
        civilians.dedup();
        let largest = check_range("civilians", civilians[civilians.len() - 1], 0..=MAX_CIVILIANS)?;
        let design =
            Design { civilians, planners: planners(&request.planners)?, runs: request.runs(), seed: request.seed };
        let counts: Vec<String> = design.civilians.iter().map(u32::to_string).collect();
        let names: Vec<String> = design.planners.iter().map(Planner::to_string).collect();
        let flags = format!("--study crowd --civilians {} --planners {}", counts.join(","), names.join(","));
        let map = request.open_map()?;
        let stage = progress.load(&map)?;
        let record = Record::new(design, request.command("defilade", &flags), &map, None, &[]);
        let study = Self::from_record(&record, map, stage)?;
        study
            .scenario(largest, study.design.planners[0])
            .map_err(|error| Error::new(option("civilians"), error.parts().1))?;
        study.prepare();
        Ok((study, record))
    }
}

impl Experiment for CrowdStudy {
    type Design = Design;

    /// The squad runs from the south-west to the north-east, between the furthest places that have room for a squad.
    fn from_record(record: &Record<Design>, map: MapSource, stage: Arc<Stage>) -> Result<Self> {
        const ROOM_M2: f64 = 8.0;
        let nav = &stage.pedestrian_mesh().nav;
        let roomy = nav.largest_component().filter(|&id| nav.area(id).outline.area_m2() > ROOM_M2);
        let mut places: Vec<Place> = roomy.map(|id| nav.place(id, nav.area(id).outline.centroid())).collect();
        let is_outdoors = |place: &Place| stage.buildings().indoors(place.area).is_none();
        if places.iter().filter(|place| is_outdoors(place)).count() > 1 {
            places.retain(is_outdoors);
        }
        places.sort_by(|a, b| a.feet.truncate().element_sum().total_cmp(&b.feet.truncate().element_sum()));
        let ends = places.first().copied().zip(places.last().copied());
        let route = ends.and_then(|(start, goal)| stage.nav.shortest_route(start, goal));
        let Some((ends, route)) = ends.zip(route).filter(|(_, route)| route.length_m() > 3.0 * THERE_M) else {
            return Err(Error::new(&stage.level.name, "the ground that civilians can walk is too small to cross")
                .with_remedy("use a larger map, such as metro"));
        };
        Ok(Self {
            design: record.design.clone(),
            ends: ends.into(),
            length_m: route.length_m(),
            limit_s: 4.0 * route.nominal_time_s() + 60.0,
            map,
            stage,
        })
    }

    fn map(&self) -> &MapSource {
        &self.map
    }

    fn run_case(&self, case: u64) -> Result<Vec<Row>> {
        let design = &self.design;
        let (civilians, planner) = design.arms().nth(case as usize).expect("cases are counted from the arms");
        let scenario = self.scenario(civilians, planner)?;
        let seeds = (0..design.runs).into_par_iter().map(|run| design.seed.wrapping_add(run));
        seeds.map(|seed| cross(&scenario, civilians, planner, seed)).collect()
    }

    fn results(&self, command: &str, rows: &[Row]) -> (Results, String) {
        let summary = table(report::HEADER, 1, report::summary_rows(rows));
        let text = format!("a squad of ten runs {:.0} m; means over the runs\n\n{summary}", self.length_m);
        (serde_json::json!({ "version": 1, "command": command, "length_m": self.length_m, "rows": rows }).into(), text)
    }

    fn files(&self, command: &str, rows: &[Row], results: &Results) -> Result<Vec<Vec<u8>>> {
        Ok(vec![csv(rows)?, json_file(results)?, report::html(self, command, rows)])
    }
}

fn cross(scenario: &Scenario, civilians: u32, planner: Planner, seed: u64) -> Result<Row> {
    let (mut simulation, mut samples_ms, mut speeds_mps) = (scenario.start(seed), Vec::new(), Vec::new());
    while simulation.outcome().is_none() {
        cancel::check()?;
        samples_ms.push(time_ms(|| simulation.step()));
        speeds_mps.extend(simulation.tick().is_multiple_of(30).then(|| mean_speed_mps(&simulation)));
    }
    let (crowd_state, time_s, tick) =
        (simulation.world.resource::<CrowdState>(), seconds(simulation.tick()), Timing::of(samples_ms));
    Ok(Row {
        civilians,
        planner,
        seed,
        arrival_s: simulation.outcome().filter(|outcome| outcome.reason == Reason::Objectives).map(|_| time_s),
        squad_steps: crowd_state.soldiers_steps,
        civilian_steps_per_s: crowd_state.civilians_steps as f64 / time_s,
        civilian_speed_mps: super::mean(speeds_mps).unwrap_or(0.0),
        tick_ms_mean: tick.mean,
        tick_ms_p99: tick.p99,
        state_hash: format!("{:016x}", simulation.state_hash()),
    })
}
