//! What going anywhere costs. The unit is the metre of safe running, so that distance is a lower bound.

use defilade_nav::agent::body::{CROUCH_MPS, RUN_MPS};
use defilade_nav::mesh::{Action, AreaId, Gateway, NavMesh};
use defilade_nav::path::{Route, on_the_way};
use glam::{DVec2, DVec3};

use crate::planning::{Exposure, Hazard};

/// One who climbs, drops or waits is an easier mark than one who runs.
const HELD_UP_FACTOR: f64 = 2.0;
/// Tolls that differ by more than this factor have the edge of a shadow between them.
pub const SMOOTH: f64 = 1.3;
const PAD_SAMPLES_PER_S: f64 = 5.0;
const SAMPLE_M: f64 = 0.3;

pub struct Penalty<'a> {
    pub nav: &'a NavMesh,
    pub exposure: &'a Exposure<'a>,
    /// The time that is worth spending to avoid one expected hit.
    pub seconds_a_hit: f64,
}

/// The mean of a toll between two points at which it is known, halving up to `halvings` times where it jumps.
fn mean(penalty: &impl Fn(DVec3) -> f64, [(a, at_a), (b, at_b)]: [(DVec3, f64); 2], halvings: u32) -> f64 {
    if halvings == 0 || at_a.max(at_b) < SMOOTH * at_a.min(at_b) {
        return at_a.midpoint(at_b);
    }
    let middle = (a.midpoint(b), penalty(a.midpoint(b)));
    mean(penalty, [(a, at_a), middle], halvings - 1).midpoint(mean(penalty, [middle, (b, at_b)], halvings - 1))
}

fn integral(penalty: impl Fn(DVec3) -> f64, from: DVec3, to: DVec3, sample_m: f64) -> f64 {
    let length_m = (to - from).truncate().length();
    if length_m < 1e-9 {
        return 0.0;
    }
    let steps = (length_m / sample_m).ceil();
    let mut last = (from, penalty(from));
    let means = (1..=steps as u32).map(|step| from.lerp(to, f64::from(step) / steps)).map(|point| {
        let next = (point, penalty(point));
        mean(&penalty, [std::mem::replace(&mut last, next), next], 3)
    });
    means.sum::<f64>() * length_m / steps
}

impl Penalty<'_> {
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
        self.crouching(hazard).min(if area.flags.is_low { f64::INFINITY } else { self.running(hazard) })
    }

    /// For the straight way between two points of an area.
    pub fn across(&self, area: AreaId, [from, to]: [DVec2; 2]) -> f64 {
        if self.exposure.is_hidden(area) {
            return from.distance(to) * self.at(area, from);
        }
        integral(|point| self.at(area, point.truncate()), from.extend(0.0), to.extend(0.0), SAMPLE_M)
    }

    /// For the time at a gateway. One who is thrown is judged all along the flight.
    fn held_up(&self, action: Action, ends: [DVec3; 2], time_s: f64, hazard: impl Fn(DVec3, usize) -> Hazard) -> f64 {
        if time_s == 0.0 {
            return 0.0;
        }
        let hits_per_s = match action {
            Action::Pad => {
                let samples = (time_s * PAD_SAMPLES_PER_S).ceil();
                let flight = (0..samples as u32)
                    .map(|index| on_the_way(action, ends, time_s, (f64::from(index) + 0.5) / samples));
                flight.map(|feet| self.exposure.at(feet).running_per_s).sum::<f64>() / samples
            }
            _ => HELD_UP_FACTOR * hazard(ends[0], 0).running_per_s.midpoint(hazard(ends[1], 1).running_per_s),
        };
        time_s * RUN_MPS * (1.0 + self.seconds_a_hit * hits_per_s)
    }

    /// For passing a gateway from a point on it.
    pub fn through(&self, gateway: &Gateway, point: DVec2) -> f64 {
        if gateway.is_seam() && gateway.time_s == 0.0 {
            return 0.0;
        }
        let ends = [self.nav.place(gateway.from, point), self.nav.place(gateway.to, gateway.arrival(point))];
        let walked_m = if gateway.action.is_level() { gateway.length_m(point) - gateway.cost_m } else { 0.0 };
        let hazard = |feet, end: usize| self.exposure.on(ends[end].area, feet);
        walked_m + self.held_up(gateway.action, ends.map(|place| place.feet), gateway.time_s, hazard)
    }

    /// For a whole route, in the postures that it carries.
    pub fn of_route(&self, route: &Route) -> f64 {
        self.of_route_sampled(route, 2.0 * SAMPLE_M)
    }

    pub fn of_route_sampled(&self, route: &Route, sample_m: f64) -> f64 {
        let costs = route.legs().map(|leg| {
            let posture = if leg.crouches { Self::crouching } else { Self::running };
            let penalty = |feet| posture(self, self.exposure.at(feet));
            let (walking, from) = if leg.action == Action::Walk {
                (integral(penalty, leg.from, leg.to, sample_m), leg.to)
            } else {
                (0.0, leg.from)
            };
            walking + self.held_up(leg.action, [from, leg.to], leg.held_up_s, |feet, _| self.exposure.at(feet))
        });
        costs.sum()
    }
}
