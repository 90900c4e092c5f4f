//! What happened in the last tick, for whoever watches. No system carries events over to the next.

use bevy::ecs::prelude::*;
use glam::DVec3;
use serde::Serialize;

use super::{BodyId, Simulation, Speech};
use crate::combat::silhouette::Zone;

/// What made a sound.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SoundKind {
    /// A footfall, or a landing.
    Step,
    /// A weapon fired.
    Shot,
    /// A bullet passing close by.
    Crack,
    /// A grenade bursting.
    Blast,
    /// A weapon being reloaded or cleared, or a grenade thrown.
    Handling,
    /// An exhausted body's breath.
    Gasp,
    /// Speech.
    Voice,
}

/// Something that happened in a tick. Events tell the whole truth, so they are for studies and not for agents.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "snake_case", tag = "event")]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields say what they are")]
pub enum Event {
    /// One round fired, or one grenade thrown.
    Shot {
        by: BodyId,
    },
    Jammed {
        by: BodyId,
    },
    /// A stretch that one bullet flew.
    Flight {
        from: DVec3,
        to: DVec3,
    },
    /// A bullet struck the level, and stopped or went through.
    Impact {
        at: DVec3,
        normal: DVec3,
        flight_s: f64,
    },
    /// A bullet or a blast wounded a body. The damage is what got past its armour.
    Hit {
        by: BodyId,
        target: BodyId,
        at: DVec3,
        zone: Zone,
        damage: f64,
    },
    Blast {
        by: BodyId,
        at: DVec3,
        radius_m: f64,
    },
    /// A window broke. `pane` is the number of its brush.
    Shattered {
        pane: u32,
    },
    /// The loudness is at 1 m.
    Noise {
        by: BodyId,
        kind: SoundKind,
        at: DVec3,
        loudness_db: f64,
    },
    Said {
        by: BodyId,
        speech: Speech,
    },
    Died {
        body: BodyId,
        by: Option<BodyId>,
    },
    Surrendered {
        body: BodyId,
    },
    Respawned {
        body: BodyId,
    },
    Teleported {
        body: BodyId,
    },
}

#[derive(Resource, Default)]
pub struct Events(pub Vec<Event>);

impl Events {
    pub fn noise(&mut self, by: BodyId, kind: SoundKind, at: DVec3, loudness_db: f64) {
        self.0.push(Event::Noise { by, kind, at, loudness_db });
    }
}

pub fn plugin(simulation: &mut Simulation) {
    simulation.world.init_resource::<Events>();
}

impl Simulation {
    /// What happened in the last tick.
    pub fn events(&self) -> &[Event] {
        &self.world.resource::<Events>().0
    }
}
