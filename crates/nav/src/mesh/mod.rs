//! The navmesh: building it from brushes, carving obstacles out of it, and querying it.

mod area;
mod build;
mod buildings;
mod carve;
mod connectivity;
mod index;
pub mod navmesh;
mod obstacle;
mod openings;
mod patch;
mod raycast;
mod rooms;
mod sampler;
mod settings;
pub mod traversal;

pub use area::{Action, Area, AreaFlags, AreaId, Gateway, GatewayId, Landing, Place};
pub use build::{exits, gateways_between};
pub use buildings::{Buildings, Indoors};
pub use carve::{Filler, Hole};
pub use navmesh::{NavMesh, Shortcut};
pub use obstacle::Obstacle;
pub use openings::Opening;
pub use sampler::Sampler;
pub use settings::{BuildSettings, OffMeshLink, Surface};
