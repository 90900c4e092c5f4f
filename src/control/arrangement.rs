//! A match's bodies, goals, props and obstacles as they now stand, written as a scenario.

use std::collections::BTreeSet;

use defilade_formats::document::{Key, Located, Points, is_same_name, to_centimetre};
use defilade_formats::{Error, Result};
use defilade_nav::agent::stance::Gait;
use defilade_nav::mesh::Obstacle;
use glam::DVec3;

use super::edits::STROLL_M;
use super::{Edit, Input};
use crate::ai::{Runner, Soldier};
use crate::physics::Props;
use crate::scenario::Scenario;
use crate::scenario::member::Member;
use crate::scenario::spec::{
    BriefingLevel, CrowdSpec, GroupSpec, ObjectiveKind, ObjectiveSpec, ObstacleKind, ObstacleSpec, PropSpec,
    ScenarioSpec,
};
use crate::world::{Body, BodyId, Obstacles, Simulation, SpawnRecord, Team};

fn whole_degrees(yaw_rad: f64) -> Key<f64> {
    yaw_rad.to_degrees().rem_euclid(360.0).round().into()
}

struct Arrangement<'a> {
    scenario: &'a Scenario,
    simulation: &'a Simulation,
    edits: Vec<Edit>,
}

impl Arrangement<'_> {
    fn is_edited(&self, is_wanted: impl Fn(Edit) -> bool) -> bool {
        self.edits.iter().copied().any(is_wanted)
    }

    fn is_removed(&self, id: BodyId) -> bool {
        self.is_edited(|edit| edit == Edit::Remove(id) || edit == Edit::Dismiss(id))
    }

    fn kept_members(&self) -> impl Iterator<Item = &Member> {
        let members = (0..).map(BodyId).zip(&self.scenario.members);
        members.filter(|&(id, _)| !self.is_removed(id)).map(|(_, member)| member)
    }

    /// Its place and facing. One who has fallen, or who arrives later, is put back where it began.
    fn stand(&self, id: BodyId, body: &Body) -> (DVec3, f64) {
        let began = self.simulation.get::<SpawnRecord>(id).map(|it| (it.body_spec.feet, it.body_spec.yaw_rad));
        let is_moved = || self.is_edited(|edit| matches!(edit, Edit::Move(moved, ..) if moved == id));
        let now = self
            .simulation
            .stage()
            .snap(body.motion.feet)
            .filter(|_| body.is_alive() && (is_moved() || !self.scenario.rules.arrives_later(id)));
        now.map(|place| (place.feet, body.aim.yaw_rad)).or(began).unwrap_or_default()
    }

    /// A newcomer's may be that of one who was saved before.
    fn name(&self, id: BodyId) -> Option<String> {
        let (mut name, members) =
            (self.simulation.get::<SpawnRecord>(id)?.body_spec.name.to_string(), &self.scenario.members);
        while id.index() >= members.len() && members.iter().any(|member| member.is_called(&name)) {
            name.push('+');
        }
        Some(name)
    }

    /// A member is written whole, since a key left to its team would also reach those who were added.
    fn member(&self, id: BodyId, body: &Body) -> Option<GroupSpec> {
        let (soldier, runner) = (self.simulation.get::<Soldier>(id), self.simulation.get::<Runner>(id));
        let is_mate = |other| {
            other == id
                || soldier.zip(self.simulation.get::<Soldier>(other)).is_some_and(|(a, b)| a.squad() == b.squad())
        };
        let is_sent = self.is_edited(|edit| {
            matches!(edit, Edit::Goal(other, _) if is_mate(other))
                || matches!(edit, Edit::Move(other, ..) if other == id && runner.is_some())
        });
        let (feet, yaw_rad) = self.stand(id, body);
        let member = self.scenario.members.get(id.index());
        let mut spec = GroupSpec {
            name: self.name(id)?.into(),
            count: Key::default(),
            spawn: to_centimetre(feet).into(),
            facing_deg: whole_degrees(yaw_rad),
            ..member.map(|member| GroupSpec::clone(&member.spec)).unwrap_or_default()
        };
        if member.is_some_and(|member| member.training.is_none()) {
            spec.take_soldier_keys();
        }
        if member.is_some_and(|member| !member.follows_a_route()) {
            spec.route = Key::default();
        }
        if is_sent || member.is_none() {
            spec.take_path_keys();
            spec.guard_m = Key::default();
            spec.route = self.simulation.goal_of(id).map(|goal| to_centimetre(goal.feet).into()).unwrap_or_default();
            match soldier {
                None => {
                    spec.take_runner_keys();
                    spec.take_soldier_keys();
                    spec.brain = if runner.is_some() { "runner" } else { "sentry" }.into();
                }
                Some(soldier) => spec.squad = spec.squad.or(&format!("squad-{}", soldier.squad()).into()),
            }
        }
        if let Some(Runner { briefing, returns_fire, .. }) = runner {
            spec.planner = briefing.planner.into();
            spec.risk = briefing.settings.risk_vs_time.into();
            spec.returns_fire = (*returns_fire).into();
        } else {
            spec.take_runner_keys();
        }
        if member.is_none() && soldier.is_some() {
            spec.brain = "soldier".into();
            spec.briefing = BriefingLevel::Nothing.into();
            spec.gait = Gait::Run.into();
        }
        Some(spec)
    }

    /// `None` once all whom it is about have been removed.
    fn objective(&self, spec: &ObjectiveSpec, teams: &[&str]) -> Option<ObjectiveSpec> {
        let is_there = |name: &str| {
            teams.iter().any(|team| is_same_name(team, name))
                || self.kept_members().any(|member| member.is_called(name))
        };
        let mut spec = spec.clone();
        for names in [&mut spec.target.value, &mut spec.brings.value, &mut spec.waves.value].into_iter().flatten() {
            names.retain(|name| is_there(&name.value));
        }
        let has_enemy = teams.len() > 1 || spec.kind.value != Some(ObjectiveKind::Eliminate);
        let has_target = spec.target.get().is_none_or(|names| !names.is_empty());
        (has_enemy && has_target && spec.member.get().is_none_or(|name| is_there(name))).then_some(spec)
    }

    fn teams(&self) -> Vec<(&str, GroupSpec)> {
        let bodies =
            |team: Team| self.simulation.bodies().filter(move |(id, it)| it.team == team && !self.is_removed(*id));
        let all = (0..).map(Team).zip(self.scenario.spec.teams.entries());
        let manned: Vec<_> = all.filter(|(team, _)| bodies(*team).count() > 0).collect();
        let names: Vec<&str> = manned.iter().map(|(_, spec)| spec.origin.key.as_str()).collect();
        let arranged = manned.iter().map(|&(team, Located { value: spec, .. })| GroupSpec {
            in_order: spec.in_order.clone(),
            objectives: spec.objectives.items().iter().filter_map(|it| self.objective(&it.value, &names)).collect(),
            members: bodies(team).filter_map(|(id, body)| self.member(id, body)).collect(),
            ..GroupSpec::default()
        });
        names.iter().copied().zip(arranged).collect()
    }

    /// The scenario's own crowds are drawn anew by the seed; only those who were placed are saved one by one.
    fn crowds(&self) -> Vec<CrowdSpec> {
        let is_moved = |id| self.is_edited(|edit| matches!(edit, Edit::Move(moved, ..) if moved == id));
        let mut crowds = Vec::new();
        let mut drawn = BTreeSet::new();
        for (spec, crowd) in self.scenario.spec.crowds.items().iter().zip(&self.scenario.crowds) {
            let left: Vec<BodyId> = crowd.ids().filter(|&id| !self.is_removed(id) && !is_moved(id)).collect();
            if left.is_empty() {
                continue;
            }
            let mut spec = CrowdSpec { count: (left.len() as u32).into(), ..spec.value.clone() };
            if spec.leader.get().is_some_and(|name| !self.kept_members().any(|member| member.is_called(name))) {
                spec.leader = Key::default();
                spec.activity = Key::default();
            }
            crowds.push(spec);
            drawn.extend(left);
        }
        let civilians = self.simulation.bodies().filter(|(_, body)| body.team == Team::CIVILIAN);
        for (id, body) in civilians.filter(|&(id, _)| !drawn.contains(&id) && !self.is_removed(id)) {
            let near = to_centimetre(self.stand(id, body).0).into();
            crowds.push(CrowdSpec { count: 1.into(), near, radius_m: STROLL_M.into(), ..CrowdSpec::default() });
        }
        crowds
    }

    /// `None` if one is off the floor, since no scenario can hold that.
    fn on_floor(&self, points: &[DVec3]) -> Option<Key<Points>> {
        let snapped = points.iter().map(|&point| Some(to_centimetre(self.simulation.stage().snap(point)?.feet)));
        snapped.collect::<Option<Points>>().map(Key::from)
    }

    fn obstacles(&self) -> Vec<ObstacleSpec> {
        let is_edited = |number: u32| self.is_edited(|edit| matches!(edit, Edit::Obstacle(own, _) if own == number));
        let own = (1..).zip(self.scenario.spec.obstacles.items()).filter(|&(number, _)| !is_edited(number));
        let standing = self.simulation.world.resource::<Obstacles>().numbered();
        let placed = standing.filter(|&(number, _)| is_edited(number)).filter_map(|(_, obstacle)| {
            let (kind, at, facing_deg) = match obstacle {
                Obstacle::Barricade(ends) => (ObstacleKind::Barricade, self.on_floor(&ends)?, Key::default()),
                Obstacle::Sandbags(ends) => (ObstacleKind::Sandbags, self.on_floor(&ends)?, Key::default()),
                Obstacle::Vehicle(at, yaw_rad) => {
                    (ObstacleKind::Vehicle, self.on_floor(&[at])?, whole_degrees(yaw_rad))
                }
                Obstacle::LockedDoor(at) => (ObstacleKind::LockedDoor, self.on_floor(&[at])?, Key::default()),
                _ => return None,
            };
            Some(ObstacleSpec { kind: kind.into(), at, facing_deg, ..ObstacleSpec::default() })
        });
        own.map(|(_, spec)| spec.value.clone()).chain(placed).collect()
    }

    fn props(&self) -> impl Iterator<Item = PropSpec> {
        let props = self.simulation.world.resource::<Props>().0.iter();
        props.filter_map(|prop| Some(PropSpec { kind: prop.kind.name().into(), at: self.on_floor(&[prop.foot()])? }))
    }
}

impl Scenario {
    /// A scenario that starts as a match of this one now stands, after these inputs. It names its map as `map`.
    pub(crate) fn arrangement<'a>(
        &'a self,
        simulation: &'a Simulation,
        inputs: impl Iterator<Item = &'a Input>,
        map: &str,
    ) -> Result<ScenarioSpec> {
        let edits = inputs.filter_map(|input| if let Input::Edit(edit) = input { Some(*edit) } else { None }).collect();
        let arrangement = Arrangement { scenario: self, simulation, edits };
        let teams = arrangement.teams();
        if teams.is_empty() {
            return Err(Error::new(&self.rules.name, "a scenario needs a fighter").with_remedy("place one first"));
        }
        Ok(ScenarioSpec {
            version: crate::scenario::FORMAT_VERSION.into(),
            map: map.into(),
            units_per_metre: Located::new(self.source.map.as_ref().and_then(|map| map.units_per_metre)),
            up: Located::new(self.source.map.as_ref().and_then(|map| defilade_formats::mesh::up_of(&map.bytes))),
            map_props: false.into(),
            difficulty: Key::default(),
            difficulties: Key::default(),
            teams: teams.into_iter().collect(),
            crowds: arrangement.crowds().into_iter().collect(),
            obstacles: arrangement.obstacles().into_iter().collect(),
            props: arrangement.props().collect(),
            weapons_file: Key::default(),
            weapons: Located::new(self.armoury.changes()?),
            ..self.spec.clone()
        })
    }
}
