//! A match with its recording.

use std::path::Path;

use defilade_formats::Result;
use defilade_formats::files::Destination;

use super::Writer;
use crate::control::Input;
use crate::scenario::Scenario;
use crate::world::Simulation;

/// A match that is being recorded. All that reaches it goes through here, so nothing can be left out.
pub struct Recorder {
    simulation: Simulation,
    writer: Writer,
    inputs: Vec<Input>,
}

impl Recorder {
    /// Starts a match, and its recording at `path`.
    ///
    /// Once the new recording is whole, it replaces one that a `Recorder` wrote there. Any other recording of that name
    /// is kept beside it, and a file that is no recording is an error.
    pub fn start(scenario: &Scenario, seed: u64, path: impl AsRef<Path>) -> Result<Self> {
        Self::start_at(scenario, seed, &Destination::new(path.as_ref(), "Recorder"))
    }

    pub(crate) fn start_at(scenario: &Scenario, seed: u64, destination: &Destination) -> Result<Self> {
        let simulation = scenario.start(seed);
        Ok(Self { writer: Writer::start(scenario, seed, &simulation, destination)?, simulation, inputs: Vec::new() })
    }

    /// The match, to observe or to fork.
    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// As [`Simulation::apply`], except that nothing shows of it until the next step.
    pub fn apply(&mut self, input: Input) {
        self.inputs.push(input);
    }

    /// As [`Simulation::step`]. Each simulated second goes to the file as it is completed.
    pub fn step(&mut self) -> Result<()> {
        self.inputs.iter().for_each(|input| self.simulation.apply(input.clone()));
        self.simulation.step();
        self.writer.write(&self.simulation, &std::mem::take(&mut self.inputs))
    }

    /// Marks the recording as whole. One that is dropped without this says that it is cut short.
    pub fn finish(self) -> Result<Simulation> {
        self.writer.finish().map(|()| self.simulation)
    }
}
