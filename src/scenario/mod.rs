//! From a file to a running match: teams, objectives, inputs from outside, and recordings.

mod actions;
mod arrangement;
mod briefing;
mod captives;
pub mod crowds;
pub mod debrief;
mod edits;
mod history;
mod input;
mod load;
mod member;
mod muster;
pub mod observation;
mod observer;
mod placement;
pub mod quagent;
mod range;
pub mod recording;
mod referee;
mod relay;
mod rules;
mod skirmish;
mod source;
#[cfg(test)]
mod tests;
mod timetable;
mod training;

pub use actions::Action;
pub use edits::Edit;
pub use history::History;
pub use input::Input;
pub use load::Scenario;
pub use placement::Placement;
pub use range::range;
pub use referee::{Outcome, Reason, Referee};
pub use relay::{Relay, RelayEnd};
pub use rules::{DEFAULT_TIME_LIMIT_S, Objective};
pub use skirmish::skirmish_on;
pub use source::ScenarioSource;
