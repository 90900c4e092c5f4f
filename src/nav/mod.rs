//! Areas and gateways from a level, shortest routes over them, and following a route.

mod area;
mod build;
mod carve;
mod centres;
mod crossing;
pub mod doors;
pub mod effort;
mod follow;
mod ground;
mod known;
mod landmarks;
mod mesh;
mod obstacle;
mod openings;
mod pacing;
mod patch;
mod quartz;
mod route;
mod sampler;
mod shortest;
mod straight;
mod survey;
mod tally;
#[cfg(test)]
mod tests;

pub use area::{Action, Area, AreaId, Gateway, GatewayId, Landing, Passage, Place};
pub use build::{exits, gateways_between};
pub use carve::{Filler, Hole};
pub use follow::{Follower, Progress};
pub use ground::{Ground, is_crossed};
pub use landmarks::{Landmark, LandmarkKind, Landmarks, Walking};
pub use mesh::{NavMesh, Shortcut};
pub use obstacle::Obstacle;
pub use openings::Opening;
pub use pacing::{ARRIVED_M, Moment, Pacing, on_the_way};
pub use quartz::{Express, LegEnd, Quartz, RegionId, RoughRoute, Tolls};
pub use route::{Route, Via};
pub use sampler::Sampler;
pub use survey::{Indoors, Survey};
