//! Getting a body to a place. A brain tells the body's [`NavAgent`] where to go, and the agent plans, follows its path
//! corridor, avoids others, queues at chokepoints, and plans again when it must. Local avoidance itself is
//! in `defilade_nav::crowd`.

mod agent;
mod character;
pub mod crowd_state;
mod crowd_steering;
pub mod ordered_trip;
mod pedestrian;
mod queue;
mod replanning;
mod stuck;

pub use agent::{Danger, MoveOrder, MoveRequest, MoveStatus, NavAgent, Yielding, navigate};
pub use pedestrian::{PedestrianContext, THINK_EVERY_TICKS, WalkStatus};
pub use replanning::Budget;
