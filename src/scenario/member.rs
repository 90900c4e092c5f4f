//! The members of a scenario's teams. A member takes from its team every key that it does not give itself.

use std::sync::Arc;

use defilade_formats::document::{Entries, Key, Located, Points, is_same_name};
use defilade_formats::{Error, Result};
use defilade_nav::agent::stance::Gait;
use defilade_nav::mesh::Place;
use defilade_nav::path::Via;
use glam::DVec3;

use super::soldier_keys::Training;
use super::spec::{GroupSpec, is_random};
use crate::ai::Repertoire;
use crate::combat::Armoury;
use crate::combat::condition::{Condition, FULL_HEALTH};
use crate::combat::kit::{Kit, MAX_WEAPONS};
use crate::planning::{Planner, RiskSettings, Stage};
use crate::world::{BodyId, BodySpec, Eyesight, Team};

const MAX_TEAMS: usize = 16;
pub const MAX_BODIES: u32 = 256;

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
    pub body_spec: BodySpec,
    pub written_at: String,
    pub spawn: Spawn,
    pub yaw_rad: Option<f64>,
    /// A point to face in place of `yaw_rad`, and how far to either side of that the seed may turn it.
    pub faces: Option<DVec3>,
    pub facing_spread_rad: f64,
    pub brain: BrainKind,
    pub gait: Gait,
    pub route: Vec<Place>,
    pub planner: Planner,
    pub settings: RiskSettings,
    pub returns_fire: bool,
    pub is_captive: bool,
    /// Its team loses once it is out of play.
    pub is_vital: bool,
    /// Its keys, with those that it takes from its team.
    pub spec: Arc<GroupSpec>,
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
        is_same_name(&self.body_spec.name, name) || self.training.as_ref().is_some_and(is_of_squad)
    }
}

pub fn find(members: &[Member], name: &str, place: &str) -> Result<BodyId> {
    let index = members.iter().position(|member| is_same_name(&member.body_spec.name, name));
    index
        .map(|index| BodyId(index as u32))
        .ok_or_else(|| Error::unknown(place, "member", name, members.iter().map(|member| &*member.body_spec.name)))
}

pub fn read_all(
    teams: &Key<Entries<GroupSpec>>,
    stage: &Stage,
    armoury: &Armoury,
    repertoire: &Repertoire,
) -> Result<Vec<Member>> {
    if !(1..=MAX_TEAMS).contains(&teams.entries().len()) {
        return Err(teams.error(format!("must hold from 1 to {MAX_TEAMS} teams")));
    }
    let mut members: Vec<Member> = Vec::new();
    for (index, team) in teams.entries().iter().enumerate() {
        let first = members.len();
        for (group, count) in groups_of(team)? {
            if members.len() as u32 + count > MAX_BODIES {
                let cause = format!("the scenario has more than the limit of {MAX_BODIES} bodies");
                return Err(Error::new(group.place(), cause));
            }
            let is_listed = !std::ptr::eq(group, team);
            let keys = Located { value: group.value.inheriting(&team.value), origin: group.origin.clone() };
            let model = read_member(&keys, Team(index as u8), stage, armoury, repertoire)?;
            let spawns = read_spawns(&keys.value, stage)?;
            check_path_is_reached(&model, &spawns, stage)?;
            if is_listed {
                check_used(&group.value, std::slice::from_ref(&model))?;
            }
            for number in 1..=count {
                let rank = members.len() - first;
                let name = match group.value.name.name()? {
                    Some(name) if count == 1 => name,
                    Some(name) => format!("{name}-{number}"),
                    None => format!("{}-{}", team.origin.name(&team.origin.key)?, rank + 1),
                };
                if find(&members, &name, "").is_ok() {
                    let twice = Error::new(group.place(), format!("two members are called `{name}`"));
                    return Err(twice.with_remedy("rename one"));
                }
                let turn = if is_listed && group.value.spawn.get().is_some() { number as usize - 1 } else { rank };
                let body_spec = BodySpec { name: name.into(), ..model.body_spec.clone() };
                members.push(Member { body_spec, spawn: spawns[turn % spawns.len()], ..model.clone() });
            }
        }
        if members.len() == first {
            return Err(team.error("has no member").with_remedy("give it a `count` of 1 or more"));
        }
        check_used(&team.value, &members[first..])?;
    }
    Ok(members)
}

/// Each table of a team that makes members, with how many it makes. The team's own comes last.
fn groups_of(team: &Located<GroupSpec>) -> Result<Vec<(&Located<GroupSpec>, u32)>> {
    team.value.name.refuse("is only for members; a team is named by its table, as in [teams.blue]")?;
    let listed = team.value.members.items();
    let mut groups = Vec::new();
    for member in listed {
        let GroupSpec { in_order, objectives, members, count, .. } = &member.value;
        if let Some(key) = in_order.given().or(objectives.given()).or(members.given()) {
            return Err(key.error("is only for a team").with_remedy("move it up to the team's own table"));
        }
        groups.push((member, count.within(0..=MAX_BODIES)?.unwrap_or(1)));
    }
    groups.push((team, team.value.count.within(0..=MAX_BODIES)?.unwrap_or(listed.is_empty().into())));
    groups.retain(|(_, count)| *count > 0);
    Ok(groups)
}

/// A key that does nothing would make a sweep over it look like a finding.
fn check_used(table: &GroupSpec, takers: &[Member]) -> Result<()> {
    let mut keys = table.clone();
    if let Some(key) = keys.take_soldier_keys().filter(|_| takers.iter().all(|member| member.training.is_none())) {
        return Err(key.error("has no effect, since only the `soldier` and `militia` brains use it"));
    }
    if let Some(key) = keys.take_runner_keys().filter(|_| takers.iter().all(|member| member.brain != BrainKind::Runner))
    {
        return Err(key.error("has no effect, since only the `runner` brain uses it"));
    }
    if !takers.iter().any(Member::follows_a_route) {
        keys.route.refuse("has no effect, since only the `patrol`, `runner`, `soldier` and `militia` brains use it")?;
    }
    Ok(())
}

fn places_if_given(key: &Key<Points>, stage: &Stage) -> Result<Vec<Place>> {
    if key.get().is_some() { stage.read_places(key) } else { Ok(Vec::new()) }
}

fn read_spawns(keys: &GroupSpec, stage: &Stage) -> Result<Vec<Spawn>> {
    Ok(match keys.spawn.get() {
        None => vec![Spawn::OfTheMap],
        Some(points) if is_random(points) => vec![Spawn::Random],
        Some(_) => stage.read_places(&keys.spawn)?.into_iter().map(Spawn::At).collect(),
    })
}

fn check_path_is_reached(model: &Member, spawns: &[Spawn], stage: &Stage) -> Result<()> {
    let Some(first) = model.path.first() else { return Ok(()) };
    let start = |spawn: &Spawn| {
        if let Spawn::At(place) = spawn { Some(place.area) } else { stage.nav.largest_component().next() }
    };
    if spawns.iter().filter_map(start).all(|area| stage.nav.reaches(area, first.place.area)) {
        return Ok(());
    }
    Err(model.spec.path.error("begins where no way leads from the spawn"))
}

fn read_path(keys: &GroupSpec, route: &[Place], stage: &Stage) -> Result<Vec<Via>> {
    let places = places_if_given(&keys.path, stage)?;
    let stops: Vec<&Place> = places.iter().chain(route.first()).collect();
    if let Some(index) = stops.windows(2).position(|pair| !stage.nav.reaches(pair[0].area, pair[1].area)) {
        return Err(keys.path.error(format!("has no way on from its point {}", index + 1)));
    }
    let mut path: Vec<Via> = places.into_iter().map(Via::from).collect();
    for number in keys.crouch_to.items() {
        if path.is_empty() {
            return Err(number.error("has no effect without a `path`"));
        }
        let index = number.origin.within(number.value, 1..=path.len() as u32)? as usize - 1;
        path[index].crouches = true;
    }
    let pauses = keys.pauses_s.items();
    if let Some(pause) = pauses.first().filter(|_| pauses.len() != path.len()) {
        return Err(pause.error("must have a number for each point of the `path`"));
    }
    for (via, pause) in path.iter_mut().zip(pauses) {
        via.pause_s = pause.origin.within(pause.value, Via::PAUSES_S)?;
    }
    Ok(path)
}

fn read_kit(keys: &GroupSpec, armoury: &Armoury) -> Result<Kit> {
    if keys.weapons.items().len() > MAX_WEAPONS {
        return Err(keys.weapons.error(format!("lists more than the {MAX_WEAPONS} that a body can carry")));
    }
    let mut weapons = if keys.weapons.get().is_none() { vec![armoury.get("rifle", "")?] } else { Vec::new() };
    for name in keys.weapons.items() {
        let weapon = armoury.get(&name.value, name.place())?;
        if weapons.contains(&weapon) {
            let twice = keys.weapons.error(format!("lists `{}` twice", weapon.name));
            return Err(twice.with_remedy("give spare rounds and grenades with `ammo`"));
        }
        weapons.push(weapon);
    }
    let mut kit = Kit::of(weapons);
    for Located { value: rounds, origin } in keys.ammo.entries() {
        *kit.pouch(&armoury.ammo(&origin.key, &origin.place)?) = origin.within(*rounds, 0..=100_000)?;
    }
    Ok(Kit {
        has_endless_ammo: keys.endless_ammo.or_default(),
        bandages: keys.bandages.within(0..=100)?.unwrap_or(1),
        medkits: keys.medkits.within(0..=100)?.unwrap_or(0),
        ..kit
    })
}

fn read_risk_settings(keys: &GroupSpec) -> Result<RiskSettings> {
    let default = RiskSettings::default();
    Ok(RiskSettings {
        risk_vs_time: keys.risk.within(RiskSettings::RISKS)?.unwrap_or(default.risk_vs_time),
        checkpoint_m: keys.checkpoint_m.within(RiskSettings::CHECKPOINTS_M)?.unwrap_or(default.checkpoint_m),
        grid_m: keys.grid_m.within(RiskSettings::GRIDS_M)?.unwrap_or(default.grid_m),
        refinements: keys.refinements.within(RiskSettings::REFINEMENTS)?.unwrap_or(default.refinements),
    })
}

fn read_member(
    Located { value: keys, origin }: &Located<GroupSpec>,
    team: Team,
    stage: &Stage,
    armoury: &Armoury,
    repertoire: &Repertoire,
) -> Result<Member> {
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
    let route = places_if_given(&keys.route, stage)?;
    let own = repertoire.brains.iter().enumerate().map(|(index, own)| (&*own.name, Own(index)));
    let brains: Vec<_> = own.chain(BRAINS).collect();
    let brain = keys.brain.choice("brain", &brains)?.unwrap_or(if route.is_empty() { Baseline } else { Patrol });
    if matches!(brain, Patrol | Runner) && route.is_empty() {
        return Err(Error::new(&origin.place, "this brain needs a `route`")
            .with_remedy("add one, as in route = [\"quay\", [40, 30, 1]]"));
    }
    let training = match brain {
        Soldier | Militia => Some(Training::read(keys, brain == Militia, None, repertoire)?),
        Own(index) => Some(Training::read(keys, false, repertoire.brains.get(index), repertoire)?),
        _ => None,
    };
    let body_spec = BodySpec {
        reaction: training.as_ref().map_or(1.0, |training| training.skill.reaction),
        posture: keys.posture.or_default(),
        condition: Condition::fresh(
            keys.health.within(1.0..=FULL_HEALTH)?.unwrap_or(FULL_HEALTH),
            keys.armour.within(0.0..=100.0)?.unwrap_or(0.0),
        ),
        kit: read_kit(keys, armoury)?,
        eyesight: Eyesight::new(
            keys.field_of_view_deg.within(1.0..=360.0)?.unwrap_or(Eyesight::FIELD_OF_VIEW_DEG),
            keys.sight_range_m.within(0.0..=10_000.0)?.unwrap_or(Eyesight::default().range_m),
        ),
        respawns_away: keys.respawns_away.or_default(),
        delay_s: keys.delay_s.within(0.0..=86_400.0)?.unwrap_or(0.0),
        respawn_s: keys.respawn_s.within(0.0..=86_400.0)?,
        ..BodySpec::new(team, DVec3::ZERO)
    };
    if body_spec.respawns_away && body_spec.respawn_s.is_none() {
        return Err(keys.respawns_away.error("has no effect without `respawn_s`"));
    }
    if keys.captive.or_default() && body_spec.delay_s > 0.0 {
        return Err(keys.delay_s.error("cannot be given to a captive, who is held from the start"));
    }
    if keys.facing_deg.get().is_some() {
        keys.faces.refuse("cannot be given beside `facing_deg`")?;
    }
    let patrols = brain == Patrol || training.is_some() && !route.is_empty();
    Ok(Member {
        body_spec,
        written_at: origin.place.clone(),
        spawn: Spawn::OfTheMap,
        yaw_rad: keys.facing_deg.within(-360.0..=360.0)?.map(f64::to_radians),
        faces: keys.faces.read(|_, _| Ok(stage.read_place(&keys.faces)?.feet))?,
        facing_spread_rad: keys.facing_spread_deg.within(0.0..=180.0)?.unwrap_or(0.0).to_radians(),
        brain,
        gait: keys.gait.value.unwrap_or(if patrols { Gait::Walk } else { Gait::Run }),
        path: read_path(keys, &route, stage)?,
        route,
        returns_fire: keys.returns_fire.or_default(),
        is_captive: keys.captive.or_default(),
        is_vital: keys.vital.or_default(),
        spec: keys.clone().into(),
        training,
        planner: keys.planner.value.unwrap_or(Planner::Grid),
        settings: read_risk_settings(keys)?,
    })
}
