//! What lies beyond the level: fields, woods, hills, clouds and the sky.

use std::f32::consts::TAU;

use bevy::prelude::*;
use defilade_nav::math::square;

use super::{Coat, Rgb, Shapes, chance, scatter};
use crate::planning::Stage;

/// The radius of the dome.
pub const SKY_M: f32 = 20_000.0;
const SECTORS: usize = 56;
const FIELDS: [Rgb; 4] = [[128, 152, 92], [140, 158, 96], [120, 144, 90], [152, 160, 104]];

/// Of radius 1, seen from within.
pub fn dome() -> Shapes {
    let mut shapes = Shapes::default();
    shapes.block([0.0; 3], [-1.2, 1.2, 1.2], Coat::of([255; 3]));
    shapes
}

/// Within the dome.
pub fn clouds() -> Shapes {
    let mut shapes = Shapes::default();
    for cloud in 0..26 {
        let (way, rise) = (Vec2::from_angle(2.4 * cloud as f32), 0.035 + 0.17 * square(chance(7, cloud)));
        let (centre, size) = ((way * 0.5).extend(rise), 0.012 + 0.05 * rise + 0.008 * chance(8, cloud));
        let across = way.perp().extend(0.0);
        for (shade, drop) in [([214, 224, 238], 0.16), ([253, 252, 248], 0.0)] {
            for puff in 0..5 {
                let (aside, radius) = (puff as f32 - 2.0, size * (0.55 + 0.6 * chance(cloud as u64, puff)));
                let radius = radius * (1.0 - 0.22 * aside.abs());
                let foot = centre + across * aside * size * 0.85 - Vec3::Z * drop * size;
                let arc = (0..=6).map(|step| Vec2::from_angle(TAU / 12.0 * step as f32) * radius);
                let outline = arc.map(|at| foot + across * at.x * 1.3 + Vec3::Z * at.y * 0.8);
                shapes.facing(outline, -way.extend(0.0), Coat::of(shade));
            }
        }
    }
    shapes
}

/// Rings of land that begin under the level's edge and rise to hills.
pub fn countryside(stage: &Stage) -> Shapes {
    let (bounds, mut shapes) = (stage.level.space.bounds(), Shapes::default());
    let (centre, half) = (bounds.centre().as_vec3().with_z(bounds.min.z as f32 - 0.05), bounds.size().as_vec3() / 2.0);
    let rings = [
        (0.0, 0.0),
        (14.0, 0.0),
        (50.0, 4.0),
        (110.0, 14.0),
        (210.0, 36.0),
        (380.0, 86.0),
        (640.0, 150.0),
        (4000.0, 0.0),
    ];
    let point = |ring: usize, sector: usize| {
        let ((out_m, rise_m), sector) = (rings[ring], sector % SECTORS);
        let (luck, way) = (scatter(ring as u64, sector), Vec2::from_angle(TAU * sector as f32 / SECTORS as f32));
        let edge = way / way.abs().max_element() * half.truncate();
        let swell = 0.6 + 0.3 * libm::sinf(way.to_angle() * 3.0 + ring as f32) + 0.25 * luck.z;
        centre + (edge + (way + 0.1 * luck.truncate()) * out_m).extend(rise_m * swell)
    };
    // Earth under the level, which shows wherever a roofed level has no floor.
    let under: Vec<Vec3> = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
        .map(|(x, y)| centre + (half + 5.0) * Vec3::new(x, y, 0.0) - Vec3::Z * 0.05)
        .into();
    shapes.polygon(&under, Coat::of([62, 58, 56]));
    for (ring, sector) in (0..rings.len() - 1).flat_map(|ring| (0..SECTORS).map(move |sector| (ring, sector))) {
        let corners = [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(out, on)| point(ring + out, sector + on));
        let luck = |draw| chance((ring * SECTORS + sector) as u64, draw);
        let field = Coat::of(if ring > 3 {
            [104, 132, 104]
        } else if ring < 2 {
            FIELDS[0]
        } else {
            FIELDS[(luck(0) * 4.0) as usize]
        });
        shapes.polygon(&corners[..3], field);
        shapes.polygon(&[corners[0], corners[2], corners[3]], field);
        for tree in (0..3).filter(|&tree| (1..=3).contains(&ring) && luck(tree + 1) < 0.45) {
            let foot = corners[0].lerp(corners[1].lerp(corners[2], luck(tree + 4)), luck(tree + 7).sqrt());
            let frame = Transform::from_translation(foot).with_scale(Vec3::splat(2.2 + 1.8 * luck(tree + 10)));
            let crown = [[-0.2, 0.0, 0.3, 0.3], [0.9, 0.0, 0.9, 0.9], [3.2, 0.0, 0.02, 0.02]];
            shapes.lathe_in(frame, 5, &crown, Coat::of([64, 108 + (30.0 * luck(tree + 13)) as u8, 72]));
        }
    }
    shapes
}
