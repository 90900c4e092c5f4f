//! Generates gateways where an area's edge meets another area in XY: portals, climbs and drops.

use glam::{DVec2, DVec3};

use super::{Ground, MAX_MARGIN_M, OBSTACLES, growth, remove_span};
use crate::agent::body::{BUOYED_M, SWIM_MPS};
use crate::agent::controller::CLIMB_MPS;
use crate::collision::{Bounds, GRAVITY_MPS2, HalfPlane, Mask, Upright};
use crate::math::square;
use crate::mesh::traversal::LEDGE_DELAY_S;
use crate::mesh::{Action, Area, AreaId, Gateway, Landing};

/// Edges this close together count as shared.
const MEET_M: f64 = 4e-4;
const NARROWEST_WALK_M: f64 = 1e-3;
const NARROWEST_LEDGE_M: f64 = 0.05;
/// The deepest drop into deep water, or within it.
const PLUNGE_M: f64 = 20.0;

struct Edge {
    a: DVec2,
    b: DVec2,
    outward: DVec2,
    length_m: f64,
}

impl Edge {
    fn new(a: DVec2, b: DVec2) -> Self {
        Self { a, b, outward: HalfPlane::left_of(a, b).normal, length_m: a.distance(b) }
    }

    fn at(&self, fraction: f64) -> DVec2 {
        self.a.lerp(self.b, fraction)
    }

    /// The interval of this edge that it shares with `other`, which may have several edges almost in line.
    fn shared_with(&self, other: &Area) -> Option<(f64, f64)> {
        let along = (self.b - self.a) / self.length_m;
        let spans = other.outline.edges().filter_map(|(c, d)| {
            let fraction = |point: DVec2| ((point - self.a).dot(along) / self.length_m).clamp(0.0, 1.0);
            let (low, high) = (fraction(d), fraction(c));
            if (high - low) * self.length_m < NARROWEST_WALK_M {
                return None;
            }
            let side = HalfPlane::left_of(c, d);
            [low, high].iter().all(|&end| side.gap_m(self.at(end)).abs() < MEET_M).then_some((low, high))
        });
        spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }
}

fn time_s(action: Action, height_m: f64, is_submerged: bool) -> f64 {
    match action {
        Action::Fall if is_submerged => LEDGE_DELAY_S + height_m / SWIM_MPS,
        Action::Jump => LEDGE_DELAY_S + height_m / CLIMB_MPS,
        Action::Fall => LEDGE_DELAY_S + (2.0 * height_m / GRAVITY_MPS2).sqrt(),
        _ => 0.0,
    }
}

/// The part of `span` over which `value`, a linear function, is within a range.
fn span_where(span: (f64, f64), value: impl Fn(f64) -> f64, least: f64, most: f64) -> Option<(f64, f64)> {
    let (first, last) = (value(span.0), value(span.1));
    if (last - first).abs() < 1e-6 {
        return (least < first && first <= most).then_some(span);
    }
    let solve = |wanted: f64| span.0 + (span.1 - span.0) * ((wanted - first) / (last - first)).clamp(0.0, 1.0);
    let (a, b) = (solve(least), solve(most));
    (a != b).then_some((a.min(b), a.max(b)))
}

/// The portals and drops out of an area, and the climbs onto it.
pub fn around(id: AreaId, ground: Ground) -> Vec<Gateway> {
    let Ground { areas, index, agent, level } = ground;
    let area = &areas[id.index()];
    let mut region = area.bounds().padded(DVec3::new(0.01, 0.01, agent.step_m));
    region.min.z -= if level.space.has_any(Mask::FLOAT) { PLUNGE_M } else { 0.0 }.max(agent.drop_m).max(agent.climb_m);
    let others = index.touching(&region).filter(|&other| other != id);
    let neighbours: Vec<_> = others.map(|other| (other, areas[other.index()].outline.extent())).collect();
    let mut gateways = Vec::new();
    for (a, b) in area.outline.edges() {
        let edge = Edge::new(a, b);
        let (low, high) = (a.min(b) - 4.0 * MEET_M, a.max(b) + 4.0 * MEET_M);
        for &(other_id, _) in neighbours.iter().filter(|(_, (min, max))| (min.cmple(high) & max.cmpge(low)).all()) {
            let other = &areas[other_id.index()];
            let just_outside = edge.outward * 2.0 * MEET_M;
            let (span, landing) = match edge.shared_with(other) {
                Some(span) => (span, Landing::Edge),
                None => match other.outline.clip_segment(a + just_outside, b + just_outside) {
                    Some(span) => (span, Landing::Inside),
                    None => continue,
                },
            };
            let drop_m = |fraction: f64| area.floor.z_at(edge.at(fraction)) - other.floor.z_at(edge.at(fraction));
            let gateway = |action, (low, high): (f64, f64)| Gateway {
                from: id,
                to: other_id,
                action,
                ends: [edge.at(low), edge.at(high)],
                outward: edge.outward,
                landing,
                cost_m: if action == Action::Walk { 0.0 } else { drop_m((low + high) / 2.0) },
                time_s: time_s(action, drop_m((low + high) / 2.0), other.flags.is_submerged),
                lift: None,
                corners: [None; 2],
            };
            // On a slope, the controller measures a step from the previous tick's position, so allow for the
            // difference.
            let allowance_m = 0.1 * area.floor.slope.length().max(other.floor.slope.length());
            let step_m = (agent.step_m - allowance_m).max(agent.step_m / 4.0);
            if let Some(level) = span_where(span, drop_m, -step_m, step_m)
                && (level.1 - level.0) * edge.length_m
                    >= if landing == Landing::Edge { NARROWEST_WALK_M } else { NARROWEST_LEDGE_M }
            {
                // A step that is higher than the agent could lead through a ceiling.
                let [least_m, most_m] = [f64::min, f64::max].map(|pick| pick(drop_m(level.0), drop_m(level.1)));
                let lowest_m = agent.height_m - agent.stoop_m();
                if most_m > lowest_m {
                    let free = free_to_drop(&edge, level, [area, other], ground);
                    gateways.extend(free.into_iter().map(|span| gateway(Action::Walk, span)));
                } else if least_m < -lowest_m {
                    let free = free_to_drop(&Edge { outward: -edge.outward, ..edge }, level, [other, area], ground);
                    gateways.extend(free.into_iter().map(|span| gateway(Action::Walk, span)));
                } else {
                    gateways.push(gateway(Action::Walk, level));
                }
            }
            let is_wide = |(low, high): &(f64, f64)| (high - low) * edge.length_m >= NARROWEST_LEDGE_M;
            let deepest_m = if other.flags.is_afloat || area.flags.is_submerged { PLUNGE_M } else { agent.drop_m };
            let climb_m = agent.climb_m + if other.flags.is_afloat { BUOYED_M } else { 0.0 } - allowance_m;
            let lower = span_where(span, drop_m, step_m, deepest_m.max(climb_m).max(step_m));
            let Some(lower) = lower.filter(is_wide) else { continue };
            for free in free_to_drop(&edge, lower, [area, other], ground).into_iter().filter(is_wide) {
                let fall = if deepest_m >= climb_m { Some(free) } else { span_where(free, drop_m, 0.0, deepest_m) };
                gateways.extend(fall.filter(is_wide).map(|span| gateway(Action::Fall, span)));
                if let Some((low, high)) = span_where(free, drop_m, 0.0, climb_m.max(0.0))
                    .filter(|span| landing == Landing::Edge && is_wide(span))
                {
                    gateways.push(Gateway {
                        from: other_id,
                        to: id,
                        outward: -edge.outward,
                        ..gateway(Action::Jump, (high, low))
                    });
                }
            }
        }
    }
    gateways
}

/// The parts of `span` where the vertical drop between the two floors, just outside the edge, is unobstructed.
fn free_to_drop(edge: &Edge, span: (f64, f64), [upper, lower]: [&Area; 2], ground: Ground) -> Vec<(f64, f64)> {
    let (space, agent) = (&ground.level.space, ground.agent);
    let corner = |area: &Area, fraction: f64| {
        area.floor.lift(edge.at(fraction) + edge.outward * 2.0 * MEET_M) + DVec3::Z * 0.003
    };
    let sheet = vec![corner(lower, span.0), corner(lower, span.1), corner(upper, span.1), corner(upper, span.0)];
    let aside = DVec2::splat(agent.radius_m + MAX_MARGIN_M);
    let mut region = Bounds::around(sheet.iter().copied()).padded(aside.extend(0.0));
    region.max.z += agent.height_m + MAX_MARGIN_M;
    let (mut free, stoop_m) =
        (vec![span], if upper.flags.is_low || lower.flags.is_low { agent.stoop_m() } else { 0.0 });
    let is_broken = |mask: Mask| mask.meets(Mask::BREAKABLE) && (upper.flags.is_breakable || lower.flags.is_breakable);
    for brush in space.indices_near(&region, OBSTACLES).into_iter().map(|index| space.brush(index)) {
        if is_broken(brush.mask) {
            continue;
        }
        let growth = growth(brush, agent);
        let planes = || brush.grown_planes(Upright { height_m: growth.height_m - stoop_m, ..growth });
        // Most nearby brushes miss the sheet, which is far cheaper to show than to clip it.
        if free.is_empty() || planes().any(|plane| sheet.iter().all(|&point| plane.gap_m(point) > 1e-6)) {
            continue;
        }
        let inside = planes().fold(sheet.clone(), |rest, plane| plane.clip(&rest));
        if inside.len() >= 3 {
            let fractions =
                inside.iter().map(|point| (point.truncate() - edge.a).dot(edge.b - edge.a) / square(edge.length_m));
            remove_span(
                &mut free,
                fractions.fold((1.0_f64, 0.0_f64), |(low, high), fraction| (low.min(fraction), high.max(fraction))),
            );
        }
    }
    free
}

/// The endpoints and outward normal of the edge that `area` shares with `other`.
pub fn shared_edge(area: &Area, other: &Area) -> Option<([DVec2; 2], DVec2)> {
    area.outline.edges().find_map(|(a, b)| {
        let edge = Edge::new(a, b);
        edge.shared_with(other).map(|(low, high)| ([edge.at(low), edge.at(high)], edge.outward))
    })
}
