//! Simulations kept for reuse, since restoring one costs far less than making one.

use std::sync::{Arc, Mutex, PoisonError};

use defilade_nav::agent::body::DROP_M;
use defilade_nav::clock::ticks;
use defilade_nav::mesh::{Action, Place};
use defilade_nav::path::{ARRIVED_M, Route};

use crate::ai;
use crate::combat::condition::FULL_HEALTH;
use crate::planning::Stage;
use crate::world::{Body, BodyId, Event, Simulation, Snapshot};

pub struct Pool {
    /// Never empty: the first is kept to fork from.
    idle: Mutex<Vec<Simulation>>,
    empty: Snapshot,
}

impl Pool {
    pub fn new(stage: &Arc<Stage>) -> Self {
        let first = Simulation::new(stage.clone(), 0, &[ai::plugin]);
        Self { empty: first.snapshot(), idle: Mutex::new(vec![first]) }
    }

    /// Lends a simulation at tick 0, with no bodies.
    pub fn with<T>(&self, seed: u64, work: impl FnOnce(&mut Simulation) -> T) -> T {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let mut simulation = match &mut *idle() {
            idle if idle.len() > 1 => idle.swap_remove(1),
            idle => idle[0].fork(),
        };
        simulation.restore(&self.empty);
        simulation.reseed(seed);
        let result = work(&mut simulation);
        idle().push(simulation);
        result
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ending {
    Arrived {
        tick: u64,
    },
    Hit,
    /// Out of time, or harmed by the level.
    Stuck,
}

/// One run along a route. It is out of time after twice the route's time plus 5 s.
pub struct Race {
    runner: BodyId,
    goal: Place,
    last_tick: u64,
    /// Its route has a drop of last resort, which is meant to hurt.
    drops_far: bool,
}

impl Race {
    pub fn new(runner: BodyId, route: &Route) -> Self {
        let drops_far = route.legs().any(|leg| leg.action == Action::Fall && leg.from.z - leg.to.z > DROP_M);
        Self { runner, goal: route.end(), drops_far, last_tick: ticks(2.0 * route.nominal_time_s() + 5.0) }
    }

    /// How the last tick ended it, if it did.
    pub fn ending(&self, simulation: &Simulation) -> Option<Ending> {
        let Self { runner, goal, last_tick, drops_far } = *self;
        let (body, tick) = (simulation.get::<Body>(runner)?, simulation.tick());
        if simulation.events().iter().any(|event| matches!(event, Event::Hit { target, .. } if *target == runner)) {
            Some(Ending::Hit)
        } else if !body.is_alive() || (body.condition.health < FULL_HEALTH && !drops_far) {
            Some(Ending::Stuck)
        } else if body.motion.feet.distance(goal.feet) <= ARRIVED_M {
            Some(Ending::Arrived { tick })
        } else {
            (tick >= last_tick).then_some(Ending::Stuck)
        }
    }

    pub fn run(&self, simulation: &mut Simulation) -> Ending {
        loop {
            simulation.step();
            if let Some(ending) = self.ending(simulation) {
                return ending;
            }
        }
    }
}
