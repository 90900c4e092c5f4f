//! Episodes of one task, stepped together without the GIL. Every array has a row for each agent of each episode.

use std::num::NonZeroU16;
use std::sync::{Arc, Mutex};

use defilade::env::{self, ACTION_SIZE, Controls, Episode, TERMS, Task, Verdict};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::{Error, loading, locked, raised};

type Row<'py, T> = Bound<'py, PyArray1<T>>;

#[pyclass(frozen, module = "defilade._native")]
pub struct Saved(Vec<env::Saved>);

#[pyclass(frozen, module = "defilade._native")]
pub struct Batch {
    task: Arc<Task>,
    episodes: Mutex<Vec<Episode>>,
    /// 1 to stay on the caller's thread, and 0 for one a core.
    threads: usize,
    /// With the id of the process that made it.
    pool: Mutex<Option<(u32, Arc<rayon::ThreadPool>)>>,
}

impl Batch {
    /// A forked process inherits the pool but none of its threads, and would wait for them for ever.
    fn pool(&self) -> PyResult<Option<Arc<rayon::ThreadPool>>> {
        let mut pool = locked(&self.pool);
        if self.threads != 1 && pool.as_ref().is_none_or(|(owner, _)| *owner != std::process::id()) {
            // Dropping the inherited one would take locks that its lost threads may hold.
            std::mem::forget(pool.replace((std::process::id(), crate::pool(self.threads)?.into())));
        }
        Ok(pool.as_ref().map(|(_, pool)| pool.clone()))
    }

    fn each<T: Send>(&self, python: Python, work: impl Fn(usize, &mut Episode) -> T + Sync) -> PyResult<Vec<T>> {
        let pool = self.pool()?;
        let done: Vec<T> = python.detach(|| {
            let episodes: &mut [Episode] = &mut locked(&self.episodes);
            match &pool {
                Some(pool) => {
                    pool.install(|| episodes.par_iter_mut().enumerate().map(|(index, it)| work(index, it)).collect())
                }
                None => episodes.iter_mut().enumerate().map(|(index, it)| work(index, it)).collect(),
            }
        });
        if done.is_empty() { Err(Error::new_err("call reset() first")) } else { Ok(done) }
    }
}

#[pymethods]
impl Batch {
    #[new]
    fn new(python: Python, settings: &Bound<PyAny>, threads: usize) -> PyResult<Self> {
        let settings = crate::from_python(settings)?;
        let task = loading(python, || Task::load(settings))?.into();
        Ok(Self { task, episodes: Mutex::default(), threads, pool: Mutex::default() })
    }

    fn names(&self) -> Vec<String> {
        self.task.names.clone()
    }

    fn features(&self) -> usize {
        self.task.features()
    }

    fn reset(&self, python: Python, seeds: Vec<u64>) -> PyResult<()> {
        let start = |seed: &u64| Episode::start(self.task.clone(), *seed);
        let pool = self.pool()?;
        let started = python.detach(|| {
            let episodes = match &pool {
                Some(pool) => pool.install(|| seeds.par_iter().map(start).collect::<Result<_, _>>()),
                None => seeds.iter().map(start).collect(),
            };
            episodes.map(|episodes| *locked(&self.episodes) = episodes)
        });
        started.map_err(raised)
    }

    /// Begins anew only the episodes that have a seed.
    fn reset_some(&self, python: Python, seeds: Vec<Option<u64>>) -> PyResult<()> {
        let restarted = self.each(python, |index, episode| match seeds.get(index).copied().flatten() {
            Some(seed) => Episode::start(self.task.clone(), seed).map(|new| *episode = new),
            None => Ok(()),
        })?;
        restarted.into_iter().collect::<Result<(), _>>().map_err(raised)
    }

    /// An agent that is not `driven` is left to its brain. An episode that has a seed in `restarts` begins anew instead.
    /// Each agent's row has the terms, terminated, truncated, and then the action that was taken.
    fn step<'py>(
        &self,
        python: Python<'py>,
        actions: PyReadonlyArray1<f32>,
        driven: Vec<bool>,
        restarts: Vec<Option<u64>>,
    ) -> PyResult<Row<'py, f64>> {
        let (agents, (actions, _)) = (self.task.agents(), actions.as_slice()?.as_chunks::<ACTION_SIZE>());
        let actions: Vec<Option<Controls>> =
            actions.iter().zip(driven).map(|(it, is_driven)| is_driven.then_some(*it)).collect();
        if actions.iter().flatten().flatten().any(|number| number.is_nan()) {
            return Err(Error::new_err("action: it holds NaN"));
        }
        let verdicts = self.each(python, |index, episode| match restarts.get(index).copied().flatten() {
            Some(seed) => Episode::start(self.task.clone(), seed)
                .map(|new| *episode = new)
                .map(|()| vec![Verdict::default(); agents]),
            None if episode.is_over() => Err(defilade::Error::new("step", "the episode is over; call reset()")),
            None => Ok(episode.step(actions.get(index * agents..(index + 1) * agents).unwrap_or_default())),
        })?;
        let mut rows = Vec::with_capacity(actions.len() * (TERMS.len() + 2 + ACTION_SIZE));
        for verdict in verdicts.into_iter().collect::<Result<Vec<_>, _>>().map_err(raised)?.into_iter().flatten() {
            rows.extend(verdict.terms);
            rows.extend([verdict.is_terminated, verdict.is_truncated].map(f64::from));
            rows.extend(verdict.controls.map(f64::from));
        }
        Ok(rows.into_pyarray(python))
    }

    fn observe<'py>(&self, python: Python<'py>) -> PyResult<Row<'py, f32>> {
        let rows = self.each(python, |_, episode| {
            let mut rows = vec![0.0; self.task.agents() * self.task.features()];
            episode.observe(&mut rows);
            rows
        })?;
        Ok(rows.concat().into_pyarray(python))
    }

    fn draw<'py>(&self, python: Python<'py>, size: [NonZeroU16; 2]) -> PyResult<(Row<'py, f32>, Row<'py, u8>)> {
        let size = size.map(|side| usize::from(side.get()));
        let pixels = self.task.agents() * size[0] * size[1];
        let pictures = self.each(python, |_, episode| {
            let (mut depths, mut labels) = (vec![0.0; pixels], vec![0; pixels]);
            episode.draw(size, &mut depths, &mut labels);
            (depths, labels)
        })?;
        let (depths, labels): (Vec<_>, Vec<_>) = pictures.into_iter().unzip();
        Ok((depths.concat().into_pyarray(python), labels.concat().into_pyarray(python)))
    }

    fn state_hashes(&self, python: Python) -> PyResult<Vec<u64>> {
        self.each(python, |_, episode| episode.simulation().state_hash())
    }

    fn snapshot(&self, python: Python) -> PyResult<Saved> {
        self.each(python, |_, episode| episode.save()).map(Saved)
    }

    fn restore(&self, python: Python, saved: &Saved) -> PyResult<()> {
        let count = self.each(python, |_, _| ())?.len();
        let restored =
            self.each(python, |index, episode| saved.0.len() == count && episode.restore(&saved.0[index]))?;
        restored
            .iter()
            .all(|&fits| fits)
            .then_some(())
            .ok_or_else(|| Error::new_err("the snapshot is of another task, or of other agents or episodes"))
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        std::mem::forget(locked(&self.pool).take_if(|(owner, _)| *owner != std::process::id()));
    }
}
