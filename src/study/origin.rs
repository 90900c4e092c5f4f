//! What a study's folder keeps of where its rows came from: the design and the map.

use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, MapSource, Result, files};

const DESIGN: &str = "design.json";
const MAP: &str = "map";

/// A folder within the study's.
pub struct Origin(pub PathBuf);

pub fn checksum(bytes: &[u8]) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(bytes))
}

/// Stands for all that decides a study's rows: the map and these settings.
pub fn fingerprint(map: &MapSource, settings: impl std::fmt::Debug) -> String {
    let seed = xxhash_rust::xxh3::xxh3_64(format!("{settings:?}").as_bytes());
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64_with_seed(&map.bytes, seed))
}

impl Origin {
    pub fn design_path(&self) -> PathBuf {
        self.0.join(DESIGN)
    }

    pub fn design<T: DeserializeOwned>(&self, newest_version: u32) -> Result<T> {
        let path = self.design_path();
        let text = files::decode(&files::read(&path, 64)?);
        let damaged = |error: serde_json::Error| Error::at_line(&path.display().to_string(), error.line(), error);
        let version = serde_json::from_str::<serde_json::Value>(&text).map_err(damaged)?["version"].as_u64();
        if version > Some(newest_version.into()) {
            return Err(Error::new(path.display(), "a newer release wrote this study").with_remedy("update Defilade"));
        }
        serde_json::from_str(&text).map_err(damaged)
    }

    pub fn map(&self, name: &str, units_per_metre: Option<f64>, expected_checksum: Option<&str>) -> Result<MapSource> {
        let path = self.0.join(MAP);
        let bytes = files::read(&path, crate::map::limits::FILE_MB)?;
        if expected_checksum.is_some_and(|expected| checksum(&bytes) != expected) {
            return Err(Error::new(path.display(), "this is not the map that the study ran on")
                .with_remedy("run the study's command again, which restores it"));
        }
        Ok(MapSource { units_per_metre, ..MapSource::from_bytes(name, bytes) })
    }

    /// The design goes last, since it is what makes the folder a study's.
    pub fn keep(&self, design: &impl Serialize, map: &MapSource) -> Result<()> {
        std::fs::create_dir_all(&self.0)
            .map_err(|error| files::cannot_write(self.0.parent().unwrap_or(&self.0), &error))?;
        files::write(&self.0.join(MAP), &map.bytes)?;
        let design = serde_json::to_vec_pretty(design).map_err(|error| Error::new(self.0.display(), error))?;
        files::write(&self.design_path(), &design)
    }
}
