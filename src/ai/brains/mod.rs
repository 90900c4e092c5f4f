//! The brains: each turns one body's percepts into its command.

mod agenda;
pub mod baseline;
pub mod duty;
pub mod pilot;
pub mod runner;
pub mod sentry;
pub mod soldier;
