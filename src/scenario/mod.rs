//! From a file to a running match: teams, objectives, inputs from outside, and recordings.

mod briefing;
mod captives;
pub mod crowds;
pub mod load;
pub mod member;
mod placement;
pub mod range;
mod referee;
pub mod rules;
pub mod score;
mod skirmish;
mod source;
mod spawn;
mod timetable;
pub mod training;

pub use load::Scenario;
pub use placement::Placement;
pub use range::range;
pub use referee::{Outcome, Reason, Referee};
pub use rules::{DEFAULT_TIME_LIMIT_S, Objective};
pub use skirmish::skirmish_on;
pub use source::ScenarioSource;
