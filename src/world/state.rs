//! Hashing, snapshots and restoring, as one mechanism over all registered state.
//!
//! State holds no `Entity`, `Local` or change detection, and is visited in the order of body ids.

use std::any::Any;

use bevy::ecs::component::Mutable;
use bevy::ecs::prelude::*;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::{BodyId, Roster, Simulation};

type Saved = Box<dyn Any + Send + Sync>;

/// How to save, load and hash one type of state.
pub(super) struct StateKind {
    save: fn(&World) -> Saved,
    load: fn(&mut World, &Saved),
    write: fn(&World, &mut Vec<u8>),
    #[cfg(test)]
    is_finite: fn(&World) -> bool,
}

/// The whole state of a simulation at one tick.
pub struct Snapshot {
    terrain: super::Terrain,
    bodies: usize,
    parts: Vec<Saved>,
}

impl Snapshot {
    pub(crate) fn stage(&self) -> &std::sync::Arc<crate::planning::Stage> {
        &self.terrain.stage
    }
}

fn write(value: &impl Serialize, bytes: &mut Vec<u8>) {
    postcard::to_io(value, bytes).expect("state is plain data, and a vector takes any amount");
}

fn unpack<T: 'static>(saved: &Saved) -> &T {
    saved.downcast_ref().expect("a snapshot is restored into a simulation with the same plugins")
}

fn of_each_body<T: Component>(world: &World) -> impl Iterator<Item = Option<&T>> {
    world.resource::<Roster>().all.iter().map(|&entity| world.get::<T>(entity))
}

fn load_component<T: Component<Mutability = Mutable> + Clone>(world: &mut World, saved: &Saved) {
    for (index, saved) in unpack::<Vec<Option<T>>>(saved).iter().enumerate() {
        let entity = world.resource::<Roster>().all[index];
        let mut entity = world.entity_mut(entity);
        match (entity.get_mut::<T>(), saved) {
            (Some(mut current), Some(saved)) => T::clone_from(&mut current, saved),
            (None, Some(saved)) => drop(entity.insert(saved.clone())),
            (Some(_), None) => drop(entity.remove::<T>()),
            (None, None) => {}
        }
    }
}

impl Simulation {
    pub(crate) fn add_state_resource<T: Resource + Clone + Serialize>(&mut self, initial: T) {
        self.world.insert_resource(initial);
        self.state.push(StateKind {
            save: |world| Box::new(world.resource::<T>().clone()),
            load: |world, saved| world.insert_resource(unpack::<T>(saved).clone()),
            write: |world, bytes| write(world.resource::<T>(), bytes),
            #[cfg(test)]
            is_finite: |world| crate::testing::is_finite(world.resource::<T>()),
        });
    }

    pub(crate) fn add_state_component<T: Component<Mutability = Mutable> + Clone + Serialize>(&mut self) {
        self.state.push(StateKind {
            save: |world| Box::new(of_each_body::<T>(world).map(Option::<&T>::cloned).collect::<Vec<_>>()),
            load: load_component::<T>,
            write: |world, bytes| of_each_body::<T>(world).for_each(|component| write(&component, bytes)),
            #[cfg(test)]
            is_finite: |world| of_each_body::<T>(world).all(|component| crate::testing::is_finite(&component)),
        });
    }

    /// Saves everything that the rest of the match depends on.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            terrain: self.world.resource::<super::Terrain>().clone(),
            bodies: self.world.resource::<Roster>().all.len(),
            parts: self.state.iter().map(|kind| (kind.save)(&self.world)).collect(),
        }
    }

    /// Goes back, or forward, to a snapshot of this or any other match of a scenario.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        let mut roster = std::mem::take(&mut self.world.resource_mut::<Roster>().all);
        for entity in roster.drain(snapshot.bodies.min(roster.len())..) {
            self.world.despawn(entity);
        }
        while roster.len() < snapshot.bodies {
            roster.push(self.world.spawn(BodyId(roster.len() as u32)).id());
        }
        self.world.resource_mut::<Roster>().all = roster;
        self.world.insert_resource(snapshot.terrain.clone());
        self.world.resource_mut::<super::events::Events>().0.clear();
        for (kind, saved) in self.state.iter().zip(&snapshot.parts) {
            (kind.load)(&mut self.world, saved);
        }
        let all = self.world.resource::<Roster>().all.iter().copied();
        let soldiers = all.filter(|&entity| self.world.get::<super::Pedestrian>(entity).is_none()).collect();
        self.world.resource_mut::<Roster>().soldiers = soldiers;
    }

    /// Whether every number in the state is.
    #[cfg(test)]
    pub(crate) fn is_finite(&self) -> bool {
        self.state.iter().all(|kind| (kind.is_finite)(&self.world))
    }

    /// A hash of the bodies, brains and things in play. Equal matches have equal hashes.
    pub fn state_hash(&self) -> u64 {
        let mut bytes = Vec::new();
        self.state.iter().for_each(|kind| (kind.write)(&self.world, &mut bytes));
        xxh3_64(&bytes)
    }
}
