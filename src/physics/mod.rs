//! Rapier's world as cloneable state. It is stepped only while something in it is awake.

mod props;

use std::sync::Arc;

use bevy::ecs::prelude::Resource;
use defilade_nav::clock::TICK_S;
use defilade_nav::collision::{Brush, GRAVITY_MPS2, Mask};
use defilade_nav::level::{Level, Substance};
use glam::{DQuat, DVec3};
pub use props::{Prop, Props};
use rapier3d::prelude::*;
use serde::Serialize;

/// Brushes that stop bodies but not bullets hold props up, and let what is thrown pass.
const CLIP: Group = Group::GROUP_2;
/// The coefficient of friction of the level's colliders. Their restitution is zero.
pub const LEVEL_FRICTION: f32 = 0.8;

/// The world, and each mover's collider with the shift that it was last put at.
struct Rapier(PhysicsWorld, Vec<(Option<ColliderHandle>, f64)>);

impl Clone for Rapier {
    /// The pipelines are only scratch space.
    fn clone(&self) -> Self {
        let world = &self.0;
        Self(
            PhysicsWorld {
                gravity: world.gravity,
                integration_parameters: world.integration_parameters,
                physics_pipeline: PhysicsPipeline::new(),
                collision_pipeline: CollisionPipeline::new(),
                soft_bodies: world.soft_bodies.clone(),
                islands: world.islands.clone(),
                broad_phase: world.broad_phase.clone(),
                narrow_phase: world.narrow_phase.clone(),
                bodies: world.bodies.clone(),
                colliders: world.colliders.clone(),
                impulse_joints: world.impulse_joints.clone(),
                multibody_joints: world.multibody_joints.clone(),
                ccd_solver: world.ccd_solver.clone(),
            },
            self.1.clone(),
        )
    }
}

/// Rapier has its own version of glam, and works in `f32`.
pub fn to_rapier(vector: DVec3) -> Vector {
    Vector::from_array(vector.as_vec3().to_array())
}

pub fn from_rapier(vector: Vector) -> DVec3 {
    DVec3::from_array(vector.to_array().map(f64::from))
}

pub fn rapier_pose(centre: DVec3, rotation: DQuat) -> Pose {
    Pose::from_parts(to_rapier(centre), Rotation::from_array(rotation.as_quat().to_array()))
}

fn rotation_from_rapier(rotation: Rotation) -> DQuat {
    DQuat::from_array(rotation.to_array().map(f64::from))
}

fn shape_of(brush: &Brush) -> Option<(Pose, SharedShape)> {
    let brush = brush.with_volume();
    let (centre, half) = (brush.bounds.centre(), to_rapier(brush.bounds.size() / 2.0));
    let shape = if brush.is_cuboid() {
        SharedShape::cuboid(half.x, half.y, half.z)
    } else {
        SharedShape::convex_hull(
            &brush.vertices().into_iter().map(|vertex| to_rapier(vertex - centre)).collect::<Vec<_>>(),
        )?
    };
    Some((Pose::from_translation(to_rapier(centre)), shape))
}

/// The level's fixed brushes that stop bodies, and either stop bullets too or do not. Panes and breakables are
/// left out, since they may go.
pub fn fixed_brushes(level: &Level, stops_bullets: bool) -> impl Iterator<Item = &Brush> {
    let brushes = level.space.brushes();
    let fixed = &brushes[..level.movers.first().map_or(brushes.len(), |mover| mover.brushes.start)];
    let lasting = fixed
        .iter()
        .zip(&level.brush_infos)
        .filter(|(_, info)| !matches!(info.substance, Substance::Pane | Substance::Breakable { .. }));
    lasting
        .map(|(brush, _)| brush)
        .filter(move |brush| brush.mask.meets(Mask::BODY) && brush.mask.meets(Mask::BULLET) == stops_bullets)
}

pub fn compound_shape<'a>(brushes: impl Iterator<Item = &'a Brush>) -> Option<SharedShape> {
    let parts: Vec<_> = brushes.filter_map(shape_of).collect();
    (!parts.is_empty()).then(|| SharedShape::compound(parts))
}

impl Rapier {
    fn around(level: &Level) -> Self {
        let mut world = PhysicsWorld::new();
        world.gravity = to_rapier(DVec3::NEG_Z * GRAVITY_MPS2);
        world.integration_parameters.dt = TICK_S as f32;
        let brushes = level.space.brushes();
        for (stops_bullets, group) in [(true, Group::GROUP_1), (false, CLIP)] {
            if let Some(shape) = compound_shape(fixed_brushes(level, stops_bullets)) {
                let groups = InteractionGroups::all().with_memberships(group);
                world.insert_collider(
                    ColliderBuilder::new(shape).friction(LEVEL_FRICTION).collision_groups(groups),
                    None,
                );
            }
        }
        let movers = level.movers.iter().map(|mover| {
            let solids = brushes[mover.brushes.clone()].iter().filter(|brush| brush.mask.meets(Mask::BULLET));
            (
                compound_shape(solids)
                    .map(|shape| world.insert_collider(ColliderBuilder::new(shape).friction(LEVEL_FRICTION), None)),
                0.0,
            )
        });
        let movers = movers.collect();
        Self(world, movers)
    }
}

/// A thing that Rapier moves, as it was after the last step. This copy is what is hashed.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Loose {
    pub centre: DVec3,
    pub rotation: DQuat,
    pub velocity_mps: DVec3,
    #[serde(skip)]
    handle: RigidBodyHandle,
}

#[derive(Resource, Clone, Default, Serialize)]
pub struct Physics {
    is_awake: bool,
    /// Whether it was stepped in this tick.
    pub has_moved: bool,
    /// Made when first needed, and shared with snapshots and forks until something is disturbed.
    #[serde(skip)]
    rapier: Option<Arc<Rapier>>,
}

impl Physics {
    pub fn add(&mut self, level: &Level, body: RigidBodyBuilder, collider: ColliderBuilder) -> Loose {
        let rapier = self.rapier.get_or_insert_with(|| Arc::new(Rapier::around(level)));
        let (handle, _) = Arc::make_mut(rapier).0.insert(body.ccd_enabled(true), collider);
        self.is_awake = true;
        let mut loose = Loose { centre: DVec3::ZERO, rotation: DQuat::IDENTITY, velocity_mps: DVec3::ZERO, handle };
        self.follow(&mut loose);
        loose
    }

    /// Adds something small that is thrown or fired.
    pub fn toss(&mut self, level: &Level, from: DVec3, velocity_mps: DVec3, collider: ColliderBuilder) -> Loose {
        // Without damping a ball would roll for ever.
        let body = RigidBodyBuilder::dynamic()
            .translation(to_rapier(from))
            .linvel(to_rapier(velocity_mps))
            .angular_damping(12.0);
        self.add(level, body, collider.collision_groups(InteractionGroups::all().with_filter(Group::ALL - CLIP)))
    }

    fn wake(&mut self) -> Option<&mut PhysicsWorld> {
        self.is_awake = true;
        self.rapier.as_mut().map(|rapier| &mut Arc::make_mut(rapier).0)
    }

    pub fn change(&mut self, loose: &Loose, change: impl FnOnce(&mut RigidBody)) {
        if let Some(body) = self.wake().and_then(|world| world.bodies.get_mut(loose.handle)) {
            change(body);
        }
    }

    pub fn push(&mut self, loose: &Loose, at: DVec3, momentum_ns: DVec3) {
        self.change(loose, |body| body.apply_impulse_at_point(to_rapier(momentum_ns), to_rapier(at), true));
    }

    pub fn remove(&mut self, loose: &Loose) {
        if let Some(world) = self.wake() {
            world.remove_body(loose.handle);
        }
    }

    /// The centre, rotation and size of each loose thing's box, and whether it is awake.
    pub fn bodies(&self) -> impl Iterator<Item = (DVec3, DQuat, DVec3, bool)> + '_ {
        self.rapier.iter().flat_map(|rapier| {
            rapier.0.colliders.iter().filter_map(|(_, collider)| {
                let body = rapier.0.bodies.get(collider.parent()?).filter(|body| body.is_dynamic())?;
                let pose = collider.position();
                let size = from_rapier(collider.shape().compute_local_aabb().extents());
                Some((from_rapier(pose.translation), rotation_from_rapier(pose.rotation), size, !body.is_sleeping()))
            })
        })
    }

    /// Brings the copy up to date, and tells whether the thing is still moving.
    pub fn follow(&self, loose: &mut Loose) -> bool {
        let Some(body) = self.rapier.as_ref().and_then(|rapier| rapier.0.bodies.get(loose.handle)) else {
            return false;
        };
        loose.centre = from_rapier(body.translation());
        loose.rotation = rotation_from_rapier(*body.rotation());
        loose.velocity_mps = from_rapier(body.linvel());
        body.is_enabled() && !body.is_sleeping()
    }

    /// Doors and lifts are brought up to date only when something could meet them.
    pub fn place_movers(&mut self, level: &Level, shifts: impl Iterator<Item = f64>) {
        let Some(Rapier(world, placed)) = self.rapier.as_mut().filter(|_| self.is_awake).map(Arc::make_mut) else {
            return;
        };
        for (((collider, shift), now), mover) in placed.iter_mut().zip(shifts).zip(&level.movers) {
            if let Some(collider) = collider.filter(|_| *shift != now) {
                *shift = now;
                world.colliders[collider].set_translation(to_rapier(mover.travel * now));
            }
        }
    }

    pub fn step(&mut self, level: &Level) {
        self.has_moved = self.is_awake;
        let Some(world) = self.is_awake.then(|| self.wake()).flatten() else { return };
        world.step();
        let moving: smallvec::SmallVec<[_; 16]> = world
            .bodies
            .iter()
            .filter(|(_, body)| body.is_dynamic() && body.is_enabled() && !body.is_sleeping())
            .map(|(handle, _)| handle)
            .collect();
        for &handle in &moving {
            if level.is_beneath(from_rapier(world.bodies[handle].translation())) {
                world.bodies[handle].set_enabled(false);
            }
        }
        self.is_awake = !moving.is_empty();
    }
}
