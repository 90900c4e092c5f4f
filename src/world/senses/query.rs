//! Senses that are worked out only when asked for: items and projectiles in view, and rays.

use std::sync::Arc;

use bevy::ecs::prelude::*;
use bevy::ecs::system::SystemParam;
use defilade_nav::collision::{Bounds, Mask, Space};
use defilade_nav::level::PropKind;
use defilade_nav::mesh::NavMesh;
use glam::DVec3;
use smallvec::SmallVec;

use super::Percepts;
use crate::combat::Weapon;
use crate::physics::Props;
use crate::planning::{Ground, Stage};
use crate::world::bullets::Bullets;
use crate::world::{Body, BodyId, Grenades, Item, Items, Movers, Proximity, Simulation, Smoke, Terrain};

/// Small things are made out no further than this.
const SMALL_THING_RANGE_M: f64 = 40.0;
/// A ray that passes this near an item finds it.
const ITEM_HALF_SIZE_M: f64 = 0.25;

/// Gives a system the senses without the state behind them.
#[derive(SystemParam)]
pub struct Sensors<'w> {
    terrain: Res<'w, Terrain>,
    props: Res<'w, Props>,
    smoke: Res<'w, Smoke>,
    items: Res<'w, Items>,
    grenades: Res<'w, Grenades>,
    bullets: Res<'w, Bullets>,
    movers: Res<'w, Movers>,
    proximity: Res<'w, Proximity>,
}

#[derive(Clone, Copy)]
pub struct WorldQuery<'a> {
    pub stage: &'a Stage,
    props: &'a Props,
    smoke: &'a Smoke,
    items: &'a Items,
    grenades: &'a Grenades,
    bullets: &'a Bullets,
    movers: &'a Movers,
    terrain: &'a Terrain,
    /// Ask only of those who are right beside the body, or in its view.
    pub proximity: &'a Proximity,
}

impl Sensors<'_> {
    pub fn world_query(&self) -> WorldQuery<'_> {
        let Self { terrain, props, smoke, items, grenades, bullets, movers, proximity } = self;
        WorldQuery { stage: &terrain.stage, props, smoke, items, grenades, bullets, movers, terrain, proximity }
    }
}

impl Simulation {
    pub(crate) fn world_query(&self) -> WorldQuery<'_> {
        let world = &self.world;
        WorldQuery {
            stage: self.stage(),
            props: world.resource(),
            smoke: world.resource(),
            items: world.resource(),
            grenades: world.resource(),
            bullets: world.resource(),
            movers: world.resource(),
            terrain: world.resource(),
            proximity: world.resource(),
        }
    }
}

/// What a ray met.
#[derive(Debug, Clone, Copy)]
pub enum RayHit<'a> {
    Level,
    Mover { kind: defilade_nav::level::MoverKind, shift: f64 },
    Prop { kind: PropKind, is_moving: bool },
    Item(&'a Item),
    Body { id: BodyId, is_moving: bool },
}

impl<'a> WorldQuery<'a> {
    pub fn space(&self) -> &'a Space {
        &self.terrain.space
    }

    /// Everybody knows the obstacles, as they know the map.
    pub fn ground(&self) -> Option<&'a Ground> {
        self.terrain.ground.as_deref()
    }

    /// The areas as obstacles and props have left them.
    pub fn nav(&self) -> &'a NavMesh {
        self.ground().map_or(&self.stage.nav, |ground| &ground.nav)
    }

    /// The level as it is now, with its obstacles and resting props.
    pub fn cover(&self) -> &'a Space {
        &self.terrain.cover
    }

    /// Whether a weapon's shot would get through the glass, and all else on a line that can be seen through.
    pub fn has_line_of_fire(&self, weapon: &Weapon, from: DVec3, to: DVec3) -> bool {
        let (space, mut passed) = (self.space(), SmallVec::<[usize; 4]>::new());
        let mut penetration_m = if weapon.grenade.is_some() { 0.0 } else { weapon.penetration_m };
        while let Some(hit) = space.first_hit_except(from, to, Mask::BULLET, &passed) {
            // What also stops sight is not held against a shot: the target has only just gone behind it.
            if !space.brush(hit.brush).mask.meets(Mask::SIGHT) {
                let Some(hardness) = self.stage.level.hardness(hit.brush) else { return false };
                penetration_m -= hardness * (hit.exit - hit.enter) * from.distance(to);
                if penetration_m <= 0.0 {
                    return false;
                }
            }
            passed.push(hit.brush);
        }
        true
    }

    pub fn pedestrian_mesh(&self) -> Option<&'a Ground> {
        self.terrain.pedestrian_mesh.as_deref()
    }

    /// How far a door is towards closed, or a lift towards its top. Ask only of one that the body is at.
    pub fn shift(&self, mover: u32) -> f64 {
        self.movers.states[mover as usize].shift
    }

    /// Whether neither a prop nor smoke is in the way.
    pub fn is_unscreened(&self, eye: DVec3, point: DVec3) -> bool {
        self.props.first_hit(eye, point).is_none() && !self.smoke.blocks(eye, point, self.space())
    }

    pub fn sees(&self, body: &Body, point: DVec3, range_m: f64) -> bool {
        let eye = body.eye();
        body.is_alive()
            && !body.condition.is_stunned()
            && eye.distance(point) <= range_m
            && body.eyesight.off_centre(body.aim.direction(), point - eye).is_some()
            && self.space().is_clear(eye, point, Mask::SIGHT)
            && self.is_unscreened(eye, point)
    }

    /// The clouds whose top no wall hides from the body, whichever way it faces: smoke is hard to miss.
    pub fn smoke(self, body: &'a Body) -> impl Iterator<Item = crate::planning::visibility::Cloud> {
        self.smoke.as_it_is().filter(move |cloud| {
            [0.1, cloud.radius_m]
                .into_iter()
                .any(|up_m| self.space().is_clear(body.eye(), cloud.centre + DVec3::Z * up_m, Mask::SIGHT))
        })
    }

    /// Those in view, and those at the body's feet.
    pub fn items(self, body: &'a Body, is_sought: impl Fn(&Item) -> bool) -> impl Iterator<Item = &'a Item> {
        self.items.lying().iter().filter(move |item| is_sought(item)).filter(move |item| {
            self.sees(body, item.at + DVec3::Z * 0.1, SMALL_THING_RANGE_M)
                || (body.is_alive()
                    && item.at.distance(body.motion.feet) < 2.0
                    && self.items.within_reach(Some(item.id), body, self.space()).is_some())
        })
    }

    /// The weapon, position and velocity of each grenade in view.
    pub fn grenades(self, body: &'a Body) -> impl Iterator<Item = (&'a Arc<Weapon>, DVec3, DVec3)> {
        let grenades = self.grenades.0.iter().map(|it| (&it.weapon, it.loose.centre, it.loose.velocity_mps));
        grenades.filter(move |&(_, position, _)| self.sees(body, position, SMALL_THING_RANGE_M))
    }

    /// The same, with the bullets.
    pub fn projectiles(self, body: &'a Body) -> impl Iterator<Item = (&'a Arc<Weapon>, DVec3, DVec3)> {
        let bullets = self.bullets.0.iter().filter(move |it| self.sees(body, it.position, SMALL_THING_RANGE_M));
        self.grenades(body).chain(bullets.map(|it| (&it.weapon, it.position, it.velocity_mps)))
    }

    /// The fraction of `from + t × delta` at which it meets what would stop a body, or an item.
    ///
    /// It passes through bodies that are not in view, so that feeling about gives away no enemy.
    pub fn feel(self, percepts: &Percepts, from: DVec3, delta: DVec3) -> Option<(f64, RayHit<'a>)> {
        let level = self.space().first_hit(from, from + delta, Mask::BODY).map(|hit| {
            let mover = self.stage.level.brush_infos.get(hit.brush).and_then(|piece| piece.mover);
            (
                hit.enter,
                mover.map_or(RayHit::Level, |id| RayHit::Mover {
                    kind: self.stage.level.movers[id as usize].kind,
                    shift: self.shift(id),
                }),
            )
        });
        let prop = self.props.first_hit(from, from + delta).map(|(fraction, index)| {
            let prop = &self.props.0[index];
            (fraction, RayHit::Prop { kind: prop.kind, is_moving: prop.loose.velocity_mps.length() > 0.05 })
        });
        let items = self.items.lying().iter().filter_map(|item| {
            let (enter, _) = Bounds::around([item.at]).padded(DVec3::splat(ITEM_HALF_SIZE_M)).clip(from, delta)?;
            (enter > 0.0).then_some((enter, RayHit::Item(item)))
        });
        let bodies = percepts.contacts.iter().filter(|contact| contact.is_in_view && contact.health > 0.0).filter_map(
            |contact| {
                let (fraction, _) = contact.silhouette().struck_at(from, delta)?;
                Some((fraction, RayHit::Body { id: contact.id, is_moving: contact.velocity_mps != DVec3::ZERO }))
            },
        );
        items.chain(bodies).chain(prop).chain(level).min_by(|a, b| a.0.total_cmp(&b.0))
    }
}
