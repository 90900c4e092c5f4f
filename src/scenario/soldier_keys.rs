//! The keys of a member with the `soldier` or `militia` brain, or with a brain of the user's own.

use defilade_formats::Result;
use defilade_formats::document::Located;

use super::spec::{BriefingLevel, GroupSpec};
use crate::ai::squad::Formation;
use crate::ai::{NamedTactic, Repertoire, Skill, tactics};

#[derive(Debug, Clone)]
pub struct Training {
    pub skill: Skill,
    pub tactics: Vec<&'static str>,
    pub own_tactics: Vec<NamedTactic>,
    pub squad: String,
    pub formation: Formation,
    pub guard_m: Option<f64>,
    pub briefing: BriefingLevel,
}

#[derive(Clone, Copy)]
enum Named<'a> {
    All,
    BuiltIn(&'static str),
    Own(&'a NamedTactic),
}

impl Training {
    fn learn(&mut self, names: &[Located<String>], repertoire: &Repertoire) -> Result<()> {
        let own = repertoire.tactics.iter().map(|own| (&*own.name, Named::Own(own)));
        let built_in =
            tactics::optional_names().chain(tactics::fallback_names()).map(|name| (name, Named::BuiltIn(name)));
        let known: Vec<(&str, Named)> = own.chain(built_in).chain([("all", Named::All)]).collect();
        let named: Vec<Named> =
            names.iter().map(|name| name.origin.choice(&name.value, "tactic", &known)).collect::<Result<_>>()?;
        self.tactics = tactics::optional_names().collect();
        self.tactics.retain(|&name| {
            named.iter().any(|it| matches!(it, Named::All) || matches!(it, Named::BuiltIn(it) if *it == name))
        });
        self.own_tactics
            .extend(named.into_iter().filter_map(|it| if let Named::Own(own) = it { Some(own.clone()) } else { None }));
        Ok(())
    }

    /// `brain` is one of the user's, which has no use for any tactic.
    pub fn read(
        keys: &GroupSpec,
        is_militia: bool,
        brain: Option<&NamedTactic>,
        repertoire: &Repertoire,
    ) -> Result<Self> {
        let (skill, tactics, formation) = match is_militia {
            true => (Skill::NOVICE, tactics::militia_names().collect(), Formation::Flock),
            false => (Skill::REGULAR, tactics::optional_names().collect(), Formation::Wedge),
        };
        let mut training = Self {
            skill: keys.skill.choice("skill", &Skill::ALL)?.unwrap_or(skill),
            tactics: if brain.is_some() { Vec::new() } else { tactics },
            own_tactics: brain.into_iter().cloned().collect(),
            squad: keys.squad.name()?.unwrap_or_default(),
            formation: keys.formation.value.unwrap_or(formation),
            guard_m: keys.guard_m.within(0.5..=1000.0)?,
            briefing: keys.briefing.value.unwrap_or(BriefingLevel::Starts),
        };
        if let Some(names) = keys.tactics.get().filter(|_| brain.is_none()) {
            training.learn(names, repertoire)?;
        }
        Ok(training)
    }
}
