//! A planner of your own, tried on the same cases and seeds as the built-in ones.
//!
//! This program is the whole `defilade` command with one more planner in its trials:
//!
//! ```sh
//! cargo run --release --example planner -- trial harbour --planners grid,optimal --out results
//! ```

use std::process::ExitCode;

use defilade::DVec3;
use defilade::trial::{Case, Planner, Step};

/// Goes by whichever of a few points beside the straight line the forecast likes best.
struct Detour;

impl Planner for Detour {
    fn plan(&self, case: &Case) -> defilade::Result<Vec<Step>> {
        let (start, goal) = (case.start.feet(), case.goal.feet());
        let aside = (goal - start).cross(DVec3::Z).normalize_or_zero();
        let beside = (-4..=4).map(|step| start.midpoint(goal) + aside * 8.0 * f64::from(step));
        let detours =
            beside.filter_map(|point| Some(vec![start.into(), case.stage.snap(point)?.feet().into(), goal.into()]));

        let cost = |steps: &Vec<Step>| {
            let forecast = case.route_by(steps).map(|route| case.risk.forecast(&route));
            forecast.map_or(f64::INFINITY, |forecast| forecast.time_s + 100.0 * forecast.hit_probability)
        };
        let direct = vec![start.into(), goal.into()];
        Ok(detours.fold(direct, |best, other| if cost(&other) < cost(&best) { other } else { best }))
    }
}

fn main() -> ExitCode {
    defilade::trial::run_command_line(&[("detour", &Detour)])
}
