//! One tactic, lent to a body that is driven from outside.

use std::sync::Arc;

use defilade_nav::agent::stance::Gait;
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Brief, Skill, Soldier};
use crate::ai::Knowledge;
use crate::ai::squad::{Directive, Formation};
use crate::ai::tactics::Kind;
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
    pub(crate) fn kind(self) -> Kind {
        match self {
            Self::Cover => Kind::Cover,
            Self::Scoot => Kind::Scoot,
            Self::Ambush => Kind::Ambush,
            Self::Flank => Kind::Flank,
            Self::Snipe => Kind::Snipe,
            Self::Defend => Kind::Defend,
            Self::Suppress => Kind::Suppress,
            Self::Search => Kind::Search,
            Self::Retreat => Kind::Retreat,
            Self::Assault => Kind::Assault,
            Self::Clear => Kind::Clear,
        }
    }
}

#[derive(Debug, Clone)]
pub struct Assignment {
    pub kind: Kind,
    pub at: Option<DVec3>,
    /// What it goes back to; `None` for a body whose own brain is no soldier.
    own: Option<Arc<Brief>>,
}

impl Assignment {
    pub(super) fn directive(&self, feet: DVec3) -> Directive {
        match (self.kind, self.at) {
            (Kind::Flank, Some(at)) => Directive::Flank(at),
            (Kind::Suppress, Some(at)) => Directive::BaseOfFire(at),
            (Kind::Clear, at) => Directive::Clear(at.unwrap_or(feet)),
            (Kind::Defend, _) => Directive::Hold,
            _ => Directive::Engage,
        }
    }

    /// In place of every built-in tactic's own. It dodges grenades, and otherwise waits where it is.
    pub(super) fn appeal(&self, kind: Kind, knowledge: &Knowledge) -> Option<(f64, &'static str)> {
        let has_cause = match kind {
            Kind::Defend => true,
            Kind::Clear => matches!(knowledge.directive, Directive::Clear(_)),
            _ => knowledge.quarry().is_some(),
        };
        (kind == self.kind && has_cause).then_some((0.75, "it is ordered to"))
    }
}

/// Gives a body a soldier's brain with this tactic alone.
pub fn assign(simulation: &mut Simulation, id: BodyId, name: TacticName, at: Option<DVec3>) -> Option<()> {
    let (stage, body) = (simulation.stage(), simulation.get::<Body>(id)?);
    let here = stage.snap(body.motion.feet).or_else(|| stage.snap(stage.floor_under(body.motion.feet)))?;
    let soldier = simulation.get::<Soldier>(id);
    let own =
        soldier.and_then(|it| it.brief().assignment.as_ref().map_or(Some(it.shared_brief()), |it| it.own.clone()));
    let brief = Arc::new(Brief {
        skill: own.as_ref().map_or(Skill::REGULAR, |own| own.skill),
        tactics: vec![name.kind(), Kind::Dodge],
        own_tactics: Vec::new(),
        gait: Gait::Run,
        squad: id.index(),
        formation: Formation::Wedge,
        home: (here, body.aim.yaw_rad),
        guard_m: None,
        duties: Vec::new(),
        enemy_homes: Vec::new(),
        foes: Vec::new(),
        assignment: Some(Assignment { kind: name.kind(), at: at.filter(|at| at.is_finite()), own }),
    });
    let soldier = soldier.map_or_else(|| Soldier::new(brief.clone()), |it| it.rebriefed(brief.clone()));
    let entity = simulation.entity(id)?;
    simulation.world.entity_mut(entity).insert(soldier);
    Some(())
}

/// Takes back what [`assign`] lent, if anything.
pub fn relieve(simulation: &mut Simulation, id: BodyId) -> Option<()> {
    let soldier = simulation.get::<Soldier>(id)?;
    let own = soldier.brief().assignment.as_ref()?.own.clone().map(|own| soldier.rebriefed(own));
    let entity = simulation.entity(id)?;
    let mut entity = simulation.world.entity_mut(entity);
    match own {
        Some(own) => entity.insert(own),
        None => entity.remove::<Soldier>(),
    };
    Some(())
}
