//! One tactic, lent to a body that is driven from outside.

use std::sync::Arc;

use defilade_nav::agent::stance::Gait;
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Brief, Soldier};
use crate::ai::squad::{Directive, Formation};
use crate::ai::{EnemyMemory, Knowledge, Skill, reset_controls};
use crate::world::{Body, BodyId, Simulation};

/// A tactic that can be ordered; `docs/tactics.md` says what each does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "the manual's table describes them")]
pub enum TacticName {
    Cover,
    Scoot,
    Ambush,
    Flank,
    Snipe,
    Defend,
    Suppress,
    Search,
    Retreat,
    Assault,
    Clear,
}

impl TacticName {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Cover => "cover",
            Self::Scoot => "scoot",
            Self::Ambush => "ambush",
            Self::Flank => "flank",
            Self::Snipe => "snipe",
            Self::Defend => "defend",
            Self::Suppress => "suppress",
            Self::Search => "search",
            Self::Retreat => "retreat",
            Self::Assault => "assault",
            Self::Clear => "clear",
        }
    }
}

#[derive(Debug, Clone)]
pub struct Assignment {
    pub tactic: TacticName,
    pub at: Option<DVec3>,
    /// What it goes back to; `None` for a body whose own brain is no soldier.
    own: Option<Arc<Brief>>,
}

impl Assignment {
    pub(super) fn directive(&self, feet: DVec3) -> Directive {
        match (self.tactic, self.at) {
            (TacticName::Flank, Some(at)) => Directive::Flank(at),
            (TacticName::Suppress, Some(at)) => Directive::BaseOfFire(at),
            (TacticName::Clear, at) => Directive::Clear(at.unwrap_or(feet)),
            (TacticName::Defend, _) => Directive::Hold,
            _ => Directive::Engage,
        }
    }

    /// What takes the place of a tactic's own appeal. The body still dodges grenades, and otherwise waits where it is.
    pub(super) fn appeal(&self, name: &str, knowledge: &Knowledge) -> Option<f64> {
        let has_cause = || match self.tactic {
            TacticName::Defend => true,
            TacticName::Clear => matches!(knowledge.directive, Directive::Clear(_)),
            _ => knowledge.quarry().is_some(),
        };
        match name {
            "dodge" | "march" => None,
            _ if name == self.tactic.name() && has_cause() => Some(knowledge.because(0.75, "it is ordered to")),
            _ => Some(0.0),
        }
    }
}

/// Gives a body a soldier's brain with this tactic alone. It keeps what it knows of the enemy.
pub fn assign(simulation: &mut Simulation, id: BodyId, name: TacticName, at: Option<DVec3>) -> Option<()> {
    let (stage, body) = (simulation.stage(), simulation.get::<Body>(id)?);
    let here = stage.snap(body.motion.feet).or_else(|| stage.snap(stage.floor_under(body.motion.feet)))?;
    let soldier = simulation.get::<Soldier>(id);
    let own =
        soldier.and_then(|it| it.brief().assignment.as_ref().map_or(Some(it.shared_brief()), |it| it.own.clone()));
    let brief = Arc::new(Brief {
        skill: own.as_ref().map_or(Skill::REGULAR, |own| own.skill),
        tactics: vec![name.name(), "dodge"],
        own_tactics: Vec::new(),
        gait: Gait::Run,
        squad: id.index(),
        formation: Formation::Wedge,
        home: (here, body.aim.yaw_rad),
        guard_m: None,
        duties: Vec::new(),
        are_duties_in_order: false,
        targets: Vec::new(),
        team: own.as_ref().map(|own| own.team.clone()).unwrap_or_default(),
        deadline_tick: None,
        has_bystanders: true,
        captives: Vec::new(),
        enemy_homes: Vec::new(),
        foes: Vec::new(),
        assignment: Some(Assignment { tactic: name, at: at.filter(|at| at.is_finite()), own }),
    });
    let entity = simulation.entity(id)?;
    simulation.world.entity_mut(entity).insert(Soldier::new(brief));
    reset_controls(simulation, id);
    Some(())
}

/// Takes back what [`assign`] lent, if anything.
pub fn relieve(simulation: &mut Simulation, id: BodyId) -> Option<()> {
    let soldier = simulation.get::<Soldier>(id)?;
    let own = soldier.brief().assignment.as_ref()?.own.clone().map(Soldier::new);
    let entity = simulation.entity(id)?;
    let mut entity = simulation.world.entity_mut(entity);
    match own {
        Some(own) => entity.insert(own),
        None => entity.remove::<(Soldier, EnemyMemory)>(),
    };
    Some(())
}
