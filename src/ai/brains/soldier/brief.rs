//! What a soldier is, and is told, before a match.

use defilade_nav::agent::stance::Gait;
use defilade_nav::mesh::Place;

use super::Own;
use crate::ai::squad::Formation;
use crate::ai::tactics::Kind;
use crate::ai::{Duty, Foe};

/// Skill changes how soon a soldier notices and how well it aims, and nothing else.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Skill {
    /// The factor on the time to notice.
    pub reaction: f64,
    /// Added to every shot's spread.
    pub tremor_rad: f64,
    /// The factor on the error in following a moving target.
    pub tracking: f64,
}

impl Skill {
    pub const NOVICE: Self = Self { reaction: 1.5, tremor_rad: 0.012, tracking: 1.5 };
    /// As the other brains are.
    pub const REGULAR: Self = Self { reaction: 1.0, tremor_rad: 0.0, tracking: 1.0 };
    pub const VETERAN: Self = Self { reaction: 0.7, tremor_rad: 0.0, tracking: 0.5 };
    pub const ALL: [(&str, Self); 3] =
        [("novice", Self::NOVICE), ("regular", Self::REGULAR), ("veteran", Self::VETERAN)];
}

#[derive(Debug, Clone)]
pub struct Brief {
    pub skill: Skill,
    pub tactics: Vec<Kind>,
    pub own_tactics: Vec<Own>,
    pub gait: Gait,
    /// The id of its squad's first member.
    pub squad: usize,
    pub formation: Formation,
    /// Where it starts, and the way that it faces there.
    pub home: (Place, f64),
    /// It keeps within this of where it starts.
    pub guard_m: Option<f64>,
    /// One for each of the team's objectives.
    pub duties: Vec<Duty>,
    pub enemy_homes: Vec<Place>,
    pub foes: Vec<Foe>,
    pub assignment: Option<super::assignment::Assignment>,
}

impl Brief {
    pub fn allows(&self, kind: Kind) -> bool {
        self.tactics.contains(&kind)
    }
}
