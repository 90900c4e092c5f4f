//! The one way in which players, bots and outside agents drive a body.

use bevy::ecs::prelude::*;
use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::{Body, BodyId, Phase, Simulation};
use crate::soldier::aim::Aim;

/// What a body is to do. It holds until the next one replaces it.
#[derive(Component, Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Command {
    /// The way to go along the map's axes, whatever the aim. A length of 1 is full speed.
    pub movement: DVec2,
    /// Where to look and point the weapon; `None` leaves it as it is.
    pub aim: Option<Aim>,
    /// Climb the ledge ahead, or else jump.
    pub jump: bool,
    /// Go along a brink instead of over it.
    pub mind_edges: bool,
    pub fire: bool,
}

pub fn plugin(simulation: &mut Simulation) {
    simulation.add_state_component::<Command>();
    simulation.add_systems(Phase::Act, obey);
}

/// Makes each command one that a body can carry out, and turns the body.
fn obey(mut bodies: Query<(&mut Body, &mut Command)>) {
    for (mut body, mut command) in &mut bodies {
        if !body.is_alive() {
            *command = Command::default();
        }
        command.movement = if command.movement.length_squared().is_finite() {
            command.movement.clamp_length_max(1.0)
        } else {
            DVec2::ZERO
        };
        command.aim = command.aim.filter(|aim| aim.yaw_rad.is_finite() && aim.pitch_rad.is_finite());
        if let Some(aim) = command.aim {
            body.aim = aim.turned(DVec2::ZERO);
        }
    }
}

impl Simulation {
    pub(crate) fn command(&mut self, id: BodyId, command: Command) {
        if let Some(mut current) = self.get_mut::<Command>(id) {
            *current = command;
        }
    }
}
