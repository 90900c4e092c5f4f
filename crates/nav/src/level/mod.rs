//! A loaded map: convex brushes in metres, and the entities placed among them.

pub mod limits;
mod prop;
pub mod substance;

use std::sync::Arc;

use glam::DVec3;
pub use prop::PropKind;
use serde::Serialize;
pub use substance::{Substance, is_drawn};

use crate::collision::{Bounds, Brush, Space};

/// What the file held, whether or not it became part of the level.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Counts {
    pub entities: usize,
    pub brushes: usize,
    pub patches: usize,
}

/// What is known of a brush besides its shape.
#[derive(Debug, Clone)]
pub struct BrushInfo {
    pub substance: Substance,
    /// In a compiled level, the number of the brush.
    pub line: usize,
    /// The door or lift that it is part of.
    pub mover: Option<u32>,
    /// Each face's normal and texture name, in lower case.
    pub textures: Vec<(DVec3, Arc<str>)>,
}

impl BrushInfo {
    pub fn new(substance: Substance, line: usize, textures: Vec<(DVec3, Arc<str>)>) -> Self {
        Self { substance, line, mover: None, textures }
    }

    /// The texture of the face that looks most nearly this way.
    pub fn texture(&self, normal: DVec3) -> &str {
        self.textures
            .iter()
            .max_by(|a, b| a.0.dot(normal).total_cmp(&b.0.dot(normal)))
            .map_or("", |(_, texture)| texture)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MoverKind {
    Door,
    Lift,
}

/// Brushes that slide. The level has them where routes are planned: a door open, and a lift at the bottom.
#[derive(Debug, Clone)]
pub struct Mover {
    pub kind: MoverKind,
    /// From there to its other end.
    pub travel: DVec3,
    pub time_s: f64,
    pub brushes: std::ops::Range<usize>,
    pub bounds: Bounds,
}

impl Mover {
    /// How far along its travel it is with nobody about: a door is closed, and a lift at the bottom.
    pub fn resting_shift(&self) -> f64 {
        if self.kind == MoverKind::Door { 1.0 } else { 0.0 }
    }
}

/// A point entity.
#[derive(Debug, Clone)]
pub struct MapEntity {
    /// In lower case.
    pub classname: String,
    pub targetname: Option<String>,
    pub origin: DVec3,
    pub yaw_rad: f64,
    pub line: usize,
    /// Its other keys, in lower case.
    pub keys: Vec<(String, String)>,
}

impl MapEntity {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.keys.iter().rev().find(|(known, _)| known == key).map(|(_, value)| value.as_str())
    }

    pub fn is_spawn(&self) -> bool {
        let name = self.classname.as_str();
        (name.starts_with("info_player_") && !name.contains("intermission"))
            || (name.starts_with("team_") && name.ends_with("spawn"))
            || (name.starts_with("team_ctf_") && name.ends_with("player"))
    }
}

#[derive(Debug, Clone)]
pub struct Level {
    pub name: String,
    pub space: Space,
    /// One for each brush of `space`.
    pub brush_infos: Vec<BrushInfo>,
    pub movers: Vec<Mover>,
    pub entities: Vec<MapEntity>,
    pub counts: Counts,
    pub warnings: Vec<String>,
    pub has_lines: bool,
    /// Its y counts the rows of a file, so that pictures have it running down.
    pub is_y_down: bool,
}

/// A brush that makes its level too large, or lies too far from the origin.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {cause}")]
pub struct OutOfBounds {
    /// Where the brush was written.
    pub place: String,
    /// Which limit it exceeds.
    pub cause: String,
}

/// Builds a [`Level`] from brushes, movers and entities.
#[derive(Default)]
pub struct Draft {
    pub name: String,
    pub brushes: Vec<(Brush, BrushInfo)>,
    pub entities: Vec<MapEntity>,
    pub counts: Counts,
    pub warnings: Vec<String>,
    /// It has numbered brushes and entities instead of lines.
    pub is_compiled: bool,
    movers: Vec<Mover>,
    moving: Vec<(Brush, BrushInfo)>,
}

fn place(name: &str, has_lines: bool, noun: &str, line: usize) -> String {
    if has_lines { format!("{name}:{line}") } else { format!("{name}, {noun} {line}") }
}

impl Draft {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    pub fn warn(&mut self, noun: &str, line: usize, warning: impl std::fmt::Display) {
        self.warnings.push(format!("{}: {warning}", place(&self.name, !self.is_compiled, noun, line)));
    }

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

    /// Checks the extent, then indexes the brushes.
    pub fn finish(mut self) -> Result<Level, OutOfBounds> {
        self.leave_out_surplus_props();
        let Self { name, mut brushes, entities, counts, warnings, is_compiled, mut movers, moving } = self;
        let travels: Vec<DVec3> = movers.iter().flat_map(|mover| mover.brushes.clone().map(|_| mover.travel)).collect();
        for mover in &mut movers {
            mover.brushes = mover.brushes.start + brushes.len()..mover.brushes.end + brushes.len();
        }
        brushes.extend(moving);
        let mut all = Bounds::EMPTY;
        for (brush, info) in &brushes {
            all = all.union(brush.bounds.swept(info.mover.map_or(DVec3::ZERO, |mover| movers[mover as usize].travel)));
            let (extent_m, reach_m) = (all.size().max_element(), all.min.abs().max(all.max.abs()).max_element());
            let cause = if extent_m > limits::EXTENT_M {
                format!("with this brush the level is {extent_m:.0} m across; the limit is {} m", limits::EXTENT_M)
            } else if reach_m > limits::REACH_M {
                format!("this brush lies {reach_m:.0} m from the origin; the limit is {} m", limits::REACH_M)
            } else {
                continue;
            };
            return Err(OutOfBounds { place: place(&name, !is_compiled, "brush", info.line), cause });
        }
        let (brushes, brush_infos) = brushes.into_iter().unzip();
        Ok(Level {
            name,
            space: Space::new(brushes, &travels),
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
    /// Where in the file a `brush` or an `entity` is.
    pub fn place(&self, noun: &str, line: usize) -> String {
        place(&self.name, self.has_lines, noun, line)
    }

    /// As [`Substance::hardness`], for a brush of the level or one that was added to it.
    pub fn hardness(&self, brush: usize) -> Option<f64> {
        self.brush_infos.get(brush)?.substance.hardness()
    }

    /// Whether something at this point has fallen below everything.
    #[inline]
    pub fn is_beneath(&self, point: DVec3) -> bool {
        point.z < self.space.bounds().min.z - 10.0
    }

    pub fn spawns(&self) -> impl Iterator<Item = &MapEntity> {
        self.entities.iter().filter(|entity| entity.is_spawn())
    }
}
