//! Moves each body as its command says.

use bevy::ecs::prelude::*;

use super::{Body, Command, Phase, Simulation, Terrain};
use crate::soldier::body::RUN_MPS;
use crate::soldier::locomotion::Stride;

pub fn plugin(simulation: &mut Simulation) {
    simulation.add_systems(Phase::Move, move_bodies);
}

pub fn move_bodies(terrain: Res<Terrain>, mut bodies: Query<(&mut Body, &Command)>) {
    for (mut body, command) in &mut bodies {
        body.last_feet = body.motion.feet;
        if !super::health::is_out_of_level(&terrain.0, body.motion.feet) {
            body.motion.advance(
                Stride { wish_mps: command.movement * RUN_MPS, jump: command.jump, minds_edges: command.mind_edges },
                &terrain.0.level.space,
            );
        }
    }
}
