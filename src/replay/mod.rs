//! Recordings, and a history that can be wound back.

mod history;
pub mod recording;
mod relay;

pub use history::History;
pub use recording::{Recorder, Recording};
pub use relay::{Relay, RelayEnd};
