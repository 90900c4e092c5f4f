//! Checks a scenario's spec against its map and weapons.

use std::sync::Arc;

use defilade_formats::{Error, Result};

use super::crowds::{self, Crowd};
use super::items::{PlacedItem, place_props, read_items};
use super::member::{self, Member};
use super::rules::Rules;
use super::spec::ScenarioSpec;
use super::timetable::{self, Timetable};
use super::{Referee, ScenarioSource, default_kit, referee};
use crate::ai;
use crate::combat::Armoury;
use crate::physics::Props;
use crate::planning::{MapSource, Planner, Stage};
use crate::world::{BodyId, Items, Simulation, Snapshot, Team};

/// A checked scenario with its map loaded, from which any number of matches can start.
pub struct Scenario {
    pub(crate) source: ScenarioSource,
    pub(crate) spec: ScenarioSpec,
    pub(crate) stage: Arc<Stage>,
    pub(crate) armoury: Armoury,
    pub(crate) rules: Arc<Rules>,
    pub(crate) members: Vec<Member>,
    pub(crate) crowds: Vec<Crowd>,
    /// The level with its props at rest and its items laid out, and nobody in it.
    empty: Snapshot,
}

const PLUGINS: [fn(&mut Simulation); 4] = [ai::plugin, referee::plugin, timetable::plugin, default_kit::plugin];

impl Scenario {
    /// Reads the files that the scenario names, loads its map and checks every key.
    pub fn load(source: ScenarioSource) -> Result<Self> {
        Self::load_with(source, |map| Stage::load(map).map(Arc::new))
    }

    /// For a scenario that was generated for a loaded map, so that no setting can change the map any more.
    pub(crate) fn load_on(source: ScenarioSource, map: MapSource, stage: Arc<Stage>) -> Result<Self> {
        let spec = source.spec()?;
        let remedies = [
            (spec.map.given(), "name the other map in place of this one"),
            (spec.units_per_metre.given(), "give the scale with the map, or in its worldspawn as _units_per_metre"),
            (spec.up.given(), "give the axis with the map"),
        ];
        if let Some((key, remedy)) = remedies.into_iter().find_map(|(key, remedy)| Some((key?, remedy))) {
            return Err(key.error(format!("cannot be set, since the map is {}", map.name)).with_remedy(remedy));
        }
        Self::load_with(source.with_map(map), |_| Ok(stage))
    }

    /// The same scenario on the same map, with one key changed.
    pub(crate) fn with_value(self, key: &str, value: impl serde::Serialize) -> Result<Self> {
        Self::load_with(self.source.with_value(key, value)?, |_| Ok(self.stage))
    }

    pub(crate) fn load_with(
        mut source: ScenarioSource,
        stage_of: impl FnOnce(&MapSource) -> Result<Arc<Stage>>,
    ) -> Result<Self> {
        let spec = source.spec()?;
        spec.teams.require()?;
        let armoury = source.weapon_changes(&spec)?.iter().try_fold(Armoury::built_in(), Armoury::with_changes)?;
        let map = source.map(&spec)?;
        let stage = map.check_for_matches().and_then(|()| stage_of(map))?;
        let members = member::read_all(&spec.teams, &stage, &armoury, &source.repertoire)?;
        let items = read_items(spec.items.items(), &stage, &armoury)?;
        let name = spec.name.name()?.unwrap_or_else(|| source.default_name());
        let rules = Arc::new(Rules::read(name, &spec, &members, &items, &stage)?);

        let crowds = crowds::read_all(spec.crowds.items(), &members, &stage)?;
        let timetable = Timetable::read(spec.obstacles.items(), &stage)?;
        // What soldiers plan with is made now, so that no tick waits for it, and while the props settle.
        let prepare = || {
            for training in members.iter().filter_map(|member| member.training.as_ref()) {
                stage.buildings();
                _ = (!training.tactics.is_empty()).then(|| stage.route_table());
                _ = (training.guard_m.is_some() && training.tactics.contains(&"defend")).then(|| stage.tags());
            }
        };
        let (mut empty, ()) = rayon::join(|| Simulation::new(stage.clone(), 0, &PLUGINS), prepare);
        empty.world.insert_resource(Referee::new(rules.clone()));
        empty.world.insert_resource(default_kit::DefaultKit::of(&armoury)?);
        let count_props = |simulation: &Simulation| simulation.world.resource::<Props>().0.len();
        let level_props = count_props(&empty);
        place_props(&spec, &mut empty)?;
        let has_props = level_props + count_props(&empty) > 0;
        let plans_by_regions = members.iter().any(|member| matches!(member.planner, Planner::Quartz | Planner::Flat));
        if plans_by_regions || has_props || !crowds.is_empty() || !timetable.is_empty() {
            empty.heed_ground(!crowds.is_empty());
        }
        timetable.order(0, &mut empty.world.resource_mut());
        empty.world.insert_resource(timetable);
        for PlacedItem { goods, place, respawn_s } in items {
            empty.world.resource_mut::<Items>().place(goods, place.feet, respawn_s);
        }
        let scenario = Self { source, spec, stage, armoury, rules, members, crowds, empty: empty.snapshot() };
        scenario.check_room()?;
        Ok(scenario)
    }

    /// A match at tick 0. The same seed gives the same match.
    pub fn start(&self, seed: u64) -> Simulation {
        let mut simulation = Simulation::bare(self.stage.clone(), &PLUGINS);
        simulation.restore(&self.empty);
        simulation.reseed(seed);
        self.spawn_all(&mut simulation, seed);
        simulation.reshape_now();
        crowds::spawn_all(&self.crowds, &mut simulation, seed);
        simulation
    }

    /// Whether only its time limit can end it, and that is the longest there is, as in a saved sandbox.
    pub(crate) fn is_endless(&self) -> bool {
        let Rules { teams, kill_limit, time_limit_ticks, .. } = &*self.rules;
        *time_limit_ticks == defilade_nav::clock::ticks(super::rules::MAX_TIME_LIMIT_S)
            && kill_limit.is_none()
            && teams.iter().all(|team| team.objectives.is_empty())
            && self.members.iter().any(|member| member.body_spec.respawn_s.is_some())
    }

    /// The body of the member with this name. Members without one are called `TEAM-1`, `TEAM-2` and so on.
    pub fn body(&self, name: &str) -> Result<BodyId> {
        member::find(&self.members, name, &self.rules.name)
    }

    pub(crate) fn team(&self, name: &str, place: &str) -> Result<Team> {
        let names = || self.rules.teams.iter().map(|side| side.name.as_str());
        let index = names().position(|known| defilade_formats::document::is_same_name(known, name));
        index.map(|index| Team(index as u8)).ok_or_else(|| Error::unknown(place, "team", name, names()))
    }

    /// The map with its areas.
    pub fn stage(&self) -> &Arc<Stage> {
        &self.stage
    }
}
