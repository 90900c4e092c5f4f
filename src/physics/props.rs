//! Loose crates and barrels.

use std::f64::consts::{FRAC_PI_2, TAU};

use bevy::ecs::prelude::Resource;
use defilade_nav::agent::AgentProfile;
use defilade_nav::clock::ticks;
use defilade_nav::collision::{Bounds, Brush, Mask, Plane};
use defilade_nav::level::{Level, PropKind};
use defilade_nav::mesh::{Filler, Hole};
use glam::{DQuat, DVec3};
use rapier3d::prelude::{ColliderBuilder, Cuboid, Cylinder, Pose, Ray, RigidBodyBuilder, Shape, SharedShape};
use serde::Serialize;

use super::{Loose, Physics, from_rapier, rapier_pose, to_rapier};

/// Both kinds stand along their own Y axis, as Rapier's cylinders do.
fn with_shape<T>(kind: PropKind, work: impl FnOnce(&dyn Shape) -> T) -> T {
    let (half_width, half_height) = kind.half_size_m();
    match kind {
        PropKind::Barrel => work(&Cylinder::new(half_height as f32, half_width as f32)),
        _ => work(&Cuboid::new(to_rapier(DVec3::new(half_width, half_height, half_width)))),
    }
}

fn collider(kind: PropKind) -> ColliderBuilder {
    let shape = with_shape(kind, |shape| SharedShape(shape.clone_dyn().into()));
    let mass_kg = if kind == PropKind::Crate { 8.0 } else { 12.0 };
    ColliderBuilder::new(shape).mass(mass_kg).friction(0.7).restitution(0.1)
}

#[derive(Debug, Clone, Serialize)]
pub struct Prop {
    pub kind: PropKind,
    pub loose: Loose,
    pub is_moving: bool,
    #[serde(skip)]
    pub bounds: Bounds,
}

impl Prop {
    pub fn standing(kind: PropKind, foot: DVec3, yaw_rad: f64, level: &Level, physics: &mut Physics) -> Self {
        let centre = foot + DVec3::Z * kind.half_size_m().1;
        let rotation = DQuat::from_rotation_z(yaw_rad) * DQuat::from_rotation_x(FRAC_PI_2);
        // Without damping a barrel on its side would roll for ever.
        let body =
            RigidBodyBuilder::dynamic().pose(rapier_pose(centre, rotation)).linear_damping(0.2).angular_damping(1.0);
        Self { kind, loose: physics.add(level, body, collider(kind)), is_moving: true, bounds: Bounds::EMPTY }
    }

    /// Beneath its middle.
    pub fn foot(&self) -> DVec3 {
        self.bounds.centre().with_z(self.bounds.min.z)
    }

    /// The ground that it takes up, and the cover that it gives. A barrel is taken for a prism with eight sides.
    pub fn hole(&self, agent: &AgentProfile) -> Option<Hole> {
        let (half_width_m, half_height_m) = self.kind.half_size_m();
        let sides = if self.kind == PropKind::Crate { 4 } else { 8 };
        let around = (0..sides)
            .map(|side| DQuat::from_rotation_y(TAU * f64::from(side) / f64::from(sides)) * DVec3::X * half_width_m);
        let faces = around.chain([DVec3::Y * half_height_m, DVec3::NEG_Y * half_height_m]);
        let planes = faces.map(|middle| self.loose.rotation * middle);
        let planes: Vec<Plane> = planes.map(|out| Plane::facing(out, self.loose.centre + out)).collect();
        let brush = Brush::from_planes(&planes, Mask::SIGHT.or(Mask::BULLET)).ok()?;
        Some(Hole::around(&self.bounds.corners(), Filler::Solid(brush), agent))
    }

    fn pose(&self) -> Pose {
        rapier_pose(self.loose.centre, self.loose.rotation)
    }
}

#[derive(Resource, Clone, Default, Serialize)]
pub struct Props(pub Vec<Prop>);

impl Props {
    /// The level's props, left to come to rest.
    pub fn of(level: &Level, physics: &mut Physics) -> Self {
        let placed = level.entities.iter().filter_map(|entity| {
            Some(Prop::standing(PropKind::of_class(&entity.classname)?, entity.origin, entity.yaw_rad, level, physics))
        });
        let mut props = Self(placed.collect());
        (0..ticks(4.0)).for_each(|_| physics.step(level));
        props.follow(physics);
        props
    }

    pub fn resting_on(level: &Level, agent: &AgentProfile) -> Vec<Hole> {
        Self::of(level, &mut Physics::default())
            .0
            .iter()
            .filter(|prop| !prop.is_moving)
            .filter_map(|prop| prop.hole(agent))
            .collect()
    }

    pub fn follow(&mut self, physics: &Physics) {
        for prop in &mut self.0 {
            prop.is_moving = physics.follow(&mut prop.loose);
            let aabb = with_shape(prop.kind, |shape| shape.compute_aabb(&prop.pose()));
            prop.bounds = Bounds { min: from_rapier(aabb.mins), max: from_rapier(aabb.maxs) };
        }
    }

    /// The fraction of a line at which it first meets a prop, and which.
    pub fn first_hit(&self, from: DVec3, to: DVec3) -> Option<(f64, usize)> {
        let reach = Bounds::around([from, to]);
        let is_near = |prop: &Prop| prop.bounds.touches(&reach) && prop.bounds.clip(from, to - from).is_some();
        let hits = self.0.iter().enumerate().filter(|(_, prop)| is_near(prop)).filter_map(|(index, prop)| {
            let ray = Ray::new(to_rapier(from), to_rapier(to - from));
            // A prop that has been kicked onto a body's head does not blind it.
            let fraction =
                with_shape(prop.kind, |shape| shape.cast_ray(&prop.pose(), &ray, 1.0, true)).filter(|&at| at > 0.0)?;
            Some((f64::from(fraction), index))
        });
        hits.min_by(|a, b| a.0.total_cmp(&b.0))
    }
}
