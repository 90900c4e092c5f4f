//! Barricades, vehicles and locked doors come and go, props come to rest, and the ground is mended to match.

use std::sync::Arc;

use bevy::ecs::prelude::*;
use bevy::ecs::system::RunSystemOnce;
use defilade_nav::agent::AgentProfile;
use defilade_nav::agent::body::BOX;
use defilade_nav::agent::controller::{Footing, Motion};
use defilade_nav::collision::{Mask, SKIN_M};
use defilade_nav::mesh::{Hole, Obstacle};
use glam::DVec3;
use rapier3d::prelude::{ColliderBuilder, RigidBodyBuilder};
use serde::Serialize;

use super::{Body, Movers, Pedestrian, Phase, Simulation, Terrain};
use crate::physics::{Loose, Physics, Props, to_rapier};

/// A prop that has moved less than this still blocks the same ground.
const NUDGE_M: f64 = 0.02;
/// The owners of props' holes are numbered from here, past those of obstacles.
const FIRST_PROP: u64 = 1 << 32;

#[derive(Resource, Debug, Clone, Default, Serialize)]
pub struct Obstacles {
    /// Each with its number, and what props meet of it.
    standing: Vec<(u32, Obstacle, Option<Loose>)>,
    /// To carry out as the next tick begins.
    orders: Vec<(u32, Option<Obstacle>)>,
    /// For each prop, where it lay when its hole was cut.
    cut_at: Vec<Option<DVec3>>,
    /// Somebody has added or removed a prop, so that they no longer lie as the level has them.
    have_props_changed: bool,
}

impl Obstacles {
    pub const MAX_COUNT: usize = 1000;

    /// Puts an obstacle, or none, in place of any with that number.
    pub fn order(&mut self, number: u32, obstacle: Option<Obstacle>) {
        self.orders.push((number, obstacle));
    }

    pub fn standing(&self) -> impl Iterator<Item = &Obstacle> {
        self.standing.iter().map(|(_, obstacle, _)| obstacle)
    }

    pub fn numbered(&self) -> impl Iterator<Item = (u32, Obstacle)> + '_ {
        self.standing.iter().map(|&(number, obstacle, _)| (number, obstacle))
    }

    /// Has every prop's hole cut anew.
    pub(super) fn forget_props(&mut self) {
        self.have_props_changed = true;
        self.cut_at.iter_mut().flatten().for_each(|at| *at = DVec3::MAX);
    }

    fn carry_out_orders(&mut self, terrain: &Terrain, physics: &mut Physics) -> Vec<(u64, Option<Hole>)> {
        let mut changes = Vec::new();
        for (number, obstacle) in std::mem::take(&mut self.orders) {
            let old = self.standing.extract_if(.., |(known, ..)| *known == number).next();
            old.and_then(|(.., loose)| loose).inspect(|loose| physics.remove(loose));
            let hole = obstacle
                .filter(|_| self.standing.len() < Self::MAX_COUNT)
                .and_then(|it| it.hole(&terrain.stage.level, terrain.stage.nav.agent()));
            if let Some(obstacle) = obstacle.filter(|_| hole.is_some()) {
                let hull = obstacle.corners().and_then(|corners| ColliderBuilder::convex_hull(&corners.map(to_rapier)));
                let loose = hull.map(|hull| physics.add(&terrain.stage.level, RigidBodyBuilder::fixed(), hull));
                self.standing.push((number, obstacle, loose));
            }
            changes.push((number.into(), hole));
        }
        changes
    }

    fn follow_props(&mut self, props: &Props, agent: &AgentProfile, changes: &mut Vec<(u64, Option<Hole>)>) {
        changes.extend((props.0.len()..self.cut_at.len()).map(|gone| (FIRST_PROP + gone as u64, None)));
        self.cut_at.resize(props.0.len(), None);
        for ((owner, prop), cut_at) in (FIRST_PROP..).zip(&props.0).zip(&mut self.cut_at) {
            let has_moved = cut_at.is_some_and(|at| at.distance(prop.loose.centre) > NUDGE_M);
            if has_moved || (cut_at.is_none() && !prop.is_moving) {
                *cut_at = (!prop.is_moving).then_some(prop.loose.centre);
                changes.push((owner, cut_at.and_then(|_| prop.hole(agent))));
            }
        }
    }
}

pub fn plugin(simulation: &mut Simulation) {
    simulation.add_state_resource(Obstacles::default());
    simulation.add_systems(Phase::Sense, reshape);
}

impl Simulation {
    /// From here on props block the ground too. Call it before any obstacle is placed.
    pub(crate) fn heed_ground(&mut self, has_civilians: bool) {
        let Terrain { stage, ground, pedestrian_mesh, .. } = &mut *self.world.resource_mut::<Terrain>();
        *ground = Some(Arc::new(stage.ground().clone()));
        *pedestrian_mesh = has_civilians.then(|| Arc::new(stage.pedestrian_mesh().clone()));
        self.reshape_now();
    }

    /// Readies the ground for civilians, whatever already stands on it.
    pub(crate) fn admit_civilians(&mut self) {
        let terrain = self.world.resource::<Terrain>();
        if terrain.pedestrian_mesh.is_some() {
            return;
        }
        let (stage, mut pedestrian_mesh) = (terrain.stage.clone(), terrain.stage.pedestrian_mesh().clone());
        let mut obstacles = self.world.resource_mut::<Obstacles>();
        pedestrian_mesh.change(
            obstacles
                .numbered()
                .map(|(number, obstacle)| (number.into(), obstacle.hole(&stage.level, stage.nav.agent()))),
        );
        obstacles.cut_at.clear();
        let mut terrain = self.world.resource_mut::<Terrain>();
        terrain.ground.get_or_insert_with(|| Arc::new(stage.ground().clone()));
        terrain.pedestrian_mesh = Some(Arc::new(pedestrian_mesh));
        self.reshape_now();
    }

    /// Carries out the orders for obstacles between two ticks.
    pub(crate) fn reshape_now(&mut self) {
        self.world.run_system_once(reshape).expect("every simulation has the resources");
    }
}

/// Whoever is where an obstacle has come steps aside, stooping if it must, and whoever stood on one that has gone falls.
fn make_room(terrain: &Terrain, bodies: &mut Query<(&mut Body, Option<&mut Pedestrian>)>) {
    for (mut body, pedestrian) in bodies {
        let feet = body.motion.feet;
        if let Some((mut pedestrian, pedestrian_mesh)) = pedestrian.zip(terrain.pedestrian_mesh.as_ref()) {
            pedestrian_mesh
                .nav
                .free_place(pedestrian.place)
                .inspect(|&place| pedestrian.move_to(place, 0.0, &mut body));
        } else if !terrain.has_room(body.stance.hull(), feet) {
            let place = terrain.stage.snap(feet).zip(terrain.ground.as_ref());
            let beside = place.and_then(|(place, ground)| ground.nav.free_place(place));
            // An obstacle may fill all of a small floor, or several may leave no room within reach.
            let free = beside
                .filter(|place| terrain.has_room(BOX, place.feet))
                .or_else(|| terrain.stage.room_near(feet, |feet| terrain.has_room(BOX, feet)));
            body.motion = free.map_or(body.motion, |free| Motion::standing_at(free.feet));
            body.stance = body.stance.fitted(body.motion.feet, &terrain.space);
        } else if body.motion.footing == Footing::Floor
            && !terrain.space.overlaps(body.stance.hull(), feet - DVec3::Z * 10.0 * SKIN_M, Mask::BODY)
        {
            body.motion.footing = Footing::Air;
        }
    }
}

pub(super) fn reshape(
    (mut terrain, mut obstacles, props): (ResMut<Terrain>, ResMut<Obstacles>, Res<Props>),
    (mut physics, mut movers): (ResMut<Physics>, ResMut<Movers>),
    mut bodies: Query<(&mut Body, Option<&mut Pedestrian>)>,
) {
    if terrain.ground.is_none() && obstacles.orders.is_empty() && !obstacles.have_props_changed {
        return;
    }
    let mut changes = obstacles.carry_out_orders(&terrain, &mut physics);
    let Terrain { stage, space, cover, ground, pedestrian_mesh } = &mut *terrain;
    let ground = ground.get_or_insert_with(|| Arc::new(stage.ground().clone()));
    if !changes.is_empty() {
        space.set_added(obstacles.standing().filter_map(Obstacle::brush).collect());
        movers.locked = obstacles.standing().filter_map(|obstacle| obstacle.door(&stage.level)).collect();
    }
    if std::mem::take(&mut obstacles.have_props_changed) || physics.has_moved || obstacles.cut_at.len() != props.0.len()
    {
        obstacles.follow_props(&props, stage.nav.agent(), &mut changes);
    }
    if !changes.is_empty() {
        [&mut *ground]
            .into_iter()
            .chain(pedestrian_mesh)
            .for_each(|it| Arc::make_mut(it).change(changes.iter().cloned()));
        cover.set_added(ground.holes_since(0).filter_map(Hole::brush).cloned().collect());
        make_room(&terrain, &mut bodies);
    }
}
