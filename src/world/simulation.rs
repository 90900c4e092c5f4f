//! One world and one schedule, stepped a tick at a time.

use std::sync::Arc;

use bevy::ecs::prelude::*;
use bevy::ecs::schedule::{LogLevel, ScheduleBuildSettings, ScheduleLabel, SingleThreadedExecutor};
use bevy::ecs::system::ScheduleSystem;
use defilade_nav::collision::{Mask, SKIN_M, Upright};
use defilade_nav::random;
use glam::DVec3;
use rand::rngs::ChaCha8Rng;
use serde::Serialize;

use super::state::StateKind;
use super::{
    BodyId, Roster, body, bullets, command, events, grenades, handling, health, items, movement, movers, obstacles,
    panes, pedestrians, props, proximity, senses, smoke,
};
use crate::physics::{self, Props};
use crate::planning::{Ground, Stage};

#[derive(ScheduleLabel, Debug, Clone, PartialEq, Eq, Hash)]
struct Tick;

/// The stages of a tick, in order.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Phase {
    Sense,
    Think,
    Act,
    Move,
    Shoot,
    Judge,
}

/// The first part of [`Phase::Judge`]: wounds, deaths and sounds. Rules that look at them come after it.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Consequences;

#[derive(Resource, Clone)]
pub struct Terrain {
    /// The level and its areas. They never change, so brains may know them.
    pub stage: Arc<Stage>,
    /// Its brushes, with the doors and lifts where they are now, and the obstacles.
    pub space: defilade_nav::collision::Space,
    /// The same with the props that are at rest: all that a body can hide behind.
    pub cover: defilade_nav::collision::Space,
    /// The ground as obstacles and props have left it, kept only once somebody heeds it; and the same for civilians.
    pub ground: Option<Arc<Ground>>,
    pub pedestrian_mesh: Option<Arc<Ground>>,
}

impl Terrain {
    /// Whether no obstacle, door, lift or breakable is in the way of a body that stands at a point of the floor.
    pub fn has_room(&self, hull: Upright, feet: DVec3) -> bool {
        let mut holes = self.ground.iter().flat_map(|ground| ground.holes_since(0));
        holes.all(|hole| !hole.is_firm || !hole.holds(feet))
            && !self.space.overlaps_unfixed(hull, feet + DVec3::Z * 2.0 * SKIN_M)
            && !self.space.overlaps(hull, feet + DVec3::Z * 2.0 * SKIN_M, Mask::BREAKABLE)
    }
}

#[derive(Resource, Debug, Clone, Copy, Serialize)]
pub struct Clock {
    pub tick: u64,
    pub seed: u64,
    /// Draws the ticks on which each body looks and thinks. With none, they take turns in the order of their ids.
    pub turns_seed: Option<u64>,
}

impl Clock {
    /// Whether it is a body's turn for something that each does every so many ticks, on ticks of its own.
    pub fn is_due(&self, body: BodyId, every_ticks: u64) -> bool {
        let drawn = self.turns_seed.map(|seed| xxhash_rust::xxh3::xxh3_64_with_seed(&body.0.to_le_bytes(), seed) >> 32);
        (self.tick + drawn.unwrap_or(body.0.into())).is_multiple_of(every_ticks)
    }

    /// The random stream of one body for one purpose in this tick.
    pub fn stream(&self, purpose: &str, body: BodyId) -> ChaCha8Rng {
        random::stream(self.seed, purpose, [u64::from(body.0), self.tick])
    }
}

/// Adds systems and registers state.
pub type Plugin = fn(&mut Simulation);

/// A match in progress. The same stage, seed and commands give the same bits.
pub struct Simulation {
    pub(crate) world: World,
    pub(super) schedule: Schedule,
    pub(super) state: Vec<StateKind>,
    plugins: Vec<Plugin>,
}

impl Simulation {
    /// A world with the level's props and no bodies.
    pub(crate) fn new(stage: Arc<Stage>, seed: u64, plugins: &[Plugin]) -> Self {
        let mut physics = physics::Physics::default();
        let props = Props::of(&stage.level, &mut physics);
        let mut simulation = Self::bare(stage, plugins);
        simulation.world.insert_resource(props);
        simulation.world.insert_resource(physics);
        simulation.close_doors();
        simulation.reseed(seed);
        simulation
    }

    pub(crate) fn bare(stage: Arc<Stage>, plugins: &[Plugin]) -> Self {
        let mut schedule = Schedule::new(Tick);
        schedule.set_executor(SingleThreadedExecutor::new());
        schedule
            .set_build_settings(ScheduleBuildSettings { ambiguity_detection: LogLevel::Error, ..Default::default() });
        schedule
            .configure_sets((Phase::Sense, Phase::Think, Phase::Act, Phase::Move, Phase::Shoot, Phase::Judge).chain());
        let mut simulation = Self { world: World::new(), schedule, state: Vec::new(), plugins: plugins.to_vec() };
        simulation.world.insert_resource(Terrain {
            space: stage.level.space.clone(),
            cover: stage.level.space.clone(),
            stage,
            ground: None,
            pedestrian_mesh: None,
        });
        simulation.world.init_resource::<Roster>();
        simulation.add_state_resource(Clock { tick: 0, seed: 0, turns_seed: None });
        let own: [Plugin; 17] = [
            events::plugin,
            body::plugin,
            senses::plugin,
            command::plugin,
            movement::plugin,
            bullets::plugin,
            handling::plugin,
            movers::plugin,
            props::plugin,
            grenades::plugin,
            smoke::plugin,
            items::plugin,
            health::plugin,
            obstacles::plugin,
            proximity::plugin,
            pedestrians::plugin,
            panes::plugin,
        ];
        own.iter().chain(plugins).for_each(|plugin| plugin(&mut simulation));
        simulation
    }

    pub(crate) fn add_systems<M>(&mut self, phase: Phase, systems: impl IntoScheduleConfigs<ScheduleSystem, M>) {
        self.schedule.add_systems(systems.in_set(phase));
    }

    /// Changes the luck from here on, so that forks can sample futures instead of all seeing the same one.
    pub fn reseed(&mut self, seed: u64) {
        self.world.resource_mut::<Clock>().seed = seed;
    }

    /// Advances by one tick, a sixtieth of a second.
    pub fn step(&mut self) {
        self.world.resource_mut::<events::Events>().0.clear();
        self.schedule.run(&mut self.world);
        self.world.resource_mut::<Clock>().tick += 1;
    }

    /// How many ticks have passed.
    pub fn tick(&self) -> u64 {
        self.world.resource::<Clock>().tick
    }

    /// The level on which it runs.
    pub fn stage(&self) -> &Arc<Stage> {
        &self.world.resource::<Terrain>().stage
    }

    /// An independent copy that goes on exactly as this one would.
    pub fn fork(&self) -> Self {
        let mut fork = Self::bare(self.stage().clone(), &self.plugins);
        fork.restore(&self.snapshot());
        fork
    }
}
