//! Keys and mouse to the player's command.

use bevy::input::mouse::AccumulatedMouseMotion;
use bevy::prelude::*;
use bevy::window::{CursorGrabMode, CursorOptions, WindowFocused};
use glam::DVec2;

use super::Frame;
use super::live::Live;
use super::panel::Overlay;
use crate::sim::Command;
use crate::soldier::aim::Aim;

const RAD_PER_MOUSE_COUNT: f64 = 0.0022;
/// Short of straight up, where a camera has no sense of left and right.
const STEEPEST_RAD: f64 = 1.55;

#[derive(Resource, Default)]
pub struct Controls {
    /// Follows the mouse every frame, ahead of the simulation.
    pub aim: Aim,
    pub is_captured: bool,
    held: Command,
    /// Presses since the last tick, which count even if they were shorter than one.
    tapped_jump: bool,
    tapped_fire: bool,
    /// The click that captures the mouse is not a shot.
    is_trigger_armed: bool,
}

impl Controls {
    pub fn take_command(&mut self) -> Command {
        let (jump, fire) = (std::mem::take(&mut self.tapped_jump), std::mem::take(&mut self.tapped_fire));
        Command { aim: Some(self.aim), jump: jump || self.held.jump, fire: fire || self.held.fire, ..self.held }
    }
}

pub fn plugin(app: &mut App) {
    let aim = app.world().resource::<Live>().player().map(|body| body.aim).unwrap_or_default();
    app.insert_resource(Controls { aim, ..default() })
        .add_systems(Update, (read_input, capture_mouse).chain().in_set(Frame::Input));
}

fn capture_mouse(
    (keys, buttons): (Res<ButtonInput<KeyCode>>, Res<ButtonInput<MouseButton>>),
    mut focus: MessageReader<WindowFocused>,
    mut cursor: Single<&mut CursorOptions>,
    mut controls: ResMut<Controls>,
    (mut overlay, mut viewpoint): (ResMut<Overlay>, ResMut<super::Viewpoint>),
) {
    let was_captured = controls.is_captured;
    if focus.read().last().is_some_and(|event| !event.focused) {
        controls.is_captured = false;
    } else if keys.just_pressed(KeyCode::Escape) {
        (controls.is_captured, overlay.is_open) = (false, false);
    } else if keys.just_pressed(KeyCode::Tab) && !keys.any_pressed([KeyCode::AltLeft, KeyCode::AltRight]) {
        (controls.is_captured, overlay.is_open) = (overlay.is_open, !overlay.is_open);
    } else if buttons.just_pressed(MouseButton::Left) && !overlay.is_open {
        controls.is_captured = true;
    }
    controls.is_trigger_armed =
        controls.is_captured && (controls.is_trigger_armed || !buttons.pressed(MouseButton::Left));
    if controls.is_captured {
        *viewpoint = super::Viewpoint::Player;
    }
    if controls.is_captured != was_captured {
        cursor.grab_mode = if controls.is_captured { CursorGrabMode::Locked } else { CursorGrabMode::None };
        cursor.visible = !controls.is_captured;
    }
}

fn read_input(
    keys: Res<ButtonInput<KeyCode>>,
    buttons: Res<ButtonInput<MouseButton>>,
    mouse: Res<AccumulatedMouseMotion>,
    mut controls: ResMut<Controls>,
) {
    if controls.is_captured || buttons.pressed(MouseButton::Right) {
        controls.aim = controls.aim.turned(-mouse.delta.as_dvec2() * RAD_PER_MOUSE_COUNT);
        controls.aim.pitch_rad = controls.aim.pitch_rad.clamp(-STEEPEST_RAD, STEEPEST_RAD);
    }
    let axis = |plus, minus| f64::from(keys.pressed(plus)) - f64::from(keys.pressed(minus));
    let wanted = DVec2::new(axis(KeyCode::KeyW, KeyCode::KeyS), axis(KeyCode::KeyA, KeyCode::KeyD)).normalize_or_zero();
    let may_fire = controls.is_trigger_armed;
    controls.held = Command {
        movement: DVec2::from_angle(controls.aim.yaw_rad).rotate(wanted),
        jump: keys.pressed(KeyCode::Space),
        fire: may_fire && buttons.pressed(MouseButton::Left),
        ..default()
    };
    controls.tapped_jump |= keys.just_pressed(KeyCode::Space);
    controls.tapped_fire |= may_fire && buttons.just_pressed(MouseButton::Left);
}
