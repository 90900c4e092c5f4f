//! The native half of the Python package. Records cross as JSON, and observations as NumPy arrays.

mod commands;
mod episodes;
mod maps;
mod matches;

use std::sync::{Mutex, MutexGuard, PoisonError};

use defilade::binding::{ACTION_SIZE, LABELS, SIMULATION_VERSION, TERMS};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

pyo3::create_exception!(defilade, Error, PyValueError, "Input that cannot be used, with its place and cause.");

fn raised(error: defilade::Error) -> PyErr {
    Error::new_err(error.remedy().map_or(error.to_string(), |remedy| format!("{error}; {remedy}")))
}

fn pool(threads: usize) -> PyResult<rayon::ThreadPool> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .map_err(|error| PyRuntimeError::new_err(error.to_string()))
}

/// Without the GIL, and on threads of its own: those of rayon's global pool would be missing after a fork.
fn loading<T: Send>(python: Python, work: impl FnOnce() -> defilade::Result<T> + Send) -> PyResult<T> {
    let pool = pool(0)?;
    python.detach(|| pool.install(work)).map_err(raised)
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("Error", module.py().get_type::<Error>())?;
    module.add("ACTION_SIZE", ACTION_SIZE)?;
    module.add("LABELS", LABELS)?;
    module.add("SIMULATION_VERSION", SIMULATION_VERSION)?;
    module.add("TERMS", TERMS)?;
    module.add_function(wrap_pyfunction!(commands::answer, module)?)?;
    module.add_function(wrap_pyfunction!(commands::main, module)?)?;
    module.add_class::<maps::Map>()?;
    module.add_class::<matches::Match>()?;
    module.add_class::<matches::Snapshot>()?;
    module.add_class::<episodes::Batch>()?;
    module.add_class::<episodes::Saved>()
}
