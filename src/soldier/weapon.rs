//! Weapons as data.

use std::collections::BTreeMap;
use std::f64::consts::SQRT_2;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use statrs::function::erf::erf;

use super::body;
use crate::{Error, Result};

/// One kind of weapon, as `assets/weapons.toml` describes it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Weapon {
    #[serde(skip_deserializing)]
    pub(crate) name: String,
    pub(crate) muzzle_speed_mps: f64,
    pub(crate) spread_mrad: f64,
    pub(crate) aimed_shots_per_s: f64,
    pub(crate) bullet_mass_g: f64,
    pub(crate) damage: f64,
}

impl Weapon {
    pub(crate) fn spread_rad(&self) -> f64 {
        self.spread_mrad / 1000.0
    }

    /// The chance that one shot hits a body that stands still in the open: the share of a normal
    /// spread, centred on the body, that falls within its outline.
    pub fn static_hit_probability(&self, range_m: f64) -> f64 {
        let sigma_m = (self.spread_rad() * range_m).max(1e-9);
        let within = |half_m: f64| erf(half_m / (sigma_m * SQRT_2));
        within(body::TARGET_RADIUS_M) * within(body::BOX.height_m / 2.0)
    }
}

/// The weapons, by name.
#[derive(Debug, Clone)]
pub struct Armoury {
    weapons: BTreeMap<String, Arc<Weapon>>,
}

impl Armoury {
    /// The weapons that are inside the binary.
    pub fn built_in() -> Self {
        let tables: BTreeMap<String, Weapon> =
            toml::from_str(include_str!("../../assets/weapons.toml")).expect("the tests read the built-in weapons");
        Self {
            weapons: tables
                .into_iter()
                .map(|(name, weapon)| (name.clone(), Arc::new(Weapon { name, ..weapon })))
                .collect(),
        }
    }

    /// `place` is the flag or line that asked for it, for the message if there is none.
    pub fn get(&self, name: &str, place: &str) -> Result<Arc<Weapon>> {
        self.weapons
            .get(&name.to_lowercase())
            .cloned()
            .ok_or_else(|| Error::unknown(place, "weapon", name, self.weapons.keys().map(String::as_str)))
    }
}
