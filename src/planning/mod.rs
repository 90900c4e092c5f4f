//! Risk along a route, the strategic planners of Singh's thesis, and a forecast and a planner that go past them.

mod area_level;
mod exposure;
mod forecast;
mod grid_level;
mod journey;
mod optimal;
mod risk;
mod situation;
#[cfg(test)]
mod tests;

pub use exposure::{Exposure, Hazard};
pub use forecast::Forecast;
pub use journey::{Journey, Planner};
pub use optimal::Tradeoff;
pub use risk::{Checkpoint, Risk, RiskSettings, Threat};
pub use situation::{Roamer, Situation};
