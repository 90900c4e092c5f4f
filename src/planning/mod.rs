//! Risk along a route, the strategic planners of Singh's thesis, and a forecast and a planner that go past them.

mod approach;
mod area_level;
mod crowding;
mod exposure;
mod firing;
mod forecast;
mod grid_level;
mod journey;
mod optimal;
mod positions;
mod regional;
mod risk;
mod situation;
mod tags;
#[cfg(test)]
mod tests;
mod words;

pub use approach::{Approach, Reach, Watcher};
pub use crowding::Crowding;
pub use exposure::{Exposure, Hazard};
pub use firing::{Pair, Perch, Post};
pub use forecast::Forecast;
pub use journey::{Journey, Planner, Upset};
pub use optimal::Tradeoff;
pub use positions::Positions;
pub use risk::{Checkpoint, Risk, RiskSettings, Threat};
pub use situation::{Roamer, Situation};
pub use tags::{Ruling, Tag, Tags};
pub use words::words;
