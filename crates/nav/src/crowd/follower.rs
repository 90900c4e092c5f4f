//! Follows a route loosely among other people, and queues where it is narrow.

use glam::{DVec2, DVec3};
use serde::Serialize;

use super::avoidance::{APART_M, HEADWAY_S, MoveIntent, Neighbourhood};
use super::chokepoints::{Chokepoint, Chokepoints};
use super::polyline::Polyline;
use super::traffic::{Precedence, Rank, Traffic, TrafficAccess};
use crate::clock::ticks;
use crate::mesh::Place;
use crate::path::Route;

/// It makes for the furthest point of the route within this that it can walk straight to.
const LOOK_AHEAD_M: f64 = 3.5;
const STRICT_LOOK_AHEAD_M: f64 = 0.8;
/// The route is to be planned this far ahead.
const PLANNED_M: f64 = 10.0;
/// Before a narrow place: where it looks whose turn it is, where it takes its own, and where it waits.
const QUEUE_M: f64 = 7.0;
const TAKE_TURN_M: f64 = 3.2;
const WAIT_M: f64 = 2.0;
/// Those who wait leave gaps for those who come out.
const QUEUE_APART_M: f64 = 1.0;
const AIM_KEPT_TICKS: u64 = 24;
/// Each neighbour moves its lane this much further from the route, up to the most.
const LANE_M: f64 = 0.3;
const WIDEST_LANE_M: f64 = 2.0;
/// With no headway for these times it is held up, outranks even those who have their turn, and gives the route up.
const HELD_UP_S: f64 = 1.5;
const PATIENCE_S: f64 = 3.5;
const GIVE_UP_S: f64 = 6.0;
/// It has stalled if it is this near its aim, and has made no headway for this long.
const AT_AIM_M: f64 = 0.06;
const STALLED_S: f64 = 0.7;

/// The result of one step along a route.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Walk {
    /// Move at this velocity, in metres a second.
    Going(DVec2),
    /// Pushed out of sight of the route, or held up for long.
    Lost,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
enum Turn {
    None,
    Waiting,
    Taken,
}

/// Follows a route among other agents, up to its end or its next off-mesh link.
#[derive(Debug, Clone, Serialize)]
pub struct CrowdFollower {
    path: Polyline,
    chokepoints: Chokepoints,
    /// How far along the path is the point that it makes for, and about how far it is itself.
    aim_m: f64,
    along_m: f64,
    /// The furthest that it has been, and when it or its queue last got further.
    furthest_m: f64,
    moved_tick: u64,
    turn: Turn,
    /// The point that it makes for, the same moved into its lane, and when it chose them.
    sighting: Option<(DVec2, DVec2, u64)>,
    /// The raycast to its aim failed, and it follows the route there regardless.
    is_aim_blocked: bool,
    is_urgent: bool,
    /// How it was set up, which is no part of its state.
    #[serde(skip)]
    is_strict: bool,
}

impl CrowdFollower {
    /// For an agent at `feet` that has passed this waypoint. An urgent one goes before others, and keeps to no lane.
    pub fn new(route: &Route, passed: usize, feet: DVec3, is_urgent: bool, tick: u64) -> Self {
        let path = Polyline::new(route, passed);
        let along_m = (feet - path.at(0.0)).truncate().length().min(path.next_turn_m(0.0));
        let (chokepoints, turn) = (Chokepoints::default(), Turn::None);
        Self {
            path,
            chokepoints,
            aim_m: along_m,
            along_m,
            furthest_m: along_m,
            moved_tick: tick,
            turn,
            sighting: None,
            is_aim_blocked: false,
            is_urgent,
            is_strict: false,
        }
    }

    /// Keeps it close to the route unless others are in the way. Use it where a cut corner would cost.
    pub fn strictly(self) -> Self {
        Self { is_strict: true, ..self }
    }

    /// Call it when the route has grown.
    pub fn catch_up(&mut self, route: &Route) {
        self.path.catch_up(route);
    }

    /// Whether the agent is near the end of a route that is planned in parts.
    pub fn needs_more_of(&self, route: &Route) -> bool {
        self.path.length_m() < self.horizon_m() + PLANNED_M && self.path.is_all_of(route)
    }

    /// Where it is, or the end of the narrow place that is next.
    fn horizon_m(&self) -> f64 {
        let ahead = self.chokepoints.ahead(self.along_m);
        let last = ahead.last().filter(|_| ahead[0].along_m < self.along_m + QUEUE_M);
        last.map_or(self.along_m, |last| last.along_m.max(self.along_m))
    }

    /// Up to the route's end, or to where it is more than plain walking.
    pub fn left_m(&self) -> f64 {
        self.path.length_m() - self.along_m
    }

    /// The index of the last waypoint that it has passed.
    pub fn passed(&self) -> usize {
        self.path.waypoint(self.along_m.max(0.0))
    }

    /// A point some way ahead, unless it has a turn that it would lose by choosing another way.
    pub fn free_to_choose_ahead(&self) -> Option<DVec3> {
        (self.turn != Turn::Taken).then(|| self.path.at(self.along_m + PLANNED_M))
    }

    /// Whether neither it nor its queue has advanced lately.
    pub fn is_held_up(&self, tick: u64) -> bool {
        tick > self.moved_tick + ticks(HELD_UP_S)
    }

    /// Whether it is on the route's very line, with no turn to wait for or to keep.
    pub fn is_in_line(&self, feet: DVec3) -> bool {
        self.turn == Turn::None && self.path.at(self.along_m).distance(feet) < 0.15
    }

    /// Whether it waits at a narrow place through which others have got further since a tick.
    pub fn is_in_moving_queue(&self, traffic: &Traffic, since_tick: u64) -> bool {
        self.turn != Turn::None && traffic.signals.moved_tick(self.chokepoints.ahead(self.along_m)) >= since_tick
    }

    /// Looking along the ground is most of the cost of walking, so a far aim serves for a while.
    fn kept_sighting(&self, neighbourhood: &Neighbourhood) -> Option<(DVec2, DVec2, u64)> {
        self.sighting.filter(|&(aim, _, since)| {
            !self.is_urgent
                && neighbourhood.tick < since + AIM_KEPT_TICKS
                && aim.distance_squared(neighbourhood.place.feet.truncate()) > 1.5
        })
    }

    /// Whether it can walk on this time with no look at its route.
    pub fn is_routine(&self, neighbourhood: &Neighbourhood) -> bool {
        self.turn == Turn::None && self.kept_sighting(neighbourhood).is_some()
    }

    /// Moves its aim on, or back if it has been pushed aside. It gives the aim, and the same moved into its lane.
    fn aim(&mut self, neighbourhood: &Neighbourhood) -> Option<(DVec2, DVec2)> {
        let (path, nav, aim_m) = (&self.path, neighbourhood.nav, self.aim_m);
        let look_m = if self.is_strict { STRICT_LOOK_AHEAD_M } else { LOOK_AHEAD_M };
        let far_m = (self.along_m + look_m).min(path.length_m()).max(aim_m);
        let on = [far_m, aim_m.midpoint(far_m), path.next_turn_m(aim_m).min(far_m)];
        let back = std::iter::successors(Some(aim_m), |&from_m| {
            (from_m > 0.0).then(|| path.last_turn_m(from_m).max(from_m - 0.6))
        });
        let seen = |along_m: f64| {
            let is_upright = |id, _| !nav.area(nav.gateway(id).to).flags.is_low;
            nav.raycast(neighbourhood.place, path.at(along_m), is_upright).map(|place| (along_m, Some(place)))
        };
        // A route can graze an edge that stops every raycast. One who has stalled there follows the route regardless.
        let feet = neighbourhood.place.feet;
        let is_stalled = neighbourhood.tick > self.moved_tick + ticks(STALLED_S)
            && path.at(aim_m).truncate().distance(feet.truncate()) < AT_AIM_M;
        let blocked_m = if is_stalled {
            Some(path.next_turn_m(aim_m).min(aim_m + STRICT_LOOK_AHEAD_M))
        } else {
            (self.is_aim_blocked && path.is_on_stretch_to(aim_m, feet)).then_some(aim_m)
        };
        let further = on.into_iter().filter(|&along_m| along_m > aim_m).find_map(seen);
        let (aim_m, place) =
            further.or(blocked_m.map(|along_m| (along_m, None))).or_else(|| back.take(12).find_map(seen))?;
        self.is_aim_blocked = place.is_none();
        self.aim_m = aim_m;
        let (here, aim) = (feet.truncate(), self.path.at(aim_m).truncate());
        Some(place.map_or((aim, aim), |it| (it.feet.truncate(), here + self.in_lane(it, neighbourhood))))
    }

    /// Shortest routes all hug the same corners. Among others it keeps to the right of its own, and so lanes form.
    fn in_lane(&self, aim: Place, neighbourhood: &Neighbourhood) -> DVec2 {
        let way = (aim.feet - neighbourhood.place.feet).truncate();
        let narrow_m = self.chokepoints.ahead(self.along_m).first().map_or(f64::MAX, |it| it.along_m - self.aim_m);
        let room_m = narrow_m.min(self.path.length_m() - self.aim_m) / 2.0;
        let lane_m = (LANE_M * neighbourhood.neighbours.len() as f64).min(room_m).min(WIDEST_LANE_M);
        if lane_m <= 0.0 || self.is_urgent || self.is_strict {
            return way;
        }
        let right =
            -(self.path.at(self.aim_m + 0.5) - self.path.at(self.aim_m - 0.5)).truncate().perp().normalize_or_zero();
        let beside =
            aim.feet.truncate() + right * (neighbourhood.nav.room_m(aim, right * (lane_m + 0.3)) - 0.3).max(0.0);
        let shifted = beside - neighbourhood.place.feet.truncate();
        if shifted.dot(way) > 0.0 && neighbourhood.nav.is_walkable_line(neighbourhood.place, beside.extend(aim.feet.z))
        {
            shifted
        } else {
            way
        }
    }

    /// Gives the narrow place before which it is to wait, if it is.
    fn take_turn(
        &mut self,
        has_moved: bool,
        neighbourhood: &Neighbourhood,
        traffic: &mut impl TrafficAccess,
    ) -> Option<Chokepoint> {
        let Neighbourhood { tick, extra_width_m, .. } = *neighbourhood;
        let ahead = self.chokepoints.ahead(self.along_m);
        let range_m = ahead.first().map_or(f64::MAX, |first| first.along_m - self.along_m - extra_width_m);
        let keeps_turn = self.turn == Turn::Taken && range_m < TAKE_TURN_M + 0.3;
        let mut held = 0;
        self.turn = if range_m > QUEUE_M {
            Turn::None
        } else if !keeps_turn && !traffic.ask(ahead, tick) {
            Turn::Waiting
        } else if keeps_turn || range_m < TAKE_TURN_M {
            held = traffic.hold(ahead, has_moved, tick);
            if held == ahead.len() { Turn::Taken } else { Turn::Waiting }
        } else {
            Turn::None
        };
        if self.turn == Turn::Waiting {
            self.moved_tick = self.moved_tick.max(traffic.read().signals.moved_tick(ahead));
        }
        ahead.get(held).copied().filter(|_| self.turn == Turn::Waiting)
    }

    /// Whoever has been held up longest goes first, give or take a lot that is drawn anew in case that leads nowhere.
    fn rank(&self, neighbourhood: &Neighbourhood, delay_ticks: u64) -> Rank {
        let delay_ticks = delay_ticks.max(neighbourhood.tick - self.moved_tick);
        let lot = xxhash_rust::xxh3::xxh3_64_with_seed(
            &neighbourhood.id.to_le_bytes(),
            neighbourhood.tick / ticks(HELD_UP_S),
        );
        let seniority = (delay_ticks.min(ticks(20.0)) + lot % ticks(1.0)) as u32;
        match (self.turn == Turn::Taken).then(|| self.chokepoints.ahead(self.along_m).last()).flatten() {
            // The one who is nearest to being through goes first.
            Some(last) if !self.is_held_up(neighbourhood.tick) => Rank::new(
                Precedence::Passing,
                200_u32.saturating_sub(((last.along_m - self.along_m + 1.0) * 20.0) as u32),
            ),
            Some(_) => Rank::new(Precedence::Passing, seniority),
            None if delay_ticks > ticks(PATIENCE_S) => Rank::new(Precedence::Passing, seniority),
            None if self.is_urgent => Rank::new(Precedence::Urgent, seniority),
            None => Rank::new(Precedence::Walking, seniority),
        }
    }

    fn queue(&self, before: Chokepoint, heading: DVec2, pace_mps: f64, neighbourhood: &Neighbourhood) -> MoveIntent {
        let spare_m = before.along_m - self.along_m - WAIT_M - neighbourhood.extra_width_m;
        let rank = Rank::new(Precedence::Idle, 0);
        if spare_m < -0.5 {
            let away = (neighbourhood.place.feet - before.at).truncate().normalize_or(-heading);
            return MoveIntent {
                velocity_mps: neighbourhood.avoid(away, pace_mps / 2.0, 1.0, true, 0.0),
                rank,
                ..MoveIntent::default()
            };
        }
        let free_m = neighbourhood.free_m(heading, pace_mps, QUEUE_APART_M, spare_m);
        let speed_mps = if free_m > 0.3 { pace_mps.min(free_m / (2.0 * HEADWAY_S)) } else { 0.0 };
        MoveIntent { velocity_mps: heading * speed_mps, rank, ..MoveIntent::default() }
    }

    /// Chooses the next velocity. `delay_ticks` is how long the agent has been in one jam.
    pub fn walk(
        &mut self,
        pace_mps: f64,
        delay_ticks: u64,
        neighbourhood: &Neighbourhood,
        traffic: &mut impl TrafficAccess,
    ) -> Walk {
        let (here, tick) = (neighbourhood.place.feet.truncate(), neighbourhood.tick);
        let is_routine = self.is_routine(neighbourhood);
        self.sighting = self
            .kept_sighting(neighbourhood)
            .or_else(|| self.aim(neighbourhood).map(|(aim, in_lane)| (aim, in_lane, tick)));
        let Some((aim, in_lane, _)) = self.sighting else { return Walk::Lost };
        self.along_m = self.aim_m - aim.distance(here);
        let (heading, ahead_m) = (in_lane - here).normalize_and_length();
        let has_moved = self.along_m > self.furthest_m + 0.25;
        if has_moved {
            (self.furthest_m, self.moved_tick) = (self.along_m, tick);
        }
        let wait_before = (!is_routine).then(|| {
            // A flight of stairs is searched to its end before anybody sets foot on it.
            self.chokepoints.search(neighbourhood.nav, &self.path, [self.along_m.max(0.0), self.horizon_m() + QUEUE_M]);
            self.take_turn(has_moved, neighbourhood, traffic)
        });
        let intent = match wait_before.flatten() {
            Some(before) => {
                self.furthest_m = self.along_m;
                self.queue(before, heading, pace_mps, neighbourhood)
            }
            None => {
                let free_m = if self.is_strict { self.left_m().max(ahead_m) } else { ahead_m };
                let speed_mps = pace_mps.min(0.5 + free_m / (0.5 * HEADWAY_S));
                // One who is held up, in a press or in a narrow place passes closer.
                let apart_m = APART_M
                    - 0.3 * crate::clock::seconds(tick - self.moved_tick)
                    - 0.01 * neighbourhood.neighbours.len() as f64
                    - if self.turn == Turn::Taken { 0.25 } else { 0.0 };
                let velocity_mps = neighbourhood.avoid(heading, speed_mps, ahead_m, false, apart_m);
                let is_pressing =
                    self.turn == Turn::Taken || self.is_urgent || velocity_mps.dot(heading) < 0.6 * speed_mps;
                let reach_m = if is_pressing { (0.8 + 0.3 * pace_mps).min(ahead_m + 0.6) } else { 0.0 };
                MoveIntent { heading, velocity_mps, rank: self.rank(neighbourhood, delay_ticks), reach_m }
            }
        };
        if tick > self.moved_tick + ticks(GIVE_UP_S) {
            return Walk::Lost;
        }
        Walk::Going(neighbourhood.settle(intent, pace_mps, traffic))
    }
}
