//! Steps, railings, skirting boards, pictures and lamp shades, found from brushes and their textures. They are only drawn.

use bevy::prelude::*;
use defilade_formats::textures::look_of;
use defilade_nav::collision::{Bounds, Brush, Face, Mask};
use defilade_nav::level::BrushInfo;
use glam::DVec3;

use super::shapes::Dye;
use super::{Coat, Rgb, Shapes, chance, furniture};
use crate::planning::Stage;

const IRON: Coat = Coat::of([48, 50, 56]);
const HANDRAIL: Coat = Coat::of([104, 68, 44]);
const PAINTED: Coat = Coat::of([240, 236, 226]);
const RISER_M: f32 = 0.17;

fn is_railing(info: &BrushInfo) -> bool {
    info.texture(DVec3::Z).starts_with("{railing")
}

/// Whether a model is drawn in place of the brush's own faces.
pub fn is_replaced(info: &BrushInfo) -> bool {
    is_railing(info) || furniture::model_of(info).is_some_and(|(name, _)| name != "kiosk")
}

pub fn has_model(info: &BrushInfo) -> bool {
    is_railing(info)
        || furniture::model_of(info).is_some()
        || info.textures.iter().any(|(_, name)| name.starts_with("stairs_"))
}

/// Steps that stand on a ramp.
fn steps(face: &Face, texture: &str, shapes: &mut Shapes) {
    let normal = face.plane.normal.as_vec3();
    let (Some(downhill), true) = (normal.with_z(0.0).try_normalize(), normal.z > 0.5) else { return };
    let (across, first) = (Vec3::Z.cross(downhill), face.outline[0].as_vec3());
    let local = face
        .outline
        .iter()
        .map(|corner| corner.as_vec3() - first)
        .map(|it| Vec3::new(it.dot(downhill), it.dot(across), it.z));
    let (low, high) = local.fold((Vec3::MAX, Vec3::MIN), |(low, high), it| (low.min(it), high.max(it)));
    let frame = Transform::from_translation(first).with_rotation(Quat::from_rotation_z(downhill.truncate().to_angle()));
    let count = ((high.z - low.z) / RISER_M).round().clamp(1.0, 200.0);
    let (size, (_, [red, green, blue, _])) = ((high - low) / Vec3::new(count, 1.0, count), look_of(texture));
    for step in (0..count as usize).map(|step| step as f32 + 0.5) {
        let [x, y, z] = [high.x - step * size.x, low.y.midpoint(high.y), low.z + step * size.z];
        let riser = Coat::of([red, green, blue].map(|part| part / 5 * 4));
        shapes.block_in(frame, [x, y, z - 0.015], [size.x, size.y - 0.004, size.z - 0.03], riser);
        shapes.block_in(
            frame,
            [x + 0.015, y, z + size.z / 2.0 - 0.015],
            [size.x + 0.03, size.y, 0.035],
            Coat::of([red, green, blue]),
        );
    }
}

/// A handrail along the top of a brush, on balusters.
fn railing(top: &Face, height_m: f32, shapes: &mut Shapes) {
    let &[a, b, c, d] = top.outline.as_slice() else { return };
    let ends =
        if a.distance(b) < b.distance(c) { [a.midpoint(b), c.midpoint(d)] } else { [b.midpoint(c), d.midpoint(a)] };
    let [from, to] = ends.map(|end| end.as_vec3());
    let along = (to - from).with_z(0.0).normalize_or(Vec3::X);
    let aside = Vec3::Z.cross(along);
    for (drop_m, half_m, coat) in [(0.03, 0.03, HANDRAIL), (height_m - 0.14, 0.015, IRON)] {
        let ring = |at: Vec3| {
            [-aside - Vec3::Z, aside - Vec3::Z, aside + Vec3::Z, Vec3::Z - aside]
                .map(|way| at - Vec3::Z * drop_m + way * half_m)
                .to_vec()
        };
        shapes.loft(&[ring(from), ring(to)], coat);
    }
    let count = (from.distance(to) / 0.17).ceil();
    for top in (0..=count as usize).map(|index| from.lerp(to, index as f32 / count) - Vec3::Z * 0.05) {
        let corners = [along, aside - along, -aside - along].map(|way| top + way * 0.013);
        let drop = Vec3::Z * (height_m - 0.05);
        for (a, b) in [(0, 1), (1, 2), (2, 0)].map(|(a, b)| (corners[a], corners[b])) {
            shapes.polygon(&[a - drop, b - drop, b, a], IRON);
        }
    }
}

pub fn draw_model(brush: &Brush, info: &BrushInfo, shapes: &mut Shapes) {
    furniture::draw(brush, info, shapes);
    for face in brush.faces().iter().filter(|face| face.plane.normal.z > 0.5) {
        let texture = info.texture(face.plane.normal);
        if is_railing(info) {
            let rise_m = Bounds::around(face.outline.iter().copied()).size().z;
            railing(face, (brush.bounds.size().z - rise_m) as f32, shapes);
        } else if texture.starts_with("stairs_") {
            steps(face, texture, shapes);
        }
    }
}

pub fn is_interior_finish(texture: &str) -> bool {
    texture.starts_with("paint_") || texture.starts_with("paper_")
}

fn picture(frame: Transform, seed: u64, shapes: &mut Shapes) {
    const SKIES: [Rgb; 4] = [[150, 190, 214], [232, 176, 120], [200, 206, 196], [92, 110, 150]];
    const LANDS: [Rgb; 4] = [[84, 124, 84], [60, 92, 122], [170, 130, 76], [130, 70, 64]];
    let (x, z) = (0.25 + 0.2 * chance(seed, 1), 0.2 + 0.1 * chance(seed, 2));
    shapes.block_in(frame, [0.0, 0.0, 1.65], [2.0 * x + 0.08, 0.05, 2.0 * z + 0.08], HANDRAIL);
    let mut patch = |outline: &[[f32; 2]], y: f32, colours: [Rgb; 4], draw| {
        let corners: Vec<Vec3> = outline.iter().map(|&[x, z]| frame * Vec3::new(x, y, 1.65 + z)).collect();
        shapes.polygon(&corners, Coat::of(colours[(4.0 * chance(seed, draw)) as usize]));
    };
    patch(&[[-x, -z], [x, -z], [x, z], [-x, z]], -0.028, SKIES, 3);
    patch(
        &[[-x, -z], [x, -z], [x, -0.2 * z], [x * (chance(seed, 4) - 0.5), 0.5 * z], [-x, -0.3 * z]],
        -0.031,
        LANDS,
        5,
    );
    patch(&[[-x, -z], [x, -z], [x, -0.7 * z], [-x, -0.4 * z]], -0.034, LANDS, 6);
}

/// Gives a painted wall a skirting board, and perhaps a picture, on the floor that it meets between two heights.
pub fn dress_wall(stage: &Stage, face: &Face, [low_z, high_z]: [f64; 2], shapes: &mut Shapes) {
    let (space, normal, bounds) = (&stage.level.space, face.plane.normal, Bounds::around(face.outline.iter().copied()));
    let (length_m, middle) = (bounds.size().truncate().length(), bounds.centre());
    // Furniture may stand before the wall, so the floor is sought among all the brushes there.
    let before = middle + normal * 0.04;
    let column = Bounds { min: before.with_z(low_z), max: before.with_z(high_z) };
    let is_floor = |&index: &usize| {
        let (brush, info) = (space.brush(index), &stage.level.brush_infos[index]);
        let top = before.with_z(brush.bounds.max.z);
        info.texture(DVec3::Z).starts_with("floor_")
            && (low_z..high_z).contains(&top.z)
            && (bounds.min.z - 0.01..bounds.max.z - 0.2).contains(&top.z)
            && brush.clip_line(top + DVec3::Z * 0.01, DVec3::NEG_Z * 0.02).is_some()
    };
    for floor in space.indices_near(&column, Mask::SIGHT).into_iter().filter(is_floor) {
        let foot = middle.with_z(space.brush(floor).bounds.max.z);
        // A half landing meets only a part of a wall.
        let is_floored = |share: f64| {
            let at = foot + normal * 0.04 + normal.cross(DVec3::Z) * length_m * share;
            !space.is_clear(at + DVec3::Z * 0.01, at - DVec3::Z * 0.02, Mask::SIGHT)
        };
        if ![-0.35, 0.35].into_iter().all(is_floored) {
            continue;
        }
        let turn = Quat::from_rotation_z(normal.truncate().perp().to_angle() as f32);
        let frame = Transform::from_translation(foot.as_vec3()).with_rotation(turn);
        let x = length_m as f32 / 2.0;
        let at = |x: f32, y: f32, z: f32| frame * Vec3::new(x, y, z);
        shapes.polygon(&[at(-x, -0.02, 0.0), at(x, -0.02, 0.0), at(x, -0.02, 0.12), at(-x, -0.02, 0.12)], PAINTED);
        shapes.polygon(&[at(-x, -0.02, 0.12), at(x, -0.02, 0.12), at(x, 0.0, 0.135), at(-x, 0.0, 0.135)], PAINTED);
        let (seed, eye, along) =
            (foot.element_sum().to_bits(), foot + normal * 0.05 + DVec3::Z * 1.6, normal.cross(DVec3::Z) * 0.55);
        if length_m > 1.6
            && bounds.max.z > foot.z + 2.1
            && chance(seed, 0) < 0.5
            && !space.is_clear(eye, eye + DVec3::Z * 1.5, Mask::SIGHT)
            && space.is_clear(eye - along, eye + along, Mask::BODY)
        {
            picture(frame, seed, shapes);
        }
    }
}

pub fn lamp_shade(at: Vec3, shapes: &mut Shapes) {
    let frame = Transform::from_translation(at);
    let glow = Coat { dye: Dye::Glow, ..Coat::of([255, 232, 176]) };
    shapes.lathe_in(frame, 8, &[[0.0, 0.0, 0.2, 0.2], [0.18, 0.0, 0.1, 0.1]], glow);
    shapes.lathe_in(frame, 3, &[[0.18, 0.0, 0.008, 0.008], [0.45, 0.0, 0.008, 0.008]], IRON);
}
