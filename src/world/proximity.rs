//! Puts the living into the proximity grid on every tick. The grid is derived data, and no part of a snapshot.

use bevy::ecs::prelude::*;
use bevy::prelude::{Deref, DerefMut};
use defilade_nav::crowd::{CrowdAgent, ProximityGrid};
use glam::{DVec2, DVec3};

use super::{Body, BodyId, Pedestrian, Phase, Roster, Simulation, Team};

#[derive(Debug, Clone, Copy)]
pub struct Person {
    pub feet: DVec3,
    pub velocity_mps: DVec2,
    pub id: BodyId,
    pub team: Team,
    pub has_surrendered: bool,
}

impl CrowdAgent for Person {
    fn id(&self) -> u32 {
        self.id.0
    }

    fn feet(&self) -> DVec3 {
        self.feet
    }

    fn velocity_mps(&self) -> DVec2 {
        self.velocity_mps
    }

    fn squeezes(&self) -> bool {
        self.team == Team::CIVILIAN
    }

    /// A prisoner never makes way, and so would block a doorway for good.
    fn is_solid(&self) -> bool {
        !self.has_surrendered
    }
}

#[derive(Resource, Default, Deref, DerefMut)]
pub struct Proximity(ProximityGrid<Person>);

impl Proximity {
    pub(super) fn note_move(&mut self, id: BodyId, feet: DVec3) {
        if let Some(person) = self.agent_mut(id.0) {
            person.feet = feet;
        }
    }
}

pub fn plugin(simulation: &mut Simulation) {
    simulation.world.init_resource::<Proximity>();
    simulation.add_systems(Phase::Sense, gather.after(super::obstacles::reshape).before(super::senses::look));
}

fn gather(
    roster: Res<Roster>,
    bodies: Query<(&BodyId, &Body)>,
    civilians: Query<(&BodyId, &Pedestrian)>,
    mut proximity: ResMut<Proximity>,
) {
    let soldiers = bodies.iter_many(&roster.soldiers).filter(|(_, body)| body.is_alive()).map(|(&id, body)| Person {
        feet: body.motion.feet,
        velocity_mps: body.motion.velocity_mps.truncate(),
        id,
        team: body.team,
        has_surrendered: body.has_surrendered,
    });
    let civilians = civilians.iter_many(&roster.all).filter_map(|(&id, civilian)| {
        Some(Person {
            feet: civilian.feet(),
            velocity_mps: civilian.velocity_mps?,
            id,
            team: Team::CIVILIAN,
            has_surrendered: false,
        })
    });
    proximity.rebuild(roster.all.len(), soldiers.chain(civilians));
}
