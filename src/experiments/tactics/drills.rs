//! The forces and places of each tactic's trial.

use defilade_formats::document::{Points, to_centimetre};
use defilade_formats::{Error, Result};
use defilade_nav::mesh::{Place, Sampler};
use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::planning::Stage;
use crate::scenario::Placement;
use crate::scenario::spec::{BriefingLevel, GroupSpec, ObjectiveKind, ScenarioSpec};

pub const LIMIT_S: f64 = 120.0;
/// Of the shortest routes between the places of a case.
const APART_M: std::ops::RangeInclusive<f64> = 25.0..=90.0;
const MAX_DRAWS: usize = 2000;

/// A tactic that the tactics study sets against a straight attack.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Drill {
    /// Step out of cover to fire, and reload hidden
    Cover,
    /// Go round to the side or rear while a friend pins the enemy
    Flank,
    /// Fire one volley from each place, then move
    Scoot,
    /// Wait unseen beside the enemy's route
    Ambush,
}

/// What the attackers are told, in both arms.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Briefing {
    /// Roughly where the enemy starts, as in a scenario by default
    #[default]
    Starts,
    /// Each enemy's exact place, facing and route
    Everything,
}

impl Briefing {
    /// That of a stored study that names none.
    pub(super) fn of_version_1() -> Self {
        Self::Everything
    }

    pub(super) fn name(self) -> &'static str {
        ["starts", "everything"][self as usize]
    }

    pub(super) fn text(self) -> &'static str {
        match self {
            Self::Starts => "attackers are told roughly where the enemy starts",
            Self::Everything => "attackers are told each enemy's exact place, facing and route",
        }
    }
}

/// Which tactics the attackers have in one run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Arm {
    /// The one under test.
    #[default]
    Tactic,
    /// None.
    Baseline,
    /// Only `cover`, from which the others' posts come.
    Cover,
}

pub struct Setting {
    pub start: Place,
    pub enemy: Place,
    pub goal: Option<Place>,
}

impl Setting {
    /// The sides start out of each other's sight. Nothing is asked of the cover, or of the ways round.
    pub fn draw(drill: Drill, stage: &Stage, ground: &Sampler, rng: &mut impl Rng) -> Result<Self> {
        let is_apart =
            |from, to| stage.nav.shortest_route(from, to).is_some_and(|route| APART_M.contains(&route.length_m()));
        for _ in 0..MAX_DRAWS {
            let Placement { start, goal, enemies } = Placement::draw(stage, ground, 1, rng)?;
            let (enemy, goal) = (enemies[0], Some(goal).filter(|_| drill == Drill::Ambush));
            if start.feet.distance(enemy.feet) < *APART_M.end()
                && !stage.has_line_of_sight(stage.eye_at(start.feet), stage.eye_at(enemy.feet))
                && is_apart(start, enemy)
                && goal.is_none_or(|goal| is_apart(enemy, goal))
            {
                return Ok(Self { start, enemy, goal });
            }
        }
        let cause =
            format!("the connected ground has no two places {} m apart and out of each other's sight", APART_M.start());
        Err(Error::new(&stage.level.name, cause).with_remedy("use a larger map, or one with walls"))
    }
}

impl Drill {
    pub(super) const ALL: [Self; 4] = [Self::Cover, Self::Flank, Self::Scoot, Self::Ambush];

    pub(super) fn name(self) -> &'static str {
        ["cover", "flank", "scoot", "ambush"][self as usize]
    }

    pub(super) fn forces(self) -> &'static str {
        match self {
            Self::Cover | Self::Scoot => "One attacks a guard",
            Self::Flank => "Two attack two guards",
            Self::Ambush => "One attacks a soldier who walks to and fro",
        }
    }

    pub(super) fn scenario(
        self,
        Setting { start, enemy, goal }: &Setting,
        design: &super::Design,
        arm: Arm,
    ) -> ScenarioSpec {
        let [start, enemy] = [start, enemy].map(|place| to_centimetre(place.feet));
        let count = if self == Self::Flank { 2 } else { 1 };
        let (tactics, suffix): (&[&str], _) = match (arm, self) {
            (Arm::Baseline, _) => (&[], "-baseline"),
            (Arm::Cover, _) => (&["cover"], "-cover"),
            (Arm::Tactic, Self::Cover) => (&["cover"], ""),
            (Arm::Tactic, Self::Flank) => (&["cover", "flank", "suppress"], ""),
            (Arm::Tactic, _) => (&["cover", self.name()], ""),
        };
        let force = GroupSpec {
            brain: "soldier".into(),
            count: count.into(),
            weapons: [design.weapon.as_str()].into_iter().collect(),
            armour: 40.0.into(),
            ..GroupSpec::default()
        };
        let briefing = match design.briefing {
            Briefing::Starts => BriefingLevel::Starts,
            Briefing::Everything => BriefingLevel::Everything,
        };
        let attackers = GroupSpec {
            tactics: tactics.iter().copied().collect(),
            briefing: briefing.into(),
            spawn: start.into(),
            objectives: [ObjectiveKind::Eliminate].into_iter().collect(),
            ..force.clone()
        };
        let mut target = GroupSpec { spawn: enemy.into(), ..force };
        match goal {
            Some(goal) => target.route = Points::from_iter([to_centimetre(goal.feet), enemy]).into(),
            None => target.guard_m = 8.0.into(),
        }
        let spec = ScenarioSpec::of_teams([("attackers", attackers), ("target", target)]).with_time_limit(LIMIT_S);
        ScenarioSpec { name: format!("{}{suffix}", self.name()).into(), ..spec }
    }
}
