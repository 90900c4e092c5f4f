//! Marks the parts of a floor that belong to each of the user's surfaces.

use glam::DVec3;

use super::floors::{Mark, Tile};
use super::hull::{Hull, Sides};
use crate::collision::{Floor, Polygon};
use crate::mesh::Surface;

/// A volume holds an agent whose feet are this far above the floor, so that one that is drawn down to the floor does.
const ANKLE_M: f64 = 0.05;

fn mark(region: Sides, surface: Option<u8>) -> Mark {
    (region, Box::new(move |flags| flags.surface = surface))
}

/// Volumes and water come first. The texture beneath the agent's centre comes next, and at an edge the one that bears it.
pub fn marks(tile: &Tile, floor: &Floor, bearers: &[usize]) -> Vec<Mark> {
    let (level, surfaces) = (tile.level, || (0..=u8::MAX).zip(&tile.settings.surfaces));
    if tile.settings.surfaces.is_empty() {
        return Vec::new();
    }
    let normal = (-floor.slope).extend(1.0).normalize();
    let surface_of =
        |brush: usize| surfaces().find(|(_, it)| it.names(&level.brush_infos[brush], normal)).map(|(id, _)| id);
    let volumes =
        surfaces().filter_map(|(id, it)| if let Surface::Volume(brush) = it { Some((brush, id)) } else { None });
    let waters = tile.waters.iter().filter_map(|&brush| Some((level.space.brush(brush), surface_of(brush)?)));
    let within = |(brush, id)| Some(mark(Hull::of_point(brush, ANKLE_M).section(floor, tile.centre, 0.0)?, Some(id)));
    let mut marks: Vec<Mark> = volumes.chain(waters).filter_map(within).collect();

    let bearers = || bearers.iter().map(|&index| &tile.hulls[index]);
    let first = bearers().next().and_then(|&(_, brush)| surface_of(brush));
    if bearers().all(|&(_, brush)| surface_of(brush) == first) {
        marks.push(mark(Sides::new(), first));
        return marks;
    }
    for &(_, brush) in bearers() {
        let faces = level.space.brush(brush).faces().into_iter().filter(|face| face.plane.normal.dot(normal) > 0.9999);
        let outlines = faces.map(|face| Polygon::hull(face.outline.into_iter().map(DVec3::truncate).collect()));
        marks.extend(outlines.map(|outline| mark(outline.sides().collect(), surface_of(brush))));
    }
    let rim = |(hull, brush): &(Hull, usize)| Some(mark(hull.section(floor, tile.centre, 1e-3)?, surface_of(*brush)));
    marks.extend(bearers().filter_map(rim));
    marks
}
