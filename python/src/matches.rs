//! A match, driven by the agent protocol's actions.

use std::path::PathBuf;
use std::sync::Mutex;

use defilade::{Aim, BodyId, Scenario, ScenarioSource, Simulation, binding};
use pyo3::prelude::*;
use serde_json::json;

use crate::{Error, loading, locked, raised};

#[pyclass(frozen, module = "defilade._native")]
pub struct Match(Mutex<Simulation>);

#[pyclass(frozen, module = "defilade._native")]
pub struct Snapshot(defilade::Snapshot);

#[pymethods]
impl Match {
    #[new]
    fn new(python: Python, scenario: PathBuf, changes: Vec<String>, seed: u64) -> PyResult<Self> {
        loading(python, || {
            let source = changes.into_iter().fold(ScenarioSource::open(scenario)?, ScenarioSource::with_setting);
            Ok(Self(Scenario::load(source)?.start(seed).into()))
        })
    }

    fn names(&self) -> Vec<String> {
        binding::names(&locked(&self.0))
    }

    fn observe(&self, body: u32) -> String {
        json!(locked(&self.0).observe(BodyId(body))).to_string()
    }

    fn cast_rays(&self, body: u32, fan: Vec<(f64, f64)>, range_m: f64) -> PyResult<String> {
        if !fan.iter().all(|(yaw_rad, pitch_rad)| (yaw_rad + pitch_rad).is_finite()) {
            return Err(Error::new_err("fan: an angle must be a finite number"));
        }
        let fan = fan.into_iter().map(|(yaw_rad, pitch_rad)| Aim { yaw_rad, pitch_rad });
        Ok(json!(locked(&self.0).cast_rays(BodyId(body), fan, range_m)).to_string())
    }

    fn act(&self, body: u32, actions: &str) -> PyResult<()> {
        let (inputs, mut simulation) = (binding::inputs(actions, BodyId(body)).map_err(raised)?, locked(&self.0));
        inputs.into_iter().for_each(|input| simulation.apply(input));
        Ok(())
    }

    /// It stops at the end of the match, and for Ctrl-C.
    fn step(&self, python: Python, ticks: u64) -> PyResult<()> {
        const AT_ONCE: u64 = 600;
        for done in (0..ticks).step_by(AT_ONCE as usize) {
            let goes_on = python.detach(|| {
                let mut simulation = locked(&self.0);
                (0..AT_ONCE.min(ticks - done))
                    .all(|_| simulation.outcome().is_none().then(|| simulation.step()).is_some())
            });
            python.check_signals()?;
            if !goes_on {
                break;
            }
        }
        Ok(())
    }

    fn tick(&self) -> u64 {
        locked(&self.0).tick()
    }

    fn outcome(&self) -> Option<String> {
        locked(&self.0).outcome().map(|outcome| outcome.label.clone())
    }

    fn score(&self, body: u32) -> String {
        json!(locked(&self.0).score(BodyId(body))).to_string()
    }

    fn state_hash(&self) -> u64 {
        locked(&self.0).state_hash()
    }

    fn reseed(&self, seed: u64) {
        locked(&self.0).reseed(seed);
    }

    fn snapshot(&self) -> Snapshot {
        Snapshot(locked(&self.0).snapshot())
    }

    fn restore(&self, snapshot: &Snapshot) {
        locked(&self.0).restore(&snapshot.0);
    }
}
