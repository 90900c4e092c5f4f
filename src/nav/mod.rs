//! Areas and gateways from a level, shortest routes over them, and following a route.

mod area;
mod build;
mod follow;
mod mesh;
mod openings;
mod route;
mod sampler;
mod shortest;
#[cfg(test)]
mod tests;

pub use area::{Action, Area, AreaId, Gateway, GatewayId, Landing, Place};
pub use follow::{Follower, Progress};
pub use mesh::NavMesh;
pub use openings::Opening;
pub use route::Route;
pub use sampler::Sampler;
