//! Loose crates and barrels.

use std::f64::consts::{FRAC_PI_2, TAU};

use bevy::ecs::prelude::*;
use glam::{DQuat, DVec3};
use rapier3d::prelude::{ColliderBuilder, Cuboid, Cylinder, Pose, Ray, RigidBodyBuilder, Shape, SharedShape};
use serde::Serialize;

use super::physics::{Loose, Physics, from_rapier, rapier_pose, to_rapier};
use super::{Body, Roster, Simulation};
use crate::Stage;
use crate::geometry::{Bounds, Brush, Mask, Plane};
use crate::map::{PropKind, limits};
use crate::nav::{Filler, Hole};
use crate::soldier::ticks;

impl PropKind {
    /// Half the width and half the height.
    pub(crate) fn half_size_m(self) -> (f64, f64) {
        match self {
            Self::Crate => (0.3, 0.3),
            Self::Barrel => (0.28, 0.45),
        }
    }

    /// Both stand along their own Y axis, as Rapier's cylinders do.
    fn with_shape<T>(self, work: impl FnOnce(&dyn Shape) -> T) -> T {
        let (half_width, half_height) = self.half_size_m();
        match self {
            Self::Crate => work(&Cuboid::new(to_rapier(DVec3::splat(half_width)))),
            Self::Barrel => work(&Cylinder::new(half_height as f32, half_width as f32)),
        }
    }

    fn collider(self) -> ColliderBuilder {
        let shape = self.with_shape(|shape| SharedShape(shape.clone_dyn().into()));
        ColliderBuilder::new(shape).mass(if self == Self::Crate { 8.0 } else { 12.0 }).friction(0.7).restitution(0.1)
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Prop {
    pub kind: PropKind,
    pub loose: Loose,
    pub(super) is_moving: bool,
    #[serde(skip)]
    pub(super) bounds: Bounds,
}

impl Prop {
    fn standing(kind: PropKind, foot: DVec3, yaw_rad: f64, stage: &Stage, physics: &mut Physics) -> Self {
        let centre = foot + DVec3::Z * kind.half_size_m().1;
        let rotation = DQuat::from_rotation_z(yaw_rad) * DQuat::from_rotation_x(FRAC_PI_2);
        // Without damping a barrel on its side would roll for ever.
        let body =
            RigidBodyBuilder::dynamic().pose(rapier_pose(centre, rotation)).linear_damping(0.2).angular_damping(1.0);
        Self { kind, loose: physics.add(stage, body, kind.collider()), is_moving: true, bounds: Bounds::EMPTY }
    }

    /// Beneath its middle.
    pub fn foot(&self) -> DVec3 {
        self.bounds.centre().with_z(self.bounds.min.z)
    }

    /// The ground that it takes up, and the cover that it gives. A barrel is taken for a prism with eight sides.
    pub(super) fn hole(&self) -> Option<Hole> {
        let (half_width_m, half_height_m) = self.kind.half_size_m();
        let sides = if self.kind == PropKind::Crate { 4 } else { 8 };
        let around = (0..sides)
            .map(|side| DQuat::from_rotation_y(TAU * f64::from(side) / f64::from(sides)) * DVec3::X * half_width_m);
        let faces = around.chain([DVec3::Y * half_height_m, DVec3::NEG_Y * half_height_m]);
        let planes = faces.map(|middle| self.loose.rotation * middle);
        let planes: Vec<Plane> = planes.map(|out| Plane::facing(out, self.loose.centre + out)).collect();
        let brush = Brush::from_planes(&planes, Mask::SIGHT.or(Mask::BULLET)).ok()?;
        Some(Hole::around(&self.bounds.corners(), Filler::Solid(brush)))
    }

    fn pose(&self) -> Pose {
        rapier_pose(self.loose.centre, self.loose.rotation)
    }
}

#[derive(Resource, Clone, Default, Serialize)]
pub struct Props(pub Vec<Prop>);

pub fn plugin(simulation: &mut Simulation) {
    simulation.add_state_resource(Props::default());
}

impl Props {
    /// The level's props, left to come to rest.
    pub(super) fn of(stage: &Stage, physics: &mut Physics) -> Self {
        let placed = stage.level.entities.iter().filter_map(|entity| {
            Some(Prop::standing(PropKind::of_class(&entity.classname)?, entity.origin, entity.yaw_rad, stage, physics))
        });
        let mut props = Self(placed.collect());
        (0..ticks(4.0)).for_each(|_| physics.step(stage));
        props.follow(physics);
        props
    }

    pub fn resting_on(stage: &Stage) -> Vec<Hole> {
        Self::of(stage, &mut Physics::default())
            .0
            .iter()
            .filter(|prop| !prop.is_moving)
            .filter_map(Prop::hole)
            .collect()
    }

    fn follow(&mut self, physics: &Physics) {
        for prop in &mut self.0 {
            prop.is_moving = physics.follow(&mut prop.loose);
            let aabb = prop.kind.with_shape(|shape| shape.compute_aabb(&prop.pose()));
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
                prop.kind.with_shape(|shape| shape.cast_ray(&prop.pose(), &ray, 1.0, true)).filter(|&at| at > 0.0)?;
            Some((f64::from(fraction), index))
        });
        hits.min_by(|a, b| a.0.total_cmp(&b.0))
    }
}

impl Simulation {
    /// Takes away the prop at an index, puts one there, or both. An index past the last adds one.
    ///
    /// One that would lie in another is put beside it. Tells whether there was room.
    pub(crate) fn replace_prop(&mut self, index: usize, new: Option<(PropKind, DVec3)>) -> bool {
        let (stage, others) = (self.stage().clone(), &self.world.resource::<Props>().0);
        let is_free = |foot: DVec3| {
            others
                .iter()
                .enumerate()
                .all(|(other, prop)| other == index || prop.foot().distance(foot) >= PropKind::APART_M)
        };
        let free_place =
            |point| stage.snap(point).filter(|place| is_free(place.feet)).or_else(|| stage.room_near(point, is_free));
        let new = new.map(|(kind, point)| Some((kind, free_place(point.is_finite().then_some(point)?)?.feet)));
        if new == Some(None) {
            return false;
        }
        self.world.resource_scope(|world, mut physics: Mut<Physics>| {
            let mut props = world.resource_mut::<Props>();
            if index < props.0.len() {
                physics.remove(&props.0.remove(index).loose);
            }
            if let Some((kind, foot)) = new.flatten().filter(|_| props.0.len() < limits::PROPS) {
                let index = index.min(props.0.len());
                props.0.insert(index, Prop::standing(kind, foot, 0.0, &stage, &mut physics));
            }
            props.follow(&physics);
        });
        self.world.resource_mut::<super::Obstacles>().forget_props();
        true
    }
}

/// A body is not held up by a prop; it kicks the prop out of its way.
pub fn shove(roster: Res<Roster>, props: Res<Props>, mut physics: ResMut<Physics>, bodies: Query<&Body>) {
    for body in bodies.iter_many(&roster.soldiers).filter(|body| body.motion.velocity_mps != DVec3::ZERO) {
        let reach = body.stance.hull().at(body.motion.feet);
        for Prop { loose, .. } in props.0.iter().filter(|prop| prop.bounds.touches(&reach)) {
            let away = (loose.centre - body.motion.feet).with_z(0.0).normalize_or_zero();
            let pushing_mps = 1.2 * body.motion.velocity_mps.dot(away);
            let lacking_mps = pushing_mps - loose.velocity_mps.dot(away);
            if pushing_mps > 0.1 && lacking_mps > 0.0 {
                physics.change(loose, |prop| prop.set_linvel(to_rapier(loose.velocity_mps + away * lacking_mps), true));
            }
        }
    }
}

pub fn follow(physics: Res<Physics>, mut props: ResMut<Props>) {
    if physics.has_moved {
        props.follow(&physics);
    }
}
