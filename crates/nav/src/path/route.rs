//! A route: straight stretches over areas, joined by what a body does at gateways.

use glam::{DVec2, DVec3};
use serde::Serialize;

use crate::agent::body::{CROUCH_MPS, RUN_MPS};
use crate::agent::stance::Posture;
use crate::collision::{HalfPlane, nearest_on_segment};
use crate::math::square;
use crate::mesh::{Action, Area, AreaFlags, AreaId, Gateway, GatewayId, NavMesh, Place};

/// Routes keep this far off walls and brinks, so that a small error in following costs nothing.
pub(crate) const CLEARANCE_M: f64 = 0.04;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Waypoint {
    pub feet: DVec3,
    /// How it is reached from the one before.
    pub action: Action,
    /// The direction in which to jump or step off.
    pub outward: DVec2,
    /// What the way to it goes through.
    pub flags: AreaFlags,
    pub lift: Option<u32>,
    /// The time at gateways on the way to it.
    pub time_s: f64,
    /// How long to stand still there.
    pub pause_s: f64,
}

/// A way from one place to another that a body can follow.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Route {
    pub waypoints: Vec<Waypoint>,
    end: Place,
}

/// A place that a route is to go by, whether to crouch on the way to it, and how long to wait there.
#[derive(Debug, Clone, Copy)]
pub struct Via {
    pub place: Place,
    pub crouches: bool,
    pub pause_s: f64,
}

impl Via {
    pub const PAUSES_S: std::ops::RangeInclusive<f64> = 0.0..=60.0;
}

impl From<Place> for Via {
    fn from(place: Place) -> Self {
        Self { place, crouches: false, pause_s: 0.0 }
    }
}

/// A stretch of a route.
pub struct Leg {
    pub from: DVec3,
    pub to: DVec3,
    pub action: Action,
    pub lift: Option<u32>,
    pub crouches: bool,
    /// The time that it takes other than in walking.
    pub held_up_s: f64,
}

impl Gateway {
    /// The part that routes use, which keeps clear of corners.
    pub fn clear_ends(&self) -> [DVec2; 2] {
        let inset = ((self.ends[1] - self.ends[0]) / 2.0).clamp_length_max(CLEARANCE_M);
        [(0, inset), (1, -inset)]
            .map(|(end, inset)| self.ends[end] + if self.corners[end].is_some() { inset } else { DVec2::ZERO })
    }
}

impl Waypoint {
    fn walked_to(feet: DVec3, flags: AreaFlags) -> Self {
        Self { feet, action: Action::Walk, outward: DVec2::ZERO, flags, lift: None, time_s: 0.0, pause_s: 0.0 }
    }
}

impl Route {
    pub fn starting_at(start: Place) -> Self {
        Self { waypoints: vec![Waypoint::walked_to(start.feet, AreaFlags::default())], end: start }
    }

    /// The route through the given point of each gateway in turn.
    pub fn through(
        nav: &NavMesh,
        start: Place,
        crossings: impl IntoIterator<Item = (GatewayId, DVec2)>,
        goal: Place,
    ) -> Self {
        let mut route = Self::starting_at(start);
        for (gateway, point) in crossings {
            route.cross(nav, gateway, point);
        }
        route.walk_to(nav, goal.feet.truncate());
        route
    }

    pub fn end(&self) -> Place {
        self.end
    }

    /// Makes its end a place of a mesh that may have been cut anew since.
    pub(crate) fn end_on(&mut self, nav: &NavMesh) -> Option<Place> {
        nav.free_place(self.end).inspect(|&end| self.end = end)
    }

    /// The stretches after the first few, as their two ends.
    pub fn lines(&self, passed: usize) -> impl Iterator<Item = [DVec3; 2]> + '_ {
        let pairs = self.waypoints.windows(2).skip(passed);
        pairs.map(|pair| [if pair[1].action == Action::Teleport { pair[1].feet } else { pair[0].feet }, pair[1].feet])
    }

    /// The waypoints from one on, for as long as they are walked to upright and with no pause on the way.
    pub fn plain_points(&self, first: usize) -> impl Iterator<Item = DVec3> + '_ {
        let rest = self.waypoints.get(first..).unwrap_or_default();
        let is_plain =
            |pair: &&[Waypoint]| pair[0].pause_s == 0.0 && pair[1].action == Action::Walk && !pair[1].flags.is_low;
        rest.first().into_iter().chain(rest.windows(2).take_while(is_plain).map(|pair| &pair[1])).map(|it| it.feet)
    }

    /// Goes straight on to a point of the area in which the route ends.
    pub fn walk_to(&mut self, nav: &NavMesh, point: DVec2) {
        let area = self.end.area;
        let clear = clear_of_edges(nav, area, self.end.feet.truncate(), point).into_iter().flatten();
        for place in clear.chain([point]).map(|point| nav.place(area, point)) {
            self.push(place, Waypoint::walked_to(place.feet, nav.area(area).flags));
        }
    }

    /// Goes straight by some points in turn, all on the floor of the area in which it ends, to the last one's area.
    pub(crate) fn go_by(&mut self, nav: &NavMesh, points: impl Iterator<Item = DVec2>, area: AreaId) {
        let &Area { floor, flags, .. } = nav.area(self.end.area);
        self.waypoints.reserve(points.size_hint().0 + 2);
        for feet in points.map(|point| floor.lift(point)) {
            self.push(Place { area, feet }, Waypoint::walked_to(feet, flags));
        }
    }

    /// Goes on to `point` on a gateway out of the area in which the route ends, and through it.
    pub fn cross(&mut self, nav: &NavMesh, id: GatewayId, point: DVec2) {
        let gateway = nav.gateway(id);
        let [right, left] = gateway.clear_ends();
        let point = nearest_on_segment(right, left, point);
        self.walk_to(nav, point);
        let (place, [before, after]) = (
            nav.place(gateway.to, gateway.arrival(point)),
            [gateway.from, gateway.to].map(|area| nav.area(area).flags),
        );
        let flags = AreaFlags { is_low: before.is_low || after.is_low, door: after.door.or(before.door) };
        let (action, &Gateway { outward, lift, time_s, .. }) =
            (if gateway.action.is_level() { Action::Walk } else { gateway.action }, gateway);
        self.push(place, Waypoint { feet: place.feet, action, outward, flags, lift, time_s, pause_s: 0.0 });
    }

    fn push(&mut self, place: Place, next: Waypoint) {
        const SAME_M: f64 = 1e-4;
        self.end = place;
        let is_walked = next.action == Action::Walk;
        match &mut self.waypoints[..] {
            [.., last] if is_walked && last.feet.distance_squared(next.feet) < SAME_M * SAME_M => {
                (last.time_s, last.pause_s) = (last.time_s + next.time_s, last.pause_s + next.pause_s)
            }
            [.., before, last]
                if is_walked
                    && last.action == Action::Walk
                    && last.pause_s == 0.0
                    && last.flags == next.flags
                    && is_straight_on(last.feet - before.feet, next.feet - last.feet) =>
            {
                *last = Waypoint { time_s: last.time_s + next.time_s, ..next };
            }
            _ => self.waypoints.push(next),
        }
    }

    /// Goes on by a route that starts where this one ends.
    pub fn append(&mut self, more: &Self, crouches: bool) {
        for next in &more.waypoints[1..] {
            let is_low = next.flags.is_low || (crouches && next.action == Action::Walk);
            self.push(more.end, Waypoint { flags: AreaFlags { is_low, ..next.flags }, ..*next });
        }
        self.end = more.end;
    }

    /// The same way, crouched wherever that `is_better` for long enough to be worth getting down.
    pub fn crouched_where(&self, is_better: impl Fn(DVec3) -> bool) -> Self {
        const PIECE_M: f64 = 0.4;
        const MIN_M: f64 = 0.8;
        let mut pieces: Vec<(Waypoint, f64, bool)> = Vec::new();
        for (pair, (from, to, length_m)) in self.waypoints.windows(2).zip(self.stretches()) {
            let is_walked = pair[1].action == Action::Walk;
            let count = if is_walked { (length_m / PIECE_M).ceil().max(1.0) } else { 1.0 };
            for done in (1..=count as u32).map(f64::from) {
                let end = if done < count {
                    Waypoint { feet: from.lerp(to, done / count), time_s: 0.0, pause_s: 0.0, ..pair[1] }
                } else {
                    pair[1]
                };
                pieces.push((end, length_m / count, is_walked && is_better(from.lerp(to, (done - 0.5) / count))));
            }
        }
        let mut route = Self { waypoints: self.waypoints[..1].to_vec(), end: self.end };
        for run in pieces.chunk_by(|a, b| a.2 == b.2) {
            let crouches = run[0].2 && run.iter().map(|(_, length_m, _)| length_m).sum::<f64>() >= MIN_M;
            for &(mut next, ..) in run {
                next.flags.is_low |= crouches;
                route.push(self.end, next);
            }
        }
        route
    }

    /// Stands still where the route ends so far.
    pub fn pause(&mut self, pause_s: f64) {
        self.waypoints.last_mut().into_iter().for_each(|last| last.pause_s += pause_s);
    }

    /// For each point, how long to stand still there.
    pub fn pauses_s(&self) -> impl ExactSizeIterator<Item = f64> + '_ {
        self.waypoints.iter().map(|waypoint| waypoint.pause_s)
    }

    pub fn legs(&self) -> impl Iterator<Item = Leg> + '_ {
        self.waypoints.windows(2).map(|pair| Leg {
            from: pair[0].feet,
            to: pair[1].feet,
            action: pair[1].action,
            lift: pair[1].lift,
            crouches: pair[1].flags.is_low,
            held_up_s: pair[1].time_s + pair[1].pause_s,
        })
    }

    /// For each point, the posture in which it is reached.
    pub fn postures(&self) -> impl ExactSizeIterator<Item = Posture> + '_ {
        self.waypoints.iter().map(|waypoint| waypoint.flags.posture())
    }

    /// What is done on the way besides walking, and where.
    pub fn crossings(&self) -> impl Iterator<Item = (Action, DVec3)> + '_ {
        self.waypoints.windows(2).flat_map(|pair| {
            let (before, next) = (pair[0].flags, pair[1].flags);
            let actions = [
                (next.is_low && !before.is_low).then_some(Action::Crouch),
                (next.door.is_some() && before.door.is_none()).then_some(Action::Door),
                Some(pair[1].action).filter(|&action| action != Action::Walk),
            ];
            actions.into_iter().flatten().map(|action| (action, pair[0].feet))
        })
    }

    /// The places of the feet from start to goal, following the floor.
    pub fn points(&self) -> impl ExactSizeIterator<Item = DVec3> + '_ {
        self.waypoints.iter().map(|waypoint| waypoint.feet)
    }

    /// Its start, and a point after each `step_m`.
    pub fn samples(&self, step_m: f64) -> impl Iterator<Item = DVec3> + '_ {
        self.samples_after(0, step_m)
    }

    pub fn samples_after(&self, passed: usize, step_m: f64) -> impl Iterator<Item = DVec3> + '_ {
        let mut along_m = 0.0;
        self.stretches().skip(passed).flat_map(move |(from, to, length_m)| {
            let start_m = along_m;
            along_m = start_m + length_m;
            let steps = (start_m / step_m).ceil() as u32..(along_m / step_m).ceil() as u32;
            steps.map(move |step| from.lerp(to, (f64::from(step) * step_m - start_m) / length_m))
        })
    }

    /// The way that a body faces as it sets out.
    pub fn first_yaw_rad(&self) -> f64 {
        let start = self.waypoints[0].feet;
        self.points()
            .map(|point| (point - start).truncate())
            .find(|way| way.length() > 0.3)
            .map_or(0.0, DVec2::to_angle)
    }

    /// Each stretch as its two ends and its length.
    pub fn stretches(&self) -> impl Iterator<Item = (DVec3, DVec3, f64)> + '_ {
        self.waypoints.windows(2).map(|pair| {
            let delta = pair[1].feet - pair[0].feet;
            (
                pair[0].feet,
                pair[1].feet,
                match pair[1].action {
                    Action::Walk => delta.truncate().length(),
                    Action::Teleport => 0.0,
                    _ => delta.truncate().length() + delta.z.abs(),
                },
            )
        })
    }

    /// The length seen from above, plus the height of every jump, fall, ladder and lift. A teleporter adds none.
    pub fn length_m(&self) -> f64 {
        self.stretches().fold(0.0, |sum_m, (_, _, length_m)| sum_m + length_m)
    }

    /// The time that a running body should take.
    pub fn nominal_time_s(&self) -> f64 {
        let walk_s = |pair: &[Waypoint]| {
            let pace_mps = if pair[1].flags.is_low { CROUCH_MPS } else { RUN_MPS };
            if pair[1].action == Action::Walk {
                (pair[1].feet - pair[0].feet).truncate().length() / pace_mps
            } else {
                0.0
            }
        };
        self.waypoints
            .windows(2)
            .map(walk_s)
            .chain(self.waypoints.iter().map(|waypoint| waypoint.time_s + waypoint.pause_s))
            .sum()
    }
}

fn is_straight_on(way: DVec3, next: DVec3) -> bool {
    const ANGLE_RAD: f64 = 1e-6;
    way.cross(next).length_squared() < square(ANGLE_RAD * way.dot(next).max(0.0))
}

/// Points to go by, where the way from `a` to `b` would run along a wall or a brink.
fn clear_of_edges(nav: &NavMesh, area: AreaId, a: DVec2, b: DVec2) -> Option<[DVec2; 2]> {
    const EASE_M: f64 = 3.0 * CLEARANCE_M;
    let outline = &nav.area(area).outline;
    if a.distance_squared(b) < 4.0 * EASE_M * EASE_M {
        return None;
    }
    let (from, to) = outline.edges().find(|&(from, to)| {
        let depth_m2 = (to - from).perp_dot(a - from).max((to - from).perp_dot(b - from)).max(0.0);
        depth_m2 * depth_m2 < square(CLEARANCE_M / 2.0) * to.distance_squared(from)
    })?;
    let side = HalfPlane::left_of(from, to);
    let is_on = |gateway: &Gateway, point| {
        nearest_on_segment(gateway.ends[0], gateway.ends[1], point).distance(point) < CLEARANCE_M / 2.0
    };
    if nav.exits(area).any(|(_, gateway)| gateway.is_seam() && is_on(gateway, a) && is_on(gateway, b)) {
        return None;
    }
    Some([a.move_towards(b, EASE_M), b.move_towards(a, EASE_M)].map(|point| {
        let room = outline.clip_segment(point, point - side.normal * 2.0 * CLEARANCE_M).map_or(0.0, |(_, exit)| exit);
        point - side.normal * CLEARANCE_M * room
    }))
}
