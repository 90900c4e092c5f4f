//! The `defilade map` commands that write files.

use std::path::{Path, PathBuf};

use clap::Args;

use super::Answer;
use super::flags::{Scale, between};
use super::output::{Failure, Output};
use crate::map::city::{self, SIZES_M, Style};
use crate::{Error, area_map, export, files};

#[derive(Args)]
pub struct ExportFlags {
    /// A map file, FILE.pk3:NAME, or harbour, market or metro
    map: PathBuf,
    /// .xml for objects, areas and gateways; .obj for the solid faces; .svg for a plan view
    #[arg(long, value_name = "FILE")]
    to: PathBuf,
    #[command(flatten)]
    scale: Scale,
}

#[derive(Args)]
pub struct GenerateFlags {
    /// The side of the city
    #[arg(long, value_name = "METRES", default_value_t = 200.0, allow_negative_numbers = true, value_parser = between(*SIZES_M.start(), *SIZES_M.end()))]
    size_m: f64,
    /// The kind of city
    #[arg(long, value_enum, ignore_case = true, default_value = "market")]
    style: Style,
    /// Chooses everything else
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The file to write
    #[arg(long, value_name = "FILE.map")]
    to: PathBuf,
}

#[derive(Args)]
pub struct EditorFlags {
    /// A folder called Defilade in TrenchBroom's `games` folder
    #[arg(long, value_name = "DIR")]
    to: PathBuf,
}

pub fn announce(file: &Path, output: &mut Output) -> Result<Answer, Failure> {
    output.show(&serde_json::json!({ "file": file.display().to_string() }), || format!("saved {}", file.display()))?;
    Ok(Answer::Yes)
}

pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn export(ExportFlags { map, to, scale }: ExportFlags, output: &mut Output) -> Result<Answer, Failure> {
    if to.canonicalize().is_ok_and(|to| map.canonicalize().is_ok_and(|map| map == to)) {
        return Err(Error::new("--to", "this is the map itself").with_remedy("choose another name").into());
    }
    let content = match extension(&to).as_str() {
        "xml" => area_map::write(&*scale.load(&map)?).map_err(|error| files::cannot_write(&to, &error))?,
        "obj" => export::obj(&scale.load(&map)?.level).into_bytes(),
        "svg" => export::svg(&*scale.load(&map)?).into_bytes(),
        _ => return Err(Error::new("--to", "the name must end in .xml, .obj or .svg").into()),
    };
    files::write(&to, &content)?;
    announce(&to, output)
}

pub fn generate(
    GenerateFlags { size_m, style, seed, to }: GenerateFlags,
    output: &mut Output,
) -> Result<Answer, Failure> {
    if extension(&to) != "map" {
        return Err(Error::new("--to", "the name must end in .map")
            .with_remedy("`defilade map export` then turns it into other formats")
            .into());
    }
    if !files::may_replace(&to, city::HEADER.as_bytes()) {
        return Err(Error::new(to.display(), "there is a map here that was not generated")
            .with_remedy("choose another name, or delete it first")
            .into());
    }
    files::write(&to, city::generate(style, size_m, seed).as_bytes())?;
    announce(&to, output)
}

pub fn editor(EditorFlags { to }: EditorFlags, output: &mut Output) -> Result<Answer, Failure> {
    for (name, content) in export::editor_files().map_err(|error| Error::new(to.display(), error))? {
        let path = to.join(name);
        path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(|error| files::cannot_write(&path, &error))?;
        files::write(&path, &content)?;
    }
    announce(&to, output)
}
