//! Frames, sills, shutters, curtains and copings, found from the shape of the walls. They are only drawn, and are too thin to hide anybody.

use bevy::prelude::*;
use defilade_formats::textures::Pattern;
use defilade_nav::collision::{Bounds, Face, Mask};
use glam::DVec3;

use super::fittings::is_interior_finish;
use super::scenery::{Blocks, drawn_faces};
use super::{Coat, Rgb, chance};
use crate::planning::Stage;

const WALLS_M: std::ops::Range<f64> = 0.14..0.65;
const WIDTHS_M: std::ops::Range<f64> = 0.6..2.6;
const HEIGHTS_M: std::ops::Range<f64> = 0.7..3.2;
const DRESSING: Coat = Coat::of([240, 234, 220]).patterned(Pattern::Plaster);
const SHUTTERS: [Rgb; 4] = [[62, 116, 104], [64, 100, 146], [124, 78, 54], [84, 96, 100]];

const CURTAINS: [Rgb; 3] = [[170, 70, 60], [220, 200, 160], [86, 112, 140]];

/// A hole in a wall. Its frame has X along the wall, and its origin in the middle of the sill.
struct Opening {
    frame: Transform,
    /// Its width, the wall's thickness, and its height.
    size: Vec3,
}

fn room_m(stage: &Stage, from: DVec3, way: DVec3, max_m: f64) -> f64 {
    stage.level.space.first_hit(from, from + way * max_m, Mask::SIGHT).map_or(max_m, |hit| hit.enter * max_m)
}

/// Those of which a face is a jamb.
fn openings(stage: &Stage, face: &Face) -> Vec<Opening> {
    let (along, bounds) = (face.plane.normal, Bounds::around(face.outline.iter().copied()));
    let (thickness_m, mut found) = (bounds.size().truncate().length(), Vec::new());
    // Of an opening's two jambs, only one passes.
    if along.z.abs() > 0.01 || along.dot(DVec3::new(0.89, 0.46, 0.0)) < 0.0 || !WALLS_M.contains(&thickness_m) {
        return found;
    }
    let (through, mut z) = (DVec3::Z.cross(along), bounds.min.z + 0.3);
    while z < bounds.max.z {
        let start = bounds.centre().with_z(z) + along * 0.02;
        let width_m = room_m(stage, start, along, WIDTHS_M.end) + 0.02;
        let middle = start + along * (width_m / 2.0 - 0.02);
        let [below_m, above_m] = [-1.0, 1.0].map(|up| room_m(stage, middle, DVec3::Z * up, HEIGHTS_M.end));
        let is_clear =
            [-1.0, 1.0].iter().all(|&side| room_m(stage, middle, through * side, thickness_m) == thickness_m);
        let is_arched = || room_m(stage, start + along * 0.05, DVec3::Z, HEIGHTS_M.end) < above_m - 0.1;
        // The gap between a counter and the ceiling has no lintel.
        let beyond = |side: f64| middle + through * side * (thickness_m / 2.0 + 0.15);
        let has_lintel =
            || [-1.0, 1.0].iter().any(|&side| room_m(stage, beyond(side), DVec3::Z, above_m + 0.1) > above_m + 0.05);
        if WIDTHS_M.contains(&width_m)
            && HEIGHTS_M.contains(&(below_m + above_m))
            && is_clear
            && has_lintel()
            && !is_arched()
        {
            let frame = Transform::from_translation((middle - DVec3::Z * below_m).as_vec3())
                .with_rotation(Quat::from_rotation_z(along.truncate().to_angle() as f32));
            found.push(Opening { frame, size: DVec3::new(width_m, thickness_m, below_m + above_m).as_vec3() });
            z += above_m;
        }
        z += 0.45;
    }
    found
}

fn dress(stage: &Stage, Opening { frame, size }: Opening, wall: Coat, blocks: &mut Blocks) {
    const BAR_M: f32 = 0.11;
    let (shapes, deep_m) = (blocks.detail_at(frame.translation), size.y + 0.07);
    let beside = |x: f32, side: f32, z: f32| (frame * Vec3::new(x, side * (size.y / 2.0 + 0.4), z)).as_dvec3();
    let is_window = [-1.0, 1.0].iter().all(|&side| room_m(stage, beside(0.0, side, 0.1), DVec3::NEG_Z, 0.6) == 0.6);
    for x in [-1.0, 1.0].map(|side| side * (size.x + BAR_M - 0.02) / 2.0) {
        shapes.block_in(frame, [x, 0.0, size.z / 2.0], [BAR_M, deep_m, size.z], DRESSING);
    }
    shapes.block_in(frame, [0.0, 0.0, size.z + 0.08], [size.x + 0.32, deep_m + 0.05, 0.18], DRESSING);
    if !is_window {
        return;
    }
    shapes.block_in(frame, [0.0, 0.0, -0.04], [size.x + 0.36, deep_m + 0.14, 0.1], DRESSING);
    let shutter = SHUTTERS[(chance(wall.colour.iter().copied().map(u64::from).sum(), 0) * 4.0) as usize];
    let seed = frame.translation.element_sum().to_bits().into();
    let (has_curtains, curtain) = (chance(seed, 0) < 0.6, CURTAINS[(chance(wall.colour[0].into(), 1) * 3.0) as usize]);
    let is_painted = |from: DVec3, side: f32| {
        let way = (frame.rotation * Vec3::NEG_Y * side).as_dvec3();
        let hit = stage.level.space.first_hit(from, from + way * 0.5, Mask::SIGHT);
        hit.is_some_and(|hit| is_interior_finish(stage.level.brush_infos[hit.brush].texture(-way)))
    };
    let leaf_m = size.x / 2.0 - 0.08;
    for (side, x) in [-1.0, 1.0].into_iter().flat_map(|side| [(side, -1.0), (side, 1.0)]) {
        let (centre_x, edge_x) = (x * (size.x / 2.0 + BAR_M + leaf_m / 2.0), x * (size.x / 2.0 + BAR_M + leaf_m));
        let edge = beside(edge_x, side, size.z / 2.0);
        let is_backed = room_m(stage, edge, (frame.rotation * Vec3::NEG_Y * side).as_dvec3(), 0.5) < 0.5;
        if wall.pattern == Pattern::Plaster && is_backed && room_m(stage, edge, DVec3::Z, 30.0) == 30.0 {
            let centre = [centre_x, side * (size.y / 2.0 + 0.02), size.z / 2.0];
            shapes.block_in(frame, centre, [leaf_m, 0.04, size.z], Coat::of(shutter).patterned(Pattern::Planks));
        } else if has_curtains && size.z < 2.0 && is_backed && is_painted(edge, side) {
            let centre = [x * (size.x / 2.0 + 0.14), side * (size.y / 2.0 + 0.1), size.z / 2.0];
            shapes.block_in(frame, centre, [0.4, 0.06, size.z + 0.44], Coat::of(curtain).patterned(Pattern::Ribs));
        }
    }
}

/// A slab along the top of a wall that is open to the sky.
fn cope(stage: &Stage, face: &Face, blocks: &mut Blocks) {
    let (&[a, b, c, _], true) = (face.outline.as_slice(), face.plane.normal.z > 0.999) else { return };
    let (middle, sides) = (a.midpoint(c), [a.distance(b), b.distance(c)]);
    let is_open = |point: DVec3| room_m(stage, point.lerp(middle, 0.1) + DVec3::Z * 0.02, DVec3::Z, 4.0) == 4.0;
    let is_wall = (WALLS_M.start..1.1).contains(&sides[0].min(sides[1])) && (a - b).dot(c - b).abs() < 0.01;
    let stands_free = |way: DVec3| room_m(stage, middle + way + DVec3::Z * 0.02, DVec3::NEG_Z, 0.7) == 0.7;
    let across = if sides[0] < sides[1] { b - a } else { c - b };
    if is_wall && [a, c].into_iter().all(is_open) && stands_free(across) && stands_free(-across) {
        let frame = Transform::from_translation(middle.as_vec3())
            .with_rotation(Quat::from_rotation_z((b - a).truncate().to_angle() as f32));
        let size = [sides[0] as f32 + 0.14, sides[1] as f32 + 0.14, 0.14];
        blocks.detail_at(frame.translation).block_in(frame, [0.0, 0.0, -0.06], size, DRESSING);
    }
}

pub fn add(stage: &Stage, blocks: &mut Blocks) {
    let mut dressed = rustc_hash::FxHashSet::default();
    for (piece, face, coat) in drawn_faces(stage) {
        super::vehicles::dress(stage, piece, &face, coat, blocks);
        let is_built = matches!(coat.pattern, Pattern::Plaster | Pattern::Stripes | Pattern::Bricks | Pattern::Blocks);
        // Vehicles are of dark metal, which has the same pattern as plaster.
        if piece.mover.is_some() || !is_built || coat.colour.iter().all(|&part| part < 80) {
            continue;
        }
        cope(stage, &face, blocks);
        for opening in openings(stage, &face) {
            if dressed.insert((opening.frame.translation * 4.0).round().as_ivec3()) {
                dress(stage, opening, coat, blocks);
            }
        }
    }
}
