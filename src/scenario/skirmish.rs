//! A skirmish on any level, with the teams, patrols, objectives and items that its entities give.

use std::collections::BTreeMap;

use defilade_formats::document::WRITTEN_AT;
use defilade_nav::level::MapEntity;
use defilade_nav::mesh::Place;
use toml::{Table, Value};

use super::ScenarioSource;
use crate::planning::Stage;

const SQUAD: i64 = 4;
const USUAL_TEAMS: [&str; 2] = ["blue", "orange"];

fn table<const KEYS: usize>(entries: [(&str, Value); KEYS]) -> Table {
    entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

fn push(table: &mut Table, key: &str, value: impl Into<Value>) {
    if let Value::Array(list) = table.entry(key).or_insert_with(|| Value::Array(Vec::new())) {
        list.push(value.into());
    }
}

fn point(place: Place) -> Value {
    place.feet.to_array().to_vec().into()
}

/// With those of `keys` that the entity gives.
fn with_keys(mut table: Table, entity: &MapEntity, keys: &[&str]) -> Table {
    table.extend(
        keys.iter()
            .filter_map(|&key| Some((key.to_owned(), entity.get(key).filter(|value| !value.is_empty())?.into()))),
    );
    table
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
    let by_default = || (entity.classname == "team_spawn").then(|| USUAL_TEAMS[0].to_owned());
    given
        .or_else(by_default)
        .or_else(|| in_class().map(|colour| colour.replace("red", "orange")))
        .filter(|_| !entity.classname.starts_with("info_"))
}

/// `with_scout` adds an unarmed bot that runs the Grid route, for the overlay to show.
pub fn skirmish_on(stage: &Stage, with_scout: bool) -> ScenarioSource {
    let placed = stage
        .level
        .entities
        .iter()
        .filter_map(|entity| Some((entity, stage.nav.drop_to_floor(&stage.level, entity.origin)?)));
    let mut teams: BTreeMap<String, Table> = BTreeMap::new();
    let (mut root, mut patrols) = (
        table([("name", "skirmish".into()), (WRITTEN_AT, stage.level.name.as_str().into())]),
        BTreeMap::<_, Vec<(i64, Place)>>::new(),
    );
    for (entity, place) in placed {
        let team = team_of(entity).unwrap_or_else(|| USUAL_TEAMS[0].to_owned());
        let origin = || (WRITTEN_AT, Value::from(stage.level.place("entity", entity.line)));
        let spot = |kind: &str| table([("kind", kind.into()), ("at", point(place)), origin()]);
        let item = entity.get("item").unwrap_or("case");
        let (key, value): (_, Value) = match entity.classname.as_str() {
            _ if entity.is_spawn() && team_of(entity).is_some() => ("spawn", point(place)),
            "objective_reach" => ("objectives", with_keys(spot("reach"), entity, &["radius_m"]).into()),
            "objective_hold" => (
                "objectives",
                with_keys(
                    table([("kind", "hold".into()), ("at", point(place)), ("time_s", 30.into()), origin()]),
                    entity,
                    &["radius_m", "time_s"],
                )
                .into(),
            ),
            "objective_item" => {
                push(
                    &mut root,
                    "items",
                    table([("kind", "objective".into()), ("name", item.into()), ("at", point(place)), origin()]),
                );
                ("objectives", table([("kind", "collect".into()), ("item", item.into())]).into())
            }
            "item_supply" => {
                let usual = table([("kind", "ammo".into()), ("name", "rifle".into()), ("at", point(place)), origin()]);
                push(&mut root, "items", with_keys(usual, entity, &["kind", "name", "amount", "respawn_s"]));
                continue;
            }
            "path_patrol" => {
                let order = entity.get("order").and_then(|order| order.parse().ok()).unwrap_or(1);
                teams.entry(team.clone()).or_insert_with(|| table([origin()]));
                patrols.entry((team, entity.get("route").unwrap_or("patrol"))).or_default().push((order, place));
                continue;
            }
            _ => continue,
        };
        let own = teams.entry(team).or_insert_with(|| table([origin()]));
        if !own.get(key).and_then(Value::as_array).is_some_and(|list| list.contains(&value)) {
            push(own, key, value);
        }
    }

    for name in USUAL_TEAMS {
        if teams.len() < USUAL_TEAMS.len() {
            teams.entry(name.to_owned()).or_default();
        }
    }
    for team in teams.values_mut() {
        push(team, "members", table([("count", SQUAD.into())]));
        team.extend(table([
            ("weapons", vec!["rifle", "pistol", "frag_grenade", "smoke_grenade"].into()),
            ("armour", 40.into()),
            ("bandages", 2.into()),
        ]));
    }
    for ((team, _), mut stops) in patrols {
        stops.sort_by_key(|(order, _)| *order);
        let route: Vec<Value> = stops.into_iter().map(|(_, place)| point(place)).collect();
        push(teams.entry(team).or_default(), "members", table([("spawn", route[0].clone()), ("route", route.into())]));
    }
    if let Some(first) = teams.values_mut().next().filter(|_| with_scout) {
        let ground = || stage.nav.largest_piece().map(|id| stage.nav.place(id, stage.nav.area(id).outline.centroid()));
        let roomy = || ground().filter(|place| stage.nav.area(place.area).outline.area_m2() > 2.0);
        let along = |a: &Place, b: &Place| a.feet.truncate().element_sum().total_cmp(&b.feet.truncate().element_sum());
        let route: Vec<Value> =
            [roomy().max_by(along), roomy().min_by(along)].into_iter().flatten().map(point).collect();
        if !route.is_empty() {
            push(
                first,
                "members",
                table([
                    ("name", "scout".into()),
                    ("brain", "runner".into()),
                    ("weapons", Value::Array(Vec::new())),
                    ("route", route.into()),
                ]),
            );
        }
    }
    root.insert("teams".to_owned(), Value::Table(teams.into_iter().map(|(name, team)| (name, team.into())).collect()));
    ScenarioSource::from_text(format!("the skirmish on {}", stage.level.name), root.to_string())
}
