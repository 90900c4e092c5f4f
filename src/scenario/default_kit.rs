//! The kit of bodies that are added while a match runs.

use bevy::ecs::prelude::*;
use defilade_formats::Result;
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
    pub fn of(armoury: &Armoury) -> Result<Self> {
        Ok(Self { kit: Kit { bandages: 1, ..Kit::of([armoury.get("rifle", "")?]) } })
    }
}

pub fn plugin(simulation: &mut Simulation) {
    simulation.add_state_resource(DefaultKit::default());
}
