//! A loaded task, and the snapshots of its episodes.

use std::sync::Arc;

use defilade::env::{self, Array, Observations};
use numpy::IntoPyArray;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::{from_python, loading, raised, to_python};

/// Flat, with one agent after another.
pub fn arrays(python: Python<'_>, observations: Observations) -> Vec<Bound<'_, PyAny>> {
    let array = |array| match array {
        Array::Floats(numbers) => numbers.into_pyarray(python).into_any(),
        Array::Bytes(bytes) => bytes.into_pyarray(python).into_any(),
    };
    observations.arrays.into_iter().map(array).collect()
}

#[pyclass(frozen, module = "defilade._native")]
pub struct Task(pub Arc<env::Task>);

#[pymethods]
impl Task {
    #[new]
    fn new(settings: &Bound<PyAny>) -> PyResult<Self> {
        let (python, settings) = (settings.py(), from_python(settings)?);
        loading(python, || Ok(Self(env::Task::load(settings)?.into())))
    }

    fn describe<'py>(&self, python: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(python, &self.0.describe())
    }

    /// Each agent's name and team, and how many of them are learners.
    fn members(&self) -> (Vec<(String, u8)>, usize) {
        (self.0.members.clone(), self.0.learners)
    }

    fn name(&self) -> &str {
        &self.0.name
    }

    fn state_size(&self) -> PyResult<usize> {
        self.0.state_size().map_err(raised)
    }
}

#[pyclass(frozen, module = "defilade._native")]
pub struct Saved(pub env::Saved);

#[pymethods]
impl Saved {
    #[new]
    fn new(bytes: &[u8]) -> PyResult<Self> {
        env::Saved::from_bytes(bytes).map(Self).map_err(raised)
    }

    fn __reduce__<'py>(&self, python: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        (python.get_type::<Self>(), (self.0.to_bytes().map_err(raised)?,)).into_bound_py_any(python)
    }
}
