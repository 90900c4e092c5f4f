//! The keys of a member with the `soldier` or `militia` brain, or with a brain of the user's own.

use defilade_formats::Result;
use defilade_formats::document::Node;

use super::member::Keys;
use crate::ai::squad::Formation;
use crate::ai::{Kind, Own, Repertoire, Skill};

pub const KEYS: [&str; 6] = ["skill", "tactics", "squad", "formation", "guard_m", "briefing"];
const MILITIAS_TACTICS: [Kind; 6] =
    [Kind::Cover, Kind::Defend, Kind::Search, Kind::Retreat, Kind::Surrender, Kind::Dodge];

/// What a soldier is told of the enemy before a match.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub enum Told {
    Nothing,
    /// Roughly where each group starts, as the baseline is.
    Starts,
    /// Where each one stands and faces, and the route that it is to take.
    Everything,
}

#[derive(Debug, Clone)]
pub struct Training {
    pub skill: Skill,
    pub tactics: Vec<Kind>,
    pub own_tactics: Vec<Own>,
    pub squad: String,
    pub formation: Formation,
    pub guard_m: Option<f64>,
    pub told: Told,
}

#[derive(Clone, Copy)]
enum Named<'a> {
    All,
    BuiltIn(Kind),
    Own(&'a Own),
}

impl Training {
    fn learn(&mut self, names: &Node, repertoire: &Repertoire) -> Result<()> {
        let own = repertoire.tactics.iter().map(|own| (&*own.name, Named::Own(own)));
        let built_in = Kind::NAMED
            .map(|(_, kind)| kind)
            .into_iter()
            .chain(Kind::ALWAYS)
            .map(|kind| (kind.name(), Named::BuiltIn(kind)));
        let known: Vec<(&str, Named)> = own.chain(built_in).chain([("all", Named::All)]).collect();
        let named: Vec<Named> =
            names.items().iter().map(|name| name.choice("tactic", &known)).collect::<Result<_>>()?;
        self.tactics = Kind::NAMED.map(|(_, kind)| kind).to_vec();
        self.tactics.retain(|&kind| {
            named.iter().any(|it| matches!(it, Named::All) || matches!(it, Named::BuiltIn(it) if *it == kind))
        });
        self.own_tactics
            .extend(named.into_iter().filter_map(|it| if let Named::Own(own) = it { Some(own.clone()) } else { None }));
        Ok(())
    }

    /// `brain` is one of the user's, which has no use for any tactic.
    pub fn read(keys: &Keys, is_militia: bool, brain: Option<&Own>, repertoire: &Repertoire) -> Result<Self> {
        const TOLD: [(&str, Told); 3] =
            [("nothing", Told::Nothing), ("starts", Told::Starts), ("everything", Told::Everything)];
        let (skill, tactics, formation) = match is_militia {
            true => (Skill::NOVICE, MILITIAS_TACTICS.to_vec(), Formation::Flock),
            false => (Skill::REGULAR, Kind::NAMED.map(|(_, kind)| kind).to_vec(), Formation::Wedge),
        };
        let mut training = Self {
            skill: keys.read("skill", |node| node.choice("skill", &Skill::ALL))?.unwrap_or(skill),
            tactics: if brain.is_some() { Vec::new() } else { tactics },
            own_tactics: brain.into_iter().cloned().collect(),
            squad: keys.read("squad", Node::name)?.unwrap_or_default(),
            formation: keys.read("formation", |node| node.choice("formation", &Formation::ALL))?.unwrap_or(formation),
            guard_m: keys.read("guard_m", |node| node.number(0.5..=1000.0))?,
            told: keys.read("briefing", |node| node.choice("briefing", &TOLD))?.unwrap_or(Told::Starts),
        };
        keys.read("tactics", |names| if brain.is_none() { training.learn(names, repertoire) } else { Ok(()) })?;
        Ok(training)
    }
}
