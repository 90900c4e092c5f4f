//! Each finding of chapter 7 of Singh's thesis, with its figure and ours.

use serde::Serialize;

use super::results::Summary;
use super::{Condition, Design, Measure, TrialResults, p_text};
use crate::experiments::statistics::mean;

const SIGNIFICANT: f64 = 0.05;
const PAIRS: [(&str, &str); 3] = [("baseline", "area"), ("baseline", "grid"), ("area", "grid")];

#[derive(Debug, Clone, Serialize)]
pub struct Finding {
    pub section: &'static str,
    pub claim: String,
    /// Empty where the thesis gives its figures only in a plot.
    pub thesis: String,
    pub ours: String,
    pub reproduced: bool,
}

impl TrialResults {
    /// The condition that differs from the first by `change`.
    pub(super) fn condition(&self, change: impl FnOnce(&mut Condition)) -> Option<usize> {
        let mut wanted = self.conditions[0].clone();
        change(&mut wanted);
        self.conditions.iter().position(|other| *other == Condition { runs: other.runs, ..wanted.clone() })
    }

    pub(super) fn swept(&self, risk: f64, checkpoint_m: f64) -> Option<usize> {
        self.condition(|it| (it.risk, it.checkpoint_m) = (risk, checkpoint_m))
    }

    pub(super) fn armed(&self, weapon: &str, enemies: usize) -> Option<usize> {
        self.condition(|it| (it.weapon, it.enemies) = (weapon.to_owned(), enemies))
    }

    fn summary_of(&self, condition: usize, planner: &str) -> Option<&Summary> {
        self.summary.iter().find(|summary| summary.condition == condition && summary.planner == planner)
    }
}

struct List<'a> {
    results: &'a TrialResults,
    findings: Vec<Finding>,
}

impl List<'_> {
    fn add(&mut self, section: &'static str, claim: &str, thesis: &str, ours: String, reproduced: bool) {
        self.findings.push(Finding { section, claim: claim.to_owned(), thesis: thesis.to_owned(), ours, reproduced });
    }

    /// A claim that the first of two figures is the smaller.
    fn less(&mut self, section: &'static str, claim: &str, thesis: &str, [less, more]: [f64; 2], unit: &str) {
        let digits = if unit.is_empty() { 3 } else { 1 };
        self.add(section, claim, thesis, format!("{less:.digits$} against {more:.digits$}{unit}"), less < more);
    }

    fn tests(&mut self, section: &'static str, measure: Measure, risk: f64, thesis_ps: [f64; 3]) -> Option<()> {
        let (condition, game) =
            (self.results.swept(risk, 1.0)?, if measure == Measure::InGame { "in" } else { "out of" });
        for ((a, b), thesis_p) in PAIRS.into_iter().zip(thesis_ps) {
            let test = self.results.compare(measure, (condition, a), (condition, b))?;
            let (was_found, is_found) = (thesis_p < SIGNIFICANT, test.p < SIGNIFICANT && test.difference < 0.0);
            let claim = format!(
                "{b} is {}safer than {a} {game} game at RiskVsTime {risk}",
                if was_found { "" } else { "not clearly " }
            );
            let ours = format!("{:+.3}, p = {}", test.difference, p_text(test.p));
            self.add(section, &claim, &format!("p = {thesis_p}"), ours, was_found == is_found);
        }
        Some(())
    }

    fn weapons(&mut self) -> Option<()> {
        let results = self.results;
        let out_game =
            |weapon, enemies, planner| Some(results.summary_of(results.armed(weapon, enemies)?, planner)?.out_game);
        let [rifle, smg, sniper] = Design::THESIS_WEAPONS.map(|weapon| out_game(weapon, 1, "baseline"));
        let (rifle, smg, sniper) = (rifle?, smg?, sniper?);
        let ours = format!("rifle {rifle:.3}, smg {smg:.3}, sniper {sniper:.3}");
        self.add("7.3", "the rifle is the least lethal weapon out of game", "", ours, rifle < smg.min(sniper));
        self.less("7.3", "one enemy is less of a risk than two", "", [rifle, out_game("rifle", 2, "baseline")?], "");
        let mut wins = 0;
        for (weapon, enemies) in Design::THESIS_WEAPONS.into_iter().flat_map(|weapon| [(weapon, 1), (weapon, 2)]) {
            let [baseline, area, grid] = Design::THESIS_PLANNERS.map(|planner| out_game(weapon, enemies, planner));
            wins += u32::from(grid? < area?.min(baseline?));
        }
        self.add(
            "7.3",
            "grid is the safest with every weapon and enemy count",
            "6 of 6",
            format!("{wins} of 6"),
            wins == 6,
        );
        Some(())
    }

    fn sweeps(&mut self) -> Option<()> {
        let results = self.results;
        let at = |risk, checkpoint_m, planner| results.summary_of(results.swept(risk, checkpoint_m)?, planner);
        let gap = |checkpoint_m| {
            mean(
                results
                    .arm((results.swept(10.0, checkpoint_m)?, "area"))
                    .filter_map(|row| Some(row.meta_weight? - row.out_game)),
            )
        };
        let (rash, wary, usual) = (at(0.0, 1.0, "area")?, at(30.0, 1.0, "area")?, at(10.0, 1.0, "area")?);
        self.less("7.5", "area is safer at RiskVsTime 30 than at 0", "", [wary.out_game, rash.out_game], "");
        self.less(
            "7.5",
            "the traced total is below that of the meta-weights",
            "",
            [usual.out_game, usual.out_game + gap(1.0)?],
            "",
        );
        self.less(
            "7.5",
            "that gap is smaller with 0.5 m checkpoints than with 1 m",
            "",
            [gap(0.5)?.abs(), gap(1.0)?.abs()],
            "",
        );
        self.less(
            "7.5",
            "totals are lower with 1 m checkpoints than with 0.5 m",
            "",
            [usual.out_game, at(10.0, 0.5, "area")?.out_game],
            "",
        );
        self.less("7.6", "area is shorter at RiskVsTime 0 than at 30", "", [rash.length_m, wary.length_m], " m");
        self.less("7.6", "grid is shorter than area", "", [at(10.0, 1.0, "grid")?.length_m, usual.length_m], " m");
        Some(())
    }

    fn in_game(&mut self) -> Option<()> {
        let results = self.results;
        let (bolder, firing) = (results.swept(5.0, 1.0)?, results.condition(|it| it.returns_fire = true)?);
        let hit = |condition, planner| results.summary_of(condition, planner)?.in_game;
        let time_s = |condition, planner| Some(results.summary_of(condition, planner)?.mean_time_s.unwrap_or(f64::NAN));
        self.less(
            "7.9",
            "grid is hit less at RiskVsTime 10 than at 5",
            "0.422 against 0.46",
            [hit(0, "grid")?, hit(bolder, "grid")?],
            "",
        );
        self.less("7.9", "area takes less time than grid", "", [time_s(0, "area")?, time_s(0, "grid")?], " s");
        for (condition, who, hits, times) in [
            (firing, "shoots", "0.67 against 0.77", "34.8 against 38.1 s"),
            (0, "only runs", "0.64 against 0.76", "26.2 against 35.7 s"),
        ] {
            let claim = format!("one who {who} is hit less on area than on baseline");
            self.less("7.10", &claim, hits, [hit(condition, "area")?, hit(condition, "baseline")?], "");
            let claim = format!("one who {who} is quicker on baseline than on area");
            self.less("7.10", &claim, times, [time_s(condition, "baseline")?, time_s(condition, "area")?], " s");
        }
        let claim = "on baseline, one who only runs is hit less than one who shoots";
        self.less("7.10", claim, "0.76 against 0.77", [hit(0, "baseline")?, hit(firing, "baseline")?], "");
        for (planner, thesis) in [("area", 0.178), ("grid", 0.190)] {
            let error = |of: fn(&super::Row) -> f64| {
                mean(results.arm((0, planner)).filter_map(|row| Some((of(row) - Measure::InGame.of(row)?).abs())))
            };
            let (out_game, forecast) = (error(|row| row.out_game)?, error(|row| row.forecast)?);
            let claim = format!("out of game is within 0.2 of in game on {planner}, on average");
            self.add(
                "7.11",
                &claim,
                &format!("{thesis:.3}"),
                format!("{out_game:.3} (forecast: {forecast:.3})"),
                out_game < 0.2,
            );
        }
        Some(())
    }
}

/// `None` if there is no row to go by.
pub fn of(results: &TrialResults) -> Option<Vec<Finding>> {
    let mut list = List { results, findings: Vec::new() };
    list.weapons()?;
    list.tests("7.4", Measure::OutGame, 10.0, [0.0056, 0.00076, 0.00085])?;
    list.sweeps()?;
    list.tests("7.7", Measure::InGame, 5.0, [0.0024, 0.0013, 0.119])?;
    list.tests("7.8", Measure::InGame, 10.0, [0.006, 0.0001, 0.0036])?;
    list.in_game()?;
    Some(list.findings)
}
