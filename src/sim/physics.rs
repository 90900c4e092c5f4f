//! Rapier's world as cloneable state, with the level as one fixed shape.

use bevy_rapier3d::rapier::prelude::*;
use glam::DVec3;

use crate::geometry::{Brush, Mask, Space};
use crate::soldier::{GRAVITY_MPS2, TICK_S};

#[derive(Default)]
pub struct Physics(pub PhysicsWorld);

impl Clone for Physics {
    /// The pipeline is only scratch space.
    fn clone(&self) -> Self {
        let world = &self.0;
        Self(PhysicsWorld {
            gravity: world.gravity,
            integration_parameters: world.integration_parameters,
            physics_pipeline: PhysicsPipeline::new(),
            islands: world.islands.clone(),
            broad_phase: world.broad_phase.clone(),
            narrow_phase: world.narrow_phase.clone(),
            bodies: world.bodies.clone(),
            colliders: world.colliders.clone(),
            impulse_joints: world.impulse_joints.clone(),
            multibody_joints: world.multibody_joints.clone(),
            ccd_solver: world.ccd_solver.clone(),
        })
    }
}

fn shape_of(brush: &Brush) -> Option<(Pose, SharedShape)> {
    let (centre, half) = (brush.bounds.centre(), (brush.bounds.size() / 2.0).as_vec3());
    let shape = if brush.is_cuboid() {
        SharedShape::cuboid(half.x, half.y, half.z)
    } else {
        SharedShape::convex_hull(
            &brush.vertices().into_iter().map(|vertex| (vertex - centre).as_vec3()).collect::<Vec<_>>(),
        )?
    };
    Some((Pose::from_translation(centre.as_vec3()), shape))
}

impl Physics {
    pub fn around(space: &Space) -> Self {
        let mut world = PhysicsWorld::new();
        world.gravity = (DVec3::NEG_Z * GRAVITY_MPS2).as_vec3();
        world.integration_parameters.dt = TICK_S as f32;
        let parts: Vec<_> =
            space.brushes().iter().filter(|brush| brush.mask.meets(Mask::BODY)).filter_map(shape_of).collect();
        if !parts.is_empty() {
            world.insert_collider(ColliderBuilder::compound(parts).friction(0.8), None);
        }
        Self(world)
    }
}
