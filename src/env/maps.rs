//! The maps that tasks are played on: generated cities for training, others held out, or the user's own.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex};

use defilade_formats::town::{self, Style};
use defilade_formats::{Error, Result};
use defilade_nav::mesh::Sampler;
use rayon::prelude::*;

use crate::planning::{MapSource, Stage};

const CITY_M: f64 = 80.0;
const TRAINING_SEEDS: RangeInclusive<u64> = 1..=16;
const HELD_OUT_SEEDS: RangeInclusive<u64> = 1001..=1008;

pub struct Arena {
    pub map: MapSource,
    pub stage: Arc<Stage>,
    /// Where a body can get to by walking alone.
    pub ground: Sampler,
}

impl Arena {
    fn load(map: MapSource) -> Result<Arc<Self>> {
        let stage = Arc::new(Stage::load(&map)?);
        let nav = &stage.pedestrian_mesh().nav;
        if nav.largest_component().next().is_none() {
            return Err(Error::new(&map.name, "the map has no floor on which a body can walk upright"));
        }
        // All that a step could otherwise wait for.
        stage.route_table();
        Ok(Arc::new(Self { ground: Sampler::new(nav, nav.largest_component()), map, stage }))
    }

    /// Every task of a process shares them.
    fn city(seed: u64) -> Result<Arc<Self>> {
        static MADE: Mutex<BTreeMap<u64, Arc<Arena>>> = Mutex::new(BTreeMap::new());
        if let Some(known) = MADE.lock().ok().and_then(|made| made.get(&seed).cloned()) {
            return Ok(known);
        }
        let text = town::generate(if seed.is_multiple_of(2) { Style::Metro } else { Style::Market }, CITY_M, seed);
        let arena = Self::load(MapSource::from_bytes(format!("city-{seed}"), text.into_bytes()))?;
        _ = MADE.lock().map(|mut made| made.insert(seed, arena.clone()));
        Ok(arena)
    }

    /// `train`, `test`, or a map as the command line takes it.
    pub fn named(name: &str) -> Result<Vec<Arc<Self>>> {
        match name {
            "train" => TRAINING_SEEDS.into_par_iter().map(Self::city).collect(),
            "test" => HELD_OUT_SEEDS.into_par_iter().map(Self::city).collect(),
            map => Ok(vec![Self::load(MapSource::open(map)?)?]),
        }
    }
}
