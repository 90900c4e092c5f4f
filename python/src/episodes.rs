//! Episodes of one task, stepped together without the GIL. Every array has a row for each agent of each episode.

use std::num::NonZeroU16;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use defilade::env::{self, Choice, Episode, Observations, TERMS, Verdict};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::tasks::{Saved, Task, arrays};
use crate::{Error, loading, locked, raised, stepping, to_python};

type Row<'py, T> = Bound<'py, PyArray1<T>>;
/// The results, the observations, and whether each episode is over.
type Advanced<'py> = (Row<'py, f64>, Vec<Bound<'py, PyAny>>, Vec<bool>);

/// After its terms, an agent's results have whether it is in play, terminated and truncated, its reward, and then its action.
const MORE: usize = 4;

#[pyclass(frozen, module = "defilade._native")]
pub struct Batch {
    task: Arc<env::Task>,
    /// Each is `None` until it is first reset.
    episodes: Mutex<Vec<Option<Episode>>>,
    count: usize,
    folder: Option<PathBuf>,
    /// 1 to stay on the caller's thread, and 0 for one a core.
    threads: usize,
    /// With the id of the process that made it.
    pool: Mutex<Option<(u32, Arc<rayon::ThreadPool>)>>,
}

/// What one episode is to do.
enum Work {
    Step(Arc<[Choice]>),
    Restart(u64, Arc<env::Task>),
    Nothing,
}

fn started(episode: &mut Option<Episode>) -> defilade::Result<&mut Episode> {
    episode.as_mut().ok_or_else(|| defilade::Error::new("the environment", "call reset() first"))
}

fn write_results(task: &env::Task, episode: &Episode, verdict: Option<Verdict>, rows: &mut [f64], width: usize) {
    for (agent, (row, is_in_play)) in rows.chunks_mut(width).zip(episode.in_play()).enumerate() {
        row[TERMS.len()] = is_in_play.into();
        if let Some(Verdict { terms, actions, is_terminated, is_truncated }) = &verdict {
            row[..TERMS.len()].copy_from_slice(&terms[agent]);
            row[TERMS.len() + 1..][..MORE - 1].copy_from_slice(&[
                (*is_terminated).into(),
                (*is_truncated).into(),
                task.reward(&terms[agent]),
            ]);
            row[TERMS.len() + MORE..].copy_from_slice(&actions[agent]);
        }
    }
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

    /// Gives each episode one of `items` to work with.
    fn each_with<I: Send, T: Send>(
        &self,
        python: Python,
        items: Vec<I>,
        work: impl Fn(&mut Option<Episode>, I) -> defilade::Result<T> + Sync,
    ) -> PyResult<Vec<T>> {
        let pool = self.pool()?;
        let done: Vec<defilade::Result<T>> = stepping(python, || {
            let episodes: &mut [Option<Episode>] = &mut locked(&self.episodes);
            match &pool {
                // One at a time, since a step that plans a route takes many times as long as the others.
                Some(pool) => pool
                    .install(|| episodes.par_iter_mut().zip(items).with_max_len(1).map(|(a, b)| work(a, b)).collect()),
                None => episodes.iter_mut().zip(items).map(|(episode, item)| work(episode, item)).collect(),
            }
        })?;
        done.into_iter().collect::<Result<_, _>>().map_err(raised)
    }

    fn each<T: Send>(&self, python: Python, work: impl Fn(&mut Episode) -> T + Sync) -> PyResult<Vec<T>> {
        self.each_with(python, vec![(); self.count], |episode, ()| started(episode).map(&work))
    }

    /// `drivers` has a number for each agent: 0 for its action, 1 for a demonstration and 2 for its brain.
    fn steps(&self, actions: &[f64], drivers: &[u8]) -> PyResult<Vec<Work>> {
        let (agents, width) = (self.task.members.len(), self.task.action_width());
        if drivers.len() != self.count * agents || actions.len() != drivers.len() * width {
            return Err(Error::new_err(format!("action: give {width} numbers for each agent")));
        }
        let choice = |(action, driver): (&[f64], &u8)| match driver {
            0 => Choice::Action(action.to_vec()),
            1 => Choice::Demonstration,
            _ => Choice::Brain,
        };
        let mut choices = actions.chunks(width).zip(drivers).map(choice);
        Ok((0..self.count).map(|_| Work::Step(choices.by_ref().take(agents).collect())).collect())
    }

    /// Does the work, and observes each episode that had any, or with `observes_all` every one.
    fn run<'py>(&self, python: Python<'py>, work: Vec<Work>, observes_all: bool) -> PyResult<Advanced<'py>> {
        let (agents, width) = (self.task.members.len(), TERMS.len() + MORE + self.task.action_width());
        let mut results = vec![0.0; self.count * agents * width];
        let mut observations = Observations::new(&self.task, self.count * agents);
        let mut rows = observations.rows();
        let items = work.into_iter().zip(results.chunks_mut(agents * width)).zip(rows.chunks_mut(agents)).collect();
        let are_over = self.each_with(python, items, |slot, ((work, results), rows)| {
            let verdict = match (work, &mut *slot) {
                (Work::Nothing, slot) if !observes_all => return Ok(started(slot)?.is_over()),
                (Work::Nothing, _) => None,
                (Work::Step(choices), slot) => Some(started(slot)?.step(choices)?),
                (Work::Restart(seed, task), Some(episode)) => episode.restart(&task, seed).map(|()| None)?,
                (Work::Restart(seed, task), slot) => {
                    *slot = Some(Episode::start(&task, seed, self.folder.as_deref())?);
                    None
                }
            };
            let episode = started(slot)?;
            write_results(&self.task, episode, verdict, results, width);
            episode.observe(&self.task, rows);
            Ok(episode.is_over())
        })?;
        Ok((results.into_pyarray(python), arrays(python, observations), are_over))
    }
}

#[pymethods]
impl Batch {
    #[new]
    fn new(task: &Task, count: usize, threads: usize, folder: Option<PathBuf>) -> Self {
        let episodes = Mutex::new((0..count).map(|_| None).collect());
        Self { task: task.0.clone(), episodes, count, folder, threads, pool: Mutex::default() }
    }

    /// Each episode that has a seed and a task in `restarts` begins anew. With `actions`, the others step.
    fn advance<'py>(
        &self,
        python: Python<'py>,
        actions: Option<(PyReadonlyArray1<f64>, Vec<u8>)>,
        restarts: Vec<(usize, u64, PyRef<Task>)>,
        observes_all: bool,
    ) -> PyResult<Advanced<'py>> {
        let mut work = match actions {
            Some((actions, drivers)) => self.steps(actions.as_slice()?, &drivers)?,
            None => (0..self.count).map(|_| Work::Nothing).collect(),
        };
        for (index, seed, task) in restarts {
            work.get_mut(index).into_iter().for_each(|work| *work = Work::Restart(seed, task.0.clone()));
        }
        // A bad action for one episode must not leave the others a step ahead.
        if self.count > 1 {
            let check = |(episode, work): (&mut Option<Episode>, &Work)| match work {
                Work::Step(choices) => started(episode)?.check(choices),
                _ => Ok(()),
            };
            python.detach(|| locked(&self.episodes).iter_mut().zip(&work).try_for_each(check)).map_err(raised)?;
        }
        self.run(python, work, observes_all)
    }

    fn render<'py>(&self, python: Python<'py>, size: [NonZeroU16; 2], is_from_above: bool) -> PyResult<Row<'py, u8>> {
        let size = size.map(|side| usize::from(side.get()));
        Ok(self.each(python, |episode| episode.render(size, is_from_above))?.concat().into_pyarray(python))
    }

    fn states<'py>(&self, python: Python<'py>) -> PyResult<Vec<Row<'py, f32>>> {
        Ok(self.each(python, |episode| episode.state())?.into_iter().map(|it| it.into_pyarray(python)).collect())
    }

    /// One episode's bodies as they really are, or else the events of its last step.
    fn truth<'py>(&self, python: Python<'py>, index: usize, of_bodies: bool) -> PyResult<Bound<'py, PyAny>> {
        let value = python.detach(|| {
            let mut episodes = locked(&self.episodes);
            let episode = episodes.get_mut(index)?.as_ref()?;
            if of_bodies { serde_json::to_value(episode.bodies()) } else { serde_json::to_value(episode.events()) }.ok()
        });
        to_python(python, &value)
    }

    fn state_hashes(&self, python: Python) -> PyResult<Vec<u64>> {
        self.each(python, |episode| episode.simulation().state_hash())
    }

    fn snapshot(&self, python: Python) -> PyResult<Vec<Saved>> {
        self.each(python, |episode| Saved(episode.save()))
    }

    /// Each episode gets a snapshot, and perhaps a seed for its luck and one for its hidden enemies.
    fn restore(&self, python: Python, each: Vec<(Py<Saved>, Option<u64>, Option<u64>)>) -> PyResult<()> {
        for saved in each.iter().map(|(saved, ..)| &saved.get().0).filter(|saved| !saved.is_prepared()) {
            loading(python, || saved.prepare(&self.task))?;
        }
        let restored = self.each_with(python, each.iter().collect(), |slot, (saved, luck, hidden)| {
            match slot {
                Some(episode) => episode.restore(&saved.get().0)?,
                None => *slot = Some(Episode::resume(&self.task, &saved.get().0, self.folder.as_deref())?),
            }
            let episode = started(slot)?;
            luck.iter().for_each(|&seed| episode.reseed(seed));
            hidden.iter().for_each(|&seed| episode.redraw_hidden(seed));
            Ok(())
        });
        restored.map(drop)
    }

    fn close(&self, python: Python) -> PyResult<()> {
        python
            .detach(|| locked(&self.episodes).iter_mut().flatten().try_for_each(Episode::finish_recording))
            .map_err(raised)
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        std::mem::forget(locked(&self.pool).take_if(|(owner, _)| *owner != std::process::id()));
    }
}
