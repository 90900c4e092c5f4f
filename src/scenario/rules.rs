//! Objectives and limits: what ends a match.

use std::sync::Arc;

use defilade_formats::document::{Located, is_same_name};
use defilade_formats::{Error, Result};
use defilade_nav::clock::ticks;
use defilade_nav::mesh::Place;

use super::items::PlacedItem;
use super::member::{self, Member};
use super::spec::{GroupSpec, ObjectiveKind, ObjectiveSpec, ScenarioSpec};
use crate::ai::Circle;
use crate::planning::Stage;
use crate::world::{BodyId, Goods, Team};

/// A bit of `Percepts::objectives_met` each.
const MAX_OBJECTIVES: usize = 32;
pub const DEFAULT_TIME_LIMIT_S: f64 = 600.0;
pub const MAX_TIME_LIMIT_S: f64 = 1e6;
/// Outcomes that are no team's name.
pub const NO_WINNER: [&str; 3] = ["timeout", "draw", "defeat"];

#[derive(Debug, Clone)]
pub enum Objective {
    /// `None` is every enemy, whenever it joined.
    Eliminate {
        targets: Option<Vec<BodyId>>,
    },
    Reach {
        circle: Circle,
        count: u32,
    },
    Hold {
        circle: Circle,
        ticks: u64,
    },
    Escort {
        charge: BodyId,
        circle: Circle,
    },
    Collect {
        name: Arc<str>,
        count: u32,
        sites: Vec<Place>,
        to: Option<Circle>,
    },
}

impl Objective {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Eliminate { .. } => "eliminate",
            Self::Reach { .. } => "reach",
            Self::Hold { .. } => "hold",
            Self::Escort { .. } => "escort",
            Self::Collect { .. } => "collect",
        }
    }

    pub fn circle(&self) -> Option<Circle> {
        match *self {
            Self::Eliminate { .. } => None,
            Self::Reach { circle, .. } | Self::Hold { circle, .. } | Self::Escort { circle, .. } => Some(circle),
            Self::Collect { to, .. } => to,
        }
    }
}

#[derive(Debug, Clone)]
pub struct Side {
    pub name: String,
    pub objectives: Vec<Objective>,
    /// One for each objective.
    pub stories: Vec<Story>,
    /// Each objective counts only once those before it are met.
    pub is_in_order: bool,
    pub vital: Vec<BodyId>,
}

/// What a player is told of an objective, and what follows from it.
#[derive(Debug, Clone)]
pub struct Story {
    pub title: String,
    pub hint: String,
    /// Those who arrive once it is met.
    pub brings: Vec<BodyId>,
    /// Those who arrive once it has been held for their `delay_s`.
    pub waves: Vec<BodyId>,
}

#[derive(Debug, Clone, Default)]
pub struct Rules {
    pub name: String,
    pub description: String,
    pub difficulty: Option<String>,
    pub teams: Vec<Side>,
    pub time_limit_ticks: u64,
    pub winner_on_time: Option<Team>,
    pub does_leader_win_on_time: bool,
    pub kill_limit: Option<u32>,
    /// The members that have a `delay_s`.
    pub delayed: Vec<BodyId>,
}

struct Resolver<'a> {
    teams: &'a [Located<GroupSpec>],
    members: &'a [Member],
    items: &'a [PlacedItem],
    stage: &'a Stage,
}

impl Rules {
    /// Whether a member is absent at the start.
    pub fn arrives_later(&self, id: BodyId) -> bool {
        self.delayed.contains(&id) || self.is_brought(id)
    }

    /// Whether a member is absent until an objective brings it.
    pub fn is_brought(&self, id: BodyId) -> bool {
        self.teams
            .iter()
            .flat_map(|side| &side.stories)
            .any(|story| story.brings.contains(&id) || story.waves.contains(&id))
    }

    pub fn read(
        name: String,
        spec: &ScenarioSpec,
        members: &[Member],
        items: &[PlacedItem],
        stage: &Stage,
    ) -> Result<Self> {
        let resolver = Resolver { teams: spec.teams.entries(), members, items, stage };
        let mut rules = Self { name, time_limit_ticks: ticks(DEFAULT_TIME_LIMIT_S), ..Self::default() };
        rules.delayed = resolver.bodies(|member| member.body_spec.delay_s > 0.0);
        rules.description = spec.description.or_default();
        rules.difficulty = spec.difficulty.name()?;
        for (own, Located { value: team, origin }) in (0..).map(Team).zip(resolver.teams) {
            if NO_WINNER.iter().any(|word| is_same_name(word, &origin.key)) {
                return Err(origin
                    .error("cannot be a team's name, since it is an outcome")
                    .with_remedy("rename the team"));
            }
            let specs = team.objectives.items();
            if let Some(extra) = specs.get(MAX_OBJECTIVES) {
                return Err(extra.error(format!("has more than the limit of {MAX_OBJECTIVES}")));
            }
            let objectives: Vec<_> = specs.iter().map(|spec| resolver.objective(spec, own)).collect::<Result<_>>()?;
            let stories = specs.iter().zip(&objectives).map(|(spec, objective)| resolver.story(&spec.value, objective));
            rules.teams.push(Side {
                name: origin.name(&origin.key)?,
                stories: stories.collect::<Result<_>>()?,
                objectives,
                is_in_order: team.in_order.or_default(),
                vital: resolver.bodies(|member| member.body_spec.team == own && member.is_vital),
            });
        }
        if let Some(limits) = spec.limits.get() {
            let teams: Vec<(&str, Team)> =
                rules.teams.iter().map(|side| side.name.as_str()).zip((0..).map(Team)).collect();
            rules.winner_on_time = limits.winner_on_time.choice("team", &teams)?;
            rules.time_limit_ticks =
                ticks(limits.time_s.within(0.1..=MAX_TIME_LIMIT_S)?.unwrap_or(DEFAULT_TIME_LIMIT_S));
            rules.does_leader_win_on_time = limits.leader_wins_on_time.or_default();
            rules.kill_limit = limits.kills.within(1..=1_000_000)?;
        }
        Ok(rules)
    }
}

/// Refuses a key that this kind of objective has no use for.
fn check_used(spec: &ObjectiveSpec, kind: ObjectiveKind) -> Result<()> {
    use ObjectiveKind::{Collect, Eliminate, Escort, Hold, Reach};
    let users: [(_, &[ObjectiveKind]); 6] = [
        (spec.target.given(), &[Eliminate]),
        (spec.at.given().or(spec.radius_m.given()), &[Reach, Hold, Escort, Collect]),
        (spec.count.given(), &[Reach, Collect]),
        (spec.time_s.given().or(spec.waves.given()), &[Hold]),
        (spec.member.given(), &[Escort]),
        (spec.item.given(), &[Collect]),
    ];
    match users.into_iter().find_map(|(key, kinds)| key.filter(|_| !kinds.contains(&kind))) {
        Some(key) => Err(key.error("has no effect in this kind of objective").with_remedy("leave it out")),
        None => Ok(()),
    }
}

impl Resolver<'_> {
    fn bodies(&self, is_wanted: impl Fn(&Member) -> bool) -> Vec<BodyId> {
        (0..).map(BodyId).zip(self.members).filter(|(_, member)| is_wanted(member)).map(|(id, _)| id).collect()
    }

    fn circle(&self, spec: &ObjectiveSpec) -> Result<Circle> {
        Ok(Circle {
            centre: self.stage.read_place(&spec.at)?,
            radius_m: spec.radius_m.within(0.5..=1000.0)?.unwrap_or(3.0),
        })
    }

    fn story(&self, spec: &ObjectiveSpec, objective: &Objective) -> Result<Story> {
        let usual = match objective {
            Objective::Eliminate { targets: None } => "Eliminate the enemy".to_owned(),
            Objective::Eliminate { .. } => "Eliminate the target".to_owned(),
            Objective::Reach { .. } => "Reach the marked place".to_owned(),
            Objective::Hold { .. } => "Hold the marked place".to_owned(),
            Objective::Escort { charge, .. } => format!("Escort {}", self.members[charge.index()].body_spec.name),
            Objective::Collect { name, .. } => format!("Collect the {name}"),
        };
        Ok(Story {
            title: spec.title.name()?.unwrap_or(usual),
            hint: spec.hint.or_default(),
            brings: self.targets(spec.brings.items())?,
            waves: self.targets(spec.waves.items())?,
        })
    }

    /// The bodies of the teams, squads and members that are named.
    fn targets(&self, names: &[Located<String>]) -> Result<Vec<BodyId>> {
        let mut targets = Vec::new();
        for Located { value: name, origin } in names {
            let team = self.teams.iter().position(|team| is_same_name(&team.origin.key, name));
            let named = self.bodies(|member| Some(member.body_spec.team.0.into()) == team || member.is_called(name));
            if named.is_empty() {
                let known = self
                    .teams
                    .iter()
                    .map(|team| team.origin.key.as_str())
                    .chain(self.members.iter().map(|member| &*member.body_spec.name));
                return Err(Error::unknown(&origin.place, "team or member", name, known));
            }
            targets.extend(named);
        }
        Ok(targets)
    }

    fn objective(&self, Located { value: spec, origin }: &Located<ObjectiveSpec>, team: Team) -> Result<Objective> {
        let kind = *spec.kind.require()?;
        check_used(spec, kind)?;
        Ok(match kind {
            ObjectiveKind::Eliminate => {
                let targets = spec.target.read(|names, _| self.targets(names))?;
                if targets.clone().unwrap_or_else(|| self.bodies(|member| member.body_spec.team != team)).is_empty() {
                    return Err(
                        Error::new(&origin.place, "there is nobody to eliminate").with_remedy("add another team")
                    );
                }
                Objective::Eliminate { targets }
            }
            ObjectiveKind::Reach => {
                let size = self.bodies(|member| member.body_spec.team == team).len() as u32;
                Objective::Reach { circle: self.circle(spec)?, count: spec.count.within(1..=size)?.unwrap_or(1) }
            }
            ObjectiveKind::Hold => {
                Objective::Hold { circle: self.circle(spec)?, ticks: ticks(spec.time_s.require_within(0.1..=1e6)?) }
            }
            ObjectiveKind::Escort => Objective::Escort {
                charge: member::find(self.members, spec.member.require()?, spec.member.place())?,
                circle: self.circle(spec)?,
            },
            ObjectiveKind::Collect => self.collect(spec)?,
        })
    }

    fn collect(&self, spec: &ObjectiveSpec) -> Result<Objective> {
        let trophies = || {
            self.items
                .iter()
                .filter_map(|item| if let Goods::Trophy(name) = &item.goods { Some((name, item)) } else { None })
        };
        let names: std::collections::BTreeSet<&str> = trophies().map(|(name, _)| &**name).collect();
        let choices: Vec<_> = names.into_iter().map(|name| (name, name)).collect();
        let name = spec.item.origin.choice(spec.item.require()?, "objective item", &choices)?;
        let placed: Vec<&PlacedItem> =
            trophies().filter(|(known, _)| &***known == name).map(|(_, item)| item).collect();
        let most = if placed.iter().any(|item| item.respawn_s.is_some()) { 1_000_000 } else { placed.len() as u32 };
        Ok(Objective::Collect {
            name: name.into(),
            count: spec.count.within(1..=most)?.unwrap_or(placed.len() as u32),
            sites: placed.iter().map(|item| item.place).collect(),
            to: spec.at.read(|_, _| self.circle(spec))?,
        })
    }
}
