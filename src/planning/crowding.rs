//! Where people are held up, so that routes can go round the crush.

use std::collections::BTreeMap;

use defilade_nav::quartz::RegionId;
use serde::Serialize;

/// Fewer than this held up in a region is no crush.
const MIN_HELD: f32 = 3.0;
/// What each one who is held up adds to the cost of a metre there.
const PENALTY_A_PERSON: f32 = 0.15;
/// The share of a count that is left after a second.
const KEPT: f32 = 0.85;

/// By base region.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Crowding {
    /// How many have lately been held up.
    held: BTreeMap<RegionId, f32>,
    /// The time lost since that was last worked out.
    lost_s: Vec<f32>,
}

impl Crowding {
    pub fn note(&mut self, region: RegionId, lost_s: f32) {
        self.lost_s.resize(self.lost_s.len().max(region.index() + 1), 0.0);
        self.lost_s[region.index()] += lost_s;
    }

    /// Call it once a second.
    pub fn tally(&mut self) {
        self.held.values_mut().for_each(|held| *held *= KEPT);
        for (region, lost_s) in (0..).map(RegionId).zip(&mut self.lost_s).filter(|(_, lost_s)| **lost_s > 0.0) {
            *self.held.entry(region).or_default() += (1.0 - KEPT) * std::mem::take(lost_s);
        }
        self.held.retain(|_, held| *held > 0.1);
    }

    pub fn regions(&self) -> impl Iterator<Item = RegionId> + '_ {
        self.held.iter().filter(|(_, held)| **held >= MIN_HELD).map(|(region, _)| *region)
    }

    /// What a metre there costs beyond its length.
    pub fn penalty(&self, region: RegionId) -> f32 {
        self.held.get(&region).filter(|held| **held >= MIN_HELD).map_or(0.0, |held| held * PENALTY_A_PERSON)
    }
}
