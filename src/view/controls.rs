//! Keys and mouse to the player's command.

use std::collections::VecDeque;

use bevy::input::mouse::{AccumulatedMouseMotion, AccumulatedMouseScroll};
use bevy::prelude::*;
use bevy::window::{CursorGrabMode, CursorOptions, WindowFocused};
use glam::DVec2;

use super::live::Live;
use super::panel::Overlay;
use super::{Frame, Viewpoint};
use crate::sim::{Act, Body, Command, Speech, Trigger};
use crate::soldier::aim::Aim;
use crate::soldier::stance::{Gait, Posture};

const RAD_PER_MOUSE_COUNT: f64 = 0.0022;
/// Short of straight up, where a camera has no sense of left and right.
const STEEPEST_RAD: f64 = 1.55;
const WEAPON_KEYS: [KeyCode; 9] = {
    use KeyCode::*;
    [Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9]
};

#[derive(Resource, Default)]
pub struct Controls {
    /// Follows the mouse every frame, ahead of the simulation.
    pub aim: Aim,
    pub is_captured: bool,
    /// What to say in the next tick.
    pub speech: Option<Speech>,
    held: Command,
    /// Presses since the last tick, which count even if they were shorter than one.
    tapped_jump: bool,
    tapped_trigger: Trigger,
    acts: VecDeque<Act>,
    /// The click that captures the mouse is not a shot.
    is_trigger_armed: bool,
}

impl Controls {
    pub fn take_command(&mut self, body: &Body) -> Command {
        if !body.is_in_play() {
            self.held.posture = Posture::Stand;
        }
        let (jump, tapped) = (std::mem::take(&mut self.tapped_jump), std::mem::take(&mut self.tapped_trigger));
        let trigger = if tapped == Trigger::Off { self.held.trigger } else { tapped };
        Command {
            aim: Some(self.aim),
            jump: jump || self.held.jump,
            trigger,
            act: self.acts.pop_front(),
            say: self.speech.take(),
            ..self.held.clone()
        }
    }
}

pub fn plugin(app: &mut App) {
    let body = app.world().resource::<Live>().body();
    let held = Command { posture: body.map_or(Posture::Stand, |body| body.stance.posture), ..default() };
    app.insert_resource(Controls { aim: body.map(|body| body.aim).unwrap_or_default(), held, ..default() });
    let systems = (read_movement, read_hands, capture_mouse).chain().run_if(|live: Res<Live>| live.is_played);
    app.add_systems(Update, systems.in_set(Frame::Input));
}

pub fn turned_by_mouse(aim: Aim, mouse: &AccumulatedMouseMotion) -> Aim {
    let aim = aim.turned(-mouse.delta.as_dvec2() * RAD_PER_MOUSE_COUNT);
    Aim { pitch_rad: aim.pitch_rad.clamp(-STEEPEST_RAD, STEEPEST_RAD), ..aim }
}

pub fn axis(keys: &ButtonInput<KeyCode>, plus: KeyCode, minus: KeyCode) -> f64 {
    f64::from(keys.pressed(plus)) - f64::from(keys.pressed(minus))
}

pub fn is_overlay_key(keys: &ButtonInput<KeyCode>) -> bool {
    keys.just_pressed(KeyCode::Tab) && !keys.any_pressed([KeyCode::AltLeft, KeyCode::AltRight])
}

fn capture_mouse(
    (keys, buttons): (Res<ButtonInput<KeyCode>>, Res<ButtonInput<MouseButton>>),
    mut focus: MessageReader<WindowFocused>,
    mut cursor: Single<&mut CursorOptions>,
    (mut controls, mut live): (ResMut<Controls>, ResMut<Live>),
    (mut overlay, mut viewpoint): (ResMut<Overlay>, ResMut<Viewpoint>),
) {
    let was_captured = controls.is_captured;
    if focus.read().last().is_some_and(|event| !event.focused) {
        controls.is_captured = false;
    } else if keys.just_pressed(KeyCode::Escape) {
        (controls.is_captured, overlay.is_open) = (false, false);
    } else if is_overlay_key(&keys) {
        (controls.is_captured, overlay.is_open) = (overlay.is_open, !overlay.is_open);
    } else if buttons.just_pressed(MouseButton::Left) && !overlay.is_open {
        controls.is_captured = true;
    }
    controls.is_trigger_armed =
        controls.is_captured && (controls.is_trigger_armed || !buttons.pressed(MouseButton::Left));
    if controls.is_captured {
        (*viewpoint, live.is_paused) = (Viewpoint::Player, false);
    }
    if controls.is_captured != was_captured {
        cursor.grab_mode = if controls.is_captured { CursorGrabMode::Locked } else { CursorGrabMode::None };
        cursor.visible = !controls.is_captured;
    }
}

fn read_movement(
    (keys, buttons, mouse): (Res<ButtonInput<KeyCode>>, Res<ButtonInput<MouseButton>>, Res<AccumulatedMouseMotion>),
    viewpoint: Res<Viewpoint>,
    mut controls: ResMut<Controls>,
) {
    // The same keys fly the free camera.
    if matches!(*viewpoint, Viewpoint::Free { .. }) {
        controls.held = Command { posture: controls.held.posture, ..default() };
        return;
    }
    if controls.is_captured || buttons.pressed(MouseButton::Right) {
        controls.aim = turned_by_mouse(controls.aim, &mouse);
    }
    let wanted = DVec2::new(axis(&keys, KeyCode::KeyW, KeyCode::KeyS), axis(&keys, KeyCode::KeyA, KeyCode::KeyD));
    let Controls { aim, held, tapped_jump, .. } = &mut *controls;
    held.movement = DVec2::from_angle(aim.yaw_rad).rotate(wanted.normalize_or_zero());
    held.lean = axis(&keys, KeyCode::KeyQ, KeyCode::KeyE);
    held.gait = match (keys.pressed(KeyCode::ShiftLeft), keys.pressed(KeyCode::ControlLeft)) {
        (_, true) => Gait::Walk,
        (true, _) => Gait::Sprint,
        _ => Gait::Run,
    };
    for (key, posture) in [(KeyCode::KeyC, Posture::Kneel), (KeyCode::KeyZ, Posture::Prone)] {
        if keys.just_pressed(key) {
            held.posture = if held.posture == posture { Posture::Stand } else { posture };
        }
    }
    held.jump = keys.pressed(KeyCode::Space);
    *tapped_jump |= keys.just_pressed(KeyCode::Space);
}

fn read_hands(
    (keys, buttons, wheel): (Res<ButtonInput<KeyCode>>, Res<ButtonInput<MouseButton>>, Res<AccumulatedMouseScroll>),
    live: Res<Live>,
    mut controls: ResMut<Controls>,
) {
    controls.held.trigger = Trigger::Off;
    let Some(kit) = live.body().map(|body| &body.kit).filter(|_| controls.is_trigger_armed) else { return };
    for (button, trigger) in [(MouseButton::Right, Trigger::Alt), (MouseButton::Left, Trigger::Normal)] {
        if buttons.pressed(button) {
            controls.held.trigger = trigger;
        }
        if buttons.just_pressed(button) {
            controls.tapped_trigger = trigger;
        }
    }
    let acts = [
        (KeyCode::KeyR, if kit.held().is_some_and(|arm| arm.is_jammed) { Act::Unjam } else { Act::Reload }),
        (KeyCode::KeyV, Act::NextMode),
        (KeyCode::KeyG, Act::Drop),
        (KeyCode::KeyF, Act::PickUp(None)),
        (KeyCode::KeyB, Act::Bandage),
        (KeyCode::KeyH, Act::Heal),
    ];
    let acts = acts.into_iter().chain(WEAPON_KEYS.into_iter().zip((0..).map(Act::Select)));
    controls.acts.extend(acts.filter(|(key, _)| keys.just_pressed(*key)).map(|(_, act)| act));
    if wheel.delta.y != 0.0 && !kit.arms.is_empty() {
        let next = kit.selected + if wheel.delta.y < 0.0 { 1 } else { kit.arms.len() - 1 };
        controls.acts.push_back(Act::Select((next % kit.arms.len()) as u8));
    }
}
