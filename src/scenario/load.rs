//! Checks a scenario's spec against its map and weapons.

use std::sync::{Arc, OnceLock};

use defilade_formats::{Error, Result};

use super::crowds::{self, Crowd};
use super::items::{PlacedItem, place_props, read_items};
use super::member::{self, Member};
use super::rules::Rules;
use super::spec::ScenarioSpec;
use super::timetable::{self, Timetable};
use super::{Distribution, Referee, ScenarioSource, default_kit, referee};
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
    items: Vec<PlacedItem>,
    timetable: Timetable,
    /// The level with its props at rest, and nobody in it.
    empty: Arc<Snapshot>,
}

const PLUGINS: [fn(&mut Simulation); 4] = [ai::plugin, referee::plugin, timetable::plugin, default_kit::plugin];

fn empty_level(spec: &ScenarioSpec, members: &[Member], stage: &Arc<Stage>, is_obstructed: bool) -> Result<Snapshot> {
    // What soldiers plan with is made now, so that no tick waits for it.
    for training in members.iter().filter_map(|member| member.training.as_ref()) {
        stage.buildings();
        _ = (!training.tactics.is_empty()).then(|| stage.route_table());
        _ = (training.guard_m.is_some() && training.tactics.contains(&"defend")).then(|| stage.tags());
    }
    let mut empty = Simulation::new(stage.clone(), 0, &PLUGINS);
    let count_props = |simulation: &Simulation| simulation.world.resource::<Props>().0.len();
    let level_props = count_props(&empty);
    place_props(spec, &mut empty)?;
    let has_props = level_props + count_props(&empty) > 0;
    let plans_by_regions = members.iter().any(|member| matches!(member.planner, Planner::Quartz | Planner::Flat));
    if plans_by_regions || has_props || is_obstructed {
        empty.heed_ground(!spec.crowds.items().is_empty());
    }
    Ok(empty.snapshot())
}

impl Scenario {
    /// Reads the files that the scenario names, loads its map and checks every key.
    ///
    /// One with `maps` or `places` gets those of the seed 1.
    pub fn load(source: ScenarioSource) -> Result<Self> {
        Self::draw(source, 1)
    }

    /// The same with the map and places of any seed.
    pub fn draw(source: ScenarioSource, seed: u64) -> Result<Self> {
        Distribution::load(source, |map| Stage::load(map).map(Arc::new))?.into_scenario(seed)
    }

    /// For a scenario that was generated for a loaded map, so that no setting can change the map any more.
    pub(crate) fn load_on(source: ScenarioSource, map: MapSource, stage: Arc<Stage>) -> Result<Self> {
        let spec = source.spec()?;
        let remedies = [
            (spec.map.given().or(spec.maps.given()), "name the other map in place of this one"),
            (spec.units_per_metre.given(), "give the scale with the map, or in its worldspawn as _units_per_metre"),
            (spec.up.given(), "give the axis with the map"),
        ];
        if let Some((key, remedy)) = remedies.into_iter().find_map(|(key, remedy)| Some((key?, remedy))) {
            return Err(key.error(format!("cannot be set, since the map is {}", map.name)).with_remedy(remedy));
        }
        Self::load_with(source.with_map(map), |_| Ok(stage.clone()))
    }

    /// The same scenario on the same map, with one key changed.
    pub(crate) fn with_value(self, key: &str, value: impl serde::Serialize) -> Result<Self> {
        Self::load_with(self.source.with_value(key, value)?, |_| Ok(self.stage.clone()))
    }

    pub(crate) fn load_with(
        source: ScenarioSource,
        stage_of: impl Fn(&MapSource) -> Result<Arc<Stage>>,
    ) -> Result<Self> {
        Distribution::load(source, stage_of)?.into_scenario(1)
    }

    /// Checks a spec that has no random places. `empty` is shared by scenarios that differ only in their points.
    pub(super) fn assemble(
        source: ScenarioSource,
        spec: ScenarioSpec,
        armoury: Armoury,
        stage: Arc<Stage>,
        empty: &OnceLock<Arc<Snapshot>>,
    ) -> Result<Self> {
        let members = member::read_all(&spec.teams, &stage, &armoury, &source.repertoire)?;
        let items = read_items(spec.items.items(), &stage, &armoury)?;
        let name = spec.name.name()?.unwrap_or_else(|| source.default_name());
        let rules = Arc::new(Rules::read(name, &spec, &members, &items, &stage)?);

        let crowds = crowds::read_all(spec.crowds.items(), &members, &stage)?;
        let timetable = Timetable::read(spec.obstacles.items(), &stage)?;
        let empty = match empty.get() {
            Some(known) => known.clone(),
            None => {
                let is_obstructed = !crowds.is_empty() || !timetable.is_empty();
                let made = empty_level(&spec, &members, &stage, is_obstructed)?;
                empty.get_or_init(|| made.into()).clone()
            }
        };
        Ok(Self { source, spec, stage, armoury, rules, members, crowds, items, timetable, empty })
    }

    /// A match at tick 0. The same seed gives the same match.
    pub fn start(&self, seed: u64) -> Simulation {
        let mut simulation = Simulation::bare(self.stage.clone(), &PLUGINS);
        self.start_in(&mut simulation, seed);
        simulation
    }

    /// A match that goes on from a snapshot of any scenario's.
    pub(crate) fn resume(snapshot: &Snapshot) -> Simulation {
        let mut simulation = Simulation::bare(snapshot.stage().clone(), &PLUGINS);
        simulation.restore(snapshot);
        simulation
    }

    /// As [`Self::start`], in the world of an earlier match, which saves building a schedule.
    pub(crate) fn start_in(&self, simulation: &mut Simulation, seed: u64) {
        simulation.restore(&self.empty);
        simulation.reseed(seed);
        let world = &mut simulation.world;
        world.insert_resource(Referee::new(self.rules.clone()));
        world.insert_resource(default_kit::DefaultKit::of(&self.armoury));
        self.timetable.order(0, &mut world.resource_mut());
        world.insert_resource(self.timetable.clone());
        for PlacedItem { goods, place, respawn_s } in &self.items {
            world.resource_mut::<Items>().place(goods.clone(), place.feet, *respawn_s);
        }
        self.spawn_all(simulation, seed);
        simulation.reshape_now();
        crowds::spawn_all(&self.crowds, simulation, seed);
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
