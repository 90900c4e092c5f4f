//! A body's own brain, kept apart from any match, so that it can be asked what it would do with a body that another drives.

use super::{EnemyMemory, FireControl, NavAgent, Rifleman, Runner, Sentry, Soldier};
use crate::world::{Body, BodyId, Message, Percepts, Simulation};

#[derive(Clone)]
pub struct BrainState {
    soldier: Option<(Soldier, EnemyMemory)>,
    runner: Option<Runner>,
    rifleman: Option<Rifleman>,
    sentry: Option<Sentry>,
    controls: Option<(NavAgent, FireControl)>,
    /// What it has heard, which includes the calls of other such brains.
    messages: Vec<Message>,
}

impl BrainState {
    pub fn of(simulation: &Simulation, id: BodyId) -> Self {
        Self {
            soldier: simulation.get(id).cloned().zip(simulation.get(id).cloned()),
            runner: simulation.get(id).cloned(),
            rifleman: simulation.get(id).cloned(),
            sentry: simulation.get(id).cloned(),
            controls: simulation.get(id).cloned().zip(simulation.get(id).cloned()),
            messages: simulation.get::<Percepts>(id).map(|it| it.messages.clone()).unwrap_or_default(),
        }
    }

    /// Puts it into a body that has been given back to its own brain.
    pub fn install(&self, simulation: &mut Simulation, id: BodyId) -> Option<()> {
        let body = simulation.get::<Body>(id)?;
        let controls = self.controls.as_ref().map(|(nav, fire)| (nav.clone(), fire.resumed_in(body)));
        simulation.get_mut::<Percepts>(id)?.messages.clone_from(&self.messages);
        let entity = simulation.entity(id)?;
        let mut entity = simulation.world.entity_mut(entity);
        self.soldier.iter().for_each(|soldier| _ = entity.insert(soldier.clone()));
        self.runner.iter().for_each(|runner| _ = entity.insert(runner.clone()));
        self.rifleman.iter().for_each(|rifleman| _ = entity.insert(rifleman.clone()));
        self.sentry.iter().for_each(|sentry| _ = entity.insert(sentry.clone()));
        controls.into_iter().for_each(|controls| _ = entity.insert(controls));
        Some(())
    }
}
