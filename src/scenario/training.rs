//! The keys of a member with the `soldier` or `militia` brain, or with a brain of the user's own.

use defilade_formats::Result;
use defilade_formats::document::Located;

use super::spec::{BriefingLevel, GroupSpec};
use crate::ai::squad::Formation;
use crate::ai::{Kind, Own, Repertoire, Skill};

const MILITIAS_TACTICS: [Kind; 6] =
    [Kind::Cover, Kind::Defend, Kind::Search, Kind::Retreat, Kind::Surrender, Kind::Dodge];

#[derive(Debug, Clone)]
pub struct Training {
    pub skill: Skill,
    pub tactics: Vec<Kind>,
    pub own_tactics: Vec<Own>,
    pub squad: String,
    pub formation: Formation,
    pub guard_m: Option<f64>,
    pub briefing: BriefingLevel,
}

#[derive(Clone, Copy)]
enum Named<'a> {
    All,
    BuiltIn(Kind),
    Own(&'a Own),
}

impl Training {
    fn learn(&mut self, names: &[Located<String>], repertoire: &Repertoire) -> Result<()> {
        let own = repertoire.tactics.iter().map(|own| (&*own.name, Named::Own(own)));
        let built_in = Kind::NAMED
            .map(|(_, kind)| kind)
            .into_iter()
            .chain(Kind::ALWAYS)
            .map(|kind| (kind.name(), Named::BuiltIn(kind)));
        let known: Vec<(&str, Named)> = own.chain(built_in).chain([("all", Named::All)]).collect();
        let named: Vec<Named> =
            names.iter().map(|name| name.origin.choice(&name.value, "tactic", &known)).collect::<Result<_>>()?;
        self.tactics = Kind::NAMED.map(|(_, kind)| kind).to_vec();
        self.tactics.retain(|&kind| {
            named.iter().any(|it| matches!(it, Named::All) || matches!(it, Named::BuiltIn(it) if *it == kind))
        });
        self.own_tactics
            .extend(named.into_iter().filter_map(|it| if let Named::Own(own) = it { Some(own.clone()) } else { None }));
        Ok(())
    }

    /// `brain` is one of the user's, which has no use for any tactic.
    pub fn read(keys: &GroupSpec, is_militia: bool, brain: Option<&Own>, repertoire: &Repertoire) -> Result<Self> {
        let (skill, tactics, formation) = match is_militia {
            true => (Skill::NOVICE, MILITIAS_TACTICS.to_vec(), Formation::Flock),
            false => (Skill::REGULAR, Kind::NAMED.map(|(_, kind)| kind).to_vec(), Formation::Wedge),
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
