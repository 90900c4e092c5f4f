//! Where the scene is seen from. The scene keeps the map's axes, so up is Z.

use std::f64::consts::FRAC_PI_2;
use std::str::FromStr;

use bevy::camera::ScalingMode;
use bevy::prelude::*;
use defilade_formats::Error;
use defilade_formats::document::parse_point;
use defilade_nav::agent::body;
use defilade_nav::agent::stance::{Posture, Stance};
use defilade_nav::collision::{Bounds, Mask};
use glam::{DVec2, DVec3};

use super::cutaway::Cutaway;
use super::lens::Lens;
use super::play::Controls;
use super::render::WeaponKind;
use super::settings::Settings;
use super::{Frame, Live, Screen};
use crate::combat::aim::Aim;
use crate::planning::Stage;
use crate::replay::recording::{Mark, Pose};

const NEAR_M: f32 = 0.02;
/// From top to bottom, for every camera but a body's own.
const FIELD_RAD: f32 = 0.9;
/// The rate at which the eye catches up with a step.
const STEP_EASE_PER_S: f64 = 14.0;

#[derive(Resource, Debug, Clone, Copy, PartialEq)]
pub enum Viewpoint {
    /// Through the followed body's eyes.
    Player,
    /// Over its shoulder.
    Chase,
    Aerial,
    /// A plan, with no perspective.
    Top,
    Free,
    /// The slow circle behind the menu.
    Scenic,
}

/// A viewpoint as `--camera` gives it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Shot {
    viewpoint: Viewpoint,
    /// From above: the middle, and the span.
    framing: Option<DVec3>,
    /// The free camera's eye, and what it looks at.
    line: Option<(DVec3, DVec3)>,
}

impl From<Viewpoint> for Shot {
    fn from(viewpoint: Viewpoint) -> Self {
        Self { viewpoint, framing: None, line: None }
    }
}

impl FromStr for Shot {
    type Err = Error;

    fn from_str(text: &str) -> defilade_formats::Result<Self> {
        let (first, second) =
            text.split_once(':').map_or((text, None), |(first, second)| (first, Some(parse_point(second))));
        let named = [
            ("player", Viewpoint::Player),
            ("chase", Viewpoint::Chase),
            ("aerial", Viewpoint::Aerial),
            ("top", Viewpoint::Top),
        ];
        match (named.into_iter().find(|(name, _)| *name == first), parse_point(first), second) {
            (Some((_, viewpoint)), _, None) => Ok(viewpoint.into()),
            (Some((_, viewpoint @ (Viewpoint::Aerial | Viewpoint::Top))), _, Some(Some(framing))) if framing.z >= 2.0 => {
                Ok(Self { framing: Some(framing), ..viewpoint.into() })
            }
            (_, Some(eye), Some(Some(target))) if eye != target => Ok(Self { line: Some((eye, target)), ..Viewpoint::Free.into() }),
            _ => Err(Error::new(defilade_formats::error::option("camera"), format!("`{}` is not a viewpoint", defilade_formats::error::excerpt(text))).with_remedy(
                "give player, chase, aerial, top, top:X,Y,SPAN, or an eye and a different point to look at, as in 0,0,20:40,40,0",
            )),
        }
    }
}

/// Where each camera that the user can move has been left.
#[derive(Resource, Debug, Clone)]
pub struct Rig {
    /// From above: what is in the middle, how much is in view, and the way that the aerial camera looks.
    pub focus: DVec3,
    pub span_m: f64,
    pub orbit: Aim,
    /// How far the chase camera is turned from straight behind, and how far back it is.
    pub chase: Aim,
    pub chase_m: f64,
    pub eye: DVec3,
    pub aim: Aim,
}

impl Rig {
    pub fn for_shot(stage: &Stage, Shot { viewpoint, framing, line }: Shot) -> (Viewpoint, Self) {
        let ground = stage.nav.ground().map(|id| stage.nav.area(id).bounds()).fold(Bounds::EMPTY, Bounds::union);
        let whole_m = 1.2 * ground.size().y.max(ground.size().x).max(8.0);
        let (middle, span_m) = framing.map_or((ground.centre().truncate(), whole_m), |it| (it.truncate(), it.z));
        let (eye, target) = line.unwrap_or((DVec3::ZERO, DVec3::X));
        let rig = Self {
            focus: middle.extend(ground.min.z),
            span_m,
            orbit: Aim { yaw_rad: FRAC_PI_2, pitch_rad: -0.95 },
            chase: Aim { yaw_rad: 0.0, pitch_rad: -0.3 },
            chase_m: 4.2,
            eye,
            aim: Aim::along(target - eye),
        };
        (viewpoint, rig)
    }

    fn orbiting(&self, orbit: Aim, span_m: f64) -> (DVec3, DVec3) {
        (self.focus - orbit.direction() * span_m / 2.0 / libm::tan(f64::from(FIELD_RAD / 2.0)), orbit.direction())
    }
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Lens>().add_systems(Update, (aim_lens, place_camera).chain().in_set(Frame::Aim));
}

pub fn eye_of(pose: &Pose, yaw_rad: f64) -> DVec3 {
    pose.feet + Stance { height_m: pose.height_m, lean: pose.lean, ..Stance::of(Posture::Stand) }.eye_offset(yaw_rad)
}

/// Behind and above, drawn in until there is room about it for the lens.
fn chase(pose: &Pose, yaw_rad: f64, rig: &Rig, live: &Live) -> (DVec3, DVec3) {
    const ROOM_M: f64 = 0.2;
    let space = live.simulation().map_or(&live.stage.level.space, |simulation| simulation.world_query().space());
    let (head, aim) =
        (pose.feet + DVec3::Z * (pose.height_m - 0.1), Aim { yaw_rad: yaw_rad + rig.chase.yaw_rad, ..rig.chase });
    let aside = DVec2::from_angle(aim.yaw_rad).perp().extend(0.0);
    let back = -aim.direction() * rig.chase_m - aside * 0.5;
    let offsets = [DVec3::ZERO, aside, -aside, DVec3::Z, DVec3::NEG_Z];
    let free = offsets.map(|offset| space.free_share(head, head + back + offset * ROOM_M, Mask::SIGHT));
    let share = free.into_iter().fold(1.0, f64::min) - ROOM_M / back.length();
    (head + back * share.max(0.0), aim.direction())
}

/// A near blast rocks the view.
fn shake_rad(live: &Live, eye: DVec3) -> f32 {
    let rocking = |(age_s, mark): (f32, &Mark)| match *mark {
        Mark::Blast { at, radius_m } => {
            0.03 * (1.0 - at.distance(eye) / (4.0 * radius_m + 0.1)).max(0.0) as f32
                * libm::sinf(40.0 * age_s)
                * (1.0 - 2.0 * age_s)
        }
        _ => 0.0,
    };
    live.recent_within(0.5).map(rocking).sum()
}

/// The height of the eye and the chase camera's yaw, which lag a little.
#[derive(Default)]
struct Eased(Option<(f64, f64)>);

fn aim_lens(
    (live, controls, screen, time): (Res<Live>, Res<Controls>, Res<State<Screen>>, Res<Time>),
    (viewpoint, rig, settings, cutaway): (Res<Viewpoint>, Res<Rig>, Res<Settings>, Res<Cutaway>),
    (mut lens, window, zoom): (ResMut<Lens>, Single<&Window>, Res<super::display::Zoom>),
    mut eased: Local<Eased>,
) {
    let (mut roll_rad, mut field_rad, size) = (0.0, FIELD_RAD, (window.size() / zoom.0).max(Vec2::ONE));
    let lag =
        |per_s: f64| if live.has_jumped || live.is_still { 0.0 } else { libm::exp(-per_s * time.delta_secs_f64()) };
    let (eye, direction) = match (*viewpoint, live.pose(live.followed)) {
        (Viewpoint::Free, _) => (rig.eye, rig.aim.direction()),
        (Viewpoint::Chase, Some(pose)) => {
            let last = Aim { yaw_rad: eased.0.map_or(pose.aim.yaw_rad, |it| it.1), ..pose.aim };
            let yaw_rad = pose.aim.turned(pose.aim.turn_to(last) * lag(3.0)).yaw_rad;
            eased.0 = Some((eye_of(&pose, yaw_rad).z, yaw_rad));
            chase(&pose, yaw_rad, &rig, &live)
        }
        (Viewpoint::Player, Some(pose)) => {
            let is_steered =
                live.played == Some(live.followed) && **screen != Screen::Sandbox && pose.health > 0 && !live.is_still;
            let aim =
                live.body().filter(|_| is_steered).map_or(pose.aim, |body| controls.aim.turned(body.hands.recoil_rad));
            let wanted = eye_of(&pose, aim.yaw_rad);
            let lag_m = (eased.0.map_or(wanted.z, |it| it.0) - wanted.z) * lag(STEP_EASE_PER_S);
            let eye = wanted.with_z(wanted.z + lag_m.clamp(-body::STEP_M.min(pose.height_m - 0.25), 0.05));
            eased.0 = Some((eye.z, aim.yaw_rad));
            roll_rad = 0.15 * pose.lean as f32 + shake_rad(&live, eye) + if pose.health == 0 { 0.5 } else { 0.0 };
            let weapon = pose.weapon.and_then(|index| live.cast.weapons.get(index));
            let zoom = 1.0 + controls.sighted * (weapon.map_or(1.0, |name| WeaponKind::named(name).zoom()) - 1.0);
            // The setting is the width of the view in a window of 16 by 9.
            field_rad =
                2.0 * libm::atanf(libm::tanf(settings.field_of_view_deg.to_radians() / 2.0) * 9.0 / 16.0 / zoom);
            (eye, aim.direction())
        }
        (Viewpoint::Top, _) => (rig.focus.with_z(cutaway.range.end() + 20.0), DVec3::NEG_Z),
        (Viewpoint::Scenic, _) => {
            let turn_rad = if live.is_still { 0.0 } else { 0.02 * time.elapsed_secs_f64() };
            let rig = Rig::for_shot(&live.stage, Viewpoint::Scenic.into()).1;
            let focus = live.stage.place("square", "").map_or(rig.focus, |place| place.feet) + DVec3::Z * 5.0;
            Rig { focus, ..rig }.orbiting(Aim { yaw_rad: 2.1 + turn_rad, pitch_rad: -0.3 }, 40.0)
        }
        _ => rig.orbiting(rig.orbit, rig.span_m),
    };
    let up = if direction.truncate().length() < 1e-6 { Vec3::Y } else { Vec3::Z };
    let mut transform = Transform::from_translation(eye.as_vec3()).looking_to(direction.as_vec3(), up);
    transform.rotate_local_z(roll_rad);
    let is_above = matches!(*viewpoint, Viewpoint::Aerial | Viewpoint::Top) && eye.z > cutaway.z + 0.1;
    let (plan_m, cut_z) = ((*viewpoint == Viewpoint::Top).then_some(rig.span_m as f32), cutaway.z as f32);
    *lens = Lens { transform, field_rad, plan_m, size, cut_z: (is_above && cutaway.is_set()).then_some(cut_z) };
}

/// A cut is made by the camera's near plane, which is tilted until it lies level.
fn place_camera(lens: Res<Lens>, mut camera: Single<(&mut Transform, &mut Projection), With<Camera3d>>) {
    const FAR_M: f32 = 50_000.0;
    let depth_m = lens.cut_z.map(|cut_z| lens.transform.translation.z - cut_z);
    let level_plane = depth_m.map(|depth_m| (lens.transform.rotation.inverse() * Vec3::NEG_Z).extend(-depth_m));
    *camera.0 = lens.transform;
    *camera.1 = match lens.plan_m {
        Some(viewport_height) => Projection::from(OrthographicProjection {
            near: depth_m.unwrap_or(0.0),
            far: 1500.0,
            scaling_mode: ScalingMode::FixedVertical { viewport_height },
            ..OrthographicProjection::default_3d()
        }),
        None => Projection::from(PerspectiveProjection {
            fov: lens.field_rad,
            aspect_ratio: lens.size.x / lens.size.y,
            near: NEAR_M,
            far: FAR_M,
            near_clip_plane: level_plane.unwrap_or(Vec3::NEG_Z.extend(-NEAR_M)),
        }),
    };
}
