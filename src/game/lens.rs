//! Between the level and the window: where a point is seen, and what lies under the pointer.

use bevy::prelude::*;
use bevy_egui::egui::{Pos2, pos2};
use defilade_nav::collision::Mask;
use defilade_nav::level::is_drawn;
use glam::DVec3;

use crate::planning::Stage;

#[derive(Resource, Debug, Clone, Default)]
pub struct Lens {
    pub transform: Transform,
    /// From the top of the window to the bottom.
    pub field_rad: f32,
    /// The same, in a plan.
    pub plan_m: Option<f32>,
    /// The window's, in points.
    pub size: Vec2,
    /// Nothing above this height is drawn.
    pub cut_z: Option<f32>,
}

impl Lens {
    /// Half the height of what is in view at a depth.
    pub fn half_m(&self, depth_m: f32) -> f32 {
        self.plan_m.map_or(depth_m * libm::tanf(self.field_rad / 2.0), |span_m| span_m / 2.0)
    }

    pub fn local(&self, point: Vec3) -> Vec3 {
        self.transform.rotation.inverse() * (point - self.transform.translation)
    }

    /// `None` for a point behind the eye or above the cut.
    pub fn project(&self, point: Vec3) -> Option<Pos2> {
        let local = self.local(point);
        let at = self.size / 2.0 + Vec2::new(local.x, -local.y) / self.half_m(-local.z) * self.size.y / 2.0;
        (local.z < -0.05 && self.cut_z.is_none_or(|cut_z| point.z < cut_z + 0.5)).then(|| pos2(at.x, at.y))
    }

    /// The share of the window's height that a thing would fill; `None` if it is more than `margin_m` out of view.
    pub fn share_of_view(&self, point: Vec3, size_m: f32, margin_m: f32) -> Option<f32> {
        let local = self.local(point);
        let half_m = self.half_m((-local.z).max(0.3));
        let room = Vec2::new(self.size.x / self.size.y.max(1.0), 1.0) * half_m + 1.5 * margin_m;
        (local.z < margin_m && local.truncate().abs().cmplt(room).all()).then_some(size_m / half_m / 2.0)
    }

    /// The start and the way of the line under a place in the window, from the cut on.
    pub fn ray(&self, at: Pos2) -> (DVec3, DVec3) {
        let aside =
            Vec2::new(at.x - self.size.x / 2.0, self.size.y / 2.0 - at.y) / self.size.y * 2.0 * self.half_m(1.0);
        let (from, way) =
            if self.plan_m.is_some() { (aside.extend(0.0), Vec3::NEG_Z) } else { (Vec3::ZERO, aside.extend(-1.0)) };
        let (from, way) = (self.transform * from, (self.transform.rotation * way).normalize());
        let skipped_m = self.cut_z.filter(|_| way.z < 0.0).map_or(0.0, |cut_z| ((cut_z - from.z) / way.z).max(0.0));
        ((from + way * skipped_m).as_dvec3(), way.as_dvec3())
    }
}

/// Where a line first meets something that is drawn.
pub fn first_seen(stage: &Stage, from: DVec3, way: DVec3) -> Option<DVec3> {
    let (level, to, mut unseen) = (&stage.level, from + way * 5000.0, Vec::new());
    loop {
        let hit = level.space.first_hit_except(from, to, Mask::SIGHT, &unseen)?;
        if level.brush_infos[hit.brush].textures.iter().any(|(_, texture)| is_drawn(texture)) {
            return Some(from.lerp(to, hit.enter));
        }
        unseen.push(hit.brush);
    }
}

/// The ground beneath a point that lies on a floor or a wall, on the side from which it is seen.
pub fn ground_under(stage: &Stage, point: DVec3, way: DVec3) -> Option<DVec3> {
    let before = point - way * 0.3;
    let floor = first_seen(stage, before, DVec3::NEG_Z).unwrap_or(before);
    let is_floor =
        |place: &defilade_nav::mesh::Place| stage.nav.is_ground(place.area) && (place.feet.z - point.z).abs() < 0.1;
    stage.snap(point).filter(is_floor).or_else(|| crate::ai::ground_by(stage, floor)).map(|place| place.feet)
}
