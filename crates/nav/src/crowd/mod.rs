//! Crowds: local avoidance, taking turns at chokepoints, steering behaviours, and the proximity grid under them.
//!
//! On each tick, put every agent into a [`ProximityGrid`]. To steer one, take its [`Neighbourhood`] from the grid and
//! pass that to its [`CrowdFollower`], along with the [`Traffic`] that all agents share.

mod avoidance;
mod chokepoints;
mod follower;
mod polyline;
mod proximity_grid;
pub mod steering;
mod traffic;

pub use avoidance::{APART_M, HEADWAY_S, MoveIntent, Neighbour, Neighbourhood};
pub use chokepoints::{Chokepoint, Signals, low_places};
pub use follower::{CrowdFollower, Walk};
pub use proximity_grid::{CrowdAgent, ProximityGrid};
pub use traffic::{Claim, DeferredTraffic, Notice, Precedence, Rank, Traffic, TrafficAccess};
