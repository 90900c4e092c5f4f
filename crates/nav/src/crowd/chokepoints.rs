//! Doorways, stairs and gaps where two cannot pass, and taking turns through them.

use std::collections::BTreeMap;

use glam::DVec3;
use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};

use super::polyline::Polyline;
use crate::agent::body::BOX;
use crate::clock::ticks;
use crate::mesh::{AreaId, Gateway, NavMesh, Place};
use crate::path::Route;

/// With less room than this across for a human's feet, people go one way at a time.
const NARROW_M: f64 = 0.85;
/// Narrow places that are nearer together are taken as one, since there is no room to wait between them.
const TOGETHER_M: f64 = 3.0;
/// One who is this far past a narrow place has cleared it.
const CLEARED_M: f64 = 1.0;
/// While others wait, one side has this long to set out.
const TURN_S: f64 = 6.0;
/// What somebody has said holds this long, so that nothing is left behind by the dead or by a change of plan.
const LEASE_TICKS: u64 = 15;

/// A narrow seam or a low place on a route.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Chokepoint {
    /// The distance to it along the route.
    pub along_m: f64,
    /// Its position.
    pub at: DVec3,
    key: [AreaId; 2],
    side: bool,
}

/// The low places that a route is about to go through as one, such as a window's sill or a crawlway, each with how
/// far off it is.
pub fn low_places(nav: &NavMesh, route: &Route, passed: usize, feet: DVec3, within_m: f64) -> Vec<Chokepoint> {
    let (mut found, mut along_m, mut span) = (Vec::<Chokepoint>::new(), 0.0, [feet; 2]);
    for (index, leg) in route.legs().skip(passed).enumerate() {
        if along_m > found.last().map_or(within_m, |last| last.along_m + TOGETHER_M) {
            break;
        }
        let low = leg.crouches.then(|| [leg.from, leg.from.midpoint(leg.to), leg.to]).into_iter().flatten();
        for place in low.filter_map(|point| nav.snap(point)).filter(|place| nav.area(place.area).flags.is_low) {
            span = [if found.is_empty() { leg.from } else { span[0] }, leg.to];
            found.push(Chokepoint { along_m, at: place.feet, key: [place.area; 2], side: false });
        }
        along_m += (leg.to - if index == 0 { feet } else { leg.from }).truncate().length();
    }
    // Any direction tells the two sides apart, if it lies along no common wall.
    let side = (span[1] - span[0]).dot(DVec3::new(1.0, 0.37, 0.0)) > 0.0;
    found.iter_mut().for_each(|chokepoint| chokepoint.side = side);
    found
}

/// Those of one path, as far as it has been searched.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Chokepoints {
    found: Vec<Chokepoint>,
    searched: Option<(Place, f64)>,
}

fn is_narrow(nav: &NavMesh, seam: &Gateway) -> bool {
    let narrow_m = NARROW_M + 2.0 * (nav.agent().radius_m - BOX.half_width_m);
    let across = seam.outward.perp() * narrow_m;
    let is_narrow_on = |area: AreaId| {
        let middle = nav.place(area, seam.centre().move_towards(nav.area(area).outline.centroid(), 0.01));
        nav.room_m(middle, across) + nav.room_m(middle, -across) < narrow_m
    };
    seam.width_m() < narrow_m && (is_narrow_on(seam.from) || is_narrow_on(seam.to))
}

impl Chokepoints {
    pub fn search(&mut self, nav: &NavMesh, path: &Polyline, span_m: [f64; 2]) {
        let place_at = |along_m| nav.snap(path.at(along_m)).map(|place| (place, along_m));
        self.searched = self.searched.or_else(|| place_at(span_m[0]));
        // Waypoints lie on seams, and a ray that starts on one may start beyond it. So each ray ends a little short.
        const SHORT_M: f64 = 0.02;
        let last_m = span_m[1].min(path.length_m() - 2.0 * SHORT_M);
        while let Some((place, from_m)) = self.searched.filter(|&(_, from_m)| from_m < last_m) {
            let to_m = (path.next_turn_m(from_m + 2.0 * SHORT_M) - SHORT_M).min(from_m + 10.0);
            let reached = nav.free_place(place).and_then(|place| {
                nav.raycast(place, path.at(to_m), |id, point| {
                    let seam = nav.gateway(id);
                    let key = [seam.from.min(seam.to), seam.from.max(seam.to)];
                    // One whose path grazes a seam, and so crosses it both ways, would wait for itself.
                    if is_narrow(nav, seam) && self.found.iter().all(|known| known.key != key) {
                        let along_m = from_m + point.distance(place.feet.truncate());
                        let at = nav.place(seam.from, seam.centre()).feet;
                        self.found.push(Chokepoint { along_m, at, key, side: seam.from < seam.to });
                    }
                    true
                })
            });
            self.searched = reached.map(|place| (place, to_m)).or_else(|| place_at(to_m)).or(Some((place, to_m)));
        }
    }

    /// The next that are taken as one, without those that are cleared.
    pub fn ahead(&self, along_m: f64) -> &[Chokepoint] {
        let ahead = &self.found[self.found.partition_point(|chokepoint| chokepoint.along_m + CLEARED_M < along_m)..];
        ahead.chunk_by(|a, b| b.along_m - a.along_m < TOGETHER_M).next().unwrap_or_default()
    }
}

#[derive(Debug, Clone, Copy, Default, Serialize)]
struct Signal {
    side: bool,
    since_tick: u64,
    /// Until when somebody is on the way through, and until when somebody waits on the other side.
    used_tick: u64,
    wanted_tick: u64,
    /// When one on the way through last got further.
    moved_tick: u64,
}

impl Signal {
    fn admits(&self, side: bool, tick: u64) -> bool {
        if side != self.side {
            return tick >= self.used_tick;
        }
        // Those who wait may be held at another seam, and then the turn is not kept for them.
        tick >= self.wanted_tick || tick < self.since_tick + ticks(TURN_S) || tick >= self.used_tick + ticks(1.0)
    }
}

/// Whose turn it is at each narrow seam that is in use.
#[derive(Debug, Clone, Default)]
pub struct Signals(FxHashMap<[AreaId; 2], Signal>);

/// In order of their seams, because a hash map's own order depends on the platform, and states are compared by their bytes.
impl Serialize for Signals {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.iter().collect::<BTreeMap<_, _>>().serialize(serializer)
    }
}

impl Signals {
    /// Whether one who has yet to set out may.
    pub(super) fn admits(&self, chokepoint: &Chokepoint, tick: u64) -> bool {
        self.0.get(&chokepoint.key).is_none_or(|signal| signal.admits(chokepoint.side, tick))
    }

    /// Whether nobody from the other side is on the way through.
    pub(super) fn can_be_held(&self, chokepoint: &Chokepoint, tick: u64) -> bool {
        self.0.get(&chokepoint.key).is_none_or(|signal| signal.side == chokepoint.side || tick >= signal.used_tick)
    }

    pub(super) fn note_waiting(&mut self, chokepoint: &Chokepoint, tick: u64) {
        if let Some(signal) = self.0.get_mut(&chokepoint.key).filter(|signal| signal.side != chokepoint.side) {
            signal.wanted_tick = tick + LEASE_TICKS;
        }
    }

    pub(super) fn note_passing(&mut self, chokepoint: &Chokepoint, tick: u64, has_moved: bool) {
        let fresh = Signal { side: chokepoint.side, since_tick: tick, moved_tick: tick, ..Signal::default() };
        let signal = self.0.entry(chokepoint.key).or_insert(fresh);
        if signal.side != fresh.side && tick >= signal.used_tick {
            *signal = fresh;
        }
        if signal.side == fresh.side {
            signal.used_tick = tick + LEASE_TICKS;
            signal.moved_tick = if has_moved { tick } else { signal.moved_tick };
        }
    }

    /// When anybody last got further through any of them.
    pub fn moved_tick(&self, chokepoints: &[Chokepoint]) -> u64 {
        chokepoints
            .iter()
            .filter_map(|chokepoint| self.0.get(&chokepoint.key))
            .map(|it| it.moved_tick)
            .max()
            .unwrap_or(0)
    }

    /// Call this now and then, to drop the signals that nobody uses.
    pub fn forget_unused(&mut self, tick: u64) {
        self.0.retain(|_, signal| tick < signal.used_tick + ticks(2.0));
    }
}
