//! Pathfinding on the navmesh, and a generic best-first search.

pub mod best_first;
mod cost_field;
mod dominance;
mod filter;
mod midpoints;
pub(crate) mod node_pool;
pub mod polyanya;
pub mod stats;
mod straighten;
mod weighted;

pub use filter::QueryFilter;
pub use weighted::{RouteSearch, SearchStatus};
