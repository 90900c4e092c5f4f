//! Finding a map's bytes: a built-in name or a file.

use std::borrow::Cow;
use std::path::Path;

use super::{Level, limits, quake};
use crate::document::is_same_name;
use crate::{Error, Result, files};

const BUILT_IN: [(&str, &[u8]); 1] = [("harbour", include_bytes!("../../maps/harbour.map"))];

/// A map as it is stored, before it is parsed.
#[derive(Debug, Clone)]
pub struct MapSource {
    pub(crate) name: String,
    pub(crate) bytes: Cow<'static, [u8]>,
    pub(crate) units_per_metre: Option<f64>,
}

impl MapSource {
    /// Takes a built-in map by name, or else reads the file at that path.
    pub fn open(name_or_path: impl AsRef<Path>) -> Result<Self> {
        let path = name_or_path.as_ref();
        let name = path.display().to_string();
        if let Some((known, bytes)) = BUILT_IN.iter().find(|(known, _)| is_same_name(known, &name)) {
            return Ok(Self::from_bytes(*known, *bytes));
        }
        if !path.exists() {
            let names = BUILT_IN.map(|(name, _)| name).join(", ");
            return Err(Error::new(name, "there is no such file or built-in map")
                .with_remedy(format!("give the path of a .map file, or one of: {names}")));
        }
        Ok(Self::from_bytes(name, files::read(path, limits::FILE_MB)?))
    }

    pub(crate) fn is_built_in(name: &str) -> bool {
        BUILT_IN.iter().any(|(known, _)| is_same_name(known, name))
    }

    /// A map held in memory; `name` stands for it in messages.
    pub fn from_bytes(name: impl Into<String>, bytes: impl Into<Cow<'static, [u8]>>) -> Self {
        Self { name: name.into(), bytes: bytes.into(), units_per_metre: None }
    }

    /// Overrides the map's own scale, which is 32 units to the metre unless it says otherwise.
    pub fn with_units_per_metre(self, units_per_metre: f64) -> Self {
        Self { units_per_metre: Some(units_per_metre), ..self }
    }

    pub(crate) fn parse(&self) -> Result<Level> {
        quake::load(&self.name, &files::decode(&self.bytes), self.units_per_metre)
    }
}
