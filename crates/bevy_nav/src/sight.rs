//! Sight lines through the level and its obstacles, and those who watch along them.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::math::{Affine3A, DVec3};
use bevy::prelude::*;
use defilade_nav::agent::AgentProfile;
use defilade_nav::collision::Mask;
use defilade_nav::level::Level;

use crate::obstacles::Solid;
use crate::to_nav;

/// How far a route keeps from the edge of a view, beyond the agent's radius.
const MARGIN_M: f64 = 0.3;

/// An entity that agents with [`KeepHidden`] stay out of sight of. It looks along its forward direction, which is −Z.
#[derive(Component, Debug, Clone, Copy, PartialEq)]
#[require(Transform)]
pub struct Watcher {
    /// How far its eye is above the entity's origin.
    pub eye_height_m: f32,
    /// How far it sees.
    pub range_m: f32,
    /// The whole angle of its cone of view.
    pub field_of_view_deg: f32,
}

/// A standing human with its origin at its feet, who sees 50 m all round.
impl Default for Watcher {
    fn default() -> Self {
        Self { eye_height_m: 1.6, range_m: 50.0, field_of_view_deg: 360.0 }
    }
}

/// Makes an agent's routes keep out of the view of every [`Watcher`] but itself. They follow the watchers as they move.
#[derive(Component, Debug, Clone, Copy, PartialEq)]
pub struct KeepHidden {
    /// How many metres it would walk unseen to save one in view.
    pub detour_per_m: f32,
}

impl Default for KeepHidden {
    fn default() -> Self {
        Self { detour_per_m: 20.0 }
    }
}

/// A watcher where it stands.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct View {
    pub eye: DVec3,
    forward: DVec3,
    range_m: f64,
    min_cosine: f64,
}

impl View {
    pub fn new(watcher: &Watcher, transform: Affine3A) -> Self {
        Self {
            eye: to_nav(Vec3::from(transform.translation) + Vec3::Y * watcher.eye_height_m),
            forward: to_nav(transform.transform_vector3(Vec3::NEG_Z)).normalize_or_zero(),
            range_m: watcher.range_m.into(),
            min_cosine: ops::cos(watcher.field_of_view_deg.min(360.0).to_radians() / 2.0).into(),
        }
    }

    pub fn all_round(eye: Vec3) -> Self {
        Self { eye: to_nav(eye), forward: DVec3::X, range_m: f64::MAX, min_cosine: -1.0 }
    }

    /// Whether a route planned against one would do against the other.
    pub fn is_like(&self, other: &Self) -> bool {
        self.eye.distance(other.eye) < 0.5
            && (self.min_cosine <= -1.0 || self.forward.dot(other.forward) > 0.98)
            && (self.range_m, self.min_cosine) == (other.range_m, other.min_cosine)
    }

    fn faces(&self, point: DVec3) -> bool {
        let (direction, range_m) = (point - self.eye).normalize_and_length();
        range_m <= self.range_m && direction.dot(self.forward) >= self.min_cosine - 1e-6
    }
}

/// All that blocks sight at one moment. A clone is cheap, and can go to another thread.
#[derive(Clone)]
pub struct Sight {
    pub level: Arc<Level>,
    pub obstacles: Arc<BTreeMap<Entity, Solid>>,
}

impl Sight {
    pub fn is_clear(&self, from: DVec3, to: DVec3) -> bool {
        // An eye inside an obstacle is that obstacle's own, as a turret's is.
        let blocks = |solid: &Solid| solid.brush.clip_line(from, to - from).is_some_and(|(enter, _)| enter > 0.0);
        self.level.space.is_clear(from, to, Mask::SIGHT) && !self.obstacles.values().any(blocks)
    }

    pub fn sees(&self, view: &View, point: DVec3) -> bool {
        view.faces(point) && self.is_clear(view.eye, point)
    }

    /// Whether any of them sees the head, the waist or either shoulder of an agent who stands at `feet`.
    pub fn exposes(&self, views: &[View], agent: &AgentProfile, feet: DVec3) -> bool {
        views.iter().any(|view| {
            let (head, waist) = (feet + DVec3::Z * agent.height_m * 0.98, feet + DVec3::Z * agent.height_m * 0.5);
            let aside =
                (feet - view.eye).truncate().perp().normalize_or_zero().extend(0.0) * (agent.radius_m + MARGIN_M);
            // A shoulder's margin does not reach through a wall.
            let shoulder =
                |aside: DVec3| head + aside * 0.99 * self.level.space.free_share(head, head + aside, Mask::SIGHT);
            self.sees(view, head)
                || self.sees(view, waist)
                || [aside, -aside].into_iter().any(|it| self.sees(view, shoulder(it)))
        })
    }
}
