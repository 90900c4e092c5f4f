//! The weapon and the arms of the body through whose eyes the scene is seen.

use bevy::prelude::*;
use defilade_nav::math::square;

use super::Strides;
use super::character_meshes::dress;
use super::figures::weapon_of;
use super::models::{Model, Models};
use super::weapons::Kind;
use crate::game::Frame;
use crate::game::camera::Viewpoint;
use crate::game::lens::Lens;
use crate::game::live::Live;
use crate::game::play::Controls;
use crate::replay::recording::{Chore, Mark};

/// It is drawn small and near, so that it never pokes into a wall.
const SCALE: f32 = 0.2;
const KICK_S: f32 = 0.14;

/// How far it is lowered for a chore, and tucked in for a sprint.
#[derive(Default)]
struct Eased {
    busy: f32,
    sprint: f32,
}

pub fn plugin(app: &mut App) {
    let is_in_first_person = |viewpoint: Res<Viewpoint>| *viewpoint == Viewpoint::Player;
    app.add_systems(Update, draw_held.in_set(Frame::Draw).run_if(is_in_first_person));
}

fn draw_held(
    (live, lens, controls, strides): (Res<Live>, Res<Lens>, Res<Controls>, Res<Strides>),
    mut models: ResMut<Models>,
    mut eased: Local<Eased>,
) {
    let Some(pose) = live.pose(live.followed).filter(|pose| pose.health > 0) else { return };
    let (sighted, stride) = (controls.sighted, strides.0[live.followed.index()]);
    let Some(kind) = weapon_of(&live, &pose).filter(|&kind| kind != Kind::Sniper || sighted < 0.9) else { return };
    let (ease, speed_mps) = (
        if live.is_still { 1.0 } else { 1.0 - libm::expf(-10.0 * live.passed_s as f32) },
        stride.velocity_mps.length(),
    );
    eased.busy += (f32::from(pose.chore.is_some()) - eased.busy) * ease;
    eased.sprint += (f32::from(speed_mps > 5.6) - eased.sprint) * ease;
    let is_own = |(_, mark): &(f32, &Mark)| **mark == Mark::Shot { by: live.followed };
    let shot_s = live.recent_within(KICK_S.max(live.flash_s())).find(is_own).map(|(age_s, _)| age_s);
    let kick = shot_s.map_or(0.0, |age_s| square((1.0 - age_s / KICK_S).max(0.0)));

    let sway = Vec3::new(0.0, libm::sinf(stride.phase_rad), libm::cosf(2.0 * stride.phase_rad)) * 0.0016 * speed_mps;
    let at_hip = if kind == Kind::Pistol || kind.is_thrown() {
        Vec3::new(0.42, -0.15, -0.19)
    } else {
        Vec3::new(0.46, -0.2, -0.27)
    };
    let at_eye = Vec3::new(if kind == Kind::Pistol { 0.42 } else { 0.26 }, 0.0, -kind.sights_z());
    let (tilt, shift) = match pose.chore {
        Some(Chore::Throw) => (Vec3::new(0.0, -0.6, 0.0), Vec3::new(-0.15, -0.1, 0.18)),
        Some(Chore::Draw | Chore::Tend) => (Vec3::new(0.0, 0.7, 0.3), Vec3::new(0.0, 0.0, -0.16)),
        Some(Chore::Reload) | None => (Vec3::new(0.5, -0.35, 0.4), Vec3::new(0.0, 0.03, 0.0)),
    };
    let tilt =
        tilt * eased.busy + Vec3::new(0.2, 0.25, 0.6) * eased.sprint - Vec3::Y * 0.05 * kick * (1.0 - 0.7 * sighted);
    let place = (at_hip + sway).lerp(at_eye, sighted) + shift * eased.busy - Vec3::X * 0.035 * kick;
    let weapon =
        Transform::from_translation(place).with_rotation(Quat::from_euler(EulerRot::ZYX, tilt.z, tilt.y, tilt.x));
    // From the figure's axes to the camera's.
    let axes = Mat3::from_cols(Vec3::NEG_Z, Vec3::NEG_X, Vec3::Y);
    let eye = lens.transform * Transform::from_rotation(Quat::from_mat3(&axes)).with_scale(Vec3::splat(SCALE));

    let tint = dress(live.followed, live.cast.team(live.followed)).1;
    models.put(Model::Held(kind), eye * weapon, tint);
    let fumble = if pose.chore == Some(Chore::Reload) { 0.6 + 0.4 * libm::sinf(6.0 * live.age_s(0)) } else { 0.0 };
    let left = weapon * kind.fore_grip().lerp(Vec3::new(0.12, 0.02, -0.2), fumble * eased.busy);
    for (hand, elbow) in
        [(left, Vec3::new(0.3, 0.14, -0.56)), (weapon * (Vec3::NEG_Z * 0.01), Vec3::new(0.05, -0.3, -0.42))]
    {
        let arm = Transform::from_translation(hand)
            .with_rotation(Quat::from_rotation_arc(Vec3::Z, (elbow - hand).normalize()));
        models.put(Model::OwnArm, eye * arm, tint);
    }
    if shot_s.is_some_and(|age_s| age_s < live.flash_s()) && !kind.is_thrown() {
        super::effects::put_flash(&mut models, eye * weapon * Transform::from_translation(kind.muzzle()), live.tick);
    }
}
