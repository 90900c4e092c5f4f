//! Areas and gateways from a level, shortest routes over them, and following a route.

mod area;
mod build;
mod crossing;
pub mod doors;
mod follow;
mod known;
mod mesh;
mod openings;
mod pacing;
mod quartz;
mod route;
mod sampler;
mod shortest;
mod straight;
mod survey;
#[cfg(test)]
mod tests;

pub use area::{Action, Area, AreaId, Gateway, GatewayId, Landing, Passage, Place};
pub use build::{exits, gateways_between};
pub use follow::{Follower, Progress};
pub use mesh::{NavMesh, Shortcut};
pub use openings::Opening;
pub use pacing::{ARRIVED_M, Moment, Pacing, on_the_way};
pub use quartz::{Quartz, RoughRoute};
pub use route::{Route, Via};
pub use sampler::Sampler;
pub use survey::{Indoors, Survey};
