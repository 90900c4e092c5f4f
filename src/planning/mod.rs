//! Risk along a route, the strategic planners of Singh's thesis, and a forecast and a planner that go past them.

mod approach;
mod area_level;
mod conditions;
mod corridor;
mod crowding;
mod exposure;
mod firing;
mod forecast;
mod grid_level;
mod ground;
mod optimal;
mod positions;
mod regional;
mod request;
mod risk;
mod situation;
pub mod stage;
mod tactical_graph;
mod tags;
#[cfg(test)]
mod tests;
pub mod visibility;
mod words;

pub(crate) use approach::hides_from;
pub use approach::{Approach, Dangers, Reach, Watcher};
pub use conditions::{Battlefield, Circle, Conditions, Enemy};
pub use corridor::{Invalidation, PathCorridor, Planner};
pub use crowding::Crowding;
pub use exposure::{Exposure, Hazard};
pub use firing::{Pair, Perch, Post};
pub use forecast::Forecast;
pub use ground::Ground;
pub use optimal::Tradeoff;
pub use positions::Positions;
pub use request::{LinkUse, Plan, PlanRequest, RouteQuery, RouteSummary};
pub use risk::{Checkpoint, Risk, RiskSettings, Threat};
pub use situation::{Roamer, Situation};
pub use stage::{MapSource, Stage};
pub use tactical_graph::{Cell, CellSet, Doorway, Room, TacticalGraph, chest};
pub use tags::{Ruling, Tag, Tags};
pub use visibility::Cloud;
pub use words::words;
