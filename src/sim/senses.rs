//! Seeing and noticing other bodies: all that a brain learns of them.

use bevy::ecs::prelude::*;
use glam::DVec3;
use rand::RngExt;
use serde::Serialize;

use super::props::Props;
use super::{Body, BodyId, Clock, Phase, Roster, Simulation, Team, Terrain};
use crate::soldier::aim::{FORGET_S, REACTION_S, REACTION_SPREAD};
use crate::soldier::{TICK_S, body};

/// Bodies look ten times a second, each on its own ticks.
const LOOK_EVERY_TICKS: u64 = 6;

/// Another body, as it was last seen.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Contact {
    pub id: BodyId,
    pub team: Team,
    pub feet: DVec3,
    pub velocity_mps: DVec3,
    /// The best point of it that was in view.
    pub visible_point: DVec3,
    pub is_alive: bool,
    pub seen_tick: u64,
    pub is_in_view: bool,
}

#[derive(Component, Debug, Clone, PartialEq, Serialize)]
pub struct Percepts {
    pub own: Body,
    /// Every body that has been noticed, in order of id.
    pub contacts: Vec<Contact>,
}

impl Percepts {
    pub(super) fn new(own: &Body) -> Self {
        Self { own: own.clone(), contacts: Vec::new() }
    }
}

#[derive(Component, Debug, Clone, Serialize)]
pub struct Senses {
    reaction_s: f64,
    /// For each body by id: rises while it is in view, and at 1 it is noticed.
    awareness: Vec<f64>,
}

impl Senses {
    pub fn new(clock: &Clock, id: BodyId) -> Self {
        let share = 1.0 + clock.stream("reaction", id).random_range(-REACTION_SPREAD..REACTION_SPREAD);
        Self { reaction_s: REACTION_S * share, awareness: Vec::new() }
    }
}

pub fn plugin(simulation: &mut Simulation) {
    simulation.add_state_component::<Senses>();
    simulation.add_state_component::<Percepts>();
    simulation.add_systems(Phase::Sense, look);
}

fn look(
    (clock, terrain, roster, props): (Res<Clock>, Res<Terrain>, Res<Roster>, Res<Props>),
    mut observers: Query<(&BodyId, &Body, &mut Senses, &mut Percepts)>,
    bodies: Query<(&BodyId, &Body)>,
) {
    const SINCE_LOOK_S: f64 = LOOK_EVERY_TICKS as f64 * TICK_S;
    for (&own_id, own, mut senses, mut percepts) in &mut observers {
        percepts.own.clone_from(own);
        if !(clock.tick + u64::from(own_id.0)).is_multiple_of(LOOK_EVERY_TICKS) {
            continue;
        }
        senses.awareness.resize(roster.0.len(), 0.0);
        percepts.contacts.iter_mut().for_each(|contact| contact.is_in_view = false);
        let (eye, gain) = (body::eye(own.motion.feet), SINCE_LOOK_S / senses.reaction_s);
        for (&id, other) in bodies.iter().filter(|(id, _)| **id != own_id) {
            let in_view = body::visible_point(other.motion.feet, |point| {
                own.is_alive() && terrain.0.has_line_of_sight(eye, point) && props.first_hit(eye, point).is_none()
            });
            let awareness = &mut senses.awareness[id.0 as usize];
            *awareness = (*awareness + if in_view.is_some() { gain } else { -SINCE_LOOK_S / FORGET_S }).clamp(0.0, 1.0);
            let Some(visible_point) = in_view.filter(|_| *awareness >= 1.0) else { continue };
            let contact = Contact {
                id,
                team: other.team,
                feet: other.motion.feet,
                velocity_mps: other.motion.velocity_mps,
                visible_point,
                is_alive: other.is_alive(),
                seen_tick: clock.tick,
                is_in_view: true,
            };
            match percepts.contacts.binary_search_by_key(&id, |known| known.id) {
                Ok(index) => percepts.contacts[index] = contact,
                Err(index) => percepts.contacts.insert(index, contact),
            }
        }
    }
}
