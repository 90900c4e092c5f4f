//! Why a bot did what it did, and when.

pub mod beliefs;
mod body;
mod costs;
mod rows;
mod timeline;
pub mod transport;

pub use body::show as show_body;
pub use costs::show as show_costs;
pub use timeline::show as show_timeline;
