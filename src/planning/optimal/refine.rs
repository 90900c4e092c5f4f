//! Improves a path by the forecast itself, since the toll averages out some things that matter.
//!
//! The toll charges for glimpses that are too short to be noticed, so a path that goes far round is set against
//! bolder ones. And where a hit is likely whichever way a body goes, much depends on passing an enemy across its aim,
//! leaving its view before a shot is due, or waiting in cover until it has lost track. So random changes to the
//! exposed part are tried, and kept if the forecast is the better for them.

use defilade_nav::agent::body::{BOX, ELBOW_ROOM_M};
use defilade_nav::collision::nearest_on_segment;
use defilade_nav::mesh::{NavMesh, Place};
use defilade_nav::path::Route;
use defilade_nav::random;
use glam::DVec2;
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;

use super::cost::Penalty;
use super::{Quest, Stop, polish};
use crate::combat::perception::FORGET_S;

/// A path that takes this many times as long as the shortest is set against those at these shares of the weight.
const FAR_ROUND: f64 = 1.05;
const BOLDER: [f64; 3] = [0.2, 0.04, 0.008];
/// How much more danger a bolder path may be forecast to have. The forecast errs too, so time alone does not decide.
const AS_SAFE: f64 = 0.003;
/// A path with less of a chance of being hit is not changed at random.
const DANGEROUS: f64 = 0.05;
const SAMPLE_M: f64 = 0.7;
/// The spread of a stop's move, and of the search for a place to wait.
const NUDGE_M: std::ops::Range<f64> = 0.2..1.2;
const SHELTER_M: f64 = 3.0;

fn moved(nav: &NavMesh, from: Place, to: DVec2) -> Option<Place> {
    Some(nav.place(nav.walk_straight(from, to, |_, _, _| {})?, to))
}

/// A place on the way, and the stop that follows it.
type PlacedNode = (Place, usize);

/// The spots that an enemy sees, and the hidden ones at which such a stretch is just past.
fn spots(penalty: &Penalty, stops: &[Stop]) -> [Vec<PlacedNode>; 2] {
    let (mut exposed, mut shelters, mut hidden_for) = (Vec::new(), Vec::new(), usize::MAX);
    for (index, pair) in (1..).zip(stops.windows(2)).filter(|(_, pair)| pair[0].crossing.is_none()) {
        let ([from, to], mut place) = ([0, 1].map(|end| pair[end].place.feet.truncate()), pair[0].place);
        let parts = (from.distance(to) / SAMPLE_M).ceil();
        for part in 0..parts as u32 {
            let Some(next) = moved(penalty.nav, place, from.lerp(to, (f64::from(part) + 0.5) / parts)) else { break };
            place = next;
            hidden_for = if penalty.exposure.on(place.area, place.feet).running_per_s > 0.0 {
                0
            } else {
                hidden_for.saturating_add(1)
            };
            match hidden_for {
                0 => exposed.push((place, index)),
                1 => shelters.push((place, index)),
                _ => {}
            }
        }
    }
    shelters.retain(|&(_, index)| exposed.last().is_some_and(|&(_, last)| index <= last));
    [exposed, shelters]
}

fn is_open(nav: &NavMesh, stops: &[Stop]) -> bool {
    stops.windows(2).all(|pair| {
        pair[0].crossing.is_some() || polish::walk(nav, pair[0].place, pair[1].place, |_, _, _| {}).is_some()
    })
}

fn waiting_at(place: Place) -> Stop {
    Stop { pause_s: FORGET_S, ..Stop::at(place) }
}

/// The path with a stop or a wait added, or a stop moved or left out; `None` if that cannot be walked.
fn changed(penalty: &Penalty, stops: &[Stop], (place, next): PlacedNode, rng: &mut ChaCha8Rng) -> Option<Vec<Stop>> {
    let (nav, mut path, index) = (penalty.nav, stops.to_vec(), next - usize::from(rng.random::<bool>()));
    let is_free = (1..path.len() - 1).contains(&index) && polish::is_free(&path[index - 1], &path[index]);
    let (kind, nudge_m) = (rng.random_range(0..12), rng.random_range(NUDGE_M));
    let mut beside = |place: Place, spread_m| moved(nav, place, place.feet.truncate() + random::scatter(rng, spread_m));
    match kind {
        0..2 => {
            let is_hidden = |other: &Place| penalty.exposure.on(other.area, other.feet).running_per_s == 0.0;
            let wait = waiting_at((0..20).filter_map(|_| beside(place, SHELTER_M)).find(is_hidden)?);
            let is_direct = kind == 0 && is_open(nav, &[path[next - 1], wait, path[next]]);
            path.splice(next..next, if is_direct { vec![wait] } else { vec![Stop::at(place), wait, Stop::at(place)] });
        }
        2 if is_free => _ = path.remove(index),
        3..8 if is_free => path[index].place = beside(path[index].place, nudge_m)?,
        _ => path.insert(next, Stop::at(beside(place, nudge_m)?)),
    }
    is_open(nav, &path[next.saturating_sub(2)..path.len().min(next + 4)]).then_some(path)
}

impl Quest<'_> {
    /// Time, and expected hits at their price. The forecast knows nothing of running into an enemy, so that counts as one.
    fn cost_s(&self, penalty: &Penalty, route: &Route) -> f64 {
        let jostles = route.legs().any(|leg| {
            self.risk.threats.iter().any(|enemy| {
                let nearest = nearest_on_segment(leg.from.truncate(), leg.to.truncate(), enemy.feet.truncate());
                (enemy.feet.z - leg.to.z).abs() < BOX.height_m
                    && nearest.distance(enemy.feet.truncate()) < ELBOW_ROOM_M + 0.05
            })
        });
        let forecast = self.risk.forecast(route);
        forecast.time_s
            + penalty.seconds_a_hit * (f64::from(jostles) - libm::log(1.0 - 0.9999 * forecast.hit_probability))
    }

    /// `route` is the one along `stops`.
    pub(super) fn refined(&self, risk_vs_time: f64, mut stops: Vec<Stop>, mut route: Route, refinements: u32) -> Route {
        let (penalty, chance) = (self.penalty(risk_vs_time), |route: &Route| self.risk.forecast(route).hit_probability);
        let wary = chance(&route);
        for bold in BOLDER.map(|share| self.penalty(share * risk_vs_time)) {
            if route.nominal_time_s() < FAR_ROUND * self.shortest.nominal_time_s() {
                break;
            }
            let Some(path) = self.path(&bold) else { break };
            let tried = self.along(&bold, &path);
            if chance(&tried) <= wary + AS_SAFE && self.cost_s(&penalty, &tried) < self.cost_s(&penalty, &route) {
                (stops, route) = (path, tried);
            }
        }
        // Fine timing is of no use against an enemy who may be anywhere.
        if wary > DANGEROUS && self.risk.enemies().count() == self.risk.threats.len() {
            route = self.changed_at_random(&penalty, stops, route, refinements);
        }
        let is_direct_better = chance(&self.shortest) <= chance(&route) + AS_SAFE
            && self.cost_s(&penalty, &self.shortest) <= self.cost_s(&penalty, &route);
        if is_direct_better { self.shortest.clone() } else { route }
    }

    /// The changes are drawn from one fixed stream, so the result is repeatable.
    fn changed_at_random(&self, penalty: &Penalty, mut stops: Vec<Stop>, mut route: Route, refinements: u32) -> Route {
        let (mut min_s, mut rng) = (self.cost_s(penalty, &route), random::stream(0, "refine", [0, 0]));
        let [mut exposed, mut shelters] = spots(penalty, &stops);
        for _ in 0..refinements {
            // Waits on the path itself come first, and from the last, so that adding one shifts no other.
            let path = match shelters.pop() {
                Some((place, next)) => Some([&stops[..next], &[waiting_at(place)], &stops[next..]].concat()),
                None => (0..8).find_map(|_| changed(penalty, &stops, *exposed.choose(&mut rng)?, &mut rng)),
            };
            let Some(path) = path else { continue };
            let tried = self.along(penalty, &path);
            let tried_s = self.cost_s(penalty, &tried);
            if tried_s < min_s {
                [exposed, _] = spots(penalty, &path);
                (min_s, route, stops) = (tried_s, tried, path);
            }
        }
        route
    }
}
