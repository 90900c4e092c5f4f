//! Ganzhorn and de Beaumont's trial: how many of a hundred items each agent picks up in 500 s.

mod foragers;
mod ray_map;
mod report;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use defilade_formats::document::to_centimetre;
use defilade_formats::{Error, Result};
use defilade_nav::mesh::Sampler;
use defilade_nav::random;
pub use foragers::Forager;
pub use ray_map::RayMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::experiment::{Experiment, Trial, json_file};
use super::store::Record;
use super::{OwnPlanners, Progress, Results, TrialRequest, cancel, store};
use crate::control::quagent::UNITS_PER_M;
use crate::export::table::{csv, table};
use crate::planning::{MapSource, Stage};
use crate::scenario::{Scenario, ScenarioSource};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Row {
    pub agent: Forager,
    pub seed: u64,
    pub items: usize,
    pub walked_m: f64,
    /// How many squares of 2 m it stood in.
    pub squares: usize,
    pub state_hash: String,
}

/// A case is one seed, and has a row for each forager.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Design {
    pub runs: u64,
    pub seed: u64,
}

impl store::Design for Design {
    type Row = Row;
    const KIND: store::Kind = store::Kind::Forage;

    fn cases(&self) -> u64 {
        self.runs
    }

    fn rows_a_case(&self) -> u64 {
        Forager::ALL.len() as u64
    }

    fn case_of(&self, rows: &[Row]) -> Option<u64> {
        let seed = rows.first()?.seed;
        let expected = Forager::ALL.map(|(_, agent)| (agent, seed));
        rows.iter().map(|row| (row.agent, row.seed)).eq(expected).then_some(seed.wrapping_sub(self.seed))
    }
}

/// The built-in scenario on this map, with the items and the start drawn by the seed.
pub fn scenario(map: &MapSource, stage: &Arc<Stage>, seed: u64) -> Result<Scenario> {
    let mut source = ScenarioSource::open("forage")?.with_map(map.clone());
    for table in 1..=source.spec()?.items.items().len() {
        source = source.with_value(format!("items.{table}.seed"), seed as u32)?;
    }
    let nav = &stage.pedestrian_mesh().nav;
    if nav.largest_component().next().is_some() {
        let start = Sampler::new(nav, nav.largest_component()).draw(&mut random::stream(seed, "forager", [0, 0]));
        source = source.with_value("teams.foragers.spawn", to_centimetre(start.feet))?;
    }
    Scenario::load_with(source, |_| Ok(stage.clone()))
}

/// With a map, it also draws what rays find at each of its stops.
pub fn forage(scenario: &Scenario, agent: Forager, seed: u64, map: Option<&mut RayMap>) -> Row {
    let foray = foragers::live(agent, scenario.start(seed), seed, map);
    Row {
        agent,
        seed,
        items: foray.quagent.inventory(&foray.simulation).len(),
        walked_m: foray.quagent.walked_units / UNITS_PER_M,
        squares: foray.squares.len(),
        state_hash: format!("{:016x}", foray.simulation.state_hash()),
    }
}

pub struct ForageStudy {
    design: Design,
    map: MapSource,
    stage: Arc<Stage>,
}

impl Trial<'_> for ForageStudy {
    fn from_request(request: &TrialRequest, _: OwnPlanners, progress: &dyn Progress) -> Result<(Self, Record<Design>)> {
        let map = request.open_map()?;
        let stage = progress.load(&map)?;
        scenario(&map, &stage, request.seed)?;
        let design = Design { runs: request.runs(), seed: request.seed };
        let record = Record::new(design, request.command("defilade", "--study forage"), &map, None, &[]);
        Ok((Self::from_record(&record, map, stage)?, record))
    }
}

impl Experiment for ForageStudy {
    type Design = Design;

    fn from_record(record: &Record<Design>, map: MapSource, stage: Arc<Stage>) -> Result<Self> {
        Ok(Self { design: record.design.clone(), map, stage })
    }

    fn map(&self) -> &MapSource {
        &self.map
    }

    fn run_case(&self, case: u64) -> Result<Vec<Row>> {
        let seed = self.design.seed.wrapping_add(case);
        let scenario = scenario(&self.map, &self.stage, seed)?;
        Forager::ALL.iter().map(|&(_, agent)| cancel::check().map(|()| forage(&scenario, agent, seed, None))).collect()
    }

    fn results(&self, command: &str, rows: &[Row]) -> (Results, String) {
        let text = format!(
            "100 items and 500 s on {}; means over {} seeds\n\n{}\n\n{}",
            self.stage.level.name,
            rows.len() / Forager::ALL.len(),
            table(report::HEADER, 1, report::summary_rows(rows)),
            report::KEY
        );
        (
            serde_json::json!({ "version": 1, "command": command, "agents": report::summaries(rows), "rows": rows })
                .into(),
            text,
        )
    }

    fn files(&self, command: &str, rows: &[Row], results: &Results) -> Result<Vec<Vec<u8>>> {
        let first = scenario(&self.map, &self.stage, self.design.seed)?;
        let draw = |&(name, agent): &(&str, Forager)| {
            let mut map = RayMap::blank(&self.stage);
            forage(&first, agent, self.design.seed, Some(&mut map));
            map.png().map_err(|error| Error::new(format!("{name}.png"), error))
        };
        let pictures: Vec<Vec<u8>> = Forager::ALL.par_iter().map(draw).collect::<Result<_>>()?;
        Ok([vec![csv(rows)?, json_file(results)?, report::html(self, command, rows)], pictures].concat())
    }
}
