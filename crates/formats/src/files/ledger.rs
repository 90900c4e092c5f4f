//! A hidden file in each output folder that lists what commands wrote there, with checksums.
//!
//! It is how a command tells its own unedited output from a user's file, in any format. A missing or damaged ledger
//! only makes commands refuse more, so a failure to write one is not an error.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::Xxh3;

const LEDGER: &str = ".defilade-outputs";

/// The ledger that lists `path`, and the suffix of its line there. A line is a checksum, a command and a quoted name.
fn locate(path: &Path) -> io::Result<(PathBuf, String)> {
    let path = fs::canonicalize(path)?;
    Ok((path.with_file_name(LEDGER), format!("\t{:?}", path.file_name().unwrap_or_default())))
}

fn checksum(path: &Path) -> io::Result<String> {
    let (mut file, mut hasher, mut chunk) = (File::open(path)?, Xxh3::new(), vec![0; 1 << 16]);
    while let count @ 1.. = file.read(&mut chunk)? {
        hasher.update(&chunk[..count]);
    }
    Ok(format!("{:016x}", hasher.digest()))
}

/// The command that wrote the file, if the file has not been changed since.
pub fn author_of(path: &Path) -> Option<String> {
    let (ledger, ending) = locate(path).ok()?;
    let (mut file, mut text) = (File::open(ledger).ok()?, String::new());
    // Some network file systems have no locks.
    _ = file.lock_shared();
    file.read_to_string(&mut text).ok()?;
    let (written, author) = text.lines().rev().find_map(|line| line.strip_suffix(&ending))?.split_once('\t')?;
    (written == checksum(path).ok()?).then(|| author.to_owned())
}

/// Records the file's current checksum. With `replaced`, the ledger is rewritten to drop earlier lines for that name.
pub fn record(path: &Path, author: &str, replaced: bool) {
    let append = || {
        let (ledger, ending) = locate(path)?;
        let mut added = format!("{}\t{author}{ending}\n", checksum(path)?);
        let mut file = File::options().read(true).write(true).create(true).truncate(false).open(ledger)?;
        _ = file.lock();
        if replaced {
            let text = io::read_to_string(&file).unwrap_or_default();
            added.insert_str(
                0,
                &text.lines().filter(|line| !line.ends_with(&ending)).flat_map(|line| [line, "\n"]).collect::<String>(),
            );
            file.set_len(0)?;
        }
        file.seek(io::SeekFrom::End(0))?;
        file.write_all(added.as_bytes())
    };
    _ = path.is_file().then(append);
}

/// Moves a file or a folder. An unedited output file is still recognised as one afterwards.
pub fn rename(from: &Path, to: &Path) -> crate::error::Result<()> {
    let author = from.is_file().then(|| author_of(from)).flatten();
    fs::rename(from, to).map_err(|error| super::cannot_write(to, &error))?;
    author.inspect(|author| record(to, author, true));
    Ok(())
}

/// Removes a folder that holds nothing but its ledger.
pub fn remove_if_empty(folder: &Path) {
    if fs::read_dir(folder).is_ok_and(|mut entries| entries.all(|entry| entry.is_ok_and(|it| it.file_name() == LEDGER)))
    {
        _ = fs::remove_file(folder.join(LEDGER));
        _ = fs::remove_dir(folder);
    }
}
