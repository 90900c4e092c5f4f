//! Levels that are triangle meshes: Wavefront OBJ, glTF and GLB.

mod bundle;
mod gltf;
mod wavefront;

use std::path::Path;

pub use bundle::{bundle, has_up, up_of, with_up};
use defilade_nav::collision::Bounds;
use defilade_nav::level::{Draft, Level, MapEntity, MeshMaterial, TriangleMesh, limits};
use glam::{DVec3, Vec2, Vec4};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, check_range};

/// The axis of a mesh file that points upwards.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Up {
    /// As glTF requires and most OBJ files have it. The file's (x, y, z) becomes (x, −z, y).
    #[serde(alias = "Y")]
    Y,
    /// The coordinates are taken as they are.
    #[serde(alias = "Z")]
    Z,
}

/// How a material looks.
#[derive(Debug, Clone, Default)]
pub struct Look {
    /// In linear RGBA, if the file gives one. It multiplies the image.
    pub colour: Option<Vec4>,
    /// The bytes of a PNG or JPEG file.
    pub image: Option<Vec<u8>>,
}

/// A mesh file's contents, in metres with Z up.
#[derive(Debug, Clone, Default)]
pub struct Model {
    /// The triangles, with what their materials block.
    pub mesh: TriangleMesh,
    /// One for each material.
    pub looks: Vec<Look>,
    /// The texture coordinates of each triangle's corners, from an image's top left.
    pub uvs: Vec<[Vec2; 3]>,
    /// The colour of each vertex, in linear RGBA.
    pub colours: Vec<Vec4>,
    entities: Vec<MapEntity>,
    warnings: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Format {
    Obj,
    Gltf,
}

fn extension(name: &str) -> String {
    Path::new(name).extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn format_of(name: &str, bytes: &[u8]) -> Option<Format> {
    match &*extension(name) {
        _ if bytes.starts_with(b"glTF") => Some(Format::Gltf),
        "gltf" | "glb" => Some(Format::Gltf),
        "obj" => Some(Format::Obj),
        _ => None,
    }
}

/// Whether a file is a mesh that [`Model::read`] takes.
pub fn is_mesh(name: &str, bytes: &[u8]) -> bool {
    bundle::is_bundle(bytes) || format_of(name, bytes).is_some()
}

/// Refuses a file whose extension is that of a mesh format that is not read.
pub fn refuse_other_formats(name: &str) -> Result<()> {
    const OTHERS: [&str; 14] =
        ["3ds", "abc", "blend", "dae", "fbx", "max", "md2", "md3", "ply", "stl", "usd", "usda", "usdc", "usdz"];
    match extension(name) {
        other if OTHERS.contains(&&*other) => Err(Error::new(name, format!(".{other} files are not supported"))
            .with_remedy("export the level as .glb, .gltf or .obj")),
        _ => Ok(()),
    }
}

/// The entity class that a node's name asks for. A suffix such as Blender's `.001` does not count.
fn class_named(name: &str) -> Option<String> {
    const PREFIXES: [&str; 12] = [
        "env_fire",
        "info_player_",
        "info_tactical",
        "info_target",
        "item_supply",
        "objective_hold",
        "objective_item",
        "objective_reach",
        "path_patrol",
        "prop_barrel",
        "prop_crate",
        "team_spawn",
    ];
    let lower = name.to_lowercase();
    let stem = lower.split('.').next()?.trim_end_matches(|it: char| it.is_ascii_digit() || "_- ".contains(it));
    match stem.split(['_', '-', ' ']).next() {
        Some("spawn") => Some("info_player_start".to_owned()),
        Some("point") => Some("info_notnull".to_owned()),
        _ => PREFIXES.iter().any(|prefix| stem.starts_with(prefix)).then(|| stem.to_owned()),
    }
}

/// A place that a file names, in its own axes and units.
struct Marker {
    name: String,
    /// The box about its geometry, or its origin alone.
    bounds: Bounds,
    facing: DVec3,
    keys: Vec<(String, String)>,
}

/// What a reader has found so far, in the file's own axes and units.
struct Contents {
    model: Model,
    markers: Vec<Marker>,
    units_per_metre: f64,
}

impl Contents {
    fn new(units_per_metre: f64) -> Self {
        let mut contents = Self { model: Model::default(), markers: Vec::new(), units_per_metre };
        contents.add_material("mesh", Look::default(), false);
        contents
    }

    /// Whether geometry is small enough to be only a marker's shape. `Spawn_Room_Wall` is a wall, whatever its name.
    fn may_mark(&self, bounds: &Bounds) -> bool {
        const MAX_SIZE_M: f64 = 2.5;
        bounds.size().max_element() <= MAX_SIZE_M * self.units_per_metre
    }

    fn add_material(&mut self, name: &str, look: Look, is_two_sided: bool) {
        self.model.mesh.materials.push(MeshMaterial { is_two_sided, ..MeshMaterial::named(name) });
        self.model.looks.push(look);
    }

    fn check_room(&self, more: usize, place: &str) -> Result<()> {
        let mesh = &self.model.mesh;
        if mesh.triangles.len() + more > limits::TRIANGLES || mesh.vertices.len() > 3 * limits::TRIANGLES {
            return Err(Error::new(
                place,
                format!("the mesh has more than the limit of {} triangles", limits::TRIANGLES),
            ));
        }
        Ok(())
    }

    fn into_model(self, up: Up) -> Model {
        let Self { mut model, markers, units_per_metre } = self;
        let turned = |point: DVec3| if up == Up::Y { DVec3::new(point.x, -point.z, point.y) } else { point };
        model.mesh.vertices.iter_mut().for_each(|vertex| *vertex = turned(*vertex) / units_per_metre);
        let entity = |(line, marker): (usize, Marker)| {
            let bounds = Bounds::around([marker.bounds.min, marker.bounds.max].map(|it| turned(it) / units_per_metre));
            let classname = class_named(&marker.name).unwrap_or_else(|| "info_notnull".to_owned());
            let (origin, yaw_rad) = (bounds.centre().with_z(bounds.min.z), turned(marker.facing).truncate().to_angle());
            // A spawn drops to the floor, which it must not start in.
            let origin = origin + DVec3::Z * 0.01;
            let entity =
                MapEntity { classname, targetname: Some(marker.name), origin, yaw_rad, line, keys: marker.keys };
            (origin.abs().max_element() <= limits::REACH_M && origin.is_finite() && yaw_rad.is_finite())
                .then_some(entity)
        };
        model.entities = markers.into_iter().enumerate().filter_map(entity).take(limits::ENTITIES).collect();
        model
    }
}

impl Model {
    /// Reads a mesh file, or a [`bundle`]. `name` labels errors, and its extension tells the format.
    ///
    /// A unit is a metre unless `units_per_metre` says otherwise. Y is up, except in a file that
    /// [`obj`](crate::obj::obj) wrote or that has been through [`with_up`].
    pub fn read(name: &str, bytes: &[u8], units_per_metre: Option<f64>) -> Result<Self> {
        let units_per_metre = check_range("units_per_metre", units_per_metre.unwrap_or(1.0), limits::UNITS_PER_METRE)?;
        let bundle = bundle::Bundle::of(name, bytes)?;
        let contents = match bundle.format {
            Format::Obj => wavefront::read(name, &bundle, Contents::new(units_per_metre))?,
            Format::Gltf => gltf::read(name, &bundle, Contents::new(units_per_metre))?,
        };
        let model = contents.into_model(bundle.up());
        let used = || model.mesh.triangles.iter().flat_map(|it| it.0).map(|index| model.mesh.vertices[index as usize]);
        let (all, remedy) = (Bounds::around(used()), "give the mesh's units per metre");
        if model.mesh.triangles.is_empty() {
            Err(Error::new(name, "the file has no triangles"))
        } else if !used().all(DVec3::is_finite) {
            Err(Error::new(name, "a vertex has a coordinate that is not a number"))
        } else if all.size().max_element() > limits::EXTENT_M {
            let cause =
                format!("the mesh is {:.4e} m across; the limit is {} m", all.size().max_element(), limits::EXTENT_M);
            Err(Error::new(name, cause).with_remedy(remedy))
        } else if all.min.abs().max(all.max.abs()).max_element() > limits::REACH_M {
            Err(Error::new(name, format!("the mesh lies over {} m from the origin", limits::REACH_M))
                .with_remedy(remedy))
        } else {
            Ok(model)
        }
    }

    /// The level that it makes.
    pub fn level(&self, name: &str) -> Result<Level> {
        let mut draft = Draft::named(name);
        draft.brushes = self.mesh.brushes(0);
        if draft.brushes.len() > limits::BRUSHES {
            let cause = format!("even simplified, the mesh has more than the limit of {} polygons", limits::BRUSHES);
            return Err(Error::new(name, cause));
        }
        draft.brushes.iter_mut().enumerate().for_each(|(number, (_, info))| info.line = number);
        (draft.counts.brushes, draft.counts.entities) = (draft.brushes.len(), self.entities.len());
        (draft.entities, draft.warnings, draft.is_compiled) = (self.entities.clone(), self.warnings.clone(), true);
        Ok(draft.finish()?)
    }
}
