//! A map to plan on.

use std::path::PathBuf;
use std::sync::Arc;

use defilade::export::{self, Atlas, OutputFile, Sides};
use defilade::{Armoury, Conditions, DVec3, MapReport, MapSource, PlanRequest, Point, Stage};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::{Error, from_python, loading, raised, to_python};

type Value<'py> = Bound<'py, PyAny>;

#[pyclass(frozen, module = "defilade._native")]
pub struct Map {
    source: MapSource,
    stage: Arc<Stage>,
}

fn armoury(weapons: Option<PathBuf>) -> PyResult<Armoury> {
    weapons.into_iter().try_fold(Armoury::built_in(), Armoury::with_file).map_err(raised)
}

fn armed(conditions: &Value, weapons: Option<PathBuf>) -> PyResult<Conditions> {
    let mut conditions: Conditions = from_python(conditions)?;
    conditions.armoury = armoury(weapons)?;
    Ok(conditions)
}

#[pyfunction]
pub fn check_weapon(name: &str, weapons: Option<PathBuf>) -> PyResult<()> {
    armoury(weapons)?.get(name, "weapon").map(drop).map_err(raised)
}

#[pyfunction]
pub fn generate(style: &Value, size_m: f64, seed: &Value, to: &Value) -> PyResult<()> {
    let python = to.py();
    let (style, seed, to) = (from_python(style)?, from_python(seed)?, from_python(to)?);
    loading(python, || export::generate_town(style, size_m, seed, &to))
}

#[pymethods]
impl Map {
    #[new]
    fn new(
        source: &str,
        bytes: Option<Vec<u8>>,
        units_per_metre: Option<f64>,
        up: &Value,
        agent: &Value,
    ) -> PyResult<Self> {
        let (python, up, agent) = (up.py(), from_python(up)?, from_python(agent)?);
        loading(python, || {
            let source =
                bytes.map_or_else(|| MapSource::open(source), |bytes| Ok(MapSource::from_bytes(source, bytes)))?;
            let source = source.with_axes(units_per_metre, up)?;
            let stage = match agent {
                Some(agent) => Stage::load_for(&source, agent)?,
                None => Stage::load(&source)?,
            };
            Ok(Self { source, stage: stage.into() })
        })
    }

    /// A pickle holds the map itself, so that it opens where the file is not.
    fn __reduce__<'py>(&self, python: Python<'py>) -> PyResult<Value<'py>> {
        let ((name, bytes, units_per_metre), agent) = (self.source.parts(), to_python(python, &self.stage.agent())?);
        (python.get_type::<Self>(), (name, bytes, units_per_metre, python.None(), agent)).into_bound_py_any(python)
    }

    fn bake(&self, to: &Value) -> PyResult<()> {
        let file: OutputFile = from_python(to)?;
        loading(to.py(), || export::bake_file(&self.stage, &self.source, &file))
    }

    fn warnings(&self) -> Vec<String> {
        self.stage.warnings().to_vec()
    }

    fn place(&self, point: &Value) -> PyResult<[f64; 3]> {
        self.stage.place_of(&from_python(point)?, "point").map(|place| place.feet().to_array()).map_err(raised)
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

    fn plan<'py>(&self, ends: &Value<'py>, request: &Value, weapons: Option<PathBuf>) -> PyResult<Value<'py>> {
        let [start, goal]: [Point; 2] = from_python(ends)?;
        let mut request: PlanRequest = from_python(request)?;
        request.conditions.armoury = armoury(weapons)?;
        let plan = ends.py().detach(|| request.on(&self.stage)?.plan(&start, &goal));
        to_python(ends.py(), &plan.map_err(raised)?)
    }

    /// For each cell: x, y, z, and the hits a second when running and when crouching.
    fn exposure(&self, conditions: &Value, weapons: Option<PathBuf>, cell_m: f64) -> PyResult<Vec<[f64; 5]>> {
        let python = conditions.py();
        let conditions = armed(conditions, weapons)?;
        let cells = loading(python, || export::exposure_cells(&self.stage, &conditions, cell_m))?;
        Ok(cells
            .into_iter()
            .map(|(at, hazard)| [at.x, at.y, at.z, hazard.running_per_s, hazard.crouching_per_s])
            .collect())
    }

    fn export_exposure(&self, conditions: &Value, weapons: Option<PathBuf>, cell_m: f64, to: &Value) -> PyResult<()> {
        let conditions = armed(conditions, weapons)?;
        let file: OutputFile = from_python(to)?;
        loading(to.py(), || export::exposure_file(&self.stage, &conditions, cell_m, &file))
    }

    fn regions<'py>(&self, sides: &Value<'py>) -> PyResult<Value<'py>> {
        let python = sides.py();
        let sides: Sides = from_python(sides)?;
        to_python(python, &loading(python, || Atlas::of(&self.stage, &sides))?)
    }

    fn export_regions(&self, sides: &Value, level: u32, storey: u32, to: &Value) -> PyResult<()> {
        let sides: Sides = from_python(sides)?;
        let file: OutputFile = from_python(to)?;
        loading(to.py(), || export::regions_file(&self.stage, &sides, level, storey, &file))
    }

    fn export(&self, to: &Value) -> PyResult<()> {
        let file: OutputFile = from_python(to)?;
        loading(to.py(), || export::map_file(&self.stage, &file))
    }

    fn check<'py>(&self, walk: &Value<'py>, seed: &Value) -> PyResult<Value<'py>> {
        let (trips, seed) = (from_python(walk)?, from_python(seed)?);
        to_python(walk.py(), &loading(walk.py(), || MapReport::of(&self.stage, trips, seed, || {}))?)
    }
}
