//! Reads a recording, to show it or to run it again.

use std::path::Path;

use defilade_formats::{Error, Result, files};
use defilade_nav::clock::{TICKS_PER_S, seconds};
use serde::Serialize;

use super::chunks::{self, Chunk, DONE, HEAD, MAP, TICK};
use super::track::Frame;
use super::{Cast, Ending, Entry, Head, Mark, SIMULATION_VERSION, Scene};
use crate::ai::Repertoire;
use crate::control::Input;
use crate::planning::MapSource;
use crate::replay::Session;
use crate::scenario::{Scenario, ScenarioSource};
use crate::world::Simulation;

const FILE_MB: u64 = 2048;
const CHUNK_MB: u64 = 64;

type Script = (Scenario, u64, Vec<(u64, Input)>);

/// A recorded match, or as much of one as its file still holds.
pub struct Recording {
    name: String,
    file: Vec<u8>,
    head: Head,
    pub(crate) map: MapSource,
    /// Each `TICK` chunk with its first tick.
    seconds: Vec<(u64, Chunk)>,
    ending: Option<Ending>,
    damaged_at: Option<usize>,
    repertoire: Repertoire,
}

/// What running a recording again showed.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// Whether the recording is whole and every tick agrees.
    pub verified: bool,
    /// How many ticks were run.
    pub ticks: u64,
    /// The hash of the state after them, in hexadecimal.
    pub state_hash: String,
    /// The first tick whose state is not the recorded one.
    pub first_difference: Option<u64>,
    /// Why it did not verify.
    pub reason: Option<String>,
}

impl Recording {
    /// A file that is cut short or damaged opens as far as it is sound.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let (name, file) = (path.as_ref().display().to_string(), files::read(path.as_ref(), FILE_MB)?);
        let (chunks, damaged_at) = chunks::scan(&name, &file)?;
        let content = |tag, limit_mb| chunks.iter().find(|chunk| chunk.tag == tag)?.unpack(&file, limit_mb);
        let mut ticks = 0;
        let is_second = |chunk: &&Chunk| chunk.tag == TICK && (1..=TICKS_PER_S).contains(&chunk.ticks);
        let mut seconds = Vec::new();
        for chunk in chunks.iter().filter(is_second) {
            seconds.push((ticks, chunk.clone()));
            ticks += u64::from(chunk.ticks);
        }
        let head = content(HEAD, CHUNK_MB).and_then(|json| serde_json::from_slice::<Head>(&json).ok());
        let (Some(head), Some(map), false) =
            (head, content(MAP, defilade_nav::level::limits::FILE_MB), seconds.is_empty())
        else {
            let how = damaged_at.map_or("cut short".to_owned(), |at| format!("damaged after byte {at},"));
            return Err(Error::new(name, format!("the recording is {how} before its first tick"))
                .with_remedy("copy or record it again"));
        };
        let map =
            MapSource { units_per_metre: head.units_per_metre, ..MapSource::from_bytes(head.map_name.clone(), map) };
        let ending = content(DONE, 1).and_then(|json| serde_json::from_slice(&json).ok());
        Ok(Self { name, file, head, map, seconds, ending, damaged_at, repertoire: Repertoire::default() })
    }

    /// A match with tactics or brains of your own can be shown without them, but needs them to be run again.
    pub fn with_repertoire(self, repertoire: Repertoire) -> Self {
        Self { repertoire, ..self }
    }

    /// How many ticks it holds.
    pub fn ticks(&self) -> u64 {
        self.seconds.last().map_or(0, |(first, chunk)| first + u64::from(chunk.ticks) - 1)
    }

    /// Says how the file is cut short or damaged, if it is.
    pub fn flaw(&self) -> Option<String> {
        let end = format!("tick {} ({:.1} s)", self.ticks(), seconds(self.ticks()));
        match self.damaged_at {
            Some(at) => Some(format!("the recording is damaged after byte {at}, and is sound up to {end}")),
            None => self.ending.is_none().then(|| format!("the recording is cut short at {end}")),
        }
    }

    pub(crate) fn cast(&self) -> &Cast {
        &self.head.cast
    }

    pub(crate) fn outcome(&self) -> Option<&str> {
        self.ending.as_ref()?.outcome.as_deref()
    }

    fn entries(&self, (first, chunk): &(u64, Chunk)) -> Result<Vec<Entry>> {
        let entries =
            chunk.unpack(&self.file, CHUNK_MB).and_then(|bytes| postcard::from_bytes::<Vec<Entry>>(&bytes).ok());
        entries
            .filter(|entries| entries.len() == chunk.ticks as usize)
            .ok_or_else(|| Error::new(&self.name, format!("the track cannot be read from tick {first} on")))
    }

    /// The scenes of the second that holds `tick`, and the tick of the first of them.
    pub(crate) fn scenes_around(&self, tick: u64) -> Result<(u64, Vec<Scene>)> {
        let second = &self.seconds[self.seconds.partition_point(|(first, _)| *first <= tick) - 1];
        let mut before = Frame::default();
        let scenes = self.entries(second)?.into_iter().map(|Entry { mut frame, .. }| {
            frame.combine(&before, i32::wrapping_add);
            before = frame;
            before.scene()
        });
        Ok((second.0, scenes.collect()))
    }

    fn scenario(&self) -> Result<Scenario> {
        let source: ScenarioSource =
            serde_json::from_value(self.head.scenario.clone()).map_err(|error| Error::new(&self.name, error))?;
        Scenario::load(source.with_map(self.map.clone()).with_repertoire(self.repertoire.clone()))
    }

    fn inputs(&self, entry: &Entry) -> Result<Vec<Input>> {
        if entry.inputs.is_empty() {
            return Ok(Vec::new());
        }
        postcard::from_bytes(&entry.inputs).map_err(|error| Error::new(&self.name, error))
    }

    /// The scenario, the seed, and each input with the number of ticks that had passed.
    pub(crate) fn script(&self) -> Result<Script> {
        if let Some(other) = self.other_version() {
            return Err(Error::new(&self.name, other));
        }
        let mut all = Vec::new();
        for second in &self.seconds {
            for (tick, entry) in (second.0..).zip(self.entries(second)?) {
                all.extend(self.inputs(&entry)?.into_iter().map(|input| (tick.saturating_sub(1), input)));
            }
        }
        Ok((self.scenario()?, self.head.seed, all))
    }

    /// What belongs on a timeline.
    pub(crate) fn moments(&self) -> Result<Vec<(u64, Mark)>> {
        let mut moments = Vec::new();
        for second in &self.seconds {
            for (tick, entry) in (second.0..).zip(self.entries(second)?) {
                moments.extend(entry.frame.marks().filter(Mark::is_notable).map(|mark| (tick, mark)));
            }
        }
        Ok(moments)
    }

    /// Runs the match again up to `last_tick`, and stops early at a tick that differs.
    fn rerun(&self, last_tick: u64, on_tick: &mut dyn FnMut()) -> Result<(Simulation, bool)> {
        let mut session = Session::unrecorded(&self.scenario()?, self.head.seed);
        for second in self.seconds.iter().take_while(|(first, _)| *first <= last_tick) {
            for (tick, entry) in (second.0..=last_tick).zip(self.entries(second)?) {
                self.inputs(&entry)?.into_iter().for_each(|input| session.apply(input));
                if tick > 0 {
                    session.step()?;
                    on_tick();
                }
                if session.simulation().state_hash() as u32 != entry.hash {
                    return Ok((session.into_simulation(), false));
                }
            }
        }
        Ok((session.into_simulation(), true))
    }

    fn other_version(&self) -> Option<String> {
        let recorded = defilade_formats::error::printable(&self.head.simulation_version);
        (recorded != SIMULATION_VERSION).then(|| {
            format!("the simulation version differs: it was recorded with {recorded}, and this is {SIMULATION_VERSION}")
        })
    }

    /// The match as it was after `tick` ticks, or at its end, to go on with as you like.
    pub fn simulation_at(&self, tick: u64) -> Result<Simulation> {
        match self.rerun(tick, &mut || {})? {
            (simulation, true) => Ok(simulation),
            (simulation, false) => {
                let why = self.other_version().map(|version| format!("; {version}")).unwrap_or_default();
                Err(Error::new(&self.name, format!("tick {} differs from the recording{why}", simulation.tick())))
            }
        }
    }

    /// Runs the match again, brains and all, and compares every tick. `on_tick` is called after each.
    pub fn verify(&self, mut on_tick: impl FnMut()) -> Result<Verdict> {
        let (simulation, agrees) = match (self.rerun(self.ticks(), &mut on_tick), self.other_version()) {
            (Err(_), reason @ Some(_)) => {
                return Ok(Verdict {
                    verified: false,
                    ticks: 0,
                    state_hash: String::new(),
                    first_difference: None,
                    reason,
                });
            }
            (rerun, _) => rerun?,
        };
        let (ticks, hash) = (simulation.tick(), simulation.state_hash());
        let first_difference =
            (!agrees || self.ending.as_ref().is_some_and(|ending| ending.state_hash != hash)).then_some(ticks);
        let reason = match (first_difference, self.other_version()) {
            (Some(tick), Some(version)) => Some(format!("{version}; tick {tick} is the first that differs")),
            (Some(tick), None) => Some(format!("tick {tick} is the first that differs")),
            (None, _) => self.flaw().map(|flaw| format!("{flaw}; every tick until then agrees")),
        };
        Ok(Verdict { verified: reason.is_none(), ticks, state_hash: format!("{hash:016x}"), first_difference, reason })
    }
}
