//! Steps the physics, lets bodies kick props aside, and adds or removes props between ticks.

use bevy::ecs::prelude::*;
use defilade_nav::level::{PropKind, limits};
use glam::DVec3;

use super::{Body, Movers, Phase, Roster, Simulation, Terrain, items, movement};
use crate::physics::{Physics, Prop, Props, to_rapier};

pub fn plugin(simulation: &mut Simulation) {
    simulation.add_state_resource(Physics::default());
    simulation.add_state_resource(Props::default());
    simulation.add_systems(Phase::Move, (shove, step, follow, items::follow).chain().after(movement::move_bodies));
}

fn step(terrain: Res<Terrain>, movers: Res<Movers>, mut physics: ResMut<Physics>) {
    let level = &terrain.stage.level;
    physics.place_movers(level, movers.states.iter().map(|state| state.shift));
    physics.step(level);
}

impl Simulation {
    /// Takes away the prop at an index, puts one there, or both. An index past the last adds one.
    ///
    /// One that would lie in another is put beside it. Tells whether there was room.
    pub(crate) fn replace_prop(&mut self, index: usize, new: Option<(PropKind, DVec3)>) -> bool {
        let (stage, others) = (self.stage().clone(), &self.world.resource::<Props>().0);
        let is_free = |foot: DVec3| {
            others
                .iter()
                .enumerate()
                .all(|(other, prop)| other == index || prop.foot().distance(foot) >= PropKind::APART_M)
        };
        let free_place =
            |point| stage.snap(point).filter(|place| is_free(place.feet)).or_else(|| stage.room_near(point, is_free));
        let new = new.map(|(kind, point)| Some((kind, free_place(point.is_finite().then_some(point)?)?.feet)));
        if new == Some(None) {
            return false;
        }
        self.world.resource_scope(|world, mut physics: Mut<Physics>| {
            let mut props = world.resource_mut::<Props>();
            if index < props.0.len() {
                physics.remove(&props.0.remove(index).loose);
            }
            if let Some((kind, foot)) = new.flatten().filter(|_| props.0.len() < limits::PROPS) {
                let index = index.min(props.0.len());
                props.0.insert(index, Prop::standing(kind, foot, 0.0, &stage.level, &mut physics));
            }
            props.follow(&physics);
        });
        self.world.resource_mut::<super::Obstacles>().forget_props();
        true
    }
}

/// A body is not held up by a prop; it kicks the prop out of its way.
pub fn shove(roster: Res<Roster>, props: Res<Props>, mut physics: ResMut<Physics>, bodies: Query<&Body>) {
    for body in bodies.iter_many(&roster.soldiers).filter(|body| body.motion.velocity_mps != DVec3::ZERO) {
        let reach = body.stance.hull().at(body.motion.feet);
        for Prop { loose, .. } in props.0.iter().filter(|prop| prop.bounds.touches(&reach)) {
            let away = (loose.centre - body.motion.feet).with_z(0.0).normalize_or_zero();
            let pushing_mps = 1.2 * body.motion.velocity_mps.dot(away);
            let lacking_mps = pushing_mps - loose.velocity_mps.dot(away);
            if pushing_mps > 0.1 && lacking_mps > 0.0 {
                physics.change(loose, |prop| prop.set_linvel(to_rapier(loose.velocity_mps + away * lacking_mps), true));
            }
        }
    }
}

fn follow(physics: Res<Physics>, mut props: ResMut<Props>) {
    if physics.has_moved {
        props.follow(&physics);
    }
}
