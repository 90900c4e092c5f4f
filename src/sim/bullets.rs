//! Firing, and bullets that fly until their path crosses something.

use std::sync::Arc;

use bevy::ecs::prelude::*;
use glam::DVec3;
use serde::Serialize;

use super::events::Events;
use super::props::Props;
use super::{Body, BodyId, Clock, Command, Event, Phase, Roster, Simulation, Terrain};
use crate::geometry::Mask;
use crate::map::Substance;
use crate::random;
use crate::soldier::{GRAVITY_MPS2, TICK_S, Weapon, body, ticks};

const LONGEST_FLIGHT_S: f64 = 5.0;

#[derive(Debug, Clone, Serialize)]
struct Bullet {
    position: DVec3,
    velocity_mps: DVec3,
    shooter: BodyId,
    weapon: Arc<Weapon>,
    fired_tick: u64,
}

#[derive(Resource, Debug, Clone, Default, Serialize)]
pub struct Bullets(Vec<Bullet>);

enum Struck {
    Brush(usize),
    Prop(usize),
    Body(BodyId),
}

pub fn plugin(simulation: &mut Simulation) {
    simulation.add_state_resource(Bullets::default());
    simulation.add_systems(Phase::Shoot, (fire, fly).chain());
}

fn fire(
    clock: Res<Clock>,
    roster: Res<Roster>,
    mut bullets: ResMut<Bullets>,
    mut events: ResMut<Events>,
    mut bodies: Query<(&BodyId, &mut Body, &Command)>,
) {
    let mut in_order = bodies.iter_many_mut(&roster.0);
    while let Some((&id, mut body, command)) = in_order.fetch_next() {
        if command.fire
            && clock.tick >= body.ready_tick
            && let Some(weapon) = body.weapon.clone()
        {
            let direction = body.aim.off_by(random::scatter(&mut clock.stream("spread", id), weapon.spread_rad()));
            body.ready_tick = clock.tick + ticks(1.0 / weapon.aimed_shots_per_s);
            // The shot leaves as the tick begins, from where the shooter saw its target.
            let (position, velocity_mps) = (body::eye(body.last_feet), direction * weapon.muzzle_speed_mps);
            bullets.0.push(Bullet { position, velocity_mps, shooter: id, weapon, fired_tick: clock.tick });
            events.0.push(Event::Shot { by: id });
        }
    }
}

pub fn fly(
    (clock, terrain, roster): (Res<Clock>, Res<Terrain>, Res<Roster>),
    (mut bullets, mut props, mut events): (ResMut<Bullets>, ResMut<Props>, ResMut<Events>),
    mut bodies: Query<(&BodyId, &mut Body)>,
) {
    let level = &terrain.0.level;
    bullets.0.retain_mut(|bullet| {
        let gained_mps = DVec3::NEG_Z * GRAVITY_MPS2 * TICK_S;
        let (from, delta) = (bullet.position, (bullet.velocity_mps + gained_mps / 2.0) * TICK_S);
        (bullet.position, bullet.velocity_mps) = (from + delta, bullet.velocity_mps + gained_mps);

        let brush =
            level.space.first_hit(from, from + delta, Mask::BULLET).map(|hit| (hit.enter, Struck::Brush(hit.brush)));
        let prop = props.first_hit(from, from + delta).map(|(fraction, prop)| (fraction, Struck::Prop(prop)));
        let targets = bodies.iter_many(&roster.0).filter(|(id, body)| **id != bullet.shooter && body.is_alive());
        // Both move during the tick, so the path is taken relative to the body.
        let hits = targets.filter_map(|(&id, body)| {
            Some((
                body::struck_at(body.last_feet, from, delta - (body.motion.feet - body.last_feet))?,
                Struck::Body(id),
            ))
        });
        let Some((fraction, struck)) = hits.chain(brush).chain(prop).min_by(|a, b| a.0.total_cmp(&b.0)) else {
            events.0.push(Event::Flight { from, to: from + delta });
            return clock.tick - bullet.fired_tick < ticks(LONGEST_FLIGHT_S);
        };

        let at = from + delta * fraction;
        events.0.push(Event::Flight { from, to: at });
        match struck {
            Struck::Brush(brush) if level.pieces[brush].substance == Substance::Sky => {}
            Struck::Brush(brush) => {
                events.0.push(Event::Impact { at, normal: level.space.brushes()[brush].normal_at(at) })
            }
            Struck::Prop(prop) => props.strike(prop, at, bullet.velocity_mps * bullet.weapon.bullet_mass_g / 1000.0),
            Struck::Body(target) => {
                if let Ok((_, mut body)) = bodies.get_mut(roster.0[target.0 as usize]) {
                    body.health = (body.health - bullet.weapon.damage).max(0.0);
                }
                events.0.push(Event::Hit { by: bullet.shooter, target, at });
            }
        }
        false
    });
}
