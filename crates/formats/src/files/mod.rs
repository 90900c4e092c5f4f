//! Size-limited reading, text decoding, and atomic writing with overwrite protection.

mod destination;
mod ledger;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock, RwLockWriteGuard};

pub use destination::{Destination, free_name};
pub use ledger::{remove_if_empty, rename};

use crate::error::{Error, Result};

/// Reads at most `limit_mb` megabytes; a longer file is refused.
pub fn read(path: &Path, limit_mb: u64) -> Result<Vec<u8>> {
    let refuse = |error: io::Error| match error.kind() {
        ErrorKind::NotFound => Error::new(path.display(), "there is no such file").with_remedy("check the path"),
        _ => Error::new(path.display(), format!("cannot be read: {error}")),
    };
    let limit = limit_mb << 20;
    let file = File::open(path).map_err(refuse)?;
    let mut bytes = Vec::new();
    let stated = file.metadata().map_err(refuse)?.len();
    // Pipes and devices state no length, so the read is bounded too.
    if stated > limit || file.take(limit + 1).read_to_end(&mut bytes).map_err(refuse)? as u64 > limit {
        return Err(Error::new(path.display(), format!("the file is larger than the limit of {limit_mb} MB")));
    }
    Ok(bytes)
}

/// Decodes UTF-8, UTF-16 with a byte-order mark, or else Windows-1252. Every line then ends in `\n`.
pub fn decode(bytes: &[u8]) -> String {
    let unmarked = if str::from_utf8(bytes).is_ok() { encoding_rs::UTF_8 } else { encoding_rs::WINDOWS_1252 };
    unmarked.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n")
}

/// Held while a file is being replaced, so that an interrupt can wait until no partial one is left.
static REPLACING: RwLock<()> = RwLock::new(());

/// Waits for the file replacements in progress, and blocks new ones while the guard lives.
pub fn hold_writes() -> RwLockWriteGuard<'static, ()> {
    REPLACING.write().unwrap_or_else(PoisonError::into_inner)
}

/// Writes a temporary file and renames it to `path`, so that a failure leaves any earlier file intact. It overwrites
/// unconditionally, so use a [`Destination`] for a path that a user names.
pub fn write(path: &Path, content: &[u8]) -> Result<()> {
    begin(path, content).map(drop)
}

/// Like [`write()`], but returns the open file for appending.
pub fn begin(path: &Path, content: &[u8]) -> Result<File> {
    let target = target(path)?;
    // Renaming would replace a device instead of writing to it.
    let is_special = target.exists() && !target.is_file();
    let written = if is_special { create(&target, content) } else { replace(&target, content) };
    written.map_err(|error| cannot_write(path, &error))
}

/// Resolves symbolic links to the file that writing to `path` would replace. A read-only file is an error.
pub fn target(path: &Path) -> Result<PathBuf> {
    if fs::metadata(path).is_ok_and(|found| found.is_file() && found.permissions().readonly()) {
        return Err(Error::new(path.display(), "the file is read-only").with_remedy("choose another name"));
    }
    Ok(fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()))
}

fn create(path: &Path, content: &[u8]) -> io::Result<File> {
    File::create(path).and_then(|mut file| file.write_all(content).map(|()| file))
}

fn replace(target: &Path, content: &[u8]) -> io::Result<File> {
    let _replacing = REPLACING.read();
    // Create it as an ordinary file, because a temporary file's default permissions are private.
    let create = |path: &Path| File::options().write(true).create_new(true).open(path);
    let mut partial = tempfile::Builder::new().make_in(target.parent().unwrap_or(target), create)?;
    partial.write_all(content)?;
    prepare_to_replace(partial.as_file(), target)?;
    Ok(partial.persist(target)?)
}

/// If `target` exists, copies its permissions to `file` and syncs `file` to disk, ready for the rename.
pub fn prepare_to_replace(file: &File, target: &Path) -> io::Result<()> {
    let Ok(earlier) = fs::metadata(target) else { return Ok(()) };
    // Some file systems have no permissions, and some report a full disk only on a sync.
    _ = file.set_permissions(earlier.permissions());
    file.sync_data()
}

/// Whether the path is a readable regular file whose first bytes are `signature`.
pub fn starts_with(path: &Path, signature: &[u8]) -> bool {
    let mut start = vec![0; signature.len()];
    path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == signature
}

/// Converts a failure to write `path` into an error with a remedy.
pub fn cannot_write(path: &Path, error: &io::Error) -> Error {
    Error::new(path.display(), format!("cannot be written: {error}"))
        .with_remedy("choose a folder that exists, may be written to and has room")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_common_encoding_reads_alike() {
        let text = "name = Café\nend\n";
        let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let saved: [&[u8]; 4] = [
            text.as_bytes(),
            b"\xef\xbb\xbfname = Caf\xc3\xa9\r\nend\r\n",
            b"name = Caf\xe9\rend\r",
            &[b"\xff\xfe", &utf16[..]].concat(),
        ];
        for bytes in saved {
            assert_eq!(decode(bytes), text);
        }
    }

    #[test]
    fn a_file_past_the_limit_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("big");
        write(&path, &vec![b' '; (1 << 20) + 1]).unwrap();
        assert!(read(&path, 1).unwrap_err().to_string().contains("limit of 1 MB"));
        assert_eq!(read(&path, 2).unwrap().len(), (1 << 20) + 1);
    }
}
