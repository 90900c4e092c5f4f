//! The native half of the Python package. Requests and results cross as the library's own serde types, and observations
//! as NumPy arrays.

mod episodes;
mod maps;
mod matches;
mod studies;
mod tasks;

use std::sync::{Mutex, MutexGuard, PoisonError};

use defilade::SIMULATION_VERSION;
use defilade::env::{LABELS, TERMS};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

pyo3::create_exception!(defilade, Error, PyValueError, "Input that cannot be used, with its place and cause.");

fn raised(error: defilade::Error) -> PyErr {
    Error::new_err(error.remedy().map_or(error.to_string(), |remedy| format!("{error}; {remedy}")))
}

/// A request from dictionaries, lists and plain values. The error names the key that is wrong.
fn from_python<T: DeserializeOwned>(value: &Bound<PyAny>) -> PyResult<T> {
    serde_path_to_error::deserialize(&mut pythonize::Depythonizer::from_object(value)).map_err(|error| {
        let key = error.path().iter().rev().find(|part| matches!(part, serde_path_to_error::Segment::Map { .. }));
        Error::new_err(key.map_or_else(|| error.inner().to_string(), |key| format!("{key}: {}", error.inner())))
    })
}

/// What the command of the same name prints as JSON, as dictionaries and lists.
fn to_python<'py>(python: Python<'py>, value: &impl Serialize) -> PyResult<Bound<'py, PyAny>> {
    // Going by JSON's data model makes every vector a list, and not a tuple.
    let value = serde_json::to_value(value).map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
    Ok(pythonize::pythonize(python, &value)?)
}

#[pyfunction]
fn main(python: Python, arguments: Vec<std::ffi::OsString>) -> u8 {
    python.detach(|| defilade::run_command(arguments, &[]))
}

fn built(pool: rayon::ThreadPoolBuilder) -> PyResult<rayon::ThreadPool> {
    pool.build().map_err(|error| PyRuntimeError::new_err(error.to_string()))
}

fn pool(threads: usize) -> PyResult<rayon::ThreadPool> {
    built(rayon::ThreadPoolBuilder::new().num_threads(threads))
}

/// Without the GIL, and on threads of its own: those of rayon's global pool would be missing after a fork.
fn loading<T: Send>(python: Python, work: impl FnOnce() -> defilade::Result<T> + Send) -> PyResult<T> {
    let pool = pool(0)?;
    python.detach(|| pool.install(work)).map_err(raised)
}

/// Without the GIL, and on the caller's thread alone, even with a crowd that would otherwise use rayon's global pool.
fn stepping<T: Send>(python: Python, work: impl FnOnce() -> T + Send) -> PyResult<T> {
    if rayon::current_thread_index().is_none() {
        // The thread is this pool's only member for the rest of its life, so the pool survives a fork.
        std::mem::forget(built(rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread())?);
    }
    Ok(python.detach(work))
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("Error", module.py().get_type::<Error>())?;
    module.add("TASKS", Vec::from_iter(defilade::ScenarioSource::built_in_tasks()))?;
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("LABELS", LABELS)?;
    module.add("SIMULATION_VERSION", SIMULATION_VERSION)?;
    module.add("TERMS", TERMS)?;
    module.add_function(wrap_pyfunction!(main, module)?)?;
    module.add_function(wrap_pyfunction!(maps::check_weapon, module)?)?;
    module.add_function(wrap_pyfunction!(maps::generate, module)?)?;
    module.add_function(wrap_pyfunction!(studies::league, module)?)?;
    module.add_function(wrap_pyfunction!(studies::run, module)?)?;
    module.add_function(wrap_pyfunction!(studies::trial, module)?)?;
    module.add_function(wrap_pyfunction!(studies::verify, module)?)?;
    module.add_class::<maps::Map>()?;
    module.add_class::<matches::Match>()?;
    module.add_class::<matches::Snapshot>()?;
    module.add_class::<episodes::Batch>()?;
    module.add_class::<tasks::Task>()?;
    module.add_class::<tasks::Saved>()
}
