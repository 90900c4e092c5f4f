//! What planning and the world must agree on: weapons, ballistics, aim, perception and a soldier's condition.

pub mod aim;
mod armoury;
pub mod ballistics;
pub mod condition;
pub mod kit;
pub mod lob;
pub mod perception;
pub mod silhouette;
mod weapon;

pub use aim::Aim;
pub use armoury::Armoury;
pub use weapon::{BURST_SHOTS, FireMode, RECOIL_KEPT, Weapon};
