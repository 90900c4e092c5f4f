//! Turns a route and a body's motion into the stride for this tick.

use glam::DVec2;
use serde::Serialize;

use super::route::Waypoint;
use super::{Action, Route};
use crate::soldier::TICKS_PER_S;
use crate::soldier::body::STEP_M;
use crate::soldier::locomotion::{BRAKE_MPS2, Footing, Motion, Stride};

/// A body steers for the point of its line that lies this far ahead.
const LOOK_AHEAD_M: f64 = 0.15;
/// The pace at a ledge; any faster and a fall overshoots a narrow landing.
const LEDGE_MPS: f64 = 1.0;
const NEAR_M: f64 = 0.01;
const ASTRAY_M: f64 = 1.0;
/// Held up this long, a body tries to climb what is in its way.
const CLIMB_AFTER_TICKS: u32 = 8;
const GIVE_UP_AFTER_TICKS: u32 = TICKS_PER_S;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Progress {
    Going(Stride),
    Arrived,
    /// Off the route or held up: a new route is needed.
    Lost,
}

/// How far along a route a body has come.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Follower {
    /// The waypoint last passed.
    passed: usize,
    furthest_m: f64,
    ticks_held_up: u32,
}

/// What a body does at a gateway, from the gateway's point until it stands on the other area.
pub(super) fn crossing_stride(action: Action, outward: DVec2, motion: &Motion) -> Stride {
    let is_dropping = action != Action::Jump && motion.footing == Footing::Air;
    Stride {
        wish_mps: if is_dropping { DVec2::ZERO } else { outward * LEDGE_MPS },
        jump: action == Action::Jump,
        minds_edges: false,
    }
}

/// One who drops straight down steers back under the edge, once it is too far below to step up again.
/// Otherwise its last step would carry it past a narrow landing.
fn stride_through(from: &Waypoint, to: &Waypoint, motion: &Motion) -> Stride {
    const RETURN_PER_S: f64 = 12.0;
    let stride = crossing_stride(to.action, to.outward, motion);
    let is_dropping =
        to.action == Action::Fall && motion.footing == Footing::Air && from.feet.z - motion.feet.z > STEP_M + NEAR_M;
    if is_dropping && from.feet.truncate().distance(to.feet.truncate()) < NEAR_M {
        return Stride { wish_mps: (to.feet - motion.feet).truncate() * RETURN_PER_S, ..stride };
    }
    stride
}

impl Follower {
    /// The direction of the stretch that is being walked; `None` at a jump or a fall.
    pub fn heading(&self, route: &Route) -> Option<DVec2> {
        let [from, to] = route.waypoints.get(self.passed..)?.first_chunk()?;
        (to.feet - from.feet).truncate().try_normalize().filter(|_| to.action == Action::Walk)
    }

    /// `goes_on` says that more of the route will be added, so that the body need not slow for its end.
    pub fn steer(&mut self, route: &Route, motion: &Motion, pace_mps: f64, goes_on: bool) -> Progress {
        let here = motion.feet.truncate();
        loop {
            let [from, to, later @ ..] = &route.waypoints[self.passed..] else { return Progress::Arrived };
            let (direction, length_m) = (to.feet - from.feet).truncate().normalize_and_length();
            let along_m = (here - from.feet.truncate()).dot(direction);
            let is_passed = if to.action == Action::Walk {
                // A corner is turned only once it is passed: cutting it would run into the wall.
                let stops = later.first().map_or(!goes_on, |next| next.action != Action::Walk);
                length_m < 1e-3 || along_m >= length_m - if stops { NEAR_M } else { 0.0 }
            } else {
                motion.footing == Footing::Floor
                    && (motion.feet.z - to.feet.z).abs() < (motion.feet.z - from.feet.z).abs()
            };
            if is_passed {
                *self = Self { passed: self.passed + 1, furthest_m: -1e9, ticks_held_up: 0 };
                continue;
            }
            if to.action != Action::Walk {
                self.ticks_held_up += 1;
                let is_lost =
                    self.ticks_held_up > GIVE_UP_AFTER_TICKS * if motion.footing == Footing::Floor { 1 } else { 4 };
                return if is_lost { Progress::Lost } else { Progress::Going(stride_through(from, to, motion)) };
            }
            let on_line = from.feet.lerp(to.feet, along_m.max(0.0) / length_m);
            let is_on_floor = (motion.feet.z - on_line.z).abs() <= STEP_M + 0.1;
            if is_on_floor && along_m > self.furthest_m + NEAR_M {
                (self.furthest_m, self.ticks_held_up) = (along_m, 0);
            } else {
                self.ticks_held_up += 1;
            }
            let is_astray = on_line.truncate().distance(here) > ASTRAY_M
                || (!is_on_floor && self.ticks_held_up > 2 * CLIMB_AFTER_TICKS);
            if motion.footing == Footing::Floor && is_astray || self.ticks_held_up > GIVE_UP_AFTER_TICKS {
                return Progress::Lost;
            }
            let speed_mps = pace_mps.min(speed_to_slow_from(length_m - along_m, to, later, goes_on));
            let wish_mps = (on_line.truncate() + direction * LOOK_AHEAD_M - here).normalize_or_zero() * speed_mps;
            return Progress::Going(Stride {
                wish_mps,
                jump: self.ticks_held_up == CLIMB_AFTER_TICKS,
                minds_edges: true,
            });
        }
    }
}

/// The most speed from which the body can still slow for the next ledge or the end.
fn speed_to_slow_from(mut room_m: f64, to: &Waypoint, later: &[Waypoint], goes_on: bool) -> f64 {
    const FAR_M: f64 = 2.0;
    let limit = |room_m: f64| (LEDGE_MPS * LEDGE_MPS + 1.4 * BRAKE_MPS2 * (room_m - 2.0 * NEAR_M).max(0.0)).sqrt();
    let mut last = to;
    for next in later {
        if next.action != Action::Walk || room_m > FAR_M {
            return limit(room_m);
        }
        room_m += (next.feet - last.feet).truncate().length();
        last = next;
    }
    if goes_on { f64::INFINITY } else { limit(room_m) }
}
