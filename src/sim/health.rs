//! Harm from the level, death and respawning.

use bevy::ecs::prelude::*;
use glam::DVec3;
use serde::Serialize;

use super::events::Events;
use super::{Body, BodyId, Clock, Event, Phase, Recruit, Roster, Simulation, Terrain};
use crate::Stage;
use crate::geometry::Mask;
use crate::map::Substance;
use crate::soldier::body::BOX;
use crate::soldier::{TICK_S, ticks};

#[derive(Component, Debug, Clone, Serialize)]
pub struct Respawn {
    recruit: Recruit,
    died_tick: Option<u64>,
}

impl Respawn {
    pub fn new(recruit: Recruit) -> Self {
        Self { recruit, died_tick: None }
    }
}

pub fn plugin(simulation: &mut Simulation) {
    simulation.add_state_component::<Respawn>();
    simulation.add_systems(Phase::Judge, (suffer_the_level, die_and_respawn).chain());
}

/// Whether something has fallen below everything.
pub fn is_out_of_level(stage: &Stage, point: DVec3) -> bool {
    point.z < stage.level.space.bounds().min.z - 10.0
}

fn suffer_the_level(terrain: Res<Terrain>, mut bodies: Query<&mut Body>) {
    let level = &terrain.0.level;
    for mut body in bodies.iter_mut().filter(|body| body.is_alive()) {
        let mut worst_per_s = if is_out_of_level(&terrain.0, body.motion.feet) { f64::INFINITY } else { 0.0 };
        level.space.visit_overlaps(BOX, body.motion.feet, Mask::HARM, |brush| {
            if let Substance::Harm { damage_per_s } = level.pieces[brush].substance {
                worst_per_s = damage_per_s.max(worst_per_s);
            }
        });
        body.health = (body.health - worst_per_s * TICK_S).max(0.0);
    }
}

fn die_and_respawn(
    clock: Res<Clock>,
    roster: Res<Roster>,
    mut events: ResMut<Events>,
    mut bodies: Query<(&BodyId, &mut Body, &mut Respawn)>,
) {
    let mut in_order = bodies.iter_many_mut(&roster.0);
    while let Some((&id, mut body, mut respawn)) = in_order.fetch_next() {
        match respawn.died_tick {
            None if !body.is_alive() => {
                respawn.died_tick = Some(clock.tick);
                events.0.push(Event::Died { body: id });
            }
            Some(died_tick)
                if respawn.recruit.respawn_s.is_some_and(|wait_s| clock.tick - died_tick >= ticks(wait_s)) =>
            {
                (*body, respawn.died_tick) = (respawn.recruit.body(), None);
            }
            _ => {}
        }
    }
}
