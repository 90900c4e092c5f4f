//! Grenades: Rapier bodies that bounce until they burst into a blast, a flash or smoke.

use std::sync::Arc;

use bevy::ecs::prelude::*;
use defilade_nav::clock::{TICK_S, seconds};
use defilade_nav::collision::{Mask, Space};
use defilade_nav::math::square;
use glam::DVec3;
use rapier3d::prelude::ColliderBuilder;
use serde::Serialize;

use super::handling::Surroundings;
use super::{Body, BodyId, Event, Percepts, Roster, Simulation, Smoke, SoundKind};
use crate::combat::silhouette::{SPAN_M, Zone};
use crate::combat::{Weapon, lob};
use crate::physics::{LEVEL_FRICTION, Loose, Props, to_rapier};

pub const RADIUS_M: f64 = 0.05;
const BLAST_DB: f64 = 135.0;
const SMOKE_DB: f64 = 70.0;
/// The push on a prop for each point of damage.
const PUSH_NS: f64 = 0.5;
/// A blast spreads from this far above where the grenade lies, so that a kerb is no cover.
const BURST_HEIGHT_M: f64 = 0.3;
const SMOKE_HEIGHT_M: f64 = 1.2;
/// The size at which a stun grenade's burst is drawn.
const FLASH_M: f64 = 2.0;

#[derive(Debug, Clone, Serialize)]
pub struct Grenade {
    pub loose: Loose,
    pub weapon: Arc<Weapon>,
    by: BodyId,
    launched_tick: u64,
}

#[derive(Resource, Debug, Clone, Default, Serialize)]
pub struct Grenades(pub Vec<Grenade>);

pub fn plugin(simulation: &mut Simulation) {
    simulation.add_state_resource(Grenades::default());
}

impl Surroundings<'_> {
    pub fn launch(&mut self, weapon: Arc<Weapon>, by: BodyId, from: DVec3, velocity_mps: DVec3) {
        // Rapier takes the mean of two colliders' coefficients, and that must be what throwers predict with.
        let collider = ColliderBuilder::ball(RADIUS_M as f32)
            .mass(0.4)
            .friction((2.0 * lob::FRICTION - f64::from(LEVEL_FRICTION)) as f32)
            .restitution(2.0 * lob::RESTITUTION as f32);
        let loose = self.physics.toss(&self.terrain.stage.level, from, velocity_mps, collider);
        self.grenades.0.push(Grenade { loose, weapon, by, launched_tick: self.clock.tick });
    }
}

/// Up to `height_m` above a point, short of any ceiling.
fn lifted(at: DVec3, height_m: f64, space: &Space) -> DVec3 {
    let free = space.first_hit(at, at + DVec3::Z * height_m, Mask::BULLET).map_or(1.0, |hit| 0.9 * hit.enter);
    at + DVec3::Z * height_m * free
}

pub fn fly(
    (roster, props, mut smoke): (Res<Roster>, Res<Props>, ResMut<Smoke>),
    mut world: Surroundings,
    mut bodies: Query<(&BodyId, &mut Body, &mut Percepts)>,
) {
    if world.grenades.0.is_empty() {
        return;
    }
    let (space, mut grenades) = (&mut world.terrain.space.clone(), std::mem::take(&mut world.grenades.0));
    grenades.retain_mut(|grenade| {
        let Some(kind) = grenade.weapon.grenade else { return false };
        let last = grenade.loose.centre;
        world.physics.follow(&mut grenade.loose);
        let (mut at, mut velocity_mps) = (grenade.loose.centre, grenade.loose.velocity_mps);
        // It goes through a window. The reach covers the look ahead for an impact below.
        let reach = at + velocity_mps * TICK_S + velocity_mps.normalize_or_zero() * 8.0 * RADIUS_M;
        if let Some(hit) = space.first_hit(last, reach, Mask::BULLET)
            && world.events.strike(hit.brush, &world.terrain.stage.level)
        {
            space.remove(hit.brush);
        }
        let space = &*space;
        // Rapier does not know the bodies, and at speed it can lose a ball through a thin wall.
        let struck = |from: DVec3, delta: DVec3| {
            let is_near =
                |body: &Body| body.is_alive() && body.motion.feet.distance(from) < delta.length() + 2.0 * SPAN_M;
            let others = bodies.iter_many(&roster.all).filter(|(id, body, _)| **id != grenade.by && is_near(body));
            let on_bodies = others
                .filter_map(|(_, body, _)| body.silhouette().struck_at(from, delta))
                .map(|(fraction, _)| fraction);
            let on_brush = space.first_hit(from, from + delta, Mask::BULLET).map(|hit| hit.enter);
            on_bodies.filter(|&fraction| fraction > 0.0).chain(on_brush).reduce(f64::min)
        };
        if struck(last, at - last).is_some() {
            (at, velocity_mps) = (last, velocity_mps * -0.05);
            world.physics.change(&grenade.loose, |body| {
                body.set_translation(to_rapier(at), true);
                body.set_linvel(to_rapier(velocity_mps), true);
            });
            world.physics.follow(&mut grenade.loose);
        }

        let age_s = seconds(world.clock.tick - grenade.launched_tick);
        let ahead = velocity_mps * TICK_S + velocity_mps.normalize_or_zero() * 8.0 * RADIUS_M;
        let impact = kind.arms_after_s.filter(|&arms_after_s| age_s >= arms_after_s).and_then(|_| {
            struck(at, ahead)
                .into_iter()
                .chain(props.first_hit(at, at + ahead).map(|(fraction, _)| fraction))
                .reduce(f64::min)
        });
        match impact {
            Some(fraction) => at = (at + ahead * fraction).move_towards(at, 2.0 * RADIUS_M),
            None if age_s < kind.fuse_s => return true,
            None => {}
        }
        world.physics.remove(&grenade.loose);
        if kind.smoke_radius_m > 0.0 {
            smoke.add(lifted(at, SMOKE_HEIGHT_M, space), kind.smoke_radius_m, kind.smoke_s);
        }
        world.events.noise(
            grenade.by,
            SoundKind::Blast,
            at,
            if kind.blast_radius_m.max(kind.stun_radius_m) > 0.0 { BLAST_DB } else { SMOKE_DB },
        );
        if kind.stun_radius_m > 0.0 {
            let at = lifted(at, BURST_HEIGHT_M, space);
            world.events.0.push(Event::Blast { by: grenade.by, at, radius_m: FLASH_M });
            for (_, mut body, _) in &mut bodies {
                let nearness = 1.0 - at.distance(body.eye()) / kind.stun_radius_m;
                let is_open = |point| space.is_clear(at, point, Mask::SIGHT);
                if nearness > 0.0 && (is_open(body.eye()) || is_open(body.silhouette().chest())) {
                    body.condition.flash(nearness);
                }
            }
        }
        if kind.blast_radius_m > 0.0 {
            let blast = Blast {
                grenade,
                at: lifted(at, BURST_HEIGHT_M, space),
                radius_m: kind.blast_radius_m,
                space,
                props: &props,
            };
            blast.strike(&mut world, &roster, &mut bodies);
        }
        false
    });
    world.grenades.0 = grenades;
}

struct Blast<'a> {
    grenade: &'a Grenade,
    at: DVec3,
    radius_m: f64,
    space: &'a Space,
    props: &'a Props,
}

impl Blast<'_> {
    fn damage_at(&self, point: DVec3) -> f64 {
        self.grenade.weapon.damage * square((1.0 - self.at.distance(point) / self.radius_m).max(0.0))
    }

    /// Each part of a body is hurt as far as it is in the open; a blast behind cover still shakes it.
    fn strike(
        &self,
        world: &mut Surroundings,
        roster: &Roster,
        bodies: &mut Query<(&BodyId, &mut Body, &mut Percepts)>,
    ) {
        let (at, by) = (self.at, self.grenade.by);
        world.events.0.push(Event::Blast { by, at, radius_m: self.radius_m });
        world.events.blow_out(at, self.radius_m, &world.terrain.stage.level, self.space);
        let mut in_order = bodies.iter_many_mut(&roster.all);
        while let Some((&target, mut body, mut percepts)) = in_order.fetch_next() {
            let silhouette = body.silhouette();
            let nearness = 1.0 - at.distance(silhouette.chest()) / (2.0 * self.radius_m);
            if nearness <= 0.0 || !body.is_alive() {
                continue;
            }
            body.condition.suppress(2.5 * nearness);
            let exposed = silhouette.marks(at).into_iter().filter(|&(point, _)| {
                self.space.is_clear(at, point, Mask::BULLET) && self.props.first_hit(at, point).is_none()
            });
            let damage = exposed.map(|(point, share)| share * self.damage_at(point)).sum::<f64>()
                * body.stance.blend([1.0, 0.8, 0.5], glam::FloatExt::lerp);
            if damage > 0.0 {
                let damage = body.condition.wound(Zone::Torso, damage);
                body.wounded_by = Some(by);
                percepts.feel_wound(at - silhouette.chest(), target, &world.clock);
                world.events.0.push(Event::Hit { by, target, at: silhouette.chest(), zone: Zone::Torso, damage });
            }
        }
        for prop in &self.props.0 {
            let centre = prop.loose.centre;
            if self.damage_at(centre) > 0.0 && self.space.is_clear(at, centre, Mask::BULLET) {
                let away = ((centre - at).normalize_or_zero() + DVec3::Z * 0.5).normalize_or_zero();
                world.physics.push(
                    &prop.loose,
                    centre.move_towards(at, 0.1),
                    away * self.damage_at(centre).min(300.0) * PUSH_NS,
                );
            }
        }
    }
}
