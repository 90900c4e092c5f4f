//! A level without its spatial indices, for saving it and for indexing it afresh.

use serde::{Deserialize, Serialize};

use super::{BrushInfo, Counts, Level, MapEntity, Mover, limits};
use crate::collision::{Bounds, Brush};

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

impl TryFrom<StoredLevel> for Level {
    type Error = &'static str;

    fn try_from(stored: StoredLevel) -> Result<Self, Self::Error> {
        stored.is_sound().then(|| stored.indexed()).ok_or("the level's brushes are damaged")
    }
}

impl StoredLevel {
    /// Whether it can be indexed and queried. What was read from a file may hold anything.
    fn is_sound(&self) -> bool {
        let mut next = self.brushes.iter().take_while(|(_, info)| info.mover.is_none()).count();
        let movers_tile_the_rest = (0..).zip(&self.movers).all(|(id, mover)| {
            let own = self.brushes.get(mover.brushes.clone());
            std::mem::replace(&mut next, mover.brushes.end) == mover.brushes.start
                && mover.travel.is_finite()
                && own.is_some_and(|own| own.iter().all(|(_, info)| info.mover == Some(id)))
        });
        let swept = |(brush, info): &(Brush, BrushInfo)| {
            info.mover.map_or(brush.bounds, |id| brush.bounds.swept(self.movers[id as usize].travel))
        };
        let fits = |all: Bounds| limits::exceeded_by(&all).is_none();
        movers_tile_the_rest
            && next == self.brushes.len()
            && self.brushes.iter().all(|(brush, _)| brush.is_sound())
            && self.brushes.iter().map(swept).reduce(Bounds::union).is_none_or(fits)
    }

    pub fn indexed(self) -> Level {
        let Self { name, brushes, movers, entities, counts, warnings, has_lines, is_y_down } = self;
        let (brushes, brush_infos) = brushes.into_iter().unzip();
        let space = super::index(brushes, &movers);
        Level { name, space, brush_infos, movers, entities, counts, warnings, has_lines, is_y_down }
    }
}
