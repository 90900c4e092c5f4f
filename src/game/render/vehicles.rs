//! Wheels, lamps and windows for the parked cars and vans of generated towns. They are only drawn.

use bevy::prelude::*;
use defilade_nav::collision::{Face, Mask};
use defilade_nav::level::BrushInfo;
use glam::DVec3;

use super::Coat;
use super::scenery::Blocks;
use crate::planning::Stage;

const BODY_M: [f64; 2] = [1.7, 4.2];
const RUBBER: Coat = Coat::of([30, 32, 36]);
const CHROME: Coat = Coat::of([196, 200, 204]);
const GLASS: Coat = Coat::of([84, 120, 146]);

/// If a face is the top of a vehicle's body: a frame in its middle that looks ahead, and the cabin's height.
fn find(stage: &Stage, piece: &BrushInfo, face: &Face) -> Option<(Transform, f32)> {
    let &[a, b, c, _] = face.outline.as_slice() else { return None };
    let (across, along) = if a.distance(b) < b.distance(c) { (b - a, c - b) } else { (c - b, b - a) };
    let fits = [across, along].iter().zip(BODY_M).all(|(side, length_m)| (side.length() - length_m).abs() < 0.08);
    if !fits || face.plane.normal.z < 0.999 || !piece.texture(DVec3::Z).starts_with("metal_") {
        return None;
    }
    let (middle, along) = (a.midpoint(c), along.normalize());
    let height_m = |x: f64| {
        let foot = middle + along * x;
        let hit = stage.level.space.first_hit(foot + DVec3::Z * 1.5, foot + DVec3::Z * 0.01, Mask::SIGHT);
        hit.map_or(0.0, |hit| 1.5 * (1.0 - hit.enter))
    };
    let ahead = if height_m(1.3) < height_m(-1.3) { along } else { -along };
    let frame = Transform::from_translation(middle.as_vec3())
        .with_rotation(Quat::from_rotation_z(ahead.truncate().to_angle() as f32));
    Some((frame, height_m(0.0) as f32)).filter(|(_, cabin_m)| *cabin_m > 0.4)
}

pub fn dress(stage: &Stage, piece: &BrushInfo, face: &Face, paint: Coat, blocks: &mut Blocks) {
    let Some((frame, cabin_m)) = find(stage, piece, face) else { return };
    let (shapes, paint) = (blocks.detail_at(frame.translation), Coat::of(paint.colour));
    let at = |x: f32, y: f32, z: f32| frame * Vec3::new(x, y, z);
    for end in [-1.0, 1.0] {
        shapes.rod([-0.88, 0.88].map(|y| at(1.3 * end, y, -0.54)), 0.36, RUBBER);
        shapes.rod([-0.89, 0.89].map(|y| at(1.3 * end, y, -0.54)), 0.18, CHROME);
        shapes.block_in(frame, [2.1 * end, 0.0, -0.55], [0.12, 1.74, 0.14], CHROME);
        let lamp = Coat::of(if end > 0.0 { [255, 246, 204] } else { [226, 48, 40] });
        for y in [-0.62, 0.62] {
            shapes.block_in(frame, [2.1 * end, y, -0.2], [0.04, 0.3, 0.15], lamp);
        }
    }
    shapes.block_in(frame, [2.1, 0.0, -0.25], [0.03, 0.8, 0.22], RUBBER);
    // The cabin's slopes, from the body up to the roof, at the front and at the back.
    let is_van = cabin_m > 1.0;
    let [front, back]: [[f32; 2]; 2] = if is_van { [[1.5, 0.9], [-2.1, -2.1]] } else { [[1.1, 0.5], [-1.6, -1.1]] };
    let (low, high) = if is_van { (0.35, 0.85) } else { (0.12, 0.88) };
    let on =
        |[foot, top]: [f32; 2], share: f32, out_m: f32, y: f32| at(foot.lerp(top, share) + out_m, y, cabin_m * share);
    let mut pane =
        |outline: [Vec3; 4], normal: Vec3| shapes.facing(outline, frame.rotation * normal.normalize(), GLASS);
    for (slope, out) in [(front, 1.0), (back, -1.0)] {
        let outline = [(low, -0.74), (low, 0.74), (high, 0.74), (high, -0.74)];
        let normal = Vec3::new(cabin_m * out, 0.0, (slope[0] - slope[1]).abs());
        pane(outline.map(|(share, y)| on(slope, share, 0.03 * out, y * out)), normal);
    }
    let doors = if is_van { vec![(front, [0.1; 2])] } else { vec![(front, [-0.35; 2]), ([-0.2; 2], back)] };
    for ((fore, aft), side) in doors.into_iter().flat_map(|door| [(door, -1.0), (door, 1.0)]) {
        let mut outline = [(fore, low, -0.12), (aft, low, 0.12), (aft, high, 0.12), (fore, high, -0.12)]
            .map(|(slope, share, in_m)| on(slope, share, in_m, 0.875 * side));
        if side < 0.0 {
            outline.reverse();
        }
        pane(outline, Vec3::Y * side);
    }
    if !is_van {
        shapes.block_in(frame, [-0.3, 0.0, cabin_m], [1.66, 1.74, 0.05], paint);
    }
}
