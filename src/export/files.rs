//! Writing a stage to a file whose extension chooses the format.

use std::path::PathBuf;

use defilade_formats::error::{check_range, option};
use defilade_formats::files::{self, Destination};
use defilade_formats::town::{self, Style};
use defilade_formats::{Error, Result, obj};
use serde::Deserialize;

use super::exposure::{exposure_cells, exposure_svg};
use super::regions::{Sides, region_levels, regions_svg};
use super::svg;
use super::table::csv_with_header;
use crate::planning::{Conditions, MapSource, RiskSettings, Stage};
use crate::scenario::operation::Operation;

/// A file to write. It may replace the same function's own unedited output, and nothing else unless it is forced.
#[derive(Debug, Clone, Deserialize)]
pub struct OutputFile {
    /// Its extension chooses the format.
    pub path: PathBuf,
    /// Whether to replace a file that has been edited, or that something else wrote.
    pub force: bool,
    /// The files that the content was made from, which are never replaced.
    pub inputs: Vec<PathBuf>,
}

impl OutputFile {
    /// The extension in lower case, if it is one of those that are `known`.
    pub(crate) fn format<'a>(&self, name: &str, known: &[&'a str]) -> Result<&'a str> {
        let extension = self.path.extension().unwrap_or_default();
        known
            .iter()
            .copied()
            .find(|known| extension.eq_ignore_ascii_case(known))
            .ok_or_else(|| Error::new(option(name), format!("the name must end in .{}", known.join(" or ."))))
    }

    pub(crate) fn destination(&self, author: &'static str) -> Destination {
        Destination::new(&self.path, author).forced(self.force).with_inputs(&self.inputs)
    }
}

/// Writes the level and its navmesh as `.xml`, its solid faces as `.obj`, or a plan view as `.svg`.
pub fn map_file(stage: &Stage, to: &OutputFile) -> Result<()> {
    let content = match to.format("to", &["xml", "obj", "svg"])? {
        "xml" => stage.to_area_map().map_err(|error| files::cannot_write(&to.path, &error))?,
        "obj" => obj::obj(&stage.level).into_bytes(),
        _ => svg::navmesh_svg(stage).into_string().into_bytes(),
    };
    to.destination("map export").write(&content)
}

/// Writes a bake, as `.nav`: the map with all that is derived from it. `stage` must have been loaded from `source`.
pub fn bake_file(stage: &Stage, source: &MapSource, to: &OutputFile) -> Result<()> {
    to.format("to", &["nav"])?;
    to.destination("map bake").write(&stage.to_bake(source)?)
}

/// Writes where the enemies could hit a body, as an `.svg` picture or a `.csv` table.
pub fn exposure_file(stage: &Stage, conditions: &Conditions, cell_m: f64, to: &OutputFile) -> Result<()> {
    let format = to.format("to", &["svg", "csv"])?;
    let cells = exposure_cells(stage, conditions, cell_m)?;
    let content = if format == "svg" {
        exposure_svg(&conditions.on(stage)?.risk(RiskSettings::default()), cells, cell_m).into_string().into_bytes()
    } else {
        let lines = cells.into_iter().map(|(feet, hazard)| {
            let rates = [hazard.running_per_s, hazard.crouching_per_s].map(|rate| format!("{rate:.5}"));
            feet.to_array().iter().map(|part| format!("{part:.3}")).chain(rates).collect()
        });
        csv_with_header("x,y,z,running_per_s,crouching_per_s", lines)
    };
    to.destination("map exposure").write(&content)
}

/// Draws Quartz's regions of one level, outdoors and on one storey, as an `.svg` picture. Level 0 is the base.
pub fn regions_file(stage: &Stage, sides: &Sides, level: u32, storey: u32, to: &OutputFile) -> Result<()> {
    to.format("to", &["svg"])?;
    let top_storey = stage.nav.ground().filter_map(|id| stage.buildings().indoors(id)).map(|it| it.storey).max();
    let top_level = region_levels(stage).into_iter().max();
    for (name, given, top) in [("level", level, top_level), ("storey", storey, top_storey)] {
        if given > top.unwrap_or(0) {
            return Err(Error::new(option(name), format!("this map's highest is {}", top.unwrap_or(0))));
        }
    }
    let svg = regions_svg(stage, level, storey, &sides.zones(stage)?);
    to.destination("map regions").write(svg.into_string().as_bytes())
}

/// Writes a random town as a `.map` file.
pub fn generate_town(style: Style, size_m: f64, seed: u64, to: &OutputFile) -> Result<()> {
    to.format("to", &["map"])
        .map_err(|error| error.with_remedy("once it is loaded, it can be exported in other formats"))?;
    let size_m = check_range("size_m", size_m, town::SIZES_M)?;
    to.destination("map generate").write(town::generate(style, size_m, seed).as_bytes())
}

/// Writes an operation into a folder, as a scenario beside its town, and gives the scenario's path.
pub fn operation_files(operation: &Operation, folder: &OutputFile) -> Result<PathBuf> {
    let (town, folder) = (operation.town(), folder.destination("operation"));
    let text = operation.spec(&Stage::load(&town)?)?.to_toml();
    let (map, scenario) = (folder.join(&town.name), folder.join(format!("{}.toml", operation.stem())));
    // Both are checked first, so that a refusal leaves no scenario beside another town.
    map.check_for(&town.bytes).and_then(|()| scenario.check_for(text.as_bytes()))?;
    std::fs::create_dir_all(folder.path()).map_err(|error| files::cannot_write(folder.path(), &error))?;
    map.write(&town.bytes).and_then(|()| scenario.write(text.as_bytes()))?;
    Ok(scenario.path().to_owned())
}
