//! Flags to calls, and results to text.

mod bench;
mod choices;
mod conditions;
mod explain;
mod exposure;
mod flags;
mod interrupt;
mod league;
mod map_check;
mod map_files;
mod operation;
mod output;
mod plan;
mod play;
mod queries;
mod regions;
mod replay;
mod run;
mod serve;
mod trial;
mod window;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use defilade_formats::Error;
pub use output::Terminal;
use output::{Failure, Output};

use crate::experiments::OwnPlanners;
use crate::export::shell::quoted_path;

/// A 3D urban combat game and game-AI testbed. With no command, it opens the window.
#[derive(Parser)]
#[command(
    name = "defilade",
    version,
    after_help = "Space is in metres with Z up. Exit status: 0 done, 1 the answer is no, 2 bad input."
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// Print JSON alone on stdout
    #[arg(long, global = true)]
    json: bool,
    /// How many threads to use; results never depend on it [default: one a core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    /// Play in first person, with overlays
    Play(play::Flags),
    /// Draw a town and a chain of objectives in it, and write them as a scenario
    Operation(operation::Flags),
    /// Plan a route past some enemies
    Plan(plan::Flags),
    /// Compare planners on random cases, with simulated bullets
    Trial(trial::Flags),
    /// Rate brains and outside programs in a round robin
    League(league::Flags),
    /// Play a scenario to its end with no window, once or many times
    Run(run::Flags),
    /// Show a recording or a run of a trial, or verify it
    Replay(replay::Flags),
    /// Let outside agents and Quagent clients into a match
    Serve(serve::Flags),
    /// Measure speed
    #[command(subcommand)]
    Bench(bench::Benchmark),
    /// Work with maps
    #[command(subcommand)]
    Map(MapCommand),
    /// Print a script that completes commands and flags in a shell
    Completions {
        /// For bash: source <(defilade completions bash)
        shell: clap_complete::Shell,
    },
}

impl Command {
    /// What an interrupt leaves; `None` for those that see to it themselves.
    fn kept_on_interrupt(&self) -> Option<&'static str> {
        match self {
            Self::Play(_) | Self::Serve(_) => None,
            Self::Trial(flags) if flags.resumes() => Some("the finished cases are kept, and the same command resumes"),
            Self::League(flags) if flags.resumes() => Some("the finished seeds are kept, and the same command resumes"),
            Self::Run(run::Flags { record: Some(_), .. }) | Self::Replay(replay::Flags { to: Some(_), .. }) => {
                Some("the recording plays up to its last whole second, and is beside any earlier one of that name")
            }
            _ => Some("no file is left half written"),
        }
    }
}

#[derive(Subcommand)]
enum MapCommand {
    /// Load a map, count what is in it, walk it, and tell what is wrong
    Check(map_check::Flags),
    /// Write a map as an area map, a mesh or a plan view
    Export(map_files::ExportFlags),
    /// Save a map with its navmesh, regions, route tables and tactical graph, so that it opens at once
    Bake(map_files::BakeFlags),
    /// Write where some enemies could hit a body, as a picture or a table
    Exposure(exposure::Flags),
    /// List or draw Quartz's regions, landmarks and tactical tags
    Regions(regions::Flags),
    /// Write a random city as a .map file
    Generate(map_files::GenerateFlags),
    /// Write the game configuration and textures for TrenchBroom
    Editor(map_files::EditorFlags),
}

/// Whether a command that ran found what was asked for.
#[derive(PartialEq)]
enum Answer {
    Yes,
    No,
}

/// Runs the `defilade` command with the process's arguments.
pub fn main() -> ExitCode {
    main_with(&[])
}

/// Runs the `defilade` command with the process's arguments, and with these planners, by name, in every trial.
pub fn main_with(planners: OwnPlanners) -> ExitCode {
    ExitCode::from(exit_status(std::env::args_os().collect(), planners))
}

/// Runs the `defilade` command with these arguments, which begin with the program's name, and gives its exit status.
pub fn exit_status(arguments: Vec<OsString>, planners: OwnPlanners) -> u8 {
    let first = arguments.get(1).map(std::path::PathBuf::from);
    let ran = match first.filter(|word| word.extension().is_some()) {
        Some(file) if !file.to_string_lossy().starts_with('-') => {
            Err(Error::new(file.display(), "a command must come before the file")
                .with_remedy(format!("try `defilade play {}`, or see `defilade --help`", quoted_path(&file)))
                .into())
        }
        _ => match Cli::try_parse_from(arguments) {
            Ok(cli) => {
                interrupt::outlive_size_limits();
                cli.command.iter().filter_map(Command::kept_on_interrupt).for_each(interrupt::stop_cleanly);
                use_threads(cli.threads).and_then(|()| run(cli.command, planners, Output::new(cli.json)))
            }
            Err(misuse) if misuse.use_stderr() => {
                // It repeats the arguments, so it is escaped like any other error.
                output::tell(misuse.render().to_string().trim_end());
                return 2;
            }
            Err(help) => help.print().map(|()| Answer::Yes).map_err(Failure::from),
        },
    };
    match ran {
        // Whoever closed the pipe has all that they wanted.
        Ok(Answer::Yes) | Err(Failure::PipeClosed) => 0,
        Ok(Answer::No) => 1,
        Err(Failure::Input(error)) => {
            output::report(error);
            2
        }
    }
}

fn use_threads(threads: Option<u16>) -> Result<(), Failure> {
    let built = threads.map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global());
    built.unwrap_or(Ok(())).map_err(|error| Error::new("--threads", error).into())
}

fn completions(shell: clap_complete::Shell, output: &mut Output) -> Result<Answer, Failure> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "defilade", &mut script);
    let script = String::from_utf8_lossy(&script);
    output.show(&serde_json::json!({ "script": script }), || script.to_string())?;
    Ok(Answer::Yes)
}

fn run(command: Option<Command>, planners: OwnPlanners, mut output: Output) -> Result<Answer, Failure> {
    let answer = match command {
        None => play::run(play::Flags::parse_from(["play"]), &mut output),
        Some(Command::Play(flags)) => play::run(flags, &mut output),
        Some(Command::Operation(flags)) => operation::run(flags, &mut output),
        Some(Command::Plan(flags)) => plan::run(flags, &mut output),
        Some(Command::Trial(flags)) => trial::run(flags, planners, &mut output),
        Some(Command::League(flags)) => league::run(flags, &mut output),
        Some(Command::Run(flags)) => run::run(flags, &mut output),
        Some(Command::Replay(flags)) => replay::run(flags, &mut output),
        Some(Command::Serve(flags)) => serve::run(flags, &mut output),
        Some(Command::Bench(benchmark)) => bench::run(benchmark, &mut output),
        Some(Command::Completions { shell }) => completions(shell, &mut output),
        Some(Command::Map(MapCommand::Export(flags))) => map_files::export(flags, &mut output),
        Some(Command::Map(MapCommand::Bake(flags))) => map_files::bake(flags, &mut output),
        Some(Command::Map(MapCommand::Exposure(flags))) => exposure::run(flags, &mut output),
        Some(Command::Map(MapCommand::Regions(flags))) => regions::run(flags, &mut output),
        Some(Command::Map(MapCommand::Generate(flags))) => map_files::generate(flags, &mut output),
        Some(Command::Map(MapCommand::Editor(flags))) => map_files::editor(flags, &mut output),
        Some(Command::Map(MapCommand::Check(flags))) => map_check::run(flags, &mut output),
    }?;
    match output.flush().map_err(Failure::from) {
        Ok(()) | Err(Failure::PipeClosed) => Ok(answer),
        Err(failure) => Err(failure),
    }
}
