//! Bullets fly until their path crosses something that stops them.

use std::sync::Arc;

use bevy::ecs::prelude::*;
use defilade_nav::clock::{TICK_S, seconds, ticks};
use defilade_nav::collision::Mask;
use defilade_nav::level::Substance;
use glam::DVec3;
use serde::Serialize;
use smallvec::SmallVec;

use super::events::Events;
use super::{Body, BodyId, Clock, Event, Percepts, Phase, Proximity, Roster, Simulation, Team, Terrain};
use crate::combat::silhouette::{SPAN_M, Silhouette, Zone};
use crate::combat::{Weapon, ballistics};
use crate::physics::{Physics, Props};

const LONGEST_FLIGHT_S: f64 = 5.0;
/// A bullet that passes within this of the chest is a near miss.
const NEAR_MISS_M: f64 = 2.0;
/// A real bullet would barely rock a crate; players expect more.
const KNOCK_GAIN: f64 = 5.0;

#[derive(Debug, Clone, Serialize)]
pub struct Bullet {
    pub position: DVec3,
    pub velocity_mps: DVec3,
    pub weapon: Arc<Weapon>,
    shooter: (BodyId, Team),
    fired_tick: u64,
    /// How much more wood it can go through, and the brushes that it has.
    penetration_m: f64,
    pierced: SmallVec<[usize; 2]>,
}

#[derive(Resource, Debug, Clone, Default, Serialize)]
pub struct Bullets(pub Vec<Bullet>);

impl Bullets {
    pub fn add(
        &mut self,
        weapon: Arc<Weapon>,
        shooter: (BodyId, Team),
        position: DVec3,
        direction: DVec3,
        fired_tick: u64,
    ) {
        let (velocity_mps, penetration_m) = (direction * weapon.muzzle_speed_mps, weapon.penetration_m);
        self.0.push(Bullet {
            position,
            velocity_mps,
            weapon,
            shooter,
            fired_tick,
            penetration_m,
            pierced: SmallVec::new(),
        });
    }
}

enum Struck {
    Brush,
    Prop(usize),
    Body(BodyId, Zone),
}

pub fn plugin(simulation: &mut Simulation) {
    simulation.add_state_resource(Bullets::default());
    simulation.add_systems(Phase::Shoot, (super::firing::fire, fly, super::grenades::fly).chain());
}

impl Bullet {
    /// Goes into a brush if it can come out of it, at the cost of its energy.
    ///
    /// It stays where it entered and ignores that brush from then on, so whatever lies within the brush still stops it.
    fn pierce(&mut self, brush: usize, terrain: &Terrain) -> bool {
        let Some(hardness) = terrain.stage.level.hardness(brush) else { return false };
        let max_m = self.penetration_m / hardness;
        let way = self.velocity_mps.normalize_or_zero() * max_m;
        let spent = terrain.space.brush(brush).clip_line(self.position, way).map_or(0.0, |(_, exit)| exit);
        self.penetration_m *= 1.0 - spent;
        self.velocity_mps *= (1.0 - spent).sqrt();
        self.pierced.push(brush);
        self.penetration_m > 0.0
    }
}

/// The fraction of a line at which it comes nearest to a point, and how near.
fn closest(from: DVec3, delta: DVec3, point: DVec3) -> (f64, f64) {
    let fraction = (point - from).dot(delta) / delta.length_squared().max(1e-12);
    (fraction, (from + delta * fraction.clamp(0.0, 1.0)).distance(point))
}

fn fly(
    (clock, terrain, roster): (Res<Clock>, Res<Terrain>, Res<Roster>),
    (props, proximity): (Res<Props>, Res<Proximity>),
    (mut bullets, mut physics, mut events): (ResMut<Bullets>, ResMut<Physics>, ResMut<Events>),
    mut wear: ResMut<super::panes::Wear>,
    mut bodies: Query<(&BodyId, &mut Body, &mut Percepts)>,
) {
    let (level, space) = (&terrain.stage.level, &terrain.space);
    bullets.0.retain_mut(|bullet| {
        let (from, (shooter, team)) = (bullet.position, bullet.shooter);
        let (delta, velocity_mps) = ballistics::fly_one_tick(bullet.velocity_mps, bullet.weapon.drag_per_m);
        bullet.velocity_mps = velocity_mps;

        let is_near = |feet: DVec3| closest(from, delta, feet + DVec3::Z).1 < NEAR_MISS_M + SPAN_M;
        let soldiers =
            bodies.iter_many(&roster.soldiers).filter(|(_, body, _)| body.is_alive() && is_near(body.last_feet));
        let mut near: SmallVec<[_; 4]> = soldiers.map(|(&id, ..)| id).filter(|&id| id != shooter).collect();
        proximity.visit_near(from + delta / 2.0, delta.length() / 2.0 + NEAR_MISS_M + SPAN_M, |person| {
            near.extend((person.team == Team::CIVILIAN && is_near(person.feet)).then_some(person.id));
        });
        // Both move during the tick, so the path is taken relative to the body.
        let hits = near.iter().filter_map(|&id| {
            let (_, body, _) = bodies.get(roster.all[id.index()]).ok()?;
            let silhouette = Silhouette::new(&body.stance, body.last_feet, body.aim.yaw_rad);
            let (fraction, zone) = silhouette.struck_at(from, delta - (body.motion.feet - body.last_feet))?;
            Some((fraction, Struck::Body(id, zone)))
        });
        let prop = props.first_hit(from, from + delta).map(|(fraction, prop)| (fraction, Struck::Prop(prop)));
        let mut stop = hits.chain(prop).min_by(|a, b| a.0.total_cmp(&b.0));
        while let Some(hit) = space.first_hit_except(from, from + delta, Mask::BULLET, &bullet.pierced)
            && stop.as_ref().is_none_or(|(fraction, _)| hit.enter < *fraction)
        {
            bullet.position = from + delta * hit.enter;
            wear.damage(hit.brush, bullet.weapon.damage, level, &mut events);
            if !events.strike(hit.brush, level)
                && level.brush_infos.get(hit.brush).is_none_or(|piece| piece.substance != Substance::Sky)
            {
                let normal = space.brush(hit.brush).normal_at(bullet.position, delta);
                let at = bullet.position + (DVec3::Z * ballistics::arch_m(hit.enter)).reject_from_normalized(normal);
                events.0.push(Event::Impact {
                    at,
                    normal,
                    flight_s: seconds(clock.tick - bullet.fired_tick) + hit.enter * TICK_S,
                });
            }
            if !bullet.pierce(hit.brush, &terrain) {
                stop = Some((hit.enter, Struck::Brush));
            }
        }

        let reached = stop.as_ref().map_or(1.0, |(fraction, _)| *fraction);
        let at = from + delta * reached;
        bullet.position = at;
        events.0.push(Event::Flight { from, to: at });
        for id in near {
            let Ok((_, mut body, mut percepts)) = bodies.get_mut(roster.all[id.index()]) else { continue };
            if let Some((_, Struck::Body(target, zone))) = stop
                && target == id
            {
                let damage = bullet.weapon.damage * bullet.velocity_mps.length() / bullet.weapon.muzzle_speed_mps;
                let damage = body.condition.wound(zone, damage);
                body.wounded_by = Some(shooter);
                percepts.feel_wound(-delta, id, &clock);
                events.0.push(Event::Hit { by: shooter, target, at, zone, damage });
                continue;
            }
            // One that strikes the cover in front counts too.
            let (fraction, miss_m) = closest(from, at - from, body.silhouette().chest());
            if body.team != team && miss_m < NEAR_MISS_M && fraction > 0.0 && (fraction <= 1.0 || stop.is_some()) {
                body.condition.suppress(1.0 - miss_m / NEAR_MISS_M);
                percepts.hear_crack(from.lerp(at, fraction.min(1.0)), miss_m, &clock);
            }
        }
        if let Some((_, Struck::Prop(prop))) = stop {
            let momentum_ns = bullet.velocity_mps * bullet.weapon.bullet_mass_g / 1000.0;
            physics.push(&props.0[prop].loose, at, momentum_ns * KNOCK_GAIN);
        }
        stop.is_none() && clock.tick - bullet.fired_tick < ticks(LONGEST_FLIGHT_S)
    });
}
