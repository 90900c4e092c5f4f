//! The maps that a scenario draws from: generated towns for training, others held out, or the user's own.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex};

use defilade_formats::document::is_same_name;
use defilade_formats::town::{self, Style};
use defilade_formats::{Error, Result};
use defilade_nav::mesh::Sampler;
use rayon::prelude::*;

use crate::planning::{MapSource, Stage};

const TOWN_M: f64 = 80.0;
const TOWN_SETS: [(&str, RangeInclusive<u64>); 2] = [("train", 1..=16), ("test", 1001..=1008)];

/// A loaded map, with the ground on which places are drawn.
pub struct Arena {
    pub map: MapSource,
    pub stage: Arc<Stage>,
    /// Where a body can get to by walking alone.
    pub ground: Sampler,
}

fn town_seeds(name: &str) -> Option<RangeInclusive<u64>> {
    TOWN_SETS.into_iter().find(|(known, _)| is_same_name(known, name)).map(|(_, seeds)| seeds)
}

fn town(seed: u64) -> MapSource {
    let text = town::generate(if seed.is_multiple_of(2) { Style::Metro } else { Style::Market }, TOWN_M, seed);
    MapSource::from_bytes(format!("city-{seed}"), text.into_bytes())
}

/// The maps of the set `train` or `test`; `None` for any other name.
pub fn towns(name: &str) -> Option<Vec<MapSource>> {
    Some(town_seeds(name)?.map(town).collect())
}

impl Arena {
    pub fn of(map: MapSource, stage: Arc<Stage>) -> Result<Arc<Self>> {
        map.check_for_matches()?;
        let nav = &stage.pedestrian_mesh().nav;
        if nav.largest_component().next().is_none() {
            return Err(Error::new(&map.name, "the map has no floor on which a body can walk upright"));
        }
        // All that a step could otherwise wait for.
        stage.route_table();
        Ok(Arc::new(Self { ground: Sampler::new(nav, nav.largest_component()), map, stage }))
    }

    /// Every task of a process shares them.
    fn town(seed: u64) -> Result<Arc<Self>> {
        static MADE: Mutex<BTreeMap<u64, Arc<Arena>>> = Mutex::new(BTreeMap::new());
        if let Some(known) = MADE.lock().ok().and_then(|made| made.get(&seed).cloned()) {
            return Ok(known);
        }
        let map = town(seed);
        let stage = Stage::load(&map)?;
        let arena = Self::of(map, stage.into())?;
        _ = MADE.lock().map(|mut made| made.insert(seed, arena.clone()));
        Ok(arena)
    }

    /// As [`towns`], loaded.
    pub fn towns(name: &str) -> Option<Result<Vec<Arc<Self>>>> {
        Some(town_seeds(name)?.into_par_iter().map(Self::town).collect())
    }
}
