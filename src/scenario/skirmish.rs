//! A skirmish on any level, with the teams, patrols, objectives and items that its entities give.

use std::collections::BTreeMap;

use defilade_formats::Result;
use defilade_formats::document::{Key, Located, Node, Point, Points};
use defilade_nav::level::MapEntity;
use defilade_nav::mesh::Place;
use glam::DVec3;
use serde::de::DeserializeOwned;

use super::ScenarioSource;
use super::spec::{GroupSpec, ItemKind, ItemSpec, LimitsSpec, List, ObjectiveKind, ObjectiveSpec, ScenarioSpec};
use crate::planning::Stage;

const SQUAD: u32 = 4;
const DEFAULT_TEAMS: [&str; 2] = ["blue", "orange"];

/// What decides a skirmish that is played.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum SkirmishMode {
    /// The map's own objectives if it has any, and otherwise the next.
    #[default]
    OfTheMap,
    /// Putting the other side out of the fight, or with respawning, a number of kills.
    Eliminate,
    /// Holding the middle of the map for long enough.
    Hold,
}

/// The settings of a skirmish that is played.
#[derive(Debug, Clone, PartialEq)]
pub struct Skirmish {
    /// The first team's, and each other's.
    pub counts: [u32; 2],
    pub skill: &'static str,
    pub weapon: &'static str,
    pub respawns: bool,
    pub mode: SkirmishMode,
}

impl Default for Skirmish {
    fn default() -> Self {
        Self { counts: [SQUAD; 2], skill: "regular", weapon: "rifle", respawns: true, mode: SkirmishMode::OfTheMap }
    }
}

/// The value of an entity's key, read as the scenario key of the same name is.
fn key_of<T: DeserializeOwned>(entity: &MapEntity, written_at: &str, key: &str) -> Result<Key<T>> {
    let text = entity.get(key).filter(|text| !text.is_empty());
    text.map(|text| Node::from_toml(written_at, key, &text.into()).deserialize()).transpose().map(Located::new)
}

/// Quake 3's capture-the-flag spawns name their team in their class.
fn team_of(entity: &MapEntity) -> Option<String> {
    let in_class = || {
        ["blue", "red"]
            .into_iter()
            .find(|colour| entity.classname.starts_with("team_ctf_") && entity.classname.contains(colour))
    };
    let given = entity.get("team").filter(|team| !team.is_empty()).map(str::to_lowercase);
    // TrenchBroom shows a key's default without writing it to the file.
    let by_default = || (entity.classname == "team_spawn").then(|| DEFAULT_TEAMS[0].to_owned());
    given
        .or_else(by_default)
        .or_else(|| in_class().map(|colour| colour.replace("red", "orange")))
        .filter(|_| !entity.classname.starts_with("info_"))
}

/// What a level's entities say about a skirmish.
#[derive(Default)]
struct Layout<'a> {
    teams: BTreeMap<String, GroupSpec>,
    items: Vec<ItemSpec>,
    /// The stops of each patrol with their order, by team and route.
    patrols: BTreeMap<(String, &'a str), Vec<(i64, Place)>>,
}

impl<'a> Layout<'a> {
    fn add(&mut self, entity: &'a MapEntity, place: Place, written_at: &str) -> Result<()> {
        let name = team_of(entity).unwrap_or_else(|| DEFAULT_TEAMS[0].to_owned());
        let new_team = || GroupSpec { written_at: written_at.into(), ..GroupSpec::default() };
        let at_spot = |kind: ObjectiveKind| -> Result<ObjectiveSpec> {
            let radius_m = key_of(entity, written_at, "radius_m")?;
            Ok(ObjectiveSpec { at: place.feet.into(), radius_m, written_at: written_at.into(), ..kind.into() })
        };
        match entity.classname.as_str() {
            _ if entity.is_spawn() && team_of(entity).is_some() => {
                let Points(spawns) =
                    self.teams.entry(name).or_insert_with(new_team).spawn.value.get_or_insert_default();
                let spawn = Located::new(Point::At(place.feet));
                if !spawns.contains(&spawn) {
                    spawns.push(spawn);
                }
            }
            "objective_reach" => {
                self.teams.entry(name).or_insert_with(new_team).objectives.push(at_spot(ObjectiveKind::Reach)?);
            }
            "objective_hold" => {
                let time_s = key_of(entity, written_at, "time_s")?.or(&30.0.into());
                let hold = ObjectiveSpec { time_s, ..at_spot(ObjectiveKind::Hold)? };
                self.teams.entry(name).or_insert_with(new_team).objectives.push(hold);
            }
            "objective_item" => {
                let item = entity.get("item").unwrap_or("case");
                self.items.push(ItemSpec { written_at: written_at.into(), ..ItemSpec::objective(item, place.feet) });
                let objectives = &mut self.teams.entry(name).or_insert_with(new_team).objectives;
                if objectives.items().iter().all(|other| other.value.item != item.into()) {
                    objectives.push(ObjectiveSpec { item: item.into(), ..ObjectiveKind::Collect.into() });
                }
            }
            "item_supply" => self.items.push(ItemSpec {
                kind: key_of(entity, written_at, "kind")?.or(&ItemKind::Ammo.into()),
                name: key_of(entity, written_at, "name")?.or(&"rifle".into()),
                amount: key_of(entity, written_at, "amount")?,
                respawn_s: key_of(entity, written_at, "respawn_s")?,
                at: place.feet.into(),
                written_at: written_at.into(),
                ..ItemSpec::default()
            }),
            "path_patrol" => {
                let order = entity.get("order").and_then(|order| order.parse().ok()).unwrap_or(1);
                self.teams.entry(name.clone()).or_insert_with(new_team);
                self.patrols.entry((name, entity.get("route").unwrap_or("patrol"))).or_default().push((order, place));
            }
            _ => {}
        }
        Ok(())
    }
}

/// Halfway between the two spawns that are furthest apart, or else in the middle of the map.
fn middle(stage: &Stage) -> Option<DVec3> {
    let nav = &stage.nav;
    let main = nav.largest_component().next()?;
    let spawns: Vec<Place> =
        stage.spawns().map(|(_, place)| place).filter(|it| nav.are_joined(main, it.area)).collect();
    let pairs = spawns.iter().flat_map(|&a| spawns.iter().map(move |&b| (a, b)));
    let ends = pairs.max_by_key(|(a, b)| a.feet.distance(b.feet).to_bits()).filter(|(a, b)| a != b);
    let centre = ends.map_or(stage.level.space.bounds().centre(), |(a, b)| a.feet.midpoint(b.feet));
    let roomy = nav.largest_component().filter(|&id| nav.area(id).outline.area_m2() > 2.0);
    let places = roomy.map(|id| nav.place(id, nav.area(id).outline.centroid()).feet);
    places.min_by_key(|feet| feet.distance(centre).to_bits())
}

impl Skirmish {
    /// Gives the teams their soldiers, and the match its goal and its clock.
    fn apply(&self, spec: &mut ScenarioSpec, stage: &Stage) {
        const RESPAWN_S: f64 = 5.0;
        const KILLS_EACH: u32 = 5;
        const HOLD_S: f64 = 90.0;
        let has_own = spec.teams.entries().iter().any(|team| !team.value.objectives.items().is_empty());
        let kills = KILLS_EACH * self.counts[0].max(self.counts[1]);
        let hold = |at: DVec3| ObjectiveSpec {
            at: at.into(),
            radius_m: 6.0.into(),
            time_s: HOLD_S.into(),
            title: "Hold the middle".into(),
            ..ObjectiveKind::Hold.into()
        };
        let (goal, objective, kills) = match (self.mode, middle(stage)) {
            (SkirmishMode::OfTheMap, _) if has_own => ("Meet this map's objectives first.".to_owned(), None, None),
            (SkirmishMode::Hold, Some(at)) => (
                format!("Be the first to hold the middle for {HOLD_S} seconds in all, with no enemy in it."),
                Some(Some(hold(at))),
                None,
            ),
            _ if self.respawns => (format!("Be the first side to make {kills} kills."), Some(None), Some(kills)),
            _ => ("Put the other side out of the fight.".to_owned(), Some(Some(ObjectiveKind::Eliminate.into())), None),
        };
        for (index, Located { value: team, .. }) in spec.teams_mut().iter_mut().enumerate() {
            team.brain = "soldier".into();
            team.skill = self.skill.into();
            team.weapons = [self.weapon, "pistol", "frag_grenade", "smoke_grenade"].into_iter().collect();
            team.respawn_s = Located::new(self.respawns.then_some(RESPAWN_S));
            team.respawns_away = (self.respawns && objective.is_some()).into();
            if self.respawns {
                // One who comes back anyway has nothing to gain by giving up.
                team.tactics = crate::ai::tactics::optional_names().filter(|&name| name != "surrender").collect();
            }
            team.members
                .value
                .iter_mut()
                .flatten()
                .take(1)
                .for_each(|squad| squad.value.count = self.counts[index.min(1)].into());
            objective
                .clone()
                .into_iter()
                .for_each(|objective| team.objectives = objective.into_iter().collect::<List<_>>());
        }
        spec.description =
            format!("{goal} {}", if self.respawns { "The fallen come back." } else { "Nobody comes back." }).into();
        spec.limits = LimitsSpec {
            time_s: 600.0.into(),
            kills: Located::new(kills),
            leader_wins_on_time: true.into(),
            ..LimitsSpec::default()
        }
        .into();
    }
}

/// With no settings it is the plain match that studies use: `baseline` bots, and only the map's own objectives.
pub fn skirmish_on(stage: &Stage, settings: Option<&Skirmish>) -> Result<ScenarioSource> {
    let mut layout = Layout::default();
    for entity in &stage.level.entities {
        if let Some(place) = stage.nav.drop_to_floor(&stage.level, entity.origin) {
            layout.add(entity, place, &stage.level.place("entity", entity.line))?;
        }
    }
    let Layout { mut teams, items, patrols } = layout;
    for name in DEFAULT_TEAMS {
        if teams.len() < DEFAULT_TEAMS.len() {
            teams.entry(name.to_owned()).or_default();
        }
    }
    for team in teams.values_mut() {
        team.members.push(GroupSpec { count: SQUAD.into(), ..GroupSpec::default() });
        team.weapons = ["rifle", "pistol", "frag_grenade", "smoke_grenade"].into_iter().collect();
        team.armour = 40.0.into();
        team.bandages = 2.into();
    }
    for ((team, _), mut stops) in patrols {
        stops.sort_by_key(|(order, _)| *order);
        let route: Points = stops.iter().map(|(_, place)| place.feet).collect();
        let patrol = GroupSpec { spawn: stops[0].1.feet.into(), route: route.into(), ..GroupSpec::default() };
        teams.entry(team).or_default().members.push(patrol);
    }
    let mut spec = ScenarioSpec {
        name: "skirmish".into(),
        teams: teams.into_iter().collect(),
        items: items.into_iter().collect(),
        written_at: stage.level.name.as_str().into(),
        ..ScenarioSpec::default()
    };
    settings.inspect(|settings| settings.apply(&mut spec, stage));
    Ok(ScenarioSource::from_spec(format!("the skirmish on {}", stage.level.name), &spec))
}
