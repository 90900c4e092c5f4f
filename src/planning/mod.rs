//! Risk along a route, and the strategic planners of Singh's thesis.

mod area_level;
mod grid_level;
mod journey;
mod risk;
#[cfg(test)]
mod tests;

pub use journey::{Journey, Planner};
pub use risk::{Checkpoint, Risk, RiskSettings, Threat};
