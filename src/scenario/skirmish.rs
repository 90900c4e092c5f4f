//! A skirmish on any level, with the teams, patrols, objectives and items that its entities give.

use std::collections::BTreeMap;

use defilade_formats::Result;
use defilade_formats::document::{Key, Located, Node, Point, Points};
use defilade_nav::level::MapEntity;
use defilade_nav::mesh::Place;
use serde::de::DeserializeOwned;

use super::ScenarioSource;
use super::spec::{GroupSpec, ItemKind, ItemSpec, ObjectiveKind, ObjectiveSpec, ScenarioSpec};
use crate::planning::Stage;

const SQUAD: u32 = 4;
const DEFAULT_TEAMS: [&str; 2] = ["blue", "orange"];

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

/// An unarmed runner between opposite corners of the map.
fn scout(stage: &Stage) -> Option<GroupSpec> {
    let nav = &stage.nav;
    let roomy = nav.largest_component().filter(|&id| nav.area(id).outline.area_m2() > 2.0);
    let roomy: Vec<_> = roomy.map(|id| nav.place(id, nav.area(id).outline.centroid()).feet).collect();
    let along = |a: &&glam::DVec3, b: &&glam::DVec3| a.truncate().element_sum().total_cmp(&b.truncate().element_sum());
    Some(GroupSpec {
        name: "scout".into(),
        brain: "runner".into(),
        weapons: Vec::new().into(),
        route: Points::from_iter([*roomy.iter().max_by(along)?, *roomy.iter().min_by(along)?]).into(),
        ..GroupSpec::default()
    })
}

/// `with_scout` adds an unarmed bot that runs the Grid route, for the overlay to show.
pub fn skirmish_on(stage: &Stage, with_scout: bool) -> Result<ScenarioSource> {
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
    if let Some((first, scout)) = teams.values_mut().next().zip(with_scout.then(|| scout(stage)).flatten()) {
        first.members.push(scout);
    }
    let spec = ScenarioSpec {
        name: "skirmish".into(),
        teams: teams.into_iter().collect(),
        items: items.into_iter().collect(),
        written_at: stage.level.name.as_str().into(),
        ..ScenarioSpec::default()
    };
    Ok(ScenarioSource::from_spec(format!("the skirmish on {}", stage.level.name), &spec))
}
