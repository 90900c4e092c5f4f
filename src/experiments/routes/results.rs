//! Rows, and what they add up to.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::findings::{self, Finding};
use super::{Condition, Design, StudyKind};
use crate::experiments::statistics::{effect_size, interval, mean, paired_p};

/// One planner on one case under one condition.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// Its place in the whole study, from 0.
    pub row: u64,
    pub case: u64,
    pub condition: usize,
    pub planner: String,
    pub start: DVec3,
    pub goal: DVec3,
    pub enemies: Vec<DVec3>,
    /// The RiskVsTime at which the route was planned.
    pub planned_risk: f64,
    pub length_m: f64,
    pub out_game: f64,
    /// For `area`: the total over the checkpoints of its meta-weights.
    pub meta_weight: Option<f64>,
    pub forecast: f64,
    pub forecast_time_s: f64,
    pub runs: u64,
    pub hits: u64,
    pub hit_runs: Vec<u64>,
    pub stuck: u64,
    /// Over the runs that arrived, if any did.
    pub mean_time_s: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    InGame,
    OutGame,
}

impl Measure {
    pub(super) fn of(self, row: &Row) -> Option<f64> {
        match self {
            // Otherwise a route that gets the runner stuck in cover would look safe.
            Self::InGame => (row.runs > 0).then(|| (row.hits + row.stuck) as f64 / row.runs as f64),
            Self::OutGame => Some(row.out_game),
        }
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Comparison {
    pub condition: usize,
    pub measure: Measure,
    pub a: String,
    pub b: String,
    /// The mean over cases of `b` less `a`, and its 95% interval.
    pub difference: f64,
    pub interval: Option<[f64; 2]>,
    pub effect_size: Option<f64>,
    pub p: f64,
}

/// One planner under one condition, over all cases.
#[derive(Debug, Clone, Serialize)]
pub struct Summary {
    pub condition: usize,
    pub planner: String,
    pub in_game: Option<f64>,
    pub in_game_interval: Option<[f64; 2]>,
    pub out_game: f64,
    pub forecast: f64,
    pub length_m: f64,
    pub mean_time_s: Option<f64>,
    pub stuck: u64,
}

/// Mean absolute errors against the share of runs hit, over the routes that are neither safe nor hopeless.
#[derive(Debug, Clone, Serialize)]
pub struct Calibration {
    pub routes: usize,
    pub forecast_error: Option<f64>,
    pub out_game_error: Option<f64>,
    /// What a perfect forecast would be off by, since a row has only so many runs.
    pub noise: Option<f64>,
    /// The same errors over every route, most of which are easy to predict.
    pub all_routes: usize,
    pub all_forecast_error: Option<f64>,
    pub all_out_game_error: Option<f64>,
}

#[derive(Debug, Clone, Serialize)]
pub struct TrialResults {
    version: u32,
    pub study: StudyKind,
    pub conditions: Vec<Condition>,
    pub summary: Vec<Summary>,
    pub comparisons: Vec<Comparison>,
    pub calibration: Calibration,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
    pub rows: Vec<Row>,
}

pub fn p_text(p: f64) -> String {
    if p < 0.001 && p > 0.0 { format!("{p:.1e}") } else { format!("{p:.3}") }
}

impl TrialResults {
    /// `rows` are whole cases, in order.
    pub fn of(design: &Design, rows: Vec<Row>) -> Self {
        let mut results = Self {
            version: 1,
            study: design.study,
            conditions: design.conditions.clone(),
            summary: Vec::new(),
            comparisons: Vec::new(),
            calibration: calibrate(design, &rows),
            findings: Vec::new(),
            rows,
        };
        for condition in (0..design.conditions.len()).filter(|_| !results.rows.is_empty()) {
            for planner in &design.planners {
                results.summary.push(results.summarise(condition, planner));
            }
            for measure in [Measure::InGame, Measure::OutGame] {
                for (index, a) in design.planners.iter().enumerate() {
                    for b in &design.planners[index + 1..] {
                        results.comparisons.extend(results.compare(measure, (condition, a), (condition, b)));
                    }
                }
            }
        }
        if design.study == StudyKind::Thesis {
            results.findings = findings::of(&results).unwrap_or_default();
        }
        results
    }

    /// A planner's rows under a condition.
    pub(super) fn arm<'a>(&'a self, (condition, planner): (usize, &'a str)) -> impl Iterator<Item = &'a Row> {
        self.rows.iter().filter(move |row| row.condition == condition && row.planner == planner)
    }

    /// `None` where either was not measured.
    pub(super) fn compare(&self, measure: Measure, a: (usize, &str), b: (usize, &str)) -> Option<Comparison> {
        let differences = self.arm(a).zip(self.arm(b)).map(|(a, b)| Some(measure.of(b)? - measure.of(a)?));
        let differences: Vec<f64> = differences.collect::<Option<_>>()?;
        Some(Comparison {
            condition: a.0,
            measure,
            a: a.1.to_owned(),
            b: b.1.to_owned(),
            difference: mean(differences.iter().copied())?,
            interval: interval(&differences),
            effect_size: effect_size(&differences),
            p: paired_p(&differences),
        })
    }

    fn summarise(&self, condition: usize, planner: &str) -> Summary {
        let rows = || self.arm((condition, planner));
        let average = |value: &dyn Fn(&Row) -> f64| mean(rows().map(value)).unwrap_or(0.0);
        let arrivals = |row: &Row| row.runs.saturating_sub(row.hits + row.stuck) as f64;
        let total_time_s = average(&|row| arrivals(row) * row.mean_time_s.unwrap_or(0.0));
        let shares: Vec<f64> = rows().filter_map(|row| Measure::InGame.of(row)).collect();
        Summary {
            condition,
            planner: planner.to_owned(),
            in_game: mean(shares.iter().copied()),
            in_game_interval: interval(&shares).map(|ends| ends.map(|end| end.clamp(0.0, 1.0))),
            out_game: average(&|row| row.out_game),
            forecast: average(&|row| row.forecast),
            length_m: average(&|row| row.length_m),
            mean_time_s: Some(total_time_s / average(&arrivals)).filter(|time_s| time_s.is_finite()),
            stuck: rows().map(|row| row.stuck).sum(),
        }
    }
}

/// Each row that the forecast speaks of, with the share of its runs that were hit.
pub(super) fn forecast_rows<'a>(conditions: &'a [Condition], rows: &'a [Row]) -> impl Iterator<Item = (&'a Row, f64)> {
    let unarmed = rows.iter().filter(|row| !conditions[row.condition].returns_fire && row.stuck == 0);
    unarmed.filter_map(|row| Some((row, Measure::InGame.of(row)?)))
}

fn calibrate(design: &Design, rows: &[Row]) -> Calibration {
    let all = || forecast_rows(&design.conditions, rows);
    let uncertain = || all().filter(|&(_, hit)| 0.05 < hit && hit < 0.95);
    // The mean absolute deviation of a binomial share, by its normal approximation.
    let noise = |(row, hit): (&Row, f64)| (std::f64::consts::FRAC_2_PI * hit * (1.0 - hit) / row.runs as f64).sqrt();
    Calibration {
        routes: uncertain().count(),
        forecast_error: mean(uncertain().map(|(row, hit)| (row.forecast - hit).abs())),
        out_game_error: mean(uncertain().map(|(row, hit)| (row.out_game - hit).abs())),
        noise: mean(uncertain().map(noise)),
        all_routes: all().count(),
        all_forecast_error: mean(all().map(|(row, hit)| (row.forecast - hit).abs())),
        all_out_game_error: mean(all().map(|(row, hit)| (row.out_game - hit).abs())),
    }
}
