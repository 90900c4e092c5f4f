//! Soldiers and civilians, and the weapon in the player's hands.

use std::f32::consts::FRAC_PI_2;

use bevy::light::NotShadowCaster;
use bevy::prelude::*;

use super::camera::place_camera;
use super::live::Live;
use super::workshop::{Workshop, shown_if, team_colour};
use super::{Frame, Viewpoint};
use crate::scenario::recording::Pose;
use crate::sim::{BodyId, Team};
use crate::soldier::TICK_S;
use crate::soldier::stance::{Posture, Stance};

pub const GUNMETAL: Color = Color::srgb(0.13, 0.14, 0.15);
const SKIN: Color = Color::srgb(0.8, 0.6, 0.47);
const HAIR: Color = Color::srgb(0.25, 0.17, 0.1);
/// Drab, so that no civilian is taken for one of a team.
const CLOTHES: [[u8; 3]; 5] = [[214, 208, 196], [150, 140, 122], [168, 176, 160], [120, 112, 124], [190, 166, 160]];
const LIMB_M: f32 = 0.425;

/// A part of a body that moves.
#[derive(Component)]
struct Joint(BodyId, Part);

#[derive(Clone, Copy)]
enum Part {
    Whole,
    Trunk,
    Head,
    Arms,
    Weapon,
    /// With 1 for the left and -1 for the right.
    Thigh(f32),
    Shin(f32),
}

#[derive(Component)]
struct HeldWeapon;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, (spawn_soldiers, spawn_held_weapon));
    app.add_systems(Update, (pose_soldiers, pose_held_weapon.after(place_camera)).in_set(Frame::Draw));
}

/// A figure faces +X, and hangs from its hips.
fn spawn_soldiers(live: Res<Live>, mut shop: Workshop) {
    for (id, (_, team)) in (0..).map(BodyId).zip(&live.cast.bodies) {
        let is_soldier = *team != Team::CIVILIAN;
        let [red, green, blue] = CLOTHES[id.index() % CLOTHES.len()];
        let colour = if is_soldier { team_colour(*team) } else { Color::srgb_u8(red, green, blue) };
        let whole = shop.pivot(Joint(id, Part::Whole), [0.0; 3]);
        let joint = |shop: &mut Workshop, part, parent, at| shop.pivot((Joint(id, part), ChildOf(parent)), at);
        let trunk = joint(&mut shop, Part::Trunk, whole, [0.0; 3]);
        shop.block(trunk, [0.0, 0.0, 0.29], [0.26, 0.42, 0.58], colour);
        let head = joint(&mut shop, Part::Head, trunk, [0.0, 0.0, 0.6]);
        shop.block(head, [0.0, 0.0, 0.09], [0.19, 0.18, 0.2], SKIN);
        if is_soldier {
            shop.block(head, [0.0, 0.0, 0.2], [0.24, 0.23, 0.1], colour.darker(0.1));
            let arms = joint(&mut shop, Part::Arms, trunk, [0.0, 0.0, 0.5]);
            shop.block(arms, [0.16, -0.2, -0.06], [0.4, 0.1, 0.11], colour);
            shop.block(arms, [0.24, 0.14, -0.06], [0.42, 0.1, 0.11], colour);
            let weapon = joint(&mut shop, Part::Weapon, arms, [0.25, -0.08, 0.04]);
            shop.block(weapon, [0.25, 0.0, 0.0], [0.8, 0.05, 0.09], GUNMETAL);
        } else {
            shop.block(head, [-0.02, 0.0, 0.18], [0.2, 0.2, 0.07], HAIR);
            shop.block(trunk, [0.0, 0.0, 0.3], [0.12, 0.6, 0.52], colour.darker(0.05));
        }
        for side in [-1.0, 1.0] {
            let thigh = joint(&mut shop, Part::Thigh(side), whole, [0.0, 0.11 * side, 0.0]);
            let shin = joint(&mut shop, Part::Shin(side), thigh, [0.0, 0.0, -LIMB_M]);
            for limb in [thigh, shin] {
                shop.block(limb, [0.0, 0.0, -LIMB_M / 2.0], [0.17, 0.17, LIMB_M + 0.02], colour.darker(0.12));
            }
        }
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

/// How far a joint is pitched forwards.
fn pitch_rad(part: Part, pose: &Pose, swing_rad: f32, blend: &impl Fn([f32; 3]) -> f32) -> f32 {
    let (trunk_rad, is_dead) = (blend([0.0, 0.2, FRAC_PI_2 - 0.1]), pose.health == 0);
    match part {
        Part::Trunk => trunk_rad,
        Part::Head | Part::Arms if is_dead => {
            blend([0.0, 0.0, if matches!(part, Part::Arms) { -FRAC_PI_2 + 0.15 } else { 0.2 }])
        }
        Part::Arms if pose.has_surrendered => -FRAC_PI_2 - trunk_rad,
        Part::Head | Part::Arms => -trunk_rad - pose.aim.pitch_rad as f32,
        Part::Thigh(side) => blend([0.0, if side > 0.0 { -1.9 } else { -1.05 }, FRAC_PI_2]) + side * swing_rad,
        Part::Shin(side) => blend([0.0, if side > 0.0 { 2.0 } else { 2.6 }, 0.0]) + (side * swing_rad).max(0.0),
        Part::Whole | Part::Weapon => 0.0,
    }
}

fn pose_soldiers(
    live: Res<Live>,
    viewpoint: Res<Viewpoint>,
    mut joints: Query<(&Joint, &mut Transform, &mut Visibility)>,
) {
    for (&Joint(id, part), mut transform, mut visibility) in &mut joints {
        let Some(pose) = live.pose(id) else { continue };
        let stance = Stance { height_m: pose.height_m, ..Stance::of(Posture::Stand) };
        let blend = |values: [f32; 3]| stance.blend(values, |from, to, share| from + (to - from) * share as f32);
        let ends = live.last_scene.poses.get(id.index()).zip(live.scene.poses.get(id.index()));
        let speed_mps = ends.map_or(0.0, |(before, now)| (now.feet - before.feet).truncate().length() / TICK_S) as f32;
        let swing_rad =
            if speed_mps < 9.0 { 0.14 * speed_mps * (live.tick as f32 * 0.17 + id.0 as f32).sin() } else { 0.0 };
        transform.rotation = Quat::from_rotation_y(pitch_rad(part, &pose, swing_rad, &blend));
        match part {
            Part::Whole => {
                transform.rotation = Quat::from_rotation_z(pose.aim.yaw_rad as f32);
                let hips = Vec3::new(blend([0.0, -0.12, -0.5]), 0.0, blend([0.85, 0.29, 0.13]));
                transform.translation = pose.feet.as_vec3() + transform.rotation * hips;
                visibility.set_if_neq(shown_if(id != live.followed || *viewpoint != Viewpoint::Player));
            }
            Part::Trunk => transform.rotate_x(-0.55 * pose.lean as f32),
            Part::Weapon => _ = visibility.set_if_neq(shown_if(pose.weapon.is_some())),
            _ => {}
        }
    }
}

fn pose_held_weapon(
    (live, viewpoint): (Res<Live>, Res<Viewpoint>),
    camera: Single<&Transform, (With<Camera3d>, Without<HeldWeapon>)>,
    weapon: Single<(&mut Transform, &mut Visibility), With<HeldWeapon>>,
) {
    let (mut transform, mut visibility) = weapon.into_inner();
    let is_armed = live.pose(live.followed).is_some_and(|pose| pose.weapon.is_some());
    visibility.set_if_neq(shown_if(is_armed && *viewpoint == Viewpoint::Player));
    let (kick_m, is_busy) = live
        .body()
        .map_or((0.0, false), |body| (body.hands.recoil_rad.y.min(0.03) as f32, body.hands.task().is_some()));
    let name = live.pose(live.followed).and_then(|pose| live.cast.weapons.get(pose.weapon?)).map_or("", String::as_str);
    // The one model is drawn shorter and stouter for what is held in one hand.
    let (size, shift) = match name {
        "frag_grenade" | "smoke_grenade" => (Vec3::new(2.0, 1.0, 0.15), Vec3::new(-0.06, 0.0, -0.12)),
        "pistol" => (Vec3::new(1.0, 1.0, 0.4), Vec3::new(0.0, 0.0, -0.1)),
        _ => (Vec3::ONE, Vec3::ZERO),
    };
    *transform = **camera
        * Transform::from_translation(shift + Vec3::Z * kick_m)
            .with_scale(size)
            .with_rotation(Quat::from_rotation_x(if is_busy { -0.25 } else { 0.0 }));
}
