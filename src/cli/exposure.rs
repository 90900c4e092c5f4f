//! `defilade map exposure`.

use std::path::PathBuf;

use clap::Args;

use super::conditions::{ConditionFlags, with_flag_names};
use super::flags::{Build, Force};
use super::output::{Failure, Output};
use super::{Answer, map_files};
use crate::export;

#[derive(Args)]
pub struct Flags {
    /// A map file, FILE.pk3:NAME, or harbour, market, metro or oldtown
    map: PathBuf,
    /// .svg for a picture; .csv for the expected hits a second in each cell of the ground
    #[arg(long, value_name = "FILE")]
    to: PathBuf,
    /// The side of a cell
    #[arg(long, value_name = "METRES", default_value_t = 0.5, allow_negative_numbers = true)]
    cell_m: f64,
    #[command(flatten)]
    conditions: ConditionFlags,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    build: Build,
}

pub fn run(Flags { map, to, cell_m, conditions, force, build }: Flags, output: &mut Output) -> Result<Answer, Failure> {
    let stage = build.load(&map)?;
    let file = force.file(&to, conditions.weapons.weapons.iter().cloned().chain([map]));
    export::exposure_file(&stage, &conditions.parse(&stage)?, cell_m, &file).map_err(with_flag_names)?;
    map_files::announce(&to, output)
}
