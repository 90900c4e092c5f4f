//! Trials, leagues, series of matches and verifying: work that is long enough to need Ctrl-C.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use defilade::env::{self, Observations, Policy};
use defilade::trial::{Case, LeagueRequest, Planner, Step, TrialRequest};
use defilade::{DVec3, Recording, SeriesRequest, Terminal, cancellable};
use pyo3::prelude::*;

use crate::tasks::{Task, arrays};
use crate::{from_python, locked, raised, to_python};

/// As a planner, it is given the case's number, start, goal and enemies, and gives each step's feet, crouch and pause.
struct Callable<'a> {
    name: String,
    function: Py<PyAny>,
    /// The first exception, which is raised again once the study has stopped.
    failure: &'a Mutex<Option<PyErr>>,
}

impl Planner for Callable<'_> {
    fn plan(&self, case: &Case) -> defilade::Result<Vec<Step>> {
        let enemies: Vec<([f64; 3], &str)> =
            case.threats.iter().map(|it| (it.feet.to_array(), it.weapon.name())).collect();
        let arguments = (case.number, case.start.feet().to_array(), case.goal.feet().to_array(), enemies);
        let steps = Python::attach(|python| {
            self.function.call1(python, arguments)?.extract::<Vec<([f64; 3], bool, f64)>>(python)
        });
        let step = |(feet, crouches, pause_s)| Step { feet: DVec3::from_array(feet), crouches, pause_s };
        steps.map(|steps| steps.into_iter().map(step).collect()).map_err(|error| {
            locked(self.failure).get_or_insert(error);
            defilade::Error::new(&self.name, "the planner raised an exception")
        })
    }

    fn may_change(&self) -> bool {
        true
    }
}

/// Its function is given the number of agents and their observations, and gives their actions as one list.
struct Trained<'a> {
    task: Py<Task>,
    callable: Callable<'a>,
}

impl Policy for Trained<'_> {
    fn task(&self) -> &Arc<env::Task> {
        &self.task.get().0
    }

    fn act(&self, agents: usize, observations: Observations) -> defilade::Result<Vec<f64>> {
        let Callable { name, function, failure } = &self.callable;
        let actions =
            Python::attach(|python| function.call1(python, (agents, arrays(python, observations)))?.extract(python));
        actions.map_err(|error| {
            locked(failure).get_or_insert(error);
            defilade::Error::new(name, "the policy raised an exception")
        })
    }
}

/// Python handles Ctrl-C only on its main thread, so the work goes on another, and is told to stop if a handler raises.
fn interruptible<T: Send>(python: Python, work: impl FnOnce(Arc<AtomicBool>) -> T + Send) -> PyResult<T> {
    const CHECK_EVERY: Duration = Duration::from_millis(50);
    let (stop, caller) = (Arc::new(AtomicBool::new(false)), std::thread::current());
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let worker = scope.spawn(|| {
            let result = work(stop.clone());
            is_done.store(true, Ordering::Release);
            caller.unpark();
            result
        });
        let mut signalled = Ok(());
        while signalled.is_ok() && !is_done.load(Ordering::Acquire) && !worker.is_finished() {
            python.detach(|| std::thread::park_timeout(CHECK_EVERY));
            signalled = python.check_signals();
        }
        stop.store(true, Ordering::Relaxed);
        let result = python.detach(|| worker.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        signalled.map(|()| result)
    })
}

/// The results, and the numbers of the cases that their rows are of.
#[pyfunction]
pub fn trial<'py>(
    request: &Bound<'py, PyAny>,
    planners: Vec<(String, Py<PyAny>)>,
    threads: usize,
) -> PyResult<(Bound<'py, PyAny>, Vec<u64>)> {
    let python = request.py();
    let request: TrialRequest = from_python(request)?;
    let failure = Mutex::new(None);
    let callable = |(name, function)| Callable { name, function, failure: &failure };
    let callables: Vec<Callable> = planners.into_iter().map(callable).collect();
    let named: Vec<(&str, &dyn Planner)> = callables.iter().map(|it| (it.name.as_str(), it as &dyn Planner)).collect();
    let outcome = interruptible(python, |stop| cancellable(threads, stop, || request.run(&named, &Terminal)))?;
    let outcome = outcome.map_err(|error| locked(&failure).take().unwrap_or_else(|| raised(error)))?;
    outcome.saved.map_err(raised)?;
    Ok((to_python(python, &outcome.results)?, outcome.cases))
}

#[pyfunction]
pub fn run<'py>(request: &Bound<'py, PyAny>, threads: usize) -> PyResult<Bound<'py, PyAny>> {
    let python = request.py();
    let request: SeriesRequest = from_python(request)?;
    let series = interruptible(python, |stop| cancellable(threads, stop, || request.run(&Terminal)))?;
    to_python(python, &series.map_err(raised)?)
}

#[pyfunction]
pub fn league<'py>(
    request: &Bound<'py, PyAny>,
    programs: Vec<String>,
    policies: Vec<(String, Py<Task>, Py<PyAny>)>,
    threads: usize,
) -> PyResult<Bound<'py, PyAny>> {
    let (python, failure) = (request.py(), Mutex::new(None));
    let trained = |(name, task, function)| Trained { task, callable: Callable { name, function, failure: &failure } };
    let trained: Vec<Trained> = policies.into_iter().map(trained).collect();
    let policies: Vec<(&str, &dyn Policy)> =
        trained.iter().map(|it| (it.callable.name.as_str(), it as &dyn Policy)).collect();
    let request = from_python::<LeagueRequest>(request)?.with_programs(&programs);
    let request = request.and_then(|it| it.with_policies(policies.iter().map(|&(name, _)| name))).map_err(raised)?;
    let outcome =
        interruptible(python, |stop| cancellable(threads, stop, || request.run_policies(&policies, &Terminal)))?;
    let outcome = outcome.map_err(|error| locked(&failure).take().unwrap_or_else(|| raised(error)))?;
    outcome.saved.map_err(raised)?;
    to_python(python, &outcome.results)
}

#[pyfunction]
pub fn verify(python: Python<'_>, recording: PathBuf) -> PyResult<Bound<'_, PyAny>> {
    to_python(python, &crate::loading(python, || Recording::open(recording)?.verify(|| {}))?)
}
