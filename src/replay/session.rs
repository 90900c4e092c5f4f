//! A running match and its recording. Every input and every tick goes through here, so a recording misses none.

use defilade_formats::Result;
use defilade_formats::files::Destination;

use super::recording::Writer;
use crate::control::Input;
use crate::scenario::Scenario;
use crate::world::{Simulation, Snapshot};

pub struct Session {
    simulation: Simulation,
    seed: u64,
    /// Those that have been applied since the last tick.
    inputs: Vec<Input>,
    writer: Option<Writer>,
}

impl Session {
    pub fn unrecorded(scenario: &Scenario, seed: u64) -> Self {
        Self { simulation: scenario.start(seed), seed, inputs: Vec::new(), writer: None }
    }

    pub fn start(scenario: &Scenario, seed: u64, record: Option<&Destination>) -> Result<Self> {
        let mut session = Self::unrecorded(scenario, seed);
        record.into_iter().try_for_each(|destination| session.begin_recording(scenario, destination))?;
        Ok(session)
    }

    /// It must be called before the first tick.
    pub fn begin_recording(&mut self, scenario: &Scenario, destination: &Destination) -> Result<()> {
        // A recording's tick 0 is the state before any input.
        let untouched = (!self.inputs.is_empty()).then(|| scenario.start(self.seed));
        self.writer =
            Some(Writer::start(scenario, self.seed, untouched.as_ref().unwrap_or(&self.simulation), destination)?);
        Ok(())
    }

    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// For what is no part of the match's state, such as the journal of decisions.
    pub(super) fn instruments(&mut self) -> &mut Simulation {
        &mut self.simulation
    }

    pub fn apply(&mut self, input: Input) {
        self.simulation.apply(input.clone());
        self.inputs.push(input);
    }

    /// Plays one tick, and gives the inputs that led to it. A tick that the recording already holds is not written again.
    pub fn step(&mut self) -> Result<Vec<Input>> {
        self.simulation.step();
        let inputs = std::mem::take(&mut self.inputs);
        if let Some(writer) = self.writer.as_mut().filter(|writer| writer.tick() + 1 == self.simulation.tick()) {
            writer.write(&self.simulation, &inputs)?;
        }
        Ok(inputs)
    }

    /// Goes to a snapshot of this match that was taken straight after a tick. The recording is left as it is.
    pub(super) fn restore(&mut self, snapshot: &Snapshot) {
        self.simulation.restore(snapshot);
        self.inputs.clear();
    }

    /// Cuts any recording back to a whole second at or before `tick`, and gives the tick from which to play on to fill it.
    pub(super) fn cut_recording(&mut self, tick: u64) -> Result<Option<u64>> {
        self.writer.as_mut().map(|writer| writer.cut_back(tick).map(|()| writer.tick())).transpose()
    }

    pub(super) fn is_recording(&self) -> bool {
        self.writer.is_some()
    }

    /// Marks any recording as whole.
    pub fn finish_recording(&mut self) -> Result<()> {
        self.writer.take().map_or(Ok(()), Writer::finish)
    }

    pub fn into_simulation(self) -> Simulation {
        self.simulation
    }
}
