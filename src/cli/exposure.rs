//! `defilade map exposure`.

use std::fmt::Write;
use std::path::PathBuf;

use clap::Args;
use defilade_formats::Error;

use super::enemies::Enemies;
use super::flags::{Force, Scale, between};
use super::obstacles::Obstacles;
use super::output::{Failure, Output};
use super::{Answer, map_files};
use crate::export;
use crate::planning::{Risk, RiskSettings};

const MOST_CELLS: f64 = 4e6;

#[derive(Args)]
pub struct Flags {
    /// A map file, FILE.pk3:NAME, or harbour, market or metro
    map: PathBuf,
    /// .svg for a picture; .csv for the expected hits a second in each cell of the ground
    #[arg(long, value_name = "FILE")]
    to: PathBuf,
    /// The side of a cell
    #[arg(long, value_name = "METRES", default_value_t = 0.5, allow_negative_numbers = true, value_parser = between(0.05, 100.0))]
    cell_m: f64,
    #[command(flatten)]
    enemies: Enemies,
    #[command(flatten)]
    obstacles: Obstacles,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    scale: Scale,
}

pub fn run(
    Flags { map, to, cell_m, enemies, obstacles, force, scale }: Flags,
    output: &mut Output,
) -> Result<Answer, Failure> {
    let extension = map_files::extension(&to);
    if extension != "svg" && extension != "csv" {
        return Err(Error::new("--to", "the name must end in .svg or .csv").into());
    } else if enemies.is_nobody() {
        return Err(Error::new("--enemy", "there is nobody to be exposed to")
            .with_remedy("give --enemy, --enemy-near or --patrol")
            .into());
    }
    let stage = scale.load(&map)?;
    let ground_m2 = stage.nav.ground_m2();
    if ground_m2 / (cell_m * cell_m) > MOST_CELLS {
        let remedy = format!("give at least {:.2}", (ground_m2 / MOST_CELLS).sqrt() + 0.01);
        return Err(Error::new("--cell-m", format!("the ground has more than the limit of {MOST_CELLS} cells"))
            .with_remedy(remedy)
            .into());
    }
    let (threats, situation) = enemies.read(&stage)?;
    let ground = obstacles.ground(&stage)?;
    let risk = Risk::new(&stage, &threats, RiskSettings::default()).in_situation(&situation).on(ground.as_ref());
    let content = if extension == "svg" {
        export::exposure_svg(&risk, cell_m)
    } else {
        let mut csv = "x,y,z,running_per_s,crouching_per_s\n".to_owned();
        for (feet, hazard) in risk.exposure_map(cell_m) {
            let _ = writeln!(
                csv,
                "{:.3},{:.3},{:.3},{:.5},{:.5}",
                feet.x, feet.y, feet.z, hazard.running_per_s, hazard.crouching_per_s
            );
        }
        csv
    };
    force
        .destination(&to, "map exposure")
        .with_inputs(enemies.weapons.weapons.into_iter().chain([map]))
        .write(content.as_bytes())?;
    map_files::announce(&to, output)
}
