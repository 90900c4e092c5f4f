//! Routes: straight segments across areas, joined by off-mesh links.

use glam::{DVec2, DVec3};
use serde::Serialize;

use crate::agent::stance::Posture;
use crate::collision::{HalfPlane, nearest_on_segment};
use crate::math::square;
use crate::mesh::{Action, Area, AreaFlags, AreaId, Gateway, GatewayId, NavMesh, Place};

/// Routes keep this far from the navmesh boundary, so that small errors in following them are harmless.
pub(crate) const CLEARANCE_M: f64 = 0.04;
/// Points that are nearer together are one waypoint.
const SAME_M: f64 = 1e-4;

/// A point of a [`Route`], with the description of the segment that leads to it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Waypoint {
    /// The foot position.
    pub feet: DVec3,
    /// How it is reached from the previous waypoint.
    pub action: Action,
    /// Whether the segment is an off-mesh link, which no raycast crosses. A link can be walked too, as over a strip
    /// that is too steep to stand on.
    pub is_link: bool,
    /// The direction in which to jump or step off.
    pub outward: DVec2,
    /// The flags of the areas that the segment crosses.
    pub flags: AreaFlags,
    /// The id of the lift, if the segment rides one.
    pub lift: Option<u32>,
    /// The time spent at gateways on the segment.
    pub time_s: f64,
    /// How long to stand still there.
    pub pause_s: f64,
}

/// A path that an agent can follow, as a list of waypoints.
#[doc(alias("path", "straight_path"))]
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Route {
    /// The waypoints from start to end. There is always at least one.
    pub waypoints: Vec<Waypoint>,
    end: Place,
}

/// An intermediate destination for [`NavMesh::route_by`].
#[derive(Debug, Clone, Copy)]
pub struct Via {
    /// The place to pass through.
    pub place: Place,
    /// Whether to crouch on the way to it.
    pub crouches: bool,
    /// How long to wait there.
    pub pause_s: f64,
}

impl Via {
    /// The range of pauses that callers should accept from users.
    pub const PAUSES_S: std::ops::RangeInclusive<f64> = 0.0..=60.0;
}

impl From<Place> for Via {
    fn from(place: Place) -> Self {
        Self { place, crouches: false, pause_s: 0.0 }
    }
}

/// The segment between two consecutive waypoints.
#[doc(alias = "segment")]
pub struct Leg {
    /// The foot position at the start.
    pub from: DVec3,
    /// The foot position at the end.
    pub to: DVec3,
    /// How the segment is traversed.
    pub action: Action,
    /// The id of the lift, if the segment rides one.
    pub lift: Option<u32>,
    /// Whether the agent crouches along it.
    pub crouches: bool,
    /// The time spent other than in walking: at gateways, and in the pause at its end.
    pub held_up_s: f64,
}

impl Gateway {
    /// The endpoints that routes use, inset from any corners for clearance.
    #[inline]
    pub fn clear_ends(&self) -> [DVec2; 2] {
        let inset = ((self.ends[1] - self.ends[0]) / 2.0).clamp_length_max(CLEARANCE_M);
        [(0, inset), (1, -inset)]
            .map(|(end, inset)| self.ends[end] + if self.corners[end].is_some() { inset } else { DVec2::ZERO })
    }
}

impl Waypoint {
    fn walked_to(feet: DVec3, flags: AreaFlags) -> Self {
        Self {
            feet,
            action: Action::Walk,
            is_link: false,
            outward: DVec2::ZERO,
            flags,
            lift: None,
            time_s: 0.0,
            pause_s: 0.0,
        }
    }
}

impl Route {
    /// A route with a single waypoint, ready to be extended.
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

    /// The place at which the route currently ends.
    #[inline]
    pub fn end(&self) -> Place {
        self.end
    }

    /// Resolves the end against a navmesh that may have been carved since the route was planned.
    pub(crate) fn end_on(&mut self, nav: &NavMesh) -> Option<Place> {
        nav.free_place(self.end).inspect(|&end| self.end = end)
    }

    /// The endpoints of each segment after the first `passed`. A teleport is reduced to its arrival point.
    #[inline]
    pub fn lines(&self, passed: usize) -> impl Iterator<Item = [DVec3; 2]> + '_ {
        let pairs = self.waypoints.windows(2).skip(passed);
        pairs.map(|pair| [if pair[1].action == Action::Teleport { pair[1].feet } else { pair[0].feet }, pair[1].feet])
    }

    /// The waypoint positions from index `first`, up to the next off-mesh link, crouch or pause.
    #[inline]
    pub fn plain_points(&self, first: usize) -> impl Iterator<Item = DVec3> + '_ {
        let rest = self.waypoints.get(first..).unwrap_or_default();
        let is_plain = |pair: &&[Waypoint]| pair[0].pause_s == 0.0 && !pair[1].is_link && !pair[1].flags.is_low;
        rest.first().into_iter().chain(rest.windows(2).take_while(is_plain).map(|pair| &pair[1])).map(|it| it.feet)
    }

    /// Extends the route in a straight line to a point in the area where it ends.
    pub fn walk_to(&mut self, nav: &NavMesh, point: DVec2) {
        let area = self.end.area;
        let clear = clear_of_edges(nav, area, self.end.feet.truncate(), point).into_iter().flatten();
        for place in clear.chain([point]).map(|point| nav.place(area, point)) {
            self.push(place, Waypoint::walked_to(place.feet, nav.area(area).flags));
        }
    }

    /// Extends the route through `points`, which must all be coplanar with its last area. The last point is in `area`.
    pub(crate) fn go_by(&mut self, nav: &NavMesh, points: impl Iterator<Item = DVec2>, area: AreaId) {
        let &Area { floor, flags, .. } = nav.area(self.end.area);
        self.waypoints.reserve(points.size_hint().0 + 2);
        for feet in points.map(|point| floor.lift(point)) {
            self.push(Place { area, feet }, Waypoint::walked_to(feet, flags));
        }
    }

    /// Extends the route to `point` on a gateway out of its last area, and through that gateway.
    pub fn cross(&mut self, nav: &NavMesh, id: GatewayId, point: DVec2) {
        let gateway = nav.gateway(id);
        let [right, left] = gateway.clear_ends();
        let point = nearest_on_segment(right, left, point);
        self.walk_to(nav, point);
        let (place, [before, after]) = (
            nav.place(gateway.to, gateway.arrival(point)),
            [gateway.from, gateway.to].map(|area| nav.area(area).flags),
        );
        let flags = AreaFlags {
            is_low: before.is_low || after.is_low,
            door: after.door.or(before.door),
            is_breakable: before.is_breakable || after.is_breakable,
            ..after
        };
        let (action, &Gateway { outward, lift, time_s, .. }) =
            (if gateway.action.is_level() { Action::Walk } else { gateway.action }, gateway);
        let is_link =
            action != Action::Walk || (place.feet - self.end.feet).truncate().length_squared() >= SAME_M * SAME_M;
        self.push(place, Waypoint { feet: place.feet, action, is_link, outward, flags, lift, time_s, pause_s: 0.0 });
    }

    fn push(&mut self, place: Place, next: Waypoint) {
        self.end = place;
        let is_walked = next.action == Action::Walk;
        match &mut self.waypoints[..] {
            [.., last] if is_walked && last.feet.distance_squared(next.feet) < SAME_M * SAME_M => {
                (last.time_s, last.pause_s) = (last.time_s + next.time_s, last.pause_s + next.pause_s)
            }
            [.., before, last]
                if !next.is_link
                    && !last.is_link
                    && last.pause_s == 0.0
                    && last.flags == next.flags
                    && is_straight_on(last.feet - before.feet, next.feet - last.feet) =>
            {
                *last = Waypoint { time_s: last.time_s + next.time_s, ..next };
            }
            _ => self.waypoints.push(next),
        }
    }

    /// Appends a route that starts where this one ends. With `crouches`, its walked segments are crouched.
    pub fn append(&mut self, more: &Self, crouches: bool) {
        for next in &more.waypoints[1..] {
            let is_low = next.flags.is_low || (crouches && next.action == Action::Walk);
            self.push(more.end, Waypoint { flags: AreaFlags { is_low, ..next.flags }, ..*next });
        }
        self.end = more.end;
    }

    /// A copy that crouches wherever `is_better` holds for long enough to be worth the change of posture.
    pub fn crouched_where(&self, is_better: impl Fn(DVec3) -> bool) -> Self {
        const PIECE_M: f64 = 0.4;
        const MIN_M: f64 = 0.8;
        let mut pieces: Vec<(Waypoint, f64, bool)> = Vec::new();
        for (pair, (from, to, length_m)) in self.waypoints.windows(2).zip(self.stretches()) {
            let is_walked = !pair[1].is_link;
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

    /// Adds a pause at the current end of the route.
    #[inline]
    pub fn pause(&mut self, pause_s: f64) {
        self.waypoints.last_mut().into_iter().for_each(|last| last.pause_s += pause_s);
    }

    /// The pause at each waypoint.
    #[inline]
    pub fn pauses_s(&self) -> impl ExactSizeIterator<Item = f64> + '_ {
        self.waypoints.iter().map(|waypoint| waypoint.pause_s)
    }

    /// The segments from start to end.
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

    /// The posture in which each waypoint is reached.
    #[inline]
    pub fn postures(&self) -> impl ExactSizeIterator<Item = Posture> + '_ {
        self.waypoints.iter().map(|waypoint| waypoint.flags.posture())
    }

    /// Each action other than plain walking, with the position at which it starts.
    pub fn crossings(&self) -> impl Iterator<Item = (Action, DVec3)> + '_ {
        self.waypoints.windows(2).flat_map(|pair| {
            let (before, next) = (pair[0].flags, pair[1].flags);
            let actions = [
                (next.is_low && !before.is_low).then_some(Action::Crouch),
                (next.door.is_some() && before.door.is_none()).then_some(Action::Door),
                (next.is_breakable && !before.is_breakable).then_some(Action::Break),
                Some(pair[1].action).filter(|&action| action != Action::Walk),
                (next.is_afloat && !before.is_afloat && pair[1].action != Action::Swim).then_some(Action::Swim),
            ];
            actions.into_iter().flatten().map(|action| (action, pair[0].feet))
        })
    }

    /// The foot position of each waypoint, from start to end.
    #[inline]
    pub fn points(&self) -> impl ExactSizeIterator<Item = DVec3> + '_ {
        self.waypoints.iter().map(|waypoint| waypoint.feet)
    }

    /// Points at intervals of `step_m` along the route, beginning with its start.
    #[inline]
    pub fn samples(&self, step_m: f64) -> impl Iterator<Item = DVec3> + '_ {
        self.samples_after(0, step_m)
    }

    /// Like [`Self::samples`], but skips the first `passed` segments.
    pub fn samples_after(&self, passed: usize, step_m: f64) -> impl Iterator<Item = DVec3> + '_ {
        let mut along_m = 0.0;
        self.stretches().skip(passed).flat_map(move |(from, to, length_m)| {
            let start_m = along_m;
            along_m = start_m + length_m;
            let steps = (start_m / step_m).ceil() as u32..(along_m / step_m).ceil() as u32;
            steps.map(move |step| from.lerp(to, (f64::from(step) * step_m - start_m) / length_m))
        })
    }

    /// The direction that an agent faces as it sets out, or 0 if the route barely moves.
    #[inline]
    pub fn first_yaw_rad(&self) -> f64 {
        let start = self.waypoints[0].feet;
        self.points()
            .map(|point| (point - start).truncate())
            .find(|way| way.length() > 0.3)
            .map_or(0.0, DVec2::to_angle)
    }

    /// The endpoints and length of each segment, measured as in [`Self::length_m`].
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

    /// The horizontal length, plus the height of every off-mesh link. A teleport adds nothing.
    #[inline]
    pub fn length_m(&self) -> f64 {
        self.stretches().fold(0.0, |sum_m, (_, _, length_m)| sum_m + length_m)
    }

    /// The time to run the route, including links and pauses but ignoring acceleration.
    pub fn nominal_time_s(&self) -> f64 {
        let walk_s = |pair: &[Waypoint]| {
            let pace_mps = pair[1].flags.pace_mps();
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

/// Two extra points that add clearance, if the segment from `a` to `b` would run along the navmesh boundary.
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
