//! Cuts roofs and upper storeys out of the views from above.

use bevy::prelude::*;
use glam::DVec3;

use super::Viewpoint;
use super::camera::NEAR_M;
use crate::Stage;
use crate::geometry::Mask;
use crate::map::Substance;

#[derive(Resource)]
pub struct Cutaway {
    /// Nothing above this height is drawn.
    pub z: f64,
    pub range: std::ops::RangeInclusive<f64>,
}

impl Cutaway {
    /// Where no height is given, a level that is largely roofed is cut just above most of its floors.
    pub fn of(stage: &Stage, given_z: Option<f64>) -> Self {
        let (nav, level) = (&stage.nav, &stage.level);
        let bounds = level.space.bounds();
        let mut floors: Vec<(DVec3, f64)> =
            nav.ground().map(|id| (nav.area(id).centre(), nav.area(id).outline.area_m2())).collect();
        floors.sort_by(|a, b| a.0.z.total_cmp(&b.0.z));
        let is_roofed = |floor: DVec3| {
            let roof = level.space.first_hit(floor + DVec3::Z, floor.with_z(bounds.max.z + 1.0), Mask::SIGHT);
            roof.is_some_and(|roof| level.pieces[roof.brush].substance != Substance::Sky)
        };
        let total_m2: f64 = floors.iter().map(|floor| floor.1).sum();
        let roofed_m2: f64 = floors.iter().filter(|floor| is_roofed(floor.0)).map(|floor| floor.1).sum();
        let mut below_m2 = 0.0;
        let high_floor = floors.iter().find(|floor| {
            below_m2 += floor.1;
            below_m2 >= 0.85 * total_m2
        });
        let suited_z = high_floor.filter(|_| roofed_m2 > 0.4 * total_m2).map_or(bounds.max.z, |floor| floor.0.z + 1.5);
        Self { z: given_z.unwrap_or(suited_z), range: bounds.min.z..=bounds.max.z }
    }
}

/// Tilts the camera's near plane until it lies level at the cut.
pub fn cut(
    cutaway: Res<Cutaway>,
    viewpoint: Res<Viewpoint>,
    camera: Single<(&Transform, &mut Projection), With<Camera3d>>,
) {
    let (transform, mut projection) = camera.into_inner();
    let Projection::Perspective(lens) = &mut *projection else { return };
    let depth_m = transform.translation.z - cutaway.z as f32;
    (lens.near, lens.near_clip_plane) = (NEAR_M, Vec3::NEG_Z.extend(-NEAR_M));
    if cutaway.z < *cutaway.range.end() && depth_m > NEAR_M {
        match *viewpoint {
            Viewpoint::Top => lens.near = depth_m,
            Viewpoint::Aerial => lens.near_clip_plane = (transform.rotation.inverse() * Vec3::NEG_Z).extend(-depth_m),
            _ => {}
        }
    }
}
