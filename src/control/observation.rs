//! All that one body knows, as plain data for an agent of your own. `docs/agents.md` describes each field.
#![expect(missing_docs, reason = "the manual's table describes the fields")]

use std::sync::Arc;

use defilade_nav::agent::Posture;
pub use defilade_nav::mesh::{Indoors, Opening};
use glam::{DVec2, DVec3};
use serde::Serialize;

pub use crate::ai::{Feedback, Trip};
pub use crate::combat::condition::Condition;
use crate::combat::{Aim, FireMode};
use crate::world::{BodyId, ItemId};
pub use crate::world::{Hurt, Message, Sound, SoundKind, Task};

/// One body's senses at one tick.
#[derive(Debug, Clone, PartialEq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Observation {
    pub agent: Agent,
    pub feedback: Feedback,
    pub entities: Vec<Entity>,
    pub items: Vec<Item>,
    pub projectiles: Vec<Projectile>,
    pub nodes: Vec<Node>,
    pub feelers: Feelers,
    pub sounds: Vec<Sound>,
    pub messages: Vec<Message>,
    pub game: Game,
}

/// The body itself.
#[derive(Debug, Clone, PartialEq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Agent {
    pub id: BodyId,
    pub name: Arc<str>,
    pub team: String,
    pub tick: u64,
    pub time_s: f64,
    pub random: f64,
    #[schemars(with = "[f64; 3]")]
    pub position: DVec3,
    #[schemars(with = "[f64; 3]")]
    pub velocity_mps: DVec3,
    #[schemars(with = "[f64; 3]")]
    pub eye: DVec3,
    pub aim: Aim,
    pub roll_rad: f64,
    pub posture: Posture,
    pub is_changing_posture: bool,
    pub indoors: Option<Indoors>,
    pub condition: Condition,
    pub has_surrendered: bool,
    pub hurt: Option<Hurt>,
    pub task: Option<Task>,
    pub weapons: Vec<CarriedWeapon>,
    pub pack: Vec<CarriedItem>,
}

#[derive(Debug, Clone, PartialEq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct CarriedWeapon {
    pub name: Arc<str>,
    pub ammo: Arc<str>,
    pub loaded: u32,
    pub mode: FireMode,
    pub is_jammed: bool,
    pub is_selected: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct CarriedItem {
    pub class: &'static str,
    pub name: Arc<str>,
    pub quantity: u32,
    pub is_in_use: bool,
}

/// Where something is, and how it lies from the body's eyes and aim.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Bearing {
    #[schemars(with = "[f64; 3]")]
    pub position: DVec3,
    pub range_m: f64,
    /// The turn that would face it: left, and up.
    #[schemars(with = "[f64; 2]")]
    pub angle_off_rad: DVec2,
}

/// Another body, as it was last seen.
#[derive(Debug, Clone, PartialEq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Entity {
    pub id: BodyId,
    pub name: Arc<str>,
    pub team: String,
    /// The position is its feet, and the angles lead to the best point of it that was in view.
    pub bearing: Bearing,
    #[schemars(with = "[f64; 3]")]
    pub velocity_mps: DVec3,
    #[schemars(with = "[f64; 2]")]
    pub aspect_rad: DVec2,
    pub posture: Posture,
    pub health: f64,
    pub has_surrendered: bool,
    pub weapon: Option<Arc<str>>,
    pub is_in_view: bool,
    pub visible_share: f64,
    pub age_s: f64,
    pub could_see_me: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Item {
    pub id: ItemId,
    pub class: &'static str,
    pub name: String,
    pub quantity: u32,
    pub bearing: Bearing,
}

#[derive(Debug, Clone, PartialEq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Projectile {
    pub name: Arc<str>,
    pub bearing: Bearing,
    #[schemars(with = "[f64; 3]")]
    pub velocity_mps: DVec3,
}

/// A gateway between two areas.
#[derive(Debug, Clone, PartialEq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Node {
    pub id: u32,
    pub bearing: Bearing,
    pub heading_rad: f64,
    pub action: &'static str,
    pub opening: Option<Opening>,
}

/// What a ray met, or the end of its range with no `object`.
#[derive(Debug, Clone, PartialEq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Ray {
    pub range_m: f64,
    #[schemars(with = "[f64; 3]")]
    pub position: DVec3,
    pub object: Option<String>,
    pub state: ObjectState,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ObjectState {
    Static,
    Moving,
    Open,
    Closed,
}

#[derive(Debug, Clone, PartialEq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Feelers {
    pub front: Ray,
    pub left_front: Ray,
    pub left: Ray,
    pub back: Ray,
    pub right: Ray,
    pub right_front: Ray,
    pub up: Ray,
    pub down: Ray,
}

#[derive(Debug, Clone, PartialEq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Game {
    pub map: String,
    pub scenario: String,
    pub objectives: Vec<Goal>,
    pub kill_limit: Option<u32>,
    pub time_limit_s: f64,
    pub bodies: usize,
}

/// One of the team's objectives.
#[derive(Debug, Clone, PartialEq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Goal {
    pub kind: &'static str,
    #[schemars(with = "Option<[f64; 3]>")]
    pub position: Option<DVec3>,
    pub radius_m: Option<f64>,
    pub is_met: bool,
}
