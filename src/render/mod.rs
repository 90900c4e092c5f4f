//! A software renderer, which needs no display or GPU, and what it shares with the window.

mod camera;
mod canvas;
mod faces;
mod figures;
pub mod images;
mod material;
mod plan;
mod raster;
mod scenery;
mod shading;
#[cfg(test)]
mod tests;
mod view;

pub use canvas::Canvas;
pub use faces::{SUN, glows, heights, is_buried, textured_faces};
pub use material::{LABELS, Label};
pub use raster::Raster;
pub use scenery::Scenery;
pub use view::View;
