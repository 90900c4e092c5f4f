//! Simulations kept for reuse, since restoring one costs far less than making one.

use std::sync::{Arc, Mutex, PoisonError};

use crate::nav::{Place, Route};
use crate::sim::{Body, BodyId, Simulation, Snapshot};
use crate::soldier::condition::FULL_HEALTH;
use crate::soldier::ticks;
use crate::{Stage, ai};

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

/// Steps until a runner is within 0.5 m of its goal, is hit, or has taken twice its route's time plus 5 s.
pub fn run_to_end(simulation: &mut Simulation, runner: BodyId, route: &Route, goal: Place) -> Ending {
    for _ in 0..ticks(2.0 * route.nominal_time_s() + 5.0) {
        simulation.step();
        if simulation
            .events()
            .iter()
            .any(|event| matches!(event, crate::sim::Event::Hit { target, .. } if *target == runner))
        {
            return Ending::Hit;
        }
        match simulation.get::<Body>(runner) {
            Some(body) if body.condition.health < FULL_HEALTH => break,
            Some(body) if body.motion.feet.distance(goal.feet) <= 0.5 => {
                return Ending::Arrived { tick: simulation.tick() };
            }
            _ => {}
        }
    }
    Ending::Stuck
}
