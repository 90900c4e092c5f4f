//! Studies over many simulations: one trait for a study, one runner, one store, and the reports.

mod cancel;
pub mod crowd;
mod experiment;
pub mod forage;
pub mod league;
pub mod pool;
mod progress;
pub mod report;
mod request;
pub mod routes;
mod runner;
mod series;
mod statistics;
pub mod store;
pub mod tactics;
pub mod timing;

pub use cancel::cancellable;
pub use experiment::{OwnPlanners, Results, StoredRun};
pub use progress::Progress;
pub use request::{Study, TrialRequest};
pub use runner::TrialOutcome;
pub use series::{OutcomeShare, Series, SeriesRequest, check_recording, recording_of};
pub use statistics::mean;
pub use timing::{Timing, time_ms};
