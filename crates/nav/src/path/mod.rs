//! Routes, path following, and predicting an agent's progress along a route.

mod follower;
mod pacing;
pub mod route;

pub use follower::{Follower, Progress};
pub use pacing::{ARRIVED_M, Moment, Pacing, on_the_way};
pub(crate) use route::CLEARANCE_M;
pub use route::{Route, Via};
