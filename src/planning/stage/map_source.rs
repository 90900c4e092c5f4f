//! Finding a map's bytes: a built-in name or a file.

use std::borrow::Cow;
use std::path::Path;

use defilade_formats::document::is_same_name;
use defilade_formats::quake::shaders::Shaders;
use defilade_formats::town::{self, Style};
use defilade_formats::{Error, Result, archive, files, moving_ai, quake};
use defilade_nav::level::{Level, limits};

type Maker = fn() -> Cow<'static, [u8]>;

const BUILT_IN: [(&str, Maker); 4] = [
    ("harbour", || include_bytes!("../../../maps/harbour.map").into()),
    ("market", || town::generate(Style::Market, 190.0, 1).into_bytes().into()),
    ("metro", || town::generate(Style::Metro, 210.0, 1).into_bytes().into()),
    ("oldtown", || town::generate(Style::Oldtown, 130.0, 1).into_bytes().into()),
];

/// What a map's content turned out to be.
pub enum Format {
    Brushes(Box<Level>),
    /// The text of an area map, which has areas as well as a level.
    AreaXml(String),
}

/// A map as it is stored, before it is parsed.
#[derive(Debug, Clone)]
pub struct MapSource {
    pub(crate) name: String,
    pub(crate) bytes: Cow<'static, [u8]>,
    pub(crate) units_per_metre: Option<f64>,
}

/// The shader scripts in a folder called `scripts`, beside a map or beside the folder that it is in.
fn scripts_beside(map: &Path) -> Result<Vec<Vec<u8>>> {
    let map = std::path::absolute(map).unwrap_or_else(|_| map.to_owned());
    let folders = map.ancestors().skip(1).take(2).filter_map(|folder| folder.join("scripts").read_dir().ok());
    let mut paths: Vec<_> = folders.flatten().flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| path.is_file() && path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("shader")));
    paths.sort();
    paths.iter().map(|path| files::read(path, limits::SCRIPT_MB)).collect()
}

impl MapSource {
    /// Takes a built-in map by name, or else reads the file at that path. `FILE.pk3:NAME` is a level in an archive.
    pub fn open(name_or_path: impl AsRef<Path>) -> Result<Self> {
        let path = name_or_path.as_ref();
        let name = path.display().to_string();
        if let Some((known, make)) = BUILT_IN.iter().find(|(known, _)| is_same_name(known, &name)) {
            return Ok(Self::from_bytes(*known, make()));
        }
        let (path, member) = match name.rsplit_once(':').filter(|(file, _)| !path.exists() && Path::new(file).is_file())
        {
            Some((file, member)) => (Path::new(file), Some(member)),
            None => (path, None),
        };
        if !path.exists() {
            let names = BUILT_IN.map(|(name, _)| name).join(", ");
            return Err(Error::new(name, "there is no such file or built-in map")
                .with_remedy(format!("give the path of a .map, .bsp, .pk3 or .xml file, or one of: {names}")));
        }
        if member.is_some() || archive::is_archive(path) {
            let (name, bytes) = archive::level(path, member)?;
            return Self::from_bytes(name, bytes).with_shaders(|| archive::scripts(path));
        }
        Self::from_bytes(name.as_str(), files::read(path, limits::FILE_MB)?).with_shaders(|| scripts_beside(path))
    }

    /// A compiled level has no need of them, since the compiler has put their flags into it.
    fn with_shaders(self, scripts: impl FnOnce() -> Result<Vec<Vec<u8>>>) -> Result<Self> {
        let scripts = if quake::is_compiled(&self.bytes) { Vec::new() } else { scripts()? };
        if scripts.is_empty() {
            return Ok(self);
        }
        let mut shaders = Shaders::default();
        scripts.iter().for_each(|script| shaders.read(&files::decode(script)));
        let noted = shaders.noted_on(&files::decode(&self.bytes));
        Ok(Self { bytes: noted.map_or(self.bytes, |text| text.into_bytes().into()), ..self })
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

    /// The format is told from the content, since Quake's and Moving AI's files both end in `.map`.
    pub(crate) fn parse(&self) -> Result<Format> {
        let level = |level: Level| Format::Brushes(Box::new(level));
        if quake::is_compiled(&self.bytes) {
            return quake::load_compiled(&self.name, &self.bytes, self.units_per_metre).map(level);
        }
        let text = files::decode(&self.bytes);
        let (is_xml, is_grid) = (text.trim_start().starts_with('<'), moving_ai::is_grid(&text));
        if self.units_per_metre.is_some() && (is_xml || is_grid) {
            return Err(
                Error::new(&self.name, "this format is always in metres").with_remedy("leave out the units per metre")
            );
        }
        match (is_xml, is_grid) {
            (true, _) => Ok(Format::AreaXml(text)),
            (_, true) => moving_ai::load(&self.name, &text).map(level),
            _ => quake::load(&self.name, &text, self.units_per_metre).map(level),
        }
    }
}
