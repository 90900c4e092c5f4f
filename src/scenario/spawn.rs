//! Puts a scenario's members on the map, and briefs their brains.

use std::f64::consts::PI;

use defilade_formats::{Error, Result};
use defilade_nav::agent::body::{BOX, ELBOW_ROOM_M};
use defilade_nav::collision::{Mask, SKIN_M};
use defilade_nav::mesh::{Place, Sampler};
use defilade_nav::random;
use glam::DVec3;
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

use super::Scenario;
use super::member::{BrainKind, Member, Spawn};
use super::rules::Objective;
use crate::ai::{Duty, Errand, Rifleman, Runner, RunnerBrief, Sentry, Soldier};
use crate::planning::{PathCorridor, Planner, Risk, RiskSettings, Roamer, Stage, Threat};
use crate::world::{BodyId, BodySpec, Simulation, SpawnRecord, Team};

/// Members who share a spawn stand this far apart where there is room.
const SPACING_M: f64 = 1.2;
const RANDOM_DRAWS: usize = 6;

pub struct Start {
    pub place: Place,
    /// The spawn that it shares with its group.
    pub home: Place,
    pub yaw_rad: f64,
    /// The nearest last.
    pub enemy_homes: Vec<Place>,
}

/// The way that the route to a goal sets out.
fn first_heading_rad(stage: &Stage, start: Place, goal: Place) -> Option<f64> {
    let risk = Risk::new(stage, &[], RiskSettings::default());
    Some(PathCorridor::begin(Planner::for_distance(start, goal), &risk, start, goal)?.route().first_yaw_rad())
}

impl Scenario {
    /// For a team with no point of its own: the furthest from those `taken` of the map's spawns, or of a few random places.
    fn home(&self, spawn: Spawn, taken: &[Place], rng: &mut ChaCha8Rng) -> Place {
        let nav = &self.stage.nav;
        let main = nav.largest_component().next();
        let is_connected = |place: &Place| main.is_some_and(|id| nav.reaches(place.area, id));
        let room_m = |place: &Place| taken.iter().map(|other| other.feet.distance(place.feet)).fold(f64::MAX, f64::min);
        let spawns = self.stage.spawns().map(|(_, place)| place).filter(|_| spawn == Spawn::OfTheMap);
        let mut choices: Vec<Place> = spawns.filter(|place| room_m(place) > 5.0 && is_connected(place)).collect();
        if choices.is_empty() {
            let ground = Sampler::new(nav, nav.largest_component());
            choices = (0..RANDOM_DRAWS).map(|_| ground.draw(rng)).collect();
        }
        let first = choices[rng.random_range(0..choices.len())];
        choices.into_iter().fold(first, |best, other| if room_m(&other) > room_m(&best) { other } else { best })
    }

    /// Where each member is to start, and where it does once all have room; `None` for one who finds none.
    fn places(&self, seed: u64) -> Vec<(Place, Option<Place>)> {
        let mut rng = random::stream(seed, "muster", [0, 0]);
        let fixed = |member: &Member| if let Spawn::At(place) = member.spawn { Some(place) } else { None };
        let mut taken: Vec<Place> = self.members.iter().filter_map(fixed).collect();
        let group = |member: &Member| (member.body_spec.team, member.spawn);
        let mut groups: Vec<(Team, Spawn)> = Vec::new();
        for member in self.members.iter().filter(|member| fixed(member).is_none()) {
            groups.extend(Some(group(member)).filter(|group| !groups.contains(group)));
        }
        // The first to choose starts anywhere and the next far from it, at an edge. That is not fair, so they take turns.
        groups.shuffle(&mut rng);
        let mut homes = Vec::new();
        for (team, spawn) in groups {
            let home = self.home(spawn, &taken, &mut rng);
            taken.push(home);
            homes.push(((team, spawn), home));
        }
        let mut places = Vec::<(Place, Option<Place>)>::new();
        for member in &self.members {
            let drawn = homes.iter().find(|(own, _)| *own == group(member)).map(|(_, home)| *home);
            let home = fixed(member).or(drawn).expect("each member has a fixed spawn or a group");
            let room = |apart_m: f64| {
                let is_free = |feet| {
                    places.iter().all(|&(home, place)| place.unwrap_or(home).feet.distance(feet) >= apart_m)
                        // The navmesh leads through breakables.
                        && !self.stage.level.space.overlaps(BOX, feet + DVec3::Z * 2.0 * SKIN_M, Mask::BREAKABLE)
                };
                Some(home).filter(|home| is_free(home.feet)).or_else(|| self.stage.room_near(home.feet, is_free))
            };
            let is_alone = places.iter().all(|(other, _)| *other != home);
            let place = room(if is_alone { ELBOW_ROOM_M } else { SPACING_M }).or_else(|| room(ELBOW_ROOM_M));
            places.push((home, place));
        }
        places
    }

    pub(super) fn check_room(&self) -> Result<()> {
        match self.members.iter().zip(self.places(1)).find(|(_, (_, place))| place.is_none()) {
            Some((member, _)) => Err(Error::new(
                &member.written_at,
                format!("there is no room for `{}` near its spawn", member.body_spec.name),
            )
            .with_remedy("lower the `count`, or give `spawn` more points")),
            None => Ok(()),
        }
    }

    pub(super) fn duties(&self, id: BodyId, member: &Member) -> Vec<Duty> {
        if let Some(errand) = Errand::round(member.route.clone()).filter(|_| member.brain != BrainKind::Baseline) {
            return vec![Duty::Patrol(errand)];
        }
        let is_soldier = |other: &Member| other.body_spec.team == member.body_spec.team && other.training.is_some();
        let has_soldiers = |charge: BodyId| {
            self.members.iter().enumerate().any(|(index, other)| index != charge.index() && is_soldier(other))
        };
        let duty = |objective: &Objective| match objective.clone() {
            Objective::Eliminate { .. } => Duty::Hunt,
            Objective::Escort { charge, circle } if charge != id => {
                let held = Some(&self.members[charge.index()]).filter(|charge| charge.is_captive);
                let held_at =
                    held.and_then(|charge| if let Spawn::At(place) = charge.spawn { Some(place) } else { None });
                Duty::Escort { charge, to: circle, held_at, is_led: has_soldiers(charge) }
            }
            Objective::Escort { circle, .. } if has_soldiers(id) => Duty::BeEscorted(circle, None),
            Objective::Reach { circle, count, .. } => Duty::Occupy(circle, count as usize),
            Objective::Hold { circle, .. } | Objective::Escort { circle, .. } => Duty::Occupy(circle, 1),
            Objective::Collect { name, sites, to, .. } => Duty::Collect { name, sites, to },
        };
        let objectives = &self.rules.teams[usize::from(member.body_spec.team.0)].objectives;
        // One who is freed has only to get away, to each of its places in turn.
        let is_escape =
            |it: &&Objective| member.is_captive && matches!(it, Objective::Escort { charge, .. } if *charge == id);
        let escape =
            |index: usize| objectives[index..].iter().find(is_escape).or_else(|| objectives.iter().rfind(is_escape));
        objectives.iter().enumerate().map(|(index, objective)| duty(escape(index).unwrap_or(objective))).collect()
    }

    /// A runner is told where each armed enemy starts, and with the `optimal` planner the rounds of those who patrol.
    fn briefing<'a>(&self, runner: &Member, enemies: impl Iterator<Item = (BodyId, &'a Member, Place)>) -> RunnerBrief {
        let mut briefing = RunnerBrief { settings: runner.settings, ..RunnerBrief::of_no_enemy(runner.planner) };
        for (id, enemy, place) in enemies {
            let Some(weapon) = enemy.body_spec.kit.held().map(|arm| arm.weapon.clone()) else { continue };
            if runner.planner == Planner::Optimal
                && let Some(beat) = Roamer::patrolling(&self.stage, &enemy.route, weapon.clone())
            {
                briefing.beats.push((briefing.enemies.len(), beat));
            }
            briefing.enemies.push(id);
            briefing.threats.push(Threat { feet: place.feet, weapon });
        }
        briefing
    }

    /// Whether a member is in the fight from the start, and not on this team.
    pub(super) fn starts_against(&self, id: BodyId, team: Team) -> bool {
        let member = &self.members[id.index()];
        member.body_spec.team != team && !member.is_captive && !self.rules.arrives_later(id)
    }

    /// Each member's place, its group's, and the way that it faces.
    fn starts(&self, seed: u64) -> Vec<Start> {
        let (places, mut rng) = (self.places(seed), random::stream(seed, "facing", [0, 0]));
        let start = |(member, &(home, place)): (&Member, &(Place, Option<Place>))| {
            let (place, team) = (place.unwrap_or(home), member.body_spec.team);
            let enemies = (0..).map(BodyId).zip(&places).filter(|&(id, _)| self.starts_against(id, team));
            let mut enemy_homes: Vec<Place> = enemies.map(|(_, (home, _))| *home).collect();
            enemy_homes.sort_by(|a, b| b.feet.distance(place.feet).total_cmp(&a.feet.distance(place.feet)));
            enemy_homes.dedup();
            let bound_for = member.route.iter().copied().find(|stop| *stop != home).or(self.objective_of(team));
            let ahead = || first_heading_rad(&self.stage, place, bound_for.or(enemy_homes.last().copied())?);
            let faced = member.faces.map(|point| (point - place.feet).truncate().to_angle());
            let spread_rad = member.facing_spread_rad;
            let yaw_rad = member.yaw_rad.or(faced).or_else(|| (spread_rad < PI).then(ahead)?).unwrap_or(0.0);
            Start { place, home, yaw_rad: yaw_rad + spread_rad * rng.random_range(-1.0..1.0), enemy_homes }
        };
        self.members.iter().zip(&places).map(start).collect()
    }

    pub(super) fn objective_of(&self, team: Team) -> Option<Place> {
        Some(self.rules.teams[usize::from(team.0)].objectives.first()?.circle()?.centre)
    }

    pub(super) fn spawn_all(&self, simulation: &mut Simulation, seed: u64) {
        let (starts, mut itineraries) = (self.starts(seed), Vec::new());
        // Turns in a fixed order favour one team. A runner's route is timed by the forecast, which takes that order.
        simulation.world.resource_mut::<crate::world::Clock>().turns_seed =
            self.members.iter().all(|member| member.brain != BrainKind::Runner).then_some(seed);
        let all = || (0..).map(BodyId).zip(&self.members).zip(&starts);
        for ((id, member), &Start { place, yaw_rad, ref enemy_homes, .. }) in all() {
            let enemies = || {
                all().filter(|((id, other), _)| {
                    other.body_spec.team != member.body_spec.team && !self.rules.arrives_later(*id)
                })
            };
            let body_spec = BodySpec { feet: place.feet, yaw_rad, ..member.body_spec.clone() };
            if let Some(brief) = self.brief(id, &starts, &mut itineraries) {
                simulation.spawn(body_spec, Soldier::briefed(brief));
                continue;
            }
            match (member.brain, Errand::round(member.route.clone())) {
                (BrainKind::Baseline | BrainKind::Patrol, _) => simulation
                    .spawn(body_spec, Rifleman::new(self.duties(id, member), enemy_homes.clone(), member.gait)),
                (BrainKind::Sentry, _) => simulation.spawn(body_spec, Sentry::new(member.body_spec.posture)),
                (BrainKind::Runner, Some(errand)) => {
                    let armed = enemies().map(|((id, other), start)| (id, other, start.place));
                    let mut runner = Runner::new(self.briefing(member, armed), errand);
                    (runner.gait, runner.returns_fire) = (member.gait, member.returns_fire);
                    let path = member.path.iter().copied().chain([runner.errand.goal().into()]);
                    match (!member.path.is_empty()).then(|| self.stage.nav.route_by(place, path)) {
                        Some(Ok(route)) => simulation.spawn(body_spec, runner.on(PathCorridor::along(route))),
                        _ => simulation.spawn(body_spec, runner),
                    }
                }
                _ => simulation.spawn(body_spec, ()),
            };
        }
        for ((id, _), _) in all().filter(|((_, member), _)| member.is_captive) {
            super::captives::take(simulation, id);
        }
        for ((id, _), _) in all().filter(|&((id, _), _)| self.rules.arrives_later(id)) {
            simulation.make_absent(id);
            let awaits_nothing = simulation.get_mut::<SpawnRecord>(id).filter(|_| !self.rules.is_brought(id));
            awaits_nothing.into_iter().for_each(|mut spawn_record| spawn_record.call(0));
        }
    }
}
