//! Names the simulation's version after the sources that decide a match, so that nobody can forget to raise it,
//! and tells whether the build has sound.

use std::path::Path;
use std::{env, fs, io};

/// Every module counts unless it is named here, so that a new one cannot be forgotten.
const SOURCES: [&str; 5] = ["Cargo.lock", "assets/scenarios", "assets/weapons.toml", "crates", "src"];
const WITHOUT_EFFECT: [&str; 6] = ["cli", "fuzzing", "game", "server", "testing", "tests"];

/// Editors and file managers leave `.DS_Store`, `mod.rs~`, `._mod.rs` and `mod copy.rs` among the sources.
fn is_source(path: &Path) -> bool {
    let stem = path.file_stem().and_then(|stem| stem.to_str()).unwrap_or(".");
    let is_plain = stem.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-');
    let is_known_kind = match path.extension() {
        None => path.is_dir(),
        Some(extension) => path.is_file() && ["rs", "toml", "lock"].iter().any(|known| extension == *known),
    };
    is_plain && is_known_kind && !WITHOUT_EFFECT.contains(&stem)
}

/// FNV-1a over the source files in name order, without carriage returns.
fn digest(path: &Path, mut hash: u64) -> io::Result<u64> {
    if !is_source(path) {
        return Ok(hash);
    }
    if path.is_dir() {
        let mut entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        entries.sort();
        return entries.iter().try_fold(hash, |hash, entry| digest(entry, hash));
    }
    for byte in fs::read(path)?.into_iter().filter(|&byte| byte != b'\r') {
        hash = (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    }
    Ok(hash)
}

fn main() -> io::Result<()> {
    let mut hash = 0xcbf2_9ce4_8422_2325;
    // A published package has no `crates`; its lock file names their versions instead.
    for source in SOURCES.into_iter().filter(|source| Path::new(source).exists()) {
        println!("cargo::rerun-if-changed={source}");
        hash = digest(Path::new(source), hash)?;
    }
    let has = |feature: &str| env::var_os(format!("CARGO_FEATURE_{feature}")).is_some();
    let needs_no_headers = env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "macos" || os == "windows");
    println!("cargo::rustc-check-cfg=cfg(sound)");
    println!("cargo::rustc-check-cfg=cfg(fuzzing)");
    if has("SOUND") || has("VIEW") && needs_no_headers {
        println!("cargo::rustc-cfg=sound");
    }
    println!("cargo::rustc-env=SIMULATION_VERSION={}+{:08x}", env!("CARGO_PKG_VERSION"), hash >> 32);
    Ok(())
}
