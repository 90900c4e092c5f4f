//! Searches over the navmesh.

pub mod best_first;
mod dominance;
mod midpoints;
pub(crate) mod node_pool;
pub mod polyanya;
pub mod stats;
