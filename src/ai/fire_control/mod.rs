//! Fire control: choosing a target, aiming, firing, and keeping the weapon ready. Every brain uses the same one.

mod control;
pub mod targeting;
pub mod upkeep;

pub use control::{Aiming, FireControl, OrderedFire, Skill, TriggerDiscipline, aim_and_fire, automatic_range_m};
