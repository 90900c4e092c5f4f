//! Snapshots of an episode. One that leaves its process holds the episode's moves, and is restored by playing them again.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use defilade_formats::{Error, Result};
use serde::{Deserialize, Serialize};

use super::episode::{Move, Progress};
use super::{Episode, Settings, Task};
use crate::replay::recording::SIMULATION_VERSION;
use crate::scenario::Scenario;
use crate::world::Snapshot;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: String,
    /// As JSON, since a TOML table says its own types.
    settings: String,
    seed: u64,
    moves: Arc<Vec<Move>>,
    state_hash: u64,
}

/// An episode at one step.
pub struct Saved {
    stored: Option<Stored>,
    /// For a stored one, this is made when it is first restored.
    state: OnceLock<(Snapshot, Progress)>,
}

fn refusal(cause: &str) -> Error {
    Error::new("snapshot", cause)
}

impl Episode {
    /// All that the rest of the episode depends on.
    pub fn save(&self) -> Saved {
        Saved { stored: None, state: (self.simulation().snapshot(), self.progress.clone()).into() }
    }

    fn play_again(&mut self, task: &Arc<Task>, seed: u64, moves: &[Move]) -> Result<()> {
        self.restart(task, seed)?;
        for next in moves {
            match next {
                Move::Step(choices) => _ = self.step(choices.clone())?,
                &Move::Reseed(seed) => self.reseed(seed),
                &Move::Redraw(seed) => self.redraw_hidden(seed),
            }
        }
        Ok(())
    }

    /// As [`Self::start`] and then [`Self::restore`].
    pub fn resume(task: &Arc<Task>, saved: &Saved, folder: Option<&Path>) -> Result<Self> {
        let mut episode = Self::start(task, 1, None)?;
        episode.folder = folder.map(Path::to_owned);
        episode.restore(saved).map(|()| episode)
    }

    /// Goes to a snapshot of the same task, agents and actions. A recording ends, and another begins.
    pub fn restore(&mut self, saved: &Saved) -> Result<()> {
        let (own, (snapshot, progress)) = (self.own.clone(), saved.state(&self.own)?);
        if let Some(difference) = own.difference_from(&progress.task) {
            return Err(refusal(difference));
        } else if self.folder.is_some() {
            self.play_again(&progress.task, progress.seed, &progress.moves)?;
        } else {
            self.session.restore(snapshot);
            self.progress = progress.clone();
        }
        self.adopt(own);
        Ok(())
    }
}

impl Saved {
    /// `near` spares loading a task that is loaded already.
    fn state(&self, near: &Arc<Task>) -> Result<&(Snapshot, Progress)> {
        let (None, Some(stored)) = (self.state.get(), &self.stored) else {
            return self.state.get().ok_or_else(|| refusal("it is empty"));
        };
        let settings: Settings = serde_json::from_str(&stored.settings).map_err(|_| refusal("it is damaged"))?;
        let task = if settings == near.settings { near.clone() } else { Task::load(settings)?.into() };
        let mut episode = Episode::start(&task, stored.seed, None)?;
        episode.play_again(&task, stored.seed, &stored.moves)?;
        if episode.simulation().state_hash() != stored.state_hash {
            return Err(refusal("the task or its map has changed since it was taken"));
        }
        Ok(self.state.get_or_init(|| (episode.simulation().snapshot(), episode.progress.clone())))
    }

    /// Whether restoring it needs no [`Self::prepare`].
    pub fn is_prepared(&self) -> bool {
        self.state.get().is_some()
    }

    /// Makes a stored one ready to be restored, which may load its maps.
    pub fn prepare(&self, near: &Arc<Task>) -> Result<()> {
        self.state(near).map(drop)
    }

    /// Bytes that [`Self::from_bytes`] reads, in any process with the same release.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let encode = |stored: &Stored| postcard::to_stdvec(stored).map_err(|error| Error::new("snapshot", error));
        let (None, Some((snapshot, progress))) = (&self.stored, self.state.get()) else {
            return encode(self.stored.as_ref().ok_or_else(|| refusal("it is empty"))?);
        };
        encode(&Stored {
            version: SIMULATION_VERSION.to_owned(),
            settings: serde_json::to_string(&progress.task.settings).map_err(|error| Error::new("snapshot", error))?,
            seed: progress.seed,
            moves: progress.moves.clone(),
            state_hash: Scenario::resume(snapshot).state_hash(),
        })
    }

    /// See [`Self::to_bytes`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        if postcard::from_bytes::<&str>(bytes).is_ok_and(|version| version != SIMULATION_VERSION) {
            return Err(refusal("it was taken with another version of the simulation"));
        }
        Ok(Self {
            stored: Some(postcard::from_bytes(bytes).map_err(|_| refusal("it is damaged"))?),
            state: OnceLock::new(),
        })
    }
}
