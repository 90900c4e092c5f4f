//! Where the scene is seen from. The scene keeps the map's axes, so up is Z.

use std::str::FromStr;

use bevy::camera::Exposure;
use bevy::input::mouse::AccumulatedMouseMotion;
use bevy::pbr::{DistanceFog, FogFalloff};
use bevy::prelude::*;
use glam::DVec3;

use super::Frame;
use super::controls::{Controls, axis, turned_by_mouse};
use super::live::Live;
use super::panel::Overlay;
use crate::Error;
use crate::geometry::{Bounds, Mask};
use crate::scenario::recording::Pose;
use crate::soldier::aim::Aim;
use crate::soldier::body;
use crate::soldier::stance::{Posture, Stance};
use crate::stage::parse_point;

pub const SKY: Color = Color::srgb(0.62, 0.76, 0.9);
pub const NEAR_M: f32 = 0.05;
pub const FIELD_OF_VIEW_RAD: f32 = 1.15;
/// The rate at which the eye catches up with a step.
const STEP_EASE_PER_S: f64 = 14.0;

#[derive(Resource, Debug, Clone, Copy, PartialEq)]
pub enum Viewpoint {
    /// Through the followed body's eyes.
    Player,
    /// Over its shoulder.
    Chase,
    Aerial,
    Top,
    Free {
        eye: DVec3,
        aim: Aim,
    },
}

impl FromStr for Viewpoint {
    type Err = Error;

    fn from_str(text: &str) -> crate::Result<Self> {
        let fixed = text
            .split_once(':')
            .and_then(|(eye, target)| parse_point(eye).zip(parse_point(target)))
            .filter(|(eye, target)| eye != target);
        match (text, fixed) {
            ("player", _) => Ok(Self::Player),
            ("chase", _) => Ok(Self::Chase),
            ("aerial", _) => Ok(Self::Aerial),
            ("top", _) => Ok(Self::Top),
            (_, Some((eye, target))) => Ok(Self::Free { eye, aim: Aim::along(target - eye) }),
            _ => Err(Error::new("--camera", format!("`{}` is not a viewpoint", crate::error::excerpt(text)))
                .with_remedy(
                    "give player, chase, aerial, top, or an eye and a different point to look at, as in 0,0,20:40,40,0",
                )),
        }
    }
}

#[derive(Resource)]
pub struct GroundBounds(Bounds);

pub fn plugin(app: &mut App) {
    let nav = &app.world().resource::<Live>().stage.nav;
    let ground = nav.ground().map(|id| nav.area(id).bounds()).fold(Bounds::EMPTY, Bounds::union);
    app.insert_resource(GroundBounds(ground)).insert_resource(ClearColor(SKY));
    app.add_systems(Startup, spawn_camera)
        .add_systems(Update, (fly_camera, place_camera, super::cutaway::cut).chain().in_set(Frame::Draw));
}

fn spawn_camera(mut commands: Commands, ground: Res<GroundBounds>) {
    let reach_m = (ground.0.size().length() as f32).max(100.0);
    commands.spawn((
        Camera3d::default(),
        Projection::from(PerspectiveProjection {
            fov: FIELD_OF_VIEW_RAD,
            near: NEAR_M,
            far: 10.0 * reach_m,
            ..default()
        }),
        Exposure { ev100: 11.0 },
        // Seen from outside, a level is many walls deep, and shading them all is slow without a GPU.
        bevy::core_pipeline::prepass::DepthPrepass,
        DistanceFog {
            color: SKY,
            falloff: FogFalloff::Linear { start: 0.4 * reach_m, end: 6.0 * reach_m },
            ..default()
        },
    ));
}

/// A watcher who moves or looks about is flying from where the camera was.
fn fly_camera(
    (keys, buttons, mouse): (Res<ButtonInput<KeyCode>>, Res<ButtonInput<MouseButton>>, Res<AccumulatedMouseMotion>),
    (live, time): (Res<Live>, Res<Time>),
    camera: Single<&Transform, With<Camera3d>>,
    mut viewpoint: ResMut<Viewpoint>,
) {
    const FLY_MPS: f64 = 10.0;
    let [ahead, left, up] =
        [(KeyCode::KeyW, KeyCode::KeyS), (KeyCode::KeyA, KeyCode::KeyD), (KeyCode::KeyE, KeyCode::KeyQ)]
            .map(|(plus, minus)| axis(&keys, plus, minus));
    let is_looking = buttons.pressed(MouseButton::Right);
    let (eye, aim) = match *viewpoint {
        Viewpoint::Free { eye, aim } => (eye, aim),
        _ if !live.is_played && (is_looking || [ahead, left, up] != [0.0; 3]) => {
            let yaw_rad = camera.right().truncate().perp().to_angle().into();
            (camera.translation.as_dvec3(), Aim { yaw_rad, ..Aim::along(camera.forward().as_dvec3()) })
        }
        _ => return,
    };
    let way = aim.direction() * ahead + (glam::DVec2::from_angle(aim.yaw_rad).perp() * left).extend(up);
    let speed_mps = FLY_MPS * if keys.pressed(KeyCode::ShiftLeft) { 4.0 } else { 1.0 };
    let aim = if is_looking { turned_by_mouse(aim, &mouse) } else { aim };
    *viewpoint = Viewpoint::Free { eye: eye + way * speed_mps * time.delta_secs_f64(), aim };
}

fn eye_of(pose: &Pose, yaw_rad: f64) -> DVec3 {
    pose.feet + Stance { height_m: pose.height_m, lean: pose.lean, ..Stance::of(Posture::Stand) }.eye_offset(yaw_rad)
}

/// Behind and above, drawn in where a wall is in the way.
fn chase(pose: &Pose, live: &Live) -> (DVec3, DVec3) {
    let (head, ahead) = (eye_of(pose, pose.aim.yaw_rad) + DVec3::Z * 0.05, glam::DVec2::from_angle(pose.aim.yaw_rad));
    let back = (-ahead * 3.6 - ahead.perp() * 0.6).extend(1.2);
    let free = live.stage.level.space.first_hit(head, head + back, Mask::SIGHT).map_or(1.0, |hit| 0.85 * hit.enter);
    (head + back * free, ahead.extend(-0.22))
}

pub fn place_camera(
    (live, controls, overlay, time): (Res<Live>, Res<Controls>, Res<Overlay>, Res<Time>),
    (viewpoint, ground): (Res<Viewpoint>, Res<GroundBounds>),
    mut camera: Single<&mut Transform, With<Camera3d>>,
    mut eased_z: Local<Option<f64>>,
) {
    let (size, span_m) = (ground.0.size(), ground.0.size().y.max(0.6 * ground.0.size().x).max(10.0));
    // The panel covers the left of the window.
    let centre = ground.0.centre() - DVec3::X * if overlay.is_open { 0.12 * span_m } else { 0.0 };
    let mut roll_rad = 0.0;
    let (eye, direction) = match (*viewpoint, live.pose(live.followed)) {
        (Viewpoint::Free { eye, aim }, _) => (eye, aim.direction()),
        (Viewpoint::Chase, Some(pose)) => chase(&pose, &live),
        (Viewpoint::Player, Some(pose)) => {
            let steered = live.body().filter(|_| live.is_played).map(|body| controls.aim.turned(body.hands.recoil_rad));
            let aim = steered.unwrap_or(pose.aim);
            let wanted = eye_of(&pose, aim.yaw_rad);
            let lag_m = (eased_z.unwrap_or(wanted.z) - wanted.z) * (-STEP_EASE_PER_S * time.delta_secs_f64()).exp();
            roll_rad = 0.15 * pose.lean as f32;
            (
                wanted.with_z(*eased_z.insert(wanted.z + lag_m.clamp(-body::STEP_M.min(pose.height_m - 0.25), 0.05))),
                aim.direction(),
            )
        }
        (Viewpoint::Top, _) => (centre + DVec3::Z * (0.85 * span_m + size.z), DVec3::NEG_Z),
        _ => {
            let offset = DVec3::new(0.0, -0.42, 0.76) * span_m + DVec3::Z * size.z / 2.0;
            (centre + offset - DVec3::Y * 0.12 * span_m, -offset)
        }
    };
    let up = if direction.truncate().length() < 1e-6 { Vec3::Y } else { Vec3::Z };
    **camera = Transform::from_translation(eye.as_vec3()).looking_to(direction.as_vec3(), up);
    camera.rotate_local_z(roll_rad);
}
