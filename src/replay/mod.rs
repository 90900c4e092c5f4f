//! A match as it is played: its session, its recording, and a history that can be wound back.

mod history;
mod recorder;
pub mod recording;
mod relay;
mod session;
mod trace;

pub use history::History;
pub use recorder::Recorder;
pub use relay::{Relay, RelayEnd};
pub use session::Session;
pub use trace::{Trace, Track};
