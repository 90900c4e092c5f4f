//! The `defilade map` commands that write files.

use std::path::{Path, PathBuf};

use clap::Args;
use defilade_formats::town::Style;
use defilade_formats::{Error, files, trenchbroom};

use super::Answer;
use super::flags::{Build, Force};
use super::output::{Failure, Output};
use crate::export;

#[derive(Args)]
pub struct ExportFlags {
    /// A map file, FILE.pk3:NAME, or harbour, market, metro or oldtown
    map: PathBuf,
    /// .xml for objects, areas and gateways; .obj for the solid faces; .svg for a plan view
    #[arg(long, value_name = "FILE")]
    to: PathBuf,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    build: Build,
}

#[derive(Args)]
pub struct BakeFlags {
    /// A map file, FILE.pk3:NAME, or harbour, market, metro or oldtown
    map: PathBuf,
    /// The file to write, which any command then takes as a map
    #[arg(long, value_name = "FILE.nav")]
    to: PathBuf,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    build: Build,
}

#[derive(Args)]
pub struct GenerateFlags {
    /// The side of the city
    #[arg(long, value_name = "METRES", default_value_t = 200.0, allow_negative_numbers = true)]
    size_m: f64,
    /// The kind of city
    #[arg(long, value_parser = super::choices::town_style(), ignore_case = true, default_value = "market")]
    style: Style,
    /// Chooses everything else
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The file to write
    #[arg(long, value_name = "FILE.map")]
    to: PathBuf,
    #[command(flatten)]
    force: Force,
}

#[derive(Args)]
pub struct EditorFlags {
    /// A folder called Defilade in TrenchBroom's `games` folder
    #[arg(long, value_name = "DIR")]
    to: PathBuf,
    #[command(flatten)]
    force: Force,
}

pub fn announce(file: &Path, output: &mut Output) -> Result<Answer, Failure> {
    output.show(&serde_json::json!({ "file": file.display().to_string() }), || format!("saved {}", file.display()))?;
    Ok(Answer::Yes)
}

pub fn export(ExportFlags { map, to, force, build }: ExportFlags, output: &mut Output) -> Result<Answer, Failure> {
    export::map_file(&*build.load(&map)?, &force.file(&to, [map]))?;
    announce(&to, output)
}

pub fn bake(BakeFlags { map, to, force, build }: BakeFlags, output: &mut Output) -> Result<Answer, Failure> {
    let (source, file) = (build.scale.open(&map)?, force.file(&to, [map]));
    file.format("to", &["nav"])?;
    export::bake_file(&*build.load_from(&source)?, &source, &file)?;
    announce(&to, output)
}

pub fn generate(
    GenerateFlags { size_m, style, seed, to, force }: GenerateFlags,
    output: &mut Output,
) -> Result<Answer, Failure> {
    export::generate_town(style, size_m, seed, &force.file(&to, []))?;
    announce(&to, output)
}

pub fn editor(EditorFlags { to, force }: EditorFlags, output: &mut Output) -> Result<Answer, Failure> {
    let (folder, contents) = (force.destination(&to, "map editor"), trenchbroom::editor_files());
    let contents = contents.map_err(|error| Error::new(to.display(), error))?;
    // All are checked first, so that a refusal leaves no mixture of two releases' files.
    contents.iter().try_for_each(|(name, content)| folder.join(name).check_for(content))?;
    for (name, content) in contents {
        let path = to.join(&name);
        path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(|error| files::cannot_write(&path, &error))?;
        folder.join(name).write(&content)?;
    }
    announce(&to, output)
}
