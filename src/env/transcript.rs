//! A recording as a task with one episode, in which demonstrations are what was recorded.

use std::path::Path;

use defilade_formats::Result;

use super::actions::{ActionKind, Actions};
use super::commands;
use crate::control::Input;
use crate::replay::Session;
use crate::replay::recording::Recording;
use crate::scenario::Scenario;
use crate::world::{Body, BodyId, CommandLog, Simulation};

pub struct Transcript {
    pub scenario: Scenario,
    pub seed: u64,
    pub ticks: u64,
    /// Each with the number of ticks that had passed, in order.
    inputs: Vec<(u64, Input)>,
}

impl Transcript {
    pub fn open(path: &Path) -> Result<Self> {
        let recording = Recording::open(path)?;
        let (scenario, seed, inputs) = recording.script()?;
        Ok(Self { scenario, seed, ticks: recording.ticks(), inputs })
    }

    /// The bodies that an environment's learners drove; or else those that a player or an agent did.
    pub fn driven(&self) -> Vec<BodyId> {
        let has_learners = self.inputs.iter().any(|(_, input)| matches!(input, Input::Chosen(..)));
        let inputs = self.inputs.iter().filter(|(_, input)| !has_learners || matches!(input, Input::Chosen(..)));
        let driven: std::collections::BTreeSet<BodyId> = inputs.filter_map(|(_, input)| input.driven()).collect();
        driven.into_iter().filter(|id| id.index() < self.scenario.members.len()).collect()
    }

    /// Whether the recording holds an action of this set for each of these bodies in every step.
    pub fn has_actions(&self, agents: &[BodyId], actions: &Actions) -> bool {
        let chosen = |tick: u64, id: BodyId| {
            self.at(tick)
                .any(|it| matches!(it, Input::Chosen(own, action) if *own == id && actions.check(action).is_ok()))
        };
        agents.iter().all(|&id| chosen(0, id))
    }

    /// Puts each fighter's command of each tick in place of whatever drove it. The others then do as they did, even
    /// without what the agents' brains told them.
    pub fn transcribe(&mut self, agents: &[BodyId]) -> Result<Actions> {
        let (mut session, mut inputs, mut phrases) =
            (Session::unrecorded(&self.scenario, self.seed), Vec::new(), Vec::new());
        session.instruments().world.init_resource::<CommandLog>();
        for tick in 0..self.ticks {
            self.at(tick).for_each(|input| session.apply(input.clone()));
            let in_play: Vec<BodyId> =
                session.simulation().fighters().filter(|it| it.1.is_in_play()).map(|it| it.0).collect();
            let is_fighter = |id: BodyId| session.simulation().fighters().any(|(own, _)| own == id);
            inputs.extend(
                self.at(tick).filter(|input| !input.driven().is_some_and(is_fighter)).map(|it| (tick, it.clone())),
            );
            session.step()?;
            for (id, command) in &session.simulation().world.resource::<CommandLog>().0 {
                phrases.extend(command.say.clone().filter(|speech| agents.contains(id) && !phrases.contains(speech)));
                inputs.extend(in_play.contains(id).then(|| (tick, Input::Command(*id, command.clone()))));
            }
        }
        self.inputs = inputs;
        Ok(Actions {
            kind: ActionKind::Commands,
            controls: Vec::new(),
            has_human_limits: false,
            frame_skip: 1,
            phrases,
        })
    }

    pub fn at(&self, tick: u64) -> impl Iterator<Item = &Input> {
        let from = &self.inputs[self.inputs.partition_point(|(own, _)| *own < tick)..];
        from.iter().take_while(move |(own, _)| *own == tick).map(|(_, input)| input)
    }

    /// What a body did in the step that begins now.
    pub fn action(&self, id: BodyId, actions: &Actions, simulation: &Simulation) -> Vec<f64> {
        let action =
            self.at(simulation.tick()).filter(|input| input.driven() == Some(id)).find_map(|input| match input {
                Input::Chosen(_, action) => Some(action.clone()),
                Input::Command(_, command) if actions.kind == ActionKind::Commands => {
                    Some(commands::encode(command, simulation.get::<Body>(id)?, &actions.phrases))
                }
                _ => None,
            });
        action.filter(|action| actions.check(action).is_ok()).unwrap_or_else(|| vec![0.0; actions.width()])
    }
}
