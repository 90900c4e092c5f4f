//! Keys and mouse to the player's command.

use std::collections::VecDeque;

use bevy::input::mouse::{AccumulatedMouseMotion, AccumulatedMouseScroll, MouseScrollUnit};
use bevy::prelude::*;
use defilade_nav::agent::stance::{Gait, Posture};
use glam::DVec2;

use crate::ai::squad::DEMAND;
use crate::combat::aim::Aim;
use crate::game::lens::Lens;
use crate::game::screens::Notices;
use crate::game::settings::{Action, Keys, Settings};
use crate::game::{Frame, Live, Screen};
use crate::world::{Act, Body, Command, Medium, Speech, Trigger};

/// With a sensitivity of 1, the mouse turns the view by its own height in so many counts.
const COUNTS_A_VIEW: f64 = 480.0;
/// Short of straight up, where a camera has no sense of left and right.
const STEEPEST_RAD: f64 = 1.55;
const SIGHTING_S: f32 = 0.16;
const WEAPON_KEYS: [KeyCode; 9] = {
    use KeyCode::*;
    [Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9]
};

#[derive(Resource, Default)]
pub struct Controls {
    /// Follows the mouse every frame, ahead of the simulation.
    pub aim: Aim,
    /// From 0 with the weapon at the hip to 1 with the eye at its sights.
    pub sighted: f32,
    /// One is said in each tick.
    pub speeches: VecDeque<Speech>,
    held: Command,
    /// Presses since the last tick, which count even if they were shorter than one.
    tapped_jump: bool,
    tapped_trigger: Trigger,
    acts: VecDeque<Act>,
    /// The click that leaves a menu is not a shot.
    is_trigger_armed: bool,
}

impl Controls {
    /// Starts from the way that the played body stands and looks, with no key down.
    pub fn take_hold(&mut self, live: &Live) {
        let Some(body) = live.played.and_then(|id| live.get::<Body>(id)) else { return };
        let (held, speeches) =
            (Command { posture: body.stance.posture, ..default() }, std::mem::take(&mut self.speeches));
        *self = Self { aim: body.aim, held, speeches: if live.has_jumped { default() } else { speeches }, ..default() };
    }

    pub fn take_command(&mut self, body: &Body) -> Command {
        if !body.is_in_play() {
            self.held.posture = Posture::Stand;
        }
        let (jump, tapped) = (std::mem::take(&mut self.tapped_jump), std::mem::take(&mut self.tapped_trigger));
        Command {
            aim: Some(self.aim),
            jump: jump || self.held.jump,
            trigger: if tapped == Trigger::Off { self.held.trigger } else { tapped },
            act: self.acts.pop_front(),
            say: self.speeches.pop_front(),
            ..self.held.clone()
        }
    }
}

pub fn plugin(app: &mut App) {
    let systems = (read_movement, read_hands, read_surrender).chain().run_if(in_state(Screen::Playing));
    app.init_resource::<Controls>().add_systems(Update, systems.after(Frame::Input).before(Frame::Step));
}

/// `field_rad` is the height of the view, so that a zoomed one turns more slowly.
pub fn turned_by_mouse(aim: Aim, counts: Vec2, field_rad: f32, settings: &Settings) -> Aim {
    let counts = counts * Vec2::new(-1.0, if settings.inverts_mouse { 1.0 } else { -1.0 });
    let aim = aim.turned((counts * settings.sensitivity * field_rad).as_dvec2() / COUNTS_A_VIEW);
    Aim { pitch_rad: aim.pitch_rad.clamp(-STEEPEST_RAD, STEEPEST_RAD), ..aim }
}

fn read_movement(
    (keys, mouse, lens, live, time): (Keys, Res<AccumulatedMouseMotion>, Res<Lens>, Res<Live>, Res<Time>),
    mut controls: ResMut<Controls>,
) {
    let Controls { aim, sighted, held, tapped_jump, .. } = &mut *controls;
    *aim = turned_by_mouse(*aim, mouse.delta, lens.field_rad, &keys.settings);
    let can_sight =
        |body: &Body| body.hands.task().is_none() && body.kit.held().is_some_and(|arm| !arm.weapon.is_thrown);
    let is_sighting = keys.pressed(Action::Sights) && live.body().is_some_and(can_sight);
    *sighted = (*sighted + if is_sighting { 1.0 } else { -1.0 } * time.delta_secs() / SIGHTING_S).clamp(0.0, 1.0);
    held.movement = DVec2::from_angle(aim.yaw_rad).rotate(keys.way());
    held.lean = keys.axis(Action::LeanLeft, Action::LeanRight);
    held.gait = match (keys.pressed(Action::Sprint), keys.pressed(Action::Walk) || is_sighting) {
        (_, true) => Gait::Walk,
        (true, _) => Gait::Sprint,
        _ => Gait::Run,
    };
    for (action, posture) in [(Action::Kneel, Posture::Kneel), (Action::Prone, Posture::Prone)] {
        if keys.just_pressed(action) {
            held.posture = if held.posture == posture { Posture::Stand } else { posture };
        }
    }
    if keys.just_pressed(Action::Sprint) {
        held.posture = Posture::Stand;
    }
    held.jump = keys.pressed(Action::Jump);
    *tapped_jump |= keys.just_pressed(Action::Jump);
}

/// Turns scrolling into steps. A wheel gives one a notch; a trackpad scrolls a little in every frame, and goes on
/// coasting after the fingers have lifted, so it gives one a swipe.
#[derive(Default)]
struct ScrollSteps {
    notches: f32,
    idle_s: f32,
    is_spent: bool,
}

impl ScrollSteps {
    /// 1 for up, -1 for down, or 0.
    fn take(&mut self, scroll: &AccumulatedMouseScroll, frame_s: f32) -> i32 {
        const BETWEEN_SWIPES_S: f32 = 0.15;
        if scroll.delta.y == 0.0 {
            self.idle_s += frame_s;
            return 0;
        } else if self.idle_s > BETWEEN_SWIPES_S {
            *self = Self::default();
        }
        (self.notches, self.idle_s) = (self.notches + notches(scroll), 0.0);
        if self.notches.abs() < 1.0 || self.is_spent {
            return 0;
        }
        self.is_spent = scroll.unit == MouseScrollUnit::Pixel;
        std::mem::take(&mut self.notches).signum() as i32
    }
}

/// How far the wheel has turned in this frame, or a trackpad's equivalent.
pub fn notches(scroll: &AccumulatedMouseScroll) -> f32 {
    const PIXELS_A_NOTCH: f32 = 40.0;
    match scroll.unit {
        MouseScrollUnit::Line => scroll.delta.y,
        MouseScrollUnit::Pixel => scroll.delta.y / PIXELS_A_NOTCH,
    }
}

fn read_hands(
    (keys, wheel, live, time): (Keys, Res<AccumulatedMouseScroll>, Res<Live>, Res<Time<Real>>),
    mut controls: ResMut<Controls>,
    mut scrolled: Local<ScrollSteps>,
) {
    let step = scrolled.take(&wheel, time.delta_secs());
    controls.held.trigger = Trigger::Off;
    let was_armed = controls.is_trigger_armed;
    controls.is_trigger_armed |= !keys.pressed(Action::Fire);
    let Some(kit) = live.body().map(|body| &body.kit).filter(|_| was_armed) else { return };
    for (action, trigger) in [(Action::AltFire, Trigger::Alt), (Action::Fire, Trigger::Normal)] {
        if keys.pressed(action) {
            controls.held.trigger = trigger;
        }
        if keys.just_pressed(action) {
            controls.tapped_trigger = trigger;
        }
    }
    let acts = [
        (Action::Reload, if kit.held().is_some_and(|arm| arm.is_jammed) { Act::Unjam } else { Act::Reload }),
        (Action::Mode, Act::NextMode),
        (Action::Drop, Act::Drop),
        (Action::Throw, Act::Throw(1.0)),
        (Action::PickUp, Act::PickUp(None)),
        (Action::Bandage, Act::Bandage),
        (Action::Heal, Act::Heal),
    ];
    controls.acts.extend(acts.into_iter().filter(|&(action, _)| keys.just_pressed(action)).map(|(_, act)| act));
    controls
        .acts
        .extend((0..).zip(WEAPON_KEYS).filter(|&(_, key)| keys.is_tapped(key)).map(|(slot, _)| Act::Select(slot)));
    if step != 0 && !kit.arms.is_empty() {
        let next = kit.selected + if step < 0 { 1 } else { kit.arms.len() - 1 };
        controls.acts.push_back(Act::Select((next % kit.arms.len()) as u8));
    }
    for (action, phrase) in [(Action::Shout, "Over here!"), (Action::Demand, DEMAND)] {
        if keys.just_pressed(action) {
            controls.speeches.push_back(Speech { phrase: phrase.into(), to: None, medium: Medium::Voice(1.0) });
        }
    }
}

/// It can lose the match, so it takes a second press.
fn read_surrender(
    (keys, time): (Keys, Res<Time<Real>>),
    (mut controls, mut notices): (ResMut<Controls>, ResMut<Notices>),
    mut asked_s: Local<Option<f64>>,
) {
    const CONFIRM_S: f64 = 4.0;
    if !keys.just_pressed(Action::Surrender) {
        return;
    }
    if asked_s.replace(time.elapsed_secs_f64()).is_some_and(|asked_s| time.elapsed_secs_f64() < asked_s + CONFIRM_S) {
        controls.acts.push_back(Act::Surrender);
    } else {
        notices.tell(format!("Press {} again to surrender", keys.settings.key_name(Action::Surrender)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steps(unit: MouseScrollUnit, frames: impl IntoIterator<Item = f32>) -> Vec<i32> {
        let mut scrolled = ScrollSteps::default();
        let step = |y| scrolled.take(&AccumulatedMouseScroll { unit, delta: Vec2::new(0.0, y) }, 1.0 / 60.0);
        frames.into_iter().map(step).filter(|&step| step != 0).collect()
    }

    #[test]
    fn a_wheel_gives_a_step_a_notch_and_a_trackpad_one_a_swipe() {
        assert_eq!(steps(MouseScrollUnit::Line, [1.0, 1.0, 0.0, -1.0]), [1, 1, -1]);
        assert_eq!(steps(MouseScrollUnit::Pixel, [[6.0; 40], [0.0; 40], [-6.0; 40]].concat()), [1, -1]);
    }
}
