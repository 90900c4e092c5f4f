//! Where the scene is seen from. The scene keeps the map's axes, so up is Z.

use std::str::FromStr;

use bevy::camera::Exposure;
use bevy::pbr::{DistanceFog, FogFalloff};
use bevy::prelude::*;
use glam::DVec3;

use super::Frame;
use super::controls::Controls;
use super::live::Live;
use super::panel::Overlay;
use crate::Error;
use crate::geometry::Bounds;
use crate::soldier::body;
use crate::stage::parse_point;

pub const SKY: Color = Color::srgb(0.62, 0.76, 0.9);
pub const NEAR_M: f32 = 0.05;
const FIELD_OF_VIEW_RAD: f32 = 1.15;
/// The rate at which the eye catches up with a step.
const STEP_EASE_PER_S: f64 = 14.0;

#[derive(Resource, Debug, Clone, Copy, PartialEq)]
pub enum Viewpoint {
    Player,
    Aerial,
    Top,
    Fixed { eye: DVec3, target: DVec3 },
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
            ("aerial", _) => Ok(Self::Aerial),
            ("top", _) => Ok(Self::Top),
            (_, Some((eye, target))) => Ok(Self::Fixed { eye, target }),
            _ => Err(Error::new("--camera", format!("`{}` is not a viewpoint", crate::error::excerpt(text)))
                .with_remedy(
                    "give player, aerial, top, or an eye and a different point to look at, as in 0,0,20:40,40,0",
                )),
        }
    }
}

#[derive(Resource)]
pub struct GroundBounds(Bounds);

pub fn plugin(app: &mut App) {
    let nav = &app.world().resource::<Live>().range.simulation.stage().nav;
    let ground = nav.ground().map(|id| nav.area(id).bounds()).fold(Bounds::EMPTY, Bounds::union);
    app.insert_resource(GroundBounds(ground)).insert_resource(ClearColor(SKY));
    app.add_systems(Startup, spawn_camera)
        .add_systems(Update, (place_camera, super::cutaway::cut).chain().in_set(Frame::Draw));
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

pub fn place_camera(
    (live, controls, overlay, time): (Res<Live>, Res<Controls>, Res<Overlay>, Res<Time>),
    (viewpoint, ground): (Res<Viewpoint>, Res<GroundBounds>),
    mut camera: Single<&mut Transform, With<Camera3d>>,
    mut eased_z: Local<Option<f64>>,
) {
    let (size, span_m) = (ground.0.size(), ground.0.size().y.max(0.6 * ground.0.size().x).max(10.0));
    // The panel covers the left of the window.
    let centre = ground.0.centre() - DVec3::X * if overlay.is_open { 0.12 * span_m } else { 0.0 };
    let (eye, direction) = match (*viewpoint, live.player()) {
        (Viewpoint::Fixed { eye, target }, _) => (eye, target - eye),
        (Viewpoint::Player, Some(player)) => {
            let wanted =
                if player.is_alive() { body::eye(live.feet_of(player)) } else { live.feet_of(player) + DVec3::Z * 0.3 };
            let lag_m = (eased_z.unwrap_or(wanted.z) - wanted.z) * (-STEP_EASE_PER_S * time.delta_secs_f64()).exp();
            (wanted.with_z(*eased_z.insert(wanted.z + lag_m.clamp(-body::STEP_M, 0.05))), controls.aim.direction())
        }
        (Viewpoint::Top, _) => (centre + DVec3::Z * (0.85 * span_m + size.z), DVec3::NEG_Z),
        _ => {
            let offset = DVec3::new(0.0, -0.42, 0.76) * span_m + DVec3::Z * size.z / 2.0;
            (centre + offset - DVec3::Y * 0.12 * span_m, -offset)
        }
    };
    let up = if direction.truncate() == glam::DVec2::ZERO { Vec3::Y } else { Vec3::Z };
    **camera = Transform::from_translation(eye.as_vec3()).looking_to(direction.as_vec3(), up);
}
