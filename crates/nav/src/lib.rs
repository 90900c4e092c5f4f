//! Navigation for games, with no engine: collision, a navmesh built from it, pathfinding and path following.
//!
//! Space is in metres, with Z up. Each module uses only those before it in this list: [`collision`], [`level`],
//! [`agent`], [`mesh`], [`path`], [`search`], [`quartz`].

pub mod agent;
pub mod clock;
pub mod collision;
pub mod level;
pub mod math;
pub mod mesh;
pub mod path;
pub mod quartz;
pub mod random;
pub mod search;
