//! A match, driven by the agent protocol's actions.

use std::path::PathBuf;
use std::sync::Mutex;

use defilade::{Aim, BodyId, Input, Scenario, ScenarioSource, Session};
use pyo3::prelude::*;

use crate::{Error, from_python, loading, locked, raised, stepping, to_python};

#[pyclass(frozen, module = "defilade._native")]
pub struct Match(Mutex<Session>);

#[pyclass(frozen, module = "defilade._native")]
pub struct Snapshot(defilade::Snapshot);

#[pymethods]
impl Match {
    #[new]
    fn new(scenario: PathBuf, settings: &Bound<PyAny>, seed: u64, record: Option<PathBuf>) -> PyResult<Self> {
        let changes: toml::Table = from_python(settings)?;
        loading(settings.py(), || {
            let source = ScenarioSource::open(scenario)?;
            let source = changes.iter().try_fold(source, |source, (key, value)| source.with_value(key, value))?;
            Ok(Self(Session::in_folder(&Scenario::draw(source, seed)?, seed, record.as_deref())?.into()))
        })
    }

    fn names(&self) -> Vec<String> {
        let session = locked(&self.0);
        let simulation = session.simulation();
        simulation.body_ids().map(|id| simulation.name(id).to_owned()).collect()
    }

    fn observe<'py>(&self, python: Python<'py>, body: u32) -> PyResult<Bound<'py, PyAny>> {
        let observation = locked(&self.0).simulation().observe(BodyId(body));
        to_python(python, &observation)
    }

    fn cast_rays<'py>(
        &self,
        python: Python<'py>,
        body: u32,
        fan: Vec<(f64, f64)>,
        range_m: f64,
    ) -> PyResult<Bound<'py, PyAny>> {
        if !fan.iter().all(|(yaw_rad, pitch_rad)| (yaw_rad + pitch_rad).is_finite()) {
            return Err(Error::new_err("fan: an angle must be a finite number"));
        }
        let fan = fan.into_iter().map(|(yaw_rad, pitch_rad)| Aim { yaw_rad, pitch_rad });
        let rays = locked(&self.0).simulation().cast_rays(BodyId(body), fan, range_m);
        to_python(python, &rays)
    }

    fn act(&self, body: u32, actions: &Bound<PyAny>) -> PyResult<()> {
        let actions = from_python(actions)?;
        locked(&self.0).apply_actions(BodyId(body), actions).map_err(raised)
    }

    /// It stops at the end of the match, and for Ctrl-C.
    fn step(&self, python: Python, ticks: u64) -> PyResult<()> {
        const AT_ONCE: u64 = 600;
        for done in (0..ticks).step_by(AT_ONCE as usize) {
            let goes_on = stepping(python, || {
                let mut session = locked(&self.0);
                for _ in 0..AT_ONCE.min(ticks - done) {
                    if session.simulation().outcome().is_none() {
                        session.step()?;
                    }
                }
                let goes_on = session.simulation().outcome().is_none();
                if goes_on { Ok(true) } else { session.finish_recording().map(|()| false) }
            });
            let goes_on = goes_on?.map_err(raised)?;
            python.check_signals()?;
            if !goes_on {
                break;
            }
        }
        Ok(())
    }

    fn tick(&self) -> u64 {
        locked(&self.0).simulation().tick()
    }

    fn outcome(&self) -> Option<String> {
        locked(&self.0).simulation().outcome().map(|outcome| outcome.label.clone())
    }

    fn score<'py>(&self, python: Python<'py>, body: u32) -> PyResult<Bound<'py, PyAny>> {
        let score = locked(&self.0).simulation().score(BodyId(body));
        to_python(python, &score)
    }

    fn state_hash(&self) -> u64 {
        locked(&self.0).simulation().state_hash()
    }

    fn reseed(&self, seed: u64) {
        locked(&self.0).apply(Input::Reseed(seed));
    }

    fn snapshot(&self) -> Snapshot {
        Snapshot(locked(&self.0).simulation().snapshot())
    }

    fn restore(&self, snapshot: &Snapshot) {
        locked(&self.0).restore(&snapshot.0);
    }

    fn close(&self) -> PyResult<()> {
        locked(&self.0).finish_recording().map_err(raised)
    }
}

impl Drop for Match {
    fn drop(&mut self) {
        _ = locked(&self.0).finish_recording();
    }
}
