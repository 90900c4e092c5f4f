//! What going anywhere costs. The unit is the metre of safe running, so that distance is a lower bound.

use glam::{DVec2, DVec3};

use crate::nav::{AreaId, Gateway, NavMesh, Route};
use crate::planning::{Exposure, Hazard};
use crate::soldier::body::{CROUCH_MPS, RUN_MPS};

/// One who climbs, drops or waits is an easier mark than one who runs.
const HELD_UP_FACTOR: f64 = 2.0;
/// Tolls that differ by more than this factor have the edge of a shadow between them.
pub const SMOOTH: f64 = 1.3;
const SAMPLE_M: f64 = 0.3;

pub struct Toll<'a> {
    pub nav: &'a NavMesh,
    pub exposure: &'a Exposure<'a>,
    /// The time that is worth spending to avoid one expected hit.
    pub seconds_a_hit: f64,
}

/// The mean of a toll between two points at which it is known, halving up to `halvings` times where it jumps.
fn mean(toll: &impl Fn(DVec3) -> f64, [(a, at_a), (b, at_b)]: [(DVec3, f64); 2], halvings: u32) -> f64 {
    if halvings == 0 || at_a.max(at_b) < SMOOTH * at_a.min(at_b) {
        return at_a.midpoint(at_b);
    }
    let middle = (a.midpoint(b), toll(a.midpoint(b)));
    mean(toll, [(a, at_a), middle], halvings - 1).midpoint(mean(toll, [middle, (b, at_b)], halvings - 1))
}

fn integral(toll: impl Fn(DVec3) -> f64, from: DVec3, to: DVec3, sample_m: f64) -> f64 {
    let length_m = (to - from).truncate().length();
    if length_m < 1e-9 {
        return 0.0;
    }
    let steps = (length_m / sample_m).ceil();
    let mut last = (from, toll(from));
    let means = (1..=steps as u32).map(|step| from.lerp(to, f64::from(step) / steps)).map(|point| {
        let next = (point, toll(point));
        mean(&toll, [std::mem::replace(&mut last, next), next], 3)
    });
    means.sum::<f64>() * length_m / steps
}

impl Toll<'_> {
    fn running(&self, hazard: Hazard) -> f64 {
        1.0 + self.seconds_a_hit * hazard.running_per_s
    }

    fn crouching(&self, hazard: Hazard) -> f64 {
        RUN_MPS / CROUCH_MPS * (1.0 + self.seconds_a_hit * hazard.crouching_per_s)
    }

    pub fn is_for_crouching(&self, feet: DVec3) -> bool {
        let hazard = self.exposure.at(feet);
        self.crouching(hazard) < self.running(hazard)
    }

    /// For a metre, in the better posture.
    pub fn at(&self, id: AreaId, point: DVec2) -> f64 {
        let area = self.nav.area(id);
        let hazard = self.exposure.on(id, area.floor.lift(point));
        self.crouching(hazard).min(if area.passage.is_low { f64::INFINITY } else { self.running(hazard) })
    }

    /// For the straight way between two points of an area.
    pub fn across(&self, area: AreaId, [from, to]: [DVec2; 2]) -> f64 {
        if self.exposure.is_hidden(area) {
            return from.distance(to) * self.at(area, from);
        }
        integral(|point| self.at(area, point.truncate()), from.extend(0.0), to.extend(0.0), SAMPLE_M)
    }

    fn held_up(&self, time_s: f64, ends: impl FnOnce() -> [Hazard; 2]) -> f64 {
        if time_s == 0.0 {
            return 0.0;
        }
        let [from, to] = ends().map(|hazard| hazard.running_per_s);
        time_s * RUN_MPS * (1.0 + self.seconds_a_hit * HELD_UP_FACTOR * from.midpoint(to))
    }

    /// For passing a gateway from a point on it.
    pub fn through(&self, gateway: &Gateway, point: DVec2) -> f64 {
        if gateway.is_seam() && gateway.time_s == 0.0 {
            return 0.0;
        }
        let ends = [self.nav.place(gateway.from, point), self.nav.place(gateway.to, gateway.arrival(point))];
        let walked_m = if gateway.action.is_level() { gateway.length_m(point) - gateway.cost_m } else { 0.0 };
        walked_m + self.held_up(gateway.time_s, || ends.map(|place| self.exposure.on(place.area, place.feet)))
    }

    /// For a whole route, in the postures that it carries.
    pub fn of_route(&self, route: &Route) -> f64 {
        self.of_route_sampled(route, 2.0 * SAMPLE_M)
    }

    pub fn of_route_sampled(&self, route: &Route, sample_m: f64) -> f64 {
        let costs = route.legs().map(|leg| {
            let posture = if leg.crouches { Self::crouching } else { Self::running };
            let toll = |feet| posture(self, self.exposure.at(feet));
            let walking = if leg.is_walked { integral(toll, leg.from, leg.to, sample_m) } else { 0.0 };
            walking
                + self.held_up(leg.held_up_s, || {
                    [if leg.is_walked { leg.to } else { leg.from }, leg.to].map(|feet| self.exposure.at(feet))
                })
        });
        costs.sum()
    }
}
