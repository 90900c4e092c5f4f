//! Quake-family levels: `.map` text from Quake to Doom 3, and the compiled `.bsp` of Quake 1 to 3 and GoldSrc.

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
    let entities = syntax::entities(name, text)?;
    let is_quake_3 = entities.iter().any(roles::is_of_quake_3);
    assemble::level(Draft::named(name), &entities, is_quake_3, &Shaders::noted_in(text), units_per_metre)
}

/// Like [`load`], for the bytes of a compiled `.bsp`.
pub fn load_compiled(name: &str, bytes: &[u8], units_per_metre: Option<f64>) -> Result<Level> {
    let (file, mut draft) = (bsp::File::new(name, bytes)?, Draft::named(name));
    draft.is_compiled = true;
    assemble::level(draft, &file.entities()?, file.game == bsp::Game::Quake3, &Shaders::default(), units_per_metre)
}
