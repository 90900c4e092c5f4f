//! An action's eight numbers as a command, and a built-in brain's commands as those numbers.

use defilade_nav::agent::{Gait, Posture};
use glam::DVec2;

use crate::combat::Aim;
use crate::world::{Act, Body, Command, Task, Trigger, bounded};

/// How many numbers an action has.
pub const ACTION_SIZE: usize = 8;
/// The largest turn in one step, to the side and up. A turn goes by the square of its number, for fine aim.
const TURN_RAD: DVec2 = DVec2::new(0.8, 0.3);

/// Forwards, left, turn left, turn up, fire, crouch, jump and use, each from -1 to 1.
pub type Controls = [f32; ACTION_SIZE];

pub fn command(controls: &Controls, body: &Body, can_pick_up: bool) -> Command {
    let [forward, left, yaw, pitch, fire, crouch, jump, handle] = controls.map(|it| bounded(it.into(), -1.0, 1.0));
    let turn = DVec2::new(yaw, pitch);
    let is_jammed = body.kit.held().is_some_and(|arm| arm.is_jammed);
    let act = if can_pick_up {
        Act::PickUp(None)
    } else if is_jammed {
        Act::Unjam
    } else {
        Act::Reload
    };
    Command {
        movement: DVec2::from_angle(body.aim.yaw_rad).rotate(DVec2::new(forward, left)),
        gait: Gait::Run,
        aim: Some(body.aim.turned(turn * turn.abs() * TURN_RAD)),
        posture: if crouch > 0.5 { Posture::Kneel } else { Posture::Stand },
        jump: jump > 0.5,
        trigger: if fire > 0.5 { Trigger::Normal } else { Trigger::Off },
        act: (handle > 0.5).then_some(act),
        ..Command::default()
    }
}

/// What a body does over one step, tick by tick.
pub struct Conduct {
    aim: Aim,
    carried: usize,
    movement: DVec2,
    ticks: f64,
    /// Fire, crouch, jump and use.
    pressed: [bool; 4],
}

impl Conduct {
    pub fn from_now(body: &Body) -> Self {
        Self { aim: body.aim, carried: body.kit.trophies.len(), movement: DVec2::ZERO, ticks: 0.0, pressed: [false; 4] }
    }

    pub fn note(&mut self, body: &Body, command: &Command) {
        self.movement += command.movement * command.gait.speed_mps() / Gait::Run.speed_mps();
        self.ticks += 1.0;
        let handles =
            matches!(body.hands.task(), Some(Task::Reload | Task::Unjam)) || body.kit.trophies.len() > self.carried;
        let now = [command.trigger != Trigger::Off, command.posture != Posture::Stand, command.jump, handles];
        self.pressed.iter_mut().zip(now).for_each(|(pressed, now)| *pressed |= now);
    }

    /// The action that comes nearest to it.
    pub fn controls(&self, body: &Body) -> Controls {
        let way = DVec2::from_angle(-self.aim.yaw_rad).rotate(self.movement / self.ticks.max(1.0));
        let turn = (self.aim.turn_to(body.aim) / TURN_RAD).map(|share| share.abs().sqrt().copysign(share));
        let [fire, crouch, jump, handle] = self.pressed.map(f64::from);
        [way.x, way.y, turn.x, turn.y, fire, crouch, jump, handle].map(|it| it.clamp(-1.0, 1.0) as f32)
    }
}
