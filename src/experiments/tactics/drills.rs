//! The forces and places of each tactic's trial.

use defilade_formats::document::point_text;
use defilade_formats::{Error, Result};
use defilade_nav::mesh::{Place, Sampler};
use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::planning::Stage;
use crate::scenario::Placement;

pub const LIMIT_S: f64 = 120.0;
/// Of the shortest routes between the places of a case.
const APART_M: std::ops::RangeInclusive<f64> = 25.0..=90.0;
const MOST_DRAWS: usize = 2000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Drill {
    Cover,
    Flank,
    Scoot,
    Ambush,
}

/// What the attackers are told, in both arms.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Briefing {
    /// Roughly where the enemy starts, as in a scenario by default
    Starts,
    /// Each enemy's exact place, facing and route
    #[default]
    Everything,
}

impl Briefing {
    pub fn name(self) -> &'static str {
        ["starts", "everything"][self as usize]
    }

    pub fn text(self) -> &'static str {
        match self {
            Self::Starts => "attackers are told roughly where the enemy starts",
            Self::Everything => "attackers are told each enemy's exact place, facing and route",
        }
    }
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
        for _ in 0..MOST_DRAWS {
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
    pub const ALL: [Self; 4] = [Self::Cover, Self::Flank, Self::Scoot, Self::Ambush];

    pub fn name(self) -> &'static str {
        ["cover", "flank", "scoot", "ambush"][self as usize]
    }

    pub fn forces(self) -> &'static str {
        match self {
            Self::Cover | Self::Scoot => "One attacks a guard",
            Self::Flank => "Two attack two guards",
            Self::Ambush => "One attacks a soldier who walks to and fro",
        }
    }

    pub fn scenario(
        self,
        Setting { start, enemy, goal }: &Setting,
        design: &super::Design,
        is_baseline: bool,
    ) -> String {
        let (weapon, briefing) = (design.weapon.as_str(), design.briefing.name());
        let (name, [start, enemy]) = (self.name(), [start, enemy].map(|place| point_text(place.feet)));
        let (count, tactics) = match self {
            Self::Flank => (2, "'flank', 'suppress'".to_owned()),
            _ => (1, format!("'{name}'")),
        };
        let (tactics, arm) = if is_baseline { ("", "-baseline") } else { (&*tactics, "") };
        let duty =
            goal.map_or("guard_m = 8".to_owned(), |goal| format!("route = [[{}], [{enemy}]]", point_text(goal.feet)));
        let kit = format!("brain = 'soldier'\nweapons = [{}]\narmour = 40", toml::Value::from(weapon));
        format!(
            "name = '{name}{arm}'\n[limits]\ntime_s = {LIMIT_S}\n\
             [teams.attackers]\n{kit}\ncount = {count}\ntactics = [{tactics}]\nbriefing = '{briefing}'\nspawn = [{start}]\n\
             objectives = [{{ kind = 'eliminate' }}]\n\
             [teams.target]\n{kit}\ncount = {count}\nspawn = [{enemy}]\n{duty}\n"
        )
    }
}
