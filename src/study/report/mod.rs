//! What every study's report is made of: one HTML page that needs no other file and runs no script.

pub mod chart;
pub mod page;
pub mod plan;
