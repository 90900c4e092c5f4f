//! The command line in this process, with Python callables as planners.

use std::ffi::OsString;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use defilade::trial::{Case, Planner, Step};
use defilade::{DVec3, binding};
use pyo3::prelude::*;

use crate::{locked, raised};

/// It is given the case's number, start, goal and enemies, and gives each step's feet, crouch and pause.
struct Callable<'a> {
    name: String,
    function: Py<PyAny>,
    /// The first exception, which is raised again once the study has stopped.
    failure: &'a Mutex<Option<PyErr>>,
}

impl Planner for Callable<'_> {
    fn plan(&self, case: &Case) -> defilade::Result<Vec<Step>> {
        let enemies: Vec<([f64; 3], &str)> =
            case.threats.iter().map(|it| (it.feet.to_array(), binding::weapon_name(&it.weapon))).collect();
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

#[pyfunction]
pub fn answer(python: Python, arguments: Vec<String>, planners: Vec<(String, Py<PyAny>)>) -> PyResult<String> {
    let failure = Mutex::new(None);
    let callable = |(name, function)| Callable { name, function, failure: &failure };
    let callables: Vec<Callable> = planners.into_iter().map(callable).collect();
    let named: Vec<(&str, &dyn Planner)> = callables.iter().map(|it| (it.name.as_str(), it as &dyn Planner)).collect();
    let answered = interruptible(python, |stop| binding::answer(&arguments, &named, stop))?;
    answered.map_err(|error| locked(&failure).take().unwrap_or_else(|| raised(error)))
}

#[pyfunction]
pub fn main(python: Python, arguments: Vec<OsString>) -> u8 {
    python.detach(|| binding::exit_status(arguments, &[]))
}
