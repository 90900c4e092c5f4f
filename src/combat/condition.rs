//! Health, armour and bleeding; fatigue, pain, fear and suppression, and what they do to a body.

use defilade_nav::agent::body::{DROP_M, RUN_MPS, SPRINT_MPS, WALK_MPS};
use defilade_nav::clock::TICK_S;
use defilade_nav::collision::GRAVITY_MPS2;
use defilade_nav::math::square;
use serde::Serialize;

use super::silhouette::Zone;

pub const FULL_HEALTH: f64 = 100.0;
/// The share of a torso wound that armour takes instead, while it lasts.
const ARMOUR_SHARE: f64 = 0.6;
/// A wound bleeds this share of its damage each second at first, and clots over this time.
const BLEEDING_PER_S: f64 = 0.015;
const CLOTTING_S: f64 = 40.0;
/// A jump from the deepest drop that routes take is still harmless.
const HARMLESS_FALL_M: f64 = DROP_M + 0.7;
const FALL_DAMAGE_PER_M: f64 = 14.0;
/// Running brings fatigue towards this and no further; only sprinting and jumping exhaust.
const RUNNING_FATIGUE: f64 = 0.55;
const GASPING_FATIGUE: f64 = 0.8;
const RECOVERED_FATIGUE: f64 = 0.65;
const BLINDING_STUN: f64 = 0.4;
const STUN_S: f64 = 7.0;

/// The state of a body and its mind.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Condition {
    /// From 100 down to 0, which is death.
    pub health: f64,
    /// How much more damage the vest can take.
    pub armour: f64,
    /// Health lost each second.
    pub bleeding_per_s: f64,
    /// From 0 to 1. Past 0.8 the body gasps, and at 1 it collapses.
    pub fatigue: f64,
    /// From 0 to 1; it rises with wounds.
    pub pain: f64,
    /// From 0 to 1; it rises with wounds, near misses, blasts and the sight of a friend's death.
    pub fear: f64,
    /// From 0 to 1; it rises with near misses and blasts, and passes in seconds.
    pub suppression: f64,
    /// From 0 to 1; it rises with a stun grenade's flash, and passes in 7 s. Above 0.4 the body sees and hears nothing.
    pub stun: f64,
    /// Lying exhausted, unable to move or fight.
    pub is_collapsed: bool,
}

fn raise(level: &mut f64, by: f64) {
    *level = (*level + by).clamp(0.0, 1.0);
}

impl Condition {
    pub(crate) fn fresh(health: f64, armour: f64) -> Self {
        Self {
            health,
            armour,
            bleeding_per_s: 0.0,
            fatigue: 0.0,
            pain: 0.0,
            fear: 0.0,
            suppression: 0.0,
            stun: 0.0,
            is_collapsed: false,
        }
    }

    /// Damage that draws no blood, as from a fall or a fire.
    pub(crate) fn harm(&mut self, damage: f64) {
        self.health = (self.health - damage).max(0.0);
        raise(&mut self.pain, damage / 70.0);
        raise(&mut self.fear, damage / 120.0);
    }

    /// Returns the damage that got through.
    pub(crate) fn wound(&mut self, zone: Zone, damage: f64) -> f64 {
        let (factor, absorbed) = match zone {
            Zone::Head => (3.0, 0.0),
            Zone::Torso => (1.0, self.armour.min(damage * ARMOUR_SHARE)),
            Zone::Limb => (0.6, 0.0),
        };
        let damage = damage * factor - absorbed;
        self.armour -= absorbed;
        self.bleeding_per_s += damage * BLEEDING_PER_S;
        self.harm(damage);
        damage
    }

    pub(crate) fn land(&mut self, speed_mps: f64) {
        self.harm((speed_mps * speed_mps / (2.0 * GRAVITY_MPS2) - HARMLESS_FALL_M).max(0.0) * FALL_DAMAGE_PER_M);
    }

    /// `nearness` runs from 0 at the edge of notice to 1.
    pub(crate) fn suppress(&mut self, nearness: f64) {
        raise(&mut self.suppression, 0.4 * nearness);
        self.frighten(0.08 * nearness);
    }

    /// `nearness` runs from 0 at the edge of the flash to 1.
    pub(crate) fn flash(&mut self, nearness: f64) {
        raise(&mut self.stun, 1.5 * nearness);
        self.frighten(0.2 * nearness);
    }

    pub(crate) fn is_stunned(&self) -> bool {
        self.stun > BLINDING_STUN
    }

    pub(crate) fn frighten(&mut self, by: f64) {
        raise(&mut self.fear, by);
    }

    pub(crate) fn tire(&mut self, by: f64) {
        raise(&mut self.fatigue, by);
    }

    /// One tick of life at this speed.
    pub(crate) fn live(&mut self, speed_mps: f64, is_sprinting: bool) {
        self.is_collapsed = self.fatigue >= 1.0 || (self.is_collapsed && self.fatigue > RECOVERED_FATIGUE);
        let fatigue_per_s = if is_sprinting {
            0.05 * speed_mps / SPRINT_MPS
        } else if speed_mps > 1.3 * WALK_MPS {
            (RUNNING_FATIGUE * speed_mps / RUN_MPS - self.fatigue) / 60.0
        } else {
            -0.045 + 0.015 * speed_mps
        };
        self.tire(fatigue_per_s * TICK_S);
        raise(&mut self.pain, -0.05 * TICK_S);
        raise(&mut self.fear, -0.03 * TICK_S);
        raise(&mut self.suppression, -0.3 * TICK_S);
        raise(&mut self.stun, -TICK_S / STUN_S);
        self.health = (self.health - self.bleeding_per_s * TICK_S).max(0.0);
        self.bleeding_per_s *= if self.bleeding_per_s < 0.02 { 0.0 } else { 1.0 - TICK_S / CLOTTING_S };
    }

    pub(crate) fn is_gasping(&self) -> bool {
        self.fatigue > GASPING_FATIGUE
    }

    /// The factor on a weapon's spread.
    pub(crate) fn unsteadiness(&self) -> f64 {
        1.0 + square(self.fatigue) + self.pain + 0.5 * self.fear + 1.5 * self.suppression + 3.0 * self.stun
    }

    /// The factor on the top speed. Fear lends a little.
    pub(crate) fn briskness(&self) -> f64 {
        (1.0 - 0.25 * square(self.fatigue)) * (1.0 - 0.35 * self.pain) * (1.0 + 0.06 * self.fear)
    }

    /// The factor on the time to notice.
    pub(crate) fn slowness(&self) -> f64 {
        1.0 + 0.4 * self.fatigue + 0.5 * self.pain + 0.3 * self.fear + 0.8 * self.suppression + 2.0 * self.stun
    }
}
