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
    pub are_duties_in_order: bool,
    /// For each objective, where those whom it is to eliminate start, if it names any.
    pub targets: Vec<Vec<Place>>,
    /// Its team's name, by which a map's zones know it.
    pub team: String,
    /// When its team loses for want of time.
    pub deadline_tick: Option<u64>,
    /// Whether there are civilians about, and where captives are held if that is known.
    pub has_bystanders: bool,
    pub captives: Vec<Place>,
    pub enemy_homes: Vec<Place>,
    pub foes: Vec<Foe>,
    pub assignment: Option<super::assignment::Assignment>,
}

impl Brief {
    pub fn allows(&self, name: &str) -> bool {
        self.tactics.contains(&name)
    }

    /// One with none is the baseline of the studies: it takes the shortest route, and has no morale and no commander.
    pub fn has_tactics(&self) -> bool {
        !self.tactics.is_empty()
    }

    /// Whether its squad is free to go where a commander sends it.
    pub fn takes_tasks(&self) -> bool {
        let patrols = matches!(self.duties[..], [Duty::Patrol(_)]);
        self.guard_m.is_none() && self.assignment.is_none() && !patrols && self.has_tactics()
    }
}
