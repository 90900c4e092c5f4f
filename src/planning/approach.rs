//! How cheap and how safe it is to reach the ground about a body, while enemies watch.

use std::cell::RefCell;
use std::collections::BinaryHeap;

use defilade_nav::agent::body::RUN_MPS;
use defilade_nav::agent::stance::Posture;
use defilade_nav::collision::{Gaze, Space, nearest_on_segment};
use defilade_nav::mesh::{AreaId, Gateway, NavMesh, Place};
use glam::{DVec2, DVec3};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::Perch;

/// A metre in plain view costs this many more.
const DANGER_GAIN: f64 = 12.0;
/// Steps are heard through a wall from about this near.
const EARSHOT_M: f64 = 6.0;
const SHUNNED_DANGER: f64 = 0.4;
const SHOULDER_M: f64 = 1.35;
const SAMPLE_M: f64 = 1.5;
/// Two ways into an area that are this near each other count as one.
const SAME_ENTRY_M: f64 = 3.0;

/// An enemy's eyes.
#[derive(Debug, Clone, Copy)]
pub struct Watcher {
    /// Where they are.
    pub eye: DVec3,
    /// The way that it faces, if it is likely to go on facing so.
    pub facing: Option<DVec2>,
}

impl Watcher {
    /// From 0 for a body that it cannot see to 1 for one that is near and in front of it.
    pub(crate) fn danger(&self, feet: DVec3, space: &Space) -> f64 {
        self.danger_by(&space.gaze(self.eye), feet)
    }

    fn danger_by(&self, gaze: &Gaze, feet: DVec3) -> f64 {
        let shoulder = feet + DVec3::Z * SHOULDER_M;
        let range_m = shoulder.distance(self.eye);
        let is_behind = || self.facing.is_some_and(|facing| facing.dot((shoulder - self.eye).truncate()) < 0.0);
        let seen = match gaze.sees(shoulder) {
            true if is_behind() => 0.15,
            is_seen => f64::from(is_seen),
        };
        (seen * (30.0 / range_m).min(1.0)).max((1.0 - range_m / EARSHOT_M) * 2.0).min(1.0)
    }
}

/// Whether there are watchers, and one who kneels at a place is hidden from them all.
pub(crate) fn hides_from(place: Place, watchers: &[Watcher], space: &Space) -> bool {
    let perch = Perch::at(place, Posture::Kneel);
    !watchers.is_empty() && watchers.iter().all(|watcher| perch.is_hidden_from(watcher.eye, space))
}

/// Tells the cubic metres of any level apart. `floor` would be a call into the C library for each axis.
fn metre_of(point: DVec3) -> u64 {
    let whole = |metres: f64| (metres as i64 - i64::from((metres as i64 as f64) > metres)) as u64 & 0xf_ffff;
    whole(point.x) << 40 | whole(point.y) << 20 | whole(point.z)
}

/// The way to a place.
#[derive(Debug, Clone, Copy, Default)]
pub struct Reach {
    /// Its whole length.
    pub length_m: f64,
    /// The part of it that is in view, weighted by the danger.
    pub exposed_m: f64,
    entry: u32,
    caution: f32,
}

impl Reach {
    /// The length, with a charge for each exposed metre.
    pub fn cost_m(&self) -> f64 {
        self.length_m + DANGER_GAIN * f64::from(self.caution) * self.exposed_m
    }
}

/// A way into an area. Its `reach` leads back to the entry before.
#[derive(Clone, Copy)]
struct Entry {
    place: Place,
    reach: Reach,
}

/// An entry that may yet be bettered.
struct Offer {
    entry: Entry,
    /// Where it leaves the area before, and the cost of the gateway. Most offers are never taken up, so until one is
    /// about to be, its last stretch counts as unseen.
    by: Option<(DVec3, f64)>,
}

/// What makes ground dangerous, and how much that matters.
pub struct Dangers<'a> {
    pub watchers: &'a [Watcher],
    /// The centres and radii of ground to keep off, whoever sees it.
    pub shunned: Vec<(DVec3, f64)>,
    /// The factor on the usual RiskVsTime.
    pub caution: f64,
}

/// A search outwards from one place, over as many areas as its budget allows.
pub struct Approach<'a> {
    pub(crate) nav: &'a NavMesh,
    pub(crate) space: &'a Space,
    pub(crate) watchers: &'a [Watcher],
    pub(crate) caution: f64,
    shunned: Vec<(DVec3, f64)>,
    dangers: RefCell<FxHashMap<u64, f64>>,
    gazes: Vec<Gaze<'a>>,
    /// In the order that they were reached.
    entries: Vec<Entry>,
    by_area: FxHashMap<AreaId, SmallVec<[u32; 4]>>,
}

impl<'a> Approach<'a> {
    /// `left_m` is at least how far a point is from any that is of use, which draws the search that way.
    pub(crate) fn new(
        (nav, space): (&'a NavMesh, &'a Space),
        Dangers { watchers, shunned, caution }: Dangers<'a>,
        start: Place,
        max_entries: usize,
        left_m: impl Fn(DVec3) -> f64,
    ) -> Self {
        let mut approach = Self {
            nav,
            space,
            watchers,
            caution,
            shunned,
            dangers: FxHashMap::with_capacity_and_hasher(2 * max_entries, FxBuildHasher).into(),
            gazes: watchers.iter().map(|watcher| space.gaze(watcher.eye)).collect(),
            entries: Vec::with_capacity(max_entries),
            by_area: FxHashMap::with_capacity_and_hasher(max_entries, FxBuildHasher),
        };
        let (mut offers, mut open) = (Vec::with_capacity(3 * max_entries), BinaryHeap::with_capacity(max_entries));
        offers.push(Offer {
            entry: Entry { place: start, reach: Reach { caution: caution as f32, ..Reach::default() } },
            by: None,
        });
        // Costs are not negative, so their bits sort as they do. One number compares with no branch, as a pair would not.
        let ranked = |Entry { place, reach }: Entry, index: usize| {
            u128::from(!(reach.cost_m() + left_m(place.feet)).to_bits()) << 64 | index as u128
        };
        open.push(0);
        while let Some(index) = open.pop().filter(|_| approach.entries.len() < max_entries).map(|it| it as usize) {
            let Offer { entry, by } = &mut offers[index];
            if approach.is_served(entry.place, approach.entries_of(entry.place.area)) {
                continue;
            } else if let Some((brink, more_m)) = by.take() {
                entry.reach.exposed_m =
                    approach.onward(entry.reach.entry, brink).exposed_m + more_m * approach.danger(entry.place.feet);
                open.push(ranked(*entry, index));
                continue;
            }
            let (number, entry) = (approach.entries.len() as u32, *entry);
            approach.entries.push(entry);
            approach.by_area.entry(entry.place.area).or_default().push(number);
            for (_, gateway) in nav.exits(entry.place.area).filter(|(_, it)| nav.are_joined(it.from, it.to)) {
                approach.offer(number, gateway, |offer| {
                    open.push(ranked(offer.entry, offers.len()));
                    offers.push(offer);
                });
            }
        }
        approach
    }

    fn entries_of(&self, area: AreaId) -> &[u32] {
        self.by_area.get(&area).map_or(&[], |known| known)
    }

    /// `known` are the entries of its area.
    fn is_served(&self, place: Place, known: &[u32]) -> bool {
        let is_near = |&number: &u32| {
            self.entries[number as usize].place.feet.distance_squared(place.feet) < SAME_ENTRY_M * SAME_ENTRY_M
        };
        known.len() == 4 || known.iter().any(is_near)
    }

    /// Through the nearest point of a gateway, and the ends of a wide one, which may be out of view.
    fn offer(&self, from: u32, gateway: &Gateway, mut take: impl FnMut(Offer)) {
        const AWKWARD_M: f64 = 8.0;
        let ([right, left], here) = (gateway.clear_ends(), self.entries[from as usize].place.feet.truncate());
        let nearest = nearest_on_segment(right, left, here);
        let (before, known) = (self.entries[from as usize], self.entries_of(gateway.to));
        for (index, point) in [nearest, right, left].into_iter().enumerate() {
            if index > 0 && point.distance_squared(nearest) <= SAME_ENTRY_M * SAME_ENTRY_M {
                continue;
            }
            let place = self.nav.place(gateway.to, gateway.arrival(point));
            if !self.is_served(place, known) {
                let brink = self.nav.place(gateway.from, point).feet;
                let awkward_m = if gateway.action.is_level() { 0.0 } else { AWKWARD_M };
                let more_m = gateway.length_m(point) + gateway.time_s * RUN_MPS + awkward_m;
                let length_m = before.reach.length_m + before.place.feet.distance(brink) + more_m;
                let reach = Reach { length_m, entry: from, ..before.reach };
                take(Offer { entry: Entry { place, reach }, by: Some((brink, more_m)) });
            }
        }
    }

    /// To the metre.
    pub fn danger(&self, feet: DVec3) -> f64 {
        let from = |(watcher, gaze): (&Watcher, &Gaze)| watcher.danger_by(gaze, feet);
        let is_shunned = || self.shunned.iter().any(|&(centre, radius_m)| centre.distance(feet) < radius_m);
        let by_ground = || SHUNNED_DANGER * f64::from(is_shunned());
        let worst = || self.watchers.iter().zip(&self.gazes).map(from).fold(by_ground(), f64::max);
        *self.dangers.borrow_mut().entry(metre_of(feet)).or_insert_with(worst)
    }

    fn exposed_m(&self, from: DVec3, to: DVec3) -> f64 {
        let (length_m, count) = (from.distance(to), (from.distance(to) / SAMPLE_M).ceil().max(1.0));
        let samples = (0..count as u32).map(|step| from.lerp(to, (f64::from(step) + 0.5) / count));
        samples.map(|feet| self.danger(feet)).sum::<f64>() * length_m / count
    }

    fn onward(&self, entry: u32, to: DVec3) -> Reach {
        let Entry { place, reach } = self.entries[entry as usize];
        let exposed_m = reach.exposed_m + self.exposed_m(place.feet, to);
        Reach { length_m: reach.length_m + place.feet.distance(to), exposed_m, entry, ..reach }
    }

    /// The first place reached on each area, in order.
    pub fn arrivals(&self) -> impl Iterator<Item = Place> + '_ {
        let is_first = |&(number, entry): &(u32, &Entry)| self.by_area[&entry.place.area][0] == number;
        (0..).zip(&self.entries).filter(is_first).map(|(_, entry)| entry.place)
    }

    /// `None` beyond the search.
    pub fn reach(&self, place: Place) -> Option<Reach> {
        let ways = self.by_area.get(&place.area)?.iter().map(|&entry| self.onward(entry, place.feet));
        ways.min_by(|a, b| a.cost_m().total_cmp(&b.cost_m()))
    }

    /// The few places to go by, between the start and `goal`, that keep the way as hidden as it was found.
    pub fn course(&self, goal: Place) -> Vec<Place> {
        const LEEWAY_M: f64 = 0.2;
        let last = self.reach(goal).map(|reach| Entry { place: goal, reach });
        let before = |entry: &Entry| (entry.reach.length_m > 0.0).then(|| self.entries[entry.reach.entry as usize]);
        let mut trail: Vec<Entry> = std::iter::successors(last, before).collect();
        trail.reverse();
        let (mut course, mut from) = (Vec::new(), 0);
        while from + 1 < trail.len() {
            let Entry { place, reach } = trail[from];
            let is_as_good = |&to: &usize| {
                self.nav.is_walkable_line(place, trail[to].place.feet)
                    && self.exposed_m(place.feet, trail[to].place.feet)
                        <= trail[to].reach.exposed_m - reach.exposed_m + LEEWAY_M
            };
            from = (from + 2..trail.len().min(from + 16)).rev().find(is_as_good).unwrap_or(from + 1);
            course.extend((from + 1 < trail.len()).then_some(trail[from].place));
        }
        course
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn points_share_a_metre_just_when_they_round_down_alike() {
        let along = [-16_384.0, -1.5, -1.0, -0.25, 0.0, 0.75, 1.0, 16_384.0];
        let points = || DVec3::AXES.into_iter().flat_map(|axis| along.map(|metres| axis * metres));
        for (one, other) in points().flat_map(|one| points().map(move |other| (one, other))) {
            assert_eq!(metre_of(one) == metre_of(other), one.floor() == other.floor(), "{one} and {other}");
        }
    }
}
