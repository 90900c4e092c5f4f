//! What a study runs: each planner under each condition, on every case.

use serde::{Deserialize, Serialize};

use crate::planning::{Planner, RiskSettings};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StudyKind {
    Routes,
    Thesis,
}

/// A built-in way to plan a row.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Method {
    BuiltIn(Planner),
    /// The thesis's shortest path: `area` at RiskVsTime 0.
    Baseline,
    /// `optimal`, held to the time that `grid` takes.
    Timed,
}

impl Method {
    pub const ALL: [(&str, Self); 8] = [
        ("shortest", Self::BuiltIn(Planner::Shortest)),
        ("baseline", Self::Baseline),
        ("area", Self::BuiltIn(Planner::Area)),
        ("grid", Self::BuiltIn(Planner::Grid)),
        ("optimal", Self::BuiltIn(Planner::Optimal)),
        ("quartz", Self::BuiltIn(Planner::Quartz)),
        ("flat", Self::BuiltIn(Planner::Flat)),
        ("optimal-timed", Self::Timed),
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|(known, _)| *known == name).map(|&(_, method)| method)
    }

    pub(super) fn planner(self) -> Planner {
        match self {
            Self::BuiltIn(planner) => planner,
            Self::Baseline => Planner::Area,
            Self::Timed => Planner::Optimal,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Condition {
    pub weapon: String,
    pub enemies: usize,
    pub risk: f64,
    pub checkpoint_m: f64,
    pub grid_m: f64,
    pub refinements: u32,
    pub returns_fire: bool,
    /// 0 where it is measured only out of game.
    pub runs: u64,
}

impl Condition {
    pub(super) fn settings(&self) -> RiskSettings {
        RiskSettings {
            risk_vs_time: self.risk,
            checkpoint_m: self.checkpoint_m,
            grid_m: self.grid_m,
            refinements: self.refinements,
        }
    }

    pub fn text(&self) -> String {
        let Self { weapon, enemies, risk, checkpoint_m, .. } = self;
        let checkpoints = if *checkpoint_m == 1.0 { String::new() } else { format!(", {checkpoint_m} m checkpoints") };
        let (noun, fire) =
            (if *enemies == 1 { "enemy" } else { "enemies" }, if self.returns_fire { ", returning fire" } else { "" });
        format!("{enemies} {noun} ({weapon}), RiskVsTime {risk}{checkpoints}{fire}")
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Design {
    pub study: StudyKind,
    pub cases: u64,
    pub seed: u64,
    /// Never empty. The first is the one that headline figures are given for.
    pub conditions: Vec<Condition>,
    pub planners: Vec<String>,
}

impl Design {
    pub(super) const THESIS_WEAPONS: [&str; 3] = ["rifle", "smg", "sniper"];
    pub(super) const THESIS_RISKS: [f64; 9] = [0.0, 1.0, 2.0, 5.0, 10.0, 15.0, 20.0, 25.0, 30.0];
    pub const THESIS_PLANNERS: [&str; 3] = ["baseline", "area", "grid"];

    /// The thesis's conditions around `usual`, which is one rifleman at RiskVsTime 10 with 1 m checkpoints.
    pub fn thesis_conditions(usual: &Condition) -> Vec<Condition> {
        let mut conditions = Vec::new();
        for enemies in [1, 2] {
            conditions.extend(Self::THESIS_WEAPONS.map(|weapon| Condition {
                weapon: weapon.into(),
                enemies,
                ..usual.clone()
            }));
        }
        for checkpoint_m in [1.0, 0.5] {
            for risk in
                Self::THESIS_RISKS.into_iter().filter(|&risk| (risk, checkpoint_m) != (usual.risk, usual.checkpoint_m))
            {
                let runs = if (risk, checkpoint_m) == (5.0, 1.0) { usual.runs } else { 0 };
                conditions.push(Condition { risk, checkpoint_m, runs, ..usual.clone() });
            }
        }
        conditions.push(Condition { returns_fire: true, ..usual.clone() });
        conditions
    }

    pub(super) fn max_enemies(&self) -> usize {
        self.conditions.iter().map(|condition| condition.enemies).max().unwrap_or(0)
    }
}
