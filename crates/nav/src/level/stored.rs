//! A level without its spatial indices, for saving it and for indexing it afresh.

use serde::{Deserialize, Serialize};

use super::{BrushInfo, Counts, Level, MapEntity, Mover};
use crate::collision::Brush;

#[derive(Serialize, Deserialize)]
pub struct StoredLevel {
    name: String,
    /// The movers' brushes come last.
    brushes: Vec<(Brush, BrushInfo)>,
    movers: Vec<Mover>,
    entities: Vec<MapEntity>,
    counts: Counts,
    warnings: Vec<String>,
    has_lines: bool,
    is_y_down: bool,
}

impl From<Level> for StoredLevel {
    fn from(level: Level) -> Self {
        let Level { name, space, brush_infos, mut movers, entities, counts, warnings, has_lines, is_y_down } = level;
        let present = brush_infos.into_iter().enumerate().filter(|&(index, _)| space.has(index));
        let (mut brushes, moving): (Vec<_>, Vec<_>) = present
            .map(|(index, info)| (space.brushes().get(index).unwrap_or(space.brush(index)).clone(), info))
            .partition(|(_, info)| info.mover.is_none());
        let mut first = brushes.len();
        for mover in &mut movers {
            mover.brushes = first..first + mover.brushes.len();
            first = mover.brushes.end;
        }
        brushes.extend(moving);
        Self { name, brushes, movers, entities, counts, warnings, has_lines, is_y_down }
    }
}

impl From<StoredLevel> for Level {
    fn from(stored: StoredLevel) -> Self {
        let StoredLevel { name, brushes, movers, entities, counts, warnings, has_lines, is_y_down } = stored;
        let (brushes, brush_infos) = brushes.into_iter().unzip();
        let space = super::index(brushes, &movers);
        Self { name, space, brush_infos, movers, entities, counts, warnings, has_lines, is_y_down }
    }
}
