//! Squads: what their members tell each other, the formations that they keep, and the orders that they take.

mod calls;
mod formation;
mod leading;
mod net;
pub mod station;

pub use calls::{Call, Directive, Element};
pub use formation::Formation;
pub use leading::Leading;
pub use net::{Net, Squad, Status};
