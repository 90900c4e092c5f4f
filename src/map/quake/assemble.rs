//! Parsed entities to a level in metres.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::DVec3;

use super::syntax::{RawBrush, RawEntity};
use crate::error::excerpt;
use crate::geometry::{Brush, Plane};
use crate::map::level::Counts;
use crate::map::{Level, MapEntity, Piece, Substance, limits};
use crate::{Error, Result};

const QUAKE_UNITS_PER_METRE: f64 = 32.0;

/// What an entity's class makes of its brushes.
#[derive(Clone, Copy)]
enum Role {
    AsTextured,
    All(Substance),
    LeftOut,
}

fn role(classname: &str, entity: &RawEntity) -> Role {
    const STARTS_OFF: u32 = 1;
    // The games deal `dmg` once a second or faster, 5 if it is not given.
    let damage_per_s = entity
        .get("dmg")
        .and_then(|text| text.parse::<f64>().ok())
        .filter(|dmg| dmg.is_finite() && *dmg != 0.0)
        .unwrap_or(5.0);
    let spawnflags = entity.get("spawnflags").and_then(|text| text.parse::<u32>().ok()).unwrap_or(0);
    match classname {
        "trigger_hurt" if spawnflags & STARTS_OFF == 0 && damage_per_s > 0.0 => {
            Role::All(Substance::Harm { damage_per_s })
        }
        "func_illusionary" | "func_detail_illusionary" => Role::All(Substance::Scenery),
        "func_water" => Role::All(Substance::Water),
        "func_areaportal" | "func_ladder" | "func_buyzone" | "func_bomb_target" | "func_episodegate" => Role::LeftOut,
        // Nothing opens doors, so they are taken to stand open.
        _ if classname.starts_with("trigger_") || classname.starts_with("func_door") => Role::LeftOut,
        _ => Role::AsTextured,
    }
}

pub fn level(name: &str, raw: &[RawEntity], units_per_metre: Option<f64>) -> Result<Level> {
    let counts = Counts {
        entities: raw.len(),
        brushes: raw.iter().map(|entity| entity.brushes.len()).sum(),
        patches: raw.iter().map(|entity| entity.patches).sum(),
    };
    let mut builder = Builder { units_per_metre: scale(name, raw, units_per_metre)?, textures: HashMap::new() };
    let omitted = omitted_ids(raw);
    let (mut brushes, mut entities, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
    for entity in raw.iter().filter(|entity| !is_omitted(entity, &omitted)) {
        let classname = entity.get("classname").unwrap_or_default().to_lowercase();
        let role = role(&classname, entity);
        for brush in &entity.brushes {
            match builder.brush(brush, role) {
                Ok(built) => brushes.extend(built),
                Err(cause) => warnings.push(format!("{name}:{}: the brush is skipped: {cause}", brush.line)),
            }
        }
        if entity.brushes.is_empty()
            && entity.patches == 0
            && !classname.starts_with("func_")
            && classname != "worldspawn"
        {
            match builder.point_entity(classname, entity) {
                Ok(placed) => entities.push(placed),
                Err(cause) => warnings.push(format!("{name}:{}: the entity is skipped: {cause}", entity.line)),
            }
        }
    }
    if counts.patches > 0 {
        warnings.push(format!("{name}: its {} curved patches are left out", counts.patches));
    }
    Level::new(name, brushes, entities, counts, warnings)
}

fn scale(name: &str, raw: &[RawEntity], given: Option<f64>) -> Result<f64> {
    let world =
        raw.iter().find(|entity| entity.get("classname").is_some_and(|class| class.eq_ignore_ascii_case("worldspawn")));
    let (place, text) = match (given, world.and_then(|world| Some((world.line, world.get("_units_per_metre")?)))) {
        (Some(given), _) => ("--units-per-metre".to_owned(), given.to_string()),
        (None, Some((line, text))) => (format!("{name}:{line}"), text.to_owned()),
        (None, None) => return Ok(QUAKE_UNITS_PER_METRE),
    };
    let range = limits::UNITS_PER_METRE;
    text.parse().ok().filter(|scale| range.contains(scale)).ok_or_else(|| {
        Error::new(place, format!("`{}` is not a number of units per metre", excerpt(&text))).with_remedy(format!(
            "give a number from {} to {}; Quake's is 32",
            range.start(),
            range.end()
        ))
    })
}

/// TrenchBroom's layers that are omitted from export, and all groups within them.
fn omitted_ids<'a>(raw: &[RawEntity<'a>]) -> HashSet<&'a str> {
    let mut children: HashMap<&str, Vec<&str>> = HashMap::new();
    let mut pending = Vec::new();
    for (entity, id) in raw.iter().filter_map(|entity| Some((entity, entity.get("_tb_id")?))) {
        match parent_id(entity) {
            Some(parent) => children.entry(parent).or_default().push(id),
            None if entity.get("_tb_layer_omit_from_export") == Some("1") => pending.push(id),
            None => {}
        }
    }
    let mut omitted = HashSet::new();
    while let Some(id) = pending.pop() {
        omitted.insert(id);
        pending.extend(children.remove(id).unwrap_or_default());
    }
    omitted
}

fn parent_id<'a>(entity: &RawEntity<'a>) -> Option<&'a str> {
    entity.get("_tb_group").or_else(|| entity.get("_tb_layer"))
}

fn is_omitted(entity: &RawEntity, omitted: &HashSet<&str>) -> bool {
    [entity.get("_tb_id"), parent_id(entity)].into_iter().flatten().any(|id| omitted.contains(id))
}

struct Builder<'a> {
    units_per_metre: f64,
    /// One shared lower-case copy of each name.
    textures: HashMap<&'a str, Arc<str>>,
}

impl<'a> Builder<'a> {
    fn brush(&mut self, raw: &RawBrush<'a>, role: Role) -> std::result::Result<Option<(Brush, Piece)>, String> {
        let (mut planes, mut textures, mut contents) = (Vec::new(), Vec::new(), Vec::new());
        for face in &raw.faces {
            // Map compilers drop a face whose points are in line, and the others often still close the brush.
            let [a, b, c] = face.points.map(|point| point / self.units_per_metre);
            let Some(plane) = Plane::through([a, c, b]) else { continue };
            let name = self
                .textures
                .entry(face.texture)
                .or_insert_with(|| face.texture.to_lowercase().replace('\\', "/").into());
            planes.push(plane);
            textures.push((plane.normal, name.clone()));
            contents.push(face.contents);
        }
        if planes.len() < 4 {
            return Err("it has fewer than four usable faces".to_owned());
        }
        let substance = match (role, Substance::of_faces(textures.iter().map(|(_, name)| &**name).zip(contents))) {
            (Role::All(substance), _) | (Role::AsTextured, Some(substance)) => substance,
            _ => return Ok(None),
        };
        let brush = Brush::from_planes(&planes, substance.mask()).map_err(|bad| bad.to_string())?;
        Ok(Some((brush, Piece { substance, line: raw.line, textures })))
    }

    fn point_entity(&self, classname: String, raw: &RawEntity) -> std::result::Result<MapEntity, String> {
        let text = raw.get("origin").unwrap_or("0 0 0");
        let origin = three_numbers(text)
            .map(|origin| origin / self.units_per_metre)
            .filter(|origin| origin.abs().max_element() <= limits::REACH_M);
        let origin = origin.ok_or_else(|| {
            format!("its origin `{}` is not three coordinates within {} m of zero", excerpt(text), limits::REACH_M)
        })?;
        let angle = raw.get("angle").and_then(|text| text.parse().ok()).filter(|angle: &f64| angle.is_finite());
        let yaw_degrees = angle.or_else(|| Some(three_numbers(raw.get("angles")?)?.y)).unwrap_or(0.0);
        Ok(MapEntity {
            classname,
            targetname: raw.get("targetname").map(str::to_owned),
            origin,
            yaw_rad: yaw_degrees.to_radians(),
            line: raw.line,
        })
    }
}

fn three_numbers(text: &str) -> Option<DVec3> {
    let numbers: Vec<f64> =
        text.split_whitespace().map(|word| word.replace(',', ".").parse().ok()).collect::<Option<_>>()?;
    Some(DVec3::from_array(numbers.try_into().ok()?)).filter(|point| point.is_finite())
}
