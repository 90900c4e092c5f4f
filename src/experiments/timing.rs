//! How long work takes by the clock. Nothing that a match or a plan depends on may use it.

use std::time::Instant;

use serde::Serialize;

#[derive(Serialize)]
pub struct Timing {
    pub mean: f64,
    pub p50: f64,
    pub p99: f64,
}

impl Timing {
    /// There must be a sample.
    pub fn of(mut samples_ms: Vec<f64>) -> Self {
        samples_ms.sort_by(f64::total_cmp);
        let at = |percent: usize| samples_ms[samples_ms.len() * percent / 100];
        Self { mean: samples_ms.iter().sum::<f64>() / samples_ms.len() as f64, p50: at(50), p99: at(99) }
    }
}

pub fn time_ms(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64() * 1000.0
}
