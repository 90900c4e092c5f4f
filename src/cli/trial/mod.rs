//! `defilade trial`.

mod cases;
mod crowd;
mod flags;
mod forage;
mod routes;
mod tactics;
mod text;

use std::path::Path;

use defilade_formats::Error;
use defilade_formats::files::Destination;

use super::output::{Failure, Output, warn};
use super::{Answer, OwnPlanners};
use crate::experiments::store::{Folder, Kind};
pub use flags::Flags;
use flags::Study;

pub fn run(flags: Flags, own: OwnPlanners, output: &mut Output) -> Result<Answer, Failure> {
    flags.force.check_use(flags.out.is_some() || flags.export_cases.is_some())?;
    if let Some(first) = flags.merge.first() {
        return match Folder(first.clone()).kind()? {
            Kind::Routes => routes::merge(&flags, output),
            Kind::Tactics => tactics::merge(&flags, output),
            Kind::Crowd | Kind::Forage => Err(Error::new(first.display(), "this kind of study has no shards").into()),
        };
    }
    let particular = [
        ("--civilians", !flags.civilians.is_empty(), Study::Crowd, "crowd"),
        ("--tactics", !flags.tactics.is_empty(), Study::Tactics, "tactics"),
        ("--briefing", flags.briefing.is_some(), Study::Tactics, "tactics"),
    ];
    if let Some((flag, .., name)) = particular.iter().find(|(_, is_given, study, _)| *is_given && flags.study != *study)
    {
        let cause = format!("it is only for the {name} study");
        return Err(Error::new(flag, cause).with_remedy(format!("add --study {name}")).into());
    }
    match flags.study {
        Study::Routes | Study::Thesis => routes::run(&flags, own, output),
        Study::Tactics => tactics::run(&flags, output),
        Study::Crowd => crowd::run(&flags, output),
        Study::Forage => forage::run(&flags, output),
    }
}

/// One run of a stored study.
pub struct StoredRun<'a> {
    pub folder: &'a Path,
    pub row: u64,
    pub run: Option<u64>,
    pub is_baseline: bool,
}

impl StoredRun<'_> {
    /// Plays it again, into a recording.
    pub fn record(&self, destination: &Destination) -> crate::Result<()> {
        let ends_alike = match Folder(self.folder.to_owned()).kind()? {
            Kind::Tactics => tactics::record_run(self, destination)?,
            Kind::Routes if self.is_baseline => {
                return Err(
                    Error::new("--baseline", "only a tactics study has two arms in a row").with_remedy("leave it out")
                );
            }
            Kind::Routes => routes::record_run(self, destination)?,
            Kind::Crowd | Kind::Forage => {
                return Err(Error::new(
                    self.folder.display(),
                    "only the runs of a route or tactics study can be replayed",
                ));
            }
        };
        if !ends_alike {
            warn("this run ends otherwise than it did in the trial, which another release may have run");
        }
        Ok(())
    }

    fn checked_run(&self, default: u64, runs: u64) -> crate::Result<u64> {
        let run = self.run.unwrap_or(default);
        let no_run =
            || Error::new("--run", format!("the runs of row {} are 0 to {}", self.row, runs.saturating_sub(1)));
        (run < runs).then_some(run).ok_or_else(no_run)
    }
}
