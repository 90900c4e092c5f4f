//! Fire control: choosing a target, aiming, firing, and keeping the weapon ready.

pub mod gunner;
pub mod soldier;
pub mod upkeep;
pub mod watch;
