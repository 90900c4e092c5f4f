//! The one way in which players, bots and outside agents drive a body.

use std::sync::Arc;

use bevy::ecs::prelude::*;
use defilade_nav::agent::stance::{Gait, Posture};
use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::events::Events;
use super::{Body, BodyId, Event, ItemId, Phase, Roster, Simulation};
use crate::combat::aim::Aim;

/// What a body is to do. It holds until the next one replaces it, but `act` and `say` happen once.
#[derive(Component, Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Command {
    /// The way to go along the map's axes, whatever the aim. A length of 1 is the gait's full speed.
    pub movement: DVec2,
    /// How fast full speed is.
    pub gait: Gait,
    /// Where to look and point the weapon; `None` leaves it as it is.
    pub aim: Option<Aim>,
    /// Taken as soon as there is room for it.
    pub posture: Posture,
    /// From -1 to 1; positive is to the left.
    pub lean: f64,
    /// Climb the ledge ahead, or else jump.
    pub jump: bool,
    /// Go along a brink instead of over it.
    pub mind_edges: bool,
    /// Whether the trigger is held.
    pub trigger: Trigger,
    /// Something to do with the hands. It is dropped if they are busy.
    pub act: Option<Act>,
    /// Something to say.
    pub say: Option<Speech>,
}

/// The state of the trigger.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Trigger {
    /// Released.
    #[default]
    Off,
    /// Fires in the selected mode, or throws a grenade at full strength.
    Normal,
    /// Fires in the weapon's next mode, or lobs a grenade gently.
    Alt,
}

/// Something done with the hands.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Act {
    /// Tops up the weapon in hand.
    Reload,
    /// Clears a jam.
    Unjam,
    /// Draws the weapon with this index, breaking off whatever the hands were doing.
    Select(u8),
    /// Turns to the weapon's next fire mode.
    NextMode,
    /// Throws what is in hand with a strength from 0 to 1: a grenade live, any other weapon as an item.
    Throw(f64),
    /// Tosses the weapon in hand to the ground.
    Drop,
    /// Picks up this item, or else the nearest that is of use, within 1.9 m.
    PickUp(Option<ItemId>),
    /// Uses a bandage to stop bleeding.
    Bandage,
    /// Uses a medkit to stop bleeding and restore health.
    Heal,
    /// Drops everything and leaves the fight.
    Surrender,
    /// Puts down the objective item with this index among those carried.
    PutDown(u32),
}

/// How words travel.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Medium {
    /// To whoever can hear it, enemies too. The volume runs from 0, a whisper, to 1, a shout.
    Voice(f64),
    /// To the speaker's team, at any distance.
    Radio,
}

/// Something said.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Speech {
    /// Cut to 256 characters.
    pub phrase: Arc<str>,
    /// Whom it is meant for. A voice may still be overheard.
    pub to: Option<BodyId>,
    /// Voice or radio.
    pub medium: Medium,
}

impl Speech {
    pub(crate) const LONGEST: usize = 256;
}

/// If a simulation has this, it holds each fighter's command of the last tick, as it was given. It is no part of the state.
#[derive(Resource, Default)]
pub struct CommandLog(pub Vec<(BodyId, Command)>);

pub fn plugin(simulation: &mut Simulation) {
    simulation.add_state_component::<Command>();
    simulation.add_systems(Phase::Act, obey_all);
}

/// Within a range, and 0 for what is not a number.
pub fn bounded(value: f64, least: f64, most: f64) -> f64 {
    if value.is_nan() { 0.0 } else { value.clamp(least, most) }
}

pub fn obey_all(
    roster: Res<Roster>,
    (mut events, log): (ResMut<Events>, Option<ResMut<CommandLog>>),
    mut bodies: Query<(&BodyId, &mut Body, &mut Command)>,
) {
    if let Some(mut log) = log {
        log.0 = bodies.iter_many(&roster.soldiers).map(|(&id, _, command)| (id, command.clone())).collect();
    }
    let mut in_order = bodies.iter_many_mut(&roster.soldiers);
    while let Some((&id, mut body, mut command)) = in_order.fetch_next() {
        obey(id, &mut body, &mut command, &mut events);
    }
}

/// Makes a command one that its body can carry out, turns the body, and speaks.
pub fn obey(id: BodyId, body: &mut Body, command: &mut Command, events: &mut Events) {
    if let Some(Speech { phrase, to, medium }) = command.say.take().filter(|_| body.is_alive()) {
        let phrase: String =
            phrase.chars().take(Speech::LONGEST).map(|c| if c.is_control() { ' ' } else { c }).collect();
        let medium = if let Medium::Voice(volume) = medium { Medium::Voice(bounded(volume, 0.0, 1.0)) } else { medium };
        events.0.push(Event::Said { by: id, speech: Speech { phrase: phrase.into(), to, medium } });
    }
    if !body.is_in_play() {
        let posture = if body.is_alive() { Posture::Kneel } else { Posture::Prone };
        *command = Command { posture, ..Command::default() };
    }
    let is_finite = command.movement.length_squared().is_finite();
    command.movement = if is_finite { command.movement.clamp_length_max(1.0) } else { DVec2::ZERO };
    command.lean = bounded(command.lean, -1.0, 1.0);
    command.aim = command.aim.filter(|aim| aim.yaw_rad.is_finite() && aim.pitch_rad.is_finite());
    if let Some(aim) = command.aim.filter(|aim| *aim != body.aim) {
        body.aim = aim.turned(DVec2::ZERO);
    }
}

impl Simulation {
    pub(crate) fn set_command(&mut self, id: BodyId, command: Command) {
        if let Some(mut current) = self.get_mut::<Command>(id) {
            *current = command;
        }
    }
}
