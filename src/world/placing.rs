//! Moving bodies about between two ticks, and taking them off the map.

use std::sync::Arc;

use defilade_nav::agent::body::{BOX, ELBOW_ROOM_M};
use defilade_nav::agent::controller::Motion;
use defilade_nav::mesh::Place;
use glam::DVec3;

use super::{Body, BodyId, Pedestrian, Percepts, Roster, Simulation, SpawnRecord, Terrain};

impl Simulation {
    /// The free place nearest to a point, for a newcomer or for the body that is being moved there.
    pub(crate) fn room_at(&self, point: DVec3, moved: Option<BodyId>, is_civilian: bool) -> Option<Place> {
        let terrain = self.world.resource::<Terrain>();
        let others = self.bodies().filter(|(id, body)| Some(*id) != moved && body.is_alive());
        let others: Vec<DVec3> = others.map(|(_, body)| body.motion.feet).collect();
        let is_free = |feet: DVec3| {
            terrain.has_room(BOX, feet) && others.iter().all(|other| other.distance(feet) > 1.5 * ELBOW_ROOM_M)
        };
        let place = terrain.stage.room_near(point.is_finite().then_some(point)?, is_free)?;
        if is_civilian { terrain.pedestrian_mesh.as_ref()?.nav.free_place(place) } else { Some(place) }
    }

    /// Nobody knows any longer where it is.
    fn lose_sight_of(&mut self, id: BodyId) {
        for entity in self.world.resource::<Roster>().soldiers.clone() {
            if let Some(mut percepts) = self.world.get_mut::<Percepts>(entity) {
                percepts.contacts.retain(|contact| contact.id != id);
            }
        }
    }

    /// It will also come back there. Gives the place that it has come to.
    pub(crate) fn relocate(&mut self, id: BodyId, point: DVec3, yaw_rad: f64) -> Option<Place> {
        let mut body = self.get::<Body>(id).filter(|body| body.is_alive() && yaw_rad.is_finite())?.clone();
        let place = self.room_at(point, Some(id), self.get::<Pedestrian>(id).is_some())?;
        let mut spawn_record = self.get_mut::<SpawnRecord>(id)?;
        let body_spec = Arc::make_mut(&mut spawn_record.body_spec);
        (body_spec.feet, body_spec.yaw_rad) = (place.feet, yaw_rad);
        let arrival = body_spec.clone().body(&self.stage().level.space);
        (body.motion, body.aim, body.stance) = (Motion::standing_at(place.feet), arrival.aim, arrival.stance);
        self.get_mut::<Pedestrian>(id).into_iter().for_each(|mut civilian| civilian.move_to(place, 0.0, &mut body));
        body.last_feet = body.motion.feet;
        *self.get_mut::<Body>(id)? = body;
        self.lose_sight_of(id);
        Some(place)
    }

    /// Lays out all that a body carries.
    pub(crate) fn empty_pockets(&mut self, id: BodyId) -> Option<()> {
        let (mut body, stage) = (self.get::<Body>(id)?.clone(), self.stage().clone());
        let clock = *self.world.resource::<super::Clock>();
        self.world.resource_mut::<super::Items>().spill(&mut body, &stage, &clock);
        *self.get_mut::<Body>(id)? = body;
        Some(())
    }

    /// It leaves no corpse, drops nothing and counts as nobody's kill.
    pub(crate) fn make_absent(&mut self, id: BodyId) {
        let tick = self.tick();
        if let Some(mut body) = self.get_mut::<Body>(id) {
            (body.is_absent, body.has_surrendered, body.condition.health) = (true, false, 0.0);
        }
        if let Some(mut spawn_record) = self.get_mut::<SpawnRecord>(id) {
            (spawn_record.out_tick, spawn_record.is_captive, spawn_record.due_tick) = (Some(tick), false, None);
        }
        self.get_mut::<Pedestrian>(id).into_iter().for_each(|mut civilian| civilian.velocity_mps = None);
        self.lose_sight_of(id);
    }
}
