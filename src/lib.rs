//! A 3D urban combat game and game-AI testbed.
//!
//! Loading a map and planning on it needs no ECS world. Space is in metres with Z up.
//!
//! ```
//! use defilade::{Armoury, MapSource, Planner, Risk, RiskSettings, Stage, Threat};
//!
//! let stage = Stage::load(&MapSource::open("harbour")?)?;
//! let (start, goal) = (stage.place("quay", "start")?, stage.place("chapel", "goal")?);
//! let rifle = Armoury::built_in().get("rifle", "weapon")?;
//! let enemies = [Threat { feet: stage.place("square", "enemy")?.feet(), weapon: rifle }];
//! let risk = Risk::new(&stage, &enemies, RiskSettings::default());
//!
//! let shortest = Planner::Shortest.plan(&risk, start, goal).unwrap();
//! let wary = Planner::Grid.plan(&risk, start, goal).unwrap();
//! assert!(risk.along(&wary) < risk.along(&shortest));
//! # Ok::<(), defilade::Error>(())
//! ```

// What only the window reads is unused without it; the default build still checks for dead code.
#![cfg_attr(not(feature = "view"), allow(dead_code, unused_imports))]

mod ai;
#[doc(hidden)]
pub mod binding;
mod cli;
mod combat;
mod control;
mod env;
mod experiments;
mod export;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzzing;
#[cfg(feature = "view")]
mod game;
mod map_validation;
mod physics;
mod planning;
mod replay;
mod scenario;
mod server;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod world;

pub use control::{Edit, Input, observation};
pub use defilade_formats::error::{Error, Result};
pub use defilade_nav::agent::stance::{Gait, Posture};
pub use defilade_nav::level::PropKind;
pub use defilade_nav::mesh::{Obstacle, Place};
pub use defilade_nav::path::Route;
pub use replay::recording::{Recorder, Recording, Verdict};

pub use ai::squad::Formation;
pub use ai::{Order, Passage, TacticName};
pub use cli::main as run_command_line;
pub use combat::aim::Aim;
pub use combat::silhouette::Zone;
pub use combat::{Armoury, FireMode, Weapon};
pub use glam::{DVec2, DVec3};
pub use planning::stage::Stage;
pub use planning::visibility::Cloud;
pub use planning::{
    Checkpoint, Exposure, Forecast, Hazard, MapSource, Planner, Risk, RiskSettings, Roamer, Situation, Threat, Tradeoff,
};
pub use scenario::{Outcome, Reason, Scenario, ScenarioSource};
pub use world::{Act, BodyId, Command, Event, ItemId, Medium, Score, Simulation, Snapshot, Speech, Team, Trigger};

/// Trials of a planner of your own; `examples/planner.rs` shows how.
pub mod trial {
    pub use crate::cli::main_with as run_command_line;
    pub use crate::experiments::routes::{Case, Planner, Step};
}

/// Tactics and brains of your own; `examples/tactic.rs` shows how.
pub mod tactics {
    pub use crate::ai::{Fire, Foe, Intent, Knowledge, OwnBrain as Brain, Repertoire, Tactic};
}
