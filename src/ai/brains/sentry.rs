//! A brain that stands its ground and shoots at the enemies that it notices.

use bevy::ecs::prelude::*;
use defilade_nav::agent::stance::Posture;
use serde::Serialize;

use super::{Actuators, SimpleBrain};
use crate::ai::fire_control::{Aiming, TriggerDiscipline, targeting, upkeep};
use crate::ai::{FireControl, Journal, Mind, NavAgent, Skill};
use crate::world::Command;

#[derive(Component, Debug, Clone, Default, Serialize)]
#[require(NavAgent, FireControl)]
pub struct Sentry {
    posture: Posture,
}

impl Sentry {
    pub fn new(posture: Posture) -> Self {
        Self { posture }
    }
}

impl SimpleBrain for Sentry {
    fn think(&mut self, mind: Mind, Actuators { fire, .. }: Actuators, journal: &mut Journal) -> Command {
        if fire.choose(mind, journal).is_some() {
            fire.aiming = Aiming::Engage(TriggerDiscipline::Aimed, Skill::REGULAR);
        } else if let Some(aim) =
            targeting::alarm(mind).filter(|_| mind.body.eyesight != mind.body.eyesight.all_round())
        {
            fire.aiming = Aiming::Turn(aim);
        }
        Command { posture: self.posture, act: upkeep::next_act(mind, upkeep::is_lull(mind)), ..Command::default() }
    }
}
