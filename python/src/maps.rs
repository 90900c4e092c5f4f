//! A map to plan on.

use defilade::{Armoury, DVec3, MapSource, Place, Planner, Risk, RiskSettings, Stage, Threat};
use pyo3::prelude::*;
use serde_json::json;

use crate::{Error, loading, raised};

#[pyclass(frozen, module = "defilade._native")]
pub struct Map {
    stage: Stage,
    armoury: Armoury,
}

#[pymethods]
impl Map {
    #[new]
    fn new(python: Python, source: &str, units_per_metre: Option<f64>) -> PyResult<Self> {
        loading(python, || {
            let source = units_per_metre.into_iter().fold(MapSource::open(source)?, MapSource::with_units_per_metre);
            Ok(Self { stage: Stage::load(&source)?, armoury: Armoury::built_in() })
        })
    }

    fn warnings(&self) -> Vec<String> {
        self.stage.warnings().to_vec()
    }

    fn place(&self, point: &str) -> PyResult<[f64; 3]> {
        self.stage.place(point, "point").map(|place| place.feet().to_array()).map_err(raised)
    }

    fn snap(&self, point: [f64; 3]) -> Option<[f64; 3]> {
        Some(DVec3::from_array(point))
            .filter(|it| it.is_finite())
            .and_then(|it| self.stage.snap(it))
            .map(|it| it.feet().to_array())
    }

    fn has_line_of_sight(&self, start: [f64; 3], end: [f64; 3]) -> PyResult<bool> {
        let [start, end] = [start, end].map(DVec3::from_array);
        if !(start.is_finite() && end.is_finite()) {
            return Err(Error::new_err("a point must be three finite numbers"));
        }
        Ok(self.stage.has_line_of_sight(start, end))
    }

    fn plan(
        &self,
        python: Python,
        ends: [String; 2],
        planner: &str,
        enemies: Vec<(String, String)>,
        risk: f64,
    ) -> PyResult<String> {
        let planner: Planner =
            serde_json::from_value(planner.into()).map_err(|why| Error::new_err(format!("planner: {why}")))?;
        let mut settings = RiskSettings::default();
        settings.risk_vs_time = Some(risk)
            .filter(|it| (0.0..=1e6).contains(it))
            .ok_or_else(|| Error::new_err("risk: give a number from 0 to 1000000"))?;
        let plan = || {
            let threat = |(at, weapon): &(String, String)| {
                Ok(Threat {
                    feet: self.stage.place(at, "enemies")?.feet(),
                    weapon: self.armoury.get(weapon, "enemies")?,
                })
            };
            let threats: Vec<Threat> = enemies.iter().map(threat).collect::<defilade::Result<_>>()?;
            let [start, goal]: [Place; 2] = [self.stage.place(&ends[0], "start")?, self.stage.place(&ends[1], "goal")?];
            let risk = Risk::new(&self.stage, &threats, settings);
            Ok(json!(planner.plan(&risk, start, goal).map(|route| json!({
                "points": route.points().collect::<Vec<_>>(),
                "postures": route.postures().collect::<Vec<_>>(),
                "pauses_s": route.pauses_s().collect::<Vec<_>>(),
                "length_m": route.length_m(),
                "time_s": route.nominal_time_s(),
                "hit_probability": risk.along(&route),
                "forecast": risk.forecast(&route).hit_probability,
            }))))
        };
        python.detach(plan).map(|route| route.to_string()).map_err(raised)
    }
}
