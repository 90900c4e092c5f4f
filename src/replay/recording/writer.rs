//! Writes a recording as the match goes, so that a killed process leaves one that plays.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use defilade_formats::Result;
use defilade_formats::files::{self, Destination};
use defilade_nav::clock::TICKS_PER_S;

use super::chunks::{self, DONE, HEAD, MAP, TICK};
use super::track::Frame;
use super::{Cast, Ending, Entry, Head, SIMULATION_VERSION, Scene};
use crate::control::Input;
use crate::scenario::Scenario;
use crate::world::Simulation;

/// The file as it was after a whole number of seconds.
#[derive(Clone)]
struct Second {
    length: u64,
    checksum: u64,
    ending: Ending,
}

pub struct Writer {
    cast: Cast,
    destination: Destination,
    /// Where it is until it is whole.
    path: PathBuf,
    file: File,
    /// The earlier recording whose place it then takes.
    replaces: Option<PathBuf>,
    /// Never empty.
    seconds: Vec<Second>,
    /// The ticks that are still to be written, the last of them in full, and how the match stood after it.
    entries: Vec<Entry>,
    last_frame: Frame,
    ending: Ending,
}

fn ending_of(simulation: &Simulation) -> Ending {
    Ending { state_hash: simulation.state_hash(), outcome: simulation.outcome().map(|outcome| outcome.label.clone()) }
}

fn entry(frame: Frame, state_hash: u64, inputs: &[Input]) -> io::Result<Entry> {
    let inputs = if inputs.is_empty() { Vec::new() } else { postcard::to_stdvec(inputs).map_err(io::Error::other)? };
    Ok(Entry { frame, hash: state_hash as u32, inputs })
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
        pack_ticks(&[entry(Frame::of(&Scene::of(simulation, cast)), simulation.state_hash(), &[])?], checksum)?,
    ];
    Ok(parts.concat())
}

impl Writer {
    /// An earlier recording stays in place until the new one is whole.
    pub fn start(scenario: &Scenario, seed: u64, simulation: &Simulation, destination: &Destination) -> Result<Self> {
        let path = destination.path();
        let (cast, ending, mut checksum) = (Cast::of(scenario), ending_of(simulation), 0);
        let bytes = beginning(scenario, seed, simulation, &cast, &mut checksum)
            .map_err(|error| files::cannot_write(path, &error))?;
        Self::check(destination)?;
        let holds_data = path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0);
        let replaces = holds_data.then(|| files::target(path)).transpose()?;
        let path = replaces.as_deref().map_or_else(|| path.to_owned(), |it| files::free_name(it, "unfinished"));
        Ok(Self {
            cast,
            destination: destination.clone(),
            file: files::begin(&path, &bytes)?,
            path,
            replaces,
            seconds: vec![Second { length: bytes.len() as u64, checksum, ending: ending.clone() }],
            entries: Vec::new(),
            last_frame: Frame::default(),
            ending,
        })
    }

    /// Where an earlier recording goes that may not be replaced.
    pub fn aside(path: &Path) -> PathBuf {
        files::free_name(path, "earlier")
    }

    /// An earlier recording is never a reason to refuse, since it can be kept aside.
    pub fn check(destination: &Destination) -> Result<()> {
        let path = destination.path();
        let is_recording = files::starts_with(path, chunks::SIGNATURE);
        destination.clone().forced(is_recording || destination.is_free()).check()?;
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        folder.map_or(Ok(()), |folder| folder.metadata().map(drop).map_err(|error| files::cannot_write(path, &error)))
    }

    /// The last tick that it has been given.
    pub fn tick(&self) -> u64 {
        (self.seconds.len() as u64 - 1) * u64::from(TICKS_PER_S) + self.entries.len() as u64
    }

    /// Takes the next tick, with the inputs that led to it. Each second goes to the file as it is completed.
    pub fn write(&mut self, simulation: &Simulation, inputs: &[Input]) -> Result<()> {
        let mut change = Frame::of(&Scene::of(simulation, &self.cast));
        let before = std::mem::replace(&mut self.last_frame, change.clone());
        change.combine(&before, i32::wrapping_sub);
        self.ending = ending_of(simulation);
        let written = entry(change, self.ending.state_hash, inputs).and_then(|entry| {
            self.entries.push(entry);
            if self.entries.len() == TICKS_PER_S as usize { self.flush() } else { Ok(()) }
        });
        written.map_err(|error| files::cannot_write(&self.path, &error))
    }

    fn last_second(&self) -> Second {
        self.seconds[self.seconds.len() - 1].clone()
    }

    /// Each chunk starts from an empty frame, so that a viewer can jump to any of them.
    fn flush(&mut self) -> io::Result<()> {
        self.last_frame = Frame::default();
        let (entries, Second { length, mut checksum, .. }) = (std::mem::take(&mut self.entries), self.last_second());
        if entries.is_empty() {
            return Ok(());
        }
        let bytes = pack_ticks(&entries, &mut checksum)?;
        self.seconds.push(Second { length: length + bytes.len() as u64, checksum, ending: self.ending.clone() });
        self.file.write_all(&bytes)
    }

    /// Goes back to the last whole second up to a tick.
    pub fn cut_back(&mut self, tick: u64) -> Result<()> {
        self.seconds.truncate((tick / u64::from(TICKS_PER_S)) as usize + 1);
        let Second { length, ending, .. } = self.last_second();
        (self.entries, self.last_frame, self.ending) = (Vec::new(), Frame::default(), ending);
        let cut = self.file.set_len(length).and_then(|()| self.file.seek(io::SeekFrom::Start(length)));
        cut.map(drop).map_err(|error| files::cannot_write(&self.path, &error))
    }

    /// Marks the recording as whole.
    pub fn finish(mut self) -> Result<()> {
        let written = self.flush().and_then(|()| {
            let mut checksum = self.last_second().checksum;
            self.file.write_all(&chunks::pack(DONE, 0, &serde_json::to_vec(&self.ending)?, &mut checksum)?)
        });
        written.map_err(|error| files::cannot_write(&self.path, &error))?;
        if let Some(earlier) = &self.replaces {
            if !self.destination.is_free() {
                files::rename(earlier, &Self::aside(earlier))?;
            }
            let moved =
                files::prepare_to_replace(&self.file, earlier).and_then(|()| std::fs::rename(&self.path, earlier));
            moved.map_err(|error| files::cannot_write(earlier, &error))?;
        }
        self.destination.mark_written(self.replaces.is_some());
        Ok(())
    }
}
