//! The `defilade` command.

fn main() -> std::process::ExitCode {
    defilade::run_command_line()
}
