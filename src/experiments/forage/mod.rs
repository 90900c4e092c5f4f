//! Ganzhorn and de Beaumont's trial: how many of a hundred items each agent picks up in 500 s.

mod foragers;
mod ray_map;
mod report;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use defilade_formats::Result;
use defilade_formats::document::point_text;
use defilade_nav::mesh::Sampler;
use defilade_nav::random;
use serde::{Deserialize, Serialize};

use super::store;
use crate::control::quagent::UNITS_PER_M;
use crate::planning::{MapSource, Stage};
use crate::scenario::{Scenario, ScenarioSource};
pub use foragers::Forager;
pub use ray_map::RayMap;
pub use report::{HEADER, KEY, html, summaries, summary_rows};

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
    for table in 1..=source.document()?.items_of("items").len() {
        source = source.with_setting(format!("items.{table}.seed={}", seed as u32));
    }
    let nav = &stage.pavement().nav;
    if nav.largest_piece().next().is_some() {
        let start = Sampler::new(nav, nav.largest_piece()).draw(&mut random::stream(seed, "forager", [0, 0]));
        source = source.with_setting(format!("teams.foragers.spawn=[{}]", point_text(start.feet)));
    }
    Scenario::load_with(source, |_| Ok(stage.clone()))
}

/// With a map, it also draws what rays find at each of its stops.
pub fn forage(scenario: &Scenario, agent: Forager, seed: u64, map: Option<&mut RayMap>) -> Row {
    let trip = foragers::live(agent, scenario.start(seed), seed, map);
    Row {
        agent,
        seed,
        items: trip.quagent.inventory(&trip.simulation).len(),
        walked_m: trip.quagent.walked_units / UNITS_PER_M,
        squares: trip.squares.len(),
        state_hash: format!("{:016x}", trip.simulation.state_hash()),
    }
}
