//! Members who start as captives, and are out of the fight until a friend frees them.

use bevy::ecs::prelude::*;
use defilade_nav::collision::Mask;

use crate::world::{Body, BodyId, Pedestrian, Roster, Simulation, SpawnRecord, Terrain};

/// A captive is free once a friend is this near, and no enemy is within this. Nobody counts through a wall or a floor.
const FRIEND_M: f64 = 3.0;
const GUARDED_M: f64 = 8.0;

pub fn take(simulation: &mut Simulation, id: BodyId) {
    simulation.get_mut::<Body>(id).into_iter().for_each(|mut body| body.has_surrendered = true);
    simulation.get_mut::<SpawnRecord>(id).into_iter().for_each(|mut spawn_record| spawn_record.is_captive = true);
}

pub fn free(
    roster: Res<Roster>,
    terrain: Res<Terrain>,
    mut bodies: Query<(&mut Body, &mut SpawnRecord), Without<Pedestrian>>,
) {
    for &entity in &roster.soldiers {
        let Some((captive, _)) = bodies.get(entity).ok().filter(|(_, spawn_record)| spawn_record.is_captive) else {
            continue;
        };
        let is_near = |is_friend: bool, within_m: f64| {
            let mut others = bodies.iter().map(|(body, _)| body).filter(|body| body.is_in_play());
            others.any(|it| {
                (it.team == captive.team) == is_friend
                    && it.motion.feet.distance(captive.motion.feet) < within_m
                    && terrain.space.is_clear(it.eye(), captive.eye(), Mask::SIGHT)
            })
        };
        if (!captive.is_alive() || is_near(true, FRIEND_M) && !is_near(false, GUARDED_M))
            && let Ok((mut body, mut spawn_record)) = bodies.get_mut(entity)
        {
            (body.has_surrendered, spawn_record.is_captive) = (false, false);
        }
    }
}
