//! Writes a recording as the match goes, so that a killed process leaves one that plays.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::chunks::{self, DONE, HEAD, MAP, TICK};
use super::track::Frame;
use super::{Cast, Ending, Entry, Head, SIMULATION_VERSION, Scene};
use crate::scenario::{Input, Scenario};
use crate::sim::Simulation;
use crate::soldier::TICKS_PER_S;
use crate::{Result, files};

/// A match that is being recorded. All that reaches it goes through here, so nothing can be left out.
pub struct Recorder {
    simulation: Simulation,
    cast: Cast,
    path: PathBuf,
    file: File,
    checksum: u64,
    inputs: Vec<Input>,
    /// The ticks that are still to be written, and the last of them in full.
    entries: Vec<Entry>,
    last_frame: Frame,
}

fn entry(frame: Frame, simulation: &Simulation, inputs: &[Input]) -> io::Result<Entry> {
    let inputs = if inputs.is_empty() { Vec::new() } else { postcard::to_stdvec(inputs).map_err(io::Error::other)? };
    Ok(Entry { frame, hash: simulation.state_hash() as u32, inputs })
}

fn pack_ticks(entries: &[Entry], checksum: &mut u64) -> io::Result<Vec<u8>> {
    chunks::pack(TICK, entries.len() as u32, &postcard::to_stdvec(entries).map_err(io::Error::other)?, checksum)
}

/// All up to and including tick 0.
fn beginning(
    scenario: &Scenario,
    seed: u64,
    simulation: &Simulation,
    cast: &Cast,
    checksum: &mut u64,
) -> io::Result<Vec<u8>> {
    let map = scenario.source.map.as_ref().ok_or_else(|| io::Error::other("the scenario has no map"))?;
    let head = Head {
        simulation_version: SIMULATION_VERSION.to_owned(),
        seed,
        scenario: serde_json::to_value(&scenario.source)?,
        map_name: map.name.clone(),
        units_per_metre: map.units_per_metre,
        cast: cast.clone(),
    };
    let parts = [
        chunks::opening(),
        chunks::pack(HEAD, 0, &serde_json::to_vec(&head)?, checksum)?,
        chunks::pack(MAP, 0, &map.bytes, checksum)?,
        pack_ticks(&[entry(Frame::of(&Scene::of(simulation, cast)), simulation, &[])?], checksum)?,
    ];
    Ok(parts.concat())
}

impl Recorder {
    /// Starts a match, and its recording at `path`. Only another recording is replaced, and only once the new one plays.
    pub fn start(scenario: &Scenario, seed: u64, path: impl AsRef<Path>) -> Result<Self> {
        let (path, simulation, cast, mut checksum) =
            (path.as_ref().to_owned(), scenario.start(seed), Cast::of(scenario), 0);
        let bytes = beginning(scenario, seed, &simulation, &cast, &mut checksum)
            .map_err(|error| files::cannot_write(&path, &error))?;
        if !files::may_replace(&path, chunks::SIGNATURE) {
            return Err(crate::Error::new(path.display(), "there is a file here that is not a recording")
                .with_remedy("choose another name, or delete it first"));
        }
        let file = files::begin(&path, &bytes)?;
        Ok(Self {
            simulation,
            cast,
            path,
            file,
            checksum,
            inputs: Vec::new(),
            entries: Vec::new(),
            last_frame: Frame::default(),
        })
    }

    /// The match, to observe or to fork.
    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    pub(crate) fn watch_decisions(&mut self) {
        self.simulation.watch_decisions();
    }

    /// As [`Simulation::apply`], except that nothing shows of it until the next step.
    pub fn apply(&mut self, input: Input) {
        self.inputs.push(input);
    }

    /// As [`Simulation::step`]. Each simulated second goes to the file as it is completed.
    pub fn step(&mut self) -> Result<()> {
        self.inputs.iter().for_each(|input| self.simulation.apply(input.clone()));
        self.simulation.step();
        let mut change = Frame::of(&Scene::of(&self.simulation, &self.cast));
        let before = std::mem::replace(&mut self.last_frame, change.clone());
        change.combine(&before, i32::wrapping_sub);
        let entry = entry(change, &self.simulation, &std::mem::take(&mut self.inputs));
        let written = entry.and_then(|entry| {
            self.entries.push(entry);
            if self.entries.len() == TICKS_PER_S as usize { self.flush() } else { Ok(()) }
        });
        written.map_err(|error| files::cannot_write(&self.path, &error))
    }

    /// Each chunk starts from an empty frame, so that a viewer can jump to any of them.
    fn flush(&mut self) -> io::Result<()> {
        self.last_frame = Frame::default();
        match std::mem::take(&mut self.entries) {
            entries if entries.is_empty() => Ok(()),
            entries => self.file.write_all(&pack_ticks(&entries, &mut self.checksum)?),
        }
    }

    /// Marks the recording as whole. One that is dropped without this says that it is cut short.
    pub fn finish(mut self) -> Result<Simulation> {
        let outcome = self.simulation.outcome().map(|outcome| outcome.label.clone());
        let ending = Ending { state_hash: self.simulation.state_hash(), outcome };
        let written = self.flush().and_then(|()| {
            self.file.write_all(&chunks::pack(DONE, 0, &serde_json::to_vec(&ending)?, &mut self.checksum)?)
        });
        written.map_err(|error| files::cannot_write(&self.path, &error)).map(|()| self.simulation)
    }
}
