//! Which faces of a level are seen, with which textures, and where the sun reaches.

use defilade_formats::textures::{Pattern, look_of};
use defilade_nav::collision::{Bounds, Brush, Face, Mask};
use defilade_nav::level::{BrushInfo, Substance, is_drawn};
use glam::DVec3;

use super::Raster;
use crate::planning::Stage;

/// Towards the sun.
pub const SUN: DVec3 = DVec3::new(-0.5, -0.56, 0.66);
const MAX_TEXELS_A_SIDE: usize = 2048;

/// The faces of a brush that are drawn, each with its texture's name.
pub fn textured_faces<'a>(brush: &Brush, info: &'a BrushInfo) -> impl Iterator<Item = (Face, &'a str)> + use<'a> {
    brush.faces().into_iter().filter_map(move |face| {
        let texture = match info.substance {
            // What is invisible in its own game still has to be found here.
            Substance::Ladder { .. } => "{ladder",
            Substance::Teleporter { .. } | Substance::Pad { .. } => "*trigger",
            // The front of a brush that has a model names the model, and not a finish.
            _ if info.texture(face.plane.normal).starts_with("furniture_") => info.texture(-face.plane.normal),
            _ => info.texture(face.plane.normal),
        };
        is_drawn(texture).then_some((face, texture))
    })
}

pub fn glows(texture: &str) -> bool {
    ["lava", "lamp"].iter().any(|word| texture.contains(word))
}

/// Whether one other fixed brush covers all of a face.
pub fn is_buried(stage: &Stage, face: &Face) -> bool {
    let (level, centre) = (&stage.level, face.outline.iter().sum::<DVec3>() / face.outline.len() as f64);
    let off = |corner: DVec3| corner.move_towards(centre, 0.01) + face.plane.normal * 0.01;
    level.space.any_hit(off(centre), off(centre), Mask::SIGHT).is_some_and(|index| {
        let (brush, piece) = (level.space.brush(index), &level.brush_infos[index]);
        let holds = |point: DVec3| {
            point.clamp(brush.bounds.min, brush.bounds.max) == point
                && brush.oblique_faces().iter().all(|plane| plane.gap_m(point) <= 0.0)
        };
        let is_opaque = piece.mover.is_none()
            && !brush.mask.meets(Mask::BREAKABLE)
            && piece.textures.iter().all(|(_, texture)| is_drawn(texture));
        is_opaque && face.outline.iter().all(|&corner| holds(off(corner)))
    })
}

/// The highest surface along each ray of a light, by where the ray meets the height 0. `way` points to the light.
pub fn heights(stage: &Stage, way: DVec3, texel_m: f64) -> Raster<f32> {
    let (sheared, bounds) = (|point: DVec3| point - way.with_z(0.0) * point.z / way.z, stage.level.space.bounds());
    let reach = Bounds::around(bounds.corners().map(sheared)).padded(DVec3::splat(2.0));
    let corners = [reach.min.truncate(), reach.max.truncate()];
    let mut raster = Raster::over(corners, texel_m, MAX_TEXELS_A_SIDE, bounds.min.z as f32 - 9.0);
    // A model stands in for such a brush, and fills less of it.
    let is_furniture =
        |info: &BrushInfo| info.textures.iter().any(|(_, it)| it.starts_with("furniture_") && !it.ends_with("kiosk"));
    let brushes = stage.level.space.brushes().iter().zip(&stage.level.brush_infos);
    for (brush, info) in brushes.filter(|(_, info)| info.mover.is_none() && !is_furniture(info)) {
        for (face, texture) in textured_faces(brush, info) {
            if face.plane.normal.dot(way) > 1e-3 && look_of(texture).0 != Pattern::Clear {
                raster.fill(face.outline.into_iter().map(sheared), |texel, z| *texel = texel.max(z));
            }
        }
    }
    raster
}
