//! Levels inside `.pk3` files, which are ZIP archives.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use defilade_nav::level::limits::{FILE_MB, SCRIPT_MB};
use zip::ZipArchive;

use crate::error::{Error, Result, printable};

/// Whether the path is a regular file that starts with a ZIP signature. The extension is ignored.
pub fn is_archive(path: &Path) -> bool {
    let mut start = [0; 4];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && matches!(&start, b"PK\x03\x04" | b"PK\x05\x06")
}

/// `maps/q3dm1.bsp` is the level `q3dm1`.
fn level_name(member: &str) -> &str {
    let file = member.rsplit(['/', '\\']).next().unwrap_or(member);
    file.rsplit_once('.').map_or(file, |(stem, _)| stem)
}

fn unreadable(path: &Path, error: impl std::fmt::Display) -> Error {
    Error::new(path.display(), format!("cannot be read as a .pk3 archive: {error}"))
        .with_remedy("copy it again, or give the .bsp itself")
}

fn open(path: &Path) -> Result<ZipArchive<BufReader<File>>> {
    let file = BufReader::new(File::open(path).map_err(|error| unreadable(path, error))?);
    ZipArchive::new(file).map_err(|error| unreadable(path, error))
}

/// Reads the contents of every `scripts/*.shader` in the archive.
pub fn scripts(path: &Path) -> Result<Vec<Vec<u8>>> {
    let (mut archive, mut scripts, mut left) = (open(path)?, Vec::new(), SCRIPT_MB << 20);
    for index in 0..archive.len() {
        let name = archive.by_index_raw(index).ok().and_then(|entry| Some(entry.name().ok()?.to_lowercase()));
        if name.is_some_and(|name| name.starts_with("scripts/") && name.ends_with(".shader")) {
            let (entry, mut bytes) = (archive.by_index(index).map_err(|error| unreadable(path, error))?, Vec::new());
            let count = entry.take(left + 1).read_to_end(&mut bytes).map_err(|error| unreadable(path, error))?;
            left = left.checked_sub(count as u64).ok_or_else(|| {
                Error::new(path.display(), format!("its shader scripts are larger than the limit of {SCRIPT_MB} MB"))
            })?;
            scripts.push(bytes);
        }
    }
    Ok(scripts)
}

/// Extracts the level named `wanted`, or the only level if none is named. Returns `ARCHIVE:LEVEL` and its bytes.
pub fn level(path: &Path, wanted: Option<&str>) -> Result<(String, Vec<u8>)> {
    let mut archive = open(path)?;
    let members: Vec<(usize, String)> = (0..archive.len())
        .filter_map(|index| Some((index, printable(&archive.by_index_raw(index).ok()?.name().ok()?))))
        .collect();
    let ending = |ending: &'static str| {
        members
            .iter()
            .filter(move |(_, member)| member.to_lowercase().ends_with(ending) && !member.starts_with("__MACOSX"))
    };
    // If a level is present both compiled and as source, the compiled one wins.
    let levels: Vec<&(usize, String)> = ending(".bsp").chain(ending(".map")).collect();
    let names: std::collections::BTreeSet<&str> = levels.iter().map(|(_, member)| level_name(member)).collect();
    let (index, member) = match (wanted, names.first()) {
        (_, None) => return Err(Error::new(path.display(), "the archive holds no .bsp or .map file")),
        (Some(wanted), _) => {
            let is_file =
                |member: &str| member.to_lowercase().rsplit('/').next() == wanted.to_lowercase().rsplit('/').next();
            let found =
                levels.iter().find(|(_, member)| is_file(member) || level_name(member).eq_ignore_ascii_case(wanted));
            *found.ok_or_else(|| Error::unknown(path.display(), "level", wanted, names.iter().copied()))?
        }
        (None, Some(_)) if names.len() == 1 => levels[0],
        (None, Some(first)) => {
            let listed: Vec<&str> = names.iter().copied().take(40).collect();
            return Err(Error::new(
                path.display(),
                format!("the archive holds {} levels: {}", names.len(), listed.join(", ")),
            )
            .with_remedy(format!("name one, as in {}:{first}", path.display())));
        }
    };
    let name = format!("{}:{}", path.display(), level_name(member));
    let (entry, mut bytes) = (archive.by_index(*index).map_err(|error| unreadable(path, error))?, Vec::new());
    // The stated size may be false, so the read is bounded too.
    if entry.size() > FILE_MB << 20
        || entry.take((FILE_MB << 20) + 1).read_to_end(&mut bytes).map_err(|error| unreadable(path, error))? as u64
            > FILE_MB << 20
    {
        return Err(Error::new(name, format!("unpacked, the level is larger than the limit of {FILE_MB} MB")));
    }
    Ok((name, bytes))
}
