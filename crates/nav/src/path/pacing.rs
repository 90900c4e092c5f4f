//! Predicts where an agent running along a route will be at each tick, without collision sweeps.

use glam::{DVec2, DVec3};

use super::Route;
use super::follower::{LOOK_AHEAD_M, NEAR_M, approaching, speed_to_slow_from};
use super::route::Waypoint;
use crate::agent::TURN_RAD_PER_S;
use crate::agent::body::{RUN_MPS, SWIM_MPS};
use crate::agent::controller::speed_after_turn;
use crate::agent::doors::Doors;
use crate::agent::stance::{Posture, Stance};
use crate::clock::{TICK_S, seconds, ticks};
use crate::collision::GRAVITY_MPS2;
use crate::level::Level;
use crate::mesh::Action;
use crate::mesh::traversal::LEDGE_DELAY_S;

/// An agent this close to its goal has arrived.
pub const ARRIVED_M: f64 = 0.5;
const STEPPING_OFF_S: f64 = 0.6;

/// An agent's predicted state at one tick.
#[derive(Debug, Clone, Copy)]
pub struct Moment {
    /// The foot position.
    pub feet: DVec3,
    /// The velocity, which is horizontal except on off-mesh links.
    pub velocity_mps: DVec3,
    /// The height of the collision box, which reflects crouching.
    pub height_m: f64,
}

/// The predicted trajectory of an agent along a route. See [`Route::paced`].
#[doc(alias = "trajectory")]
pub struct Pacing {
    /// The state at each tick, from rest at the start until arrival.
    pub moments: Vec<Moment>,
    /// The timeline of the doors, including those that the agent opens.
    pub doors: Doors,
}

/// The position on an off-mesh link that takes `time_s`, after the fraction `share` of that time.
#[inline]
pub fn on_the_way(action: Action, [from, to]: [DVec3; 2], time_s: f64, share: f64) -> DVec3 {
    match action {
        Action::Teleport => from,
        Action::Fall | Action::Leap | Action::Pad => {
            from.lerp(to, share) + DVec3::Z * GRAVITY_MPS2 * time_s * time_s * share * (1.0 - share) / 2.0
        }
        _ => from.lerp(to, share),
    }
}

struct Pacer<'a> {
    level: &'a Level,
    moments: Vec<Moment>,
    doors: Doors,
    stance: Stance,
    speed_mps: f64,
    heading: DVec2,
    facing: DVec2,
    here: DVec2,
}

impl Pacer<'_> {
    fn time_s(&self) -> f64 {
        seconds(self.moments.len() as u64)
    }

    fn tick(&mut self, feet: DVec3, velocity_mps: DVec3, crouches: bool) {
        self.stance.move_towards(if crouches { Posture::Kneel } else { Posture::Stand });
        self.here = feet.truncate();
        self.doors.note(self.level, feet, self.time_s());
        self.moments.push(Moment { feet, velocity_mps, height_m: self.stance.height_m });
    }

    /// Walks one segment. `ahead` starts with the waypoint at its end.
    fn walk(&mut self, from: DVec3, ahead: &[Waypoint]) {
        let (to, later) = (&ahead[0], &ahead[1..]);
        let (line, length_m) = (to.feet - from).truncate().normalize_and_length();
        let stops = later.first().is_none_or(|next| next.action != Action::Walk);
        loop {
            let along_m = (self.here - from.truncate()).dot(line);
            if length_m < 1e-3 || along_m >= length_m - if stops { NEAR_M } else { 0.0 } {
                return;
            }
            let heading = (from.truncate() + line * (along_m.max(0.0) + LOOK_AHEAD_M) - self.here).normalize_or(line);
            self.face(heading);
            let top_mps = if to.flags.is_afloat { SWIM_MPS } else { RUN_MPS };
            let wish_mps = (self.stance.top_speed_mps(self.facing.dot(heading)).min(top_mps)).min(speed_to_slow_from(
                length_m - along_m,
                to,
                later,
                false,
            ));
            self.speed_mps = speed_after_turn(self.speed_mps, [self.heading, heading], wish_mps);
            self.heading = heading;
            let at = |point: DVec2| {
                point.extend(from.z + (to.feet.z - from.z) * (point - from.truncate()).dot(line) / length_m)
            };
            if self.doors.block(self.level, at(self.here + heading * self.speed_mps * TICK_S), self.time_s()) {
                self.speed_mps = 0.0;
            }
            let crouches = approaching(ahead, length_m - along_m).any(|waypoint| waypoint.flags.is_low);
            self.tick(
                at(self.here + heading * self.speed_mps * TICK_S),
                (heading * self.speed_mps).extend(0.0),
                crouches,
            );
        }
    }

    fn pause(&mut self, at: &Waypoint) {
        for _ in 0..ticks(at.pause_s) {
            self.tick(at.feet, DVec3::ZERO, at.flags.is_low);
            self.speed_mps = 0.0;
        }
    }

    fn face(&mut self, heading: DVec2) {
        let turn = DVec2::from_angle(TURN_RAD_PER_S * TICK_S);
        let towards = turn.with_y(turn.y.copysign(self.facing.perp_dot(heading)));
        self.facing = if self.facing.dot(heading) >= turn.x { heading } else { towards.rotate(self.facing) };
    }

    fn cross(&mut self, from: DVec3, to: &Waypoint) {
        let is_ledge = matches!(to.action, Action::Jump | Action::Fall);
        let count = ticks(to.time_s - if is_ledge { LEDGE_DELAY_S } else { 0.0 }).max(1) as f64;
        // The agent waits for a lift before riding it.
        let ride =
            to.lift.map_or(count, |lift| (ticks(self.level.movers[lift as usize].time_s) as f64).clamp(1.0, count));
        let wait = (count - ride - ticks(STEPPING_OFF_S) as f64).max(0.0);
        let at =
            |tick: f64| on_the_way(to.action, [from, to.feet], count * TICK_S, ((tick - wait) / ride).clamp(0.0, 1.0));
        for tick in (1..=count as u32).map(f64::from) {
            let feet = if tick == count { to.feet } else { at(tick) };
            self.tick(feet, (at(tick) - at(tick - 1.0)) / TICK_S, to.flags.is_low);
        }
        let (heading, speed_mps) = ((at(count) - at(count - 1.0)) / TICK_S).truncate().normalize_and_length();
        (self.heading, self.speed_mps) = (heading, speed_mps.min(RUN_MPS));
    }
}

impl Route {
    /// Predicts the trajectory of an agent that runs this route from rest. `doors` holds any doors that others keep
    /// open.
    pub fn paced(&self, level: &Level, doors: Doors) -> Pacing {
        let facing = DVec2::from_angle(self.first_yaw_rad());
        let mut pacer = Pacer {
            level,
            doors,
            moments: Vec::with_capacity(ticks(1.2 * self.nominal_time_s() + 1.0) as usize),
            stance: Stance::of(Posture::Stand),
            speed_mps: 0.0,
            heading: facing,
            facing,
            here: DVec2::ZERO,
        };
        pacer.tick(self.waypoints[0].feet, DVec3::ZERO, false);
        pacer.pause(&self.waypoints[0]);
        for (index, pair) in self.waypoints.windows(2).enumerate() {
            match pair[1].action {
                Action::Walk => pacer.walk(pair[0].feet, &self.waypoints[index + 1..]),
                _ => pacer.cross(pair[0].feet, &pair[1]),
            }
            pacer.pause(&pair[1]);
        }
        let arrival = pacer.moments.iter().position(|moment| moment.feet.distance(self.end().feet) <= ARRIVED_M);
        pacer.moments.truncate(arrival.map_or(usize::MAX, |tick| tick + 1));
        Pacing { moments: pacer.moments, doors: pacer.doors }
    }
}
