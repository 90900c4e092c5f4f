//! Where a body that follows a route at a run will be at each tick, worked out without a trace.

use glam::{DVec2, DVec3};

use super::crossing::{LEDGE_DELAY_S, LEDGE_MPS};
use super::follow::{approaching, speed_to_slow_from};
use super::route::Waypoint;
use super::{Action, Route};
use crate::soldier::aim::TURN_RAD_PER_S;
use crate::soldier::body::RUN_MPS;
use crate::soldier::locomotion::{BRAKE_MPS2, SPEED_UP_MPS2};
use crate::soldier::stance::{Posture, Stance};
use crate::soldier::{TICK_S, ticks};

/// A body this near its goal has arrived.
pub const ARRIVED_M: f64 = 0.5;

#[derive(Debug, Clone, Copy)]
pub struct Moment {
    pub feet: DVec3,
    pub velocity_mps: DVec3,
    pub height_m: f64,
}

struct Pacer {
    moments: Vec<Moment>,
    stance: Stance,
    speed_mps: f64,
    heading: DVec2,
    facing: DVec2,
    /// How far the last tick carried it past the end of a stretch.
    overshoot_m: f64,
}

impl Pacer {
    fn tick(&mut self, feet: DVec3, velocity_mps: DVec3, crouches: bool) {
        self.stance.move_towards(if crouches { Posture::Kneel } else { Posture::Stand });
        self.moments.push(Moment { feet, velocity_mps, height_m: self.stance.height_m });
    }

    /// `ahead` starts with the waypoint that it walks to.
    fn walk(&mut self, from: DVec3, ahead: &[Waypoint]) {
        let (to, later) = (&ahead[0], &ahead[1..]);
        let (heading, length_m) = (to.feet - from).truncate().normalize_and_length();
        // A stretch that is shorter than a tick's travel is passed without a turn.
        let mut along_m = self.overshoot_m;
        if along_m < length_m {
            self.speed_mps *= (self.heading + heading).length() / 2.0;
            self.heading = heading;
        }
        let turn = DVec2::from_angle(TURN_RAD_PER_S * TICK_S);
        while along_m < length_m {
            let is_facing = self.facing.dot(heading) >= turn.x;
            let turn = turn.with_y(turn.y.copysign(self.facing.perp_dot(heading)));
            self.facing = if is_facing { heading } else { turn.rotate(self.facing) };
            let wish_mps = (self.stance.top_speed_mps(self.facing.dot(heading)).min(RUN_MPS)).min(speed_to_slow_from(
                length_m - along_m,
                to,
                later,
                false,
            ));
            self.speed_mps =
                wish_mps.clamp(self.speed_mps - BRAKE_MPS2 * TICK_S, self.speed_mps + SPEED_UP_MPS2 * TICK_S);
            let crouches = approaching(ahead, length_m - along_m).any(|waypoint| waypoint.passage.is_low);
            along_m += self.speed_mps * TICK_S;
            let feet = from + (to.feet - from) * along_m / length_m;
            self.tick(feet, (heading * self.speed_mps).extend(0.0), crouches);
        }
        self.overshoot_m = along_m - length_m;
        if later.first().is_some_and(|next| next.passage.door.is_some()) && to.time_s > 0.0 {
            (0..ticks(to.time_s)).for_each(|_| self.tick(to.feet, DVec3::ZERO, to.passage.is_low));
            self.speed_mps = 0.0;
        }
    }

    fn cross(&mut self, from: DVec3, to: &Waypoint) {
        let is_ledge = matches!(to.action, Action::Jump | Action::Fall);
        let count = ticks(to.time_s - if is_ledge { LEDGE_DELAY_S } else { 0.0 }).max(1) as f64;
        let way = if to.action == Action::Teleport { DVec3::ZERO } else { to.feet - from };
        for share in (1..=count as u64).map(|tick| tick as f64 / count) {
            let (done, rate) = if to.action == Action::Fall { (share * share, 2.0 * share) } else { (share, 1.0) };
            self.tick(from + way * done, way * rate / (count * TICK_S), to.passage.is_low);
        }
        (self.overshoot_m, self.speed_mps) = (0.0, if to.action == Action::Jump { 0.0 } else { LEDGE_MPS / 2.0 });
    }
}

impl Route {
    /// From standing at the start, tick by tick, until it has arrived.
    pub(crate) fn moments(&self) -> Vec<Moment> {
        let facing = DVec2::from_angle(self.first_yaw_rad());
        let mut pacer = Pacer {
            moments: Vec::with_capacity(ticks(1.2 * self.nominal_time_s() + 1.0) as usize),
            stance: Stance::of(Posture::Stand),
            speed_mps: 0.0,
            heading: facing,
            facing,
            overshoot_m: 0.0,
        };
        pacer.tick(self.waypoints[0].feet, DVec3::ZERO, false);
        for (index, pair) in self.waypoints.windows(2).enumerate() {
            match pair[1].action {
                Action::Walk => pacer.walk(pair[0].feet, &self.waypoints[index + 1..]),
                _ => pacer.cross(pair[0].feet, &pair[1]),
            }
        }
        let arrival = pacer.moments.iter().position(|moment| moment.feet.distance(self.end().feet) <= ARRIVED_M);
        pacer.moments.truncate(arrival.map_or(usize::MAX, |tick| tick + 1));
        pacer.moments
    }
}
