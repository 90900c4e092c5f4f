//! Generates off-mesh links by simulating the character controller: over steep faces, on ladders and into triggers.

use glam::{DVec2, DVec3};

use super::{Ground, MAX_MARGIN_M, hull_on, remove_span};
use crate::agent::controller::{Footing, Motion};
use crate::agent::triggers::{self, Triggered};
use crate::clock::{seconds, ticks};
use crate::collision::{Bounds, HalfPlane, Mask, Upright};
use crate::mesh::traversal::Crossing;
use crate::mesh::{Action, Area, AreaId, Gateway};

const SPACING_M: f64 = 0.75;
/// A ladder or a jump pad is not tried for a floor that is nearer in height than this.
const MIN_RISE_M: f64 = 1.4;
const NARROWEST_M: f64 = 0.08;
/// A link must also work when the agent starts this far to either side.
const SLOPPINESS_M: f64 = 0.03;

/// One area, with the context needed to probe for links out of it.
pub struct Site<'a> {
    pub id: AreaId,
    pub(super) ground: Ground<'a>,
}

#[derive(Clone, Copy)]
struct Landed {
    action: Action,
    area: AreaId,
    feet: DVec3,
    time_s: f64,
}

impl Site<'_> {
    pub fn area(&self) -> &Area {
        &self.ground.areas[self.id.index()]
    }

    /// Sample points, each with its outward normal, along the parts of the outline that no gateway in `taken` covers.
    pub fn open_points<'g>(&self, taken: impl Iterator<Item = &'g Gateway> + Clone) -> Vec<(DVec3, DVec2)> {
        let mut points = Vec::new();
        for (a, b) in self.area().outline.edges() {
            let (outward, length_m) = (HalfPlane::left_of(a, b).normal, a.distance(b));
            let mut open = vec![(0.0, 1.0)];
            for gateway in taken.clone().filter(|gateway| gateway.outward.dot(outward) > 0.9999) {
                remove_span(&mut open, gateway.ends.map(|end| (end - a).dot(b - a) / (length_m * length_m)).into());
            }
            for (low, high) in open.into_iter().filter(|(low, high)| (high - low) * length_m >= NARROWEST_M) {
                let count = ((high - low) * length_m / SPACING_M).ceil();
                let at = |sample: u32| {
                    self.area().floor.lift(a.lerp(b, low + (high - low) * (f64::from(sample) + 0.5) / count))
                };
                points.extend((0..count as u32).map(|sample| (at(sample), outward)));
            }
        }
        points
    }

    /// Whether there are steep faces, ladders and triggers near a region, in that order.
    fn prospects(&self, region: Bounds) -> [bool; 3] {
        let (agent, min_floor_z) = (self.ground.agent, self.ground.agent.min_floor_normal_z());
        let (space, mut region) =
            (&self.ground.level.space, region.padded(DVec2::splat(agent.radius_m + MAX_MARGIN_M).extend(0.1)));
        (region.min.z, region.max.z) = (region.min.z - agent.drop_m, region.max.z + agent.height_m);
        let is_steep = |normal: DVec3| normal.z > 0.0 && normal.z < min_floor_z;
        let near = space.indices_near(&region, Mask::BODY).into_iter();
        let brushes =
            near.filter(|&index| self.ground.level.brush_infos[index].bears_floor()).map(|index| space.brush(index));
        let has_steep_face = brushes
            .filter(|brush| !brush.is_cuboid())
            .any(|brush| brush.grown_planes(agent.hull()).any(|plane| is_steep(plane.normal)));
        let [ladder, trigger] = [Mask::LADDER, Mask::TRIGGER].map(|mask| !space.indices_near(&region, mask).is_empty());
        [has_steep_face, ladder && agent.climbs_ladders, trigger]
    }

    /// Probes the parts of the outline that are not covered by `seams`, the gateways already found for this area.
    pub fn probed(&self, seams: &[Gateway]) -> Vec<Gateway> {
        let mut found = Vec::new();
        if self.prospects(self.area().bounds()) == [false; 3] {
            return found;
        }
        for (from, outward) in self.open_points(seams.iter()) {
            let [is_by_steep_face, is_by_ladder, is_by_trigger] = self.prospects(Bounds::around([from]));
            let start = Crossing { action: Action::Walk, from, outward, to: None, is_upward: false, left_s: 0.0 };
            let attempts = [
                (is_by_steep_face || is_by_ladder || is_by_trigger, start),
                (is_by_steep_face && self.ground.agent.climb_m > 0.0, Crossing { action: Action::Jump, ..start }),
                (is_by_ladder, Crossing { action: Action::Ladder, is_upward: true, ..start }),
            ];
            let plain = attempts
                .into_iter()
                .filter(|(is_worth_it, _)| *is_worth_it)
                .find_map(|(_, crossing)| self.gateway(crossing));
            found.extend(
                plain.iter().filter(|it| it.action == Action::Ladder).flat_map(|it| self.by_middle_floors(start, it)),
            );
            let steered = (is_by_trigger && plain.is_none()).then(|| self.off_an_upright_pad(start)).flatten();
            found.extend(
                plain.or(steered).filter(|new| {
                    !new.action.is_level() || !seams.iter().any(|seam| seam.to == new.to && seam.is_seam())
                }),
            );
        }
        found
    }

    /// An interior point of each area in a region, sorted by distance from `from`.
    fn ledges_within(&self, reach: Bounds, from: DVec3) -> Vec<DVec3> {
        let areas = self.ground.index.near(&reach).map(|id| &self.ground.areas[id.index()]);
        let point = |area: &Area| {
            area.floor.lift(area.outline.nearest(from.truncate()).move_towards(area.outline.centroid(), 0.4))
        };
        let mut ledges: Vec<DVec3> = areas.filter(|area| area.outline.thickness_m() > 0.3).map(point).collect();
        ledges.retain(|&ledge| reach.touches(&Bounds::around([ledge])));
        ledges.sort_by(|a, b| a.distance(from).total_cmp(&b.distance(from)));
        ledges
    }

    /// Finds links from a ladder to the intermediate floors that it passes, and up it from a floor at its side.
    fn by_middle_floors(&self, start: Crossing, ladder: &Gateway) -> Vec<Gateway> {
        const ASIDE_M: f64 = 1.5;
        const ASLANT_RAD: f64 = 0.9;
        let end = self.ground.areas[ladder.to.index()].floor.lift(ladder.arrival(ladder.centre()));
        let (is_upward, mut found) = (end.z > start.from.z, Vec::<Gateway>::new());
        let (climb, between) =
            (Crossing { action: Action::Ladder, is_upward, ..start }, Bounds::around([start.from, end]));
        let is_ladder = |gateway: &Gateway| gateway.action == Action::Ladder;
        for to in self.ledges_within(between.padded(DVec3::new(ASIDE_M, ASIDE_M, -MIN_RISE_M)), start.from) {
            let is_at_floor = |it: &Gateway| {
                (self.ground.areas[it.to.index()].floor.z_at(it.arrival(it.centre())) - to.z).abs()
                    < self.ground.agent.step_m
            };
            if !found.iter().any(is_at_floor) {
                found.extend(
                    self.gateway(Crossing { to: Some(to), ..climb }).filter(|it| is_ladder(it) && is_at_floor(it)),
                );
            }
        }
        let aslant = [ASLANT_RAD, -ASLANT_RAD].into_iter().filter(|_| !is_upward).find_map(|turn_rad| {
            let outward = DVec2::from_angle(turn_rad).rotate(start.outward);
            let gateway = self.gateway(Crossing { outward, is_upward: true, ..climb }).filter(is_ladder)?;
            (self.ground.areas[gateway.to.index()].centre().z > start.from.z + MIN_RISE_M).then_some(gateway)
        });
        found.into_iter().chain(aslant).collect()
    }

    /// Finds a link from a vertical jump pad, where the agent must steer towards a ledge.
    fn off_an_upright_pad(&self, start: Crossing) -> Option<Gateway> {
        const STEERED_M: f64 = 4.0;
        const MAX_TRIED: usize = 8;
        let reach = Bounds {
            min: start.from + DVec3::new(-STEERED_M, -STEERED_M, MIN_RISE_M),
            max: start.from + DVec3::new(STEERED_M, STEERED_M, 40.0),
        };
        let ledges = self.ledges_within(reach, start.from).into_iter().take(MAX_TRIED);
        let tried = ledges.filter_map(|to| self.gateway(Crossing { action: Action::Pad, to: Some(to), ..start }));
        tried.into_iter().find(|gateway| gateway.action == Action::Pad)
    }

    /// Simulates a crossing and returns its gateway. Links other than walks, climbs and falls must also succeed when
    /// replayed from a slightly offset start, as a path follower would take them.
    pub fn gateway(&self, crossing: Crossing) -> Option<Gateway> {
        let landed = self.attempt(crossing, crossing.from)?;
        if !matches!(landed.action, Action::Walk | Action::Jump | Action::Fall) {
            let known = Crossing {
                action: landed.action,
                to: Some(landed.feet),
                is_upward: landed.feet.z > crossing.from.z,
                left_s: landed.time_s,
                ..crossing
            };
            let aside = crossing.outward.perp() * SLOPPINESS_M;
            let starts = [aside, -aside].map(|aside| {
                self.area()
                    .floor
                    .lift(self.area().outline.nearest(crossing.from.truncate() + aside - crossing.outward * 0.02))
            });
            starts.into_iter().try_for_each(|start| {
                self.attempt(known, start).filter(|again| again.feet.distance(landed.feet) < 0.4).map(drop)
            })?;
        }
        let time_s = if landed.action == Action::Walk { 0.0 } else { landed.time_s };
        Some(Gateway::link(
            landed.action,
            (self.id, crossing.from),
            (landed.area, landed.feet),
            crossing.outward,
            time_s,
        ))
    }

    /// Whether an agent that has begun to fall will meet nothing before it has dropped too far. Most probes off a ledge
    /// end so, and this spares a second of simulation for each.
    fn is_over_nothing(&self, motion: &Motion, fell_from_z: f64, hull: Upright) -> bool {
        const DRIFT_M: f64 = 0.6;
        let Ground { level, agent, index, .. } = self.ground;
        let way = DVec3::Z * (fell_from_z - agent.drop_m.max(agent.step_m) - motion.feet.z);
        let shaft = Bounds::around([motion.feet, motion.feet + way]);
        let landings = shaft.padded(DVec3::new(DRIFT_M, DRIFT_M, 0.0));
        let is_lower = |id: AreaId| self.ground.area(id).bounds().min.z < motion.feet.z - 0.05;
        let reach = hull.at(landings.min).union(hull.at(landings.max)).padded(DVec3::splat(DRIFT_M));
        motion.footing == Footing::Air
            && !index.touching(&landings).any(is_lower)
            && level.space.nearby(hull, &shaft, Mask::BODY).sweep(motion.feet, way).is_none()
            && level.space.indices_near(&reach, Mask::LADDER.or(Mask::TRIGGER)).is_empty()
    }

    /// Simulates a path follower from `start`. Returns the action that resulted and where the agent landed.
    fn attempt(&self, mut crossing: Crossing, start: DVec3) -> Option<Landed> {
        let (space, hull) = (&self.ground.level.space, hull_on(self.area(), self.ground.agent));
        let wary = Upright { half_width_m: hull.half_width_m + 0.1, ..hull };
        let (mut motion, mut done, mut fell_from_z) = (Motion::standing_at(start), Action::Walk, start.z);
        motion.is_afloat = self.area().flags.is_afloat;
        for tick in 1..=ticks(30.0) {
            let before = motion;
            motion.advance(crossing.stride(&motion), self.ground.agent, hull, space, &[]);
            crossing.left_s -= seconds(1);
            let is_carried = matches!(done, Action::Teleport | Action::Pad | Action::Ladder);
            done = match (triggers::touch(&mut motion, hull, self.ground.level), motion.footing) {
                (Some(_), _) if crossing.action == Action::Leap || done == Action::Teleport => return None,
                (Some(Triggered::Teleported { .. }), _) => Action::Teleport,
                (Some(Triggered::Thrown), _) => Action::Pad,
                _ if is_carried => done,
                (None, Footing::Ladder) if crossing.action != Action::Leap => Action::Ladder,
                _ if matches!(crossing.action, Action::Jump | Action::Leap) => crossing.action,
                (None, Footing::Air) => Action::Fall,
                _ => done,
            };
            if matches!(done, Action::Teleport | Action::Pad) {
                crossing.action = done;
            }
            if motion.footing == Footing::Ladder || motion.is_launched {
                fell_from_z = motion.feet.z;
            }
            let is_blocked = before.footing != Footing::Air
                && motion.feet.distance(before.feet) < 0.002
                && !matches!(motion.footing, Footing::Climbing { .. });
            let has_strayed = crossing.outward.perp_dot((motion.feet - start).truncate()).abs() > 0.05
                && motion.feet.z > start.z - self.ground.agent.step_m
                && matches!(done, Action::Walk | Action::Jump | Action::Fall);
            let has_only_jumped = done == Action::Jump && motion.footing == Footing::Air;
            let is_too_long = seconds(tick) > if is_carried { 20.0 } else { 3.0 };
            if is_blocked
                || has_strayed
                || has_only_jumped
                || is_too_long
                || fell_from_z - motion.feet.z > self.ground.agent.drop_m.max(self.ground.agent.step_m)
                || space.overlaps(wary, motion.feet, Mask::HARM)
                || space.overlaps(hull, motion.feet, Mask::NO_GO)
            {
                return None;
            }
            if before.footing != Footing::Air
                && done == Action::Fall
                && self.is_over_nothing(&motion, fell_from_z, hull)
            {
                return None;
            } else if motion.footing != Footing::Floor {
                continue;
            }
            match self
                .ground
                .index
                .under(motion.feet, |id| &self.ground.areas[id.index()])
                .filter(|&to| to != self.id || done == Action::Teleport)
            {
                // The follower detects the end of a climb or fall by the change in height, so there must be one.
                Some(_) if matches!(done, Action::Jump | Action::Fall) && (motion.feet.z - start.z).abs() <= 0.1 => {
                    return None;
                }
                Some(area) => return Some(Landed { action: done, area, feet: motion.feet, time_s: seconds(tick) }),
                None if is_carried || done == Action::Leap => return None,
                None => {}
            }
        }
        None
    }
}

/// Verifies a gateway by simulation. Low areas and thin ledges lie under overhangs, where a climb can fail even though
/// the polygon edges allow it.
pub(super) fn can_be_passed(gateway: &Gateway, Ground { areas, level, agent, .. }: Ground) -> bool {
    const INSET_M: f64 = 0.025;
    let ([right, left], [before, after]) = (gateway.ends, [gateway.from, gateway.to].map(|id| &areas[id.index()]));
    let hull = hull_on(if before.flags.is_low { before } else { after }, agent);
    [right.move_towards(left, INSET_M), gateway.centre(), left.move_towards(right, INSET_M)].into_iter().all(|point| {
        let (from, to) = (before.floor.lift(point), after.floor.lift(point));
        let crossing = Crossing {
            action: gateway.action,
            from,
            outward: gateway.outward,
            to: Some(to),
            is_upward: to.z > from.z,
            left_s: 0.0,
        };
        let mut motion = Motion::standing_at(before.floor.lift(before.outline.nearest(point - gateway.outward * 0.01)));
        motion.is_afloat = before.flags.is_afloat;
        (0..ticks(1.0 + gateway.time_s)).any(|_| {
            motion.advance(crossing.stride(&motion), agent, hull, &level.space, &[]);
            motion.footing == Footing::Floor && motion.feet.distance(to) < 0.2
        })
    })
}
