//! A running match and its recording. Every input and every tick goes through here, so a recording misses none.

use std::path::Path;

use defilade_formats::Result;
use defilade_formats::files::{self, Destination};

use super::recording::Writer;
use crate::control::{Action, Input};
use crate::scenario::Scenario;
use crate::world::{BodyId, Simulation, Snapshot};

/// A running match, and its recording if it has one.
pub struct Session {
    simulation: Simulation,
    seed: u64,
    /// Those that have been applied since the last tick.
    inputs: Vec<Input>,
    writer: Option<Writer>,
}

impl Session {
    pub(crate) fn unrecorded(scenario: &Scenario, seed: u64) -> Self {
        Self { simulation: scenario.start(seed), seed, inputs: Vec::new(), writer: None }
    }

    pub(crate) fn start(scenario: &Scenario, seed: u64, record: Option<&Destination>) -> Result<Self> {
        let mut session = Self::unrecorded(scenario, seed);
        record.into_iter().try_for_each(|destination| session.begin_recording(scenario, destination))?;
        Ok(session)
    }

    /// It must be called before the first tick.
    pub(crate) fn begin_recording(&mut self, scenario: &Scenario, destination: &Destination) -> Result<()> {
        // A recording's tick 0 is the state before any input.
        let untouched = (!self.inputs.is_empty()).then(|| scenario.start(self.seed));
        self.writer =
            Some(Writer::start(scenario, self.seed, untouched.as_ref().unwrap_or(&self.simulation), destination)?);
        Ok(())
    }

    /// A match at tick 0, which with a folder is recorded there as `SCENARIO-SEED.replay`. No earlier file is replaced.
    pub fn in_folder(scenario: &Scenario, seed: u64, folder: Option<&Path>) -> Result<Self> {
        let mut session = Self::unrecorded(scenario, seed);
        folder.into_iter().try_for_each(|folder| session.begin_recording_in(scenario, folder))?;
        Ok(session)
    }

    /// Ends its recording, and begins another match in the same world.
    pub(crate) fn restart(&mut self, scenario: &Scenario, seed: u64) -> Result<()> {
        self.finish_recording()?;
        scenario.start_in(&mut self.simulation, seed);
        (self.seed, self.inputs) = (seed, Vec::new());
        Ok(())
    }

    pub(crate) fn begin_recording_in(&mut self, scenario: &Scenario, folder: &Path) -> Result<()> {
        let name: String = scenario.rules.name.replace(|it: char| !it.is_alphanumeric() && it != '-', "_");
        std::fs::create_dir_all(folder).map_err(|error| files::cannot_write(folder, &error))?;
        // Other threads and processes may be recording the same seed there, so the name is taken by making the file.
        for number in 1.. {
            let suffix = if number == 1 { String::new() } else { format!("-{number}") };
            let path = folder.join(format!("{name}-{}{suffix}.replay", self.seed));
            match std::fs::File::create_new(&path) {
                Ok(_) => return self.begin_recording(scenario, &Destination::irreplaceable(path)),
                Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => {}
                Err(error) => return Err(files::cannot_write(&path, &error)),
            }
        }
        Ok(())
    }

    /// The match itself.
    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// For what is no part of the match's state, such as the journal of decisions.
    pub(crate) fn instruments(&mut self) -> &mut Simulation {
        &mut self.simulation
    }

    /// As [`Simulation::apply_actions`].
    pub fn apply_actions(&mut self, body: BodyId, actions: serde_json::Value) -> Result<()> {
        Action::read_inputs(actions, body).map(|inputs| inputs.into_iter().for_each(|input| self.apply(input)))
    }

    /// As [`Simulation::apply`].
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
    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.simulation.restore(snapshot);
        self.inputs.clear();
    }

    /// Cuts any recording back to a whole second at or before `tick`, and gives the tick from which to play on to fill it.
    pub(super) fn cut_recording(&mut self, tick: u64) -> Result<Option<u64>> {
        self.writer.as_mut().map(|writer| writer.cut_back(tick).map(|()| writer.tick())).transpose()
    }

    /// Whether its ticks are being written.
    pub fn is_recording(&self) -> bool {
        self.writer.is_some()
    }

    /// Marks any recording as whole.
    pub fn finish_recording(&mut self) -> Result<()> {
        self.writer.take().map_or(Ok(()), Writer::finish)
    }

    pub(crate) fn into_simulation(self) -> Simulation {
        self.simulation
    }
}
