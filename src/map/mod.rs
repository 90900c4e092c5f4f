//! Each file format, and the city generator, to one validated [`Level`].

mod archive;
pub mod city;
mod level;
pub mod limits;
pub mod looks;
mod moving_ai;
mod prop;
mod quake;
mod source;
mod substance;
#[cfg(test)]
mod tests;

pub use level::{Draft, Level, MapEntity, Mover, MoverKind, Piece};
pub use prop::PropKind;
pub use source::{Format, MapSource};
pub use substance::{Substance, is_drawn};
