//! What a study is: its design, its map, and a fingerprint of all that decides its rows.

use std::fmt::Debug;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::planning::MapSource;
use crate::replay::recording::SIMULATION_VERSION;

pub const FORMAT_VERSION: u32 = 1;

/// The kinds of study, each with its own file names.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Routes,
    Tactics,
    Crowd,
    Forage,
    League,
}

impl Kind {
    pub const ALL: [Self; 5] = [Self::Routes, Self::Tactics, Self::Crowd, Self::Forage, Self::League];

    /// The subfolder that holds its design, its map and its finished cases.
    pub fn subfolder(self) -> &'static str {
        ["study", "tactics", "crowd", "forage", "league"][self as usize]
    }

    /// The files that it writes at the top of the folder once it is finished.
    pub fn results(self) -> &'static [&'static str] {
        match self {
            Self::Routes => &["rows.csv", "summary.csv", "comparisons.csv", "results.json", "report.html"],
            Self::Tactics => &["tactics.csv", "tactics.json", "report.html"],
            Self::Crowd => &["crowd.csv", "crowd.json", "report.html"],
            Self::League => &["matches.csv", "league.json", "report.html"],
            Self::Forage => &[
                "forage.csv",
                "forage.json",
                "report.html",
                "random.png",
                "wall.png",
                "nearest.png",
                "trail.png",
                "restless.png",
            ],
        }
    }
}

/// The settings of one kind of study, which divide its work into cases.
pub trait Design: Clone + Debug + Serialize + DeserializeOwned + Sync {
    type Row: Serialize + DeserializeOwned + Send;
    const KIND: Kind;

    fn cases(&self) -> u64;

    fn rows_a_case(&self) -> u64;

    /// The number of the case that these rows are, if they are all of one case and in order.
    fn case_of(&self, rows: &[Self::Row]) -> Option<u64>;
}

/// The content of `design.json`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Record<D> {
    pub(super) version: u32,
    /// Of the design, the files that it reads, and the simulation.
    pub fingerprint: String,
    pub command: String,
    pub design: D,
    pub(super) map_name: String,
    /// Some tactics studies of version 1 have none.
    pub(super) map_checksum: Option<String>,
    pub(super) units_per_metre: Option<f64>,
    /// The text of a weapon file, unless the design holds it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weapons: Option<String>,
}

pub fn checksum(bytes: &[u8]) -> String {
    format!("{:016x}", xxh3_64(bytes))
}

impl<D: Design> Record<D> {
    /// `checksums` stand for the users' own planners.
    pub fn new(design: D, command: String, map: &MapSource, weapons: Option<String>, checksums: &[u64]) -> Self {
        let settings = format!("{:?}", (&design, map.units_per_metre, &weapons, checksums, SIMULATION_VERSION));
        Self {
            version: FORMAT_VERSION,
            fingerprint: format!("{:016x}", xxh3_64_with_seed(&map.bytes, xxh3_64(settings.as_bytes()))),
            command,
            design,
            map_name: map.name.clone(),
            map_checksum: Some(checksum(&map.bytes)),
            units_per_metre: map.units_per_metre,
            weapons,
        }
    }
}
