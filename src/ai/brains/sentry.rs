//! A brain that stands its ground and shoots at the enemies that it notices.

use bevy::ecs::prelude::*;
use defilade_nav::agent::stance::Posture;
use serde::Serialize;

use crate::ai::fire_control::gunner::Gunner;
use crate::ai::fire_control::upkeep;
use crate::ai::{BuiltInBrain, Journal, Mind};
use crate::world::Command;

#[derive(Component, Debug, Clone, Default, Serialize)]
pub struct Sentry {
    posture: Posture,
    gunner: Gunner,
}

impl Sentry {
    pub fn new(posture: Posture) -> Self {
        Self { posture, gunner: Gunner::default() }
    }
}

impl BuiltInBrain for Sentry {
    fn think(&mut self, mind: Mind, journal: &mut Journal) -> Command {
        let act = upkeep::next_act(mind, upkeep::is_lull(mind));
        let mut command = Command { posture: self.posture, act, ..Command::default() };
        if let Some(target) = self.gunner.choose(mind, journal) {
            self.gunner.engage(target, false, mind, &mut command);
        } else if let Some(aim) = Gunner::alarm(mind).filter(|_| mind.body.eyesight != mind.body.eyesight.all_round()) {
            self.gunner.turn_towards(aim, mind, &mut command);
        }
        command
    }

    fn rest(&mut self) {
        self.gunner = Gunner::default();
    }
}
