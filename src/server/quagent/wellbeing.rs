//! A Quagent's age, wealth, wisdom and energy. They are the protocol's alone, and no part of the match.

use defilade_nav::clock::{TICK_S, seconds};

use super::config::Block;
use crate::control::quagent::Quagent;
use crate::world::{Body, Items, Simulation};

const UNITS_AN_ENERGY: f64 = 100.0;
const KRYPTONITE_M: f64 = 3.0;
const KRYPTONITE_PER_S: f64 = 10.0;

pub struct Wellbeing {
    block: Block,
    ticks: u64,
    drained: f64,
}

fn carried(name: &str, quagent: &Quagent, simulation: &Simulation) -> f64 {
    quagent.inventory(simulation).iter().filter(|it| it.eq_ignore_ascii_case(name)).count() as f64
}

impl Wellbeing {
    pub fn new(block: Block) -> Self {
        Self { block, ticks: 0, drained: 0.0 }
    }

    fn energy(&self, quagent: &Quagent, simulation: &Simulation) -> f64 {
        let stored = 1000.0 * carried("battery", quagent, simulation) + 100.0 * carried("tofu", quagent, simulation);
        self.block.energy + stored - self.drained - quagent.walked_units / UNITS_AN_ENERGY
    }

    /// Passes a tick, and gives the reason if it dies.
    pub fn live(&mut self, quagent: &Quagent, simulation: &Simulation) -> Option<&'static str> {
        let (body, items) = (simulation.get::<Body>(quagent.body)?, simulation.world.resource::<Items>().lying());
        let near = items.iter().filter(|item| item.at.distance(body.motion.feet) < KRYPTONITE_M);
        let lying = near.filter(|item| item.goods.label().1.eq_ignore_ascii_case("kryptonite")).count() as f64;
        self.drained += (lying + carried("kryptonite", quagent, simulation)) * KRYPTONITE_PER_S * TICK_S;
        self.ticks += 1;
        let deaths = [
            (!body.is_alive(), "KILLED"),
            (seconds(self.ticks) >= self.block.lifetime_s, "OLDAGE"),
            (self.energy(quagent, simulation) < self.block.min_energy, "LOWENERGY"),
        ];
        deaths.into_iter().find(|(is_so, _)| *is_so).map(|(_, reason)| reason)
    }

    pub fn payload(&self, quagent: &Quagent, simulation: &Simulation) -> String {
        let values = [
            seconds(self.ticks),
            simulation.get::<Body>(quagent.body).map_or(0.0, |body| body.condition.health),
            self.block.wealth + 100.0 * carried("gold", quagent, simulation),
            self.block.wisdom + 100.0 * carried("data", quagent, simulation),
            self.energy(quagent, simulation),
        ];
        values.map(|value| format!(" {value:.2}")).concat()
    }
}
