//! The chance of being hit along a route, from how enemies notice, turn, aim and reload.
//!
//! Nothing here is random. What is left to luck in a match is summed over: a shot's spread in closed form, and an
//! enemy's reaction time and first facing by a fixed quadrature.

mod shot;
mod watch;

use defilade_nav::agent::doors::Doors;
use defilade_nav::clock::seconds;
use defilade_nav::path::Route;
pub use shot::{Target, volley_chance};

use super::Risk;
use super::risk::any_of;

/// What is expected of a run along a route.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Forecast {
    /// The chance of being hit at least once.
    pub hit_probability: f64,
    /// How long it takes, with every start, turn and crouch.
    pub time_s: f64,
}

impl Risk<'_> {
    /// What becomes of one who runs the route past enemies who stand, watch all round and never run dry.
    pub fn forecast(&self, route: &Route) -> Forecast {
        let level = &self.stage.level;
        let pacing = route.paced(level, Doors::held_by(level, self.threats.iter().map(|threat| threat.feet)));
        let by_enemy = self.enemies().enumerate().map(|(index, (weapon, places))| {
            let from = |feet| watch::hit_probability(self, index, self.eye_of(feet), weapon, &pacing);
            places.iter().map(|&(feet, chance)| chance * from(feet)).sum()
        });
        Forecast { hit_probability: any_of(by_enemy), time_s: seconds(pacing.moments.len() as u64 - 1) }
    }
}
