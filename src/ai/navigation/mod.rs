//! Getting a body to a place: its path corridor, replanning, local avoidance and queues at chokepoints.

pub mod agent;
pub mod avoidance;
mod chokepoints;
pub mod company;
pub mod crowd_state;
mod path;
mod queue;
pub mod request;
pub mod steering;
pub mod walker;
