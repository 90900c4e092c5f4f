//! The members of a scenario's teams. A member takes from its team every key that it does not give itself.

use std::sync::Arc;

use defilade_formats::document::{Node, is_same_name};
use defilade_formats::{Error, Result};
use defilade_nav::agent::stance::{Gait, Posture};
use defilade_nav::mesh::Place;
use defilade_nav::path::Via;
use glam::DVec3;

use super::load::read_places;
use super::training::{self, Training};
use crate::ai::Repertoire;
use crate::combat::Armoury;
use crate::combat::condition::{Condition, FULL_HEALTH};
use crate::combat::kit::{Kit, MOST_WEAPONS};
use crate::planning::{Planner, RiskSettings, Stage};
use crate::world::{BodyId, Eyesight, Recruit, Team};

const MOST_TEAMS: usize = 16;
pub const MOST_BODIES: u32 = 256;
const KEYS: [&str; 27] = [
    "vital",
    "captive",
    "count",
    "brain",
    "spawn",
    "facing_deg",
    "posture",
    "gait",
    "route",
    "planner",
    "risk",
    "checkpoint_m",
    "grid_m",
    "refinements",
    "returns_fire",
    "path",
    "crouch_to",
    "pauses_s",
    "weapons",
    "ammo",
    "endless_ammo",
    "health",
    "armour",
    "bandages",
    "medkits",
    "field_of_view_deg",
    "sight_range_m",
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum BrainKind {
    Baseline,
    Patrol,
    Sentry,
    Runner,
    Idle,
    Soldier,
    Militia,
    /// By its place in the repertoire.
    Own(usize),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Spawn {
    At(Place),
    /// With the team, at one of the map's spawns.
    OfTheMap,
    /// With the team, anywhere.
    Random,
}

#[derive(Debug, Clone)]
pub struct Member {
    /// Without its place and facing, which may depend on the seed.
    pub recruit: Recruit,
    pub written_at: String,
    pub spawn: Spawn,
    pub yaw_rad: Option<f64>,
    pub brain: BrainKind,
    pub gait: Gait,
    pub route: Vec<Place>,
    pub planner: Planner,
    pub settings: RiskSettings,
    pub returns_fire: bool,
    pub is_captive: bool,
    /// Its team loses once it is out of play.
    pub is_vital: bool,
    /// Its own table, unless all that it has is its team's.
    pub table: Option<Arc<Node>>,
    /// The places by which a runner goes to its first stop.
    pub path: Vec<Via>,
    pub training: Option<Training>,
}

impl Member {
    pub fn follows_a_route(&self) -> bool {
        self.training.is_some() || matches!(self.brain, BrainKind::Runner | BrainKind::Patrol)
    }

    /// By its own name or its squad's.
    pub fn is_called(&self, name: &str) -> bool {
        let is_of_squad = |training: &Training| !training.squad.is_empty() && is_same_name(&training.squad, name);
        is_same_name(&self.recruit.name, name) || self.training.as_ref().is_some_and(is_of_squad)
    }
}

pub fn find(members: &[Member], name: &str, place: &str) -> Result<BodyId> {
    let index = members.iter().position(|member| is_same_name(&member.recruit.name, name));
    index
        .map(|index| BodyId(index as u32))
        .ok_or_else(|| Error::unknown(place, "member", name, members.iter().map(|member| &*member.recruit.name)))
}

pub fn read_all(teams: &Node, stage: &Stage, armoury: &Armoury, repertoire: &Repertoire) -> Result<Vec<Member>> {
    let written_as_list = |error: Error| error.with_remedy("give each team a table of its own, as in [teams.blue]");
    if !(1..=MOST_TEAMS).contains(&teams.entries().map_err(written_as_list)?.len()) {
        return Err(teams.error(format!("must hold from 1 to {MOST_TEAMS} teams")));
    }
    let mut members: Vec<Member> = Vec::new();
    for (index, team) in teams.entries()?.iter().enumerate() {
        team.allow(&[&KEYS[..], &training::KEYS, &["respawn_s", "members", "objectives", "in_order"]].concat())?;
        let (first, listed) = (members.len(), team.items_of("members"));
        let mut groups = Vec::new();
        for member in listed {
            member.allow(&[&KEYS[..], &training::KEYS, &["respawn_s", "name"]].concat())?;
            groups.push((member, member.whole_or("count", 0..=MOST_BODIES, 1)?));
        }
        groups.push((team, team.whole_or("count", 0..=MOST_BODIES, u32::from(listed.is_empty()))?));
        for (group, count) in groups.into_iter().filter(|(_, count)| *count > 0) {
            if members.len() as u32 + count > MOST_BODIES {
                return Err(Error::new(
                    &group.place,
                    format!("the scenario has more than the limit of {MOST_BODIES} bodies"),
                ));
            }
            let keys = Keys { own: group, team };
            let (model, spawns) = (keys.member(Team(index as u8), stage, armoury, repertoire)?, keys.spawns(stage)?);
            keys.check_path_is_reached(&model, &spawns, stage)?;
            if !std::ptr::eq(group, team) {
                check_used(group, std::slice::from_ref(&model))?;
            }
            for number in 1..=count {
                let rank = members.len() - first;
                let name = match group.optional("name", Node::name)? {
                    Some(name) if count == 1 => name,
                    Some(name) => format!("{name}-{number}"),
                    None => format!("{}-{}", team.key_as_name()?, rank + 1),
                };
                if find(&members, &name, "").is_ok() {
                    return Err(
                        Error::new(&group.place, format!("two members are called `{name}`")).with_remedy("rename one")
                    );
                }
                let turn =
                    if group.get("spawn").is_some() && !std::ptr::eq(group, team) { number as usize - 1 } else { rank };
                let recruit = Recruit { name: name.into(), ..model.recruit.clone() };
                members.push(Member { recruit, spawn: spawns[turn % spawns.len()], ..model.clone() });
            }
        }
        if members.len() == first {
            return Err(team.error("has no member").with_remedy("give it a `count` of 1 or more"));
        }
        check_used(team, &members[first..])?;
    }
    Ok(members)
}

/// A key that does nothing would make a sweep over it look like a finding.
fn check_used(table: &Node, takers: &[Member]) -> Result<()> {
    let has = |brains: &[BrainKind]| takers.iter().any(|member| brains.contains(&member.brain));
    let of_runners =
        ["planner", "risk", "checkpoint_m", "grid_m", "refinements", "returns_fire", "path", "crouch_to", "pauses_s"]
            .into_iter()
            .find_map(|key| table.get(key));
    let is_trained = takers.iter().any(|member| member.training.is_some());
    if let Some(key) = training::KEYS.into_iter().find_map(|key| table.get(key)).filter(|_| !is_trained) {
        return Err(key.error("has no effect, since only the `soldier` and `militia` brains use it"));
    }
    match (
        of_runners.filter(|_| !has(&[BrainKind::Runner])),
        table.get("route").filter(|_| !is_trained && !has(&[BrainKind::Runner, BrainKind::Patrol])),
    ) {
        (Some(key), _) => Err(key.error("has no effect, since only the `runner` brain uses it")),
        (_, Some(key)) => {
            Err(key.error("has no effect, since only the `patrol`, `runner`, `soldier` and `militia` brains use it"))
        }
        _ => Ok(()),
    }
}

pub struct Keys<'a> {
    own: &'a Node,
    team: &'a Node,
}

impl Keys<'_> {
    /// Whichever of the two tables gives `key`, the member's first.
    fn giver(&self, key: &str) -> &Node {
        if self.own.get(key).is_some() { self.own } else { self.team }
    }

    pub fn read<T>(&self, key: &str, read: impl FnOnce(&Node) -> Result<T>) -> Result<Option<T>> {
        self.giver(key).optional(key, read)
    }

    fn number(&self, key: &str, range: std::ops::RangeInclusive<f64>, default: f64) -> Result<f64> {
        self.giver(key).number_or(key, range, default)
    }

    fn spawns(&self, stage: &Stage) -> Result<Vec<Spawn>> {
        Ok(match self.giver("spawn").get("spawn") {
            None => vec![Spawn::OfTheMap],
            Some(node) if node.text().is_ok_and(|text| is_same_name(&text, "random")) => vec![Spawn::Random],
            Some(node) => read_places(node, stage)?.into_iter().map(Spawn::At).collect(),
        })
    }

    fn check_path_is_reached(&self, model: &Member, spawns: &[Spawn], stage: &Stage) -> Result<()> {
        let Some(first) = model.path.first() else { return Ok(()) };
        let start = |spawn: &Spawn| {
            if let Spawn::At(place) = spawn { Some(place.area) } else { stage.nav.largest_piece().next() }
        };
        if spawns.iter().filter_map(start).all(|area| stage.nav.reaches(area, first.place.area)) {
            return Ok(());
        }
        Err(self.giver("path").require("path")?.error("begins where no way leads from the spawn"))
    }

    fn path(&self, route: &[Place], stage: &Stage) -> Result<Vec<Via>> {
        let places = self.read("path", |node| read_places(node, stage))?.unwrap_or_default();
        let stops: Vec<&Place> = places.iter().chain(route.first()).collect();
        if let Some(index) = stops.windows(2).position(|pair| !stage.nav.reaches(pair[0].area, pair[1].area)) {
            return Err(self
                .giver("path")
                .require("path")?
                .error(format!("has no way on from its point {}", index + 1)));
        }
        let mut path: Vec<Via> = places.into_iter().map(Via::from).collect();
        for number in self.giver("crouch_to").items_of("crouch_to") {
            if path.is_empty() {
                return Err(number.error("has no effect without a `path`"));
            }
            let index = number.whole(1..=path.len() as u32)? as usize - 1;
            path[index].crouches = true;
        }
        let pauses = self.giver("pauses_s").items_of("pauses_s");
        if let Some(pause) = pauses.first().filter(|_| pauses.len() != path.len()) {
            return Err(pause.error("must have a number for each point of the `path`"));
        }
        for (via, pause) in path.iter_mut().zip(pauses) {
            via.pause_s = pause.number(Via::PAUSES_S)?;
        }
        Ok(path)
    }

    fn kit(&self, armoury: &Armoury) -> Result<Kit> {
        let read_weapons = |node: &Node| {
            if node.items().len() > MOST_WEAPONS {
                return Err(node.error(format!("lists more than the {MOST_WEAPONS} that a body can carry")));
            }
            let mut weapons = Vec::new();
            for name in node.items() {
                let weapon = armoury.get(&name.text()?, &name.place)?;
                if weapons.contains(&weapon) {
                    return Err(node
                        .error(format!("lists `{}` twice", weapon.name))
                        .with_remedy("give spare rounds and grenades with `ammo`"));
                }
                weapons.push(weapon);
            }
            Ok(weapons)
        };
        let mut kit = Kit::of(
            self.read("weapons", read_weapons)?
                .map_or_else(|| armoury.get("rifle", "").map(|rifle| vec![rifle]), Ok)?,
        );
        for spare in self.giver("ammo").get("ammo").map_or(Ok(&[][..]), Node::entries)? {
            *kit.pouch(&armoury.ammo(&spare.key, &spare.place)?) = spare.whole(0..=100_000)?;
        }
        Ok(Kit {
            has_endless_ammo: self.giver("endless_ammo").flag_or("endless_ammo", false)?,
            bandages: self.giver("bandages").whole_or("bandages", 0..=100, 1)?,
            medkits: self.giver("medkits").whole_or("medkits", 0..=100, 0)?,
            ..kit
        })
    }

    fn member(&self, team: Team, stage: &Stage, armoury: &Armoury, repertoire: &Repertoire) -> Result<Member> {
        use BrainKind::{Baseline, Idle, Militia, Own, Patrol, Runner, Sentry, Soldier};
        const BRAINS: [(&str, BrainKind); 7] = [
            ("soldier", Soldier),
            ("militia", Militia),
            ("baseline", Baseline),
            ("patrol", Patrol),
            ("sentry", Sentry),
            ("runner", Runner),
            ("idle", Idle),
        ];
        const POSTURES: [(&str, Posture); 3] =
            [("stand", Posture::Stand), ("kneel", Posture::Kneel), ("prone", Posture::Prone)];
        const GAITS: [(&str, Gait); 3] = [("walk", Gait::Walk), ("run", Gait::Run), ("sprint", Gait::Sprint)];
        let planners = Planner::ALL.map(|planner| planner.to_string());
        let planners: Vec<_> = planners.iter().map(String::as_str).zip(Planner::ALL).collect();

        let route = self.read("route", |node| read_places(node, stage))?.unwrap_or_default();
        let own = repertoire.brains.iter().enumerate().map(|(index, own)| (&*own.name, Own(index)));
        let brains: Vec<_> = own.chain(BRAINS).collect();
        let brain = self.read("brain", |node| node.choice("brain", &brains))?.unwrap_or(if route.is_empty() {
            Baseline
        } else {
            Patrol
        });
        if matches!(brain, Patrol | Runner) && route.is_empty() {
            return Err(Error::new(&self.own.place, "this brain needs a `route`")
                .with_remedy("add one, as in route = [\"quay\", [40, 30, 1]]"));
        }
        let training = match brain {
            Soldier | Militia => Some(Training::read(self, brain == Militia, None, repertoire)?),
            Own(index) => Some(Training::read(self, false, repertoire.brains.get(index), repertoire)?),
            _ => None,
        };
        let recruit = Recruit {
            reaction: training.as_ref().map_or(1.0, |training| training.skill.reaction),
            posture: self.read("posture", |node| node.choice("posture", &POSTURES))?.unwrap_or_default(),
            condition: Condition::fresh(
                self.number("health", 1.0..=FULL_HEALTH, FULL_HEALTH)?,
                self.number("armour", 0.0..=100.0, 0.0)?,
            ),
            kit: self.kit(armoury)?,
            eyesight: Eyesight::new(
                self.number("field_of_view_deg", 1.0..=360.0, Eyesight::FIELD_OF_VIEW_DEG)?,
                self.number("sight_range_m", 0.0..=10_000.0, Eyesight::default().range_m)?,
            ),
            respawn_s: self.read("respawn_s", |node| node.number(0.0..=86_400.0))?,
            ..Recruit::new(team, DVec3::ZERO)
        };
        let (usual, path) = (RiskSettings::default(), self.path(&route, stage)?);
        Ok(Member {
            recruit,
            written_at: self.own.place.clone(),
            spawn: Spawn::OfTheMap,
            yaw_rad: self.read("facing_deg", |node| node.number(-360.0..=360.0))?.map(f64::to_radians),
            brain,
            gait: self.read("gait", |node| node.choice("gait", &GAITS))?.unwrap_or(
                if brain == Patrol || training.is_some() && !route.is_empty() { Gait::Walk } else { Gait::Run },
            ),
            route,
            returns_fire: self.giver("returns_fire").flag_or("returns_fire", false)?,
            is_captive: self.giver("captive").flag_or("captive", false)?,
            is_vital: self.giver("vital").flag_or("vital", false)?,
            table: (!std::ptr::eq(self.own, self.team)).then(|| self.own.clone().into()),
            path,
            training,
            planner: self.read("planner", |node| node.choice("planner", &planners))?.unwrap_or(Planner::Grid),
            settings: RiskSettings {
                risk_vs_time: self.number("risk", 0.0..=1e6, usual.risk_vs_time)?,
                checkpoint_m: self.number(
                    "checkpoint_m",
                    RiskSettings::LEAST_CHECKPOINT_M..=1000.0,
                    usual.checkpoint_m,
                )?,
                grid_m: self.number("grid_m", RiskSettings::LEAST_GRID_M..=1000.0, usual.grid_m)?,
                refinements: self.giver("refinements").whole_or(
                    "refinements",
                    0..=RiskSettings::MOST_REFINEMENTS,
                    usual.refinements,
                )?,
            },
        })
    }
}
