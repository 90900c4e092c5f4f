//! Soldiers, props and the weapon in the player's hands.

use std::f32::consts::FRAC_PI_2;

use bevy::ecs::system::SystemParam;
use bevy::light::NotShadowCaster;
use bevy::prelude::*;

use super::camera::place_camera;
use super::live::Live;
use super::{Frame, Viewpoint};
use crate::sim::{Body, BodyId, PropKind, Team};

const GUNMETAL: Color = Color::srgb(0.13, 0.14, 0.15);
const SKIN: Color = Color::srgb(0.8, 0.6, 0.47);

/// Blue and orange, which colour-blind players can tell apart.
pub fn team_colour(team: Team) -> Color {
    if team == Team(0) { Color::srgb(0.1, 0.42, 0.85) } else { Color::srgb(0.95, 0.45, 0.05) }
}

/// A part of a body that moves.
#[derive(Component)]
struct Joint(BodyId, Part);

#[derive(Clone, Copy)]
enum Part {
    Whole,
    /// With the sign of its swing.
    Leg(f32),
    Arms,
}

#[derive(Component)]
struct LooseProp(usize);

#[derive(Component)]
struct HeldWeapon;

#[derive(SystemParam)]
struct Workshop<'w, 's> {
    commands: Commands<'w, 's>,
    meshes: ResMut<'w, Assets<Mesh>>,
    materials: ResMut<'w, Assets<StandardMaterial>>,
}

impl Workshop<'_, '_> {
    fn shape(&mut self, mesh: impl Into<Mesh>, colour: Color) -> EntityCommands<'_> {
        let material =
            self.materials.add(StandardMaterial { base_color: colour, perceptual_roughness: 0.8, ..default() });
        self.commands.spawn((Mesh3d(self.meshes.add(mesh)), MeshMaterial3d(material)))
    }

    fn block(&mut self, parent: Entity, centre: [f32; 3], size: [f32; 3], colour: Color) -> EntityCommands<'_> {
        let mut block = self.shape(Cuboid::from_size(size.into()), colour);
        block.insert((Transform::from_translation(centre.into()), ChildOf(parent)));
        block
    }

    fn pivot(&mut self, marker: impl Bundle, at: [f32; 3]) -> Entity {
        self.commands.spawn((marker, Transform::from_translation(at.into()), Visibility::default())).id()
    }
}

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, (spawn_soldiers, spawn_props, spawn_held_weapon));
    app.add_systems(Update, (pose_soldiers, pose_props, pose_held_weapon.after(place_camera)).in_set(Frame::Draw));
}

/// A figure faces +X.
fn spawn_soldiers(live: Res<Live>, mut shop: Workshop) {
    for (id, body) in live.range.simulation.bodies() {
        let (colour, whole) = (team_colour(body.team), shop.pivot(Joint(id, Part::Whole), [0.0; 3]));
        shop.block(whole, [0.0, 0.0, 1.14], [0.26, 0.42, 0.58], colour);
        shop.block(whole, [0.0, 0.0, 1.54], [0.19, 0.18, 0.2], SKIN);
        shop.block(whole, [0.0, 0.0, 1.65], [0.24, 0.23, 0.1], colour.darker(0.1));
        for side in [-1.0, 1.0] {
            let hip = shop.pivot((Joint(id, Part::Leg(side)), ChildOf(whole)), [0.0, 0.11 * side, 0.85]);
            shop.block(hip, [0.0, 0.0, -0.425], [0.17, 0.17, 0.85], colour.darker(0.12));
        }
        let shoulders = shop.pivot((Joint(id, Part::Arms), ChildOf(whole)), [0.0, 0.0, 1.35]);
        shop.block(shoulders, [0.16, -0.2, -0.06], [0.4, 0.1, 0.11], colour);
        shop.block(shoulders, [0.26, 0.02, -0.06], [0.4, 0.1, 0.11], colour);
        shop.block(shoulders, [0.45, -0.1, 0.04], [0.8, 0.05, 0.09], GUNMETAL);
    }
}

fn spawn_props(live: Res<Live>, mut shop: Workshop) {
    for (index, prop) in live.range.simulation.props().iter().enumerate() {
        let (half_width, half_height) = prop.kind.half_size_m();
        match prop.kind {
            PropKind::Crate => shop.shape(Cuboid::from_length(2.0 * half_width), Color::srgb(0.76, 0.58, 0.33)),
            PropKind::Barrel => shop.shape(Cylinder::new(half_width, 2.0 * half_height), Color::srgb(0.2, 0.45, 0.42)),
        }
        .insert(LooseProp(index));
    }
}

/// In the camera's axes, and small and near so that it never pokes into a wall.
fn spawn_held_weapon(mut shop: Workshop) {
    let weapon = shop.pivot(HeldWeapon, [0.0; 3]);
    for (centre, size, colour) in [
        ([0.06, -0.06, -0.14], [0.014, 0.022, 0.12], GUNMETAL),
        ([0.06, -0.06, -0.225], [0.016, 0.016, 0.05], Color::srgb(0.45, 0.28, 0.14)),
        ([0.06, -0.055, -0.27], [0.005, 0.005, 0.05], GUNMETAL),
        ([0.06, -0.049, -0.285], [0.002, 0.008, 0.003], GUNMETAL),
        ([0.06, -0.085, -0.18], [0.009, 0.04, 0.02], GUNMETAL),
    ] {
        shop.block(weapon, centre, size, colour).insert(NotShadowCaster);
    }
}

fn pose_soldiers(
    live: Res<Live>,
    viewpoint: Res<Viewpoint>,
    mut joints: Query<(&Joint, &mut Transform, &mut Visibility)>,
) {
    let simulation = &live.range.simulation;
    for (&Joint(id, part), mut transform, mut visibility) in &mut joints {
        let Some(body) = simulation.get::<Body>(id) else { continue };
        match part {
            Part::Whole => {
                let fallen = if body.is_alive() { 0.0 } else { 1.0 };
                transform.translation = live.feet_of(body).as_vec3() + Vec3::Z * 0.14 * fallen;
                transform.rotation =
                    Quat::from_rotation_z(body.aim.yaw_rad as f32) * Quat::from_rotation_y(-FRAC_PI_2 * fallen);
                let is_camera = id == live.range.player && *viewpoint == Viewpoint::Player;
                visibility.set_if_neq(if is_camera { Visibility::Hidden } else { Visibility::Inherited });
            }
            Part::Leg(side) => {
                let swing_rad = 0.14 * body.motion.velocity_mps.truncate().length() as f32;
                transform.rotation = Quat::from_rotation_y(side * swing_rad * (simulation.tick() as f32 * 0.17).sin());
            }
            Part::Arms => {
                transform.rotation =
                    Quat::from_rotation_y(if body.is_alive() { -body.aim.pitch_rad as f32 } else { FRAC_PI_2 })
            }
        }
    }
}

fn pose_props(live: Res<Live>, mut props: Query<(&LooseProp, &mut Transform)>) {
    for (index, mut transform) in &mut props {
        let prop = &live.range.simulation.props()[index.0];
        *transform = Transform::from_translation(prop.centre).with_rotation(prop.rotation);
    }
}

fn pose_held_weapon(
    (live, viewpoint): (Res<Live>, Res<Viewpoint>),
    camera: Single<&Transform, (With<Camera3d>, Without<HeldWeapon>)>,
    weapon: Single<(&mut Transform, &mut Visibility), With<HeldWeapon>>,
) {
    let (mut transform, mut visibility) = weapon.into_inner();
    let holder = live.player().filter(|player| player.is_alive() && *viewpoint == Viewpoint::Player);
    visibility.set_if_neq(if holder.is_some() { Visibility::Inherited } else { Visibility::Hidden });
    let waiting_ticks =
        holder.map_or(0, |player| player.ready_tick.saturating_sub(live.range.simulation.tick()).min(30));
    *transform = **camera * Transform::from_xyz(0.0, 0.0, 0.02 * (waiting_ticks as f32 / 30.0).powi(3));
}
