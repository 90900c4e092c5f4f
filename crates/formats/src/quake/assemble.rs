//! Converts parsed entities into a level in metres.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use defilade_nav::collision::{Bounds, Brush, Mask, Plane};
use defilade_nav::level::substance::{WINDOW_CONTENTS, is_drawn};
use defilade_nav::level::{BrushInfo, Counts, Draft, Level, MapEntity, Substance, limits};
use glam::DVec3;
use rayon::prelude::*;

use super::patch;
use super::roles::{self, Casting, Role};
use super::shaders::Shaders;
use super::syntax::{RawBrush, RawEntity, RawFace, RawPatch};
use crate::error::{Error, Result, excerpt};

const QUAKE_UNITS_PER_METRE: f64 = 32.0;
const BOT_CLIP_STEP_M: f64 = 1.0;

pub fn level(
    mut draft: Draft,
    raw: &[RawEntity],
    is_quake_3: bool,
    shaders: &Shaders,
    units_per_metre: Option<f64>,
) -> Result<Level> {
    draft.counts = Counts {
        entities: raw.len(),
        brushes: raw.iter().map(|entity| entity.brushes.len()).sum(),
        patches: raw.iter().map(|entity| entity.patches.len()).sum(),
    };
    let (units_per_metre, omitted) = (scale(&draft.name, raw, units_per_metre)?, omitted_ids(raw));
    let kept = || raw.iter().filter(|entity| !is_omitted(entity, &omitted) && roles::is_in_deathmatch(entity));
    let casting = Casting::new(kept(), units_per_metre, is_quake_3);
    let (builder, mut shapes_left) = (Builder::new(raw, shaders, units_per_metre, is_quake_3), limits::BRUSHES);
    for entity in kept() {
        let classname = entity.get("classname").unwrap_or_default().to_lowercase();
        let mut shapes = builder.shapes(entity, &mut draft, &mut shapes_left)?;
        if entity.brushes.is_empty()
            && entity.patches.is_empty()
            && !classname.starts_with("func_")
            && classname != "worldspawn"
        {
            match builder.point_entity(classname.clone(), entity) {
                Ok(placed) => {
                    shapes.extend((classname == "misc_teleporter").then(|| teleporter_pad(&placed)));
                    draft.entities.push(placed);
                }
                Err(cause) => draft.warn("entity", entity.line, format_args!("the entity is skipped: {cause}")),
            }
        }
        if !shapes.is_empty() {
            let bounds = shapes.iter().fold(Bounds::EMPTY, |all, shape| all.union(shape.brush.bounds));
            match casting.role(&classname, entity, bounds) {
                Ok(Role::Unknown) => {
                    let class = excerpt(&classname);
                    draft.warn(
                        "entity",
                        entity.line,
                        format_args!("the class `{class}` is unknown, so its brushes stay as they are built"),
                    );
                    cast(shapes, &Role::Unknown, &mut draft);
                }
                Ok(role) => cast(shapes, &role, &mut draft),
                Err(cause) => draft.warn("entity", entity.line, format_args!("the {classname} is skipped: {cause}")),
            }
        }
    }
    Ok(draft.finish()?)
}

/// A brush, with the material that its textures imply.
struct Shape {
    brush: Brush,
    substance: Option<Substance>,
    line: usize,
    textures: Vec<(DVec3, Arc<str>)>,
}

/// Creates the trigger volume for Quake 2's teleporter, which is a point entity.
fn teleporter_pad(entity: &MapEntity) -> Shape {
    let bounds = Bounds::around([entity.origin]).padded(DVec3::new(0.25, 0.25, 0.5));
    Shape { brush: Brush::cuboid(bounds, Mask::NONE), substance: None, line: entity.line, textures: Vec::new() }
}

/// Lowers the top of a `botclip` brush. Quake 3's bots walk on `botclip`, and mappers lay it over stairs and rubble, so
/// it should exclude only floor that it rises well above.
fn a_step_lower(planes: &[Plane]) -> Vec<Plane> {
    let lowered =
        |plane: &Plane| Plane { offset_m: plane.offset_m - BOT_CLIP_STEP_M * plane.normal.z.max(0.0), ..*plane };
    planes.iter().map(lowered).collect()
}

fn cast(shapes: Vec<Shape>, role: &Role, draft: &mut Draft) {
    let parts = shapes.into_iter().filter_map(|Shape { mut brush, substance, line, textures }| {
        let substance = match *role {
            Role::LeftOut => return None,
            Role::All(substance) => substance,
            Role::AsTextured | Role::Unknown => substance?,
            Role::Breakable { group, health, is_clear } => {
                Substance::Breakable { group, health, is_clear: is_clear || !substance?.mask().meets(Mask::SIGHT) }
            }
            Role::Displaced(by) | Role::Moves(_, by, _) => {
                brush = brush.shifted(by);
                substance?
            }
        };
        brush.mask = substance.mask();
        Some((brush, BrushInfo::new(substance, line, textures)))
    });
    let parts: Vec<_> = parts.collect();
    match *role {
        Role::Moves(kind, by, time_s) if !parts.is_empty() && by.length() > 0.2 => {
            draft.add_mover(kind, -by, time_s, parts)
        }
        Role::Moves(..) if !parts.is_empty() => {
            draft.warn(
                "brush",
                parts[0].1.line,
                "this door or lift has no room to move; check its `angle`, `lip` and `height`",
            );
            draft.brushes.extend(parts);
        }
        _ => draft.brushes.extend(parts),
    }
}

fn scale(name: &str, raw: &[RawEntity], given: Option<f64>) -> Result<f64> {
    let world = raw.iter().find(|entity| entity.is_of_class("worldspawn"));
    let (place, text) = match (given, world.and_then(|world| Some((world.line, world.get("_units_per_metre")?)))) {
        (Some(given), _) => (crate::error::option("units_per_metre"), given.to_string()),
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
    is_quake_3: bool,
    /// One shared lower-case copy of each name.
    textures: HashMap<&'a str, Arc<str>>,
}

impl<'a> Builder<'a> {
    fn new(raw: &[RawEntity<'a>], shaders: &Shaders, units_per_metre: f64, is_quake_3: bool) -> Self {
        let mut textures = HashMap::new();
        let faces =
            raw.iter().flat_map(|entity| &entity.brushes).flat_map(|brush| &brush.faces).map(|face| face.texture);
        for name in faces.chain(raw.iter().flat_map(|entity| &entity.patches).map(|patch| patch.texture)) {
            textures.entry(name).or_insert_with(|| shaders.stand_in(name.to_lowercase().replace('\\', "/")).into());
        }
        Self { units_per_metre, is_quake_3, textures }
    }

    /// Builds an entity's brushes and the facets of its patches. An invalid one is skipped with a warning.
    fn shapes(&self, entity: &RawEntity, draft: &mut Draft, shapes_left: &mut usize) -> Result<Vec<Shape>> {
        let brushes: Vec<_> = entity
            .brushes
            .par_iter()
            .with_min_len(64)
            .map(|raw| ("brush", raw.line, self.brush(raw).map(|shape| vec![shape])))
            .collect();
        let patches = entity.patches.iter().map(|raw| ("patch", raw.line, self.patch(raw)));
        let mut shapes = Vec::new();
        for (noun, line, built) in brushes.into_iter().chain(patches) {
            let built = built
                .inspect_err(|cause| draft.warn(noun, line, format_args!("the {noun} is skipped: {cause}")))
                .unwrap_or_default();
            *shapes_left = shapes_left.checked_sub(built.len()).ok_or_else(|| {
                Error::new(
                    &draft.name,
                    format!(
                        "with the facets of its patches, the map has more than the limit of {} brushes",
                        limits::BRUSHES
                    ),
                )
            })?;
            shapes.extend(built);
        }
        Ok(shapes)
    }

    fn substance<'b>(
        faces: impl Iterator<Item = (&'b str, u32)> + Clone,
        compiled: Option<(u32, u32)>,
    ) -> Option<Substance> {
        match compiled {
            Some((contents, surfaces)) => Substance::of_compiled(faces.map(|(texture, _)| texture), contents, surfaces),
            None => Substance::of_faces(faces),
        }
    }

    /// Quake 2's compiler treats a brush with a translucent face as a window. Quake 3 uses those bits differently.
    fn contents(&self, face: &RawFace) -> u32 {
        const TRANSLUCENT_SURFACES: u32 = 16 | 32;
        if self.is_quake_3 {
            face.contents & !WINDOW_CONTENTS
        } else if face.surface & TRANSLUCENT_SURFACES != 0 && is_drawn(&self.textures[face.texture]) {
            face.contents | WINDOW_CONTENTS
        } else {
            face.contents
        }
    }

    fn brush(&self, raw: &RawBrush) -> std::result::Result<Shape, String> {
        // Map compilers drop a face whose points are collinear, and the other faces often still close the brush.
        let faces = || {
            raw.faces.iter().filter_map(|face| Some((face.plane?, &self.textures[face.texture], self.contents(face))))
        };
        let planes: Vec<Plane> =
            faces().map(|(plane, ..)| Plane { offset_m: plane.offset_m / self.units_per_metre, ..plane }).collect();
        if planes.len() < 4 {
            return Err("it has fewer than four usable faces".to_owned());
        }
        let mut textures: Vec<_> = faces().map(|(plane, name, _)| (plane.normal, name.clone())).collect();
        if textures.iter().all(|(_, name)| *name == textures[0].1) {
            textures = vec![textures.swap_remove(0)];
        }
        let mut brush = Brush::from_planes(&planes, Mask::NONE).map_err(|bad| bad.to_string())?;
        let mut substance = Self::substance(faces().map(|(_, name, contents)| (&**name, contents)), raw.compiled);
        if substance == Some(Substance::BotClip) {
            match Brush::from_planes(&a_step_lower(&planes), Mask::NONE) {
                Ok(lowered) => brush = lowered,
                Err(_) => substance = None,
            }
        }
        Ok(Shape { brush, substance, line: raw.line, textures })
    }

    fn patch(&self, raw: &RawPatch) -> std::result::Result<Vec<Shape>, String> {
        let name = &self.textures[raw.texture];
        let substance = Self::substance(std::iter::once((&**name, 0)), raw.compiled)
            .filter(|substance| substance.mask().meets(Mask::BODY));
        let rows: Vec<Vec<DVec3>> =
            raw.rows.iter().map(|row| row.iter().map(|point| point / self.units_per_metre).collect()).collect();
        if !rows.iter().flatten().all(|point| point.abs().cmplt(DVec3::splat(1e7)).all()) {
            return Err("a point of it is not a place".to_owned());
        }
        // A patch with a jump pad texture is only the glow above the pad.
        let facets = if substance.is_some() && (raw.compiled.is_some() || !name.contains("jumppad")) {
            patch::facets(&rows, Mask::NONE)?
        } else {
            Vec::new()
        };
        Ok(facets
            .into_iter()
            .map(|brush| Shape { brush, substance, line: raw.line, textures: vec![(DVec3::Z, name.clone())] })
            .collect())
    }

    fn point_entity(&self, classname: String, raw: &RawEntity) -> std::result::Result<MapEntity, String> {
        let origin = if raw.get("origin").is_some() { raw.vector("origin") } else { Some(DVec3::ZERO) };
        let origin = origin
            .map(|origin| origin / self.units_per_metre)
            .filter(|origin| origin.abs().max_element() <= limits::REACH_M);
        let origin = origin.ok_or_else(|| {
            format!(
                "its origin `{}` is not three coordinates within {} m of zero",
                excerpt(raw.get("origin").unwrap_or_default()),
                limits::REACH_M
            )
        })?;
        let keys = raw.keys.iter().map(|(key, value)| (key.to_lowercase(), value.trim().to_owned()));
        let keys = keys
            .filter(|(key, _)| !["classname", "targetname", "origin", "angle", "angles"].contains(&key.as_str()))
            .collect();
        Ok(MapEntity {
            classname,
            targetname: raw.get("targetname").map(str::to_owned),
            origin,
            yaw_rad: raw.yaw_rad(),
            line: raw.line,
            keys,
        })
    }
}
