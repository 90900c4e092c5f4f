//! Between Bevy's coordinates and those of `defilade_nav`, which are `f64` with Z up.

use bevy::math::{DVec3, Vec3};

/// A Bevy position or direction in the coordinates of [`defilade_nav`].
pub fn to_nav(point: Vec3) -> DVec3 {
    Vec3::new(point.x, -point.z, point.y).as_dvec3()
}

/// The reverse of [`to_nav`].
pub fn from_nav(point: DVec3) -> Vec3 {
    DVec3::new(point.x, point.z, -point.y).as_vec3()
}
