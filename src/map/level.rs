//! A loaded map: convex brushes in metres, and the entities placed among them.

use std::sync::Arc;

use glam::DVec3;
use serde::Serialize;

use super::{Substance, limits};
use crate::geometry::{Bounds, Brush, Space};
use crate::{Error, Result};

/// What the file held, whether or not it became part of the level.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Counts {
    pub entities: usize,
    pub brushes: usize,
    pub patches: usize,
}

/// What is known of a brush besides its shape.
#[derive(Debug, Clone)]
pub struct Piece {
    pub substance: Substance,
    pub line: usize,
    /// Each face's normal and texture name, in lower case.
    pub textures: Vec<(DVec3, Arc<str>)>,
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
}

impl MapEntity {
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
    pub pieces: Vec<Piece>,
    pub entities: Vec<MapEntity>,
    pub counts: Counts,
    pub warnings: Vec<String>,
}

impl Level {
    /// Checks the extent, then indexes the brushes.
    pub(super) fn new(
        name: &str,
        brushes: Vec<(Brush, Piece)>,
        entities: Vec<MapEntity>,
        counts: Counts,
        warnings: Vec<String>,
    ) -> Result<Self> {
        let mut all = Bounds::EMPTY;
        for (brush, piece) in &brushes {
            all = all.union(brush.bounds);
            let (extent_m, reach_m) = (all.size().max_element(), all.min.abs().max(all.max.abs()).max_element());
            let cause = if extent_m > limits::EXTENT_M {
                format!("with this brush the level is {extent_m:.0} m across; the limit is {} m", limits::EXTENT_M)
            } else if reach_m > limits::REACH_M {
                format!("this brush lies {reach_m:.0} m from the origin; the limit is {} m", limits::REACH_M)
            } else {
                continue;
            };
            return Err(Error::at_line(name, piece.line, cause)
                .with_remedy("move or shrink the brush, or set the scale with --units-per-metre"));
        }
        let (brushes, pieces) = brushes.into_iter().unzip();
        Ok(Self { name: name.to_owned(), space: Space::new(brushes), pieces, entities, counts, warnings })
    }

    pub fn spawns(&self) -> impl Iterator<Item = &MapEntity> {
        self.entities.iter().filter(|entity| entity.is_spawn())
    }
}
