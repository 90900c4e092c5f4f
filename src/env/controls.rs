//! The controls that a learner's actions are made of: as a command, and a built-in brain's commands as controls.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use defilade_nav::agent::{Gait, Posture, TURN_RAD_PER_S};
use defilade_nav::clock::seconds;
use glam::DVec2;

use super::actions::Actions;
use crate::ai::FireControl;
use crate::combat::kit::Kit;
use crate::combat::{Aim, FireMode};
use crate::world::{Act, Body, BodyId, Command, Items, Medium, Simulation, Speech, Task, Trigger};

/// Without human limits, the largest turn in one step, to the side and up.
const FREE_TURN_RAD: DVec2 = DVec2::new(0.8, 0.3);
/// With them, it turns up and down at this share of the speed that it turns to the side.
const PITCH_SHARE: f64 = 0.4;
/// A button is pressed above this, so that a policy that has learnt nothing mostly leaves it alone.
const PRESSED: f64 = 0.5;
const MIN_THROW: f64 = 0.1;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Control {
    Forward,
    Left,
    TurnLeft,
    TurnUp,
    Fire,
    Crouch,
    Jump,
    Use,
    AutoFire,
    Prone,
    Sprint,
    Lean,
    Bandage,
    Primary,
    Secondary,
    Grenade,
    Smoke,
    Throw,
    Radio,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ArmKind {
    Primary,
    Secondary,
    Grenade,
    Smoke,
}

impl ArmKind {
    pub const ALL: [Self; 4] = [Self::Primary, Self::Secondary, Self::Grenade, Self::Smoke];
    const CONTROLS: [Control; 4] = [Control::Primary, Control::Secondary, Control::Grenade, Control::Smoke];
}

/// The first and second weapon that is not thrown, and the first thrown one of each kind of which any are left.
pub fn slot_of(kind: ArmKind, kit: &Kit) -> Option<usize> {
    let is_of_kind = |&slot: &usize| {
        let arm = &kit.arms[slot];
        let is_smoke = arm.weapon.grenade.is_some_and(|grenade| grenade.smoke_radius_m > 0.0);
        match kind {
            ArmKind::Primary | ArmKind::Secondary => !arm.weapon.is_thrown,
            _ => {
                arm.weapon.is_thrown && is_smoke == (kind == ArmKind::Smoke) && (arm.loaded > 0 || kit.can_reload(arm))
            }
        }
    };
    (0..kit.arms.len()).filter(is_of_kind).nth(usize::from(kind == ArmKind::Secondary))
}

pub fn on_radio(phrase: impl Into<Arc<str>>) -> Speech {
    Speech { phrase: phrase.into(), to: None, medium: Medium::Radio }
}

/// What `use` would do.
fn upkeep(body: &Body, simulation: &Simulation) -> Option<Act> {
    let in_reach = simulation.world.resource::<Items>().within_reach(None, body, simulation.world_query().space());
    match body.kit.held() {
        _ if in_reach.is_some() => Some(Act::PickUp(None)),
        Some(arm) if arm.is_jammed => Some(Act::Unjam),
        arm => arm.filter(|arm| body.kit.can_reload(arm)).map(|_| Act::Reload),
    }
}

impl Control {
    #[rustfmt::skip]
    pub const ALL: [Self; 19] = [
        Self::Forward, Self::Left, Self::TurnLeft, Self::TurnUp, Self::Fire, Self::Crouch, Self::Jump, Self::Use,
        Self::AutoFire, Self::Prone, Self::Sprint, Self::Lean, Self::Bandage, Self::Primary, Self::Secondary,
        Self::Grenade, Self::Smoke, Self::Throw, Self::Radio,
    ];

    pub fn name(self) -> &'static str {
        #[rustfmt::skip]
        const NAMES: [&str; 19] = [
            "forward", "left", "turn_left", "turn_up", "fire", "crouch", "jump", "use", "auto_fire", "prone", "sprint",
            "lean", "bandage", "primary", "secondary", "grenade", "smoke", "throw", "radio",
        ];
        NAMES[self as usize]
    }

    /// The values that a discrete action chooses from. The first is 0.
    pub fn levels(self, phrases: usize) -> Vec<f64> {
        match self {
            Self::Forward | Self::Left | Self::Lean => vec![0.0, 1.0, -1.0],
            Self::TurnLeft => vec![0.0, 0.15, -0.15, 0.3, -0.3, 0.55, -0.55, 1.0, -1.0],
            Self::TurnUp => vec![0.0, 0.25, -0.25, 0.5, -0.5, 1.0, -1.0],
            Self::Throw => vec![0.0, 0.4, 0.7, 1.0],
            Self::Radio => [0.0].into_iter().chain((0..phrases).map(|index| phrase_value(index, phrases))).collect(),
            _ => vec![0.0, 1.0],
        }
    }

    /// What it would have the hands do now, if it is for the hands.
    fn act(self, value: f64, body: &Body, simulation: &Simulation) -> Option<Act> {
        let kit = &body.kit;
        match self {
            Self::Throw if value > MIN_THROW => kit.held().filter(|it| it.weapon.is_thrown).map(|_| Act::Throw(value)),
            _ if value <= PRESSED => None,
            Self::Use => upkeep(body, simulation),
            Self::Bandage if kit.medkits > 0 && body.condition.health < 100.0 => Some(Act::Heal),
            Self::Bandage => {
                let space = simulation.world_query().space();
                (kit.bandages > 0 && simulation.fighters().any(|(_, it)| body.can_tend(it, space)))
                    .then_some(Act::Bandage)
            }
            _ => {
                let kind = ArmKind::ALL[ArmKind::CONTROLS.iter().position(|&it| it == self)?];
                slot_of(kind, kit).filter(|&slot| slot != kit.selected).map(|slot| Act::Select(slot as u8))
            }
        }
    }

    /// Whether it could do anything now.
    pub fn is_available(self, body: &Body, simulation: &Simulation) -> bool {
        let is_free = body.hands.task().is_none();
        let ready =
            body.kit.held().filter(|arm| is_free && !arm.is_jammed && (arm.loaded > 0 || body.kit.can_reload(arm)));
        body.is_in_play()
            && match self {
                Self::Fire => ready.is_some(),
                Self::AutoFire => ready.is_some_and(|arm| [arm.mode, arm.next_mode()].contains(&FireMode::Auto)),
                Self::Use | Self::Bandage | Self::Throw => is_free && self.act(1.0, body, simulation).is_some(),
                Self::Primary | Self::Secondary | Self::Grenade | Self::Smoke => {
                    self.act(1.0, body, simulation).is_some()
                }
                _ => true,
            }
    }
}

/// The phrases share the values above [`PRESSED`].
fn phrase_value(index: usize, count: usize) -> f64 {
    PRESSED + (1.0 - PRESSED) * (index as f64 + 0.5) / count as f64
}

fn max_turn_rad(actions: &Actions) -> DVec2 {
    let human_rad = (TURN_RAD_PER_S * seconds(actions.frame_skip)).min(std::f64::consts::FRAC_PI_2);
    if actions.has_human_limits { DVec2::new(1.0, PITCH_SHARE) * human_rad } else { FREE_TURN_RAD }
}

/// A value from -1 to 1 for each control.
#[derive(Debug, Clone, Copy, Default)]
pub struct Controls([f64; Control::ALL.len()]);

impl Index<Control> for Controls {
    type Output = f64;

    fn index(&self, control: Control) -> &f64 {
        &self.0[control as usize]
    }
}

impl IndexMut<Control> for Controls {
    fn index_mut(&mut self, control: Control) -> &mut f64 {
        &mut self.0[control as usize]
    }
}

impl Controls {
    /// `resting` is its posture while it neither crouches nor lies down.
    pub fn command(&self, actions: &Actions, resting: Posture, body: &Body, simulation: &Simulation) -> Command {
        let is_pressed = |control| self[control] > PRESSED;
        // A turn goes by the square of its number, for fine aim.
        let turn = DVec2::new(self[Control::TurnLeft], self[Control::TurnUp]);
        let phrase =
            ((self[Control::Radio] - PRESSED) / (1.0 - PRESSED) * actions.phrases.len() as f64).ceil() as usize;
        let switches_mode = body.kit.held().is_some_and(|arm| arm.next_mode() == FireMode::Auto);
        Command {
            movement: DVec2::from_angle(body.aim.yaw_rad)
                .rotate(DVec2::new(self[Control::Forward], self[Control::Left])),
            gait: if is_pressed(Control::Sprint) { Gait::Sprint } else { Gait::Run },
            aim: Some(body.aim.turned(turn * turn.abs() * max_turn_rad(actions))),
            posture: match (is_pressed(Control::Prone), is_pressed(Control::Crouch)) {
                (true, _) => Posture::Prone,
                (_, true) => Posture::Kneel,
                _ => resting,
            },
            lean: self[Control::Lean],
            jump: is_pressed(Control::Jump),
            trigger: match (is_pressed(Control::AutoFire), is_pressed(Control::Fire)) {
                (true, _) if switches_mode => Trigger::Alt,
                (false, false) => Trigger::Off,
                _ => Trigger::Normal,
            },
            act: Control::ALL.into_iter().find_map(|control| control.act(self[control], body, simulation)),
            say: phrase.checked_sub(1).and_then(|index| actions.phrases.get(index)).cloned(),
            ..Command::default()
        }
    }
}

/// What a body does over one step, tick by tick.
pub struct Conduct {
    id: BodyId,
    before: Body,
    ticks: u64,
    /// The sum of its velocities, as shares of a run.
    movement: DVec2,
    /// Where it means to aim: at its first shot, or else at the end.
    aim: Aim,
    controls: Controls,
}

impl Conduct {
    pub fn from_now(id: BodyId, body: &Body) -> Self {
        Self { id, before: body.clone(), ticks: 0, movement: DVec2::ZERO, aim: body.aim, controls: Controls::default() }
    }

    fn note_hands(&mut self, body: &Body) {
        let (before, controls) = (&self.before, &mut self.controls);
        let begun = body.hands.task().filter(|_| body.hands.done_tick() != before.hands.done_tick());
        match begun {
            Some(Task::Reload | Task::Unjam) => controls[Control::Use] = 1.0,
            Some(Task::Bandage | Task::Heal) => controls[Control::Bandage] = 1.0,
            Some(Task::Throw(strength)) => controls[Control::Throw] = strength,
            _ => {}
        }
        if body.kit.trophies.len() > before.kit.trophies.len() {
            controls[Control::Use] = 1.0;
        }
        for (kind, control) in ArmKind::ALL.into_iter().zip(ArmKind::CONTROLS) {
            controls[control] = f64::from(
                body.kit.selected != before.kit.selected && slot_of(kind, &body.kit) == Some(body.kit.selected),
            );
        }
    }

    /// Call it after each tick.
    pub fn note(&mut self, actions: &Actions, simulation: &Simulation) -> Option<()> {
        let (body, command) = (simulation.get::<Body>(self.id)?, simulation.get::<Command>(self.id)?);
        self.ticks += 1;
        self.movement += command.movement * (command.gait.speed_mps() / Gait::Run.speed_mps()).min(1.0);
        self.note_hands(body);
        let controls = &mut self.controls;
        if controls[Control::Fire] + controls[Control::AutoFire] == 0.0 {
            self.aim = simulation.get::<FireControl>(self.id).and_then(FireControl::intent).unwrap_or(body.aim);
        }
        // Without human limits a shot leaves as its step begins, so a later one is left for the next step.
        if command.trigger != Trigger::Off && (actions.has_human_limits || self.ticks == 1) {
            let is_automatic = command.trigger == Trigger::Alt && actions.controls.contains(&Control::AutoFire);
            controls[if is_automatic { Control::AutoFire } else { Control::Fire }] = 1.0;
        }
        let is_prone = command.posture == Posture::Prone && actions.controls.contains(&Control::Prone);
        controls[Control::Prone] = is_prone.into();
        controls[Control::Crouch] = (command.posture != Posture::Stand && !is_prone).into();
        controls[Control::Sprint] = (command.gait == Gait::Sprint).into();
        controls[Control::Jump] = controls[Control::Jump].max(command.jump.into());
        controls[Control::Lean] = command.lean;
        for event in simulation.events() {
            if let crate::world::Event::Said { by, speech } = event
                && let Some(index) = actions.phrases.iter().position(|it| *by == self.id && it.phrase == speech.phrase)
            {
                controls[Control::Radio] = phrase_value(index, actions.phrases.len());
            }
        }
        Some(())
    }

    pub fn has_moved(&self) -> bool {
        self.movement != DVec2::ZERO
    }

    /// The controls that come nearest to it.
    pub fn controls(&self, actions: &Actions) -> Controls {
        let (mut controls, from) = (self.controls, self.before.aim);
        let way = DVec2::from_angle(-from.yaw_rad).rotate(self.movement / self.ticks.max(1) as f64);
        let turn = (from.turn_to(self.aim) / max_turn_rad(actions)).map(|share| share.abs().sqrt().copysign(share));
        [controls[Control::Forward], controls[Control::Left]] = way.into();
        [controls[Control::TurnLeft], controls[Control::TurnUp]] = turn.clamp(DVec2::NEG_ONE, DVec2::ONE).into();
        controls
    }
}
