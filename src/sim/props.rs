//! Loose crates and barrels, which Rapier moves while any of them is awake.

use std::sync::Arc;

use bevy::ecs::prelude::*;
use bevy_rapier3d::rapier::prelude::{ColliderBuilder, Pose, Ray, RigidBodyBuilder, RigidBodyHandle, SharedShape};
use glam::{DVec3, Quat, Vec3};
use serde::Serialize;

use super::physics::Physics;
use super::{Body, Phase, Roster, Simulation, Terrain};
use crate::Stage;
use crate::geometry::Bounds;
use crate::soldier::body::BOX;
use crate::soldier::ticks;

/// A real bullet would barely rock a crate; players expect more.
const KNOCK_GAIN: f64 = 5.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub enum PropKind {
    Crate,
    Barrel,
}

impl PropKind {
    fn of_class(classname: &str) -> Option<Self> {
        match classname {
            "prop_crate" => Some(Self::Crate),
            "prop_barrel" | "misc_explobox" => Some(Self::Barrel),
            _ => None,
        }
    }

    /// Half the width and half the height.
    pub fn half_size_m(self) -> (f32, f32) {
        match self {
            Self::Crate => (0.3, 0.3),
            Self::Barrel => (0.28, 0.45),
        }
    }

    /// Both stand along their own Y axis, as Rapier's cylinders do.
    fn collider(self) -> ColliderBuilder {
        let (half_width, half_height) = self.half_size_m();
        let (shape, mass_kg) = match self {
            Self::Crate => (SharedShape::cuboid(half_width, half_height, half_width), 8.0),
            Self::Barrel => (SharedShape::cylinder(half_height, half_width), 12.0),
        };
        ColliderBuilder::new(shape).mass(mass_kg).friction(0.7).restitution(0.1)
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Prop {
    pub kind: PropKind,
    pub centre: Vec3,
    pub rotation: Quat,
    velocity_mps: Vec3,
    #[serde(skip)]
    bounds: Bounds,
    #[serde(skip)]
    handle: RigidBodyHandle,
}

#[derive(Resource, Clone, Default, Serialize)]
pub struct Props {
    list: Vec<Prop>,
    is_awake: bool,
    /// Shared with snapshots and forks until something is disturbed.
    #[serde(skip)]
    physics: Arc<Physics>,
}

pub fn plugin(simulation: &mut Simulation) {
    simulation.add_state_resource(Props::default());
    simulation.add_systems(Phase::Move, shove_and_tumble.after(super::movement::move_bodies));
}

impl Props {
    /// The level's props, left to come to rest.
    pub fn of(stage: &Stage) -> Self {
        let placed: Vec<_> = stage
            .level
            .entities
            .iter()
            .filter_map(|entity| Some((PropKind::of_class(&entity.classname)?, entity)))
            .collect();
        if placed.is_empty() {
            return Self::default();
        }
        let (mut physics, mut list) = (Physics::around(&stage.level.space), Vec::new());
        for (kind, entity) in placed {
            let centre = entity.origin.as_vec3() + Vec3::Z * kind.half_size_m().1;
            let rotation =
                Quat::from_rotation_z(entity.yaw_rad as f32) * Quat::from_rotation_x(std::f32::consts::FRAC_PI_2);
            // Without damping a barrel on its side would roll for ever.
            let body = RigidBodyBuilder::dynamic()
                .pose(Pose::from_parts(centre, rotation))
                .linear_damping(0.2)
                .angular_damping(1.0)
                .ccd_enabled(true);
            let (handle, _) = physics.0.insert(body, kind.collider());
            list.push(Prop { kind, centre, rotation, velocity_mps: Vec3::ZERO, bounds: Bounds::EMPTY, handle });
        }
        let mut props = Self { list, is_awake: true, physics: Arc::new(physics) };
        (0..ticks(4.0)).for_each(|_| props.step(stage));
        props
    }

    fn step(&mut self, stage: &Stage) {
        if !self.is_awake {
            return;
        }
        let world = &mut Arc::make_mut(&mut self.physics).0;
        world.step();
        self.is_awake = false;
        for prop in &mut self.list {
            let body = &world.bodies[prop.handle];
            let aabb = world.colliders[body.colliders()[0]].compute_aabb();
            (prop.centre, prop.rotation, prop.velocity_mps) = (body.translation(), *body.rotation(), body.linvel());
            prop.bounds = Bounds { min: aabb.mins.as_dvec3(), max: aabb.maxs.as_dvec3() };
            self.is_awake |= body.is_enabled() && !body.is_sleeping();
            if body.is_enabled() && super::health::is_out_of_level(stage, prop.centre.as_dvec3()) {
                world.bodies[prop.handle].set_enabled(false);
            }
        }
    }

    /// The fraction of a line at which it first meets a prop, and which.
    pub fn first_hit(&self, from: DVec3, to: DVec3) -> Option<(f64, usize)> {
        let (world, reach) = (&self.physics.0, Bounds::around([from, to]));
        let near = self
            .list
            .iter()
            .enumerate()
            .filter(|(_, prop)| prop.bounds.touches(&reach) && prop.bounds.clip(from, to - from).is_some());
        let hits = near.filter_map(|(index, prop)| {
            let shape = world.colliders[world.bodies[prop.handle].colliders()[0]].shape();
            let ray = Ray::new(from.as_vec3(), (to - from).as_vec3());
            Some((f64::from(shape.cast_ray(&Pose::from_parts(prop.centre, prop.rotation), &ray, 1.0, true)?), index))
        });
        hits.min_by(|a, b| a.0.total_cmp(&b.0))
    }

    pub fn strike(&mut self, prop: usize, at: DVec3, momentum_ns: DVec3) {
        let body = &mut Arc::make_mut(&mut self.physics).0.bodies[self.list[prop].handle];
        body.apply_impulse_at_point((momentum_ns * KNOCK_GAIN).as_vec3(), at.as_vec3(), true);
        self.is_awake = true;
    }

    /// A body is not held up by a prop; it kicks the prop out of its way.
    fn shove(&mut self, body: &Body) {
        let reach = BOX.at(body.motion.feet);
        for prop in self.list.iter().filter(|prop| prop.bounds.touches(&reach)) {
            let away = (prop.centre - body.motion.feet.as_vec3()).with_z(0.0).normalize_or_zero();
            let pushing_mps = 1.2 * body.motion.velocity_mps.as_vec3().dot(away);
            let lacking_mps = pushing_mps - prop.velocity_mps.dot(away);
            if pushing_mps > 0.1 && lacking_mps > 0.0 {
                Arc::make_mut(&mut self.physics).0.bodies[prop.handle]
                    .set_linvel(prop.velocity_mps + away * lacking_mps, true);
                self.is_awake = true;
            }
        }
    }
}

fn shove_and_tumble(terrain: Res<Terrain>, roster: Res<Roster>, mut props: ResMut<Props>, bodies: Query<&Body>) {
    for body in bodies.iter_many(&roster.0).filter(|body| body.motion.velocity_mps != DVec3::ZERO) {
        props.shove(body);
    }
    props.step(&terrain.0);
}

impl Simulation {
    pub(crate) fn props(&self) -> &[Prop] {
        &self.world.resource::<Props>().list
    }
}
