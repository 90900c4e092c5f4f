//! What a soldier is, and is told, before a match.

use defilade_nav::agent::stance::Gait;
use defilade_nav::mesh::Place;

use crate::ai::squad::Formation;
use crate::ai::{Duty, Foe, NamedTactic, Skill};

#[derive(Debug, Clone)]
pub struct Brief {
    pub skill: Skill,
    /// The names of its built-in tactics, besides the fallbacks.
    pub tactics: Vec<&'static str>,
    pub own_tactics: Vec<NamedTactic>,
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
    pub fn allows(&self, name: &str) -> bool {
        self.tactics.contains(&name)
    }
}
