//! All that `map check` tells of a stage.

use std::collections::BTreeMap;
use std::sync::Arc;

use defilade_nav::mesh::Opening;
use serde::Serialize;

use super::{Problem, WalkResults, inspect, walk};
use crate::planning::Stage;

/// What is in a map, and what is wrong with it. It serialises as `map check --json` prints it.
#[derive(Serialize)]
pub struct MapReport {
    pub(crate) entities: usize,
    pub(crate) brushes: usize,
    pub(crate) patches: usize,
    pub(crate) areas: usize,
    pub(crate) gateways: usize,
    pub(crate) walkable_m2: f64,
    pub(crate) spawns: usize,
    pub(crate) spawns_on_area: usize,
    pub(crate) build_s: f64,
    pub(crate) warnings: Vec<String>,
    pub(crate) walk: WalkResults,
    /// How many gateways have each action.
    pub(crate) actions: BTreeMap<&'static str, usize>,
    pub(crate) doorways: usize,
    pub(crate) windows: usize,
    pub(crate) buildings: u32,
    pub(crate) rooms: u32,
    pub(crate) indoors_m2: f64,
    pub(crate) problems: Vec<Problem>,
}

impl MapReport {
    /// The most trips that may be asked for.
    pub const MAX_TRIPS: u64 = 10_000_000;

    /// With some `trips`, a simulated body also walks so many random routes, and groups pass both ways through each lift,
    /// ladder and door. `on_trip` is called after each.
    pub fn of(stage: &Arc<Stage>, trips: u64, seed: u64, on_trip: impl Fn() + Sync) -> defilade_formats::Result<Self> {
        let walk =
            walk(stage, defilade_formats::error::check_range("walk", trips, 0..=Self::MAX_TRIPS)?, seed, on_trip);
        let nav = &stage.nav;
        let counts = stage.level.counts;
        let (mut actions, mut openings) = (BTreeMap::new(), Vec::new());
        for (_, gateway) in nav.ground().flat_map(|id| nav.exits(id)) {
            *actions.entry(gateway.action.name()).or_default() += 1;
            openings.extend(nav.opening(gateway, &stage.level.space));
        }
        let indoors = || nav.ground().filter_map(|id| Some((id, stage.buildings().indoors(id)?)));
        let [doorways, windows] =
            [Opening::Doorway, Opening::Window].map(|kind| openings.iter().filter(|&&opening| opening == kind).count());
        Ok(Self {
            entities: counts.entities,
            brushes: counts.brushes,
            patches: counts.patches,
            areas: nav.ground().count(),
            gateways: nav.ground().map(|id| nav.exits(id).count()).sum(),
            walkable_m2: nav.ground_m2(),
            spawns: stage.level.spawns().count(),
            spawns_on_area: stage.spawns().count(),
            build_s: stage.build_time.as_secs_f64(),
            warnings: stage.warnings().to_vec(),
            problems: inspect(stage, &walk),
            walk,
            actions,
            doorways,
            windows,
            buildings: indoors().map(|(_, place)| place.building + 1).max().unwrap_or(0),
            rooms: nav.ground().filter_map(|id| stage.buildings().room(id)).max().map_or(0, |last| last + 1),
            indoors_m2: indoors().fold(0.0, |sum_m2, (id, _)| sum_m2 + nav.area(id).outline.area_m2()),
        })
    }
}
