//! A loaded map: convex brushes in metres, and the entities placed among them.

mod edit;
pub mod limits;
mod prop;
mod stored;
pub mod substance;
mod triangles;
mod water;

use std::sync::Arc;

use glam::DVec3;
pub use prop::PropKind;
use serde::Serialize;
pub use substance::{Substance, is_drawn};
pub use triangles::{MeshMaterial, TriangleMesh};
pub use water::DRAUGHT_M;

use crate::collision::{Bounds, Brush, Space};

/// Counts of what the source file contained, including anything that was left out of the level.
#[derive(Debug, Clone, Copy, Default, Serialize, serde::Deserialize)]
pub struct Counts {
    /// The number of entities.
    pub entities: usize,
    /// The number of brushes.
    pub brushes: usize,
    /// The number of curved patches.
    pub patches: usize,
}

/// The properties of a brush other than its shape.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct BrushInfo {
    /// The material, which determines the collision mask.
    pub substance: Substance,
    /// The line in the source file, or the brush's number in a compiled level.
    pub line: usize,
    /// The index in [`Level::movers`] of the door or lift that the brush belongs to.
    pub mover: Option<u32>,
    /// Each face's normal and texture name, in lower case.
    pub textures: Vec<(DVec3, Arc<str>)>,
    /// Whether it is a sheet that faces downwards, such as a ceiling, whose back is no floor.
    pub faces_down: bool,
}

impl BrushInfo {
    /// The properties of a static brush. [`Draft::add_mover`] fills in `mover`.
    pub fn new(substance: Substance, line: usize, textures: Vec<(DVec3, Arc<str>)>) -> Self {
        Self { substance, line, mover: None, textures, faces_down: false }
    }

    /// Whether the navmesh may be built on top of it. A texture name that ends in `_nonav` on any face rules that out,
    /// which keeps routes off furniture and roofs.
    pub fn bears_floor(&self) -> bool {
        self.substance.bears_floor()
            && !self.faces_down
            && !self.textures.iter().any(|(_, texture)| texture.ends_with("_nonav"))
    }

    /// The texture of the face whose normal is closest to `normal`.
    pub fn texture(&self, normal: DVec3) -> &str {
        self.textures
            .iter()
            .max_by(|a, b| a.0.dot(normal).total_cmp(&b.0.dot(normal)))
            .map_or("", |(_, texture)| texture)
    }
}

/// What a [`Mover`] is for, which determines where it rests.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum MoverKind {
    /// Rests closed, and opens when an agent comes near.
    Door,
    /// Rests at the bottom, and carries agents to the top.
    Lift,
}

/// A group of brushes that slide together. They are stored in the position used for planning: a door open, and a lift
/// at the bottom.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct Mover {
    /// Whether it is a door or a lift.
    pub kind: MoverKind,
    /// The offset from the stored position to the other end of its movement.
    pub travel: DVec3,
    /// The time that it takes to cover `travel`.
    pub time_s: f64,
    /// The indices of its brushes in [`Level::space`].
    pub brushes: std::ops::Range<usize>,
    /// The box around its brushes in the stored position.
    pub bounds: Bounds,
}

impl Mover {
    /// The fraction of `travel` at which it rests: 1 for a door (closed), and 0 for a lift (at the bottom).
    #[inline]
    pub fn resting_shift(&self) -> f64 {
        if self.kind == MoverKind::Door { 1.0 } else { 0.0 }
    }
}

/// A point entity.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct MapEntity {
    /// The entity's class, in lower case.
    pub classname: String,
    /// The name by which other entities and scenarios refer to it.
    pub targetname: Option<String>,
    /// The position, in metres.
    pub origin: DVec3,
    /// The facing, counter-clockwise from +X.
    pub yaw_rad: f64,
    /// The line in the source file, or the entity's number in a compiled level.
    pub line: usize,
    /// The remaining key-value pairs, with the keys in lower case.
    pub keys: Vec<(String, String)>,
}

impl MapEntity {
    /// The value of a lower-case key. If the key is repeated, the last value wins.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.keys.iter().rev().find(|(known, _)| known == key).map(|(_, value)| value.as_str())
    }

    /// Whether the class is a player or team spawn point.
    pub fn is_spawn(&self) -> bool {
        let name = self.classname.as_str();
        (name.starts_with("info_player_") && !name.contains("intermission"))
            || (name.starts_with("team_") && name.ends_with("spawn"))
            || (name.starts_with("team_ctf_") && name.ends_with("player"))
    }
}

/// A validated map, with its collision geometry indexed. Build one with [`Draft`].
#[derive(Debug, Clone, Serialize, serde::Deserialize)]
#[serde(into = "stored::StoredLevel", try_from = "stored::StoredLevel")]
pub struct Level {
    /// The name used in messages, usually the file's path.
    pub name: String,
    /// The collision geometry.
    pub space: Space,
    /// The properties of each of the level's brushes, in the order of [`Space::brushes`].
    pub brush_infos: Vec<BrushInfo>,
    /// The doors and lifts. A mover's id is its index here.
    pub movers: Vec<Mover>,
    /// The point entities, such as spawns and props.
    pub entities: Vec<MapEntity>,
    /// What the source file contained.
    pub counts: Counts,
    /// Problems that did not prevent loading, each with its location in the file.
    pub warnings: Vec<String>,
    /// Whether locations are line numbers. A compiled level has brush and entity numbers instead.
    pub has_lines: bool,
    /// Whether Y counts the rows of a grid file, so that images should draw it downwards.
    pub is_y_down: bool,
}

/// A brush that makes its level too large, or lies too far from the origin.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {cause}")]
pub struct OutOfBounds {
    /// The brush's location in the source file.
    pub place: String,
    /// Which limit it exceeds.
    pub cause: String,
}

/// Builds a [`Level`] from brushes, movers and entities.
#[doc(alias = "builder")]
#[derive(Default)]
pub struct Draft {
    /// Becomes [`Level::name`].
    pub name: String,
    /// The static brushes. Add moving ones with [`Self::add_mover`].
    pub brushes: Vec<(Brush, BrushInfo)>,
    /// The point entities.
    pub entities: Vec<MapEntity>,
    /// What the source file contained, for the loader to fill in.
    pub counts: Counts,
    /// The warnings so far. See [`Self::warn`].
    pub warnings: Vec<String>,
    /// Whether the source is a compiled level, whose locations are brush and entity numbers instead of lines.
    pub is_compiled: bool,
    movers: Vec<Mover>,
    moving: Vec<(Brush, BrushInfo)>,
}

fn place(name: &str, has_lines: bool, noun: &str, line: usize) -> String {
    if has_lines { format!("{name}:{line}") } else { format!("{name}, {noun} {line}") }
}

/// The movers' brushes must come last.
fn index(brushes: Vec<Brush>, movers: &[Mover]) -> Space {
    let travels: Vec<DVec3> = movers.iter().flat_map(|mover| mover.brushes.clone().map(|_| mover.travel)).collect();
    Space::new(brushes, &travels)
}

impl Draft {
    /// An empty draft whose messages refer to `name`.
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    /// Records a warning at `line`. In a compiled level, `noun` says what that number counts, such as `brush`.
    pub fn warn(&mut self, noun: &str, line: usize, warning: impl std::fmt::Display) {
        self.warnings.push(format!("{}: {warning}", place(&self.name, !self.is_compiled, noun, line)));
    }

    /// Adds a door or a lift. Give its brushes in the planning position: a door open, and a lift at the bottom.
    pub fn add_mover(&mut self, kind: MoverKind, travel: DVec3, time_s: f64, brushes: Vec<(Brush, BrushInfo)>) {
        let (first, mover) = (self.moving.len(), Some(self.movers.len() as u32));
        let bounds = brushes.iter().fold(Bounds::EMPTY, |all, (brush, _)| all.union(brush.bounds));
        self.moving.extend(brushes.into_iter().map(|(brush, info)| (brush, BrushInfo { mover, ..info })));
        self.movers.push(Mover { kind, travel, time_s, brushes: first..self.moving.len(), bounds });
    }

    fn leave_out_surplus_props(&mut self) {
        let (mut kept, mut is_full) = (Vec::<(DVec3, usize)>::new(), false);
        let mut entities = std::mem::take(&mut self.entities);
        entities.retain(|&MapEntity { ref classname, origin, line, .. }| {
            if PropKind::of_class(classname).is_none() {
                return true;
            } else if kept.len() == limits::PROPS {
                if !std::mem::replace(&mut is_full, true) {
                    let limit = limits::PROPS;
                    self.warn(
                        "entity",
                        line,
                        format_args!("this prop and any after it are left out; the limit is {limit}"),
                    );
                }
                return false;
            }
            let twin = kept.iter().find(|(other, _)| other.distance(origin) < PropKind::APART_M).copied();
            match twin {
                Some((_, other)) => {
                    let other = place(&self.name, !self.is_compiled, "entity", other);
                    self.warn(
                        "entity",
                        line,
                        format_args!("this prop is left out, since it lies in the one at {other}"),
                    );
                }
                None => kept.push((origin, line)),
            }
            twin.is_none()
        });
        self.entities = entities;
    }

    /// Drops surplus props, checks the level against the size [`limits`] and indexes the brushes.
    pub fn finish(mut self) -> Result<Level, OutOfBounds> {
        self.leave_out_surplus_props();
        self.brushes.extend(water::floats(&self.brushes));
        let Self { name, mut brushes, entities, counts, warnings, is_compiled, mut movers, moving } = self;
        for mover in &mut movers {
            mover.brushes = mover.brushes.start + brushes.len()..mover.brushes.end + brushes.len();
        }
        brushes.extend(moving);
        let mut all = Bounds::EMPTY;
        for (brush, info) in &brushes {
            all = all.union(brush.bounds.swept(info.mover.map_or(DVec3::ZERO, |mover| movers[mover as usize].travel)));
            if let Some(cause) = limits::exceeded_by(&all) {
                return Err(OutOfBounds { place: place(&name, !is_compiled, "brush", info.line), cause });
            }
        }
        let (brushes, brush_infos) = brushes.into_iter().unzip();
        Ok(Level {
            name,
            space: index(brushes, &movers),
            brush_infos,
            movers,
            entities,
            counts,
            warnings,
            has_lines: !is_compiled,
            is_y_down: false,
        })
    }
}

impl Level {
    /// Formats the source location of a brush or an entity for a message. `noun` is `brush` or `entity`.
    pub fn place(&self, noun: &str, line: usize) -> String {
        place(&self.name, self.has_lines, noun, line)
    }

    /// The [`Substance::hardness`] of a brush. A brush added at run time gives `None`, so it stops all bullets.
    #[inline]
    pub fn hardness(&self, brush: usize) -> Option<f64> {
        self.brush_infos.get(brush)?.substance.hardness()
    }

    /// Whether the point is far enough below all geometry to have fallen out of the level.
    #[inline]
    pub fn is_beneath(&self, point: DVec3) -> bool {
        point.z < self.space.bounds().min.z - 10.0
    }

    /// The entities that are spawn points, in file order.
    pub fn spawns(&self) -> impl Iterator<Item = &MapEntity> {
        self.entities.iter().filter(|entity| entity.is_spawn())
    }
}
