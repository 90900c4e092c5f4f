//! Objectives and limits: what ends a match.

use std::sync::Arc;

use defilade_formats::document::{Node, is_same_name};
use defilade_formats::{Error, Result};
use defilade_nav::clock::ticks;
use defilade_nav::mesh::Place;
use glam::DVec3;

use super::load::{PlacedItem, read_place};
use super::member::{self, Member};
use crate::planning::Stage;
use crate::world::{BodyId, Goods, Team};

/// A bit of `Percepts::objectives_met` each.
const MOST_OBJECTIVES: usize = 32;
pub const DEFAULT_TIME_LIMIT_S: f64 = 600.0;
pub const MAX_TIME_LIMIT_S: f64 = 1e6;
/// Outcomes that are no team's name.
pub const NO_WINNER: [&str; 3] = ["timeout", "draw", "defeat"];

#[derive(Debug, Clone, Copy)]
pub struct Spot {
    pub centre: Place,
    pub radius_m: f64,
}

impl Spot {
    /// The storeys above and below are not in it.
    pub fn holds(&self, feet: DVec3) -> bool {
        let offset = feet - self.centre.feet;
        offset.truncate().length() <= self.radius_m && offset.z.abs() <= 2.0
    }
}

#[derive(Debug, Clone)]
pub enum Objective {
    /// `None` is every enemy, whenever it joined.
    Eliminate {
        targets: Option<Vec<BodyId>>,
    },
    Reach {
        spot: Spot,
        count: u32,
    },
    Hold {
        spot: Spot,
        ticks: u64,
    },
    Escort {
        charge: BodyId,
        spot: Spot,
    },
    Collect {
        name: Arc<str>,
        count: u32,
        sites: Vec<Place>,
        to: Option<Spot>,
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

    pub fn spot(&self) -> Option<Spot> {
        match *self {
            Self::Eliminate { .. } => None,
            Self::Reach { spot, .. } | Self::Hold { spot, .. } | Self::Escort { spot, .. } => Some(spot),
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
}

#[derive(Debug, Clone, Default)]
pub struct Rules {
    pub name: String,
    pub description: String,
    pub difficulty: Option<String>,
    pub teams: Vec<Side>,
    pub time_limit_ticks: u64,
    pub winner_on_time: Option<Team>,
    pub kill_limit: Option<u32>,
}

struct Cast<'a> {
    teams: &'a [Node],
    members: &'a [Member],
    items: &'a [PlacedItem],
    stage: &'a Stage,
}

impl Rules {
    /// Whether a member is absent until an objective brings it.
    pub fn arrives_later(&self, id: BodyId) -> bool {
        self.teams.iter().flat_map(|side| &side.stories).any(|story| story.brings.contains(&id))
    }

    pub fn read(
        name: String,
        document: &Node,
        members: &[Member],
        items: &[PlacedItem],
        stage: &Stage,
    ) -> Result<Self> {
        let cast = Cast { teams: document.require("teams")?.entries()?, members, items, stage };
        let mut rules = Self { name, time_limit_ticks: ticks(DEFAULT_TIME_LIMIT_S), ..Self::default() };
        rules.description = document.optional("description", Node::text)?.unwrap_or_default();
        rules.difficulty = document.optional("difficulty", Node::name)?;
        for (index, team) in cast.teams.iter().enumerate() {
            if NO_WINNER.iter().any(|word| is_same_name(word, &team.key)) {
                return Err(team
                    .error("cannot be a team's name, since it is an outcome")
                    .with_remedy("rename the team"));
            }
            if let Some(extra) = team.items_of("objectives").get(MOST_OBJECTIVES) {
                return Err(extra.error(format!("has more than the limit of {MOST_OBJECTIVES}")));
            }
            let (nodes, own) = (team.items_of("objectives"), Team(index as u8));
            let objectives: Vec<_> = nodes.iter().map(|node| cast.objective(node, own)).collect::<Result<_>>()?;
            rules.teams.push(Side {
                name: team.key_as_name()?,
                stories: nodes.iter().zip(&objectives).map(|(node, it)| cast.story(node, it)).collect::<Result<_>>()?,
                objectives,
                is_in_order: team.flag_or("in_order", false)?,
                vital: cast.bodies(|member| member.recruit.team == own && member.is_vital),
            });
        }
        if let Some(limits) = document.get("limits") {
            limits.allow(&["time_s", "winner_on_time", "kills"])?;
            let teams: Vec<(&str, Team)> =
                rules.teams.iter().map(|side| side.name.as_str()).zip((0..).map(Team)).collect();
            rules.winner_on_time = limits.optional("winner_on_time", |node| node.choice("team", &teams))?;
            rules.time_limit_ticks = ticks(limits.number_or("time_s", 0.1..=MAX_TIME_LIMIT_S, DEFAULT_TIME_LIMIT_S)?);
            rules.kill_limit = limits.optional("kills", |node| node.whole(1..=1_000_000))?;
        }
        Ok(rules)
    }
}

/// Checks that an objective has no keys but its kind's and those that all may have.
fn allowing<'a>(node: &'a Node, keys: &[&str]) -> Result<&'a Node> {
    node.allow(&[&["kind", "title", "hint", "brings"], keys].concat())
}

impl Cast<'_> {
    fn bodies(&self, is_wanted: impl Fn(&Member) -> bool) -> Vec<BodyId> {
        (0..).map(BodyId).zip(self.members).filter(|(_, member)| is_wanted(member)).map(|(id, _)| id).collect()
    }

    fn spot(&self, node: &Node) -> Result<Spot> {
        Ok(Spot {
            centre: read_place(node.require("at")?, self.stage)?,
            radius_m: node.number_or("radius_m", 0.5..=1000.0, 3.0)?,
        })
    }

    fn story(&self, node: &Node, objective: &Objective) -> Result<Story> {
        let usual = match objective {
            Objective::Eliminate { targets: None } => "Eliminate the enemy".to_owned(),
            Objective::Eliminate { .. } => "Eliminate the target".to_owned(),
            Objective::Reach { .. } => "Reach the marked place".to_owned(),
            Objective::Hold { .. } => "Hold the marked place".to_owned(),
            Objective::Escort { charge, .. } => format!("Escort {}", self.members[charge.index()].recruit.name),
            Objective::Collect { name, .. } => format!("Collect the {name}"),
        };
        Ok(Story {
            title: node.optional("title", Node::name)?.unwrap_or(usual),
            hint: node.optional("hint", Node::text)?.unwrap_or_default(),
            brings: self.targets(node.items_of("brings"))?,
        })
    }

    /// The bodies of the teams, squads and members that are named.
    fn targets(&self, names: &[Node]) -> Result<Vec<BodyId>> {
        let mut targets = Vec::new();
        for node in names {
            let name = node.text()?;
            let team = self.teams.iter().position(|team| is_same_name(&team.key, &name));
            let named = self.bodies(|member| Some(member.recruit.team.0.into()) == team || member.is_called(&name));
            if named.is_empty() {
                let known = self
                    .teams
                    .iter()
                    .map(|team| team.key.as_str())
                    .chain(self.members.iter().map(|member| &*member.recruit.name));
                return Err(Error::unknown(&node.place, "team or member", &name, known));
            }
            targets.extend(named);
        }
        Ok(targets)
    }

    fn objective(&self, node: &Node, team: Team) -> Result<Objective> {
        const KINDS: [&str; 5] = ["eliminate", "reach", "hold", "escort", "collect"];
        allowing(node, &["target", "at", "radius_m", "count", "time_s", "member", "item"])?;
        Ok(match node.require("kind")?.choice("kind of objective", &KINDS.map(|kind| (kind, kind)))? {
            "eliminate" => {
                let targets = allowing(node, &["target"])?.optional("target", |names| self.targets(names.items()))?;
                if targets.clone().unwrap_or_else(|| self.bodies(|member| member.recruit.team != team)).is_empty() {
                    return Err(Error::new(&node.place, "there is nobody to eliminate").with_remedy("add another team"));
                }
                Objective::Eliminate { targets }
            }
            "reach" => {
                let size = self.bodies(|member| member.recruit.team == team).len() as u32;
                Objective::Reach {
                    spot: self.spot(allowing(node, &["at", "radius_m", "count"])?)?,
                    count: node.whole_or("count", 1..=size, 1)?,
                }
            }
            "hold" => {
                let spot = self.spot(allowing(node, &["at", "radius_m", "time_s"])?)?;
                Objective::Hold { spot, ticks: ticks(node.require("time_s")?.number(0.1..=1e6)?) }
            }
            "escort" => {
                let charge = allowing(node, &["member", "at", "radius_m"])?.require("member")?;
                Objective::Escort {
                    charge: member::find(self.members, &charge.text()?, &charge.place)?,
                    spot: self.spot(node)?,
                }
            }
            _ => self.collect(allowing(node, &["item", "count", "at", "radius_m"])?)?,
        })
    }

    fn collect(&self, node: &Node) -> Result<Objective> {
        let trophies = || {
            self.items
                .iter()
                .filter_map(|item| if let Goods::Trophy(name) = &item.goods { Some((name, item)) } else { None })
        };
        let item = node.require("item")?;
        let names: std::collections::BTreeSet<&str> = trophies().map(|(name, _)| &**name).collect();
        let name = item.choice("objective item", &names.into_iter().map(|name| (name, name)).collect::<Vec<_>>())?;
        let placed: Vec<&PlacedItem> =
            trophies().filter(|(known, _)| &***known == name).map(|(_, item)| item).collect();
        let most = if placed.iter().any(|item| item.respawn_s.is_some()) { 1_000_000 } else { placed.len() as u32 };
        Ok(Objective::Collect {
            name: name.into(),
            count: node.whole_or("count", 1..=most, placed.len() as u32)?,
            sites: placed.iter().map(|item| item.place).collect(),
            to: node.get("at").map(|_| self.spot(node)).transpose()?,
        })
    }
}
