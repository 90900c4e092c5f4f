//! A pinhole camera.

use glam::{DVec3, Mat3A, Vec2, Vec3A};

use crate::combat::Aim;

/// Nothing nearer than this is drawn.
pub const NEAR_M: f32 = 0.03;

#[derive(Debug, Clone, Copy, Default)]
pub struct Camera {
    pub eye: Vec3A,
    pub ahead: Vec3A,
    /// Unit vectors along a row and down a column.
    pub right: Vec3A,
    pub down: Vec3A,
    pub focal_px: f32,
    view_matrix: Mat3A,
    /// Half the image's width and height.
    pub centre_px: Vec2,
}

impl Camera {
    /// `zoom` is 1 for a field of view of 90° across.
    pub fn new(eye: DVec3, aim: Aim, zoom: f32, [width, height]: [usize; 2]) -> Self {
        let (ahead, left) = (aim.direction(), glam::DVec2::from_angle(aim.yaw_rad).perp().extend(0.0));
        let [eye, ahead, right, down] = [eye, ahead, -left, left.cross(ahead)].map(|it| it.as_vec3a());
        let centre_px = Vec2::new(width as f32, height as f32) / 2.0;
        let focal_px = zoom * centre_px.x;
        let view_matrix = Mat3A::from_cols(right * focal_px, down * focal_px, ahead).transpose();
        Self { eye, ahead, right, down, focal_px, view_matrix, centre_px }
    }

    /// Pixels from the centre at a depth of 1, and the depth.
    #[inline]
    pub fn in_view_space(&self, point: Vec3A) -> Vec3A {
        self.view_matrix * (point - self.eye)
    }

    /// The ray through the middle of the top left pixel, at a depth of 1, and what a column and a row add to it.
    pub fn rays(&self) -> [Vec3A; 3] {
        let [across, down] = [self.right, self.down].map(|way| way / self.focal_px);
        [self.ahead + across * (0.5 - self.centre_px.x) + down * (0.5 - self.centre_px.y), across, down]
    }
}
