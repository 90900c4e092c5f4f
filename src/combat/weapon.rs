//! One kind of weapon, and the chance that it hits.

use std::sync::Arc;

use defilade_nav::clock::ticks;
use defilade_nav::math::square;
use serde::{Deserialize, Serialize, Serializer};

use super::silhouette::Silhouette;

/// What is left of recoil after a tick: it halves in about 0.07 s.
pub const RECOIL_KEPT: f64 = 0.85;
pub const BURST_SHOTS: u32 = 3;

/// What one pull of the trigger does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FireMode {
    /// One shot.
    Single,
    /// Three shots.
    Burst,
    /// Shots for as long as it is held.
    Auto,
}

/// What a weapon sends in place of a bullet.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Grenade {
    pub fuse_s: f64,
    /// From this long into its flight, it bursts on whatever it strikes.
    pub arms_after_s: Option<f64>,
    pub blast_radius_m: f64,
    pub smoke_radius_m: f64,
    pub smoke_s: f64,
    pub stun_radius_m: f64,
}

/// One kind of weapon. It serialises as its name.
#[derive(Debug, Clone, PartialEq)]
pub struct Weapon {
    pub(crate) name: Arc<str>,
    pub(crate) ammo: Arc<str>,
    pub(crate) magazine: u32,
    pub(crate) spare_rounds: u32,
    pub(crate) reload_s: f64,
    pub(crate) draw_s: f64,
    /// Never empty.
    pub(crate) modes: Vec<FireMode>,
    pub(crate) cyclic_shots_per_s: f64,
    pub(crate) aimed_shots_per_s: f64,
    pub(crate) spread_mrad: f64,
    pub(crate) recoil_mrad: f64,
    pub(crate) jam_chance: f64,
    pub(crate) muzzle_speed_mps: f64,
    pub(crate) drag_per_m: f64,
    pub(crate) bullet_mass_g: f64,
    pub(crate) pellets: u32,
    pub(crate) pellet_spread_mrad: f64,
    pub(crate) damage: f64,
    pub(crate) penetration_m: f64,
    pub(crate) loudness_db: f64,
    pub(crate) is_thrown: bool,
    pub(crate) grenade: Option<Grenade>,
}

impl Serialize for Weapon {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.name)
    }
}

impl Weapon {
    /// As scenarios call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn spread_rad(&self) -> f64 {
        self.spread_mrad / 1000.0
    }

    /// How far it carries when aimed 45° up, leaving out drag.
    pub(crate) fn longest_lob_m(&self) -> f64 {
        square(self.muzzle_speed_mps) / defilade_nav::collision::GRAVITY_MPS2
    }

    /// The chance that one shot hits a body that stands still in the open: the share of a normal
    /// spread, centred on the chest, that falls within its outline.
    ///
    /// Pellets widen the outline by their own spread, and a grenade by half its blast radius.
    pub fn static_hit_probability(&self, range_m: f64) -> f64 {
        self.margin_m(range_m).map_or(0.0, |margin_m| Silhouette::share_within(self.spread_rad() * range_m, margin_m))
    }

    /// How far beside a body a shot may go and still hit it; `None` if it can do no harm at that range.
    pub(crate) fn margin_m(&self, range_m: f64) -> Option<f64> {
        match self.grenade {
            Some(grenade) if grenade.blast_radius_m == 0.0 || range_m > self.longest_lob_m() => None,
            Some(grenade) => Some(grenade.blast_radius_m / 2.0),
            None => Some((self.pellet_spread_mrad / 1000.0 * range_m).min(0.1 * f64::from(self.pellets - 1).sqrt())),
        }
    }

    /// For one who fires aimed shots in the weapon's first mode.
    pub(crate) fn shots_a_pull(&self) -> u32 {
        if self.modes[0] == FireMode::Burst { BURST_SHOTS.min(self.magazine) } else { 1 }
    }

    pub(crate) fn cycle_ticks(&self) -> u64 {
        ticks(1.0 / self.cyclic_shots_per_s).max(1)
    }

    /// From one aimed pull of the trigger to the next.
    pub(crate) fn pull_ticks(&self) -> u64 {
        ticks(1.0 / self.aimed_shots_per_s).max(self.cycle_ticks() * u64::from(self.shots_a_pull()))
    }

    /// How far recoil lifts each shot of a pull, in steady aimed fire.
    pub(crate) fn kicks_rad(&self) -> impl Iterator<Item = f64> {
        let [by_cycle, by_pull] =
            [self.cycle_ticks(), self.pull_ticks()].map(|ticks| libm::pow(RECOIL_KEPT, ticks as f64));
        let kick_rad = self.recoil_mrad / 1000.0;
        let kicks = std::iter::successors(Some(kick_rad * by_pull / (1.0 - by_pull)), move |last| {
            Some((last + kick_rad) * by_cycle)
        });
        kicks.take(self.shots_a_pull() as usize)
    }
}
