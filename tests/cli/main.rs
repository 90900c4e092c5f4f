//! The built binary, used as a script would use it.

mod crowds;
mod maps;
mod matches;
#[cfg(target_os = "linux")]
mod mishaps;
mod planning;
mod refusals;
mod samples;
mod serving;
mod studies;
mod tactics;
mod trials;
#[cfg(all(feature = "view", target_os = "linux"))]
mod window;

use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// An empty working folder, so that nothing depends on the checkout.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.0.path().join(name), content).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_defilade"));
        command.args(line.split_whitespace()).current_dir(self.0.path()).env_remove("DISPLAY");
        command
    }

    fn run(&self, line: &str) -> Output {
        self.command(line).output().unwrap()
    }

    fn json(&self, line: &str) -> Value {
        let output = self.run(&format!("{line} --json"));
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}
