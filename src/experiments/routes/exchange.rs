//! A planner in any language: the cases go out as a file, and its routes come back as one.

use std::collections::BTreeMap;
use std::path::Path;

use defilade_formats::document::sheet;
use defilade_formats::{Error, Result, files};
use glam::DVec3;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Case, Planner, RouteStudy, Step};
use crate::experiments::TrialRequest;
use crate::export::OutputFile;
use crate::export::table::{csv_with_header, text_cell};

const LIMIT_MB: u64 = 256;

impl RouteStudy<'_> {
    pub fn export_cases(&self, request: &TrialRequest, path: &Path) -> Result<()> {
        let file = OutputFile { path: path.to_owned(), force: request.force, inputs: Vec::new() };
        let is_csv = file.format("export_cases", &["csv", "json"])? == "csv";
        let cases: Vec<u64> = (0..self.design.cases).filter(|&case| request.shard().holds(case)).collect();
        request.destination(path).write(&self.exported(&cases, is_csv)?)
    }

    /// As CSV, or else as JSON.
    fn exported(&self, cases: &[u64], is_csv: bool) -> Result<Vec<u8>> {
        let (mut objects, mut lines) = (Vec::new(), Vec::new());
        let most = self.design.max_enemies();
        self.visit_cases(cases, |&Case { number, condition, start, goal, threats, .. }| {
            let super::Condition { weapon, risk, .. } = &self.design.conditions[condition];
            let enemies: Vec<DVec3> = threats.iter().map(|threat| threat.feet).collect();
            let mut line = vec![number.to_string(), condition.to_string(), text_cell(weapon), risk.to_string()];
            line.extend(
                [start.feet, goal.feet].iter().chain(&enemies).flat_map(DVec3::to_array).map(|it| it.to_string()),
            );
            line.resize(10 + 3 * most, String::new());
            lines.push(line);
            objects.push(json!({
                "case": number, "condition": condition, "weapon": weapon, "risk": risk,
                "start": start.feet, "goal": goal.feet, "enemies": enemies,
            }));
            Ok(())
        })?;
        if !is_csv {
            return Ok(format!(
                "{:#}\n",
                json!({ "version": 1, "map": self.stage.level.name, "seed": self.design.seed, "cases": objects })
            )
            .into());
        }
        let enemies: String = (1..=most).map(|n| format!(",enemy_{n}_x,enemy_{n}_y,enemy_{n}_z")).collect();
        Ok(csv_with_header(&format!("case,condition,weapon,risk,from_x,from_y,from_z,to_x,to_y,to_z{enemies}"), lines))
    }
}

/// A case, and the condition if the route is for only one.
type Key = (u64, Option<usize>);

pub struct RouteFile {
    name: String,
    pub checksum: u64,
    /// Each step with where it is written.
    routes: BTreeMap<Key, Vec<(Step, String)>>,
}

#[derive(Deserialize)]
struct Written {
    case: f64,
    condition: Option<f64>,
    points: Vec<DVec3>,
    #[serde(alias = "posture")]
    postures: Option<Vec<String>>,
    #[serde(alias = "pause_s")]
    pauses_s: Option<Vec<f64>>,
}

/// Whether a posture is the low one.
fn crouches(posture: &str, place: &str) -> Result<bool> {
    match posture.to_lowercase().as_str() {
        "stand" | "" => Ok(false),
        "kneel" | "crouch" => Ok(true),
        _ => Err(Error::unknown(place, "posture", posture, ["stand", "kneel"])),
    }
}

/// A route may have keys of the user's own, but not one that was meant to change it.
fn check_keys(route: &Value, place: &str) -> Result<()> {
    const READ: [&str; 5] = ["condition", "postures", "posture", "pauses_s", "pause_s"];
    let mut others =
        route.as_object().into_iter().flat_map(|keys| keys.keys()).filter(|key| !READ.contains(&key.as_str()));
    let absent = READ.into_iter().chain(["crouch"]).filter(|key| *key == "crouch" || route.get(key).is_none());
    match others.find(|key| sheet::meant(key, absent.clone()).is_some()) {
        Some(key) => {
            Err(Error::new(place, format!("the key `{}` would be ignored", defilade_formats::error::excerpt(key)))
                .with_remedy("the optional keys are `postures`, `pauses_s` and `condition`"))
        }
        None => Ok(()),
    }
}

impl RouteFile {
    pub fn read(path: &Path) -> Result<Self> {
        let text = files::decode(&files::read(path, LIMIT_MB)?);
        let checksum = xxhash_rust::xxh3::xxh3_64(text.as_bytes());
        let mut file = Self { name: path.display().to_string(), checksum, routes: BTreeMap::new() };
        if text.trim_start().starts_with(['[', '{']) { file.read_json(&text) } else { file.read_csv(&text) }
            .map(|()| file)
    }

    fn begin(&mut self, key: Key, place: &str) -> Result<()> {
        match self.routes.insert(key, Vec::new()) {
            Some(_) => Err(Error::new(place, format!("case {} already has a route", key.0))
                .with_remedy("give each case one route, with its points together and in order")),
            None => Ok(()),
        }
    }

    /// A list of routes, one under the key `routes` or `cases`, or a route a line.
    fn read_json(&mut self, text: &str) -> Result<()> {
        let remedy = r#"give each route as {"case": 0, "points": [[X, Y, Z], ...]}"#;
        let mut count = 0;
        for value in serde_json::Deserializer::from_str(text).into_iter::<Value>() {
            let value = value.map_err(|error| Error::at_line(&self.name, error.line(), &error).with_remedy(remedy))?;
            let listed = value.get("routes").or(value.get("cases")).unwrap_or(&value);
            for route in listed.as_array().map_or(std::slice::from_ref(listed), Vec::as_slice) {
                count += 1;
                let place = format!("{}: route {count}", self.name);
                check_keys(route, &place)?;
                let Written { case, condition, points, postures, pauses_s } =
                    Written::deserialize(route).map_err(|error| Error::new(&place, error).with_remedy(remedy))?;
                let postures = postures.unwrap_or_else(|| vec![String::new(); points.len()]);
                let pauses_s = pauses_s.unwrap_or_else(|| vec![0.0; points.len()]);
                if [postures.len(), pauses_s.len()] != [points.len(); 2] {
                    return Err(Error::new(place, "`postures` and `pauses_s` must have an entry for each point"));
                }
                if condition.iter().chain([&case]).any(|number| *number < 0.0 || number.fract() != 0.0) {
                    return Err(Error::new(place, "`case` and `condition` must be whole numbers"));
                }
                let key = (case as u64, condition.map(|condition| condition as usize));
                self.begin(key, &place)?;
                for (index, feet) in points.into_iter().enumerate() {
                    let place = format!("{place}, point {}", index + 1);
                    let step = Step { feet, crouches: crouches(&postures[index], &place)?, pause_s: pauses_s[index] };
                    self.routes.entry(key).or_default().push((step, place));
                }
            }
        }
        Ok(())
    }

    fn read_csv(&mut self, text: &str) -> Result<()> {
        let (name, mut last) = (self.name.clone(), None);
        let optional = &["condition", "crouch", "posture", "pause_s"];
        sheet::read(&name, text, sheet::Columns { required: &["case", "x", "y", "z"], optional }, |line| {
            let condition = (!line.text("condition").is_empty()).then(|| line.whole("condition")).transpose()?;
            let key = (line.whole("case")?, condition.map(|condition| condition as usize));
            if last.replace(key) != Some(key) {
                self.begin(key, &line.place())?;
            }
            let step = Step {
                feet: line.point(["x", "y", "z"])?,
                crouches: line.flag("crouch")? || crouches(line.text("posture"), &line.place())?,
                pause_s: line.number_or_zero("pause_s")?,
            };
            self.routes.entry(key).or_default().push((step, line.place()));
            Ok(())
        })
    }
}

impl Planner for RouteFile {
    fn plan(&self, case: &Case) -> Result<Vec<Step>> {
        let remedy = "export the cases with the same map, study, number of cases, enemies and seed";
        let written = [Some(case.condition), None].into_iter().find_map(|key| self.routes.get(&(case.number, key)));
        let written = written
            .ok_or_else(|| Error::new(&self.name, format!("case {} has no route", case.number)).with_remedy(remedy))?;
        let steps: Vec<Step> = written.iter().map(|&(step, _)| step).collect();
        let place = |index: usize| {
            written.get(index).map_or(format!("{}: case {}", self.name, case.number), |(_, place)| place.clone())
        };
        case.checked(&steps).map_err(|(index, cause)| Error::new(place(index), cause).with_remedy(remedy))?;
        Ok(steps)
    }
}
