//! All that a brain may know in one tick, and the system parameter that hands it out.

use std::cell::RefCell;

use bevy::ecs::prelude::*;
use bevy::ecs::query::{QueryData, QueryFilter, QueryItem};
use bevy::ecs::system::SystemParam;

use super::{CrowdState, Journal};
use crate::world::{Body, BodyId, Clock, Contact, Percepts, Roster, Sensors, WorldQuery};

/// Fighters think one after another, and change the crowd's state as they go. Civilians only read it.
#[derive(Clone, Copy)]
pub struct Mind<'a, Crowd = &'a RefCell<CrowdState>> {
    pub id: BodyId,
    pub body: &'a Body,
    pub percepts: &'a Percepts,
    pub world_query: WorldQuery<'a>,
    pub clock: &'a Clock,
    pub(super) crowd_state: Crowd,
}

pub type CivilianMind<'a> = Mind<'a, &'a CrowdState>;

impl<'a> Mind<'a> {
    /// Those that are remembered as still in the fight, in view or not.
    pub(super) fn enemies(self) -> impl Iterator<Item = &'a Contact> {
        self.percepts.contacts.iter().filter(move |contact| contact.is_enemy_of(self.body.team))
    }

    pub(super) fn range_m(self, point: glam::DVec3) -> f64 {
        self.body.motion.feet.distance(point)
    }
}

#[derive(SystemParam)]
pub struct ThinkContext<'w> {
    pub clock: Res<'w, Clock>,
    pub roster: Res<'w, Roster>,
    pub sensors: Sensors<'w>,
}

#[derive(SystemParam)]
pub struct Minds<'w, 's> {
    context: ThinkContext<'w>,
    journal: ResMut<'w, Journal>,
    crowd_state: ResMut<'w, CrowdState>,
    bodies: Query<'w, 's, (&'static BodyId, &'static Body, &'static Percepts)>,
    piloted: Query<'w, 's, (), (With<super::Pilot>, With<crate::world::Pedestrian>)>,
}

impl Minds<'_, '_> {
    /// Visits each body that matches a query, by id, so that the order never depends on the ECS. Civilians are left out
    /// unless one takes orders from outside, since there may be thousands.
    pub fn visit<'s, D: QueryData, F: QueryFilter>(
        &mut self,
        query: &mut Query<'_, 's, D, F>,
        mut work: impl FnMut(Mind, QueryItem<'_, 's, D>, &mut Journal),
    ) {
        if query.is_empty() {
            return;
        }
        let ThinkContext { clock, roster, sensors } = &self.context;
        let world_query = sensors.world_query();
        let crowd_state = RefCell::new(std::mem::take(&mut *self.crowd_state));
        for &entity in if self.piloted.is_empty() { &roster.soldiers } else { &roster.all } {
            if let Ok(item) = query.get_mut(entity)
                && let Ok((&id, body, percepts)) = self.bodies.get(entity)
            {
                work(
                    Mind { id, body, percepts, world_query, clock, crowd_state: &crowd_state },
                    item,
                    &mut self.journal,
                );
            }
        }
        *self.crowd_state = crowd_state.into_inner();
    }
}
