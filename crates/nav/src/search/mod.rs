//! Searches over the navmesh.

mod dominance;
mod midpoints;
pub mod node_pool;
pub mod polyanya;
pub mod stats;
