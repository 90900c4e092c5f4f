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
#[cfg(not(target_family = "wasm"))]
mod cli;
mod combat;
mod control;
pub mod env;
mod experiments;
pub mod export;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzzing;
#[cfg(feature = "view")]
mod game;
mod map_validation;
mod physics;
mod planning;
mod render;
mod replay;
mod scenario;
#[cfg(not(target_family = "wasm"))]
mod server;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod world;

pub use ai::squad::Formation;
pub use ai::{Order, Passage, TacticName};
#[cfg(not(target_family = "wasm"))]
pub use cli::{Terminal, exit_status as run_command, main as run_command_line};
pub use combat::aim::Aim;
pub use combat::silhouette::Zone;
pub use combat::{Armoury, FireMode, Weapon};
pub use control::{Edit, Input, observation};
pub use defilade_formats::document::Point;
pub use defilade_formats::error::{Error, Result};
pub use defilade_formats::mesh::Up;
pub use defilade_formats::town::Style as TownStyle;
pub use defilade_nav::agent::AgentProfile;
pub use defilade_nav::agent::stance::{Gait, Posture};
pub use defilade_nav::level::PropKind;
pub use defilade_nav::mesh::{Action as GatewayAction, Obstacle, Place};
pub use defilade_nav::path::Route;
pub use experiments::{Progress, Series, SeriesRequest, cancellable};
pub use glam::{DVec2, DVec3};
pub use map_validation::MapReport;
pub use planning::stage::Stage;
pub use planning::visibility::Cloud;
pub use planning::{
    Battlefield, Checkpoint, Circle, Conditions, Enemy, Exposure, Forecast, Hazard, LinkUse, MapSource, Plan,
    PlanRequest, Planner, Risk, RiskSettings, Roamer, RouteQuery, RouteSummary, Situation, Threat, Tradeoff,
};
pub use replay::recording::{Recording, SIMULATION_VERSION, Verdict};
pub use replay::{Recorder, Session};
pub use scenario::operation::{Difficulty, Operation, OperationSize, SquadKit};
pub use scenario::{Outcome, Reason, Scenario, ScenarioRequest, ScenarioSource};
pub use world::{Act, BodyId, Command, Event, ItemId, Medium, Score, Simulation, Snapshot, Speech, Team, Trigger};

/// Studies, and trials of a planner of your own; `examples/planner.rs` shows how.
pub mod trial {
    #[cfg(not(target_family = "wasm"))]
    pub use crate::cli::main_with as run_command_line;
    pub use crate::experiments::league::{Entrant, LeagueRequest};
    pub use crate::experiments::routes::{Case, Planner, Step};
    pub use crate::experiments::store::Shard;
    pub use crate::experiments::tactics::{Briefing, Drill};
    pub use crate::experiments::{OwnPlanners, Results, Study, TrialOutcome, TrialRequest};
}

/// Tactics and brains of your own; `examples/tactic.rs` and `examples/brain.rs` show how.
pub mod tactics {
    pub use crate::ai::squad::{Directive, Resolve, Status};
    pub use crate::ai::tactics::RoomEntry;
    pub use crate::ai::tactics::{Brain, Manner, Scheduling, Stand, Tactic};
    pub use crate::ai::{Fire, Foe, Intent, Knowledge, Repertoire};
    pub use crate::planning::{Approach, Pair, Perch, Positions, Post, Reach, Watcher};
}
