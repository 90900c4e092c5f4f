//! Changes to who and what is on the map, made while a match runs.

use std::sync::Arc;

use defilade_nav::agent::{Gait, Posture};
use defilade_nav::level::PropKind;
use defilade_nav::mesh::{Place, Sampler};
use glam::{DVec2, DVec3};
use serde::{Deserialize, Serialize};

use crate::ai::squad::Formation;
use crate::ai::{
    Activity, Brief, Civilian, Duty, Errand, Habit, Rifleman, Runner, RunnerBrief, Sentry, Skill, Soldier,
    reset_controls,
};
use crate::combat::condition::{Condition, FULL_HEALTH};
use crate::combat::kit::Kit;
use crate::planning::{Planner, Threat};
use crate::scenario::Referee;
use crate::scenario::crowds::{DEFAULT_MPS, MAX_CIVILIANS};
use crate::scenario::default_kit::DefaultKit;
use crate::scenario::member::MAX_BODIES;
use crate::world::{Body, BodyId, BodySpec, Roster, Simulation, SpawnRecord, Team, bounded};

/// Civilians who are added stroll within this distance.
pub const STROLL_M: f64 = 12.0;

/// A change to a running match. A point is moved to the nearest free place; an edit that has none, names nothing or
/// would pass a limit does nothing.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Edit {
    /// Adds a sentry with a rifle, facing this yaw in radians.
    AddSentry(Team, DVec3, f64),
    /// Adds a squad of so many soldiers with rifles.
    AddSquad(Team, DVec3, u8),
    /// Adds so many civilians, who stroll about there.
    AddCivilians(DVec3, u8),
    /// Moves a living body, and turns it to this yaw in radians. Runners are told, and no other enemy is.
    Move(BodyId, DVec3, f64),
    /// Takes a body off the map.
    Remove(BodyId),
    /// Sends a soldier's squad to a point, or any other fighter there as a runner. `None` takes the goal away.
    Goal(BodyId, Option<DVec3>),
    /// Puts a prop, or none, in place of the one with this index. An index past the last adds one.
    Prop(u32, Option<(PropKind, DVec3)>),
    /// As [`Input::Block`](super::Input::Block) and [`Input::Clear`](super::Input::Clear), but at once.
    Obstacle(u32, Option<defilade_nav::mesh::Obstacle>),
    /// Sets a body's fatigue, from 0 to 1.
    Fatigue(BodyId, f64),
    /// Sets a body's fear, from 0 to 1.
    Fear(BodyId, f64),
    /// Adds an unarmed body with no brain and this health, or brings back in its place one that is off the map.
    Admit(Option<BodyId>, Team, DVec3, f64),
    /// Takes a body off the map, and leaves what it carried.
    Dismiss(BodyId),
}

/// The name of a body that an edit adds.
pub fn newcomers_name(team: &str, id: BodyId) -> String {
    format!("{team}+{}", id.0)
}

fn strolling(simulation: &Simulation, about: Place, members: std::ops::Range<u32>) -> Arc<Habit> {
    Arc::new(Habit {
        activity: Activity::Errands,
        planner: Planner::Quartz,
        haunt: Sampler::about(&simulation.stage().pedestrian_mesh().nav, about, STROLL_M),
        circle: Some((about.feet, STROLL_M)),
        members,
    })
}

fn stroller(habit: Arc<Habit>) -> Civilian {
    Civilian::new(habit, DEFAULT_MPS, DVec2::X, None, 0)
}

impl Simulation {
    pub(crate) fn next_id(&self) -> BodyId {
        BodyId(self.world.resource::<Roster>().all.len() as u32)
    }

    fn newcomer(&self, team: Team, point: DVec3, yaw_rad: f64) -> Option<(BodySpec, Place)> {
        let side = self.world.resource::<Referee>().rules.teams.get(usize::from(team.0))?;
        let has_room = self.world.resource::<Roster>().soldiers.len() < MAX_BODIES as usize;
        let place = self.room_at(point, None, false).filter(|_| has_room && yaw_rad.is_finite())?;
        let (name, kit) =
            (newcomers_name(&side.name, self.next_id()).into(), self.world.resource::<DefaultKit>().kit.clone());
        Some((BodySpec { name, yaw_rad, kit, ..BodySpec::new(team, place.feet) }, place))
    }

    fn admit(&mut self, id: Option<BodyId>, team: Team, point: DVec3, health: f64) -> Option<()> {
        let condition = Condition::fresh(bounded(health, 1.0, FULL_HEALTH), 0.0);
        let Some(id) = id else {
            let (body_spec, _) = self.newcomer(team, point, 0.0)?;
            self.spawn(BodySpec { condition, kit: Kit::default(), ..body_spec }, ());
            return Some(());
        };
        self.get::<Body>(id).filter(|body| body.is_absent && body.team == team && team != Team::CIVILIAN)?;
        let (place, mut spawn_record) = (self.room_at(point, None, false)?, self.get_mut::<SpawnRecord>(id)?);
        let body_spec = Arc::make_mut(&mut spawn_record.body_spec);
        (body_spec.feet, body_spec.condition) = (place.feet, condition);
        spawn_record.due_tick = Some(0);
        Some(())
    }

    fn add_squad(&mut self, team: Team, point: DVec3, count: u8) -> Option<()> {
        let squad = self.next_id().index();
        for _ in 0..count {
            let (body_spec, place) = self.newcomer(team, point, 0.0)?;
            let brief = Brief {
                are_duties_in_order: false,
                targets: Vec::new(),
                team: String::new(),
                deadline_tick: None,
                has_bystanders: true,
                captives: Vec::new(),
                skill: Skill::REGULAR,
                tactics: crate::ai::tactics::optional_names().collect(),
                own_tactics: Vec::new(),
                gait: Gait::Run,
                squad,
                formation: Formation::Wedge,
                home: (place, 0.0),
                guard_m: None,
                duties: Vec::new(),
                enemy_homes: Vec::new(),
                foes: Vec::new(),
                assignment: None,
            };
            let id = self.spawn(body_spec, Soldier::briefed(brief));
            self.tell_runners_of(id);
        }
        Some(())
    }

    fn add_civilians(&mut self, point: DVec3, count: u8) -> Option<()> {
        self.admit_civilians();
        let (first, soldiers) = (self.next_id().0, self.world.resource::<Roster>().soldiers.len() as u32);
        let count = u32::from(count).min(MAX_CIVILIANS.saturating_sub(first - soldiers));
        let habit = strolling(self, self.room_at(point, None, true)?, first..first + count);
        for _ in 0..count {
            let (name, place) = (newcomers_name(Team::CIVILIAN_NAME, self.next_id()), self.room_at(point, None, true)?);
            self.add_civilian(&name, place, 0.0, stroller(habit.clone()));
        }
        Some(())
    }

    fn threat_of(&self, id: BodyId) -> Option<Threat> {
        let body = self.get::<Body>(id).filter(|body| body.is_in_play())?;
        Some(Threat { feet: body.motion.feet, weapon: body.kit.held()?.weapon.clone() })
    }

    fn tell_runners_of(&mut self, id: BodyId) -> Option<()> {
        let (team, threat) = (self.get::<Body>(id)?.team, self.threat_of(id));
        let enemies: Vec<BodyId> = self.bodies().filter(|(_, it)| it.team != team).map(|(id, _)| id).collect();
        for enemy in enemies.into_iter().filter(|_| team != Team::CIVILIAN) {
            self.get_mut::<Runner>(enemy).into_iter().for_each(|mut runner| runner.tell_of(id, threat.clone()));
        }
        Some(())
    }

    fn rebrief(&mut self, id: BodyId, change: impl FnOnce(&mut Brief)) -> Option<()> {
        let mut brief = self.get::<Soldier>(id)?.brief().clone();
        change(&mut brief);
        let entity = self.entity(id)?;
        self.world.entity_mut(entity).insert(Soldier::briefed(brief));
        reset_controls(self, id);
        Some(())
    }

    fn move_body(&mut self, id: BodyId, point: DVec3, yaw_rad: f64) -> Option<()> {
        let place = self.relocate(id, point, yaw_rad)?;
        self.rebrief(id, |brief| brief.home = (place, yaw_rad));
        if let Some(mut runner) = self.get_mut::<Runner>(id) {
            runner.errand = Errand::to(runner.errand.goal());
        }
        reset_controls(self, id);
        let entity = self.entity(id)?;
        if self.get::<Civilian>(id).is_some() {
            let habit = strolling(self, place, id.0..id.0 + 1);
            self.world.entity_mut(entity).insert(stroller(habit));
        }
        self.get_mut::<Rifleman>(id).into_iter().for_each(|mut rifleman| rifleman.start_afresh());
        self.get_mut::<crate::world::Command>(id)?.aim = None;
        self.tell_runners_of(id)
    }

    fn set_goal(&mut self, id: BodyId, point: Option<DVec3>) -> Option<()> {
        let body = self.get::<Body>(id).filter(|body| body.team != Team::CIVILIAN)?;
        let (team, feet, returns_fire) = (body.team, body.motion.feet, !body.kit.arms.is_empty());
        let errand = match point {
            Some(point) => Some(Errand::to(self.stage().snap(point.is_finite().then_some(point)?)?)),
            None => None,
        };
        if let Some(squad) = self.get::<Soldier>(id).map(Soldier::squad) {
            for mate in (0..self.next_id().0).map(BodyId) {
                if self.get::<Soldier>(mate).is_some_and(|it| it.squad() == squad) {
                    let duties = errand.clone().map(Duty::Patrol).into_iter().collect();
                    self.rebrief(mate, |brief| (brief.duties, brief.guard_m) = (duties, None));
                }
            }
            return Some(());
        }
        let mut briefing = RunnerBrief::of_no_enemy(Planner::Grid);
        (briefing.enemies, briefing.threats) = self
            .bodies()
            .filter(|(_, it)| it.team != team)
            .filter_map(|(id, _)| Some((id, self.threat_of(id)?)))
            .unzip();
        Arc::make_mut(&mut self.get_mut::<SpawnRecord>(id)?.body_spec).feet = feet;
        reset_controls(self, id);
        let entity = self.entity(id)?;
        let mut entity = self.world.entity_mut(entity);
        let was = entity.take::<Runner>();
        entity.remove::<(Sentry, Rifleman)>();
        match errand {
            Some(errand) => {
                let mut runner = was.unwrap_or_else(|| Runner::new(briefing, errand.clone()));
                runner.errand = errand;
                runner.returns_fire = returns_fire;
                entity.insert(runner)
            }
            None => entity.insert(Sentry::new(Posture::Stand)),
        };
        Some(())
    }

    pub(super) fn edit(&mut self, edit: Edit) {
        match edit {
            Edit::AddSentry(team, point, yaw_rad) => {
                if let Some((body_spec, _)) = self.newcomer(team, point, yaw_rad) {
                    let id = self.spawn(body_spec, Sentry::new(Posture::Stand));
                    self.tell_runners_of(id);
                }
            }
            Edit::Admit(id, team, point, health) => _ = self.admit(id, team, point, health),
            Edit::Dismiss(id) => {
                self.empty_pockets(id);
                self.edit(Edit::Remove(id));
            }
            Edit::AddSquad(team, point, count) => _ = self.add_squad(team, point, count),
            Edit::AddCivilians(point, count) => _ = self.add_civilians(point, count),
            Edit::Move(id, point, yaw_rad) => _ = self.move_body(id, point, yaw_rad),
            Edit::Remove(id) => {
                self.make_absent(id);
                self.tell_runners_of(id);
            }
            Edit::Goal(id, point) => _ = self.set_goal(id, point),
            Edit::Prop(index, prop) => _ = self.replace_prop(index as usize, prop),
            Edit::Obstacle(number, obstacle) => {
                self.world.resource_mut::<crate::world::Obstacles>().order(number, obstacle);
                self.reshape_now();
            }
            Edit::Fatigue(id, level) => {
                self.get_mut::<Body>(id).into_iter().for_each(|mut it| it.condition.fatigue = bounded(level, 0.0, 1.0));
            }
            Edit::Fear(id, level) => {
                self.get_mut::<Body>(id).into_iter().for_each(|mut it| it.condition.fear = bounded(level, 0.0, 1.0));
            }
        }
    }

    /// Where a runner is bound, or where a soldier's squad has been sent.
    pub(crate) fn goal_of(&self, id: BodyId) -> Option<Place> {
        let sent = || match self.get::<Soldier>(id)?.brief().duties.as_slice() {
            [Duty::Patrol(errand)] if errand.stops().len() == 1 => Some(errand.goal()),
            _ => None,
        };
        self.get::<Runner>(id).map(|runner| runner.errand.goal()).or_else(sent)
    }
}
