//! Where each follower belongs. A place for which there is no room folds into the leader's own steps.

use defilade_nav::mesh::{NavMesh, Place};
use glam::DVec2;
use serde::Serialize;

use super::Squad;

const SPACING_M: f64 = 2.2;
const FILE_M: f64 = 1.8;
/// A place is kept while there is room for this share of the way out to it.
const MIN_SHARE: f64 = 0.6;

/// How followers stand about their leader.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Formation {
    /// A pair ahead, and the rest in pairs behind.
    Box,
    /// Abreast.
    Line,
    /// In single file.
    Column,
    /// Spreading out behind.
    Wedge,
    /// No places: each steers by those about it.
    Flock,
}

impl Formation {
    pub(crate) const ALL: [(&str, Self); 5] = [
        ("box", Self::Box),
        ("line", Self::Line),
        ("column", Self::Column),
        ("wedge", Self::Wedge),
        ("flock", Self::Flock),
    ];

    pub(crate) fn name(self) -> &'static str {
        Self::ALL[self as usize].0
    }

    /// In the round that a player's key goes through.
    #[cfg(feature = "view")]
    pub(crate) fn next(self) -> Self {
        Self::ALL[(self as usize + 1) % Self::Flock as usize].1
    }

    /// Ahead of the leader and to its left, for a rank from 1.
    pub(crate) fn offset_m(self, rank: usize) -> DVec2 {
        let (side, row) = (if rank % 2 == 1 { 1.0 } else { -1.0 }, rank.div_ceil(2) as f64);
        match self {
            Self::Box => DVec2::new(if row == 1.0 { 1.0 } else { 1.0 - row }, side) * SPACING_M,
            Self::Line => DVec2::new(0.0, side * row) * SPACING_M,
            Self::Column | Self::Flock => DVec2::new(-FILE_M * rank as f64, 0.0),
            Self::Wedge => DVec2::new(-row, side * row * 0.8) * SPACING_M,
        }
    }
}

impl Squad {
    /// The leader's step that is so far behind it, and its heading there.
    fn behind(&self, leader: Place, mut back_m: f64, nav: &NavMesh) -> (Place, DVec2) {
        let (mut last, mut heading) = (leader, self.heading);
        for (index, &crumb) in self.trail.iter().enumerate() {
            if back_m <= 0.0 {
                break;
            }
            let (way, gap_m) = (crumb.feet - last.feet).truncate().normalize_and_length();
            heading = self.heading_at(index).unwrap_or(heading);
            last = if gap_m > back_m { nav.slide(last, way * back_m, |_| true) } else { crumb };
            back_m -= gap_m;
        }
        (nav.slide(last, -heading * back_m.max(0.0), |_| true), heading)
    }

    /// The leader's heading when it was nearest to a point.
    pub fn heading_behind(&self, point: glam::DVec3) -> DVec2 {
        let nearest =
            (0..self.trail.len()).min_by_key(|&index| self.trail[index].feet.distance_squared(point).to_bits());
        nearest.and_then(|index| self.heading_at(index)).unwrap_or(self.heading)
    }

    fn heading_at(&self, index: usize) -> Option<DVec2> {
        let (newer, older) = (self.trail[index.saturating_sub(3)], self.trail[(index + 3).min(self.trail.len() - 1)]);
        (newer.feet - older.feet).truncate().try_normalize()
    }

    /// A rank's place in single file.
    pub fn in_file(&self, leader: Place, rank: usize, nav: &NavMesh) -> Place {
        self.behind(leader, FILE_M * rank as f64, nav).0
    }

    /// `None` where there is no room for it, now or a few steps on.
    pub fn slot(&self, leader: Place, offset_m: DVec2, nav: &NavMesh) -> Option<Place> {
        const AHEAD_M: f64 = 1.5;
        let reached = |from: Place, way: DVec2| {
            let is_upright = |id, _| !nav.area(nav.gateway(id).to).flags.is_low;
            let room_m = (nav.advance(from, way * 1.1, is_upright).0.feet - from.feet).truncate().length() / 1.1;
            (room_m >= MIN_SHARE * way.length()).then(|| nav.advance(from, way.clamp_length_max(room_m), is_upright).0)
        };
        let (abreast, heading) = self.behind(leader, -offset_m.x, nav);
        let slot = reached(reached(abreast, heading * offset_m.x.max(0.0))?, heading.perp() * offset_m.y)?;
        (offset_m.y == 0.0 || reached(slot, heading * AHEAD_M).is_some()).then_some(slot)
    }
}
