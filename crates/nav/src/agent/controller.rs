//! The kinematic character controller. Each tick's movement depends only on the agent's state, its input and box
//! sweeps.

use glam::{DVec2, DVec3};
use serde::Serialize;

use super::AgentProfile;
use super::body::{BUOYED_M, ELBOW_ROOM_M, SWIM_MPS};
use crate::clock::TICK_S;
use crate::collision::{Bounds, Brush, GRAVITY_MPS2, Mask, Nearby, SKIN_M, Space, Upright};
use crate::level::DRAUGHT_M;

const SPEED_UP_MPS2: f64 = 25.0;
/// The deceleration on the ground.
pub const BRAKE_MPS2: f64 = 30.0;
const AIR_CONTROL_MPS2: f64 = 8.0;
/// The take-off speed, which raises the feet by half a metre.
const JUMP_MPS: f64 = 3.2;
pub(crate) const CLIMB_MPS: f64 = 2.5;
pub(crate) const LADDER_MPS: f64 = 2.0;
/// A jump adds up to this much speed in the desired direction, so that a gap needs no run-up.
const LUNGE_MPS: f64 = 2.5;
/// The horizontal speed that an agent may reach in the air, whatever its stance.
pub const LEAP_MPS: f64 = 3.5;
const LADDER_REACH_M: f64 = 0.15;
/// An agent swims while its head is less than this far above where it would be afloat.
const CHEST_UNDER_M: f64 = 0.3;
const TERMINAL_MPS: f64 = 55.0;
/// How near a ledge's face must be for a jump to become a climb.
const CLIMB_REACH_M: f64 = 0.25;
/// How far beyond an obstacle's face the controller probes for its top.
const TOE_M: f64 = 0.004;
/// A step that ends in the air is retried as this many substeps.
const SHORT_STEPS: u8 = 4;

/// The controller's movement mode.
#[doc(alias = "movement_mode")]
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub enum Footing {
    /// Standing or moving on walkable ground.
    Floor,
    /// On a face too steep to walk but within a step of the last floor, such as a bevelled kerb.
    Scramble,
    /// Jumping or falling.
    Air,
    /// Moving up or down a ladder.
    Ladder,
    /// Mantling onto a ledge: straight up, then across.
    Climbing {
        /// The foot position at which the climb ends.
        onto: DVec3,
    },
}

/// The state of one agent's character controller.
#[doc(alias = "character_controller")]
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Motion {
    /// The position of the centre of the collision box's base.
    pub feet: DVec3,
    /// The current velocity. On the ground, its Z component is zero even on a slope.
    pub velocity_mps: DVec3,
    /// The current movement mode.
    pub footing: Footing,
    /// The height of the last floor, from which steps and climbs are measured.
    floor_z: f64,
    /// The intended velocity in the last tick, before any wall deflected it.
    drive_mps: DVec2,
    /// Whether a jump pad or a teleporter put the agent in the air. It then keeps its speed and takes no fall damage.
    pub is_launched: bool,
    /// Whether it floats at the surface of deep water. Its footing is then [`Footing::Floor`].
    pub is_afloat: bool,
}

/// The movement input for one tick.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Stride {
    /// The desired horizontal velocity.
    pub wish_mps: DVec2,
    /// Climbs the ledge in the desired direction if there is one, and otherwise jumps, or swims upwards.
    pub jump: bool,
    /// Slides along a ledge instead of walking off it.
    pub minds_edges: bool,
    /// Requests the kneeling posture, for which the controller must be given a lower hull. A swimmer dives instead,
    /// unless it minds edges.
    pub crouches: bool,
}

/// Deflects the displacement `way` around the agents at `others`. One met head on is passed on the right.
fn round_others(feet: DVec2, way: DVec2, others: &[DVec2]) -> DVec2 {
    let Some(other) = others.iter().find(|other| closes_in(feet, feet + way, **other, ELBOW_ROOM_M)) else {
        return way;
    };
    let right = -(*other - feet).normalize_or_zero().perp();
    let aside_m = way.dot(right);
    right * aside_m.abs().max(0.4 * way.length()) * if aside_m < -1e-9 { -1.0 } else { 1.0 }
}

/// Whether a move from `from` to `to` ends within `room_m` of `other` and closer than it began. Agents that already
/// overlap, as after a fall, can therefore still separate.
#[inline]
pub fn closes_in(from: DVec2, to: DVec2, other: DVec2, room_m: f64) -> bool {
    to.distance(other) < room_m.min(from.distance(other)) - 1e-9
}

/// The speed one tick after a change of heading, limited by acceleration and braking.
#[inline]
pub fn speed_after_turn(speed_mps: f64, [from, to]: [DVec2; 2], wish_mps: f64) -> f64 {
    let kept_mps = speed_mps * (from + to).length() / 2.0;
    wish_mps.clamp(kept_mps - BRAKE_MPS2 * TICK_S, kept_mps + SPEED_UP_MPS2 * TICK_S)
}

/// The brushes about an agent, with its limits.
struct Surroundings<'a> {
    brushes: Nearby<'a>,
    agent: &'a AgentProfile,
    min_floor_normal_z: f64,
    /// The highest ledge that it can climb from where it is.
    climb_m: f64,
}

impl<'a> std::ops::Deref for Surroundings<'a> {
    type Target = Nearby<'a>;

    fn deref(&self) -> &Nearby<'a> {
        &self.brushes
    }
}

impl Surroundings<'_> {
    fn is_floor(&self, normal: DVec3) -> bool {
        normal.z >= self.min_floor_normal_z
    }
}

impl Motion {
    /// At rest on the floor at `feet`.
    pub fn standing_at(feet: DVec3) -> Self {
        Self {
            feet: feet + DVec3::Z * 2.0 * SKIN_M,
            velocity_mps: DVec3::ZERO,
            footing: Footing::Floor,
            floor_z: feet.z,
            drive_mps: DVec2::ZERO,
            is_launched: false,
            is_afloat: false,
        }
    }

    /// Advances the agent by one tick. `hull` is its box in its present stance, and `others` holds the positions of
    /// agents near enough to be in the way.
    pub fn advance(&mut self, stride: Stride, agent: &AgentProfile, hull: Upright, space: &Space, others: &[DVec2]) {
        let dives = stride.crouches && !stride.jump && !stride.minds_edges;
        let at_rest = self.footing == Footing::Floor && self.velocity_mps == DVec3::ZERO;
        if at_rest && stride.wish_mps == DVec2::ZERO && !stride.jump && !(dives && self.is_afloat) {
            return;
        }
        let may_swim = agent.swims && space.has_any(Mask::FLOAT);
        let travel_m = (self.velocity_mps.length() + JUMP_MPS + 1.0) * TICK_S;
        let arms_length = Upright { half_width_m: hull.half_width_m + LADDER_REACH_M, ..hull };
        // An agent that avoids edges is walking past the ladder, so it does not grab it.
        let is_at_ladder = agent.climbs_ladders
            && !(stride.minds_edges && self.footing == Footing::Floor)
            && space.overlaps(arms_length, self.feet, Mask::LADDER);
        let may_climb = stride.jump || is_at_ladder || matches!(self.footing, Footing::Climbing { .. });
        let climb_m = agent.climb_m + if self.is_afloat { BUOYED_M } else { 0.0 };
        let (aside_m, up_m) = if may_climb {
            (CLIMB_REACH_M + agent.step_m + travel_m, climb_m.max(2.0 * agent.step_m))
        } else {
            (travel_m, 2.0 * agent.step_m)
        };
        let below_m = f64::from(SHORT_STEPS) * (agent.step_m + 2.0 * SKIN_M) + travel_m;
        let region = Bounds {
            min: self.feet - DVec3::new(aside_m, aside_m, below_m),
            max: self.feet + DVec3::new(aside_m, aside_m, up_m + travel_m),
        };
        let mut brushes = space.nearby(hull, &region, Mask::BODY);
        let floats = if may_swim && !dives { self.floats_beneath(hull, &region, space) } else { Vec::new() };
        floats.iter().for_each(|float| brushes.add(float));
        let nearby = Surroundings { brushes, agent, min_floor_normal_z: agent.min_floor_normal_z(), climb_m };
        let chest = self.feet + DVec3::Z * (DRAUGHT_M - CHEST_UNDER_M);
        let is_swimming = may_swim && !space.is_clear(chest, chest, Mask::WATER);
        self.steer(stride, [is_at_ladder, is_swimming], &nearby, space, others);
        let sole = self.feet - DVec3::Z * 4.0 * SKIN_M;
        self.is_afloat = self.footing == Footing::Floor && floats.iter().any(|float| float.overlaps(hull, sole));
    }

    /// The planes at which swimmers float hold up only an agent that is above them.
    fn floats_beneath<'a>(&self, hull: Upright, region: &Bounds, space: &'a Space) -> Vec<&'a Brush> {
        let near = space.indices_near(&hull.at(region.min).union(hull.at(region.max)), Mask::FLOAT).into_iter();
        near.map(|index| space.brush(index)).filter(|float| float.bounds.max.z <= self.feet.z).collect()
    }

    fn steer(
        &mut self,
        mut stride: Stride,
        [is_at_ladder, is_swimming]: [bool; 2],
        nearby: &Surroundings,
        space: &Space,
        others: &[DVec2],
    ) {
        if self.is_afloat || (is_swimming && self.footing == Footing::Air) {
            stride.wish_mps = stride.wish_mps.clamp_length_max(SWIM_MPS);
            self.floor_z = self.feet.z;
        }
        if stride.jump && !matches!(self.footing, Footing::Climbing { .. }) {
            // Rounding in a map file can tilt a wall outwards, which would stop an agent that rises in contact with it.
            let feet = self.feet - stride.wish_mps.normalize_or_zero().extend(0.0) * SKIN_M / 10.0;
            if let Some(onto) = (Self { feet, ..*self }).ledge_to_climb(stride.wish_mps, nearby) {
                (self.feet, self.footing) = (feet, Footing::Climbing { onto });
            } else if self.footing == Footing::Floor {
                self.footing = Footing::Air;
                self.velocity_mps =
                    self.velocity_mps.truncate().move_towards(stride.wish_mps, LUNGE_MPS).extend(JUMP_MPS);
            }
        }
        if is_at_ladder && self.use_ladder(stride.wish_mps, nearby, others) {
            return;
        }
        if is_swimming && self.footing == Footing::Air {
            self.is_launched = false;
            self.velocity_mps.z = if stride.jump { SWIM_MPS } else { -SWIM_MPS };
        }
        match self.footing {
            Footing::Climbing { onto } => self.climb(onto, nearby),
            Footing::Floor => self.walk(stride, nearby, space, others),
            Footing::Scramble if stride.wish_mps != DVec2::ZERO => self.walk(stride, nearby, space, others),
            Footing::Scramble | Footing::Air | Footing::Ladder => self.fly(stride.wish_mps, nearby, others),
        }
    }

    /// Climbs a ladder if the agent pushes against it, and otherwise slides down. Returns whether it did either.
    fn use_ladder(&mut self, wish_mps: DVec2, nearby: &Surroundings, others: &[DVec2]) -> bool {
        let ahead = wish_mps.normalize_or_zero().extend(0.0);
        let is_pushing = wish_mps.length() > 0.5
            && nearby
                .sweep(self.feet, ahead * 0.02)
                .is_some_and(|hit| !nearby.is_floor(hit.normal) && hit.normal.dot(ahead) < -0.5);
        let is_sliding =
            self.footing == Footing::Ladder || (self.footing == Footing::Air && self.velocity_mps.z <= 0.0);
        if matches!(self.footing, Footing::Climbing { .. }) || !(is_pushing || is_sliding) {
            return false;
        }
        (self.floor_z, self.is_launched) = (self.feet.z, false);
        if !is_pushing {
            self.velocity_mps.z = -LADDER_MPS;
            self.fly(wish_mps, nearby, others);
        } else if let Some(onto) = self.ledge_to_climb(wish_mps, nearby) {
            self.footing = Footing::Climbing { onto };
        } else {
            // Also move forwards, to stay in contact with a leaning ladder.
            for way in [DVec3::Z * LADDER_MPS * TICK_S, ahead * 0.02] {
                self.feet += way * nearby.sweep(self.feet, way).map_or(1.0, |hit| hit.fraction);
            }
            (self.velocity_mps, self.footing) = (DVec3::Z * LADDER_MPS, Footing::Air);
        }
        if self.footing == Footing::Air {
            self.footing = Footing::Ladder;
        }
        true
    }

    /// Launches the agent at this velocity, as a jump pad does. See [`Self::is_launched`].
    #[inline]
    pub fn launch(&mut self, velocity_mps: DVec3) {
        (self.velocity_mps, self.footing, self.floor_z, self.is_launched) =
            (velocity_mps, Footing::Air, self.feet.z, true);
    }

    /// Moves the feet to height `z` with a moving platform. An agent that is not on the floor is only pushed up.
    #[inline]
    pub fn carry_to(&mut self, z: f64) {
        if self.footing == Footing::Floor || z > self.feet.z {
            self.land(self.feet.with_z(z));
        }
    }

    /// The heading changes instantly, and a sharper turn loses more speed. Without drift, an agent can follow its route
    /// round corners and along narrow ledges.
    fn ground_velocity(&self, wish_mps: DVec2) -> DVec2 {
        let (heading, speed_mps) = self.velocity_mps.truncate().normalize_and_length();
        let Some(wished) = wish_mps.try_normalize() else {
            return heading * (speed_mps - BRAKE_MPS2 * TICK_S).max(0.0);
        };
        // Sliding along a wall must not count as a turn, or the agent would lose speed on every tick.
        let is_brushing = self.drive_mps.length() > speed_mps && speed_mps > 0.3 * self.drive_mps.length();
        let (heading, speed_mps) =
            if is_brushing { self.drive_mps.normalize_and_length() } else { (heading, speed_mps) };
        wished * speed_after_turn(speed_mps, [heading, wished], wish_mps.length())
    }

    fn walk(&mut self, stride: Stride, nearby: &Surroundings, space: &Space, others: &[DVec2]) {
        let (before, drive_mps) = (*self, self.ground_velocity(stride.wish_mps));
        let way = round_others(self.feet.truncate(), drive_mps * TICK_S, others);
        let trodden = |mut motion: Self, way: DVec2| {
            motion.tread(way, nearby);
            motion
        };
        let is_safe = |motion: &Self| {
            let has_stepped_down = motion.feet.z < before.feet.z - SKIN_M;
            motion.footing != Footing::Air
                && !(has_stepped_down && space.overlaps(nearby.hull(), motion.feet, Mask::HARM))
        };
        *self = trodden(before, way);
        if !is_safe(self) {
            // One long step can miss the corner of a stair that substeps would find.
            let short = way / f64::from(SHORT_STEPS);
            *self = (0..SHORT_STEPS).fold(before, |motion, _| {
                if !stride.minds_edges {
                    return trodden(motion, short);
                }
                let swerves = [0.0, 0.3, -0.3, 0.8, -0.8, 1.3, -1.3].map(DVec2::from_angle);
                swerves
                    .into_iter()
                    .map(|swerve| trodden(motion, swerve.rotate(short) * swerve.x))
                    .find(is_safe)
                    .unwrap_or(motion)
            });
        }
        // A wall may have deflected the move into another agent.
        if others.iter().any(|&other| closes_in(before.feet.truncate(), self.feet.truncate(), other, ELBOW_ROOM_M)) {
            *self = before;
        }
        (self.velocity_mps, self.drive_mps) = (((self.feet - before.feet) / TICK_S).with_z(0.0), drive_mps);
    }

    /// Moves along the ground, then snaps down to it if it is within a step.
    fn tread(&mut self, way: DVec2, nearby: &Surroundings) {
        self.slide_and_step(way, self.floor_z + nearby.agent.step_m, nearby);
        let below = DVec3::NEG_Z * (nearby.agent.step_m + 2.0 * SKIN_M);
        self.footing = Footing::Air;
        if let Some(hit) = nearby.sweep(self.feet, below) {
            let ground = self.feet + below * hit.fraction;
            if nearby.is_floor(hit.normal) {
                self.land(ground);
            } else if ground.z >= self.floor_z - nearby.agent.step_m {
                (self.feet, self.footing) = (ground, Footing::Scramble);
            }
        }
    }

    fn land(&mut self, feet: DVec3) {
        (self.feet, self.floor_z, self.footing, self.is_launched) = (feet, feet.z, Footing::Floor, false);
        self.velocity_mps.z = 0.0;
    }

    /// Collide and slide: moves horizontally, up slopes, over steps no higher than `highest_z`, and along walls.
    fn slide_and_step(&mut self, wanted: DVec2, highest_z: f64, nearby: &Surroundings) {
        let mut rest = wanted.extend(0.0);
        for _ in 0..6 {
            let Some(hit) = nearby.sweep(self.feet, rest) else {
                self.feet += rest;
                return;
            };
            self.feet += rest * hit.fraction;
            rest *= 1.0 - hit.fraction;
            let level = rest.with_z(0.0);
            let wall = hit.normal.truncate().normalize_or_zero().extend(0.0);
            if nearby.is_floor(hit.normal) {
                rest.z = -hit.normal.dot(level) / hit.normal.z;
            } else if let Some(ledge) = self.step_onto(level, highest_z, nearby) {
                self.feet = ledge.0;
                return;
            } else if let Some(ledge) =
                self.step_onto(wall * -TOE_M, highest_z, nearby).filter(|(_, normal)| nearby.is_floor(*normal))
            {
                (self.feet, rest) = (ledge.0, level);
            } else {
                rest = if wall == DVec3::ZERO { level } else { level - wall * level.dot(wall).min(0.0) };
                // A slide that opposes the wanted direction means that the agent is in a corner.
                if rest.truncate().dot(wanted) <= 1e-12 {
                    return;
                }
            }
        }
    }

    /// The top of the obstacle at `offset` and its normal, if the agent can rise to it and move across. Rising only as
    /// far as needed lets it cross a threshold under a low lintel.
    fn step_onto(&self, offset: DVec3, highest_z: f64, nearby: &Surroundings) -> Option<(DVec3, DVec3)> {
        let (ledge, normal) = nearby.ledge_above(self.feet + offset, highest_z + 2.0 * SKIN_M)?;
        let raised = self.feet.with_z(ledge.z);
        let is_free =
            |from: DVec3, to: DVec3| nearby.sweep(from, to - from).is_none_or(|hit| hit.fraction > 1.0 - 1e-6);
        (is_free(self.feet, raised) && is_free(raised, ledge)).then_some((ledge, normal))
    }

    fn fly(&mut self, wish_mps: DVec2, nearby: &Surroundings, others: &[DVec2]) {
        let steered = if self.is_launched {
            self.velocity_mps.truncate() + wish_mps.clamp_length_max(LEAP_MPS) * TICK_S
        } else {
            self.velocity_mps.truncate().move_towards(wish_mps, AIR_CONTROL_MPS2 * TICK_S)
        };
        let steered = round_others(self.feet.truncate(), steered * TICK_S, others) / TICK_S;
        let falling_mps = (self.velocity_mps.z - GRAVITY_MPS2 * TICK_S).max(-TERMINAL_MPS);
        let mut rest = steered.extend((self.velocity_mps.z + falling_mps) / 2.0) * TICK_S;
        (self.velocity_mps, self.footing) = (steered.extend(falling_mps), Footing::Air);
        let start_z = self.feet.z;
        let mut last_face: Option<DVec3> = None;
        for _ in 0..4 {
            let Some(hit) = nearby.sweep(self.feet, rest) else {
                self.feet += rest;
                return;
            };
            self.feet += rest * hit.fraction;
            rest *= 1.0 - hit.fraction;
            if nearby.is_floor(hit.normal) {
                return self.land(self.feet);
            }
            // Let the agent step onto an edge that it has only just missed.
            let toe = -hit.normal.with_z(0.0).normalize_or_zero() * TOE_M;
            if wish_mps.dot(toe.truncate()) > 0.0
                && let Some((ledge, normal)) =
                    self.step_onto(toe, self.feet.z.min(self.floor_z) + nearby.agent.step_m, nearby)
                && nearby.is_floor(normal)
            {
                return self.land(ledge);
            }
            let along = |vector: DVec3| {
                let slid = vector - hit.normal * vector.dot(hit.normal).min(0.0);
                match last_face.filter(|face| slid.dot(*face) < 0.0) {
                    Some(face) => vector.project_onto_normalized(face.cross(hit.normal).normalize_or_zero()),
                    None => slid,
                }
            };
            (rest, self.velocity_mps) = (along(rest), along(self.velocity_mps));
            // An agent wedged between steep faces counts as standing, so that it can step or climb out.
            if last_face.is_some() && falling_mps < 0.0 && start_z - self.feet.z < 1e-4 && rest.z > -1e-4 {
                return self.land(self.feet);
            }
            last_face = Some(hit.normal);
        }
    }

    fn ledge_to_climb(&self, wish_mps: DVec2, nearby: &Surroundings) -> Option<DVec3> {
        let (reach, highest_z) =
            (wish_mps.try_normalize()?.extend(0.0) * CLIMB_REACH_M, self.feet.z.min(self.floor_z) + nearby.climb_m);
        // A crouching agent's box would pass under a thin ledge, so also probe at standing height.
        [0.0, nearby.agent.height_m - nearby.hull().height_m + 0.01].into_iter().find_map(|up_m| {
            let raised = Self {
                feet: self.feet
                    + DVec3::Z * up_m * nearby.sweep(self.feet, DVec3::Z * up_m).map_or(1.0, |hit| hit.fraction),
                ..*self
            };
            let hit = nearby.sweep(raised.feet, reach).filter(|hit| !nearby.is_floor(hit.normal))?;
            let inward = -hit.normal.with_z(0.0).normalize_or_zero();
            // A ledge with a bevelled or leaning face has its top further in.
            [TOE_M, 0.1, 0.2, 0.3, 0.45, nearby.agent.step_m].into_iter().find_map(|depth_m| {
                let (ledge, normal) = raised.step_onto(reach * hit.fraction + inward * depth_m, highest_z, nearby)?;
                nearby.is_floor(normal).then_some(ledge)
            })
        })
    }

    /// Continues a climb, moving straight up and then across.
    fn climb(&mut self, onto: DVec3, nearby: &Surroundings) {
        let next = if self.feet.z < onto.z { self.feet.with_z(onto.z) } else { onto };
        let next = self.feet.move_towards(next, CLIMB_MPS * TICK_S);
        self.velocity_mps = (next - self.feet) / TICK_S;
        if nearby.sweep(self.feet, next - self.feet).is_some_and(|hit| hit.fraction < 1.0 - 1e-4) {
            (self.velocity_mps, self.footing) = (DVec3::ZERO, Footing::Air);
        } else if next == onto {
            self.land(onto);
        } else {
            self.feet = next;
        }
    }
}
