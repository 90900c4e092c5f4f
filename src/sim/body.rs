//! Bodies and their stable ids.

use std::sync::Arc;

use bevy::ecs::prelude::*;
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::health::Respawn;
use super::senses::Senses;
use super::{Clock, Command, Percepts, Simulation};
use crate::soldier::Weapon;
use crate::soldier::aim::Aim;
use crate::soldier::body::FULL_HEALTH;
use crate::soldier::locomotion::Motion;

/// Counts up from 0 in the order that bodies join, and is never reused.
#[derive(Component, Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct BodyId(pub u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Team(pub u8);

/// Each body's entity by id. Loops whose order matters go by this, since a query's order can shift.
#[derive(Resource, Default)]
pub struct Roster(pub Vec<Entity>);

#[derive(Component, Debug, Clone, PartialEq, Serialize)]
pub struct Body {
    pub team: Team,
    pub motion: Motion,
    /// Where the feet were when this tick began.
    pub last_feet: DVec3,
    pub aim: Aim,
    pub health: f64,
    pub weapon: Option<Arc<Weapon>>,
    /// The first tick at which the weapon can fire again.
    pub ready_tick: u64,
}

impl Body {
    pub fn is_alive(&self) -> bool {
        self.health > 0.0
    }
}

/// A body that is about to join.
#[derive(Debug, Clone, Serialize)]
pub struct Recruit {
    pub team: Team,
    pub feet: DVec3,
    pub yaw_rad: f64,
    pub weapon: Option<Arc<Weapon>>,
    /// How long it stays dead; `None` is for good.
    pub respawn_s: Option<f64>,
}

impl Recruit {
    pub(super) fn body(&self) -> Body {
        let motion = Motion::standing_at(self.feet);
        let aim = Aim { yaw_rad: self.yaw_rad, pitch_rad: 0.0 };
        Body {
            team: self.team,
            motion,
            last_feet: motion.feet,
            aim,
            health: FULL_HEALTH,
            weapon: self.weapon.clone(),
            ready_tick: 0,
        }
    }
}

pub fn plugin(simulation: &mut Simulation) {
    simulation.add_state_component::<Body>();
}

impl Simulation {
    /// `brain` is whatever components drive the body; with none, it is driven through [`Self::command`].
    pub(crate) fn enlist(&mut self, recruit: Recruit, brain: impl Bundle) -> BodyId {
        let id = BodyId(self.world.resource::<Roster>().0.len() as u32);
        let (body, senses) = (recruit.body(), Senses::new(self.world.resource::<Clock>(), id));
        let entity = self
            .world
            .spawn((id, Command::default(), Percepts::new(&body), body, senses, Respawn::new(recruit), brain))
            .id();
        self.world.resource_mut::<Roster>().0.push(entity);
        id
    }

    pub(crate) fn get<T: Component>(&self, id: BodyId) -> Option<&T> {
        self.world.get(*self.world.resource::<Roster>().0.get(id.0 as usize)?)
    }

    pub(crate) fn get_mut<T: Component<Mutability = bevy::ecs::component::Mutable>>(
        &mut self,
        id: BodyId,
    ) -> Option<Mut<'_, T>> {
        self.world.get_mut(*self.world.resource::<Roster>().0.get(id.0 as usize)?)
    }

    pub(crate) fn bodies(&self) -> impl Iterator<Item = (BodyId, &Body)> {
        (0..).map(BodyId).map_while(|id| Some((id, self.get(id)?)))
    }
}
