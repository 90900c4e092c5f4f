//! The sandbox's keys, and moving its cameras.

use bevy::input::mouse::{AccumulatedMouseMotion, AccumulatedMouseScroll};
use bevy::prelude::*;
use glam::{DVec2, DVec3};

use super::{Tools, Undo};
use crate::combat::aim::Aim;
use crate::game::Live;
use crate::game::camera::{Rig, Viewpoint};
use crate::game::inspector::transport;
use crate::game::lens::Lens;
use crate::game::play::{notches, turned_by_mouse};
use crate::game::settings::{Action, Keys};

const FLY_MPS: f64 = 12.0;

pub fn read_keys(
    keys: Keys,
    mut live: ResMut<Live>,
    mut tools: ResMut<Tools>,
    mut rig: ResMut<Rig>,
    mut undo: ResMut<Undo>,
) {
    use KeyCode::{ControlLeft, ControlRight, ShiftLeft, ShiftRight, SuperLeft, SuperRight};
    // A quick chord is over within one frame.
    let is_down = |code| keys.keyboard.pressed(code) || keys.keyboard.just_released(code);
    let is_command = [ControlLeft, ControlRight, SuperLeft, SuperRight].into_iter().any(is_down);
    tools.hides_panels ^= keys.just_pressed(Action::Sandbox) && live.played.is_none();
    for &key in keys.keyboard.get_just_pressed().filter(|&&key| keys.is_tapped(key)) {
        match key {
            KeyCode::KeyZ if is_command && !is_down(ShiftLeft) && !is_down(ShiftRight) => undo.undo(&mut live),
            KeyCode::KeyZ | KeyCode::KeyY if is_command => undo.redo(&mut live),
            KeyCode::Space => transport::toggle_pause(&mut live),
            KeyCode::Period => transport::step(&mut live, 1),
            KeyCode::Comma => transport::step(&mut live, -1),
            KeyCode::ArrowRight => transport::leap(&mut live, 5.0),
            KeyCode::ArrowLeft => transport::leap(&mut live, -5.0),
            KeyCode::ArrowUp => transport::change_speed(&mut live, 1),
            KeyCode::ArrowDown => transport::change_speed(&mut live, -1),
            KeyCode::Delete | KeyCode::Backspace => tools.remove_selected(&mut live),
            KeyCode::KeyR => tools.turn_selected(&mut live),
            KeyCode::KeyN => {
                let next = live.fighters().map(|(id, ..)| id).min_by_key(|&id| (id <= live.followed, id));
                live.followed = next.unwrap_or(live.followed);
            }
            KeyCode::KeyF => {
                (rig.focus, rig.span_m) =
                    (live.pose(live.followed).map_or(rig.focus, |pose| pose.feet), rig.span_m.min(60.0));
            }
            _ => {}
        }
    }
}

pub fn steer(
    (keys, mouse, wheel): (Keys, Res<AccumulatedMouseMotion>, Res<AccumulatedMouseScroll>),
    (time, lens, tools): (Res<Time>, Res<Lens>, Res<Tools>),
    (mut viewpoint, mut rig): (ResMut<Viewpoint>, ResMut<Rig>),
) {
    let counts = if keys.mouse.pressed(MouseButton::Right) { mouse.delta } else { Vec2::ZERO };
    let turned = |aim: Aim| turned_by_mouse(aim, counts, 1.2, &keys.settings);
    let notches = if tools.is_over_scene { notches(&wheel) } else { 0.0 };
    let (zoom, haste) = (libm::pow(0.86, notches.into()), if keys.pressed(Action::Sprint) { 4.0 } else { 1.0 });
    let way = keys.way().extend(keys.axis(Action::LeanRight, Action::LeanLeft)) * haste * time.delta_secs_f64();
    let is_leaving = way != DVec3::ZERO || *viewpoint == Viewpoint::Player && counts != Vec2::ZERO;
    if matches!(*viewpoint, Viewpoint::Player | Viewpoint::Chase) && is_leaving || *viewpoint == Viewpoint::Scenic {
        (rig.eye, rig.aim) = (lens.transform.translation.as_dvec3(), Aim::along(lens.transform.forward().as_dvec3()));
        *viewpoint = Viewpoint::Free;
    }
    let level = |yaw_rad: f64| DVec2::from_angle(yaw_rad).rotate(way.truncate());
    match *viewpoint {
        Viewpoint::Free => {
            rig.aim = turned(rig.aim);
            let aside = (DVec2::from_angle(rig.aim.yaw_rad).perp() * way.y).extend(way.z);
            rig.eye = rig.eye + (rig.aim.direction() * (way.x + 0.2 * f64::from(notches)) + aside) * FLY_MPS;
        }
        Viewpoint::Chase => (rig.chase, rig.chase_m) = (turned(rig.chase), (rig.chase_m * zoom).clamp(1.5, 60.0)),
        Viewpoint::Aerial => {
            let orbit = turned(rig.orbit);
            rig.orbit = Aim { pitch_rad: orbit.pitch_rad.min(-0.15), ..orbit };
            rig.focus = rig.focus + level(orbit.yaw_rad).extend(0.0) * 0.7 * rig.span_m;
        }
        Viewpoint::Top => {
            let dragged = DVec2::new(-counts.x as f64, counts.y.into()) / f64::from(lens.size.y.max(1.0));
            rig.focus = rig.focus + (0.7 * level(std::f64::consts::FRAC_PI_2) + dragged).extend(0.0) * rig.span_m;
        }
        Viewpoint::Player | Viewpoint::Scenic => {}
    }
    if matches!(*viewpoint, Viewpoint::Aerial | Viewpoint::Top) {
        rig.span_m = (rig.span_m * zoom).clamp(5.0, 3000.0);
    }
}
