//! Makes a route over ground of differing costs as cheap as it can be, without changing which ground it crosses.

use glam::DVec2;

use super::QueryFilter;
use super::polyanya::Crossings;
use crate::mesh::{AreaId, Landing, NavMesh, Place};

const MAX_ROUNDS: usize = 12;
const SETTLED_M: f64 = 1e-3;

/// The point of a segment that makes the way between two points cheapest, given what a metre costs from each.
pub fn refracted([right, left]: [DVec2; 2], legs: [(DVec2, f64); 2]) -> DVec2 {
    let slope = |share: f64| {
        let pull =
            |(end, per_m): (DVec2, f64)| per_m * (right.lerp(left, share) - end).normalize_or_zero().dot(left - right);
        pull(legs[0]) + pull(legs[1])
    };
    let (mut low, mut high) = (0.0_f64, 1.0_f64);
    for _ in 0..30 {
        let middle = low.midpoint(high);
        if slope(middle) > 0.0 { high = middle } else { low = middle }
    }
    right.lerp(left, low)
}

struct Straightener<'a> {
    nav: &'a NavMesh,
    filter: &'a QueryFilter,
    ends: [Place; 2],
}

impl Straightener<'_> {
    fn per_m(&self, area: AreaId) -> f64 {
        self.filter.cost_on(self.nav.area(area)).min(1e9)
    }

    /// The cost of some crossings between two places.
    fn cost(&self, [start, goal]: [Place; 2], crossings: &[(crate::mesh::GatewayId, DVec2)]) -> f64 {
        let (end, cost) = crossings.iter().fold((start.feet.truncate(), 0.0), |(here, cost), &(id, point)| {
            let gateway = self.nav.gateway(id);
            (gateway.arrival(point), cost + self.per_m(gateway.from) * here.distance(point) + gateway.length_m(point))
        });
        cost + self.per_m(goal.area) * end.distance(goal.feet.truncate())
    }

    fn is_border(&self, id: crate::mesh::GatewayId) -> bool {
        let gateway = self.nav.gateway(id);
        !gateway.is_open() || self.per_m(gateway.from) != self.per_m(gateway.to)
    }

    /// Replaces each stretch between two borders with the shortest way over ground of its cost.
    fn taut(&self, crossings: &Crossings) -> Crossings {
        let (mut done, mut start) = (Crossings::new(), self.ends[0]);
        let ends_stretch = |&(id, _): &(_, DVec2)| self.is_border(id);
        let last = crossings.last().filter(|it| !ends_stretch(it)).map_or(Some(&[][..]), |_| None);
        for stretch in crossings.split_inclusive(ends_stretch).chain(last) {
            let border = stretch.last().filter(|it| ends_stretch(it));
            let inner = &stretch[..stretch.len() - usize::from(border.is_some())];
            let goal = border.map_or(self.ends[1], |&(id, point)| self.nav.place(self.nav.gateway(id).from, point));
            let (per_m, door) = (self.per_m(start.area), |area| self.nav.area(area).flags.door.is_some());
            let own: Vec<AreaId> = inner.iter().map(|&(id, _)| self.nav.gateway(id).to).chain([start.area]).collect();
            let is_alike = |area: AreaId| self.per_m(area) == per_m && (!door(area) || own.contains(&area));
            let is_allowed =
                |way: &Crossings| way.iter().all(|&(id, _)| self.filter.admits(self.nav.gateway(id), self.nav));
            let shorter = [&is_alike as &dyn Fn(AreaId) -> bool, &|area| own.contains(&area)]
                .into_iter()
                .filter_map(|within| self.nav.crossings_within(start, goal, within))
                .find(|way| is_allowed(way) && self.cost([start, goal], way) <= self.cost([start, goal], inner));
            done.extend(shorter.as_deref().unwrap_or(inner).iter().chain(border));
            if let Some(&(id, point)) = border {
                start = self.nav.place(self.nav.gateway(id).to, self.nav.gateway(id).arrival(point));
            }
        }
        done
    }

    /// Slides each crossing of a border along its gateway, to suit the turns before and after it.
    fn bend(&self, crossings: &mut Crossings) {
        for index in 0..crossings.len() {
            let (id, point) = crossings[index];
            let gateway = self.nav.gateway(id);
            if !self.is_border(id) || matches!(gateway.landing, Landing::At(_)) {
                continue;
            }
            // The furthest point on each side that lies straight on from this one.
            let turn = |points: &mut dyn Iterator<Item = DVec2>| {
                points.filter(|other| other.distance(point) > SETTLED_M).try_fold(point, |last, next| {
                    let is_straight = (last - point).perp_dot((next - point).normalize_or_zero()).abs() < SETTLED_M;
                    if is_straight { Ok(next) } else { Err(last) }
                })
            };
            let is_within = |&&(id, _): &&(_, DVec2)| !self.is_border(id);
            let (earlier, later) = (&crossings[..index], &crossings[index + 1..]);
            let first = earlier.iter().rfind(|it| !is_within(it)).map(|&(id, at)| self.nav.gateway(id).arrival(at));
            let last = later.iter().find(|it| !is_within(it)).map(|&(_, at)| at);
            let [first, last] = [(first, 0), (last, 1)].map(|(at, end)| at.unwrap_or(self.ends[end].feet.truncate()));
            let before = turn(&mut earlier.iter().rev().take_while(is_within).map(|&(_, at)| at).chain([first]));
            let after = turn(&mut later.iter().take_while(is_within).map(|&(_, at)| at).chain([last]));
            let [before, after] = [before, after].map(|it| it.unwrap_or_else(|last| last));
            crossings[index].1 =
                refracted(gateway.ends, [(before, self.per_m(gateway.from)), (after, self.per_m(gateway.to))]);
        }
    }
}

/// The crossings of a route that costs no more.
pub fn straighten(nav: &NavMesh, filter: &QueryFilter, ends: [Place; 2], crossings: Crossings) -> Crossings {
    let straightener = Straightener { nav, filter, ends };
    let mut best = straightener.taut(&crossings);
    for _ in 0..MAX_ROUNDS {
        let mut bent = best.clone();
        straightener.bend(&mut bent);
        if bent == best {
            break;
        }
        let tried = straightener.taut(&bent);
        if straightener.cost(ends, &tried) > straightener.cost(ends, &best) - SETTLED_M {
            break;
        }
        best = tried;
    }
    best
}
