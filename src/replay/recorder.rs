//! The public way to record a match.

use std::path::Path;

use defilade_formats::Result;
use defilade_formats::files::Destination;

use super::Session;
use crate::control::Input;
use crate::scenario::Scenario;
use crate::world::Simulation;

/// A match that is being recorded. All that reaches it goes through here, so nothing can be left out.
pub struct Recorder {
    session: Session,
    /// Held back until the next step, so that the match never shows a state that the recording lacks.
    inputs: Vec<Input>,
}

impl Recorder {
    /// Starts a match, and its recording at `path`.
    ///
    /// Once the new recording is whole, it replaces one that a `Recorder` wrote there. Any other recording of that name
    /// is kept beside it, and a file that is no recording is an error.
    pub fn start(scenario: &Scenario, seed: u64, path: impl AsRef<Path>) -> Result<Self> {
        let destination = Destination::new(path.as_ref(), "Recorder");
        Ok(Self { session: Session::start(scenario, seed, Some(&destination))?, inputs: Vec::new() })
    }

    /// The match, to observe or to fork.
    pub fn simulation(&self) -> &Simulation {
        self.session.simulation()
    }

    /// As [`Simulation::apply`], except that nothing shows of it until the next step.
    pub fn apply(&mut self, input: Input) {
        self.inputs.push(input);
    }

    /// As [`Simulation::step`]. Each simulated second goes to the file as it is completed.
    pub fn step(&mut self) -> Result<()> {
        self.inputs.drain(..).for_each(|input| self.session.apply(input));
        self.session.step().map(drop)
    }

    /// Marks the recording as whole. One that is dropped without this says that it is cut short.
    pub fn finish(mut self) -> Result<Simulation> {
        self.session.finish_recording().map(|()| self.session.into_simulation())
    }
}
