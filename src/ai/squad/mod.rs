//! Squads: what their members tell each other, the formations that they keep, and the orders that they take.

mod calls;
pub mod command;
mod formation;
mod leading;
mod morale;
mod radio_net;
pub mod station;

pub use calls::{Call, DEMAND, Directive, Element, GoCode};
pub use command::Task;
pub use formation::Formation;
pub use leading::Leading;
pub use morale::{Morale, Resolve};
pub use radio_net::{Casualty, RadioNet, Squad, Status};
