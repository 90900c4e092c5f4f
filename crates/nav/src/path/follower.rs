//! Path following: turns a route and an agent's state into the movement input for each tick.

use glam::DVec2;
use serde::Serialize;

use super::Route;
use super::route::Waypoint;
use crate::agent::body::STEP_M;
use crate::agent::controller::{BRAKE_MPS2, Footing, Motion, Stride};
use crate::clock::{TICKS_PER_S, seconds, ticks};
use crate::mesh::Action;
use crate::mesh::traversal::{ARRIVAL_M, Crossing, LEDGE_MPS};

/// An agent steers towards the point this far ahead on its segment.
pub(crate) const LOOK_AHEAD_M: f64 = 0.15;
/// The distance at which an agent starts to crouch for a low area, and starts to wait for a door.
const APPROACH_M: f64 = 2.0;
pub(crate) const NEAR_M: f64 = 0.01;
const ASTRAY_M: f64 = 1.0;
/// An agent leaps once it is this near the take-off edge.
const TAKE_OFF_M: f64 = 0.06;
/// After this long without progress, an agent tries to climb whatever blocks it.
const CLIMB_AFTER_TICKS: u32 = 8;
const GIVE_UP_AFTER_TICKS: u32 = TICKS_PER_S;

/// The result of one tick of path following.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Progress {
    /// The agent should apply this input.
    Going(Stride),
    /// The agent has passed the last waypoint.
    Arrived,
    /// The agent is off the route or stuck, and needs a new route.
    Lost,
}

/// An agent's progress along a [`Route`].
#[doc(alias = "path_following")]
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Follower {
    /// The index of the last waypoint passed.
    passed: usize,
    furthest_m: f64,
    ticks_held_up: u32,
    /// Whether the agent has left the floor or boarded the lift on the current off-mesh link.
    is_under_way: bool,
    ticks_paused: u64,
}

/// Maps a mover id to its position from 0 to 1: a door from open to closed, or a lift from bottom to top.
pub type Shifts<'a> = &'a dyn Fn(u32) -> f64;

/// The waypoints whose segments start within `APPROACH_M`, given the distance `room_m` to the first waypoint.
pub(crate) fn approaching(waypoints: &[Waypoint], mut room_m: f64) -> impl Iterator<Item = &Waypoint> {
    let near = waypoints.windows(2).take_while(move |pair| {
        let is_near = room_m < APPROACH_M;
        room_m += (pair[1].feet - pair[0].feet).truncate().length();
        is_near
    });
    waypoints.first().into_iter().chain(near.map(|pair| &pair[1]))
}

impl Follower {
    /// A follower that resumes a route after the waypoint with this index.
    #[inline]
    pub fn having_passed(passed: usize) -> Self {
        Self { passed, furthest_m: -1e9, ..Self::default() }
    }

    /// The index of the last waypoint passed.
    #[inline]
    pub fn passed(&self) -> usize {
        self.passed
    }

    /// Whether the agent is committed to an off-mesh link, having left the floor or boarded the lift.
    #[inline]
    pub fn is_under_way(&self) -> bool {
        self.is_under_way
    }

    /// The direction of the segment being walked, or `None` on an off-mesh link or at the end.
    #[inline]
    pub fn heading(&self, route: &Route) -> Option<DVec2> {
        let [from, to] = route.waypoints.get(self.passed..)?.first_chunk()?;
        (to.feet - from.feet).truncate().try_normalize().filter(|_| to.action == Action::Walk)
    }

    /// The horizontal direction of travel, which on an off-mesh link points at the next waypoint.
    #[inline]
    pub fn bearing(&self, route: &Route, motion: &Motion) -> Option<DVec2> {
        self.heading(route)
            .or_else(|| (route.waypoints.get(self.passed + 1)?.feet - motion.feet).truncate().try_normalize())
    }

    /// Advances along the route and returns this tick's input.
    ///
    /// `goes_on` means that the route will be extended, so the agent need not slow for its end. `shifts` maps a mover
    /// id to its position from 0 to 1: a door from open to closed, or a lift from bottom to top.
    pub fn steer(&mut self, route: &Route, motion: &Motion, pace_mps: f64, goes_on: bool, shifts: Shifts) -> Progress {
        let here = motion.feet.truncate();
        loop {
            let [from, to, later @ ..] = &route.waypoints[self.passed..] else { return Progress::Arrived };
            if self.ticks_paused < ticks(from.pause_s) {
                self.ticks_paused += 1;
                return Progress::Going(Stride { crouches: from.flags.is_low, minds_edges: true, ..Stride::default() });
            }
            let (direction, length_m) = (to.feet - from.feet).truncate().normalize_and_length();
            let along_m = (here - from.feet.truncate()).dot(direction);
            let is_passed = if to.action == Action::Walk {
                // Turn only after passing a corner, because cutting it would run into the wall.
                let stops = later.first().map_or(!goes_on, |next| next.action != Action::Walk);
                length_m < 1e-3 || along_m >= length_m - if stops { NEAR_M } else { 0.0 }
            } else {
                let has_come = match to.action {
                    Action::Jump | Action::Fall => {
                        (motion.feet.z - to.feet.z).abs() < (motion.feet.z - from.feet.z).abs()
                    }
                    Action::Lift => {
                        // Another rider may occupy the middle of the platform.
                        let is_down = to.lift.map_or(0.0, shifts) == 0.0 && motion.feet.distance(to.feet) < ASTRAY_M;
                        if to.feet.z > from.feet.z { motion.feet.distance(to.feet) < ARRIVAL_M } else { is_down }
                    }
                    // A dive of less than a step never leaves the floor.
                    Action::Swim if motion.feet.distance(to.feet) < ARRIVAL_M => true,
                    _ => self.is_under_way && motion.feet.distance(to.feet) < ASTRAY_M,
                };
                motion.footing == Footing::Floor && has_come
            };
            if is_passed {
                *self = Self::having_passed(self.passed + 1);
                continue;
            }
            let approaching = || approaching(&route.waypoints[self.passed + 1..], length_m - along_m);
            let crouches = approaching().any(|waypoint| waypoint.flags.is_low);
            // A breakable gives way to one who keeps pushing against it.
            let awaits_door =
                approaching().any(|it| it.flags.is_breakable || it.flags.door.is_some_and(|door| shifts(door) > 0.0));
            if to.action != Action::Walk {
                return self.cross(from, to, motion, shifts).map_or(Progress::Lost, |stride| {
                    Progress::Going(Stride { crouches: crouches || stride.crouches, ..stride })
                });
            }

            let on_line = from.feet.lerp(to.feet, along_m.max(0.0) / length_m);
            let is_on_floor = (motion.feet.z - on_line.z).abs() <= STEP_M + 0.1;
            if is_on_floor && along_m > self.furthest_m + NEAR_M {
                (self.furthest_m, self.ticks_held_up) = (along_m, 0);
            } else if !awaits_door {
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
                jump: self.ticks_held_up == CLIMB_AFTER_TICKS && !awaits_door,
                minds_edges: true,
                crouches,
            });
        }
    }

    /// The input for an off-mesh link, or `None` if the agent has timed out or landed in the wrong place.
    fn cross(&mut self, from: &Waypoint, to: &Waypoint, motion: &Motion, shifts: Shifts) -> Option<Stride> {
        if to.flags.door.is_some_and(|door| shifts(door) > 0.0) && motion.footing == Footing::Floor {
            return Some(Stride::default());
        }
        self.ticks_held_up += 1;
        let (taken_s, is_upward) = (seconds(self.ticks_held_up.into()), to.feet.z > from.feet.z);
        if let Some(lift) = to.lift {
            // Standing still calls a lift and starts it. The agent walks on or off when the lift is at the top.
            let (is_at_top, has_risen) = (shifts(lift) == 1.0, motion.feet.z > from.feet.z + STEP_M);
            self.is_under_way |= if is_upward { has_risen } else { is_at_top };
            let is_aboard = motion.feet.z < from.feet.z - STEP_M;
            let walks = if is_upward { has_risen && is_at_top } else { is_at_top || is_aboard };
            let way = (to.feet - motion.feet).truncate();
            let wish_mps = if walks && way.length() > 0.1 { way.normalize() * 1.5 } else { DVec2::ZERO };
            return (taken_s < 2.0 * to.time_s + 5.0).then_some(Stride { wish_mps, ..Stride::default() });
        }
        let is_on_floor = motion.footing == Footing::Floor;
        let is_elsewhere = is_on_floor
            && self.is_under_way
            && !matches!(to.action, Action::Jump | Action::Fall)
            && motion.feet.distance(from.feet) > ASTRAY_M;
        self.is_under_way |= !is_on_floor;
        let left_s = to.time_s - taken_s;
        let mut stride =
            Crossing { action: to.action, from: from.feet, outward: to.outward, to: Some(to.feet), is_upward, left_s }
                .stride(motion);
        if to.action == Action::Leap && !self.is_under_way {
            // One who has been jostled aside leaps from the edge where it is, and does not walk off it.
            stride.jump |= (motion.feet - from.feet).truncate().dot(to.outward) > -TAKE_OFF_M;
            // By the next tick it is in the air, where a change of plan would drop it into the gap.
            self.is_under_way = stride.jump;
        }
        (!is_elsewhere && taken_s < to.time_s + if is_on_floor { 1.0 } else { 4.0 }).then_some(stride)
    }
}

/// The highest speed from which the agent can still brake for the next off-mesh link, pause or end of route.
pub(crate) fn speed_to_slow_from(mut room_m: f64, to: &Waypoint, later: &[Waypoint], goes_on: bool) -> f64 {
    const FAR_M: f64 = 2.0;
    let limit = |room_m: f64| (LEDGE_MPS * LEDGE_MPS + 1.4 * BRAKE_MPS2 * (room_m - 2.0 * NEAR_M).max(0.0)).sqrt();
    let mut last = to;
    for next in later {
        if next.action != Action::Walk || last.pause_s > 0.0 || room_m > FAR_M {
            return limit(room_m);
        }
        room_m += (next.feet - last.feet).truncate().length();
        last = next;
    }
    if goes_on { f64::INFINITY } else { limit(room_m) }
}
