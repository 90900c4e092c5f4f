//! Shared memory: one file for each agent, with a mailbox in each direction. `docs/serving.md` gives the layout.
//!
//! A frame counts only once its checksum holds, so no reader sees half of one, whatever order stores become visible in
//! and even in a language with no fences. The server reaches the pages by reads and writes and not by a mapping, since a
//! client that shortened its file could otherwise kill the server.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use defilade_formats::error::option;
use defilade_formats::{Error, Result, files};

use super::connection::Wire;
use super::messages::VERSION;

/// Where each direction's header and bytes are. A header is a number, a length, a checksum and the number last taken.
const TO_SERVER: Slot = Slot { header: 0, bytes: 128, room: 128 << 10 };
const TO_AGENT: Slot = Slot { header: 64, bytes: 128 + (128 << 10), room: 1 << 20 };
const TAKEN: u64 = 12;
pub(super) const FILE_BYTES: u64 = TO_AGENT.bytes + TO_AGENT.room as u64;
/// Set once the server will write no more.
const CLOSED: u64 = 80;
const NOTICE: &str = "server";
const SIGNATURE: &str = "{\"defilade\":";
const EXTENSION: &str = "agent";
const LOOK_EVERY: Duration = Duration::from_millis(20);

struct Slot {
    header: u64,
    bytes: u64,
    room: usize,
}

fn checksum(number: u32, bytes: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(number);
    hasher.update(bytes);
    hasher.finalize()
}

pub struct Mailbox {
    file: File,
    path: PathBuf,
    /// The numbers of the last frames taken and sent.
    taken: u32,
    sent: u32,
    unread: io::Cursor<Vec<u8>>,
    looked: Instant,
}

impl Mailbox {
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        if !fs::symlink_metadata(path).is_ok_and(|it| it.is_file() && it.len() == FILE_BYTES) {
            return Err(ErrorKind::InvalidData.into());
        }
        let file = File::options().read(true).write(true).open(path)?;
        Ok(Self { file, path: path.to_owned(), taken: 0, sent: 0, unread: Default::default(), looked: Instant::now() })
    }

    fn get(&mut self, at: u64, bytes: &mut [u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(at))?;
        self.file.read_exact(bytes)
    }

    fn put(&mut self, at: u64, bytes: &[u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(at))?;
        self.file.write_all(bytes)
    }

    fn header(&mut self, slot: &Slot) -> io::Result<[u32; 4]> {
        let mut words = [[0; 4]; 4];
        self.get(slot.header, words.as_flattened_mut())?;
        Ok(words.map(u32::from_le_bytes))
    }

    fn take_frame(&mut self) -> io::Result<Option<Vec<u8>>> {
        let [number, length, sum, _] = self.header(&TO_SERVER)?;
        if number != self.taken.wrapping_add(1) || !(1..=TO_SERVER.room).contains(&(length as usize)) {
            return Ok(None);
        }
        let mut bytes = vec![0; length as usize];
        self.get(TO_SERVER.bytes, &mut bytes)?;
        if checksum(number, &bytes) != sum {
            return Ok(None);
        }
        self.taken = number;
        self.put(TO_SERVER.header + TAKEN, &number.to_le_bytes()).map(|()| Some(bytes))
    }

    /// An agent holds its file's lock for as long as it lives.
    fn is_abandoned(&mut self) -> bool {
        let is_due = self.looked.elapsed() > LOOK_EVERY;
        self.looked = if is_due { Instant::now() } else { self.looked };
        is_due && self.file.try_lock().is_ok()
    }
}

impl Read for Mailbox {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        if let count @ 1.. = self.unread.read(bytes)? {
            return Ok(count);
        }
        let is_abandoned = self.is_abandoned();
        match self.take_frame()? {
            Some(frame) => self.unread = io::Cursor::new(frame),
            None if is_abandoned => return Ok(0),
            None => return Err(ErrorKind::WouldBlock.into()),
        }
        self.unread.read(bytes)
    }
}

impl Write for Mailbox {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.header(&TO_AGENT)?[3] != self.sent {
            return Err(ErrorKind::WouldBlock.into());
        }
        let (bytes, number) = (&bytes[..bytes.len().min(TO_AGENT.room)], self.sent.wrapping_add(1));
        let header = [number, bytes.len() as u32, checksum(number, bytes)].map(u32::to_le_bytes);
        self.put(TO_AGENT.bytes, bytes)?;
        self.put(TO_AGENT.header, header.as_flattened())?;
        self.sent = number;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Wire for Mailbox {
    fn is_silent(&self) -> bool {
        true
    }

    fn hang_up(&mut self) {
        _ = self.put(CLOSED, &[1]);
    }
}

impl Drop for Mailbox {
    fn drop(&mut self) {
        self.hang_up();
        _ = fs::remove_file(&self.path);
    }
}

/// The folder in which agents put their files.
pub struct Lobby {
    folder: PathBuf,
    is_ours: bool,
    /// Locked for as long as the server lives.
    _notice: File,
    known: BTreeSet<PathBuf>,
    looked: Instant,
}

impl Lobby {
    pub fn open(folder: &Path) -> Result<Self> {
        let refusal = |cause| {
            Error::new(folder.display(), cause)
                .with_remedy(format!("give {} another name, such as /dev/shm/defilade", option("shm")))
        };
        let (notice, is_ours) = (folder.join(NOTICE), !folder.exists());
        let is_empty = fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none());
        if cfg!(not(unix)) {
            return Err(
                Error::new(option("shm"), "shared memory is offered only on Linux and macOS").with_remedy("use TCP")
            );
        } else if !(is_ours || is_empty || files::starts_with(&notice, SIGNATURE.as_bytes())) {
            return Err(refusal("there is something here that is no server's folder"));
        }
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        let made = builder.recursive(true).create(folder);
        let file = made.and_then(|()| File::options().write(true).create(true).truncate(false).open(&notice));
        let mut file = file.map_err(|error| files::cannot_write(folder, &error))?;
        file.try_lock().map_err(|_| refusal("another server is using this folder"))?;
        writeln!(file, "{SIGNATURE}{VERSION}}}").map_err(|error| files::cannot_write(&notice, &error))?;
        Ok(Self { folder: folder.to_owned(), is_ours, _notice: file, known: BTreeSet::new(), looked: Instant::now() })
    }

    pub fn arrivals(&mut self) -> Vec<Mailbox> {
        if self.looked.elapsed() < LOOK_EVERY {
            return Vec::new();
        }
        let paths = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let now: BTreeSet<PathBuf> = paths.filter(|path| path.extension().is_some_and(|it| it == EXTENSION)).collect();
        let new = now.difference(&self.known).filter_map(|path| Mailbox::open(path).ok()).collect();
        (self.known, self.looked) = (now, Instant::now());
        new
    }
}

impl Drop for Lobby {
    fn drop(&mut self) {
        _ = fs::remove_file(self.folder.join(NOTICE));
        _ = self.is_ours.then(|| fs::remove_dir(&self.folder));
    }
}
