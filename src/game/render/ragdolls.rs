//! Falling bodies, casings and rubble, in a Rapier world of the window's own. They never touch the match.

use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use defilade_nav::clock::ticks;
use defilade_nav::collision::{Brush, GRAVITY_MPS2};
use rustc_hash::FxHashMap;

use super::figures::{bearing_of, frame_of, weapon_of};
use super::models::{Model, Models};
use super::skeleton::{BONES, Bone, Bones};
use super::{Rgb, Strides, chance, scatter};
use crate::game::Frame;
use crate::game::lens::Lens;
use crate::game::live::{Live, is_new_level};
use crate::physics::fixed_brushes;
use crate::replay::recording::Mark;
use crate::world::BodyId;

const SETTLES_S: f64 = 4.0;
const MAX_FALLING: usize = 8;
const MAX_KEPT: usize = 48;
const MAX_CHIPS: usize = 64;
/// Casings and chips further off would not be seen.
const CHIPS_M: f32 = 18.0;
/// They meet the level and not each other.
const LOOSE: CollisionGroups = CollisionGroups::new(Group::GROUP_2, Group::GROUP_1);

/// One of this world's moving bodies: when it goes, and half its size.
#[derive(Component)]
pub struct Tumbling {
    until_tick: u64,
    pub half_size: Vec3,
}

#[derive(Component)]
struct Chip(Rgb);

#[derive(Component)]
struct Limb(BodyId, usize);

#[derive(Component)]
struct Ground;

/// Where the bones of those who have fallen here lie.
#[derive(Resource, Default)]
pub struct Corpses(FxHashMap<BodyId, Bones>);

impl Corpses {
    pub fn bones(&self, id: BodyId) -> Option<Bones> {
        self.0.get(&id).copied()
    }
}

/// Rapier's systems, on their own so that they can be timed.
#[derive(ScheduleLabel, Debug, Clone, PartialEq, Eq, Hash)]
pub struct Tumble;

pub fn plugin(app: &mut App) {
    app.world_mut().resource_mut::<bevy::app::MainScheduleOrder>().insert_after(Update, Tumble);
    app.edit_schedule(Tumble, |schedule| _ = schedule.set_executor(SingleThreadedExecutor::new()));
    app.add_plugins(RapierPhysicsPlugin::<NoUserData>::default().in_schedule(Tumble)).init_resource::<Corpses>();
    app.add_systems(Update, (lay_ground.run_if(is_new_level), follow, fell, scatter_chips).chain().in_set(Frame::Draw));
}

/// The plugin has its own version of Rapier, so it cannot share the simulation's shapes.
fn collider_of(brush: &Brush) -> Option<(Vec3, Quat, Collider)> {
    let centre = brush.bounds.centre();
    let collider = if brush.is_cuboid() {
        let half = (brush.bounds.size() / 2.0).as_vec3();
        Collider::cuboid(half.x, half.y, half.z)
    } else {
        let vertices: Vec<Vec3> =
            brush.with_volume().vertices().into_iter().map(|vertex| (vertex - centre).as_vec3()).collect();
        Collider::convex_hull(&vertices)?
    };
    Some((centre.as_vec3(), Quat::IDENTITY, collider))
}

fn lay_ground(mut commands: Commands, live: Res<Live>, old: Query<Entity, With<Ground>>) {
    old.iter().for_each(|entity| commands.entity(entity).despawn());
    let parts: Vec<_> = fixed_brushes(&live.stage.level, true).filter_map(collider_of).collect();
    if !parts.is_empty() {
        commands.spawn((Ground, Collider::compound(parts), Friction::new(0.9), Transform::IDENTITY));
    }
}

type Loose<'w, 's> =
    Query<'w, 's, (Entity, &'static Tumbling, &'static Transform, Option<&'static Limb>, Option<&'static Chip>)>;

/// Keeps this world to the match's clock, and draws its chips.
fn follow(
    mut commands: Commands,
    (live, mut corpses, mut models, mut step): (Res<Live>, ResMut<Corpses>, ResMut<Models>, ResMut<TimestepMode>),
    mut configuration: Single<&mut RapierConfiguration>,
    loose: Loose,
) {
    let dt = (live.passed_s as f32).min(0.2);
    *step = TimestepMode::Fixed { dt, substeps: (dt * 60.0).round().max(1.0) as usize };
    configuration.gravity = Vec3::NEG_Z * GRAVITY_MPS2 as f32;
    configuration.physics_pipeline_active = dt > 0.0 && !loose.is_empty();
    corpses.0.retain(|&id, _| live.pose(id).is_some_and(|pose| pose.health == 0) && live.tick > 0);
    for (entity, tumbling, transform, limb, chip) in &loose {
        if let Some((Limb(_, index), bones)) = limb.and_then(|limb| Some((limb, corpses.0.get_mut(&limb.0)?))) {
            bones[*index] = *transform;
        }
        chip.inspect(|Chip(tint)| models.put(Model::Chip, transform.with_scale(tumbling.half_size), *tint));
        if live.has_jumped || live.tick >= tumbling.until_tick {
            limb.filter(|_| live.has_jumped).inspect(|Limb(id, _)| _ = corpses.0.remove(id));
            commands.entity(entity).despawn();
        }
    }
}

fn joint(bone: Bone, anchor: Vec3) -> TypedJoint {
    let within = |limits: [[f32; 2]; 3]| {
        let axes = [JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ].into_iter().zip(limits);
        axes.fold(SphericalJointBuilder::new(), |joint, (axis, limits)| joint.limits(axis, limits))
    };
    match bone {
        Bone::Shin | Bone::Forearm => {
            RevoluteJointBuilder::new(Vec3::Y).local_anchor1(anchor).limits([0.0, 2.5]).into()
        }
        Bone::Thigh => within([[-0.6, 0.6], [-1.9, 0.5], [-0.7, 0.7]]).local_anchor1(anchor).into(),
        Bone::Head => within([[-0.5, 0.5], [-0.9, 0.6], [-1.0, 1.0]]).local_anchor1(anchor).into(),
        _ => SphericalJointBuilder::new().local_anchor1(anchor).into(),
    }
}

fn fell(
    mut commands: Commands,
    (live, strides, mut corpses): (Res<Live>, Res<Strides>, ResMut<Corpses>),
    limbs: Query<(), With<Limb>>,
) {
    let deaths =
        live.fresh().filter_map(|(_, mark)| if let Mark::Died { body, by } = *mark { Some((body, by)) } else { None });
    let room =
        MAX_FALLING.saturating_sub(limbs.iter().len() / BONES.len()).min(MAX_KEPT.saturating_sub(corpses.0.len()));
    for (id, killer) in deaths.filter(|_| !live.has_jumped).take(room) {
        let Some((pose, stride)) = live.pose(id).zip(strides.0.get(id.index())) else { continue };
        let bones = bearing_of(&live, &pose, stride).pose().0.map(|bone| frame_of(&pose) * bone);
        let away = killer.and_then(|killer| live.pose(killer)).map(|killer| (pose.feet - killer.feet).as_vec3());
        let push_mps = 1.6 * away.unwrap_or(scatter(live.tick, 0)).with_z(0.0).normalize_or_zero();
        let mut entities = Vec::new();
        for (index, (frame, (bone, parent))) in bones.into_iter().zip(BONES).enumerate() {
            let (radius_m, length_m) = ([0.13, 0.1, 0.055, 0.045, 0.075, 0.06][bone as usize], bone.length_m());
            let way = if matches!(bone, Bone::Trunk | Bone::Head) { Vec3::Z } else { Vec3::NEG_Z };
            let linear = 0.7 * stride.velocity_mps.extend(0.0) + push_mps * (frame.translation.z - pose.feet.z as f32);
            let mut entity = commands.spawn((
                (Limb(id, index), frame, RigidBody::Dynamic, LOOSE, Friction::new(0.9)),
                Tumbling { until_tick: live.tick + ticks(SETTLES_S), half_size: Vec3::splat(radius_m) },
                Collider::capsule(way * radius_m, way * (length_m - radius_m), radius_m),
                Velocity { linear, angular: scatter(live.tick, index) },
                Damping { linear_damping: 0.2, angular_damping: 3.0 },
            ));
            if index > 0 {
                let anchor = bones[parent].rotation.inverse() * (frame.translation - bones[parent].translation);
                entity.insert(ImpulseJoint::new(entities[parent], joint(bone, anchor)));
            }
            entities.push(entity.id());
        }
        corpses.0.insert(id, bones);
    }
}

fn scatter_chips(mut commands: Commands, live: Res<Live>, lens: Res<Lens>, chips: Query<(), With<Chip>>) {
    let mut room = if live.has_jumped { 0 } else { MAX_CHIPS.saturating_sub(chips.iter().len()) };
    let mut throw = |at: Vec3, linear: Vec3, half_size: Vec3, tint: Rgb| {
        if room > 0 && at.distance(lens.transform.translation) < CHIPS_M.max(800.0 * half_size.x) {
            room -= 1;
            commands.spawn((
                (Chip(tint), Transform::from_translation(at), RigidBody::Dynamic, LOOSE, Restitution::new(0.3)),
                Tumbling { until_tick: live.tick + ticks(3.0), half_size },
                Collider::cuboid(half_size.x, half_size.y, half_size.z),
                Velocity { linear, angular: 14.0 * scatter(live.tick, room) },
            ));
        }
    };
    for (draw, (tick, mark)) in live.fresh().enumerate() {
        match *mark {
            Mark::Shot { by } => {
                let Some(pose) = live.pose(by).filter(|it| weapon_of(&live, it).is_some_and(|it| !it.is_thrown()))
                else {
                    continue;
                };
                let (frame, luck) = (frame_of(&pose), 0.4 * scatter(*tick, draw));
                let port = frame * Vec3::new(0.55, -0.2, pose.height_m as f32 - 0.25);
                throw(
                    port,
                    frame.rotation * Vec3::new(0.6, -2.0, 1.5) + luck,
                    Vec3::new(0.018, 0.005, 0.005),
                    [226, 180, 70],
                );
            }
            Mark::Impact { at, normal } => {
                let way = 2.0 * normal.as_vec3() + scatter(*tick, draw);
                throw((at + normal * 0.05).as_vec3(), way, Vec3::splat(0.014), [170, 160, 146]);
            }
            Mark::Blast { at, radius_m } if radius_m > 0.0 => (0..14).for_each(|piece| {
                let (way, size_m) = (scatter(*tick, piece) + Vec3::Z * 1.2, 0.03 + 0.05 * chance(*tick, piece));
                throw(at.as_vec3() + 0.2 * way, 4.5 * way, Vec3::new(1.0, 0.8, 0.6) * size_m, [96, 88, 80]);
            }),
            _ => {}
        }
    }
}
