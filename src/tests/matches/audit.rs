//! What must hold after every tick of any match.

use defilade_nav::collision::Mask;

use crate::combat::kit::Kit;
use crate::world::{Body, BodyId, Event, Goods, Items, Simulation, SpawnRecord, Team};

fn rounds_in(kit: &Kit) -> u32 {
    kit.arms.iter().map(|arm| arm.loaded).chain(kit.rounds.iter().map(|(_, rounds)| *rounds)).sum()
}

fn rounds_in_play(simulation: &Simulation) -> u32 {
    let lying = simulation.world.resource::<Items>().lying().iter().map(|item| match &item.goods {
        Goods::Weapon { arm, spare_rounds } => arm.loaded + spare_rounds,
        Goods::Ammo { rounds, .. } => *rounds,
        _ => 0,
    });
    lying.chain(simulation.bodies().map(|(_, body)| rounds_in(&body.kit))).sum()
}

fn flaw(simulation: &Simulation, body: &Body) -> Option<&'static str> {
    let (space, feet) = (simulation.world_query().space(), body.motion.feet);
    // Civilians slide over the areas, so their feet are in a step for as long as they cross it.
    let is_solid = body.is_in_play() && body.team != Team::CIVILIAN;
    let flaws = [
        (is_solid && space.overlaps_unfixed(body.stance.hull(), feet), "is inside a door, a lift or an obstacle"),
        (is_solid && space.overlaps(body.stance.hull(), feet, Mask::BODY), "is inside a solid"),
        (body.is_in_play() && !space.is_clear(body.eye(), body.eye(), Mask::BODY), "has its eyes in a solid"),
        (!(0.0..=100.0).contains(&body.condition.health), "has a health that cannot be"),
        (body.kit.arms.iter().any(|arm| arm.loaded > arm.weapon.magazine), "has an overfull magazine"),
    ];
    flaws.into_iter().find_map(|(is_so, flaw)| is_so.then_some(flaw))
}

pub struct Audit {
    rounds: u32,
    pub shots: u32,
    /// The rounds of each who had yet to arrive at the start. It arrives with a new kit.
    awaited: Vec<(BodyId, u32)>,
}

impl Audit {
    pub fn of(simulation: &Simulation) -> Self {
        let awaited = simulation.bodies().filter(|(_, body)| body.is_absent);
        let awaited = awaited.map(|(id, body)| (id, rounds_in(&body.kit))).collect();
        Self { rounds: rounds_in_play(simulation), shots: 0, awaited }
    }

    /// No body is in a solid, and no round is made or lost. Call it after each step.
    pub fn check(&mut self, simulation: &Simulation) -> Result<(), String> {
        let issued = |body: BodyId| rounds_in(&simulation.get::<SpawnRecord>(body).unwrap().body_spec.kit);
        for event in simulation.events() {
            match event {
                Event::Shot { .. } => (self.rounds, self.shots) = (self.rounds - 1, self.shots + 1),
                Event::Respawned { body } => {
                    let replaced: u32 =
                        self.awaited.extract_if(.., |(id, _)| id == body).map(|(_, rounds)| rounds).sum();
                    self.rounds = self.rounds + issued(*body) - replaced;
                }
                _ => {}
            }
        }
        let (tick, rounds) = (simulation.tick(), rounds_in_play(simulation));
        if rounds != self.rounds {
            return Err(format!("tick {tick}: there are {rounds} rounds, and should be {}", self.rounds));
        }
        let flawed = simulation.bodies().find_map(|(id, body)| Some((id, flaw(simulation, body)?, &body.motion)));
        flawed.map_or(Ok(()), |(id, flaw, motion)| Err(format!("tick {tick}: {id:?} {flaw}: {motion:?}")))
    }
}
