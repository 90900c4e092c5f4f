//! A trial's results for the terminal.

use crate::experiments::routes::{Design, Measure, TrialResults, p_text};
use crate::experiments::store::Design as _;
use crate::export::table::{counted, table};

pub fn text(map: &str, design: &Design, results: &TrialResults) -> String {
    let number = |value: Option<f64>, digits: usize| value.map_or("-".to_owned(), |value| format!("{value:.digits$}"));
    let (first, cases) = (&design.conditions[0], results.rows.len() as u64 / design.rows_a_case());
    let (cases, runs) = (counted(cases, "case", "cases"), counted(first.runs, "run", "runs"));
    let mut text = format!("{map}: {cases} × {runs}, {}, seed {}\n\n", first.text(), design.seed);
    let planners = results.summary.iter().filter(|it| it.condition == 0).map(|it| {
        let [in_game, forecast, out_game] =
            [it.in_game, Some(it.forecast), Some(it.out_game)].map(|chance| number(chance, 3));
        [
            it.planner.clone(),
            in_game,
            forecast,
            out_game,
            number(Some(it.length_m), 1),
            number(it.mean_time_s, 1),
            it.stuck.to_string(),
        ]
    });
    text += &table(
        ["planner", "hit in game", "forecast", "hit out of game", "length m", "time s if unhit", "stuck"],
        1,
        planners,
    );

    if results.summary.iter().any(|it| it.stuck > 0) {
        text += "A stuck run counts as hit in game, since it did not arrive.\n";
    }

    let of = |measure| results.comparisons.iter().filter(move |it| it.condition == 0 && it.measure == measure);
    let tests = of(Measure::InGame).zip(of(Measure::OutGame)).map(|(game, out)| {
        let [in_game, out_game] = [game, out].map(|it| format!("{:+.3}", it.difference));
        [format!("{} → {}", game.a, game.b), in_game, p_text(game.p), out_game, p_text(out.p)]
    });
    if !results.comparisons.is_empty() {
        text += &format!("\n{}", table(["paired t-test", "change in game", "p", "change out of game", "p"], 1, tests));
    }
    let errors = &results.calibration;
    if errors.routes > 0 {
        let [forecast, out_game, noise] =
            [errors.forecast_error, errors.out_game_error, errors.noise].map(|error| number(error, 3));
        let routes = counted(errors.routes as u64, "route", "routes");
        text += &format!(
            "\nMean error on {routes} neither safe nor hopeless: forecast {forecast}, out of game {out_game}; luck alone gives {noise}\n"
        );
    }
    if errors.all_routes > 0 {
        let [forecast, out_game] = [errors.all_forecast_error, errors.all_out_game_error].map(|error| number(error, 3));
        text += &format!("Mean error on all routes: forecast {forecast}, out of game {out_game}\n");
    }
    let findings = results.findings.iter().map(|it| {
        [it.section, if it.reproduced { "yes" } else { "NO" }, &it.claim, &it.ours, &it.thesis].map(str::to_owned)
    });
    if !results.findings.is_empty() {
        text += &format!("\n{}", table(["section", "holds", "the thesis's finding", "here", "thesis"], 5, findings));
    }
    text
}
