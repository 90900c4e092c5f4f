//! Getting a body to a place: its path corridor, replanning, local avoidance and queues at chokepoints.

pub mod agent;
pub mod avoidance;
mod chokepoints;
pub mod crowd_follower;
pub mod crowd_state;
pub mod crowd_steering;
pub mod ordered_trip;
mod polyline;
mod queue;
pub mod steering;
