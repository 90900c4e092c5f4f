//! String pulling: turns a corridor of gateways into a route with the funnel algorithm and raycast shortcuts.

use std::borrow::Cow;
use std::hint::select_unpredictable;

use glam::DVec2;

use super::portals::{EndKind, Portals};
use crate::collision::nearest_on_segment;
use crate::mesh::{AreaId, GatewayId, Landing, NavMesh, Place};
use crate::path::Route;
use crate::search::polyanya::best_point;

/// A turning point of the string-pulled path.
#[derive(Clone, Copy)]
struct Bend {
    /// The number of gateways passed, including this one.
    passed: usize,
    point: DVec2,
    /// Whether the turn is caused only by the side of the corridor, and not by a wall.
    is_needless: bool,
    /// Whether the point already has clearance from walls, so that a segment to it needs no adjustment.
    is_clear: bool,
}

/// A segment that stays this far from a gateway's endpoints needs no waypoint there.
const ROOM_M: f64 = 0.1;

/// Routes shorter than this get extra shortcut passes, because passing small obstacles on the wrong side matters more.
const NEAR_M: f64 = 100.0;

type End = (AreaId, DVec2);

/// An off-mesh link, and the point at which to cross it.
pub type Crossing = (GatewayId, DVec2);

impl Portals {
    /// With `is_rough`, raycasts look for shortcuts outside the corridor. A link that is not among `crossings` is
    /// crossed on the way between the gateways before and after it.
    pub fn funnel_route(
        &self,
        nav: &NavMesh,
        start: Place,
        (corridor, crossings): (&[GatewayId], &[Crossing]),
        goal: Place,
        is_rough: bool,
    ) -> Route {
        let (mut route, mut rest) = (Route::starting_at(start), corridor);
        route.waypoints.reserve((2 * corridor.len()).min(48));
        while let Some((index, [before, after])) = self.first_break(nav, [route.end(), goal], rest) {
            let [right, left] = self.ends_m(&self[rest[index]]);
            let point = match crossings.iter().find(|(id, _)| *id == rest[index]) {
                Some(&(_, point)) => nearest_on_segment(right, left, point),
                None => best_point([right, left], before, after),
            };
            self.walk_through(nav, &mut route, &rest[..index], (nav.gateway(rest[index]).from, point), is_rough);
            route.cross(nav, rest[index], point);
            rest = &rest[index + 1..];
        }
        self.walk_through(nav, &mut route, rest, (goal.area, goal.feet.truncate()), is_rough);
        route.walk_to(nav, goal.feet.truncate());
        route
    }

    /// The first off-mesh link that the funnel cannot pass straight through, with the points before and after it.
    fn first_break(
        &self,
        nav: &NavMesh,
        [start, goal]: [Place; 2],
        corridor: &[GatewayId],
    ) -> Option<(usize, [DVec2; 2])> {
        let middle =
            |id: Option<&GatewayId>, end: Place| id.map_or(end.feet.truncate(), |&id| nav.gateway(id).centre());
        (0..corridor.len()).filter(|&index| !self[corridor[index]].is_seam).find_map(|index| {
            let (before, after) = (middle(corridor[..index].last(), start), middle(corridor.get(index + 1), goal));
            let gateway = nav.gateway(corridor[index]);
            let is_passed_straight = gateway.landing == Landing::Edge
                && gateway.near_side().gap_m(before) < -0.01
                && gateway.near_side().gap_m(after) > 0.01;
            (!is_passed_straight).then_some((index, [before, after]))
        })
    }

    /// Extends a route through `seams` towards a point beyond the last of them.
    fn walk_through(&self, nav: &NavMesh, route: &mut Route, seams: &[GatewayId], goal: End, is_rough: bool) {
        let start = (route.end().area, route.end().feet.truncate());
        let (mut bends, mut seams) = (self.bends(start.1, seams, goal.1), Cow::from(seams));
        if is_rough && let Some(straight) = self.straightened(start, &seams, &bends) {
            (bends, seams) = (self.bends(start.1, &straight, goal.1), straight.into());
        }
        for _ in 0..if is_rough && start.1.distance(goal.1) < NEAR_M { 2 } else { 0 } {
            let Some(shorter) = self.rerouted(start, &seams, &bends) else { break };
            (bends, seams) = (self.bends(start.1, &shorter, goal.1), shorter.into());
        }
        self.lay(nav, route, &seams, &bends);
    }

    /// The funnel algorithm (Lee and Preparata, 1984). The last bend is the goal.
    fn bends(&self, start: DVec2, seams: &[GatewayId], goal: DVec2) -> Vec<Bend> {
        const ON_LINE_M2: f64 = 1e-6;
        let (mut bends, mut apex, mut passed) = (Vec::with_capacity(32), self.in_units(start), 0);
        let (last, on_line) = ([self.in_units(goal); 2], self.in_square_units(ON_LINE_M2));
        // The funnel's right and left sides relative to its apex, each with the number of the gateway that last
        // narrowed it.
        let mut sides = [(DVec2::ZERO, 0); 2];
        while passed <= seams.len() {
            let [right, left] = seams.get(passed).map_or(last, |&id| self[id].ends_in_units()).map(|end| end - apex);
            passed += 1;
            // A gateway that contains the apex does not narrow the funnel.
            if right.perp_dot(left) < on_line && right.dot(left) < on_line && passed <= seams.len() {
                continue;
            }
            let crossed = [sides[0].0.perp_dot(left) < 0.0, sides[1].0.perp_dot(right) > 0.0];
            if !(crossed[0] | crossed[1]) {
                sides[0] = select_unpredictable(sides[0].0.perp_dot(right) >= 0.0, (right, passed), sides[0]);
                sides[1] = select_unpredictable(sides[1].0.perp_dot(left) <= 0.0, (left, passed), sides[1]);
                continue;
            }
            let side = usize::from(crossed[1]);
            passed = sides[side].1;
            let portal = &self[seams[passed - 1]];
            (apex, sides) = (portal.ends_in_units()[side], [(DVec2::ZERO, passed); 2]);
            bends.push(Bend {
                passed,
                point: self.ends_m(portal)[side],
                is_needless: portal.end_kinds[side] == EndKind::Open,
                is_clear: portal.end_kinds[side] != EndKind::Corner,
            });
        }
        bends.push(Bend { passed: seams.len(), point: goal, is_needless: false, is_clear: true });
        bends
    }

    /// Shortcuts the bends that are not at walls by raycasting. Returns the new corridor, or `None` if nothing changed.
    fn straightened(&self, start: End, seams: &[GatewayId], bends: &[Bend]) -> Option<Vec<GatewayId>> {
        bends.iter().find(|bend| bend.is_needless)?;
        let furthest = |rest: &[Bend]| rest.iter().position(|bend| !bend.is_needless);
        self.cut(start, seams, bends, furthest, |skipped| skipped / 2)
    }

    /// Shortcuts bends at corners too, where a straight line passes on the other side of an obstacle.
    fn rerouted(&self, start: End, seams: &[GatewayId], bends: &[Bend]) -> Option<Vec<GatewayId>> {
        const MAX_SKIPPED: usize = 4;
        self.cut(start, seams, bends, |rest| Some(rest.len().checked_sub(1)?.min(MAX_SKIPPED)), |skipped| skipped - 1)
    }

    /// From each bend that is kept, raycasts past `most` of the following bends, and then past `fewer` until one ray is
    /// clear.
    fn cut(
        &self,
        start: End,
        seams: &[GatewayId],
        bends: &[Bend],
        most: impl Fn(&[Bend]) -> Option<usize>,
        fewer: impl Fn(usize) -> usize,
    ) -> Option<Vec<GatewayId>> {
        let end = |bend: &Bend| (bend.passed.checked_sub(1).map_or(start.0, |index| self[seams[index]].to), bend.point);
        let (mut straight, mut is_cut) = (Vec::with_capacity(seams.len() + 16), false);
        let (mut from, mut passed, mut rest) = (start, 0, bends);
        while let Some(mut skipped) = most(rest) {
            while skipped > 0 && !self.walk(from.0, from.1, end(&rest[skipped]), &mut straight) {
                skipped = fewer(skipped);
            }
            if skipped == 0 {
                straight.extend_from_slice(&seams[passed..rest[0].passed]);
            }
            is_cut |= skipped > 0;
            (from, passed, rest) = (end(&rest[skipped]), rest[skipped].passed, &rest[skipped + 1..]);
        }
        is_cut.then_some(straight)
    }

    /// Appends the path to `route`. On uniform floor, only the bends need waypoints.
    fn lay(&self, nav: &NavMesh, route: &mut Route, seams: &[GatewayId], mut bends: &[Bend]) {
        let (mut passed, mut is_clear) = (0, true);
        while let [next, ..] = bends {
            let plain_until = passed + seams[passed..].iter().take_while(|&&id| self[id].is_plain).count();
            let plain = bends.iter().take_while(|bend| is_clear && bend.is_clear && bend.passed <= plain_until).count();
            let (taken, later) = bends.split_at(plain.max(1));
            let last = taken[taken.len() - 1];
            if plain == 0 || seams.is_empty() {
                self.lay_with_care(nav, route, &seams[passed..next.passed], next.point);
                // A corner's offset point is a little off its gateway, and the next segment is clear only from there.
                if next.is_clear && !later.is_empty() && route.end().feet.truncate().distance(next.point) < ROOM_M {
                    route.go_by(nav, [next.point].into_iter(), route.end().area);
                }
            } else {
                route.go_by(nav, taken.iter().map(|bend| bend.point), self[seams[last.passed - 1]].to);
            }
            is_clear = last.is_clear && route.end().feet.truncate().distance_squared(last.point) < ROOM_M * ROOM_M;
            (passed, bends) = (last.passed, later);
        }
    }

    /// Appends one straight segment, adding waypoints where the floor changes or the segment passes close to an edge.
    fn lay_with_care(&self, nav: &NavMesh, route: &mut Route, seams: &[GatewayId], to: DVec2) {
        let from = route.end().feet.truncate();
        let (way, mut skipped) = ((to - from).normalize_or_zero(), None);
        for &id in seams {
            let (portal, [right, left]) = (&self[id], nav.gateway(id).ends);
            let [right_m, left_m] = [(right - from).perp_dot(way), way.perp_dot(left - from)];
            let point = match right_m + left_m {
                width_m if width_m > 1e-6 => right.lerp(left, (right_m / width_m).clamp(0.0, 1.0)),
                _ => best_point([right, left], skipped.map_or(route.end().feet.truncate(), |(_, point)| point), to),
            };
            // A bend at a corner's offset point may lie short of its gateway, which the line then meets far beyond it.
            let end =
                if (point - to).dot(way) > 0.0 { Some(to) } else { ((point - from).dot(way) < 0.0).then_some(from) };
            let point = end.map_or(point, |end| nearest_on_segment(right, left, end));
            if portal.is_plain && right_m.min(left_m) > ROOM_M {
                skipped = Some((portal.to, point));
                continue;
            }
            skipped.take().into_iter().for_each(|(area, point)| route.go_by(nav, [point].into_iter(), area));
            route.cross(nav, id, point);
        }
        skipped.into_iter().for_each(|(area, point)| route.go_by(nav, [point].into_iter(), area));
    }
}
