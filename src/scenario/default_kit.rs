//! The kit of bodies that are added while a match runs.

use bevy::ecs::prelude::*;
use serde::Serialize;

use crate::combat::Armoury;
use crate::combat::kit::Kit;
use crate::world::Simulation;

#[derive(Resource, Debug, Clone, Default, Serialize)]
pub struct DefaultKit {
    #[serde(skip)]
    pub kit: Kit,
}

impl DefaultKit {
    pub fn of(armoury: &Armoury) -> Self {
        Self { kit: Kit { bandages: 1, ..Kit::of(armoury.get("rifle", "").ok()) } }
    }
}

pub fn plugin(simulation: &mut Simulation) {
    simulation.add_state_resource(DefaultKit::default());
}
