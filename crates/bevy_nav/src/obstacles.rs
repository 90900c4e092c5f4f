//! Obstacles that follow their entities, and are carved out of every navmesh.

use bevy::math::{Affine3A, DVec3};
use bevy::prelude::*;
use defilade_nav::collision::{Brush, Mask};
use defilade_nav::mesh::{Filler, Hole};

use crate::{NavTriangles, Navigation, to_nav};

/// An obstacle is carved again once any corner has moved this far.
const MOVED_M: f64 = 0.1;

/// A convex solid that agents go round, and that blocks sight. It is cheap to move, but nobody can stand on it.
#[derive(Component, Debug, Clone, PartialEq)]
#[require(Transform)]
pub struct NavObstacle {
    corners: Vec<Vec3>,
}

impl NavObstacle {
    /// The most points that [`Self::convex_hull`] takes.
    pub const MAX_POINTS: usize = 32;

    /// A box of this size about the origin.
    pub fn cuboid(size: Vec3) -> Self {
        Self { corners: NavTriangles::cuboid(size).vertices }
    }

    /// An upright prism of eight sides that encloses a cylinder about the origin.
    pub fn cylinder(radius_m: f32, height_m: f32) -> Self {
        let (turn_rad, half_m) = (std::f32::consts::TAU / 8.0, height_m / 2.0);
        let rim = (0..8).map(|side| Vec2::from_angle(turn_rad * side as f32) * radius_m / ops::cos(turn_rad / 2.0));
        Self { corners: rim.flat_map(|at| [-half_m, half_m].map(|y| Vec3::new(at.x, y, at.y))).collect() }
    }

    /// The hull of some points in the entity's own space. It is `None` if there are too many, or they enclose no volume.
    pub fn convex_hull(points: &[Vec3]) -> Option<Self> {
        let corners: Vec<DVec3> = points.iter().copied().map(to_nav).collect();
        let is_solid = points.len() <= Self::MAX_POINTS && Brush::convex_hull(&corners, Mask::SOLID).is_some();
        is_solid.then(|| Self { corners: points.to_vec() })
    }

    fn corners_at(&self, transform: Affine3A) -> impl Iterator<Item = DVec3> {
        self.corners.iter().map(move |&corner| to_nav(transform.transform_point3(corner)))
    }
}

/// An obstacle where it was last carved.
#[derive(Debug, Clone)]
pub struct Solid {
    pub corners: Vec<DVec3>,
    pub brush: Brush,
}

impl Solid {
    pub fn hole(&self, agent: &defilade_nav::agent::AgentProfile) -> Hole {
        Hole::around(&self.corners, Filler::Solid(self.brush.clone()), agent)
    }
}

pub fn carve(
    obstacles: Query<(Entity, &NavObstacle, Ref<GlobalTransform>)>,
    mut removed: RemovedComponents<NavObstacle>,
    mut navigation: ResMut<Navigation>,
) {
    for entity in removed.read().filter(|&entity| !obstacles.contains(entity)) {
        navigation.set_obstacle(entity, None);
    }
    for (entity, obstacle, transform) in obstacles.iter().filter(|(.., transform)| !transform.is_added()) {
        let corners = || obstacle.corners_at(transform.affine());
        let is_there = |known: &Solid| {
            known.corners.len() == obstacle.corners.len()
                && corners().zip(&known.corners).all(|(now, then)| now.distance(*then) < MOVED_M)
        };
        if !navigation.obstacles.get(&entity).is_some_and(is_there) {
            let corners: Vec<DVec3> = corners().collect();
            navigation
                .set_obstacle(entity, Brush::convex_hull(&corners, Mask::SOLID).map(|brush| Solid { corners, brush }));
        }
    }
}
