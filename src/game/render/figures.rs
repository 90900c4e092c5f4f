//! Soldiers and civilians: jointed where they are near, and in one piece where they are not.

use std::f32::consts::TAU;

use bevy::prelude::*;

use super::character_meshes::{Still, dress};
use super::models::{Model, Models};
use super::ragdolls::Corpses;
use super::skeleton::{BONES, Bearing, Bones, sprawled};
use super::weapons::Kind;
use super::{Canvas, Quality, chance};
use crate::game::Frame;
use crate::game::camera::Viewpoint;
use crate::game::lens::Lens;
use crate::game::live::Live;
use crate::replay::recording::{Mark, Pose};
use crate::world::{BodyId, Team};

/// One who is smaller than this share of the window's height needs no joints.
const JOINTED_SHARE: f32 = 0.025;
/// A weapon stays at the shoulder this long after a shot.
const READY_S: f32 = 1.5;

#[derive(Clone, Copy)]
pub struct Stride {
    /// Each half turn is a footfall.
    pub phase_rad: f32,
    pub velocity_mps: Vec2,
    lowered: f32,
    /// Where it was last drawn, if it had joints then.
    pub muzzle: Option<Transform>,
}

/// For each body, what carries over from frame to frame.
#[derive(Resource, Default)]
pub struct Strides(pub Vec<Stride>);

pub fn plugin(app: &mut App) {
    app.init_resource::<Strides>();
    app.add_systems(Update, (stride.in_set(Frame::Aim), draw_figures.in_set(Frame::Draw)));
}

fn stride(live: Res<Live>, mut strides: ResMut<Strides>) {
    let (count, passed_s) = (live.scene.poses.len(), live.passed_s as f32);
    let fresh = |id| Stride { phase_rad: TAU * chance(id, 9), velocity_mps: Vec2::ZERO, lowered: 0.0, muzzle: None };
    let known = strides.0.len();
    strides.0.extend((known..count).map(|id| fresh(id as u64)));
    let shots =
        live.recent_within(READY_S).filter_map(|(_, mark)| if let Mark::Shot { by } = mark { Some(*by) } else { None });
    let shooters: rustc_hash::FxHashSet<BodyId> = shots.collect();
    let ease = if live.has_jumped || live.is_still { 1.0 } else { 1.0 - libm::expf(-12.0 * passed_s) };
    for (id, stride) in (0..).map(BodyId).zip(&mut strides.0[..count]) {
        stride.velocity_mps = stride.velocity_mps.lerp(live.velocity_mps(id).as_vec2(), ease);
        let speed_mps = stride.velocity_mps.length();
        stride.phase_rad += passed_s * TAU * (0.8 + 0.13 * speed_mps) * (speed_mps / 0.5).min(1.0);
        let lowered = if shooters.contains(&id) { 0.0 } else { (speed_mps / 2.0 - 0.5).clamp(0.0, 1.0) };
        stride.lowered += (lowered - stride.lowered) * if lowered == 0.0 { (2.0 * ease).min(1.0) } else { ease };
    }
}

pub fn weapon_of(live: &Live, pose: &Pose) -> Option<Kind> {
    live.cast.weapons.get(pose.weapon?).map(|name| Kind::named(name))
}

pub fn frame_of(pose: &Pose) -> Transform {
    Transform::from_translation(pose.feet.as_vec3()).with_rotation(Quat::from_rotation_z(pose.aim.yaw_rad as f32))
}

pub fn bearing_of(live: &Live, pose: &Pose, stride: &Stride) -> Bearing {
    Bearing {
        height_m: pose.height_m as f32,
        lean: pose.lean as f32,
        pitch_rad: pose.aim.pitch_rad as f32,
        velocity_mps: Vec2::from_angle(-pose.aim.yaw_rad as f32).rotate(stride.velocity_mps),
        stride_rad: stride.phase_rad,
        weapon: weapon_of(live, pose),
        lowered: stride.lowered,
        chore: pose.chore,
        time_s: live.age_s(0),
        has_hands_up: pose.has_surrendered,
    }
}

fn draw_figures(
    (live, lens, canvas, viewpoint): (Res<Live>, Res<Lens>, Res<Canvas>, Res<Viewpoint>),
    (mut strides, mut models, corpses): (ResMut<Strides>, ResMut<Models>, Res<Corpses>),
    mut seen: Local<Vec<(f32, BodyId, Pose)>>,
) {
    // A chase camera that a wall has pushed into the head would show only its inside.
    let is_inside =
        |pose: Pose| lens.transform.translation.distance((pose.feet + glam::DVec3::Z * pose.height_m).as_vec3()) < 0.5;
    let is_drawn =
        |id: &BodyId| *id != live.followed || *viewpoint != Viewpoint::Player && !live.pose(*id).is_some_and(is_inside);
    let is_hostage =
        |id: BodyId| live.history().and_then(|it| it.scenario.members.get(id.index())).is_some_and(|it| it.is_captive);
    let poses = live.ids().filter(is_drawn).filter_map(|id| Some((id, live.pose(id).filter(|pose| !pose.is_absent)?)));
    // Those just out of view may still cast a shadow into it.
    seen.extend(poses.filter_map(|(id, pose)| Some((lens.share_of_view(pose.feet.as_vec3(), 1.7, 4.0)?, id, pose))));
    seen.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    strides.0.iter_mut().for_each(|stride| stride.muzzle = None);
    for (rank, (share, id, pose)) in seen.drain(..).enumerate() {
        let ((outfit, tint), frame, stride) = (
            dress(id, if is_hostage(id) { Team::CIVILIAN } else { live.cast.team(id) }),
            frame_of(&pose),
            &mut strides.0[id.index()],
        );
        let (bearing, is_near) =
            (bearing_of(&live, &pose, stride), rank < canvas.quality.jointed_figures() && share > JOINTED_SHARE);
        let bones: Bones = match (pose.health, corpses.bones(id), is_near) {
            (0, Some(bones), _) => bones,
            (0, None, true) => sprawled().map(|bone| frame * bone),
            (_, _, true) => {
                let (bones, weapon) = bearing.pose();
                if let Some(kind) = bearing.weapon {
                    models.put(Model::Weapon(kind), frame * weapon, tint);
                    stride.muzzle = Some(frame * weapon * Transform::from_translation(kind.muzzle()));
                }
                bones.map(|bone| frame * bone)
            }
            _ => {
                let still = if pose.health == 0 { Still::Fallen } else { Still::nearest(&bearing) };
                models.put(Model::Figure(outfit, still), frame, tint);
                continue;
            }
        };
        bones.into_iter().zip(BONES).for_each(|(frame, (bone, _))| models.put(Model::Part(outfit, bone), frame, tint));
        if canvas.quality == Quality::Low && pose.health > 0 {
            let shadow = frame * Transform::from_xyz(0.0, 0.0, 0.02).with_scale(Vec3::splat(0.65));
            models.put_faint(Model::Halo, shadow, [0; 3], 0.65);
        }
    }
}
