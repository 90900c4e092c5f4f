//! From a scenario file to a running match: the typed spec, checking it against a map, spawning, and the rules.

pub mod arena;
mod briefing;
mod captives;
pub mod crowds;
pub mod default_kit;
mod distribution;
mod items;
pub mod load;
pub mod member;
pub mod operation;
mod placement;
mod places;
pub mod range;
mod referee;
mod request;
pub mod rules;
pub mod score;
mod skirmish;
mod soldier_keys;
mod source;
mod spawn;
pub mod spec;
mod timetable;

pub use distribution::Distribution;
pub use load::Scenario;
pub use placement::Placement;
pub use range::range;
pub use referee::{Outcome, Reason, Referee};
pub use request::{ScenarioRequest, is_about_task};
pub use rules::{DEFAULT_TIME_LIMIT_S, Objective};
pub use skirmish::{Skirmish, SkirmishMode, skirmish_on};
pub use source::{FORMAT_VERSION, ScenarioSource};
