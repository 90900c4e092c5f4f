//! Each file format to one validated [`Level`].

mod level;
pub mod limits;
mod quake;
mod source;
mod substance;

pub use level::{Level, MapEntity, Piece};
pub use source::MapSource;
pub use substance::{Substance, is_drawn};
