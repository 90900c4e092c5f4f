//! Takes a folder for one study: locks it, sets any other study aside, and then keeps cases and results.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use defilade_formats::error::option;
use defilade_formats::files::{self, Destination};
use defilade_formats::{Error, Result};

use super::{Cases, DESIGN, Design, Folder, Kind, MAP, Record, Shard};
use crate::planning::MapSource;

const LOCK: &str = ".defilade-lock";
/// The subfolder in which each replaced study is kept whole.
const EARLIER: &str = "earlier";

/// How a command asks for a folder.
pub struct Request {
    pub destination: Destination,
    pub shard: Shard,
    /// Run again the cases that the folder holds, and set aside even an unfinished study.
    pub restarts: bool,
}

pub struct Writer<'a, D> {
    folder: Folder,
    record: &'a Record<D>,
    destination: Destination,
    journal_path: PathBuf,
    journal: Mutex<File>,
    /// The command of each study that had to make way, and where it now is.
    pub set_aside: Vec<(String, PathBuf)>,
    _lock: File,
}

/// Where files cannot be locked, it goes on without.
fn is_granted(attempt: std::result::Result<(), TryLockError>) -> bool {
    !matches!(attempt, Err(TryLockError::WouldBlock))
}

impl Folder {
    fn holds<D: Design>(&self, record: &Record<D>) -> bool {
        self.header(D::KIND).is_some_and(|held| held.fingerprint == record.fingerprint)
    }

    /// The kind and the command of each other study that it holds.
    fn others<D: Design>(&self, record: &Record<D>) -> Vec<(Kind, String)> {
        let held = Kind::ALL.into_iter().filter_map(|kind| Some((kind, self.header(kind)?)));
        held.filter(|(_, other)| other.fingerprint != record.fingerprint).map(|(kind, it)| (kind, it.command)).collect()
    }

    /// Where this study was set aside, if it was.
    fn earlier<D: Design>(&self, record: &Record<D>) -> Option<Self> {
        let folders = fs::read_dir(self.0.join(EARLIER)).ok()?.flatten().map(|entry| Self(entry.path()));
        folders.into_iter().find(|folder| folder.holds(record))
    }

    /// An unfinished study gives way only to a finished one that is being brought back.
    fn check_unfinished<D: Design>(&self, record: &Record<D>) -> Result<()> {
        let Some(other) = self.record::<D>().ok().filter(|other| other.fingerprint != record.fingerprint) else {
            return Ok(());
        };
        let (done, cases) = (self.cases(&other)?.len() as u64, other.design.cases());
        let kept = self.earlier(record).map(|earlier| earlier.cases(record)).transpose()?.unwrap_or_default();
        if (1..cases).contains(&done) && kept.len() as u64 != record.design.cases() {
            let cause = format!("it holds {done} of the {cases} cases of another study, or of another release");
            return Err(Error::new(self.0.display(), cause).with_remedy(format!(
                "finish that one (`{}`), choose another folder, or give {}",
                other.command,
                option("restart")
            )));
        }
        Ok(())
    }

    /// Refuses, before anything is changed, whatever would lose a user's file.
    fn check<D: Design>(&self, record: &Record<D>, map: &MapSource, request: &Request) -> Result<()> {
        let (root, others) = (&request.destination, self.others(record));
        let moved: Vec<&str> =
            others.iter().flat_map(|(kind, _)| kind.results().iter().copied().chain([kind.subfolder()])).collect();
        moved.iter().try_for_each(|name| root.join(name).check_inputs())?;
        D::KIND.results().iter().filter(|name| !moved.contains(name)).try_for_each(|name| root.join(name).check())?;
        let subfolder = root.join(D::KIND.subfolder());
        if !moved.contains(&D::KIND.subfolder()) {
            (!self.holds(record)).then(|| subfolder.join(DESIGN).check()).transpose()?;
            // A study may be run on its own copy of the map.
            let is_kept = fs::read(subfolder.path().join(MAP)).is_ok_and(|kept| kept == map.bytes);
            (!is_kept).then(|| subfolder.join(MAP).check()).transpose()?;
        }
        if let Some(earlier) =
            self.earlier(record).filter(|earlier| !self.holds(record) && earlier.map(record).is_err())
        {
            root.at(earlier.subfolder(D::KIND).join(MAP)).check()?;
        }
        if request.restarts { Ok(()) } else { self.check_unfinished(record) }
    }

    /// Moves a study whole, so that it still replays and merges from where it goes.
    fn set_aside(&self, kind: Kind) -> Result<PathBuf> {
        let numbered = (1..u32::MAX).map(|number| self.0.join(EARLIER).join(number.to_string()));
        let aside = numbered.into_iter().find(|path| !path.exists()).unwrap_or_default();
        fs::create_dir_all(&aside).map_err(|error| files::cannot_write(&aside, &error))?;
        // The design goes last, so that an interruption leaves no results that seem to be the next study's.
        for name in kind.results().iter().chain([&kind.subfolder()]).filter(|name| self.0.join(name).exists()) {
            files::rename(&self.0.join(name), &aside.join(name))?;
        }
        Ok(aside)
    }

    /// Takes back the cases of a study that was set aside. Its results are made anew, so only edited ones stay behind.
    fn bring_back(&self, earlier: &Self, kind: Kind, root: &Destination) -> Result<()> {
        files::rename(&earlier.subfolder(kind), &self.subfolder(kind))?;
        let results = kind.results().iter().map(|name| root.at(earlier.0.join(name)).forced(false));
        results.filter(Destination::is_free).for_each(|result| _ = fs::remove_file(result.path()));
        files::remove_if_empty(&earlier.0);
        Ok(())
    }

    fn take_over<D: Design>(
        &self,
        record: &Record<D>,
        map: &MapSource,
        root: &Destination,
    ) -> Result<Vec<(String, PathBuf)>> {
        let cannot_write = |error| files::cannot_write(&self.0, &error);
        // A full disk shows here, before the last study is moved.
        tempfile::tempfile_in(&self.0).and_then(|mut probe| probe.write_all(&map.bytes)).map_err(cannot_write)?;
        let moved = self.others(record).into_iter().map(|(kind, command)| Ok((command, self.set_aside(kind)?)));
        let (moved, subfolder) = (moved.collect::<Result<_>>()?, root.join(D::KIND.subfolder()));
        if let Some(earlier) = self.earlier(record).filter(|_| !subfolder.path().exists()) {
            self.bring_back(&earlier, D::KIND, root)?;
        }
        fs::create_dir_all(subfolder.path()).map_err(cannot_write)?;
        if self.map(record).is_err() {
            subfolder.join(MAP).write(&map.bytes)?;
        }
        // The design goes last, since it is what makes the folder a study's.
        if !self.holds(record) {
            let design = serde_json::to_vec_pretty(record).map_err(|error| Error::new(self.0.display(), error))?;
            subfolder.join(DESIGN).write(&design)?;
        }
        Ok(moved)
    }

    fn is_busy(&self) -> Error {
        Error::new(self.0.display(), "another study is running in this folder")
            .with_remedy("wait for it, or choose another folder")
    }

    /// Shards of one study share the lock. Whoever has it alone may be preparing the folder for them, so they wait a little.
    fn share<D: Design>(&self, lock: &File, record: &Record<D>) -> Result<()> {
        const TRIES: u32 = 100;
        let has_lock = (0..TRIES).any(|_| {
            is_granted(lock.try_lock_shared()) || {
                std::thread::sleep(Duration::from_millis(50));
                false
            }
        });
        if has_lock && self.holds(record) { Ok(()) } else { Err(self.is_busy()) }
    }
}

impl<'a, D: Design> Writer<'a, D> {
    pub fn begin(record: &'a Record<D>, map: &MapSource, request: Request) -> Result<Self> {
        let (folder, shard) = (Folder(request.destination.path().to_owned()), request.shard);
        if folder.0.is_file() {
            return Err(
                Error::new(folder.0.display(), "it is a file").with_remedy(format!("give {} a folder", option("out")))
            );
        }
        let (cannot_write, lock_path) = (|error| files::cannot_write(&folder.0, &error), folder.0.join(LOCK));
        // A folder that has never held a study gets no lock file if it is refused.
        if !lock_path.exists() {
            folder
                .check(record, map, &request)
                .or_else(|error| if lock_path.exists() { Ok(()) } else { Err(error) })?;
        }
        fs::create_dir_all(&folder.0).map_err(cannot_write)?;
        // Windows locks only a file that is open for reading or writing, and then keeps other handles from reading it.
        let lock = File::options().read(true).write(true).create(true).truncate(false).open(&lock_path);
        let (lock, mut set_aside) = (lock.map_err(cannot_write)?, Vec::new());
        if is_granted(lock.try_lock()) {
            folder.check(record, map, &request)?;
            set_aside = folder.take_over(record, map, &request.destination)?;
        } else if shard == Shard::WHOLE {
            return Err(folder.is_busy());
        }
        if shard != Shard::WHOLE {
            _ = lock.unlock();
            folder.share(&lock, record)?;
        }
        let name = format!("cases-{}-{}-of-{}.jsonl", record.fingerprint, shard.number, shard.count);
        let journal_path = folder.subfolder(D::KIND).join(name);
        for journal in folder.journals(record).into_iter().filter(|_| request.restarts) {
            if shard == Shard::WHOLE || journal == journal_path {
                fs::remove_file(journal).map_err(cannot_write)?;
            }
        }
        let journal = File::options().create(true).append(true).open(&journal_path).map_err(cannot_write)?.into();
        Ok(Self { folder, record, destination: request.destination, journal_path, journal, set_aside, _lock: lock })
    }

    pub fn keep_extra_map(&self, index: usize, map: &MapSource) -> Result<()> {
        if self.folder.extra_map(D::KIND, index).is_ok_and(|kept| kept == map.bytes) {
            return Ok(());
        }
        self.destination.at(self.folder.extra_map_path(D::KIND, index)).write(&map.bytes)
    }

    pub fn cases(&self) -> Result<Cases<D>> {
        self.folder.cases(self.record)
    }

    pub fn add(&self, case: &[D::Row]) -> Result<()> {
        let path = &self.journal_path;
        // The line break comes first, so that it also ends a line that an earlier run left half written.
        let line = format!("\n{}", serde_json::to_string(case).map_err(|error| Error::new(path.display(), error))?);
        let written = self.journal.lock().unwrap_or_else(PoisonError::into_inner).write_all(line.as_bytes());
        written.map_err(|error| files::cannot_write(path, &error))
    }

    /// `contents` are in the order of [`Kind::results`].
    pub fn publish(&self, contents: Vec<Vec<u8>>) -> Result<()> {
        let files = || D::KIND.results().iter().map(|name| self.destination.join(name)).zip(&contents);
        files().try_for_each(|(file, content)| file.check_for(content))?;
        files().try_for_each(|(file, content)| file.write(content))
    }
}
