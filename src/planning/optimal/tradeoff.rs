//! Trading time against risk: the `optimal` planner at many weights, judged by the forecast.

use defilade_nav::mesh::Place;
use defilade_nav::path::Route;

use super::Quest;
use crate::planning::{Forecast, Risk};

/// Below the least weight that is not 0 hardly a route changes, nor above the greatest.
const WEIGHTS: [f64; 9] = [0.0, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 1000.0];
/// How often the span of weights in which a budget runs out is halved.
const HALVINGS: usize = 6;
/// A route must be this much safer than a quicker one to be worth listing.
const MIN_GAIN: f64 = 0.002;

/// The `optimal` planner's route at one weight.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Tradeoff {
    /// The weight at which the planner gives this route, with no refinements.
    pub risk_vs_time: f64,
    /// The route.
    pub route: Route,
    /// Its time and its risk.
    pub forecast: Forecast,
}

/// To three figures, so that it can be typed in again.
fn between(low: f64, high: f64) -> f64 {
    let middle = if low == 0.0 { high / 4.0 } else { (low * high).sqrt() };
    format!("{middle:.2e}").parse().unwrap_or(middle)
}

impl Risk<'_> {
    fn tradeoff(&self, quest: &Quest, risk_vs_time: f64) -> Tradeoff {
        let route = quest.route(risk_vs_time, 0);
        Tradeoff { risk_vs_time, forecast: self.forecast(&route), route }
    }

    /// The routes that trade time against risk, from the quickest to the safest. Empty if no way leads to the goal.
    pub fn frontier(&self, start: Place, goal: Place) -> Vec<Tradeoff> {
        let Some(quest) = Quest::new(self, start, goal) else { return Vec::new() };
        let mut all = WEIGHTS.map(|weight| self.tradeoff(&quest, weight)).to_vec();
        for _ in 0..2 {
            let is_wide = |pair: &&[Tradeoff]| {
                (pair[0].forecast.hit_probability - pair[1].forecast.hit_probability).abs() > 10.0 * MIN_GAIN
            };
            let weights =
                all.windows(2).filter(is_wide).map(|pair| between(pair[0].risk_vs_time, pair[1].risk_vs_time));
            all.extend(weights.map(|weight| self.tradeoff(&quest, weight)).collect::<Vec<_>>());
            all.sort_by(|a, b| a.risk_vs_time.total_cmp(&b.risk_vs_time));
        }
        let rank = |it: &Tradeoff| [it.forecast.time_s, it.forecast.hit_probability].map(f64::to_bits);
        all.sort_by_key(rank);
        all.dedup_by(|slower, kept| slower.forecast.hit_probability > kept.forecast.hit_probability - MIN_GAIN);
        all
    }

    /// The safest route that the `optimal` planner gives, at any weight, among those that are `within` a budget.
    ///
    /// Where none is, it is the quickest. `None` if no way leads to the goal.
    pub fn safest(&self, start: Place, goal: Place, within: impl Fn(&Tradeoff) -> bool) -> Option<Tradeoff> {
        let quest = Quest::new(self, start, goal)?;
        let mut all = WEIGHTS.map(|weight| self.tradeoff(&quest, weight)).to_vec();
        if let Some(over) = all.iter().position(|it| !within(it)).filter(|&over| over > 0) {
            let (mut low, mut high) = (WEIGHTS[over - 1], WEIGHTS[over]);
            for _ in 0..HALVINGS {
                let tried = self.tradeoff(&quest, between(low, high));
                *if within(&tried) { &mut low } else { &mut high } = tried.risk_vs_time;
                all.push(tried);
            }
        }
        let rank =
            |it: &Tradeoff| ((it.forecast.hit_probability / MIN_GAIN).round() as u64, it.forecast.time_s.to_bits());
        let quickest = all[0].clone();
        Some(all.into_iter().filter(within).min_by_key(rank).unwrap_or(quickest))
    }
}
