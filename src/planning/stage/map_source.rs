//! Finding a map's bytes: a built-in name or a file.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use defilade_formats::document::is_same_name;
use defilade_formats::error::option;
use defilade_formats::mesh::{self, Model, Up};
use defilade_formats::quake::shaders::Shaders;
use defilade_formats::town::{self, Style};
use defilade_formats::{Error, Result, archive, files, moving_ai, quake};
use defilade_nav::level::{Level, limits};

use super::bake::{self, Bake};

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
    Mesh(Box<Model>),
    /// The text of an area map, which has areas as well as a level.
    AreaXml(String),
}

/// A map as it is stored, before it is parsed.
#[derive(Debug, Clone)]
pub struct MapSource {
    pub(crate) name: String,
    /// Shared, since each episode of a task holds its map for a recording, and a bake's map is a part of its file.
    pub(crate) bytes: Bytes,
    pub(crate) units_per_metre: Option<f64>,
    /// If it came from a bake, what was derived from it. Recordings and studies keep only the map itself.
    pub(crate) bake: Option<Arc<Bake>>,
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
            return Err(Error::new(name, "there is no such file or built-in map").with_remedy(format!(
                "give the path of a .map, .bsp, .pk3, .obj, .gltf, .glb, .xml or .nav file, or one of: {names}"
            )));
        }
        if member.is_some() || archive::is_archive(path) {
            let (name, bytes) = archive::level(path, member)?;
            return Self::from_bytes(name, bytes).with_shaders(|| archive::scripts(path));
        }
        mesh::refuse_other_formats(&name)?;
        if files::starts_with(path, bake::SIGNATURE) {
            return bake::open(&name, files::read(path, bake::FILE_MB)?);
        }
        let bytes = files::read(path, limits::FILE_MB)?;
        if mesh::is_mesh(&name, &bytes) {
            return Ok(Self::from_bytes(name.as_str(), mesh::bundle(&name, &bytes, path.parent())?));
        }
        Self::from_bytes(name.as_str(), bytes).with_shaders(|| scripts_beside(path))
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
        Ok(Self { bytes: noted.map_or(self.bytes, Bytes::from), ..self })
    }

    pub(crate) fn is_built_in(name: &str) -> bool {
        BUILT_IN.iter().any(|(known, _)| is_same_name(known, name))
    }

    /// A map held in memory; `name` stands for it in messages.
    pub fn from_bytes(name: impl Into<String>, bytes: impl Into<Cow<'static, [u8]>>) -> Self {
        Self { name: name.into(), bytes: Bytes::from_owner(bytes.into()), units_per_metre: None, bake: None }
    }

    /// The name, bytes and scale from which [`Self::from_bytes`] and [`Self::with_units_per_metre`] make it again.
    pub fn parts(&self) -> (&str, &[u8], Option<f64>) {
        (&self.name, &self.bytes, self.units_per_metre)
    }

    /// Overrides the map's own scale. A metre is 1 unit of a mesh, and 32 of a Quake-family map unless that says otherwise.
    pub fn with_units_per_metre(self, units_per_metre: f64) -> Self {
        let bake = self.bake.filter(|_| self.units_per_metre == Some(units_per_metre));
        Self { units_per_metre: Some(units_per_metre), bake, ..self }
    }

    /// Says which axis of a mesh points upwards. Any other map refuses it.
    pub fn with_up(self, up: Up) -> Result<Self> {
        let bake = self.bake.filter(|_| mesh::has_up(&self.bytes, up));
        Ok(Self { bytes: mesh::with_up(&self.name, &self.bytes, up)?.into(), bake, ..self })
    }

    /// With whichever of those two settings is given. A bake refuses to change them.
    pub fn with_axes(self, units_per_metre: Option<f64>, up: Option<Up>) -> Result<Self> {
        let was_baked = self.bake.is_some();
        let source = up
            .into_iter()
            .try_fold(units_per_metre.into_iter().fold(self, Self::with_units_per_metre), Self::with_up)?;
        if was_baked && source.bake.is_none() {
            let name = if units_per_metre.is_some() { "units_per_metre" } else { "up" };
            return Err(Error::new(option(name), format!("{} was baked with another", source.name))
                .with_remedy("leave it out, or bake the map again"));
        }
        Ok(source)
    }

    /// Refuses a bake whose navmesh is not for the bodies that fight and are recorded.
    pub(crate) fn check_for_matches(&self) -> Result<()> {
        if self.bake.as_ref().is_some_and(|bake| bake.agent != defilade_nav::agent::AgentProfile::HUMAN) {
            return Err(Error::new(&self.name, "it was baked for an agent of another size than a soldier")
                .with_remedy("give the map itself, or a bake for the default agent"));
        }
        Ok(())
    }

    /// The format is told from the content, since Quake's and Moving AI's files both end in `.map`. Only an OBJ or
    /// glTF file goes by its name.
    pub(crate) fn parse(&self) -> Result<Format> {
        let level = |level: Level| Format::Brushes(Box::new(level));
        if mesh::is_mesh(&self.name, &self.bytes) {
            return Ok(Format::Mesh(Model::read(&self.name, &self.bytes, self.units_per_metre)?.into()));
        } else if quake::is_compiled(&self.bytes) {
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
