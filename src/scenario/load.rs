//! Checks a scenario's text against its map and weapons.

use std::sync::Arc;

use defilade_formats::document::Node;
use defilade_formats::{Error, Result};
use defilade_nav::level::PropKind;
use defilade_nav::mesh::{Place, Sampler};

use super::crowds::{self, Crowd};
use super::member::{self, Member};
use super::rules::Rules;
use super::timetable::{self, Timetable};
use super::{Referee, ScenarioSource, referee};
use crate::ai;
use crate::combat::Armoury;
use crate::combat::kit::Arm;
use crate::control::edits;
use crate::physics::Props;
use crate::planning::{Planner, Stage};
use crate::world::{BodyId, Goods, Items, Simulation, Snapshot, Team};

pub(crate) const FORMAT_VERSION: u32 = 1;
const MOST_ITEMS: usize = 10_000;
const KEYS: [&str; 16] = [
    "version",
    "name",
    "description",
    "map",
    "units_per_metre",
    "limits",
    "teams",
    "crowds",
    "obstacles",
    "items",
    "weapons",
    "weapons_file",
    "props",
    "map_props",
    "difficulty",
    "difficulties",
];

/// A checked scenario with its map loaded, from which any number of matches can start.
pub struct Scenario {
    pub(crate) source: ScenarioSource,
    pub(crate) stage: Arc<Stage>,
    pub(crate) armoury: Armoury,
    pub(crate) rules: Arc<Rules>,
    pub(crate) members: Vec<Member>,
    pub(crate) crowds: Vec<Crowd>,
    /// The level with its props at rest and its items laid out, and nobody in it.
    empty: Snapshot,
}

const PLUGINS: [fn(&mut Simulation); 4] = [ai::plugin, referee::plugin, timetable::plugin, edits::plugin];

impl Scenario {
    /// Reads the files that the scenario names, loads its map and checks every key.
    pub fn load(source: ScenarioSource) -> Result<Self> {
        Self::load_with(source, |map| Stage::load(map).map(Arc::new))
    }

    /// For a scenario that was generated for a loaded map, so that no setting can change the map any more.
    pub(crate) fn load_on(source: ScenarioSource, map: crate::planning::MapSource, stage: Arc<Stage>) -> Result<Self> {
        let document = source.document()?;
        let remedies = [
            ("map", "name the other map in place of this one"),
            ("units_per_metre", "give the scale with the map, or in its worldspawn as _units_per_metre"),
        ];
        if let Some((node, remedy)) = remedies.iter().find_map(|(key, remedy)| Some((document.get(key)?, remedy))) {
            return Err(node.error(format!("cannot be set, since the map is {}", map.name)).with_remedy(remedy));
        }
        Self::load_with(source.with_map(map), |_| Ok(stage))
    }

    pub(crate) fn load_with(
        mut source: ScenarioSource,
        stage_of: impl FnOnce(&crate::planning::MapSource) -> Result<Arc<Stage>>,
    ) -> Result<Self> {
        let document = source.document()?;
        document.check_version(FORMAT_VERSION)?;
        document.allow(&KEYS)?.require("teams")?;
        let mut armoury = Armoury::built_in();
        if let Some(file) = document.get("weapons_file") {
            armoury = armoury.with_changes(&source.own_weapons(file)?)?;
        }
        if let Some(changes) = document.get("weapons") {
            armoury = armoury.with_changes(changes)?;
        }
        let stage = stage_of(source.map(&document)?)?;
        let members = member::read_all(document.require("teams")?, &stage, &armoury, &source.repertoire)?;
        let items = read_items(document.items_of("items"), &stage, &armoury)?;
        let name = document.optional("name", Node::name)?.unwrap_or_else(|| source.default_name());
        let rules = Arc::new(Rules::read(name, &document, &members, &items, &stage)?);

        let crowds = crowds::read_all(document.items_of("crowds"), &members, &stage)?;
        let timetable = Timetable::read(document.items_of("obstacles"), &stage)?;
        let mut empty = Simulation::new(stage.clone(), 0, &PLUGINS);
        empty.world.insert_resource(Referee::new(rules.clone()));
        empty.world.insert_resource(edits::Depot::of(&armoury)?);
        let count_props = |simulation: &Simulation| simulation.world.resource::<Props>().0.len();
        let level_props = count_props(&empty);
        place_props(&document, &mut empty)?;
        let has_props = level_props + count_props(&empty) > 0;
        let plans_by_regions = members.iter().any(|member| matches!(member.planner, Planner::Quartz | Planner::Flat));
        if plans_by_regions || has_props || !crowds.is_empty() || !timetable.is_empty() {
            empty.heed_ground(!crowds.is_empty());
        }
        // What soldiers plan with is made now, so that no tick waits for it.
        for training in members.iter().filter_map(|member| member.training.as_ref()) {
            stage.survey();
            _ = (!training.tactics.is_empty()).then(|| stage.express());
        }
        timetable.order(0, &mut empty.world.resource_mut());
        empty.world.insert_resource(timetable);
        for PlacedItem { goods, place, respawn_s } in items {
            empty.world.resource_mut::<Items>().place(goods, place.feet, respawn_s);
        }
        let scenario = Self { source, stage, armoury, rules, members, crowds, empty: empty.snapshot() };
        scenario.check_room()?;
        Ok(scenario)
    }

    /// A match at tick 0. The same seed gives the same match.
    pub fn start(&self, seed: u64) -> Simulation {
        let mut simulation = Simulation::bare(self.stage.clone(), &PLUGINS);
        simulation.restore(&self.empty);
        simulation.reseed(seed);
        self.muster(&mut simulation, seed);
        simulation.reshape_now();
        crowds::muster(&self.crowds, &mut simulation, seed);
        simulation
    }

    /// Whether only its time limit can end it, and that is the longest there is, as in a saved sandbox.
    pub(crate) fn is_endless(&self) -> bool {
        let Rules { teams, kill_limit, time_limit_ticks, .. } = &*self.rules;
        *time_limit_ticks == defilade_nav::clock::ticks(super::rules::MAX_TIME_LIMIT_S)
            && kill_limit.is_none()
            && teams.iter().all(|team| team.objectives.is_empty())
            && self.members.iter().any(|member| member.recruit.respawn_s.is_some())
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

/// A point as a name, as "X,Y,Z" or as [X, Y, Z].
pub fn read_place(node: &Node, stage: &Stage) -> Result<Place> {
    let parts: Vec<String> = node.items().iter().map(Node::text).collect::<Result<_>>()?;
    if node.items().len() != if node.is_numbers() { 3 } else { 1 } {
        return Err(node.error("must be one point").with_remedy("give [X, Y, Z] in metres, or an entity's targetname"));
    }
    stage.place(&parts.join(","), &node.place)
}

/// One point, or a list of them.
pub fn read_places(node: &Node, stage: &Stage) -> Result<Vec<Place>> {
    let points = if node.is_numbers() { std::slice::from_ref(node) } else { node.items() };
    if points.is_empty() {
        return Err(node.error("must have at least one point"));
    }
    points.iter().map(|point| read_place(point, stage)).collect()
}

fn place_props(document: &Node, simulation: &mut Simulation) -> Result<()> {
    let (stage, count) = (simulation.stage().clone(), |it: &Simulation| it.world.resource::<Props>().0.len());
    if !document.flag_or("map_props", true)? {
        (0..count(simulation)).rev().for_each(|index| _ = simulation.replace_prop(index, None));
    }
    for node in document.items_of("props") {
        let kinds = [PropKind::Crate, PropKind::Barrel].map(|kind| (kind.name(), kind));
        let kind = node.allow(&["kind", "at"])?.require("kind")?.choice("kind of prop", &kinds)?;
        for place in read_places(node.require("at")?, &stage)? {
            if count(simulation) >= defilade_nav::level::limits::PROPS {
                return Err(node.error(format!("is past the limit of {} props", defilade_nav::level::limits::PROPS)));
            }
            if !simulation.replace_prop(usize::MAX, Some((kind, place.feet))) {
                return Err(node.error("has no room, since other props fill the floor around it"));
            }
        }
    }
    Ok(())
}

pub struct PlacedItem {
    pub goods: Goods,
    pub place: Place,
    pub respawn_s: Option<f64>,
}

/// Random ones are on the largest piece of ground that can be got about by walking alone.
fn item_places(node: &Node, index: u64, stage: &Stage) -> Result<Vec<Place>> {
    let at = node.require("at")?;
    if !at.text().is_ok_and(|text| text.eq_ignore_ascii_case("random")) {
        return match node.get("count").or(node.get("seed")) {
            Some(key) => Err(key.error("applies only with at = \"random\"")),
            None => read_places(at, stage),
        };
    }
    let (nav, count) = (&stage.pavement().nav, node.whole_or("count", 1..=MOST_ITEMS as u32, 1)?);
    if nav.largest_piece().next().is_none() {
        return Err(at.error("needs floor on which a body can walk upright"));
    }
    let mut rng = defilade_nav::random::stream(node.whole_or("seed", 0..=u32::MAX, 1)?.into(), "items", [index, 0]);
    let ground = Sampler::new(nav, nav.largest_piece());
    Ok((0..count).map(|_| ground.draw(&mut rng)).collect())
}

fn read_items(nodes: &[Node], stage: &Stage, armoury: &Armoury) -> Result<Vec<PlacedItem>> {
    const KINDS: [&str; 6] = ["weapon", "ammo", "health", "bandage", "armour", "objective"];
    let mut items = Vec::new();
    for (index, node) in (0..).zip(nodes) {
        let kind = node
            .allow(&["kind", "name", "amount", "at", "count", "seed", "respawn_s"])?
            .require("kind")?
            .choice("kind of item", &KINDS.map(|kind| (kind, kind)))?;
        let amount = |default| node.whole_or("amount", 1..=100_000, default);
        let goods = match kind {
            "weapon" => {
                let weapon = node.require("name").and_then(|name| armoury.get(&name.text()?, &name.place))?;
                Goods::Weapon {
                    spare_rounds: node.whole_or("amount", 0..=100_000, weapon.spare_rounds)?,
                    arm: Arm::loaded(weapon),
                }
            }
            "ammo" => Goods::Ammo {
                kind: node.require("name").and_then(|name| armoury.ammo(&name.text()?, &name.place))?,
                rounds: amount(30)?,
            },
            "health" => Goods::Medkits(amount(1)?),
            "bandage" => Goods::Bandages(amount(1)?),
            "armour" => Goods::Armour(amount(50)?),
            _ => match node.get("amount") {
                Some(amount) => {
                    return Err(amount
                        .error("does not apply to an objective item")
                        .with_remedy("give `at` a point for each"));
                }
                None => Goods::Trophy(node.require("name")?.name()?.into()),
            },
        };
        let respawn_s = node.optional("respawn_s", |wait| wait.number(0.0..=86_400.0))?;
        let places = item_places(node, index, stage)?;
        items.extend(places.into_iter().map(|place| PlacedItem { goods: goods.clone(), place, respawn_s }));
        if items.len() > MOST_ITEMS {
            return Err(Error::new(&node.place, format!("the scenario has more than the limit of {MOST_ITEMS} items")));
        }
    }
    Ok(items)
}
