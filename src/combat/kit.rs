//! What a body carries.

use std::sync::Arc;

use serde::Serialize;

use super::{FireMode, Weapon};

pub const MAX_WEAPONS: usize = 9;

/// One weapon, in somebody's kit or on the ground.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Arm {
    pub weapon: Arc<Weapon>,
    pub loaded: u32,
    pub mode: FireMode,
    pub is_jammed: bool,
}

impl Arm {
    pub fn loaded(weapon: Arc<Weapon>) -> Self {
        Self { loaded: weapon.magazine, mode: weapon.modes[0], is_jammed: false, weapon }
    }

    /// The mode that follows the selected one.
    pub fn next_mode(&self) -> FireMode {
        let modes = &self.weapon.modes;
        modes[modes.iter().position(|&mode| mode == self.mode).map_or(0, |index| (index + 1) % modes.len())]
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Kit {
    pub arms: Vec<Arm>,
    /// An index into `arms`; past its end the hands are empty.
    pub selected: usize,
    /// Spare rounds by kind of ammunition.
    pub rounds: Vec<(Arc<str>, u32)>,
    /// Reloading takes nothing from `rounds`.
    pub has_endless_ammo: bool,
    pub bandages: u32,
    pub medkits: u32,
    /// The names of the objective items.
    pub trophies: Vec<Arc<str>>,
}

impl Kit {
    /// Loaded, with each weapon's usual spare rounds.
    pub fn of(weapons: impl IntoIterator<Item = Arc<Weapon>>) -> Self {
        let mut kit = Self::default();
        for weapon in weapons {
            *kit.pouch(&weapon.ammo) += weapon.spare_rounds;
            kit.arms.push(Arm::loaded(weapon));
        }
        kit
    }

    pub fn held(&self) -> Option<&Arm> {
        self.arms.get(self.selected)
    }

    pub fn held_mut(&mut self) -> Option<&mut Arm> {
        self.arms.get_mut(self.selected)
    }

    pub fn pouch(&mut self, ammo: &Arc<str>) -> &mut u32 {
        let index = self.rounds.iter().position(|(kind, _)| kind == ammo).unwrap_or(self.rounds.len());
        if index == self.rounds.len() {
            self.rounds.push((ammo.clone(), 0));
        }
        &mut self.rounds[index].1
    }

    pub fn spare_for(&self, weapon: &Weapon) -> u32 {
        self.rounds.iter().find(|(kind, _)| *kind == weapon.ammo).map_or(0, |&(_, count)| count)
    }

    pub fn can_reload(&self, arm: &Arm) -> bool {
        arm.loaded < arm.weapon.magazine && (self.has_endless_ammo || self.spare_for(&arm.weapon) > 0)
    }

    /// Tops up the weapon in hand.
    pub fn reload(&mut self) {
        let Some(arm) = self.held() else { return };
        let (ammo, mut moved) = (arm.weapon.ammo.clone(), arm.weapon.magazine - arm.loaded);
        if !self.has_endless_ammo {
            let pouch = self.pouch(&ammo);
            moved = moved.min(*pouch);
            *pouch -= moved;
        }
        self.arms[self.selected].loaded += moved;
    }
}
