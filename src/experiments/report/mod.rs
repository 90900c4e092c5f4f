//! What every study's report is made of: one HTML page that runs no script, and needs no other file but its pictures.

pub mod chart;
pub mod page;
pub mod plan_view;
