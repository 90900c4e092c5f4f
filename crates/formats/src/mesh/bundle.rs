//! A mesh file packed with the files that it refers to, so that a recording or a study can hold all of a level.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use defilade_nav::level::limits::FILE_MB;
use serde::{Deserialize, Serialize};

use super::{Format, Up, extension, format_of, gltf, wavefront};
use crate::error::{Error, Result, option};
use crate::files;

const SIGNATURE: &[u8] = b"defilade mesh 1\0";
/// Whatever a mesh names goes into recordings, so it may name nothing else.
const COMPANIONS: [&str; 5] = ["bin", "mtl", "png", "jpg", "jpeg"];

#[derive(Serialize, Deserialize)]
pub(super) struct Bundle<'a> {
    pub format: Format,
    pub up: Option<Up>,
    #[serde(borrow)]
    pub main: Cow<'a, [u8]>,
    /// By the names that refer to them.
    pub companions: BTreeMap<String, Vec<u8>>,
}

pub(super) fn is_bundle(bytes: &[u8]) -> bool {
    bytes.starts_with(SIGNATURE)
}

impl<'a> Bundle<'a> {
    pub fn up(&self) -> Up {
        let is_own_export = self.main.starts_with(crate::obj::Z_UP_COMMENT.as_bytes());
        self.up.unwrap_or(if is_own_export { Up::Z } else { Up::Y })
    }

    /// A plain mesh file is a bundle with no companions.
    pub fn of(name: &str, bytes: &'a [u8]) -> Result<Self> {
        match (bytes.strip_prefix(SIGNATURE), format_of(name, bytes)) {
            (Some(packed), _) => {
                postcard::from_bytes(packed).map_err(|_| Error::new(name, "the file is cut short or damaged"))
            }
            (None, Some(format)) => Ok(Self { format, up: None, main: bytes.into(), companions: BTreeMap::new() }),
            (None, None) => Err(Error::new(name, "this is not an .obj, .gltf or .glb file")),
        }
    }

    fn packed(&self, name: &str) -> Result<Vec<u8>> {
        postcard::to_extend(self, SIGNATURE.to_vec()).map_err(|error| Error::new(name, error))
    }
}

/// Packs a mesh file with the materials, buffers and images that it names and that are there, taken from `folder`.
/// The result is told by its content, whatever it is named.
pub fn bundle(name: &str, bytes: &[u8], folder: Option<&Path>) -> Result<Vec<u8>> {
    let mut bundle = Bundle::of(name, bytes)?;
    let mut wanted = match bundle.format {
        Format::Obj => wavefront::libraries(&files::decode(&bundle.main)),
        Format::Gltf => gltf::references(name, &bundle.main)?,
    };
    let mut left_mb = FILE_MB;
    while let Some((reference, folder)) = wanted.pop().zip(folder) {
        let path = folder.join(reference.replace('\\', "/"));
        if COMPANIONS.contains(&&*extension(&reference))
            && path.is_file()
            && !bundle.companions.contains_key(&reference)
        {
            let content = files::read(&path, left_mb).map_err(|error| error.within(name))?;
            left_mb -= content.len() as u64 >> 20;
            if extension(&reference) == "mtl" {
                wanted.extend(wavefront::images(&reference, &content));
            }
            bundle.companions.insert(reference, content);
        }
    }
    bundle.packed(name)
}

/// The same mesh, to be read with this axis upwards.
pub fn with_up(name: &str, bytes: &[u8], up: Up) -> Result<Vec<u8>> {
    if !super::is_mesh(name, bytes) {
        return Err(Error::new(option("up"), format!("it is for meshes, and {name} always has Z up"))
            .with_remedy("leave it out"));
    }
    Bundle { up: Some(up), ..Bundle::of(name, bytes)? }.packed(name)
}

/// The axis that [`with_up`] has given, if any.
pub fn up_of(bytes: &[u8]) -> Option<Up> {
    Bundle::of("", bytes).ok()?.up
}

/// Whether a bundle is read with this axis upwards, be that given or the default.
pub fn has_up(bytes: &[u8], up: Up) -> bool {
    Bundle::of("", bytes).is_ok_and(|bundle| bundle.up() == up)
}
