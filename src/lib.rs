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
mod area_map;
#[doc(hidden)]
pub mod binding;
mod cli;
mod document;
mod error;
mod export;
mod files;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzzing;
mod geometry;
mod link;
mod map;
mod math;
mod nav;
#[cfg(test)]
mod pins;
mod planning;
mod random;
mod scenario;
mod sim;
mod soldier;
mod stage;
mod study;
mod tasks;
#[cfg(test)]
mod testing;
#[cfg(feature = "view")]
mod view;
mod visibility;

pub use ai::squad::Formation;
pub use ai::{Order, Passage, TacticName};
pub use cli::main as run_command_line;
pub use error::{Error, Result};
pub use glam::{DVec2, DVec3};
pub use map::MapSource;
pub use nav::{Obstacle, Place, Route};
pub use planning::{
    Checkpoint, Exposure, Forecast, Hazard, Planner, Risk, RiskSettings, Roamer, Situation, Threat, Tradeoff,
};
pub use scenario::recording::{Recorder, Recording, Verdict};
pub use scenario::{Edit, Input, Outcome, Reason, Scenario, ScenarioSource, observation};
pub use sim::{
    Act, BodyId, Command, Event, ItemId, Medium, PropKind, Score, Simulation, Snapshot, Speech, Team, Trigger,
};
pub use soldier::aim::Aim;
pub use soldier::silhouette::Zone;
pub use soldier::stance::{Gait, Posture};
pub use soldier::{Armoury, FireMode, Weapon};
pub use stage::Stage;
pub use visibility::Cloud;

/// Trials of a planner of your own; `examples/planner.rs` shows how.
pub mod trial {
    pub use crate::cli::main_with as run_command_line;
    pub use crate::study::trial::{Case, Planner, Step};
}

/// Tactics and brains of your own; `examples/tactic.rs` shows how.
pub mod tactics {
    pub use crate::ai::{Fire, Foe, Intent, Knowledge, OwnBrain as Brain, Repertoire, Tactic};
}
