//! From a stage to a running match: who stands where, and the inputs from outside.

mod placement;
mod range;

pub use placement::Placement;
pub use range::{Input, Range};
