//! `defilade operation`.

use std::path::PathBuf;

use clap::Args;

use super::Answer;
use super::choices::one_of;
use super::flags::Force;
use super::output::{Failure, Output};
use crate::export;
use crate::scenario::operation::{Difficulty, Operation, OperationSize, SquadKit};

#[derive(Args)]
pub struct Flags {
    /// Draws the town, the objectives and the defenders
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How large the town and the task are
    #[arg(long, value_parser = one_of(&OperationSize::ALL), ignore_case = true, default_value = "medium")]
    size: OperationSize,
    /// How strong the militia are
    #[arg(long, value_parser = one_of(&Difficulty::ALL), ignore_case = true, default_value = "normal")]
    difficulty: Difficulty,
    /// What the squad carries
    #[arg(long, value_parser = one_of(&SquadKit::ALL), ignore_case = true, default_value = "rifles")]
    kit: SquadKit,
    /// The folder to write the scenario and its town into
    #[arg(long, value_name = "DIR")]
    to: PathBuf,
    #[command(flatten)]
    force: Force,
}

pub fn run(Flags { seed, size, difficulty, kit, to, force }: Flags, output: &mut Output) -> Result<Answer, Failure> {
    let file = export::operation_files(&Operation { seed, size, difficulty, kit }, &force.file(&to, []))?;
    super::map_files::announce(&file, output)
}
