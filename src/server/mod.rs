//! Outside agents: JSON lines over TCP and shared memory, and the Quagent protocol.
//!
//! One thread does it all and never blocks on a client, so no client can hold up another. `docs/serving.md` is the manual.

mod access;
mod agent;
mod connection;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod host;
mod listener;
mod mailbox;
mod messages;
mod programs;
mod quagent;
mod seats;
#[cfg(test)]
mod tests;

pub use access::Access;
pub use host::{Host, Report, ServerConfig};
pub use listener::{Addresses, Listener};
pub use messages::schema;
pub use quagent::QuagentConfig;
