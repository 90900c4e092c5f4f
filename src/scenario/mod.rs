//! From a file to a running match: teams, objectives, inputs from outside, and recordings.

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
mod range;
pub mod recording;
mod referee;
mod rules;
mod skirmish;
mod source;
#[cfg(test)]
mod tests;
mod timetable;
mod training;

pub use edits::Edit;
pub use history::History;
pub use input::Input;
pub use load::Scenario;
pub use placement::Placement;
pub use range::range;
pub use referee::{Outcome, Reason, Referee};
pub use rules::Objective;
pub use skirmish::skirmish_on;
pub use source::ScenarioSource;
