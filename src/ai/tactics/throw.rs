//! Aiming and making one throw.

use defilade_nav::agent::stance::Posture;
use defilade_nav::clock::ticks;
use defilade_nav::collision::{GRAVITY_MPS2, Mask};
use glam::{DVec2, DVec3};
use serde::Serialize;

use crate::ai::{Fire, Intent, Knowledge};
use crate::combat::aim::Aim;
use crate::combat::kit::{Arm, Kit};
use crate::combat::lob;
use crate::world::{Act, Task};

/// A throw is worth making if it should come to rest this near its mark.
pub const NEAR_M: f64 = 3.0;

#[derive(Debug, Clone, Serialize)]
pub struct Throw {
    slot: u8,
    aim: Aim,
    strength: f64,
    posture: Posture,
    /// How long to stay after letting go.
    pub stay_s: f64,
    has_wound_up: bool,
    last_tick: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Frag,
    Stun,
    Smoke,
}

pub fn has_grenade(kit: &Kit) -> bool {
    kit.arms.iter().any(|arm| arm.weapon.is_thrown)
        && [Kind::Stun, Kind::Frag].into_iter().any(|kind| find(kit, kind).is_some())
}

pub fn in_kit<'a>(knowledge: &Knowledge<'a>, kind: Kind) -> Option<(u8, &'a Arm)> {
    find(&knowledge.mind.body.kit, kind)
}

fn find(kit: &Kit, kind: Kind) -> Option<(u8, &Arm)> {
    let is_wanted = |arm: &Arm| {
        let radii_m = arm.weapon.grenade.map(|it| [it.blast_radius_m, it.stun_radius_m, it.smoke_radius_m]);
        let is_harmless = kind == Kind::Frag || arm.weapon.damage == 0.0;
        radii_m.is_some_and(|radii_m| radii_m[kind as usize] > 0.0) && is_harmless
    };
    (0..)
        .zip(&kit.arms)
        .find(|(_, arm)| arm.weapon.is_thrown && (arm.loaded > 0 || kit.can_reload(arm)) && is_wanted(arm))
}

/// Whether a grenade that bursts at `rest` spares a body at `feet`, by distance or by a wall.
pub fn spares(rest: DVec3, radius_m: f64, feet: DVec3, knowledge: &Knowledge) -> bool {
    let is_open = |up_m: f64| knowledge.space().is_clear(rest + DVec3::Z * 0.3, feet + DVec3::Z * up_m, Mask::BULLET);
    feet.distance(rest) > radius_m || !(is_open(0.6) || is_open(1.5))
}

impl Throw {
    /// The best of a fan of lobs at a point, by how far each `misses`.
    pub fn lobbed(
        slot_and_arm: (u8, &Arm),
        point: DVec3,
        knowledge: &Knowledge,
        misses_m: impl Fn(DVec3) -> f64,
    ) -> Option<Self> {
        /// Bouncing and rolling make up the rest of the way, unless there is a wall to clear.
        const FLOWN_SHARES: [f64; 4] = [0.6, 0.75, 0.9, 1.02];
        let (bearing, range_m) = (point - knowledge.mind.body.eye()).truncate().normalize_and_length();
        let aims = [0.0, 0.2, -0.2].into_iter().flat_map(|left_rad| {
            [0.25, 0.5, 0.8, 1.1].map(|pitch_rad| Aim { yaw_rad: bearing.to_angle() + left_rad, pitch_rad })
        });
        let throws = aims.flat_map(|aim| {
            FLOWN_SHARES.map(|share| (aim, (share * range_m * GRAVITY_MPS2 / libm::sin(2.0 * aim.pitch_rad)).sqrt()))
        });
        Self::best(slot_and_arm, throws, knowledge, misses_m)
    }

    /// The same for flat throws through an opening.
    pub fn through(
        slot_and_arm: (u8, &Arm),
        opening: DVec3,
        knowledge: &Knowledge,
        misses_m: impl Fn(DVec3) -> f64,
    ) -> Option<Self> {
        let yaw_rad = (opening - knowledge.mind.body.eye()).truncate().to_angle();
        let aims = [0.0, 0.06, -0.06].into_iter().flat_map(|left_rad| {
            [-0.2, 0.0, 0.15, 0.3].map(|pitch_rad| Aim { yaw_rad: yaw_rad + left_rad, pitch_rad })
        });
        let throws = aims.flat_map(|aim| [4.0, 5.5, 7.0, 10.0, 14.0].map(|speed_mps| (aim, speed_mps)));
        Self::best(slot_and_arm, throws, knowledge, misses_m)
    }

    /// `throws` are aims with their speeds.
    fn best(
        (slot, arm): (u8, &Arm),
        throws: impl Iterator<Item = (Aim, f64)>,
        knowledge: &Knowledge,
        misses_m: impl Fn(DVec3) -> f64,
    ) -> Option<Self> {
        let (body, fuse_s) = (knowledge.mind.body, arm.weapon.grenade?.fuse_s);
        let (eye, full_mps) = (body.eye(), arm.weapon.muzzle_speed_mps * body.stance.swing());
        let landing = |aim: Aim, speed_mps: f64| {
            lob::landing(eye, aim.direction() * speed_mps, fuse_s, knowledge.mind.world_query.space())
        };
        let throws = throws.map(|(aim, speed_mps)| (aim, speed_mps.min(full_mps)));
        let mut near: Vec<_> =
            throws.map(|(aim, speed_mps)| (misses_m(landing(aim, speed_mps)), aim, speed_mps)).collect();
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        // One that only just clears a wall may come back off it.
        let error_rad = 2.0 * arm.weapon.spread_rad() * body.unsteadiness();
        let is_sure = |&&(_, aim, speed_mps): &&(f64, Aim, f64)| {
            let strays = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y]
                .map(|way| landing(aim.turned(way * error_rad), speed_mps));
            strays.into_iter().all(|stray| misses_m(stray) < f64::MAX)
        };
        let &(_, aim, speed_mps) = near.iter().take_while(|(miss_m, ..)| *miss_m < NEAR_M).take(12).find(is_sure)?;
        let (posture, last_tick) = (body.stance.posture, knowledge.tick() + ticks(4.0));
        Some(Self { slot, aim, strength: speed_mps / full_mps, posture, stay_s: 0.0, has_wound_up: false, last_tick })
    }

    pub fn is_thrown(&self) -> bool {
        self.has_wound_up
    }

    pub fn act(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        let (body, staying) = (knowledge.mind.body, Intent::staying(self.posture));
        let is_throwing = matches!(body.hands.task(), Some(Task::Throw(_)));
        let throwing = |act| Some(Intent { act, throwing: Some(self.aim), fire: Fire::Hold, ..staying.clone() });
        if is_throwing {
            (self.has_wound_up, self.last_tick) = (true, knowledge.tick() + ticks(self.stay_s));
            return throwing(None);
        } else if knowledge.tick() > self.last_tick || knowledge.enemies().any(|foe| foe.is_in_view) {
            return None;
        } else if self.has_wound_up {
            return Some(staying);
        } else if body.kit.selected != usize::from(self.slot) {
            return throwing(Some(Act::Select(self.slot)));
        } else if body.kit.held().is_some_and(|arm| arm.loaded == 0) {
            return throwing(body.hands.task().is_none().then_some(Act::Reload));
        }
        let is_set = body.aim.turn_to(self.aim).length() < 0.01 && body.motion.velocity_mps.length() < 0.1;
        throwing(is_set.then_some(Act::Throw(self.strength)))
    }
}
