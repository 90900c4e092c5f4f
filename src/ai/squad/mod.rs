//! Squads: what their members tell each other, the formations that they keep, and the orders that they take.

mod calls;
mod formation;
mod leading;
mod radio_net;
pub mod station;

pub use calls::{Call, Directive, Element};
pub use formation::Formation;
pub use leading::Leading;
pub use radio_net::{RadioNet, Squad, Status};
