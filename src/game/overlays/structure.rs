//! The shapes of the overlays that show the level itself.

use bevy::prelude::*;
use defilade_nav::collision::{Bounds, HalfPlane, Mask};
use defilade_nav::mesh::Action;
use glam::{DVec2, DVec3};

use super::{above, ramp};
use crate::export::{TAG_COLOURS, painted};
use crate::game::render::{Coat, Rgb, Shapes};
use crate::planning::{Stage, Tag};

pub const BRUSH_KEYS: [(&str, Rgb); 4] = [
    ("solid", [255, 255, 255]),
    ("stops only bodies", [255, 90, 200]),
    ("door or lift", [255, 170, 40]),
    ("not solid", [70, 220, 255]),
];
pub const CELL_RAMP: [Rgb; 3] = [[60, 110, 230], [250, 230, 70], [235, 60, 50]];
pub const FULLEST_CELL: usize = 12;
pub const AREA_KEYS: [(&str, Rgb); 2] = [("outdoors", [40, 170, 230]), ("indoors", [250, 130, 50])];
/// In the order of their kinds.
pub const LANDMARK_KEYS: [(&str, Rgb); 6] = [
    ("corner", [255, 255, 255]),
    ("doorway", [255, 150, 40]),
    ("window", [90, 200, 255]),
    ("junction", [255, 80, 180]),
    ("centre", [120, 240, 120]),
    ("crossing", [190, 130, 255]),
];
/// A large level's cells and graph are drawn only about the camera.
const CELLS_M: f64 = 130.0;
const MAX_LANDMARKS: usize = 2500;

pub fn gateway_colour(action: Action) -> Rgb {
    match action {
        Action::Walk => [255, 255, 255],
        Action::Jump => [50, 240, 100],
        Action::Fall => [166, 100, 255],
        Action::Crouch => [255, 150, 230],
        Action::Door => [230, 130, 50],
        Action::Leap => [255, 64, 100],
        Action::Ladder => [204, 204, 76],
        Action::Lift => [26, 204, 216],
        Action::Teleport => [76, 128, 255],
        Action::Pad => [255, 216, 0],
        Action::Swim => [120, 200, 255],
        Action::Break => [200, 70, 30],
        Action::Link => [150, 255, 200],
    }
}

pub fn brushes(stage: &Stage) -> Shapes {
    let mut lines = Shapes::default();
    for (brush, piece) in stage.level.space.brushes().iter().zip(&stage.level.brush_infos) {
        let kind = match (brush.mask.meets(Mask::BODY), brush.mask.meets(Mask::BULLET)) {
            _ if piece.mover.is_some() => 2,
            (true, stops_bullets) => usize::from(!stops_bullets),
            (false, _) => 3,
        };
        for face in brush.faces() {
            // Clear of the trim, which stands a little proud of a wall.
            let corners: Vec<Vec3> =
                face.outline.iter().map(|corner| (*corner + face.plane.normal * 0.03).as_vec3()).collect();
            for (a, b) in corners.iter().zip(corners.iter().cycle().skip(1)) {
                lines.line([*a, *b], Coat::of(BRUSH_KEYS[kind].1).faint(0.8));
            }
        }
    }
    lines
}

/// The layer of cells that holds a point.
pub fn cells(stage: &Stage, about: DVec3) -> Shapes {
    let (mut shapes, reach) = (Shapes::default(), DVec3::new(CELLS_M, CELLS_M, 0.0));
    for (cell, count) in stage.level.space.grid().occupied(&Bounds { min: about - reach, max: about + reach }) {
        let outline =
            defilade_nav::collision::Polygon::rectangle(cell.min.truncate() + 0.06, cell.max.truncate() - 0.06);
        let coat = Coat::of(ramp(&CELL_RAMP, (count - 1) as f32 / (FULLEST_CELL - 1) as f32)).faint(0.5);
        shapes.facing(outline.vertices().iter().map(|corner| corner.extend(about.z).as_vec3()), Vec3::Z, coat);
    }
    shapes
}

pub fn areas(stage: &Stage) -> Shapes {
    const INSET_M: f64 = 0.06;
    let mut shapes = Shapes::default();
    for id in stage.nav.ground() {
        let area = stage.nav.area(id);
        let inset: Vec<HalfPlane> =
            area.outline.sides().map(|side| HalfPlane { offset_m: side.offset_m - INSET_M, ..side }).collect();
        let outline = area.outline.within(&inset).unwrap_or_else(|| area.outline.clone());
        let colour = AREA_KEYS[usize::from(stage.buildings().indoors(id).is_some())].1;
        let coat = Coat::of(colour).faint(0.22 + 0.04 * (id.0 * 37 % 7) as f32);
        shapes.facing(outline.vertices().iter().map(|&vertex| above(area.floor.lift(vertex), 0.02)), Vec3::Z, coat);
    }
    shapes
}

/// Each is a strip on the side from which it is taken.
pub fn gateways(stage: &Stage) -> Shapes {
    let (nav, mut shapes) = (&stage.nav, Shapes::default());
    for (_, gateway) in nav.ground().flat_map(|id| nav.exits(id)) {
        let along: DVec2 = gateway.outward.perp() * if gateway.width_m() == 0.0 { 0.08 } else { 0.0 };
        let (right, left) = (gateway.ends[0] - along, gateway.ends[1] + along);
        let (inward, opacity) = if gateway.action == Action::Walk { (-0.03, 0.6) } else { (-0.16, 1.0) };
        let corners = [right, left, left + gateway.outward * inward, right + gateway.outward * inward];
        let corners = corners.map(|point| above(nav.area(gateway.from).floor.lift(point), 0.04));
        shapes.facing(corners, Vec3::Z, Coat::of(gateway_colour(gateway.action)).faint(opacity));
    }
    shapes
}

/// Its points, and its edges.
pub fn visibility_graph(stage: &Stage, about: DVec3) -> [Shapes; 2] {
    let (visibility_graph, [mut points, mut edges]) = (stage.visibility_graph(), <[Shapes; 2]>::default());
    let mut nearest: Vec<u32> = (0..visibility_graph.points.len() as u32).collect();
    nearest.sort_by_cached_key(|&number| {
        ((visibility_graph.point(number).place.feet - about) * DVec3::new(1.0, 1.0, 20.0)).length().to_bits()
    });
    for &number in nearest.iter().take(MAX_LANDMARKS) {
        let (from, kind) = (visibility_graph.point(number).place.feet, visibility_graph.point(number).kind);
        points.disc(above(from, 0.14), 0.2, Coat::of(LANDMARK_KEYS[kind as usize].1));
        let ends = visibility_graph.edges(&stage.ground().nav, number).iter().filter(|(other, _)| *other > number);
        for to in ends.map(|&(other, _)| visibility_graph.point(other).place.feet) {
            edges.line([above(from, 0.1), above(to, 0.1)], Coat::of([20, 60, 150]).faint(0.16));
        }
    }
    [points, edges]
}

pub fn rooms(stage: &Stage) -> Shapes {
    let mut shapes = Shapes::default();
    for (area, room) in stage.nav.ground().filter_map(|id| Some((stage.nav.area(id), stage.buildings().room(id)?))) {
        // Rooms with consecutive numbers are often neighbours, and the golden angle keeps their hues apart.
        let colour = Color::hsl(room as f32 * 137.5 % 360.0, 0.75, 0.6).to_srgba().to_u8_array_no_alpha();
        shapes.facing(area.corners().map(|corner| above(corner, 0.03)), Vec3::Z, Coat::of(colour).faint(0.7));
    }
    shapes
}

pub fn regions(stage: &Stage, level: u32) -> Shapes {
    let mut shapes = Shapes::default();
    for (area, _, colour) in painted(stage, level) {
        shapes.facing(
            stage.nav.area(area).corners().map(|corner| above(corner, 0.03)),
            Vec3::Z,
            Coat::of(colour).faint(0.7),
        );
    }
    shapes
}

/// `zones` has each base region's tag.
pub fn tags(stage: &Stage, zones: &[Option<Tag>]) -> Shapes {
    let mut shapes = Shapes::default();
    for area in stage.nav.ground() {
        if let Some(tag) = zones[stage.ground().quartz.base_region(area).index()] {
            let coat = Coat::of(TAG_COLOURS[tag as usize]).faint(0.4);
            shapes.facing(stage.nav.area(area).corners().map(|corner| above(corner, 0.05)), Vec3::Z, coat);
        }
    }
    for spot in &stage.tags().spots {
        shapes.disc(
            above(spot.place.feet, 0.08),
            if spot.tag == Tag::Cover { 0.25 } else { 0.6 },
            Coat::of(TAG_COLOURS[spot.tag as usize]),
        );
    }
    shapes
}
