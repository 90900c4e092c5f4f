//! Quake-family levels: `.map` text of Quake, Valve 220, Quake 2 and Quake 3, and Quake 3's compiled `.bsp`.

mod assemble;
mod bsp;
mod cursor;
mod patch;
mod roles;
pub mod shaders;
mod syntax;

pub use bsp::is_compiled;
use defilade_nav::level::{Draft, Level};
use shaders::Shaders;

use crate::error::Result;

/// Parses `.map` text in any supported dialect. `name` labels errors.
///
/// The scale is `units_per_metre` if given, then the worldspawn's `_units_per_metre`, and otherwise 32.
pub fn load(name: &str, text: &str, units_per_metre: Option<f64>) -> Result<Level> {
    assemble::level(Draft::named(name), &syntax::entities(name, text)?, &Shaders::noted_in(text), units_per_metre)
}

/// Like [`load`], for the bytes of a compiled Quake 3 `.bsp`.
pub fn load_compiled(name: &str, bytes: &[u8], units_per_metre: Option<f64>) -> Result<Level> {
    let (file, mut draft) = (bsp::File::new(name, bytes)?, Draft::named(name));
    draft.is_compiled = true;
    assemble::level(draft, &file.entities()?, &Shaders::default(), units_per_metre)
}
