//! What happened in the last tick, for whoever watches. No system carries events over to the next.

use bevy::ecs::prelude::*;
use glam::DVec3;

use super::{BodyId, Simulation};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Event {
    Shot {
        by: BodyId,
    },
    /// The stretch that one bullet flew.
    Flight {
        from: DVec3,
        to: DVec3,
    },
    Impact {
        at: DVec3,
        normal: DVec3,
    },
    Hit {
        by: BodyId,
        target: BodyId,
        at: DVec3,
    },
    Died {
        body: BodyId,
    },
}

#[derive(Resource, Default)]
pub struct Events(pub Vec<Event>);

pub fn plugin(simulation: &mut Simulation) {
    simulation.world.init_resource::<Events>();
}

impl Simulation {
    pub(crate) fn events(&self) -> &[Event] {
        &self.world.resource::<Events>().0
    }
}
